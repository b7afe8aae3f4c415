//! Reads the text of a format.

use super::{Descriptor, Edit, Format, Kind};

/// The greatest width, count or column.
const LARGEST: u32 = 32_767;
/// How often nested groups may repeat in all, so that no format takes long to write nothing.
const MOST_REPEATS: u64 = 10_000_000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct FormatError {
    /// A byte offset in the format's text.
    pub at: usize,
    pub message: String,
}

impl Format {
    /// Parses a format with its brackets. Whatever follows the closing bracket is ignored, as Fortran says.
    pub fn parse(text: &str) -> Result<Format, FormatError> {
        let mut parser = Parser { text: text.as_bytes(), at: 0 };
        if !parser.eat(b'(') {
            return parser.fail("a format starts with `(`");
        }
        let (mut edits, mut reversion) = (Vec::new(), 0);
        // For each open group, how often its contents are repeated in all.
        let mut groups = Vec::new();
        loop {
            while parser.eat(b',') {}
            let edit = match parser.edit()? {
                None => continue,
                Some(Edit::Close) if groups.pop().is_none() => return Ok(Format { edits: edits.into(), reversion }),
                Some(edit) => edit,
            };
            if let Edit::Open { repeat } = edit {
                if groups.is_empty() {
                    reversion = edits.len();
                }
                // `*(…)` stops when the items do.
                let repeats = groups.last().unwrap_or(&1) * if repeat == u32::MAX { 1 } else { u64::from(repeat) };
                if repeats > MOST_REPEATS {
                    return parser.fail(format!("these groups repeat more than the limit of {MOST_REPEATS} times"));
                }
                groups.push(repeats);
            }
            edits.push(edit);
        }
    }
}

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
}

