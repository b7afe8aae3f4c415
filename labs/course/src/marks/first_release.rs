//! The marks in a folder of results that do10 0.1 wrote, which kept them only in the gradebook.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use do10_labs::lab::tasks::ID as CODE;
use do10_labs::lab::{Kind, Marked, Report, rounded};
use do10_render::format::printable;

use crate::files::failed;
use crate::markup::xml;
use crate::table::{Row, Table, as_text, number};
use crate::{Assignment, Grade, Result, Status, Student};

// The names that 0.1 used, whatever later releases call these.
const GRADEBOOK: &str = "gradebook.csv";
const FEEDBACK: &str = "feedback";
const JUNIT: &str = "junit.xml";

/// By id, of those who had handed anything in.
pub(crate) fn grades(
    out: &Path,
    assignment: &Assignment,
    students: &[Student],
    questions: &[(String, f64)],
) -> Result<BTreeMap<String, Grade>> {
    let (path, mut grades) = (out.join(GRADEBOOK), BTreeMap::new());
    let title = format!("<testsuites name=\"{}\"", xml(assignment.title()));
    let is_another_labs = fs::read_to_string(out.join(JUNIT))
        .is_ok_and(|junit| junit.ends_with("</testsuites>\n") && !junit.contains(&title));
    let Some(bytes) = fs::read(&path).ok().filter(|_| !is_another_labs) else { return Ok(grades) };
    let table = Table::parse(&bytes, &["max_score"], &["id", "status", "score"]).map_err(failed("use", &path))?;
    let Some(table) = table else { return Ok(grades) };

    let id = table.column(&["id"]);
    for student in students {
        let spellings = [student.id.clone(), printable(&student.id).into(), as_text(&student.id)];
        let Some(row) = table.rows.iter().find(|row| spellings.iter().any(|spelt| spelt == row.cell(id))) else {
            continue;
        };
        if let Some(mut grade) = from_row(&table, row, assignment.lab.number, questions) {
            let feedback = out.join(FEEDBACK).join(student.folder() + ".md");
            grade.old_feedback = fs::read_to_string(feedback).ok().filter(|_| grade.status == Status::Graded);
            grades.insert(student.id.clone(), grade);
        }
    }
    Ok(grades)
}

fn from_row(table: &Table, row: &Row, lab: u8, questions: &[(String, f64)]) -> Option<Grade> {
    let cell = |heading: &str| row.cell(table.column(&[heading]));
    let marked = |(id, points): &(String, f64)| {
        let (score, kind) = (number(cell(id))?, if id == CODE { Kind::Code } else { Kind::Paper });
        Some(Marked { id: id.clone(), kind, score, max_score: *points, attempted: score > 0.0, feedback: Vec::new() })
    };
    let report = Report::new(lab, questions.iter().filter_map(marked).collect());
    let is_near =
        |heading: &str, sum: f64| number(cell(heading)).is_some_and(|there| (there - rounded(sum)).abs() < 0.02);
    let status: Status = serde_json::from_value(cell("status").into()).unwrap_or(Status::Ambiguous);
    let notes = Vec::from_iter(Some(cell("notes").to_owned()).filter(|notes| !notes.is_empty()));
    match status {
        Status::Missing if is_near("score", 0.0) => None,
        Status::Graded if is_near("score", report.score) && is_near("max_score", report.max_score) => {
            Some(Grade { notes, report: Some(report), ..Grade::default() })
        }
        _ if status.is_in_doubt() && number(cell("score")).is_none_or(|score| score == 0.0) => {
            Some(Grade { status, notes, ..Grade::default() })
        }
        _ => {
            let (score, most) = (cell("score"), cell("max_score"));
            let why = format!(
                "the gradebook had {score} of {most}, which its questions do not add up to now; grade the work again, or override it"
            );
            Some(Grade::refused((Status::Ambiguous, why)))
        }
    }
}
