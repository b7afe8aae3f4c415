//! `do10 course`: everything that an instructor does with a class.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Subcommand;
use do10_labs::course::{self, Assignment, Course, GRADEBOOK, PaperSize, Service, Status, write_new};
use do10_render::counted;
use do10_render::format::printable;
use indicatif::{ProgressBar, ProgressStyle};

use crate::console::{Console, message};
use crate::disk::is_same;
use crate::failure::{Failure, Outcome};

const EXAMPLES: &str = "\
Examples:
  do10 course init cs426 --roster students.csv
  do10 course handouts cs426 5 --out handouts/05
  do10 course grade cs426 5 submissions.zip --out results/05
  do10 course exam cs426 2,5,9 --name midterm --out midterm";

/// How many of the things to look at are listed. The page has them all.
const MOST_LISTED: usize = 10;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Make a course with every lab and a secret of its own
    Init {
        /// The course's folder
        dir: PathBuf,
        /// The class list, with an id and a name for each student, as a spreadsheet or learning system exports it
        #[arg(long, value_name = "CSV")]
        roster: PathBuf,
        /// The heading of the column of ids, where that is not plain
        #[arg(long, value_name = "HEADING")]
        id_column: Option<String>,
    },
    /// Write one lab folder for each student, named by id
    Handouts {
        #[command(flatten)]
        lab: OneLab,
        /// Where to put them; folders that are there already are left alone
        #[arg(short, long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Grade a class, and write a gradebook, feedback, JUnit XML and a page of common mistakes
    Grade {
        #[command(flatten)]
        lab: OneLab,
        /// A folder or a zip with each student's work, named by id or as a learning system names it
        submissions: PathBuf,
        /// Where to put the results; earlier ones there are kept
        #[arg(short, long, value_name = "DIR")]
        out: PathBuf,
        /// Run students' programs with all your own rights, where they cannot be confined
        #[arg(long)]
        unconfined: bool,
    },
    /// Print the worked solution of one student's variant
    Key {
        #[command(flatten)]
        lab: OneLab,
        /// The student's id
        id: String,
    },
    /// Make a bundle to upload to Gradescope or PrairieLearn
    Autograder {
        #[command(flatten)]
        lab: OneLab,
        /// gradescope or prairielearn
        #[arg(long = "for", value_name = "SERVICE")]
        service: Service,
        /// The archive to write
        #[arg(short, long, value_name = "ZIP")]
        out: PathBuf,
        /// A static do10 for x86-64 Linux [default: this one, if it is]
        #[arg(long, value_name = "FILE")]
        binary: Option<PathBuf>,
        /// How many variants PrairieLearn deals from
        #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..=1000))]
        variants: u16,
        /// Run students' programs unconfined, where the service cannot confine them
        #[arg(long)]
        unconfined: bool,
    },
    /// Write printable variants of the paper questions, each with its key, as PDF
    Exam {
        #[command(flatten)]
        labs: Labs,
        /// The folder for exam-A.pdf, key-A.pdf and so on
        #[arg(short, long, value_name = "DIR")]
        out: PathBuf,
        /// Its title; each name has variants of its own
        #[arg(long, default_value = "Exam")]
        name: String,
        /// How many variants
        #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=26))]
        variants: u8,
        /// Only these questions, as course.toml names them
        #[arg(long, value_name = "IDS", value_delimiter = ',')]
        questions: Vec<String>,
        /// a4 or letter
        #[arg(long, value_name = "SIZE", default_value = "a4")]
        paper: PaperSize,
    },
    /// Write a bank of questions for Moodle to mark, as Moodle XML
    Quiz {
        #[command(flatten)]
        labs: Labs,
        /// The file to write
        #[arg(short, long, value_name = "XML")]
        out: PathBuf,
        /// How many variants of each question
        #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=200))]
        variants: u16,
    },
    /// What a bundle's script runs
    #[command(hide = true)]
    Autograde { service: Service, root: PathBuf },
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

pub fn run(args: Args, console: &mut Console) -> Outcome {
    let said = match args.action {
        Action::Init { dir, roster, id_column } => init(&dir, &roster, id_column.as_deref())?,
        Action::Handouts { lab, out } => handouts(&lab, &out)?,
        Action::Grade { lab, submissions, out, unconfined } => {
            return grade(&lab, &submissions, &out, !unconfined, console);
        }
        Action::Key { lab, id } => lab.open().and_then(|(course, assignment)| Ok(course.key(&assignment, &id)?))?,
        Action::Autograder { lab, service, out, binary, variants, unconfined } => {
            let (course, assignment) = lab.open()?;
            write_new(&out, &course.bundle(&assignment, service, binary.as_deref(), variants.into(), !unconfined)?)?;
            let next = match service {
                Service::Gradescope => {
                    "Upload it under Configure Autograder, and give out the folders of `do10 course handouts`."
                }
                Service::PrairieLearn => "Unpack it in your course's questions folder.",
            };
            if service == Service::Gradescope && !course.roster()?.has_addresses() {
                message(
                    "note: the roster has no email addresses, so each id must be Gradescope's SID or what comes before the @",
                );
            }
            format!("Wrote {}. {next}", out.display())
        }
        Action::Exam { labs, out, name, variants, questions, paper } => {
            let (course, assignments) = labs.open()?;
            let mut files = course.exam(&assignments, &name, variants, &questions, paper)?;
            // Any that is in the way is met before a new one is written.
            files.sort_by_key(|(name, _)| !out.join(name).exists());
            files.iter().try_for_each(|(name, bytes)| write_new(&out.join(name), bytes))?;
            format!(
                "Wrote {} and {} to {}.",
                counted(variants.into(), "variant"),
                counted(variants.into(), "key"),
                out.display()
            )
        }
        Action::Quiz { labs, out, variants } => {
            let (course, assignments) = labs.open()?;
            let quiz = course.quiz(&assignments, variants.into())?;
            write_new(&out, quiz.xml.as_bytes())?;
            if !quiz.left_out.is_empty() {
                message(format_args!(
                    "note: Moodle cannot mark these, so they are left out: {}",
                    quiz.left_out.join(", ")
                ));
            }
            format!(
                "Wrote {} to {}. Import it into the question bank as Moodle XML.",
                counted(quiz.questions, "question"),
                out.display()
            )
        }
        Action::Autograde { service, root } => return Ok(course::autograde(service, &root)?),
    };
    Ok(writeln!(console, "{}", said.trim_end())?)
}

fn init(dir: &Path, roster: &Path, id_column: Option<&str>) -> Outcome<String> {
    let roster = Course::init(dir, roster, id_column)?.roster()?;
    if roster.staff > 0 {
        message(format_args!("note: the roster's staff ({}) are left out", roster.staff));
    }
    let (students, dir) = (counted(roster.students.len(), "student"), dir.display());
    Ok(format!(
        "Made a course for {students}, with ids from the column `{}`.\n\
         Choose labs and points in {dir}/course.toml, and keep a private copy of {dir}/secret.\n\
         Then: do10 course handouts {dir} 1 --out handouts/01",
        roster.id_column
    ))
}

fn handouts(lab: &OneLab, out: &Path) -> Outcome<String> {
    let (course, assignment) = lab.open()?;
    let made = with_progress("Writing", |progress| course.handouts(&assignment, out, progress))?;
    if made.issued_before > 0 {
        message(format_args!(
            "note: {} kept the problem on record in {}; if nothing has gone out yet, remove that file to start afresh",
            counted(made.issued_before, "student"),
            made.record.display()
        ));
    }
    let left =
        if made.left_alone > 0 { format!(", and left the {} there alone", made.left_alone) } else { String::new() };
    Ok(format!("{}\nWrote {} to {}{left}.", assignment.title(), counted(made.written, "folder"), out.display()))
}

fn grade(lab: &OneLab, submissions: &Path, out: &Path, confined: bool, console: &mut Console) -> Outcome {
    let (course, assignment) = lab.open()?;
    fs::create_dir_all(out).map_err(Failure::file("make the folder", out))?;
    if is_same(out, submissions) {
        return Err(Failure::refused("the results need a folder of their own, apart from the submissions"));
    }
    let class = with_progress("Grading", |progress| course.grade(&assignment, submissions, out, confined, progress))?;
    if let Some(kept) = class.write(out)? {
        message(format_args!("note: the results that were there are now in {}", kept.display()));
    }
    if class.was_never_handed_out {
        message("warning: no handouts were on record, so the variants were drawn afresh from the secret");
    }

    let noted = class.grades.iter().filter(|grade| grade.status != Status::Missing && !grade.notes.is_empty());
    let noted =
        noted.map(|grade| format!("{} ({}): {}", grade.student.id, grade.status.name(), grade.notes.join("; ")));
    let notes: Vec<String> = class.unmatched.iter().cloned().chain(noted).collect();
    notes.iter().take(MOST_LISTED).for_each(|note| message(format_args!("warning: {}", printable(note))));
    if notes.len() > MOST_LISTED {
        message(format_args!("warning: and {} more, which mistakes.html lists", notes.len() - MOST_LISTED));
    }

    let mean = class.mean().map(|mean| format!("; mean {mean} of {}", class.max_score())).unwrap_or_default();
    writeln!(console, "{}\n{}{mean}.", class.title, class.tally())?;
    writeln!(console, "Wrote {GRADEBOOK}, feedback, junit.xml and mistakes.html to {}.", out.display())?;
    if class.grades.iter().any(|grade| grade.status == Status::Ungraded) { Err(Failure::Negative) } else { Ok(()) }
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

impl OneLab {
    fn open(&self) -> Outcome<(Course, Assignment)> {
        let course = Course::open(&self.dir)?;
        let assignment = course.assignment(&self.lab)?;
        Ok((course, assignment))
    }
}

impl Labs {
    fn open(&self) -> Outcome<(Course, Vec<Assignment>)> {
        let course = Course::open(&self.dir)?;
        let assignments = self.labs.iter().map(|name| course.assignment(name)).collect::<Result<_, _>>()?;
        Ok((course, assignments))
    }
}

impl From<course::Error> for Failure {
    fn from(error: course::Error) -> Failure {
        Failure::refused(error)
    }
}
