//! Marks one student's or team's work, on paper and in code.

use do10_labs::lab::tasks::Task;
use do10_labs::lab::{Problem, Report, SHEET};
use itertools::Itertools;

use super::apart::{Apart, Job};
use super::runner::Runner;
use super::submission::{Refusal, Seen, Submission, Variant, Version, other_lab, settle};
use super::tree::Item;
use super::{Grade, Status};
use crate::code::{Files, Verdict, unrunnable};

pub(crate) struct Marker<'a> {
    pub runner: Runner,
    /// Without this, work is marked in this process.
    pub apart: Option<Apart<'a>>,
}

/// A grade, and what is needed to tell whether the work is another's.
pub(crate) struct Marking {
    pub grade: Grade,
    /// The sheet that counted.
    pub sheet: Option<String>,
    /// A problem that came with it and is not its own.
    pub foreign: Option<Variant>,
    /// The latest attempt that anything was marked from.
    pub attempt: Option<usize>,
}

type Paper = Version<(Report, String)>;
/// With its fingerprint. The error is the machine's.
type Run = Version<(Result<Verdict, String>, Option<String>)>;

impl Marker<'_> {
    /// A team may have worked on the problem of any of its members.
    pub(crate) fn mark(&self, problems: &[&Problem], items: &[Item]) -> Result<Marking, Refusal> {
        let problem = problems[0];
        let submission = Submission::new(items, problem.lab().number)?;
        let (paper, seen) = self.paper(&submission, problems)?;
        let has_sheet = !seen.sheets.is_empty();
        let task = problem.code_task();
        let run = task.map(|(task, _)| self.code(&submission, task)).transpose()?.flatten();
        check_nothing_is_later(&submission, paper.as_ref(), run.as_ref())?;
        let seen = Seen { has_code: run.is_some(), ..seen };
        let unmarked = doubt_of_unanswered(&submission, problems, paper.as_ref(), &seen);
        if let Some(why) = unmarked.clone().filter(|_| paper.is_none() && run.is_none()) {
            return Err((Status::Broken, submission.unopened(0).unwrap_or(why)));
        }
        if !has_sheet && run.is_none() && !problem.questions.is_empty() {
            return Err((Status::Broken, format!("there is no {SHEET}, only {}", submission.contents())));
        }

        let attempt = paper.as_ref().map(|paper| paper.file.attempt).max(run.as_ref().map(|run| run.file.attempt));
        let mut grade = Grade { has_unmarked: unmarked.is_some(), notes: Vec::from_iter(unmarked), ..Grade::default() };
        match &paper {
            Some(paper) if !paper.is_main => grade.notes.push(format!("the answers are in {}", paper.file.shown())),
            None if !has_sheet && !problem.questions.is_empty() => grade.notes.push(format!("there is no {SHEET}")),
            _ => {}
        }
        grade.notes.extend(submission.unopened(0));
        let (mut report, sheet) = match paper {
            Some(Version { marked: (report, sheet), .. }) => (report, Some(sheet)),
            None => (problem.grade(&problem.blank_sheet()), None),
        };
        if let Some((task, points)) = task {
            let unbegun = || (Ok(unrunnable(task, &Files::default()).unwrap_or_default()), None);
            let (verdict, fingerprint) = run.map_or_else(unbegun, |run| run.marked);
            let verdict = grade.take_verdict(verdict);
            report.push(verdict.marked(points));
            (grade.code_mistake, grade.standing, grade.fingerprint) = (verdict.mistake, verdict.standing, fingerprint);
        }
        grade.report = Some(report);

        let own: Vec<Variant> = problems.iter().filter_map(|problem| Variant::of(problem)).collect();
        let has_own = submission.returned.iter().any(|variant| own.contains(variant));
        Ok(Marking { grade, sheet, attempt, foreign: submission.returned.first().copied().filter(|_| !has_own) })
    }

    pub(crate) fn mark_sheet(&self, problem: &Problem, sheet: &str) -> Result<Report, String> {
        match &self.apart {
            Some(apart) => apart.ask(&Job::Sheet(problem.clone(), sheet.into())),
            None => Ok(problem.grade(sheet)),
        }
    }

    /// The sheet that counts, if any has answers, and the sheets that need no further look.
    fn paper(&self, submission: &Submission, problems: &[&Problem]) -> Result<(Option<Paper>, Seen), Refusal> {
        if problems[0].questions.is_empty() {
            return Ok((None, Seen::default()));
        }
        let sheets = submission.sheets(problems[0], usize::MAX)?;
        let attempt = sheets.attempt;
        let mut texts = sheets.found.iter().map(|(_, _, text)| text.clone()).collect_vec();
        let answered = self.answered(sheets.found, problems)?;
        let versions = answered.iter().map(|version| version.marked.clone()).collect_vec();
        let paper = settle(answered, "answer sheets")?;
        check_lab(paper.as_ref(), &texts, problems[0])?;
        if let Some(fault) = sheets.faults.into_iter().next()
            && paper.as_ref().is_none_or(|paper| !paper.marked.0.is_perfect())
        {
            return Err((Status::Broken, fault));
        }
        if paper.is_none() && !self.answered(submission.sheets(problems[0], attempt)?.found, problems)?.is_empty() {
            return Err((
                Status::Ambiguous,
                "the latest attempt's sheet is blank, and the one before has answers; keep one".into(),
            ));
        }
        // The answers may be shared out among several sheets.
        for (report, text) in &versions {
            let counted = paper.iter().flat_map(|paper| &paper.marked.0.questions);
            if counted.zip(&report.questions).any(|(counted, other)| other.attempted && !counted.attempted) {
                texts.retain(|seen| seen != text);
            }
        }
        Ok((paper, Seen { sheets: texts, attempt, has_code: false }))
    }

    /// Marks each sheet on the problem that suits it best, and leaves out the blank ones.
    fn answered(&self, sheets: Vec<(Item, bool, String)>, problems: &[&Problem]) -> Result<Vec<Paper>, Refusal> {
        let mut answered = Vec::new();
        for (file, is_main, text) in sheets {
            let unmarked = |why| (Status::Ungraded, format!("{}: {why}", file.shown()));
            let reports = problems.iter().map(|problem| self.mark_sheet(problem, &text).map_err(unmarked));
            let reports = reports.collect::<Result<Vec<Report>, _>>()?;
            // A teammate's blank sheet has a program on it that is not one's own, and so looks like an answer.
            if reports.iter().all(|report| report.questions.iter().any(|question| question.attempted)) {
                let report =
                    reports.into_iter().max_by(|a, b| a.score.total_cmp(&b.score)).expect("there is a problem");
                answered.push(Version { file, is_main, score: report.score, marked: (report, text) });
            }
        }
        Ok(answered)
    }

    /// The code that counts, if any has been begun.
    fn code(&self, submission: &Submission, task: Task) -> Result<Option<Run>, Refusal> {
        let mut runs = Vec::new();
        for program in submission.programs(task)? {
            let verdict = unrunnable(task, &program.files).map_or_else(|| self.run(task, &program.files), Ok);
            let score = verdict.as_ref().map_or(0.0, |verdict| verdict.share);
            if let Some(fault) = program.fault.filter(|_| score < 1.0) {
                return Err((Status::Broken, fault));
            }
            runs.push(Version {
                file: program.file,
                is_main: program.is_main,
                score,
                marked: (verdict, program.fingerprint),
            });
        }
        // If the machine failed one version, the others cannot be compared with it.
        match runs.iter().position(|run| run.marked.0.is_err()) {
            Some(failed) => Ok(Some(runs.swap_remove(failed))),
            None => settle(runs, "versions of the code"),
        }
    }

    fn run(&self, task: Task, code: &Files) -> Result<Verdict, String> {
        match &self.apart {
            Some(apart) => apart.ask(&Job::Code(self.runner.clone(), task.lab, code.clone()))?,
            None => self.runner.run(task, code),
        }
    }
}

