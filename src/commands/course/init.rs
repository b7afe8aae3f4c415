//! `do10 course init`

use std::io::Write;
use std::path::PathBuf;

use do10_course::{Columns, Course};
use do10_render::counted;

use crate::console::{Console, message};
use crate::failure::Outcome;

const COLUMNS: &str = "Columns that do10 does not find";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The course's folder
    dir: PathBuf,
    /// The class list, with an id and a name for each student, as a spreadsheet or learning system exports it
    #[arg(long, value_name = "CSV")]
    roster: PathBuf,
    /// The heading of the column of ids
    #[arg(long, value_name = "HEADING", help_heading = COLUMNS)]
    id_column: Option<String>,
    /// Of whole names
    #[arg(long, value_name = "HEADING", help_heading = COLUMNS)]
    name_column: Option<String>,
    /// Of first names
    #[arg(long, value_name = "HEADING", help_heading = COLUMNS)]
    first_name_column: Option<String>,
    /// Of last names
    #[arg(long, value_name = "HEADING", help_heading = COLUMNS)]
    last_name_column: Option<String>,
    /// Of email addresses or usernames
    #[arg(long, value_name = "HEADING", help_heading = COLUMNS)]
    email_column: Option<String>,
    /// Of teams, whose members share their work and its mark
    #[arg(long, value_name = "HEADING", help_heading = COLUMNS)]
    team_column: Option<String>,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    let columns = Columns {
        id: args.id_column,
        name: args.name_column,
        first_name: args.first_name_column,
        last_name: args.last_name_column,
        email: args.email_column,
        team: args.team_column,
    };
    let roster = Course::init(&args.dir, &args.roster, columns)?.roster()?;
    if !roster.has_names() {
        message(
            "warning: no column of names was found, and most systems name submissions by them; in course.toml, \
             give its heading as `name-column`, or as `first-name-column` and `last-name-column`",
        );
    }
    if roster.staff > 0 {
        message(format_args!("note: the roster's staff ({}) are left out", roster.staff));
    }
    let (students, dir) = (counted(roster.students.len(), "student"), args.dir.display());
    writeln!(console, "Made a course for {students}, with ids from the column `{}`.", roster.id_column)?;
    writeln!(console, "Choose labs and points in {dir}/course.toml, and keep a private copy of {dir}/secret.")?;
    Ok(writeln!(console, "Then: do10 course handouts {dir} 1 --out handouts/01")?)
}
