//! What an analysis must prove of each value that a program prints. It is a comment on the program's first line.

use std::fmt;

use do10_ir::BinaryOp;
use do10_ir::dataflow::spec::NumberTest;

const OPENING: &str = "// Each number n that it prints has ";
/// No lab's claim has a larger number.
const LARGEST: i64 = 50;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Claim {
    Remainder { modulus: i64, remainder: i64 },
    AtLeast(i64),
}

impl Claim {
    /// `n % 8 == 3`, or `n >= 5`.
    pub(super) fn read(text: &str) -> Option<Claim> {
        let number = |word: &str| word.parse().ok().filter(|number| (0..=LARGEST).contains(number));
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            ["n", "%", modulus, "==", remainder] => {
                let (modulus, remainder) = (number(modulus)?, number(remainder)?);
                (modulus > remainder.max(1)).then_some(Claim::Remainder { modulus, remainder })
            }
            ["n", ">=", least] => number(least).filter(|&least| least > 1).map(Claim::AtLeast),
            _ => None,
        }
    }

    pub(crate) fn of_program(text: &str) -> Option<Claim> {
        Claim::read(text.lines().next()?.strip_prefix(OPENING)?)
    }

    pub(crate) fn as_comment(self) -> String {
        format!("{OPENING}{self}\n")
    }

    pub(super) fn test(self) -> NumberTest {
        match self {
            Claim::Remainder { modulus, remainder } => {
                NumberTest { modulus: Some(modulus), comparison: BinaryOp::Eq, bound: remainder }
            }
            Claim::AtLeast(bound) => NumberTest { modulus: None, comparison: BinaryOp::Ge, bound },
        }
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Claim::Remainder { modulus, remainder } => write!(f, "n % {modulus} == {remainder}"),
            Claim::AtLeast(least) => write!(f, "n >= {least}"),
        }
    }
}
