//! Reads an order of a block's statements.
//!
//! | Typed | Read as |
//! |---|---|
//! | `order = 1, 3, 2`, `1 -> 3 -> stall -> 2`, or one number a line | Those lines in turn |
//! | `2-5, 1, 6..9` | Runs of lines |
//! | The statements themselves, with their numbers or without | Likewise |
//! | `cycle 1: 14`, `14: 1`, `14 in 1`, `14@1`, or a table of two columns | The lines in the order of their cycles |

use itertools::Itertools;

use crate::lab::marking::grid::spelling::{squeezed, standard, without_asides, words};
use crate::lab::marking::sheet::Line;
use crate::lab::marking::{Feedback, Subject};

const STALLS: [&str; 5] = ["stall", "nop", "idle", "wait", "bubble"];
/// One of these starts a remark on the whole schedule. The first two may follow its number.
const SUMMARIES: [&str; 6] = ["cycles", "stalls", "total", "length", "takes", "last"];

/// A statement by its place in the block, and the line of the sheet that names it.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub nth: usize,
    pub line: usize,
}

/// A line of the sheet, or one of several entries on it.
struct Row {
    line: usize,
    numbers: Vec<u64>,
    /// The number of the statement whose text it has.
    quoted: Option<u64>,
    has_stall: bool,
}

/// A statement's number, with its line of the sheet and the cycle that it is given.
#[derive(Clone, Copy)]
struct Mention {
    number: u64,
    line: usize,
    cycle: Option<u64>,
}

/// Each order that the answer can be taken for, or what is wrong with the likeliest reading.
pub(super) fn read(subject: &Subject, lines: &[Line]) -> Result<Vec<Vec<Entry>>, Vec<Feedback>> {
    let numbers = subject.stmts().map(|id| subject.line(id).parse().unwrap_or(0)).collect_vec();
    // A dash may make a run, or may only part two numbers.
    let readings =
        [false, true].map(|has_runs| readings(&rows(subject, &numbers, lines, has_runs), numbers.len())).concat();
    let (orders, faults): (Vec<_>, Vec<_>) =
        readings.into_iter().map(|reading| order(&numbers, reading)).partition_result();
    if orders.is_empty() { Err(faults.into_iter().min_by_key(Vec::len).unwrap_or_default()) } else { Ok(orders) }
}

fn rows(subject: &Subject, numbers: &[u64], lines: &[Line], has_runs: bool) -> Vec<Row> {
    let bare = |text: &str| text.to_lowercase().replace(":=", "=").replace(' ', "");
    let mut unquoted = subject.stmts().map(|id| bare(&subject.spelt(id))).zip(numbers.iter().copied()).collect_vec();
    let statements = unquoted.clone();
    let mut rows = Vec::new();
    for line in lines {
        let text = standard(&line.text);
        let text = if has_runs { with_runs_in_full(&text, numbers) } else { text };
        let has_several = text.matches([':', '=', '@']).count() > 2
            || [":", " in ", " at "].iter().any(|link| text.matches(link).count() > 1);
        for piece in text.split(|c| c == ';' || c == ',' && has_several) {
            // Two statements that are spelt alike assign the same place, so they keep their order.
            let longest =
                statements.iter().filter(|(spelt, _)| bare(piece).contains(spelt)).max_by_key(|it| it.0.len());
            let mut row = Row::of(&longest.map_or(piece.into(), |(spelt, _)| without(piece, spelt)), line.number);
            if let Some((spelt, number)) = longest {
                let next = unquoted.iter().position(|(other, _)| other == spelt);
                row.quoted = Some(next.map_or(*number, |nth| unquoted.remove(nth).1));
            }
            rows.push(row);
        }
    }
    rows.retain(|row| row.quoted.is_some() || !row.numbers.is_empty());
    rows
}

/// With `4 5 6 7` for `4-7`, `4..7` or `4 to 7`.
fn with_runs_in_full(text: &str, numbers: &[u64]) -> String {
    let text = squeezed(&text.replace(" to ", "-")).replace(",..", "..").replace("..,", "..").replace("..", "-");
    let place = |end: &str| {
        let number: u64 = end.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok()?;
        numbers.iter().position(|&other| other == number)
    };
    let in_full = |piece: &str| {
        let (first, last) = piece.split_once('-')?;
        let run = numbers.get(place(first)?..=place(last)?).filter(|run| run.len() > 1)?;
        Some(format!("{} {}", run.iter().join(" "), last.trim_start_matches(char::is_alphanumeric)))
    };
    let pieces = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '-');
    pieces.map(|piece| in_full(piece).unwrap_or(piece.into())).collect()
}

