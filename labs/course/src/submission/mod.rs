//! Finds the answers and the code in what one student or team handed in.
//!
//! Students hand in copies, blanks, backups and other labs too. Nothing is passed over that could earn more than what
//! is chosen, and where that leaves a choice a person must make it.

mod code;
mod handout;
mod sheet;
mod unmarked;

use std::io;

use do10_labs::lab::{PROBLEM, Problem};
use itertools::Itertools;
use serde_json::Value;

use super::Status;
use super::tree::{self, Item};

pub(crate) use sheet::other_lab;
pub(crate) use unmarked::Seen;

/// What Blackboard's note of an attempt is called here.
pub(crate) const RECEIPT: &str = "Blackboard's receipt.txt";
const LARGEST_PROBLEM: u64 = 256 << 10;
const MOST_PROBLEMS: usize = 64;
/// Endings of what a lab's folder holds besides its sheet and its source code.
const HANDED_OUT: [&str; 7] = ["tac", "f90", "f", "svg", "json", "toml", "pyc"];

/// Why there is no mark.
pub(crate) type Refusal = (Status, String);

/// Every file of a hand-in that may be of this lab.
pub(crate) struct Submission {
    files: Vec<Item>,
    /// The problems that came with it. They are never used for grading.
    pub returned: Vec<Variant>,
}

/// Enough of a problem to know it again. A student's copy may hold anything, so its programs are never read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Variant {
    lab: u8,
    programs: u32,
}

/// One of several versions of the sheet or the code, and what it earns.
pub(crate) struct Version<T> {
    pub file: Item,
    /// It has the right name, and is not in a folder below another that has.
    pub is_main: bool,
    pub score: f64,
    pub marked: T,
}

impl Submission {
    pub(crate) fn new(items: &[Item], lab: u8) -> Result<Submission, Refusal> {
        let mut files = tree::files(items);
        // A file that was uploaded again is replaced. Its sheets stay, in case the new one's are blank by mistake.
        let is_replaced = |file: &Item| {
            items.iter().any(|item| item.attempt > file.attempt && item.path.first() == file.path.first())
        };
        files.retain(|file| sheet::is_named_sheet(file) || !is_replaced(file));
        let problems = files.iter().filter(|file| file.name() == PROBLEM).take(MOST_PROBLEMS);
        let problems = problems
            .filter_map(|file| Some((file.folder().to_vec(), Variant::read(&file.start(LARGEST_PROBLEM).ok()?)?)))
            .collect_vec();
        // A file is of the lab whose problem lies nearest above it.
        let lab_of = |file: &Item| {
            let above = problems.iter().filter(|(folder, _)| file.folder().starts_with(folder));
            let depth = above.clone().map(|(folder, _)| folder.len()).max();
            let labs = above.filter(|(folder, _)| Some(folder.len()) == depth).map(|(_, variant)| variant.lab);
            labs.min_by_key(|&other| other != lab).unwrap_or(lab)
        };
        let other_lab = files.iter().map(lab_of).find(|&other| other != lab);
        files.retain(|file| lab_of(file) == lab);
        if files.is_empty() {
            let why = other_lab.map_or("it is empty".into(), |other| format!("it is the work of lab {other}"));
            return Err((Status::Broken, why));
        }
        let returned = problems.iter().map(|(_, variant)| *variant).filter(|variant| variant.lab == lab);
        Ok(Submission { returned: returned.collect(), files })
    }

    /// What could not be looked into, of this attempt or a later one.
    pub(crate) fn unopened(&self, since: usize) -> Option<String> {
        self.files.iter().filter(|file| file.attempt >= since).find_map(|file| {
            let why = file.fault().or(file.is_other_archive().then_some("do10 opens only zip archives"))?;
            Some(format!("{} cannot be read: {why}", file.shown()))
        })
    }

