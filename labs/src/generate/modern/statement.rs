//! Statements. Each leaves every variable with a value that is small enough to store.

use super::expression::{STORED, Term, bracketed};
use super::gfortran::{IN_ALLOCATION, IN_FORALL_OF_ROWS, IN_WHERE, can_assign_in_forall};
use super::section::{Access, listed, plus, sum};
use super::{Extent, Generator, LONGEST, Ty, Variable};

/// How deeply blocks nest.
const DEEPEST: usize = 2;

impl Generator {
    pub(super) fn statements(&mut self, count: usize) {
        let goal = self.body.lines.len() + count;
        while self.body.lines.len() < goal {
            let (nests, acts) = (u32::from(self.body.depth < DEEPEST), u32::from(!self.scope.is_pure));
            let weights = [10, 3, 3, 2 * nests, 2 * nests, 2 * nests, 2 * nests, 4 * acts, 8 * acts, 10, 3, acts];
            match self.dice.weighted(&weights) {
                0 => self.assignment(),
                1 => self.masked_assignment(),
                2 => self.indexed_assignment(),
                3 => self.branch(),
                4 => self.counted_loop(),
                5 => self.while_loop(),
                6 => self.allocation(),
                7 => self.output(),
                8 => self.call(),
                9 => self.overlapping_sections(),
                10 => self.overlapping_substrings(),
                _ => {
                    let shuffled = self.dice.pick(&["cshift(order, 1)", "order(order)", "order(6:1:-1)"]);
                    self.line(format!("order = {shuffled}"));
                }
            }
        }
    }

    pub(super) fn block(&mut self, trips: i128) {
        self.body.depth += 1;
        self.body.trips *= trips;
        let count = 1 + self.dice.below(2);
        self.statements(count);
        self.body.trips /= trips;
        self.body.depth -= 1;
    }

    fn depth(&mut self) -> usize {
        self.dice.weighted(&[2, 5, 5, 1])
    }

    /// Chooses the variable to assign. Every routine has an array of its own.
    fn target(&mut self, least_rank: usize) -> Variable {
        let suits = |variable: &&Variable| variable.is_writable && variable.shape.len() >= least_rank;
        let variable = self.dice.among(self.scope.variables.iter().filter(suits)).expect("there is an array");
        self.assigned = variable.name.clone();
        variable
    }

    /// A variable, a part of it to assign, and that part's shape.
    pub(super) fn target_part(&mut self, least_rank: usize) -> (Variable, String, Vec<Extent>) {
        loop {
            let variable = self.target(least_rank);
            let rank = self.dice.pick(&[least_rank, 1, 1, 2, 2]);
            let is_whole = is_small(&variable.shape) && self.dice.chance(25);
            let shape = if is_whole { variable.shape.clone() } else { self.shape(rank) };
            if let Some(part) = self.part(&variable, &shape, Access::Assign, 1) {
                return (variable, part, shape);
            }
        }
    }

    fn assignment(&mut self) {
        let (variable, part, shape) = self.target_part(0);
        let (shape, depth) = (if self.dice.chance(10) { &[] } else { &shape[..] }, self.depth());
        let from = if variable.ty == Ty::Real && self.dice.chance(20) { Ty::Integer } else { variable.ty };
        let value = self.expression(from, shape, depth);
        self.store(&variable, &part, value);
    }

    /// Assigns to a part of a variable, and sometimes shows the variable before anything can hide a wrong element.
    pub(super) fn store(&mut self, variable: &Variable, part: &str, Term { text, bound }: Term) {
        let Variable { name, ty, .. } = variable.clone();
        self.line(format!("{part} = {text}"));
        // Reducing it afterwards leaves bare such statements as `a = matmul(a, a)`.
        let reduced = Term { text: name.clone(), bound }.within(STORED, ty).text;
        if reduced != name {
            self.line(format!("{name} = {reduced}"));
        }
        if !self.scope.is_pure && self.dice.chance(40) {
            self.line(format!("print *, {}", printable(name, ty)));
        }
    }

