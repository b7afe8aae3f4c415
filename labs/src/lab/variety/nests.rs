//! Loop nests for labs 20 and 21.
//!
//! A nest's dependences are chosen first, as distances, and its subscripts are written to have them.

use itertools::Itertools;

use super::template;
use crate::generate::dice::Dice;

const INDICES: [&str; 3] = ["i", "j", "k"];
const ARRAYS: [[&str; 5]; 4] =
    [["a", "b", "c", "d", "e"], ["p", "q", "u", "v", "x"], ["d", "e", "f", "g", "h"], ["u", "v", "x", "y", "z"]];
/// The longest distance. Each loop starts past it, so no subscript is below 1.
const REACH: i64 = 3;

/// Three loops round three statements, of which one loop is parallel.
pub(crate) fn with_parallel_loop(dependences: usize, dice: &mut Dice) -> String {
    let parallel = dice.below(INDICES.len());
    nest(dependences, Some(parallel), dice)
}

pub(crate) fn with_any_dependences(dependences: usize, dice: &mut Dice) -> String {
    nest(dependences, None, dice)
}

/// With over five dependences, one array lacks a subscript, so that its vectors have every direction for that loop.
fn nest(dependences: usize, parallel: Option<usize>, dice: &mut Dice) -> String {
    const STATEMENTS: usize = 3;
    let (mut indices, mut arrays) = (INDICES, dice.pick(&ARRAYS));
    dice.shuffle(&mut indices);
    dice.shuffle(&mut arrays[..STATEMENTS]);
    // For each array, the loop that each of its subscripts follows.
    let mut order = vec![0, 1, 2];
    dice.shuffle(&mut order);
    let mut shapes = vec![order; STATEMENTS];
    let mut reads = dependences;
    if dependences > 5 {
        let lacking = dice.below(INDICES.len());
        shapes[dice.below(STATEMENTS)].retain(|&depth| depth != lacking);
        reads -= 2;
    }

    let reference = |array: usize, offsets: &[i64]| {
        let subscripts = shapes[array].iter().map(|&depth| plus(indices[depth], offsets[depth]));
        format!("{}({})", arrays[array], subscripts.format(", "))
    };
    let (mut operands, mut readers) = (vec![Vec::new(); STATEMENTS], [0, 1, 2]);
    for nth in 0..reads {
        if nth % STATEMENTS == 0 {
            dice.shuffle(&mut readers);
        }
        let array = if nth < STATEMENTS { nth } else { dice.below(STATEMENTS) };
        // A read of what an earlier trip assigned is a flow dependence, and of what a later one will, an anti dependence.
        let sign = dice.pick(&[-1, 1]);
        let offsets = distance(parallel, dice).map(|trips| sign * trips);
        operands[readers[nth % STATEMENTS]].push(reference(array, &offsets));
    }

    let extent = dice.pick(&[20, 24, 30]);
    let declared =
        (0..STATEMENTS).map(|nth| format!("{}({})", arrays[nth], shapes[nth].iter().map(|_| extent).format(", ")));
    let mut text = format!("real {}\n", declared.format(", "));
    for index in indices {
        text += &format!("do {index} = {}, {}\n", REACH + 1, extent - REACH - dice.below(3) as i64);
    }
    for (array, mut operands) in operands.into_iter().enumerate() {
        if operands.len() < 2 {
            operands.push(dice.pick(&["0.5", "1.0", "2.0"]).into());
        }
        text += &format!("{} = {}\n", reference(array, &[0; 3]), operands.join(dice.pick(&[" + ", " - ", " * "])));
    }
    text + &"end do\n".repeat(INDICES.len())
}

/// Its first entry that is not zero is positive, and is not that of the parallel loop.
fn distance(parallel: Option<usize>, dice: &mut Dice) -> [i64; 3] {
    let carriers = (0..INDICES.len()).filter(|&depth| Some(depth) != parallel).collect_vec();
    let mut distance = [0; 3];
    if dice.chance(90) {
        let carrier = dice.pick(&carriers);
        distance[carrier] = dice.pick(&[1, 1, 2, REACH]);
        for entry in &mut distance[carrier + 1..] {
            *entry = dice.pick(&[-2, -1, -1, 0, 0, 0, 1, 1, 2]);
        }
    }
    distance
}

