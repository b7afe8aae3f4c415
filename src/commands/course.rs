//! `do10 course`: everything that an instructor does with a class. Each subcommand has a file.

mod autograder;
mod exam;
mod grade;
mod handouts;
mod init;
mod key;
mod quiz;

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Subcommand;
use do10_course::output::{Seal, make_folder};
use do10_course::{self as course, Assignment, Course, Service};
use indicatif::{ProgressBar, ProgressStyle};

use crate::console::{Console, message};
use crate::disk::write_file;
use crate::failure::{Failure, Outcome};

const EXAMPLES: &str = "\
Examples:
  do10 course init cs426 --roster students.csv
  do10 course handouts cs426 5 --out handouts/05
  do10 course grade cs426 5 submissions.zip --out results/05
  do10 course exam cs426 2,5,9 --name midterm --out midterm";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Make a course with every lab and a secret of its own
    Init(init::Args),
    /// Write one lab folder for each student, named by id
    Handouts(handouts::Args),
    /// Grade a class, and write a gradebook, feedback, a file to import and a page of common mistakes
    Grade(grade::Args),
    /// Print the worked solution of one student's variant
    Key(key::Args),
    /// Make a bundle to upload to Gradescope or PrairieLearn
    Autograder(autograder::Args),
    /// Write printable variants of the paper questions, each with its key, as PDF and LaTeX
    Exam(exam::Args),
    /// Write questions for Moodle or Canvas to mark, as Moodle XML or QTI
    Quiz(quiz::Args),
    /// What a bundle's script runs
    #[command(hide = true)]
    Autograde { service: Service, root: PathBuf },
    /// What `grade` runs for each sheet and each program
    #[command(hide = true)]
    Mark,
}

#[derive(clap::Args)]
struct OneLab {
    /// The course's folder
    dir: PathBuf,
    /// A lab's number, or the name of an exercise in course.toml
    lab: String,
}

#[derive(clap::Args)]
struct Labs {
    /// The course's folder
    dir: PathBuf,
    /// Labs' numbers or exercises' names, such as 2,5,9
    #[arg(required = true, value_delimiter = ',')]
    labs: Vec<String>,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    match args.action {
        Action::Init(args) => init::run(args, console),
        Action::Handouts(args) => handouts::run(args, console),
        Action::Grade(args) => grade::run(args, console),
        Action::Key(args) => key::run(args, console),
        Action::Autograder(args) => autograder::run(args, console),
        Action::Exam(args) => exam::run(args, console),
        Action::Quiz(args) => quiz::run(args, console),
        Action::Mark => Ok(console.write_all(course::mark_alone(std::io::stdin())?.as_bytes())?),
        Action::Autograde { service, root } => Ok(course::autograde(service, &root)?),
    }
}

/// Writes a file for a learning system, and any folders above it.
fn write_upload(path: &Path, content: &[u8], seal: Seal) -> Outcome {
    make_folder(path.parent().unwrap_or(path))?;
    write_file(path, content, Some(seal))
}

/// Shows a bar on a terminal while the job runs.
fn with_progress<T>(verb: &'static str, job: impl FnOnce(course::Progress) -> T) -> T {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos} of {len}").expect("the template is sound");
    let bar = ProgressBar::no_length().with_style(style).with_message(verb);
    let result = job(&|done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    result
}

fn assignment(course: &Course, name: &str) -> Outcome<Assignment> {
    let assignment = course.assignment(name)?;
    for warning in assignment.warnings() {
        message(format_args!("warning: {warning}"));
    }
    Ok(assignment)
}

impl OneLab {
    fn open(&self) -> Outcome<(Course, Assignment)> {
        let course = Course::open(&self.dir)?;
        let assignment = assignment(&course, &self.lab)?;
        Ok((course, assignment))
    }
}

impl Labs {
    fn open(&self) -> Outcome<(Course, Vec<Assignment>)> {
        let course = Course::open(&self.dir)?;
        let assignments = self.labs.iter().map(|name| assignment(&course, name)).collect::<Outcome<_>>()?;
        Ok((course, assignments))
    }
}

impl From<course::Error> for Failure {
    fn from(error: course::Error) -> Failure {
        Failure::refused(error)
    }
}
