//! The files of a lab folder, and the worked solution.

use do10_render::format::markdown;
use do10_render::picture::Picture;
use do10_render::{Line, Part};
use itertools::Itertools;

use super::paper::{Posed, joined};
use super::{PROBLEM, Problem, Question, written};
use crate::lab::catalogue::{Form, Style};
use crate::lab::marking::grid::repeats;
use crate::lab::marking::report::worth;
use crate::lab::marking::sheet::comment;
use crate::lab::marking::{SHEET, Subject};
use crate::lab::prose::wrapped;

/// How many sentences of working the example shows for each question.
const EXAMPLE_WORKING: usize = 2;
/// The address of the book, if whoever built do10 has published it.
const BOOK: Option<&str> = option_env!("DO10_BOOK");

impl Problem {
    /// Each file's path within the folder, and its contents. The problem itself comes last.
    pub fn files(&self) -> Vec<(String, String)> {
        let mut files = vec![("README.md".into(), self.handout()), (SHEET.into(), self.blank_sheet())];
        for opened in self.exercises() {
            let picture = opened.graph().and_then(|graph| Picture::graph(&graph).ok());
            files.push((opened.file.into(), opened.subject.text));
            files.extend(picture.map(|picture| (format!("{}.svg", opened.exercise.name), picture.svg())));
        }
        files.extend(self.code_task().iter().flat_map(|(task, _)| task.starters_in(&self.languages)));
        files.push((PROBLEM.into(), self.to_json()));
        files
    }

    /// Every answer with its reasons, in Markdown.
    pub fn solution(&self) -> String {
        let mut answers = self.each(|opened, posed| {
            let (prompt, key) = (paragraph(&posed.prompt()), fenced(&posed.quiz.key()));
            let method = self.lab().method(posed.ask.id).map(|method| method.in_full(&opened.subject));
            let method = method.map(|parts| markdown::page(&parts) + "\n### The answer\n\n").unwrap_or_default();
            format!("## [{}]\n\n{prompt}{method}{key}{}", posed.ask.id, points(posed.quiz.working()))
        });
        for question in self.written() {
            let model = paragraph(question.model_answer().unwrap_or("The exercise gives no `answer` for this."));
            answers.push(format!("## [{}]\n\n{}### Answer\n\n{model}", question.id, paragraph(question.own_prompt())));
        }
        format!("# {}: a worked solution\n\n{}", self.heading(), answers.concat()).trim_end().to_owned() + "\n"
    }

    /// The handout's opening, in Markdown: the rules, and a worked example.
    pub fn lesson(&self) -> String {
        format!("{}\n\n{}", self.lab().purpose.trim(), self.worked_example())
    }

