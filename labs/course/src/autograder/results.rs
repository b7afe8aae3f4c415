//! A grade in each service's terms.

use do10_labs::lab::rounded;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::code::Standing;
use crate::results::plain_feedback;
use crate::{Grade, Status};

/// Work that cannot be read scores 0, as only then does Gradescope show the student what to mend.
pub(crate) fn gradescope(grade: &Grade) -> Value {
    let advice = if grade.report.is_none() { "\nMend that, and submit it again." } else { "" };
    let mut results = json!({
        "score": grade.report.as_ref().map_or(0.0, |report| report.score),
        "output": notes(grade) + advice,
        "output_format": "text",
        "test_output_format": "text",
        "tests": tests(grade, ["score", "max_score"]),
    });
    if let Some(standing) = &grade.standing {
        results["leaderboard"] = leaderboard(standing);
    }
    results
}

/// In each column, less is better.
fn leaderboard(Standing { executed, beside }: &Standing) -> Value {
    let percent_of = |other: u64| rounded(100.0 * *executed as f64 / other.max(1) as f64);
    json!([
        { "name": "Statements executed", "value": executed, "order": "asc" },
        { "name": "% of -O1", "value": percent_of(beside.o1), "order": "asc" },
        { "name": "% of -O2", "value": percent_of(beside.o2), "order": "asc" },
    ])
}

/// What is not `gradable` has no score, and costs no attempt.
pub(crate) fn prairielearn(grade: &Grade) -> Value {
    match &grade.report {
        _ if grade.status == Status::Ungraded => {
            let advice = "This has not been graded, and has not cost you an attempt. Tell your instructor.";
            json!({ "gradable": false, "format_errors": [advice, notes(grade)] })
        }
        Some(report) => json!({
            "gradable": true,
            "score": report.score / (report.max_score - report.pending_points()),
            "message": notes(grade),
            "tests": tests(grade, ["points", "max_points"]),
        }),
        None => json!({ "gradable": false, "format_errors": notes(grade) }),
    }
}

/// What staff are told of work that gets no score.
pub(crate) fn log(grade: &Grade) -> String {
    let mut log = format!("this work has been given no score.\n{}", notes(grade));
    for each in grade.questions() {
        log += &format!("\n\n[{}] {} of {}\n{}", each.id, each.score, each.max_score, plain_feedback(each).trim_end());
    }
    log
}

fn notes(grade: &Grade) -> String {
    let opening = |nth| if nth == 0 && grade.report.is_none() { "Nothing was graded" } else { "Note" };
    let notes = grade.notes.iter().enumerate().map(|(nth, note)| format!("{}: {note}.", opening(nth)));
    let pending = grade.pending().map(|each| {
        format!("This score leaves out [{}], which your instructor marks out of {}.", each.id, each.max_score)
    });
    notes.chain(pending).join("\n")
}

fn tests(grade: &Grade, [score, most]: [&str; 2]) -> Vec<Value> {
    let questions = grade.questions().filter(|each| !each.is_pending());
    questions
        .map(|each| json!({ "name": each.id, score: each.score, most: each.max_score, "output": plain_feedback(each) }))
        .collect()
}
