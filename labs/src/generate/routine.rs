//! Whole routines: their calls, their declarations and the first values of their variables.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::expression::{Range, Term, Ty};
use super::scope::{Array, PASSED, Role, SMALL, Var};
use super::{Body, Generator, Kind};

/// A routine takes a depth `k`, two small integers `e` and `f` that may be the same one, and perhaps the array.
#[derive(Clone)]
pub(crate) struct Callee {
    name: String,
    is_function: bool,
    takes_array: bool,
    cost: i128,
}

const DEPTH: Range = Range(-1, 6);
/// The most statements that one call statement may cause to run, over all its trips.
const MOST_COST: i128 = 4000;

impl Generator {
    pub(super) fn program(&mut self) -> String {
        let routines = (0..self.dice.pick(&[0, 0, 0, 1, 1, 2, 3])).map(|_| self.subprogram()).collect_vec();
        let mut lines = Vec::from_iter((self.kind == Kind::Bril).then(|| "dialect bril".to_owned()));
        if self.kind == Kind::Fragment && self.has_common {
            lines.push("common shared size 8".to_owned());
        }
        lines.extend(self.main().into_iter().chain(routines.into_iter().flatten()));
        lines.into_iter().map(|line| line + "\n").collect()
    }

    fn main(&mut self) -> Vec<String> {
        self.scope = self.fresh_scope(true);
        let leave = [Some("stop"), Some("exit"), None][self.kind as usize];
        self.body = Body { room: self.dice.between(4, 22) as i32, trips: 1, leave, ..Body::default() };
        let repeats = self.kind != Kind::Bril && self.dice.chance(12);
        self.body.trips += i128::from(repeats);
        while self.body.room > 0 {
            self.block(6);
        }
        if !self.callees.is_empty() {
            self.call();
        }
        if repeats {
            self.repeat_from_the_top();
        }

        // Leaving some variables out is what makes code dead.
        let used = words(&self.body.lines);
        let is_result = |var: &&Var| used.contains(&var.name) && var.role != Role::Counter;
        let results = self.scope.vars.iter().filter(is_result).filter(|var| var.name == "s" || self.dice.chance(65));
        let results = results.cloned().collect_vec();
        let arrays = self.scope.arrays.iter().filter(|array| used.contains(array.name) && self.dice.chance(80));
        let arrays = arrays.map(|array| array.name).collect_vec();
        let mut lines = Vec::new();
        match self.kind {
            Kind::Fortran => {
                lines.push(format!("program p{}", self.seed));
                for vars in results.chunks(6) {
                    self.print_vars(vars);
                }
                for array in &arrays {
                    self.line(format!("print *, {array}"));
                }
            }
            Kind::Fragment => {
                lines.push(listed("results", results.iter().map(|var| &*var.name).chain(arrays)));
            }
            Kind::Bril => {
                lines.push("program main".into());
                for vars in results.chunks(6) {
                    self.print_vars(vars);
                }
                self.line("at = 0; Show: print va[at]; at = at + 1; if at < 12 goto Show");
                self.line("free va");
            }
            Kind::Raw | Kind::Modern => unreachable!("these programs have writers of their own"),
        }
        lines.extend(self.finished_body("main", true, repeats));
        lines.extend([Some("end program"), None, Some("end")][self.kind as usize].map(str::to_owned));
        lines
    }

    /// Makes the routine's first block the header of a loop.
    fn repeat_from_the_top(&mut self) {
        self.line("again = again + 1");
        self.goto_if("again < 2", 1);
    }

