//! Whether an answer might behave otherwise at a size that is too large to run.
//!
//! `min(n, 1000)` is `n` in every run. But its two sides come closer as `n` grows, and that shows. Likewise
//! `n/90/90` is 0 in every run, although what it divides grows.

use std::collections::BTreeMap;

use do10_ir::run::{Datum, Site};
use do10_ir::{BinaryOp, Bound, EntityRef, Expr, Instr, Program, Routine, StmtId, Value, VarId};
use itertools::Itertools;

use super::reading::{Answer, arrays};
use super::runs::SIZE;
use crate::lab::marking::Feedback;
use crate::lab::marking::samples::entry;

/// Over this many sizes, nothing moves one way by chance.
const LAST_SIZES: usize = 12;

/// What the runs saw of a program's numbers.
#[derive(Default)]
pub(crate) struct Comparisons {
    /// Each place where it compares two, by the interpreter's number for that.
    probes: Vec<Option<Comparison>>,
    /// At each size, the largest magnitude of each variable.
    peaks: BTreeMap<i64, Vec<f64>>,
}

struct Comparison {
    site: Site,
    is_of_reals: bool,
    /// Whether the left side has been less than the right, equal to it, and greater.
    seen: [bool; 3],
    /// At each size, how close the sides came.
    gaps: BTreeMap<i64, f64>,
}

impl Comparisons {
    pub(crate) fn note(&mut self, size: i64, probe: usize, site: Site, left: Value, right: Value) {
        let (difference, is_of_reals) = match (left, right) {
            (Value::Int(left), Value::Int(right)) => (left as f64 - right as f64, false),
            (Value::Real(left), Value::Real(right)) => (f64::from(left) - f64::from(right), true),
            (Value::Double(left), Value::Double(right)) => (left - right, true),
            _ => return,
        };
        if self.probes.len() <= probe {
            self.probes.resize_with(probe + 1, || None);
        }
        let it =
            self.probes[probe].get_or_insert(Comparison { site, is_of_reals, seen: [false; 3], gaps: BTreeMap::new() });
        if !it.has_turned() {
            it.seen[usize::from(difference >= 0.0) + usize::from(difference > 0.0)] = true;
            let gap = it.gaps.entry(size).or_insert(f64::INFINITY);
            *gap = gap.min(difference.abs());
        }
    }

    pub(crate) fn note_value(&mut self, size: i64, datum: &Datum) {
        let magnitude = match datum.value {
            Value::Int(number) => (number as f64).abs(),
            Value::Real(number) => f64::from(number).abs(),
            Value::Double(number) => number.abs(),
            _ => return,
        };
        let (peaks, nth) = (self.peaks.entry(size).or_default(), datum.var.index());
        peaks.resize(peaks.len().max(nth + 1), 0.0);
        peaks[nth] = peaks[nth].max(magnitude);
    }

    fn all(&self) -> impl Iterator<Item = &Comparison> {
        self.probes.iter().flatten()
    }

    /// A statement that a larger size may change.
    pub(crate) fn closing_in(&self, program: &Program) -> Option<StmtId> {
        self.closing_comparison().map(|site| site.stmt).or_else(|| self.steady_rounding(entry(program)))
    }

    /// A rounded value that has stayed the same over the last sizes, while what it is rounded from has grown.
    fn steady_rounding(&self, routine: &Routine) -> Option<StmtId> {
        let last = |var: VarId| self.peaks.values().rev().take(LAST_SIZES).map(move |it| it.get(var.index()).copied());
        let grows = |var| last(var).tuple_windows().all(|(later, earlier)| later >= earlier) && !last(var).all_equal();
        roundings(routine).find(|&(_, from, to)| grows(from) && last(to).all_equal()).map(|(id, ..)| id)
    }

    /// A comparison whose sides have never met, but came closer at each of the last sizes.
    fn closing_comparison(&self) -> Option<Site> {
        let is_closing = |it: &&Comparison| {
            let last = it.gaps.values().rev().take(if it.is_of_reals { LAST_SIZES } else { 2 }).collect_vec();
            last.len() > 1 && last.iter().tuple_windows().all(|(later, earlier)| later < earlier)
        };
        self.all()
            .filter(|it| it.seen == [true, false, false] || it.seen == [false, false, true])
            .find(is_closing)
            .map(|it| it.site)
    }

    /// Whether each comparison has come out every way, or else is of integers that get no closer as the size grows.
    pub(crate) fn are_settled(&self) -> bool {
        let keeps_away = |it: &Comparison| it.gaps.values().tuple_windows().all(|(earlier, later)| later >= earlier);
        self.all().all(|it| it.has_turned() || !it.is_of_reals && (it.seen[1] || keeps_away(it)))
    }
}

impl Comparison {
    fn has_turned(&self) -> bool {
        self.seen == [true; 3]
    }
}

/// Each statement that divides, shifts or converts a variable to get an integer, with that variable and the result.
pub(crate) fn roundings(routine: &Routine) -> impl Iterator<Item = (StmtId, VarId, VarId)> {
    routine.stmts().filter_map(|id| {
        let Instr::Assign { dest, value } = routine[id].instr else { return None };
        let operand = match value {
            Expr::Binary(BinaryOp::Div | BinaryOp::Shr, operand, _) => operand.var()?,
            Expr::Unary(_, operand) => operand.var().filter(|&var| routine[var].ty.is_real())?,
            _ => return None,
        };
        routine[dest].ty.is_integer().then_some((id, operand, dest))
    })
}

/// What may go wrong past the largest size that was run.
pub(crate) fn untested(
    comparisons: &Comparisons,
    answer: &Answer,
    original: &Program,
    largest: i64,
) -> Option<Feedback> {
    let routine = entry(&answer.program);
    if let Some(id) = comparisons.closing_in(&answer.program) {
        let message = format!(
            "This may come out otherwise once `{SIZE}` is over {largest}, which is too large to test. Use smaller \
             constants."
        );
        return Some(Feedback::new(answer.line(routine[id].span), message));
    }
    let is_too_long = |bound: &Bound| matches!(bound, Bound::Const(number) if number.abs() >= largest);
    let mut own = arrays(routine).filter(|it| arrays(entry(original)).all(|theirs| theirs.name != it.name));
    let array =
        own.find(|it| it.dimensions().iter().flat_map(|it| it.upper.iter().chain([&it.lower])).any(is_too_long))?;
    let message = format!(
        "`{}` has a fixed size, and whether that is enough for every `{SIZE}` cannot be tested. Give its bounds in terms \
         of `{SIZE}`, or keep them below {largest}.",
        array.name
    );
    Some(Feedback::new(None, message))
}
