//! Random programs that are valid, that end, and that give every pass some work; and a shrinker for those that fail.
//!
//! Every variable has a range that all its assignments respect, and every expression knows its own. That is how
//! subscripts stay in bounds, divisors stay away from zero and INTEGERs do not overflow. Every backward jump is
//! counted, which is why programs end. Raw 3AC and modern Fortran are made in other ways, which `raw` and `modern`
//! describe.

mod control;
pub(crate) mod dice;
mod expression;
mod loops;
mod modern;
mod raw;
mod routine;
mod scope;
mod shrink;
mod statement;

use do10_ir::run::{Datum, Selector};
use do10_ir::{Routine, Type, Value};
use do10_lang::Language;

use dice::Dice;
use expression::Term;
use routine::Callee;
use scope::Scope;
pub use shrink::shrink;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A whole free-form program that gfortran can judge. It opens with `program pSEED` and closes with
    /// `end program`, and its other global names end in the seed too, so that many can be linked together.
    Fortran,
    /// A 3AC fragment with inputs and results, pointers, phis and routines.
    Fragment,
    /// 3AC in Bril's dialect, with only what Bril can express.
    Bril,
    /// A short 3AC fragment or program whose blocks jump anywhere. It has pointers, arrays, calls and phis, and is
    /// sometimes in SSA form. A few fail when they run.
    Raw,
    /// A module and a main program in modern Fortran, with array statements and text. Its global names are those of
    /// `Fortran` and `mSEED`.
    Modern,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    pub language: Language,
    pub text: String,
    /// What to give it on standard input.
    pub input: String,
    /// A fragment's inputs: a scalar's value, or an array's first elements.
    pub settings: Vec<(String, Vec<i64>)>,
}

impl Sample {
    /// The settings, for a run of this text or of anything made from it.
    pub fn given(&self, fragment: &Routine) -> Vec<Datum> {
        let mut given = Vec::new();
        for &var in fragment.inputs.iter().chain(&fragment.params) {
            let values = self.settings.iter().filter(|(name, _)| *name == fragment[var].name).flat_map(|pair| &pair.1);
            for (&n, index) in values.zip(0..) {
                let place = if fragment[var].is_scalar() { Selector::Whole } else { Selector::Nth(index) };
                let value = if fragment[var].ty == Type::Real { Value::Real(n as f32) } else { Value::Int(n) };
                if value.ty() == fragment[var].ty.widened() {
                    given.push(Datum { var, place, value });
                }
            }
        }
        given
    }
}

/// The same kind and seed give the same program on every platform.
pub fn generate(kind: Kind, seed: u64) -> Sample {
    match kind {
        Kind::Raw => return raw::sample(seed),
        Kind::Modern => return modern::sample(seed),
        Kind::Fortran | Kind::Fragment | Kind::Bril => {}
    }
    let mut dice = Dice::new(seed);
    let mut generator = Generator {
        kind,
        seed,
        tastes: statement::tastes(&mut dice),
        has_common: kind != Kind::Bril && dice.chance(30),
        has_reals: dice.chance(35),
        has_extremes: dice.chance(35),
        dice,
        callees: Vec::new(),
        input: String::new(),
        settings: Vec::new(),
        scope: Scope::default(),
        body: Body::default(),
    };
    let text = generator.program();
    let language = if kind == Kind::Fortran { Language::FreeForm } else { Language::Tac };
    Sample { language, text, input: generator.input, settings: generator.settings }
}

struct Generator {
    kind: Kind,
    seed: u64,
    dice: Dice,
    /// How likely each kind of statement is. A program that leaves some kinds out goes deeper into the others.
    tastes: Vec<u32>,
    has_common: bool,
    has_reals: bool,
    has_extremes: bool,
    callees: Vec<Callee>,
    input: String,
    settings: Vec<(String, Vec<i64>)>,
    scope: Scope,
    body: Body,
}

/// The routine that is being written.
#[derive(Default)]
struct Body {
    lines: Vec<String>,
    indent: usize,
    labels: u32,
    /// How many more statements to write.
    room: i32,
    /// How deeply blocks and loops are nested here.
    depth: usize,
    /// The most times that a statement written here can run in one call.
    trips: i128,
    /// The most statements that one call can run.
    cost: i128,
    /// Expressions that are safe to repeat here, which is where redundancy comes from.
    seen: Vec<Term>,
    /// Labels outside the current block that it may jump forward to.
    ways_out: Vec<u32>,
    /// Variables that something is divided by, under a guard. The guard only matters if they are often zero.
    divisors: Vec<String>,
    /// The statement that leaves the routine early.
    leave: Option<&'static str>,
}

impl Generator {
    fn is_fortran(&self) -> bool {
        self.kind == Kind::Fortran
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.body.cost += self.body.trips;
        self.body.lines.push(format!("{}{}", "  ".repeat(self.body.indent), text.as_ref()));
    }

    fn new_label(&mut self) -> u32 {
        self.body.labels += 10;
        self.body.labels
    }

    fn place(&mut self, label: u32) {
        self.line(if self.is_fortran() { format!("{label} continue") } else { format!("L{label}:") });
    }

    fn goto(&self, label: u32) -> String {
        format!("goto {}{label}", if self.is_fortran() { "" } else { "L" })
    }

    fn goto_if(&mut self, condition: &str, label: u32) {
        self.line(format!("if ({condition}) {}", self.goto(label)));
    }
}
