//! The answer sheets in a submission, whatever they are called.

use do10_labs::lab::{LABS, Problem, SHEET};
use itertools::Itertools;

use super::{HANDED_OUT, Refusal, Submission, code, is_below, is_copy_of, is_guide, read, text};
use crate::Status;
use crate::table::squashed;
use crate::tree::Item;

/// As much as marking reads.
const LARGEST_SHEET: u64 = 256 << 10;
const MOST_SHEETS: usize = 16;
/// How many files with other names are looked into.
const MOST_SEARCHED: usize = 200;

#[derive(Default)]
pub(crate) struct Sheets {
    pub attempt: usize,
    /// Each text once, with its file and whether that is a main one.
    pub found: Vec<(Item, bool, String)>,
    /// Why a file that is called a sheet cannot be marked.
    pub faults: Vec<String>,
}

impl Submission {
    /// Those of the latest attempt before this one that has any.
    pub(crate) fn sheets(&self, problem: &Problem, before: usize) -> Result<Sheets, Refusal> {
        let ids = ids(problem);
        for attempt in
            self.files.iter().map(|file| file.attempt).filter(|&attempt| attempt < before).sorted().rev().dedup()
        {
            let sheets = find(&self.files.iter().filter(|file| file.attempt == attempt).collect_vec(), &ids)?;
            if !sheets.found.is_empty() || !sheets.faults.is_empty() {
                return Ok(Sheets { attempt, ..sheets });
            }
        }
        Ok(Sheets::default())
    }
}

fn find(files: &[&Item], ids: &[String]) -> Result<Sheets, Refusal> {
    let (named, mut others): (Vec<&Item>, Vec<&Item>) = files.iter().partition(|file| is_named_sheet(file));
    others.retain(|file| !code::is_source(file));
    others.sort_by_key(|file| file.ending() != "txt");
    let too_many = || (Status::Ambiguous, format!("there are more than {MOST_SHEETS} answer sheets; keep one"));
    if named.len() > MOST_SEARCHED {
        return Err(too_many());
    }

    let mut sheets = Sheets::default();
    for &file in named.iter().chain(others.iter().take(MOST_SEARCHED)) {
        match read_sheet(file, ids) {
            Ok(text) if sheets.found.iter().any(|(_, _, same)| *same == text) => {}
            Ok(_) if sheets.found.len() == MOST_SHEETS => return Err(too_many()),
            Ok(text) => sheets.found.push((file.clone(), is_named_sheet(file) && !is_below(file, &named), text)),
            Err(why) if is_named_sheet(file) => sheets.faults.push(format!("{} cannot be marked: {why}", file.shown())),
            Err(_) => {}
        }
    }
    Ok(sheets)
}

/// Its text, if it has the heading of one of the lab's questions.
pub(crate) fn read_sheet(file: &Item, ids: &[String]) -> Result<String, String> {
    let bytes = read(file, LARGEST_SHEET).map_err(|why| why.to_string())?;
    let text = text(&bytes).filter(|text| !text.starts_with("{\\rtf")).ok_or("it is not plain text")?;
    let text = if is_guide(file) || HANDED_OUT.contains(&file.ending().as_str()) { appended(&text, ids) } else { text };
    match text.lines().filter_map(heading).any(|heading| ids.contains(&heading)) {
        true => Ok(text),
        false if text.trim().is_empty() => Err("it is empty".into()),
        false => Err("it has the heading of none of this lab's questions".into()),
    }
}

/// The answers at the end of one of the handout's files. Those amid its own text cannot be told from that.
fn appended(text: &str, ids: &[String]) -> String {
    let lines = text.lines().collect_vec();
    let is_listed = |line: &str| line.trim_start().split_once(". ").is_some_and(|(n, _)| n.parse::<u32>().is_ok());
    let is_own = |line: &&str| line.starts_with("**[") || line.starts_with("## ") || is_listed(line);
    let is_heading = |line: &&str| heading(line).is_some_and(|heading| ids.contains(&heading));

    // The worked example comes before the tasks.
    let tasks = lines.iter().position(|line| line.trim() == "## Your tasks").unwrap_or(0);
    let start = (tasks..lines.len()).find(|&nth| is_heading(&lines[nth])).unwrap_or(lines.len());
    let has_only_example = tasks == 0 && text.contains("## A worked example");
    if has_only_example || lines[start..].iter().any(is_own) {
        return String::new();
    }
    // Feedback cites lines by number.
    "\n".repeat(start) + &lines[start..].join("\n")
}

/// The lab that a sheet is of, if its title or its headings say that it is not this one. Labs share some headings.
pub(crate) fn other_lab(sheet: &str, problem: &Problem) -> Option<u8> {
    let mut own = ids(problem);
    own.extend(problem.lab().questions().into_iter().map(squashed));
    let headings = sheet.lines().filter_map(heading).collect_vec();
    let has_title = |title: &str| sheet.lines().any(|line| line.trim().strip_prefix("# ") == Some(title));

    let mut others = LABS.iter().filter(|lab| lab.number != problem.lab().number);
    let by_headings = others.clone().filter_map(|lab| {
        let asked = lab.questions().into_iter().map(squashed).filter(|id| headings.contains(id)).collect_vec();
        asked.iter().any(|id| !own.contains(id)).then_some((asked.len(), lab.number))
    });
    let by_title = others.find(|lab| has_title(&lab.heading()) && !has_title(&problem.heading()));
    let own_count = headings.iter().unique().filter(|heading| own.contains(heading)).count();
    let likeliest = by_headings.max().filter(|&(count, _)| count > own_count);
    by_title.map(|lab| lab.number).or(likeliest.map(|(_, number)| number))
}

/// The problem's headings, as they are compared.
pub(super) fn ids(problem: &Problem) -> Vec<String> {
    problem.questions.iter().map(|question| squashed(&question.id)).collect()
}

fn heading(line: &str) -> Option<String> {
    Some(squashed(line.trim_start().strip_prefix('[')?.split_once(']')?.0))
}

pub(crate) fn is_named_sheet(file: &Item) -> bool {
    is_copy_of(file.name(), SHEET)
}
