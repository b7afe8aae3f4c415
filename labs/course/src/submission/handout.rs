//! Knows a handout's files again, though an editor has changed their line ends or another release worded them.

use std::collections::BTreeSet;

use do10_labs::lab::{PROBLEM, Problem};
use itertools::Itertools;

use super::{Variant, is_copy_of, is_guide, read, text};
use crate::tree::Item;

const LARGEST_FILE: u64 = 1 << 20;
/// How many words of a paragraph say which it is.
const OPENING: usize = 2;

#[derive(Default)]
pub(crate) struct Handout {
    /// What each file says, without its layout.
    files: BTreeSet<String>,
    /// Those of its guides.
    paragraphs: BTreeSet<String>,
}

impl Handout {
    pub(super) fn of(problems: &[&Problem]) -> Handout {
        let mut handout = Handout::default();
        for problem in problems {
            // It may have gone out before the course dropped a question, or the code.
            for (name, text) in problem.files().into_iter().chain(problem.with_every_task().files()) {
                if name.ends_with(".md") {
                    handout.paragraphs.extend(paragraphs(&text));
                }
                handout.files.insert(content(&name, &text));
            }
        }
        handout
    }

    /// Whether nothing of the student's is in this file.
    pub(crate) fn has(&self, file: &Item) -> bool {
        let Some(text) = read(file, LARGEST_FILE).ok().and_then(|bytes| text(&bytes)) else { return false };
        if text.trim().is_empty() || self.files.contains(&content(file.name(), &text)) {
            true
        } else if is_guide(file) {
            paragraphs(&text).iter().all(|each| self.paragraphs.contains(each) || self.is_reworded(each))
        } else {
            is_copy_of(file.name(), PROBLEM) && Variant::read(text.as_bytes()).is_some()
        }
    }

    /// Other points, or another release, change the words within a paragraph. A student adds to its end.
    fn is_reworded(&self, paragraph: &str) -> bool {
        let opens_alike = |own: &String| own.split(' ').take(OPENING).eq(paragraph.split(' ').take(OPENING));
        let is_task = paragraph.starts_with("**[") && paragraph.contains("]** (");
        let has_formula = paragraph.split('`').step_by(2).any(|words| words.contains(['=', '{']));
        let is_prose = paragraph.ends_with(['.', ':']) && !has_formula;

        let words = without_figures(paragraph);
        let owns = self.paragraphs.iter().filter(|own| own.ends_with('.')).map(|own| without_figures(own));
        let owns = owns.collect_vec();
        let is_added_to = !owns.contains(&words) && owns.iter().any(|own| words.starts_with(own));
        (is_task || self.paragraphs.iter().any(opens_alike)) && is_prose && !is_added_to
    }
}

/// A release may draw a picture differently, or reword the comments of settings, so neither counts.
fn content(name: &str, text: &str) -> String {
    match name.rsplit('.').next() {
        Some("svg") => {
            text.split('<').filter_map(|tag| tag.split_once('>')).flat_map(|it| it.1.split_whitespace()).collect()
        }
        Some("toml") => text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect(),
        _ => text.split_whitespace().collect(),
    }
}

/// Each paragraph or item of a list, on one line.
fn paragraphs(text: &str) -> Vec<String> {
    let mut found = vec![Vec::new()];
    for line in text.lines() {
        let is_gap = line.trim().is_empty() || matches!(line.trim(), "```" | "```text");
        if is_gap || line.starts_with("- ") {
            found.push(Vec::new());
        }
        if let Some(words) = found.last_mut().filter(|_| !is_gap) {
            words.extend(line.split_whitespace());
        }
    }
    found.iter().filter(|words| !words.is_empty()).map(|words| words.join(" ")).collect()
}

/// Points and targets are figures.
fn without_figures(text: &str) -> String {
    text.replace("points)", "point)").replace(|c: char| c.is_ascii_digit(), "")
}
