//! A loop nest before and after a step, over the reasons. Long bodies are abridged, and say so.

use itertools::Itertools;

use super::comparison::grid;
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
/// A side with fewer rows than this says too little.
const FEWEST_ROWS: usize = 6;

/// A slide's body, if the reasons leave room for the code.
pub fn change(comparison: &Comparison, why: &[Reason], area: Rect) -> Option<Vec<Item>> {
    let room = Rect { height: area.height - height(why, area) - ABOVE_REASONS, ..area };
    let set = |comparison: &Comparison| {
        let grids = SIZES.map(|size| (size, grid(comparison, &[], usize::MAX, size, room.width)));
        // Only the smallest type is worth a broken line.
        let grids =
            grids.into_iter().filter(|(size, grid)| *size == SMALLEST || grid.rows.len() <= comparison.rows.len() + 1);
        grids.map(|(_, grid)| Picture::around(vec![grid.into()])).find(|picture| fits(picture, room))
    };
    let abridged = KEPT_IN_A_RUN.into_iter().flat_map(|kept| [aligned(comparison, kept), packed(comparison, kept)]);
    let most_rows = (room.height / SMALLEST) as usize;
    let cut = (FEWEST_ROWS..most_rows).rev().map(|rows| cut_short(packed(comparison, 2), rows));
    let code = abridged.chain(cut).filter(|it| it.rows.len() <= most_rows).find_map(|it| set(&it))?;
    let words = reasons(why, area.less_top(code.size.y + ABOVE_REASONS))?;
    Some(place(code, area).into_iter().chain([words.into()]).collect())
}

/// The code alone, on as many slides as it takes.
pub fn pages(comparison: &Comparison, area: Rect) -> Vec<Picture> {
    pour(&grid(&aligned(comparison, 2), &[], usize::MAX, SMALLEST, area.width), 1, area)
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
        rows.extend((!hidden.is_empty()).then_some(Row { before, after }));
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
fn cut_short(comparison: Comparison, rows: usize) -> Comparison {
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
