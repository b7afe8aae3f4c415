//! Whether the trip that reads an element of an array statement's target can come after the trip that assigns it.
//!
//! Each pair of subscripts is tested by itself, as `a * i + b` against `c * j + d`.

use do10_ir::arith::gcd;
use do10_ir::{BinaryOp, UnaryOp};
use itertools::Itertools;

use crate::fortran::check::build::int;
use crate::fortran::check::shapes::MAX_RANK;
use crate::fortran::typed::{Action, Designator, Expr, Primary};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Dependence {
    /// No trip assigns what is read, as the subscripts lie in different ranges or fail the GCD test.
    Apart,
    /// Only the trip that reads an element can be the one that assigns it.
    SameTrip,
    /// The loop along this dimension must run forwards, or backwards, so that the read comes first.
    Forwards(usize),
    Backwards(usize),
    Unknown,
}

/// `shape` gives the number of trips along each [`Primary::Index`]. The last is that of the outermost loop.
pub(crate) fn between(target: &Designator, read: &Designator, shape: &[Expr]) -> Dependence {
    if target.var != read.var || read.subscripts.is_empty() {
        return Dependence::Unknown;
    }
    // How many trips after the assignment the read comes, along each dimension.
    let mut distances = vec![None; shape.len()];
    for (ours, theirs) in target.subscripts.iter().zip(&read.subscripts) {
        match (Linear::of(ours), Linear::of(theirs)) {
            (Some(ours), Some(theirs)) if ours.misses(&theirs, shape) => return Dependence::Apart,
            (Some(ours), Some(theirs)) => {
                if let (&[(nth, stride)], Some(gap)) = (&ours.indices()[..], ours.minus(&theirs).constant()) {
                    distances[nth] = Some(gap / stride);
                }
            }
            // A target never names one element twice, so equal subscripts mean the same trip.
            _ if ours == theirs
                && let Some(nth) = own_index(ours, target) =>
            {
                distances[nth] = Some(0)
            }
            _ => {}
        }
    }
    for (nth, distance) in distances.into_iter().enumerate().rev() {
        match distance {
            Some(0) => {}
            Some(..0) => return Dependence::Forwards(nth),
            Some(_) => return Dependence::Backwards(nth),
            None => return Dependence::Unknown,
        }
    }
    Dependence::SameTrip
}

/// The one index that a subscript names, if no other of the target's names it.
fn own_index(subscript: &Expr, target: &Designator) -> Option<usize> {
    let names = |subscript: &Expr, nth| subscript.clone().has(|first| *first == Primary::Index(nth));
    let nth = (0..MAX_RANK).filter(|&nth| names(subscript, nth)).exactly_one().ok()?;
    target.subscripts.iter().filter(|other| names(other, nth)).exactly_one().ok().map(|_| nth)
}

/// `(k + 4) - k + 1` is 5.
pub(crate) fn folded(expr: Expr) -> Expr {
    Linear::of(&expr).and_then(|linear| linear.constant()).map_or(expr, int)
}

/// A constant, plus multiples of indices and of scalars.
#[derive(Clone)]
struct Linear {
    offset: i64,
    terms: Vec<(Primary, i64)>,
}

impl Linear {
    fn of(expr: &Expr) -> Option<Linear> {
        let number = |offset| Linear { offset, terms: Vec::new() };
        let mut sum = match &expr.first {
            _ if let Some(n) = expr.integer() => return Some(number(n)),
            first if let Some(n) = first.integer() => number(n),
            Primary::Designator(place) if !place.subscripts.is_empty() => return None,
            first @ (Primary::Designator(_) | Primary::Bound(_) | Primary::Index(_)) => {
                Linear { offset: 0, terms: vec![(first.clone(), 1)] }
            }
            _ => return None,
        };
        for step in &expr.steps {
            sum = match &step.action {
                _ if !step.ty.is_integer() => return None,
                Action::Unary(UnaryOp::Neg) => number(0).minus(&sum),
                Action::Binary(BinaryOp::Add, right) => sum.plus(&Linear::of(right)?, 1),
                Action::Binary(BinaryOp::Sub, right) => sum.minus(&Linear::of(right)?),
                Action::Binary(BinaryOp::Mul, right) => match (sum.constant(), Linear::of(right)?) {
                    (Some(factor), right) => number(0).plus(&right, factor),
                    (None, right) => number(0).plus(&sum, right.constant()?),
                },
                _ => return None,
            };
        }
        Some(sum)
    }

    /// `self + factor * other`
    fn plus(&self, other: &Linear, factor: i64) -> Linear {
        let mut sum = self.clone();
        sum.offset = sum.offset.wrapping_add(other.offset.wrapping_mul(factor));
        for (term, count) in &other.terms {
            match sum.terms.iter_mut().find(|(known, _)| known == term) {
                Some((_, known)) => *known = known.wrapping_add(count.wrapping_mul(factor)),
                None => sum.terms.push((term.clone(), count.wrapping_mul(factor))),
            }
        }
        sum.terms.retain(|&(_, count)| count != 0);
        sum
    }

    fn minus(&self, other: &Linear) -> Linear {
        self.plus(other, -1)
    }

    fn constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.offset).filter(|&n| n != i64::MIN)
    }

    /// Each index that it names, with its stride.
    fn indices(&self) -> Vec<(usize, i64)> {
        let index =
            |(term, stride): &(Primary, i64)| if let Primary::Index(nth) = term { Some((*nth, *stride)) } else { None };
        self.terms.iter().filter_map(index).collect()
    }

    fn without_indices(&self) -> Linear {
        let mut rest = self.clone();
        rest.terms.retain(|(term, _)| !matches!(term, Primary::Index(_)));
        rest
    }

    /// Whether the two differ, whichever trip each is taken on.
    fn misses(&self, other: &Linear, shape: &[Expr]) -> bool {
        let strides = self.indices().into_iter().chain(other.indices());
        let divisor = strides.fold(0, |divisor, (_, stride)| gcd(divisor, stride.unsigned_abs()));
        let gap = self.without_indices().minus(&other.without_indices()).constant();
        let is_below = |low: &Linear, high: &Linear| {
            let ends = low.extreme(true, shape).zip(high.extreme(false, shape));
            ends.and_then(|(top, bottom)| bottom.minus(&top).constant()).is_some_and(|room| room > 0)
        };
        gap.is_some_and(|gap| !gap.unsigned_abs().is_multiple_of(divisor))
            || is_below(self, other)
            || is_below(other, self)
    }

    /// Its greatest value on any trip, or its least.
    fn extreme(&self, is_greatest: bool, shape: &[Expr]) -> Option<Linear> {
        let mut value = self.without_indices();
        for (nth, stride) in self.indices() {
            let first = Linear { offset: 1, terms: Vec::new() };
            let trip = if (stride > 0) == is_greatest { Linear::of(shape.get(nth)?)? } else { first };
            value = value.plus(&trip, stride);
        }
        value.indices().is_empty().then_some(value)
    }
}
