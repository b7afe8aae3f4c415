//! Text in its fonts and sizes, and how it breaks into lines.

use do10_ir::StmtId;

use super::font::{CODE_WIDTH, Font};
use super::ink::Ink;
use crate::format::is_hidden;
use crate::{Style, Text};

/// No code is ever set smaller than this.
pub(crate) const SMALLEST: f32 = 14.0;
/// How far a bulleted paragraph is indented.
const BULLET_INDENT: f32 = 16.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Span {
    pub text: String,
    pub font: Font,
    pub size: f32,
    pub ink: Ink,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Paragraph {
    pub spans: Vec<Span>,
    /// The size of its main text.
    pub size: f32,
    /// From one baseline to the next.
    pub leading: f32,
    pub space_above: f32,
    pub align: Align,
    pub bullet: bool,
    /// It stands in the place of the bullet.
    pub number: Option<u64>,
    /// The colour behind it.
    pub band: Option<Ink>,
    /// The statements that it shows or speaks of.
    pub stmts: Vec<StmtId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Align {
    #[default]
    Left,
    Centre,
    Right,
}

/// The size of code among prose of this size, beside which it would otherwise look larger.
pub(crate) fn code_size(prose: f32) -> f32 {
    (prose * 0.92).round().max(SMALLEST)
}

impl Span {
    pub(crate) fn prose(text: &str, size: f32, ink: Ink) -> Span {
        let visible = |c: char| match c {
            '\t' => ' ',
            _ if is_hidden(c) => char::REPLACEMENT_CHARACTER,
            _ => c,
        };
        Span { text: text.chars().map(visible).collect(), font: Font::default(), size, ink }
    }

    pub(crate) fn code(text: &str, size: f32, ink: Ink) -> Span {
        Span { font: Font { code: true, bold: false }, ..Span::prose(text, size, ink) }
    }

    pub(crate) fn bold(self) -> Span {
        self.bold_if(true)
    }

    pub(crate) fn bold_if(mut self, bold: bool) -> Span {
        self.font.bold |= bold;
        self
    }

    pub(crate) fn width(&self) -> f32 {
        if self.font.code && self.text.is_ascii() {
            self.text.len() as f32 * CODE_WIDTH * self.size
        } else {
            self.text.chars().map(|c| self.font.advance(c)).sum::<f32>() * self.size
        }
    }
}

impl From<Span> for Paragraph {
    fn from(span: Span) -> Paragraph {
        Paragraph::new(span.size, [span])
    }
}

impl Paragraph {
    pub(crate) fn new(size: f32, spans: impl IntoIterator<Item = Span>) -> Paragraph {
        let spans = spans.into_iter().filter(|span| !span.text.is_empty()).collect();
        Paragraph { spans, size, leading: (size * 1.22).round(), ..Paragraph::default() }
    }

    pub(crate) fn styled(text: &Text, size: f32, ink: Ink) -> Paragraph {
        let spans = text.runs.iter().map(|run| match run.style {
            Style::Prose => Span::prose(&run.text, size, ink),
            Style::Code => Span::code(&run.text, code_size(size), ink),
            Style::Strong => Span::prose(&run.text, size, ink).bold(),
            Style::Faint => Span::prose(&run.text, size, Ink::Muted),
        });
        Paragraph::new(size, spans)
    }

    pub(crate) fn aligned(self, align: Align) -> Paragraph {
        Paragraph { align, ..self }
    }

    pub(crate) fn indent(&self) -> f32 {
        match self.number {
            Some(number) => (0.9 + 0.55 * number.max(1).ilog10() as f32) * self.size + 6.0,
            None if self.bullet => BULLET_INDENT,
            None => 0.0,
        }
    }

    /// Its width on one line.
    pub(crate) fn width(&self) -> f32 {
        self.indent() + self.spans.iter().map(Span::width).sum::<f32>()
    }

    pub(crate) fn height(&self, width: f32) -> f32 {
        let lines = if self.fits(width) { 1 } else { self.lines(width).len() };
        self.space_above + self.leading * lines as f32
    }

    fn fits(&self, width: f32) -> bool {
        self.width() <= width + 0.01
    }

    pub(crate) fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }

    /// Breaks it at spaces, but not inside a short piece of code, and anywhere in a word that is too long.
    pub(crate) fn lines(&self, width: f32) -> Vec<Vec<Span>> {
        if self.fits(width) {
            return vec![self.spans.clone()];
        }
        let width = width - self.indent();
        let stays_whole: Vec<bool> =
            self.spans.iter().map(|span| span.font.code && span.width() < 0.7 * width).collect();
        let mut letters = Vec::new();
        for (index, span) in self.spans.iter().enumerate() {
            letters.extend(span.text.chars().map(|char| Letter { char, span: index }));
        }

        let mut lines = Vec::new();
        let mut rest = &letters[..];
        while !rest.is_empty() {
            let end = match self.first_beyond(rest, width) {
                Some(overflow) => last_break(rest, overflow, &stays_whole).unwrap_or(overflow.max(1)),
                None => rest.len(),
            };
            lines.push(self.spans_of(&rest[..end]));
            rest = &rest[end..];
        }
        lines
    }

    /// The place of the first letter that would stand beyond the width. A space may.
    fn first_beyond(&self, letters: &[Letter], width: f32) -> Option<usize> {
        let mut used = 0.0;
        for (at, letter) in letters.iter().enumerate() {
            let span = &self.spans[letter.span];
            used += span.font.advance(letter.char) * span.size;
            if used > width && letter.char != ' ' {
                return Some(at);
            }
        }
        None
    }

    /// A line's letters as spans again, less the spaces at its end.
    fn spans_of(&self, line: &[Letter]) -> Vec<Span> {
        let visible = line.iter().rposition(|letter| letter.char != ' ').map_or(0, |last| last + 1);
        let spans = line[..visible].chunk_by(|a, b| a.span == b.span).map(|run| {
            let Span { font, size, ink, .. } = self.spans[run[0].span];
            Span { text: run.iter().map(|letter| letter.char).collect(), font, size, ink }
        });
        spans.collect()
    }

    /// Cuts it to a number of lines, ending in an ellipsis if anything is lost.
    pub(crate) fn shortened(mut self, width: f32, most: usize) -> Paragraph {
        let lines = if self.fits(width) { Vec::new() } else { self.lines(width) };
        if lines.len() <= most {
            return self;
        }
        let mut keep = lines[..most].iter().flatten().map(|span| span.text.chars().count()).sum::<usize>();
        loop {
            let mut left = keep;
            self.spans.retain_mut(|span| {
                span.text = span.text.chars().take(left).collect();
                left -= span.text.chars().count();
                !span.text.is_empty()
            });
            let mut cut = self.clone();
            cut.spans.push(Span::prose("…", self.size, Ink::Muted));
            if keep == 0 || cut.lines(width).len() <= most {
                return cut;
            }
            keep -= 1;
        }
    }
}

/// A character of a paragraph, with the index of its span.
struct Letter {
    char: char,
    span: usize,
}

/// The last place, up to `limit`, where a new line may start: after a space that is neither indentation nor inside a
/// span that stays whole.
fn last_break(letters: &[Letter], limit: usize, stays_whole: &[bool]) -> Option<usize> {
    let indent = letters.iter().take_while(|letter| letter.char == ' ').count();
    (indent + 1..=limit).rev().find(|&at| {
        let (before, after) = (&letters[at - 1], &letters[at]);
        let splits_code = before.span == after.span && stays_whole[after.span];
        before.char == ' ' && !splits_code
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn broken(text: Text, width: f32) -> Vec<String> {
        let lines = Paragraph::styled(&text, 14.0, Ink::Text).lines(width);
        lines.into_iter().map(|line| Paragraph::new(14.0, line).text()).collect()
    }

    #[test]
    fn short_code_stays_on_one_line() {
        assert_eq!(broken(Text::markup("because of `i * 4` here"), 100.0), ["because of", "i * 4 here"]);
    }

    #[test]
    fn a_long_word_is_broken_and_nothing_is_lost() {
        assert_eq!(broken(Text::new().code("abcdefghijklmnopqrstuvw"), 85.0), ["abcdefghij", "klmnopqrst", "uvw"]);
    }
}
