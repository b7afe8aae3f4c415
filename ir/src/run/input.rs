//! List-directed input.

use std::io::BufRead;
use std::str::FromStr;

use super::failure::{Cause, Trap};
use crate::{Type, Value, Variable};

const LONGEST_VALUE: usize = 2000;
/// gfortran's codes for IOSTAT=.
const END_OF_INPUT: i64 = -1;
const BAD_VALUE: i64 = 5010;

/// Reads a value as Fortran's READ does: `+5`, `1.5d3`, `1.5+3`, `.true.`, `T`.
pub fn parse_value(word: &str, ty: Type) -> Result<Value, String> {
    let (value, wanted) = match ty {
        Type::Integer | Type::Integer8 | Type::Address { .. } => (word.parse().ok().map(Value::Int), "an integer"),
        Type::Real => (real(word).map(Value::Real), "a number"),
        Type::Double => (real(word).map(Value::Double), "a number"),
        Type::Logical | Type::Logical8 => (truth(word).map(Value::Logical), "true or false"),
        Type::Char => (word.parse().ok().map(Value::Char), "one character"),
    };
    let digits = word.strip_prefix(['+', '-']).unwrap_or(word);
    match value {
        Some(value) if value.fits(ty) => Ok(value),
        _ if ty.is_integer() && !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            Err(format!("`{word}` overflows {}", ty.to_string().to_uppercase()))
        }
        _ => Err(format!("`{}` is not {wanted}", word.escape_debug())),
    }
}

/// Reads what a user types for an input, where 0 and 1 are also truth values and a lone blank is a character.
pub fn given_value(Variable { name, ty, .. }: &Variable, word: &str) -> Result<Value, String> {
    match word.trim() {
        _ if ty.is_address() => Err(format!("`{name}` is an address, which cannot be given")),
        digit @ ("0" | "1") if ty.is_logical() => Ok(Value::Logical(digit == "1")),
        "" if word == " " && *ty == Type::Char => Ok(Value::Char(' ')),
        word => parse_value(word, *ty).map_err(|problem| format!("{problem}, and `{name}` is {ty}")),
    }
}

fn real<T: FromStr>(word: &str) -> Option<T> {
    word.parse().ok().or_else(|| {
        let mut word = word.replace(['d', 'D', 'q', 'Q'], "e");
        // The exponent's letter may be left out if it has a sign.
        if let Some(sign @ 1..) = word.rfind(['+', '-']).filter(|_| !word.contains(['e', 'E'])) {
            word.insert(sign, 'e');
        }
        word.parse().ok()
    })
}

fn truth(word: &str) -> Option<bool> {
    match word.strip_prefix('.').unwrap_or(word).chars().next()? {
        't' | 'T' => Some(true),
        'f' | 'F' => Some(false),
        _ => None,
    }
}

/// Splits a stream into values, which blanks, line ends or a comma separate. Each is `None` if it is left out: between
/// two commas, after a slash, or by a count alone such as `2*`.
pub struct Reader<'a> {
    stream: &'a mut dyn BufRead,
    word: Option<Vec<u8>>,
    /// How many more times `word` is to be read, as `3*0` asks.
    repeats: u64,
    /// Whether a value has been read since the last comma, and whether anything has, since the last `end_line`.
    after_value: bool,
    within_line: bool,
    at_start: bool,
    /// During an attempt, what has gone wrong so far.
    status: Option<i64>,
    /// What `inputletter` has yet to give of the last text.
    pub(super) letters: std::vec::IntoIter<u8>,
}