    fn masked_assignment(&mut self) {
        let (Variable { ty, .. }, part, shape) = self.target_part(1);
        let (mask, value) =
            (self.value_without(IN_WHERE, Ty::Logical, &shape, 1), self.value_without(IN_WHERE, ty, &shape, 1));
        if ty == Ty::Integer && self.dice.chance(20) {
            let divisor = format!("mod({part}, 3)");
            return self.line(format!("where ({divisor} /= 0) {part} = 60 / {divisor}"));
        }
        if self.dice.chance(40) {
            return self.line(format!("where ({mask}) {part} = {value}"));
        }
        self.line(format!("where ({mask})"));
        self.line(format!("  {part} = {value}"));
        for is_last in [false, true] {
            let (mask, value) =
                (self.value_without(IN_WHERE, Ty::Logical, &shape, 1), self.value_without(IN_WHERE, ty, &shape, 2));
            let other = self.part_of_some_variable(ty, &shape, Access::Assign, 0).unwrap_or(part.clone());
            match self.dice.below(4) {
                0 => self.line(format!("  where ({mask}) {other} = {value}")),
                1 => self.line(format!("  {other} = {value}")),
                _ => {
                    self.line(if is_last { "elsewhere".to_owned() } else { format!("elsewhere ({mask})") });
                    self.line(format!("  {other} = {value}"));
                }
            }
        }
        self.line("end where");
    }

    /// FORALL or DO CONCURRENT. Each index is one subscript, so no element is assigned twice.
    fn indexed_assignment(&mut self) {
        let (variable, outside, trips) = (self.target(1), self.scope.clone(), self.body.trips);
        let (mut header, mut subscripts, mut shape) = (Vec::new(), Vec::new(), Vec::new());
        let choices = self.shape(variable.shape.len());
        for ((whole, lower), choice) in variable.shape.iter().zip(&variable.lower_bounds).zip(choices) {
            if !header.is_empty() && self.dice.chance(40) {
                subscripts.push(":".to_owned());
                shape.push(whole.clone());
                continue;
            }
            let extent = if choice.fits_in(whole) { &choice } else { whole };
            let (index, last) = (self.counter(1, extent.most), &extent.text);
            header.push(self.dice.pick(&[format!("{index} = 1:{last}"), format!("{index} = {last}:1:-1")]));
            let backwards = format!("{} - {index}", sum(&whole.text, lower));
            subscripts.push(self.dice.pick(&[sum(&index, &plus(lower, -1)), backwards]));
            self.body.trips *= extent.most.max(1);
        }
        // Expressions cannot do without the first variable, which is the module's matrix.
        let can_be_hidden = variable.name != self.scope.variables[0].name;
        let is_concurrent = can_be_hidden && (self.dice.chance(25) || !can_assign_in_forall(&variable));
        if is_concurrent {
            // No trip may read what another assigns.
            self.scope.variables.retain(|other| other.name != variable.name);
            self.scope.callees.clear();
        }
        // gfortran does not notice that the array is read by a function, or for a vector subscript.
        let position = outside.variables.iter().position(|other| other.name == variable.name);
        self.scope.callees.retain(|callee| Some(callee.seen) <= position);
        let as_subscript = format!("modulo({}", variable.name);
        let mut unwanted = if shape.is_empty() { Vec::new() } else { IN_FORALL_OF_ROWS.to_vec() };
        unwanted.push(&as_subscript);
        if self.dice.chance(40) {
            header.push(self.value_without(&unwanted, Ty::Logical, &[], 1));
        }
        let (header, value) = (listed(&header), self.value_without(&unwanted, variable.ty, &shape, 2));
        let assignment = format!("{}{} = {value}", variable.name, listed(&subscripts));
        if is_concurrent {
            self.line(format!("do concurrent {header}"));
            self.line(format!("  {assignment}"));
            self.line("end do");
        } else {
            self.line(format!("forall {header} {assignment}"));
        }
        (self.scope, self.body.trips) = (outside, trips);
    }

    fn branch(&mut self) {
        let condition = self.value(Ty::Logical, &[], 2);
        self.line(format!("if ({condition}) then"));
        self.block(1);
        if self.dice.chance(50) {
            let condition = self.value(Ty::Logical, &[], 2);
            let line = self.dice.pick(&["else".to_owned(), format!("else if ({condition}) then")]);
            self.line(line);
            self.block(1);
        }
        self.line("end if");
    }

