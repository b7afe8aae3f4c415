//! The trace of laying out a frame, from `sp` up.

use do10_ir::machine::Reg;
use do10_ir::trace::{Phase, Sentence, Step, Term, Trace};
use do10_ir::{Routine, formula, says};

use super::{Content, Frame, Slot};
use crate::analysis::machine::register_term;

const COLUMNS: [(&str, &str); 3] = [("at", "address"), ("bytes", "bytes"), ("holds", "holds")];

impl Frame {
    pub fn trace(&self, routine: &Routine, trace: &Trace) {
        trace.phase(|| Phase::new(says!("Laying out the frame")).with_table(&COLUMNS));
        for slot in &self.slots {
            trace.step(|| {
                let (at, bytes) = (slot.address(), slot.bytes as usize);
                Step::new(&at, self.why(routine, slot)).writing(&at, "bytes", bytes).writing(
                    &at,
                    "holds",
                    slot.name(routine),
                )
            });
        }
    }

    /// Why a slot is there.
    pub fn why(&self, routine: &Routine, slot: &Slot) -> Sentence {
        let name = slot.name(routine);
        match slot.content {
            Content::Outgoing => says!("Arguments that get no register go where a callee looks, at `sp`."),
            Content::Temporary(_) => says!("{name} is a temporary that was spilled, or whose address is needed.", name),
            Content::Scalar(_) => says!("{name} is in memory, since its address is taken.", name),
            Content::Saved(Reg::RA) => says!("A call would overwrite the return address."),
            Content::Saved(_) => says!("The routine assigns {name}, which its caller counts on.", name),
            Content::Array(_) => says!("{name} is a local array, so each call has its own.", name),
            Content::Padding if slot.offset + slot.bytes == self.bytes => {
                says!("`sp` must stay a multiple of {alignment}.", alignment = Frame::ALIGNMENT as usize)
            }
            Content::Padding => says!("What lies above must be aligned."),
            Content::Incoming => says!("Arguments that got no register lie in the caller's frame."),
        }
    }
}

impl Slot {
    /// `sp+8`
    pub fn address(&self) -> Term {
        formula!["sp+", Term::symbol(self.offset)]
    }

    pub fn name(&self, routine: &Routine) -> Term {
        match self.content {
            Content::Outgoing => Term::words("outgoing arguments"),
            Content::Temporary(var) | Content::Scalar(var) | Content::Array(var) => Term::symbol(&routine[var].name),
            Content::Saved(reg) => register_term(routine, reg),
            Content::Padding => Term::words("padding"),
            Content::Incoming => Term::words("incoming arguments"),
        }
    }
}
