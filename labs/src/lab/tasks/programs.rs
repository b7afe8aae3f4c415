//! The programs that a code task is tried on: integers and three operators, so that the algorithm is all the work.

use itertools::Itertools;

use super::facts::constant_assignments;
use crate::generate::dice::Dice;
use crate::lab::marking::Subject;
use crate::lab::marking::subject::mirrored;

pub(crate) const VARIABLES: [&str; 6] = ["a", "b", "c", "d", "x", "y"];
pub(crate) const TESTS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
/// One for each depth of loop. Only its own loop assigns it, which is why every program ends.
const COUNTERS: [&str; 2] = ["i", "j"];
/// Keeps products of constants within 32 bits, so that no one need think about overflow.
const LARGEST_CONSTANT: i64 = 30_000;

/// The programs of one task.
pub struct Programs {
    /// Writes a fragment of about this many statements.
    pub write: fn(usize, &mut Dice) -> String,
    /// Declarations that are read before each fragment.
    pub preamble: &'static str,
    /// Those that open a template's program, and are stored with it.
    pub declarations: &'static str,
    /// Whether a program avoids what textbooks disagree about in this task.
    pub is_fair: fn(&Subject) -> bool,
}

impl Programs {
    pub(crate) const PLAIN: Programs = Programs {
        write: |size, dice| Mix::PLAIN.write(size, dice),
        preamble: "results (none)\n",
        declarations: "",
        is_fair: |_| true,
    };

    /// With jumps into loops, and statements that nothing reaches.
    pub(crate) const JUMPS: Programs =
        Programs { write: |size, dice| Mix { strays: true, ..Mix::PLAIN }.write(size, dice), ..Programs::PLAIN };

    /// The same expressions again and again.
    pub(crate) const REPEATS: Programs = Programs {
        write: |size, dice| Mix::of(Simple { new: 4, repeat: 7, constant: 1, ..Simple::PLAIN }).write(size, dice),
        is_fair: |s| !has_mirrored_pair(s),
        ..Programs::PLAIN
    };

    /// Likewise in long blocks, with operands exchanged or copied.
    pub(crate) const DISGUISES: Programs = Programs {
        write: |size, dice| {
            let simple = Simple { new: 4, repeat: 7, copy: 2, constant: 0, print: 2, product: 0 };
            Mix { straight: 24, exchanges: true, ..Mix::of(simple) }.write(size, dice)
        },
        ..Programs::PLAIN
    };

    pub(crate) const CONSTANTS: Programs = Programs {
        write: |size, dice| {
            let simple = Simple { new: 6, constant: 5, print: 0, ..Simple::PLAIN };
            Mix { opening_constants: 4, ..Mix::of(simple) }.write(size, dice)
        },
        is_fair: |s| !has_large_constant(s),
        ..Programs::PLAIN
    };
}

/// Whether it has both `a + b` and `b + a`, which some textbooks take for one expression.
fn has_mirrored_pair(s: &Subject) -> bool {
    let values = s.stmts().filter_map(|id| s.computed(id)).collect_vec();
    values.iter().any(|&value| mirrored(value) != value && values.contains(&mirrored(value)))
}

fn has_large_constant(s: &Subject) -> bool {
    let mut constants = [true, false].into_iter().flat_map(|conditional| constant_assignments(s, conditional));
    constants.any(|(_, n)| n.abs() > LARGEST_CONSTANT)
}

/// The same program cut into pieces, which are listed in any order and joined by jumps.
pub(crate) fn shuffled(text: &str, dice: &mut Dice) -> String {
    const LINES_IN_A_PIECE: usize = 4;
    let lines = text.lines().collect_vec();
    let mut pieces = Vec::new();
    for (nth, piece) in lines.chunks(LINES_IN_A_PIECE).enumerate() {
        let has_left = piece.last().is_some_and(|line| line.starts_with("goto"));
        let jump = if has_left { String::new() } else { format!("goto piece{}\n", nth + 1) };
        pieces.push(format!("piece{nth}:\n{}\n{jump}", piece.join("\n")));
    }
    format!("{}{}piece{}:\n", pieces[0], in_any_order(&pieces[1..], dice).concat(), pieces.len())
}

