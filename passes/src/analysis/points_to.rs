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
//!
//! Steensgaard's analysis, in `classes.rs`, reads each `⊇` as `=`.

mod class_steps;
mod classes;
mod constraints;
mod effects;
mod graph;
mod names;
mod steps;

use do10_ir::trace::Trace;
use do10_ir::{AreaId, BitSet, EntityRef, Operand, Program, RoutineId, RoutineKind, Span, VarId};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{CallGraph, Precision};
use classes::Classes;
use constraints::{Constraints, Node};
use effects::Effects;
pub(super) use effects::{Accesses, Visible};
use graph::Graph;
use names::Names;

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

impl Object {
    /// For a window, its area. Any other object is whole already.
    fn whole(self) -> Object {
        if let Object::Window { area, .. } = self { Object::Window { area, start: 0, end: 0 } } else { self }
    }
}

pub(super) const UNKNOWN: usize = 0;

/// Sets of objects are sets of their indices.
#[derive(Debug)]
pub struct PointsTo {
    pub calls: CallGraph,
    objects: IndexSet<Object, FxBuildHasher>,
    /// For each routine and variable, the sets of what its value and its own address point to.
    nodes: Vec<Vec<VarNodes>>,
    sets: Vec<BitSet>,
    no_objects: BitSet,
    /// The other windows that each window shares bytes with.
    overlapping: FxHashMap<usize, BitSet>,
    /// What a callee can reach without being passed it.
    shared: BitSet,
    effects: Vec<Effects>,
    external: Vec<bool>,
    /// The sets are Steensgaard's.
    pub(crate) is_unified: bool,
}

/// What either analysis finds.
struct Solution {
    objects: IndexSet<Object, FxBuildHasher>,
    nodes: Vec<Vec<VarNodes>>,
    sets: Vec<BitSet>,
    /// The objects whose addresses may be kept in memory.
    stored: BitSet,
}

#[derive(Clone, Copy, Debug, Default)]
struct VarNodes {
    value: Option<Node>,
    address: Option<Node>,
}

impl PointsTo {
    /// By Andersen's analysis.
    pub fn new(program: &Program) -> PointsTo {
        PointsTo::by_inclusion(program, None)
    }

    /// By Steensgaard's analysis if that is the level, and otherwise by Andersen's.
    pub fn at(program: &Program, precision: Precision) -> PointsTo {
        match precision {
            Precision::Steensgaard => PointsTo::by_unification(program, None),
            _ => PointsTo::new(program),
        }
    }

    /// The steps cover the whole file, with names as they are seen from one routine.
    pub fn trace(program: &Program, precision: Precision, routine: RoutineId, trace: &Trace) {
        if !trace.is_on() {
            return;
        }
        let names = Names { program, routine };
        match precision {
            Precision::Steensgaard => PointsTo::by_unification(program, Some(class_steps::Narrator::new(names, trace))),
            _ => PointsTo::by_inclusion(program, Some(steps::Narrator::new(names, trace))),
        };
    }

    fn by_inclusion(program: &Program, narrator: Option<steps::Narrator>) -> PointsTo {
        let calls = CallGraph::new(program);
        let Constraints { solver, nodes, .. } = Constraints::gather(program, &calls, Graph::new(narrator));
        PointsTo::from_solution(program, calls, solver.solve(nodes))
    }

    fn by_unification(program: &Program, narrator: Option<class_steps::Narrator>) -> PointsTo {
        let calls = CallGraph::new(program);
        let Constraints { solver, nodes, .. } = Constraints::gather(program, &calls, Classes::new(narrator));
        PointsTo { is_unified: true, ..PointsTo::from_solution(program, calls, solver.read_off(nodes)) }
    }

    fn from_solution(program: &Program, calls: CallGraph, solution: Solution) -> PointsTo {
        let Solution { objects, nodes, sets, stored: mut shared } = solution;
        shared.insert(UNKNOWN);
        let mut found = PointsTo {
            calls,
            objects,
            nodes,
            sets,
            no_objects: BitSet::new(),
            overlapping: FxHashMap::default(),
            shared,
            effects: Vec::new(),
            external: program.routines.values().map(|routine| routine.kind == RoutineKind::External).collect(),
            is_unified: false,
        };
        found.find_overlaps();
        found.find_effects(program);
        found
    }

    pub(crate) fn object_count(&self) -> usize {
        self.objects.len()
    }

    pub fn object(&self, index: usize) -> Object {
        self.objects[index]
    }

    /// `None` if no statement takes its address.
    pub fn index_of(&self, object: Object) -> Option<usize> {
        self.objects.get_index_of(&object)
    }

    /// What an address may point to. For `&x`, that is where `x` is stored.
    pub fn targets(&self, id: RoutineId, address: Operand) -> &BitSet {
        let nodes = |var: VarId| self.nodes[id.index()].get(var.index()).copied().unwrap_or_default();
        let node = match address {
            Operand::Var(var) => nodes(var).value,
            Operand::Addr(var) => nodes(var).address,
            Operand::Const(_) => None,
        };
        node.map_or(&self.no_objects, |node| &self.sets[node.index()])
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
            for others in objects.iter().filter_map(|object| self.overlapping.get(&object)) {
                touched.union_with(others);
            }
        }
        touched
    }

    /// Sorted by their starts, a window can overlap only the run that follows it.
    fn find_overlaps(&mut self) {
        let mut windows = Vec::new();
        for (object, &kind) in self.objects.iter().enumerate() {
            if let Object::Window { area, start, end } = kind {
                windows.push(Window { area, start, end, object });
                self.shared.insert(object);
            }
        }
        windows.sort_unstable();
        for (index, window) in windows.iter().enumerate() {
            let later = windows[index + 1..].iter();
            for other in later.take_while(|other| other.area == window.area && other.start < window.end) {
                self.overlapping.entry(window.object).or_default().insert(other.object);
                self.overlapping.entry(other.object).or_default().insert(window.object);
            }
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Window {
    area: AreaId,
    start: u64,
    end: u64,
    object: usize,
}
