//! Questions that have many right answers, such as a colouring. An answer is judged by its properties, and is never
//! compared with the key.

pub(crate) mod pairs;

use super::quiz::{Blank, Quiz};
use super::report::Merit;
use super::scheme::{Answer, Scheme};
use super::sheet::Line;
use super::{Feedback, Misconception, Sheet};

/// What an answer earns if one slip is all that is wrong with it.
pub(crate) const ONE_SLIP: f64 = 0.5;
/// More messages than this would bury the first.
const MOST_SHOWN: usize = 4;

pub(crate) struct Puzzle<'a> {
    /// It is filled in when the question is asked.
    pub id: &'static str,
    /// False if the program leaves nothing to decide.
    pub is_worth_asking: bool,
    /// What the prompt cannot say in advance, such as the target.
    pub detail: String,
    pub format: &'static str,
    /// The lines that are handed out, and those of one right answer.
    pub blank: Vec<String>,
    pub key: Vec<String>,
    /// The answers that mistaken rules give, where they are wrong here.
    pub mistakes: Vec<(Misconception, Vec<String>)>,
    /// Sentences that explain the key. The first is also the last hint.
    pub working: Vec<String>,
    /// For a person who marks it by eye: what is right, and what earns part of the marks.
    pub marking: String,
    pub judge: Judge<'a>,
}

type Judge<'a> = Box<dyn Fn(&[Line]) -> Verdict + 'a>;

#[derive(Default)]
pub(crate) struct Verdict {
    pub share: f64,
    pub faults: Vec<Feedback>,
    /// About lines that were passed over. They cost nothing.
    pub notes: Vec<Feedback>,
}

impl Verdict {
    /// Full marks for no slip, half for one, and none for more. `named` are the mistakes behind them.
    pub(crate) fn of_slips(slips: Vec<Feedback>, named: Vec<Feedback>, notes: Vec<Feedback>) -> Verdict {
        let share = [1.0, ONE_SLIP].get(slips.len()).copied().unwrap_or(0.0);
        Verdict { share, faults: [named, slips].concat(), notes }
    }
}

impl Puzzle<'_> {
    pub(crate) fn scheme(&self) -> Scheme {
        Scheme {
            directions: format!("{} {}", self.detail, self.format).trim().into(),
            answer: Answer::List(self.key.clone()),
            marking: vec![self.marking.clone()],
        }
    }

    fn is_untouched(&self, lines: &[Line]) -> bool {
        lines.iter().all(|line| self.blank.iter().any(|blank| blank.trim() == line.text))
    }
}

impl Quiz for Puzzle<'_> {
    fn detail(&self) -> String {
        self.detail.clone()
    }

    fn format(&self) -> String {
        self.format.into()
    }

    fn blank(&self) -> String {
        written(&self.blank)
    }

    fn key(&self) -> String {
        written(&self.key)
    }

    fn mistaken(&self, misconception: Misconception) -> Option<String> {
        self.mistakes.iter().find(|(other, _)| *other == misconception).map(|(_, lines)| written(lines))
    }

    fn working(&self) -> Vec<String> {
        self.working.clone()
    }

    fn giveaway(&self, sheet: &Sheet) -> Option<String> {
        self.working.first().filter(|_| self.mark(sheet).share < 1.0).cloned()
    }

    /// No cell has a key of its own.
    fn blanks(&self) -> Vec<Blank> {
        Vec::new()
    }

    fn work(&self) -> usize {
        self.key.len()
    }

    fn mark(&self, sheet: &Sheet) -> Merit {
        let (heading, lines) = (sheet.heading(self.id), sheet.lines(self.id));
        if self.is_untouched(lines) {
            return Merit::unattempted(heading, "Not answered yet.");
        }
        let Verdict { share, faults, notes } = (self.judge)(lines);
        let more = faults.len().saturating_sub(MOST_SHOWN);
        let mut feedback: Vec<_> = faults.into_iter().take(MOST_SHOWN).collect();
        if more > 0 {
            feedback.push(Feedback::new(None, format!("And {}.", do10_render::counted(more, "more slip"))));
        }
        feedback.extend(notes.into_iter().take(MOST_SHOWN));
        for each in &mut feedback {
            each.line = each.line.or(heading);
        }
        Merit { share, attempted: true, feedback }
    }
}

fn written(lines: &[String]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}