pub(crate) fn in_any_order<T: Clone>(items: &[T], dice: &mut Dice) -> Vec<T> {
    let mut left = items.to_vec();
    (0..items.len()).map(|_| left.swap_remove(dice.below(left.len()))).collect()
}

/// What a program of branches and loops is rich in.
#[derive(Clone, Copy)]
pub(crate) struct Mix {
    /// The weights of a simple statement and of a loop. The two kinds of branch have 2 each.
    pub straight: u32,
    pub loops: u32,
    pub outside_loops: Simple,
    pub inside_loops: Simple,
    pub opening_constants: usize,
    /// Whether it may jump into a loop, or past a statement for good.
    pub strays: bool,
    /// Whether a repeated expression may have its operands exchanged.
    pub exchanges: bool,
}

/// The weight of each kind of simple statement.
#[derive(Clone, Copy)]
pub(crate) struct Simple {
    /// An expression that is drawn afresh, and a recent one again.
    pub new: u32,
    pub repeat: u32,
    pub copy: u32,
    pub constant: u32,
    pub print: u32,
    /// A multiple of the loop's counter, so only inside a loop.
    pub product: u32,
}

impl Simple {
    const PLAIN: Simple = Simple { new: 7, repeat: 0, copy: 1, constant: 2, print: 1, product: 0 };
}

impl Mix {
    pub(crate) const PLAIN: Mix = Mix::of(Simple::PLAIN);

    const fn of(simple: Simple) -> Mix {
        Mix {
            straight: 8,
            loops: 3,
            outside_loops: simple,
            inside_loops: simple,
            opening_constants: 0,
            strays: false,
            exchanges: false,
        }
    }

    pub(crate) fn write(self, size: usize, dice: &mut Dice) -> String {
        let mut writer = Writer { mix: self, dice, lines: Vec::new(), labels: 0, seen: Vec::new(), loops: Vec::new() };
        for _ in 0..self.opening_constants {
            writer.constant();
        }
        writer.statements(size);
        let shown = (0..4).map(|_| writer.dice.pick(&VARIABLES)).sorted().dedup().join(", ");
        format!("{}\nprint {shown}\n", writer.lines.join("\n"))
    }
}

/// A small constant, one of the `counters`, or a variable that is not `other`.
pub(crate) fn operand_besides(other: &str, counters: &[&str], dice: &mut Dice) -> String {
    match dice.weighted(&[6, 3, counters.len() as u32]) {
        0 => variable_besides(other, dice).into(),
        1 => (1 + dice.below(5)).to_string(),
        _ => dice.pick(counters).into(),
    }
}

fn variable_besides(other: &str, dice: &mut Dice) -> &'static str {
    dice.among(VARIABLES.iter().filter(|&&name| name != other)).expect("there are several")
}

struct Writer<'d> {
    mix: Mix,
    dice: &'d mut Dice,
    lines: Vec<String>,
    labels: u32,
    seen: Vec<[String; 3]>,
    /// The label just past each loop that is being written.
    loops: Vec<String>,
}

