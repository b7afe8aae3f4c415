//! `do10 course key`

use std::io::Write;

use super::OneLab;
use crate::console::Console;
use crate::failure::Outcome;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    lab: OneLab,
    /// The student's id
    id: String,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    let (course, assignment) = args.lab.open()?;
    Ok(writeln!(console, "{}", course.key(&assignment, &args.id)?.trim_end())?)
}
