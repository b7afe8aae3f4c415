//! Parts of variables: elements, sections and substrings, all within bounds.

use super::{Extent, Generator, LONGEST, Ty, Variable};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    /// No element may be named twice.
    Assign,
    /// For a callee to change, which rules out vector subscripts and the first so many variables, which it can see.
    Lend {
        seen: usize,
    },
}

impl Generator {
    pub(super) fn part_of_some_variable(
        &mut self,
        ty: Ty,
        shape: &[Extent],
        access: Access,
        depth: usize,
    ) -> Option<String> {
        let seen = if let Access::Lend { seen } = access { seen } else { 0 };
        let suits = |variable: &&Variable| variable.ty == ty && (variable.is_writable || access == Access::Read);
        let mut candidates: Vec<Variable> = self.scope.variables.iter().skip(seen).filter(suits).cloned().collect();
        self.dice.shuffle(&mut candidates);
        match self.dice.below(3) {
            0 => candidates.sort_by_key(|variable| variable.name != self.assigned),
            1 => candidates.sort_by_key(|variable| variable.shape != shape),
            _ => {}
        }
        candidates.iter().find_map(|variable| self.part(variable, shape, access, depth))
    }

    /// A part that has this shape, if there is room for one.
    pub(super) fn part(
        &mut self,
        variable: &Variable,
        shape: &[Extent],
        access: Access,
        depth: usize,
    ) -> Option<String> {
        if variable.shape == shape && !shape.is_empty() && self.dice.chance(60) {
            return Some(variable.name.clone());
        }
        // Each dimension gives the next extent of the shape, or has one subscript.
        let mut wanted: Vec<Option<&Extent>> = shape.iter().map(Some).collect();
        for _ in 0..variable.shape.len().checked_sub(shape.len())? {
            wanted.insert(self.dice.below(wanted.len() + 1), None);
        }
        let one = Extent::fixed(1);
        if !wanted.iter().zip(&variable.shape).all(|(wanted, whole)| wanted.unwrap_or(&one).fits_in(whole)) {
            return None;
        }
        let mut subscripts = Vec::new();
        for ((wanted, whole), lower) in wanted.into_iter().zip(&variable.shape).zip(&variable.lower_bounds) {
            subscripts.push(match wanted {
                None => self.subscript(lower, whole.least - 1, depth),
                Some(wanted) => self.section_subscript(lower, whole, wanted, access, depth),
            });
        }
        let mut text = variable.name.clone() + &listed(&subscripts);
        if let Some(length) = variable.length.filter(|_| variable.ty == Ty::Text && self.dice.chance(35)) {
            let kept = self.dice.between(1, length);
            text += &self.substring(length, kept);
        }
        Some(text)
    }

    /// The range, in its brackets, of `kept` characters out of `length`.
    pub(super) fn substring(&mut self, length: i128, kept: i128) -> String {
        let first = self.subscript("1", length - kept, 0);
        let last = plus(&first, kept - 1);
        let first = if first == "1" && self.dice.chance(50) { "" } else { &first };
        let last = if last == length.to_string() && self.dice.chance(50) { "" } else { &last };
        format!("({first}:{last})")
    }

    /// A value from `lower` to `lower + slack`.
    fn subscript(&mut self, lower: &str, slack: i128, depth: usize) -> String {
        let counter = self.dice.among(self.scope.counters.iter().filter(|it| it.most - it.least <= slack));
        match counter {
            Some(counter) if self.dice.chance(50) => sum(&counter.text, &plus(lower, -counter.least)),
            _ if slack > 0 && self.dice.chance(if depth > 0 { 50 } else { 10 }) => {
                let any = self.expression(Ty::Integer, &[], depth.saturating_sub(1)).text;
                sum(&format!("modulo({any}, {})", slack + 1), lower)
            }
            _ => plus(lower, self.dice.between(0, slack)),
        }
    }

    /// Chooses `wanted` subscripts of a dimension that has `whole` of them.
    fn section_subscript(
        &mut self,
        lower: &str,
        whole: &Extent,
        wanted: &Extent,
        access: Access,
        depth: usize,
    ) -> String {
        if access == Access::Read && whole.least > 0 && self.dice.chance(if depth > 0 { 30 } else { 3 }) {
            let any = self.expression(Ty::Integer, std::slice::from_ref(wanted), depth.saturating_sub(1)).text;
            return sum(&format!("modulo({any}, {})", whole.text), lower);
        }
        if !matches!(access, Access::Lend { .. }) && whole.least >= LONGEST && self.dice.chance(12) {
            return sum(&format!("order(:{})", wanted.text), &plus(lower, -1));
        }
        if wanted == whole {
            return if self.dice.chance(70) { ":".to_owned() } else { format!("{}:{lower}:-1", upper(lower, whole)) };
        }
        let gaps = (wanted.most - 1).max(0);
        let stride =
            Some(self.dice.pick(&[1, 1, 1, 2, 2, 3, 4])).filter(|stride| stride * gaps < whole.least).unwrap_or(1);
        let low = self.subscript(lower, (whole.least - 1 - stride * gaps).max(0), depth);
        let high = match wanted.text.parse::<i128>() {
            Ok(count) => plus(&low, stride * (count - 1)),
            Err(_) if stride == 1 => upper(&low, wanted),
            Err(_) => sum(&format!("{stride}*{}", wanted.text), &plus(&low, -stride)),
        };
        if self.dice.chance(25) {
            return format!("{high}:{low}:-{stride}");
        }
        let low = if low == lower { "" } else { &low };
        let high = if high == upper(lower, whole) { "" } else { &high };
        if stride == 1 { format!("{low}:{high}") } else { format!("{low}:{high}:{stride}") }
    }
}

pub(crate) fn upper(lower: &str, extent: &Extent) -> String {
    sum(&extent.text, &plus(lower, -1))
}

/// Items in brackets, or nothing if there are none.
pub(crate) fn listed(items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!("({})", items.join(", ")) }
}

pub(super) fn sum(left: &str, right: &str) -> String {
    right.parse().map_or_else(|_| format!("{left} + {right}"), |number| plus(left, number))
}

pub(crate) fn plus(text: &str, number: i128) -> String {
    match text.parse::<i128>() {
        Ok(constant) => (constant + number).to_string(),
        Err(_) if number == 0 => text.to_owned(),
        Err(_) => format!("{text} {} {}", if number < 0 { '-' } else { '+' }, number.abs()),
    }
}
