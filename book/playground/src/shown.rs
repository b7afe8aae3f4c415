//! The renderer's models as the page takes them. Text stays text: the page makes its own elements.

use do10_ir::{EntityRef, StmtId};
use do10_render as render;
use do10_render::picture::{self, TooLarge};
use do10_render::slides::Theme;
use do10_render::{Cell, Comparison, Mark, Style};
use serde::Serialize;

/// Runs of words, each after its style.
pub(crate) type Text = Vec<(&'static str, String)>;

#[derive(Serialize)]
pub(crate) struct Line {
    pub stmt: Option<usize>,
    pub label: String,
    pub code: String,
    pub mark: &'static str,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Part {
    Heading { text: Text },
    Prose { text: Text },
    Points { points: Vec<Text> },
    Listing { lines: Vec<Line> },
    Table { headings: Vec<&'static str>, rows: Vec<Vec<Entry>> },
}

#[derive(Serialize)]
pub(crate) struct Entry {
    text: Text,
    changed: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Picture {
    Drawn { frame: String, pieces: Vec<Piece> },
    Refused { refusal: String },
}

#[derive(Serialize)]
pub(crate) struct Piece {
    r#box: [i32; 4],
    stmts: Vec<usize>,
    markup: String,
}

pub(crate) fn text(text: &render::Text) -> Text {
    let style = |style| match style {
        Style::Prose => "prose",
        Style::Code => "code",
        Style::Strong => "strong",
        Style::Faint => "faint",
    };
    text.runs.iter().map(|run| (style(run.style), run.text.clone())).collect()
}

pub(crate) fn markup(words: &str) -> Text {
    text(&render::Text::markup(words))
}

pub(crate) fn ids(stmts: &[StmtId]) -> Vec<usize> {
    stmts.iter().map(|id| id.index()).collect()
}

pub(crate) fn lines(lines: &[render::Line]) -> Vec<Line> {
    let line = |line: &render::Line| Line {
        stmt: line.stmt.map(EntityRef::index),
        label: line.label(),
        code: line.code.clone(),
        mark: line.mark.name(),
    };
    lines.iter().map(line).collect()
}

/// Both sides in one column. A statement's old text or place counts as removed.
pub(crate) fn unified(comparison: &Comparison) -> Vec<render::Line> {
    let sides = comparison.rows.iter().flat_map(|row| {
        let old = row.before.clone().filter(|_| !row.is_same());
        [old.map(|line| render::Line { mark: Mark::Removed, ..line }), row.after.clone()]
    });
    sides.flatten().collect()
}

pub(crate) fn parts(parts: &[render::Part]) -> Vec<Part> {
    let entry = |cell: &Cell| Entry { text: text(&cell.text()), changed: matches!(cell, Cell::Changed(_)) };
    let part = |part: &render::Part| match part {
        render::Part::Title(words) | render::Part::Heading(words) => Part::Heading { text: text(words) },
        render::Part::Prose(words) => Part::Prose { text: text(words) },
        render::Part::Points(points) => Part::Points { points: points.iter().map(text).collect() },
        render::Part::Listing(listing) => Part::Listing { lines: lines(listing) },
        render::Part::Comparison { comparison, .. } => Part::Listing { lines: lines(&unified(comparison)) },
        render::Part::Table(table) => Part::Table {
            headings: table.columns.iter().map(|column| column.heading).collect(),
            rows: table.rows.iter().map(|row| row.iter().map(entry).collect()).collect(),
        },
    };
    parts.iter().map(part).collect()
}

pub(crate) fn picture(picture: Result<picture::Picture, TooLarge>, dark: bool) -> Picture {
    let piece = |picture::Piece { bounds, stmts, markup }| Piece {
        r#box: bounds.map(|edge| edge as i32),
        stmts: ids(&stmts),
        markup,
    };
    match picture.map(|picture| picture.pieces(if dark { Theme::Dark } else { Theme::Light })) {
        Ok((frame, pieces)) => Picture::Drawn { frame, pieces: pieces.into_iter().map(piece).collect() },
        Err(why) => Picture::Refused { refusal: why.to_string() },
    }
}
