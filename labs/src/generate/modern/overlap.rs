//! Assignments whose two sides are parts of one variable. Fortran reads the whole right side first, so a compiler must
//! prove that the parts lie apart, find an order that is safe, or use a temporary.

use super::expression::{STORED, Term};
use super::section::{Access, listed, plus};
use super::{Generator, Ty, Variable};

impl Generator {
    /// Such as `v(2:8:2) = v(5:2:-1) + v(:4)`. Two operands may each want the loop to run a different way.
    pub(super) fn overlapping_sections(&mut self) {
        let (variable, target, shape) = self.target_part(1);
        let source = |this: &mut Self, shape| this.part(&variable, shape, Access::Read, 0).unwrap_or(target.clone());
        let first = source(self, &shape);
        // An element, too, must be read before the loop stores over it.
        let second = if self.dice.chance(30) { source(self, &[]) } else { source(self, &shape) };
        let value = if variable.ty == Ty::Text || self.dice.chance(50) {
            Term::small(first)
        } else {
            let operator = if variable.ty == Ty::Logical { ".neqv." } else { self.dice.pick(&["+", "-"]) };
            Term { text: format!("{first} {operator} {second}"), bound: 2 * STORED }
        };
        self.store(&variable, &target, value);
    }

    /// Such as `x(3:7) = x(:4) // x(9:9)`. The sides seldom have one length, so the right is cut or padded.
    pub(super) fn overlapping_substrings(&mut self) {
        let has_room = |it: &&Variable| it.is_writable && it.ty == Ty::Text && it.length > Some(1);
        let has_elements = |it: &&Variable| it.shape.iter().all(|extent| extent.least > 0);
        let Some(variable) = self.dice.among(self.scope.variables.iter().filter(has_room).filter(has_elements)) else {
            return;
        };
        let bounds = variable.lower_bounds.iter().zip(&variable.shape);
        let subscripts: Vec<_> = bounds.map(|(lower, it)| plus(lower, self.dice.between(0, it.least - 1))).collect();
        let (text, length) = (variable.name.clone() + &listed(&subscripts), variable.length.expect("it has room"));
        let mut pieces = Vec::new();
        for _ in 0..self.dice.pick(&[2, 2, 3, 4]) {
            let kept = self.dice.between(0, length);
            pieces.push(if kept == 0 { text.clone() } else { text.clone() + &self.substring(length, kept) });
        }
        self.store(&variable, &pieces[0], Term::small(pieces[1..].join(" // ")));
    }
}
