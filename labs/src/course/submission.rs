//! Finds the answers and the code in what one student handed in.

use do10_lang::Source;
use itertools::Itertools;

use super::Status;
use super::tree::{Item, is_zip};
use crate::code::{self, Files};
use crate::lab::{PROBLEM, Problem, SHEET};

const MOST_ZIPS: usize = 16;
const MOST_FILES: usize = 20_000;
const LARGEST_SHEET: u64 = 1 << 20;
const MOST_SHEETS: usize = 32;

#[derive(Clone, Default)]
pub struct Share {
    pub items: Vec<Item>,
    /// A name that fits this student and others too.
    pub disputed: Option<String>,
}

/// What is to be graded.
#[derive(Default)]
pub struct Work {
    pub sheet: Option<Vec<u8>>,
    pub code: Files,
    /// The problem that came with it, if that is not the student's own. It is never used for grading.
    pub foreign: Option<Problem>,
    pub notes: Vec<String>,
}

/// Why there is nothing to grade.
pub type Refusal = (Status, String);

impl Share {
    pub fn work(&self, problem: &Problem) -> Result<Work, Refusal> {
        if self.items.is_empty() {
            return Err(self
                .disputed
                .clone()
                .map_or((Status::Missing, "nothing was handed in".into()), |why| (Status::Ambiguous, why)));
        }
        let mut work = Work { notes: self.disputed.iter().cloned().collect(), ..Work::default() };
        let items = self.unpacked(&mut work.notes)?;

        let sheet = choose_sheet(&items, problem)?;
        let home = sheet.as_ref().map(|(item, _)| item.folder());
        work.foreign = home.and_then(|home| returned(&items, home)).filter(|theirs| !theirs.has_programs_of(problem));
        let root = if problem.code_task().is_some() { choose_code(&items, home)? } else { None };
        if let Some(root) = root {
            work.read_code(&items, root)?;
        }
        work.sheet = sheet.map(|(_, bytes)| bytes);

        if work.sheet.is_none() && root.is_none() {
            let faults = items.iter().filter_map(|item| Some(format!("{}: {}", item.shown(), item.fault()?)));
            let files = items.iter().filter(|item| !item.is_empty_folder()).map(Item::name).take(5).join(", ");
            let contents =
                if files.is_empty() { "it is empty".into() } else { format!("there is no {SHEET}, only {files}") };
            return Err((Status::Broken, work.notes.into_iter().chain(faults).next().unwrap_or(contents)));
        } else if work.sheet.is_none() && !problem.questions.is_empty() {
            work.notes.push(format!("there is no {SHEET}"));
        }
        Ok(work)
    }

    /// With every archive opened, and the archives inside those.
    fn unpacked(&self, notes: &mut Vec<String>) -> Result<Vec<Item>, Refusal> {
        let (mut items, mut zips) = (self.items.clone(), 0);
        while let Some(at) = items.iter().position(Item::is_zip) {
            let zip = items.remove(at);
            match zip.unzip() {
                Ok(inside) => items.extend(inside),
                Err(error) => notes.push(format!("{} cannot be opened: {error}", zip.shown())),
            }
            zips += 1;
            if zips > MOST_ZIPS || items.len() > MOST_FILES {
                return Err((Status::Broken, format!("it holds more than {MOST_ZIPS} archives or {MOST_FILES} files")));
            }
        }
        Ok(items)
    }
}

impl Work {
    fn read_code(&mut self, items: &[Item], root: &[String]) -> Result<(), Refusal> {
        let below = items.iter().filter(|item| item.folder().starts_with(root) && !item.is_empty_folder());
        let mut files = below.map(|item| (item.path[root.len()..].join("/"), item)).collect_vec();
        for entry_point in Files::ENTRY_POINTS {
            match files.iter().positions(|(name, _)| is_copy_of(name, entry_point)).collect_vec()[..] {
                _ if files.iter().any(|(name, _)| name == entry_point) => {}
                [] => {}
                [only] => files[only].0 = entry_point.into(),
                _ => return Err((Status::Ambiguous, format!("there are several versions of {entry_point}; keep one"))),
            }
        }
        // Files that were uploaded one by one lie among others, which must not crowd them out.
        files.sort_by_key(|(name, _)| !Files::ENTRY_POINTS.contains(&name.as_str()));
        for (name, item) in files {
            if let Err(error) = item.read(Files::MOST_BYTES).and_then(|bytes| self.code.add(&name, &bytes[..])) {
                self.notes.push(format!("{} was left out: {error}", item.shown()));
                if item.fault().is_none() {
                    break;
                }
            }
        }
        Ok(())
    }
}

