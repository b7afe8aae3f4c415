//! A bank of questions in Moodle's XML, which Moodle marks itself.
//!
//! Moodle compares typed answers letter by letter, so a set is asked for as tick boxes. It cannot judge a program.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use do10_render::picture::Picture;
use itertools::Itertools;

use super::markup::{XML, html, xml};
use super::parallel::in_parallel;
use super::{Assignment, Course, Error, Result, Secret};
use crate::lab::{Blank, Printed};

const NONE: &str = "(none)";

pub struct Quiz {
    pub xml: String,
    pub questions: usize,
    /// The ids of those that Moodle cannot mark.
    pub left_out: Vec<String>,
}

impl Course {
    /// A category for each question, holding its variants, for a quiz to draw from at random.
    pub fn quiz(&self, assignments: &[Assignment], variants: usize) -> Result<Quiz> {
        let secret = Secret::read(&self.dir)?;
        let mut quiz = Quiz { xml: format!("{XML}<quiz>\n"), questions: 0, left_out: Vec::new() };
        for assignment in assignments {
            let variant = |number: &usize| {
                let seed = secret.seed(&["quiz", &assignment.name, &number.to_string()]);
                let printed = assignment.weighed(assignment.variant(seed)).printed();
                let mut pictures = BTreeMap::new();
                let asked = printed.iter().map(|printed| {
                    let picture = pictures.entry(&printed.file).or_insert_with(|| picture(printed));
                    let name = format!("{} {} {number}", assignment.stem(), printed.id);
                    (printed.id.clone(), question(&name, printed, picture.as_deref()))
                });
                asked.collect_vec()
            };
            let numbers = (1..=if assignment.has_variants() { variants } else { 1 }).collect_vec();
            let asked = in_parallel(&numbers, variant).concat();
            for id in asked.iter().map(|(id, _)| id).unique() {
                let own = asked.iter().filter(|(other, _)| other == id);
                let questions = own.filter_map(|(_, question)| question.as_deref()).collect_vec();
                if questions.is_empty() {
                    quiz.left_out.push(format!("{} {id}", assignment.stem()));
                    continue;
                }
                let category = xml(format_args!("$course$/do10/{}/{id}", assignment.stem()));
                quiz.xml += &format!(
                    "<question type=\"category\"><category><text>{category}</text></category></question>\n{}",
                    questions.concat()
                );
                quiz.questions += questions.len();
            }
        }
        quiz.xml += "</quiz>\n";
        if quiz.questions == 0 {
            Err(Error(format!("Moodle can mark none of these questions: {}", quiz.left_out.join(", "))))
        } else {
            Ok(quiz)
        }
    }
}

fn picture(printed: &Printed) -> Option<String> {
    Some(BASE64_STANDARD.encode(Picture::graph(printed.graph.as_ref()?).ok()?.png().ok()?))
}

fn question(name: &str, printed: &Printed, picture: Option<&str>) -> Option<String> {
    // A brace outside a gap could open one.
    let inert = |html: String| html.replace('{', "&#123;");
    let row = |blank: &Blank| {
        Some(format!(
            "<tr><th scope=\"row\"><code>{}</code></th><td>{}</td></tr>",
            inert(xml(&blank.label)),
            gap(blank)?
        ))
    };
    let rows = printed.blanks.iter().map(row).collect::<Option<String>>().filter(|rows| !rows.is_empty())?;
    let image = picture.map(|_| "<p><img src=\"@@PLUGINFILE@@/graph.png\" alt=\"The flow graph of the listing\" style=\"max-width: 100%; max-height: 48em\"></p>");
    let file = picture.map(|data| format!("<file name=\"graph.png\" path=\"/\" encoding=\"base64\">{data}</file>"));
    let text = format!(
        "<pre>{}</pre>{}<p>{}</p><table>{rows}</table>",
        inert(xml(&printed.program)),
        image.unwrap_or_default(),
        inert(html(&printed.prompt))
    );
    Some(format!(
        "<question type=\"cloze\">\n  <name><text>{}</text></name>\n  <questiontext format=\"html\"><text>{}</text>{}</questiontext>\n</question>\n",
        xml(name),
        xml(text),
        file.unwrap_or_default(),
    ))
}

fn gap(blank: &Blank) -> Option<String> {
    // Moodle decodes entities once as it reads a gap, so they can stand for the gap's own punctuation.
    let quoted = |text: &str| {
        text.chars().map(|c| if "~#{}=%\\&<>\"".contains(c) { format!("&#{};", c as u32) } else { c.into() }).join("")
    };
    let choice = |text: &str, is_right: bool| format!("{}{}", if is_right { "=" } else { "" }, quoted(&xml(text)));
    let is_listed = !blank.choices.is_empty() && blank.key.iter().all(|member| blank.choices.contains(member));
    match &blank.key[..] {
        _ if is_listed => {
            let choices = blank.choices.iter().map(|text| choice(text, blank.key.contains(text)));
            Some(format!("{{1:MULTIRESPONSE_H:{}}}", choices.chain([choice(NONE, blank.key.is_empty())]).join("~")))
        }
        [only] if !blank.is_set && only.parse::<i32>().is_ok() => Some(format!("{{1:NUMERICAL:={only}}}")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_keeps_its_choices_apart_whatever_they_hold() {
        let blank = |key: &[&str]| Blank {
            label: String::new(),
            key: key.iter().map(|text| text.to_string()).collect(),
            choices: vec!["a * b".into(), "%x < y~}".into()],
            is_set: true,
        };
        let odd = "&#37;x &#38;lt; y&#126;&#125;";
        assert_eq!(gap(&blank(&["a * b"])).unwrap(), format!("{{1:MULTIRESPONSE_H:=a * b~{odd}~(none)}}"));
        assert_eq!(gap(&blank(&[])).unwrap(), format!("{{1:MULTIRESPONSE_H:a * b~{odd}~=(none)}}"));
        assert_eq!(gap(&blank(&["c"])), None);
    }
}
