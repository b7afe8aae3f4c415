//! The names that learning systems give to what they hand over. Each pattern is matched as a whole.
//!
//! Where a name ends in the student's own name for the file, that part never says whose it is: the student chose it.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::System;
use crate::time::Time;

/// What a system says in a name.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub system: System,
    /// The name of a student or a team. Blackboard has the assignment's title and a username here.
    pub who: String,
    /// The system's own number for the student or the team.
    pub number: String,
    pub time: Option<Time>,
    pub is_late: bool,
    /// Canvas numbers files in the order in which they come.
    pub serial: u64,
    /// What the student called the file. It is empty for a folder.
    pub original: String,
}

/// Every way to read the name, starting with the one that leaves most of it to the student.
pub(crate) fn readings(name: &str) -> Vec<Label> {
    let mut labels: Vec<Label> =
        [canvas, moodle, blackboard, brightspace].iter().filter_map(|read| read(name)).collect();
    labels.sort_by_key(|label| std::cmp::Reverse(label.original.len()));
    labels
}

/// `lovelaceada_LATE_1234_56789_answers-1.txt`, or `lovelaceada_1234_text.html` for what was typed into the page.
fn canvas(name: &str) -> Option<Label> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?<who>[^A-Z ]*?)_(?<late>LATE_|late_)?(?<number>\d+)_(?:(?<serial>\d+)_(?<original>.+)|(?:text|link)\.html)",
        )
    });
    // Canvas adds a count to the name of a file that it has had before.
    static COUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(.+)-\d+(\.\w+)"));
    let label = Label::new(System::Canvas, &PATTERN.captures(name)?);
    Some(Label { original: COUNT.replace(&label.original, "$1$2").into(), ..label })
}

/// `Ada Lovelace_1234_assignsubmission_file_answers.txt`, or a folder that stops before the file's name.
fn moodle(name: &str) -> Option<Label> {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?<who>.+?)(?:_(?<number>\d+))?_assignsubmission_[a-z]+(?:_(?<original>.*))?"));
    Some(Label::new(System::Moodle, &PATTERN.captures(name)?))
}

/// `Lab 5_ada_attempt_2027-02-01-09-30-00_answers.txt`, or a receipt that stops after the time.
fn blackboard(name: &str) -> Option<Label> {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?<who>.+?)_attempt_(?<time>\d{4}(?:-\d\d){5})(?:_(?<original>.+)|\.txt)?"));
    Some(Label::new(System::Blackboard, &PATTERN.captures(name)?))
}

/// `51234-9876 - Ada Lee - Feb 1, 2027 926 PM`, as a folder or with ` - answers.txt` after it.
fn brightspace(name: &str) -> Option<Label> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        // However a site writes the time, it has a year, and then the hour and minutes.
        let time = r"[^-]*?20\d\d\D[^-]*?(?:-\d\d-?)?[^-]*?\d{1,2}[:_.h]?\d\d\s?[^-\d]{0,6}?";
        pattern(&format!(r"(?<number>\d+)-\d+ - (?<who>.+?) - (?<time>{time})(?: - (?<original>.+))?"))
    });
    Some(Label::new(System::Brightspace, &PATTERN.captures(name)?))
}

/// Where Moodle looks for a participant's files in an archive. It cuts the name at underscores.
pub(crate) fn moodle_folder(who: &str, number: &str) -> String {
    // macOS writes an accent apart from its letter, and Moodle does not.
    let is_kept = |c: char| c.is_alphanumeric() || is_combining_mark(c) || c == '-';
    let who: String = who.nfc().map(|c| if is_kept(c) { c } else { ' ' }).collect();
    format!("{}_{number}_assignsubmission_file_/", who.trim())
}

fn pattern(whole: &str) -> Regex {
    Regex::new(&format!("^{whole}$")).expect("the pattern is sound")
}

impl Label {
    /// Gradescope says the rest in its index.
    pub(crate) fn of_gradescope(time: Option<Time>) -> Label {
        let (who, number, original) = Default::default();
        Label { system: System::Gradescope, who, number, time, is_late: false, serial: 0, original }
    }

    /// What feedback must be called, if the system takes it back in an archive. `name` is what this was read from.
    pub(crate) fn feedback_name(&self, name: &str) -> Option<String> {
        const FILE: &str = "feedback.md";
        match self.system {
            // Canvas shows it under the name of the student's own file, whatever it is called here.
            System::Canvas if self.serial > 0 => Some(name.into()),
            System::Moodle if !self.number.is_empty() => Some(moodle_folder(&self.who, &self.number) + FILE),
            System::Brightspace if self.original.is_empty() => Some(format!("{name}/{FILE}")),
            System::Brightspace => Some(format!("{}{FILE}", name.strip_suffix(&self.original)?)),
            _ => None,
        }
    }

    fn new(system: System, parts: &Captures) -> Label {
        let part = |name: &str| parts.name(name).map_or("", |part| part.as_str());
        Label {
            system,
            who: part("who").into(),
            number: part("number").into(),
            time: Time::parse(part("time")),
            is_late: !part("late").is_empty(),
            serial: part("serial").parse().unwrap_or(0),
            original: part("original").into(),
        }
    }
}
