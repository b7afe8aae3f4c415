//! The reads and writes of one loop, each with the loops round it.

use std::collections::BTreeSet;

use do10_ir::nests::{Expr, Kind, Linear, Loop, Nest, Node};
use smol_str::SmolStr;

/// A statement of a nest: which of the nest's it is in, which of that one's children, and so on.
pub type Path = Vec<usize>;

pub fn node_at<'n>(nest: &'n Nest, path: &[usize]) -> &'n Node {
    path[1..].iter().fold(&nest.body[path[0]], |node, &nth| node.children().nth(nth).expect("the path leads somewhere"))
}

pub fn loop_at<'n>(nest: &'n Nest, path: &[usize]) -> &'n Loop {
    node_at(nest, path).as_loop().expect("the path leads to a loop")
}

/// The loops round a statement, outermost first.
pub fn around<'n>(nest: &'n Nest, path: &[usize]) -> Vec<&'n Loop> {
    (1..path.len()).filter_map(|depth| node_at(nest, &path[..depth]).as_loop()).collect()
}

#[derive(Clone, Debug)]
pub struct Access<'n> {
    /// The variable or element, as it is written.
    pub reference: &'n Expr,
    pub name: &'n SmolStr,
    pub subscripts: Vec<Linear>,
    pub writes: bool,
    /// Its statement, which is an IF or a DO if it is in a condition or a bound.
    pub path: Path,
    pub line: usize,
    pub loops: Vec<&'n Loop>,
    /// It lies within an IF.
    pub is_guarded: bool,
    /// It is in a condition or beside a MERGE, which need not work out all their operands.
    pub may_be_skipped: bool,
}

impl<'n> Access<'n> {
    /// A read of a reference in a statement. The DO variables of the loops round it do not count.
    fn read(reference: &'n Expr, node: &Node, path: &[usize], loops: &[&'n Loop], is_guarded: bool) -> Option<Self> {
        let (name, subscripts) = reference.reference().expect("it is a variable or an element");
        if loops.iter().any(|it| it.index == *name) {
            return None;
        }
        Some(Access {
            reference,
            name,
            subscripts: subscripts.iter().map(Linear::of).collect(),
            writes: false,
            path: path.to_vec(),
            line: node.line,
            loops: loops.to_vec(),
            is_guarded,
            may_be_skipped: may_skip(node),
        })
    }
}

/// Those of one run of a loop, during which the loops round that stand still.
pub struct Accesses<'n> {
    /// In the order in which one trip makes them.
    pub all: Vec<Access<'n>>,
    /// How many loops lie round it.
    pub depth: usize,
    /// What its statements assign, and its DO variables.
    pub assigned: BTreeSet<&'n SmolStr>,
    pub indices: BTreeSet<&'n SmolStr>,
    /// What the statements of the loops round it assign. A bound of theirs may since have changed.
    pub(super) assigned_outside: BTreeSet<&'n SmolStr>,
}

impl<'n> Accesses<'n> {
    pub fn of(nest: &'n Nest, path: &[usize]) -> Accesses<'n> {
        let (node, mut loops) = (node_at(nest, path), around(nest, path));
        let indices = node.indices().collect();
        let [assigned, assigned_outside] = [node, &nest.body[path[0]]].map(Node::assigned);
        let mut accesses = Accesses { all: Vec::new(), depth: loops.len(), assigned, indices, assigned_outside };
        loops.extend(node.as_loop());
        accesses.gather_within(node, &mut path.to_vec(), &mut loops, false);
        accesses
    }

    fn gather_within(&mut self, parent: &'n Node, path: &mut Path, loops: &mut Vec<&'n Loop>, is_guarded: bool) {
        for (nth, node) in parent.children().enumerate() {
            path.push(nth);
            // An assignment works out its value, then the subscripts of its target, and writes last.
            let mut reads: Vec<&Expr> = node.exprs().into_iter().rev().flat_map(Expr::references).collect();
            let target = if matches!(node.kind, Kind::Assign(..)) { reads.pop() } else { None };
            for reference in reads {
                self.all.extend(Access::read(reference, node, path, loops, is_guarded));
            }
            if let Some(access) = target.and_then(|target| Access::read(target, node, path, loops, is_guarded)) {
                self.all.push(Access { writes: true, ..access });
            }

            let depth = loops.len();
            loops.extend(node.as_loop());
            self.gather_within(node, path, loops, is_guarded || matches!(node.kind, Kind::If(..)));
            loops.truncate(depth);
            path.pop();
        }
    }

    /// Whether an expression has one value for the whole run of the loop.
    pub fn is_invariant(&self, expr: &Expr) -> bool {
        let varies = |name: &SmolStr| self.assigned.contains(name) || self.indices.contains(name);
        !expr.has(&|part| matches!(part, Expr::Section(_)) || part.reference().is_some_and(|(name, _)| varies(name)))
    }

    /// A term that keeps a sum from being affine in the DO variables, if it has one.
    pub(crate) fn not_affine<'a>(&self, sum: &'a Linear) -> Option<&'a Expr> {
        let is_index = |term: &Expr| matches!(term, Expr::Name(name) if self.indices.contains(name));
        sum.terms.iter().map(|(term, _)| term).find(|term| !is_index(term) && !self.is_invariant(term))
    }
}

fn may_skip(node: &Node) -> bool {
    let is_merge = |part: &Expr| matches!(part, Expr::Call(name, _) if name == "merge");
    matches!(node.kind, Kind::If(..)) || node.exprs().iter().any(|expr| expr.has(&is_merge))
}
