//! Whether each rule of an analysis is true of every number that its operands' values stand for.
//!
//! If so, the analysis is sound on every program that has only those statements. So this does not wait for a program to
//! show a mistake: it tries each form with each value and number, and then writes the program that shows what it found.

use do10_ir::dataflow::spec::{Element, Kind, MapSpec, Pattern, Shape, Spec};
use do10_ir::{BinaryOp, EntityRef, Operand, Span, VarId};
use do10_passes::analysis::own::{self, Ruling};
use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;

use super::meanings::Meanings;
use super::model::{OPERATORS, result};
use super::trial::{self, Trial};

/// `x` is the variable that is assigned.
const NAMES: [&str; 3] = ["x", "y", "z"];

/// A statement or a test, and numbers for which the analysis is wrong about it.
pub(crate) struct Falsehood {
    pub rule: Option<Span>,
    kind: Kind,
    operands: Vec<Held>,
    /// The variable that gets a wrong value, with the number that it really holds.
    target: Held,
    /// It treats a subtraction just as it does the addition.
    pub is_like_addition: bool,
}

/// An operand, with its value and a number.
#[derive(Clone, Copy)]
struct Held {
    operand: Operand,
    value: Element,
    number: i64,
}

/// An operand, with its value and all the numbers to try.
struct Side {
    operand: Operand,
    value: Element,
    numbers: Vec<i64>,
}

struct Search<'a> {
    spec: &'a MapSpec,
    meanings: &'a Meanings,
    /// What has been found true already, of operands that are two variables.
    known: FxHashSet<(Kind, [Element; 2], usize, Element)>,
}

pub(crate) fn falsehood(spec: &MapSpec, meanings: &Meanings) -> Option<Falsehood> {
    let mut search = Search { spec, meanings, known: FxHashSet::default() };
    let ([x, y, z], c) = ([0, 1, 2].map(|nth| search.variable(nth)), search.constants());
    // A rule can tell whether two operands are one variable, and whether one is the variable assigned.
    let forms = [[&y, &z], [&y, &y], [&y, &c], [&c, &z], [&x, &z], [&y, &x], [&x, &x], [&x, &c], [&c, &x], [&c, &c]];
    let mut operands: Vec<[&Side; 2]> = Vec::new();
    for [lefts, rights] in forms {
        let pairs = lefts.iter().cartesian_product(rights).map(|(left, right)| [left, right]);
        operands.extend(pairs.filter(|[left, right]| left.operand != right.operand || left.value == right.value));
    }
    let comparisons = BinaryOp::ALL.iter().copied().filter(|op| op.is_comparison());
    search
        .input()
        .or_else(|| y.iter().chain(&c).chain(&x).find_map(|side| search.copy(side)))
        .or_else(|| iproduct!(&operands, OPERATORS).find_map(|(&sides, op)| search.arithmetic(op, sides)))
        .or_else(|| iproduct!(0..2, &operands, comparisons).find_map(|(nth, &sides, op)| search.test(op, sides, nth)))
}

