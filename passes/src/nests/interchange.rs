//! Loop interchange (Allen and Kennedy, section 5.2).
//!
//! Swapping two loops swaps two entries of each direction vector. It is wrong just where `(<, >)` would become
//! `(>, <)`, since the sink would then come before the source.

use do10_ir::nests::{Kind, Linear, Loop, Node};

use super::distribute;
use super::editor::{Editor, Outcome, SHAPE, replace, why, with_body};
use super::legality::{
    bounds_mention, child, facts, movable_ends, obstacle, only_loop, own_scalars, provisos, steady_bounds,
};
use crate::analysis::nests::{Accesses, Dependence, Direction, Ends, Names, always_holds, loop_at, node_at, spelt};
use crate::pass::{Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "interchange",
    title: "Loop interchange",
    idea: "A loop changes places with the one inside it, so that the elements are visited in another order.",
    relies_on: &["deps"],
    needs: Needs::Nests,
    on_loop: |editor, path, _| distribute::each_perfect(editor, path, swap),
    ..Pass::PLAIN
};

/// The loop at the path holds nothing but another.
pub(super) fn swap(editor: &mut Editor, path: &[usize]) -> Outcome {
    editor.change(PASS.name, path, |nest, changed| {
        let outer = loop_at(nest, path);
        let inner = only_loop(outer).ok_or_else(|| why(SHAPE, format!("The `{}` loop holds no loop.", outer.index)))?;
        let is_rectangular = !bounds_mention(inner, &outer.index);
        let accesses = Accesses::of(nest, path);
        steady_bounds(&accesses, &[outer, inner])?;
        let ends = movable_ends(inner, &[outer])?;
        let ignored = own_scalars(nest, &child(path, 0), is_rectangular);
        check_dependences(&accesses, &ignored)?;

        let (mut new_outer, mut new_inner) = (with_body(inner, Vec::new()), with_body(outer, inner.body.clone()));
        if !is_rectangular {
            turn_bounds_round(&facts(nest, path), ends, &mut new_outer, &mut new_inner)?;
        }
        let (above, below) = (node_at(nest, path), &outer.body[0]);
        new_outer.body = vec![above.with(Kind::Loop(new_inner))];
        replace(changed, path, vec![Node { comments: below.comments.clone(), ..below.with(Kind::Loop(new_outer)) }]);
        let (i, j, end) = (&outer.index, &inner.index, provisos(&accesses, &ignored));
        let text = format!("Interchanged `{i}` and `{j}`: no dependence has `<` for `{i}` and `>` for `{j}`{end}");
        Ok(why("no-crossing", text))
    })
}

fn check_dependences(accesses: &Accesses, ignored: &Names) -> Outcome {
    let crosses = |_: &Dependence, it: &[Direction]| it.starts_with(&[Direction::Later, Direction::Earlier]);
    let Some((dependence, directions)) = obstacle(accesses, ignored, crosses) else { return Ok(()) };
    let mut swapped = directions.clone();
    swapped.swap(accesses.depth, accesses.depth + 1);
    let (before, after, name) = (spelt(&directions), spelt(&swapped), dependence.source.name);
    Err(why(
        "crossing",
        format!("Interchange would turn {before} on `{name}` into {after}. That is {}.", dependence.named()),
    ))
}

/// Fourier–Motzkin elimination. The loop that goes inside takes every inequality that names its index. Each lower one
/// of those, with each upper one, gives an inequality for the loop that comes out.
fn turn_bounds_round(facts: &[Linear], inner_ends: Ends, new_outer: &mut Loop, new_inner: &mut Loop) -> Outcome {
    let (i, j) = (new_inner.index.clone(), new_outer.index.clone());
    let outer_ends = Ends::of(new_inner).expect("its step is a constant");
    let all = [outer_ends.inequalities(&i), inner_ends.inequalities(&j)].concat();
    let (for_i, mut for_j): (Vec<Linear>, Vec<Linear>) = all.into_iter().partition(|it| it.coefficient(&i) != 0);
    for low in for_i.iter().filter(|it| it.coefficient(&i) > 0) {
        let highs = for_i.iter().filter(|it| it.coefficient(&i) < 0);
        for_j.extend(highs.map(|high| low.clone() + high.clone()).filter(|it| it.coefficient(&j).abs() == 1));
    }
    let known = [facts, &for_j].concat();
    ends_from(for_j, &j, inner_ends.step, facts)?.apply_to(new_outer);
    ends_from(for_i, &i, outer_ends.step, &known)?.apply_to(new_inner);
    Ok(())
}

/// The range that inequalities give an index, less the bounds that others imply.
fn ends_from(mut inequalities: Vec<Linear>, index: &str, step: i64, facts: &[Linear]) -> Outcome<Ends> {
    let mut ends = Ends { lows: Vec::new(), highs: Vec::new(), step };
    let mut kept: Vec<Linear> = Vec::new();
    while let Some(inequality) = inequalities.pop() {
        let sign = inequality.coefficient(index);
        let others = || inequalities.iter().chain(&kept).filter(|other| other.coefficient(index) == sign);
        if others().next().is_none() || !always_holds(&inequality, others().chain(facts)) {
            let side = if sign > 0 { &mut ends.lows } else { &mut ends.highs };
            side.insert(0, Linear::name(index) - inequality.clone().times(sign));
            kept.push(inequality);
        }
    }
    if ends.lows.is_empty() || ends.highs.is_empty() {
        return Err(why("bounds-limit", format!("do10 cannot work out new bounds for the `{index}` loop.")));
    }
    Ok(ends)
}
