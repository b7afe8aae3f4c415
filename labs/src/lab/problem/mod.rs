//! One variant of a lab, as its folder stores it.
//!
//! It holds each program as text, and each target as a figure, so marking never depends on a generator, on lowering
//! or on what a pass now achieves. It holds no answers.

mod gapped;
mod handout;
mod own;
mod paper;
pub mod printing;
mod setting;
#[cfg(test)]
mod tests;
pub mod versioned;
mod written;

use do10_ir::{Cfg, Program, Routine};
use do10_lang::{Language, Options, Source};
use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use gapped::Gapped;
pub use own::LeftOut;
pub use paper::Printed;
pub use written::Written;

use super::catalogue::{Exercise, Form, Lab};
use super::marking::machine::body;
use super::marking::rewrite::Goal;
use super::marking::samples::{self, Sample};
use super::marking::{Conventions, Subject};
use super::tasks::{self, Task, Toolchain};
use super::variety::Difficulty;
use paper::Opened;

/// The file of a lab folder that holds its [`Problem`].
pub const PROBLEM: &str = "problem.json";

/// The versions of the format after the first. One brought figures of long runs, and the newest an instructor's own
/// words and samples that say what `input` reads.
const LONG_RUNS: u32 = 2;
const VERSION: u32 = 3;
/// A paper exercise is no longer than this.
const MOST_STATEMENTS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Problem {
    version: u32,
    lab: u8,
    /// False in a course's handout.
    practice: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    #[serde(default, skip_serializing_if = "Difficulty::is_first")]
    difficulty: Difficulty,
    conventions: Conventions,
    /// An instructor's own, as is the introduction, which is in Markdown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub introduction: Option<String>,
    programs: Vec<Stored>,
    pub questions: Vec<Question>,
    /// What the lab's code task is worth, if not the usual. With 0 there is none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code_points: Option<f64>,
    /// Those that its code task is offered in, if not all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<Toolchain>,
    /// The address of the course's own copy of the book.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub book: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub id: String,
    pub points: f64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    goals: Vec<Goal>,
    /// An instructor's words, in place of the lab's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    /// If it is none of the lab's, but one that a person marks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    written: Option<Written>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Stored {
    /// The exercise's name, and an ending that gives the language.
    file: String,
    lines: Vec<String>,
    samples: Vec<Sample>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[error("{0}")]
pub struct BadProblem(String);

impl Problem {
    /// As a course hands it out: it has no seed, and `do10 lab solve` refuses it.
    pub fn for_course(self) -> Problem {
        Problem { practice: false, seed: None, ..self }.stamped()
    }

    pub fn from_json(text: &str) -> Result<Problem, BadProblem> {
        versioned::read(text.as_bytes(), VERSION).map_err(BadProblem)
    }

    /// As a lab folder has it, and so without any model answer.
    pub fn to_json(&self) -> String {
        let mut public = self.clone();
        for written in public.questions.iter_mut().filter_map(|question| question.written.as_mut()) {
            written.answer = None;
        }
        serde_json::to_string_pretty(&public).expect("a problem is plain data") + "\n"
    }

    /// Its own title, or else the lab's.
    pub fn heading(&self) -> String {
        self.title.clone().unwrap_or_else(|| self.lab().heading())
    }

    pub fn lab(&self) -> &'static Lab {
        Lab::numbered(self.lab).expect("the lab was checked when the problem was made")
    }

    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    pub fn difficulty(&self) -> Difficulty {
        self.difficulty
    }

    /// Its code task, with the points for it.
    pub fn code_task(&self) -> Option<(Task, f64)> {
        let task = self.lab().task()?;
        let points = self.code_points.unwrap_or(task.unstated_points());
        (points > 0.0).then_some((task, points))
    }

    /// Whether the two are one variant, whatever their points, their targets and the layout of their listings.
    pub fn has_programs_of(&self, other: &Problem) -> bool {
        // A program that nothing is asked about need not be stored.
        let pairs = self.programs.iter().cartesian_product(&other.programs).filter(|(a, b)| a.file == b.file);
        let text = |stored: &Stored| stored.text().replace(' ', "");
        self.lab == other.lab && pairs.map(|(a, b)| text(a) == text(b)).all_equal_value() == Ok(true)
    }

    /// With each of the lab's tasks that it has a program for, though with no targets for those that it had dropped.
    pub fn with_every_task(&self) -> Problem {
        let mut whole = Problem { code_points: Some(tasks::POINTS), languages: Vec::new(), ..self.clone() };
        let exercises = self.lab().exercises.iter().filter(|exercise| self.stored(exercise).is_some());
        for ask in exercises.flat_map(|exercise| exercise.asks) {
            if self.questions.iter().all(|question| question.id != ask.id) {
                let (id, points) = (ask.id.into(), ask.points.into());
                whole.questions.push(Question { id, points, goals: Vec::new(), prompt: None, written: None });
            }
        }
        whole
    }

    pub fn is_practice(&self) -> bool {
        self.practice
    }

    /// Each program that is asked about. If a person marks every question, they are about the first.
    fn exercises(&self) -> impl Iterator<Item = Opened<'_>> {
        let is_all_written = !self.questions.is_empty() && self.written().count() == self.questions.len();
        let opened = self.lab().exercises.iter().filter_map(move |exercise| {
            let ask = |question: &Question| exercise.asks.iter().find(|ask| ask.id == question.id);
            let questions = self.questions.iter().filter_map(|question| Some((ask(question)?, question))).collect_vec();
            let stored = self.stored(exercise).filter(|_| is_all_written || !questions.is_empty())?;
            let subject = stored.open(self.conventions).expect("the program was read when the problem was made");
            Some(Opened { exercise, file: &stored.file, subject, questions })
        });
        opened.take(if is_all_written { 1 } else { usize::MAX })
    }

    /// The questions that a person marks.
    pub fn written(&self) -> impl Iterator<Item = &Question> {
        self.questions.iter().filter(|question| question.written.is_some())
    }

    /// With the oldest version that can hold it, so that as many releases as possible can read it.
    fn stamped(self) -> Problem {
        let has_prompts = self.questions.iter().any(|question| question.prompt.is_some());
        let gives_input = self.programs.iter().flat_map(|stored| &stored.samples).any(samples::gives_input);
        let version = if self.title.is_some() || self.introduction.is_some() || has_prompts || gives_input {
            VERSION
        } else if self.questions.iter().any(Question::counts_long_runs) {
            LONG_RUNS
        } else {
            1
        };
        Problem { version, ..self }
    }

    /// Version 1 counted the statements in a listing's loops, which an answer could hide. Its targets are no use now.
    fn recount_loops(&mut self) {
        let mut questions = self.questions.clone();
        for opened in self.exercises() {
            for (ask, old) in opened.questions.iter().filter(|(_, question)| question.counts_long_runs()) {
                if let (Form::Rewrite(recipe), Some(new)) = (&ask.form, questions.iter_mut().find(|new| new == old)) {
                    new.goals = recipe.figures(&opened.subject);
                }
            }
        }
        (self.questions, self.version) = (questions, LONG_RUNS);
    }

    fn stored(&self, exercise: &Exercise) -> Option<&Stored> {
        self.programs.iter().find(|stored| stored.file.rsplit_once('.').is_some_and(|(stem, _)| stem == exercise.name))
    }

    fn check(&self) -> Result<(), BadProblem> {
        let unknown = |what: String| BadProblem(format!("this do10 does not know {what}"));
        let lab = Lab::numbered(self.lab).ok_or_else(|| unknown(format!("lab {}", self.lab)))?;
        for Question { id, .. } in self.questions.iter().filter(|question| question.written.is_none()) {
            let exercise = lab.exercises.iter().find(|exercise| exercise.asks.iter().any(|ask| ask.id == id));
            let exercise = exercise.ok_or_else(|| unknown(format!("the question `{id}`")))?;
            self.stored(exercise).ok_or_else(|| BadProblem(format!("the question `{id}` has no program")))?;
        }
        for stored in &self.programs {
            let subject = stored.open(self.conventions)?;
            let mut users = lab.exercises.iter().filter(|exercise| self.stored(exercise) == Some(stored));
            if users.any(|exercise| !exercise.style.holds(&subject)) {
                return Err(BadProblem(format!("{} is not what lab {} asks about", stored.file, self.lab)));
            }
        }
        Ok(())
    }
}

