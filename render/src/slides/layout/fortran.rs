//! A loop nest before and after a step, over the reasons. Long bodies are abridged, and say so.

use itertools::{Itertools, iproduct};

use super::comparison::grid;
use super::fold::{Fold, folded, near};
use super::listing::Listing;
use super::panel::{Panel, stacked};
use super::pour::pour;
use super::reasons::{Reason, height, reasons};
use super::{SIZES, fits, place};
use crate::picture::Picture;
use crate::picture::geometry::Rect;
use crate::picture::item::Item;
use crate::picture::paragraph::SMALLEST;
use crate::{Comparison, Line, Mark, Row, counted};

const ABOVE_REASONS: f32 = 14.0;
/// How many rows are kept of each run of assignments, from the best.
const KEPT_IN_A_RUN: [usize; 5] = [usize::MAX, 8, 4, 2, 1];
/// How many unchanged rows stay beside a change, once some must go.
const CONTEXT: usize = 2;
/// A side with fewer rows than this says too little.
const FEWEST_ROWS: usize = 6;

/// A slide's body, if the reasons leave room for the code.
pub(crate) fn change(comparison: &Comparison, why: &[Reason], area: Rect) -> Option<Vec<Item>> {
    let room = Rect { height: area.height - height(why, area) - ABOVE_REASONS, ..area };
    let whole = in_place(comparison).unwrap_or_else(|| comparison.clone());
    let unbroken = |size| side_by_side(&whole, size, room, false).or_else(|| one_over_the_other(&whole, size, room));
    let code = SIZES.into_iter().find_map(unbroken).or_else(|| abridged(&whole, room))?;
    let words = reasons(why, area.less_top(code.size.y + ABOVE_REASONS))?;
    Some(place(code, area).into_iter().chain([words.into()]).collect())
}

/// The first form that fits: with shorter runs of assignments, then with only what is near a change, then cut short.
fn abridged(whole: &Comparison, room: Rect) -> Option<Picture> {
    let (near, most_rows) = (near_changes(whole), (room.height / SMALLEST) as usize);
    let shorter = iproduct!([whole, &near], KEPT_IN_A_RUN).flat_map(|(it, kept)| [aligned(it, kept), packed(it, kept)]);
    let starts_with_change = whole.rows.iter().take(FEWEST_ROWS).any(|row| !row.is_same());
    let start = packed(if starts_with_change { whole } else { &near }, 2);
    let cut = (FEWEST_ROWS..most_rows).rev().map(|rows| cut_short(&start, rows));
    // Only the smallest type is worth a broken line.
    let set = |form: Comparison| SIZES.into_iter().find_map(|size| side_by_side(&form, size, room, size == SMALLEST));
    shorter.chain(cut).find_map(set)
}

fn side_by_side(comparison: &Comparison, size: f32, room: Rect, may_break: bool) -> Option<Picture> {
    if comparison.rows.len() as f32 * size > room.height {
        return None;
    }
    let grid = grid(comparison, &[], usize::MAX, size, room.width);
    let is_broken = grid.rows.len() > comparison.rows.len() + 1;
    Some(Picture::around(vec![grid.into()])).filter(|picture| fits(picture, room) && (may_break || !is_broken))
}

/// For a short nest with long lines.
fn one_over_the_other(comparison: &Comparison, size: f32, room: Rect) -> Option<Picture> {
    let before = Panel::listing(Listing::of(comparison.before().cloned())).titled("Before");
    let after = Panel::listing(Listing::of(comparison.after().cloned())).titled("After");
    stacked(&[before, after], size, room)
}

/// The code alone, on as many slides as it takes.
pub(crate) fn pages(comparison: &Comparison, area: Rect) -> Vec<Picture> {
    pour(&grid(&aligned(comparison, 2), &[], usize::MAX, SMALLEST, area.width), 1, area)
}

