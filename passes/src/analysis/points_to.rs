//! What each address may point to, and what each routine may read and write, over the whole file.
//!
//! This is Andersen's analysis. It ignores the order of statements and solves four kinds of constraint:
//!
//! ```text
//! p = &x    x ∈ pts(p)              p = *q    pts(p) ⊇ pts(o) for each o in pts(q)
//! p = q     pts(p) ⊇ pts(q)         *p = q    pts(o) ⊇ pts(q) for each o in pts(p)
//! ```
//!
//! Passing an argument or returning a result is a copy. Adding to an address leaves it in its object.

mod solver;

use do10_ir::{
    AreaId, BitSet, Call, EntityRef, Instr, Operand, Program, Routine, RoutineId, RoutineKind, Span, Storage, VarId,
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::CallGraph;

/// A piece of storage, or several that the analysis does not tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// Whatever an address from outside the file points to. It may be any other object.
    Unknown,
    Local(RoutineId, VarId),
    /// What a by-reference parameter is bound to when no variable of the file is: a value, or an outside caller's
    /// storage, which Fortran's rule keeps apart from its other arguments.
    Argument(RoutineId, VarId),
    /// The bytes of an area that a variable covers.
    Window {
        area: AreaId,
        start: u64,
        end: u64,
    },
    /// Everything that one `alloc` in the source makes.
    Heap(RoutineId, Span),
}

const UNKNOWN: usize = 0;

/// Sets of objects are sets of their indices.
#[derive(Debug)]
pub struct PointsTo {
    pub calls: CallGraph,
    objects: IndexSet<Object, FxBuildHasher>,
    /// For each routine and variable, the sets of what its value and its own address point to.
    nodes: Vec<Vec<VarNodes>>,
    sets: Vec<BitSet>,
    /// The other windows that each window shares bytes with.
    overlapping: FxHashMap<usize, BitSet>,
    /// What a callee can reach without being passed it.
    shared: BitSet,
    effects: Vec<Effects>,
    external: Vec<bool>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Effects {
    pub(super) reads: BitSet,
    pub(super) writes: BitSet,
}

/// Node 0 is always empty, and stands for none.
#[derive(Clone, Copy, Debug, Default)]
struct VarNodes {
    value: u32,
    address: u32,
}

impl PointsTo {
    pub fn new(program: &Program) -> PointsTo {
        let mut found = solver::solve(program);
        found.find_overlaps();
        found.find_effects(program);
        found
    }

    pub fn object(&self, index: usize) -> Object {
        self.objects[index]
    }

    /// What an address may point to. For `&x`, that is where `x` is stored.
    pub fn targets(&self, id: RoutineId, address: Operand) -> &BitSet {
        let nodes = |var: VarId| self.nodes[id.index()].get(var.index()).copied().unwrap_or_default();
        &self.sets[match address {
            Operand::Var(var) => nodes(var).value,
            Operand::Addr(var) => nodes(var).address,
            Operand::Const(_) => 0,
        } as usize]
    }

    /// Whether a local's address may be put somewhere in memory.
    pub(crate) fn is_stored(&self, id: RoutineId, var: VarId) -> bool {
        self.targets(id, Operand::Addr(var)).intersects(&self.shared)
    }

    pub(super) fn is_external(&self, id: RoutineId) -> bool {
        self.external[id.index()]
    }

    pub(super) fn is_unknown(objects: &BitSet) -> bool {
        objects.contains(UNKNOWN)
    }

    /// The objects, and those that share bytes with them.
    pub(super) fn touched(&self, objects: &BitSet) -> BitSet {
        let mut touched = objects.clone();
        if !self.overlapping.is_empty() {
            objects
                .iter()
                .filter_map(|object| self.overlapping.get(&object))
                .for_each(|more| _ = touched.union_with(more));
        }
        touched
    }

    /// What a call may do to those of the `visible` objects that it can reach.
    pub(super) fn effects(&self, id: RoutineId, call: &Call, visible: &BitSet) -> Effects {
        let mut reachable: BitSet = visible.common(&self.shared).collect();
        for arg in &call.args {
            let passed = self.targets(id, arg.value);
            reachable.union_with(&self.touched(passed));
            if PointsTo::is_unknown(passed) {
                reachable.union_with(visible);
            }
        }
        let within = |objects: &BitSet| match PointsTo::is_unknown(objects) {
            true => reachable.clone(),
            false => {
                let mut both = reachable.clone();
                both.intersect_with(objects);
                both
            }
        };
        let Effects { reads, writes } = &self.effects[call.callee.index()];
        Effects { reads: within(reads), writes: within(writes) }
    }

    fn find_overlaps(&mut self) {
        let window = |(index, object): (usize, &Object)| match *object {
            Object::Window { area, start, end } => Some((area, start, end, index)),
            _ => None,
        };
        let mut windows: Vec<_> = self.objects.iter().enumerate().filter_map(window).collect();
        windows.sort_unstable();
        for (place, &(area, _, end, a)) in windows.iter().enumerate() {
            self.shared.insert(a);
            for &(.., b) in windows[place + 1..].iter().take_while(|other| other.0 == area && other.1 < end) {
                self.overlapping.entry(a).or_default().insert(b);
                self.overlapping.entry(b).or_default().insert(a);
            }
        }
    }

    fn find_effects(&mut self, program: &Program) {
        self.effects = vec![Effects::default(); program.routines.len()];
        for group in self.calls.groups().iter().filter(|group| self.calls.sites(group[0]) > 0) {
            let mut all = Effects::default();
            for &id in group {
                let own = self.own_effects(id, &program[id]);
                for more in self.calls.callees(id).map(|callee| &self.effects[callee.index()]).chain([&own]) {
                    all.reads.union_with(&more.reads);
                    all.writes.union_with(&more.writes);
                }
            }
            group.iter().for_each(|id| self.effects[id.index()] = all.clone());
        }
    }

    fn own_effects(&self, id: RoutineId, routine: &Routine) -> Effects {
        if routine.kind == RoutineKind::External {
            return Effects { reads: BitSet::from_iter([UNKNOWN]), writes: BitSet::from_iter([UNKNOWN]) };
        }
        // No caller can see this call's own locals.
        let outer = |var: VarId| (routine[var].storage != Storage::Local).then_some(Operand::Addr(var));
        let (mut read, mut written) = (FxHashSet::default(), FxHashSet::default());
        read.extend(routine.vars().values().flat_map(|variable| variable.bound_variables()).filter_map(outer));
        for instr in routine.instrs() {
            instr.each_use(|var| read.extend(outer(var)));
            written.extend(instr.dest().and_then(outer));
            match instr {
                Instr::Assign { value, .. } => read.extend(value.base()),
                Instr::Store { base, .. } | Instr::Free(base) => _ = written.insert(*base),
                _ => {}
            }
        }
        let objects = |addresses: FxHashSet<Operand>| {
            let mut all = BitSet::new();
            for address in addresses {
                all.union_with(self.targets(id, address));
            }
            self.touched(&all)
        };
        Effects { reads: objects(read), writes: objects(written) }
    }
}