/// The one answer sheet, among copies, blanks, backups and other labs.
fn choose_sheet<'a>(items: &'a [Item], problem: &Problem) -> Result<Option<(&'a Item, Vec<u8>)>, Refusal> {
    let sheets = items.iter().filter(|item| is_copy_of(item.name(), SHEET)).take(MOST_SHEETS).collect_vec();
    let is_backup = |item: &Item| {
        let is_plain = |folders: &[String]| !folders.is_empty() && !folders.iter().any(|name| is_zip(name));
        sheets.iter().any(|other| item.folder().strip_prefix(other.folder()).is_some_and(is_plain))
    };
    let read = |item: &'a Item| match item.read(LARGEST_SHEET) {
        Ok(bytes) => Ok((item, bytes)),
        Err(error) => Err((Status::Broken, format!("{} cannot be read: {error}", item.shown()))),
    };
    let mut found: Vec<(&Item, Vec<u8>)> =
        sheets.iter().copied().filter(|item| !is_backup(item)).map(read).try_collect()?;
    if found.len() > 1 {
        let is_this_lab = |item: &Item| {
            returned(items, item.folder()).is_none_or(|theirs| theirs.lab().number == problem.lab().number)
        };
        narrow(&mut found, |(item, _)| is_this_lab(item));
        narrow(&mut found, |(_, bytes)| problem.grade_bytes(bytes).questions.iter().any(|question| question.attempted));
    }
    if found.iter().map(|(_, bytes)| bytes).all_equal() {
        return Ok(found.into_iter().next());
    }
    let names = found.iter().map(|(item, _)| item.shown()).join(", ");
    Err((Status::Ambiguous, format!("there are different answer sheets: {names}; keep one")))
}

/// Keeps those that pass, if any do.
fn narrow<T>(found: &mut Vec<T>, passes: impl Fn(&T) -> bool) {
    if found.iter().any(&passes) {
        found.retain(passes);
    }
}

/// The folder that holds the code: the one that goes with the sheet, or the only one.
fn choose_code<'a>(items: &'a [Item], home: Option<&[String]>) -> Result<Option<&'a [String]>, Refusal> {
    let entry_points = |name: &'static str| items.iter().filter(move |item| is_copy_of(item.name(), name));
    let mut roots = Files::ENTRY_POINTS.into_iter().flat_map(entry_points).map(Item::folder).unique().collect_vec();
    narrow(&mut roots, |root| home.is_some_and(|home| root.starts_with(home) && root[home.len()..] == [code::FOLDER]));
    narrow(&mut roots, |&root| home == Some(root));
    match roots[..] {
        [_, _, ..] => Err((
            Status::Ambiguous,
            format!("there is code in {}; keep one", roots.iter().map(|root| root.join("/")).join(" and ")),
        )),
        _ => Ok(roots.pop()),
    }
}

fn returned(items: &[Item], home: &[String]) -> Option<Problem> {
    let item = items.iter().find(|item| item.folder() == home && item.name() == PROBLEM)?;
    Problem::from_json(&Source::decode("", &item.read(LARGEST_SHEET).ok()?).ok()?.text).ok()
}

/// Whether a file is this one as systems rename it: `Answers.TXT`, `answers-1.txt`, `answers (2).txt`, `answers.txt.txt`.
fn is_copy_of(name: &str, original: &str) -> bool {
    let (name, (stem, ending)) = (name.to_lowercase(), original.split_once('.').unwrap_or((original, "")));
    let middle = name.strip_prefix(stem).and_then(|rest| rest.strip_suffix(ending)?.strip_suffix('.'));
    let is_count = |middle: &str| {
        middle.starts_with(['-', ' ', '(']) && middle.chars().all(|c| c.is_ascii_digit() || "- ()".contains(c))
    };
    middle.is_some_and(|middle| middle.is_empty() || middle.strip_prefix('.') == Some(ending) || is_count(middle))
}