impl Search<'_> {
    /// A variable with each value in turn. The numbers that have just that value come first, since a constant gives those.
    fn variable(&self, nth: usize) -> Vec<Side> {
        let side = |value| {
            let numbers = self
                .meanings
                .numbers_of(value)
                .into_iter()
                .sorted_by_key(|&number| self.spec.value_of(number) != value);
            Side { operand: VarId::new(nth).into(), value, numbers: numbers.collect() }
        };
        self.spec.lattice.elements().map(side).filter(|side| !side.numbers.is_empty()).collect()
    }

    /// Unless some form asks for a constant, one is just like a variable that has its value.
    fn constants(&self) -> Vec<Side> {
        let mut patterns = self.spec.rules.iter().flat_map(|rule| &rule.form.operands);
        if !patterns.any(|pattern| matches!(pattern, Pattern::Constant | Pattern::Number(_))) {
            return Vec::new();
        }
        let side =
            |&number: &i64| Side { operand: number.into(), value: self.spec.value_of(number), numbers: vec![number] };
        self.meanings.numbers().iter().map(side).collect()
    }

    fn input(&self) -> Option<Falsehood> {
        let ruling = self.assigned(Kind::Input, &[]);
        let &number = self.meanings.numbers().iter().find(|&&number| !self.meanings.allows(ruling.value, number))?;
        Some(Falsehood::of_assignment(Kind::Input, Vec::new(), ruling, number))
    }

    fn copy(&self, side: &Side) -> Option<Falsehood> {
        let ruling = self.assigned(Kind::Copy, &[side]);
        let &number = side.numbers.iter().find(|&&number| !self.meanings.allows(ruling.value, number))?;
        Some(Falsehood::of_assignment(Kind::Copy, vec![side.holding(number)], ruling, number))
    }

    fn arithmetic(&mut self, op: BinaryOp, sides: [&Side; 2]) -> Option<Falsehood> {
        let kind = Kind::Binary(Some(op));
        let ruling = self.assigned(kind, &sides);
        if ruling.value == self.spec.lattice.bottom() || self.is_known(kind, sides, 0, ruling.value) {
            return None;
        }
        let [left, right] =
            pairs(sides).find(|[y, z]| !self.meanings.allows(ruling.value, result(op, y.number, z.number)))?;
        let as_addition = self.assigned(Kind::Binary(Some(BinaryOp::Add)), &sides);
        Some(Falsehood {
            is_like_addition: op == BinaryOp::Sub && as_addition.value == ruling.value && right.operand.var().is_some(),
            ..Falsehood::of_assignment(kind, vec![left, right], ruling, result(op, left.number, right.number))
        })
    }

    /// What a comparison teaches of its left (0) or right (1) operand.
    fn test(&mut self, op: BinaryOp, sides: [&Side; 2], nth: usize) -> Option<Falsehood> {
        sides[nth].operand.var()?;
        let (kind, shapes) = (Kind::Assume(Some(op)), Shape::assuming(op, sides[0].operand, sides[1].operand)?);
        let Ruling { value, rule } = own::taught(self.spec, &shapes, nth, value_among(&sides));
        if self.spec.lattice.is_at_most(value, sides[nth].value) || self.is_known(kind, sides, nth, value) {
            return None;
        }
        let mut passing = pairs(sides).filter(|[y, z]| result(op, y.number, z.number) != 0);
        let pair = passing.find(|pair| !self.meanings.allows(value, pair[nth].number))?;
        Some(Falsehood {
            rule,
            kind,
            operands: pair.into(),
            target: Held { value, ..pair[nth] },
            is_like_addition: false,
        })
    }

    fn assigned(&self, kind: Kind, sides: &[&Side]) -> Ruling {
        let shape =
            Shape { kind, dest: Some(VarId::new(0)), operands: sides.iter().map(|side| side.operand).collect() };
        own::assigned(self.spec, &shape, value_among(sides))
    }

    /// Notes that this is about to be tried, and says whether it has been.
    fn is_known(&mut self, kind: Kind, sides: [&Side; 2], nth: usize, value: Element) -> bool {
        let are_two = sides.iter().all(|side| side.operand.var().is_some()) && sides[0].operand != sides[1].operand;
        are_two && !self.known.insert((kind, sides.map(|side| side.value), nth, value))
    }
}

fn value_among<'a>(sides: &'a [&Side]) -> impl Fn(Operand) -> Element + 'a {
    |operand| sides.iter().find(|side| side.operand == operand).expect("it is one of them").value
}

/// The numbers that two operands may hold together.
fn pairs<'a>([left, right]: [&'a Side; 2]) -> impl Iterator<Item = [Held; 2]> + 'a {
    let all = left.numbers.iter().cartesian_product(&right.numbers);
    all.filter(|(y, z)| left.operand != right.operand || y == z).map(|(&y, &z)| [left.holding(y), right.holding(z)])
}

impl Side {
    fn holding(&self, number: i64) -> Held {
        Held { operand: self.operand, value: self.value, number }
    }
}

