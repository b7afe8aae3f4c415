//! Marks loops for OpenMP (Allen and Kennedy, section 2.4). A loop that carries no dependence can run its trips at
//! once.
//!
//! A sum is not made a reduction, since adding reals in another order gives another result.

use do10_ir::nests::Node;
use itertools::Itertools;

use super::editor::{Editor, Outcome, loop_mut, why};
use super::legality::{listed, steady_bounds};
use super::reverse::carries_nothing;
use crate::analysis::nests::{Accesses, loop_at, privacy};
use crate::pass::{Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "parallel",
    title: "Parallel loops",
    idea: "An outermost loop that carries no dependence is marked for OpenMP, with the variables that each trip needs \
           to itself.",
    relies_on: &["deps"],
    needs: Needs::Nests,
    on_loop: mark,
    ..Pass::PLAIN
};

fn mark(editor: &mut Editor, path: &[usize], _: i64) -> Outcome {
    editor.change(PASS.name, path, |nest, changed| {
        let it = loop_at(nest, path);
        steady_bounds(&Accesses::of(nest, path), &[it])?;
        carries_nothing(nest, path)?;
        if nest.is_pure {
            let text = format!("The `{}` loop is parallel, but OpenMP allows no threads in a PURE routine.", it.index);
            return Err(why("pure", text));
        }
        let indices = it.body.iter().flat_map(Node::indices).cloned();
        let private = indices.unique().chain(privacy(nest, path).private).collect_vec();
        let copies =
            if private.is_empty() { String::new() } else { format!(", once each has its own {}", listed(&private)) };
        loop_mut(changed, path).private = Some(private);
        Ok(why(
            "carries-nothing",
            format!("The `{}` loop is parallel: no trip needs another to be done first{copies}.", it.index),
        ))
    })
}
