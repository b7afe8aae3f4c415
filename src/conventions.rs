//! The options that change how a view is worked out, which `show` and `slides` share.

use std::ops::RangeInclusive;

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use do10_ir::dataflow::{Method, Order, Solver, Widening};
use do10_passes::analysis::{Allocation, Form, Precision};
use do10_render::views::Settings;

const REGISTERS: RangeInclusive<u64> = Allocation::SCRATCH as u64..=Allocation::MOST_REGISTERS as u64;
const ROUNDS: RangeInclusive<u64> = 1..=Solver::MOST_ROUNDS as u64;
const STEPS: &str = "How the steps are worked";
const TEXTBOOKS: &str = "Where textbooks disagree";

#[derive(clap::Args, Clone)]
pub(crate) struct ConventionArgs {
    /// A row for each block, or for each statement
    #[arg(long, value_enum)]
    per: Option<Per>,
    /// Write each set as a string of bits
    #[arg(long)]
    bits: bool,
    /// Shade the flow graph where this expression, variable or definition is in the sets
    #[arg(long, value_name = "MEMBER")]
    pub shade: Option<String>,
    /// For intervals and colouring: how many registers there are to share out
    #[arg(long, value_name = "K", value_parser = RangedU64ValueParser::<usize>::new().range(REGISTERS))]
    registers: Option<usize>,
    /// For tiles: cover each tree by maximal munch, and not at least cost
    #[arg(long)]
    munch: bool,
    /// For lattice: follow this variable's value [default: the one that changes most often]
    #[arg(long, value_name = "VARIABLE")]
    of: Option<String>,
    /// For contexts: tell a routine's calls apart by the last N calls that led to them
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(0..=2))]
    context: Option<usize>,
    /// For ranges: do not widen, and so take a round for each trip of a loop
    #[arg(long, help_heading = STEPS)]
    no_widening: bool,
    /// For ranges: stop once widening has settled
    #[arg(long, help_heading = STEPS)]
    no_narrowing: bool,
    /// For ranges: give up after this many rounds [default: 1000]
    #[arg(long, help_heading = STEPS, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(ROUNDS))]
    rounds: Option<usize>,
    /// Go round all the blocks until nothing changes, or keep a list of those to visit [default: rounds]
    #[arg(long, help_heading = STEPS, ignore_case = true, value_parser = one_of(&Method::NAMES, &[]))]
    solver: Option<Method>,
    /// The order of the blocks [default: listing, or reverse-listing for a backward analysis]
    #[arg(long, help_heading = STEPS, ignore_case = true)]
    #[arg(value_parser = one_of(&Order::NAMES, &[("rpo", "reverse-postorder"), ("reverse", "reverse-listing")]))]
    order: Option<Order>,
    /// For ssa: which of the phis to keep [default: pruned]
    #[arg(long, help_heading = TEXTBOOKS, ignore_case = true, value_parser = one_of(&Form::NAMES, &[]))]
    form: Option<Form>,
    /// For reach: give each variable an "undefined" pseudo-definition at Entry
    #[arg(long, help_heading = TEXTBOOKS)]
    undefined: bool,
    /// For cfg, dom and postdom: add an edge from Entry to Exit
    #[arg(long, help_heading = TEXTBOOKS)]
    entry_exit: bool,
    /// For loops: keep loops that share a header apart
    #[arg(long, help_heading = TEXTBOOKS)]
    separate_loops: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Per {
    Block,
    #[value(aliases = ["stmt", "line"])]
    Statement,
}

impl ConventionArgs {
    pub(crate) fn settings(&self, precision: Precision) -> Settings {
        let ConventionArgs { bits, registers, munch, order, undefined, entry_exit, separate_loops, .. } = *self;
        let widening = match (self.no_widening, self.no_narrowing) {
            (true, _) => Widening::Off,
            (false, true) => Widening::Only,
            (false, false) => Widening::ThenNarrowing,
        };
        let most_rounds = self.rounds.unwrap_or(Solver::MOST_ROUNDS);
        Settings {
            of: self.of.clone(),
            context: self.context,
            widening,
            per_statement: self.per == Some(Per::Statement),
            solver: Solver { method: self.solver.unwrap_or_default(), order, most_rounds },
            form: self.form.unwrap_or_default(),
            precision,
            bits,
            shade: self.shade.clone(),
            registers,
            munch,
            undefined,
            entry_exit,
            separate_loops,
            ..Settings::default()
        }
    }

    /// These, and for each that was not given, the course's.
    pub(crate) fn or(&self, course: &ConventionArgs) -> ConventionArgs {
        ConventionArgs {
            per: self.per.or(course.per),
            bits: self.bits || course.bits,
            shade: self.shade.clone(),
            registers: self.registers.or(course.registers),
            munch: self.munch || course.munch,
            of: self.of.clone(),
            context: self.context.or(course.context),
            no_widening: self.no_widening || course.no_widening,
            no_narrowing: self.no_narrowing || course.no_narrowing,
            rounds: self.rounds.or(course.rounds),
            solver: self.solver.or(course.solver),
            order: self.order.or(course.order),
            form: self.form.or(course.form),
            undefined: self.undefined || course.undefined,
            entry_exit: self.entry_exit || course.entry_exit,
            separate_loops: self.separate_loops || course.separate_loops,
        }
    }

    /// Whether one was given that shows only in the steps.
    pub(crate) fn imply_steps(&self) -> bool {
        self.solver.is_some() || self.order.is_some()
    }

    /// Each option, and whether it was given.
    pub(crate) fn given(&self) -> [(&'static str, bool); 16] {
        [
            ("--bits", self.bits),
            ("--shade", self.shade.is_some()),
            ("--per", self.per.is_some()),
            ("--registers", self.registers.is_some()),
            ("--munch", self.munch),
            ("--of", self.of.is_some()),
            ("--context", self.context.is_some()),
            ("--no-widening", self.no_widening),
            ("--no-narrowing", self.no_narrowing),
            ("--rounds", self.rounds.is_some()),
            ("--solver", self.solver.is_some()),
            ("--order", self.order.is_some()),
            ("--form", self.form.is_some()),
            ("--undefined", self.undefined),
            ("--entry-exit", self.entry_exit),
            ("--separate-loops", self.separate_loops),
        ]
    }
}

/// `aliases` has other spellings, each with the name that it stands for.
fn one_of<T: Copy + Send + Sync>(
    names: &'static [(&str, T)],
    aliases: &'static [(&str, &str)],
) -> impl TypedValueParser<Value = T> {
    let possible = move |name: &'static str| {
        PossibleValue::new(name).aliases(aliases.iter().filter(|(_, meant)| *meant == name).map(|(alias, _)| alias))
    };
    PossibleValuesParser::new(names.iter().map(|(name, _)| possible(name))).try_map(move |given| {
        let found = names.iter().find(|(name, _)| possible(name).matches(&given, true));
        found.map(|&(_, value)| value).ok_or("there is no such choice")
    })
}
