//! Calls, whose arguments conform and never give a callee two names for something that it changes.

use super::expression::elements;
use super::gfortran::{copy_of, looks_present};
use super::section::Access;
use super::{Extent, Generator, Ty, Variable};

/// The most that one call may add to the cost of its caller.
const DEAREST: i128 = 3000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    Subroutine,
    /// It may do all that a subroutine does, so it is called only as the whole right side of an assignment.
    Function,
    Pure,
    Elemental,
}

#[derive(Clone)]
pub(crate) struct Dummy {
    pub variable: Variable,
    pub intent: &'static str,
    pub has_assumed_shape: bool,
    pub is_optional: bool,
}

#[derive(Clone)]
pub(crate) struct Callee {
    /// There are several if routines with different bodies share this interface.
    pub names: Vec<String>,
    pub class: Class,
    pub is_generic: bool,
    pub dummies: Vec<Dummy>,
    /// The arguments that give the extents of the others. A result that is an array has the first one or two.
    pub extents: Vec<Extent>,
    /// The name of an argument that is a routine, and the routines that may be passed.
    pub routine: Option<(String, Box<Callee>)>,
    pub result: Variable,
    /// How many of the variables in scope it can reach without their being passed.
    pub seen: usize,
    pub cost: i128,
}

impl Callee {
    pub(crate) fn is_pure(&self) -> bool {
        matches!(self.class, Class::Pure | Class::Elemental)
    }
}

impl Generator {
    pub(super) fn function_reference(&mut self, ty: Ty, shape: &[Extent], depth: usize) -> Option<String> {
        let has_text = |it: &Callee| ty == Ty::Text || it.dummies.iter().any(|dummy| dummy.variable.ty == Ty::Text);
        let maps = |it: &Callee| it.class == Class::Elemental && !has_text(it);
        let has_rank = |callee: &Callee| maps(callee) || callee.result.shape.len() == shape.len();
        let suits = |callee: &&Callee| callee.is_pure() && callee.result.ty == ty && has_rank(callee);
        let callee = self.dice.among(self.scope.callees.iter().filter(suits))?;
        self.reference(&callee, shape, depth)
    }

    pub(super) fn call(&mut self) {
        let Some(callee) = self.dice.among(self.scope.callees.iter().filter(|callee| !callee.is_pure())) else {
            return;
        };
        let (shape, depth) = (self.shape(callee.result.shape.len()), self.dice.below(3));
        let Some(reference) = self.reference(&callee, &shape, depth) else { return };
        if callee.class == Class::Subroutine {
            return self.line(format!("call {reference}"));
        }
        let result = Variable { ty: callee.result.ty, ..self.variable(shape) };
        self.body.declarations.push(result.deferred());
        self.line(format!("{} = {reference}", result.name));
        self.scope.variables.push(result);
        self.print_variables(self.scope.variables.len() - 1);
        self.scope.variables.pop();
    }

    /// The callee's name and arguments, unless it costs too much or no arguments suit it.
    fn reference(&mut self, callee: &Callee, shape: &[Extent], depth: usize) -> Option<String> {
        let is_elemental = callee.class == Class::Elemental;
        let cost = self.body.trips * callee.cost * if is_elemental { elements(shape) } else { 1 };
        let extents = [shape.to_vec(), self.shape(2)].concat();
        let is_in_range =
            |(dummy, actual): (&Extent, &Extent)| dummy.least <= actual.least && actual.most <= dummy.most;
        if cost > DEAREST || !callee.extents.iter().zip(&extents).all(is_in_range) {
            return None;
        }
        let passed = |extent: &Extent| callee.extents.iter().position(|it| it == extent).map(|at| extents[at].clone());
        let mut arguments: Vec<(&str, String)> = Vec::new();
        for Dummy { variable, is_optional, .. } in &callee.dummies {
            let mut wanted: Vec<Extent> = variable.shape.iter().map(|it| passed(it).unwrap_or(it.clone())).collect();
            if is_elemental && (arguments.is_empty() || self.dice.chance(50)) {
                wanted = shape.to_vec();
            }
            if variable.is_writable {
                let access = Access::Lend { seen: callee.seen };
                let part = self.part_of_some_variable(variable.ty, &wanted, access, depth)?;
                self.assigned = leading_name(&part).to_owned();
                arguments.push((&variable.name, part));
            } else if !is_optional || (looks_present(&wanted) && self.dice.chance(70)) {
                let value = self.value(variable.ty, &wanted, depth);
                let may_change = !callee.is_pure() && self.may_change(leading_name(&value), callee);
                arguments.push((&variable.name, if may_change { copy_of(&value, variable.ty) } else { value }));
            }
        }
        let in_order = if arguments.len() == callee.dummies.len() { usize::MAX } else { arguments.len() };
        arguments.extend(callee.extents.iter().zip(&extents).map(|(dummy, it)| (&*dummy.text, it.text.clone())));
        arguments.extend(callee.routine.iter().map(|(dummy, routines)| (&**dummy, self.dice.pick(&routines.names))));
        self.body.cost += cost;
        Some(format!("{}({})", self.dice.pick(&callee.names), self.with_keywords(arguments, in_order)))
    }

    /// Whether a call may change this variable. If so it is passed as a copy, which stays as it was.
    fn may_change(&self, name: &str, callee: &Callee) -> bool {
        name == self.assigned || self.scope.variables.iter().take(callee.seen).any(|variable| variable.name == name)
    }

    /// Only the first `in_order` arguments can do without keywords.
    fn with_keywords(&mut self, mut arguments: Vec<(&str, String)>, in_order: usize) -> String {
        let plain = self.dice.below(2 * arguments.len()).min(in_order).min(arguments.len());
        self.dice.shuffle(&mut arguments[plain..]);
        let spelt = |(at, (dummy, actual))| if at < plain { actual } else { format!("{dummy}={actual}") };
        arguments.into_iter().enumerate().map(spelt).collect::<Vec<_>>().join(", ")
    }
}

fn leading_name(text: &str) -> &str {
    text.split(['(', ' ']).next().unwrap_or(text)
}
