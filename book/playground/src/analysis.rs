//! A view: its answer, or one of the steps on the way there.

use do10_ir::dataflow::{Method, Order, Solver};
use do10_ir::{Program, Record};
use do10_lang::{Diagnostic, fortran};
use do10_passes::Pipeline;
use do10_passes::analysis::{Allocation, Form};
use do10_render::slides::{Deck, Options, Subject};
use do10_render::steps::Steps;
use do10_render::views::{self, Make, Settings, Sheet, View};
use do10_render::{Graph, Part};
use serde::{Deserialize, Serialize};

use crate::setup::{Loaded, Recipe, Setup, compilable};
use crate::{Reply, shown};

#[derive(Deserialize)]
pub struct Request {
    setup: Setup,
    recipe: Recipe,
    /// Of the pipeline's result, not the original.
    optimised: bool,
    view: String,
    /// As the command spells them, with `=` before a value.
    options: Vec<String>,
    registers: Option<usize>,
    /// Which phase of the steps to show. Without one, or past the last, it is the answer.
    round: Option<usize>,
    /// Which step of that. Past the last, it is the last.
    #[serde(default)]
    step: usize,
    dark: bool,
}

#[derive(Serialize)]
pub struct Shown {
    caption: shown::Text,
    parts: Vec<shown::Part>,
    phases: Vec<Phase>,
    /// The phase and step on show, unless it is the answer.
    at: Option<[usize; 2]>,
    picture: Option<shown::Picture>,
    /// The statements that the picture should scroll to.
    lit: Vec<usize>,
    /// What the graph can be shaded for.
    members: Vec<String>,
}

#[derive(Serialize)]
struct Phase {
    title: String,
    steps: usize,
}

impl Request {
    #[inline(never)]
    pub fn reply(&self) -> Reply<Shown> {
        /// A menu with more entries would be of no use.
        const MOST_MEMBERS: usize = 200;
        let (sheet, members) = self.sheet_and_members()?;
        let phases = sheet.steps.iter().flat_map(|steps| &steps.phases);
        let lit = sheet.graph.iter().flat_map(|graph| &graph.nodes).find(|node| node.is_lit);
        let lit = lit.and_then(|node| node.lit_stmt.or(node.lines.first()?.stmt));
        Ok(Shown {
            caption: shown::text(&sheet.caption),
            parts: shown::parts(&sheet.parts),
            phases: phases.map(|phase| Phase { title: phase.title.to_string(), steps: phase.steps.len() }).collect(),
            at: sheet.steps.as_ref().and_then(|steps| self.position(steps)),
            picture: sheet.picture().map(|picture| shown::picture(picture, self.dark)),
            lit: shown::ids(lit.as_slice()),
            members: members.into_iter().take(MOST_MEMBERS).collect(),
        })
    }

    /// What is on show.
    pub fn sheet(&self) -> Reply<Sheet> {
        self.sheet_and_members().map(|(sheet, _)| sheet)
    }

    fn sheet_and_members(&self) -> Reply<(Sheet, Vec<String>)> {
        let (sheet, flow) = self.whole_sheet()?;
        let members = sheet.members().into_iter().map(String::from).collect();
        let shown = match sheet.steps.as_ref().and_then(|steps| self.position(steps)) {
            Some(position) => at_step(sheet, position, flow),
            None => answer(sheet),
        };
        Ok((shown, members))
    }

    /// The view's slides, with its steps.
    #[inline(never)]
    pub fn slides(&self) -> Reply<String> {
        let (view, loaded) = (self.view()?, self.setup.load()?);
        if !matches!(view.make, Make::Routine(_)) {
            return Err("this view has no slides".into());
        }
        let (original, settings) = self.subject(view, &loaded)?;
        let subject = Subject {
            name: loaded.source.name,
            source: loaded.source.text,
            is_translated: loaded.language.is_worth_showing() && !self.optimised && view.passes().is_empty(),
            record: Record::of(original),
            routines: vec![loaded.routine],
        };
        let options = Options { show: vec![view], settings, steps: true, ..Options::default() };
        Ok(Deck::new(view.title, &subject, &options).map_err(|why| why.to_string())?.html())
    }

