//! Variables and their declarations.

use super::section::{listed, upper};
use super::{Extent, Generator, LONGEST, Ty};

#[derive(Clone)]
pub(crate) struct Variable {
    pub name: String,
    pub ty: Ty,
    /// The length that it has if it is a text, unless its caller decides that.
    pub length: Option<i128>,
    pub shape: Vec<Extent>,
    pub lower_bounds: Vec<String>,
    pub is_writable: bool,
}

impl Variable {
    pub(crate) fn type_name(&self) -> String {
        match (self.ty, self.length) {
            (Ty::Integer, _) => "integer".to_owned(),
            (Ty::Real, _) => "real(wp)".to_owned(),
            (Ty::Logical, _) => "logical".to_owned(),
            (Ty::Text, Some(length)) => format!("character({length})"),
            (Ty::Text, None) => "character(*)".to_owned(),
        }
    }

    pub(crate) fn bounds(&self) -> String {
        let dimension = |(lower, extent): (&String, _)| format!("{lower}:{}", upper(lower, extent));
        listed(&self.lower_bounds.iter().zip(&self.shape).map(dimension).collect::<Vec<_>>())
    }

    pub(crate) fn declaration(&self) -> String {
        format!("{} :: {}{}", self.type_name(), self.name, self.bounds())
    }

    /// A declaration that leaves an array's shape until it is allocated.
    pub(crate) fn deferred(&self) -> String {
        let attribute = if self.shape.is_empty() { "" } else { ", allocatable" };
        format!("{}{attribute} :: {}{}", self.type_name(), self.name, listed(&vec![":".to_owned(); self.shape.len()]))
    }
}

impl Generator {
    /// A new variable, which is not yet declared or in scope.
    pub(super) fn variable(&mut self, shape: Vec<Extent>) -> Variable {
        let lower_bounds = shape.iter().map(|_| self.dice.pick(&[1, 1, 1, 0, -2, 3]).to_string()).collect();
        let (name, length) = (self.name(["x", "v", "a", "b"][shape.len()]), Some(self.dice.between(1, 6)));
        Variable { name, ty: self.ty(), length, shape, lower_bounds, is_writable: true }
    }

    pub(super) fn roomy_shape(&mut self, rank: usize) -> Vec<Extent> {
        (0..rank).map(|_| Extent::fixed(self.dice.between(3, LONGEST + 1 - rank as i128))).collect()
    }

    /// Declares a variable of the module, with an initial value.
    pub(super) fn initialised(&mut self, variable: Variable) {
        let count = super::expression::elements(&variable.shape);
        let values = (0..count).map(|_| self.initial_element(&variable)).collect::<Vec<_>>().join(", ");
        let extents = variable.shape.iter().map(|extent| extent.text.clone()).collect::<Vec<_>>().join(", ");
        let value = match variable.shape.len() {
            0 => values,
            1 => format!("[{} :: {values}]", variable.type_name()),
            _ => format!("reshape([{} :: {values}], [{extents}])", variable.type_name()),
        };
        let attribute = if variable.is_writable { " ::" } else { ", parameter ::" };
        self.body.declarations.push(format!("{} = {value}", variable.declaration().replace(" ::", attribute)));
        self.scope.variables.push(variable);
    }

    /// Elements and characters mostly differ, so that one that is copied from the wrong place shows.
    fn initial_element(&mut self, variable: &Variable) -> String {
        match (variable.ty, variable.length) {
            (Ty::Integer, _) => self.dice.between(-20, 60).to_string(),
            (Ty::Text, Some(length)) => {
                let letters: String = (0..length).map(|_| char::from(self.dice.pick(b" abcdefghijklmn"))).collect();
                format!("'{letters}'")
            }
            _ => self.literal(variable.ty),
        }
    }

    /// Gives a declared variable its first value, and so brings it into scope.
    pub(super) fn define(&mut self, variable: Variable) {
        let depth = self.dice.below(2);
        let value = self.value(variable.ty, &variable.shape, depth);
        self.line(format!("{} = {value}", variable.name));
        self.scope.variables.push(variable);
    }

    /// An array is automatic if its shape takes in a counter, which a main program's cannot.
    pub(super) fn local(&mut self, rank: usize, may_be_automatic: bool) {
        let shape = if may_be_automatic && self.dice.chance(40) { self.shape(rank) } else { self.roomy_shape(rank) };
        let variable = self.variable(shape);
        self.body.declarations.push(variable.declaration());
        self.define(variable);
    }
}
