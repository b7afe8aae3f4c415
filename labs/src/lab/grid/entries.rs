//! Which cell each line of an answer fills.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::vocabulary::words;
use super::{Cell, Grid, Set};
use crate::lab::Feedback;
use crate::lab::report::quoted;
use crate::lab::sheet::Line;

pub struct Entries {
    /// One for each cell of the question.
    pub cells: Vec<Entry>,
    /// About the lines that fill no cell.
    pub strays: Vec<Feedback>,
}

#[derive(Default)]
pub struct Entry {
    pub line: Option<usize>,
    /// `None` if it was left blank, and an error if it cannot be read.
    pub value: Option<Result<Set, String>>,
    /// Where a set that runs over several lines has each member.
    pub members: BTreeMap<String, usize>,
}

impl Entry {
    pub fn set(&self) -> Option<&Set> {
        self.value.as_ref()?.as_ref().ok()
    }
}

pub fn read(grid: &Grid, own: &[usize], lines: &[Line]) -> Entries {
    let cells = own.iter().map(|&index| &grid.cells[index]).collect_vec();
    if let [only] = cells[..]
        && only.is_itemised()
    {
        return Entries { cells: vec![read_whole(only, lines)], strays: Vec::new() };
    }

    let labels = cells.iter().map(|cell| (terms(&cell.label()), terms(&cell.row))).collect_vec();
    let mut entries = Entries { cells: cells.iter().map(|_| Entry::default()).collect(), strays: Vec::new() };
    for (line, label, text) in labelled(lines) {
        let terms = terms(&label);
        let exact = cells.iter().position(|cell| cell.label() == label.trim());
        let whole = || labels.iter().position(|(whole, _)| *whole == terms);
        let by_row = || labels.iter().positions(|(_, row)| *row == terms && !row.is_empty()).exactly_one().ok();
        let by_number = || labels.iter().positions(|(whole, _)| bare(whole) == bare(&terms)).exactly_one().ok();
        let Some(at) = exact.or_else(whole).or_else(by_row).or_else(by_number) else {
            let example = cells.first().map(|cell| cell.label()).unwrap_or_default();
            let message = format!(
                "{} is not asked for, so it is passed over. Write each answer as `{example} = …`.",
                quoted(&label)
            );
            entries.strays.push(Feedback::new(Some(line), message));
            continue;
        };
        let entry = &mut entries.cells[at];
        let value = (!text.trim().is_empty()).then(|| cells[at].vocabulary.read(&text));
        *entry = match (&entry.value, value) {
            (Some(_), None) => continue,
            (Some(first), Some(second)) if *first != second => {
                let message = format!("it has another answer on line {}", entry.line.unwrap_or(line));
                Entry { line: Some(line), value: Some(Err(message)), ..Entry::default() }
            }
            (_, value) => Entry { line: Some(line), value, ..Entry::default() },
        };
    }
    entries
}

/// A question that is one set, which may run over several lines and needs no label.
fn read_whole(cell: &Cell, lines: &[Line]) -> Entry {
    let mut entry = Entry { line: lines.first().map(|line| line.number), ..Entry::default() };
    for line in lines {
        let labelled = line.text.split_once(['=', ':']).filter(|(label, _)| terms(label) == terms(cell.column));
        let text = labelled.map_or(&*line.text, |(_, text)| text).trim();
        match (!text.is_empty()).then(|| cell.vocabulary.read(text.trim_start_matches("- "))) {
            Some(Err(error)) => return Entry { line: Some(line.number), value: Some(Err(error)), ..entry },
            Some(Ok(set)) => {
                entry.members.extend(set.iter().map(|member| (member.clone(), line.number)));
                entry.value.get_or_insert(Ok(Set::new())).iter_mut().for_each(|all| all.extend(set.iter().cloned()));
            }
            None => {}
        }
    }
    entry
}

/// Each `label = value` with its line. Several may share a line, a set may run on, and a table with bars will do.
fn labelled(lines: &[Line]) -> Vec<(usize, String, String)> {
    let mut found: Vec<(usize, String, String)> = Vec::new();
    let mut headings: Option<Vec<&str>> = None;
    for Line { number, text } in lines {
        if let Some((.., open)) = found.last_mut().filter(|(.., value)| value.contains('{') && !value.contains('}'))
            && !text.contains(['=', ':'])
        {
            *open += &format!(" {text}");
        } else if text.contains('|') {
            let row = text.trim_matches('|').split('|').collect_vec();
            match &headings {
                _ if words(text).next().is_none() => {}
                None => headings = Some(text.trim_end_matches('|').split('|').collect()),
                Some(headings) => {
                    let cells = headings.iter().rev().zip(row[1..].iter().rev()).rev();
                    found.extend(
                        cells.map(|(column, value)| (*number, format!("{column} {}", row[0]), value.to_string())),
                    );
                }
            }
        } else {
            found.extend(shared_line(text).into_iter().map(|(label, value)| (*number, label, value.into())));
        }
    }
    found
}

/// `in[B1] = {a}`, or `in[B1] = {a}, out[B1] = {b}`, or `B1: in = {a} out = {b}`.
fn shared_line(text: &str) -> Vec<(String, &str)> {
    let (row, text) = match text.split_once(':') {
        Some((row, rest))
            if !row.contains('=')
                && rest.split_once('=').is_some_and(|(label, _)| terms(label).len() == 1 && !label.contains('{')) =>
        {
            (row, rest)
        }
        _ => ("", text),
    };
    let pieces = text.split_inclusive(['}', '∅']).filter(|piece| piece.contains(|c| !",;. ".contains(c))).collect_vec();
    let pieces = if pieces.iter().all(|piece| piece.contains(['=', ':'])) { pieces } else { vec![text] };
    let pairs = pieces.into_iter().map(|piece| match piece.split_once(['=', ':']) {
        Some((label, value)) => (label, value.trim_start_matches('=')),
        None => piece.split_at(piece.find(['{', '∅']).unwrap_or(piece.len())),
    });
    pairs.map(|(label, value)| (format!("{label} {row}"), value)).collect()
}

/// The words of a label in a standard spelling and order, so that `IN(b2)` and `B2.in` are one.
fn terms(label: &str) -> Vec<String> {
    let label = label.to_lowercase();
    let terms = words(&label).filter(|word| !["at", "of", "line", "block"].contains(word)).map(|word| match word {
        "use" | "uses" | "e_gen" | "uevar" => "gen".into(),
        "def" | "defs" | "e_kill" | "varkill" => "kill".into(),
        "livein" | "live_in" => "in".into(),
        "liveout" | "live_out" => "out".into(),
        "frontier" => "df".into(),
        "χ" => "chi".into(),
        "μ" => "mu".into(),
        _ => word.replace('_', ""),
    });
    terms.sorted().collect()
}

/// With `d4` and `B4` as plain `4`.
fn bare(terms: &[String]) -> Vec<&str> {
    let numbers = terms.iter().map(|term| match term.trim_start_matches(['b', 'd', 'l', 's']) {
        number if number.starts_with(|c: char| c.is_ascii_digit()) => number,
        _ => term,
    });
    numbers.sorted().collect()
}
