//! The question whose answer is an analysis, in do10's notation, that proves a claim about what programs print.
//!
//! The stored program is the whole of the task. Its first line has the claim, its constants show which sorts of number
//! matter, and its statements show the steps of reasoning that an answer must be able to take.
//!
//! | An answer must be | Which is checked in |
//! |---|---|
//! | Sound: every rule is true to the meanings of its values | `soundness` |
//! | Precise: it proves the claim of other programs that need only those steps | `programs`, and here |

mod claim;
mod meanings;
mod model;
mod programs;
mod soundness;
mod trial;

use do10_ir::dataflow::spec::{Domain, Spec};
use do10_ir::{BinaryOp, Span};
use do10_lang::{Source, notation};
use do10_passes::analysis::own::{self, NotMonotone, Refusal};
use do10_render::listing::listing;
use itertools::Itertools;

use super::puzzle::{Puzzle, Verdict};
use super::sheet::Line;
use super::{Feedback, Misconception, Subject};
use crate::generate::dice::Dice;
use crate::generate::shrink;
use claim::Claim;
use meanings::{LARGEST, Meanings};
use model::{Model, Step};
use trial::Trial;

/// The most that a sound analysis earns if it misses anything.
const MOST_IF_IMPRECISE: f64 = 0.8;
/// More sorts of number than this are in none of the lab's programs.
const MOST_SORTS: usize = 3;

const FORMAT: &str =
    "Write it in do10's notation, with a meaning for each value. `top` and `bottom` will do for ⊤ and ⊥.";

struct Task {
    model: Model,
    steps: Vec<Step>,
    /// The program that is shown.
    text: String,
    constants: Vec<i64>,
}

/// A program for a claim such as `n % 8 == 3`. Given a number of steps, it has a third sort of number.
pub(crate) fn program_for(claim: &str, steps: Option<usize>, dice: &mut Dice) -> Option<String> {
    let claim = Claim::read(claim)?;
    let subject = trial::program(&programs::shown(claim, steps, dice)?)?;
    Some(claim.as_comment() + &listing(&subject.program))
}

/// Whether a program has a claim, which the key proves.
pub(crate) fn is_task(subject: &Subject) -> bool {
    Task::of(subject).is_some()
}

pub(crate) fn puzzle(subject: &Subject) -> Puzzle<'_> {
    let task = Task::of(subject).expect("the program was checked to be a task");
    let (claim, key) = (task.model.claim, task.model.lines(BinaryOp::Sub));
    let mistakes = [
        (Misconception::MinusAsPlus, task.model.lines(BinaryOp::Add)),
        (Misconception::ClaimAlone, Model::new(claim, &[]).lines(BinaryOp::Sub)),
    ];
    let remark = match claim {
        Claim::Remainder { modulus, remainder } => {
            format!(" A negative number counts too, such as {}.", remainder - modulus)
        }
        Claim::AtLeast(_) => String::new(),
    };
    let steps = task.steps.iter().map(|&step| task.model.describe(step)).join("; ");
    Puzzle {
        id: "",
        is_worth_asking: true,
        detail: format!("Here the claim is `{claim}`.{remark}"),
        format: FORMAT,
        blank: vec![model::DOMAIN.into()],
        mistakes: mistakes.into_iter().filter(|(_, lines)| *lines != key).collect(),
        key,
        working: vec![
            format!("Between ⊥ and ⊤, it is enough to have {}.", task.model.describe_values()),
            format!("The program needs to know that {steps}."),
            "What a table leaves out is ⊥, which is always sound.".into(),
        ],
        marking: format!(
            "Any lattice and any rules are right, if each rule is true and monotone, and they show that {steps}. A false \
             rule earns nothing. True ones that miss some of that earn up to four fifths."
        ),
        judge: Box::new(move |lines| {
            task.judge(lines).unwrap_or_else(|faults| Verdict { faults, ..Verdict::default() })
        }),
    }
}

impl Task {
    fn of(subject: &Subject) -> Option<Task> {
        let (claim, mut constants) = (Claim::of_program(&subject.text)?, Vec::new());
        for instr in subject.routine().instrs() {
            instr.each_operand(|operand| constants.extend(operand.int()));
        }
        if let Claim::Remainder { modulus, remainder } = claim
            && constants.iter().map(|it| it.rem_euclid(modulus)).chain([remainder]).unique().count() > MOST_SORTS
        {
            return None;
        }
        let model = Model::new(claim, &constants);
        let trial = Trial::new(&model.spec(), Subject::of(subject.program.clone())).ok()?;
        let (steps, text) = (model.steps_in(&trial), subject.text.clone());
        is_proved_by_key(&model, &trial).then_some(Task { model, steps, text, constants })
    }

