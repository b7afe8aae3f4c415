//! Questions whose answer is a program.
//!
//! It must be true three-address code, behave as the original does (`equiv`), and come nearer to each [`Goal`]. The
//! reference passes only set the targets: any way of reaching them is right.

mod measure;
mod mistakes;
mod objection;
mod reading;

use do10_ir::Program;
use do10_passes::Pipeline;
use do10_render::{SentenceKind, Style, Text, counted, stages};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use measure::Measure;
pub use reading::labelled;

use super::paper::{Blank, Quiz};
use super::report::Merit;
use super::{Ask, Feedback, Misconception, Sheet, Subject, samples};
use crate::equiv::{self, Rules};
use objection::objection;
use reading::Answer;

/// The unit tests mark thousands of programs, so unless they are optimised they try fewer inputs on each.
const RULES: Rules =
    if cfg!(all(test, debug_assertions)) { Rules { effort: 6_000, ..Rules::ANSWER } } else { Rules::ANSWER };

pub struct Recipe {
    /// The passes that make the key, or `-O1`. With none, the task is to translate the source.
    pub passes: &'static str,
    /// What the answer must reduce.
    pub measures: &'static [Measure],
    /// No run may compute more than the original's does.
    pub lengthens_no_path: bool,
}

/// A figure of the original, and what the reference passes made of it when the problem was set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    measure: Measure,
    from: u64,
    to: u64,
}

pub struct Rewrite<'a> {
    pub ask: &'static Ask,
    pub recipe: &'a Recipe,
    pub subject: &'a Subject,
    pub goals: &'a [Goal],
}

impl Recipe {
    pub const TRANSLATE: Recipe = Recipe::new("", &[]);

    pub const fn new(passes: &'static str, measures: &'static [Measure]) -> Recipe {
        Recipe { passes, measures, lengthens_no_path: false }
    }

    /// The targets for a program, unless it cannot be run or the passes do it no good.
    pub fn goals(&self, subject: &Subject) -> Option<Vec<Goal>> {
        let key = self.key(subject);
        let goals = self.measures.iter().map(|&measure| {
            let [from, to] = [&subject.program, &key].map(|program| measure.of(program, &subject.samples));
            Goal { measure, from, to }
        });
        let goals = goals.filter(|goal| goal.to < goal.from).collect_vec();
        (!subject.samples.is_empty() && (self.translates() || !goals.is_empty())).then_some(goals)
    }

    fn translates(&self) -> bool {
        self.passes.is_empty()
    }

    fn pipeline(&self) -> Pipeline {
        if self.passes == "-O1" {
            Pipeline::level(1)
        } else {
            Pipeline::parse(self.passes).expect("a lab names real passes")
        }
    }

    fn key(&self, subject: &Subject) -> Program {
        let mut key = subject.program.clone();
        self.pipeline().run(&mut key);
        key
    }
}

impl Quiz for Rewrite<'_> {
    fn detail(&self) -> String {
        let targets =
            self.goals.iter().map(|goal| format!("{} from {} to {}", goal.measure.noun(), goal.from, goal.to));
        let notes =
            self.goals.iter().filter_map(|goal| goal.measure.note()).unique().map(|note| format!(" {note}")).join("");
        if self.goals.is_empty() {
            notes
        } else {
            format!("For full marks, bring the {}.{notes}", targets.format(", and the "))
        }
    }

    fn format(&self) -> String {
        let how = match self.recipe.translates() {
            true => "Write three-address code with labels such as `top:`. It needs no declarations.",
            false => "Edit the copy of the program on the answer sheet; you may add labels, and names such as `t9`.",
        };
        format!("{how} It must print the same and leave the same results on every input.")
    }

    fn blank(&self) -> String {
        if self.recipe.translates() { "\n".into() } else { labelled(&self.subject.program) }
    }

    fn key(&self) -> String {
        labelled(&self.recipe.key(self.subject))
    }

    fn mistaken(&self, misconception: Misconception) -> Option<String> {
        let program =
            self.ask.traps.contains(&misconception).then(|| mistakes::example(self.subject, misconception))??;
        Some(labelled(&program))
    }

    fn working(&self) -> Vec<String> {
        let record = self.recipe.pipeline().record(&mut self.subject.program.clone());
        let sentences = stages(&record).flat_map(|stage| stage.sentences());
        let (changes, others): (Vec<_>, Vec<_>) = sentences.partition(|sentence| !sentence.changes.is_empty());
        let declined = others.into_iter().filter(|sentence| sentence.kind == SentenceKind::Declined);
        changes.into_iter().chain(declined).map(|sentence| markup(&sentence.text)).unique().collect()
    }

    fn giveaway(&self, _: &Sheet) -> Option<String> {
        match self.working().into_iter().next() {
            Some(step) => Some(format!("do10 starts like this. {step}")),
            None => Some(format!("do10 starts with `{}`.", self.key().lines().map(str::trim).take(3).join("`, `"))),
        }
    }

    fn blanks(&self) -> Vec<Blank> {
        Vec::new()
    }

    fn mark(&self, sheet: &Sheet) -> Merit {
        let heading = sheet.section(self.ask.id).map(|section| section.heading);
        let lines = sheet.lines(self.ask.id);
        if lines.is_empty() {
            return Merit::unattempted(heading, "Not answered yet.");
        }
        let answer = match Answer::read(lines, self.subject) {
            Ok(answer) => answer,
            Err(feedback) => return Merit::nothing(feedback),
        };
        if !self.recipe.translates() && labelled(&answer.written) == self.blank() {
            return Merit::unattempted(heading, "This is still the original program.");
        }
        let verdict = equiv::check(&self.subject.program, &answer.runnable, RULES);
        // An input on which it goes wrong says more than "could not test" does.
        let failed = verdict.difference().is_none().then(|| self.failed_sample(&answer)).flatten();
        let is_untested = failed.is_none() && verdict.untested().is_some();
        let failed = failed.map(|message| Feedback::new(heading, message));
        if let Some(fault) = failed.or_else(|| (!verdict.passes()).then(|| objection(&verdict, &answer, heading))) {
            let named =
                mistakes::behind(self.subject, if is_untested { &[] } else { self.ask.traps }, &answer.runnable);
            let named = named.into_iter().map(|named| Feedback::naming(heading, named));
            return Merit::nothing(named.chain([fault]).chain(answer.unassigned(self.subject)).collect());
        }
        match self.longer_run(&answer).filter(|_| self.recipe.lengthens_no_path) {
            Some(message) => Merit::nothing(vec![
                Feedback::naming(heading, Misconception::Speculated),
                Feedback::new(heading, message),
            ]),
            None => self.progress(&answer, heading),
        }
    }
}

