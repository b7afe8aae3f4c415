//! A program that is one expression tree, and the machine whose tiles cover it.
//!
//! RISC-V's own tiles leave so little choice that maximal munch is nearly always best, so the lab has a richer machine.

use std::sync::LazyLock;

use do10_ir::machine::Bank;
use do10_ir::{BinaryOp, Operand, Program, Type};
use do10_passes::analysis::machine::{CellUnits, Covering, Forest, Method, NodeId, Operator, Tiles, residents};
use do10_render::{Edge, Graph, Node, NodeShape};
use itertools::Itertools;

use crate::lab::marking::Subject;

/// Each tile's name, tree and cost.
pub(crate) const TILES: [(&str, &str, u32); 13] = [
    ("li", "k", 1),
    ("add", "a + b", 1),
    ("addi", "a + imm", 1),
    ("sub", "a - b", 1),
    ("mul", "a * b", 3),
    ("shift", "a * 2^n", 1),
    ("shadd", "a + (b * 2^n)", 1),
    ("madd", "(a * b) + c", 3),
    ("load", "mem[a]", 2),
    ("loadi", "mem[a + imm]", 2),
    ("loadx", "mem[a + b]", 2),
    ("loadxi", "mem[(a + b) + imm]", 2),
    ("addm", "a + mem[b]", 2),
];
static MACHINE: LazyLock<Tiles> = LazyLock::new(|| Tiles::priced(&TILES));

const FEWEST_OPERATORS: usize = 3;

/// The tiles, as comments for a listing.
pub(crate) fn legend() -> String {
    let rows = TILES.iter().map(|(name, tree, cost)| format!("// {name:<7}{tree:<19}{cost}\n")).join("");
    format!(
        "// Tiles and their costs:\n{rows}// a, b and c are subtrees, k is any\n\
         // constant, and imm is one from\n// -2048 to 2047. Variables cost 0.\n// No operands may be exchanged.\n"
    )
}

pub(crate) struct Tree<'a> {
    subject: &'a Subject,
    pub forest: Forest,
    pub root: NodeId,
}

