//! A PrairieLearn question that deals out handouts, and has them graded.

use do10_labs::lab::Problem;
use do10_labs::lab::tasks::Toolchain;
use serde_json::json;

use super::zipped_handout;
use crate::markup::xml;
use crate::{Assignment, Error, Result, SETTINGS, Secret};

const IMAGE: &str = "prairielearn/grader-python";

/// The languages to offer. An image of the instructor's own is taken to have all of the course's.
pub(crate) fn languages(of_course: &[Toolchain], image: Option<&str>) -> Result<Vec<Toolchain>> {
    if image.is_some() {
        Ok(of_course.to_vec())
    } else if of_course.is_empty() || of_course.contains(&Toolchain::Python) {
        Ok(vec![Toolchain::Python])
    } else {
        let wanted = Toolchain::listed(of_course, "and");
        Err(Error(format!("{IMAGE} runs Python, and {SETTINGS} offers only {wanted}; name another with --image")))
    }
}

/// By their paths within the question's folder.
pub(crate) fn files(assignment: &Assignment, info: String, problems: &[Problem]) -> Vec<(String, Vec<u8>)> {
    let stem = assignment.stem();
    // The page is a Mustache template.
    let title = xml(assignment.title()).replace('{', "&#123;");
    let page = include_str!("question.html").replace("STEM", &stem).replace("TITLE", &title);
    let mut files = vec![
        ("info.json".into(), info.into()),
        ("question.html".into(), page.into()),
        ("server.py".into(), include_bytes!("server.py").into()),
        ("tests/run.sh".into(), include_bytes!("run.sh").into()),
    ];
    for (number, problem) in problems.iter().enumerate() {
        files.push((format!("variants/{number}.zip"), zipped_handout(&stem, problem.files())));
    }
    files
}

/// `seconds` is what one run of a student's program may take.
pub(crate) fn info(assignment: &Assignment, secret: &Secret, image: Option<&str>, seconds: u64) -> String {
    let half = |half| format!("{:016x}", secret.seed(&["uuid", &assignment.name, half]));
    let digits = half("high") + &half("low");
    let uuid =
        format!("{}-{}-4{}-8{}-{}", &digits[..8], &digits[8..12], &digits[13..16], &digits[17..20], &digits[20..]);
    let info = json!({
        "uuid": uuid,
        "title": assignment.title(),
        "topic": "Compiler optimisation",
        "type": "v3",
        "singleVariant": true,
        "gradingMethod": "External",
        "externalGradingOptions": {
            "image": image.unwrap_or(IMAGE),
            "entrypoint": "/grade/tests/run.sh",
            "timeout": (60 + 24 * seconds).min(600),
        },
    });
    format!("{info:#}\n")
}
