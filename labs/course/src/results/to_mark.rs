//! `to-mark.csv`: the answers that wait for a person, as rows of `overrides.csv` that lack only a score.

use crate::overrides::{HEADINGS, TO_READ};
use crate::table::{as_text, written};
use crate::{Class, Status};

pub const FILE: &str = "to-mark.csv";

/// By question, so that one can be marked for the whole class at a sitting. A team has one row.
pub(crate) fn to_mark(class: &Class) -> Option<Vec<u8>> {
    let mut rows = vec![HEADINGS.iter().chain(&TO_READ).map(|&heading| heading.into()).collect()];
    for (id, points) in &class.questions {
        let mut listed = Vec::new();
        for grade in class.grades.iter().filter(|grade| grade.status == Status::Pending) {
            let Some(marked) = grade.pending().find(|marked| marked.id == *id) else { continue };
            if grade.teammates.iter().any(|teammate| listed.contains(&teammate)) {
                continue;
            }
            listed.push(&grade.student.id);
            let blank = match grade.notes.first().filter(|_| grade.has_unmarked) {
                Some(note) => format!("(nothing on the sheet; {note})"),
                None => "(nothing on the sheet)".into(),
            };
            let answer = marked.written_answer().unwrap_or(&blank);
            let cells = [&class.name, &grade.student.id, id, "", "", "", &points.to_string(), answer];
            rows.push(cells.map(as_text).to_vec());
        }
    }
    (rows.len() > 1).then(|| written(&rows, csv::QuoteStyle::NonNumeric))
}
