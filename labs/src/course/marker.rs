//! Marks one student's work, on paper and in code.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::settings::Code;
use super::submission::Work;
use super::{Grade, Status, Student};
use crate::code::sandbox::Sandbox;
use crate::code::{Files, Suite, Task, Verdict};
use crate::lab::Problem;

/// It makes ready to run code only if someone has written any.
pub struct Marker<'a> {
    programs: &'a [String],
    limits: &'a Code,
    confined: bool,
    hidden: Vec<PathBuf>,
    ready: OnceLock<Result<(Suite, Sandbox), String>>,
}

impl<'a> Marker<'a> {
    pub fn new(programs: &'a [String], limits: &'a Code, confined: bool, hidden: Vec<PathBuf>) -> Marker<'a> {
        Marker { programs, limits, confined, hidden, ready: OnceLock::new() }
    }

    pub fn mark(&self, problem: &Problem, work: &Work) -> Grade {
        let mut report = problem.grade_bytes(work.sheet.as_deref().unwrap_or_default());
        let (mut status, mut notes, mut code_mistake) = (Status::Graded, work.notes.clone(), None);
        if let Some((task, points)) = problem.code_task() {
            let verdict = task.unrunnable(&work.code).map_or_else(|| self.run(task, &work.code), Ok);
            let verdict = verdict.unwrap_or_else(|why| {
                status = Status::Ungraded;
                notes.push(format!("the code could not be run: {why}"));
                let words =
                    format!("Your code has not been graded, through no fault of yours: {why}. Tell your instructor.");
                Verdict { started: true, feedback: vec![words], ..Verdict::default() }
            });
            if verdict.needs_a_command() {
                notes.push("the code needs a command that cannot be run here; see `tools` in course.toml".into());
            }
            report.push(verdict.marked(points));
            code_mistake = verdict.mistake;
        }
        Grade { student: Student::default(), status, notes, report: Some(report), code_mistake }
    }

    fn run(&self, task: &'static Task, code: &Files) -> Result<Verdict, String> {
        let prepare = || {
            let suite = Suite::new(task, self.programs).ok_or("the programs on record are not this task's")?;
            let sandbox = Sandbox::new(self.limits.sandbox(self.confined, self.hidden.clone()));
            Ok((suite, sandbox.map_err(|why| why.to_string())?))
        };
        let (suite, sandbox) = self.ready.get_or_init(prepare).as_ref().map_err(Clone::clone)?;
        suite.grade(code, sandbox).map_err(|why| why.to_string())
    }
}
