//! The views that `show` and `slides --show` know by name.

mod aggregated;
mod alias;
mod calls;
mod classes;
mod code;
mod context;
mod contexts;
mod flow;
mod hssa;
mod induction;
mod input;
mod intervals;
mod lattice;
mod liveness;
mod machine;
mod modref;
mod motion;
mod nests;
mod numbers;
mod own;
mod paths;
mod ranges;
mod scalarised;
mod shading;
mod sheet;
mod ssa;
mod structure;
mod syntax;
mod taint;
mod terms;
mod tuples;
mod values;

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use do10_ir::dataflow::spec::Spec;
use do10_ir::dataflow::{Solver, Widening};
use do10_ir::syntax::{Token, Tree};
use do10_ir::text::Speller;
use do10_ir::{Cfg, Program, RoutineId, RoutineKind};
use do10_passes::analysis::machine::{Colouring, Covering, Dependences, Frame, Interference, ModuloSchedule};
use do10_passes::analysis::{
    Analyses, Available, AvailableCopies, CallConstants, CallGraph, Constants, Dag, DenseConstants, DenseSigns,
    Dominators, Expressions, Facts, Form, Hssa, Induction, Interval, LazyCodeMotion, Liveness, Loops, ModRef, OutOfSsa,
    Pool, Precision, Ranges, Reaching, SsaForm, Taint, ValueNumbers, VeryBusy,
};

pub use context::Context;
use context::{alphabetical, stand_in};
use flow::Aspect;
pub use input::Input;
pub(crate) use nests::{dependences, described, spaces};
pub use shading::Shading;
pub use sheet::{Plate, Sheet};

use crate::picture::{Picture, TooLarge};
use crate::{Part, Text};

/// A table of sets can grow as the square of a routine's length. This many members print as some tens of megabytes.
const MOST_MEMBERS: usize = 5_000_000;
/// Steps stop once they hold this many names and members of sets. Each also counts as a few dozen itself.
const MOST_TERMS: usize = 2_000_000;

/// How a refusal opens if an analysis has not settled.
pub const NO_ANSWER: &str = "there is no answer";

#[derive(Debug)]
pub struct View {
    pub name: &'static str,
    pub title: &'static str,
    /// The options that change it, as the command spells them.
    pub options: &'static [&'static str],
    /// Its picture is the flow graph with its facts laid over it.
    pub overlays: bool,
    pub input: Input,
    pub make: Make,
}

/// What a view is made from. A caller reads only that much of the source.
#[derive(Clone, Copy, Debug)]
pub enum Make {
    Tokens(fn(&str, &[Token]) -> Sheet),
    Trees(fn(&Tree) -> Sheet),
    Routine(fn(&Context) -> Sheet),
}

