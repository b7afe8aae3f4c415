//! Random blocks as a simple compiler leaves them: one assignment after another, each of which loads, computes and
//! stores, in a few registers that are used again and again.

use crate::generate::dice::Dice;

const REGISTERS: usize = 5;
/// Each load or store has a line, and so has each operator.
const SHORTEST_ASSIGNMENT: usize = 3;
const LONGEST_ASSIGNMENT: usize = 6;

/// With exactly so many statements.
pub(crate) fn write(length: usize, dice: &mut Dice) -> String {
    let arrays = dice.pick(&[["a", "b", "c"], ["x", "y", "z"], ["u", "v", "w"]]);
    let mut writer =
        Writer { last_register: dice.below(REGISTERS), dice, lines: Vec::new(), arrays, cells: Vec::new() };
    while writer.lines.len() < length {
        let room = length - writer.lines.len();
        let longest = LONGEST_ASSIGNMENT.min(room.saturating_sub(SHORTEST_ASSIGNMENT));
        match longest.checked_sub(SHORTEST_ASSIGNMENT) {
            Some(spare) => {
                let lines = SHORTEST_ASSIGNMENT + writer.dice.below(spare + 1);
                writer.assignment(lines);
            }
            None => writer.assignment(room),
        }
    }
    writer.lines.concat()
}

struct Writer<'d> {
    dice: &'d mut Dice,
    lines: Vec<String>,
    arrays: [&'static str; 3],
    /// Those that have been named. None is named twice, or a compiler would have kept it in a register.
    cells: Vec<String>,
    last_register: usize,
}

impl Writer<'_> {
    fn assignment(&mut self, lines: usize) {
        let end = self.lines.len() + lines - 1;
        let (mut value, mut has_constant) = (self.load(), false);
        while self.lines.len() < end {
            let operand = match self.dice.below(3) {
                0 | 1 if end - self.lines.len() > 1 => self.load(),
                0 if !has_constant => self.dice.between(2, 9).to_string(),
                _ => self.dice.pick(&["k", "m", "n"]).into(),
            };
            has_constant = operand.parse::<u8>().is_ok();
            let dest = if self.dice.chance(50) { value.clone() } else { self.register() };
            let sign = self.dice.pick(&["+", "-", "*", "*"]);
            self.lines.push(format!("{dest} = {value} {sign} {operand}\n"));
            value = dest;
        }
        let cell = self.cell();
        self.lines.push(format!("{cell} = {value}\n"));
    }

    fn load(&mut self) -> String {
        let (register, cell) = (self.register(), self.cell());
        self.lines.push(format!("{register} = {cell}\n"));
        register
    }

    fn cell(&mut self) -> String {
        loop {
            let cell = format!("{}[{}]", self.dice.pick(&self.arrays), self.dice.pick(&["0", "1", "2", "3", "i", "j"]));
            if !self.cells.contains(&cell) {
                self.cells.push(cell.clone());
                return cell;
            }
        }
    }

    /// They are taken in turn. An assignment is too short to come round to one that it still needs.
    fn register(&mut self) -> String {
        self.last_register = self.last_register % REGISTERS + 1;
        format!("r{}", self.last_register)
    }
}
