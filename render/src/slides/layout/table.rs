//! A table of facts, with columns as wide as a slide allows.

use itertools::Itertools;

use crate::picture::geometry::{longest, point};
use crate::picture::ink::Ink;
use crate::picture::item::{Grid, GridRow, Pen};
use crate::picture::paragraph::{Paragraph, SMALLEST, Span, code_size};
use crate::{Cell, Table};

const INSET: f32 = 7.0;
/// A cell is cut short past this, so that any row fits a slide.
pub const MOST_LINES: usize = 10;

/// The widest columns give way. Also returns whether they had to give so much that the table looks cramped.
pub fn table_grid(table: &Table, peers: &[Vec<Cell>], size: f32, width: f32) -> (Grid, bool) {
    let heading = |words| Paragraph::from(Span::prose(words, size, Ink::Muted).bold());
    let padded = |width: f32| width.ceil() + 2.0 * INSET + 1.0;
    let natural = table.columns.iter().enumerate().map(|(n, column)| {
        let cells = table
            .rows
            .iter()
            .chain(peers)
            .map(|row| cell(&row[n], size))
            .chain([heading(column.heading)])
            .collect_vec();
        let words = cells
            .iter()
            .flat_map(|cell| &cell.spans)
            .map(|span| if span.font.code { span.width() } else { span.width().min(8.0 * size) });
        (padded(longest(cells.iter().map(Paragraph::width))), padded(longest(words)))
    });
    let natural = natural.collect_vec();
    let total = |cap: f32| natural.iter().map(|(width, _)| width.min(cap)).sum::<f32>();
    let cap =
        (2..=(width / 4.0) as usize).rev().map(|n| 4.0 * n as f32).find(|&cap| total(cap) <= width).unwrap_or(8.0);
    let cramped = natural.iter().any(|&(whole, least)| cap < least || size > 16.0 && cap < whole);
    let widths = natural.iter().map(|(width, _)| width.min(cap)).collect_vec();

    let row = |cells: Vec<Paragraph>, pen| {
        let cells = cells.into_iter().zip(&widths).map(|(cell, width)| cell.shortened(width - 2.0 * INSET, MOST_LINES));
        GridRow { cells: cells.collect(), rule: Some(pen) }
    };
    let head = row(table.columns.iter().map(|column| heading(column.heading)).collect(), Pen::new(Ink::Muted, 1.0));
    let rows = table
        .rows
        .iter()
        .map(|cells| row(cells.iter().map(|each| cell(each, size)).collect(), Pen::new(Ink::Rule, 0.75)));
    let rows = [head].into_iter().chain(rows).collect();
    (
        Grid {
            widths,
            inset: point(INSET, if size > SMALLEST { (size / 5.0).floor() } else { 1.0 }),
            rows,
            ..Grid::default()
        },
        cramped,
    )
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
                Span::code(&format!("{before}{item}{after}"), code_size(size), Ink::Text)
            });
            Paragraph::new(size, spans)
        }
        _ => Paragraph::styled(&content.text(), size, Ink::Text),
    }
}