impl Writer<'_> {
    fn statements(&mut self, size: usize) {
        let end = self.lines.len() + size;
        while self.lines.len() < end {
            let room = end - self.lines.len();
            let (branches, may_loop) = (u32::from(room > 2), room > 3 && self.loops.len() < COUNTERS.len());
            let loops = u32::from(may_loop) * self.mix.loops;
            let (leaves, dead) = (u32::from(!self.loops.is_empty()), u32::from(self.mix.strays));
            let inside = 1 + self.dice.below(room.min(7));
            match self.dice.weighted(&[
                self.mix.straight,
                2 * branches,
                2 * branches,
                loops,
                leaves,
                dead * u32::from(room > 9),
            ]) {
                0 => self.simple(),
                1 => self.conditional(inside.min(3), 0),
                2 => self.conditional(inside.div_ceil(2), 1 + inside / 3),
                3 => self.counted_loop(inside + 1),
                4 => self.branch(&self.loops[self.loops.len() - 1].clone()),
                _ => {
                    let past = self.label();
                    self.lines.push(format!("goto {past}"));
                    self.simple();
                    self.place(&past);
                }
            }
        }
    }

    fn conditional(&mut self, then: usize, otherwise: usize) {
        let (middle, past) = (self.label(), self.label());
        self.branch(&middle);
        self.statements(then);
        if otherwise > 0 {
            self.lines.push(format!("goto {past}"));
        }
        self.place(&middle);
        if otherwise > 0 {
            self.statements(otherwise);
            self.place(&past);
        }
    }

    fn counted_loop(&mut self, size: usize) {
        let counter = COUNTERS[self.loops.len()];
        let (top, middle, past) = (self.label(), self.label(), self.label());
        let (start, bound) = (self.dice.below(3), self.dice.pick(&["n", "4", "6"]));
        self.lines.push(format!("{counter} = {start}"));
        // A second way in makes a cycle that is no natural loop.
        let has_side_door = self.mix.strays && self.dice.chance(25);
        if has_side_door {
            self.branch(&middle);
        }
        self.place(&top);
        let tests_first = self.dice.chance(60);
        if tests_first {
            self.lines.push(format!("if {counter} >= {bound} goto {past}"));
        }
        self.loops.push(past.clone());
        self.statements(size);
        if has_side_door {
            self.place(&middle);
        }
        let step = 1 + self.dice.below(2);
        self.lines.push(format!("{counter} = {counter} + {step}"));
        if self.dice.chance(30) {
            self.simple();
        }
        self.loops.pop();
        self.lines.push(if tests_first { format!("goto {top}") } else { format!("if {counter} < {bound} goto {top}") });
        self.place(&past);
    }

    fn branch(&mut self, target: &str) {
        let (left, test) = (self.dice.pick(&VARIABLES), self.dice.pick(&TESTS));
        let right = self.operand_besides(left);
        self.lines.push(format!("if {left} {test} {right} goto {target}"));
    }

    fn simple(&mut self) {
        let dest = self.dice.pick(&VARIABLES);
        let Simple { new, repeat, copy, constant, print, product } =
            if self.loops.is_empty() { self.mix.outside_loops } else { self.mix.inside_loops };
        let line = match self.dice.weighted(&[new, repeat, copy, constant, print, product]) {
            0 => format!("{dest} = {}", self.expression().join(" ")),
            1 => {
                let recent = self.seen.iter().rev().take(3);
                let mut again = self.dice.among(recent).unwrap_or_else(|| self.expression());
                if self.mix.exchanges && self.dice.chance(35) {
                    again.swap(0, 2);
                }
                format!("{dest} = {}", again.join(" "))
            }
            2 => format!("{dest} = {}", variable_besides(dest, self.dice)),
            3 => return self.constant(),
            4 => format!("print {dest}"),
            _ => {
                let counter = if self.dice.chance(85) {
                    COUNTERS[self.loops.len() - 1]
                } else {
                    variable_besides(dest, self.dice)
                };
                let factor = self.dice.pick(&["3", "4", "7", "12"]);
                let (left, right) = if self.dice.chance(70) { (counter, factor) } else { (factor, counter) };
                format!("{dest} = {left} * {right}\nprint {dest}")
            }
        };
        self.lines.push(line);
    }

    fn constant(&mut self) {
        let (dest, value) = (self.dice.pick(&VARIABLES), 1 + self.dice.below(3));
        self.lines.push(format!("{dest} = {value}"));
    }

    fn expression(&mut self) -> [String; 3] {
        let left = self.dice.pick(&VARIABLES);
        let expression = [left.into(), self.dice.pick(&["+", "+", "-", "-", "*"]).into(), self.operand_besides(left)];
        self.seen.push(expression.clone());
        expression
    }

    fn operand_besides(&mut self, other: &str) -> String {
        operand_besides(other, &COUNTERS[..self.loops.len()], self.dice)
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("at{}", self.labels)
    }

    fn place(&mut self, label: &str) {
        self.lines.push(format!("{label}:"));
    }
}
