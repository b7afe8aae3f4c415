//! An input for both programs.
//!
//! A run may touch any element of an array and read any number of values, so a trial is a rule: a few values are
//! fixed, and the rest are drawn from a seed, in a style, as the run asks for them.

use std::hash::{Hash, Hasher};

use do10_ir::{Instr, Operand, Type, Value};
use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::pair::Pair;
use super::{OTHER, instrs};

/// One value of an input. The numbers are slots of the pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Key {
    Scalar(u32),
    Length(u32),
    /// The `n`th value that the original reads.
    Read(u32),
    /// By offset.
    Element(u32, i64),
}

#[derive(Clone, Default)]
pub(super) struct Trial {
    pub fixed: FxHashMap<Key, Value>,
    /// Stands for every element and READ of its type that is not fixed.
    pub filler: Option<Value>,
    /// Each line of input ends with a value that READ should drop.
    pub has_spare_input: bool,
    pub seed: u64,
    pub scalars: Style,
    pub elements: Style,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Style {
    #[default]
    Zero,
    /// So few values that many are equal.
    Tiny,
    /// Safe as subscripts, bounds and divisors.
    Positive,
    Small,
    Medium,
    /// Bounds of long loops.
    Long,
    /// Small multiples of four, for byte offsets.
    Aligned,
    /// At and next to the constants of the programs.
    Constants,
    /// At the edges of the type.
    Extreme,
    /// Mostly small, and now and then in any other style.
    Mixed,
    Ascending,
    Descending,
}

impl Style {
    /// Each as often as it deserves to be chosen.
    const SCALARS: &[Style] = {
        use Style::*;
        &[Tiny, Positive, Positive, Small, Small, Small, Medium, Long, Aligned, Constants, Extreme, Mixed, Mixed, Mixed]
    };
    const ELEMENTS: &[Style] = {
        use Style::*;
        &[Zero, Tiny, Positive, Small, Small, Medium, Medium, Medium, Constants, Mixed, Mixed, Ascending, Descending]
    };

    pub(crate) fn any(rng: &mut Rng) -> Style {
        pick(rng, Style::SCALARS)
    }
}

impl Trial {
    pub(crate) fn styled(seed: u64, scalars: Style, elements: Style) -> Trial {
        Trial { fixed: FxHashMap::default(), filler: None, has_spare_input: seed % 4 == 3, seed, scalars, elements }
    }

    pub(super) fn random(rng: &mut Rng) -> Trial {
        Trial::styled(rng.u64(..), Style::any(rng), pick(rng, Style::ELEMENTS))
    }

    pub(crate) fn with(&self, key: Key, value: Value) -> Trial {
        let mut trial = self.clone();
        trial.fixed.insert(key, value);
        trial
    }

    pub(crate) fn value(&self, key: Key, ty: Type, constants: &Constants) -> Value {
        // What a READ takes can change type when an earlier value changes the path.
        let filler = self.filler.as_ref().filter(|_| matches!(key, Key::Element(..) | Key::Read(_)));
        if let Some(&value) =
            self.fixed.get(&key).or(filler).filter(|value| value.ty() == ty.widened() && value.fits(ty))
        {
            return value;
        }
        let (style, position) = match key {
            Key::Element(_, offset) => (self.elements, offset % 1_000_000),
            _ => (self.scalars, 0),
        };
        constants.draw(&mut Rng::with_seed(digest(&(self.seed, key))), style, ty, position)
    }
}

/// The constants that the two programs mention.
pub(crate) struct Constants(Vec<Value>);

impl Constants {
    pub(super) fn of(pair: &Pair) -> Constants {
        let mut found = vec![Value::Int(0)];
        for instr in pair.programs.iter().flat_map(|program| instrs(program)) {
            instr.each_operand(|operand| found.extend(Operand::constant(operand)));
            if let Instr::Switch(switch) = instr {
                found.extend(switch.cases.iter().flat_map(|case| [case.low, case.high]).map(Value::Int));
            }
        }
        found.extend(pair.assembly(OTHER).iter().flat_map(|assembly| assembly.constants()).map(Value::Int));
        Constants(found.into_iter().unique().collect())
    }

    /// What a loop's test may have been multiplied by.
    pub(crate) fn factors(&self) -> Vec<i64> {
        let sizes = self.0.iter().filter_map(|&value| if let Value::Int(n) = value { n.checked_abs() } else { None });
        sizes.chain([1]).filter(|&n| n > 0).sorted().dedup().take(64).flat_map(|n| [n, -n]).collect()
    }

