//! Which statement comes next, and the ones that do not branch.

use super::dice::Dice;
use super::expression::{Range, Term, Ty};
use super::scope::{MEDIUM, PASSED, Role, SMALL, Var};
use super::{Generator, Kind};

/// Writes one kind of statement, or nothing if that kind cannot stand here.
type Writer = fn(&mut Generator) -> Option<()>;

/// Each kind with its usual weight. The first can stand anywhere.
const WRITERS: [(u32, Writer); 17] = [
    (26, Generator::assignment),
    (8, Generator::copy),
    (10, Generator::accumulation),
    (10, Generator::store),
    (3, Generator::print),
    (3, Generator::overlay),
    (6, Generator::repoint),
    (9, Generator::call),
    (18, Generator::counted_loop),
    (4, Generator::extreme_loop),
    (9, Generator::choice),
    (4, Generator::redundant_choice),
    (5, Generator::guard),
    (3, Generator::multiway),
    (3, Generator::mesh),
    (4, Generator::early_exit),
    (1, Generator::unreachable),
];

pub(crate) fn tastes(dice: &mut Dice) -> Vec<u32> {
    let taste =
        |(index, (usual, _)): (usize, &(u32, Writer))| usual * dice.pick(&[0, 1, 1, 1, 3]).max((index == 0).into());
    WRITERS.iter().enumerate().map(taste).collect()
}

impl Generator {
    /// At least one statement, and at most `most`.
    pub(super) fn block(&mut self, most: i128) {
        self.body.depth += 1;
        for _ in 0..self.dice.between(1, most) {
            self.body.room -= 1;
            while WRITERS[self.dice.weighted(&self.tastes)].1(self).is_none() {}
            if self.body.room <= 0 {
                break;
            }
        }
        self.body.depth -= 1;
    }

    /// Whether a statement that holds others can stand here.
    pub(super) fn can_nest(&self) -> Option<()> {
        (self.body.room > 0 && self.body.depth < 5).then_some(())
    }

    pub(super) fn assignment(&mut self) -> Option<()> {
        let var = self.var(Var::is_assignable)?;
        let value = match var.ty {
            Ty::Logical => self.condition(),
            _ if self.dice.chance(if var.range.count() < 10 { 60 } else { 15 }) => {
                self.constant(var.ty, var.range).text
            }
            _ => self.value(var.ty, var.range).text,
        };
        self.line(format!("{} = {value}", var.name));
        Some(())
    }

    pub(super) fn value(&mut self, ty: Ty, range: Range) -> Term {
        let depth = self.dice.pick(&[1, 1, 1, 2, 2, 3]);
        let term = self.expression(ty, depth);
        self.reduced(term, range)
    }

    /// Assigns the term to some integer variable, one that can take it whole if there is one.
    pub(super) fn keep(&mut self, term: Term) {
        let suits = |var: &Var| var.is_assignable() && var.ty.is_integer();
        let roomy = self.var(|var| suits(var) && term.range.within(var.range));
        let var = roomy.or_else(|| self.var(suits)).expect("`a` is never held");
        let value = self.reduced(term, var.range);
        self.line(format!("{} = {}", var.name, value.text));
    }

    fn copy(&mut self) -> Option<()> {
        let to = self.var(Var::is_assignable)?;
        let same_kind = |ty: Ty| ty == to.ty || ty.is_integer() && to.ty.is_integer();
        let from = self.var(|from| same_kind(from.ty) && from.range.within(to.range) && from.is_assignable())?;
        self.line(format!("{} = {}", to.name, from.name));
        Some(())
    }

    fn accumulation(&mut self) -> Option<()> {
        let (op, term) = (self.dice.pick(&["+", "+", "-"]), self.value(Ty::Integer, MEDIUM));
        self.line(format!("s = s {op} {}", term.operand()));
        Some(())
    }

    /// Sometimes the element is stored twice or read back, with another statement between.
    fn store(&mut self) -> Option<()> {
        let array = self.dice.among(self.scope.arrays.iter())?;
        let element = self.element(&array);
        self.body.seen.push(element.clone());
        for again in [false, true] {
            let value = if self.dice.chance(50) { self.expression(array.ty, 0) } else { self.value(array.ty, SMALL) };
            let value = self.reduced(value, SMALL);
            self.line(format!("{} = {}", element.text, value.text));
            if again || self.dice.chance(65) {
                break;
            }
            self.dice.pick(&[Self::assignment, Self::accumulation, Self::copy])(self);
        }
        Some(())
    }

    fn print(&mut self) -> Option<()> {
        (self.body.trips < 50).then_some(())?;
        let var = self.var(|var| var.role != Role::Counter || var.held)?;
        self.print_vars(&[var]);
        Some(())
    }

    pub(super) fn print_vars(&mut self, vars: &[Var]) {
        let is_typed = |var: &Var| self.kind == Kind::Fragment && var.ty == Ty::Wide;
        let items = vars.iter().map(|var| format!("{}{}", var.name, if is_typed(var) { ":integer*8" } else { "" }));
        self.line(format!("print {}{}", if self.is_fortran() { "*, " } else { "" }, itertools::join(items, ", ")));
    }

    /// A real's storage, written or read as an integer.
    fn overlay(&mut self) -> Option<()> {
        self.has("bits").then_some(())?;
        let bits = self.dice.pick(&[0f32, 1.0, 2.5, 0.1]).to_bits();
        let statement = if self.dice.chance(50) { format!("bits = {bits}") } else { "s = s + mod(bits, 9973)".into() };
        self.line(statement);
        Some(())
    }

    fn repoint(&mut self) -> Option<()> {
        self.has("*p").then_some(())?;
        let (pointer, other) = self.dice.pick(&[("p", "q"), ("q", "p")]);
        let statement = match self.dice.below(5) {
            0 => format!("{pointer} = {other}"),
            1 if self.has("**pp") => format!("pp = &{pointer}"),
            2 if self.has("**pp") => format!("*pp = {}", self.address()),
            _ => format!("{pointer} = {}", self.address()),
        };
        self.line(statement);
        Some(())
    }

    /// In 3AC, the address of a small integer.
    pub(super) fn address(&mut self) -> String {
        let is_shared = |var: &Var| var.is_small() && !matches!(var.role, Role::Private | Role::Pointee);
        match self.var(is_shared).filter(|_| self.kind != Kind::Bril && self.dice.chance(70)) {
            Some(var) => format!("&{}", var.name),
            None => format!("&{}", self.element(&PASSED).text),
        }
    }
}
