//! Pours a long table into columns and slides.

use itertools::Itertools;

use super::GAP;
use crate::picture::Picture;
use crate::picture::geometry::{Rect, point};
use crate::picture::item::{Grid, GridRow};

/// One picture for each slide. The first `head` rows are repeated atop each column.
pub(crate) fn pour(grid: &Grid, head: usize, area: Rect) -> Vec<Picture> {
    let width: f32 = grid.widths.iter().sum();
    let across = (((area.width + GAP + 0.01) / (width + GAP)) as usize).max(1);
    let pieces = pieces(grid, head, area.height, across);
    let page = |columns: &[Grid]| {
        let at =
            |(n, grid): (usize, &Grid)| Grid { origin: point(n as f32 * (width + GAP), 0.0), ..grid.clone() }.into();
        Picture::around(columns.iter().enumerate().map(at).collect())
    };
    pieces.chunks(across).map(page).collect()
}

/// Cuts a table into pieces of about equal height. A cut falls at a rule, unless that would need another slide.
pub(crate) fn pieces(grid: &Grid, head: usize, height: f32, across: usize) -> Vec<Grid> {
    let (head, rows) = grid.rows.split_at(head);
    let room = height - head.iter().map(|row| grid.row_height(row)).sum::<f32>();
    let heights: Vec<f32> = rows.iter().map(|row| grid.row_height(row)).collect();
    let slides = |lengths: &[usize]| lengths.len().div_ceil(across);
    let at_rules = slides(&cut(rows, &heights, room, true)) <= slides(&cut(rows, &heights, room, false));

    let mut lengths = cut(rows, &heights, room, at_rules);
    let tallest_run =
        runs(rows, &heights).map(|run| run.iter().sum()).filter(|&run| at_rules && run <= room).fold(0.0, f32::max);
    // The pieces are evened out by giving them less and less room, for as long as that makes no more of them.
    if lengths.len() > 1 {
        for less_room in (1..).map(|n| room - 8.0 * n as f32).take_while(|&room| room > tallest_run) {
            let evener = cut(rows, &heights, less_room, at_rules);
            if evener.len() != lengths.len() {
                break;
            }
            lengths = evener;
        }
    }

    let mut rows = rows.iter();
    let piece = |length| Grid {
        rows: head.iter().chain(rows.by_ref().take(length)).cloned().collect(),
        widths: grid.widths.clone(),
        ..*grid
    };
    lengths.into_iter().map(piece).collect()
}

/// The heights of the rows from one rule to the next.
fn runs<'a>(rows: &[GridRow], mut heights: &'a [f32]) -> impl Iterator<Item = &'a [f32]> {
    rows.split_inclusive(|row| row.rule.is_some()).filter_map(move |run| heights.split_off(..run.len()))
}

/// How many rows go in each piece.
fn cut(rows: &[GridRow], heights: &[f32], room: f32, at_rules: bool) -> Vec<usize> {
    let whole = |run: &[f32]| at_rules && run.iter().sum::<f32>() <= room;
    let units = runs(rows, heights).flat_map(|run| run.chunks(if whole(run) { run.len() } else { 1 })).collect_vec();
    let (mut lengths, mut used) = (vec![0], 0.0);
    for unit in units {
        let height: f32 = unit.iter().sum();
        if used > 0.0 && used + height > room {
            lengths.push(0);
            used = 0.0;
        }
        used += height;
        *lengths.last_mut().expect("there is a piece") += unit.len();
    }
    lengths
}
