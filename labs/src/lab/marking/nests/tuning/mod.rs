//! Fortran that is rewritten, by any route, to miss the cache less.
//!
//! 1. `reading` reads the answer, and holds it to the original's arrays and to a machine's worth of scalars.
//! 2. `runs` runs both on many sizes. The run whose misses are counted is one of those, so it cannot skip any work.
//! 3. `equiv` looks for a difference that takes particular data, and `reach` for one that takes a larger size.
//!
//! do10's own passes only set the target (`routes`).

mod reach;
mod reading;
mod routes;
mod runs;

use do10_ir::Program;
use do10_ir::run::cache::CacheCounts;
use do10_render::Line;
use itertools::Itertools;

pub(crate) use routes::Route;
pub(crate) use runs::misses;

use crate::equiv::{self, Obstacle, Rules, Verdict};
use crate::lab::marking::quiz::{Blank, Quiz};
use crate::lab::marking::report::Merit;
use crate::lab::marking::rewrite::{Goal, Measure, objection};
use crate::lab::marking::scheme::{self, Scheme};
use crate::lab::marking::{Feedback, Misconception, Sheet, Subject};
use reach::Comparisons;
use reading::{Answer, MOST_SCALARS};
use runs::{CACHE, MEASURED, SIZE, Trial};

/// The runs at many sizes do most of the work, so the checker need do less than usual.
const RULES: Rules = Rules { effort: 200_000, ..Rules::ANSWER };
/// The target is this many percent above do10's figure, so that it does not matter just where a tile starts.
const LEEWAY: u64 = 10;
/// A target must be at most this many percent of the original's figure.
const WORTHWHILE: u64 = 80;
/// Every kernel is about as much to write out again.
pub(crate) const WORK: usize = 20;

pub(crate) struct Tuning<'a> {
    pub id: &'static str,
    pub subject: &'a Subject,
    pub goals: &'a [Goal],
}

/// Whether it is a fragment of Fortran that can be run at any size, given only that.
pub(crate) fn is_kernel(subject: &Subject) -> bool {
    reading::is_fit(subject) && misses(&subject.program).is_some()
}

/// The target, unless do10's passes do the program too little good.
pub(crate) fn goals(subject: &Subject) -> Option<Vec<Goal>> {
    let (from, best) = (misses(&subject.program)?, subject.best_route()?.misses);
    let to = best + best * LEEWAY / 100;
    (100 * to <= WORTHWHILE * from).then(|| vec![Goal { measure: Measure::Misses, from, to }])
}

/// The share of the marks for so many misses. Each halving earns as much as the one before, or else the first
/// interchange would earn nearly all.
pub(crate) fn share(goal: &Goal, misses: u64) -> f64 {
    let halvings = |to: u64| (goal.from as f64 / to.max(1) as f64).log2();
    if misses <= goal.to { 1.0 } else { (halvings(misses) / halvings(goal.to)).max(0.0) }
}

impl Quiz for Tuning<'_> {
    fn detail(&self) -> String {
        let aim = self.goals.iter().map(|Goal { from, to, .. }| {
            format!(" For full marks, bring them from {from} to {to}. Short of that, each halving earns alike.")
        });
        format!(
            "Misses are counted with `{SIZE} = {MEASURED}`, in a cache of 32 lines of 32 bytes that evicts the least \
             recently used, as `do10 run --set {SIZE}={MEASURED} --cache {CACHE}` counts them.{}",
            aim.format("")
        )
    }

    fn format(&self) -> String {
        format!(
            "Edit the copy of the program. To earn anything, it must leave exactly the same values in the original's \
             arrays, for every `{SIZE}` and all data; keep their declarations; and have no routines. You may add up to \
             {MOST_SCALARS} scalars, and arrays, whose misses count too. Keep tiles and fixed bounds to 64 or less, so \
             that sizes past them can be tested."
        )
    }

    fn blank(&self) -> String {
        routes::free_form(self.subject)
    }

    fn key(&self) -> String {
        self.subject.best_route().map_or_else(|| self.blank(), |route| route.fortran.clone())
    }

    fn mistaken(&self, misconception: Misconception) -> Option<String> {
        routes::blindly_interchanged(self.subject).filter(|_| misconception == Misconception::InterchangedAnyway)
    }

    fn working(&self) -> Vec<String> {
        self.subject.best_route().map_or(Vec::new(), |route| route.working())
    }

    fn giveaway(&self, _: &Sheet) -> Option<String> {
        self.working().first().map(|step| format!("do10 starts like this. {step}"))
    }

    fn blanks(&self) -> Vec<Blank> {
        Vec::new()
    }

    fn work(&self) -> usize {
        WORK
    }

    fn mark(&self, sheet: &Sheet) -> Merit {
        let (heading, lines) = (sheet.heading(self.id), sheet.lines(self.id));
        let squeezed = |text: String| text.split_whitespace().collect::<String>();
        if lines.is_empty() {
            return Merit::unattempted(heading, "Not answered yet.");
        } else if squeezed(lines.iter().map(|line| &line.whole).join("")) == squeezed(self.blank()) {
            return Merit::unattempted(heading, "This is still the original program.");
        }
        let source = reading::in_place(lines);
        let original = reading::original(self.subject, &source);
        let checked = Answer::read(source, &original).and_then(|answer| self.check(&original, &answer));
        let mut merit = checked.map_or_else(Merit::nothing, |counts| self.progress(&counts));
        for each in &mut merit.feedback {
            each.line = each.line.or(heading);
        }
        merit
    }
}

