//! The activation record (Aho et al., section 7.2; Appel, chapter 6).
//!
//! The stack grows downwards. What is used most lies nearest to `sp`, where twelve bits of offset reach it.

mod steps;

use do10_ir::machine::{Op, Reg, RegSet, Region, Symbol, extent};
use do10_ir::{Routine, VarId};
use itertools::Itertools;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Arguments past the eighth, for the routines that this one calls.
    Outgoing,
    /// A value that was spilled, or that is passed by reference.
    Temporary(VarId),
    /// A scalar whose address is taken.
    Scalar(VarId),
    Saved(Reg),
    Array(VarId),
    Padding,
    /// The routine's own arguments past the eighth, which lie in its caller's frame.
    Incoming,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub content: Content,
    /// From `sp`.
    pub offset: i64,
    pub bytes: i64,
}

#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// From the lowest address up.
    pub slots: Vec<Slot>,
    pub bytes: i64,
}

impl Frame {
    pub const VIEW: &str = "frame";
    /// The calling convention keeps `sp` a multiple of this.
    pub const ALIGNMENT: i64 = 16;

    /// Of a routine whose registers have been allocated.
    pub fn new(routine: &Routine) -> Frame {
        let (mut saved, mut vars, mut outgoing, mut incoming) = (RegSet::default(), Vec::new(), 0, 0);
        for instruction in routine.instrs().filter_map(|instr| instr.machine()) {
            if RegSet::CALLEE_SAVED.contains(instruction.rd) {
                saved.insert(instruction.rd);
            }
            if instruction.op == Op::Call {
                saved.insert(Reg::RA);
            }
            match instruction.symbol {
                Some(Symbol::Slot(var)) => vars.push(var),
                Some(Symbol::Incoming) => incoming = incoming.max(instruction.imm + 8),
                None if instruction.region == Region::Stack => outgoing = outgoing.max(instruction.imm + 8),
                _ => {}
            }
        }
        let bytes = |var: VarId| extent(&routine[var]).bytes as i64;
        let (scalars, arrays): (Vec<_>, Vec<_>) =
            vars.into_iter().sorted().dedup().partition(|&var| routine[var].is_scalar());

        let mut frame = Frame::default();
        frame.add(Content::Outgoing, outgoing, 8);
        for var in scalars.into_iter().sorted_by_key(|&var| (!routine[var].temporary, -bytes(var))) {
            let content = if routine[var].temporary { Content::Temporary(var) } else { Content::Scalar(var) };
            frame.add(content, bytes(var), bytes(var));
        }
        for reg in saved.iter().collect_vec().into_iter().rev() {
            frame.add(Content::Saved(reg), 8, 8);
        }
        for var in arrays.into_iter().sorted_by_key(|&var| bytes(var)) {
            frame.add(Content::Array(var), bytes(var), 8);
        }
        frame.align(Frame::ALIGNMENT);
        if incoming > 0 {
            frame.slots.push(Slot { content: Content::Incoming, offset: frame.bytes, bytes: incoming });
        }
        frame
    }

    fn add(&mut self, content: Content, bytes: i64, alignment: i64) {
        if bytes > 0 || content != Content::Outgoing {
            self.align(alignment);
            self.slots.push(Slot { content, offset: self.bytes, bytes });
            self.bytes += bytes;
        }
    }

    fn align(&mut self, alignment: i64) {
        let padding = (-self.bytes).rem_euclid(alignment);
        if padding > 0 {
            self.slots.push(Slot { content: Content::Padding, offset: self.bytes, bytes: padding });
            self.bytes += padding;
        }
    }

    /// The registers that it saves, each with its offset, from the top down.
    pub fn saved(&self) -> impl Iterator<Item = (Reg, i64)> {
        self.slots.iter().rev().filter_map(|slot| match slot.content {
            Content::Saved(reg) => Some((reg, slot.offset)),
            _ => None,
        })
    }
}
