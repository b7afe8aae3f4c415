//! Unroll-and-jam (Allen and Kennedy, section 8.4).
//!
//! An outer loop is unrolled, and the copies of each loop inside it are fused. Trips that were far apart then stand
//! side by side, where they can share what they load. A second loop makes the trips that are left over.

use do10_ir::nests::{Expr, Kind, Linear, Loop, Node};

use super::editor::{Editor, Outcome, replace, why, with_body};
use super::endings::trips;
use super::legality::{bounds_mention, constant_step, no_inner_loop, obstacle, own_scalars, provisos, steady_bounds};
use crate::Options;
use crate::analysis::nests::{Accesses, Dependence, Direction, loop_at, node_at, spelt};
use crate::pass::{Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "jam",
    title: "Unroll-and-jam",
    idea: "An outer loop is unrolled and the copies of its inner loop are fused, so that they can share their loads.",
    relies_on: &["deps"],
    options: Options::Number { least: 2, most: 16, default: 2 },
    needs: Needs::Nests,
    on_loop: jam,
    ..Pass::PLAIN
};

pub(super) fn jam(editor: &mut Editor, path: &[usize], copies: i64) -> Outcome {
    editor.change(PASS.name, path, |nest, changed| {
        let (node, it, accesses) = (node_at(nest, path), loop_at(nest, path), Accesses::of(nest, path));
        let (index, inner) = (&it.index, fused_loops(&it.body));
        if inner.is_empty() {
            return Err(no_inner_loop(it));
        }
        let step = constant_step(it)?.step;
        steady_bounds(&accesses, &[&[it], &inner[..]].concat())?;
        if let Some(other) = inner.iter().find(|other| bounds_mention(other, index)) {
            return Err(why(
                "bounds-differ",
                format!("The bounds of the `{}` loop depend on `{index}`, so its copies would differ.", other.index),
            ));
        }
        let scalars = own_scalars(nest, path, true);
        if let Some((dependence, directions)) = obstacle(&accesses, &scalars, is_overtaken) {
            let (vector, name) = (spelt(&directions), dependence.source.name);
            return Err(why(
                "crossing",
                format!(
                    "Jamming could put the sink of {vector} on `{name}` before its source. That is {}.",
                    dependence.named()
                ),
            ));
        }

        // Each copy has scalars of its own. The last keeps their names, and so leaves the right values in them.
        let mut bodies = Vec::new();
        for nth in 0..copies {
            let mut body = it.body.clone();
            let value = (Linear::name(index) + nth * step).expr();
            for node in &mut body {
                node.replace(&|expr| expr.is_name(index).then(|| value.clone()));
            }
            if nth < copies - 1 {
                for scalar in &scalars {
                    let name = changed.declare_like(scalar, &[scalar], None);
                    for node in &mut body {
                        node.rename(scalar, &name);
                    }
                }
            }
            if nth > 0 {
                clear_comments(&mut body);
            }
            bodies.push(body);
        }
        let last = (Linear::of(&it.last) - (copies - 1) * step).expr();
        let main = Loop { last, step: Expr::Integer(copies * step), ..with_body(it, jammed(bodies)) };
        let loops = [Some(main), left_over(it, copies, step)].into_iter().flatten();
        replace(changed, path, loops.map(|it| node.with(Kind::Loop(it))).collect());
        let end = provisos(&accesses, &scalars);
        let text = format!(
            "Jammed {copies} copies of the `{index}` loop: every dependence keeps its source before its sink{end}"
        );
        Ok(why("no-crossing", text))
    })
}

/// The loops whose copies become one. A loop within an IF is copied with it.
fn fused_loops(body: &[Node]) -> Vec<&Loop> {
    body.iter().filter_map(Node::as_loop).flat_map(|it| [vec![it], fused_loops(&it.body)].concat()).collect()
}

/// Once jammed, the unrolled loop is the last to decide which of two accesses comes first.
fn is_overtaken(dependence: &Dependence, directions: &[Direction]) -> bool {
    let inner = directions[1..].iter().find(|&&direction| direction != Direction::Same);
    directions[0] == Direction::Later
        && inner.map_or(dependence.source.path > dependence.sink.path, |&it| it == Direction::Earlier)
}

/// One body from several copies. The copies of a loop become one loop, and those of any other statement stand together.
fn jammed(mut bodies: Vec<Vec<Node>>) -> Vec<Node> {
    let mut nodes = Vec::new();
    while !bodies[0].is_empty() {
        let copies: Vec<Node> = bodies.iter_mut().map(|body| body.remove(0)).collect();
        match copies[0].as_loop() {
            Some(it) => {
                let body = jammed(copies.iter().map(|copy| copy.children().cloned().collect()).collect());
                nodes.push(Node { kind: Kind::Loop(with_body(it, body)), ..copies[0].clone() });
            }
            None => nodes.extend(copies),
        }
    }
    nodes
}

/// The loop for the last few trips, unless there are known to be none.
fn left_over(it: &Loop, copies: i64, step: i64) -> Option<Loop> {
    let count = Linear::of(&Expr::Call("mod".into(), vec![trips(it), Expr::Integer(copies)]));
    let end = Linear::of(&it.first) + Linear::of(&trips(it)).times(step);
    let mut rest = Loop { first: (end - count.clone().times(step)).expr(), ..it.clone() };
    clear_comments(&mut rest.body);
    count.value().is_none_or(|count| count > 0).then_some(rest)
}

/// Only the first copy of a statement keeps its comments.
fn clear_comments(body: &mut [Node]) {
    for node in body {
        node.each_mut(&mut |node| node.comments.clear());
    }
}
