//! A lab's folder on disk. Nothing here overwrites a student's file without keeping it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use do10_course::code::{self, Files, Verdict};
use do10_course::output::{first_free, is_start_of, make_folder, write_over, write_starters};
use do10_labs::lab::progress::{Attempt, Time};
use do10_labs::lab::tasks::{self, Task};
use do10_labs::lab::{PROBLEM, Problem, Report, SHEET};
use do10_lang::{Language, Source};

use super::history;
use crate::console::message;
use crate::disk::read_if_there;
use crate::failure::{Failure, Outcome};

pub(crate) const SOLUTION: &str = "solution.md";
/// Where replaced files go.
const KEPT: &str = "kept";
/// How far below the current folder `list` looks, and at how many folders.
const DEEPEST: usize = 3;
const MOST_SEARCHED: usize = 5000;

pub(crate) struct LabFolder {
    dir: PathBuf,
    pub problem: Problem,
}

/// Writes the files that the folder lacks, and says whether the lab is new there.
pub(crate) fn create(dir: &Path, problem: &Problem) -> Outcome<bool> {
    let problem = &with_code(problem.clone());
    let (record, whole) = (dir.join(PROBLEM), problem.to_json());
    let was_cut_short = is_start_of(&record, whole.trim_end().as_bytes()) && LabFolder::open(dir).is_err();
    if !record.exists() || was_cut_short {
        write_starters(dir, &problem.files())?;
        return Ok(true);
    }
    // An earlier release may have set other targets on the same programs, and those stand.
    let started = LabFolder::open(dir)?.problem;
    if !started.has_programs_of(problem) {
        return Err(Failure::Refused(format!("{} holds another problem; name a new folder with --dir", dir.display())));
    }
    add_missing(dir, started.files()).map(|()| false)
}

/// A new folder has its lab's code task, even one that a folder must give points to have.
fn with_code(mut problem: Problem) -> Problem {
    if problem.code_task().is_none() && problem.lab().task().is_some() {
        problem.code_points = Some(tasks::POINTS);
    }
    problem
}

/// The lab folders at or below the current one, nearest first.
pub(crate) fn find_all() -> Vec<LabFolder> {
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
    pub(crate) fn open(path: &Path) -> Outcome<LabFolder> {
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

    pub(crate) fn shown(&self) -> String {
        self.dir.strip_prefix(".").ok().filter(|dir| *dir != Path::new("")).unwrap_or(&self.dir).display().to_string()
    }

    pub(crate) fn sheet(&self) -> Outcome<Vec<u8>> {
        let path = self.dir.join(SHEET);
        let missing =
            || Failure::Refused(format!("{} is missing; `do10 lab reset` writes a blank one", path.display()));
        read_if_there(&path)?.ok_or_else(missing)
    }

    pub(crate) fn sheet_text(&self) -> Outcome<String> {
        Ok(text(&self.sheet()?))
    }

    pub(crate) fn paper_report(&self) -> Outcome<Report> {
        Ok(self.problem.grade_bytes(&self.sheet()?))
    }

    /// On the paper questions and the code task. It notes the student's progress, and saves a program that the code gets
    /// wrong.
    pub(crate) fn report(&self, confined: bool) -> Outcome<Report> {
        let mut report = self.paper_report()?;
        self.remember(&report);
        if let Some((task, points)) = self.problem.code_task() {
            let mut verdict = self.check_code(task, confined);
            code::save_failure(task, &self.dir, &mut verdict);
            report.push(verdict.marked(points));
        }
        Ok(report)
    }

    pub(crate) fn check_code(&self, task: Task, confined: bool) -> Verdict {
        code::check(task, &self.dir, confined)
    }

    /// Something that changes whenever the student's work does.
    pub(crate) fn work(&self) -> Option<(Vec<u8>, Option<Files>)> {
        Some((self.sheet().ok()?, Files::read(&self.dir.join(tasks::FOLDER)).ok()))
    }

    /// A student may well type the key to the letter, but `solve` leaves its solution too.
    pub(crate) fn was_solved(&self) -> bool {
        self.dir.join(SOLUTION).exists()
            && self.sheet_text().is_ok_and(|sheet| answers(&sheet).eq(answers(&self.problem.key_sheet())))
    }

    /// `report` is on its paper questions as they now stand.
    pub(crate) fn attempt(&self, report: &Report) -> Attempt {
        let (seed, difficulty) = (self.problem.seed().unwrap_or(0), self.problem.difficulty());
        let mut attempt = Attempt { lab: report.lab, seed, difficulty, ..Attempt::default() };
        history::read(&self.dir, &mut attempt);
        let saved_at = self.saved_at().unwrap_or(0);
        if attempt.right_at.is_none() && report.is_perfect() && !self.dir.join(SOLUTION).exists() {
            attempt.right_at = Some(saved_at);
        }
        for mistake in report.mistakes() {
            if !attempt.has_made(mistake) {
                attempt.mistakes.push((mistake, saved_at));
            }
        }
        attempt
    }

    /// Keeps what a report on the paper questions shows, for when the sheet has changed.
    pub(crate) fn remember(&self, report: &Report) {
        history::add(&self.dir, &self.attempt(report));
    }

    /// Work dates from when its sheet was saved, however much later it is marked.
    fn saved_at(&self) -> Option<Time> {
        let modified = fs::metadata(self.dir.join(SHEET)).ok()?.modified().ok()?;
        modified.duration_since(UNIX_EPOCH).ok()?.as_millis().try_into().ok()
    }

    /// Writes a file. What it held is first kept, unless that is the `worthless` text; this gives the copy.
    pub(crate) fn replace(&self, name: &str, text: &str, worthless: &str) -> Outcome<Option<PathBuf>> {
        let path = self.dir.join(name);
        let is_work = |old: &Vec<u8>| old != worthless.as_bytes() && old != text.as_bytes();
        let copy = read_if_there(&path)?.filter(is_work).map(|old| self.keep(name, &old)).transpose()?;
        write_over(&path, text.as_bytes())?;
        Ok(copy)
    }

    /// Puts back whatever is missing, and any program that has been edited.
    pub(crate) fn restore(&self) -> Outcome {
        let files = self.problem.files();
        let is_program = |name: &str| !name.contains('/') && name != PROBLEM && Language::from_path(name).is_some();
        for (name, text) in files.iter().filter(|(name, _)| is_program(name)) {
            if let Some(copy) = self.replace(name, text, "")? {
                message(format_args!("note: your changes to {name} are kept in {}", copy.display()));
            }
        }
        add_missing(&self.dir, files)
    }

    /// Saves a copy as `kept/1-answers.txt`, or under the next number that is free.
    fn keep(&self, name: &str, contents: &[u8]) -> Outcome<PathBuf> {
        let path = first_free(|n| self.dir.join(KEPT).join(format!("{n}-{name}")));
        make_folder(&self.dir.join(KEPT))?;
        write_over(&path, contents)?;
        Ok(path)
    }
}

fn add_missing(dir: &Path, mut files: Vec<(String, String)>) -> Outcome {
    files.retain(|(name, _)| !dir.join(name).exists());
    if !files.is_empty() {
        write_starters(dir, &files)?;
    }
    Ok(())
}

/// A sheet without the prompts, which a later release may word otherwise.
fn answers(sheet: &str) -> impl Iterator<Item = &str> {
    sheet.lines().filter(|line| !line.starts_with('#'))
}

fn text(bytes: &[u8]) -> String {
    Source::decode("", bytes).map(|source| source.text).unwrap_or_default()
}
