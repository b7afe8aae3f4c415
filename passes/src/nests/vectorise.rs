//! Vectorisation, by Allen and Kennedy's `codegen` (section 2.4).
//!
//! Each loop is distributed as far as its cycles of dependences allow. A statement that is then alone in its loops
//! becomes an array statement along the innermost of them, up to one that carries a value to it from an earlier trip.

use do10_ir::nests::{Expr, Kind, Linear, Loop, Node};

use super::distribute::split_by_any_means;
use super::editor::{Editor, Outcome, Why, replace, why};
use super::legality::{
    child, child_count, constant_step, if_entered, listed, may_fail, obstacle, perfect_nest, sibling, steady_bounds,
};
use crate::analysis::nests::{self, Accesses, Direction, loop_at, node_at, spelt};
use crate::pass::{Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "vectorise",
    title: "Vectorisation",
    idea: "A statement that lies on no cycle of dependences leaves its loops, and becomes a statement on arrays.",
    relies_on: &["deps"],
    needs: Needs::Nests,
    on_loop: vectorise,
    ..Pass::PLAIN
};

fn vectorise(editor: &mut Editor, path: &[usize], _: i64) -> Outcome {
    let mut refusals = Vec::new();
    let count = distribute_fully(editor, path, &mut refusals);
    let mut is_done = false;
    for nth in (0..count).rev() {
        is_done |= make_array_statements(editor, &sibling(path, nth), &mut refusals);
    }
    if is_done {
        for refusal in refusals {
            editor.decline(PASS.name, path, refusal);
        }
        return Ok(());
    }
    let has_if = node_at(editor, path).all().iter().any(|node| matches!(node.kind, Kind::If(..)));
    let more = if has_if { " do10 leaves one that is under an IF, and makes no WHERE." } else { "" };
    Err(refusals
        .pop()
        .unwrap_or_else(|| why("no-statement", format!("No assignment can be given loops of its own.{more}"))))
}

/// Inner loops first. Gives how many statements now stand where the loop did.
fn distribute_fully(editor: &mut Editor, path: &[usize], refusals: &mut Vec<Why>) -> usize {
    let parent = &path[..path.len() - 1];
    let before = child_count(editor, parent);
    for nth in (0..loop_at(editor, path).body.len()).rev() {
        if loop_at(editor, path).body[nth].as_loop().is_some() {
            distribute_fully(editor, &child(path, nth), refusals);
        }
    }
    if loop_at(editor, path).body.len() > 1 {
        refusals.extend(split_by_any_means(editor, path, |_| true).err());
    }
    child_count(editor, parent) + 1 - before
}

/// Whether any was made.
fn make_array_statements(editor: &mut Editor, path: &[usize], refusals: &mut Vec<Why>) -> bool {
    let Some(it) = node_at(editor, path).as_loop() else { return false };
    let count = it.body.len();
    let innermost = perfect_nest(it).pop().expect("there is one");
    if let [Node { kind: Kind::Assign(..), .. }] = innermost.body[..] {
        match array_statement(editor, path) {
            Ok(()) => return true,
            Err(refusal) => refusals.push(refusal),
        }
    }
    let mut is_done = false;
    for nth in (0..count).rev() {
        is_done |= make_array_statements(editor, &child(path, nth), refusals);
    }
    is_done
}