impl Rewrite<'_> {
    /// The stored inputs are known to expose each trap. They also refuse an overflow that would cut a count short,
    /// which `equiv` excuses.
    fn failed_sample(&self, answer: &Answer) -> Option<String> {
        let is_counted = self.recipe.lengthens_no_path || self.goals.iter().any(|goal| goal.measure.is_of_runs());
        let samples = &self.subject.samples;
        let [before, after] = [&self.subject.program, &answer.runnable].map(|program| samples::runs(program, samples));
        let (sample, _, after) = itertools::izip!(samples, before, after)
            .find(|(_, before, after)| before.behaviour != after.behaviour && (is_counted || !after.overflows()))?;
        let what =
            if after.overflows() { "overflows, so it cannot be counted" } else { "does not do what the original does" };
        Some(format!("{} your program {what}.", samples::with(sample)))
    }

    fn longer_run(&self, answer: &Answer) -> Option<String> {
        let samples = &self.subject.samples;
        let [before, after] =
            [&self.subject.program, &answer.runnable].map(|program| measure::operations_run(program, samples));
        let (sample, before, after) =
            itertools::izip!(samples, before, after).find(|(_, before, after)| after > before)?;
        let (input, after) = (samples::with(sample), counted(after as usize, "operation"));
        Some(format!("{input} your program computes {after}, and the original only {before}."))
    }

    fn progress(&self, answer: &Answer, heading: Option<usize>) -> Merit {
        let (mut shares, mut feedback) = (Vec::new(), Vec::new());
        for &Goal { measure, from, to } in self.goals {
            let program = if measure.is_of_runs() { &answer.runnable } else { &answer.written };
            let (reached, noun) = (measure.of(program, &self.subject.samples), measure.noun());
            shares.push((from.saturating_sub(reached) as f64 / from.saturating_sub(to).max(1) as f64).min(1.0));
            let verdict = match reached.cmp(&to) {
                std::cmp::Ordering::Greater => format!("the original has {from}, and the target is {to}"),
                std::cmp::Ordering::Equal => "that is the target".into(),
                std::cmp::Ordering::Less => format!("that beats the target of {to}"),
            };
            feedback.push(Feedback::new(heading, format!("{}: {reached}; {verdict}.", Text::from(noun).capitalised())));
            let culprit = measure.culprit(program).filter(|_| reached > to);
            feedback.extend(culprit.map(|(span, message)| Feedback::new(answer.line(span), message)));
        }
        if shares.iter().any(|&share| share < 1.0) {
            let more = "It behaved as the original does on every input tried, but there is more to do.";
            feedback.insert(0, Feedback::new(heading, more));
        }
        let share = if shares.is_empty() { 1.0 } else { shares.iter().sum::<f64>() / shares.len() as f64 };
        Merit { share, attempted: true, feedback }
    }
}

fn markup(text: &Text) -> String {
    text.runs
        .iter()
        .map(|run| if run.style == Style::Code { format!("`{}`", run.text) } else { run.text.clone() })
        .collect()
}
