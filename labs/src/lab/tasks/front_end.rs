//! Loops as a simple front end leaves them: a temporary for every operation, and nothing computed before it is needed.

use super::programs::TESTS;
use crate::generate::dice::Dice;

const INPUTS: [&str; 3] = ["a", "b", "c"];
/// Variables that are given a constant at the start.
const SCALES: [&str; 2] = ["e", "f"];
const SUMS: [&str; 2] = ["x", "y"];
/// The counter and the bound at each depth.
const LOOPS: [(&str, &str); 2] = [("i", "n"), ("j", "m")];

/// An operator with its two operands.
type Term = [String; 3];

pub(crate) fn write(size: usize, dice: &mut Dice) -> String {
    let mut writer = Writer { dice, lines: Vec::new(), names: 0, depth: 0, terms: Vec::new() };
    for scale in SCALES {
        let value = writer.constant();
        writer.lines.push(format!("{scale} = {value}"));
    }
    writer.lines.extend(["x = 0", "y = 0", "d = 0", "trace = 0"].map(String::from));
    writer.counted_loop(2 + size / 9);
    writer.lines.push("print x, y\n".into());
    writer.lines.join("\n")
}

struct Writer<'d> {
    dice: &'d mut Dice,
    lines: Vec<String>,
    /// How many temporaries and labels there are.
    names: usize,
    depth: usize,
    /// Those that may be written again here.
    terms: Vec<Term>,
}

impl Writer<'_> {
    fn counted_loop(&mut self, statements: usize) {
        let ((counter, bound), top, past) = (LOOPS[self.depth], self.fresh("at"), self.fresh("at"));
        let (start, step) = (self.dice.below(2), self.dice.pick(&["1", "1", "2"]));
        self.lines.extend([format!("{counter} = {start}"), format!("{top}:")]);
        let limit = if self.dice.chance(30) { self.operation(bound, "-", "1") } else { bound.into() };
        self.lines.push(format!("if {counter} > {limit} goto {past}"));

        let terms_outside = self.terms.len();
        self.depth += 1;
        for _ in 0..statements {
            self.statement();
        }
        self.add_to_a_sum();
        self.depth -= 1;
        self.terms.truncate(terms_outside);

        let next = self.operation(counter, "+", step);
        self.lines.extend([format!("{counter} = {next}"), format!("goto {top}"), format!("{past}:")]);
    }

    fn statement(&mut self) {
        match self.dice.weighted(&[3, 2, 2, 2, 1, 2 * u32::from(self.depth < LOOPS.len())]) {
            0 => self.add_to_a_sum(),
            1 => {
                let value = self.expression();
                self.lines.push(format!("d = {value}"));
            }
            2 => {
                let value = self.expression();
                self.lines.push(format!("print {value}"));
            }
            3 => {
                let (left, test, right) = (self.term(), self.dice.pick(&TESTS), self.term());
                self.unless(&format!("{left} {test} {right}"), Writer::add_to_a_sum);
            }
            4 => self.unless("trace == 0", |writer| writer.lines.push("print d".into())),
            _ => self.counted_loop(1),
        }
    }

    fn unless(&mut self, test: &str, write_body: fn(&mut Self)) {
        let past = self.fresh("at");
        self.lines.push(format!("if {test} goto {past}"));
        write_body(self);
        self.lines.push(format!("{past}:"));
    }

    fn add_to_a_sum(&mut self) {
        let (sum, op, value) = (self.dice.pick(&SUMS), self.dice.pick(&["+", "+", "-"]), self.expression());
        let total = self.operation(sum, op, &value);
        self.lines.push(format!("{sum} = {total}"));
    }

    fn expression(&mut self) -> String {
        let (left, op) = (self.term(), self.dice.pick(&["+", "-"]));
        let right = if self.dice.chance(15) { "d".into() } else { self.term() };
        self.operation(&left, op, &right)
    }

    /// One that is invariant, is constant, follows a counter, or has been computed before.
    fn term(&mut self) -> String {
        let (input, scale, op) = (self.dice.pick(&INPUTS), self.dice.pick(&SCALES), self.dice.pick(&["+", "-", "*"]));
        let (counter, _) = self.dice.pick(&LOOPS[..self.depth]);
        let term: Term = match self.dice.weighted(&[3, 2, 3, 1, 4 * u32::from(!self.terms.is_empty())]) {
            0 => [input, op, self.dice.pick(&INPUTS)].map(String::from),
            1 => [scale.into(), op.into(), self.constant()],
            2 => [counter, "*", scale].map(String::from),
            3 => [counter, op, input].map(String::from),
            _ => self.dice.pick(&self.terms),
        };
        let result = self.operation(&term[0], &term[1], &term[2]);
        self.terms.push(term);
        result
    }

    fn operation(&mut self, left: &str, op: &str, right: &str) -> String {
        let temporary = self.fresh("t");
        self.lines.push(format!("{temporary} = {left} {op} {right}"));
        temporary
    }

    fn constant(&mut self) -> String {
        self.dice.between(2, 9).to_string()
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }
}
