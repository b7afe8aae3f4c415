//! The passes on loop nests, told as Fortran: the dependences, each step with its reason, and the trips in their new order.

use do10_ir::Span;
use do10_ir::nests::{Nest, NestAction, NestPass, NestStep, Node};
use do10_passes::Pass;
use itertools::Itertools;

use super::{Head, Story};
use crate::nests::{comparison, numbered, sentence, title};
use crate::slides::Unfit;
use crate::slides::layout::fortran;
use crate::slides::layout::panel::Panel;
use crate::slides::layout::reasons::Reason;
use crate::views::{dependences, spaces};
use crate::{Part, Style, Text};

/// A longer table of dependences is not shown unasked.
const MOST_DEPENDENCES: usize = 14;

/// A nest, as far as its story has been told.
struct Progress {
    source: Nest,
    now: Nest,
    changes: usize,
    /// The dependences of `now` have been on a slide.
    is_analysed: bool,
}

impl Story<'_> {
    /// Those that have something to say of this routine. `-O3` tries every loop, and tells only of what it changes.
    fn nest_steps<'p>(&self, pass: &'p NestPass) -> Vec<&'p NestStep> {
        let is_first = self.subject.routines.first() == Some(&self.routine);
        let is_own = |step: &&NestStep| if step.line == 0 { is_first } else { step.routine == self.routine };
        let own = pass.steps.iter().filter(is_own).collect_vec();
        let tells_refusals = pass.name != "nests" || self.subject.record.passes.is_empty();
        let is_told = |steps: &&[&NestStep]| tells_refusals || steps.iter().any(|step| step.changed().is_some());
        own.chunk_by(|a, b| a.nest == b.nest).filter(is_told).flatten().copied().collect()
    }

    pub(super) fn nest_passes(&mut self) -> Result<(), Unfit> {
        let (record, routine) = (&self.subject.record, self.routine);
        let Some(origin) = record.original.origin.as_ref().filter(|_| !record.nests.is_empty()) else { return Ok(()) };
        // An instructor's outline has its own lines for the facts.
        let is_analysed = self.caption.is_given || self.options.show.iter().any(|view| view.name == "deps");
        let sources = origin.nests().nests.into_iter().filter(|nest| nest.routine == routine);
        let mut nests = sources.map(|now| Progress { source: now.clone(), now, changes: 0, is_analysed }).collect_vec();
        for pass in &record.nests {
            let steps = self.nest_steps(pass);
            if steps.is_empty() && !record.passes.is_empty() || !self.wants(&title(pass).quoted()) {
                // What is not told has happened all the same.
                for [_, after] in pass.steps.iter().filter_map(NestStep::changed) {
                    for it in nests.iter_mut().filter(|it| it.now.span == after.span) {
                        it.now = after.clone();
                    }
                }
                continue;
            }
            if steps.is_empty() {
                let head = self.pass_head(&pass.name, ": nothing to do");
                self.beside_fortran(
                    head,
                    &[],
                    vec![Panel::account(vec!["No loop is of the kind that it works on.".into()])],
                );
            }
            for steps in steps.chunk_by(|a, b| a.nest == b.nest) {
                let has_nest = steps[0].nest != Span::default();
                match nests.iter_mut().find(|nest| has_nest && nest.source.span == steps[0].nest) {
                    Some(nest) => self.steps_on_nest(pass, steps, nest),
                    None => self.left_alone(pass, steps, None),
                }
                self.check_length()?;
            }
        }
        let has_parts = !self.caption.parts.is_empty();
        for nest in nests.iter().filter(|nest| nest.changes > 1 || has_parts && nest.now.is_changed) {
            if (has_parts || !self.caption.is_given) && self.wants("Result") {
                self.before_and_after(Head::new("The loops, first and last", ""), &nest.source, &nest.now, &[]);
            }
        }
        Ok(())
    }

    fn steps_on_nest(&mut self, pass: &NestPass, steps: &[&NestStep], nest: &mut Progress) {
        if !nest.is_analysed {
            self.relied_on(&nest.now, steps);
        }
        nest.is_analysed = true;
        // What a pass notes or refuses on the way leads up to its next change.
        for steps in steps.split_inclusive(|step| step.changed().is_some()) {
            let step = steps[steps.len() - 1];
            let Some([before, after]) = step.changed() else {
                self.left_alone(pass, steps, Some(&nest.now));
                continue;
            };
            let head = self.pass_head(step.pass, "");
            if self.options.questions {
                let question =
                    Head::new("Your turn", &format!("{}: what do the loops become, and why may they?", head.title));
                let (lines, lead) = (numbered(&before.lines()), std::mem::take(&mut self.caption.lead));
                self.beside_fortran(question, &lines, Vec::new());
                self.caption.lead = lead;
            }
            self.before_and_after(head.clone(), before, after, steps);
            self.new_order(&head, step, &nest.source, [before, after]);
            nest.now = after.clone();
            nest.changes += 1;
            nest.is_analysed = self.caption.is_given;
        }
    }

    /// The dependences of the loops that some steps are about.
    fn relied_on(&mut self, nest: &Nest, steps: &[&NestStep]) {
        let is_about = |top: &Node| top.all().iter().any(|node| steps.iter().any(|step| step.line == node.line));
        for found in dependences(nest, is_about).into_iter().filter(|it| it.table.rows.len() <= MOST_DEPENDENCES) {
            let title = if nest.is_changed { "The dependences now" } else { "The dependences" };
            let lead = "A direction has a sign for each loop round both ends: `<` if the sink is in a later trip than the \
                        source, `=` in the same one, and `>` in an earlier one.";
            let mut head = Head::new(title, if self.introduce("deps") { lead } else { "" });
            let mut parts = found.answer();
            if let Some(Part::Points(witnesses)) = parts.pop_if(|part| matches!(part, Part::Points(_))) {
                head.notes = witnesses;
            }
            self.beside_fortran(head, &found.lines, Panel::parts(&parts));
        }
    }

    /// With the pass's idea, the first time.
    fn pass_head(&mut self, name: &str, aside: &str) -> Head {
        let Some(pass) = Pass::named(name) else { return Head::new(name, "") };
        let mut head = Head { title: Text::from(pass.title).capitalised(), ..Head::default() };
        if !self.caption.title.is_empty() && self.subject.record.nests.iter().flat_map(|it| &it.steps).count() > 1 {
            head.title = Text::new().with(Style::Faint, format_args!(": {}", head.title));
        }
        head.title = head.title.with(Style::Faint, aside);
        if self.introduce(pass.name) {
            head.lead = Text::markup(pass.idea);
            head.notes.push(Text::from("This is the pass ").code(pass.name).prose("."));
        }
        head
    }

    /// Whether this is the first mention.
    fn introduce(&mut self, name: &'static str) -> bool {
        let is_first = !self.introduced.contains(&name);
        if is_first {
            self.introduced.push(name);
        }
        is_first
    }

    fn before_and_after(&mut self, head: Head, before: &Nest, after: &Nest, steps: &[&NestStep]) {
        let (mut head, comparison) = (self.opening(head), comparison(before, after));
        head.notes.extend(steps.iter().map(|step| sentence(step)));
        let reason = |step: &&NestStep| Reason {
            deed: Text::new(),
            rest: sentence(step),
            stmts: Vec::new(),
            aside: matches!(step.action, NestAction::Declined),
            is_explained: true,
        };
        let all = steps.iter().map(reason).collect_vec();
        // The last reason is that of the change. The others are in the notes too.
        for why in [&all[..], &all[all.len().saturating_sub(1)..]] {
            if let Some(body) = fortran::change(&comparison, why, self.area(&head)) {
                return self.add(&head, body);
            }
        }
        self.add_pages(&head, fortran::pages(&comparison, self.area(&head)));
        if !steps.is_empty() {
            let words = Panel::account(steps.iter().map(|step| sentence(step)).collect());
            self.beside_fortran(head.without_lead(), &[], vec![words]);
        }
    }

    /// The iteration spaces that a step changes.
    fn new_order(&mut self, head: &Head, step: &NestStep, source: &Nest, [before, after]: [&Nest; 2]) {
        // The other passes move statements, which a picture of trips does not show.
        if self.caption.is_given || !["interchange", "reverse", "skew", "tile", "jam"].contains(&step.pass) {
            return;
        }
        let head = Head { title: head.title.clone().with(Style::Faint, ": the trips"), ..Head::default() };
        for found in spaces(source, &[("Before", before), ("After", after)]).into_iter().flatten() {
            if found.differ() {
                self.spaces(&head, &found);
            }
        }
    }

    /// Refusals and findings that lead to no change, beside the nest if it could be examined.
    fn left_alone(&mut self, pass: &NestPass, steps: &[&NestStep], nest: Option<&Nest>) {
        let is_refusal = steps.iter().any(|step| matches!(step.action, NestAction::Declined));
        let head = self.pass_head(&pass.name, if is_refusal { ": what is refused" } else { ": no change" });
        let lines = nest.map(|nest| numbered(&nest.lines())).unwrap_or_default();
        let words = Panel::account(steps.iter().map(|step| sentence(step)).collect());
        self.beside_fortran(head, &lines, vec![words]);
    }
}
