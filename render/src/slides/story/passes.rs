//! A pass: its idea and the facts that it relies on, then what it changed, with the reasons.

use do10_ir::Program;
use do10_passes::Pass;
use itertools::Itertools;

use super::reasons::{Told, examples, in_brief, in_full, wordings};
use super::{Head, Story, analysis};
use crate::picture::geometry::Rect;
use crate::picture::item::Item;
use crate::slides::layout::change::{Change, Ground};
use crate::slides::layout::listing::Listing;
use crate::slides::layout::reasons::Reason;
use crate::slides::{MOST_SLIDES, Unfit};
use crate::views::{self, View};
use crate::{Comparison, Graph, Mark, Row, SentenceKind, Stage, Style, Text, counted, lines};

/// A larger graph is shown only near the change.
const MOST_NODES_WHOLE: usize = 26;

/// The most slides that a pass's reasons are spread over, unless a picture of the outcome does not fit.
const MOST_PAGES: usize = 2;

/// A slide's body, and the notes that belong to it.
type Page = (Vec<Item>, Vec<Text>);

impl Story<'_> {
    /// The stages are those that change this routine. Each of the `waiting` views is shown just before its pass.
    pub(super) fn passes(&mut self, stages: &[&Stage], mut waiting: Vec<&View>) -> Result<(), Unfit> {
        let is_repeat = |n: usize| stages[..n].iter().any(|earlier| earlier.pass.name == stages[n].pass.name);
        let wanted = (0..stages.len()).filter(|&n| self.wants(&stages[n].title().quoted())).collect_vec();
        let is_brief = |n: usize| is_repeat(n) && !self.options.steps;
        let runs = wanted.chunk_by(|&a, &b| a + 1 == b && is_brief(a) && is_brief(b)).collect_vec();
        for run in runs {
            let (first, last) = (run[0], run[run.len() - 1]);
            for view in waiting.extract_if(.., |view| analysis::is_of(view, stages[first])).collect_vec() {
                self.analysis_with(view, &stages[first].before, self.settings_for(view, stages[first]))?;
            }
            if first < last {
                self.repeats(&stages[first..=last]);
            } else {
                self.pass(stages[first], is_repeat(first), wanted.len() > 1)?;
            }
            self.check_length()?;
        }
        Ok(())
    }

    fn pass(&mut self, stage: &Stage, is_repeat: bool, is_one_of_several: bool) -> Result<(), Unfit> {
        let pass = pass_of(stage);
        let name = Text::from(pass.title).capitalised();
        let mut head = Head { title: name.clone(), ..Head::default() };
        if is_one_of_several && !self.caption.title.is_empty() {
            head.title = Text::new().with(Style::Faint, format_args!(": {name}"));
        }
        if is_repeat {
            head.title = head.title.with(Style::Faint, ", again");
        }
        let told = self.told(stage);

        let mut facts_shown = false;
        if !self.introduced.contains(&pass.name) {
            self.introduced.push(pass.name);
            head.lead = Text::markup(pass.idea);
            head.notes.push(Text::from("This is the pass ").code(&stage.pass.name).prose("."));
            head.notes.extend(stage.why_added());
            // An instructor's outline has its own lines for the facts.
            for view in pass
                .relies_on
                .iter()
                .filter(|_| !self.caption.is_given)
                .filter_map(|name| views::find(name))
                .collect_vec()
            {
                if view.passes().is_empty() {
                    let start = self.slides.len();
                    self.facts(&mut head, view, stage, &told);
                    facts_shown |= self.slides.len() > start;
                } else {
                    self.algorithm(view, stage)?;
                }
            }
        }
        let question = format!("{name}: which statements change, and why may they?");
        self.ask_about(&question, &stage.before, &Listing::of(lines(&stage.before, self.routine)));

        let change = Change::new(stage.comparison(self.routine), stage.graphs(self.routine));
        if facts_shown || head.lead.is_empty() {
            head.lead = tally(&change.comparison);
            head.notes.clear();
        }
        if !self.options.steps {
            self.explain(&self.opening(head), &change, pass.is_local, &told, !is_repeat);
            return Ok(());
        }
        let frames = stage.frames(self.routine).take(MOST_SLIDES + 1).collect_vec();
        let mut start = 0;
        for (n, frame) in frames.iter().enumerate() {
            let mut head = self.opening(head.clone());
            if frames.len() > 1 {
                head.title = head.title.with(Style::Faint, format_args!(": step {} of {}", n + 1, frames.len()));
            }
            // What the pass noted since its last edit leads up to this one.
            let end = if n + 1 == frames.len() { usize::MAX } else { frame.steps.end };
            let own = told.iter().filter(|(step, _)| (start..end).contains(step)).cloned().collect_vec();
            let change = Change::new(frame.comparison.clone(), frame.graphs());
            self.explain(&head, &change, pass.is_local, &own, false);
            start = end;
            self.check_length()?;
        }
        Ok(())
    }

    /// Passes that have been explained, and that run one after another, share a slide.
    fn repeats(&mut self, stages: &[&Stage]) {
        let (before, after) = (&stages[0].before, &stages[stages.len() - 1].after);
        let comparison =
            Comparison::new(before, after, self.routine, stages.iter().flat_map(|stage| &stage.pass.steps));
        let graphs = crate::stage::marked_graphs(&comparison, [&before[self.routine], &after[self.routine]]);
        let change = Change::new(comparison, graphs);
        let head = self.opening(Head { lead: tally(&change.comparison), ..Head::new("Earlier passes find more", "") });

        let told = stages.iter().map(|stage| (pass_of(stage).title, self.told(stage))).collect_vec();
        let mut briefs = Vec::new();
        for title in told.iter().map(|(title, _)| title).unique() {
            let own = told.iter().filter(|(other, _)| other == title).flat_map(|(_, told)| told);
            let edits = own
                .map(|(_, told)| &told.sentence)
                .filter(|sentence| sentence.kind == SentenceKind::Edit)
                .collect_vec();
            let in_full = edits.iter().map(|sentence| sentence.text.clone()).collect_vec();
            briefs.push((in_brief(title, &edits, |id| change.has(id)), in_full));
        }
        let pager = Pager { change: &change, area: self.area(&head), is_local: false, asides: Vec::new() };
        let pages = pager.pages(
            &briefs,
            &|briefs| vec![briefs.iter().map(|(brief, _)| brief.clone()).collect()],
            &|(_, in_full)| in_full.clone(),
        );
        self.add_changes(&head, &change, pages);
    }

    /// The code as it stands, and why it was left so.
    pub(super) fn refusals(&mut self, program: &Program, told: &[(usize, Told)]) {
        let comparison = Comparison::new(program, program, self.routine, []);
        let graph = Graph::flow(program, self.routine);
        let change = Change::new(comparison, [graph.clone(), graph]);
        let head = self.opening(Head::new("Nothing changes", ""));
        let reasons = told.iter().map(|(_, told)| Reason { aside: false, ..in_full(&told.sentence) }).collect_vec();
        let pager = Pager { change: &change, area: self.area(&head), is_local: false, asides: Vec::new() };
        let pages = pager.pages(&reasons, &|reasons| vec![reasons.to_vec()], &|_| Vec::new());
        self.add_changes(&head, &change, pages);
    }

    /// This routine's steps, each with its index, and none told twice.
    pub(super) fn told(&self, stage: &Stage) -> Vec<(usize, Told)> {
        let steps = stage.pass.steps.iter().zip(stage.sentences()).enumerate();
        let own = steps.filter(|(_, (step, _))| step.routine == self.routine);
        let told = own.map(|(n, (step, sentence))| (n, Told { rule: step.reason.rule, sentence }));
        told.unique_by(|(_, told)| told.sentence.text.to_string()).collect()
    }

    /// Things left alone are on the slide only if `has_asides`, and always in the notes.
    fn explain(&mut self, head: &Head, change: &Change, is_local: bool, told: &[(usize, Told)], has_asides: bool) {
        let (declined, done): (Vec<Told>, Vec<Told>) =
            told.iter().map(|(_, told)| told.clone()).partition(|told| told.sentence.kind == SentenceKind::Declined);
        let asides = declined.iter().filter(|_| has_asides).map(|told| in_full(&told.sentence)).collect();
        let pager = Pager { change, area: self.area(head), is_local, asides };
        let mut pages = pager.pages(&done, &|told| wordings(told).collect(), &|told| vec![told.sentence.text.clone()]);
        // A pass that changes nearly everything is better shown by examples, and then as a whole.
        if pages.len() > MOST_PAGES
            && !is_local
            && let Some(outcome) = change.outcome(pager.area)
        {
            let notes = done.iter().map(|told| told.sentence.text.clone()).collect();
            pages = pager.pages(&examples(&done), &|reasons| vec![reasons.to_vec()], &|_| Vec::new());
            pages.push((outcome, notes));
        }
        if let Some((_, notes)) = pages.last_mut() {
            notes.extend(declined.into_iter().map(|told| told.sentence.text));
        }
        self.add_changes(head, change, pages);
    }

    fn add_changes(&mut self, head: &Head, change: &Change, pages: Vec<Page>) {
        let count = pages.len();
        for (n, (mut body, notes)) in pages.into_iter().enumerate() {
            body.extend(change.legend(self.options.aspect.legend_corner()));
            self.add_part(&Head { notes: [head.notes.clone(), notes].concat(), ..head.clone() }, body, n, count);
        }
    }
}

