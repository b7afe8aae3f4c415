//! Lays the items of one output statement out in lines.

use super::real::{Real, right_aligned};
use super::{Descriptor, Edit, Format, Kind};
use crate::{Type, Value};

/// The longest line that a format may build up. Finished lines do not count.
const LONGEST_LINE: usize = 1 << 26;

#[derive(Clone, Copy)]
pub enum Field<'a> {
    Value(Value, Type),
    Text(&'a [u8]),
}

/// One output statement in progress. Its items may come from several `print`s, as those of an implied DO do.
#[derive(Default)]
pub(crate) struct Writer {
    /// `None` is list-directed.
    format: Option<Format>,
    next: usize,
    /// How often the descriptor at `next` has been used.
    used: u32,
    /// Where each open group starts, and how many more times it runs.
    groups: Vec<(usize, u32)>,
    /// Whether an item was written since the format last went back without limit.
    progressed: bool,
    line: Vec<u8>,
    column: usize,
    scale: i32,
    plus: bool,
    after_text: bool,
    pub keeps_line: bool,
    /// How many more edits it may carry out, and how much longer its line may grow.
    pub room: u64,
}

impl Writer {
    pub(crate) fn new(format: Option<&Format>) -> Writer {
        Writer { format: format.cloned(), room: u64::MAX, ..Writer::default() }
    }

    /// Writes an item. Lines that are finished go to `out`.
    pub(crate) fn item(&mut self, field: Field, out: &mut Vec<u8>) -> Result<(), String> {
        let mut buffer = [0; 4];
        let field = match field {
            Field::Value(Value::Char(c), _) => Field::Text(c.encode_utf8(&mut buffer).as_bytes()),
            field => field,
        };
        let Some(format) = self.format.clone() else {
            self.listed(field, out);
            return Ok(());
        };
        let descriptor = self.advance(&format, true, out)?.expect("it goes on until it finds a descriptor");
        self.progressed = true;
        let text = self.edited(field, descriptor)?;
        self.put(&text)
    }

    pub(crate) fn finish(&mut self, out: &mut Vec<u8>) -> Result<(), String> {
        if let Some(format) = self.format.clone() {
            self.advance(&format, false, out)?;
        }
        if self.keeps_line {
            self.put(&[])?;
            out.append(&mut self.line);
        } else {
            self.end_line(out);
        }
        Ok(())
    }

    /// A blank starts the line and parts the items, except two texts.
    fn listed(&mut self, field: Field, out: &mut Vec<u8>) {
        let is_text = matches!(field, Field::Text(_));
        if !(is_text && self.after_text) {
            out.push(b' ');
        }
        self.after_text = is_text;
        match field {
            Field::Text(text) => out.extend_from_slice(text),
            Field::Value(Value::Int(n), ty) => {
                let (mut buffer, width) = (itoa::Buffer::new(), if ty == Type::Integer { 11_usize } else { 20 });
                let digits = buffer.format(n).as_bytes();
                out.resize(out.len() + width.saturating_sub(digits.len()), b' ');
                out.extend_from_slice(digits);
            }
            Field::Value(value, _) => {
                out.extend(self.real(value).map_or_else(|| truth(value).into(), Real::listed).as_bytes())
            }
        }
    }

    /// Carries out edits up to the next that needs an item.
    fn advance(&mut self, format: &Format, more: bool, out: &mut Vec<u8>) -> Result<Option<Descriptor>, String> {
        loop {
            self.spend(1)?;
            let edit = format.edits.get(self.next);
            self.next += 1;
            match edit {
                None | Some(Edit::Data { .. } | Edit::StopIfDone) if !more => return Ok(None),
                None => {
                    self.require_progress()?;
                    self.end_line(out);
                    self.next = format.reversion;
                }
                Some(&Edit::Data { repeat, descriptor }) => {
                    self.used = (self.used + 1) % repeat;
                    self.next -= usize::from(self.used > 0);
                    return Ok(Some(descriptor));
                }
                Some(&Edit::Open { repeat }) => self.groups.push((self.next, repeat)),
                Some(Edit::Close) => match self.groups.pop().expect("the parser matched the brackets") {
                    (_, 1) => {}
                    (start, u32::MAX) => {
                        self.require_progress()?;
                        self.groups.push((start, u32::MAX));
                        self.next = start;
                    }
                    (start, left) => {
                        self.groups.push((start, left - 1));
                        self.next = start;
                    }
                },
                Some(Edit::Text(text)) => self.put(text)?,
                // gfortran goes no further left than the number of blanks that it still owes.
                Some(&Edit::Column(column)) => self.column = column.max(self.column.saturating_sub(self.line.len())),
                Some(&Edit::Skip(by)) => self.column = self.column.saturating_add_signed(by),
                Some(&Edit::NewLines(count)) => {
                    self.spend(count as usize)?;
                    (0..count).for_each(|_| self.end_line(out));
                }
                Some(&Edit::Scale(scale)) => self.scale = scale,
                Some(&Edit::PlusSigns(plus)) => self.plus = plus,
                Some(Edit::NoNewLine) => self.keeps_line = true,
                Some(Edit::StopIfDone) => {}
            }
            if out.len() > LONGEST_LINE {
                return Err(too_long());
            }
        }
    }

