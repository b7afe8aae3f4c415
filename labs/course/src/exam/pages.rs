//! What stands on an exam's pages, and on its key's.

use do10_labs::lab::printing::{Item, Section};
use do10_labs::lab::{Answer, rounded, worth};
use do10_render::picture::paper::{Block, Paper, PaperSize};
use do10_render::{Line, Mark, Style, Text};

use super::{Part, Variant};

const INSTRUCTIONS: &str = "Answer each question in the space below it. Do your working on the backs of the pages.";
const TO_MARKERS: &str = "Accept members in any order, and any notation that is clear. Give nothing for one answer \
                          that is written in most cells whether it belongs or not. Changed lines of a program are bold.";
/// How many handwritten characters fit in half a page's width.
const SHORT_LINE: usize = 30;

/// What all the variants share.
pub(crate) struct Cover<'a> {
    pub title: String,
    pub duration: Option<&'a str>,
    pub instructions: Option<String>,
    pub size: PaperSize,
}

impl Cover<'_> {
    pub(crate) fn exam(&self, variant: &Variant) -> Paper {
        let time = self.duration.map(str::trim).map(|time| {
            let unit = if time.parse::<u32>().is_ok() { " minutes" } else { "" };
            format!(" Time allowed: {}{unit}.", time.trim_end_matches('.'))
        });
        let opening = format!("Variant {}, {}.{}", variant.letter, total(variant), time.unwrap_or_default());
        let blanks = ["Name", "Id"].map(|label| (label.into(), String::new())).into();
        let mut blocks = vec![
            Block::Title(self.title.clone()),
            Block::Prose(Text::new().with(Style::Strong, opening)),
            Block::Blanks { blanks, length: 0 },
        ];
        blocks.extend(Block::words(self.instructions.as_deref().unwrap_or(INSTRUCTIONS)));
        blocks.push(scores(variant));
        blocks.extend(questions(variant, room));
        Paper { footer: format!("{}, variant {}", self.title, variant.letter), size: self.size, blocks }
    }

    pub(crate) fn key(&self, variant: &Variant) -> Paper {
        let opening = format!("Key to variant {}, {}.", variant.letter, total(variant));
        let mut blocks = vec![
            Block::Title(self.title.clone()),
            Block::Prose(Text::new().with(Style::Strong, opening)),
            Block::Prose(TO_MARKERS.into()),
        ];
        blocks.extend(questions(variant, answer));
        Paper { footer: format!("{}, key to variant {}", self.title, variant.letter), size: self.size, blocks }
    }
}

fn total(variant: &Variant) -> String {
    worth(variant.parts.iter().flat_map(Part::items).map(|item| item.points).sum())
}

fn scores(variant: &Variant) -> Block {
    let points = variant.parts.iter().flat_map(Part::items).map(|item| item.points);
    let mut columns: Vec<(String, f64)> = (1..).map(|number: usize| number.to_string()).zip(points).collect();
    columns.push(("Total".into(), columns.iter().map(|(_, points)| points).sum()));
    Block::Scores(columns.into_iter().map(|(heading, points)| (heading, rounded(points).to_string())).collect())
}

/// Each program and its questions, with what `below` gives under each question.
fn questions(variant: &Variant, below: fn(&Item) -> Vec<Block>) -> Vec<Block> {
    let (mut blocks, mut program, mut number) = (Vec::new(), 0, 0);
    for part in &variant.parts {
        let mut introduction = part.introduction.as_deref();
        for section in &part.sections {
            program += 1;
            blocks.push(Block::Opening(format!("Program {program}")));
            blocks.extend(Block::words(introduction.take().unwrap_or_default()));
            blocks.extend(figure(section));
            for item in &section.items {
                number += 1;
                blocks
                    .push(Block::Heading(format!("Question {number} ({}), on program {program}", worth(item.points))));
                blocks.extend(Block::words(&item.prompt));
                blocks.extend(Block::words(&item.scheme.directions));
                blocks.extend(below(item));
            }
        }
    }
    blocks
}

fn figure(section: &Section) -> Vec<Block> {
    let mut listing: Vec<Line> = section.listing.trim_end().lines().map(Line::plain).collect();
    // The picture of one block, between Entry and Exit, says nothing.
    let Some(graph) = section.graph.clone().filter(|graph| graph.edges.len() > 2) else {
        return vec![Block::Listing(listing)];
    };
    // Long declarations stand above the rest, where they take no room from the graph.
    let is_statement =
        |line: &Line| line.code.trim_start().starts_with(|c: char| c.is_ascii_digit()) || line.code.ends_with(':');
    let declarations = listing.iter().position(is_statement).unwrap_or(0);
    let mut blocks = Vec::new();
    if listing[..declarations].iter().any(|line| line.code.len() > SHORT_LINE) {
        blocks.push(Block::Listing(listing.drain(..declarations).collect()));
    }
    blocks.push(Block::Figure { listing, graph });
    blocks
}

/// Somewhat more room than the answer takes, in steps too coarse to tell how long it is.
fn room(item: &Item) -> Vec<Block> {
    let ruled = |lines: usize, longest: usize| {
        let columns = if longest <= SHORT_LINE { 2 } else { 1 };
        Block::Ruled { rows: lines.next_multiple_of(4) / columns, columns }
    };
    vec![match &item.scheme.answer {
        Answer::Cells(cells) => {
            let blanks = cells.iter().map(|(label, _)| (label.clone(), String::new())).collect();
            Block::Blanks { blanks, length: longest(cells.iter().map(|(_, key)| key)) }
        }
        Answer::List(lines) => ruled(lines.len() + 1, longest(lines)),
        Answer::Program(lines) => ruled(lines.len() + 2, longest(lines.iter().map(|line| &line.code))),
        Answer::Words { lines, .. } => Block::Ruled { rows: *lines, columns: 1 },
    }]
}

fn answer(item: &Item) -> Vec<Block> {
    let mut blocks = match &item.scheme.answer {
        Answer::Cells(cells) => {
            vec![Block::Blanks { blanks: cells.clone(), length: longest(cells.iter().map(|(_, key)| key)) }]
        }
        Answer::List(lines) => {
            let bold = |line| Line { mark: Mark::Added, ..Line::plain(line) };
            vec![Block::Listing(lines.iter().map(bold).collect())]
        }
        Answer::Program(lines) => vec![Block::Listing(lines.clone())],
        Answer::Words { model, .. } if model.is_empty() => Block::words("The exercise gives no `answer` for this."),
        Answer::Words { model, .. } => {
            let mut blocks = vec![Block::Prose(Text::new().with(Style::Strong, "Answer"))];
            blocks.extend(Block::words(model));
            blocks
        }
    };
    blocks.extend(item.scheme.marking.iter().map(|note| Block::Point(Text::markup(note))));
    if !item.method.is_empty() {
        blocks.push(Block::Prose(Text::new().with(Style::Strong, "The working")));
        blocks.extend(item.method.iter().cloned().map(Block::Point));
    }
    blocks
}

/// In characters other than spaces.
fn longest<'a>(lines: impl IntoIterator<Item = &'a String>) -> usize {
    lines.into_iter().map(|line| line.chars().filter(|&c| c != ' ').count()).max().unwrap_or(0)
}
