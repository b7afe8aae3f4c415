//! What each routine, with all that it calls, may read and write.

use do10_ir::{
    BitSet, Call, EntityRef, Expr, Instr, Operand, Program, Routine, RoutineId, RoutineKind, Storage, VarId,
};
use rustc_hash::FxHashSet;

use super::{PointsTo, UNKNOWN};

/// Sets of objects.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effects {
    pub(crate) reads: BitSet,
    pub(crate) writes: BitSet,
}

impl Effects {
    fn add(&mut self, more: &Effects) {
        self.reads.union_with(&more.reads);
        self.writes.union_with(&more.writes);
    }
}

/// The addresses that a routine's own statements read and write through. To name a variable is to go through `&x`.
pub(crate) struct Accesses {
    pub(crate) read: FxHashSet<Operand>,
    pub(crate) written: FxHashSet<Operand>,
}

impl Accesses {
    pub(crate) fn of(routine: &Routine) -> Accesses {
        // No caller can see this call's own locals.
        let outer = |var: VarId| (routine[var].storage != Storage::Local).then_some(Operand::Addr(var));
        let (mut read, mut written) = (FxHashSet::default(), FxHashSet::default());
        read.extend(routine.vars().values().flat_map(|variable| variable.bound_variables()).filter_map(outer));
        for instr in routine.instrs() {
            instr.each_use(|var| read.extend(outer(var)));
            read.extend(instr.value().and_then(Expr::base));
            written.extend(instr.dest().and_then(outer));
            if let Instr::Store { base, .. } | Instr::Free(base) = *instr {
                written.insert(base);
            }
        }
        Accesses { read, written }
    }
}

/// The objects that one routine has a name for.
pub(crate) struct Visible {
    all: BitSet,
    /// Those that a callee can reach without being passed them.
    shared: BitSet,
}

impl PointsTo {
    pub(crate) fn visible(&self, all: BitSet) -> Visible {
        Visible { shared: all.common(&self.shared).collect(), all }
    }

    /// What a call may do to those of the `visible` objects that it can reach.
    pub(crate) fn effects(&self, id: RoutineId, call: &Call, visible: &Visible) -> Effects {
        let mut reachable = visible.shared.clone();
        for arg in &call.args {
            let passed = self.targets(id, arg.value);
            reachable.union_with(&self.touched(passed));
            if PointsTo::is_unknown(passed) {
                reachable.union_with(&visible.all);
            }
        }
        let within_reach = |objects: &BitSet| {
            let mut both = reachable.clone();
            if !PointsTo::is_unknown(objects) {
                both.intersect_with(objects);
            }
            both
        };
        let Effects { reads, writes } = &self.effects[call.callee.index()];
        Effects { reads: within_reach(reads), writes: within_reach(writes) }
    }

    /// Callees come first. Routines that call one another share their effects.
    pub(super) fn find_effects(&mut self, program: &Program) {
        self.effects = vec![Effects::default(); program.routines.len()];
        for group in self.calls.groups().iter().filter(|group| self.calls.sites(group[0]) > 0) {
            let mut all = Effects::default();
            for &id in group {
                all.add(&self.own_effects(id, &program[id]));
                for callee in self.calls.callees(id) {
                    all.add(&self.effects[callee.index()]);
                }
            }
            for id in group {
                self.effects[id.index()] = all.clone();
            }
        }
    }

    fn own_effects(&self, id: RoutineId, routine: &Routine) -> Effects {
        if routine.kind == RoutineKind::External {
            return Effects { reads: BitSet::from_iter([UNKNOWN]), writes: BitSet::from_iter([UNKNOWN]) };
        }
        let Accesses { read, written } = Accesses::of(routine);
        Effects { reads: self.behind(id, read), writes: self.behind(id, written) }
    }

    /// All that some addresses may lead to.
    fn behind(&self, id: RoutineId, addresses: FxHashSet<Operand>) -> BitSet {
        let mut objects = BitSet::new();
        for address in addresses {
            objects.union_with(self.targets(id, address));
        }
        self.touched(&objects)
    }
}
