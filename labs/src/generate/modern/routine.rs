//! The module, the main program, and the routines that they contain. A routine calls only those written before it.

use std::mem;

use super::call::{Callee, Class, Dummy};
use super::section::listed;
use super::{Body, Extent, Generator, LONGEST, ROOMY, Ty, Variable};

impl Generator {
    pub(super) fn module(&mut self, seed: u64) -> Vec<String> {
        self.body.declarations = vec![
            format!("use iso_fortran_env, only: wp => {}", self.dice.pick(&["real32", "real64"])),
            "implicit none".to_owned(),
            // It is always a permutation, so it is safe as a vector subscript on the left.
            "integer :: order(6) = [4, 1, 6, 2, 5, 3]".to_owned(),
        ];
        let matrix = Variable { ty: Ty::Integer, ..self.variable(vec![Extent::fixed(LONGEST); 2]) };
        self.initialised(matrix);
        let vector = self.variable(vec![Extent::fixed(ROOMY)]);
        self.initialised(vector);
        let text = Variable { ty: Ty::Text, length: Some(ROOMY), ..self.variable(Vec::new()) };
        self.initialised(text);
        for _ in 0..self.dice.between(0, 3) {
            let rank = self.dice.weighted(&[2, 4, 2, 1]);
            let shape = self.roomy_shape(rank);
            let variable = Variable { is_writable: self.dice.chance(80), ..self.variable(shape) };
            self.initialised(variable);
        }
        let routines = (0..self.dice.below(4)).flat_map(|_| self.routines(true)).collect();
        self.unit(vec![format!("module m{seed}")], routines, "end module")
    }

    pub(super) fn main_program(&mut self, seed: u64) -> Vec<String> {
        self.body.declarations = vec![format!("use m{seed}, {}", self.imports()), "implicit none".to_owned()];
        self.body.trips = 1;
        let (any, not_zero) = (self.counter(0, 3), self.counter(1, 3));
        self.line(format!("read *, {any}, {not_zero}"));
        self.local(1, false);
        let routines = (0..self.dice.below(3)).flat_map(|_| self.routines(false)).collect();
        // The internal routines do not know of these, so they can be given them to change.
        for rank in [0, 1, 2, 2] {
            self.local(rank, false);
        }
        let count = 6 + self.dice.below(10);
        self.statements(count);
        // These are sure to run, and little comes after them that could hide a wrong element.
        for _ in 0..4 {
            self.overlapping_sections();
        }
        self.overlapping_substrings();
        self.print_variables(0);
        self.unit(vec![format!("program p{seed}")], routines, "end program")
    }

    /// What follows the module's name in USE. One variable is renamed, and the rest may be listed.
    fn imports(&mut self) -> String {
        let (renamed, alias) = (self.dice.below(self.scope.variables.len()), self.name("alias"));
        let variables = self.scope.variables.iter().map(|variable| variable.name.clone());
        let mut names: Vec<_> = variables.chain(self.scope.callees.iter().flat_map(|it| it.names.clone())).collect();
        names[renamed] = format!("{alias} => {}", names[renamed]);
        self.scope.variables[renamed].name = alias;
        if self.dice.chance(50) { names.remove(renamed) } else { format!("only: wp, order, {}", names.join(", ")) }
    }

    /// Puts together what has been written, and empties the body.
    fn unit(&mut self, mut lines: Vec<String>, routines: Vec<String>, end: &str) -> Vec<String> {
        let body = mem::take(&mut self.body);
        lines.extend(indented([body.declarations, body.lines].concat()));
        if !routines.is_empty() {
            lines.push("contains".to_owned());
            lines.extend(indented(routines));
        }
        lines.push(end.to_owned());
        lines
    }

    /// Writes one routine, or two with the same interface, and brings them into scope.
    fn routines(&mut self, is_in_module: bool) -> Vec<String> {
        let (mut callee, mut lines) = (self.interface(), Vec::new());
        for _ in 0..if is_in_module && self.dice.chance(25) { 2 } else { 1 } {
            callee.names.push(self.name(if callee.class == Class::Subroutine { "s" } else { "f" }));
            lines.extend(self.routine(&mut callee, is_in_module));
        }
        // The routines under one generic name differ in the type of their first argument.
        let generic = if callee.class == Class::Subroutine { "act" } else { "compute" };
        let clashes =
            |it: &Callee| it.names[0] == generic && it.dummies[0].variable.ty == callee.dummies[0].variable.ty;
        if is_in_module && callee.names.len() == 1 && self.dice.chance(50) && !self.scope.callees.iter().any(clashes) {
            let name = mem::replace(&mut callee.names[0], generic.to_owned());
            let block = format!("interface {generic}; module procedure {name}; end interface");
            self.body.declarations.extend([block, format!("private :: {name}")]);
            callee.is_generic = true;
        }
        self.scope.callees.push(callee);
        lines
    }