/// If the nest keeps its shape, as in an interchange, each line is opposite the one that takes its place.
fn in_place(comparison: &Comparison) -> Option<Comparison> {
    let indent = |line: &Line| line.code.len() - statement(line).len();
    let row = |(before, after): (&Line, &Line)| {
        let mark = if before.code == after.code { Mark::Same } else { Mark::Changed };
        Row { before: Some(Line { mark, ..before.clone() }), after: Some(Line { mark, ..after.clone() }) }
    };
    let keeps_shape = comparison.before().map(indent).eq(comparison.after().map(indent));
    keeps_shape.then(|| Comparison { rows: comparison.before().zip(comparison.after()).map(row).collect() })
}

/// With the lines that are far from any change folded away.
fn near_changes(comparison: &Comparison) -> Comparison {
    let is_kept = near(&comparison.rows.iter().map(|row| !row.is_same()).collect_vec(), CONTEXT);
    let row = |fold: Fold<&Row>| match fold {
        Fold::Shown(row) => row.clone(),
        Fold::Hidden(count) => {
            let note = Some(Line::plain(format!("… {count} unchanged lines")));
            Row { before: note.clone(), after: note }
        }
    };
    Comparison { rows: folded(&comparison.rows, &is_kept).into_iter().map(row).collect() }
}

/// Each line stays opposite its counterpart.
fn aligned(comparison: &Comparison, kept: usize) -> Comparison {
    let is_plain = |row: &Row| row.before.iter().chain(&row.after).all(is_assignment);
    let mut rows = Vec::new();
    for run in comparison.rows.chunk_by(|a, b| is_plain(a) && is_plain(b)) {
        let (shown, hidden) = split(run, kept);
        rows.extend_from_slice(shown);
        let before = elision(&hidden.iter().filter_map(|row| row.before.clone()).collect_vec());
        let after = elision(&hidden.iter().filter_map(|row| row.after.clone()).collect_vec());
        if !hidden.is_empty() {
            rows.push(Row { before, after });
        }
    }
    Comparison { rows }
}

/// Each side is closed up, which takes fewer rows.
fn packed(comparison: &Comparison, kept: usize) -> Comparison {
    let abridged = |lines: Vec<Line>| {
        let runs = lines.chunk_by(|a, b| is_assignment(a) && is_assignment(b)).map(|run| split(run, kept));
        runs.flat_map(|(shown, hidden)| shown.iter().cloned().chain(elision(hidden))).collect_vec()
    };
    paired(abridged(comparison.before().cloned().collect()), abridged(comparison.after().cloned().collect()))
}

/// With the end of each side that is too long left out.
fn cut_short(comparison: &Comparison, rows: usize) -> Comparison {
    let cut = |mut lines: Vec<Line>| {
        if lines.len() > rows {
            lines.truncate(rows - 1);
            lines.push(Line::plain("… and the rest of the nest"));
        }
        lines
    };
    paired(cut(comparison.before().cloned().collect()), cut(comparison.after().cloned().collect()))
}

fn paired(before: Vec<Line>, after: Vec<Line>) -> Comparison {
    let pairs = before.into_iter().zip_longest(after).map(|pair| pair.left_and_right());
    Comparison { rows: pairs.map(|(before, after)| Row { before, after }).collect() }
}

/// What is shown of a run, and what is not. One line is never hidden, since the note would take its room.
fn split<T>(run: &[T], kept: usize) -> (&[T], &[T]) {
    run.split_at(if run.len() - 1 > kept { kept } else { run.len() })
}

/// The note that stands for some assignments, in line with the first.
fn elision(hidden: &[Line]) -> Option<Line> {
    let first = hidden.first()?;
    let indent = first.code.len() - statement(first).len();
    let mark = if hidden.iter().all(|line| line.mark == first.mark) { first.mark } else { Mark::Changed };
    Some(Line { mark, ..Line::plain(format!("{:indent$}… {}", "", counted(hidden.len(), "more line"))) })
}

/// Less its number and its indentation.
fn statement(line: &Line) -> &str {
    line.code.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit())
}

fn is_assignment(line: &Line) -> bool {
    let text = statement(line);
    text.contains(" = ") && !text.starts_with("do ") && !text.starts_with('!')
}
