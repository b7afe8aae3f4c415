//! Courses: a variant for each student, grading in bulk, autograder bundles, exams and quizzes.
//!
//! A course is a folder. Its secret and a student's id give that student's variant, which is then put on record
//! (`issued`). Grading reads only that record, so it depends neither on what the student sends back nor on what a later
//! release would generate.
//!
//! All of the labs' work with files and processes is here, so that `do10-labs` needs neither. Three modules know nothing
//! of courses, and serve a lone student too: [`output`] writes files, [`code`] grades a code task, and [`sandbox`]
//! confines the student's program.

mod apart;
mod archive;
mod assignment;
mod autograder;
mod bundle;
mod class;
pub mod code;
mod download;
mod exam;
mod exercise;
mod files;
mod grade;
mod handouts;
mod import;
mod issued;
mod lateness;
mod likeness;
mod marker;
mod marks;
mod markup;
pub mod output;
mod overrides;
mod parallel;
mod quiz;
mod results;
mod roster;
mod runner;
pub mod sandbox;
mod secret;
mod setting;
mod settings;
mod status;
mod submission;
mod table;
mod time;
mod tree;

use std::fs;
use std::path::{Path, PathBuf};

pub use apart::mark_alone;
pub use assignment::Assignment;
pub use autograder::autograde;
pub use bundle::{Bundle, Bundling, Service};
pub use class::{Class, Grading};
pub use do10_render::picture::paper::PaperSize;
pub use exam::{Exam, Papers};
pub use grade::Grade;
pub use handouts::Handouts;
pub use quiz::Bank;
pub use results::{GRADEBOOK, TO_MARK};
pub use roster::{Columns, Roster, Student, System};
pub use status::Status;

use files::failed;
use roster::{Directory, Teams};
use secret::Secret;
use settings::Settings;

const SETTINGS: &str = "course.toml";
const ROSTER: &str = "roster.csv";
const TEAMS: &str = "teams.csv";

pub struct Course {
    dir: PathBuf,
    settings: Settings,
}

/// Why a command cannot go on, as a sentence for the instructor.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub type Result<T> = std::result::Result<T, Error>;

/// Told how many students are done, and of how many.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

impl Course {
    /// Makes a course with every lab. A column needs naming only where the roster's headings do not show it.
    pub fn init(dir: &Path, roster: &Path, columns: impl Into<Columns>) -> Result<Course> {
        let mut columns = columns.into();
        let (bytes, parsed) = read_roster(roster, columns.clone())?;
        columns.id = Some(parsed.id_column);
        if let Some(taken) = [SETTINGS, issued::FOLDER].iter().map(|name| dir.join(name)).find(|path| path.exists()) {
            return Err(Error(format!("{} is already there; name a new folder for the course", taken.display())));
        }

        // The settings come last, so a folder is not a course until it is a whole one.
        output::write_starters(dir, &[(ROSTER.into(), bytes)])?;
        Secret::create(dir)?;
        if !dir.join(overrides::FILE).exists() {
            output::write_starters(dir, &[(overrides::FILE.into(), overrides::HEADINGS.join(",") + "\n")])?;
        }
        let title = dir.canonicalize().ok().and_then(|dir| Some(dir.file_name()?.to_string_lossy().into_owned()));
        output::write_starters(dir, &[(SETTINGS.into(), Settings::first_text(&title.unwrap_or_default(), &columns))])?;
        Course::open(dir)
    }

    pub fn open(dir: &Path) -> Result<Course> {
        let path = dir.join(SETTINGS);
        if !path.exists() {
            return Err(Error(format!(
                "{} is not a course, since it has no {SETTINGS}; `do10 course init` makes one",
                dir.display()
            )));
        }
        let settings = Settings::parse(&files::read_source(&path)?.text)
            .map_err(|why| Error(format!("{}: {why}", path.display())))?;
        Ok(Course { dir: dir.into(), settings })
    }

    pub fn roster(&self) -> Result<Roster> {
        let (_, mut roster) = read_roster(&self.dir.join(ROSTER), self.settings.columns())?;
        let path = self.dir.join(TEAMS);
        if path.exists() {
            let teams = Teams::parse(&fs::read(&path).map_err(failed("read", &path))?, &roster.students);
            roster.teams = teams.map_err(|why| Error(format!("{}: {why}", path.display())))?;
        }
        Ok(roster)
    }

    /// A lab by its number, or an exercise by its name.
    pub fn assignment(&self, name: &str) -> Result<Assignment> {
        self.settings.assignment(name, &self.dir)
    }

    /// The worked solution of a student's variant, in Markdown.
    pub fn key(&self, assignment: &Assignment, id: &str) -> Result<String> {
        let roster = self.roster()?;
        let [student] = Directory::new(&roster.students).with_id(id)[..] else {
            return Err(Error(format!("no one student of the roster has the id `{id}`")));
        };
        Ok(self.issued(&assignment.name)?.problem(assignment, &roster.students[student].id)?.solution())
    }
}

fn read_roster(path: &Path, columns: Columns) -> Result<(Vec<u8>, Roster)> {
    let bytes = fs::read(path).map_err(failed("read", path))?;
    let roster = Roster::parse(&bytes, columns).map_err(|why| Error(format!("{}: {why}", path.display())))?;
    Ok((bytes, roster))
}
