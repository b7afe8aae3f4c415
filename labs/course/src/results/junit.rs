//! JUnit XML, with a suite for each student and a case for each question.

use do10_labs::lab::rounded;
use itertools::Itertools;

use super::plain_feedback;
use crate::markup::{XML, xml};
use crate::{Class, Grade};

pub(crate) fn junit(class: &Class) -> String {
    let suites = class.grades.iter().map(|grade| {
        let id = xml(&grade.student.id);
        let cases = class.questions.iter().map(|(question, points)| {
            let outcome = match grade.marked(question) {
                Some(marked) if marked.is_perfect() => String::new(),
                Some(marked) => {
                    let (score, feedback) = (rounded(marked.score), xml(plain_feedback(marked)));
                    format!("<failure message=\"{score} of {points}\">{feedback}</failure>")
                }
                None => {
                    format!("<error type=\"{}\" message=\"{}\"/>", grade.status.name(), xml(grade.all_notes()))
                }
            };
            format!("    <testcase classname=\"{id}\" name=\"{}\">{outcome}</testcase>\n", xml(question))
        });
        let counts = counts(class, std::slice::from_ref(grade));
        format!("  <testsuite name=\"{id}\" {counts}>\n{}  </testsuite>\n", cases.format(""))
    });
    let (title, counts) = (xml(&class.title), counts(class, &class.grades));
    format!("{XML}<testsuites name=\"{title}\" {counts}>\n{}</testsuites>\n", suites.format(""))
}

fn counts(class: &Class, grades: &[Grade]) -> String {
    let marks = grades.iter().flat_map(|grade| class.questions.iter().map(|(id, _)| grade.marked(id))).collect_vec();
    let failures = marks.iter().flatten().filter(|marked| !marked.is_perfect()).count();
    let errors = marks.iter().filter(|marked| marked.is_none()).count();
    format!("tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\"", marks.len())
}
