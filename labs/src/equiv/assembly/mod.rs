//! Assembly as the other program.
//!
//! The search is the same, with the simulator in the interpreter's place. There each instruction is a [`Site`], and each
//! way out of a branch a block. Two questions get answers of their own: `unset` asks whether the assembly leans on a
//! register or the stack starting at zero, and `turns` whether a test that always went one way could hide anything.

pub(super) mod turns;
pub(super) mod unset;

use std::cell::Cell;
use std::io::{BufRead, Write};
use std::rc::Rc;

use do10_backend::riscv::simulator::harness::{self, Harness, Job, Partial, Rubbish, Unset};
use do10_backend::riscv::{simulator, support_in};
use do10_ir::machine::{Assembled, Image, Op};
use do10_ir::run::{Datum, Failure, Limits, Observer, Outcome, Site};
use do10_ir::{BinaryOp, EntityRef, Number, Program, Routine};
use do10_lang::{Diagnostic, Source};
use itertools::Itertools;

use super::runner::Runner;
use super::{OTHER, Obstacle, Statement};

/// A file of RISC-V assembly, linked with the variables of the program that it is to replace.
#[derive(Clone)]
pub struct Assembly {
    source: Source,
    pub(super) image: Image,
    /// For each instruction, whether it belongs to do10's own support for input and output, word for word.
    is_support: Vec<bool>,
}

/// The assembly of one pair, and how it stands in for that pair's original.
#[derive(Clone)]
pub(super) struct Answer<'p> {
    pub assembly: &'p Assembly,
    pub harness: Harness,
    /// Set once a run has changed data of the assembly's own, which a later call could find there.
    pub keeps_values: Rc<Cell<bool>>,
}

/// Makes the runs of an answer.
pub(super) struct Simulation<'p> {
    answer: &'p Answer<'p>,
    is_watched: bool,
    /// What the next run finds where nothing has a value.
    rubbish: Rubbish,
    /// What the last run read of that, and where.
    unset_reads: Vec<(Unset, usize)>,
    partial: Option<Partial>,
}

/// Whether the last run read or wrote only part of a number. That is right for small values, and no run may be able
/// to afford a large one.
pub(super) fn partial_access(runner: &mut Runner, answer: &Answer) -> Option<Obstacle> {
    let Partial { var, at, writes } = runner.simulation().partial?;
    let name = runner.pair.entry(OTHER)[var].name.to_string();
    Some(Obstacle::Partial { name, writes, statement: answer.assembly.statement(harness::site_of(at)) })
}

impl Assembly {
    pub fn read(source: Source, original: &Program) -> Result<Assembly, Vec<Diagnostic>> {
        let image = do10_lang::assemble_with(&source, &harness::loans(original))?;
        let support = support_in(&source.text);
        let is_support = image.code.iter().map(|it| support.iter().any(|part| part.contains(&it.span.range().start)));
        Ok(Assembly { is_support: is_support.collect(), source, image })
    }

    pub(super) fn has(&self, routine: &Routine) -> bool {
        harness::routine_address(routine, &self.image).is_some()
    }

    pub(super) fn is_support(&self, site: Site) -> bool {
        self.is_support[site.stmt.index()]
    }

    pub(super) fn statement(&self, site: Site) -> Statement {
        let span = self.image.code[site.stmt.index()].span;
        let text = self.source.text[span.range()].split_whitespace().join(" ");
        Statement { routine: None, number: Number::hidden(0), line: Some(self.source.line(span)), text, span }
    }

    /// The integers that it loads or compares with.
    pub(super) fn constants(&self) -> impl Iterator<Item = i64> {
        self.own().filter(|it| matches!(it.op, Op::Li | Op::Slti | Op::Sltiu | Op::Xori)).map(|it| it.imm)
    }

    /// Where its masks, shifts, divisors and narrow loads and stores start to matter. See [`period`](super::period).
    pub(super) fn boundaries(&self) -> impl Iterator<Item = i64> {
        let divides = self.own().any(|it| turns::divides(it.op));
        self.own().filter_map(move |it| match it.op {
            Op::Andi => BinaryOp::BitAnd.period(it.imm.into()),
            Op::Srai | Op::Sraiw | Op::Srli | Op::Srliw => BinaryOp::Shr.period(it.imm.into()),
            // A shift to the left keeps only the low bits, as in `sext.h`.
            Op::Slli => BinaryOp::Shr.period((64 - it.imm).into()),
            Op::Slliw => BinaryOp::Shr.period((32 - it.imm).into()),
            Op::Lb => Some(1 << 7),
            Op::Lbu | Op::Sb => Some(1 << 8),
            Op::Lh => Some(1 << 15),
            Op::Lhu | Op::Sh => Some(1 << 16),
            Op::Li if divides => BinaryOp::Div.period(it.imm.into()),
            _ => None,
        })
    }

    fn own(&self) -> impl Iterator<Item = &Assembled> {
        self.image.code.iter().zip(&self.is_support).filter(|(_, is_support)| !**is_support).map(|(it, _)| it)
    }

    /// A fault in do10's own support is put down to the call that led there.
    fn failure(&self, fault: simulator::Fault) -> Failure {
        let site = |span| self.image.code.iter().position(|it| it.span == span).map(harness::site_of);
        let mut sites = [fault.span].into_iter().chain(fault.calls).filter_map(site).filter(|&it| !self.is_support(it));
        let (site, callers) = (sites.next(), sites.collect());
        Failure { cause: fault.cause, message: fault.message, site, span: fault.span, callers }
    }
}

impl<'p> Simulation<'p> {
    pub(super) fn new(answer: &'p Answer<'p>, is_watched: bool) -> Simulation<'p> {
        Simulation { answer, is_watched, rubbish: Rubbish::NONE, unset_reads: Vec::new(), partial: None }
    }

    pub(super) fn run<'a>(
        &mut self,
        limits: Limits,
        given: &'a [Datum],
        input: &'a mut dyn BufRead,
        output: &'a mut dyn Write,
        observer: &'a mut dyn Observer,
    ) -> Outcome {
        let Answer { assembly, harness, keeps_values } = self.answer;
        let observer = Some(observer).filter(|_| self.is_watched);
        let simulated =
            harness.run(&assembly.image, Job { given, limits, input, output, observer, rubbish: self.rubbish });
        if simulated.own_stores.iter().any(|&at| !assembly.is_support[at]) {
            keeps_values.set(true);
        }
        (self.unset_reads, self.partial) = (simulated.unset_reads, simulated.partial);
        Outcome { executed: simulated.counts.instructions, end: simulated.end.map_err(|fault| assembly.failure(fault)) }
    }
}