    /// Files in which answers may be written for a person to read, of this attempt or a later one.
    pub(crate) fn documents(&self, since: usize) -> Option<String> {
        let is_known = |file: &Item| {
            HANDED_OUT.contains(&file.ending().as_str())
                || code::is_source(file)
                || sheet::is_named_sheet(file)
                || is_guide(file)
                || file.name() == RECEIPT
                || file.folder().last().is_some_and(|folder| folder == do10_labs::lab::tasks::FOLDER)
        };
        listed(self.files.iter().filter(|file| file.attempt >= since && !is_known(file)))
    }

    pub(crate) fn contents(&self) -> String {
        listed(self.files.iter()).unwrap_or_default()
    }
}

impl Variant {
    pub(crate) fn of(problem: &Problem) -> Option<Variant> {
        Variant::read(problem.to_json().as_bytes())
    }

    fn read(json: &[u8]) -> Option<Variant> {
        let problem: Value = serde_json::from_str(&text(json)?).ok()?;
        let lines = problem["programs"].as_array()?.iter().map(|program| program["lines"].to_string()).join("");
        Some(Variant {
            lab: problem["lab"].as_u64()?.try_into().ok()?,
            programs: crc32fast::hash(lines.replace(' ', "").as_bytes()),
        })
    }
}

/// The version that counts: a main one if there is any, provided that the choice costs the student nothing.
pub(crate) fn settle<T>(mut versions: Vec<Version<T>>, what: &str) -> Result<Option<Version<T>>, Refusal> {
    let best = versions.iter().map(|version| version.score).fold(0.0, f64::max);
    let has_main = versions.iter().any(|version| version.is_main);
    if versions.iter().any(|version| version.is_main == has_main && version.score < best) {
        let names = listed(versions.iter().map(|version| &version.file)).unwrap_or_default();
        return Err((Status::Ambiguous, format!("there are different {what}: {names}; keep one")));
    }
    versions.retain(|version| version.is_main == has_main);
    Ok(versions.into_iter().next())
}

fn listed<'a>(files: impl Iterator<Item = &'a Item>) -> Option<String> {
    Some(files.take(5).map(Item::shown).join(", ")).filter(|names| !names.is_empty())
}

/// Whether a file lies in a folder below one of the others. An archive is not such a folder: it may be a later upload.
fn is_below(file: &Item, others: &[&Item]) -> bool {
    let is_plain =
        |below: &[String]| !below.is_empty() && !below.iter().any(|name| name.to_lowercase().ends_with(".zip"));
    others.iter().any(|other| file.folder().strip_prefix(other.folder()).is_some_and(is_plain))
}

/// A handout's `README.md` has a worked example, which looks like answers.
fn is_guide(file: &Item) -> bool {
    is_copy_of(file.name(), "readme.md")
}

/// Whether a file is this one as systems rename it: `Answers.TXT`, `answers-1.txt`, `answers (2).txt`, `task.py.txt`.
fn is_copy_of(name: &str, original: &str) -> bool {
    let (name, (stem, ending)) = (name.to_lowercase(), original.split_once('.').unwrap_or((original, "")));
    let name = name.strip_suffix(".txt").filter(|_| ending != "txt").unwrap_or(&name);
    let middle = name.strip_prefix(stem).and_then(|rest| rest.strip_suffix(ending)?.strip_suffix('.'));
    let is_count = |middle: &str| {
        middle.starts_with(['-', ' ', '(']) && middle.chars().all(|c| c.is_ascii_digit() || "- ()".contains(c))
    };
    middle.is_some_and(|middle| middle.is_empty() || middle.strip_prefix('.') == Some(ending) || is_count(middle))
}

/// All its bytes, unless there are more than `most`.
fn read(file: &Item, most: u64) -> io::Result<Vec<u8>> {
    let bytes = file.start(most + 1)?;
    if bytes.len() as u64 > most {
        return Err(io::Error::other(format!("it is larger than {} kB", most >> 10)));
    }
    Ok(bytes)
}

fn text(bytes: &[u8]) -> Option<String> {
    do10_lang::Source::decode("", bytes).ok().map(|source| source.text)
}