impl Question {
    fn counts_long_runs(&self) -> bool {
        self.goals.iter().any(|goal| goal.measure.is_of_long_runs())
    }
}

impl Stored {
    fn text(&self) -> String {
        self.lines.iter().map(|line| format!("{line}\n")).collect()
    }

    fn open(&self, conventions: Conventions) -> Result<Subject, BadProblem> {
        let program = if self.file.rsplit('.').next() == Some(body::ENDING) {
            body::read(&self.text()).ok_or_else(|| BadProblem(format!("{} is no routine's body", self.file)))?
        } else {
            read(&Source::new(&self.file, &self.text()), Language::from_path(&self.file).unwrap_or(Language::Tac))?
        };
        Ok(Subject::of(program).shown(self.text(), self.samples.clone(), conventions))
    }
}

impl Serialize for Problem {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Problem::serialize(self, serializer)
    }
}

/// Checks what it reads, so that every problem can be marked.
impl<'de> Deserialize<'de> for Problem {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Problem, D::Error> {
        let mut problem = Problem::deserialize(deserializer)?;
        problem.check().map_err(serde::de::Error::custom)?;
        if problem.version < LONG_RUNS && problem.questions.iter().any(Question::counts_long_runs) {
            problem.recount_loops();
        }
        Ok(problem)
    }
}

/// Reads a program that is fit for a paper exercise.
fn read(source: &Source, language: Language) -> Result<Program, BadProblem> {
    let options = &Options::default();
    let reading = match language {
        _ if cfg!(feature = "all-languages") => do10_lang::read(source, language, options),
        Language::FreeForm => do10_lang::read(source, Language::FreeForm, options),
        Language::Tac => do10_lang::read(source, Language::Tac, options),
        _ => return Err(BadProblem(format!("{} is in a language that this build does not read", source.name))),
    };
    let program = reading
        .map_err(|errors| {
            BadProblem(errors.iter().map(|error| error.render(source, false)).join("").trim_end().into())
        })?
        .program;
    let unfit = |why: String| Err(BadProblem(format!("{} {why}", source.name)));
    let Some(routine) = program.entry().map(|id| &program[id]) else {
        return unfit("must have a fragment or a main program".into());
    };
    // A bare graph has no statements, but much can be asked about it.
    let size: usize = program.routines.values().map(Routine::len_with_hidden).sum();
    if size == 0 || program.size() > MOST_STATEMENTS || size > 2 * MOST_STATEMENTS {
        return unfit(format!("has {} statements, and a lab's program has 1 to {MOST_STATEMENTS}", size));
    }
    let cfg = Cfg::new(routine);
    if let Some(block) = cfg.blocks().find(|&block| !cfg.is_reachable(block)) {
        let place = if routine.figure.has_names() {
            cfg.name(block).to_string()
        } else {
            format!("statement {}", routine[cfg.stmts(block)[0]].number)
        };
        return unfit(format!("has no path to {place}, and textbooks disagree about such code; remove it"));
    }
    Ok(program)
}