    fn counted_loop(&mut self) {
        let (first, last) = (self.dice.between(0, 1), self.value(Ty::Integer, &[], 2));
        let last = self.dice.pick(&["3".to_owned(), format!("min({last}, 3)"), format!("modulo({last}, 4)")]);
        let counter = self.counter(first, 3);
        self.line(format!("do {counter} = {first}, {last}"));
        self.block(4);
        if self.dice.chance(30) {
            let (condition, jump) = (self.value(Ty::Logical, &[], 2), self.dice.pick(&["exit", "cycle"]));
            self.line(format!("  if ({condition}) {jump}"));
            self.block(4);
        }
        self.line("end do");
        self.scope.counters.pop();
    }

    fn while_loop(&mut self) {
        let counter = self.counter(0, 3);
        let condition = bracketed(self.value(Ty::Logical, &[], 2));
        self.line(format!("{counter} = 0"));
        self.line(format!("do while ({counter} < 3 .and. ({counter} == 0 .or. {condition}))"));
        self.block(3);
        self.line(format!("  {counter} = {counter} + 1"));
        self.line("end do");
        self.scope.counters.pop();
    }

    /// The life of an ALLOCATABLE array. It is in scope only while its shape is known.
    fn allocation(&mut self) {
        let rank = 1 + self.dice.below(2);
        let shape = self.shape(rank);
        let mut array = self.variable(shape);
        let (name, ty, value) =
            (array.name.clone(), array.ty, self.value_without(IN_ALLOCATION, array.ty, &array.shape, 1));
        self.body.declarations.push(array.deferred());
        if self.dice.chance(40) {
            self.line(format!("if (allocated({name})) deallocate ({name})"));
            self.line(format!("allocate ({name}{})", array.bounds()));
        }
        self.line(format!("{name} = {value}"));
        array.lower_bounds = (1..=rank).map(|dim| format!("lbound({name}, {dim})")).collect();
        self.scope.variables.push(array);
        self.block(1);
        self.assigned = name.clone();
        let shape = self.shape(rank);
        let value = if rank == 1 {
            self.vector_of_any_length(ty, 2).text
        } else {
            self.value_without(IN_ALLOCATION, ty, &shape, 2)
        };
        self.line(format!("{name} = {value}"));
        self.scope.variables.pop();
        if !self.scope.is_pure {
            self.line(format!("print *, shape({name}), {}", printable(name.clone(), ty)));
        }
    }

    fn output(&mut self) {
        let (ty, rank, depth) = (self.ty(), self.dice.below(3), self.depth());
        let (shape, extent) = (self.shape(rank), self.extent());
        let item = match self.dice.below(5) {
            0 => printable(self.vector_of_any_length(ty, depth).text, ty),
            1 => {
                let counter = self.counter(1, extent.most);
                let item = printable(self.expression(ty, &shape, 1).text, ty);
                self.scope.counters.pop();
                format!("({item}, {counter} = 1, {})", extent.text)
            }
            _ => printable(self.expression(ty, &shape, depth).text, ty),
        };
        let format = ["(8i9)", "(6f11.1)", "(20l2)", "(9(a, \"|\"))"][ty as usize];
        match self.dice.below(4) {
            0 => self.line(format!("print '{format}', {item}")),
            1 => {
                self.line(format!("write (*, '{format}', advance='no') {item}"));
                self.line("print '(a)', ';'");
            }
            _ => self.line(format!("print *, {item}")),
        }
    }

    /// Prints the variables in scope, from this one on.
    pub(super) fn print_variables(&mut self, first: usize) {
        for position in first..self.scope.variables.len() {
            let Variable { name, ty, .. } = self.scope.variables[position].clone();
            self.line(format!("print *, '{name}', {}", printable(name.clone(), ty)));
        }
    }
}

/// Whether an expression can have this shape.
fn is_small(shape: &[Extent]) -> bool {
    shape.len() <= 2 && shape.iter().all(|extent| extent.most <= LONGEST)
}

/// The sign of a real zero is the compiler's choice, so it is never shown.
fn printable(text: String, ty: Ty) -> String {
    if ty == Ty::Real { format!("{} + 0.5", bracketed(text)) } else { text }
}
