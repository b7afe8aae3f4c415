//! What a student is told about a table.

use do10_render::counted;
use itertools::Itertools;

use super::Set;
use super::marking::{Judged, Row, Standing};
use super::nearness::{NearMiss, beyond_guess, by_members, near_misses};
use super::repeats::Repeat;
use crate::lab::marking::Feedback;

/// More messages than this of one kind would bury the first.
const MOST_SHOWN: usize = 3;

pub(crate) fn on(judged: &Judged, heading: Option<usize>, strays: Vec<Feedback>) -> Vec<Feedback> {
    let Judged { rows, named, repeats } = judged;
    let with = |standing| rows.iter().filter(move |row| row.standing == standing);
    let mut feedback = named.iter().map(|&(named, nth)| Feedback::naming(rows[nth].entry.line, named)).collect_vec();
    let limited = repeats.iter().filter(|repeat| repeat.forfeit > 0.0).collect_vec();
    feedback.extend(limited.iter().take(MOST_SHOWN).map(|repeat| Feedback::new(heading, repeated(repeat, rows))));
    feedback.extend(rows.iter().filter_map(like_a_guess).map(|words| Feedback::new(heading, words)));
    feedback.extend(rows.iter().flat_map(unreadable).take(MOST_SHOWN));

    let complaints = with(Standing::Slip).flat_map(complaints).collect_vec();
    let more = complaints.len().saturating_sub(MOST_SHOWN);
    feedback.extend(complaints.into_iter().take(MOST_SHOWN));
    if more > 0 {
        feedback.push(Feedback::new(None, format!("And {} like these.", counted(more, "more slip"))));
    }
    if let Some(first) = with(Standing::Follows).next() {
        let which = first_and_others(first, judged.count(Standing::Follows));
        let charge = if limited.is_empty() { ", which is not charged again" } else { "" };
        let message = format!("{which} wrong only because of an earlier slip{charge}.");
        feedback.push(Feedback::new(first.entry.line, message));
    }
    if let Some(first) = with(Standing::Blank).next() {
        let which = first_and_others(first, judged.count(Standing::Blank));
        let empty = if first.cell.vocabulary.is_single() { "" } else { " Write an empty set as `{}`." };
        feedback.push(Feedback::new(first.entry.line.or(heading), format!("{which} not answered yet.{empty}")));
    }
    feedback.extend(strays.into_iter().take(MOST_SHOWN));
    feedback
}

fn repeated(repeat: &Repeat, rows: &[Row]) -> String {
    let Repeat { answer, first, uses, misuses, .. } = *repeat;
    let (answer, cells) = (rows[first].cell.vocabulary.write(answer), rows.len());
    format!(
        "You gave `{answer}` in {uses} of the {cells} cells, and slipped with it in {misuses}. So that guessing does not \
         pay, it earns only a part of its marks in the rest."
    )
}

fn like_a_guess(row: &Row) -> Option<String> {
    let (cell, given, (_, guess)) = (row.cell, row.entry.set()?, row.cell.guess.as_ref()?);
    (beyond_guess(cell, given) < by_members(cell, given, &cell.key, row.entry.faults.len())).then(|| {
        format!("So that guessing does not pay, the marks fall to nothing as the slips come to as many as {guess} has.")
    })
}

fn unreadable<'r>(row: &'r Row) -> impl Iterator<Item = Feedback> + 'r {
    let (label, format) = (row.cell.label(), row.cell.vocabulary.format());
    let whole = row.entry.value.iter().filter_map(|value| value.as_ref().err());
    let whole = whole.map(move |fault| (row.entry.line, format!("`{label}` cannot be marked: {fault}")));
    let parts = row.entry.faults.iter().map(|(line, fault)| (Some(*line), format!("This counts as a slip: {fault}")));
    whole.chain(parts).map(move |(line, fault)| Feedback::new(line, format!("{fault}. {format}")))
}

fn complaints(row: &Row) -> Vec<Feedback> {
    let (cell, label) = (row.cell, row.cell.label());
    let Some(given) = row.entry.set() else { return Vec::new() };
    if cell.vocabulary.is_single() {
        let message = format!("`{label}` is not `{}`: {}.", cell.vocabulary.write(given), (cell.why)("", true));
        return vec![Feedback::new(row.entry.line, message)];
    }
    let line_of = |member: &String| row.entry.members.get(member).copied().or(row.entry.line);
    let near = near_misses(cell, given, &cell.key);
    let mut found = near.iter().map(|miss| Feedback::new(line_of(miss.given), near_miss(row, miss))).collect_vec();

    let is_paired = |member: &&String| near.iter().any(|miss| [miss.given, miss.wanted].contains(member));
    let mut wrong = cell.vocabulary.sorted(cell.differences(given, &cell.key).filter(|member| !is_paired(member)));
    // What this cell got wrong by itself comes before what it was handed.
    wrong.sort_by_key(|&member| row.derived.as_ref().is_some_and(|it| it.contains(member) == given.contains(member)));
    wrong.truncate(if cell.is_itemised() { usize::MAX } else { 1 });
    for member in wrong {
        let belongs = cell.key.contains(member);
        let verb = if belongs { "lacks" } else { "should not have" };
        let message = format!("`{label}` {verb} `{member}`: {}.", (cell.why)(member, belongs));
        found.push(Feedback::new(line_of(member), message));
    }
    found
}

fn near_miss(row: &Row, miss: &NearMiss) -> String {
    let clause = |verb: &str, members: &Set| {
        (!members.is_empty())
            .then(|| format!("{verb} `{}`", row.cell.vocabulary.sorted(members).into_iter().join(", ")))
    };
    let faults = [clause("lacks", &miss.lacking), clause("should not have", &miss.extra)];
    let why = if miss.extra.is_empty() { (row.cell.why)(miss.wanted, true) } else { (row.cell.why)(miss.given, false) };
    format!("`{}` {}: {why}.", miss.given, faults.into_iter().flatten().join(", and "))
}

/// "`in[B2]` and 3 more are"
fn first_and_others(first: &Row, count: usize) -> String {
    match count - 1 {
        0 => format!("`{}` is", first.cell.label()),
        others => format!("`{}` and {others} more are", first.cell.label()),
    }
}