    fn spend(&mut self, amount: usize) -> Result<(), String> {
        self.room = self.room.saturating_sub(amount as u64);
        if self.room == 0 { Err("there is no room for more output".into()) } else { Ok(()) }
    }

    fn require_progress(&mut self) -> Result<(), String> {
        match std::mem::take(&mut self.progressed) {
            true => Ok(()),
            false => Err("the format has no descriptor, such as I5 or F8.2, for this item".into()),
        }
    }

    fn edited(&self, field: Field, descriptor: Descriptor) -> Result<Vec<u8>, String> {
        let Descriptor { kind, width, digits, .. } = descriptor;
        let text = match (field, kind) {
            (Field::Text(text), Kind::A | Kind::G) => return Ok(characters(text, width)),
            // Before CHARACTER, programs kept their text in numbers.
            (Field::Value(value, ty), Kind::A) => {
                return Ok(characters(&value.bits().to_le_bytes()[..ty.size() as usize], width));
            }
            (Field::Value(Value::Int(n), _), Kind::I) => self.integer(n, width, digits.unwrap_or(1)),
            (Field::Value(value, ty), Kind::B | Kind::O | Kind::Z) => {
                let (bits, least) = (value.bits() & (u64::MAX >> (64 - 8 * ty.size())), digits.unwrap_or(1));
                let text = match kind {
                    _ if bits == 0 && least == 0 => " ".into(),
                    Kind::B => format!("{bits:0least$b}"),
                    Kind::O => format!("{bits:0least$o}"),
                    _ => format!("{bits:0least$X}"),
                };
                right_aligned(text, width)
            }
            (Field::Value(Value::Int(n), _), Kind::G) => self.integer(n, width, 1),
            (Field::Value(value @ Value::Logical(_), _), Kind::L | Kind::G) => format!("{:>width$}", truth(value)),
            (Field::Value(value, ty), _) => match self.real(value) {
                Some(real) if !matches!(kind, Kind::I | Kind::L) => real.edited(descriptor)?,
                _ => return Err(format!("the format's {kind:?} descriptor cannot write {value}, which is {ty}")),
            },
            (Field::Text(_), _) => return Err(format!("the format's {kind:?} descriptor cannot write text; A does")),
        };
        Ok(text.into_bytes())
    }

    fn integer(&self, n: i64, width: usize, least: usize) -> String {
        let text = match n {
            0 if least == 0 => " ".into(),
            ..0 => format!("-{:0least$}", n.unsigned_abs()),
            _ => format!("{}{n:0least$}", if self.plus { "+" } else { "" }),
        };
        right_aligned(text, width)
    }

    fn real(&self, value: Value) -> Option<Real> {
        let (value, single) = match value {
            Value::Real(x) => (x.into(), true),
            Value::Double(x) => (x, false),
            _ => return None,
        };
        Some(Real { value, single, scale: self.scale, plus: self.plus })
    }

    /// Columns that were skipped become blanks only when something is written after them.
    fn put(&mut self, text: &[u8]) -> Result<(), String> {
        let end = self.column.saturating_add(text.len());
        if end > LONGEST_LINE {
            return Err(too_long());
        }
        self.spend(text.len().max(end.saturating_sub(self.line.len())))?;
        self.line.resize(self.line.len().max(end), b' ');
        self.line[self.column..end].copy_from_slice(text);
        self.column = end;
        Ok(())
    }

    fn end_line(&mut self, out: &mut Vec<u8>) {
        out.append(&mut self.line);
        out.push(b'\n');
        self.column = 0;
    }
}

fn characters(text: &[u8], width: usize) -> Vec<u8> {
    let width = if width == 0 { text.len() } else { width };
    let mut field = vec![b' '; width.saturating_sub(text.len())];
    field.extend(text.iter().take(width));
    field
}

fn truth(value: Value) -> &'static str {
    if value == Value::Logical(true) { "T" } else { "F" }
}

fn too_long() -> String {
    format!("the format writes more at once than the limit of {} MB", LONGEST_LINE >> 20)
}