    fn interface(&mut self) -> Callee {
        let classes = [Class::Pure, Class::Elemental, Class::Function, Class::Subroutine, Class::Subroutine];
        let class = if self.scope.is_pure { Class::Pure } else { self.dice.pick(&classes) };
        let (is_pure, mut extents) = (matches!(class, Class::Pure | Class::Elemental), Vec::new());
        for least in if class == Class::Elemental { 0..0 } else { 0..2 } {
            extents.push(Extent { text: self.name("n"), least, most: self.dice.pick(&[3, 4, LONGEST]) });
        }
        let mut dummies = Vec::new();
        for position in 0..self.dice.between(1, 3) {
            let rank = if extents.is_empty() { 0 } else { self.dice.pick(&[0, 1, 1, 2]) };
            let shape = (0..rank).map(|_| self.dice.pick(&[&extents[..], &[Extent::fixed(3)]].concat())).collect();
            let is_writable = position == 0 && !is_pure && self.dice.chance(80);
            dummies.push(Dummy {
                variable: Variable { is_writable, length: None, ..self.variable(shape) },
                intent: if is_writable { self.dice.pick(&["inout", "inout", "out"]) } else { "in" },
                has_assumed_shape: self.dice.chance(60),
                is_optional: position == 2,
            });
        }
        let rank = if class == Class::Subroutine { 0 } else { self.dice.below(extents.len() + 1) };
        let result = self.variable(extents[..rank].to_vec());
        let can_be_passed = |it: &&Callee| {
            it.class != Class::Elemental && !it.is_generic && it.routine.is_none() && (it.is_pure() || !is_pure)
        };
        let passed = self.dice.among(self.scope.callees.iter().filter(can_be_passed));
        let passed = passed.filter(|_| class != Class::Elemental && self.dice.chance(50));
        let routine = passed.map(|passed| (self.name("given"), Box::new(passed)));
        let seen = self.scope.variables.len();
        Callee { names: Vec::new(), class, is_generic: false, dummies, extents, routine, result, seen, cost: 0 }
    }

    /// Writes the routine that has the last of the callee's names.
    fn routine(&mut self, callee: &mut Callee, may_contain: bool) -> Vec<String> {
        let host = (self.scope.clone(), mem::replace(&mut self.body, Body { trips: 1, ..Body::default() }));
        self.scope.is_pure = callee.is_pure();
        for variable in &mut self.scope.variables {
            variable.is_writable &= !callee.is_pure();
        }
        self.scope.counters.extend(callee.extents.clone());
        if let Some((name, passed)) = callee.routine.clone() {
            self.scope.callees.retain(|other| other.names != passed.names);
            self.scope.callees.push(Callee { names: vec![name], ..*passed });
        }
        for Dummy { variable, intent, .. } in callee.dummies.iter().filter(|dummy| !dummy.is_optional).cloned() {
            if intent == "out" { self.define(variable) } else { self.scope.variables.push(variable) }
        }
        self.local(1, callee.class != Class::Elemental);
        let routines = if may_contain && self.dice.chance(35) { self.routines(false) } else { Vec::new() };
        if !routines.is_empty() {
            self.local(2, false);
        }
        let count = if callee.class == Class::Elemental { self.dice.below(2) } else { 1 + self.dice.below(4) };
        self.statements(count);
        if let Some(optional) = callee.dummies.iter().find(|dummy| dummy.is_optional) {
            self.line(format!("if (present({})) then", optional.variable.name));
            self.scope.variables.push(optional.variable.clone());
            self.block(1);
            self.scope.variables.pop();
            self.line("end if");
        }
        if !callee.is_pure() {
            self.print_variables(callee.seen);
        }
        if callee.class != Class::Subroutine {
            self.define(callee.result.clone());
        }
        callee.cost = callee.cost.max(self.body.cost);
        let lines = self.unit(heading(callee, &callee.names[callee.names.len() - 1]), routines, end(callee));
        (self.scope, self.body) = host;
        lines
    }
}

/// A routine's first line, and the declarations of its arguments and result.
fn heading(callee: &Callee, name: &str) -> Vec<String> {
    let mut arguments: Vec<String> = callee.dummies.iter().map(|dummy| dummy.variable.name.clone()).collect();
    let mut declarations = Vec::new();
    for Extent { text, .. } in &callee.extents {
        arguments.push(text.clone());
        declarations.push(format!("integer, intent(in) :: {text}"));
    }
    for Dummy { variable, intent, has_assumed_shape, is_optional } in &callee.dummies {
        let assumed = listed(&variable.lower_bounds.iter().map(|lower| format!("{lower}:")).collect::<Vec<_>>());
        let bounds = if *has_assumed_shape { assumed } else { variable.bounds() };
        let optional = if *is_optional { ", optional" } else { "" };
        declarations.push(format!("{}, intent({intent}){optional} :: {}{bounds}", variable.type_name(), variable.name));
    }
    if let Some((dummy, passed)) = &callee.routine {
        let mut body = heading(passed, dummy);
        body.insert(1, "  import :: wp".to_owned());
        body.push(end(passed).to_owned());
        declarations.extend([vec!["interface".to_owned()], indented(body), vec!["end interface".to_owned()]].concat());
        arguments.push(dummy.clone());
    }
    let words = ["subroutine", "function", "pure function", "elemental function"][callee.class as usize];
    let mut first = format!("{words} {name}{}", listed(&arguments));
    if callee.class != Class::Subroutine {
        first += &format!(" result({})", callee.result.name);
        declarations.push(callee.result.declaration());
    }
    [vec![first], indented(declarations)].concat()
}

fn end(callee: &Callee) -> &'static str {
    if callee.class == Class::Subroutine { "end subroutine" } else { "end function" }
}

fn indented(lines: Vec<String>) -> Vec<String> {
    lines.into_iter().map(|line| format!("  {line}")).collect()
}
