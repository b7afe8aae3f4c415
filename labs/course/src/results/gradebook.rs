//! `gradebook.csv`: a row for each student, for the instructor.

use do10_labs::lab::rounded;
use do10_render::format::printable;

use crate::table::{as_text, written};
use crate::{Class, Grade};

pub(crate) fn gradebook(class: &Class) -> Vec<u8> {
    let mut headings = vec!["id", "name", "status", "score", "max_score"];
    headings.extend(class.questions.iter().map(|(id, _)| id.as_str()));
    headings.push("notes");
    let has_times = |grade: &Grade| grade.adjustments.submitted.is_some() || grade.adjustments.days_late > Some(0);
    if class.grades.iter().any(has_times) {
        headings.extend(["submitted", "days_late", "penalty_percent"]);
    }

    let mut rows = vec![headings.iter().map(|&heading| heading.into()).collect()];
    rows.extend(class.grades.iter().map(|grade| row(class, grade)[..headings.len()].to_vec()));
    // Quotes keep a cell whole where a spreadsheet also splits at semicolons.
    written(&rows, csv::QuoteStyle::NonNumeric)
}

fn row(class: &Class, grade: &Grade) -> Vec<String> {
    let text = |cell: &str| as_text(&printable(cell));
    let number = |score: Option<f64>| score.map(|score| rounded(score).to_string()).unwrap_or_default();
    let Grade { student, status, adjustments, .. } = grade;
    let mut row = vec![text(&student.id), text(&student.name), status.name().into()];
    row.extend([grade.score(), Some(class.max_score())].map(number));
    row.extend(class.questions.iter().map(|(id, _)| number(grade.marked(id).map(|marked| marked.score))));
    row.extend([text(&grade.all_notes()), adjustments.submitted.clone().unwrap_or_default()]);
    row.extend([adjustments.days_late.map(f64::from), adjustments.days_late.map(|_| adjustments.penalty)].map(number));
    row
}
