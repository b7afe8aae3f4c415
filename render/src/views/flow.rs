//! The view of any data-flow analysis: its table, its overlay and its steps.

use do10_ir::EntityRef;
use do10_ir::dataflow::{self, ByStatement, Direction, Meet, Rows, Shown, Solution, Solver};
use do10_ir::trace::{Term, Trace};
use do10_passes::analysis::{SetAnalysis, ShownSets};
use itertools::Itertools;

use super::terms::members;
use super::{Context, Make, NO_ANSWER, Sheet, lattice, paths};
use crate::{Cell, Graph, Part, Table, Text};

/// `lattice` and `paths` keep many facts for each block, so they take only routines of up to this many statements.
const MOST_STATEMENTS: usize = 500;

/// The ways to look at any data-flow analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aspect {
    Facts,
    Lattice,
    Paths,
}

/// Another aspect of the analysis that the settings name, which is that of constants unless they say.
pub(super) fn aspect(cx: &Context, aspect: Aspect) -> Sheet {
    if cx.routine.len() > MOST_STATEMENTS {
        return Sheet::refusing(format!("this view takes routines of up to {MOST_STATEMENTS} statements"));
    }
    cx.aspect.set(aspect);
    match cx.settings.facts.map(|view| view.make) {
        Some(Make::Routine(make)) => make(cx),
        _ => super::values::constants(cx),
    }
}

impl Sheet {
    pub fn of_sets(cx: &Context, analysis: &dyn SetAnalysis) -> Sheet {
        let shown = ShownSets::new(analysis, cx.routine, cx.facts);
        let notes = Vec::from_iter(never_lowered(cx, analysis));
        Sheet { notes, ..Sheet::of_analysis(cx, &shown, analysis.definition()) }
    }

    /// `definition` says in a sentence what a fact means.
    pub fn of_analysis<A: ByStatement>(cx: &Context, analysis: &A, definition: &str) -> Sheet {
        Sheet::with_solution(cx, analysis, definition).0
    }

    /// Likewise, with the solution if the sheet is a table of that.
    pub(super) fn with_solution<A: ByStatement>(
        cx: &Context,
        analysis: &A,
        definition: &str,
    ) -> (Sheet, Option<Solution<A::Fact>>) {
        if let Some(sheet) = other_aspect(cx, analysis) {
            return (sheet, None);
        }
        let (caption, rows, trace) = (format!("{definition} {}", dataflow::equations(analysis)), rows(cx), cx.trace());
        // An analysis that widens may end elsewhere in another order, so an answer is the one that its steps lead to.
        let stepped = steps(cx, analysis, &rows, &trace);
        let solved = stepped.map_or_else(|| dataflow::solve_within(cx.cfg, analysis, most_rounds(cx)), Ok);
        let sheet = match &solved {
            Ok(solution) => {
                Sheet::new(&caption, table(cx, analysis, &rows, solution)).with_graph(overlay(cx, analysis, solution))
            }
            Err(unsettled) => {
                let why = format!("{NO_ANSWER}: {unsettled}");
                let sheet = Sheet::showing(
                    &caption,
                    vec![Part::Prose(Text::from(why.as_str()).capitalised().prose("."))],
                    Table::default(),
                );
                Sheet { refusal: (!cx.settings.steps).then(|| format!("{why}; --steps shows them")), ..sheet }
            }
        };
        (sheet.with_steps(cx, trace), solved.ok())
    }
}

/// The analysis's lattice or paths, if it is one of those that is wanted.
pub(super) fn other_aspect<A: Shown>(cx: &Context, analysis: &A) -> Option<Sheet> {
    match cx.aspect.get() {
        Aspect::Facts => None,
        Aspect::Lattice => Some(lattice::sheet(cx, analysis)),
        Aspect::Paths => Some(paths::sheet(cx, analysis)),
    }
}

/// Sets settle within a round or two for each block. A reader may ask for a limit of their own.
pub(super) fn most_rounds(cx: &Context) -> usize {
    match cx.settings.solver.most_rounds {
        Solver::MOST_ROUNDS => Solver::MOST_ROUNDS + 2 * cx.cfg.size(),
        chosen => chosen,
    }
}

/// An intersection starts full, and only a path from the boundary empties it, so blocks on no such path look odd.
fn never_lowered(cx: &Context, analysis: &dyn SetAnalysis) -> Option<Text> {
    if analysis.meet() == Meet::Union {
        return None;
    }
    let (direction, mut is_reached) = (analysis.direction(), vec![false; cx.cfg.size()]);
    let mut pending = vec![direction.start(cx.cfg)];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_reached[block.index()], true) {
            pending.extend(direction.downstream(cx.cfg, block));
        }
    }
    let cut_off = cx.blocks(cx.cfg.blocks().filter(|block| !is_reached[block.index()]));
    if cut_off.is_empty() {
        return None;
    }
    let blocks = Text::short_list(cut_off.into_iter().map(Text::from).collect_vec());
    let path = match direction {
        Direction::Forward => Text::from("No path leads from Entry to ").then(blocks),
        Direction::Backward => Text::from("No path leads to Exit from ").then(blocks),
    };
    Some(path.prose(". Sets start full, so the sets there lack only what some statement kills."))
}

fn rows<A: ByStatement>(cx: &Context) -> Rows<A> {
    if cx.settings.per_statement { Rows::by_statement() } else { Rows::by_block() }
}

/// Solves it as the settings say, if steps are wanted. Gives the solution if it settles.
pub(super) fn steps<A: Shown>(cx: &Context, analysis: &A, rows: &Rows<A>, trace: &Trace) -> Option<Solution<A::Fact>> {
    if !trace.is_on() {
        return None;
    }
    dataflow::trace(cx.cfg, analysis, cx.settings.solver, rows, "", trace).ok()
}

/// A row has its place, the sets of its transfer function, IN and OUT.
pub(super) fn table<A: Shown>(cx: &Context, analysis: &A, rows: &Rows<A>, solution: &Solution<A::Fact>) -> Table {
    let mut table = Table::new(&rows.columns(analysis));
    // A set costs little until it is spelt, so all are counted first.
    let mut found = Vec::new();
    for row in cx.cfg.nodes().flat_map(|block| rows.of(cx.cfg, analysis, solution, block)) {
        let code = if let Term::Stmt(id) = row.at { Some(Term::Code(id)) } else { None };
        let facts = row.locals.into_iter().map(|local| local.value).chain([row.entry, row.exit]);
        let terms = [row.at].into_iter().chain(code).chain(facts).collect_vec();
        cx.spend(terms.iter().map(members).sum());
        if cx.room.get() == 0 {
            return table;
        }
        found.push(terms);
    }
    for terms in found {
        table.push(terms.iter().map(|term| if cx.room.get() > 0 { cx.cell(term) } else { Cell::Empty }));
    }
    table
}

pub(super) fn overlay<A: Shown>(cx: &Context, analysis: &A, solution: &Solution<A::Fact>) -> Graph {
    cx.overlay(|block| {
        let cell = |fact| if cx.room.get() > 0 { cx.cell(&analysis.show(fact)) } else { Cell::Empty };
        [cell(solution.entry(block)), cell(solution.exit(block))]
    })
}