    fn subprogram(&mut self) -> Vec<String> {
        let [is_function, is_recursive, takes_array] = [50, 45, 40].map(|percent| self.dice.chance(percent));
        let takes_array = takes_array || self.kind == Kind::Bril;
        let stem = format!("{}{}", if is_function { "fun" } else { "sub" }, self.callees.len());
        let name = if self.is_fortran() { format!("{stem}_{}", self.seed) } else { stem };
        let mut callee = Callee { name, is_function, takes_array, cost: 0 };

        self.scope = self.fresh_scope(false);
        self.scope.vars.extend(["e", "f"].map(|name| Var::new(name, Ty::Integer, SMALL, Role::Parameter)));
        self.scope.vars.push(Var { held: true, ..Var::new("k", Ty::Integer, DEPTH, Role::Parameter) });
        let leave = (!is_function).then_some("return");
        self.body = Body { room: self.dice.between(1, 6) as i32, trips: 1, leave, ..Body::default() };
        let repeats = self.dice.chance(10);
        self.body.trips += i128::from(repeats);
        self.block(4);
        if repeats {
            self.repeat_from_the_top();
        }
        if words(&self.body.lines).contains("s") {
            let sum = self.var(|var| var.name == "s").expect("every routine has it");
            self.keep(sum.term());
        }
        if let Some(var) = self.var(|var| var.is_assignable()).filter(|_| self.dice.chance(40)) {
            self.print_vars(&[var]);
        }
        if is_recursive {
            self.recur(&callee);
        }
        if is_function {
            let value = self.value(Ty::Integer, SMALL);
            self.give(&value.text);
        }

        let Callee { name, .. } = &callee;
        let params = ["k, e, f", "k, &e, &f", "k, e, f"][self.kind as usize].to_owned()
            + if takes_array { [", va", ", &va", ", va"][self.kind as usize] } else { "" };
        let recursive = if is_recursive { "recursive " } else { "" };
        let mut lines = vec![match (self.is_fortran(), is_function) {
            (true, true) => format!("{recursive}integer function {name}({params}) result(res)"),
            (true, false) => format!("{recursive}subroutine {name}({params})"),
            (false, true) => format!("function {name}({params})"),
            (false, false) => format!("subroutine {name}({params})"),
        }];
        lines.extend(self.finished_body(name, !takes_array, repeats));
        lines.push("end".into());
        callee.cost = self.body.cost * if is_recursive { DEPTH.count() } else { 1 };
        self.callees.push(callee);
        lines
    }

    /// The routine calls itself with a smaller depth, more often than not as the last thing that it does.
    fn recur(&mut self, callee: &Callee) {
        let (bottom, is_tail) = (self.new_label(), self.dice.chance(65));
        self.goto_if("k <= 0", bottom);
        let call = self.invocation(callee, "k - 1");
        match (callee.is_function, is_tail) {
            (true, true) => self.give(&call),
            (true, false) => self.line(format!("a = {call}")),
            (false, _) => self.line(call),
        }
        if !is_tail {
            self.assignment();
        }
        self.place(bottom);
    }

    fn give(&mut self, value: &str) {
        self.line(format!("res = {value}"));
        self.line(if self.is_fortran() { "return" } else { "return res" });
    }

    pub(super) fn call(&mut self) -> Option<()> {
        let callee =
            self.dice.among(self.callees.iter().filter(|callee| callee.cost * self.body.trips <= MOST_COST))?;
        let depth = match self.var(|var| var.ty == Ty::Integer && var.range.within(DEPTH)) {
            // A bare name would be passed by reference, and the callee could then see it change.
            Some(var) if self.dice.chance(50) => format!("{} + 0", var.name),
            _ => self.dice.between(0, 3).to_string(),
        };
        let call = self.invocation(&callee, &depth);
        let dest = self.var(|var| var.is_small() && var.role != Role::Pointee)?;
        self.body.cost += callee.cost * self.body.trips;
        self.line(if callee.is_function { format!("{} = {call}", dest.name) } else { call });
        Some(())
    }

    fn invocation(&mut self, callee: &Callee, depth: &str) -> String {
        let first = self.argument();
        let second = if self.dice.chance(25) { first.clone() } else { self.argument() };
        let keyword = if callee.is_function && self.is_fortran() { "" } else { "call " };
        format!("{keyword}{}({depth}, {first}, {second}{})", callee.name, if callee.takes_array { ", va" } else { "" })
    }

