//! `do10 course grade`

use std::io::Write;
use std::path::PathBuf;

use do10_course::output::make_folder;
use do10_course::{Class, GRADEBOOK, Grading, Status, TO_MARK};
use do10_render::counted;
use do10_render::format::printable;

use super::{OneLab, with_progress};
use crate::console::{Console, message};
use crate::disk::is_same;
use crate::failure::{Failure, Outcome};

/// How many of each sort of thing to look at are listed. The page has them all.
const MOST_LISTED: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    lab: OneLab,
    /// A folder or a zip with each student's work, named by id or as a learning system names it. Without one, new
    /// overrides, points and deadlines are applied to the marks so far
    submissions: Option<PathBuf>,
    /// Where to put the results; students with no new work keep the marks that they have there
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Run students' programs with all your own rights, where they cannot be confined
    #[arg(long)]
    unconfined: bool,
    /// Forget the files that earlier gradings could not place, since none is a student's work
    #[arg(long)]
    forget_unmatched: bool,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    let (submissions, out) = (args.submissions.as_deref(), args.out.as_path());
    let (course, assignment) = args.lab.open()?;
    make_folder(out)?;
    if submissions.is_some_and(|submissions| is_same(out, submissions)) {
        return Err(Failure::refused("the results need a folder of their own, apart from the submissions"));
    }
    let do10 = std::env::current_exe().ok();
    let (confined, forget_unmatched) = (!args.unconfined, args.forget_unmatched);
    let grading = Grading { submissions, out, confined, forget_unmatched, do10: do10.as_deref() };
    let class = with_progress("Grading", |progress| course.grade(&assignment, &grading, progress))?;
    if let Some(kept) = class.write(out)? {
        let kept = kept.display();
        message(format_args!(
            "note: the results that were there are now in {kept}; only overrides.csv changes a mark for good"
        ));
    }
    tell(&class);

    let mean = class.mean().map(|mean| format!("; mean {mean} of {}", class.max_score())).unwrap_or_default();
    writeln!(console, "{}\n{}{mean}.", class.title, class.tally())?;
    writeln!(console, "Wrote {GRADEBOOK}, import.csv, feedback and mistakes.html to {}.", out.display())?;
    let in_doubt = class.grades.iter().filter(|grade| grade.status.is_in_doubt());
    let (pending, others): (Vec<_>, Vec<_>) = in_doubt.partition(|grade| grade.status == Status::Pending);
    if pending.is_empty() && others.is_empty() {
        return Ok(());
    }
    if !pending.is_empty() {
        let (waiting, file) = (counted(pending.len(), "student"), out.join(TO_MARK));
        writeln!(console, "No total yet for {waiting}, whose answers in {} are for you to mark.", file.display())?;
        writeln!(console, "Give each row a score, add the rows to overrides.csv, and grade again.")?;
    }
    if !others.is_empty() {
        let waiting = counted(others.len(), "student");
        writeln!(console, "No score yet for {waiting}. Mend the files and grade again, or give one in overrides.csv.")?;
    }
    Err(Failure::Negative)
}

/// What a person should know of, the most pressing first.
fn tell(class: &Class) {
    if class.kept > 0 {
        message(format_args!("note: the earlier marks of {} are kept", counted(class.kept, "student")));
    }
    if let Some(maximum) = class.scaled_to() {
        message(format_args!(
            "note: the scores in import.csv are out of {maximum}, as the roster's column for them is"
        ));
    }
    let mut noted: Vec<_> = class.grades.iter().filter(|grade| !grade.notes.is_empty()).collect();
    noted.retain(|grade| ![Status::Missing, Status::Overridden].contains(&grade.status));
    noted.sort_by_key(|grade| !grade.status.is_in_doubt());
    let noted =
        noted.iter().map(|grade| format!("{} ({}): {}", grade.student.id, grade.status.name(), grade.notes.join("; ")));
    for lines in [&class.warnings, &class.unmatched, &noted.collect(), &class.alike] {
        for line in lines.iter().take(MOST_LISTED) {
            message(format_args!("warning: {:.400}", printable(line)));
        }
        if lines.len() > MOST_LISTED {
            message(format_args!("warning: and {} more, which mistakes.html lists", lines.len() - MOST_LISTED));
        }
    }
}
