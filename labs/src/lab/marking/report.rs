//! What marking finds.

use do10_render::{Part, Style, Text};
use serde::{Deserialize, Serialize};

use super::{Misconception, SHEET};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    pub lab: u8,
    pub score: f64,
    pub max_score: f64,
    pub questions: Vec<Marked>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marked {
    pub id: String,
    pub kind: Kind,
    pub score: f64,
    pub max_score: f64,
    /// False while the answer is as it was handed out.
    pub attempted: bool,
    pub feedback: Vec<Feedback>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Paper,
    Code,
    /// A person has yet to mark it, so its score of 0 means nothing.
    Pending,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feedback {
    /// The line of the answer sheet, counting from 1.
    pub line: Option<usize>,
    /// Sentences in which `backticks` mark code. Any lines after the first are a listing.
    pub message: String,
    pub misconception: Option<Misconception>,
}

/// How good an answer is, before the question's points are applied.
#[derive(Debug, Default)]
pub(crate) struct Merit {
    /// From 0 to 1.
    pub share: f64,
    pub attempted: bool,
    pub feedback: Vec<Feedback>,
}

impl Report {
    pub fn new(lab: u8, questions: Vec<Marked>) -> Report {
        let mut report = Report { version: 1, lab, score: 0.0, max_score: 0.0, questions: Vec::new() };
        for question in questions {
            report.push(question);
        }
        report
    }

    pub fn push(&mut self, question: Marked) {
        let sum = |a: f64, b: f64| ((a + b) * 1e6).round() / 1e6;
        (self.score, self.max_score) = (sum(self.score, question.score), sum(self.max_score, question.max_score));
        self.questions.push(question);
    }

    pub fn is_perfect(&self) -> bool {
        self.questions.iter().all(Marked::is_perfect)
    }

    /// What the questions that wait for a person are worth.
    pub fn pending_points(&self) -> f64 {
        self.questions.iter().filter(|marked| marked.is_pending()).map(|marked| marked.max_score).sum()
    }

    /// A page for the student.
    pub fn parts(&self) -> Vec<Part> {
        let waiting = self.pending_points();
        let mut total = format!("Total: {} of {}", rounded(self.score), rounded(self.max_score - waiting));
        if waiting > 0.0 {
            total += &format!(" so far, with {} for your instructor to mark", worth(waiting));
        }
        let total = Text::new().with(Style::Strong, total);
        self.questions.iter().flat_map(Marked::parts).chain([Part::Prose(total)]).collect()
    }
}

impl Marked {
    pub(crate) fn paper(id: &str, points: f64, merit: Merit) -> Marked {
        let score = Marked::earned(points, merit.share);
        let Merit { attempted, feedback, .. } = merit;
        Marked { id: id.into(), kind: Kind::Paper, score, max_score: points, attempted, feedback }
    }

    /// Rounding down keeps full marks for what is wholly right.
    pub fn earned(points: f64, share: f64) -> f64 {
        if share >= 1.0 { points } else { (points * share * 100.0 + 1e-6).floor() / 100.0 }
    }

    /// Whether there is nothing more for the student to do.
    pub fn is_perfect(&self) -> bool {
        self.attempted && (self.score >= self.max_score || self.is_pending())
    }

    pub fn is_pending(&self) -> bool {
        self.kind == Kind::Pending
    }

    /// What the student wrote for a question that a person marks.
    pub fn written_answer(&self) -> Option<&str> {
        Some(self.feedback.first()?.message.split_once('\n')?.1)
    }

    fn parts(&self) -> Vec<Part> {
        let state = match self.attempted {
            false => "to do",
            true if self.is_perfect() => "right",
            true if self.score > 0.0 => "partly right",
            true => "not right yet",
        };
        let (score, most) = (rounded(self.score), rounded(self.max_score));
        let heading = if self.is_pending() {
            format!("[{}] for your instructor to mark, out of {most}", self.id)
        } else {
            format!("[{}] {state}: {score} of {most}", self.id)
        };
        [vec![Part::Heading(heading.into())], self.feedback_parts()].concat()
    }

    pub fn feedback_parts(&self) -> Vec<Part> {
        let mut parts = Vec::new();
        for feedback in &self.feedback {
            let mut lines = feedback.message.lines();
            let place = feedback.line.map(|line| format!("{SHEET}:{line}: ")).unwrap_or_default();
            let point = Text::new().with(Style::Faint, place).then(Text::markup(lines.next().unwrap_or_default()));
            match parts.last_mut() {
                Some(Part::Points(points)) => points.push(point),
                _ => parts.push(Part::Points(vec![point])),
            }
            let listing: Vec<_> = lines.map(do10_render::Line::plain).collect();
            if !listing.is_empty() {
                parts.push(Part::Listing(listing));
            }
        }
        parts
    }
}

impl Feedback {
    pub fn new(line: Option<usize>, message: impl Into<String>) -> Feedback {
        Feedback { line, message: message.into(), misconception: None }
    }

    pub(super) fn naming(line: Option<usize>, misconception: Misconception) -> Feedback {
        let message = format!("This looks like a common mistake. {}", misconception.explanation());
        Feedback { line, message, misconception: Some(misconception) }
    }
}

impl Merit {
    pub(crate) fn unattempted(line: Option<usize>, message: impl Into<String>) -> Merit {
        Merit { share: 0.0, attempted: false, feedback: vec![Feedback::new(line, message)] }
    }

    pub(crate) fn nothing(feedback: Vec<Feedback>) -> Merit {
        Merit { share: 0.0, attempted: true, feedback }
    }
}

pub fn rounded(points: f64) -> f64 {
    (points * 100.0).round() / 100.0
}

/// `1 point`, `2.5 points`
pub fn worth(points: f64) -> String {
    format!("{} point{}", rounded(points), if points == 1.0 { "" } else { "s" })
}

/// A student's own words, made safe and short enough to quote in a message.
pub(crate) fn quoted(text: &str) -> String {
    let shown: String =
        text.trim().chars().take(40).map(|c| if c == '`' || c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.trim().chars().count() > 40 { "…" } else { "" })
}
