//! The part of a source that a message shows.

use std::ops::Range;

use do10_ir::Span;

use crate::Source;

/// The most that is shown of one line, in bytes.
const LINE_WIDTH: usize = 160;

/// The lines that a message points at, cut to a readable length. The others are left empty.
pub(crate) struct Excerpt<'a> {
    source: &'a str,
    pub text: String,
    /// Each piece of the source that is shown, with where it starts in `text`.
    pieces: Vec<(Range<usize>, usize)>,
}

impl<'a> Excerpt<'a> {
    pub(crate) fn new(source: &'a Source, spans: impl Iterator<Item = Span>) -> Excerpt<'a> {
        let whole = source.text.as_str();
        let mut lines: Vec<_> =
            spans.map(|span| (source.line(span), whole.floor_char_boundary(span.start as usize))).collect();
        lines.sort_by_key(|&(line, _)| line);
        lines.dedup_by_key(|&mut (line, _)| line);
        let (mut text, mut pieces) = (String::new(), Vec::new());
        let mut last = 1;
        for &(line, at) in &lines {
            let start = whole[..at].rfind('\n').map_or(0, |feed| feed + 1);
            let end = whole[at..].find('\n').map_or(whole.len(), |feed| at + feed);
            let from = if at - start < LINE_WIDTH { start } else { whole.floor_char_boundary(at - LINE_WIDTH / 4) };
            let to = whole.floor_char_boundary(end.min((from + LINE_WIDTH).max(at + LINE_WIDTH / 4)));
            text.push_str(&"\n".repeat(line - last));
            last = line;
            text.push_str(if from > start { "…" } else { "" });
            pieces.push((from..to, text.len()));
            text.push_str(&printable(&whole[from..to]));
            text.push_str(if to < end { "…" } else { " " });
        }
        Excerpt { source: whole, text, pieces }
    }

    /// The column at which a span starts in the excerpt, and in the source.
    pub(crate) fn columns(&self, span: Span) -> [usize; 2] {
        let shown = &self.text[..self.place(span).map_or(0, |place| place.start)];
        let real = &self.source[..self.source.floor_char_boundary(span.start as usize)];
        [shown, real].map(|before| 1 + before.chars().rev().take_while(|&c| c != '\n').count())
    }

    /// Where a span's first line lies in the excerpt.
    pub(crate) fn place(&self, span: Span) -> Option<Range<usize>> {
        let [start, end] = [span.start, span.end].map(|at| self.source.floor_char_boundary(at as usize));
        let (piece, offset) = self.pieces.iter().find(|(piece, _)| (piece.start..=piece.end).contains(&start))?;
        let [start, end] = [start, end].map(|at| at.clamp(start, piece.end) - piece.start + offset);
        Some(start..self.text.ceil_char_boundary(end.max(start + 1)))
    }
}

/// The text with `?` for each byte that a terminal would act on rather than show.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => shown.push(c),
            _ if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') => {
                shown += &"?".repeat(c.len_utf8())
            }
            _ => shown.push(c),
        }
    }
    shown
}
