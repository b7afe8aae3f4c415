//! One page about the whole class: what it got wrong most often, and whom to look at.

use std::collections::BTreeMap;

use do10_labs::lab::rounded;
use do10_labs::lab::tasks::ID as CODE;
use do10_render::counted;
use itertools::Itertools;

use crate::markup::{html, xml};
use crate::{Class, Grade};

pub(crate) fn page(class: &Class) -> String {
    let mean = class.mean().map(|mean| format!(" The mean of those graded is {mean} of {}.", class.max_score()));
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>{title}</title>\n<style>\n{style}</style>\n<main>\n<h1>{title}</h1>\n<p class=\"quiet\">{size}: {tally}.{mean}</p>\n\
         {doubts}{mistakes}{questions}{alike}{notes}</main>\n</html>\n",
        title = xml(&class.title),
        style = include_str!("page.css"),
        size = counted(class.grades.len(), "student"),
        tally = class.tally(),
        mean = mean.unwrap_or_default(),
        mistakes = mistakes(class),
        questions = questions(class),
        doubts = doubts(class),
        alike = alike(class),
        notes = notes(class),
    )
}

fn mistakes(class: &Class) -> String {
    // For each mistake, who made it and in which question.
    let mut made: BTreeMap<String, Vec<(&str, &str)>> = BTreeMap::new();
    for grade in class.graded() {
        let named = grade.questions().flat_map(|marked| {
            marked.feedback.iter().filter_map(|feedback| Some((feedback.misconception?, &*marked.id)))
        });
        let named = named.map(|(misconception, question)| (misconception.explanation().to_owned(), question));
        for (words, question) in named.chain(grade.code_mistake.iter().map(|words| (format!("{words}."), CODE))) {
            made.entry(words).or_default().push((&grade.student.id, question));
        }
    }
    let graded = class.graded().count();
    let rows = made.iter().map(|(words, made)| (made.iter().map(|(id, _)| id).unique().collect_vec(), words, made));
    let rows = rows.sorted_by_key(|(ids, ..)| std::cmp::Reverse(ids.len())).map(|(ids, words, made)| {
        let (mistake, rule) = words.split_at(words.find(". ").map_or(words.len(), |stop| stop + 1));
        let (questions, who) = (made.iter().map(|(_, question)| question).unique().join(", "), ids.iter().join(", "));
        format!(
            "<tr><td class=\"number\">{}<td>{}<td><b>{}</b>{}<details><summary>In {}. Who?</summary>{}</details>\n",
            ids.len(),
            bar(ids.len() as f64 / graded as f64, "warm"),
            html(mistake),
            html(rule),
            xml(questions),
            xml(who),
        )
    });
    let table = table("<th class=\"number\">Students<th>Share<th>Mistake", rows.collect());
    format!(
        "<h2>The commonest mistakes</h2>\n{}",
        table.unwrap_or("<p>No answer showed a mistake that do10 can name.</p>\n".into())
    )
}

fn questions(class: &Class) -> String {
    let rows = class.questions.iter().filter_map(|(id, points)| {
        let marks = class.graded().flat_map(Grade::questions);
        let marks = marks.filter(|marked| marked.id == *id && !marked.is_pending()).collect_vec();
        let mean = marks.iter().map(|marked| marked.score).sum::<f64>() / marks.len() as f64;
        let (right, blank) = (
            marks.iter().filter(|marked| marked.is_perfect()).count(),
            marks.iter().filter(|marked| !marked.attempted).count(),
        );
        let counts =
            [right, marks.len() - right - blank, blank].map(|count| format!("<td class=\"number\">{count}")).concat();
        let row = format!(
            "<tr><td><code>{}</code><td>{}<td>{} of {points}{counts}\n",
            xml(id),
            bar(mean / points, ""),
            rounded(mean)
        );
        (!marks.is_empty()).then_some(row)
    });
    let counts =
        ["All right", "Not all right", "Not tried"].map(|heading| format!("<th class=\"number\">{heading}")).concat();
    let table = table(&format!("<th>Question<th colspan=\"2\">Mean{counts}"), rows.collect());
    table.map(|table| format!("<h2>Each question</h2>\n{table}")).unwrap_or_default()
}

fn doubts(class: &Class) -> String {
    let unmatched = class.unmatched.iter().map(|why| format!("<tr><td><td>unmatched<td>{}\n", xml(why)));
    let in_doubt = class.grades.iter().filter(|grade| grade.status.is_in_doubt());
    let rows = unmatched.chain(in_doubt.sorted_by_key(|grade| grade.status).map(student));
    let table = table("<th>Student<th>Status<th>Why", rows.collect());
    let advice =
        "These students have no score. Mend the files and grade again, or give a score in <code>overrides.csv</code>.";
    let advice = if class.grades.iter().any(|grade| grade.status.is_in_doubt()) { advice } else { "" };
    table.map(|table| format!("<h2>To decide</h2>\n<p class=\"quiet\">{advice}</p>\n{table}")).unwrap_or_default()
}

fn alike(class: &Class) -> String {
    let lines: String = class.alike.iter().map(|line| format!("<li>{}\n", xml(line))).collect();
    let advice =
        "No mark depends on this, and it proves nothing: handouts get mixed up, and short programs come out alike.";
    if lines.is_empty() {
        lines
    } else {
        format!("<h2>Work that is alike</h2>\n<p class=\"quiet\">{advice}</p>\n<ul>\n{lines}</ul>\n")
    }
}

fn notes(class: &Class) -> String {
    let is_noted = |grade: &&Grade| !grade.notes.is_empty() || !grade.adjustments.remarks.is_empty();
    let noted = class.grades.iter().filter(|grade| !grade.status.is_in_doubt()).filter(is_noted);
    let table =
        table("<th>Student<th>Status<th>Notes", noted.sorted_by_key(|grade| grade.status).map(student).collect());
    table.map(|table| format!("<h2>Notes</h2>\n{table}")).unwrap_or_default()
}

fn student(grade: &Grade) -> String {
    let (id, name, notes) = (xml(&grade.student.id), xml(&grade.student.name), xml(grade.all_notes()));
    format!("<tr><td>{name} <span class=\"quiet\">{id}</span><td>{}<td>{notes}\n", grade.status.name())
}

fn table(headings: &str, rows: String) -> Option<String> {
    (!rows.is_empty()).then(|| format!("<table>\n<tr>{headings}\n{rows}</table>\n"))
}

fn bar(share: f64, class: &str) -> String {
    let percent = (100.0 * share).round();
    format!(
        "<div class=\"bar {class}\" role=\"img\" aria-label=\"{percent}%\"><div style=\"width: {percent}%\"></div></div>"
    )
}