    fn argument(&mut self) -> String {
        let shared = self.var(|var| var.is_small() && var.role != Role::Private).filter(|_| self.dice.chance(85));
        match (self.kind, shared) {
            (Kind::Fortran, Some(var)) => var.name,
            (Kind::Fortran, None) => self.element(&PASSED).text,
            (Kind::Fragment, Some(var)) if var.role == Role::Pointee => var.name[1..].to_owned(),
            (Kind::Fragment, Some(_)) => self.address(),
            _ => self.value(Ty::Integer, SMALL).text,
        }
    }

    /// The declarations, the first values and the body. Only what the body uses is declared.
    fn finished_body(&mut self, name: &str, owns_array: bool, repeats: bool) -> Vec<String> {
        let (is_main, body) = (name == "main", std::mem::take(&mut self.body.lines));
        let mut inputs = Vec::new();
        if repeats {
            self.place(1);
        }
        let mut used = words(&body);
        let has_pointers = ["p", "q", "pp"].iter().any(|&pointer| used.contains(pointer));
        if has_pointers || !owns_array {
            used.extend(["a", "b", "va"].map(str::to_owned));
        }
        let is_needed = |var: &&Var| {
            var.role != Role::Pointee
                && (used.contains(&var.name)
                    || matches!(var.role, Role::Parameter | Role::Common(_) | Role::Overlay(_)))
        };
        let vars = self.scope.vars.iter().filter(is_needed).cloned().collect_vec();
        let arrays = self.scope.arrays.iter().filter(|array| used.contains(array.name)).cloned().collect_vec();
        for var in &vars {
            self.initialise(var, is_main, &mut inputs);
        }
        let mut lines = match self.kind {
            Kind::Fortran => self.fortran_declarations(&vars, &arrays, &used, owns_array),
            _ => self.tac_declarations(name, &vars, &arrays),
        };
        if is_main && self.kind == Kind::Fragment {
            for array in &arrays {
                let values = (0..array.elements().clamp(4, 12)).map(|_| self.number_in(SMALL) as i64).collect();
                self.settings.push((array.name.to_owned(), values));
            }
            lines
                .push(listed("inputs", inputs.iter().map(String::as_str).chain(arrays.iter().map(|array| array.name))));
        }
        if is_main && self.kind == Kind::Bril {
            self.line("va = alloc(12); at = 0; Fill: va[at] = at * 3 - 7; at = at + 1; if at < 12 goto Fill");
        }
        if has_pointers {
            self.line(if self.kind == Kind::Bril { "p = va; q = va + 2" } else { "p = &a; q = &b; pp = &p" });
        }
        if is_main && repeats {
            self.input = self.input.repeat(2);
        }
        lines.extend(std::mem::take(&mut self.body.lines).into_iter().chain(body));
        without_idle_labels(lines)
    }

    /// A main program takes most of its values from outside, so that not everything folds to a constant.
    fn initialise(&mut self, var: &Var, is_main: bool, inputs: &mut Vec<String>) {
        let name = &var.name;
        let has_value = match var.role {
            Role::Parameter | Role::Saved | Role::Counter => true,
            Role::Common(_) => !is_main,
            _ => var.ty == Ty::Bits || !self.is_fortran() && var.range.has_zero() && self.dice.chance(15),
        };
        if has_value {
            return;
        }
        let range = match var.role {
            Role::Sum => SMALL,
            _ if var.range.has_zero() && self.body.divisors.contains(name) && self.dice.chance(60) => Range(0, 0),
            _ => var.range,
        };
        let Term { text: value, range: Range(number, _), .. } = self.constant(var.ty, range);
        let is_outside = var.ty.is_integer() && self.dice.chance(70);
        match (is_main, self.kind) {
            (true, Kind::Fortran) if is_outside => {
                self.input += &format!("{number}\n");
                self.line(format!("read *, {name}"));
            }
            (true, Kind::Fragment) if is_outside => {
                self.settings.push((name.clone(), vec![number as i64]));
                inputs.push(name.clone());
            }
            // Bril cannot read, but a loop hides a value as well.
            (true, Kind::Bril) if is_outside && var.range.within(SMALL) => {
                self.line(format!(
                    "{name} = {value} - 2; Hide_{name}: {name} = {name} + 1; if {name} < {value} goto Hide_{name}"
                ));
            }
            (false, _) if is_outside && SMALL.within(var.range) => {
                let param = self.dice.pick(&["e", "f", "k"]);
                self.line(format!("{name} = {param}"));
            }
            _ => self.line(format!("{name} = {value}")),
        }
    }

