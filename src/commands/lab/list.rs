//! `do10 lab list`

use std::io::Write;

use do10_labs::lab::progress::{self, Attempt, Next};
use do10_labs::lab::{LABS, Lab, Report};
use do10_render::format::printable;

use super::folder::{self, LabFolder};
use crate::console::{Console, message};
use crate::failure::Outcome;

pub(crate) fn list(console: &mut Console) -> Outcome {
    let folders = folder::find_all();
    let marked: Vec<_> = folders.iter().filter_map(|folder| Some((folder, folder.paper_report().ok()?))).collect();
    let attempts: Vec<Attempt> = marked.iter().map(|(folder, report)| folder.attempt(report)).collect();
    let width = LABS.iter().map(|lab| lab.title.len()).max().unwrap_or(0);
    for lab in LABS {
        let mastered = progress::mastered(lab, &attempts).map(|level| format!("  (mastered {level} of 3)"));
        let line =
            format!("{:02}  {:width$}  {}{}", lab.number, lab.title, best(lab, &marked), mastered.unwrap_or_default());
        writeln!(console, "{}", line.trim_end())?;
    }
    if let Some(next) = progress::next_of_all(&attempts) {
        console.flush()?;
        offer(&next);
    }
    Ok(())
}

/// The mark and the name of the lab's best folder.
fn best(lab: &Lab, marked: &[(&LabFolder, Report)]) -> String {
    let own = marked.iter().filter(|(_, report)| report.lab == lab.number);
    let best = own.rev().max_by(|(_, a), (_, b)| (a.score / a.max_score).total_cmp(&(b.score / b.max_score)));
    let Some((folder, report)) = best else { return String::new() };
    let state = match report.is_perfect() {
        true if folder.was_solved() && folder.attempt(report).right_at.is_none() => "solved for you".into(),
        true => "done".into(),
        false => format!("{} of {}", report.score, report.max_score),
    };
    format!("{state:10}  {}", printable(&folder.shown()))
}

fn offer(next: &Next) {
    let mut command = format!("do10 lab start {}", next.lab);
    if !next.difficulty.is_first() {
        command += &format!(" --difficulty {}", next.difficulty);
    }
    if next.seed != 1 {
        command += &format!(" --seed {}", next.seed);
    }
    if next.mistakes.is_empty() {
        return message(format_args!("\nTo start one: {command}"));
    }
    message(format_args!("\nIn lab {}, you were caught out by:", next.lab));
    for mistake in &next.mistakes {
        message(format_args!("  • {}", mistake.explanation()));
    }
    message(format_args!("For a variant that tests that again: {command}"));
}
