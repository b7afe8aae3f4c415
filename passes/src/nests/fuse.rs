//! Loop fusion (Allen and Kennedy, section 6.2).
//!
//! Two loops with the same bounds become one, unless a trip of the second would then come before a trip of the first
//! that it depends on.

use do10_ir::nests::{Kind, Linear, Loop, Nest, Node};

use super::editor::{Editor, Outcome, SHAPE, siblings, why};
use super::legality::{obstacle, sibling, steady_bounds};
use crate::analysis::nests::{Access, Accesses, loop_at, privacy, spelt};
use crate::pass::{Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "fuse",
    title: "Loop fusion",
    idea: "Two loops in a row with the same bounds become one, so that an element is used again while it is at hand.",
    relies_on: &["deps"],
    needs: Needs::Nests,
    on_loop: fuse,
    ..Pass::PLAIN
};

fn fuse(editor: &mut Editor, path: &[usize], _: i64) -> Outcome {
    editor.change(PASS.name, path, |nest, fused| {
        let (first, (list, at)) = (loop_at(nest, path), siblings(fused, path));
        let index = &first.index;
        let Some(second) = list.get(at + 1).and_then(Node::as_loop).cloned() else {
            return Err(why(SHAPE, format!("No loop directly follows the `{index}` loop.")));
        };
        same_trips(first, &second)?;
        let mut next = list.remove(at + 1);
        if second.index != *index && next.indices().any(|inner| inner == index) {
            return Err(why("index-taken", format!("The second loop has an `{index}` loop of its own inside it.")));
        }
        next.rename(&second.index, index);
        list[at].comments.append(&mut next.comments);
        if let (Kind::Loop(ours), Kind::Loop(theirs)) = (&mut list[at].kind, &mut next.kind) {
            ours.body.append(&mut theirs.body);
        }
        check_dependences(nest, fused, path)?;
        let text = format!(
            "Fused two `{index}` loops: they make the same trips, and no trip of the second needs a later trip of the \
             first to be done."
        );
        Ok(why("no-backward", text))
    })
}

fn same_trips(first: &Loop, second: &Loop) -> Outcome {
    let limits = [(&first.first, &second.first), (&first.last, &second.last), (&first.step, &second.step)];
    if limits.iter().all(|(ours, theirs)| (Linear::of(ours) - Linear::of(theirs)).value() == Some(0)) {
        return Ok(());
    }
    let text = format!("`{}` and `{}` are not known to make the same trips.", first.header(), second.header());
    Err(why("bounds-differ", text))
}

/// In the fused loop, none may lead from what was the second loop to what was the first.
fn check_dependences(apart: &Nest, fused: &Nest, path: &[usize]) -> Outcome {
    let (first, accesses) = (loop_at(apart, path), Accesses::of(fused, path));
    steady_bounds(&accesses, &[first])?;
    let next_path = sibling(path, 1);
    let private_to_both = &privacy(apart, path).private & &privacy(apart, &next_path).private;
    let is_second = |end: &Access| end.path[path.len()] >= first.body.len();
    match obstacle(&accesses, &private_to_both, |it, _| is_second(it.source) && !is_second(it.sink)) {
        Some((dependence, directions)) => {
            let (vector, named) = (spelt(&directions), dependence.named());
            let text = format!("The second loop would overtake the first. Fused, they would have {vector}, {named}.");
            Err(why("backward", text))
        }
        None => Ok(()),
    }
}