    fn fortran_declarations(
        &mut self,
        vars: &[Var],
        arrays: &[Array],
        used: &BTreeSet<String>,
        owns_array: bool,
    ) -> Vec<String> {
        let functions = self.callees.iter().filter(|callee| callee.is_function && used.contains(&callee.name));
        let mut lines = functions.map(|callee| format!("integer {}", callee.name)).collect_vec();
        lines.extend(vars.iter().map(|var| format!("{} {}", var.ty.name(), var.name)));
        lines.extend(arrays.iter().map(array_declaration));
        if used.contains("again") {
            lines.push("integer :: again = 0".into());
        }
        if self.has_common {
            lines.push(format!("common /c{}/ ga, gb", self.seed));
        }
        if self.has("bits") {
            lines.push("equivalence (ea, eb), (er, bits)".into());
        }
        if used.contains("kept") {
            lines.push("data kept /3/".into());
        }
        for array in arrays.iter().filter(|array| owns_array || array.name != PASSED.name) {
            let values = (0..4).map(|_| format!("{}*{}", array.elements() / 4, self.constant(array.ty, SMALL).text));
            lines.push(format!("data {} /{}/", array.name, values.collect_vec().join(", ")));
        }
        lines
    }

    fn tac_declarations(&self, routine: &str, vars: &[Var], arrays: &[Array]) -> Vec<String> {
        let mut lines = Vec::from_iter(self.has("bits").then(|| "saved overlay size 8".to_owned()));
        for Var { name, ty, role, .. } in vars {
            let home = match role {
                Role::Common(offset) => format!(" at shared+{offset}"),
                Role::Overlay(offset) => format!(" at overlay+{offset}"),
                Role::Saved => {
                    lines.push(format!("saved {routine}.kept size 4"));
                    format!(" at {routine}.kept+0")
                }
                _ if *ty == Ty::Integer || do10_ir::is_temporary_name(name) => continue,
                _ => String::new(),
            };
            lines.push(format!("{} {name}{home}", ty.name()));
        }
        match self.kind {
            Kind::Bril => lines.push("address(integer*8) va".into()),
            _ => lines.extend(arrays.iter().map(array_declaration)),
        }
        lines
    }
}

fn array_declaration(Array { name, ty, bounds }: &Array) -> String {
    let bounds = bounds.iter().map(|Range(low, high)| format!("{low}:{high}")).join(", ");
    format!("{} {name}{}", ty.name(), if bounds.is_empty() { "[]".into() } else { format!("({bounds})") })
}

fn listed<'a>(word: &str, names: impl Iterator<Item = &'a str>) -> String {
    let names = itertools::join(names, ", ");
    format!("{word} {}", if names.is_empty() { "(none)" } else { &names })
}

fn words(lines: &[String]) -> BTreeSet<String> {
    lines.iter().flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')).map(str::to_owned).collect()
}

fn without_idle_labels(mut lines: Vec<String>) -> Vec<String> {
    fn label(line: &str) -> Option<&str> {
        line.trim().strip_suffix(':').or_else(|| line.trim().strip_suffix(" continue"))
    }
    let named = words(&lines.iter().filter(|line| label(line).is_none()).cloned().collect_vec());
    lines.retain(|line| label(line).is_none_or(|label| named.contains(label)));
    lines
}
