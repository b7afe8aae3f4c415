//! Random expression trees, as three-address code with an operator on each line.

use crate::generate::dice::Dice;

/// What must be read before a tree.
pub(crate) const POINTERS: &str = "address(integer) p, q\n";
const VARIABLES: [&str; 8] = ["a", "b", "c", "d", "i", "j", "x", "y"];

/// With exactly so many operators.
pub(crate) fn write(operators: usize, dice: &mut Dice) -> String {
    let mut unused = VARIABLES.to_vec();
    dice.shuffle(&mut unused);
    let mut writer = Writer { dice, lines: Vec::new(), variables: unused };
    writer.sum(operators);
    writer.lines.concat()
}

/// Each method writes a subtree with so many operators, and gives the name of its value. No constant is added to a sum
/// that ends in one, and no product is scaled, since a person would have folded those.
struct Writer<'d> {
    dice: &'d mut Dice,
    lines: Vec<String>,
    /// They are taken in turn, so that none meets itself.
    variables: Vec<&'static str>,
}

impl Writer<'_> {
    fn value(&mut self, operators: usize) -> String {
        match self.dice.weighted(&[4, 3, 3]) {
            _ if operators == 0 => self.variable(),
            0 if operators <= 5 => self.load(operators),
            1 => self.product(operators),
            _ if operators <= 2 && self.dice.chance(60) => {
                let (left, constant) = (self.term(operators - 1), self.offset());
                self.emit(format!("{left} + {constant}"))
            }
            _ => self.sum(operators),
        }
    }

    fn term(&mut self, operators: usize) -> String {
        match operators {
            0 => self.variable(),
            _ if self.dice.chance(50) => self.load(operators),
            _ => self.product(operators),
        }
    }

    fn sum(&mut self, operators: usize) -> String {
        let on_left = self.share(operators - 1);
        let (left, right) = (self.value(on_left), self.value(operators - 1 - on_left));
        let sign = self.dice.pick(&["+", "+", "+", "-"]);
        self.emit(format!("{left} {sign} {right}"))
    }

    fn product(&mut self, operators: usize) -> String {
        let (left, right) = match self.dice.weighted(&[3, 2, 2]) {
            0 => (self.factor(operators - 1), self.dice.pick(&["2", "4", "8", "16"]).into()),
            1 => (self.factor(operators - 1), self.dice.pick(&["3", "5", "6", "10", "12"]).into()),
            _ => {
                let on_left = self.share(operators - 1);
                (self.factor(on_left), self.factor(operators - 1 - on_left))
            }
        };
        self.emit(format!("{left} * {right}"))
    }

    fn factor(&mut self, operators: usize) -> String {
        match operators {
            0 => self.variable(),
            1..=4 if self.dice.chance(60) => self.load(operators),
            _ => self.sum(operators),
        }
    }

    /// From a pointer, perhaps with an index and then perhaps with a constant added to it.
    fn load(&mut self, operators: usize) -> String {
        let mut address = self.dice.pick(&["p", "q"]).to_owned();
        let has_offset = operators > 1 && self.dice.chance(60);
        if let Some(in_index) = operators.checked_sub(2 + usize::from(has_offset)) {
            let index = if in_index > 0 && self.dice.chance(60) { self.scaled(in_index) } else { self.term(in_index) };
            address = self.emit(format!("{address} + {index}"));
        }
        if has_offset {
            let offset = self.offset();
            address = self.emit(format!("{address} + {offset}"));
        }
        self.emit(format!("*{address}"))
    }

    fn scaled(&mut self, operators: usize) -> String {
        let (index, size) = (self.factor(operators - 1), self.dice.pick(&[4, 8]));
        self.emit(format!("{index} * {size}"))
    }

    /// One in five is too large for an instruction to hold.
    fn offset(&mut self) -> i128 {
        if self.dice.chance(20) { 400 * self.dice.between(6, 20) } else { 4 * self.dice.between(1, 24) }
    }

    /// About half, so that a tree is bushy.
    fn share(&mut self, operators: usize) -> usize {
        (self.dice.below(operators + 1) + self.dice.below(operators + 2)) / 2
    }

    fn variable(&mut self) -> String {
        self.variables.rotate_left(1);
        self.variables[0].into()
    }

    fn emit(&mut self, value: String) -> String {
        let name = format!("t{}", self.lines.len() + 1);
        self.lines.push(format!("{name} = {value}\n"));
        name
    }
}
