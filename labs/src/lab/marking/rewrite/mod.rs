//! Questions whose answer is a program.
//!
//! It must be true three-address code, behave as the original does (`equiv`), and come nearer to each [`Goal`]. The
//! reference passes only set the targets: any way of reaching them is right, short of deleting dead code where
//! other work is asked for.

mod measure;
mod mistakes;
mod objection;
mod reading;
mod renaming;
mod scheme;
mod unassigned;
mod working;

use do10_ir::Program;
use do10_ir::run::Cause;
use do10_passes::Pipeline;
use do10_render::Text;
use itertools::{Itertools, chain, izip};
use serde::{Deserialize, Serialize};

pub(crate) use measure::Measure;
pub(crate) use reading::labelled;

use super::quiz::{Blank, Quiz};
use super::report::Merit;
use super::{Feedback, Misconception, Sheet, Subject, Work, samples};
use crate::equiv::{self, Rules};
pub(crate) use objection::objection;
use reading::{Answer, MOST_STATEMENTS};
use unassigned::early_read;
use working::Working;

/// The unit tests mark thousands of programs, so unless they are optimised they try fewer inputs on each.
const RULES: Rules =
    if cfg!(all(test, debug_assertions)) { Rules { effort: 6_000, ..Rules::ANSWER } } else { Rules::ANSWER };

pub(crate) struct Recipe {
    /// The passes that make the key, or `-O1`. With none, the task is to translate the source.
    pub passes: &'static str,
    /// What the answer must reduce.
    pub measures: &'static [Measure],
    /// No run may compute more than the original's does.
    pub lengthens_no_path: bool,
    /// Any way to the target is right, so a generated program must offer no easier one.
    pub shortcuts: &'static [Shortcut],
}

/// Passes that, alone or together, lower a question's figures without the idea that it is about.
pub(crate) enum Shortcut {
    /// They do the easy part of the job, and may earn up to half of the marks.
    Part(&'static str),
    /// They do another job, and must find nothing to gain.
    Other(&'static str),
}

/// A figure of the original, and what the reference passes made of it when the problem was set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Goal {
    pub measure: Measure,
    pub(super) from: u64,
    pub(super) to: u64,
}

pub(crate) struct Rewrite<'a> {
    pub id: &'static str,
    /// The mistakes that the program is sure to expose.
    pub traps: &'static [Misconception],
    pub recipe: &'a Recipe,
    pub subject: &'a Subject,
    pub goals: &'a [Goal],
}

impl Recipe {
    pub(crate) const TRANSLATE: Recipe = Recipe::new("", &[]);

    pub(crate) const fn new(passes: &'static str, measures: &'static [Measure]) -> Recipe {
        Recipe { passes, measures, lengthens_no_path: false, shortcuts: &[] }
    }

    pub(crate) const fn not_by(self, shortcuts: &'static [Shortcut]) -> Recipe {
        Recipe { shortcuts, ..self }
    }

