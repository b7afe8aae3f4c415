//! What a deck says of a program, slide by slide: its code, what each pass did to it and why, and what that saved.

mod analysis;
mod facts;
mod figure;
mod flow;
mod fortran;
mod misses;
mod nests;
mod passes;
mod plates;
mod program;
mod reasons;
mod result;
mod source;
mod steps;
mod words;

use std::rc::Rc;

use do10_ir::{Program, Routine, RoutineId, RoutineKind};
use itertools::Itertools;

use figure::Caption;
pub(crate) use figure::figure;
pub use figure::{Figure, Shows};
pub use misses::Misses;
pub(crate) use words::{divider, words};

use super::layout::exhibit::{Companion, exhibit};
use super::layout::panel::Panel;
use super::layout::place;
use super::slide::Slide;
use super::{MOST_SLIDES, Options, Subject, Unfit};
use crate::picture::Picture;
use crate::picture::geometry::Rect;
use crate::picture::item::Item;
use crate::{Stage, Style, Text, counted, size, stages};

struct Story<'a> {
    subject: &'a Subject,
    options: &'a Options,
    pace: Pace,
    slides: &'a mut Vec<Slide>,
    /// The instructor's words, which are used up as they are said.
    caption: Caption,
    /// The titles of the parts that there were to choose from.
    offered: Vec<String>,
    /// The one being told of.
    routine: RoutineId,
    /// What is being told is of all the routines together, so titles name none.
    is_of_whole_run: bool,
    /// The passes whose idea has been given.
    introduced: Vec<&'static str>,
    shown: Vec<facts::Shown>,
}

/// How much of a view goes on one slide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pace {
    Answer,
    Rounds,
    Steps,
}

/// The words above a slide's body, and the notes that go with it.
#[derive(Clone, Default)]
struct Head {
    title: Text,
    lead: Text,
    /// The lead is the instructor's, so it is never shortened to make room.
    is_quoted: bool,
    /// What the bits stand for, which is needed on every slide that has some.
    key: Text,
    notes: Vec<Text>,
}

/// The whole story of each routine, after a cover.
pub(crate) fn tell(title: &str, subject: &Subject, options: &Options, pace: Pace) -> Result<Vec<Slide>, Unfit> {
    let has_tac = subject.has_tac(options);
    let stages = if has_tac { busy_stages(subject) } else { Vec::new() };
    let original = &subject.record.original;
    let last = last_program(subject, &stages);
    let mut slides = vec![cover(title, subject, options, &stages, &last)];
    let mut story = Story::new(subject, options, pace, &mut slides);
    for &routine in &subject.routines {
        story.turn_to(routine);
        if subject.is_translated {
            story.source();
        }
        let views = options.show.iter().copied().unique_by(|view| view.name);
        let (of_fortran, views): (Vec<_>, Vec<_>) = views.partition(|view| view.is_of_fortran());
        for view in of_fortran {
            story.analysis(view, &Program { nests: None, ..original.clone() })?;
        }
        story.nest_passes()?;
        if !has_tac {
            continue;
        }
        story.program();
        let own = story.own(&stages);
        let (waiting, ready): (Vec<_>, Vec<_>) = views.into_iter().partition(|view| story.must_wait(view, &own));
        for view in ready {
            story.analysis(view, original)?;
        }
        story.passes(&own, waiting)?;
        // An inlined routine's statements have moved, and are no saving. A clone has nothing to be compared with.
        if !own.is_empty() && [original, &last].iter().all(|it| it[routine].kind != RoutineKind::External) {
            story.final_graph(&last);
            story.savings(&last);
        }
        story.check_length()?;
    }
    story.misses()?;
    story.check_length()?;
    Ok(slides)
}

/// A bare graph has no statements either, but it can be drawn.
fn is_blank(routine: &Routine) -> bool {
    routine.len_with_hidden() == 0
}

fn busy_stages(subject: &Subject) -> Vec<Stage<'_>> {
    stages(&subject.record).filter(|stage| stage.number.is_some()).collect()
}

fn last_program(subject: &Subject, stages: &[Stage]) -> Rc<Program> {
    stages.last().map_or_else(|| Rc::new(subject.record.original.clone()), |stage| stage.after.clone())
}

fn cover(title: &str, subject: &Subject, options: &Options, stages: &[Stage], last: &Program) -> Slide {
    let busy = stages.iter().filter(|stage| stage.changed_routines().iter().any(|id| subject.routines.contains(id)));
    let on_nests = subject.record.nests.iter().flat_map(|pass| &pass.steps);
    let on_nests = on_nests.filter(|step| step.changed().is_some() && subject.routines.contains(&step.routine));
    let passes =
        on_nests.map(|step| step.pass).chain(busy.map(|stage| stage.pass.name.as_str())).unique().collect_vec();
    let [before, after] = [&subject.record.original, last].map(|program| size(program, &subject.routines));
    // The statements of a routine that was inlined elsewhere have not been saved.
    let has_left = subject.routines.iter().any(|&id| last[id].kind == RoutineKind::External)
        && subject.record.original.defined().any(|(id, _)| !subject.routines.contains(&id));
    let subtitle = match passes.len() {
        0 if !subject.has_tac(options) => "Its loops, as Fortran".into(),
        0 if before == 0 => "Its flow graph".into(),
        0 => format!("{}, block by block", counted(before, "statement")),
        _ if after < before && subject.record.original.nests.is_none() && !has_left && !last.is_machine_code() => {
            format!("From {before} statements to {after}, and the reason for every step")
        }
        1 => "One pass, and the reason for every step".into(),
        count => format!("{count} passes, and the reason for every step"),
    };
    let passes = Text::list(passes.iter().map(|name| Text::new().code(name)));
    let notes = (!passes.is_empty()).then(|| Text::from("The passes that find work are ").then(passes).prose("."));
    Slide { notes: notes.into_iter().collect(), ..Slide::cover(options.aspect, title, &subtitle.into()) }
}