/// The loop at the path holds only loops, one within another, and in the last of them one assignment.
fn array_statement(editor: &mut Editor, path: &[usize]) -> Outcome {
    editor.change(PASS.name, path, |nest, changed| {
        let loops = perfect_nest(loop_at(nest, path));
        let (statement, accesses) = (&loops[loops.len() - 1].body[0], Accesses::of(nest, path));
        let Kind::Assign(target, value) = &statement.kind else { unreachable!("it is an assignment") };
        // An array statement reads all before it stores anything, which is just what an anti dependence asks for.
        let is_recurrence = |it: &nests::Dependence, _: &[Direction]| it.kind() != nests::Kind::Anti;
        if let Some((dependence, directions)) = obstacle(&accesses, &Default::default(), is_recurrence) {
            let depth = directions.iter().position(|&it| it != Direction::Same).expect("it is one statement");
            let (index, vector) = (&loops[depth - accesses.depth].index, spelt(&directions));
            return Err(why(
                "carried",
                format!("The `{index}` loop stays, since it carries {vector}, {}.", dependence.named()),
            ));
        }
        steady_bounds(&accesses, &loops)?;
        for it in &loops {
            constant_step(it)?;
        }
        let indices = listed(loops.iter().map(|it| &it.index));
        let line = statement.line;
        let Some((target, value)) = sections(target, value, &loops) else {
            let text = format!(
                "The statement on line {line} could be done at once along {indices}, but sections cannot say so."
            );
            return Err(why("no-sections", text));
        };

        // A scalar part is worked out even if the sections are empty.
        let is_risky = |part: &Expr| !part.has(&|it| matches!(it, Expr::Section(_))) && may_fail(part);
        let needs_guard = [&target, &value].iter().any(|side| side.has(&is_risky));
        let comments = node_at(nest, path).all().into_iter().skip(1).flat_map(|node| node.comments.clone()).collect();
        let mut nodes = vec![Node { kind: Kind::Assign(target, value), comments, ..statement.clone() }];
        if needs_guard {
            for depth in (0..loops.len()).rev() {
                nodes = if_entered(nest, &[path, &vec![0; depth]].concat(), nodes);
            }
        }
        replace(changed, path, nodes);
        let text = format!(
            "Made an array statement of line {line} along {indices}: no trip reads or assigns what an earlier one \
             assigned."
        );
        Ok(why("no-recurrence", text))
    })
}

/// The two sides with a range in the place of each index, if all their sections then have one shape.
fn sections(target: &Expr, value: &Expr, loops: &[&Loop]) -> Option<(Expr, Expr)> {
    let varies = |expr: &Expr| loops.iter().any(|it| expr.mentions(&it.index));
    let moves = |expr: &Expr| matches!(expr, Expr::Element(..)) && varies(expr);
    let is_indirect = |expr: &Expr| moves(expr) && expr.operands().iter().any(|subscript| subscript.has(&moves));
    let (new_target, order) = section(target, loops).filter(|_| !value.has(&is_indirect))?;
    let is_rectangular = loops.iter().all(|it| !varies(&it.first) && !varies(&it.last));
    let is_section = |expr: &Expr| matches!(expr, Expr::Section(_));
    let new_value =
        value.replaced(&|part| section(part, loops).filter(|(_, theirs)| *theirs == order).map(|(it, _)| it));
    let names_each_once = order.len() == loops.len() && (0..loops.len()).all(|nth| order.contains(&nth));
    (is_rectangular && names_each_once && !varies(&new_value) && !target.has(&is_section) && !value.has(&is_section))
        .then_some((new_target, new_value))
}

/// With the loop that each of its ranges comes from.
fn section(element: &Expr, loops: &[&Loop]) -> Option<(Expr, Vec<usize>)> {
    let Expr::Element(name, subscripts) = element else { return None };
    let (mut ranges, mut order) = (Vec::new(), Vec::new());
    for subscript in subscripts {
        let (sum, mut moving) =
            (Linear::of(subscript), (0..loops.len()).filter(|&nth| subscript.mentions(&loops[nth].index)));
        let Some(nth) = moving.next() else {
            ranges.push(subscript.clone());
            continue;
        };
        let (it, stride) = (loops[nth], sum.coefficient(&loops[nth].index));
        if moving.next().is_some() || !sum.is_affine_in(&it.index) || stride == 0 {
            return None;
        }
        let step = Some(Linear::of(&it.step).times(stride).expr()).filter(|step| *step != Expr::Integer(1));
        let ends = [&it.first, &it.last].map(|end| sum.at(&it.index, &Linear::of(end)).expr());
        ranges.push(Expr::Section(ends.into_iter().chain(step).collect()));
        order.push(nth);
    }
    Some((Expr::Element(name.clone(), ranges), order))
}
