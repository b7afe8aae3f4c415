//! Loop skewing (Allen and Kennedy, section 5.9).
//!
//! The inner index is shifted by a multiple of the outer. No trip changes its place in the order, so this is always
//! right. But a distance `(1, -1)` becomes `(1, 0)`, after which the loops can be interchanged or tiled.

use do10_ir::nests::{Kind, Linear};

use super::editor::{Editor, Outcome, loop_mut, why};
use super::legality::{constant_step, no_inner_loop};
use crate::Options;
use crate::analysis::nests::loop_at;
use crate::pass::{Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "skew",
    title: "Loop skewing",
    idea: "Each trip of a loop shifts the loop inside it further along, which turns dependences that point backwards.",
    relies_on: &["deps"],
    options: Options::Number { least: 1, most: 16, default: 1 },
    needs: Needs::Nests,
    on_loop: skew,
    ..Pass::PLAIN
};

fn skew(editor: &mut Editor, path: &[usize], factor: i64) -> Outcome {
    editor.change(PASS.name, path, |nest, changed| {
        let (outer, mut skewed) = (loop_at(nest, path), Vec::new());
        for node in &mut loop_mut(changed, path).body {
            let Kind::Loop(inner) = &mut node.kind else { continue };
            let mut ends = constant_step(inner)?;
            let shift = Linear::name(&outer.index).times(factor * constant_step(outer)?.step.signum() * ends.step);
            for bound in ends.lows.iter_mut().chain(&mut ends.highs) {
                *bound = bound.clone() + shift.clone();
            }
            ends.apply_to(inner);
            let (index, old) = (&inner.index, (Linear::name(&inner.index) - shift).expr());
            for node in &mut inner.body {
                node.replace(&|expr| expr.is_name(index).then(|| old.clone()));
            }
            skewed.push(format!("`{old}` stands for the old `{index}`"));
        }
        if skewed.is_empty() {
            return Err(no_inner_loop(outer));
        }
        skewed.dedup();
        Ok(why(
            "same-order",
            format!("Skewed by `{}`, so that {}. The trips keep their order.", outer.index, skewed.join(" and ")),
        ))
    })
}