impl Head {
    /// `backticks` in the lead mark code.
    fn new(title: &str, lead: &str) -> Head {
        Head { title: title.into(), lead: Text::markup(lead), ..Head::default() }
    }

    /// With all but the first sentence of the lead moved to the notes, if it has more.
    fn shorter(&self) -> Option<Head> {
        let lead = self.lead.first_sentence().filter(|_| !self.is_quoted)?.prose(" ").then(self.key.clone());
        let notes = [self.lead.clone()].into_iter().chain(self.notes.iter().cloned()).collect();
        Some(Head { lead, notes, ..self.clone() })
    }

    fn without_lead(&self) -> Head {
        Head { lead: self.key.clone(), is_quoted: false, ..self.clone() }
    }
}

impl<'a> Story<'a> {
    fn new(subject: &'a Subject, options: &'a Options, pace: Pace, slides: &'a mut Vec<Slide>) -> Story<'a> {
        let (caption, offered, is_of_whole_run, introduced, shown) = Default::default();
        let routine = RoutineId::from_u32(0);
        Story { subject, options, pace, slides, caption, offered, routine, is_of_whole_run, introduced, shown }
    }

    fn turn_to(&mut self, routine: RoutineId) {
        self.routine = routine;
        self.shown.clear();
    }

    fn original(&self) -> &'a Program {
        &self.subject.record.original
    }

    /// The stages that change this routine.
    fn own<'s, 'r>(&self, stages: &'s [Stage<'r>]) -> Vec<&'s Stage<'r>> {
        stages.iter().filter(|stage| stage.changed_routines().contains(&self.routine)).collect()
    }

    fn check_length(&self) -> Result<(), Unfit> {
        if self.slides.len() > MOST_SLIDES { Err(Unfit::Slides) } else { Ok(()) }
    }

    /// Whether the part with this title is to be shown.
    fn wants(&mut self, title: &str) -> bool {
        self.offered.push(title.into());
        self.caption.parts.is_empty() || self.caption.parts.iter().any(|part| title.contains(part))
    }

    /// The head with the instructor's lead in place of its own, if that has not been said yet.
    fn opening(&self, mut head: Head) -> Head {
        if !self.caption.lead.is_empty() {
            let own = std::mem::replace(&mut head.lead, self.caption.lead.clone().prose(" ").then(head.key.clone()));
            head.notes.splice(..0, Some(own).filter(|own| !own.is_empty()));
            head.is_quoted = true;
        }
        head
    }

    /// The room under this head.
    fn area(&self, head: &Head) -> Rect {
        Slide::new(self.options.aspect, &head.title, &head.lead).area(self.options.aspect)
    }

    fn add(&mut self, head: &Head, body: Vec<Item>) {
        self.add_part(head, body, 0, 1);
    }

    /// Adds slide `n`, counted from 0, of `count` that share a head.
    fn add_part(&mut self, head: &Head, body: Vec<Item>, n: usize, count: usize) {
        let mut title = head.title.clone();
        if !self.caption.title.is_empty() {
            // What is faint says which step or round this is.
            let place = title.runs.into_iter().filter(|run| run.style == Style::Faint).collect();
            title = self.caption.title.clone().then(Text { runs: place });
        }
        if self.subject.routines.len() > 1 && !self.is_of_whole_run {
            title = Text::new().code(&self.original()[self.routine].name).prose(": ").then(title);
        }
        if count > 1 {
            title = title.with(Style::Faint, format_args!("  ({} of {count})", n + 1));
        }
        if head.is_quoted {
            self.caption.lead = Text::new();
        }
        let notes = std::mem::take(&mut self.caption.notes).into_iter().chain(head.notes.iter().cloned()).collect();
        let scope = format!("{}/{}", self.subject.name, self.routine.as_u32());
        self.slides.push(Slide { body, notes, scope, ..Slide::new(self.options.aspect, &title, &head.lead) });
    }

    /// Adds a slide for each group of panels, and returns true, if all fit in one arrangement. A long lead is worth less
    /// than the code.
    fn exhibit(&mut self, head: &Head, code: &[Companion], groups: &[&[Panel]]) -> bool {
        let heads = [Some(head.clone()), head.shorter()].into_iter().flatten().collect_vec();
        let mut tries = code.chunks(1).cartesian_product(&heads);
        let found = tries.find_map(|(code, head)| Some((head, exhibit(code, groups, self.area(head))?)));
        let Some((head, bodies)) = found else { return false };
        for body in bodies {
            self.add(head, body);
        }
        true
    }

    fn add_pages(&mut self, head: &Head, pages: Vec<Picture>) {
        let (area, count) = (self.area(head), pages.len());
        for (n, page) in pages.into_iter().enumerate() {
            self.add_part(head, place(page, area), n, count);
        }
    }
}
