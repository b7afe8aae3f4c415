//! A problem as an exam prints it: for a person to answer with a pen, and for another to mark by eye.

use do10_render::{Graph, Text};

use super::paper::{Opened, Posed};
use super::{Problem, Question};
use crate::lab::catalogue::{Asked, Style};
use crate::lab::marking::scheme::{Answer, Scheme};

/// A program, and what is asked about it.
pub struct Section {
    pub listing: String,
    pub graph: Option<Graph>,
    pub items: Vec<Item>,
    style: Style,
}

/// A question. In its prose, `backticks` mark code.
pub struct Item {
    pub id: String,
    pub points: f64,
    pub prompt: String,
    pub scheme: Scheme,
    /// The way to a table, in short paragraphs.
    pub method: Vec<Text>,
    given_away_by: &'static [Style],
}

impl Problem {
    pub fn on_paper(&self) -> Vec<Section> {
        let mut sections = Vec::new();
        for opened in self.exercises() {
            let items = opened.posed().map(|posed| self.item(&opened, &posed)).collect();
            let (listing, style) = (opened.self_contained(), opened.exercise.style);
            sections.push(Section { listing, graph: opened.graph(), items, style });
        }
        if let Some(last) = sections.last_mut() {
            last.items.extend(self.questions.iter().filter_map(written_item));
        }
        sections
    }

    fn item(&self, opened: &Opened, posed: &Posed) -> Item {
        let (ask, subject, Question { points, goals, .. }) = (posed.ask, &opened.subject, posed.question);
        let (scheme, method) = match ask.about(subject, goals) {
            Asked::Table(table) => (table.scheme(*points, self.lab().purpose), self.lab().method(ask.id)),
            // Its key has the reason for each change.
            Asked::Rewrite(rewrite) => (rewrite.scheme(*points), None),
            Asked::Tuning(tuning) => (tuning.scheme(), None),
            Asked::Puzzle(puzzle) => (puzzle.scheme(), self.lab().method(ask.id)),
        };
        let (method, given_away_by) = (method.map_or(Vec::new(), |it| it.in_brief(subject)), ask.fit.given_away_by);
        Item { id: ask.id.into(), points: *points, prompt: posed.words().into(), scheme, method, given_away_by }
    }
}

impl Section {
    /// Whether the sight of it answers a question about the same program.
    pub fn gives_away(&self, item: &Item) -> bool {
        item.given_away_by.contains(&self.style)
    }
}

fn written_item(question: &Question) -> Option<Item> {
    let answer = Answer::Words {
        model: question.model_answer().unwrap_or_default().into(),
        lines: question.written.as_ref()?.lines,
    };
    let scheme = Scheme { directions: String::new(), answer, marking: Vec::new() };
    Some(Item {
        id: question.id.clone(),
        points: question.points,
        prompt: question.own_prompt().into(),
        scheme,
        method: Vec::new(),
        given_away_by: &[],
    })
}
