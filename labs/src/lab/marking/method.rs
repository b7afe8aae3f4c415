//! The way to a question's answer: the trace that `do10 show --steps` gives, or the part of it that matters here.

use do10_ir::trace::Trace;
use do10_render::steps::{Phase, STAR, Steps};
use do10_render::views::{self, Context, Make, Settings, Sheet, View};
use do10_render::{Part, Text};

use super::Subject;

pub(crate) struct Method {
    pub question: &'static str,
    pub way: Way,
    /// How the titles of its phases start. With none, all are wanted.
    pub phases: &'static [&'static str],
    /// What the view must be told, besides the course's conventions.
    pub settle: fn(&Subject, &mut Settings),
}

#[derive(Clone, Copy)]
pub(crate) enum Way {
    /// A view of do10's, by its name.
    View(&'static str),
    /// No view shows the lab's own machine, so the lab runs the algorithm itself. See [`traced`].
    Own(fn(&Context) -> Sheet),
}

/// The steps of an algorithm that takes a trace.
pub(crate) fn traced(cx: &Context, algorithm: impl FnOnce(&Trace)) -> Sheet {
    let trace = cx.trace();
    algorithm(&trace);
    Sheet { steps: cx.steps(trace), ..Sheet::default() }
}

impl Method {
    pub(crate) const fn new(question: &'static str, view: &'static str, phases: &'static [&'static str]) -> Method {
        Method { question, way: Way::View(view), phases, settle: |_, _| {} }
    }

    pub(crate) const fn own(question: &'static str, steps: fn(&Context) -> Sheet) -> Method {
        Method { question, way: Way::Own(steps), phases: &[], settle: |_, _| {} }
    }

    pub(crate) fn view(&self) -> Option<&'static str> {
        if let Way::View(name) = self.way { Some(name) } else { None }
    }

    /// Every step, and the table after each round.
    pub(crate) fn in_full(&self, subject: &Subject) -> Vec<Part> {
        self.steps(subject).excerpt(|phase| self.has(phase).then_some(true))
    }

    /// A round has only its table, and an edge that is followed only what it changes.
    pub(crate) fn by_rounds(&self, subject: &Subject) -> Vec<Part> {
        let steps = self.steps(subject);
        if steps.phases.iter().any(Phase::explores) {
            return vec![Part::Heading("Edge by edge".into()), Part::Points(steps.in_brief(|phase| self.has(phase)))];
        }
        let mut parts = steps.excerpt(|phase| self.has(phase).then_some(!phase.is_round));
        let has_rounds = steps.phases.iter().any(|phase| self.has(phase) && phase.is_round && phase.board.is_none());
        if has_rounds {
            parts.push(Part::prose(STAR));
        }
        parts
    }

    /// With no tables.
    pub(crate) fn in_brief(&self, subject: &Subject) -> Vec<Text> {
        self.steps(subject).in_brief(|phase| self.has(phase))
    }

    pub(crate) fn settings(&self, subject: &Subject) -> Settings {
        let super::Conventions { per_statement, undefined, entry_exit, separate_loops } = subject.conventions;
        let mut settings =
            Settings { steps: true, per_statement, undefined, entry_exit, separate_loops, ..Settings::default() };
        (self.settle)(subject, &mut settings);
        settings
    }

    fn has(&self, phase: &Phase) -> bool {
        self.phases.is_empty() || self.phases.iter().any(|start| phase.title.to_string().starts_with(start))
    }

    fn steps(&self, subject: &Subject) -> Steps {
        let view = match self.way {
            Way::View(name) => views::find(name).expect("a lab names a real view"),
            Way::Own(steps) => &View { make: Make::Routine(steps), ..views::TAC },
        };
        let sheet = view.sheets(&subject.program, &[subject.id], &self.settings(subject)).pop();
        sheet.and_then(|sheet| sheet.steps).unwrap_or_default()
    }
}
