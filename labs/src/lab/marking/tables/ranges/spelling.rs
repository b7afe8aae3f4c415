//! A range as students type it: `[0, 99]`, `0..99`, `(-inf, 5]`, `[0, 10)`, `7`, `never`.

use do10_passes::analysis::Range;
use itertools::Itertools;

const NEVER: &str = "never";

/// `None` is ⊤.
pub(crate) fn spelt(range: Option<Range>) -> String {
    range.map_or(NEVER.into(), |range| range.rounded().to_string())
}

/// The empty set is an answer here, and not the lack of one.
pub(crate) fn reworded(text: &str) -> String {
    let is_empty = ["∅", "{}", "[]", "empty", "none"].iter().any(|word| text.trim().eq_ignore_ascii_case(word));
    if is_empty { NEVER.into() } else { text.into() }
}

/// Its standard spelling, if it can be read. Unlike a key, an answer is not rounded.
pub(crate) fn standard(text: &str) -> Option<String> {
    Some(read(text)?.map_or(NEVER.into(), |range| range.to_string()))
}

/// `None` if it cannot be read, and `Some(None)` for ⊤.
pub(super) fn read(text: &str) -> Option<Option<Range>> {
    let text = text.trim().to_lowercase().replace(['−', '–'], "-").replace("- ", "-").replace('$', "");
    match text.as_str() {
        NEVER | "⊤" | "top" | "unreached" | "unreachable" | "dead" => return Some(None),
        "⊥" | "bottom" | "bot" | "any" | "anything" | "unknown" => return Some(Some(Range::ANY)),
        _ => {}
    }
    let inside = text.strip_prefix(['[', '(', '<', '⟨']).unwrap_or(&text);
    let inside = inside.strip_suffix([']', ')', '>', '⟩']).unwrap_or(inside).replace(" to ", " ").replace("..", " ");
    let (low, high) = match inside.split([',', ';', ' ']).filter(|word| !word.is_empty()).collect_vec()[..] {
        [only] => (bound(only)?, bound(only)?),
        [low, high] => (bound(low)?, bound(high)?),
        _ => return None,
    };
    let leaves_out_low = text.starts_with('(') && low != i64::MIN;
    let leaves_out_high = text.ends_with(')') && high != i64::MAX;
    // `(0, 9)` may be a pair as well as an open interval.
    let is_ambiguous = text.starts_with('(') && text.ends_with(')') && (leaves_out_low || leaves_out_high);
    if is_ambiguous || low == i64::MAX || high == i64::MIN {
        return None;
    }
    let (low, high) = (low + i64::from(leaves_out_low), high - i64::from(leaves_out_high));
    (low <= high).then_some(Some(Range { low, high }))
}

/// The ends of an INTEGER are as good as ∞.
fn bound(word: &str) -> Option<i64> {
    let is_infinite = ["∞", "inf", "infty", "\\infty", "infinity", "oo"].contains(&word.trim_start_matches(['+', '-']));
    match word.parse::<i32>() {
        Ok(i32::MIN) => Some(i64::MIN),
        Ok(i32::MAX) => Some(i64::MAX),
        Ok(number) => Some(number.into()),
        Err(_) => is_infinite.then(|| if word.starts_with('-') { i64::MIN } else { i64::MAX }),
    }
}
