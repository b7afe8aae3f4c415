//! The sections that instructions and data are gathered in.

use do10_ir::Span;
use do10_ir::machine::{Assembled, Segment};
use rustc_hash::FxHashMap;

use super::expression::Expression;
use super::operands::Immediate;
use super::symbols::{SymbolId, Value};
use super::{Assembler, Read, Text};
use crate::{Diagnostic, limits};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Code,
    Constants,
    Variables,
    /// What is there for a debugger, which is dropped.
    Notes,
}

pub(super) struct Section {
    pub kind: Kind,
    pub code: Vec<(Assembled, Option<Immediate>)>,
    pub data: Segment,
    pub blanks: Vec<Blank>,
    /// Data among the instructions goes to a section of its own. The two are each other's twin.
    twin: Option<usize>,
}

/// Bytes of data whose value is not known until the labels have addresses.
pub(super) struct Blank {
    /// Which run of the segment's contents, and where in it.
    pub run: usize,
    pub bytes: std::ops::Range<usize>,
    pub value: Expression,
}

pub(super) struct Sections<'a> {
    pub all: Vec<Section>,
    named: FxHashMap<&'a str, usize>,
    pub current: usize,
    /// The labels that nothing has followed yet.
    pub fresh_labels: Vec<SymbolId>,
    instructions: usize,
    data_bytes: u64,
    given_bytes: u64,
}

impl Section {
    fn new(name: &str, kind: Kind) -> Section {
        let data = Segment { name: name.into(), is_writable: kind == Kind::Variables, ..Segment::default() };
        Section { kind, code: Vec::new(), data, blanks: Vec::new(), twin: None }
    }
}

impl<'a> Sections<'a> {
    pub(super) fn new() -> Sections<'a> {
        let (all, named) = (vec![Section::new(".text", Kind::Code)], [(".text", 0)].into_iter().collect());
        Sections { all, named, current: 0, fresh_labels: Vec::new(), instructions: 0, data_bytes: 0, given_bytes: 0 }
    }

    pub(super) fn kind(&self) -> Kind {
        self.all[self.current].kind
    }

    /// The value of `.`.
    pub(crate) fn here(&self) -> Value {
        let section = &self.all[self.current];
        Value { number: 4 * section.code.len() as i64 + section.data.size as i64, section: Some(self.current) }
    }

    /// Goes on with the section of this name, which is of this kind if it is new.
    pub(crate) fn switch(&mut self, name: Text<'a>, kind: Kind) -> Read {
        self.current = match self.named.get(name.text) {
            Some(&section) => section,
            None => self.add(name.text, kind, name.span)?,
        };
        self.named.insert(name.text, self.current);
        self.fresh_labels.clear();
        Ok(())
    }

    pub(crate) fn add(&mut self, name: &str, kind: Kind, span: Span) -> Read<usize> {
        if self.all.len() == limits::SECTIONS {
            return Err(too_much(span, "sections and `.comm` objects", limits::SECTIONS));
        }
        self.all.push(Section::new(name, kind));
        Ok(self.all.len() - 1)
    }

    /// Lengthens a section of data by so many zeros.
    pub(crate) fn reserve(&mut self, section: usize, size: u64, span: Span) -> Read {
        if size > limits::DATA_BYTES - self.data_bytes {
            return Err(too_much(span, "bytes of data", limits::DATA_BYTES));
        }
        self.data_bytes += size;
        self.all[section].data.size += size;
        Ok(())
    }

    /// Adds so many copies of some bytes to the current section.
    pub(crate) fn append(&mut self, bytes: &[u8], copies: u64, span: Span) -> Read {
        let (offset, size) = (self.here().number as u64, copies.saturating_mul(bytes.len() as u64));
        if size > limits::GIVEN_BYTES - self.given_bytes {
            return Err(too_much(span, "bytes of data that are given a value", limits::GIVEN_BYTES));
        }
        self.given_bytes += size;
        self.reserve(self.current, size, span)?;
        let contents = &mut self.all[self.current].data.contents;
        let bytes = bytes.iter().copied().cycle().take(size as usize);
        match contents.last_mut() {
            Some((start, run)) if *start + run.len() as u64 == offset => run.extend(bytes),
            _ => contents.push((offset, bytes.collect())),
        }
        Ok(())
    }

    pub(crate) fn append_value(&mut self, value: Expression, size: usize) -> Read {
        self.append(&[0; 8][..size], 1, value.span)?;
        let section = &mut self.all[self.current];
        let run = section.data.contents.len() - 1;
        let end = section.data.contents[run].1.len();
        section.blanks.push(Blank { run, bytes: end - size..end, value });
        Ok(())
    }
}

impl Assembler<'_> {
    pub(super) fn emit(&mut self, instruction: Assembled, immediate: Option<Immediate>) -> Read {
        if self.sections.kind() != Kind::Code {
            let section = &self.sections.all[self.sections.current];
            let Some(twin) = section.twin else {
                let message = format!("this instruction is in the section `{}`, which holds data", section.data.name);
                // One message will do for all that follow.
                self.sections.current = 0;
                return Err(Diagnostic::error(instruction.span, message).help("put `.text` above it"));
            };
            self.move_to(twin);
        }
        let sections = &mut self.sections;
        sections.instructions += 1;
        if sections.instructions > limits::INSTRUCTIONS {
            return Err(too_much(instruction.span, "instructions", limits::INSTRUCTIONS));
        }
        sections.fresh_labels.clear();
        sections.all[sections.current].code.push((instruction, immediate));
        Ok(())
    }

    /// Makes the current section one that can hold data.
    pub(super) fn begin_data(&mut self, directive: Text) -> Read {
        if self.sections.kind() == Kind::Code {
            if self.sections.fresh_labels.is_empty() {
                let error = directive.error("data among the instructions needs a label");
                return Err(error.help("the simulator cannot run an instruction that is given as a number"));
            }
            let code = self.sections.current;
            let twin = match self.sections.all[code].twin {
                Some(twin) => twin,
                None => self.sections.add(".text", Kind::Constants, directive.span)?,
            };
            self.sections.all[code].twin = Some(twin);
            self.sections.all[twin].twin = Some(code);
            self.move_to(twin);
        }
        self.sections.fresh_labels.clear();
        Ok(())
    }

    /// Labels go with what follows them.
    fn move_to(&mut self, section: usize) {
        self.sections.current = section;
        for &label in &self.sections.fresh_labels {
            self.symbols.all[label].value = Some(self.sections.here());
        }
    }
}

fn too_much(span: Span, what: &str, limit: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(span, format!("there are too many {what}: the limit is {limit}")).label("this passes the limit")
}
