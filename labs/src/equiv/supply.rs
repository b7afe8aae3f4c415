//! The values that a trial comes to, as the two runs ask for them.

use do10_ir::run::{Datum, Selector};
use do10_ir::{Type, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::pair::{Filling, Pair};
use super::trial::{Constants, Key, Trial, magnitude};

const LONGEST_MEASURED: i64 = 1000;

pub(crate) struct Supply {
    pub constants: Constants,
    /// An element that both programs touched is here twice.
    pub touched: Vec<Touch>,
    /// How many of those the original's run accounts for.
    pub by_original: usize,
    /// What the original read, laid out as it read it.
    pub stdin: String,
    reads: u32,
    /// Whether the input has been ended, for a program that can tell.
    pub has_ended: bool,
}

#[derive(Clone)]
pub(crate) struct Touch {
    pub key: Key,
    place: Selector,
    pub ty: Type,
    pub value: Value,
}

impl Supply {
    pub(super) fn new(pair: &Pair) -> Supply {
        Supply {
            constants: Constants::of(pair),
            touched: Vec::new(),
            by_original: 0,
            stdin: String::new(),
            reads: 0,
            has_ended: false,
        }
    }

    /// Makes up the values that must be in place before a run.
    pub(crate) fn start(&mut self, pair: &Pair, trial: &Trial) {
        self.touched.clear();
        self.stdin.clear();
        (self.reads, self.has_ended) = (0, false);
        for (slot, n) in pair.slots.iter().zip(0..) {
            match slot.filling {
                Filling::Lazy => {}
                Filling::Scalar => _ = self.take(trial, Key::Scalar(n), Selector::Whole, slot.ty),
                Filling::Measured => {
                    let length = magnitude(self.take(trial, Key::Length(n), Selector::Whole, Type::Integer)) as i64;
                    for nth in 0..length.abs() % LONGEST_MEASURED {
                        self.take(trial, Key::Element(n, nth), Selector::Nth(nth as u32), slot.ty);
                    }
                }
            }
        }
    }

    /// Notes that the original's run is over. Where it matters, this adds to the input what is meant for the caller, on
    /// the same line and on the next, and says how many values that is.
    pub(crate) fn finish(&mut self, pair: &Pair) -> usize {
        self.by_original = self.touched.len();
        let spare = match self.stdin.is_empty() || self.stdin.ends_with('\n') {
            _ if !pair.compares_unread || self.has_ended => "",
            true => "1\n",
            false => " 1\n1\n",
        };
        self.stdin += spare;
        spare.split_whitespace().count()
    }

    pub(crate) fn take(&mut self, trial: &Trial, key: Key, place: Selector, ty: Type) -> Value {
        let value = trial.value(key, ty, &self.constants);
        self.touched.push(Touch { key, place, ty, value });
        value
    }

    /// The next value of standard input.
    pub(super) fn read(&mut self, trial: &Trial, ty: Type) -> Value {
        let value = self.take(trial, Key::Read(self.reads), Selector::Whole, ty);
        self.reads += 1;
        let gap = if self.stdin.is_empty() || self.stdin.ends_with('\n') { "" } else { " " };
        self.stdin += &format!("{gap}{}", value.plain());
        value
    }

    /// Ends the input before about one READ in four, so that a loop that reads it all comes to an end.
    pub(crate) fn perhaps_end(&mut self, trial: &Trial) {
        let drawn = self.take(trial, Key::Read(self.reads), Selector::Whole, Type::Integer);
        self.has_ended |= drawn.bits().wrapping_add(self.reads.into()).is_multiple_of(4);
        self.reads += 1;
    }

    pub(crate) fn end_line(&mut self, trial: &Trial) {
        self.stdin += if trial.has_spare_input { " 1\n" } else { "\n" };
    }

    /// Each value once, in order of its key, and so with the scalars first.
    pub(crate) fn values(&self) -> Vec<Touch> {
        self.touched.iter().cloned().sorted_by_key(|touch| touch.key).dedup_by(|a, b| a.key == b.key).collect()
    }
}

/// What one side is given before its run, with or without the elements that a watched run asks for.
pub(super) fn given(values: &[Touch], pair: &Pair, side: usize, lazy_too: bool) -> Vec<Datum> {
    let datum = |touch: &Touch| {
        let (Key::Scalar(slot) | Key::Element(slot, _)) = touch.key else { return None };
        let slot = pair.slots.get(slot as usize)?;
        let var = slot.vars[side].filter(|_| lazy_too || slot.filling != Filling::Lazy)?;
        Some(Datum { var, place: touch.place.clone(), value: touch.value })
    };
    values.iter().filter_map(datum).collect()
}

/// The values as a trial fixes them.
pub(crate) fn fixed(values: &[Touch]) -> FxHashMap<Key, Value> {
    values.iter().map(|touch| (touch.key, touch.value)).collect()
}
