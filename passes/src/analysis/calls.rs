//! The call graph (Aho et al., section 12.1.1), and its strongly connected components.
//!
//! ```text
//! main calls f; f and g call each other    the groups are {f, g} and then {main}, which is the root
//! ```

use do10_ir::{EntityRef, Instr, Program, RoutineId};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;

#[derive(Debug)]
pub struct CallGraph {
    graph: DiGraph<(), ()>,
    /// Routines that call one another, each group before those that call it.
    groups: Vec<Vec<RoutineId>>,
    recursive: Vec<bool>,
    sites: Vec<usize>,
    roots: Vec<bool>,
}

impl CallGraph {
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

    /// Whether it may be running twice at once.
    pub fn is_recursive(&self, id: RoutineId) -> bool {
        self.recursive[id.index()]
    }

    /// Whether only a caller outside the file could start it.
    pub fn is_root(&self, id: RoutineId) -> bool {
        self.roots[id.index()]
    }

    /// How many statements call it.
    pub fn sites(&self, id: RoutineId) -> usize {
        self.sites[id.index()]
    }
}
