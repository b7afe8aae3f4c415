//! A block's DAG (Aho et al., section 8.5): one node for each value that the block computes.
//!
//! A node's index is its local value number. A statement that finds its node already there is a common subexpression.

mod labels;
mod steps;

use do10_ir::trace::Trace;
use do10_ir::{EntityRef, Expr, Instr, Operand, Routine, StmtId, VarId};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Aliases, Place, algebra};

/// Clearing a table costs as much as its capacity, so one long block must not leave them all large.
const SPARE_ROOM: usize = 256;

#[derive(Debug, Default)]
pub struct Dag {
    /// Children come before their parents.
    pub nodes: Vec<DagNode>,
    pub repeats: Vec<Repeat>,
    /// Each load that would be a repeat but for the statement that may have changed its memory.
    pub(crate) spoilt: Vec<(StmtId, StmtId)>,
    /// The node that each variable holds now.
    current: FxHashMap<Place, usize>,
    /// The last statement that may have written each place in memory.
    writers: FxHashMap<Place, StmtId>,
    /// The keys are constants, addresses, and expressions whose "variables" are nodes.
    computed: FxHashMap<Expr, Computed>,
}

/// A statement that computes a node again.
#[derive(Clone, Copy, Debug)]
pub struct Repeat {
    pub stmt: StmtId,
    pub node: usize,
    /// A variable that holds the node just then, if one does.
    pub holder: Option<VarId>,
}

#[derive(Clone, Copy, Debug)]
struct Computed {
    node: usize,
    /// For a load, the last write to its memory that it saw.
    writer: Option<StmtId>,
}

#[derive(Debug)]
pub struct DagNode {
    pub kind: NodeKind,
    pub children: SmallVec<[usize; 2]>,
    /// The variables that hold it at the end of the block.
    pub holders: SmallVec<[VarId; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeKind {
    /// A constant, an address, or a variable as the block found it or as a store or call left it.
    Leaf(Operand),
    /// The operation of the statement that first computed it, or any other statement but a copy.
    Stmt(StmtId),
}

impl Dag {
    pub const VIEW: &str = "dag";

    pub fn new(routine: &Routine, aliases: &Aliases, stmts: &[StmtId]) -> Dag {
        Dag::traced(routine, aliases, stmts, &Trace::off())
    }

    /// The caller begins the phase, with [`Dag::phase`].
    pub fn traced(routine: &Routine, aliases: &Aliases, stmts: &[StmtId], trace: &Trace) -> Dag {
        let mut dag = Dag::default();
        for &id in stmts.iter().filter(|&&id| !routine.is_hidden(id)) {
            let before = steps::Before::new(&dag, routine, aliases, id);
            let node = dag.add_stmt(routine, aliases, id);
            if trace.is_on() {
                dag.nodes[node].holders = dag.nodes[node].holders.iter().copied().unique().collect();
                trace.step(|| before.step(&dag, node));
            }
        }
        for node in 0..dag.nodes.len() {
            dag.nodes[node].holders = dag.holders(aliases, node).unique().collect();
        }
        dag
    }

    /// Makes this the DAG of another block, reusing its allocations. `holders` is not cut down to those that last.
    pub(crate) fn rebuild(&mut self, routine: &Routine, aliases: &Aliases, stmts: &[StmtId]) {
        self.nodes.clear();
        self.repeats.clear();
        self.spoilt.clear();
        self.current.clear();
        self.computed.clear();
        self.writers.clear();
        self.current.shrink_to(2 * stmts.len() + SPARE_ROOM);
        self.computed.shrink_to(2 * stmts.len() + SPARE_ROOM);
        for &id in stmts {
            self.add_stmt(routine, aliases, id);
        }
    }

    /// Finds or makes the statement's node, and attaches its destination to that.
    fn add_stmt(&mut self, routine: &Routine, aliases: &Aliases, id: StmtId) -> usize {
        let instr = &routine[id].instr;
        let mut children = SmallVec::new();
        if !instr.is_phi() {
            instr.each_operand(|operand| children.push(self.operand(aliases, operand)));
        }
        let node = match *instr {
            Instr::Assign { value: Expr::Copy(_), .. } => children[0],
            Instr::Assign { dest, value } => self.operation(aliases, id, dest, value, children),
            _ => self.add(NodeKind::Stmt(id), children),
        };
        self.forget_memory(aliases, id, instr);
        if let Some(dest) = instr.dest() {
            self.current.extend(aliases.defined(instr).map(|place| (place, node)));
            self.nodes[node].holders.push(dest);
        }
        node
    }

    /// The node that an operand holds, or else a new leaf.
    fn operand(&mut self, aliases: &Aliases, operand: Operand) -> usize {
        let next = self.nodes.len();
        let node = match operand {
            Operand::Var(var) if aliases.is_pooled(var) => next,
            Operand::Var(var) => *self.current.entry(aliases.place(var)).or_insert(next),
            fixed => self.computed.entry(Expr::Copy(fixed)).or_insert(Computed { node: next, writer: None }).node,
        };
        if node == next { self.add(NodeKind::Leaf(operand), SmallVec::new()) } else { node }
    }

    /// Looks an operation up by its operator and its children's numbers, and makes a node only if there is none.
    fn operation(
        &mut self,
        aliases: &Aliases,
        id: StmtId,
        dest: VarId,
        value: Expr,
        children: SmallVec<[usize; 2]>,
    ) -> usize {
        let key = key(value, &children);
        let writer = value.base().and_then(|base| self.writers.get(&aliases.home(base)).copied());
        if let Some(&earlier) = self.computed.get(&key) {
            if earlier.writer == writer {
                let holder = self.best_holder(aliases, earlier.node, dest);
                self.repeats.push(Repeat { stmt: id, node: earlier.node, holder });
                return earlier.node;
            }
            if let Some(writer) = writer {
                self.spoilt.push((id, writer));
            }
        }
        self.computed.insert(key, Computed { node: self.nodes.len(), writer });
        self.add(NodeKind::Stmt(id), children)
    }

    /// Whatever in memory a statement may write holds no known node afterwards.
    fn forget_memory(&mut self, aliases: &Aliases, id: StmtId, instr: &Instr) {
        aliases.each_write(id, instr, |place| {
            if aliases.is_memory(place) {
                self.current.remove(&place);
                self.writers.insert(place, id);
            }
        });
    }

    /// If the destination holds the node already, the statement can go altogether.
    fn best_holder(&self, aliases: &Aliases, node: usize, dest: VarId) -> Option<VarId> {
        if self.holds(aliases, dest, node) { Some(dest) } else { self.holders(aliases, node).next() }
    }

    /// The variables that were given a node and still hold it, some perhaps twice.
    fn holders(&self, aliases: &Aliases, node: usize) -> impl Iterator<Item = VarId> {
        self.nodes[node].holders.iter().copied().filter(move |&var| self.holds(aliases, var, node))
    }

    fn holds(&self, aliases: &Aliases, var: VarId, node: usize) -> bool {
        self.current.get(&aliases.place(var)) == Some(&node)
    }

    fn add(&mut self, kind: NodeKind, children: SmallVec<[usize; 2]>) -> usize {
        self.nodes.push(DagNode { kind, children, holders: SmallVec::new() });
        self.nodes.len() - 1
    }
}

/// The expression with its children's numbers, dressed as variables, for operands. `a + b` and `b + a` get one key.
fn key(value: Expr, children: &[usize]) -> Expr {
    let mut numbers = children.iter().map(|&child| Operand::Var(VarId::new(child)));
    algebra::canonical(value.map(|operand| numbers.next().unwrap_or(operand)))
}
