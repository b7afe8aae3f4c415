//! The views that `show` and `slides --show` know by name.

mod aggregated;
mod alias;
mod code;
mod context;
mod hssa;
mod induction;
mod intervals;
mod sets;
mod structure;
mod syntax;
mod values;

use std::cell::OnceCell;

use do10_ir::dataflow::Direction;
use do10_ir::syntax::{Token, Tree};
use do10_ir::text::Speller;
use do10_ir::{Cfg, Program, RoutineId, RoutineKind};
use do10_passes::analysis::{Analyses, Precision};

pub use context::Context;
use context::{alphabetical, round_by_round, stand_in};

use crate::picture::{Interval, Picture, TooLarge};
use crate::{Graph, Line, Part, Table, Text};

/// A table of sets can grow as the square of a routine's length. This many members print as some tens of megabytes.
const MOST_MEMBERS: usize = 5_000_000;

#[derive(Debug)]
pub struct View {
    pub name: &'static str,
    pub title: &'static str,
    /// The options that change it, as the command spells them.
    pub options: &'static [&'static str],
    /// Its picture is the flow graph with its facts laid over it.
    pub overlays: bool,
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
    View { name: "tokens", title: "Tokens", options: &[], overlays: false, make: Make::Tokens(syntax::tokens) },
    View { name: "ast", title: "Syntax tree", options: &["--typed"], overlays: false, make: Make::Trees(syntax::tree) },
    TAC,
    view("leaders", "Leaders", code::leaders, &[]),
    view("cfg", "Control-flow graph", code::cfg, &["--facts", "--entry-exit"]),
    view("dag", "The DAG of each block", values::dag, &["--block"]),
    overlay("reach", "Reaching definitions", sets::reach, &["--per", "--steps", "--undefined"]),
    overlay("live", "Live variables", sets::live, &["--per", "--steps"]),
    overlay("avail", "Available expressions", sets::avail, &["--per", "--steps"]),
    overlay("verybusy", "Very busy expressions", sets::very_busy, &["--per", "--steps"]),
    overlay("constants", "Constants", values::constants, &["--per"]),
    view("chains", "Use-def and def-use chains", values::chains, &[]),
    view("dom", "Dominators", structure::dom, &["--steps", "--entry-exit"]),
    view("postdom", "Post-dominators", structure::postdom, &["--steps", "--entry-exit"]),
    overlay("loops", "Natural loops", structure::loops, &["--separate-loops"]),
    view("induction", "Induction variables", induction::induction, &[]),
    view("alias", "Aliases", alias::alias, &[]),
    view("hssa", "Hashed SSA", hssa::hssa, &["--steps"]),
    overlay("sccp", "Conditional constants", values::sccp, &[]),
    overlay("lcm", "Lazy code motion", sets::lcm, &[]),
    view("intervals", "Live intervals", intervals::intervals, &["--registers"]),
    view("aggregated", "Temporaries folded into expressions", aggregated::aggregated, &[]),
];

pub const TAC: View = view("tac", "Three-address code", code::tac, &[]);

type Options = &'static [&'static str];

const fn view(name: &'static str, title: &'static str, make: fn(&Context) -> Sheet, options: Options) -> View {
    View { name, title, options, overlays: false, make: Make::Routine(make) }
}

const fn overlay(name: &'static str, title: &'static str, make: fn(&Context) -> Sheet, options: Options) -> View {
    View { overlays: true, ..view(name, title, make, options) }
}

pub fn find(name: &str) -> Option<&'static View> {
    VIEWS.iter().find(|view| view.name.eq_ignore_ascii_case(name))
}

/// The defaults are the conventions that do10 follows where textbooks disagree.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// A row for each statement, not for each block.
    pub per_statement: bool,
    /// Every round or step on the way to the answer.
    pub steps: bool,
    pub precision: Precision,
    /// The view whose facts `cfg` shows.
    pub facts: Option<&'static View>,
    /// The only block whose DAG is wanted: 3 for B3.
    pub block: Option<usize>,
    /// How many registers `intervals` shares out.
    pub registers: Option<usize>,
    /// Entry gives each variable an "undefined" pseudo-definition.
    pub undefined: bool,
    /// Entry has an edge straight to Exit.
    pub entry_exit: bool,
    /// Each back edge has a loop of its own, even where two share a header.
    pub separate_loops: bool,
}

