//! The paper questions of a problem: their sheets, marks, hints and keys.

use do10_lang::Source;
use do10_render::views::Settings;
use do10_render::{Graph, Part};
use itertools::Itertools;

use super::{Problem, Question};
use crate::lab::catalogue::{Ask, Asked, Exercise, Form, Style};
use crate::lab::marking::machine::{Tree, tree};
use crate::lab::marking::method::Method;
use crate::lab::marking::quiz::{Blank, Quiz};
use crate::lab::marking::report::{Merit, quoted};
use crate::lab::marking::sheet::{Line, comment};
use crate::lab::marking::{Feedback, Marked, Misconception, Report, Sheet, Subject};

/// No answer sheet is anywhere near this many bytes.
const LONGEST_SHEET: usize = 256 << 10;

/// A question in a form that a page can show by itself. In its prose, `backticks` mark code.
#[derive(Clone, Debug)]
pub struct Printed {
    pub id: String,
    pub points: f64,
    pub prompt: String,
    /// How to write the answer.
    pub format: String,
    /// The name and text of the program that it is about.
    pub file: String,
    pub program: String,
    /// The flow graph, unless that would give the answer away.
    pub graph: Option<Graph>,
    /// Empty if the answer is a program.
    pub blanks: Vec<Blank>,
    /// The whole answer as a sheet would have it.
    pub key: String,
}

/// One of a problem's programs, read, and its questions.
pub(crate) struct Opened<'a> {
    pub exercise: &'static Exercise,
    pub file: &'a str,
    pub subject: Subject,
    pub questions: Vec<(&'static Ask, &'a Question)>,
}

/// A question together with its program.
pub(crate) struct Posed<'a> {
    pub ask: &'static Ask,
    pub question: &'a Question,
    pub quiz: Box<dyn Quiz + 'a>,
    subject: &'a Subject,
}

impl Opened<'_> {
    pub(crate) fn posed(&self) -> impl Iterator<Item = Posed<'_>> {
        self.questions.iter().map(|&(ask, question)| Posed::new(ask, question, &self.subject))
    }

    /// The program, with what the handout would have said of its machine, for an exam or a quiz.
    pub(crate) fn self_contained(&self) -> String {
        let text = &self.subject.text;
        if self.exercise.style == Style::Tree { format!("{text}\n{}", tree::legend()) } else { text.clone() }
    }

    /// The tree, or else the flow graph, unless that would give the answer away.
    pub(crate) fn graph(&self) -> Option<Graph> {
        if self.exercise.style == Style::Tree {
            return Tree::of(&self.subject).map(|tree| tree.graph());
        }
        let Subject { program, id, conventions, .. } = &self.subject;
        let mut graph = matches!(self.exercise.style, Style::Listing | Style::Ssa | Style::Claim)
            .then(|| Graph::flow(program, *id))?;
        // Finding the back edges may be a question.
        for edge in &mut graph.edges {
            edge.back = false;
        }
        if conventions.entry_exit {
            graph.edges.push(do10_render::Edge { from: 0, to: graph.nodes.len() - 1, ..Default::default() });
        }
        Some(graph)
    }
}

impl<'a> Asked<'a> {
    pub(crate) fn quiz(self) -> Box<dyn Quiz + 'a> {
        match self {
            Asked::Table(table) => Box::new(table),
            Asked::Rewrite(rewrite) => Box::new(rewrite),
            Asked::Puzzle(puzzle) => Box::new(puzzle),
            Asked::Tuning(tuning) => Box::new(tuning),
        }
    }
}

impl<'a> Posed<'a> {
    pub(super) fn new(ask: &'static Ask, question: &'a Question, subject: &'a Subject) -> Posed<'a> {
        Posed { ask, question, quiz: ask.about(subject, &question.goals).quiz(), subject }
    }

    pub(crate) fn prompt(&self) -> String {
        joined(self.words(), &self.quiz.detail())
    }

    /// How to write the answer on a sheet or in a page.
    pub(super) fn format(&self) -> String {
        joined(&self.quiz.format(), self.quiz.invitation().unwrap_or_default())
    }

    /// The instructor's, or else the lab's.
    pub(crate) fn words(&self) -> &str {
        self.question.prompt.as_deref().unwrap_or(self.ask.prompt)
    }

    pub(crate) fn mark(&self, sheet: &Sheet) -> Merit {
        let id = self.ask.id;
        if sheet.section(id).is_none() {
            let is_meant = |stray: &&Line| do10_lang::suggest(stray.text.trim_matches(['[', ']']), [id]).is_some();
            let Some(Line { number, text, .. }) = sheet.strays.iter().find(is_meant) else {
                return Merit::unattempted(
                    None,
                    format!("There is no line `[{id}]`. Add it, with the answer below it."),
                );
            };
            let message = format!("There is no question {}. Write its heading as `[{id}]`.", quoted(text));
            return Merit::nothing(vec![Feedback::new(Some(*number), message)]);
        }
        match self.ask.form {
            Form::GridAfter(grid) => grid(self.subject, sheet).question(id).mark(sheet),
            _ => self.quiz.mark(sheet),
        }
    }
}

/// More sentences, which go on in the same paragraph unless the words have several lines.
pub(super) fn joined(words: &str, more: &str) -> String {
    format!("{words}{}{more}", if words.contains('\n') { "\n\n" } else { " " }).trim_end().into()
}

impl Problem {
    /// Marks an answer sheet.
    pub fn grade(&self, sheet: &str) -> Report {
        self.mark(Some(Source::new("", sheet)))
    }

