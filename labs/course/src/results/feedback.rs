//! What students are told: a page for each, and an archive of the pages for the learning system.

use do10_labs::lab::Marked;
use do10_render::format::markdown;
use do10_render::{Part, Style, Terminal, Text};
use itertools::Itertools;

use crate::files::zipped;
use crate::{Class, Grade, Status};

/// For one student, or for a team that gets one page between them.
pub(crate) fn page(class: &Class, readers: &[&Grade]) -> String {
    let grade = readers[0];
    let who = readers.iter().map(|grade| format!("{} ({})", grade.student.name, grade.student.id)).join(", ");
    let mut parts = vec![Part::Title(class.title.clone().into()), Part::Prose(who.trim_start().to_owned().into())];
    if let Some(why) = grade.notes.first().filter(|_| grade.has_unmarked && grade.status == Status::Broken) {
        parts.push(Part::Prose(format!("These marks are not final, since {why}.").into()));
    }
    // The notes may name other students, so only a reason that cannot is passed on.
    parts.extend(match (&grade.report, grade.status) {
        (Some(report), _) => report.parts(),
        (None, Status::Overridden) => Vec::new(),
        (None, Status::Missing) => vec![Part::prose("No marks, since nothing was handed in.")],
        (None, Status::Broken) => {
            let why = grade.notes.first().map_or("", String::as_str);
            vec![Part::Prose(Text::from(format!("This has not been graded yet, since {why}. Tell your instructor.")))]
        }
        (None, _) => vec![Part::prose("This has not been graded yet. Your instructor needs to look at it.")],
    });
    let marks = grade.old_feedback.clone().filter(|_| grade.report.is_some()).unwrap_or_else(|| markdown::page(&parts));

    // What was decided about one member is not for the others to read.
    let remarks = &grade.adjustments.remarks;
    if remarks.is_empty() || readers.iter().any(|other| other.adjustments.remarks != *remarks) {
        return marks;
    }
    let points = remarks.iter().map(|remark| Text::from(remark[..1].to_uppercase() + &remark[1..])).collect();
    let score = grade.score().map(|score| {
        Part::Prose(Text::new().with(Style::Strong, format_args!("Final score: {score} of {}", class.max_score())))
    });
    marks + "\n" + &markdown::page(&[Part::Points(points)].into_iter().chain(score).collect_vec())
}

/// The pages of those who have a score. Where the system takes such an archive, each is named as it wants.
pub(crate) fn archive(class: &Class) -> Vec<u8> {
    let is_for_a_system = class.grades.iter().any(|grade| grade.receipt.feedback_name.is_some());
    let name = |grade: &Grade| {
        if is_for_a_system { grade.receipt.feedback_name.clone() } else { Some(grade.student.folder() + ".md") }
    };
    let scored = class.grades.iter().filter(|grade| grade.score().is_some());
    let readers = scored.filter_map(|grade| Some((name(grade)?, grade))).into_group_map();

    let mut files = Vec::new();
    for (name, mut readers) in readers.into_iter().sorted_by(|(a, _), (b, _)| a.cmp(b)) {
        // A shared page shows the marks of a member whose own have not been changed.
        readers.sort_by_key(|grade| grade.adjustments.remarks.len());
        let page = page(class, &readers).into_bytes();
        // Canvas keeps the name of the student's file, so the answer to a zip must be one.
        let is_zip = name.to_lowercase().ends_with(".zip");
        files.push((name, if is_zip { zipped(&[("feedback.md".into(), page)]) } else { page }));
    }
    zipped(&files)
}

/// A question's feedback as plain text, without its heading.
pub(crate) fn plain_feedback(marked: &Marked) -> String {
    Terminal::new(100, false).page(&marked.feedback_parts())
}
