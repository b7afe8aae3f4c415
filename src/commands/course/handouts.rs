//! `do10 course handouts`

use std::io::Write;
use std::path::PathBuf;

use do10_render::counted;

use super::{OneLab, with_progress};
use crate::console::{Console, message};
use crate::failure::Outcome;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    lab: OneLab,
    /// Where to put them; folders that are there already are left alone
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
}

pub(crate) fn run(Args { lab, out }: Args, console: &mut Console) -> Outcome {
    let (course, assignment) = lab.open()?;
    let made = with_progress("Writing", |progress| course.handouts(&assignment, &out, progress))?;
    if made.issued_before > 0 {
        message(format_args!(
            "note: {} kept the problem on record in {}; if nothing has gone out yet, remove that file to start afresh",
            counted(made.issued_before, "student"),
            made.record.display()
        ));
    }
    let left =
        if made.left_alone > 0 { format!(", and left the {} there alone", made.left_alone) } else { String::new() };
    if let Some(kept) = made.kept {
        message(format_args!("note: {kept}"));
    }
    writeln!(console, "{}\nWrote {} to {}{left}.", assignment.title(), counted(made.written, "folder"), out.display())?;
    let (archive, is_for_moodle) = made.archive;
    let how = if is_for_moodle { "; upload it to Moodle as feedback files" } else { ", with a zip for each student" };
    Ok(writeln!(console, "They are all in {} too{how}.", archive.display())?)
}