pub const VIEWS: &[View] = &[
    source("tokens", "Tokens", Make::Tokens(syntax::tokens), &[]),
    source("ast", "Syntax tree", Make::Trees(syntax::tree), &["--typed"]),
    view("scalarised", "Array statements as loops", scalarised::scalarised, &[]).of(Input::Fortran),
    TAC,
    view("quads", "Quadruples", tuples::quadruples, &[]),
    view("triples", "Triples", tuples::triples, &[]),
    LEADERS,
    view(Facts::CFG_VIEW, "Control-flow graph", code::cfg, &["--facts", "--entry-exit"]).of(Input::Any),
    view(Dag::VIEW, "The DAG of each block", numbers::dag, &["--block", "--steps"]),
    View {
        options: &["--per", "--steps", "--solver", "--order", "--bits", "--shade", "--undefined"],
        ..flow(Reaching::VIEW, "Reaching definitions", |cx| {
            Sheet::of_sets(cx, &Reaching::new(cx.routine, cx.facts, cx.settings.undefined))
        })
    },
    flow(Liveness::VIEW, "Live variables", liveness::live).of(Input::Any),
    flow(Available::VIEW, "Available expressions", |cx| Sheet::of_sets(cx, &Available(&expressions(cx)))),
    flow(VeryBusy::VIEW, "Very busy expressions", |cx| Sheet::of_sets(cx, &VeryBusy(&expressions(cx)))),
    overlay(
        DenseConstants::VIEW,
        "Constants",
        values::constants,
        &["--per", "--steps", "--solver", "--order", "--shade"],
    ),
    flow(AvailableCopies::VIEW, "Available copies", |cx| {
        Sheet::of_sets(cx, &AvailableCopies::new(cx.routine, cx.facts))
    }),
    OWN,
    view("chains", "Use-def and def-use chains", values::chains, SOLVED),
    view(Dominators::VIEW, "Dominators", structure::dom, &["--steps", "--solver", "--order", "--entry-exit"])
        .of(Input::Any),
    view(
        Dominators::POST_VIEW,
        "Post-dominators",
        structure::postdom,
        &["--steps", "--solver", "--order", "--entry-exit"],
    )
    .of(Input::Any),
    overlay(Loops::VIEW, "Natural loops", structure::loops, &["--steps", "--separate-loops"]).of(Input::Any),
    view(Induction::VIEW, "Induction variables", induction::induction, &["--steps"]),
    overlay(SsaForm::VIEW, "Into SSA form", ssa::ssa, &["--steps", "--form"]),
    view(OutOfSsa::VIEW, "Out of SSA form", ssa::unssa, &["--steps"]),
    overlay(Constants::VIEW, "Conditional constants", values::sccp, &["--steps"]),
    view(ValueNumbers::VIEW, "Global value numbers", numbers::numbers, &["--steps"]),
    overlay(
        LazyCodeMotion::VIEW,
        "Lazy code motion",
        motion::lcm,
        &["--steps", "--solver", "--order", "--bits", "--shade"],
    ),
    view("alias", "Aliases", alias::alias, &["--steps"]),
    view(CallConstants::VIEW, "Constants across calls", contexts::contexts, &["--steps", "--context"]),
    view(Hssa::VIEW, "Hashed SSA", hssa::hssa, &["--steps"]),
    view(CallGraph::VIEW, "The call graph", calls::calls, &["--steps"]).of(Input::File),
    view(ModRef::VIEW, "What routines modify and use", modref::modref, &["--steps"]).of(Input::File),
    view(Taint::VIEW, "Where input may go", taint::taint, &["--steps"]).of(Input::File),
    view(Interval::VIEW, "Live intervals", intervals::intervals, &["--steps", "--registers"]),
    overlay(DenseSigns::VIEW, "Signs", ranges::signs, &["--per", "--steps", "--solver", "--order"]),
    overlay(
        Ranges::VIEW,
        "Ranges",
        ranges::ranges,
        &["--per", "--steps", "--solver", "--order", "--no-widening", "--no-narrowing", "--rounds"],
    ),
    view(
        "lattice",
        "The lattice",
        |cx| flow::aspect(cx, Aspect::Lattice),
        &["--facts", "--block", "--of", "--no-widening", "--no-narrowing", "--rounds"],
    ),
    view("paths", "The meet over all paths", |cx| flow::aspect(cx, Aspect::Paths), &["--facts"]),
    view("aggregated", "Temporaries folded into expressions", aggregated::aggregated, &[]),
    view("deps", "Dependences in loop nests", nests::deps, &["--steps"]).of(Input::Nests),
    view("iterations", "The iteration space", nests::iterations, &[]).of(Input::Nests),
    view(Covering::VIEW, "Trees and their tiles", machine::tiles, &["--steps", "--block", "--munch"])
        .of(Input::Before(&["select"])),
    view(Interference::VIEW, "The interference graph", machine::interference, &["--steps"]).of(ALLOCATORS),
    view(Colouring::VIEW, "Graph colouring", machine::colouring, &["--steps", "--registers"]).of(ALLOCATORS),
    view(Frame::VIEW, "The activation record", machine::frame, &["--steps"]).of(Input::Before(&["frame"])),
    view(Dependences::VIEW, "List scheduling", machine::schedule, &["--steps", "--block"])
        .of(Input::Before(&["schedule"])),
    // Where a pipeline has no `overlap`, it would go just before allocation.
    view(ModuloSchedule::VIEW, "Modulo scheduling", machine::modulo, &["--steps", "--block"])
        .of(Input::Before(&["overlap", "allocate"])),
];