/// A text without a statement, however that is spaced in it.
fn without(text: &str, statement: &str) -> String {
    let text = text.to_lowercase().replace(":=", "=");
    let letters = text.char_indices().filter(|&(_, c)| c != ' ').collect_vec();
    let spells = |run: &&[(usize, char)]| run.iter().map(|&(_, c)| c).eq(statement.chars());
    match letters.windows(statement.chars().count()).find(spells) {
        Some([(start, _), .., (end, last)]) => format!("{} {}", &text[..*start], &text[end + last.len_utf8()..]),
        _ => text,
    }
}

impl Row {
    fn of(text: &str, line: usize) -> Row {
        // Brackets with a list in them are the answer itself.
        let text = without_asides(&text.to_lowercase(), &|aside| {
            aside.contains(char::is_alphabetic) || words(aside).count() < 2
        });
        let mut row = Row { line, numbers: Vec::new(), quoted: None, has_stall: false };
        let mut follows_number = false;
        for word in words(&text) {
            if let Some(nth) = SUMMARIES.iter().position(|&summary| summary == word) {
                row.numbers.truncate(row.numbers.len() - usize::from(nth < 2 && follows_number));
                break;
            }
            let digits =
                ["line", "l", "s", "i", "c"].iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(word);
            row.numbers.extend(digits.parse::<u64>());
            follows_number = digits.parse::<u64>().is_ok();
            row.has_stall |= STALLS.contains(&word);
        }
        // The heading of a table on its side numbers the cycles.
        if words(&text).next() == Some("cycle") && row.numbers.len() > 2 && row.numbers.is_sorted() {
            row.numbers.clear();
        }
        row
    }
}

fn readings(rows: &[Row], statements: usize) -> Vec<Vec<Mention>> {
    let mention = |row: &Row, number: u64, cycle: Option<u64>| Mention { number, line: row.line, cycle };
    let quoting = rows.iter().filter_map(|row| Some((row, row.quoted?))).collect_vec();
    if 2 * quoting.len() >= rows.iter().filter(|row| !row.has_stall).count() && !quoting.is_empty() {
        // A number beside a statement is its own, or else its cycle.
        let cycle =
            |row: &Row, own: u64| row.numbers.iter().copied().find(|&it| it != own).or(row.numbers.first().copied());
        let has_cycles = quoting.iter().all(|(row, _)| !row.numbers.is_empty())
            && quoting.iter().any(|&(row, own)| cycle(row, own) != Some(own));
        return vec![
            quoting.iter().map(|&(row, own)| mention(row, own, cycle(row, own).filter(|_| has_cycles))).collect(),
        ];
    }
    let mut readings = Vec::new();
    let pairs = rows.iter().filter(|row| row.numbers.len() == 2 && !row.has_stall).collect_vec();
    if pairs.len() > 1 && rows.iter().all(|row| row.numbers.len() <= 2) {
        for (line, cycle) in [(1, 0), (0, 1)] {
            readings.push(pairs.iter().map(|row| mention(row, row.numbers[line], Some(row.numbers[cycle]))).collect());
        }
    }
    let all = rows.iter().flat_map(|row| row.numbers.iter().map(|&number| mention(row, number, None))).collect_vec();
    readings.push(all.clone());
    // With too many numbers for an order, every other one may be a cycle, as in `2@1 6@2`.
    if all.len() > statements && all.len() % 2 == 0 {
        for (line, cycle) in [(1, 0), (0, 1)] {
            readings
                .push(all.chunks(2).map(|pair| Mention { cycle: Some(pair[cycle].number), ..pair[line] }).collect());
        }
    }
    readings
}

/// It must name every statement once.
fn order(numbers: &[u64], mut mentions: Vec<Mention>) -> Result<Vec<Entry>, Vec<Feedback>> {
    mentions.sort_by_key(|mention| mention.cycle);
    let (mut order, mut faults) = (Vec::<Entry>::new(), Vec::new());
    for &Mention { number, line, .. } in &mentions {
        match numbers.iter().position(|&other| other == number) {
            None => faults.push(Feedback::new(Some(line), format!("The block has no line {number}."))),
            Some(nth) if order.iter().any(|entry| entry.nth == nth) => {
                faults.push(Feedback::new(Some(line), format!("Line {number} comes more than once.")));
            }
            Some(nth) => order.push(Entry { nth, line }),
        }
    }
    for (a, b) in mentions.iter().tuple_windows() {
        if let Some(cycle) = a.cycle.filter(|_| a.cycle == b.cycle) {
            let words = format!(
                "Lines {} and {} both have cycle {cycle}, but only one can be issued in it.",
                a.number, b.number
            );
            faults.push(Feedback::new(Some(b.line), words));
        }
    }
    let missing = (0..numbers.len()).filter(|&nth| order.iter().all(|entry| entry.nth != nth));
    faults.extend(missing.map(|nth| Feedback::new(None, format!("Line {} is left out.", numbers[nth]))));
    if faults.is_empty() { Ok(order) } else { Err(faults) }
}
