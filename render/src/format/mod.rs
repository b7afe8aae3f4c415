//! The formats that pages and graphs are written in. A program's own text stays text in each.

pub mod dot;
pub mod json;
pub mod latex;
pub mod markdown;
mod terminal;

use std::borrow::Cow;
use std::fmt::Write;
use std::iter::repeat_n;

pub use terminal::Terminal;

use crate::line::width_of;
use crate::{Line, Mark, counted};

/// Replaces control characters, which a string in a program may hold, with their pictures.
pub fn printable(text: &str) -> Cow<'_, str> {
    if is_plain(text) || !text.contains(is_hidden) {
        return text.into();
    }
    let picture = |c: char| match c {
        '\t' => ' ',
        '\0'..' ' => char::from_u32(0x2400 + u32::from(c)).unwrap_or(c),
        _ if is_hidden(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(picture).collect::<String>().into()
}

/// XML cannot hold a control character, and those that reorder text would make a listing lie.
pub(crate) fn is_hidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether each byte is a character one column wide, as in nearly all code.
fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

/// Narrows the widest columns until all fit the room, but none to less than `least`.
fn narrow(widths: &mut [usize], room: usize, least: usize) {
    let fits = |cap: &usize| widths.iter().map(|width| width.min(cap)).sum::<usize>() <= room;
    let cap = (least..=room).rev().find(fits).unwrap_or(least);
    for width in widths.iter_mut() {
        *width = cap.min(*width);
    }
}

/// What stands before a statement: its sign, if any line has one, and its number, aligned with the others.
#[derive(Clone, Copy)]
struct Margin {
    signs: bool,
    digits: usize,
}

impl Margin {
    fn of<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Margin {
        // Room for `13a.` keeps statements still from one listing to the next.
        lines.into_iter().fold(Margin { signs: false, digits: 4 }, |margin, line| Margin {
            signs: margin.signs || line.mark != Mark::Same,
            digits: margin.digits.max(line.number.map_or(0, width_of) + 1),
        })
    }

    fn width(self) -> usize {
        2 * usize::from(self.signs) + self.digits + 1
    }

    /// A line that is no statement's, such as a declaration, starts at the edge.
    fn before(self, line: &Line) -> String {
        let mut text = String::with_capacity(self.width() + line.code.len());
        if self.signs {
            text.extend([line.mark.sign(), ' ']);
        }
        if let Some(number) = line.number {
            text.extend(repeat_n(' ', self.digits.saturating_sub(width_of(number) + 1)));
            _ = write!(text, "{number}{} ", number.stop());
        } else if line.stmt.is_some() {
            text.extend(repeat_n(' ', self.digits + 1));
        }
        text
    }

    fn line(self, line: &Line) -> String {
        self.before(line) + &printable(&line.code)
    }
}

fn fold_note(rows: usize) -> String {
    format!("({} unchanged)", counted(rows, "statement"))
}