impl Parser<'_> {
    /// The next edit, or `None` for one that matters only to input.
    fn edit(&mut self) -> Result<Option<Edit>, FormatError> {
        let negative = self.eat(b'-');
        let signed = negative || self.eat(b'+');
        let count = self.number()?;
        let Some(letter) = self.peek() else { return self.fail("this format lacks its closing `)`") };
        if signed && (letter != b'P' || count.is_none()) {
            return self.fail("only a scale factor, such as `-1P`, may have a sign");
        } else if count == Some(0) && letter != b'P' {
            return self.fail("a count in a format cannot be zero");
        } else if count.is_some() && b")'\":$TS*,".contains(&letter) {
            return self.fail("this cannot follow a count; to repeat it, put it in brackets");
        }
        let repeat = count.unwrap_or(1);
        let start = self.at;
        self.at += 1;
        Ok(Some(match letter {
            b'(' => Edit::Open { repeat },
            b'*' if self.eat(b'(') => Edit::Open { repeat: u32::MAX },
            b')' => Edit::Close,
            b'/' => Edit::NewLines(repeat),
            b':' => Edit::StopIfDone,
            b'$' => Edit::NoNewLine,
            b'\'' | b'"' => Edit::Text(self.quoted(letter)?),
            b'H' if count.is_some() => Edit::Text(self.hollerith(repeat as usize)?),
            b'P' if count.is_some() => Edit::Scale(if negative { -(repeat as i32) } else { repeat as i32 }),
            b'X' => Edit::Skip(repeat as isize),
            b'T' if self.eat(b'L') => Edit::Skip(-(self.positive("`TL` needs a distance, as in `TL4`")? as isize)),
            b'T' if self.eat(b'R') => Edit::Skip(self.positive("`TR` needs a distance, as in `TR4`")? as isize),
            b'T' => Edit::Column(self.positive("`T` needs a column, as in `T10`")? - 1),
            b'S' if self.eat(b'P') => Edit::PlusSigns(true),
            b'S' => {
                self.eat(b'S');
                Edit::PlusSigns(false)
            }
            b'B' if self.eat(b'N') || self.eat(b'Z') => return Ok(None),
            _ => match self.kind(letter) {
                Some(kind) => Edit::Data { repeat, descriptor: self.descriptor(kind)? },
                None => {
                    self.at = start;
                    return self.fail(
                        "this edit descriptor is not supported; \
                         the subset has I, B, O, Z, F, E, ES, EN, D, G, L, A, X, H, P, T, TL, TR, S, SP, SS, quotes, `:` and `/`",
                    );
                }
            },
        }))
    }

    fn kind(&mut self, letter: u8) -> Option<Kind> {
        Some(match letter {
            b'I' => Kind::I,
            b'F' => Kind::F,
            b'E' if self.eat(b'S') => Kind::ES,
            b'E' if self.eat(b'N') => Kind::EN,
            b'E' => Kind::E,
            b'B' => Kind::B,
            b'O' => Kind::O,
            b'Z' => Kind::Z,
            b'D' if !(self.eat(b'C') || self.eat(b'P') || self.eat(b'T')) => Kind::D,
            b'G' => Kind::G,
            b'L' => Kind::L,
            b'A' => Kind::A,
            _ => return None,
        })
    }

    fn descriptor(&mut self, kind: Kind) -> Result<Descriptor, FormatError> {
        let is_whole = matches!(kind, Kind::I | Kind::B | Kind::O | Kind::Z);
        let usage = match kind {
            _ if is_whole => format!("`{kind:?}` needs a width, as in `{kind:?}5` or `{kind:?}5.3`"),
            Kind::L | Kind::A => format!("`{kind:?}` needs a width of at least 1, as in `{kind:?}2`"),
            _ => format!("`{kind:?}` needs a width and a number of digits, as in `{kind:?}12.4`"),
        };
        let width = match (self.number()?, kind) {
            (None, Kind::A) | (Some(0), Kind::F | Kind::G) => 0,
            (None, Kind::L) => 2,
            (Some(0), _) if is_whole => 0,
            (Some(width @ 1..), _) => width as usize,
            _ => return self.fail(usage),
        };
        let mut descriptor = Descriptor { kind, width, digits: None, exponent_digits: None };
        if !matches!(kind, Kind::L | Kind::A) && self.eat(b'.') {
            let Some(digits) = self.number()? else { return self.fail(usage) };
            descriptor.digits = Some(digits as usize);
            if matches!(kind, Kind::E | Kind::ES | Kind::EN | Kind::G) && self.eat(b'E') {
                descriptor.exponent_digits = Some(self.positive("an exponent needs a width, as in `E12.4E3`")?);
            }
        } else if !is_whole && !matches!((kind, width), (Kind::L | Kind::A, _) | (Kind::G, 0)) {
            return self.fail(usage);
        }
        Ok(descriptor)
    }

    fn quoted(&mut self, quote: u8) -> Result<Vec<u8>, FormatError> {
        let mut text = Vec::new();
        loop {
            match self.text[self.at..] {
                [] => return self.fail("this text in the format lacks its closing quote"),
                [first, second, ..] if first == quote && second == quote => self.at += 1,
                [first, ..] if first == quote => break,
                _ => {}
            }
            text.push(self.text[self.at]);
            self.at += 1;
        }
        self.at += 1;
        Ok(text)
    }

    fn hollerith(&mut self, length: usize) -> Result<Vec<u8>, FormatError> {
        let Some(text) = self.text.get(self.at..self.at + length) else {
            return self.fail(format!("`{length}H` needs {length} characters after it"));
        };
        self.at += length;
        Ok(text.to_vec())
    }

    fn positive(&mut self, usage: &str) -> Result<usize, FormatError> {
        match self.number()? {
            Some(number @ 1..) => Ok(number as usize),
            _ => self.fail(usage),
        }
    }

    fn number(&mut self) -> Result<Option<u32>, FormatError> {
        let mut number = None;
        while let Some(digit @ b'0'..=b'9') = self.peek() {
            number = Some(number.unwrap_or(0) * 10 + u32::from(digit - b'0'));
            if number > Some(LARGEST) {
                return self.fail(format!("this number is past the limit of {LARGEST} for a format"));
            }
            self.at += 1;
        }
        Ok(number)
    }

    fn eat(&mut self, wanted: u8) -> bool {
        let found = self.peek() == Some(wanted);
        self.at += usize::from(found);
        found
    }

    /// Outside text, blanks and letter case mean nothing.
    fn peek(&mut self) -> Option<u8> {
        self.at += self.text[self.at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        self.text.get(self.at).map(u8::to_ascii_uppercase)
    }

    fn fail<T>(&self, message: impl Into<String>) -> Result<T, FormatError> {
        Err(FormatError { at: self.at, message: message.into() })
    }
}
