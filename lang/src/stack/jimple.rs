//! From stack code to three-address code, by Jimple's method, as in Soot.
//!
//! The stack's depth at an instruction is the same on every path to it. So a walk over the flow graph can name the
//! slots that each instruction reads and writes, and every slot becomes a variable.
//!
//! ```text
//! iload 1     stack1 = x1
//! iload 2     stack2 = x2
//! iadd        stack1 = stack1 + stack2
//! istore 1    x1 = stack1
//! ```

use do10_ir::{Instr, Label, Routine, RoutineKind, Span};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::frame::{Frame, Holder, Variables};
use super::instruction::{self, Instruction};
use super::listing::{Method, Word};
use super::signature::Signature;
use super::{Callees, Failure};
use crate::{Diagnostic, limits};

pub(super) struct Translator<'a> {
    pub routine: Routine,
    pub variables: Variables,
    pub frame: Frame,
    pub code: &'a [Instruction<'a>],
    method: &'a Method<'a>,
    /// The index of the instruction in hand.
    pub at: usize,
    /// For each instruction, what it has become. The walk does not meet them in order.
    pieces: Vec<Vec<Piece>>,
    places: FxHashMap<&'a str, usize>,
    /// The instructions that a jump names.
    joins: FxHashMap<usize, Join>,
    waiting: Vec<usize>,
}

enum Piece {
    Label(Label),
    Instr(Instr),
}

struct Join {
    label: Label,
    /// The frame that first came here, and the instruction that it came from.
    arrival: Option<(Frame, Span)>,
}

pub(super) fn translate(
    mut routine: Routine,
    method: &Method,
    signature: &Signature,
    callees: &Callees,
) -> Result<Routine, Failure> {
    let code: Vec<_> =
        method.code.iter().map(|line| instruction::decode(line, &method.class, callees)).try_collect()?;
    if let Some(table) = method.exception_table {
        return Err(Failure::outside(table, "catching an exception"));
    }
    if signature.params.len() > limits::JVM_SLOTS {
        return Err(Failure::wrong(method.span, format!("the limit is {} parameters", limits::JVM_SLOTS)));
    }
    let (mut variables, mut frame) = (Variables::default(), Frame::default());
    for (index, &ty) in signature.params.iter().enumerate() {
        routine.params.push(variables.get(Holder::Local(index), ty));
        frame.set_local(index, ty);
    }
    routine.returns = signature.returns;
    let pieces = code.iter().map(|_| Vec::new()).collect();
    let (places, joins, waiting) = (places(method)?, Default::default(), Vec::new());
    let mut translator =
        Translator { routine, variables, frame, code: &code, method, at: 0, pieces, places, joins, waiting };
    translator.walk()?;
    Ok(translator.finish())
}

fn places<'a>(method: &Method<'a>) -> Result<FxHashMap<&'a str, usize>, Failure> {
    match method.labels.iter().duplicates_by(|(label, _)| label.text).next() {
        Some((Word { text, span }, _)) => Err(Failure::wrong(*span, format!("the label `{text}` is defined twice"))),
        None => Ok(method.labels.iter().map(|&(label, at)| (label.text, at)).collect()),
    }
}

impl Translator<'_> {
    fn walk(&mut self) -> Result<(), Failure> {
        for target in self.code.iter().flat_map(Instruction::targets) {
            let place = self.place(target)?;
            self.joins.entry(place).or_insert_with(|| Join { label: self.routine.new_label(), arrival: None });
        }
        let mut next = self.fall_to(0)?;
        while let Some(at) = next.or_else(|| self.resume()) {
            self.at = at;
            let falls_through = self.instruction()?;
            next = if falls_through { self.fall_to(at + 1)? } else { None };
        }
        Ok(())
    }

    /// The instruction to carry straight on with, unless it is a join, which waits its turn.
    fn fall_to(&mut self, place: usize) -> Result<Option<usize>, Failure> {
        if place == self.code.len() || self.joins.contains_key(&place) {
            return self.arrive(place).map(|()| None);
        }
        Ok(Some(place))
    }

    fn resume(&mut self) -> Option<usize> {
        let place = self.waiting.pop()?;
        self.frame = self.joins[&place].arrival.clone()?.0;
        Some(place)
    }

    /// Takes the stack as it stands to a jump's target.
    pub(super) fn jump(&mut self, target: Word) -> Result<Label, Failure> {
        let place = self.place(target)?;
        self.arrive(place).map(|()| self.joins[&place].label)
    }

    fn arrive(&mut self, place: usize) -> Result<(), Failure> {
        let from = self.span();
        let Some(line) = self.method.code.get(place) else {
            return match self.routine.returns {
                Some(_) => Err(Failure::wrong(from, "the method ends after this without returning its value")),
                None => Ok(()),
            };
        };
        let join = self.joins.get_mut(&place).expect("a jump names it");
        match &join.arrival {
            None => {
                join.arrival = Some((self.frame.clone(), from));
                self.waiting.push(place);
            }
            Some((first, _)) if first.stack == self.frame.stack => {}
            Some((first, first_from)) => {
                let message = match (first.stack.len(), self.frame.stack.len()) {
                    (one, other) if one == other => "the stack holds different types on two ways into this join".into(),
                    (one, other) => {
                        format!("the stack's depth is {one} on one way into this join and {other} on another")
                    }
                };
                let brings = |frame: &Frame| format!("from here it holds {}", frame.describe_stack());
                let error = Diagnostic::error(line.span, message).label("the ways meet here");
                return Err(error.also(*first_from, brings(first)).also(from, brings(&self.frame)).into());
            }
        }
        Ok(())
    }

    /// A fragment cut from a longer listing may jump to an offset past its last.
    fn place(&self, Word { text, span }: Word) -> Result<usize, Failure> {
        if let Some(&place) = self.places.get(text) {
            return Ok(place);
        }
        if self.is_fragment()
            && let Some((last, _)) = self.method.labels.last()
            && let (Ok(last), Ok(wanted)) = (last.text.parse::<u32>(), text.parse::<u32>())
            && last < wanted
        {
            return Ok(self.code.len());
        }
        let error = Diagnostic::error(span, format!("there is no label `{text}`"));
        Err(error.did_you_mean(text, self.places.keys()).into())
    }

    fn finish(mut self) -> Routine {
        self.variables.declare(&mut self.routine);
        for (at, pieces) in self.pieces.into_iter().chain([Vec::new()]).enumerate() {
            if let Some(join) = self.joins.get(&at) {
                self.routine.place_label(join.label);
            }
            for piece in pieces {
                match piece {
                    Piece::Label(label) => self.routine.place_label(label),
                    Piece::Instr(instr) => _ = self.routine.push(instr, self.method.code[at].span),
                }
            }
        }
        self.routine
    }

    /// The constant that the instruction above pushed, if there is no other way here.
    pub(super) fn constant_on_top(&self) -> Option<i32> {
        match self.code[..self.at] {
            [.., Instruction::Const(value)] if !self.joins.contains_key(&self.at) => Some(value),
            _ => None,
        }
    }

    pub(super) fn is_fragment(&self) -> bool {
        self.routine.kind == RoutineKind::Fragment
    }

    pub(super) fn emit(&mut self, instr: Instr) {
        self.pieces[self.at].push(Piece::Instr(instr));
    }

    pub(super) fn emit_label(&mut self, label: Label) {
        self.pieces[self.at].push(Piece::Label(label));
    }

    pub(super) fn span(&self) -> Span {
        self.method.code[self.at].span
    }
}