fn plus(term: &str, constant: i64) -> String {
    match constant {
        0 => term.into(),
        1.. => format!("{term} + {constant}"),
        _ => format!("{term} - {}", -constant),
    }
}

/// Statements that each assign and read an array of their own, with subscripts for the GCD and Banerjee tests. Over
/// four have two loops round them.
pub(crate) fn with_equations(statements: usize, dice: &mut Dice) -> String {
    let depth = if statements > 4 { 2 } else { 1 };
    let indices = &INDICES[dice.below(2)..][..depth];
    let lasts = indices.iter().map(|_| dice.between(5, if depth == 1 { 15 } else { 9 }) as i64).collect_vec();
    // The first set has `a`, which is also a word.
    let arrays = &dice.pick(&ARRAYS[1..])[..statements];

    let mut text = format!("real {}\n", arrays.iter().map(|array| format!("{array}(400)")).format(", "));
    text.extend(indices.iter().zip(&lasts).map(|(index, last)| format!("do {index} = 1, {last}\n")));
    for array in arrays {
        let (factor, is_far) = (dice.pick(&[1, 2, 2, 3]), dice.chance(45));
        let mut sides = [false, is_far].map(|is_far| {
            let terms = indices.iter().map(|index| match factor * dice.between(1, 4) {
                1 => index.to_string(),
                count => format!("{count}*{index}"),
            });
            let sum = terms.collect_vec().join(" + ");
            plus(&sum, if is_far { dice.between(30, 120) } else { dice.between(0, 9) } as i64)
        });
        dice.shuffle(&mut sides);
        text += &format!("{array}({}) = {array}({}) {}\n", sides[0], sides[1], dice.pick(&["+ 1.0", "* 2.0", "- 0.5"]));
    }
    text + &"end do\n".repeat(depth)
}

/// Two or three nests in a row that walk along rows. The first cannot simply be interchanged.
pub(crate) fn kernel(nests: usize, dice: &mut Dice) -> String {
    const OPENING: &str = "let a b c d = {a b c d|p q r s|u v w z|e f g h}; let x = {x|y}; let i j = {i j|j k|i k}";
    const CROSSING: &str = "$a($i, $j) = {0.5*|0.25*|}$a($i - {1|2}, $j + 1) {+|-} \
                            {$b($i, $j)|$b($i, $j)*$x($j)|$b($i, $j)*$b($i - 1, $j)}";
    const FOLLOWERS: [&str; 2] = [
        "{$c($i, $j) = $a($i, $j) {+|-} $b($i, $j)*{$x($i)|$d($i, $j)}|$c($i, $j) = $c($i, $j)*$a($i, $j) {+|-} $d($i, $j)\
         |$x($i) = $x($i) + $c($i, $j)*$d($i, $j)|$d($i, $j) = $a($i - 1, $j)*$c($i, $j) {+|-} $b($i, $j)}",
        "{$d($i, $j) = $d($i, $j) {+|-} $c($j, $i)|$d($i, $j) = $b($j, $i)*{0.5|$x($i)} {+|-} $d($i, $j - 1)\
         |$c($i, $j) = $d($j, $i) {+|*} $c($i, $j)}",
    ];
    let mut text = String::from(OPENING);
    for body in [CROSSING].iter().chain(&FOLLOWERS).take(nests) {
        text += &format!("\ndo $i = 3, n; do $j = 2, n - 1; {body}; end do; end do");
    }
    let loops = template::expand(&text, dice);
    // Each array's name is the one letter before a bracket.
    let references = loops.split(')').filter_map(|piece| piece.split_once('('));
    let arrays = references.map(|(before, subscripts)| (&before[before.len() - 1..], subscripts.contains(',')));
    let declared =
        arrays.sorted().dedup().map(|(name, is_square)| format!("{name}({})", if is_square { "n, n" } else { "n" }));
    format!("real {}\n{loops}", declared.format(", "))
}
