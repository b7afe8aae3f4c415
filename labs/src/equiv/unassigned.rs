//! Catches a dropped initialisation.
//!
//! Storage starts at zero, so no run shows that `s = 0` is missing. But a run does show what each program reads before
//! assigning it. Where only the other does, it is run again with rubbish there, and must still agree.
//! `pair/zeros.rs` says which zeros are allowed.

use do10_ir::run::Site;
use do10_ir::{RoutineId, Type, Value, VarId};
use itertools::Itertools;

use super::runner::{Finding, Runner};
use super::trial::{Trial, converted};
use super::{OTHER, Obstacle, Statement};

/// A run's first read of a variable, or of some element of an array, that had no value.
#[derive(Clone, Copy)]
pub(crate) struct Read {
    pub site: Site,
    pub owner: RoutineId,
    pub var: VarId,
}

/// What a run finds in storage that has no value. It is zero unless the variable is one of `spoilt`.
#[derive(Default)]
pub(crate) struct Rubbish {
    spoilt: Vec<Read>,
    sign: i64,
    dealt: i64,
}

impl Rubbish {
    /// Each is different, so that two cannot cancel.
    pub(crate) fn next(&mut self, read: Read, ty: Type) -> Value {
        if !self.spoilt.iter().any(|spoilt| spoilt.is_of(read.owner, read.var)) {
            return Value::zero(ty);
        }
        self.dealt += 1;
        converted(Value::Int(self.sign * (3 + 4 * self.dealt)), ty)
    }
}

impl Read {
    pub(crate) fn is_of(self, owner: RoutineId, var: VarId) -> bool {
        (self.owner, self.var) == (owner, var)
    }
}

/// For the trial on which the two have just agreed: whether the other did so only thanks to a zero that it found.
pub(crate) fn relied_on(runner: &mut Runner, trial: &Trial) -> Option<Obstacle> {
    let (pair, [ours, theirs]) = (runner.pair, &runner.unassigned);
    if theirs.is_empty() {
        return None;
    }
    let zeros = pair.zeros_of_original(ours.iter().map(|read| (read.owner, read.var)));
    let suspects =
        theirs.iter().copied().filter(|read| !pair.allows_zero(&zeros, (read.owner, read.var))).collect_vec();
    let mut matters = |spoilt: &[Read]| {
        [1, -1].into_iter().any(|sign| {
            let rubbish = Rubbish { spoilt: spoilt.to_vec(), sign, dealt: 0 };
            !matches!(runner.run_other(trial, rubbish), Finding::Same)
        })
    };
    if suspects.is_empty() || !matters(&suspects) {
        return None;
    }
    let read = suspects.iter().find(|&&read| matters(&[read])).unwrap_or(&suspects[0]);
    let other = &pair.programs[OTHER];
    Some(Obstacle::Unassigned {
        name: other[read.owner][read.var].name.to_string(),
        statement: Statement::new(other, read.site),
    })
}
