//! Grading a class.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use itertools::Itertools;

use super::files::failed;
use super::marker::Marker;
use super::parallel::{in_parallel, with_progress};
use super::sorting::Sorted;
use super::submission::Refusal;
use super::{Assignment, Course, Error, Progress, Result, Student, tree};
use crate::code::sandbox::Sandbox;
use crate::code::{ID as CODE, Task};
use crate::lab::{Kind, Marked, Report};

pub struct Class {
    pub title: String,
    /// Each question's id and points.
    pub(super) questions: Vec<(String, f64)>,
    /// One for each student of the roster, in its order.
    pub grades: Vec<Grade>,
    /// What was handed in but is nobody's, and why.
    pub unmatched: Vec<String>,
    /// Nothing was on record, so the variants were drawn just now.
    pub was_never_handed_out: bool,
}

pub struct Grade {
    pub student: Student,
    pub status: Status,
    /// The reason for the status, and anything else that a person should look at.
    pub notes: Vec<String>,
    pub(super) report: Option<Report>,
    /// The first thing that was wrong with the code.
    pub(super) code_mistake: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Graded,
    Missing,
    Broken,
    /// A person must say what is to be graded.
    Ambiguous,
    /// Through no fault of the student's.
    Ungraded,
}

impl Course {
    /// `out` is where the results will go, which no student's program may see.
    pub fn grade(
        &self,
        assignment: &Assignment,
        submissions: &Path,
        out: &Path,
        confined: bool,
        progress: Progress,
    ) -> Result<Class> {
        let students = self.roster()?.students;
        fs::metadata(submissions).map_err(failed("read", submissions))?;
        let mut issued = self.issued(&assignment.name)?;
        let was_never_handed_out = issued.is_empty();
        if was_never_handed_out {
            issued = self.issue(assignment, &assignment.name, &students)?;
        }
        let problems = students.iter().map(|student| issued.problem(assignment, &student.id)).collect_vec();

        let ours = [&self.dir, out].map(|path| path.canonicalize().unwrap_or_default());
        let Sorted { shares, unmatched } =
            Sorted::new(tree::list(submissions, &ours).map_err(failed("read", submissions))?, &students);
        let everyone = (0..students.len()).collect_vec();
        let work = |&place: &usize| match &problems[place] {
            Ok(problem) => shielded(|| shares[place].work(problem)),
            Err(_) if shares[place].items.is_empty() => {
                Err((Status::Missing, "nothing was handed out or handed in".into()))
            }
            Err(why) => Err((Status::Ungraded, why.to_string())),
        };
        let works = in_parallel(&everyone, work);

        let is_started =
            |(task, _): (&Task, f64)| works.iter().flatten().any(|work| task.unrunnable(&work.code).is_none());
        if confined && assignment.code().is_some_and(is_started) {
            Sandbox::can_confine().map_err(|why| {
                Error(format!("students' programs cannot be confined: {why}. To run them all the same, with all your own rights, add --unconfined"))
            })?;
        }
        // Whatever holds the record and the secret is hidden too, should either be a link.
        let private = [
            self.dir.clone(),
            self.dir.join(super::secret::FILE),
            self.record(&assignment.name),
            submissions.into(),
            out.into(),
        ];
        let marker = Marker::new(&issued.programs, &self.settings.code, confined, private.into());
        let grade = |&place: &usize| {
            let graded = works[place].as_ref().map_err(Clone::clone).and_then(|work| {
                let problem = problems[place].as_ref().expect("there is work only where there is a problem");
                let mut grade = shielded(|| Ok(marker.mark(problem, work)))?;
                if let Some(returned) = &work.foreign {
                    let owner = students
                        .iter()
                        .zip(&problems)
                        .find(|(_, problem)| problem.as_ref().is_ok_and(|p| returned.has_programs_of(p)));
                    let whose =
                        owner.map_or("another problem".into(), |(owner, _)| format!("the problem of {}", owner.id));
                    grade.notes.push(format!("it came with {whose}, and was graded against the student's own"));
                }
                Ok(grade)
            });
            Grade { student: students[place].clone(), ..graded.unwrap_or_else(Grade::refused) }
        };
        let grades = with_progress(&everyone, progress, grade);

        let paper = problems
            .iter()
            .flatten()
            .flat_map(|problem| &problem.questions)
            .map(|question| (question.id.clone(), question.points));
        let questions =
            paper.unique_by(|(id, _)| id.clone()).chain(assignment.code().map(|(_, points)| (CODE.into(), points)));
        Ok(Class { title: assignment.title(), questions: questions.collect(), grades, unmatched, was_never_handed_out })
    }
}

impl Grade {
    pub(super) fn refused((status, reason): Refusal) -> Grade {
        Grade { student: Student::default(), status, notes: vec![reason], report: None, code_mistake: None }
    }

    /// `None` until a person has looked, so that it is never imported as a zero.
    pub(super) fn score(&self) -> Option<f64> {
        (self.status < Status::Ambiguous).then(|| self.report.as_ref().map_or(0.0, |report| report.score))
    }

    pub(super) fn questions(&self) -> impl Iterator<Item = &Marked> {
        self.report.iter().flat_map(|report| &report.questions)
    }

    /// A question's marks, unless they wait for a person.
    pub(super) fn marked(&self, id: &str) -> Option<&Marked> {
        self.questions().find(|marked| marked.id == id && (self.status == Status::Graded || marked.kind == Kind::Paper))
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        ["graded", "missing", "broken", "ambiguous", "ungraded"][self as usize]
    }
}

/// A fault in do10 that one student's work sets off must not cost the others their grades.
fn shielded<T>(job: impl FnOnce() -> std::result::Result<T, Refusal>) -> std::result::Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(job))
        .unwrap_or_else(|_| Err((Status::Ungraded, "do10 failed on this submission; please report that".into())))
}
