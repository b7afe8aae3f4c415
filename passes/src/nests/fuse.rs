//! Loop fusion (Allen and Kennedy, section 6.2).
//!
//! Two loops with the same bounds become one, unless a trip of the second would then come before a trip of the first
//! that it depends on.

use do10_ir::nests::{Kind, Linear, Node};

use super::editor::{Editor, Outcome, SHAPE, siblings, why};
use super::legality::{child, obstacle, steady_bounds};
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
        let limits = [(&first.first, &second.first), (&first.last, &second.last), (&first.step, &second.step)];
        if limits.iter().any(|(ours, theirs)| (Linear::of(ours) - Linear::of(theirs)).value() != Some(0)) {
            return Err(why("bounds-differ", format!("`{}` and `{}` are not known to make the same trips.", first.header(), second.header())));
        }
        let mut next = list.remove(at + 1);
        if second.index != *index && next.all().iter().any(|node| node.as_loop().is_some_and(|it| it.index == *index)) {
            return Err(why("index-taken", format!("The second loop has an `{index}` loop of its own inside it.")));
        }
        next.rename(&second.index, index);
        list[at].comments.append(&mut next.comments);
        if let (Kind::Loop(ours), Kind::Loop(theirs)) = (&mut list[at].kind, &mut next.kind) {
            ours.body.append(&mut theirs.body);
        }

        let accesses = Accesses::of(fused, path);
        steady_bounds(&accesses, &[first])?;
        let is_second = |end: &Access| end.path[path.len()] >= first.body.len();
        let next_path = child(&path[..path.len() - 1], path[path.len() - 1] + 1);
        let [ours, theirs] = [path, &next_path].map(|path| privacy(nest, path).private);
        if let Some((dependence, directions)) = obstacle(&accesses, &(&ours & &theirs), |it, _| is_second(it.source) && !is_second(it.sink)) {
            let vector = spelt(&directions);
            return Err(why("backward", format!("The second loop would overtake the first. Fused, they would have {vector}, {}.", dependence.named())));
        }
        Ok(why("no-backward", format!("Fused two `{index}` loops: they make the same trips, and no trip of the second needs a later trip of the first to be done.")))
    })
}