impl<'a> Reader<'a> {
    pub fn new(stream: &'a mut dyn BufRead) -> Reader<'a> {
        let (word, status, letters) = Default::default();
        Reader { stream, word, repeats: 0, after_value: false, within_line: false, at_start: true, status, letters }
    }

    pub fn value(&mut self, ty: Type) -> Result<Option<Value>, Trap> {
        let Some(word) = self.word()? else { return Ok(None) };
        match parse_value(&String::from_utf8_lossy(&word), ty) {
            Ok(value) => Ok(Some(value)),
            Err(problem) => self.fail(BAD_VALUE, bad(format!("bad input: {problem}"))).map(|()| None),
        }
    }

    /// The next value as it is spelt, but without its quotes.
    pub fn word(&mut self) -> Result<Option<Vec<u8>>, Trap> {
        if self.repeats == 0 {
            self.next_word()?;
        }
        self.repeats -= 1;
        Ok(if self.repeats == 0 { self.word.take() } else { self.word.clone() })
    }

    /// So many letters, or the rest of the line if that is shorter.
    pub fn text(&mut self, length: u64) -> Result<Option<Vec<u8>>, Trap> {
        if self.peek()?.is_none() {
            return self.fail(END_OF_INPUT, ended()).map(|()| None);
        }
        let mut text = Vec::new();
        while let Some(byte) = self.byte_if(|byte| (text.len() as u64) < length && !b"\r\n".contains(&byte))? {
            text.push(byte);
        }
        self.within_line = true;
        Ok(Some(text))
    }

    /// Until `status` is asked for, a failure only leaves out the remaining values.
    pub fn attempt(&mut self) {
        self.status = Some(0);
    }

    pub fn status(&mut self) -> i64 {
        self.status.take().unwrap_or(0)
    }

    fn fail(&mut self, code: i64, trap: Trap) -> Result<(), Trap> {
        let status = self.status.as_mut().ok_or(trap)?;
        *status = if *status == 0 { code } else { *status };
        self.leave_out(u64::MAX);
        Ok(())
    }

    fn leave_out(&mut self, count: u64) {
        (self.word, self.repeats) = (None, count);
    }

    /// Takes the next byte, if there is one and it is wanted.
    pub fn byte_if(&mut self, is_wanted: impl FnOnce(u8) -> bool) -> Result<Option<u8>, Trap> {
        let byte = self.peek()?.filter(|&byte| is_wanted(byte));
        self.stream.consume(byte.is_some().into());
        Ok(byte)
    }

    /// Drops the rest of the line. A READ of nothing needs a line to drop.
    pub fn end_line(&mut self) -> Result<(), Trap> {
        if !self.within_line && self.peek()?.is_none() {
            self.fail(END_OF_INPUT, ended())?;
        }
        (self.repeats, self.after_value, self.within_line) = (0, false, false);
        while let Some(byte) = self.peek()? {
            self.stream.consume(1);
            if byte == b'\n' || byte == b'\r' && self.peek()? != Some(b'\n') {
                break;
            }
        }
        Ok(())
    }

    fn next_word(&mut self) -> Result<(), Trap> {
        loop {
            while self.byte_if(|byte| byte.is_ascii_whitespace())?.is_some() {}
            if self.peek()?.is_none() {
                return self.fail(END_OF_INPUT, ended());
            }
            self.within_line = true;
            match self.byte_if(|byte| b",/".contains(&byte))? {
                Some(b',') if self.after_value => self.after_value = false,
                Some(mark) => {
                    self.leave_out(if mark == b',' { 1 } else { u64::MAX });
                    return Ok(());
                }
                None => break,
            }
        }
        let mut word = Vec::new();
        self.take_while(&mut word, |byte| byte.is_ascii_digit())?;
        let count = String::from_utf8_lossy(&word).parse().ok().filter(|&count| count > 0);
        (self.repeats, self.after_value) = (1, true);
        if let Some(count) = count
            && self.byte_if(|byte| byte == b'*')?.is_some()
        {
            (self.repeats, word) = (count, Vec::new());
        }
        match self.byte_if(|byte| word.is_empty() && b"'\"".contains(&byte))? {
            Some(quote) => self.word = Some(self.quoted(quote)?),
            None => {
                self.take_while(&mut word, |byte| !byte.is_ascii_whitespace() && !b",/".contains(&byte))?;
                self.word = Some(word).filter(|word| !word.is_empty());
            }
        }
        Ok(())
    }

    /// It may run over several lines, and a quote within it is written twice.
    fn quoted(&mut self, quote: u8) -> Result<Vec<u8>, Trap> {
        let mut text = Vec::new();
        loop {
            self.take_while(&mut text, |byte| byte != quote)?;
            if self.byte_if(|_| true)?.is_none() {
                return Err(bad("bad input: a quote is never closed".into()));
            } else if self.byte_if(|byte| byte == quote)?.is_none() {
                text.retain(|byte| !b"\r\n".contains(byte));
                return Ok(text);
            }
            text.push(quote);
        }
    }

    fn take_while(&mut self, word: &mut Vec<u8>, is_wanted: impl Fn(u8) -> bool) -> Result<(), Trap> {
        while word.len() <= LONGEST_VALUE {
            match self.byte_if(&is_wanted)? {
                Some(byte) => word.push(byte),
                None => return Ok(()),
            }
        }
        Err(bad(format!("bad input: a value is longer than the limit of {LONGEST_VALUE} characters")))
    }

    /// The next byte, which is left to be read.
    pub fn peek(&mut self) -> Result<Option<u8>, Trap> {
        let buffer = self.stream.fill_buf().map_err(|error| bad(format!("the input cannot be read: {error}")))?;
        match (std::mem::take(&mut self.at_start), buffer) {
            (true, [0xEF, 0xBB, 0xBF, ..]) => {
                self.stream.consume(3);
                self.peek()
            }
            (true, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) => Err(bad("the input is UTF-16; save it as UTF-8".into())),
            _ => Ok(buffer.first().copied()),
        }
    }
}

fn ended() -> Trap {
    bad("end of input: the program reads more than it was given".into())
}

fn bad(message: String) -> Trap {
    Cause::Input.trap(message)
}
