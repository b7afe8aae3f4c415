//! Whole programs in modern Fortran: modules, internal routines, array expressions and text.
//!
//! An expression is made to order, for a type and a shape. An extent is a constant or a variable with a known range,
//! which is how shapes conform and sections stay in bounds. Every number is whole and small, reals too, so nothing
//! overflows and the order of a sum cannot matter. A function within an expression is always pure.

mod call;
mod expression;
mod forms;
mod gfortran;
mod overlap;
mod routine;
mod section;
mod statement;
mod variable;

use do10_lang::Language;

use super::Sample;
use super::dice::Dice;
use call::Callee;
use variable::Variable;

/// The greatest extent of any dimension of an expression.
const LONGEST: i128 = 6;
/// The length of one vector and one text, which have room for parts that interleave or lie apart.
const ROOMY: i128 = 14;

#[derive(Clone, Copy, PartialEq)]
enum Ty {
    Integer,
    Real,
    Logical,
    Text,
}

/// A constant, or an integer variable that keeps its value while it is in scope.
#[derive(Clone, PartialEq)]
struct Extent {
    text: String,
    least: i128,
    most: i128,
}

impl Extent {
    fn fixed(count: i128) -> Extent {
        Extent { text: count.to_string(), least: count, most: count }
    }

    /// Whether it is never the longer of the two.
    fn fits_in(&self, other: &Extent) -> bool {
        self == other || self.most <= other.least
    }
}

/// What a statement may mention. A routine starts with a copy of its host's.
#[derive(Clone, Default)]
struct Scope {
    /// The outermost come first, and each has a value.
    variables: Vec<Variable>,
    /// Loop counters, and extents that were read or passed.
    counters: Vec<Extent>,
    callees: Vec<Callee>,
    is_pure: bool,
}

/// The routine that is being written.
#[derive(Default)]
struct Body {
    declarations: Vec<String>,
    lines: Vec<String>,
    /// How deeply blocks are nested here.
    depth: usize,
    /// The most times that what is written here can run in one call.
    trips: i128,
    /// Roughly the most operations on elements that one call can do.
    cost: i128,
}

struct Generator {
    dice: Dice,
    names: usize,
    scope: Scope,
    body: Body,
    /// The variable that is being assigned, which expressions favour so that the two sides overlap.
    assigned: String,
}

pub(crate) fn sample(seed: u64) -> Sample {
    let (scope, body) = (Scope::default(), Body::default());
    let dice = Dice::new(seed);
    let mut generator = Generator { dice, names: 0, scope, body, assigned: String::new() };
    let lines = [generator.module(seed), generator.main_program(seed)].concat();
    let input = format!("{} {}\n", generator.dice.between(0, 3), generator.dice.between(1, 3));
    let text = lines.iter().map(|line| continued(line)).collect();
    Sample { language: Language::FreeForm, text, input, settings: Vec::new() }
}

impl Generator {
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.body.lines.push(format!("{}{}", "  ".repeat(self.body.depth), text.as_ref()));
    }

    fn ty(&mut self) -> Ty {
        [Ty::Integer, Ty::Real, Ty::Logical, Ty::Text][self.dice.weighted(&[6, 2, 1, 2])]
    }

    fn extent(&mut self) -> Extent {
        match self.dice.among(self.scope.counters.iter()) {
            Some(counter) if self.dice.chance(40) => counter,
            _ => Extent::fixed(self.dice.weighted(&[1, 2, 8, 10, 5, 2, 2]) as i128),
        }
    }

    fn shape(&mut self, rank: usize) -> Vec<Extent> {
        (0..rank).map(|_| self.extent()).collect()
    }

    /// Declares an integer and brings it into scope.
    fn counter(&mut self, least: i128, most: i128) -> String {
        let text = self.name("i");
        self.body.declarations.push(format!("integer :: {text}"));
        self.scope.counters.push(Extent { text: text.clone(), least, most: most.max(least) });
        text
    }
}

/// A line as the standard wants it, in pieces of at most 132 characters.
fn continued(line: &str) -> String {
    const WIDTH: usize = 120;
    if line.len() <= WIDTH {
        return format!("{line}\n");
    }
    let cut = line[..WIDTH].rfind(", ").map_or(WIDTH, |comma| comma + 2);
    format!("{}&\n{}", &line[..cut], continued(&format!("      &{}", &line[cut..])))
}
