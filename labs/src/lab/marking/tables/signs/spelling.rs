//! How a sign is written, and the many ways in which it is typed.

use do10_passes::analysis::{Domain, Range, Signs};

use super::may_be_like;
use crate::lab::marking::Set;
use crate::lab::marking::grid::Vocabulary;

/// By their bits: 1 if it may be negative, 2 if zero, and 4 if positive.
pub(crate) const ALL: [&str; 8] = ["never", "neg", "zero", "nonpos", "pos", "nonzero", "nonneg", "any"];
const NEG: usize = 1;
const ZERO: usize = 2;
const POS: usize = 4;
const ANY: usize = NEG | ZERO | POS;

const FORMAT: &str = "Write `neg`, `zero`, `pos`, `nonpos`, `nonzero`, `nonneg`, or `any` for ⊥. Signs such as `+` and \
                      `>=0` will do too.";

/// A longer phrase comes before one that it starts with. Left as words, these would be taken for remarks.
const COMPARISONS: [(&[&str], &str); 5] = [
    (&[">=", "=>", "\\geq", "\\ge", "⩾", "greater than or equal to", "at least", "not less than", "no less than"], "≥"),
    (&["<=", "=<", "\\leq", "\\le", "⩽", "less than or equal to", "at most", "not more than", "no more than"], "≤"),
    (&["!=", "/=", "<>", "\\neq", "\\ne", "not equal to", "other than", "anything but"], "≠"),
    (&["greater than", "more than", "larger than", "bigger than", "above", "over "], ">"),
    (&["less than", "smaller than", "lower than", "below", "under "], "<"),
];

pub(crate) fn vocabulary() -> Vocabulary {
    Vocabulary::single(|text| Some(ALL[read(text)?].into()), FORMAT).reworded(reword)
}

/// `None` is ⊤.
pub(crate) fn word(signs: Option<&Signs>) -> &'static str {
    let has = |&(_, number): &(usize, i64)| signs.is_some_and(|&signs| may_be_like(signs, number));
    ALL[[(NEG, -1), (ZERO, 0), (POS, 1)].iter().filter(|it| has(it)).map(|(bit, _)| bit).sum::<usize>()]
}

pub(crate) fn spelt(signs: Option<&Signs>) -> Set {
    Set::from([word(signs).into()])
}

/// The opposite of [`word`].
pub(crate) fn signs_of(word: &str) -> Option<Signs> {
    let bits = ALL.iter().position(|known| *known == word)?;
    let numbers = [(NEG, -1), (ZERO, 0), (POS, 1)].into_iter().filter(|(bit, _)| bits & bit != 0);
    numbers.map(|(_, number)| Signs::of(Range::exactly(number))).reduce(Signs::meet)
}

/// In any other table a dash is the empty set, and `=` parts the working from the answer.
fn reword(text: &str) -> String {
    let mut text = text.trim().to_lowercase();
    for (spellings, sign) in COMPARISONS {
        text = spellings.iter().fold(text, |text, spelling| text.replace(spelling, sign));
    }
    // Brackets after an operator are no remark.
    let text = text.strip_prefix("+ (").map_or(text.clone(), |rest| format!("pos ({rest}"));
    let opens_with_dash = text.trim_start_matches(['{', '(', '[', '"', '\'', '`', ' ']).starts_with('-');
    if opens_with_dash { text.replacen('-', "−", 1) } else { text }
}

/// One name, or a list of signs such as `{0, +}`, `0 or +` or `0+`.
fn read(text: &str) -> Option<usize> {
    let is_braced = text.trim().starts_with('{');
    let inside = text.trim_matches(['{', '}', '(', ')', '[', ']', ' ']).replace(" or ", ",").replace(" and ", ",");
    if let Some(bits) = one(&inside) {
        return Some(bits);
    }
    let mut parts: Vec<&str> = inside.split(|c| ",;/∪".contains(c) || is_braced && c == ' ').collect();
    parts.retain(|part| !part.trim().is_empty());
    if parts.len() == 1 && inside.chars().all(|c| "+-−0".contains(c)) {
        parts = inside.split_inclusive(|_| true).collect();
    }
    parts.into_iter().map(one).reduce(|all, more| Some(all? | more?))?
}

fn one(text: &str) -> Option<usize> {
    let word = text.replace([' ', '_'], "").replace("zero", "0");
    // In `x ≥ 0`, the variable's name says nothing.
    let word = word.find(['<', '>', '≤', '≥', '≠']).map_or(&*word, |at| &word[at..]);
    match word {
        "-" | "−" | "neg" | "negative" | "minus" | "<0" | "≤-1" | "-ve" | "−ve" => Some(NEG),
        "0" => Some(ZERO),
        "+" | "pos" | "positive" | "plus" | ">0" | "≥1" | "+ve" => Some(POS),
        "≤0" => Some(NEG | ZERO),
        "≥0" => Some(ZERO | POS),
        "≠0" | "±" => Some(NEG | POS),
        "any" | "anysign" | "anything" | "⊥" | "bottom" | "bot" | "unknown" | "varies" | "?" => Some(ANY),
        "never" | "⊤" | "top" | "undef" | "unreachable" => Some(0),
        _ => {
            let denied = ["non-", "non", "not", "never"].iter().find_map(|prefix| word.strip_prefix(prefix))?;
            one(denied).filter(|bits| bits.is_power_of_two()).map(|bits| ANY - bits)
        }
    }
}
