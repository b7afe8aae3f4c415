//! The innermost loops of a nest, whose trips are the dots, and what passes have made of one.

use std::collections::BTreeSet;

use do10_ir::Span;
use do10_ir::nests::{Expr, Linear, Loop, Nest, Node};
use do10_passes::analysis::nests::{Path, around, node_at, privacy};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

/// An innermost loop, with any others that hold copies of the same statements, as the left-over loop of a jam does.
pub(super) struct Body<'n> {
    pub nest: &'n Nest,
    paths: Vec<Path>,
    /// Of the statements of the source that it holds.
    spans: BTreeSet<Span>,
}

/// For a statement, by its address, how far ahead of each unrolled loop's DO variable it works.
pub(super) type Offsets = FxHashMap<*const Node, Vec<(SmolStr, i64)>>;

pub(super) fn bodies(nest: &Nest) -> Vec<Body<'_>> {
    let mut found: Vec<Body> = Vec::new();
    let mut waiting: Vec<Path> = (0..nest.body.len()).rev().map(|nth| vec![nth]).collect();
    while let Some(path) = waiting.pop() {
        let (node, within) = (node_at(nest, &path), statements(nest, &path));
        if node.as_loop().is_none() || within.iter().any(|it| it.as_loop().is_some()) {
            waiting.extend((0..node.children().count()).rev().map(|nth| [&path[..], &[nth]].concat()));
            continue;
        }
        let spans = within.iter().map(|it| it.span).collect();
        match found.iter_mut().find(|body| body.spans == spans) {
            Some(body) => body.paths.push(path),
            None if spans.is_empty() => {}
            None => found.push(Body { nest, paths: vec![path], spans }),
        }
    }
    found
}

fn statements<'n>(nest: &'n Nest, path: &[usize]) -> Vec<&'n Node> {
    node_at(nest, path).children().flat_map(Node::all).collect()
}

impl<'n> Body<'n> {
    pub(super) fn line(&self) -> usize {
        node_at(self.nest, &self.paths[0]).line
    }

    /// The line of its first statement.
    pub(super) fn first_line(&self) -> usize {
        statements(self.nest, &self.paths[0])[0].line
    }

    pub(super) fn shares_statements_with(&self, other: &Body) -> bool {
        !self.spans.is_disjoint(&other.spans)
    }

    /// The outermost statements of the nest that it lies in.
    pub(super) fn tops(&self) -> Vec<usize> {
        self.paths.iter().map(|path| path[0]).dedup().collect()
    }

    /// Outermost first, and ending in its own.
    pub(super) fn loops(&self) -> Vec<&'n Loop> {
        self.loops_at(&self.paths[0])
    }

    fn loops_at(&self, path: &[usize]) -> Vec<&'n Loop> {
        around(self.nest, path).into_iter().chain(node_at(self.nest, path).as_loop()).collect()
    }

    /// Whether a pass made this DO variable, to count tiles.
    pub(super) fn is_new(&self, index: &str) -> bool {
        self.nest.variables.get(index).is_some_and(|it| it.is_new)
    }

    /// The scalars that every trip assigns before it reads them.
    pub(super) fn own_scalars(&self) -> BTreeSet<SmolStr> {
        let found = self.paths.iter().map(|path| privacy(self.nest, path));
        found.flat_map(|it| &it.private | &it.kept).collect()
    }

    /// The lines of the other assignments in its outermost loop.
    pub(super) fn other_lines(&self) -> Vec<usize> {
        let all = self.nest.body[self.paths[0][0]].all().into_iter();
        let others = all.filter(|it| matches!(it.kind, do10_ir::nests::Kind::Assign(..)));
        others.filter(|it| !self.spans.contains(&it.span)).map(|it| it.line).dedup().collect()
    }

    /// Each of its statements, as if none were a copy.
    pub(super) fn no_offsets(&self) -> Offsets {
        let all = self.paths.iter().flat_map(|path| statements(self.nest, path));
        all.map(|node| (std::ptr::from_ref(node), Vec::new())).collect()
    }

    /// Which trip of the source each copy of a statement stands for, unless later passes have hidden that.
    pub(super) fn offsets(&self, source: &Body) -> Option<Offsets> {
        let mut offsets = self.no_offsets();
        for path in &self.paths {
            let choices = self.loops_at(path).into_iter().filter_map(|it| unrolled(it, source)).collect_vec();
            if choices.is_empty() {
                continue;
            }
            let all = statements(self.nest, path).into_iter();
            for copies in all.into_group_map_by(|it| (it.span, std::mem::discriminant(&it.kind))).into_values() {
                let mut left = choices.iter().cloned().multi_cartesian_product().collect_vec();
                if left.len() != copies.len() {
                    return None;
                }
                for &copy in &copies {
                    let nth = left.iter().position(|offset| is_shifted(copies[0], offset, copy))?;
                    offsets.insert(copy, left.remove(nth));
                }
            }
        }
        Some(offsets)
    }
}

/// If one trip of a loop makes several of the source's, the offset of each.
fn unrolled(it: &Loop, source: &Body) -> Option<Vec<(SmolStr, i64)>> {
    let old = source.loops().into_iter().find(|old| old.index == it.index)?.step.integer()?;
    let step = it.step.integer()?;
    let copies = step.checked_div(old)?.abs();
    (copies > 1).then(|| (0..copies).map(|nth| (it.index.clone(), nth * (step / copies))).collect())
}

/// Whether a copy has the elements that the first would have so many trips later.
fn is_shifted(first: &Node, offset: &[(SmolStr, i64)], copy: &Node) -> bool {
    fn elements(node: &Node) -> Vec<&Expr> {
        let all = node.exprs().into_iter().flat_map(Expr::references);
        all.filter(|it| matches!(it, Expr::Element(..))).collect()
    }
    let later = |expr: &Expr| {
        let (index, by) = offset.iter().find(|(index, _)| expr.is_name(index))?;
        Some((Linear::name(index) + *by).expr())
    };
    let is_same = |(old, new): (&Expr, &Expr)| {
        let mut subscripts = old.operands().iter().zip(new.operands());
        old.reference().map(|it| it.0) == new.reference().map(|it| it.0)
            && subscripts.all(|(old, new)| (Linear::of(&old.replaced(&later)) - Linear::of(new)).value() == Some(0))
    };
    let (old, new) = (elements(first), elements(copy));
    old.len() == new.len() && old.into_iter().zip(new).all(is_same)
}