/// Shares a change's reasons out among as few slides as will show each beside all that it cites.
struct Pager<'c> {
    change: &'c Change,
    area: Rect,
    is_local: bool,
    asides: Vec<Reason>,
}

impl Pager<'_> {
    /// `word` gives the ways to word some of the points, from the best.
    fn pages<P>(
        &self,
        points: &[P],
        word: &dyn Fn(&[P]) -> Vec<Vec<Reason>>,
        note: &dyn Fn(&P) -> Vec<Text>,
    ) -> Vec<Page> {
        let mut wordings = word(points);
        // A statement may have come and gone within the pass.
        for reason in wordings.iter_mut().flatten() {
            reason.stmts.retain(|&id| self.change.has(id));
        }
        let on = |ground| wordings.iter().find_map(|why| self.change.slides(ground, why, &self.asides, self.area));
        let is_same = self.change.comparison.rows.iter().all(Row::is_same);
        let usual = match self.change.nodes() {
            // Entry and Exit are nodes too.
            nodes if !is_same && (self.is_local || nodes <= 3) => Ground::Listing,
            nodes if nodes <= MOST_NODES_WHOLE => Ground::Graph,
            _ => Ground::PartOfGraph,
        };
        let bodies = match on(usual) {
            Some(bodies) => bodies,
            None if points.len() > 1 => {
                let (first, second) = points.split_at(points.len().div_ceil(2));
                return [self.pages(first, word, note), self.pages(second, word, note)].concat();
            }
            None => {
                let others = [Ground::PartOfGraph, Ground::Listing].into_iter().filter(|_| usual != Ground::Listing);
                let pieces = || wordings[0].first().map(|why| self.change.pieces(why, self.area)).unwrap_or_default();
                others.filter(|&other| other != usual).find_map(on).unwrap_or_else(pieces)
            }
        };
        bodies.into_iter().map(|body| (body, points.iter().flat_map(note).collect())).collect()
    }
}

pub(super) fn pass_of(stage: &Stage) -> &'static Pass {
    Pass::named(&stage.pass.name).expect("a record names real passes")
}

/// "2 statements changed and 1 removed."
fn tally(comparison: &Comparison) -> Text {
    let counts =
        Mark::CHANGES.into_iter().map(|mark| (comparison.count(mark), mark.name())).filter(|&(count, _)| count > 0);
    let counts = counts.enumerate().map(|(n, (count, name))| match n {
        0 => format!("{} {name}", counted(count, "statement")).into(),
        _ => format!("{count} {name}").into(),
    });
    Some(Text::list(counts)).filter(|list| !list.is_empty()).map(|list| list.prose(".")).unwrap_or_default()
}
