//! What `print` and `input` do.

use std::io::{self, BufRead, Write};

use super::code::{Kind, Output};
use super::failure::{Cause, Trap};
use super::format::{self, Field, Format, Writer};
use super::input::Reader;
use crate::{Dialect, Item, Value};

const MOST_GATHERED: u64 = 1 << 26;

/// The code and the message of a STOP.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Status {
    pub code: i64,
    pub message: String,
}

/// A run's input and output. The simulator's library uses them too.
pub struct Streams<'a> {
    input: Reader<'a>,
    output: &'a mut dyn Write,
    dialect: Dialect,
    /// The output statement that the next `print` continues.
    open: Option<Writer>,
    /// Whether a line in Bril's style has items on it.
    mid_line: bool,
    text: Vec<u8>,
    /// The letters that are waiting for the next text.
    gathered: Vec<u8>,
    /// What a STOP has said.
    pub status: Option<Status>,
    /// What is left of the limit on output.
    room: u64,
}

impl<'a> Streams<'a> {
    pub fn new(input: &'a mut dyn BufRead, output: &'a mut dyn Write, dialect: Dialect, room: u64) -> Streams<'a> {
        let (text, gathered) = (Vec::new(), Vec::new());
        Streams {
            input: Reader::new(input),
            output,
            dialect,
            open: None,
            mid_line: false,
            text,
            gathered,
            status: None,
            room,
        }
    }

    /// The input, once any prompt has been shown.
    pub fn input(&mut self) -> Result<&mut Reader<'a>, Trap> {
        self.output.flush().map_err(unwritable)?;
        Ok(&mut self.input)
    }

    #[inline]
    pub(super) fn print(&mut self, output: &'a Output, registers: &[u64]) -> Result<(), Trap> {
        let mut values = output.values.iter().map(|&register| registers[register as usize]);
        let mut next_value = || values.next().expect("one for each");
        if self.dialect != Dialect::Bril || output.print.format.is_some() || self.open.is_some() {
            let fields = output.print.items.iter().map(|item| match item {
                Item::Text(text) => Field::Text(text.as_bytes()),
                Item::Value(arg) => Field::Value(Kind::of(arg.ty).value(next_value()), arg.ty),
            });
            return self.print_as_fortran(output, fields);
        }
        for item in &output.print.items {
            if std::mem::replace(&mut self.mid_line, true) {
                self.text.push(b' ');
            }
            match item {
                Item::Text(text) => self.text.extend(text.as_bytes()),
                Item::Value(arg) if arg.ty.is_integer() => self.bril_integer(next_value() as i64),
                Item::Value(arg) => self.bril(Kind::of(arg.ty).value(next_value())).map_err(unwritable)?,
            }
        }
        if !output.print.continued {
            self.text.push(b'\n');
            self.mid_line = false;
        }
        self.send()
    }

    #[inline(never)]
    fn print_as_fortran<'f>(&mut self, output: &Output, fields: impl Iterator<Item = Field<'f>>) -> Result<(), Trap> {
        let gathered;
        let format = match output.print.format.as_deref() {
            Some(format::GATHER) => return self.gather(fields),
            Some(format::STATUS) => {
                self.status = Some(status(fields));
                return Ok(());
            }
            Some(format::GATHERED) if self.open.is_some() => Ok(None),
            Some(format::GATHERED) => {
                gathered = Format::parse(&String::from_utf8_lossy(&std::mem::take(&mut self.gathered)));
                gathered.as_ref().map(Some)
            }
            _ => output.format.as_ref().map(Result::as_ref).transpose(),
        };
        let format = format.map_err(|error| Cause::Format.trap(error.to_string()))?;
        self.open.get_or_insert_with(|| Writer::new(format));
        for field in fields {
            match field {
                Field::Text(last) if !self.gathered.is_empty() => {
                    let whole = [&std::mem::take(&mut self.gathered), last].concat();
                    self.write(|writer, text| writer.item(Field::Text(&whole), text))?;
                }
                _ => self.write(|writer, text| writer.item(field, text))?,
            }
        }
        if output.print.continued { self.send() } else { self.finish() }
    }

    fn gather<'f>(&mut self, fields: impl Iterator<Item = Field<'f>>) -> Result<(), Trap> {
        for field in fields {
            match field {
                Field::Text(text) => self.gathered.extend(text),
                Field::Value(letter, _) => self.gathered.push(letter.bits() as u8),
            }
        }
        if self.gathered.len() as u64 > self.room.min(MOST_GATHERED) { Err(too_much()) } else { Ok(()) }
    }

    /// Starts an output statement, which is list-directed if it has no format. It ends its last line if it `advances`.
    pub fn begin(&mut self, format: Option<&Format>, advances: bool) {
        self.open.insert(Writer::new(format)).keeps_line = !advances;
    }

    /// Adds an item to the output statement in progress.
    pub fn item(&mut self, field: Field) -> Result<(), Trap> {
        self.write(|writer, text| writer.item(field, text))?;
        self.send()
    }

    /// Writes bytes as they are.
    pub fn bytes(&mut self, bytes: &[u8]) -> Result<(), Trap> {
        self.text.extend(bytes);
        self.send()
    }

    /// Writes a line that is no part of any output statement.
    pub fn line(&mut self, line: &str) -> Result<(), Trap> {
        writeln!(self.text, "{line}").map_err(unwritable)?;
        self.send()
    }

    /// Ends the output statement in progress, if there is one.
    pub fn finish(&mut self) -> Result<(), Trap> {
        if self.open.is_some() {
            self.write(Writer::finish)?;
            self.open = None;
        }
        if std::mem::take(&mut self.mid_line) {
            self.text.push(b'\n');
        }
        self.send()
    }

    /// Lets the statement in progress, if there is one, add to the text within the limit on output.
    fn write(&mut self, action: impl FnOnce(&mut Writer, &mut Vec<u8>) -> Result<(), String>) -> Result<(), Trap> {
        let Some(writer) = &mut self.open else { return Ok(()) };
        writer.room = self.room;
        let done = action(writer, &mut self.text);
        self.room = writer.room;
        done.map_err(|problem| if self.room == 0 { too_much() } else { Cause::Format.trap(problem) })
    }

    #[inline]
    fn bril_integer(&mut self, n: i64) {
        self.text.extend(itoa::Buffer::new().format(n).as_bytes());
    }

    #[inline(never)]
    fn bril(&mut self, value: Value) -> io::Result<()> {
        let x = match value {
            Value::Real(x) => f64::from(x),
            Value::Double(x) => x,
            _ => return write!(self.text, "{}", value.plain()),
        };
        if x.is_infinite() {
            write!(self.text, "{}Infinity", if x < 0.0 { "-" } else { "" })
        } else if x != 0.0 && x.abs().log10().abs() >= 10.0 {
            write!(self.text, "{}", format!("{x:.17e}").replace('e', "e+").replace("+-", "-"))
        } else {
            write!(self.text, "{x:.17}")
        }
    }

    #[inline]
    fn send(&mut self) -> Result<(), Trap> {
        self.output.write_all(&self.text).map_err(unwritable)?;
        self.room = self.room.checked_sub(self.text.len() as u64).ok_or_else(too_much)?;
        self.text.clear();
        Ok(())
    }
}

fn status<'f>(fields: impl Iterator<Item = Field<'f>>) -> Status {
    let mut status = Status::default();
    for field in fields {
        match field {
            Field::Value(code, _) => status.code = code.bits() as i64,
            Field::Text(message) => status.message += &String::from_utf8_lossy(message),
        }
    }
    status
}

#[cold]
fn too_much() -> Trap {
    Cause::Output(io::ErrorKind::StorageFull).trap("the program prints more than the limit on output")
}

#[cold]
fn unwritable(error: io::Error) -> Trap {
    Cause::Output(error.kind()).trap(format!("the output cannot be written: {error}"))
}
