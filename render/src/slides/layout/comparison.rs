//! Two listings side by side, before and after.

use do10_ir::StmtId;
use itertools::{Itertools, iproduct};
use unicode_width::UnicodeWidthStr;

use super::columns_in;
use super::fold::{Fold, folded, near};
use crate::picture::geometry::{Rect, longest, point};
use crate::picture::ink::Ink;
use crate::picture::item::{Grid, GridRow, Pen};
use crate::picture::node::Gutter;
use crate::picture::paragraph::{Paragraph, SMALLEST, Span};
use crate::{Comparison, Line, Row};

const INSET: f32 = 6.0;
/// The empty column between the two sides.
const SPINE: f32 = 14.0;
/// The sizes of code, from the best. Folding is better than going on to the second list.
const SIZES: [&[f32]; 2] = [&[18.0, 16.0], &[SMALLEST]];
/// A comparison of up to this many rows is better whole than large.
const SHORT: usize = 15;
/// How many other rows stay beside one that matters, from the best.
const CONTEXTS: [usize; 8] = [usize::MAX, 8, 6, 4, 3, 2, 1, 0];

/// The tables that fit the area and show the statements in `focus`, from the best.
pub(crate) fn grids(comparison: &Comparison, focus: &[StmtId], area: Rect) -> impl Iterator<Item = Grid> {
    let folds = CONTEXTS.into_iter().map(|context| rows(comparison, focus, context).len()).zip(CONTEXTS);
    let folds = folds.dedup_by(|a, b| a.0 == b.0).collect_vec();
    let choices = SIZES.into_iter().flat_map(|sizes| iproduct!(folds.clone(), sizes)).collect_vec();
    choices.into_iter().filter_map(move |((count, context), &size)| {
        let is_needlessly_folded = count < comparison.rows.len() && comparison.rows.len() <= SHORT;
        if count as f32 * size * 1.3 > area.height || size > SMALLEST && is_needlessly_folded {
            return None;
        }
        let grid = grid(comparison, focus, context, size, area.width);
        let is_broken = grid.rows.len() > count + 1;
        (grid.height() <= area.height + 0.01 && (size == SMALLEST || !is_broken)).then_some(grid)
    })
}

pub(crate) fn column_heading(words: &str) -> Paragraph {
    Paragraph { leading: 22.0, ..Span::prose(words, 16.0, Ink::Accent).bold().into() }
}

fn rows<'c>(comparison: &'c Comparison, focus: &[StmtId], context: usize) -> Vec<Fold<&'c Row>> {
    let matters =
        |row: &Row| row.before.iter().chain(&row.after).filter_map(|line| line.stmt).any(|id| focus.contains(&id));
    let mut is_kept = near(&comparison.rows.iter().map(matters).collect_vec(), context);
    if context == usize::MAX {
        is_kept.fill(true);
    }
    folded(&comparison.rows, &is_kept)
}

pub(crate) fn grid(comparison: &Comparison, focus: &[StmtId], context: usize, size: f32, width: f32) -> Grid {
    let gutter = Gutter { sign: true, ..Gutter::of_lines(comparison.before().chain(comparison.after())) };
    // A side may take the room that the other leaves.
    let room = columns_in(width - SPINE - 4.0 * INSET - 4.0, size) - 2 * gutter.columns();
    let needs = |lines: &mut dyn Iterator<Item = &Line>| lines.map(|line| line.code.width()).fold(16, usize::max);
    let narrower = needs(&mut comparison.before()).min(needs(&mut comparison.after()));
    let columns = room - narrower.min(room / 2) - room % 2;
    let side = |line: &Option<Line>| {
        line.iter().flat_map(|line| gutter.statement(line, size, Ink::Text, columns)).collect_vec()
    };
    let blank = || Paragraph::new(size, []);

    let shown = rows(comparison, focus, context);
    let mut rows =
        vec![GridRow { cells: ["Before", "After"].map(column_heading).into(), rule: Some(Pen::new(Ink::Muted, 1.0)) }];
    for shown in shown {
        let [before, after] = match shown {
            Fold::Shown(row) => [side(&row.before), side(&row.after)],
            Fold::Hidden(count) => {
                let note = Span::code(&format!("{:1$}… {count} more", "", gutter.columns()), size, Ink::Muted);
                [vec![note.clone().into()], vec![note.into()]]
            }
        };
        let pairs = before.into_iter().zip_longest(after).map(|pair| pair.or_else(blank, blank));
        rows.extend(pairs.map(|(before, after)| GridRow { cells: vec![before, after], rule: None }));
    }
    for cell in rows.iter_mut().skip(1).flat_map(|row| &mut row.cells) {
        cell.band.get_or_insert(Ink::Panel);
    }

    let widest = |side: usize| longest(rows.iter().map(|row| row.cells[side].width())).ceil() + 2.0 * INSET + 1.0;
    let (before, after) = (widest(0), widest(1));
    // Sides that are nearly the same width look better exactly so.
    let same = before.max(after);
    let even = same - before.min(after) < 4.0 * size && 2.0 * same + SPINE <= width;
    for row in &mut rows {
        row.cells.insert(1, blank());
    }
    let widths = if even { vec![same, SPINE, same] } else { vec![before, SPINE, after] };
    Grid { widths, inset: point(INSET, 1.0), rows, ..Grid::default() }
}
