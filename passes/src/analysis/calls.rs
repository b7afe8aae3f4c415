//! The call graph (Aho et al., section 12.1.1), and its strongly connected components.
//!
//! ```text
//! main calls f; f and g call each other    the groups are {f, g} and then {main}, which is the root
//! ```

mod steps;

use do10_ir::{Call, EntityRef, Instr, Program, Routine, RoutineId, StmtId, VarId};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Debug)]
pub struct CallGraph {
    graph: DiGraph<(), ()>,
    /// Routines that call one another, each group before those that call it.
    groups: Vec<Vec<RoutineId>>,
    recursive: Vec<bool>,
    sites: Vec<usize>,
    roots: Vec<bool>,
}

/// A statement that calls a routine.
#[derive(Clone, Copy, Debug)]
pub struct CallSite<'a> {
    pub stmt: StmtId,
    pub call: &'a Call,
    /// The source calls this procedure argument, and the callee is one of the routines that may be passed for it.
    pub through: Option<VarId>,
}

impl CallSite<'_> {
    /// In listing order.
    pub fn all_in(routine: &Routine) -> Vec<CallSite<'_>> {
        let through: FxHashMap<StmtId, VarId> = routine.calls_of_arguments.iter().copied().collect();
        let mut sites = Vec::new();
        for stmt in routine.stmts() {
            if let Instr::Call(call) = &routine[stmt].instr {
                sites.push(CallSite { stmt, call, through: through.get(&stmt).copied() });
            }
        }
        sites
    }
}

impl CallGraph {
    pub const VIEW: &str = "calls";

    pub fn new(program: &Program) -> CallGraph {
        let count = program.routines.len();
        let mut calls = CallGraph {
            graph: DiGraph::new(),
            groups: Vec::new(),
            recursive: vec![false; count],
            sites: vec![0; count],
            roots: vec![false; count],
        };
        calls.add_calls(program);
        for component in petgraph::algo::kosaraju_scc(&calls.graph) {
            calls.add_group(&component);
        }
        calls
    }

    /// Whether no routine calls any.
    pub(crate) fn is_empty(&self) -> bool {
        self.graph.edge_count() == 0
    }

    /// A node for each routine, with the routine's own index, and an edge for each call.
    fn add_calls(&mut self, program: &Program) {
        for _ in program.routines.keys() {
            self.graph.add_node(());
        }
        for (caller, routine) in program.defined() {
            for instr in routine.instrs() {
                if let Instr::Call(call) = instr {
                    self.graph.add_edge(NodeIndex::new(caller.index()), NodeIndex::new(call.callee.index()), ());
                    self.sites[call.callee.index()] += 1;
                }
            }
        }
    }

    fn add_group(&mut self, group: &[NodeIndex]) {
        let members: FxHashSet<_> = group.iter().copied().collect();
        let mut callers = group.iter().flat_map(|&node| self.graph.neighbors_directed(node, petgraph::Incoming));
        let is_root = callers.all(|caller| members.contains(&caller));
        let is_recursive = group.len() > 1 || self.graph.contains_edge(group[0], group[0]);
        for node in group {
            self.roots[node.index()] = is_root;
            self.recursive[node.index()] = is_recursive;
        }
        self.groups.push(group.iter().map(|node| RoutineId::new(node.index())).collect());
    }

    /// Routines that call one another, each group before those that call it.
    pub fn groups(&self) -> &[Vec<RoutineId>] {
        &self.groups
    }

    pub fn callees(&self, id: RoutineId) -> impl Iterator<Item = RoutineId> {
        self.graph.neighbors(NodeIndex::new(id.index())).map(|node| RoutineId::new(node.index()))
    }

    /// Once for each call.
    pub fn callers(&self, id: RoutineId) -> impl Iterator<Item = RoutineId> {
        let callers = self.graph.neighbors_directed(NodeIndex::new(id.index()), petgraph::Incoming);
        callers.map(|node| RoutineId::new(node.index()))
    }

    /// For each routine, the place of its group in [`CallGraph::groups`].
    pub fn ranks(&self) -> Vec<usize> {
        let mut ranks = vec![0; self.sites.len()];
        for (rank, group) in self.groups.iter().enumerate() {
            for id in group {
                ranks[id.index()] = rank;
            }
        }
        ranks
    }

    /// For each routine, whether calls lead to it from the start of a run. In a library, a run may start anywhere.
    pub fn reached(&self, program: &Program) -> Vec<bool> {
        let mut is_reached = vec![program.entry().is_none(); program.routines.len()];
        let mut pending = Vec::from_iter(program.entry());
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_reached[id.index()], true) {
                pending.extend(self.callees(id));
            }
        }
        is_reached
    }

    /// Whether it may be running twice at once.
    pub fn is_recursive(&self, id: RoutineId) -> bool {
        self.recursive[id.index()]
    }

    /// Whether only a caller outside the file could start it.
    pub(crate) fn is_root(&self, id: RoutineId) -> bool {
        self.roots[id.index()]
    }

    /// How many statements call it.
    pub fn sites(&self, id: RoutineId) -> usize {
        self.sites[id.index()]
    }
}
