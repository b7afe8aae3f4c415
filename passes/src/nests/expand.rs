//! Scalar expansion (Allen and Kennedy, section 5.3).
//!
//! A scalar that each trip assigns before it reads becomes an array, with an element for each trip. The dependences
//! that it had between trips are gone, at the price of memory.

use do10_ir::nests::{Expr, Kind, Linear, Nest, Node};

use super::distribute::local_scalars;
use super::editor::{Editor, Outcome, SHAPE, replace, why};
use super::endings::trips;
use super::legality::{constant_step, if_entered, listed, may_fail, steady_bounds};
use crate::analysis::nests::{Accesses, Ends, around, loop_at, node_at, privacy};
use crate::pass::{Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "expand",
    title: "Scalar expansion",
    idea: "A scalar that each trip assigns afresh becomes an array, so that it no longer ties the trips together.",
    relies_on: &["deps"],
    needs: Needs::Nests,
    on_loop: |editor, path, _| expand(editor, path, false),
    ..Pass::PLAIN
};

/// With `only_shared`, a scalar that stays within one statement of the loop is left as it is.
pub(super) fn expand(editor: &mut Editor, path: &[usize], only_shared: bool) -> Outcome {
    editor.change(PASS.name, path, |nest, changed| {
        let (node, it, own) = (node_at(nest, path), loop_at(nest, path), privacy(nest, path));
        let users = |name: &str| it.body.iter().filter(|node| node.mentions(name)).count();
        let mut scalars = &(&own.private | &own.kept) - &local_scalars(nest, path);
        scalars.retain(|name| !only_shared || users(name) > 1);
        if scalars.is_empty() {
            return Err(why(
                SHAPE,
                format!("The `{}` loop has no scalar of its own that each trip assigns afresh.", it.index),
            ));
        }
        let ends = constant_step(it)?;
        steady_bounds(&Accesses::of(nest, path), &[it])?;
        let bounds = room(nest, path, &ends).ok_or_else(|| {
            why(
                "bounds-limit",
                format!(
                    "do10 cannot tell, above the nest, how far `{}` will range, so it cannot make the array.",
                    it.index
                ),
            )
        })?;

        let (mut expanded, mut last_values) = (Node { comments: Vec::new(), ..node.clone() }, Vec::new());
        let last_trip = Linear::of(&it.first) + (Linear::of(&trips(it)) - 1).times(ends.step);
        for scalar in &scalars {
            let array = changed.declare_like(scalar, &[&format!("{scalar}_each")], Some(bounds.clone()));
            let element = |at: Expr| Expr::Element(array.clone(), vec![at]);
            expanded.replace(&|expr| expr.is_name(scalar).then(|| element(Expr::Name(it.index.clone()))));
            if own.kept.contains(scalar) {
                last_values.push(node.with(Kind::Assign(Expr::Name(scalar.clone()), element(last_trip.expr()))));
            }
        }
        let afterwards = if last_values.is_empty() { last_values } else { if_entered(nest, path, last_values) };
        replace(changed, path, [vec![expanded], afterwards].concat());
        Ok(why(
            "private",
            format!("Expanded {} along `{}`: no trip reads a value that another gave.", listed(&scalars), it.index),
        ))
    })
}

/// Bounds that hold wherever the loop runs, and that can be worked out above its nest.
fn room(nest: &Nest, path: &[usize], ends: &Ends) -> Option<[Expr; 2]> {
    let wholes: Vec<Accesses> = (0..nest.body.len())
        .filter(|&nth| nest.body[nth].as_loop().is_some())
        .map(|nth| Accesses::of(nest, &[nth]))
        .collect();
    let outermost = |bound: &Linear, sign: i64| {
        let mut bound = bound.clone();
        for it in around(nest, path).into_iter().rev().filter(|it| Ends::of(it).is_some()) {
            let ends = Ends::of(it)?;
            bound = bound.at(
                &it.index,
                if bound.coefficient(&it.index) * sign > 0 { ends.highs.last()? } else { ends.lows.last()? },
            );
        }
        Some(bound.expr()).filter(|bound| !may_fail(bound) && wholes.iter().all(|whole| whole.is_invariant(bound)))
    };
    Some([ends.lows.iter().find_map(|low| outermost(low, -1))?, ends.highs.iter().find_map(|high| outermost(high, 1))?])
}
