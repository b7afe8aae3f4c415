//! Andersen's constraint graph, and the worklist that solves it.
//!
//! A node has a set of objects, and an edge from `q` to `p` means `pts(p) ⊇ pts(q)`. A load or store adds edges as the
//! set of its pointer grows.

use std::collections::VecDeque;

use do10_ir::{BitSet, EntityRef, PrimaryMap};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::constraints::{Access, Holder, Node, Solver, Source};
use super::steps::Narrator;
use super::{Object, Solution, VarNodes};

pub(super) struct Graph<'a> {
    pub(super) objects: IndexSet<Object, FxBuildHasher>,
    pub(super) holders: PrimaryMap<Node, Holder>,
    pub(super) sets: Vec<BitSet>,
    pub(super) edges: Vec<SmallVec<[Node; 4]>>,
    /// By the pointer that each goes through.
    accesses: FxHashMap<Node, IndexSet<Access, FxBuildHasher>>,
    /// The edges that those have added.
    added: FxHashSet<(Node, Node)>,
    contents: FxHashMap<Object, Node>,
    pub(super) worklist: VecDeque<Node>,
    is_waiting: Vec<bool>,
    pub(super) narrator: Option<Narrator<'a>>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(narrator: Option<Narrator<'a>>) -> Graph<'a> {
        Graph {
            objects: IndexSet::from_iter([Object::Unknown]),
            holders: PrimaryMap::new(),
            sets: Vec::new(),
            edges: Vec::new(),
            accesses: FxHashMap::default(),
            added: FxHashSet::default(),
            contents: FxHashMap::default(),
            worklist: VecDeque::new(),
            is_waiting: Vec::new(),
            narrator,
        }
    }

    /// Takes nodes off the worklist until no set grows.
    pub(super) fn solve(mut self, nodes: Vec<Vec<VarNodes>>) -> Solution {
        self.tell_solving();
        if self.narrator.is_none() {
            self.start_from_sources();
        }
        while let Some(node) = self.worklist.pop_front() {
            self.is_waiting[node.index()] = false;
            self.tell_taken(node);
            for access in self.accesses.get(&node).cloned().unwrap_or_default() {
                self.resolve(node, access);
            }
            self.propagate(node);
            self.tell_done();
        }
        let mut stored = BitSet::new();
        for node in self.contents.values() {
            stored.union_with(&self.sets[node.index()]);
        }
        Solution { objects: self.objects, nodes, sets: self.sets, stored }
    }

    /// In reverse postorder a chain of copies settles in one sweep, where another order may take a sweep for each link.
    fn start_from_sources(&mut self) {
        let (mut is_seen, mut postorder) = (vec![false; self.sets.len()], Vec::new());
        // Each node on the path comes with the number of its edges that have been followed.
        let mut path: Vec<(Node, usize)> = Vec::new();
        for &root in &self.worklist {
            if !std::mem::replace(&mut is_seen[root.index()], true) {
                path.push((root, 0));
            }
            while let Some((node, followed)) = path.pop() {
                let Some(&next) = self.edges[node.index()].get(followed) else {
                    postorder.push(node);
                    continue;
                };
                path.push((node, followed + 1));
                if !std::mem::replace(&mut is_seen[next.index()], true) {
                    path.push((next, 0));
                }
            }
        }
        self.worklist = postorder.into_iter().rev().collect();
        self.is_waiting = is_seen;
    }

    /// A load or store through a pointer is a copy from or to each object that it may point to.
    fn resolve(&mut self, pointer: Node, access: Access) {
        for object in self.sets[pointer.index()].clone().iter() {
            let contents = self.contents_of(self.objects[object]);
            let (from, to) = match access {
                Access::Load(dest) => (contents, dest),
                Access::Store(source) => (source, contents),
            };
            if from != to && self.added.insert((from, to)) {
                self.tell_cause(pointer, access, object);
                self.add_copy(from, to);
            }
        }
    }

    /// Sends a node's set along its edges.
    fn propagate(&mut self, node: Node) {
        let set = self.sets[node.index()].clone();
        for to in self.edges[node.index()].clone() {
            if self.sets[to.index()].union_with(&set) {
                self.wake(to);
                self.tell_grown(to);
            }
        }
    }

    pub(super) fn is_fixed(&self, node: Node) -> bool {
        matches!(self.holders[node], Holder::Fixed(..))
    }

    fn wake(&mut self, node: Node) {
        if !self.is_waiting[node.index()] {
            self.is_waiting[node.index()] = true;
            self.worklist.push_back(node);
        }
    }
}

impl Solver for Graph<'_> {
    fn add_node(&mut self, holder: Holder) -> Node {
        self.sets.push(BitSet::new());
        self.edges.push(SmallVec::new());
        self.is_waiting.push(false);
        self.holders.push(holder)
    }

    /// `object ∈ pts(node)`
    fn add_object(&mut self, node: Node, object: Object) {
        let index = self.objects.insert_full(object).0;
        if self.sets[node.index()].insert(index) && !self.is_fixed(node) {
            self.wake(node);
        }
        self.tell_member(node, index);
    }

    /// `pts(to) ⊇ pts(from)`. A fixed address needs no edge, since it has nothing more to send later.
    fn add_copy(&mut self, from: Node, to: Node) {
        if self.is_fixed(from) {
            let object = self.sets[from.index()].iter().next().expect("a fixed address has its object");
            self.add_object(to, self.objects[object]);
        } else if from != to {
            self.edges[from.index()].push(to);
            if !self.sets[from.index()].is_empty() {
                self.wake(from);
            }
            self.tell_edge(from, to);
        }
    }

    fn add_access(&mut self, pointer: Node, access: Access) {
        if self.is_fixed(pointer) {
            return self.resolve(pointer, access);
        }
        self.accesses.entry(pointer).or_default().insert(access);
        self.tell_access(pointer, access);
    }

    /// The windows of an area share one node, since they may overlap.
    fn contents_of(&mut self, object: Object) -> Node {
        let whole = object.whole();
        if let Some(&node) = self.contents.get(&whole) {
            return node;
        }
        let node = self.add_node(Holder::Contents(whole));
        self.contents.insert(whole, node);
        if object == Object::Unknown {
            self.add_object(node, Object::Unknown);
        }
        node
    }

    fn set_contents(&mut self, object: Object, node: Node) {
        self.contents.insert(object, node);
    }

    #[inline]
    fn turn_to(&mut self, source: Source) {
        self.move_to(Some(source));
    }
}
