//! The numbers that each value of an analysis stands for.
//!
//! An analysis can only compare numbers with its bounds, and take their remainders. So past its largest bound all that it
//! can see repeats, with the least common multiple of its moduli, and a few hundred numbers stand for them all.

use do10_ir::dataflow::spec::{Element, MapSpec, NumberTest};
use itertools::Itertools;

use super::claim::Claim;

/// The largest bound that an answer may use, and the longest period.
pub(crate) const LARGEST: i64 = 100;
/// A number from here on, added to one within the bounds, is still beyond them.
const FAR: i64 = 1000;

pub(crate) struct Meanings {
    edge: i64,
    period: i64,
    /// The smallest come first.
    numbers: Vec<i64>,
    /// For each value, whether it stands for each number from `-edge - period` to `edge + period`.
    allowed: Vec<Vec<bool>>,
}

impl Meanings {
    /// `None` if its numbers are past [`LARGEST`].
    pub(super) fn of(spec: &MapSpec, claim: Claim) -> Option<Meanings> {
        let (mut edge, mut period) = (0, 1);
        for NumberTest { modulus, bound, .. } in spec.number_tests().into_iter().chain([claim.test()]) {
            match modulus {
                Some(modulus) => period = (period..=LARGEST).find(|it| it % period == 0 && it % modulus == 0)?,
                None if (-LARGEST..=LARGEST).contains(&bound) => edge = edge.max(bound.abs()),
                None => return None,
            }
        }
        let near = -edge - period..=edge + period;
        let far = (FAR..FAR + period).flat_map(|number| [number, -number]);
        // Two numbers that are both past the bounds can differ by anything within them.
        let reach = 2 * (edge + period);
        let numbers = (-reach..=reach).chain(far).sorted_by_key(|&number| (number.abs(), number < 0)).collect();
        let row = |value| near.clone().map(|number| spec.allows(value, number)).collect();
        Some(Meanings { edge, period, numbers, allowed: spec.lattice.elements().map(row).collect() })
    }

    /// Enough to show any mistake.
    pub(crate) fn numbers(&self) -> &[i64] {
        &self.numbers
    }

    pub(crate) fn numbers_of(&self, value: Element) -> Vec<i64> {
        self.numbers.iter().copied().filter(|&number| self.allows(value, number)).collect()
    }

    pub(crate) fn allows(&self, value: Element, number: i64) -> bool {
        let beyond = number.abs() - self.edge - 1;
        let like = if beyond < 0 { number } else { number.signum() * (self.edge + 1 + beyond % self.period) };
        self.allowed[value.0][(like + self.edge + self.period) as usize]
    }

    /// Whether the claim holds of all that a value stands for.
    pub(crate) fn proves(&self, value: Element, claim: Claim) -> bool {
        self.numbers_of(value).into_iter().all(|number| claim.test().holds_of(number))
    }
}
