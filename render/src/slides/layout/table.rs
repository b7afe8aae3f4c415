//! A table of facts, with columns as wide as a slide allows.

use itertools::Itertools;

use crate::picture::geometry::{longest, point};
use crate::picture::ink::Ink;
use crate::picture::item::{Grid, GridRow, Pen};
use crate::picture::paragraph::{Paragraph, SMALLEST, Span, code_size};
use crate::{Cell, Table, Text};

const INSET: f32 = 7.0;
/// A column that is narrower than this breaks its sets into too many lines.
const NARROWEST_SET: f32 = 128.0;
/// A cell is cut short past this, so that any row fits a slide.
pub(crate) const MOST_LINES: usize = 10;

/// A longer run of rows that say the same becomes one row.
pub(crate) const MOST_ALIKE: usize = 3;

/// A table of blocks, with `B3–B9` for each long run of rows that differ only in their names.
pub(crate) fn merged(table: &Table) -> Table {
    if table.columns.first().is_none_or(|first| first.heading != "block") {
        return table.clone();
    }
    let mut rows = Vec::new();
    for run in table.rows.chunk_by(|a, b| a[1..] == b[1..]) {
        match run {
            [first, .., last] if run.len() > MOST_ALIKE => {
                let names = Cell::prose(format_args!("{}–{}", first[0].text(), last[0].text()));
                rows.push([names].into_iter().chain(first[1..].iter().cloned()).collect());
            }
            _ => rows.extend_from_slice(run),
        }
    }
    Table { columns: table.columns.clone(), rows }
}

/// Also returns whether its columns had to give so much that it looks cramped.
pub(crate) fn table_grid(table: &Table, peers: &[Vec<Cell>], size: f32, width: f32) -> (Grid, bool) {
    let set =
        |rows: &[Vec<Cell>]| rows.iter().map(|row| row.iter().map(|each| cell(each, size)).collect()).collect_vec();
    let headings = table.columns.iter().map(|column| heading(&column.heading.into(), size)).collect();
    grid(headings, set(&table.rows), &set(peers), size, width)
}

/// A table whose first row has the headings. Nothing if some of its words would be lost.
pub(crate) fn words_grid(rows: &[Vec<Text>], size: f32, width: f32) -> Option<Grid> {
    let (head, rows) = rows.split_first()?;
    let set = |row: &Vec<Text>| row.iter().map(|words| Paragraph::styled(words, size, Ink::Text)).collect_vec();
    let cells = rows.iter().map(set).collect_vec();
    let (grid, _) = grid(head.iter().map(|words| heading(words, size)).collect(), cells.clone(), &[], size, width);
    let is_whole = grid.rows[1..].iter().zip(&cells).all(|(row, cells)| row.cells == *cells);
    (is_whole && grid.widths.iter().sum::<f32>() <= width).then_some(grid)
}

fn heading(words: &Text, size: f32) -> Paragraph {
    Paragraph::new(size, Paragraph::styled(words, size, Ink::Muted).spans.into_iter().map(Span::bold))
}

/// The widest columns give way.
fn grid(
    head: Vec<Paragraph>,
    rows: Vec<Vec<Paragraph>>,
    peers: &[Vec<Paragraph>],
    size: f32,
    width: f32,
) -> (Grid, bool) {
    let column = |n: usize| rows.iter().chain(peers).chain([&head]).map(|row| &row[n]).collect_vec();
    let needs = (0..head.len()).map(|n| Needs::of(&column(n), size)).collect_vec();
    // No column may be wider than the cap, which is the largest multiple of 4 that lets them all fit.
    let total = |cap: f32| needs.iter().map(|needs| needs.whole.min(cap)).sum::<f32>();
    let mut caps = (2..=(width / 4.0) as usize).rev().map(|n| 4.0 * n as f32);
    let cap = caps.find(|&cap| total(cap) <= width).unwrap_or(8.0);
    let cramped = needs.iter().any(|needs| needs.is_cramped(cap, size));
    let widths = needs.iter().map(|needs| needs.whole.min(cap)).collect_vec();

    let row = |cells: Vec<Paragraph>, pen| {
        let cells = cells.into_iter().zip(&widths).map(|(cell, width)| cell.shortened(width - 2.0 * INSET, MOST_LINES));
        GridRow { cells: cells.collect(), rule: Some(pen) }
    };
    let head = row(head, Pen::new(Ink::Muted, 1.0));
    let rows = rows.into_iter().map(|cells| row(cells, Pen::new(Ink::Rule, 0.75)));
    let rows = [head].into_iter().chain(rows).collect();
    let inset = point(INSET, if size > SMALLEST { (size / 5.0).floor() } else { 1.0 });
    (Grid { widths, inset, rows, ..Grid::default() }, cramped)
}

/// The widths that a column needs.
struct Needs {
    /// For each cell to stay on one line.
    whole: f32,
    /// For no piece of code to be broken, nor any short piece of prose.
    least: f32,
}

impl Needs {
    fn of(cells: &[&Paragraph], size: f32) -> Needs {
        let padded = |width: f32| width.ceil() + 2.0 * INSET + 1.0;
        let unbroken = |span: &Span| if span.font.code { span.width() } else { span.width().min(8.0 * size) };
        Needs {
            whole: padded(longest(cells.iter().map(|cell| cell.width()))),
            least: padded(longest(cells.iter().flat_map(|cell| &cell.spans).map(unbroken))),
        }
    }

    /// Large type is not worth any broken line.
    fn is_cramped(&self, width: f32, size: f32) -> bool {
        width < self.least.max(self.whole.min(NARROWEST_SET)) || (size > 16.0 && width < self.whole)
    }
}

/// Each member of a set is a span of its own, so that lines break between them.
fn cell(content: &Cell, size: f32) -> Paragraph {
    match content {
        Cell::Changed(content) => {
            let spans =
                cell(content, size).spans.into_iter().chain([Span::prose("\u{a0}*", size, Ink::Text)]).map(Span::bold);
            Paragraph { band: Some(Ink::Changed), ..Paragraph::new(size, spans) }
        }
        Cell::Set(items) | Cell::List(items) if !items.is_empty() => {
            let (open, close) = if matches!(content, Cell::Set(_)) { ("{", "}") } else { ("", "") };
            let spans = items.iter().enumerate().map(|(n, item)| {
                let (before, after) = (if n == 0 { open } else { "" }, if n + 1 == items.len() { close } else { ", " });
                Span::code(&format!("{before}{}{after}", item.replace(' ', "\u{a0}")), code_size(size), Ink::Text)
            });
            Paragraph::new(size, spans)
        }
        _ => Paragraph::styled(&content.text(), size, Ink::Text),
    }
}
