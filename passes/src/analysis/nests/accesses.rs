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
            let mut references: Vec<&Expr> = node.exprs().into_iter().rev().flat_map(Expr::references).collect();
            let target = references.pop_if(|_| matches!(node.kind, Kind::Assign(..)));
            for (reference, writes) in references.into_iter().map(|it| (it, false)).chain(target.map(|it| (it, true))) {
                let (name, subscripts) = reference.reference().expect("it is one");
                if loops.iter().all(|it| it.index != *name) {
                    let (subscripts, line) = (subscripts.iter().map(Linear::of).collect(), node.line);
                    let (path, loops, may_be_skipped) = (path.clone(), loops.clone(), may_skip(node));
                    self.all.push(Access {
                        reference,
                        name,
                        subscripts,
                        writes,
                        path,
                        line,
                        loops,
                        is_guarded,
                        may_be_skipped,
                    });
                }
            }
            loops.extend(node.as_loop());
            self.gather_within(node, path, loops, is_guarded || matches!(node.kind, Kind::If(..)));
            loops.pop_if(|_| node.as_loop().is_some());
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
