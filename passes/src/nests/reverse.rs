//! Loop reversal (Allen and Kennedy, section 6.2). It is right if the loop carries no dependence.

use do10_ir::nests::{Linear, Nest};

use super::editor::{Editor, Outcome, loop_mut, why};
use super::endings::on_last_trip;
use super::legality::{constant_step, obstacle};
use crate::analysis::nests::{Accesses, Direction, Privacy, loop_at, privacy, spelt};
use crate::pass::{Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "reverse",
    title: "Loop reversal",
    idea: "A loop that carries no dependence runs the other way, which may allow an interchange.",
    relies_on: &["deps"],
    needs: Needs::Nests,
    on_loop: |editor, path, _| reverse(editor, path),
    ..Pass::PLAIN
};

pub(super) fn reverse(editor: &mut Editor, path: &[usize]) -> Outcome {
    editor.change(PASS.name, path, |nest, changed| {
        let it = loop_at(nest, path);
        let step = constant_step(it)?.step;
        carries_nothing(nest, path)?;
        // With a longer step, the last trip may fall short of the bound.
        let start = match step {
            1 | -1 => it.last.clone(),
            _ => on_last_trip(it, step),
        };
        let reversed = loop_mut(changed, path);
        reversed.first = start;
        reversed.last = it.first.clone();
        reversed.step = Linear::of(&it.step).times(-1).expr();
        Ok(why("carries-nothing", format!("Reversed the `{}` loop: no trip needs another to be done first.", it.index)))
    })
}

/// Whether its trips can be made in any order.
pub(super) fn carries_nothing(nest: &Nest, path: &[usize]) -> Outcome {
    let (accesses, Privacy { private, kept }) = (Accesses::of(nest, path), privacy(nest, path));
    match obstacle(&accesses, &private, |_, it| it[0] == Direction::Later) {
        Some((dependence, directions)) => {
            let (index, vector) = (&loop_at(nest, path).index, spelt(&directions));
            let name = dependence.source.name;
            let mut text = format!("The `{index}` loop carries {vector} on `{name}`. That is {}.", dependence.named());
            if kept.contains(name) {
                text +=
                    &format!(" Each trip cannot have its own `{name}`, since the last value may be read afterwards.");
            }
            Err(why("carried", text))
        }
        None => Ok(()),
    }
}
