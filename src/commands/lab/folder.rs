//! A lab's folder on disk. Nothing here overwrites a student's file without keeping it.

use std::fs;
use std::path::{Path, PathBuf};

use do10_labs::code::{self, Files};
use do10_labs::course::write_new;
use do10_labs::lab::{PROBLEM, Problem, Report, SHEET};
use do10_lang::{Language, Source};

use crate::console::message;
use crate::disk::{first_free, is_taken, read_if_there};
use crate::failure::{Failure, Outcome};

pub const SOLUTION: &str = "solution.md";
/// Where replaced files go.
const KEPT: &str = "kept";
/// How far below the current folder `list` looks, and at how many folders.
const DEEPEST: usize = 3;
const MOST_SEARCHED: usize = 5000;

pub struct LabFolder {
    dir: PathBuf,
    pub problem: Problem,
}

/// Writes the files that the folder lacks, and says whether the lab is new there.
pub fn create(dir: &Path, problem: &Problem) -> Outcome<bool> {
    let refused = |why: String| Err(Failure::Refused(format!("{why}; name a new folder with --dir")));
    if dir.join(PROBLEM).exists() {
        // An earlier release may have set other targets on the same programs, and those stand.
        let started = LabFolder::open(dir)?.problem;
        if !started.has_programs_of(problem) {
            return refused(format!("{} holds another problem", dir.display()));
        }
        return add_missing(dir, &started.files()).map(|()| false);
    }
    let files = problem.files();
    let mut there = files.iter().map(|(name, text)| (dir.join(name), text)).filter(|(path, _)| is_taken(path));
    match there.find(|(path, text)| fs::read(path).ok().as_deref() != Some(text.as_bytes())) {
        Some((path, _)) => refused(format!("{} is already there", path.display())),
        None => add_missing(dir, &files).map(|()| true),
    }
}

/// The lab folders at or below the current one, nearest first.
pub fn find_all() -> Vec<LabFolder> {
    let (mut dirs, mut found, mut next) = (vec![(PathBuf::from("."), 0)], Vec::new(), 0);
    while let Some((dir, depth)) = dirs.get(next).filter(|_| next < MOST_SEARCHED).cloned() {
        next += 1;
        if dir.join(PROBLEM).is_file() && dir.join(SHEET).is_file() {
            found.extend(LabFolder::open(&dir).ok());
        }
        let entries = fs::read_dir(&dir).into_iter().flatten().flatten().take_while(|_| depth < DEEPEST);
        let is_visible = |entry: &fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
        let mut below: Vec<_> = entries
            .filter(|entry| is_visible(entry) && entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .map(|entry| (entry.path(), depth + 1))
            .collect();
        below.sort();
        dirs.append(&mut below);
    }
    found
}

impl LabFolder {
    /// Takes the folder, or any file in it.
    pub fn open(path: &Path) -> Outcome<LabFolder> {
        let dir = path.parent().filter(|_| path.is_file()).unwrap_or(path).to_owned();
        let file = dir.join(PROBLEM);
        let Some(bytes) = read_if_there(&file)? else {
            let place = if dir == Path::new(".") { "this".into() } else { dir.display().to_string() };
            return Err(Failure::Refused(format!(
                "{place} is not a lab's folder, since it has no {PROBLEM}; name one, or make one with `do10 lab start N`"
            )));
        };
        let problem = Problem::from_json(&text(&bytes));
        let problem = problem.map_err(|error| Failure::Refused(format!("cannot use {}: {error}", file.display())))?;
        Ok(LabFolder { dir, problem })
    }

    pub fn shown(&self) -> String {
        self.dir.strip_prefix(".").ok().filter(|dir| *dir != Path::new("")).unwrap_or(&self.dir).display().to_string()
    }

    pub fn sheet(&self) -> Outcome<Vec<u8>> {
        let path = self.dir.join(SHEET);
        let missing =
            || Failure::Refused(format!("{} is missing; `do10 lab reset` writes a blank one", path.display()));
        read_if_there(&path)?.ok_or_else(missing)
    }

    pub fn sheet_text(&self) -> Outcome<String> {
        Ok(text(&self.sheet()?))
    }

    pub fn paper_report(&self) -> Outcome<Report> {
        Ok(self.problem.grade_bytes(&self.sheet()?))
    }

    /// On the paper questions and the code task.
    pub fn report(&self, confined: bool) -> Outcome<Report> {
        let mut report = self.paper_report()?;
        if let Some((task, points)) = self.problem.code_task() {
            report.push(task.check(&self.dir, confined).marked(points));
        }
        Ok(report)
    }

    /// Something that changes whenever the student's work does.
    pub fn work(&self) -> Option<(Vec<u8>, Option<Files>)> {
        Some((self.sheet().ok()?, Files::read(&self.dir.join(code::FOLDER)).ok()))
    }

    pub fn was_solved(&self) -> bool {
        self.sheet_text().is_ok_and(|sheet| answers(&sheet).eq(answers(&self.problem.key_sheet())))
    }

    /// Writes a file. What it held is first kept, unless that is the `worthless` text; this gives the copy.
    pub fn replace(&self, name: &str, text: &str, worthless: &str) -> Outcome<Option<PathBuf>> {
        let path = self.dir.join(name);
        let is_work = |old: &Vec<u8>| old != worthless.as_bytes() && old != text.as_bytes();
        let copy = read_if_there(&path)?.filter(is_work).map(|old| self.keep(name, &old)).transpose()?;
        fs::write(&path, text).map_err(Failure::file("write", &path))?;
        Ok(copy)
    }

    /// Puts back whatever is missing, and any program that has been edited.
    pub fn restore(&self) -> Outcome {
        let files = self.problem.files();
        let is_program = |name: &str| !name.contains('/') && name != PROBLEM && Language::from_path(name).is_some();
        for (name, text) in files.iter().filter(|(name, _)| is_program(name)) {
            if let Some(copy) = self.replace(name, text, "")? {
                message(format_args!("note: your changes to {name} are kept in {}", copy.display()));
            }
        }
        add_missing(&self.dir, &files)
    }

    /// Saves a copy as `kept/1-answers.txt`, or under the next number that is free.
    fn keep(&self, name: &str, contents: &[u8]) -> Outcome<PathBuf> {
        let path = first_free(|n| self.dir.join(KEPT).join(format!("{n}-{name}")));
        write_new(&path, contents)?;
        Ok(path)
    }
}

fn add_missing(dir: &Path, files: &[(String, String)]) -> Outcome {
    let mut missing = files.iter().map(|(name, text)| (dir.join(name), text)).filter(|(path, _)| !path.exists());
    missing.try_for_each(|(path, text)| Ok(write_new(&path, text.as_bytes())?))
}

/// A sheet without the prompts, which a later release may word otherwise.
fn answers(sheet: &str) -> impl Iterator<Item = &str> {
    sheet.lines().filter(|line| !line.starts_with('#'))
}

fn text(bytes: &[u8]) -> String {
    Source::decode("", bytes).map(|source| source.text).unwrap_or_default()
}
