//! Two trips that touch one element. Any two are right, so an answer's subscripts are worked out and compared.

use itertools::Itertools;

use super::equation::Equation;
use super::notation::split_while;
use super::{Nest, nest};
use crate::lab::marking::puzzle::{Puzzle, Verdict};
use crate::lab::marking::sheet::Line;
use crate::lab::marking::{Feedback, Subject};

const FORMAT: &str = "Give the array, and the value of each index in the trip that assigns the element and in the trip \
                      that reads it, as `array = b`, `write: i = 3` and `read: i = 5`.";
/// The key is found by trying every trip, so there may be no more than this.
const MOST_TRIPS: i64 = 10_000;

/// The values of the indices, outermost first.
type Trip = Vec<i64>;

pub(crate) fn puzzle(subject: &Subject) -> Puzzle<'_> {
    let nest = nest(subject);
    let found = Equation::all(nest).into_iter().find_map(|it| Some((meetings(nest, &it).into_iter().next()?, it)));
    let (mut key, mut working) = (Vec::new(), Vec::new());
    if let Some(([write, read], equation)) = &found {
        let (array, element) = (equation.array(), equation.write.subscripts[0].at(write));
        let [write, read] = [write, read].map(|trip| spelt(nest, trip));
        key = vec![format!("array = {array}"), format!("write: {write}"), format!("read: {read}")];
        working = vec![
            format!(
                "Look for whole numbers within the bounds that make `{}` zero, for `{array}`.",
                equation.spelt(nest)
            ),
            format!("`{array}({element})` is assigned at `{write}`, and read at `{read}`."),
        ];
    }
    Puzzle {
        id: "",
        is_worth_asking: found.is_some(),
        detail: String::new(),
        format: FORMAT,
        blank: ["array = ", "write: ", "read: "].map(String::from).into(),
        key,
        mistakes: Vec::new(),
        working,
        marking:
            "Any two trips within the bounds are right if they make the two subscripts equal. There are no part marks."
                .into(),
        judge: Box::new(move |lines| match fault(nest, lines) {
            None => Verdict { share: 1.0, ..Verdict::default() },
            Some(fault) => Verdict { faults: vec![Feedback::new(None, fault)], ..Verdict::default() },
        }),
    }
}

/// For each trip that reads an element which is also assigned, a trip that assigns it and then itself.
pub(crate) fn meetings(nest: &Nest, equation: &Equation) -> Vec<[Trip; 2]> {
    let ranges = nest.ranges().unwrap_or_default();
    if ranges.iter().fold(1_i64, |trips, [first, last]| trips.saturating_mul(last - first + 1)) > MOST_TRIPS {
        return Vec::new();
    }
    let trips = || ranges.iter().map(|&[first, last]| first..=last).multi_cartesian_product();
    let writers = trips().into_group_map_by(|trip| equation.write.subscripts[0].at(trip));
    trips().filter_map(|read| Some([writers.get(&equation.read.subscripts[0].at(&read))?[0].clone(), read])).collect()
}

fn spelt(nest: &Nest, trip: &[i64]) -> String {
    nest.indices().zip(trip).map(|(index, value)| format!("{index} = {value}")).join(", ")
}

fn fault(nest: &Nest, lines: &[Line]) -> Option<String> {
    let answer = Answer::read(nest, &lines.iter().map(|line| &line.text).join("\n").to_lowercase());
    let Some([first, second]) = answer.trips(nest) else {
        return Some(format!("This does not give two trips. {FORMAT}"));
    };
    for trip in [&first, &second] {
        for (it, value) in nest.loops.iter().zip(trip) {
            if let Some([first, last]) = it.range.filter(|[first, last]| !(first..=last).contains(&value)) {
                return Some(format!("No trip has `{} = {value}`: that loop runs from {first} to {last}.", it.index));
            }
        }
    }
    // Where it is not said which is which, either way round will do.
    let ways = match answer.is_write_first {
        Some(true) => vec![[&first, &second]],
        Some(false) => vec![[&second, &first]],
        None => vec![[&first, &second], [&second, &first]],
    };
    let mut equations = Equation::all(nest);
    if equations.iter().any(|it| answer.names(it)) {
        equations.retain(|it| answer.names(it));
    }
    let elements =
        |it: &Equation, [write, read]: [&Trip; 2]| [it.write.subscripts[0].at(write), it.read.subscripts[0].at(read)];
    if equations.iter().any(|it| ways.iter().any(|&way| elements(it, way).iter().all_equal())) {
        return None;
    }
    let [equation] = &equations[..] else {
        return Some("Those trips touch no one element of any array. Name the array.".into());
    };
    let (array, [written, read]) = (equation.array(), elements(equation, ways[0]));
    let [writer, reader] = ways[0].map(|trip| spelt(nest, trip));
    Some(format!("`{writer}` assigns `{array}({written})`, but `{reader}` reads `{array}({read})`."))
}

