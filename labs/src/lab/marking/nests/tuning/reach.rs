//! Whether an answer might behave otherwise at a size that is too large to run.
//!
//! `min(n, 1000)` is `n` in every run. But its two sides come closer as `n` grows, and that shows.

use std::collections::BTreeMap;

use do10_ir::run::Site;
use do10_ir::{Bound, Program, Value};
use itertools::Itertools;

use super::reading::{Answer, arrays};
use super::runs::SIZE;
use crate::lab::marking::Feedback;
use crate::lab::marking::samples::entry;

/// What the runs saw of each place where a program compares two numbers, by the interpreter's number for it.
#[derive(Default)]
pub struct Comparisons(Vec<Option<Comparison>>);

struct Comparison {
    site: Site,
    is_of_reals: bool,
    /// Whether the left side has been less than the right, equal to it, and greater.
    seen: [bool; 3],
    /// At each size, how close the sides came.
    gaps: BTreeMap<i64, f64>,
}

impl Comparisons {
    pub fn note(&mut self, size: i64, probe: usize, site: Site, left: Value, right: Value) {
        let (difference, is_of_reals) = match (left, right) {
            (Value::Int(left), Value::Int(right)) => (left as f64 - right as f64, false),
            (Value::Real(left), Value::Real(right)) => (f64::from(left) - f64::from(right), true),
            (Value::Double(left), Value::Double(right)) => (left - right, true),
            _ => return,
        };
        if self.0.len() <= probe {
            self.0.resize_with(probe + 1, || None);
        }
        let it = self.0[probe].get_or_insert(Comparison { site, is_of_reals, seen: [false; 3], gaps: BTreeMap::new() });
        if !it.has_turned() {
            it.seen[usize::from(difference >= 0.0) + usize::from(difference > 0.0)] = true;
            let gap = it.gaps.entry(size).or_insert(f64::INFINITY);
            *gap = gap.min(difference.abs());
        }
    }

    fn all(&self) -> impl Iterator<Item = &Comparison> {
        self.0.iter().flatten()
    }

    /// A comparison whose sides have never met, but came closer at each of the last sizes.
    pub fn closing_in(&self) -> Option<Site> {
        let is_closing = |it: &&Comparison| {
            let last = it.gaps.values().rev().take(if it.is_of_reals { 12 } else { 2 }).collect_vec();
            last.len() > 1 && last.iter().tuple_windows().all(|(later, earlier)| later < earlier)
        };
        self.all()
            .filter(|it| it.seen == [true, false, false] || it.seen == [false, false, true])
            .find(is_closing)
            .map(|it| it.site)
    }

    /// Whether each comparison has come out every way, or else is of integers that get no closer as the size grows.
    pub fn are_settled(&self) -> bool {
        let keeps_away = |it: &Comparison| it.gaps.values().tuple_windows().all(|(earlier, later)| later >= earlier);
        self.all().all(|it| it.has_turned() || !it.is_of_reals && (it.seen[1] || keeps_away(it)))
    }
}

impl Comparison {
    fn has_turned(&self) -> bool {
        self.seen == [true; 3]
    }
}

/// What may go wrong past the largest size that was run.
pub fn untested(comparisons: &Comparisons, answer: &Answer, original: &Program, largest: i64) -> Option<Feedback> {
    let routine = entry(&answer.program);
    if let Some(site) = comparisons.closing_in() {
        let message = format!(
            "This would go another way once `{SIZE}` is over {largest}, which is too large to test. Use smaller \
             constants, or remove the test."
        );
        return Some(Feedback::new(answer.line(routine[site.stmt].span), message));
    }
    let is_too_long = |bound: &Bound| matches!(bound, Bound::Const(number) if number.abs() >= largest);
    let mut own = arrays(routine).filter(|it| entry(original).lookup(&it.name).is_none());
    let array =
        own.find(|it| it.dimensions().iter().flat_map(|it| it.upper.iter().chain([&it.lower])).any(is_too_long))?;
    let message = format!(
        "`{}` has a fixed size, and whether that is enough for every `{SIZE}` cannot be tested. Give its bounds in terms \
         of `{SIZE}`, or keep them below {largest}.",
        array.name
    );
    Some(Feedback::new(None, message))
}
