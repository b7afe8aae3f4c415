//! Small values for the names that bounds and subscripts need from outside the nest.

use std::collections::{BTreeMap, BTreeSet};

use do10_ir::nests::{Expr, Kind, Nest, Node};

/// A named constant in a bound is made small too, if it is larger than this.
const LARGEST_KEPT: i64 = 12;

pub(super) type Inputs = BTreeMap<Expr, i64>;

/// Whatever says how far a loop goes, or how long a row is, gets `size`. An offset, a start or a step gets 1.
pub(super) fn inputs(nest: &Nest, size: i64, shrinks_constants: bool) -> Inputs {
    let nodes: Vec<&Node> = nest.body.iter().flat_map(Node::all).collect();
    let (mut needed, mut sizes) = (BTreeSet::new(), BTreeSet::new());
    for node in &nodes {
        if let Some(it) = node.as_loop() {
            let runs_down = it.step.integer().is_some_and(|step| step < 0);
            sizes.extend(parts(if runs_down { &it.first } else { &it.last }));
            needed.extend(node.exprs().into_iter().flat_map(parts));
        }
        for subscript in node.exprs().into_iter().flat_map(Expr::references).flat_map(Expr::operands) {
            needed.extend(parts(subscript));
            sizes.extend(parts(subscript).into_iter().flat_map(row_lengths));
        }
    }
    // What a needed scalar is worked out from is needed too.
    for _ in 0..nodes.len() {
        let known = needed.len();
        for node in &nodes {
            if let Kind::Assign(target @ Expr::Name(_), value) = &node.kind
                && needed.contains(target)
            {
                needed.extend(parts(value));
            }
        }
        if needed.len() == known {
            break;
        }
    }

    let value = |part: &Expr| match part {
        Expr::Name(name) if nest.variables.get(name)?.ty.is_integer() => {
            Some(if sizes.contains(part) { size } else { 1 })
        }
        Expr::Constant(_, value) if shrinks_constants && *value > LARGEST_KEPT && sizes.contains(part) => Some(size),
        Expr::Fixed(text) if text.starts_with("size(") || text.starts_with("ubound(") => Some(size),
        Expr::Fixed(text) if text.starts_with("lbound(") => Some(1),
        _ => None,
    };
    needed.into_iter().filter_map(|part| Some((part.clone(), value(part)?))).collect()
}

/// An expression and all that is in it.
fn parts(expr: &Expr) -> Vec<&Expr> {
    [expr].into_iter().chain(expr.operands().iter().flat_map(parts)).collect()
}

/// Such as `lda` in `lda*(j - 1)`.
fn row_lengths(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Infix("*", sides) if sides.iter().all(|side| !matches!(side, Expr::Integer(_))) => sides.iter().collect(),
        _ => Vec::new(),
    }
}
