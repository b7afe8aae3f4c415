//! Sets that are written as a formula: `{a} ∪ (out[B2] − {b})`.
//!
//! Difference binds most tightly and union least, so `gen ∪ in − kill` means what the textbooks mean by it.

use super::reading::Reading;
use super::spelling::{claim, is_remark, outermost, sides, unbracketed, without_asides};
use super::{Set, Vocabulary};
use crate::lab::marking::report::quoted;

/// No formula that a person writes has brackets deeper than this.
const DEEPEST: usize = 8;

pub(crate) enum Formula {
    Written(Result<Set, String>),
    /// Whatever the student has put in another cell.
    Cell(usize),
    Joined(Operator, Vec<Formula>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operator {
    Union,
    Intersection,
    Difference,
}

/// An operand, with the operator before it.
type Term<'t> = (Option<Operator>, &'t str);

pub(crate) struct Reader<'r> {
    pub vocabulary: &'r Vocabulary,
    /// The cell that a label names.
    pub cell: &'r dyn Fn(&str) -> Option<usize>,
}

impl Formula {
    pub(crate) fn written(reading: Reading) -> Formula {
        Formula::Written(reading.faults.into_iter().next().map_or(Ok(reading.set), Err))
    }

    pub(crate) fn cells(&self) -> Vec<usize> {
        match self {
            Formula::Written(_) => Vec::new(),
            Formula::Cell(cell) => vec![*cell],
            Formula::Joined(_, parts) => parts.iter().flat_map(Formula::cells).collect(),
        }
    }

    pub(crate) fn value(&self, cell: &dyn Fn(usize) -> Set) -> Result<Set, String> {
        match self {
            Formula::Written(value) => value.clone(),
            Formula::Cell(index) => Ok(cell(*index)),
            Formula::Joined(operator, parts) => {
                let sets: Vec<Set> = parts.iter().map(|part| part.value(cell)).collect::<Result<_, _>>()?;
                let join = |a: Set, b: Set| match operator {
                    Operator::Union => &a | &b,
                    Operator::Intersection => &a & &b,
                    Operator::Difference => &a - &b,
                };
                Ok(sets.into_iter().reduce(join).unwrap_or_default())
            }
        }
    }
}

impl Reader<'_> {
    /// `None` if the text is a plain answer, with no operator and no cell in it.
    pub(super) fn read(&self, text: &str) -> Option<Formula> {
        let text = text.trim().trim_start_matches("same as ");
        let claim = claim(text, &|word| self.vocabulary.knows(word));
        let last = sides(claim).pop()?.trim().trim_end_matches([',', ';', '.']);
        if self.vocabulary.is_single() {
            return self.cell(last).map(Formula::Cell);
        }
        self.formula(last, 0)
    }

    fn cell(&self, text: &str) -> Option<usize> {
        (self.cell)(text).filter(|_| !self.vocabulary.knows(text.trim()))
    }

    fn formula(&self, text: &str, depth: usize) -> Option<Formula> {
        if depth > DEEPEST {
            return None;
        }
        let terms = self.terms(text);
        let first = terms.first()?.1.trim();
        if terms.len() == 1 {
            let inside = Some(unbracketed(first)).filter(|&inside| inside != first);
            return inside.and_then(|it| self.formula(it, depth + 1)).or_else(|| self.cell(first).map(Formula::Cell));
        }
        // Where a remark has begun before the first operator, the operators belong to the remark.
        let bare = without_asides(first, &|_| true);
        (self.is_set(bare.trim()) || self.is_members(&bare)).then(|| self.joined(&terms, depth))
    }

    fn joined(&self, terms: &[Term], depth: usize) -> Formula {
        for operator in [Operator::Union, Operator::Intersection, Operator::Difference] {
            let parts: Vec<_> = terms.chunk_by(|_, next| next.0 != Some(operator)).collect();
            if parts.len() > 1 {
                return Formula::Joined(operator, parts.into_iter().map(|part| self.joined(part, depth)).collect());
            }
        }
        let (operator, text) = terms[0];
        if text.trim().is_empty() {
            return Formula::Written(Err("an operator has no set after it".into()));
        }
        if operator == Some(Operator::Difference) && !text.trim().starts_with(['{', '(']) && !self.is_operand(text) {
            return Formula::Written(Err(format!("{} may be a remark or a set to take away", quoted(text.trim()))));
        }
        self.formula(text, depth + 1).unwrap_or_else(|| Formula::written(self.vocabulary.read(text)))
    }

    /// Splits a text at its outermost operators.
    fn terms<'t>(&self, text: &'t str) -> Vec<Term<'t>> {
        let signs: Vec<_> = outermost(text).filter_map(|(at, sign)| Some((at, sign, operator(sign)?))).collect();
        let (mut terms, mut start, mut before) = (Vec::new(), 0, None);
        for (nth, &(at, sign, operator)) in signs.iter().enumerate() {
            let end = at + sign.len_utf8();
            let (left, right) = (&text[start..at], &text[end..signs.get(nth + 1).map_or(text.len(), |next| next.0)]);
            // Away from a set, these signs belong to a member: `a + b`, `4-7`.
            if sign.is_ascii() && !self.is_set(left.trim()) && !self.is_set(right.trim()) {
                continue;
            }
            terms.push((before, left));
            if sign == '-' && !self.is_operand(right) && is_remark(right, &|word| self.vocabulary.knows(word)) {
                return terms;
            }
            (start, before) = (end, Some(operator));
        }
        terms.push((before, &text[start..]));
        terms
    }

    fn is_set(&self, text: &str) -> bool {
        let is_bracketed = text.starts_with(['{', '(', '[']) && text.ends_with(['}', ')', ']']);
        is_bracketed && text.contains(['{', '[', '∅']) || text == "∅" || self.cell(text).is_some()
    }

    fn is_members(&self, text: &str) -> bool {
        !text.trim().is_empty() && self.vocabulary.read_all(text).faults.is_empty()
    }

    fn is_operand(&self, text: &str) -> bool {
        self.is_set(text.trim()) || self.is_members(text)
    }
}

fn operator(sign: char) -> Option<Operator> {
    match sign {
        '∪' | '+' => Some(Operator::Union),
        '∩' | '^' | '&' => Some(Operator::Intersection),
        '∖' | '-' | '\\' => Some(Operator::Difference),
        _ => None,
    }
}