pub const TAC: View = view("tac", "Three-address code", code::tac, &[]).of(Input::Any);

pub const OWN: View = View {
    options: &["--analysis", "--per", "--steps", "--solver", "--order", "--bits", "--shade"],
    ..flow(do10_passes::analysis::own::VIEW, "An analysis of your own", own::flow)
};

pub(crate) const LEADERS: View = view("leaders", "Leaders", code::leaders, &[]).of(Input::Any);

type Options = &'static [&'static str];

const SOLVED: Options = &["--steps", "--solver", "--order"];

const ALLOCATORS: Input = Input::Before(&["colour", "allocate"]);

const fn source(name: &'static str, title: &'static str, make: Make, options: Options) -> View {
    View { name, title, options, overlays: false, input: Input::Tac, make }
}

const fn view(name: &'static str, title: &'static str, make: fn(&Context) -> Sheet, options: Options) -> View {
    View { name, title, options, overlays: false, input: Input::Tac, make: Make::Routine(make) }
}

const fn overlay(name: &'static str, title: &'static str, make: fn(&Context) -> Sheet, options: Options) -> View {
    View { overlays: true, ..view(name, title, make, options) }
}

/// The view of a data-flow analysis. `make` need only call [`Sheet::of_sets`] or [`Sheet::of_analysis`].
pub const fn flow(name: &'static str, title: &'static str, make: fn(&Context) -> Sheet) -> View {
    overlay(name, title, make, &["--per", "--steps", "--solver", "--order", "--bits", "--shade"])
}

fn expressions(cx: &Context) -> Expressions {
    Expressions::new(cx.routine, cx.facts)
}

pub fn find(name: &str) -> Option<&'static View> {
    VIEWS.iter().find(|view| view.name.eq_ignore_ascii_case(name))
}

/// The defaults are the conventions that do10 follows where textbooks disagree.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// A row for each statement, not for each block.
    pub per_statement: bool,
    /// Every step on the way to the answer.
    pub steps: bool,
    /// How those steps solve a data-flow problem.
    pub solver: Solver,
    /// Where `ssa` puts phis.
    pub form: Form,
    pub precision: Precision,
    /// The view whose facts `cfg` shows, or whose analysis `lattice` and `paths` are of.
    pub facts: Option<&'static View>,
    /// The variable whose value `lattice` follows.
    pub of: Option<String>,
    /// How `ranges` comes to an end.
    pub widening: Widening,
    /// How many calls back an analysis across calls looks.
    pub context: Option<usize>,
    /// What `flow` shows.
    pub analysis: Option<Arc<Spec>>,
    /// The only block that is wanted, by its index. [`Cfg::block_named`] finds that.
    pub block: Option<usize>,
    /// How many registers `intervals` and `colouring` share out.
    pub registers: Option<usize>,
    /// `tiles` covers by maximal munch, and not at least cost.
    pub munch: bool,
    /// Sets as strings of bits.
    pub bits: bool,
    /// The member of an analysis's sets that its graph is shaded for.
    pub shade: Option<String>,
    /// Entry gives each variable an "undefined" pseudo-definition.
    pub undefined: bool,
    /// Entry has an edge straight to Exit.
    pub entry_exit: bool,
    /// Each back edge has a loop of its own, even where two share a header.
    pub separate_loops: bool,
}

impl View {
    const fn of(self, input: Input) -> View {
        View { input, ..self }
    }

