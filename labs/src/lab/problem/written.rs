//! An instructor's own question, whose answer is in words and is marked by a person.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Question;
use crate::lab::marking::sheet::{comment, plain};
use crate::lab::marking::{Feedback, Kind, Marked, Sheet};

pub(crate) const FORMAT: &str = "Answer in your own words. Your instructor marks this.";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Written {
    /// How many an exam rules for it.
    pub lines: usize,
    /// For keys. A course's record has it, and a lab folder never does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
}

impl Question {
    pub fn for_a_person(id: String, points: f64, prompt: String, written: Written) -> Question {
        Question { id, points, goals: Vec::new(), prompt: Some(prompt), written: Some(written) }
    }

    pub(super) fn own_prompt(&self) -> &str {
        self.prompt.as_deref().unwrap_or_default()
    }

    pub(super) fn model_answer(&self) -> Option<&str> {
        self.written.as_ref()?.answer.as_deref()
    }

    /// What the blank sheet has below its heading.
    pub(super) fn prompt_lines(&self) -> String {
        format!("{}\n{}", comment(self.own_prompt()), comment(FORMAT))
    }

    /// All that is below its heading but the prompt, since among words a `#` starts no comment.
    fn words_on(&self, sheet: &Sheet) -> String {
        let bare = |line: &str| plain(line).replace(' ', "");
        let prompt = self.prompt_lines().lines().map(bare).collect_vec();
        let typed = sheet.section(&self.id).into_iter().flat_map(|section| &section.typed);
        typed.filter(|line| !prompt.contains(&bare(line))).join("\n").trim_matches('\n').into()
    }

    /// It waits even if it is blank, since the answer may have been drawn, or handed in on paper.
    pub(super) fn pending(&self, sheet: &Sheet) -> Marked {
        let answer = self.words_on(sheet);
        let message =
            if answer.is_empty() { "Not answered on this sheet.".into() } else { format!("Your answer:\n{answer}") };
        Marked {
            id: self.id.clone(),
            kind: Kind::Pending,
            score: 0.0,
            max_score: self.points,
            attempted: !answer.is_empty(),
            feedback: vec![Feedback::new(sheet.heading(&self.id), message)],
        }
    }
}