/// One view of one routine.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sheet {
    /// The routine's.
    pub name: String,
    /// A sentence or two on how to read it.
    pub caption: Text,
    pub parts: Vec<Part>,
    /// The answer as one table, which is what JSON holds.
    pub rows: Table,
    /// The same as a graph, if it is one.
    pub graph: Option<Graph>,
    /// Or as bars beside a listing.
    pub intervals: Option<(Vec<Line>, Vec<Interval>)>,
    /// Why there is nothing else, if the view is past its limit.
    pub refusal: Option<String>,
}

impl View {
    /// The view of each routine that still has a body, or nothing if it is a view of the source.
    pub fn sheets(&self, program: &Program, routines: &[RoutineId], settings: &Settings) -> Vec<Sheet> {
        let Make::Routine(make) = self.make else { return Vec::new() };
        let (analyses, scratch) = (Analyses::new(program, settings.precision), &OnceCell::new());
        let room = &std::cell::Cell::new(MOST_MEMBERS);
        let sheet = |&id: &RoutineId| {
            let (routine, facts, speller) = (&program[id], analyses.of(id), Speller::new(program, id));
            let shortcut = (settings.entry_exit && self.options.contains(&"--entry-exit") && settings.facts.is_none())
                .then(|| Cfg::with_shortcut(routine));
            let cfg = shortcut.as_ref().unwrap_or_else(|| facts.cfg(routine));
            let context = Context { program, id, routine, cfg, facts, speller, settings, room, scratch };
            let sheet = Some(&context).filter(|_| room.get() > 0).map(make).filter(|_| room.get() > 0);
            Sheet { name: routine.name.to_string(), ..sheet.unwrap_or_else(|| self.refusal()) }
        };
        routines.iter().filter(|&&id| program[id].kind != RoutineKind::External).map(sheet).collect()
    }

    fn refusal(&self) -> Sheet {
        let why = format!("`{}` is too large to show: its sets have over {MOST_MEMBERS} members in all", self.name);
        Sheet { parts: vec![Part::prose(&why)], refusal: Some(why), ..Sheet::default() }
    }

    /// The sheets one after another, each under its title.
    pub fn page(&self, sheets: Vec<Sheet>) -> Vec<Part> {
        let several = sheets.len() > 1;
        let mut parts = Vec::new();
        for (n, sheet) in sheets.into_iter().enumerate() {
            let title = Text::from(self.title);
            // The listing has no caption, and needs no title either.
            if !sheet.caption.is_empty() {
                parts.push(Part::Title(if several { title.prose(": ").code(sheet.name) } else { title }));
                parts.extend((n == 0).then_some(Part::Prose(sheet.caption)));
            }
            parts.extend(sheet.parts);
        }
        parts
    }
}

/// The sheets drawn side by side, or `None` if the view has no picture.
pub fn picture(sheets: &[Sheet]) -> Option<Result<Picture, TooLarge>> {
    let drawn = sheets.iter().map(|sheet| Some(sheet.picture()?.map(|picture| (sheet.name.clone(), picture))));
    drawn.collect::<Option<Result<_, _>>>().map(|pictures| pictures.map(Picture::together))
}

impl Sheet {
    pub fn picture(&self) -> Option<Result<Picture, TooLarge>> {
        let bars = || self.intervals.as_ref().map(|(lines, intervals)| Ok(Picture::intervals(lines, intervals)));
        self.graph.as_ref().map(Picture::graph).or_else(bars)
    }

    /// A sheet that shows its table.
    fn new(caption: &str, rows: Table) -> Sheet {
        Sheet::showing(caption, vec![Part::Table(rows.clone())], rows)
    }

    fn showing(caption: &str, parts: Vec<Part>, rows: Table) -> Sheet {
        Sheet { caption: Text::markup(caption), parts, rows, ..Sheet::default() }
    }

    /// Shows the rounds that lead to its table, and then that.
    fn with_rounds(self, rounds: Vec<Table>, direction: Direction) -> Sheet {
        let mut parts = round_by_round(rounds, direction);
        parts.extend(Part::titled("The answer", self.rows.clone()));
        Sheet { parts, ..self }
    }

    fn with_graph(self, graph: Graph) -> Sheet {
        Sheet { graph: Some(graph), ..self }
    }

    /// Says this in place of an empty table.
    fn or_say(self, words: &str) -> Sheet {
        if self.rows.rows.is_empty() { Sheet { parts: vec![Part::prose(words)], ..self } } else { self }
    }
}
