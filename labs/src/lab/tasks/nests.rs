//! The programs of the code tasks on loop nests. Each is a nest of Fortran, less its declarations and its `end do`s.

use do10_passes::analysis::nests::Direction;
use itertools::Itertools;

use super::programs::{VARIABLES, in_any_order};
use crate::generate::dice::Dice;

const INDICES: [&str; 4] = ["i", "j", "k", "m"];

/// What the JSON calls an access.
pub(crate) fn name(access: usize) -> String {
    format!("A{}", access + 1)
}

/// `<=>`
pub(crate) fn signs(directions: &[Direction]) -> String {
    directions.iter().map(|direction| direction.sign()).collect()
}

/// The whole Fortran. It is never run, so the arrays' bounds do not matter.
pub(crate) fn completed(text: &str) -> String {
    let references = text.split(')').filter_map(|piece| piece.rsplit_once('('));
    let arrays = references.filter_map(|(before, subscripts)| {
        let array = before.rsplit(|c: char| !c.is_ascii_alphabetic()).next().filter(|name| !name.is_empty())?;
        Some((array, subscripts.split(',').count()))
    });
    let declared = arrays
        .unique_by(|(array, _)| *array)
        .map(|(array, rank)| format!("real {array}({})\n", vec!["n"; rank].join(", ")));
    let loops = text.lines().filter(|line| line.starts_with("do ")).count();
    format!("{}{text}{}", declared.format(""), "end do\n".repeat(loops))
}

/// Short loops, with any sums of their indices as subscripts.
pub(crate) fn with_any_subscripts(size: usize, dice: &mut Dice) -> String {
    let indices = &INDICES[..1 + size / 12];
    write(indices, 1 + size / 10, dice, |rank, dice| {
        let subscript = |_| {
            let mut sum = dice.between(0, 9).to_string();
            for index in indices {
                match dice.pick(&[-2, -1, 0, 0, 0, 0, 1, 1, 1, 2, 2, 4]) {
                    0 => {}
                    count => sum += &format!(" + {count}*{index}").replace("+ -", "- "),
                }
            }
            sum
        };
        (0..rank.min(2)).map(subscript).collect()
    })
}

/// Each subscript follows one loop, and an array's follow the same loops wherever it is named.
pub(crate) fn with_short_distances(size: usize, dice: &mut Dice) -> String {
    let indices = &INDICES[..if size < 20 { 3 } else { 4 }];
    let orders = [in_any_order(indices, dice), in_any_order(indices, dice), in_any_order(indices, dice)];
    let stride = dice.pick(&["", "", "2*"]);
    write(indices, 1 + size / 12, dice, |rank, dice| {
        let followed = &orders[rank - 1][..indices.len() - usize::from(rank == 1)];
        followed
            .iter()
            .map(|index| format!("{stride}{index}{}", dice.pick(&[" - 1", "", "", "", "", " + 2"])))
            .collect()
    })
}

/// `subscripts` is told which of three arrays they are for, from 1.
fn write(
    indices: &[&str],
    statements: usize,
    dice: &mut Dice,
    subscripts: impl Fn(usize, &mut Dice) -> Vec<String>,
) -> String {
    let (arrays, mut text) = (in_any_order(&VARIABLES, dice), String::new());
    for index in indices {
        let first = dice.between(0, 2);
        text += &format!("do {index} = {first}, {}\n", first + dice.between(2, 5));
    }
    for _ in 0..statements {
        let target = dice.below(3);
        let [target, left, right] = [target, dice.below(3), target]
            .map(|nth| format!("{}({})", arrays[nth], subscripts(nth + 1, dice).join(", ")));
        text += &format!("{target} = {left} + {right}\n");
    }
    text
}
