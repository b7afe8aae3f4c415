//! The GCD test and Banerjee's, on the equation that says that two subscripts are equal (Allen and Kennedy, section 3.3).

use do10_ir::arith::gcd;
use itertools::Itertools;

use super::{Access, Nest, Subscript};

/// One subscript minus another, where each has indices of its own.
pub(crate) struct Difference {
    /// Each coefficient, with the first and last value of its index.
    terms: Vec<(i64, [i64; 2])>,
    pub constant: i64,
}

/// The one write and the one read of an array with one subscript.
pub(crate) struct Equation<'n> {
    pub write: &'n Access,
    pub read: &'n Access,
    pub difference: Difference,
}

impl Difference {
    pub(crate) fn new(one: &Subscript, other: &Subscript, ranges: &[[i64; 2]]) -> Difference {
        let counts = one.coefficients.iter().copied().chain(other.coefficients.iter().map(|count| -count));
        Difference {
            terms: counts.zip(ranges.iter().copied().cycle()).collect(),
            constant: one.constant - other.constant,
        }
    }

    /// As someone has it who gives both subscripts the same indices.
    pub(crate) fn in_one_trip(&self) -> Difference {
        let (ours, theirs) = self.terms.split_at(self.terms.len() / 2);
        let terms = ours.iter().zip(theirs).map(|(&(one, range), &(other, _))| (one + other, range));
        Difference { terms: terms.collect(), constant: self.constant }
    }

    pub(crate) fn gcd(&self) -> i64 {
        self.terms.iter().fold(0, |divisor, &(count, _)| gcd(divisor, count.unsigned_abs())) as i64
    }

    pub(crate) fn least(&self) -> i64 {
        self.constant + self.terms.iter().map(|&(count, [first, last])| (count * first).min(count * last)).sum::<i64>()
    }

    pub(crate) fn most(&self) -> i64 {
        self.constant + self.terms.iter().map(|&(count, [first, last])| (count * first).max(count * last)).sum::<i64>()
    }

    /// Whether the GCD test shows that it is never zero.
    pub(crate) fn fails_gcd(&self) -> bool {
        !divides(self.gcd(), self.constant)
    }

    pub(crate) fn fails_banerjee(&self) -> bool {
        self.least() > 0 || self.most() < 0
    }
}

impl<'n> Equation<'n> {
    /// There are none unless the loops have constant bounds.
    pub(crate) fn all(nest: &'n Nest) -> Vec<Equation<'n>> {
        let Some(ranges) = nest.ranges() else { return Vec::new() };
        let equation = |array: &str| {
            let (read, write) =
                nest.accesses.iter().filter(|it| it.array == array).sorted_by_key(|it| it.writes).collect_tuple()?;
            let ([ours], [theirs]) = (&write.subscripts[..], &read.subscripts[..]) else { return None };
            let difference = Difference::new(ours, theirs, &ranges);
            (!read.writes && difference.gcd() > 0).then_some(Equation { write, read, difference })
        };
        nest.arrays().filter_map(equation).collect()
    }

    pub(crate) fn array(&self) -> &'n str {
        &self.write.array
    }

    /// `2*i - 4*i' + 3`, where the read's indices have primes.
    pub(crate) fn spelt(&self, nest: &Nest) -> String {
        let names = nest.indices().map(String::from).chain(nest.indices().map(|index| format!("{index}'")));
        let terms = self.difference.terms.iter().zip(names).filter(|((count, _), _)| *count != 0);
        let terms = terms.map(|((count, _), name)| match count {
            1 => name,
            -1 => format!("-{name}"),
            _ => format!("{count}*{name}"),
        });
        let constant = Some(self.difference.constant).filter(|&n| n != 0).map(|n| n.to_string());
        terms.chain(constant).join(" + ").replace("+ -", "- ")
    }
}

pub(crate) fn divides(divisor: i64, number: i64) -> bool {
    number.checked_rem(divisor).unwrap_or(number) == 0
}
