//! When may an answer count on storage starting at zero? Only where the original does.
//!
//! The original shows that it does in two ways: a fragment leaves a name that it needs off its `inputs` line, or a run
//! reads what nothing has assigned. `unassigned` finds out whether any other zero makes a difference to the answer.

use do10_ir::{Expr, Instr, Operand, Program, RoutineId, RoutineKind, Storage, VarId, interface};
use itertools::Itertools;

use super::Pair;
use crate::equiv::{ORIGINAL, OTHER};

/// A variable, with the routine that declares it.
type Owned = (RoutineId, VarId);

impl Pair<'_> {
    /// Notes the original's zeros. If it has none, an answer cannot get any by leaving names off its `inputs` line.
    pub(super) fn settle_zeros(&mut self) {
        if !self.rules.is_answer {
            return;
        }
        self.zeros = self.unlisted_inputs(ORIGINAL);
        let unlisted = self.unlisted_inputs(OTHER);
        if self.zeros.is_empty() && !unlisted.is_empty() {
            self.other_mut().inputs.extend(unlisted);
        }
    }

    /// The names whose first values a fragment may see, though it does not list them as inputs.
    fn unlisted_inputs(&self, side: usize) -> Vec<VarId> {
        let routine = self.entry(side);
        if routine.kind != RoutineKind::Fragment || self.routine.is_some() {
            return Vec::new();
        }
        let mut unlisted = interface::needed_inputs(routine);
        unlisted.retain(|&var| !routine.inputs.contains(&var) && !self.is_preset(side, var));
        unlisted
    }

    /// All the zeros that the original counts on, given what one of its runs read unassigned.
    pub(crate) fn zeros_of_original(&self, read: impl Iterator<Item = Owned>) -> Vec<Owned> {
        let entry = self.programs[ORIGINAL].entry().expect("both programs of a pair can run");
        read.chain(self.zeros.iter().map(|&var| (entry, var))).collect_vec()
    }

    /// If the original counts on any zeros, `ours`, the other may too, and perhaps under another name. It may not where
    /// the original has storage of the same name, and took care to give it a value.
    pub(crate) fn allows_zero(&self, ours: &[Owned], (reader, var): Owned) -> bool {
        let [original, other] = &self.programs;
        if ours.is_empty() {
            return false;
        } else if let Some(area) = area_name(other, (reader, var)) {
            let is_ours = |name: &str| name.eq_ignore_ascii_case(area);
            return ours.iter().any(|&zero| area_name(original, zero).is_some_and(is_ours))
                || !original.areas.values().any(|area| is_ours(&area.name));
        }
        let is_entry = other.entry() == Some(reader);
        let owner = if is_entry { original.entry() } else { original.routine_named(&other[reader].name) };
        let twin = owner.and_then(|owner| Some((owner, original[owner].lookup(&other[reader][var].name)?)));
        let Some((owner, twin)) = twin else { return true };
        let initialises = |instr: &Instr| matches!(*instr, Instr::Assign { dest, value: Expr::Copy(Operand::Const(_)) } if dest == twin);
        let variable = &original[owner][twin];
        let is_cared_for = !variable.is_scalar() || !variable.temporary && original[owner].instrs().any(initialises);
        !is_cared_for || ours.contains(&(owner, twin))
    }
}

fn area_name(program: &Program, (owner, var): Owned) -> Option<&str> {
    match program[owner][var].storage {
        Storage::Area { area, .. } => Some(&program.areas[area].name),
        _ => None,
    }
}
