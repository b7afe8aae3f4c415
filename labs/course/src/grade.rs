//! One student's grade: what marking found, and then what lateness, doubt and the instructor make of it.

use do10_labs::lab::{Kind, Marked, Report, rounded};
use serde::{Deserialize, Serialize};

use super::download::{Receipt, Stray};
use super::lateness::Policy;
use super::overrides::{Change, Override};
use super::submission::Refusal;
use super::{Status, Student};
use crate::code::Standing;

/// What is stored of it is what marking found. The rest is worked out afresh at each grading.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Grade {
    #[serde(skip)]
    pub student: Student,
    pub status: Status,
    /// The reason for the status, and anything else that a person should look at. They may name other students.
    pub notes: Vec<String>,
    pub(super) report: Option<Report>,
    /// A part is unanswered, and may be in a file that was not marked. The first note names it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) has_unmarked: bool,
    /// The first thing that was wrong with the code.
    pub(super) code_mistake: Option<String>,
    /// How an optimiser did, for an autograder's leaderboard.
    #[serde(skip)]
    pub(super) standing: Option<Standing>,
    /// Of the code, to find others' that is the same.
    pub(super) fingerprint: Option<String>,
    /// How the work is like another's.
    pub(super) likenesses: Vec<String>,
    /// The ids of those who share the mark.
    pub(super) teammates: Vec<String>,
    pub(super) receipt: Receipt,
    /// While this has no marks, the last grade that had, for a resubmission of one part to draw on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) superseded: Option<Box<Grade>>,
    /// The feedback that do10 0.1 wrote, which kept no more than that and the scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) old_feedback: Option<String>,
    #[serde(skip)]
    pub(super) adjustments: Adjustments,
}

#[derive(Clone, Default)]
pub(crate) struct Adjustments {
    pub submitted: Option<String>,
    pub days_late: Option<u32>,
    /// A percentage of the score.
    pub penalty: f64,
    /// The instructor's own.
    score: Option<f64>,
    /// What the student is told of these.
    pub remarks: Vec<String>,
}

impl Grade {
    pub(super) fn refused((status, reason): Refusal) -> Grade {
        Grade { status, notes: vec![reason], ..Grade::default() }
    }

    /// `None` until a person has looked, so that it is never imported as a zero.
    pub fn score(&self) -> Option<f64> {
        let earned = self.report.as_ref().map_or(0.0, |report| report.score);
        let score = self.adjustments.score.unwrap_or(earned * (100.0 - self.adjustments.penalty) / 100.0);
        (!self.status.is_in_doubt()).then(|| rounded(score))
    }

    pub(super) fn questions(&self) -> impl Iterator<Item = &Marked> {
        self.report.iter().flat_map(|report| &report.questions)
    }

    /// A question's marks, unless they wait for a person.
    pub(super) fn marked(&self, id: &str) -> Option<&Marked> {
        let may_be_elsewhere = |marked: &Marked| self.has_unmarked && self.status.is_in_doubt() && !marked.attempted;
        let is_unrun = |marked: &Marked| self.status == Status::Ungraded && marked.kind == Kind::Code;
        let waits = |marked: &Marked| marked.is_pending() || is_unrun(marked) || may_be_elsewhere(marked);
        self.questions().find(|marked| marked.id == id && !waits(marked))
    }

    /// The questions that are for a person to mark, and have no mark yet.
    pub(super) fn pending(&self) -> impl Iterator<Item = &Marked> {
        self.questions().filter(|marked| marked.is_pending())
    }

    /// Brings a mark to the points that the course gives now. `asked` has the ids of the student's own questions.
    pub(super) fn reweigh(&mut self, asked: &[(String, f64)]) {
        let Some(report) = self.report.take() else { return };
        let mut questions = Vec::new();
        for (id, points) in asked {
            let Some(mut marked) = report.questions.iter().find(|marked| marked.id == *id).cloned() else {
                self.status = Status::Ungraded;
                self.notes.push(format!("[{id}] was worth nothing when this was marked; grade the work again"));
                return;
            };
            if marked.max_score != *points {
                (marked.score, marked.max_score) = (Marked::earned(*points, marked.score / marked.max_score), *points);
            }
            questions.push(marked);
        }
        self.report = Some(Report::new(report.lab, questions));
    }

