//! The figures that a rewritten program is judged by. Problems store them by name, so none may change its meaning.

use do10_ir::{BinaryOp, Cfg, EntityRef, Expr, Instr, Program, Span, StmtId};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::lab::samples::{self, Sample, entry};
use crate::lab::subject::{Breach, Subject, path};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    Statements,
    Operations,
    Branches,
    Loads,
    Phis,
    Names,
    NotSingle,
    LoopStatements,
    LoopMultiplications,
    OperationsRun,
    StatementsRun,
}

impl Measure {
    pub fn noun(self) -> &'static str {
        match self {
            Measure::Statements => "statements",
            Measure::Operations => "operations",
            Measure::Branches => "conditional jumps",
            Measure::Loads => "loads",
            Measure::Phis => "phis",
            Measure::Names => "different names",
            Measure::NotSingle => "variables not in SSA form",
            Measure::LoopStatements => "statements in loops",
            Measure::LoopMultiplications => "multiplications in loops",
            Measure::OperationsRun => "operations executed",
            Measure::StatementsRun => "statements executed",
        }
    }

    /// What the noun leaves unsaid.
    pub fn note(self) -> Option<&'static str> {
        Some(match self {
            Measure::Statements => "A plain `goto` is not counted.",
            Measure::Operations => "An operation is an assignment that computes or loads something; a copy is none.",
            Measure::LoopStatements => "A statement counts once for each loop round it; a plain `goto` is not counted.",
            Measure::OperationsRun => "That is over a few fixed inputs. Copies and jumps are not operations.",
            Measure::StatementsRun => "That is over a few fixed inputs.",
            _ => return None,
        })
    }

    pub fn is_of_runs(self) -> bool {
        matches!(self, Measure::OperationsRun | Measure::StatementsRun)
    }

    pub fn of(self, program: &Program, samples: &[Sample]) -> u64 {
        let s = &Subject::of(program.clone());
        let count = |counts: fn(&Instr) -> bool| s.routine().instrs().filter(|instr| counts(instr)).count() as u64;
        match self {
            Measure::Statements => count(is_statement),
            Measure::Operations => count(is_operation),
            Measure::Branches => count(|instr| matches!(instr, Instr::Branch(_) | Instr::Switch(_))),
            Measure::Loads => count(|instr| matches!(instr, Instr::Assign { value, .. } if value.base().is_some())),
            Measure::Phis => count(Instr::is_phi),
            Measure::Names => s.routine().vars().keys().filter(|&var| s.mentions(var).next().is_some()).count() as u64,
            Measure::NotSingle => not_single(s).count() as u64,
            Measure::LoopStatements => in_loops(s, is_statement).iter().map(|(_, depth)| depth).sum(),
            Measure::LoopMultiplications => in_loops(s, multiplies).iter().map(|(_, depth)| depth).sum(),
            Measure::OperationsRun => operations_run(program, samples).iter().sum(),
            Measure::StatementsRun => samples::runs(program, samples).map(|run| run.executed).sum(),
        }
    }

    /// A statement that keeps the figure up, where one can be singled out.
    pub fn culprit(self, program: &Program) -> Option<(Span, String)> {
        let s = &Subject::of(program.clone());
        let (id, message) = match self {
            Measure::Phis => (s.stmts().find(|&id| s.instr(id).is_phi())?, "This phi is still there.".into()),
            Measure::NotSingle => {
                let Breach { var, at, assigns, .. } = not_single(s).min_by_key(|breach| s.cfg().position(breach.at))?;
                let fault = match assigns {
                    true => "is assigned a second time here",
                    false => "is read here, but some path gets here without passing its assignment",
                };
                (at, format!("`{}` {fault}.", s.name(var)))
            }
            Measure::LoopMultiplications => {
                (in_loops(s, multiplies).first()?.0, "This multiplication is still in a loop.".into())
            }
            _ => return None,
        };
        Some((s.routine()[id].span, message))
    }
}

/// For each sample, how many operations the run computes.
pub fn operations_run(program: &Program, samples: &[Sample]) -> Vec<u64> {
    let routine = entry(program);
    let cfg = Cfg::new(routine);
    let in_block = |block| cfg.stmts(block).iter().filter(|&&id| is_operation(&routine[id].instr)).count() as u64;
    let weights = cfg.nodes().map(in_block).collect_vec();
    samples::runs(program, samples)
        .map(|run| run.visits.iter().zip(&weights).map(|(visits, weight)| visits * weight).sum())
        .collect()
}

fn is_statement(instr: &Instr) -> bool {
    !matches!(instr, Instr::Goto(_) | Instr::Nop)
}

fn is_operation(instr: &Instr) -> bool {
    matches!(instr, Instr::Assign { value, .. } if !value.is_copy())
}

/// A shift or a power is a multiplication by another name.
fn multiplies(instr: &Instr) -> bool {
    matches!(instr, Instr::Assign { value: Expr::Binary(BinaryOp::Mul | BinaryOp::Shl | BinaryOp::Pow, ..), .. })
}

/// The statements of some kind that are in loops, each with how many. A cycle with two entries counts as a loop.
fn in_loops(s: &Subject, counts: fn(&Instr) -> bool) -> Vec<(StmtId, u64)> {
    let (cfg, loops) = (s.cfg(), s.facts().loops(s.routine()));
    let is_on_cycle = |block| path(cfg.succs(block), |block| cfg.succs(block), |other| other == block).is_some();
    let depths = cfg.nodes().map(|block| loops.depth(block).max(is_on_cycle(block).into()) as u64).collect_vec();
    let stmts = s.stmts().filter(|&id| counts(s.instr(id)));
    stmts.map(|id| (id, depths[cfg.block_of(id).index()])).filter(|&(_, depth)| depth > 0).collect()
}

/// One breach for each variable that has any.
fn not_single(s: &Subject) -> impl Iterator<Item = Breach> {
    s.breaches().into_iter().unique_by(|breach| breach.var)
}
