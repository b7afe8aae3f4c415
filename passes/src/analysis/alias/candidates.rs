//! What decides whether a place in memory may overlap another, or outlive the routine.

use std::borrow::Cow;

use do10_ir::{BitSet, Routine, RoutineKind, Storage, Type};

use super::{Aliases, Place};
use crate::analysis::{Facts, Object, PointsTo};

pub(super) struct Candidate<'a> {
    pub(super) place: Place,
    pub(super) objects: Cow<'a, BitSet>,
    /// `None` if it has values of several types.
    pub(super) ty: Option<Type>,
    /// Its storage is not fixed by its declaration.
    pub(super) is_indirect: bool,
    /// A caller, or the world outside the file, can see it.
    pub(super) outlives: bool,
}

/// One for each place in memory, in order.
pub(super) fn find<'a>(aliases: &Aliases, routine: &Routine, facts: Facts<'a>) -> Vec<Candidate<'a>> {
    let calls = &facts.points_to.calls;
    let has_caller = routine.kind == RoutineKind::Subprogram || calls.sites(facts.id) > 0;
    let is_own = |object| matches!(facts.points_to.object(object), Object::Local(owner, _) if owner == facts.id);
    let candidate = |place| {
        let (address, variable) = (aliases.address(place), aliases.variable(place).map(|var| &routine[var]));
        let objects = facts.points_to.targets(facts.id, address);
        Candidate {
            place,
            objects: Cow::Borrowed(objects),
            ty: Some(address.ty(routine).pointee().unwrap_or(Type::Integer)),
            is_indirect: variable.is_none_or(|variable| variable.storage == Storage::Reference),
            outlives: match variable {
                Some(variable) => has_caller && variable.storage != Storage::Local,
                None if has_caller => calls.is_recursive(facts.id) || !objects.iter().all(is_own),
                None => PointsTo::is_unknown(objects),
            },
        }
    };
    aliases.memory().map(candidate).collect()
}

impl Candidate<'_> {
    pub(super) fn may_have_type_of(&self, other: &Candidate) -> bool {
        self.ty.zip(other.ty).is_none_or(|(ours, theirs)| ours == theirs)
    }
}