/// Refuses another lab's sheet, whether it is the one that counts or all are blank.
fn check_lab(paper: Option<&Paper>, sheets: &[String], problem: &Problem) -> Result<(), Refusal> {
    let other = match paper {
        Some(Version { marked: (report, _), .. }) if report.is_perfect() => None,
        Some(Version { marked: (_, sheet), .. }) => other_lab(sheet, problem),
        None => sheets.iter().map(|sheet| other_lab(sheet, problem)).min().flatten(),
    };
    other.map_or(Ok(()), |lab| Err((Status::Broken, format!("its sheet is the work of lab {lab}"))))
}

/// Anything in a later attempt may be meant to replace what was found.
fn check_nothing_is_later(submission: &Submission, paper: Option<&Paper>, run: Option<&Run>) -> Result<(), Refusal> {
    let Some(latest) = paper.map(|paper| paper.file.attempt).max(run.map(|run| run.file.attempt)) else {
        return Ok(());
    };
    let documents = submission.documents(latest + 1);
    let documents = documents.map(|names| format!("the answers may be in {names}, which do10 cannot mark"));
    submission.unopened(latest + 1).or(documents).map_or(Ok(()), |why| Err((Status::Broken, why)))
}

/// A part that seems not to have been tried earns its zero only if there is no file that it could be in.
fn doubt_of_unanswered(
    submission: &Submission,
    problems: &[&Problem],
    paper: Option<&Paper>,
    seen: &Seen,
) -> Option<String> {
    let problem = problems.first()?;
    let marks = paper.map_or(&[][..], |paper| &paper.marked.0.questions);
    let is_answered = |id: &str| marks.iter().any(|marked| marked.id == id && marked.attempted);
    let unanswered = problem.questions.iter().filter(|question| !is_answered(&question.id));
    let unanswered = unanswered.map(|question| format!("[{}]", question.id)).join(", ");
    let lacks_code = problem.code_task().is_some() && !seen.has_code;

    let (what, advice) = match paper {
        _ if unanswered.is_empty() && !lacks_code => return None,
        _ if unanswered.is_empty() => {
            ("the code".into(), "; it must be in a starter, such as task.py, or named in commands.toml")
        }
        None if lacks_code => ("the answers or the code".into(), ""),
        None => ("the answers".into(), ""),
        Some(_) if lacks_code => (format!("{unanswered} or the code"), ""),
        Some(_) => (unanswered, ""),
    };
    Some(format!("{what} may be in {}, which do10 cannot mark{advice}", submission.unmarked(problems, seen)?))
}

impl Grade {
    /// Code that this machine cannot run waits for a person.
    fn take_verdict(&mut self, verdict: Result<Verdict, String>) -> Verdict {
        let why = match &verdict {
            Ok(verdict) if verdict.needs_a_command() => {
                "it needs a command that is not here; see `tools` in course.toml"
            }
            Ok(_) => return verdict.unwrap_or_default(),
            Err(why) => why,
        };
        self.status = Status::Ungraded;
        self.notes.push(format!("the code could not be run: {why}"));
        let words = format!("Your code has not been graded, through no fault of yours: {why}. Tell your instructor.");
        verdict.unwrap_or(Verdict { started: true, feedback: vec![words], ..Verdict::default() })
    }
}
