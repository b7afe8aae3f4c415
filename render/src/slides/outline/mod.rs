//! An instructor's outline of a lecture: Markdown, with a directive on a line of its own for each figure.

mod directive;
mod markdown;

use std::ops::Range;

pub use directive::{Directive, Kind};

use crate::Text;
use markdown::{Piece, pieces};

/// The newest version of the format. An outline that states none is in version 1.
const VERSION: u32 = 1;

#[derive(Debug, Default)]
pub struct Outline {
    pub title: Option<String>,
    pub(super) subtitle: Text,
    /// Those of the cover.
    pub(super) notes: Vec<Text>,
    /// The programs that it has in it, each after its file's name.
    pub programs: Vec<(String, String)>,
    /// Each with its place in the text.
    pub(super) sections: Vec<(Range<usize>, Section)>,
}

/// A mistake in an outline.
#[derive(Debug, PartialEq)]
pub struct Mistake {
    pub span: Range<usize>,
    pub message: String,
}

#[derive(Debug)]
pub(super) enum Section {
    /// Opens a part of the lecture.
    Divider(Page),
    Words(Page),
    /// With the words that lead up to it.
    Figure(Page, Directive),
}

/// What the instructor wrote under one heading, as far as the next figure.
#[derive(Clone, Debug, Default)]
pub(crate) struct Page {
    pub title: Text,
    pub blocks: Vec<Block>,
    pub notes: Vec<Text>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Block {
    Paragraph(Text),
    /// An item of a list.
    Point {
        depth: usize,
        number: Option<u64>,
        text: Text,
    },
    Code(Vec<String>),
    /// The first row has the headings.
    Table(Vec<Vec<Text>>),
}

impl Page {
    /// Its words, if they are one short paragraph, which can stand under a title.
    pub(crate) fn lead(&self) -> Text {
        const LONGEST: usize = 220;
        match &self.blocks[..] {
            [Block::Paragraph(text)] if text.to_string().chars().count() <= LONGEST => text.clone(),
            _ => Text::new(),
        }
    }
}

impl Outline {
    pub fn read(text: &str) -> Result<Outline, Mistake> {
        let mut reader = Reader::default();
        for (span, piece) in pieces(text)? {
            reader.take(span, piece)?;
        }
        reader.close();
        if reader.outline.sections.is_empty() {
            let message = "this outline has no slides; start each with a heading, such as `## Liveness`";
            return Err(Mistake { span: 0..0, message: message.into() });
        }
        Ok(reader.outline)
    }

    pub fn directives(&self) -> impl Iterator<Item = &Directive> {
        self.sections.iter().filter_map(|(_, section)| match section {
            Section::Figure(_, directive) => Some(directive),
            _ => None,
        })
    }
}

/// What the last heading opened.
#[derive(Clone, Copy, Default, PartialEq)]
enum Opened {
    /// Nothing that needs a slide unless words follow.
    #[default]
    Nothing,
    Cover,
    Divider,
    Slide,
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    opened: Opened,
    page: Page,
    span: Range<usize>,
    /// `Notes:` has been seen, and no heading or figure since.
    is_in_notes: bool,
}

impl Reader {
    fn take(&mut self, span: Range<usize>, piece: Piece) -> Result<(), Mistake> {
        match piece {
            Piece::Setting(key, value) if key == "version" && !value.parse().is_ok_and(|n: u32| n <= VERSION) => {
                let message =
                    format!("this outline is in version {value} of the format, and this do10 reads {VERSION}");
                return Err(Mistake { span, message });
            }
            Piece::Setting(key, value) if key == "title" => self.outline.title = Some(value),
            Piece::Setting(key, value) if key == "subtitle" => self.outline.subtitle = value.into(),
            Piece::Setting(..) => {}
            Piece::Heading { is_top, text } => {
                self.close();
                let is_first = self.outline.title.is_none() && self.outline.sections.is_empty();
                self.opened = match is_top {
                    true if is_first => Opened::Cover,
                    true => Opened::Divider,
                    false => Opened::Slide,
                };
                (self.page.title, self.span) = (text, span);
            }
            Piece::Rule => self.close(),
            Piece::Program(name, _) if self.outline.programs.iter().any(|(other, _)| *other == name) => {
                return Err(Mistake { span, message: format!("there is a program called `{name}` already") });
            }
            Piece::Program(name, text) => self.outline.programs.push((name, text)),
            Piece::Notes => self.is_in_notes = true,
            Piece::Block(block) if self.is_in_notes => self.page.notes.extend(as_notes(block)),
            Piece::Block(block) => {
                self.page.blocks.push(block);
                self.span = if self.page.blocks.len() == 1 { span } else { self.span.start..span.end };
            }
            Piece::Directive(directive) => {
                // Under a top heading, the first words are its subtitle, unless they are too many.
                if matches!(self.opened, Opened::Cover | Opened::Divider) {
                    self.close();
                }
                self.give_notes_to_last();
                let page = self.take_page();
                self.outline.sections.push((span, Section::Figure(page, directive)));
            }
        }
        Ok(())
    }

