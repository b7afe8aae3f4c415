//! The steps of the passes on loop nests: which are told, and in what words.

use do10_ir::nests::{NestAction, NestPass, NestStep, Nests};
use do10_ir::{Record, Span};
use do10_passes::Pass;
use do10_passes::analysis::Precision;
use do10_render::nests::{sentence, title};
use do10_render::{Text, counted};

use super::Stretch;
use super::fortran::{self, Listing};
use super::scene::{Figure, Scene};
use crate::setup::{Loaded, Recipe};

/// The pass that tries the others wherever it can, so that most of its refusals are of things that nobody asked for.
const CHOOSER: &str = "nests";

pub(crate) struct NestSteps<'a> {
    loaded: &'a Loaded,
    precision: Precision,
    passes: Vec<Told<'a>>,
}

/// What is told of one pass.
struct Told<'a> {
    pass: &'a NestPass,
    steps: Vec<NestStep>,
    /// It was asked for by name, so a reader is waiting to hear why it was refused.
    must_explain: bool,
}

impl<'a> NestSteps<'a> {
    /// `None` if there is nothing to tell of the routine on show.
    #[inline(never)]
    pub(super) fn new(
        loaded: &'a Loaded,
        record: &'a Record,
        recipe: &Recipe,
        with_declined: bool,
    ) -> Option<NestSteps<'a>> {
        let mut passes = Vec::new();
        for pass in &record.nests {
            // A step on line 0 is about no loop, and so of no one routine.
            let own = pass.steps.iter().filter(|step| step.line == 0 || step.routine == loaded.routine);
            let mut steps: Vec<NestStep> = own.cloned().collect();
            let has_changes = steps.iter().any(|step| step.changed().is_some());
            let is_chooser = Pass::named(&pass.name).is_some_and(|it| it.name == CHOOSER);
            let must_explain = recipe.names_a_nest_pass() && !(is_chooser && has_changes);
            steps.retain(|step| match step.action {
                NestAction::Changed(_) => true,
                NestAction::Declined => with_declined || must_explain,
                NestAction::Noted => with_declined,
            });
            if steps.is_empty() && must_explain {
                steps.push(nothing_to_do(loaded));
            }
            if !steps.is_empty() {
                passes.push(Told { pass, steps, must_explain });
            }
        }
        let precision = recipe.pipeline().ok()?.precision();
        (!passes.is_empty()).then_some(NestSteps { loaded, precision, passes })
    }

    pub(super) fn count(&self) -> usize {
        self.steps().count()
    }

    /// Whether each step changes anything.
    pub(crate) fn which_edit(&self) -> Vec<bool> {
        self.steps().map(|(_, step)| step.changed().is_some()).collect()
    }

    pub(crate) fn has_changes(&self) -> bool {
        self.steps().any(|(_, step)| step.changed().is_some())
    }

    #[inline(never)]
    pub(crate) fn stretches(&self) -> Vec<Stretch> {
        let stretch = |told: &Told| Stretch {
            name: told.pass.name.clone(),
            steps: told.steps.len(),
            edits: told.steps.iter().filter_map(NestStep::changed).count(),
        };
        self.passes.iter().map(stretch).collect()
    }

    /// Those of the passes that were asked for by name.
    #[inline(never)]
    pub(crate) fn refusals(&self) -> Vec<Text> {
        let mut refusals = Vec::new();
        for told in self.passes.iter().filter(|told| told.must_explain) {
            for step in told.steps.iter().filter(|step| is_declined(step)) {
                refusals.push(Text::new().code(&told.pass.name).prose(" is refused. ").then(sentence(step)));
            }
        }
        refusals
    }

    #[inline(never)]
    pub(crate) fn start(&self) -> Scene {
        let note = "The passes on loop nests come first, and work on the Fortran. \
                    Step forward to see each change and its reason.";
        self.still("The loops as written", note.into(), self.after(0))
    }

    /// The step that follows `earlier` others.
    #[inline(never)]
    pub(super) fn step(&self, earlier: usize) -> Scene {
        let (pass, step) = self.steps().nth(earlier).expect("it is one of those counted");
        let mut nests = self.after(earlier + 1);
        let Listing { lines, spans } = fortran::listing(&nests, step.changed(), &self.loaded.source);
        // The graph is of the step's own nest, if it has one.
        if step.nest != Span::default() {
            nests.nests.retain(|nest| nest.span == step.nest);
        }
        Scene {
            title: heading(pass, step),
            note: sentence(step),
            is_declined: is_declined(step),
            subjects: vec![fortran::id_of_line(step.line)],
            lines,
            spans,
            figure: self.figure(nests),
        }
    }

    /// For a pipeline that has no other passes.
    #[inline(never)]
    pub(super) fn result(&self) -> Scene {
        let note = match self.steps().filter_map(|(_, step)| step.changed()).count() {
            0 => "The loops are as they were written.".into(),
            changes => format!("The loops after {}. Download has the whole file.", counted(changes, "change")),
        };
        self.still("The result", note.into(), self.after(self.count()))
    }

    fn still(&self, title: &str, note: Text, nests: Nests) -> Scene {
        let Listing { lines, spans } = fortran::listing(&nests, None, &self.loaded.source);
        let figure = self.figure(nests);
        Scene { title: title.into(), note, is_declined: false, subjects: Vec::new(), lines, spans, figure }
    }

    fn figure(&self, nests: Nests) -> Figure {
        Figure::Dependences(fortran::dependences(nests, self.loaded, self.precision).into())
    }

    fn steps(&self) -> impl Iterator<Item = (&NestPass, &NestStep)> {
        self.passes.iter().flat_map(|told| told.steps.iter().map(|step| (told.pass, step)))
    }

    /// The routine's nests after so many steps.
    fn after(&self, steps: usize) -> Nests {
        let mut found = self.loaded.program.current_nests();
        found.nests.retain(|nest| nest.routine == self.loaded.routine);
        found.obstacles.retain(|obstacle| obstacle.routine == self.loaded.routine);
        for [_, changed] in self.steps().take(steps).filter_map(|(_, step)| step.changed()) {
            // A nest keeps its span through every change.
            if let Some(nest) = found.nests.iter_mut().find(|nest| nest.span == changed.span) {
                *nest = changed.clone();
            }
        }
        found
    }
}

fn is_declined(step: &NestStep) -> bool {
    matches!(step.action, NestAction::Declined)
}

/// The pass's title, and the step's own transformation if that is another.
fn heading(pass: &NestPass, step: &NestStep) -> Text {
    let is_another = |own: &&Pass| Pass::named(&pass.name).is_some_and(|it| it.name != own.name);
    match Pass::named(step.pass).filter(is_another) {
        Some(own) => Text::from(own.title).prose(", for ").code(&pass.name),
        None => title(pass),
    }
}

/// The record is silent about a pass that found no loop to try.
fn nothing_to_do(loaded: &Loaded) -> NestStep {
    NestStep {
        routine: loaded.routine,
        nest: Span::default(),
        line: 0,
        pass: "",
        rule: "nothing-to-do",
        text: "No loop of this routine is of the kind that it works on.".into(),
        action: NestAction::Declined,
    }
}
