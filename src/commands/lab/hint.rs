//! `do10 lab hint`

use do10_course::code;
use do10_labs::lab::Marked;
use do10_labs::lab::tasks::{self, Task};
use do10_render::{Part, Text};

use super::check::Running;
use super::folder::LabFolder;
use crate::console::Console;
use crate::failure::{Failure, Outcome};

const LAST_LEVEL: usize = 3;

pub(crate) fn hint(
    folder: &LabFolder,
    question: Option<String>,
    level: usize,
    running: Running,
    console: &mut Console,
) -> Outcome {
    let (report, code_task) = (folder.paper_report()?, folder.problem.code_task());
    let mut ids: Vec<_> = report.questions.iter().map(|question| question.id.as_str()).collect();
    ids.extend(code_task.map(|_| tasks::ID));
    let id = match &question {
        Some(name) => *ids
            .iter()
            .find(|id| id.eq_ignore_ascii_case(name.trim_matches(['[', ']'])))
            .ok_or_else(|| Failure::unknown("question", name, &ids))?,
        None => report.questions.iter().find(|question| !question.is_perfect()).map_or(tasks::ID, |it| &it.id),
    };
    let (hints, levels) = match code_task {
        _ if id != tasks::ID => for_paper(folder, id, level)?,
        Some((task, _)) => for_code(folder, task, level, running),
        None => (Vec::new(), 0),
    };
    if hints.is_empty() {
        let subject = if question.is_some() { "That answer" } else { "Every answer" };
        return console.page(&[Part::prose(&format!("{subject} is right, so there is nothing to hint at."))]);
    }
    let mut parts = [vec![Part::Heading(format!("[{id}]").into())], hints].concat();
    if level < levels {
        parts.push(Part::prose(&format!("For more, add `--level {}`.", level + 1)));
    }
    console.page(&parts)
}

/// The hints up to this level, and how many levels there are.
fn for_paper(folder: &LabFolder, id: &str, level: usize) -> Outcome<(Vec<Part>, usize)> {
    let hints = folder.problem.hints(id, &folder.sheet_text()?);
    let mut parts = vec![Part::Points(hints.iter().take(level).map(|hint| Text::markup(hint)).collect())];
    let method = folder.problem.method(id);
    let levels = if method.is_empty() { hints.len() } else { LAST_LEVEL };
    if level == LAST_LEVEL {
        parts.extend(method);
    }
    Ok((parts, levels))
}

/// Likewise. The code is run, so that they are about what it gets wrong.
fn for_code(folder: &LabFolder, task: Task, level: usize, running: Running) -> (Vec<Part>, usize) {
    let verdict = folder.check_code(task, !running.unconfined);
    let hints = code::hints(task, &verdict);
    let feedback = hints.iter().take(level).flatten().cloned().collect();
    (Marked { feedback, ..verdict.marked(tasks::POINTS) }.feedback_parts(), hints.len())
}
