//! Scalar expansion (Allen and Kennedy, section 5.3).
//!
//! A scalar that each trip assigns before it reads becomes an array, with an element for each trip. The dependences
//! that it had between trips are gone, at the price of memory.

use do10_ir::nests::{Expr, Kind, Linear, Loop, Nest, Node};

use super::distribute::local_scalars;
use super::editor::{Editor, Outcome, SHAPE, replace, why};
use super::endings::on_last_trip;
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
        let Some(bounds) = room(nest, path, &ends) else {
            let text = format!(
                "do10 cannot tell, above the nest, how far `{}` will range, so it cannot make the array.",
                it.index
            );
            return Err(why("bounds-limit", text));
        };

        let (mut expanded, mut last_values) = (Node { comments: Vec::new(), ..node.clone() }, Vec::new());
        let last_trip = on_last_trip(it, ends.step);
        for scalar in &scalars {
            let array = changed.declare_like(scalar, &[&format!("{scalar}_each")], Some(bounds.clone()));
            let element = |at: Expr| Expr::Element(array.clone(), vec![at]);
            expanded.replace(&|expr| expr.is_name(scalar).then(|| element(Expr::Name(it.index.clone()))));
            if own.kept.contains(scalar) {
                last_values.push(node.with(Kind::Assign(Expr::Name(scalar.clone()), element(last_trip.clone()))));
            }
        }
        let mut nodes = vec![expanded];
        if !last_values.is_empty() {
            nodes.extend(if_entered(nest, path, last_values));
        }
        replace(changed, path, nodes);
        Ok(why(
            "private",
            format!("Expanded {} along `{}`: no trip reads a value that another gave.", listed(&scalars), it.index),
        ))
    })
}

/// The bounds of the new array. They hold wherever the loop runs, and can be worked out above its nest.
fn room(nest: &Nest, path: &[usize], ends: &Ends) -> Option<[Expr; 2]> {
    let mut top_loops = Vec::new();
    for (nth, node) in nest.body.iter().enumerate() {
        if node.as_loop().is_some() {
            top_loops.push(Accesses::of(nest, &[nth]));
        }
    }
    let is_known_above = |bound: &Expr| !may_fail(bound) && top_loops.iter().all(|top| top.is_invariant(bound));

    // The index keeps within each of its bounds, so any one on each side will do.
    let outer = around(nest, path);
    let low = ends.lows.iter().filter_map(|low| extreme(low, Extreme::Least, &outer)).find(is_known_above)?;
    let high = ends.highs.iter().filter_map(|high| extreme(high, Extreme::Greatest, &outer)).find(is_known_above)?;
    Some([low, high])
}

#[derive(Clone, Copy)]
enum Extreme {
    Least,
    Greatest,
}

/// How far a bound can go as the outer loops run. From the inside out, each index gives way to one end of its range.
fn extreme(bound: &Linear, wanted: Extreme, outer: &[&Loop]) -> Option<Expr> {
    let mut bound = bound.clone();
    for it in outer.iter().rev() {
        let Some(ends) = Ends::of(it) else { continue };
        let is_at_high_end = match wanted {
            Extreme::Least => bound.coefficient(&it.index) < 0,
            Extreme::Greatest => bound.coefficient(&it.index) > 0,
        };
        let end = if is_at_high_end { ends.highs.last()? } else { ends.lows.last()? };
        bound = bound.at(&it.index, end);
    }
    Some(bound.expr())
}