impl Held {
    fn name(self) -> String {
        self.operand.var().map_or(self.number.to_string(), |var| NAMES[var.index()].into())
    }
}

impl Falsehood {
    fn of_assignment(kind: Kind, operands: Vec<Held>, ruling: Ruling, number: i64) -> Falsehood {
        let target = Held { operand: VarId::new(0).into(), value: ruling.value, number };
        Falsehood { rule: ruling.rule, kind, operands, target, is_like_addition: false }
    }

    /// `x = y - z`, or `y < z`.
    fn code(&self) -> String {
        let mut names = self.operands.iter().map(|held| held.name());
        match self.kind {
            Kind::Assume(Some(op)) => names.join(&format!(" {} ", op.spelling())),
            Kind::Binary(Some(op)) => format!("x = {}", names.join(&format!(" {} ", op.spelling()))),
            _ => format!("x = {}", names.next().unwrap_or("input".into())),
        }
    }

    fn variables(&self) -> impl Iterator<Item = Held> + Clone {
        self.operands.iter().copied().filter(|held| held.operand.var().is_some()).unique_by(|held| held.operand)
    }

    /// What is wrong, and below that a program that shows it.
    pub(crate) fn explain(&self, spec: &Spec, meanings: &Meanings) -> String {
        let (map, code) = (trial::map(spec), self.code());
        let (target, value) = (self.target.name(), map.lattice.name(self.target.value));
        let place = if self.kind.is_of_edge() { format!("Where `{code}` holds") } else { format!("At `{code}`") };
        let given = self
            .variables()
            .map(|held| format!("`{}` is `{}`", held.name(), map.lattice.name(held.value)))
            .join(" and ");
        let numbers = self.variables().map(|held| format!("`{}` may be {}", held.name(), held.number)).join(" and ");
        let (given, truth) = match (given.is_empty(), self.kind.is_of_edge()) {
            (true, _) => (given, format!("it may be {}", self.target.number)),
            (false, true) => (format!(", if {given}"), numbers),
            (false, false) => (format!(", if {given}"), format!("{numbers}, which gives {}", self.target.number)),
        };
        let lack = match meanings.numbers_of(self.target.value).is_empty() {
            true if self.target.value == map.lattice.top() => {
                format!("`{value}` is the top, which stands for no number")
            }
            true => format!("`{value}` stands for no number, since neither it nor a value above it has a meaning"),
            false => format!("`{value}` does not stand for {}", self.target.number),
        };
        let listing = self.program(spec, meanings).map(|trial| format!(" Here it is wrong:{}", trial.annotated(map)));
        format!(
            "The analysis is not sound. {place}{given}, it says that `{target}` is `{value}`. But {truth}, and {lack}.{}",
            listing.unwrap_or_default()
        )
    }

    /// The few lines that give the operands their values and numbers, if constants and inputs can.
    fn program(&self, spec: &Spec, meanings: &Meanings) -> Option<Trial> {
        let (map, mut text) = (trial::map(spec), String::from("results (none)\n"));
        for Held { operand, value, number } in self.variables() {
            let name = NAMES[operand.var()?.index()];
            let lowers_it = |&&other: &&i64| map.lattice.meet(map.value_of(number), map.value_of(other)) == value;
            text += &if value == map.lattice.bottom() {
                format!("{name} = input\n")
            } else if value == map.value_of(number) {
                format!("{name} = {number}\n")
            } else {
                let other = meanings.numbers().iter().find(lowers_it)?;
                format!("{name} = {number}\nif k{name} < n{name} goto set{name}\n{name} = {other}\nset{name}:\n")
            };
        }
        let (code, target) = (self.code(), self.target.name());
        text += &if self.kind.is_of_edge() {
            format!("if {code} goto yes\nreturn\nyes: print {target}\n")
        } else {
            format!("{code}\nprint x\n")
        };
        Trial::new(spec, trial::program(&text)?).ok().filter(|trial| trial.printed() == [self.target.value])
    }
}
