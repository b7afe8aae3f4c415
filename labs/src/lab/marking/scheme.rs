//! A question's key, for a person who marks it by eye.

use do10_render::Line;

use super::report::{rounded, worth};

/// What each sort of question says of itself on paper.
pub struct Scheme {
    /// What the prompt leaves unsaid, and how to write the answer.
    pub directions: String,
    pub answer: Answer,
    /// For the key: what else is right, and how to give part marks.
    pub marking: Vec<String>,
}

#[derive(PartialEq)]
pub enum Answer {
    /// Each label, with its set or value.
    Cells(Vec<(String, String)>),
    /// Edges or groups, one to a line.
    List(Vec<String>),
    Program(Vec<Line>),
    Words {
        model: String,
        lines: usize,
    },
}

/// One of so many equal parts of a question: `0.5 points`, or `1/14 of the points` where decimals would not add up.
pub(crate) fn share(points: f64, parts: usize) -> String {
    let share = points / parts as f64;
    if rounded(share) == share { worth(share) } else { format!("1/{parts} of the points") }
}
