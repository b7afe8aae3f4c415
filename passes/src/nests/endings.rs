//! A DO variable that is read after its nest must end as it would have.
//!
//! Once the loops are changed it may not, so a skeleton of the old ones follows them, with no work left in it.

use do10_ir::nests::{Expr, Kind, Linear, Loop, Nest, Node};
use itertools::Itertools;

use super::editor::{Outcome, why, with_body};

/// Gives a sentence to add to the reason, if there is anything to say.
pub(super) fn keep_last_values(before: &Nest, after: &mut Nest) -> Outcome<String> {
    after.endings = skeleton(before, &before.body)?;
    let indices = before.body.iter().flat_map(Node::indices);
    let live = indices.filter(|&index| before.variables[index].is_live).unique().collect_vec();
    // An inner loop that is never reached leaves its variable as it was, so the new loops must leave it alone.
    for &index in &live {
        if before.body.iter().filter_map(Node::as_loop).all(|it| it.index != *index) {
            let stand_in = after.declare_like(index, &[index], None);
            after.stand_ins.insert(index.clone(), stand_in);
        }
    }
    let names = live.iter().map(|index| format!("`{index}`")).join(", ");
    Ok(match live.len() {
        0 => String::new(),
        1 => format!(" Since {names} may be read afterwards, its last value is worked out below the loops."),
        _ => format!(" Since {names} may be read afterwards, their last values are worked out below the loops."),
    })
}

fn skeleton(nest: &Nest, nodes: &[Node]) -> Outcome<Vec<Node>> {
    let mut kept = Vec::new();
    for node in nodes {
        let mut loops = node.all().into_iter().filter_map(Node::as_loop);
        let Some(live) = loops.find(|it| nest.variables[&it.index].is_live) else { continue };
        let varies =
            nest.body.iter().flat_map(Node::assigned).any(|name| node.exprs().iter().any(|it| it.mentions(name)));
        let Some(it) = node.as_loop().filter(|_| !varies) else {
            let text = format!(
                "The DO variable `{}` may be read afterwards, and do10 cannot work out its last value apart from the \
                 loops.",
                live.index
            );
            return Err(why("last-value", text));
        };
        kept.push(node.with(match skeleton(nest, &it.body)? {
            inner if inner.is_empty() => Kind::Assign(Expr::Name(it.index.clone()), last_value(it)),
            inner => Kind::Loop(with_body(it, inner)),
        }));
    }
    Ok(kept)
}

/// One step past its last trip, or its first value if it makes none.
fn last_value(it: &Loop) -> Expr {
    let call = |name: &str, one: Expr, other: Expr| Expr::Call(name.into(), vec![one, other]);
    let value = match it.step.integer() {
        Some(step @ (1 | -1)) => {
            call(if step > 0 { "max" } else { "min" }, it.first.clone(), (Linear::of(&it.last) + step).expr())
        }
        _ => it.first.clone().infix("+", call("max", trips(it), Expr::Integer(0)).infix("*", it.step.clone())),
    };
    value.integer().map_or(value, Expr::Integer)
}

/// The value of the DO variable on the last trip, for a loop with this constant step.
pub(super) fn on_last_trip(it: &Loop, step: i64) -> Expr {
    (Linear::of(&it.first) + (Linear::of(&trips(it)) - 1).times(step)).expr()
}

/// How many trips a loop makes. It is zero or less if there are none.
pub(super) fn trips(it: &Loop) -> Expr {
    let reach = Linear::of(&it.last) - Linear::of(&it.first) + Linear::of(&it.step);
    match it.step.integer() {
        Some(step @ (1 | -1)) => reach.times(step).expr(),
        _ => reach.expr().infix("/", it.step.clone()).tidied(),
    }
}
