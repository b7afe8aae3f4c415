//! What a student's code earns.

use do10_labs::lab::tasks::{Case, ID, Part};
use do10_labs::lab::{Feedback, Kind, Marked};
use serde::{Deserialize, Serialize};

use super::Standing;
use crate::sandbox::End;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The share of the points earned, from 0 to 1.
    pub share: f64,
    /// Whether the student has written anything.
    pub started: bool,
    /// Paragraphs. One that ends in a line break is a listing.
    pub feedback: Vec<String>,
    /// The first thing that went wrong, in words that are the same for everyone who does likewise.
    pub mistake: Option<String>,
    /// One for each part that has more to do.
    pub failures: Vec<Failure>,
    /// For a leaderboard, which takes an optimiser only if it is right on every program.
    pub standing: Option<Standing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub(crate) part: String,
    pub trouble: Trouble,
    /// The program that shows it, as [`Case::new`] reads it.
    pub(crate) program: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trouble {
    NotWritten,
    /// The code answers for no program at all.
    Silent,
    Wrong,
    /// An optimiser is right, but behind `-O1`.
    Slow,
}

impl Failure {
    pub fn new(part: &Part, trouble: Trouble, case: Option<&Case>) -> Failure {
        Failure { part: part.name.into(), trouble, program: case.map(Case::stored) }
    }
}

impl Verdict {
    /// As a question of a report.
    pub fn marked(&self, points: f64) -> Marked {
        let mut feedback: Vec<Feedback> = Vec::new();
        for paragraph in &self.feedback {
            match feedback.last_mut().filter(|_| paragraph.ends_with('\n')) {
                Some(last) => last.message += &format!("\n{}", paragraph.trim_end()),
                None => feedback.push(Feedback::new(None, paragraph.trim_end())),
            }
        }
        let score = Marked::earned(points, self.share);
        Marked { id: ID.into(), kind: Kind::Code, score, max_score: points, attempted: self.started, feedback }
    }

    /// Whether the code asked for a compiler or an interpreter that it could not have.
    pub(crate) fn needs_a_command(&self) -> bool {
        self.mistake.as_ref().is_some_and(|mistake| mistake.ends_with(End::NO_COMMAND))
    }

    pub(super) fn failed(mistake: Option<String>, feedback: Vec<String>) -> Verdict {
        Verdict { started: true, feedback, mistake, ..Verdict::default() }.tidied()
    }

    /// What a student's program wrote must not drive the terminal of whoever reads it.
    pub(super) fn tidied(mut self) -> Verdict {
        self.feedback.retain(|paragraph| !paragraph.trim().is_empty());
        for paragraph in &mut self.feedback {
            paragraph.retain(|c| c == '\n' || c == '\t' || !c.is_control());
        }
        self
    }
}