    /// Notes that follow a figure or a rule, with no words between, belong to what came before.
    fn give_notes_to_last(&mut self) {
        if self.opened != Opened::Nothing || !self.page.blocks.is_empty() {
            return;
        }
        let notes = match self.outline.sections.last_mut() {
            Some((_, Section::Figure(page, _) | Section::Words(page) | Section::Divider(page))) => &mut page.notes,
            None => &mut self.outline.notes,
        };
        notes.append(&mut self.page.notes);
    }

    /// The title stays, for whatever else comes before the next heading.
    fn take_page(&mut self) -> Page {
        (self.opened, self.is_in_notes) = (Opened::Nothing, false);
        let title = self.page.title.clone();
        std::mem::replace(&mut self.page, Page { title, ..Page::default() })
    }

    fn close(&mut self) {
        self.give_notes_to_last();
        let (opened, mut page) = (self.opened, self.take_page());
        if matches!(opened, Opened::Cover | Opened::Divider) {
            self.close_top_heading(opened, &mut page);
        }
        if opened == Opened::Slide || !page.blocks.is_empty() {
            self.outline.sections.push((self.span.clone(), Section::Words(page)));
        }
    }

    /// Takes the subtitle and the notes, and leaves in the page whatever needs a slide of its own.
    fn close_top_heading(&mut self, opened: Opened, page: &mut Page) {
        let mut opening = Page { blocks: page.blocks.iter().take(1).cloned().collect(), ..page.clone() };
        // The front matter's subtitle stands.
        let has_room = opened == Opened::Divider || self.outline.subtitle.is_empty();
        if has_room && !opening.lead().is_empty() {
            page.blocks.remove(0);
        } else {
            opening.blocks.clear();
        }
        // A divider with a slide's worth of words under it is only that slide's title.
        if opened == Opened::Divider && opening.blocks.is_empty() && !page.blocks.is_empty() {
            return;
        }
        page.notes.clear();
        if opened == Opened::Divider {
            return self.outline.sections.push((self.span.clone(), Section::Divider(opening)));
        }
        self.outline.title = Some(opening.title.to_string());
        if has_room {
            self.outline.subtitle = opening.lead();
        }
        self.outline.notes.append(&mut opening.notes);
    }
}

fn as_notes(block: Block) -> Vec<Text> {
    match block {
        Block::Paragraph(text) | Block::Point { text, .. } => vec![text],
        Block::Code(lines) => lines.into_iter().map(|line| Text::new().code(line)).collect(),
        Block::Table(rows) => {
            rows.into_iter().filter_map(|row| row.into_iter().reduce(|row, cell| row.prose("; ").then(cell))).collect()
        }
    }
}
