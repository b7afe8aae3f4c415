//! The record, one step at a time: first the passes on loop nests, as Fortran, and then the others.

mod fortran;
mod nests;
mod scene;
mod tac;

use do10_ir::Record;
use serde::{Deserialize, Serialize};

use crate::optimised::{self, Routines};
use crate::setup::{Loaded, Places, Recipe, Setup, compilable};
use crate::{Reply, shown};
use nests::NestSteps;
pub(crate) use scene::Figure;
use scene::Scene;
use tac::TacSteps;

#[derive(Deserialize)]
pub(crate) struct Request {
    pub setup: Setup,
    pub recipe: Recipe,
    /// Whether the steps that edit nothing count.
    declined: bool,
    /// 0 is the original. The steps follow, and any number past them is the result.
    at: usize,
    dark: bool,
}

#[derive(Serialize)]
pub(crate) struct Shown {
    passes: Vec<Stretch>,
    /// Why the passes on loop nests that were asked for by name did not do all that they might.
    refusals: Vec<shown::Text>,
    at: usize,
    last: usize,
    /// The numbers of the steps that edit something.
    edits: Vec<usize>,
    title: shown::Text,
    note: shown::Text,
    declined: bool,
    /// The lines are Fortran, and the graph is of their dependences.
    fortran: bool,
    subjects: Vec<usize>,
    lines: Vec<shown::Line>,
    /// Where in the source each statement comes from.
    spans: Vec<(usize, [usize; 2])>,
    graph: shown::Picture,
    routines: Routines,
}

/// The steps of one pass.
#[derive(Serialize)]
struct Stretch {
    name: String,
    steps: usize,
    edits: usize,
}

/// All that there is to tell of the routine on show.
struct Timeline<'a> {
    /// If the passes on loop nests have anything to say.
    nests: Option<NestSteps<'a>>,
    tac: TacSteps<'a>,
    /// Whether 3AC follows the Fortran. The lowering is then a step of its own.
    is_lowered: bool,
}

impl Request {
    pub(crate) fn reply(&self) -> Reply<Shown> {
        let (loaded, record) = self.record()?;
        let timeline = self.timeline(&loaded, &record);
        let passes = timeline.stretches();
        let last = 1 + passes.iter().map(|pass| pass.steps).sum::<usize>();
        let (scene, places) = (timeline.scene(self.at), Places::new(&loaded.source));
        Ok(Shown {
            passes,
            refusals: self.refusals(&loaded, &timeline),
            at: self.at.min(last),
            last,
            edits: timeline.edits(),
            title: shown::text(&scene.title),
            note: shown::text(&scene.note),
            declined: scene.is_declined,
            fortran: matches!(scene.figure, Figure::Dependences(_)),
            subjects: scene.subjects,
            lines: scene.lines,
            spans: scene.spans.into_iter().map(|(id, span)| (id, places.of(span))).collect(),
            graph: shown::picture(scene.figure.picture(), self.dark),
            routines: Routines::new(
                &record.original,
                optimised::added(&loaded, &record.original),
                timeline.tac.routine,
            ),
        })
    }

    pub(crate) fn record(&self) -> Reply<(Loaded, Record)> {
        let loaded = self.setup.load()?;
        let record = compilable(self.recipe.pipeline()?, &loaded.program)?.record(&mut loaded.program.clone());
        Ok((loaded, record))
    }

    /// The graph that is on show.
    pub(crate) fn figure(&self) -> Reply<Figure> {
        let (loaded, record) = self.record()?;
        Ok(self.timeline(&loaded, &record).scene(self.at).figure)
    }

    fn timeline<'a>(&'a self, loaded: &'a Loaded, record: &'a Record) -> Timeline<'a> {
        let routine = optimised::on_show(loaded, &record.original);
        // A routine that a pass adds comes too late for the passes on nests.
        let nests = if record.nests.is_empty() || routine != loaded.routine {
            None
        } else {
            NestSteps::new(loaded, record, &self.recipe, self.declined)
        };
        let is_lowered = nests.is_some() && !record.passes.is_empty();
        Timeline { nests, tac: TacSteps { loaded, record, routine, with_declined: self.declined }, is_lowered }
    }

    fn refusals(&self, loaded: &Loaded, timeline: &Timeline) -> Vec<shown::Text> {
        match &timeline.nests {
            Some(nests) => nests.refusals().iter().map(shown::text).collect(),
            None if loaded.program.origin.is_none() && self.recipe.names_a_nest_pass() => {
                vec![shown::markup("Only Fortran has loop nests, so the passes on them do nothing here.")]
            }
            None => Vec::new(),
        }
    }
}

impl Timeline<'_> {
    fn stretches(&self) -> Vec<Stretch> {
        let mut stretches = self.nests.as_ref().map(NestSteps::stretches).unwrap_or_default();
        if self.is_lowered {
            stretches.push(Stretch { name: "to 3AC".into(), steps: 1, edits: 1 });
        }
        stretches.extend(self.tac.stretches());
        stretches
    }

    fn edits(&self) -> Vec<usize> {
        let mut is_edit = self.nests.as_ref().map(NestSteps::which_edit).unwrap_or_default();
        if self.is_lowered {
            is_edit.push(false);
        }
        is_edit.extend(self.tac.which_edit());
        (1..).zip(is_edit).filter(|(_, is_edit)| *is_edit).map(|(at, _)| at).collect()
    }

    fn scene(&self, at: usize) -> Scene {
        let Some(nests) = &self.nests else {
            return if at == 0 { self.tac.start() } else { self.tac.step_or_result(at - 1) };
        };
        let lowering = nests.count() + 1;
        if at == 0 {
            nests.start()
        } else if at < lowering {
            nests.step(at - 1)
        } else if !self.is_lowered {
            nests.result()
        } else if at == lowering {
            self.tac.lowering(nests.has_changes())
        } else {
            self.tac.step_or_result(at - lowering - 1)
        }
    }
}