    /// How a table is marked, if it has one.
    pub fn caution(&self) -> Option<&'static str> {
        let has_table = self.exercises().any(|opened| opened.posed().any(|posed| posed.quiz.blanks().len() > 2));
        has_table.then_some(repeats::TOLD)
    }

    /// With a link, if it is known where the book is.
    fn chapter(&self) -> String {
        let (number, page) = (self.lab().number, self.lab().chapter());
        let chapter = match self.book.as_deref().or(BOOK).filter(|book| !book.is_empty()) {
            Some(book) => format!("[Chapter {number} of the do10 book](<{}/{page}>)", book.trim_end_matches('/')),
            None => format!("Chapter {number} of the do10 book (`{page}`)"),
        };
        format!("{chapter} has the algorithms, a worked trace and exercises.\n\n")
    }

    fn handout(&self) -> String {
        let mut page = format!("# {}\n\n{}{}", self.heading(), self.chapter(), self.lesson());
        page += "## Your tasks\n\n";
        page.extend(self.introduction.as_deref().map(paragraph));
        page += &paragraph(&format!(
            "Answer in `{SHEET}`. `do10 lab check` marks it, `do10 lab watch` marks it each time that you save, and \
             `do10 lab hint` helps when you are stuck."
        ));
        page.extend(self.caution().map(paragraph));
        for opened in self.exercises() {
            page += &format!("### {}\n\n{}", opened.file, fenced(&opened.subject.text));
            if opened.graph().is_some() {
                let what = if opened.exercise.style == Style::Tree { "The tree" } else { "The flow graph" };
                page += &format!("{}![{what}]({}.svg)\n\n", blocks(&opened.subject), opened.exercise.name);
            }
            for posed in opened.posed() {
                page += &task(posed.question, &posed.prompt(), &posed.format());
            }
        }
        page.extend(self.written().map(|question| task(question, question.own_prompt(), written::FORMAT)));
        page.extend(self.code_task().map(|(task, points)| task.handout(points, &self.languages)));
        page.trim_end().to_owned() + "\n"
    }

    fn worked_example(&self) -> String {
        let example = self.example();
        let mut worked = example.exercises().map(|opened| {
            let posed = opened.posed().collect_vec();
            // Each puzzle has a target of its own, so what is given stands under each heading.
            let has_puzzles = posed.iter().any(|posed| matches!(posed.ask.form, Form::Puzzle(_)));
            let answer = |posed: &Posed| match posed.quiz.detail() {
                detail if has_puzzles && !detail.is_empty() => {
                    format!("[{}]\n{}\n{}", posed.ask.id, comment(&detail), posed.quiz.key())
                }
                _ => format!("[{}]\n{}", posed.ask.id, posed.quiz.key()),
            };
            let answers = posed.iter().map(answer).join("\n");
            let working = posed.iter().flat_map(|posed| posed.quiz.working().into_iter().take(EXAMPLE_WORKING));
            let program = fenced(&opened.subject.text);
            let blocks = if opened.graph().is_some() { blocks(&opened.subject) } else { String::new() };
            let given = posed
                .iter()
                .filter(|posed| !has_puzzles && !matches!(posed.ask.form, Form::Rewrite(_) | Form::Tuning))
                .map(|posed| posed.quiz.detail());
            let given = given.filter(|detail| !detail.is_empty()).map(|detail| detail + " ").join("");
            format!(
                "{program}{blocks}{given}The answers for this would be:\n\n{}{}",
                fenced(&answers),
                points(working.unique())
            )
        });
        let worked = worked.join("Another:\n\n");
        if worked.is_empty() { worked } else { format!("## A worked example\n\n{worked}") }
    }
}

/// The blocks in words, for a reader who cannot see the picture.
fn blocks(subject: &Subject) -> String {
    let cfg = subject.cfg();
    if cfg.blocks().nth(1).is_none() || subject.routine().figure.has_names() {
        return String::new();
    }
    let blocks = cfg.blocks().map(|block| {
        let ends = [cfg.stmts(block).first(), cfg.stmts(block).last()];
        format!(
            "{} is {}",
            subject.block(block),
            ends.into_iter().flatten().dedup().map(|&id| subject.line(id)).join("-")
        )
    });
    paragraph(&format!("Blocks: {}.", blocks.format(", ")))
}

fn task(question: &Question, prompt: &str, format: &str) -> String {
    let gap = if prompt.contains('\n') { "\n\n" } else { " " };
    paragraph(&format!("**[{}]** ({}){gap}{}", question.id, worth(question.points), joined(prompt, format)))
}

/// An instructor's words that have lines of their own keep them.
fn paragraph(text: &str) -> String {
    let lines = if text.contains('\n') { text.into() } else { wrapped(text, "", "") };
    lines + "\n\n"
}

fn points(sentences: impl IntoIterator<Item = String>) -> String {
    let list: String = sentences.into_iter().map(|sentence| wrapped(&sentence, "- ", "  ") + "\n").collect();
    if list.is_empty() { list } else { list + "\n" }
}

fn fenced(code: &str) -> String {
    markdown::page(&[Part::Listing(code.lines().map(Line::plain).collect())]) + "\n"
}