    /// The passes of the first shortcut that would earn more than it may.
    pub(crate) fn open_shortcut(&self, subject: &Subject, goals: &[Goal]) -> Option<&'static str> {
        for shortcut in self.shortcuts {
            let (passes, most) = match *shortcut {
                Shortcut::Part(passes) => (passes, 0.5),
                Shortcut::Other(passes) => (passes, 0.0),
            };
            // One pass may hide from the next what that would have found alone.
            for passes in passes.split(", ").chain([passes]).unique() {
                let program = Recipe::new(passes, &[]).key(subject);
                let shares = goals.iter().map(|goal| goal.way_come(goal.measure.of(&program, subject)).min(1.0));
                if shares.sum::<f64>() > most * goals.len() as f64 {
                    return Some(passes);
                }
            }
        }
        None
    }

    /// The targets for a program, unless it cannot be run or the passes do it no good.
    pub(crate) fn goals(&self, subject: &Subject) -> Option<Vec<Goal>> {
        let mut goals = self.figures(subject);
        goals.retain(|goal| goal.to < goal.from);
        (!subject.samples.is_empty() && (self.translates() || !goals.is_empty())).then_some(goals)
    }

    /// What the passes make of each figure, for better or worse.
    pub(crate) fn figures(&self, subject: &Subject) -> Vec<Goal> {
        let key = self.key(subject);
        let goal = |&measure: &Measure| {
            let [from, to] = [&subject.program, &key].map(|program| measure.of(program, subject));
            Goal { measure, from, to }
        };
        self.measures.iter().map(goal).collect()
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

impl Goal {
    /// The share of the way from the original's figure to the target.
    fn way_come(&self, reached: u64) -> f64 {
        self.from.saturating_sub(reached) as f64 / self.from.saturating_sub(self.to).max(1) as f64
    }
}

impl Quiz for Rewrite<'_> {
    fn detail(&self) -> String {
        let targets =
            self.goals.iter().map(|goal| format!("{} from {} to {}", goal.measure.noun(), goal.from, goal.to));
        let aim = format!("For full marks, bring the {}.", targets.format(", and the "));
        let notes = self.goals.iter().flat_map(|goal| goal.measure.notes()).unique().map(|&note| note.to_owned());
        let ban = self.bans_new_tests().then(|| "No run may execute more conditional jumps than before.".into());
        let dead = self.goals.iter().any(|goal| self.dead_code_kept(goal.measure) > 0);
        let dead = dead.then(|| "Dead code still counts if you delete it.".into());
        let names = if self.goals.iter().any(|goal| goal.measure == Measure::Names) {
            renaming::assumptions(&self.subject.program, &self.recipe.key(self.subject))
        } else {
            Vec::new()
        };
        if self.goals.is_empty() { String::new() } else { chain!([aim], names, notes, dead, ban).join(" ") }
    }

    fn format(&self) -> String {
        let how = if self.recipe.translates() {
            "Write three-address code with labels such as `top:`. It needs no declarations."
        } else {
            "Edit the copy of the program; you may add labels, and names such as `t9`."
        };
        format!(
            "{how} To earn anything, it must print the same and leave the same results on every input; have only names \
             and constants as operands (so no `print a + b`); add no arrays, addresses, storage or routines; and have \
             at most {MOST_STATEMENTS} statements."
        )
    }

    fn blank(&self) -> String {
        if self.recipe.translates() { "\n".into() } else { labelled(&self.subject.program) }
    }

    fn key(&self) -> String {
        labelled(&self.recipe.key(self.subject))
    }

    fn mistaken(&self, misconception: Misconception) -> Option<String> {
        let program = self.traps.contains(&misconception).then(|| mistakes::example(self.subject, misconception))??;
        Some(labelled(&program))
    }

    fn working(&self) -> Vec<String> {
        let Working { changes, refusals } = self.steps();
        chain(changes, refusals).unique().collect()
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

    /// Each line that the key adds or deletes is like a cell with one member. Labels and temporaries do not tell lines apart.
    fn work(&self) -> usize {
        let lines = |text: String| {
            let lines = text.lines().map(|line| line.replace(|c: char| c.is_ascii_digit(), ""));
            lines.filter(|line| line.starts_with(' ')).counts()
        };
        let (before, after) = (lines(self.blank()), lines(self.key()));
        let changed = |line| before.get(line).unwrap_or(&0).abs_diff(*after.get(line).unwrap_or(&0));
        2 * before.keys().chain(after.keys()).unique().map(changed).sum::<usize>()
    }

    fn mark(&self, sheet: &Sheet) -> Merit {
        let heading = sheet.heading(self.id);
        let lines = sheet.lines(self.id);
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
        if let Some(feedback) = self.misbehaviour(&answer, heading).or_else(|| self.added_work(&answer, heading)) {
            return Merit::nothing(feedback);
        }
        self.progress(&answer, heading)
    }
}

impl Rewrite<'_> {
    fn steps(&self) -> Working {
        Working::of(&self.recipe.pipeline().record(&mut self.subject.program.clone()))
    }

    /// Why the answer cannot stand for the original.
    fn misbehaviour(&self, answer: &Answer, heading: Option<usize>) -> Option<Vec<Feedback>> {
        let verdict = equiv::check(&self.subject.program, &answer.runnable, RULES);
        // An input on which it goes wrong says more than "could not test" does.
        let failed = verdict.difference().is_none().then(|| self.failed_sample(answer)).flatten();
        let is_untested = failed.is_none() && verdict.untested().is_some();
        let failed = failed.map(|message| Feedback::new(heading, message));
        let fault =
            failed.or_else(|| (!verdict.passes()).then(|| objection(&verdict, &|span| answer.line(span), heading)))?;
        let named = mistakes::behind(self.subject, if is_untested { &[] } else { self.traps }, &answer.runnable);
        let named = named.into_iter().map(|named| Feedback::naming(heading, named));
        Some(named.chain([fault]).chain(early_read(answer, self.subject)).collect())
    }

    /// The stored inputs are known to expose each trap, and a run that goes wrong cannot be counted.
    fn failed_sample(&self, answer: &Answer) -> Option<String> {
        let counted = self.goals.iter().flat_map(|goal| goal.measure.samples(self.subject));
        let samples = self.subject.samples.iter().chain(counted).unique().cloned().collect_vec();
        let [before, after] = [&self.subject.program, &answer.runnable].map(|program| samples::runs(program, &samples));
        let (sample, before, after) =
            izip!(&samples, before, after).find(|(_, before, after)| before.behaviour != after.behaviour)?;
        let what = match after.behaviour.1 {
            Err(Cause::StepLimit) => {
                format!(
                    "is still running after {} statements, and the original ends after {}",
                    after.executed, before.executed
                )
            }
            _ => "does not do what the original does".into(),
        };
        Some(format!("{} your program {what}.", samples::with(sample)))
    }

    fn bans_new_tests(&self) -> bool {
        self.goals.iter().any(|goal| goal.measure.can_be_gamed_by_tests())
    }

    /// Why the answer earns nothing, if some run does more than it may of some kind of work.
    fn added_work(&self, answer: &Answer, heading: Option<usize>) -> Option<Vec<Feedback>> {
        let Subject { program, samples, .. } = self.subject;
        let mut capped = chain!(
            self.recipe.lengthens_no_path.then_some(Work::Operations),
            self.bans_new_tests().then_some(Work::Tests)
        );
        let (work, excess) = capped.find_map(|work| Some((work, work.excess(program, &answer.runnable, samples)?)))?;
        // Where every run is longer, something was added, and not moved onto a path that had no need of it.
        let is_longer = |sample| work.excess(program, &answer.runnable, std::slice::from_ref(sample)).is_some();
        let is_gamble = work == Work::Operations && !samples.iter().all(is_longer);
        let named = is_gamble.then(|| Feedback::naming(heading, Misconception::Speculated));
        let excess = Feedback::new(heading, format!("{excess} In this question, no run may execute more of those."));
        Some(named.into_iter().chain([excess]).collect())
    }

    /// How much of a figure is the original's dead code, in a question that does not ask for that to go.
    fn dead_code_kept(&self, measure: Measure) -> u64 {
        use Measure::{Loads, LongOperations, Operations, OperationsRun};
        if self.recipe.passes.contains("dce") || !matches!(measure, Operations | OperationsRun | LongOperations | Loads)
        {
            return 0;
        }
        match measure.of_dead_code(&self.subject.program, self.subject) {
            0 => 0,
            // The work that is asked for may itself remove some of it, or find it a use.
            dead => dead.min(measure.of_dead_code(&self.recipe.key(self.subject), self.subject)),
        }
    }

    fn progress(&self, answer: &Answer, heading: Option<usize>) -> Merit {
        let (mut shares, mut feedback) = (Vec::new(), Vec::new());
        for goal @ &Goal { measure, from, to } in self.goals {
            // Outside SSA form, `n_0` is a copy of `n` like any other.
            let program = if measure == Measure::NotSingle { &answer.written } else { &answer.runnable };
            let deleted = match self.dead_code_kept(measure) {
                0 => 0,
                kept => kept.saturating_sub(measure.of_dead_code(program, self.subject)),
            };
            let (reached, noun) = (measure.of(program, self.subject) + deleted, measure.noun());
            let is_met = reached <= to + measure.leeway(self.subject).min(from.saturating_sub(to) / 4);
            shares.push(if is_met { 1.0 } else { goal.way_come(reached) });
            let verdict = match reached.cmp(&to) {
                std::cmp::Ordering::Greater if is_met => format!("that is near enough to the target of {to}"),
                std::cmp::Ordering::Greater => format!("the original has {from}, and the target is {to}"),
                std::cmp::Ordering::Equal => "that is the target".into(),
                std::cmp::Ordering::Less => format!("that beats the target of {to}"),
            };
            feedback.push(Feedback::new(heading, format!("{}: {reached}; {verdict}.", Text::from(noun).capitalised())));
            if deleted > 0 {
                let message = format!("That includes {deleted} for dead code, since deleting it is not what is asked.");
                feedback.push(Feedback::new(heading, message));
            }
            let culprit = (!is_met).then(|| measure.culprit(program, self.subject)).flatten();
            feedback.extend(culprit.map(|(span, message)| Feedback::new(answer.line(span).or(heading), message)));
        }
        if shares.iter().any(|&share| share < 1.0) {
            let more = "It behaved as the original does on every input tried, but there is more to do.";
            feedback.insert(0, Feedback::new(heading, more));
        }
        let share = if shares.is_empty() { 1.0 } else { shares.iter().sum::<f64>() / shares.len() as f64 };
        Merit { share, attempted: true, feedback }
    }
}