#[derive(Default)]
struct Answer {
    words: Vec<String>,
    /// Each number, with the depth of the index that it is said to be the value of.
    numbers: Vec<(Option<usize>, i64)>,
    /// `None` unless it speaks of both a write and a read.
    is_write_first: Option<bool>,
}

impl Answer {
    fn read(nest: &Nest, text: &str) -> Answer {
        let (mut answer, mut rest, mut index) = (Answer::default(), text, None);
        while let Some(first) = rest.chars().next() {
            let (digits, after) = split_while(rest.strip_prefix('-').unwrap_or(rest), |c| c.is_ascii_digit());
            if first.is_ascii_alphabetic() {
                let (word, after) = split_while(rest, |c| c.is_ascii_alphanumeric() || c == '_');
                rest = match word {
                    "because" | "since" | "both" => after.split_once('\n').map_or("", |(_, below)| below),
                    "element" => after.trim_start_matches(|c: char| c.is_ascii_digit() || " =:".contains(c)),
                    _ if after.starts_with(['(', '[']) && nest.arrays().contains(word) => {
                        after.split_once([')', ']']).map_or("", |(_, rest)| rest)
                    }
                    _ => after,
                };
                index = index_named(nest, word);
                answer.words.push(word.into());
            } else if !digits.is_empty() {
                let number = rest[..rest.len() - after.len()].parse().unwrap_or(i64::MAX);
                answer.numbers.push((index.take(), number));
                rest = after;
            } else {
                rest = &rest[first.len_utf8()..];
            }
        }
        let place = |stems: &[&str], letter: &str| {
            let is_it = |word: &String| {
                let suffix =
                    nest.indices().find_map(|index| word.strip_prefix(index)).unwrap_or(word).trim_start_matches('_');
                stems.iter().any(|stem| suffix.starts_with(stem)) || suffix == letter
            };
            answer.words.iter().position(is_it)
        };
        let places = place(&["writ", "assign", "stor"], "w").zip(place(&["read", "load"], "r"));
        Answer { is_write_first: places.map(|(write, read)| write < read), ..answer }
    }

    /// Values that have their indices' names may come in any order, and any other numbers are then working.
    fn trips(&self, nest: &Nest) -> Option<[Trip; 2]> {
        let values_of =
            |depth| self.numbers.iter().filter(move |(index, _)| *index == Some(depth)).map(|&(_, value)| value);
        let named: Option<Vec<(i64, i64)>> = (0..nest.depth()).map(|depth| values_of(depth).collect_tuple()).collect();
        if let Some(pairs) = named {
            return Some(<(Trip, Trip)>::into(pairs.into_iter().unzip()));
        }
        let values = self.numbers.iter().map(|&(_, value)| value).collect_vec();
        (values.len() == 2 * nest.depth()).then(|| [values[..nest.depth()].into(), values[nest.depth()..].into()])
    }

    fn names(&self, equation: &Equation) -> bool {
        self.words.iter().any(|word| word == equation.array())
    }
}

/// `i`, and also `i1`, `i_w` or `i_read`.
fn index_named(nest: &Nest, word: &str) -> Option<usize> {
    let is_mark =
        |suffix: &str| ["", "0", "1", "2", "w", "r", "write", "read"].contains(&suffix.trim_start_matches('_'));
    nest.indices().position(|index| word.strip_prefix(index).is_some_and(is_mark))
}