    pub(crate) fn draw(&self, rng: &mut Rng, style: Style, ty: Type, position: i64) -> Value {
        let n = match style {
            Style::Zero => return Value::zero(ty),
            _ if ty.is_logical() => return Value::Logical(rng.bool()),
            Style::Tiny => rng.i64(0..=2),
            Style::Positive => rng.i64(1..=6),
            Style::Small => rng.i64(-4..=10),
            Style::Medium => rng.i64(-100..=100),
            Style::Long => rng.i64(10..=130),
            Style::Aligned => 4 * rng.i64(0..=6),
            Style::Ascending => 3 * position + rng.i64(0..3),
            Style::Descending => 500 - 3 * position - rng.i64(0..3),
            Style::Constants => {
                let constant = converted(pick(rng, &self.0), ty);
                return if rng.bool() { constant } else { neighbour(constant, rng.bool(), ty) };
            }
            Style::Extreme => return extreme(rng, ty),
            Style::Mixed => {
                let style = if rng.u8(..3) == 0 { Style::any(rng) } else { Style::Small };
                return self.draw(rng, style, ty, position);
            }
        };
        // Whole numbers would hide every rounding error.
        let fraction = if ty.is_real() && style != Style::Tiny && rng.u8(..4) > 0 { rng.f64() } else { 0.0 };
        converted(Value::Double(n as f64 + fraction), ty)
    }
}

fn extreme(rng: &mut Rng, ty: Type) -> Value {
    let negative = rng.bool();
    if ty.is_real() {
        let (least, most) = match ty {
            Type::Real => (f32::MIN_POSITIVE.into(), f32::MAX.into()),
            _ => (f64::MIN_POSITIVE, f64::MAX),
        };
        let sizes = [0.0, 0.0, 0.1, 1e-9, 1e-30, least, 16_777_216.0, 1e10, 1e20, most, f64::INFINITY, f64::NAN];
        let size = pick(rng, &sizes);
        return converted(Value::Double(if negative && !size.is_nan() { -size } else { size }), ty);
    }
    let bits = if ty == Type::Integer8 && rng.bool() { 63 } else { 31 };
    let size = match rng.u8(..4) {
        0 => 1_i128 << bits,
        1 => 1 << rng.u32(..bits),
        _ => (rng.u64(..) >> (64 - rng.u32(1..=bits))).into(),
    };
    let n = if negative { -size } else { size } + rng.i128(-1..=1);
    converted(Value::Int(n.clamp(i64::MIN.into(), i64::MAX.into()) as i64), ty)
}

/// The nearest value of a type.
pub(crate) fn converted(value: Value, ty: Type) -> Value {
    let n = if let Value::Int(n) = value { n } else { magnitude(value) as i64 };
    match ty {
        Type::Integer => Value::Int(n.clamp(i32::MIN.into(), i32::MAX.into())),
        Type::Integer8 | Type::Address { .. } => Value::Int(n),
        Type::Real => Value::Real(magnitude(value) as f32),
        Type::Double => Value::Double(magnitude(value)),
        Type::Logical | Type::Logical8 => Value::Logical(n != 0),
        // One that can be typed as an argument or as input.
        Type::Char => Value::Char(match char::from(n.rem_euclid(128) as u8) {
            c if c.is_ascii_graphic() && c != ',' && c != '/' => c,
            c => char::from(b'a' + c as u8 % 26),
        }),
    }
}

pub(crate) fn magnitude(value: Value) -> f64 {
    match value {
        Value::Int(n) => n as f64,
        Value::Real(x) => x.into(),
        Value::Double(x) => x,
        Value::Logical(_) | Value::Char(_) => value.bits() as f64,
    }
}

/// `left - right`, exact when they are close.
pub(crate) fn distance(left: Value, right: Value) -> f64 {
    match (left, right) {
        (Value::Int(m), Value::Int(n)) => m.saturating_sub(n) as f64,
        _ => magnitude(left) - magnitude(right),
    }
}

pub(crate) fn shifted(value: Value, by: f64, ty: Type) -> Value {
    match value {
        Value::Int(n) => converted(Value::Int(n.saturating_add(by.round() as i64)), ty),
        Value::Logical(truth) => Value::Logical(!truth),
        _ => converted(Value::Double(magnitude(value) + by), ty),
    }
}

/// The next value up or down.
pub(crate) fn neighbour(value: Value, up: bool, ty: Type) -> Value {
    match value {
        Value::Real(x) => Value::Real(if up { x.next_up() } else { x.next_down() }),
        Value::Double(x) => Value::Double(if up { x.next_up() } else { x.next_down() }),
        _ => shifted(value, if up { 1.0 } else { -1.0 }, ty),
    }
}

/// Draws alike whatever the width of `usize`.
pub(crate) fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.u32(..choices.len() as u32) as usize]
}

/// A hash that is the same on every platform.
pub(crate) fn digest(value: &impl Hash) -> u64 {
    struct Mixer(u64);
    impl Hasher for Mixer {
        fn finish(&self) -> u64 {
            self.0
        }
        fn write(&mut self, bytes: &[u8]) {
            for &byte in bytes {
                self.write_u64(byte.into());
            }
        }
        fn write_u32(&mut self, n: u32) {
            self.write_u64(n.into());
        }
        fn write_usize(&mut self, n: usize) {
            self.write_u64(n as u64);
        }
        fn write_u64(&mut self, n: u64) {
            self.0 = Rng::with_seed(self.0 ^ n).u64(..);
        }
    }
    let mut mixer = Mixer(0);
    value.hash(&mut mixer);
    mixer.finish()
}
