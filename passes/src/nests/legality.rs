//! The questions that several passes ask before they change a loop.

use do10_ir::nests::{Expr, Kind, Linear, Loop, Nest, Node};

use super::editor::{Outcome, SHAPE, Why, why};
use crate::analysis::nests::{
    Accesses, Dependence, Direction, Ends, Names, Privacy, always_holds, around, node_at, privacy,
};

/// The first dependence that has a vector which a change would break, with that vector. Some scalars do not count.
pub(super) fn obstacle<'a, 'n>(
    accesses: &'a Accesses<'n>,
    ignored: &Names,
    is_broken: impl Fn(&Dependence, &[Direction]) -> bool,
) -> Option<(Dependence<'a, 'n>, Vec<Direction>)> {
    accesses.dependences().filter(|it| !ignored.contains(it.source.name)).find_map(|dependence| {
        let broken =
            dependence.vectors.iter().find(|vector| is_broken(&dependence, &vector.directions[accesses.depth..]))?;
        let directions = broken.directions.clone();
        Some((dependence, directions))
    })
}

/// The scalars whose dependences a new order of a loop's trips cannot break. If the last trip stays the last, that
/// includes those that are read afterwards.
pub(super) fn own_scalars(nest: &Nest, path: &[usize], last_stays_last: bool) -> Names {
    let Privacy { private, kept } = privacy(nest, path);
    if last_stays_last { &private | &kept } else { private }
}

/// A bound is worked out once, on the way into its loop. To copy or move it, the statements must not change it.
pub(super) fn steady_bounds(accesses: &Accesses, loops: &[&Loop]) -> Outcome {
    for it in loops {
        if let Some(name) = accesses.assigned.iter().find(|name| bounds_mention(it, name)) {
            return Err(why(
                "bounds-change",
                format!("The bounds of the `{}` loop read `{name}`, which the loops assign.", it.index),
            ));
        }
    }
    Ok(())
}

/// Whether working it out can fail, so that it must not be done where the original would not have.
pub(super) fn may_fail(expr: &Expr) -> bool {
    expr.has(&|part| match part {
        Expr::Element(..) | Expr::Infix("**", _) => part.integer().is_none(),
        Expr::Infix("/", sides) => sides[1].integer().is_none_or(|divisor| divisor == 0),
        Expr::Call(name, args) if name == "mod" => args[1].integer().is_none_or(|divisor| divisor == 0),
        Expr::Call(name, _) => !["min", "max", "abs"].contains(&name.as_str()),
        _ => false,
    })
}

/// The range of an inner loop whose bounds are to move out past these loops.
pub(super) fn movable_ends(it: &Loop, outer: &[&Loop]) -> Outcome<Ends> {
    let ends = constant_step(it)?;
    if let Some(bound) = [&it.first, &it.last].into_iter().find(|bound| !outer.is_empty() && may_fail(bound)) {
        return Err(why(
            "may-fail",
            format!("The bound `{bound}` may fail, and would be worked out even if its loop were never reached."),
        ));
    }
    for other in outer.iter().filter(|other| it.first.mentions(&other.index) || it.last.mentions(&other.index)) {
        let is_simple = |bound: &Linear| bound.is_affine_in(&other.index) && bound.coefficient(&other.index).abs() <= 1;
        let has_unit_steps = ends.step.abs() == 1 && other.step.integer().is_some_and(|step| step.abs() == 1);
        if !ends.all().all(is_simple) || !has_unit_steps {
            let (inner, outer) = (&it.index, &other.index);
            let text = format!(
                "The bounds of the `{inner}` loop depend on `{outer}`. do10 can turn such bounds round only if both \
                 steps are 1 or -1, and `{outer}` is merely added or subtracted."
            );
            return Err(why("bounds-limit", text));
        }
    }
    Ok(ends)
}

pub(super) fn constant_step(it: &Loop) -> Outcome<Ends> {
    Ends::of(it).ok_or_else(|| why("step", format!("The step of the `{}` loop is not a constant.", it.index)))
}

/// What the loops round a statement say of their indices: each of these is at least zero there.
pub(super) fn facts(nest: &Nest, path: &[usize]) -> Vec<Linear> {
    let whole = Accesses::of(nest, &path[..1]);
    let ranges = around(nest, path).into_iter().filter_map(|it| Some(Ends::of(it)?.inequalities(&it.index)));
    ranges.flatten().filter(|fact| whole.assigned.iter().all(|name| !fact.expr().mentions(name))).collect()
}

/// Statements that must run only if the loop at this path makes a trip. Its step is a constant.
pub(super) fn if_entered(nest: &Nest, path: &[usize], nodes: Vec<Node>) -> Vec<Node> {
    let node = node_at(nest, path);
    let it = node.as_loop().expect("it is a loop");
    let (ends, facts) = (Ends::of(it).expect("its step is a constant"), facts(nest, path));
    if itertools::iproduct!(&ends.lows, &ends.highs)
        .all(|(low, high)| always_holds(&(high.clone() - low.clone()), &facts))
    {
        return nodes;
    }
    let condition = it.last.clone().infix(if ends.step > 0 { ">=" } else { "<=" }, it.first.clone());
    vec![node.with(Kind::If(condition, nodes, Vec::new()))]
}

/// The refusal of a pass that works on a loop and one inside it.
pub(super) fn no_inner_loop(it: &Loop) -> Why {
    why(SHAPE, format!("The `{}` loop has no loop directly inside it.", it.index))
}

/// The loop that is all of another's body.
pub(super) fn only_loop(it: &Loop) -> Option<&Loop> {
    if let [only] = &it.body[..] { only.as_loop() } else { None }
}

/// A loop, the one that is all of its body, and so on inwards.
pub(super) fn perfect_nest(outermost: &Loop) -> Vec<&Loop> {
    std::iter::successors(Some(outermost), |it| only_loop(it)).collect()
}

pub(super) fn has_loop(it: &Loop) -> bool {
    it.body.iter().flat_map(Node::all).any(|node| node.as_loop().is_some())
}

pub(super) fn child(path: &[usize], nth: usize) -> Vec<usize> {
    [path, &[nth]].concat()
}

/// The statement so many places after this one.
pub(super) fn sibling(path: &[usize], places: usize) -> Vec<usize> {
    child(&path[..path.len() - 1], path[path.len() - 1] + places)
}

/// The statements directly within one, or within the nest if the path is empty.
pub(super) fn child_count(nest: &Nest, parent: &[usize]) -> usize {
    if parent.is_empty() { nest.body.len() } else { node_at(nest, parent).children().count() }
}

pub(super) fn bounds_mention(it: &Loop, name: &str) -> bool {
    [&it.first, &it.last, &it.step].iter().any(|bound| bound.mentions(name))
}

/// "`a`, `b` and `c`"
pub(super) fn listed(items: impl IntoIterator<Item: std::fmt::Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| format!("`{item}`")).collect();
    match &items[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// The dependences that a reason leaves out of account, as the end of its sentence.
pub(super) fn provisos(accesses: &Accesses, scalars: &Names) -> String {
    let scalars = Some(listed(scalars)).filter(|names| !names.is_empty());
    let private = scalars.map(|names| format!("those on {names}, which each trip assigns before it reads"));
    let outer = (accesses.depth > 0).then(|| "any that an outer loop carries".to_string());
    let both: Vec<String> = outer.into_iter().chain(private).collect();
    if both.is_empty() { ".".into() } else { format!(", apart from {}.", both.join(" and ")) }
}