    /// Marks an answer sheet as an editor saved it.
    pub fn grade_bytes(&self, sheet: &[u8]) -> Report {
        self.mark(Source::decode("", sheet).ok())
    }

    /// Only `grade_bytes` decodes, so the playground does without the tables of encodings.
    fn mark(&self, sheet: Option<Source>) -> Report {
        let sheet = self.read_sheet(sheet);
        let mut marks = self.each(|_, posed| {
            let merit = match &sheet {
                Ok(sheet) => posed.mark(sheet),
                Err(why) => Merit::nothing(vec![Feedback::new(None, why)]),
            };
            Marked::paper(posed.ask.id, posed.question.points, merit)
        });
        let sheet = sheet.unwrap_or_default();
        marks.extend(self.written().map(|question| question.pending(&sheet)));
        Report::new(self.lab, marks)
    }

    pub fn blank_sheet(&self) -> String {
        self.sheet(|posed| posed.quiz.blank())
    }

    pub fn key_sheet(&self) -> String {
        self.sheet(|posed| posed.quiz.key())
    }

    /// The sheet of someone who holds one misconception and is otherwise right.
    pub fn mistaken_sheet(&self, misconception: Misconception) -> String {
        self.sheet(|posed| posed.quiz.mistaken(misconception).unwrap_or_else(|| posed.quiz.key()))
    }

    /// Hints for a question, each telling more. In a practice variant the last gives away a piece of the answer.
    pub fn hints(&self, id: &str, sheet: &str) -> Vec<String> {
        if self.written().any(|question| question.id == id) {
            return vec!["Your instructor wrote this question, and do10 has no hint for it.".into()];
        }
        let sheet = self.read_sheet(Some(Source::new("", sheet))).unwrap_or_default();
        let hints = self.each(|_, posed| {
            let giveaway = || self.is_practice().then(|| posed.quiz.giveaway(&sheet)).flatten();
            (posed.ask.id == id).then(|| posed.ask.hints.map(String::from).into_iter().chain(giveaway()).collect_vec())
        });
        hints.into_iter().flatten().flatten().collect()
    }

    /// The way to a question's answer, round by round, which goes with its last hint. A course's handout has none.
    pub fn method(&self, id: &str) -> Vec<Part> {
        self.with_method(id, Method::by_rounds).unwrap_or_default()
    }

    /// The view that shows that way, and what it must be told.
    pub fn view_of_method(&self, id: &str) -> Option<(&'static str, Settings)> {
        self.with_method(id, |method, subject| Some((method.view()?, method.settings(subject))))?
    }

    fn with_method<T>(&self, id: &str, f: impl Fn(&Method, &Subject) -> T) -> Option<T> {
        let method = self.lab().method(id).filter(|_| self.is_practice())?;
        let opened = self.exercises().find(|opened| opened.questions.iter().any(|(ask, _)| ask.id == id))?;
        Some(f(method, &opened.subject))
    }

    pub fn printed(&self) -> Vec<Printed> {
        self.each(|opened, posed| Printed {
            id: posed.ask.id.into(),
            points: posed.question.points,
            prompt: posed.prompt(),
            format: posed.format(),
            file: opened.file.into(),
            program: opened.subject.text.clone(),
            graph: opened.graph(),
            blanks: posed.quiz.blanks(),
            key: posed.quiz.key(),
        })
    }

    pub(super) fn each<T>(&self, f: impl Fn(&Opened, &Posed) -> T) -> Vec<T> {
        self.exercises().flat_map(|opened| opened.posed().map(|posed| f(&opened, &posed)).collect_vec()).collect()
    }

    fn read_sheet(&self, source: Option<Source>) -> Result<Sheet, String> {
        let not_text = "The answer sheet is not plain text. Save it as plain text in UTF-8.";
        let source = source.filter(|source| !source.text.starts_with("{\\rtf")).ok_or(not_text)?;
        if source.text.len() > LONGEST_SHEET {
            return Err(format!("The answer sheet is over {} kB long, so it is not read.", LONGEST_SHEET >> 10));
        }
        Ok(Sheet::read(&source.text, &self.questions.iter().map(|question| question.id.as_str()).collect_vec()))
    }

    fn sheet(&self, answer: impl Fn(&Posed) -> String) -> String {
        let mut sections = self.each(|opened, posed| {
            let (prompt, format) = (format!("{}: {}", opened.file, posed.prompt()), posed.format());
            format!("\n[{}]\n{}\n{}\n{}", posed.ask.id, comment(&prompt), comment(&format), answer(posed))
        });
        for question in self.written() {
            sections.push(format!("\n[{}]\n{}\n\n", question.id, question.prompt_lines()));
        }
        let advice = "Read README.md, answer below each [heading], and run `do10 lab check`. A # starts a comment.";
        format!("# {}\n# {advice}\n{}", self.heading(), sections.concat())
    }
}
