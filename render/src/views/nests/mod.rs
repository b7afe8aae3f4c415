//! The views of loop nests.

mod deps;
mod iterations;

use do10_ir::nests::Nest;

pub(crate) use deps::dependences;
pub(super) use deps::deps;
pub(super) use iterations::iterations;
pub(crate) use iterations::{described, spaces};

use super::Context;
use crate::{Part, Text};

/// What a view says if it has no loop to show.
fn nothing(cx: &Context, words: &str) -> Part {
    Part::prose(if cx.program.origin.is_some() { words } else { "Only Fortran has loop nests." })
}

/// The routine's nests that can be examined, and a sentence for each loop that cannot.
fn nests<'a>(cx: &'a Context) -> (Vec<&'a Nest>, Vec<Text>) {
    let (found, mut nests, mut left_out) =
        (cx.nests.get_or_init(|| cx.program.current_nests()), Vec::new(), Vec::new());
    for nest in found.nests.iter().filter(|nest| nest.routine == cx.id) {
        match do10_passes::nest_objection(nest, cx.routine, cx.facts) {
            Some(why) => left_out.push((nest.body[0].line, why)),
            None => nests.push(nest),
        }
    }
    left_out.extend(found.obstacles.iter().filter(|it| it.routine == cx.id).map(|it| (it.line, it.why.clone())));
    left_out.sort();
    let sentence = |(line, why)| Text::markup(&format!("The loop on line {line} is not examined, because {why}."));
    (nests, left_out.into_iter().map(sentence).collect())
}