    /// An error earns nothing.
    fn judge(&self, lines: &[Line]) -> Result<Verdict, Vec<Feedback>> {
        let answer = Answer::read(lines)?;
        let (spec, map, claim) = (&answer.spec, trial::map(&answer.spec), self.model.claim);
        own::check_rules(spec).map_err(|fault| answer.not_monotone(fault))?;
        let meanings = Meanings::of(map, claim).ok_or_else(|| {
            let why = format!("This cannot be marked. Compare only with numbers from -{LARGEST} to {LARGEST}");
            vec![Feedback::new(
                None,
                format!("{why}, and use moduli that, like the claim's, all divide one number up to {LARGEST}."),
            )]
        })?;
        answer.check_sound(&meanings)?;

        let (programs, mut missed) = (self.programs(), Vec::new());
        for text in &programs {
            let subject = trial::program(text).expect("the lab wrote it");
            match Trial::new(spec, subject) {
                Ok(trial) if trial.printed().iter().all(|&value| meanings.proves(value, claim)) => {}
                Ok(_) => missed.push(text),
                Err(Refusal::NotMonotone(fault)) => return Err(answer.not_monotone(fault)),
                Err(other) => unreachable!("a lab's programs are small, and yet {other}"),
            }
        }
        let Some(first) = missed.first() else { return Ok(Verdict { share: 1.0, ..Verdict::default() }) };
        let (proved, all) = (programs.len() - missed.len(), programs.len());
        let example = self.smallest_missed(spec, &meanings, first).annotated(map);
        let words = format!(
            "The analysis is sound, but it proves the claim of only {proved} of {all} programs. Here is a small one that \
             it misses, with the values that it finds:{example}"
        );
        let lacks_a_sort = self.constants.iter().any(|&constant| map.value_of(constant) == map.lattice.bottom());
        let has_the_claim = map.meanings.iter().any(|&(value, _)| meanings.proves(value, claim));
        let named = (lacks_a_sort && has_the_claim).then(|| Feedback::naming(None, Misconception::ClaimAlone));
        let wasted = map.meanings.iter().find(|&&(value, _)| value == map.lattice.bottom()).map(|&(value, _)| {
            let name = map.lattice.name(value);
            Feedback::new(
                None,
                format!("`{name}` is the lowest value, so it is ⊥ and stands for any number. Put `bottom` below it."),
            )
        });
        let faults = named.into_iter().chain(wasted).chain([Feedback::new(None, words)]).collect();
        Ok(Verdict { share: MOST_IF_IMPRECISE * proved as f64 / all as f64, faults, notes: answer.warnings })
    }

    /// The unseen ones, which are the same at every marking, and then the one that is shown.
    fn programs(&self) -> Vec<String> {
        let seed = self
            .text
            .bytes()
            .filter(u8::is_ascii_digit)
            .fold(0_u64, |seed, digit| seed.wrapping_mul(31).wrapping_add(digit.into()));
        let mut programs = programs::unseen(&self.model, &self.steps, &mut Dice::new(seed));
        programs.push(self.text.clone());
        programs
    }

    /// What is left of a program once all has gone that is not needed for the key to prove it and the answer to fail.
    fn smallest_missed(&self, spec: &Spec, meanings: &Meanings, text: &str) -> Trial {
        let key = self.model.spec();
        let tried = |spec: &Spec, text: &str| Trial::new(spec, trial::program(text)?).ok();
        let is_missed = |text: &str| {
            let is_unproved = |trial: Trial| !trial.printed().iter().all(|&it| meanings.proves(it, self.model.claim));
            text.contains("results (none)")
                && tried(spec, text).is_some_and(is_unproved)
                && tried(&key, text).is_some_and(|trial| is_proved_by_key(&self.model, &trial))
        };
        tried(spec, &shrink(text, is_missed)).expect("it has been tried")
    }
}

fn is_proved_by_key(model: &Model, trial: &Trial) -> bool {
    let printed = trial.printed();
    !printed.is_empty() && printed.iter().all(|&value| value == model.values()[0])
}

struct Answer<'a> {
    lines: &'a [Line],
    source: Source,
    spec: Spec,
    warnings: Vec<Feedback>,
}

impl<'a> Answer<'a> {
    fn read(lines: &'a [Line]) -> Result<Answer<'a>, Vec<Feedback>> {
        let source = Source::new("", &lines.iter().map(|line| &line.text).join("\n"));
        let feedback = |messages: Vec<do10_lang::Diagnostic>, opening: &str| {
            let each = messages.iter().map(|message| {
                let advice = message
                    .advice()
                    .map(|advice| format!(" Help: {}.", advice.trim_end_matches('.')).replace("?.", "?"));
                let words = format!("{opening}{}.{}", message.message, advice.unwrap_or_default()).replace("?.", "?");
                Feedback::new(line_of(lines, &source, message.span), words)
            });
            each.collect_vec()
        };
        let reading = notation::read(&source).map_err(|errors| feedback(errors, "This cannot be read: "))?;
        if !matches!(reading.spec.domain, Domain::Map(_)) {
            let words = format!("A set cannot say which numbers a variable may hold. Write `{}`.", model::DOMAIN);
            return Err(vec![Feedback::new(None, words)]);
        }
        let warnings = feedback(reading.warnings, "Note that ");
        Ok(Answer { lines, source, spec: reading.spec, warnings })
    }

    fn not_monotone(&self, fault: NotMonotone) -> Vec<Feedback> {
        let words = format!("This rule is not monotone: {}. Help: {}.", fault.counterexample, fault.advice);
        vec![Feedback::new(line_of(self.lines, &self.source, fault.rule), words)]
    }

    fn check_sound(&self, meanings: &Meanings) -> Result<(), Vec<Feedback>> {
        let map = trial::map(&self.spec);
        if let Some(number) = meanings.numbers().iter().find(|&&number| !meanings.allows(map.boundary, number)) {
            let start = map.lattice.name(map.boundary);
            let words =
                format!("The analysis is not sound. Its boundary is `{start}`, but an input may start as {number}.");
            return Err(vec![Feedback::new(None, words)]);
        }
        let Some(falsehood) = soundness::falsehood(map, meanings) else { return Ok(()) };
        let line = falsehood.rule.and_then(|rule| line_of(self.lines, &self.source, rule));
        let named = falsehood.is_like_addition.then(|| Feedback::naming(line, Misconception::MinusAsPlus));
        Err(named.into_iter().chain([Feedback::new(line, falsehood.explain(&self.spec, meanings))]).collect())
    }
}

/// The line of the sheet that a place in the answer is on.
fn line_of(lines: &[Line], source: &Source, span: Span) -> Option<usize> {
    lines.get(source.line(span) - 1).filter(|_| span != Span::default()).map(|line| line.number)
}