    fn view(&self) -> Reply<&'static View> {
        views::find(&self.view).ok_or_else(|| format!("there is no view `{}`", self.view))
    }

    /// With the routine's flow graph, unless it is a view of the source or of Fortran.
    fn whole_sheet(&self) -> Reply<(Sheet, Option<Graph>)> {
        let view = self.view()?;
        let loaded = self.setup.load()?;
        let (source, language) = (&loaded.source, loaded.language);
        let refusal = |mut errors: Vec<Diagnostic>| errors.swap_remove(0).message;
        match view.make {
            Make::Tokens(make) => Ok((make(&source.text, &fortran::tokens(source, language).map_err(refusal)?), None)),
            Make::Trees(make) => {
                let trees = fortran::syntax_tree(source, language, self.has("--typed")).map_err(refusal)?;
                let chosen = loaded.program.defined().zip(trees).find(|((id, _), _)| *id == loaded.routine);
                Ok((make(&chosen.ok_or("this routine has no syntax tree")?.1), None))
            }
            Make::Routine(_) => {
                let (program, settings) = self.subject(view, &loaded)?;
                let sheet =
                    view.sheets(&program, &[loaded.routine], &settings).pop().ok_or("there is nothing to show")?;
                Ok((sheet, (!view.is_of_fortran()).then(|| Graph::flow(&program, loaded.routine))))
            }
        }
    }

    /// The program as the view sees it, and how.
    fn subject(&self, view: &View, loaded: &Loaded) -> Reply<(Program, Settings)> {
        let pipeline = if self.optimised { self.recipe.for_view(view)? } else { Pipeline::default() };
        let (settings, mut program) = (view.following(&pipeline, self.settings()?), loaded.program.clone());
        compilable(view.cut(pipeline), &program)?.keeping(loaded.routine).run(&mut program);
        match view.objection(&program, &settings) {
            Some(why) => Err(why),
            None => Ok((view.prepared(&program, &settings).into_owned(), settings)),
        }
    }

    fn settings(&self) -> Reply<Settings> {
        let method = self.choice("--solver", &Method::NAMES).unwrap_or_default();
        Ok(Settings {
            bits: self.has("--bits"),
            shade: self.value("--shade").map(String::from),
            per_statement: self.has("--per"),
            steps: self.has("--steps"),
            solver: Solver { method, order: self.choice("--order", &Order::NAMES), ..Solver::default() },
            form: self.choice("--form", &Form::NAMES).unwrap_or_default(),
            precision: self.recipe.pipeline()?.precision(),
            registers: self.registers.map(|count| count.clamp(Allocation::SCRATCH, Allocation::MOST_REGISTERS)),
            munch: self.has("--munch"),
            undefined: self.has("--undefined"),
            entry_exit: self.has("--entry-exit"),
            separate_loops: self.has("--separate-loops"),
            ..Settings::default()
        })
    }

    fn position(&self, steps: &Steps) -> Option<[usize; 2]> {
        let phase = self.round?;
        Some([phase, self.step.min(steps.phases.get(phase)?.steps.len() - 1)])
    }

    fn has(&self, option: &str) -> bool {
        views::find(&self.view).is_some_and(|view| view.options.contains(&option))
            && self.options.iter().any(|given| given == option)
    }

    fn value(&self, option: &str) -> Option<&str> {
        self.options.iter().find_map(|given| given.strip_prefix(option)?.strip_prefix('='))
    }

    fn choice<T: Copy>(&self, option: &str, names: &[(&str, T)]) -> Option<T> {
        let given = self.value(option)?;
        names.iter().find(|(name, _)| *name == given).map(|&(_, value)| value)
    }
}

fn answer(mut sheet: Sheet) -> Sheet {
    // A view whose last step is its answer does not give that again.
    if sheet.parts.is_empty() {
        sheet.parts.push(Part::Table(sheet.rows.clone()));
    }
    let cut = sheet.steps.as_ref().filter(|steps| steps.is_cut).map(Steps::cut_note);
    sheet.parts.extend(sheet.notes.iter().cloned().chain(cut).map(Part::Prose));
    sheet
}

/// The step's sentence and state, the table as it leaves it, and its place lit in the graph.
fn at_step(sheet: Sheet, [phase, step]: [usize; 2], flow: Option<Graph>) -> Sheet {
    let steps = sheet.steps.as_ref().expect("it has a position");
    let mut board = steps.board_before(phase, step);
    let (title, step) = (steps.phases[phase].title.to_string(), &steps.phases[phase].steps[step]);
    let table = board.showing([step]);
    let mut parts: Vec<Part> = step.account().into_iter().map(Part::Prose).collect();
    if !table.rows.is_empty() {
        parts.push(Part::Table(table));
    }
    let Some(mut flow) = flow else {
        // A view of Fortran keeps its own picture of the loop that the step is in.
        let plates = sheet.plates.iter().filter(|plate| plate.title == title).cloned().collect();
        return Sheet { parts, plates, ..sheet };
    };
    flow.light(&board.lighting(std::slice::from_ref(step)));
    Sheet {
        parts,
        graph: board.graph(std::slice::from_ref(step)).or(Some(flow)),
        plates: Vec::new(),
        intervals: None,
        shadings: Vec::new(),
        ..sheet
    }
}
