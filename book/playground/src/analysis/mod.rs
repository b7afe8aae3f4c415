//! A view: its answer, or one of the steps on the way there.

pub(crate) mod options;
mod own;

use do10_ir::dataflow::spec::Domain;
use do10_ir::{Cfg, EntityRef, Program, Record, Routine};
use do10_lang::{Diagnostic, Source, fortran};
use do10_passes::Pipeline;
use do10_passes::analysis::Allocation;
use do10_render::slides::{Options, Subject};
use do10_render::steps::Steps;
use do10_render::views::{self, Make, Settings, Sheet};
use do10_render::{Graph, Part, Style, Text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::optimised::{Optimised, Routines};
use crate::setup::{Loaded, Recipe, Setup, diagnostics};
use crate::slides::Slides;
use crate::{Reply, shown};
use options::Given;
use own::Rules;

/// A menu with more entries would be of no use.
const MOST_CHOICES: usize = 200;
const FAULTY_RULES: &str = "the analysis has errors";

#[derive(Deserialize)]
pub(crate) struct Request {
    setup: Setup,
    recipe: Recipe,
    /// Of the pipeline's result, not the original.
    optimised: bool,
    view: String,
    /// As the command spells them, with `=` before a value.
    options: Vec<String>,
    registers: Option<usize>,
    /// The text of the user's own analysis.
    #[serde(default)]
    analysis: String,
    /// Which phase of the steps to show. Without one, or past the last, it is the answer.
    round: Option<usize>,
    /// Which step of that. Past the last, it is the last.
    #[serde(default)]
    step: usize,
    dark: bool,
}

#[derive(Default, Serialize)]
pub(crate) struct Shown {
    /// About the user's own analysis. If any is an error, the reply has nothing else.
    diagnostics: Value,
    caption: shown::Text,
    parts: Vec<shown::Part>,
    phases: Vec<Phase>,
    /// The phase and step on show, unless it is the answer.
    at: Option<[usize; 2]>,
    picture: Option<shown::Picture>,
    /// The statements that the picture should scroll to.
    lit: Vec<usize>,
    choices: Choices,
    routines: Option<Routines>,
}

#[derive(Serialize)]
struct Phase {
    title: String,
    steps: usize,
}

/// The values that some options can have for this routine.
#[derive(Default, Serialize)]
struct Choices {
    /// For `--shade`.
    members: Vec<String>,
    /// For `--block`.
    blocks: Vec<String>,
    /// For `--of`.
    variables: Vec<String>,
}

/// A view with all its steps.
#[derive(Default)]
struct Made {
    sheet: Sheet,
    /// The graph in which a step's place is lit, unless the view keeps its own picture.
    flow: Option<Graph>,
    choices: Choices,
    routines: Option<Routines>,
}

impl Request {
    #[inline(never)]
    pub(crate) fn reply(&self) -> Reply<Shown> {
        let mut rules = self.rules()?;
        let made = self.make(&mut rules);
        let diagnostics = diagnostics(&self.rules_source(), &rules.messages);
        if self.is_refused(&rules)? {
            return Ok(Shown { diagnostics, ..Shown::default() });
        }
        let Made { sheet, flow, mut choices, routines } = made?;
        choices.members = first_few(sheet.members().into_iter().map(String::from));
        let sheet = self.at_position(sheet, flow);
        let phases = sheet.steps.iter().flat_map(|steps| &steps.phases);
        let lit = sheet.graph.iter().flat_map(|graph| &graph.nodes).find(|node| node.is_lit);
        let lit = lit.and_then(|node| node.lit_stmt.or(node.lines.first()?.stmt));
        Ok(Shown {
            diagnostics,
            caption: shown::text(&caption(&sheet)),
            parts: shown::parts(&sheet.parts),
            phases: phases.map(|phase| Phase { title: phase.title.to_string(), steps: phase.steps.len() }).collect(),
            at: sheet.steps.as_ref().and_then(|steps| self.position(steps)),
            picture: sheet.picture().map(|picture| shown::picture(picture, self.dark)),
            lit: shown::ids(lit.as_slice()),
            choices,
            routines,
        })
    }

    /// What is on show.
    pub(crate) fn sheet(&self) -> Reply<Sheet> {
        let Made { sheet, flow, .. } = self.make(&mut self.rules()?)?;
        Ok(self.at_position(sheet, flow))
    }

    /// The view's slides, with its steps.
    #[inline(never)]
    pub(crate) fn slides(&self) -> Reply<Slides> {
        let (view, loaded, mut rules) = (self.given()?.view, self.setup.load()?, self.rules()?);
        if !matches!(view.make, Make::Routine(_)) {
            return Err("this view has no slides".into());
        }
        let sheet = self.make(&mut rules)?.sheet;
        if let Some(why) = sheet.refusal {
            return Err(why);
        }
        let (Optimised { program, routine, .. }, settings) = self.subject(&loaded, &rules)?;
        let subject = Subject {
            name: loaded.source.name,
            source: loaded.source.text,
            is_translated: loaded.language.is_worth_showing() && !self.optimised && view.passes().is_empty(),
            record: Record::of(program),
            routines: vec![routine],
        };
        let options = Options { show: vec![view], settings, steps: true, ..Options::default() };
        Slides::new(sheet.title_in(view), &subject, &options)
    }

    fn given(&self) -> Reply<Given<'_>> {
        let view = views::find(&self.view).ok_or_else(|| format!("there is no view `{}`", self.view))?;
        Ok(Given { view, options: &self.options })
    }

    /// Whether the view is of the user's own analysis.
    fn needs_rules(&self) -> Reply<bool> {
        let given = self.given()?;
        Ok(given.facts().unwrap_or(given.view).name == views::OWN.name)
    }

    fn rules_source(&self) -> Source {
        Source::new("analysis", &self.analysis)
    }

    fn rules(&self) -> Reply<Rules> {
        Ok(if self.needs_rules()? { Rules::read(&self.rules_source()) } else { Rules::default() })
    }

    fn is_refused(&self, rules: &Rules) -> Reply<bool> {
        Ok(self.needs_rules()? && rules.spec.is_none())
    }

    fn make(&self, rules: &mut Rules) -> Reply<Made> {
        if self.is_refused(rules)? {
            return Err(FAULTY_RULES.into());
        }
        let (given, loaded) = (self.given()?, self.setup.load()?);
        let (source, language) = (&loaded.source, loaded.language);
        let refusal = |mut errors: Vec<Diagnostic>| errors.swap_remove(0).message;
        let sheet = match given.view.make {
            Make::Tokens(make) => make(&source.text, &fortran::tokens(source, language).map_err(refusal)?),
            Make::Trees(make) => {
                let trees = fortran::syntax_tree(source, language, given.has("--typed")).map_err(refusal)?;
                let chosen = loaded.program.defined().zip(trees).find(|((id, _), _)| *id == loaded.routine);
                make(&chosen.ok_or("this routine has no syntax tree")?.1)
            }
            Make::Routine(_) => return self.make_of_routine(&loaded, rules),
        };
        Ok(Made { sheet, ..Made::default() })
    }

    fn make_of_routine(&self, loaded: &Loaded, rules: &mut Rules) -> Reply<Made> {
        let given = self.given()?;
        let (Optimised { program, routine, routines }, settings) = self.subject(loaded, rules)?;
        let sheet = given.view.sheets(&program, &[routine], &settings).pop().ok_or("there is nothing to show")?;
        if sheet.refusal.is_some() {
            rules.check_on(&program, routine, settings.precision);
        }
        if self.is_refused(rules)? {
            return Err(FAULTY_RULES.into());
        }
        // The steps of `contexts` go through every routine, so one routine's graph has no place for them.
        let has_own_picture = given.view.is_of_fortran() || given.takes("--context");
        Ok(Made {
            sheet,
            flow: (!has_own_picture).then(|| Graph::flow(&program, routine)),
            choices: choices(&given, &program[routine], rules),
            routines: Some(routines),
        })
    }

    /// The program as the view sees it, and how.
    fn subject(&self, loaded: &Loaded, rules: &Rules) -> Reply<(Optimised, Settings)> {
        let given = self.given()?;
        let view = given.view;
        let pipeline = if self.optimised { self.recipe.for_view(view)? } else { Pipeline::default() };
        let settings = Settings {
            precision: self.recipe.pipeline()?.precision(),
            registers: self.registers.map(|count| count.clamp(Allocation::SCRATCH, Allocation::MOST_REGISTERS)),
            analysis: rules.spec.clone(),
            ..given.settings()
        };
        let mut settings = view.following(&pipeline, settings);
        let mut subject = Optimised::new(loaded, view.cut(pipeline))?;
        // The longest routine is often the main program, which has one context and so nothing to show.
        if given.takes("--context") && self.setup.routine.is_empty() {
            subject.show_most_called();
        }
        if let Some(why) = view.objection(&subject.program, &settings) {
            return Err(why);
        }
        subject.program = Program::clone(&view.prepared(&subject.program, &settings));

        // A block or a variable that an edit has done away with is no longer asked for.
        let routine = &subject.program[subject.routine];
        let block = given.value("--block").and_then(|name| Cfg::new(routine).block_named(name));
        settings.block = block.map(EntityRef::index);
        settings.of = given.value("--of").filter(|name| routine.lookup(name).is_some()).map(String::from);
        Ok((subject, settings))
    }

    fn at_position(&self, sheet: Sheet, flow: Option<Graph>) -> Sheet {
        match sheet.steps.as_ref().and_then(|steps| self.position(steps)) {
            Some(position) => at_step(sheet, position, flow),
            None => answer(sheet),
        }
    }

    fn position(&self, steps: &Steps) -> Option<[usize; 2]> {
        let phase = self.round?;
        Some([phase, self.step.min(steps.phases.get(phase)?.steps.len() - 1)])
    }
}

fn choices(given: &Given, routine: &Routine, rules: &Rules) -> Choices {
    let mut choices = Choices::default();
    if given.takes("--block") {
        let cfg = Cfg::new(routine);
        choices.blocks = first_few(cfg.blocks().map(|block| cfg.name(block).to_string()));
    }
    // A set is followed as a whole, and only a map has a value for each variable.
    let is_of_sets = match &rules.spec {
        Some(spec) => matches!(spec.domain, Domain::Sets(_)),
        None => given.facts().is_some_and(|view| view.options.contains(&"--bits")),
    };
    if given.takes("--of") && !is_of_sets {
        let scalars = routine.vars().values().filter(|variable| variable.is_scalar());
        choices.variables = first_few(scalars.map(|variable| variable.name.to_string()));
    }
    choices
}

fn first_few(names: impl Iterator<Item = String>) -> Vec<String> {
    names.take(MOST_CHOICES).collect()
}

/// It opens with the name that an author has given their analysis.
fn caption(sheet: &Sheet) -> Text {
    match &sheet.title {
        Some(title) => Text::new().with(Style::Strong, format!("{title}. ")).then(sheet.caption.clone()),
        None => sheet.caption.clone(),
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
        // Of several pictures, the one that the step is in is kept.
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