    /// The view of each routine that still has a body, or nothing if it is a view of the source.
    pub fn sheets(&self, program: &Program, routines: &[RoutineId], settings: &Settings) -> Vec<Sheet> {
        let Make::Routine(make) = self.make else { return Vec::new() };
        let routines = routines.iter().copied().filter(|&id| program[id].kind != RoutineKind::External);
        let routines = routines.take(if self.input == Input::File { 1 } else { usize::MAX });
        if let Some(why) = self.objection(program, settings) {
            return routines
                .map(|id| Sheet { name: program[id].name.to_string(), ..Sheet::refusing(why.clone()) })
                .collect();
        }
        let program = &*self.prepared(program, settings);
        let takes = |option| [self].iter().chain(&settings.facts).any(|view| view.options.contains(&option));
        // Shading needs the members by name, and a row for each block.
        let shade = settings.shade.clone().filter(|_| self.options.contains(&"--shade"));
        let (bits, per_statement) =
            (settings.bits && takes("--bits") && shade.is_none(), settings.per_statement && shade.is_none());
        let settings = &Settings { bits, shade, per_statement, ..settings.clone() };
        let analyses = Analyses::new(program, settings.precision);
        let (scratch, cell_units, nests) = (&OnceCell::new(), &OnceCell::new(), &OnceCell::new());
        let call_constants = &OnceCell::new();
        let andersen = &OnceCell::new();
        let [room, step_room, round_room] = &[MOST_MEMBERS, MOST_TERMS, MOST_MEMBERS].map(Cell::new);
        let mut sheets = Vec::new();
        for id in routines {
            let (routine, facts, speller) = (&program[id], analyses.of(id), Speller::new(program, id));
            let entry_exit = settings.entry_exit || routine.figure.has_shortcut;
            let shortcut = (entry_exit && self.options.contains(&"--entry-exit") && settings.facts.is_none())
                .then(|| Cfg::with_shortcut(routine));
            let cfg = shortcut.as_ref().unwrap_or_else(|| facts.cfg(routine));
            let (is_first, universe) = (sheets.is_empty(), Default::default());
            let context = Context {
                program,
                id,
                routine,
                cfg,
                facts,
                speller,
                settings,
                room,
                step_room,
                round_room,
                is_first,
                aspect: Cell::new(Aspect::Facts),
                universe,
                cell_units,
                andersen,
                scratch,
                nests,
                call_constants,
            };
            let mut sheet = if room.get() > 0 { make(&context) } else { Sheet::default() };
            if room.get() == 0 {
                sheet = self.refusal();
            }
            if let Some(pool) = facts.pool() {
                let note =
                    Text::from(format!("The routine is so large that {} variables share the name ", pool.members));
                sheet.notes.push(note.code(Pool::NAME).prose(", so the answer is safe but not exact."));
            }
            if let Some(key) = context.key_to_bits() {
                (sheet.caption, sheet.key) = (sheet.caption.prose(" ").then(key.clone()), key);
            }
            if let Some(member) = &settings.shade {
                let title = sheet.title_in(self).to_owned();
                sheet.shade(&title, member);
            }
            sheets.push(Sheet { name: routine.name.to_string(), ..sheet });
        }
        sheets
    }

    fn refusal(&self) -> Sheet {
        let why = format!("`{}` is too large to show: its sets have over {MOST_MEMBERS} members in all", self.name);
        Sheet::refusing(why)
    }

    /// The sheets one after another, each under its title.
    pub fn page(&self, sheets: Vec<Sheet>) -> Vec<Part> {
        let several = sheets.len() > 1;
        let mut parts = Vec::new();
        for (n, sheet) in sheets.into_iter().enumerate() {
            let title = Text::from(sheet.title_in(self));
            // The listing has no caption, and needs no title either.
            if !sheet.caption.is_empty() {
                parts.push(Part::Title(if several { title.prose(": ").code(&sheet.name) } else { title }));
                parts.extend((n == 0 || !sheet.key.is_empty()).then(|| Part::Prose(sheet.caption.clone())));
            }
            parts.extend(sheet.lead_up(true));
            parts.extend(sheet.parts);
            parts.extend(sheet.notes.into_iter().map(Part::Prose));
        }
        parts
    }
}

/// The sheets drawn side by side, or `None` if the view has no picture.
pub fn picture(sheets: &[Sheet]) -> Option<Result<Picture, TooLarge>> {
    let drawn = sheets.iter().map(|sheet| Some(sheet.picture()?.map(|picture| (sheet.name.clone(), picture))));
    drawn.collect::<Option<Result<_, _>>>().map(|pictures| pictures.map(Picture::together))
}