impl<'a> Tree<'a> {
    /// `None` unless the statements are the operators of one tree, each just as it is written.
    pub(crate) fn of(subject: &'a Subject) -> Option<Tree<'a>> {
        let forest = forest(subject);
        let tree = Tree { subject, root: forest.root(subject.stmts().next_back()?)?, forest };
        let operators = tree.operators();
        let is_whole = has_tiles(&tree.forest, tree.root) && operators.len() == subject.routine().len();
        (is_whole && operators.iter().all(|&node| tree.is_as_written(node))).then_some(tree)
    }

    /// A program that is nothing but the largest tree of this one. Each temporary has the number of its line.
    pub(crate) fn longest_in(program: Program, first_line: usize) -> Option<String> {
        let subject = Subject::of(program);
        let forest = forest(&subject);
        let nodes = subject.stmts().filter_map(|id| forest.root(id)).flat_map(|root| forest.postorder(root));
        let root = nodes.filter(|&node| has_tiles(&forest, node)).max_by_key(|&node| forest.postorder(node).len())?;
        let tree = Tree { subject: &subject, forest, root };
        (tree.operators().len() >= FEWEST_OPERATORS).then(|| tree.listing(first_line))
    }

    fn listing(&self, first_line: usize) -> String {
        let (operators, nodes) = (self.operators(), self.forest.postorder(self.root));
        // The numbering starts past any leaf that is called `t1` or the like, so that no name has two meanings.
        let number = |&node: &NodeId| self.plain_name(node).strip_prefix(['t', 'T'])?.parse::<u16>().ok();
        let taken = nodes.iter().filter(|&&node| self.is_leaf(node)).filter_map(number).max();
        let first_line = first_line.max(taken.map_or(0, |taken| usize::from(taken) + 1));
        let name = |node: NodeId| match operators.iter().position(|&other| other == node) {
            Some(nth) => format!("t{}", first_line + nth),
            None => self.plain_name(node),
        };
        let is_pointer = |&&node: &&NodeId| self.is_leaf(node) && self.forest[node].ty.is_address();
        let pointers = nodes.iter().filter(is_pointer).map(|&node| name(node)).sorted().dedup().join(", ");
        let mut text = if pointers.is_empty() { String::new() } else { format!("address(integer) {pointers}\n") };
        text += &format!("results {}\n", name(self.root));
        for (&node, line) in operators.iter().zip(first_line..) {
            let value = match self.forest[node].children[..] {
                [left, right] => format!("{} {} {}", name(left), self.label(node), name(right)),
                _ => format!("*{}", name(self.forest[node].children[0])),
            };
            text += &format!("{line:3}. {} = {value}\n", name(node));
        }
        text
    }

    /// A leaf's name, unless it would need quotes.
    fn plain_name(&self, leaf: NodeId) -> String {
        let name = self.label(leaf).replace('&', "");
        let is_plain =
            name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        match self.forest[leaf].var.filter(|_| !self.is_constant(leaf)) {
            Some(var) if !is_plain => format!("v{}", var.as_u32()),
            _ => name,
        }
    }

    /// Making a tree may exchange operands, and turns the subtraction of a constant into an addition.
    fn is_as_written(&self, node: NodeId) -> bool {
        let Some(value) = self.forest[node].stmt.and_then(|id| self.subject.instr(id).value()) else { return false };
        let spelt =
            |operand: Operand| operand.var().map(|var| self.subject.name(var)).or(operand.int().map(|n| n.to_string()));
        value.operands().map(spelt).eq(self.forest[node].children.iter().map(|&child| Some(self.name(child))))
    }

    /// The nodes that are no leaves, children first.
    pub(crate) fn operators(&self) -> Vec<NodeId> {
        self.forest.postorder(self.root).into_iter().filter(|&node| !self.is_leaf(node)).collect()
    }

    pub(crate) fn is_leaf(&self, node: NodeId) -> bool {
        self.forest[node].children.is_empty()
    }

    pub(crate) fn is_constant(&self, node: NodeId) -> bool {
        self.forest[node].operator == Operator::Constant
    }

    /// An operator goes by the name that its statement assigns.
    pub(crate) fn name(&self, node: NodeId) -> String {
        match self.forest[node].var.filter(|_| !self.is_leaf(node)) {
            Some(var) => self.subject.name(var),
            None => self.label(node),
        }
    }

    fn label(&self, node: NodeId) -> String {
        self.forest.label(self.subject.routine(), node)
    }

    /// The top levels of a subtree, written as a tile is.
    pub(crate) fn top(&self, node: NodeId, levels: usize) -> String {
        let operand = |child: NodeId| match self.top(child, levels - 1) {
            text if levels > 1 && self.forest[child].children.len() == 2 => format!("({text})"),
            text => text,
        };
        match self.forest[node].children[..] {
            [address] if levels > 0 => format!("mem[{}]", self.top(address, levels - 1)),
            [left, right] if levels > 0 => format!("{} {} {}", operand(left), self.label(node), operand(right)),
            _ => self.name(node),
        }
    }

    pub(crate) fn covering(&self, method: Method) -> Covering<'static> {
        Covering::new(&self.forest, &MACHINE, method)
    }

    pub(crate) fn graph(&self) -> Graph {
        let mut graph = Graph { name: "tree".into(), ..Graph::default() };
        self.draw(self.root, &mut graph);
        graph
    }

    fn draw(&self, node: NodeId, graph: &mut Graph) {
        let title =
            if self.is_leaf(node) { self.name(node) } else { format!("{}: {}", self.name(node), self.label(node)) };
        let from = graph.nodes.len();
        graph.nodes.push(Node { title, shape: NodeShape::Round, ..Node::default() });
        for &child in &self.forest[node].children {
            graph.edges.push(Edge { from, to: graph.nodes.len(), ..Edge::default() });
            self.draw(child, graph);
        }
    }
}

fn forest(subject: &Subject) -> Forest {
    Forest::new(subject.routine(), subject.cfg(), residents(subject.routine(), subject.facts(), &CellUnits::default()))
}

/// Whether the machine can cover a whole subtree.
fn has_tiles(forest: &Forest, root: NodeId) -> bool {
    let is_integer = |node: NodeId| matches!(forest[node].ty, Type::Integer | Type::Integer8);
    forest.postorder(root).into_iter().all(|node| match forest[node].operator {
        Operator::Binary(BinaryOp::Add, Bank::Integer) => true,
        Operator::Binary(BinaryOp::Sub | BinaryOp::Mul, _) => {
            forest[node].children.iter().all(|&child| is_integer(child))
        }
        Operator::Load | Operator::Constant => is_integer(node),
        Operator::Register | Operator::Pointer | Operator::Slot | Operator::Label => {
            is_integer(node) || forest[node].ty.is_address()
        }
        _ => false,
    })
}
