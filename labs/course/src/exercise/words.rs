//! The instructor's own words, and the questions that a person marks.

use do10_labs::lab::template::Filled;
use do10_labs::lab::{Lab, Problem, Question, Written};
use itertools::Itertools;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::Exercise;
use crate::table::squashed;

pub(crate) const MOST_POINTS: f64 = 10_000.0;
/// The code task, and the gradebook's other columns.
const TAKEN: [&str; 6] = [do10_labs::lab::tasks::ID, "id", "name", "status", "score", "notes"];
const USUAL_LINES: usize = 6;
const MOST_LINES: usize = 100;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WrittenQuestion {
    pub id: String,
    points: f64,
    prompt: String,
    /// A model answer, or notes for whoever marks it.
    answer: Option<String>,
    /// How many an exam rules for it.
    lines: Option<usize>,
}

impl Exercise {
    /// An error is what follows the exercise's name in a sentence.
    pub(super) fn check_words(&self, lab: &Lab, chosen: &[&str]) -> Result<(), String> {
        if let Some(id) = self.prompts.keys().find(|id| !chosen.contains(&id.as_str())) {
            return Err(format!("has a prompt for `{id}`, but of the lab's questions it asks {}", chosen.join(", ")));
        }
        // A sheet's headings are matched by their letters alone.
        let mut taken = lab.questions().into_iter().chain(TAKEN).map(squashed).collect_vec();
        for WrittenQuestion { id, points, prompt, lines, .. } in &self.written {
            let fault = if !is_word(id) {
                "an id that is not a small letter and then small letters, digits and `-`".into()
            } else if taken.contains(&squashed(id)) {
                "an id that is taken".into()
            } else if !(0.0..=MOST_POINTS).contains(points) {
                format!("points that are not from 0 to {MOST_POINTS}")
            } else if lines.is_some_and(|lines| !(1..=MOST_LINES).contains(&lines)) {
                format!("lines that are not from 1 to {MOST_LINES}")
            } else if prompt.trim().is_empty() {
                "an empty prompt".into()
            } else {
                taken.push(squashed(id));
                continue;
            };
            return Err(format!("gives the written question `{id}` {fault}"));
        }
        Ok(())
    }

    /// The words may use the names of the template that gave the problem's program.
    pub(super) fn add_words(&self, problem: &mut Problem, filled: Option<&Filled>) -> Result<(), String> {
        let spelt = |words: &String| {
            let words = tidied(words);
            filled.map_or(Ok(words.clone()), |filled| filled.substitute(&words))
        };
        problem.title = self.title.as_ref().map(|title| title.split_whitespace().join(" "));
        problem.introduction = self.introduction.as_ref().map(spelt).transpose()?;
        for question in &mut problem.questions {
            question.prompt = self.prompts.get(&question.id).map(spelt).transpose()?;
        }
        for WrittenQuestion { id, points, prompt, answer, lines } in &self.written {
            let written =
                Written { lines: lines.unwrap_or(USUAL_LINES), answer: answer.as_ref().map(spelt).transpose()? };
            problem.questions.push(Question::for_a_person(id.clone(), *points, spelt(prompt)?, written));
        }
        Ok(())
    }
}

/// Without the indentation that it has in its file, and with each accent joined to its letter, as the fonts have it.
pub(crate) fn tidied(words: &str) -> String {
    textwrap::dedent(&words.lines().map(str::trim_end).join("\n")).trim().nfc().collect()
}

/// Whether it is fit to name an exercise or a question.
pub(crate) fn is_word(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase()) && name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'))
}