impl Tuning<'_> {
    /// The answer's misses, or why it cannot stand for the original.
    fn check(&self, original: &Program, answer: &Answer) -> Result<CacheCounts, Vec<Feedback>> {
        let (mut trial, mut comparisons) = (Trial::new(original, answer), Comparisons::default());
        let mut counts = CacheCounts::default();
        for size in trial.sizes() {
            let found = trial.compare(size, &mut comparisons).map_err(|fault| self.with_name(&trial, fault))?;
            if size == MEASURED {
                counts = found;
            }
        }
        if comparisons.closing_in(&answer.program).is_some() {
            trial.compare(trial.largest, &mut comparisons).map_err(|fault| vec![fault])?;
        }
        if let Some(fault) = reach::untested(&comparisons, answer, original, trial.largest) {
            return Err(vec![fault]);
        }
        match equiv::check(original, &answer.program, RULES) {
            verdict if verdict.passes() => Ok(counts),
            // The checker's sizes are small, so it may never get to a second tile.
            Verdict::CouldNotTest(Obstacle::Unreached { .. } | Obstacle::OneSided { .. })
                if comparisons.are_settled() =>
            {
                Ok(counts)
            }
            verdict => Err(vec![objection(&verdict, &|span| answer.line(span), None)]),
        }
    }

    fn with_name(&self, trial: &Trial, fault: Feedback) -> Vec<Feedback> {
        let mistaken = routes::blindly_interchanged(self.subject).and_then(|text| reading::like(&text, trial.original));
        let is_named = mistaken.is_some_and(|mistaken| trial.answer_is_like(&mistaken));
        is_named.then(|| Feedback::naming(None, Misconception::InterchangedAnyway)).into_iter().chain([fault]).collect()
    }

    fn progress(&self, counts: &CacheCounts) -> Merit {
        let reached = counts.total().misses;
        let Some(goal @ Goal { from, to, .. }) = self.goals.first() else { return Merit::nothing(Vec::new()) };
        if reached <= *to {
            let feedback = vec![Feedback::new(None, format!("Misses: {reached}; that meets the target of {to}."))];
            return Merit { share: 1.0, attempted: true, feedback };
        }
        let each =
            counts.arrays.iter().map(|(name, it)| format!("`{name}` has {} in {} accesses", it.misses, it.accesses));
        let feedback = [
            "It behaved as the original does on every input tried, but there is more to do.".into(),
            format!("Misses: {reached}; the original has {from}, and the target is {to}."),
            format!("Of those, {}.", each.format(", ")),
        ];
        Merit {
            share: share(goal, reached),
            attempted: true,
            feedback: feedback.map(|it| Feedback::new(None, it)).into(),
        }
    }

    /// Nobody in an exam can count the misses, so the key says what each of do10's steps is worth.
    pub(crate) fn scheme(&self) -> Scheme {
        let mut marking = vec![
            "Any Fortran is right that leaves the same values for every size, and reuses its cache lines as well. One \
             that breaks a dependence, or regroups reals, earns nothing."
                .into(),
            "Otherwise share the points evenly among these steps, or others with the same effect.".into(),
        ];
        marking.extend(self.working());
        Scheme {
            directions: format!(
                "Take `{SIZE}` to be {MEASURED}, and the cache to have 32 lines of 32 bytes. Your loops must be right for \
                 every `{SIZE}`. You need not copy the declarations."
            ),
            answer: scheme::Answer::Program(self.key().lines().map(Line::plain).collect()),
            marking,
        }
    }
}