    /// Takes the score away if any of this work may be the student's.
    pub(super) fn doubt(&mut self, strays: &[Stray]) {
        let has_work = self.status != Status::Missing;
        let mut theirs = strays.iter().filter(|stray| stray.may_be_from(&self.student.id, has_work));
        let Some(first) = theirs.next() else { return };
        let more = match theirs.filter(|stray| stray.why != first.why).count() {
            0 => String::new(),
            more => format!(" (and {more} more)"),
        };
        if has_work {
            self.notes.insert(0, format!("{}{more}", first.why));
        } else {
            self.notes = vec![format!("no work was found, but {}{more}", first.why)];
        }
        (self.status, self.report) = (Status::Ambiguous, None);
    }

    /// Applies the penalty for lateness, and the instructor's overrides for this student.
    pub(super) fn adjust(&mut self, policy: &Policy, overrides: &[&Override]) {
        let mut days_late = policy.days_late(&self.receipt);
        let mut is_least = self.receipt.time.is_none();
        let mut remarks = Vec::new();
        for Override { change, comment, .. } in overrides {
            let what = match change {
                Change::Score(score) => {
                    self.adjustments.score = Some(*score);
                    format!("set the score to {score}")
                }
                Change::Question(id, score) if self.set_question(id, *score) => format!("set [{id}] to {score}"),
                Change::Question(id, _) => {
                    self.notes.push(format!("the override of [{id}] needs marks for the rest; give a whole score"));
                    self.status = self.status.max(Status::Ambiguous);
                    continue;
                }
                Change::DaysLate(days) => {
                    (days_late, is_least) = (Some(*days), false);
                    format!("set the days late to {days}")
                }
                Change::CommentOnly => "wrote".into(),
            };
            let colon = if comment.is_empty() { "" } else { ": " };
            remarks.push(format!("the instructor {what}{colon}{comment}"));
        }
        // A score for each unanswered part settles the doubt.
        if self.has_unmarked && self.questions().any(|marked| !marked.attempted && !marked.is_pending()) {
            self.status = self.status.max(Status::Broken);
        }
        if self.status == Status::Graded && self.pending().next().is_some() {
            self.status = Status::Pending;
        }
        if self.adjustments.score.is_some() {
            self.status = Status::Overridden;
        } else if let Some(days) = days_late.filter(|&days| days > 0) {
            self.adjustments.penalty = policy.penalty(days);
            remarks.insert(0, format!("it was {}{}", if is_least { "at least " } else { "" }, policy.explain(days)));
        }
        self.adjustments.submitted = self.receipt.time.map(|time| policy.shown(time));
        (self.adjustments.days_late, self.adjustments.remarks) = (days_late, remarks);
    }

    /// Whether there was a mark to change. A score for code that could not be run completes the grade.
    fn set_question(&mut self, id: &str, score: f64) -> bool {
        let Some(report) = &mut self.report else { return false };
        let Some(marked) = report.questions.iter_mut().find(|marked| marked.id == id) else { return false };
        (marked.score, marked.attempted) = (score, true);
        if marked.is_pending() {
            marked.kind = Kind::Paper;
        }
        if marked.kind == Kind::Code && self.status == Status::Ungraded {
            (self.status, marked.feedback) = (Status::Graded, Vec::new());
        }
        *report = Report::new(report.lab, std::mem::take(&mut report.questions));
        true
    }

    /// All that is to be said of it to the instructor.
    pub(super) fn all_notes(&self) -> String {
        let team = (!self.teammates.is_empty()).then(|| format!("with {}", self.teammates.join(", ")));
        let pending = self.pending().filter(|_| self.status == Status::Pending);
        let pending: Vec<String> = pending.map(|marked| format!("[{}] waits for a person's mark", marked.id)).collect();
        let notes =
            pending.iter().chain(&self.notes).chain(&self.likenesses).chain(&self.adjustments.remarks).chain(&team);
        notes.map(String::as_str).collect::<Vec<_>>().join("; ")
    }
}
