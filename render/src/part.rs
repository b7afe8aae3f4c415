//! The parts of a page.

use crate::{Comparison, Line, Table, Text};

/// What `opt`, `why` and every view are made of. Each [`format`](crate::format) can write them all.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// Opens a pass, or a routine's view.
    Title(Text),
    Heading(Text),
    Prose(Text),
    Points(Vec<Text>),
    Listing(Vec<Line>),
    Table(Table),
    /// `context` unchanged rows stay beside each change, and the rest fold away.
    Comparison {
        comparison: Comparison,
        context: usize,
    },
}

impl Part {
    /// A paragraph of do10's own words, in which `backticks` mark code.
    pub fn prose(words: &str) -> Part {
        Part::Prose(Text::markup(words))
    }

    /// A table under a heading, which is also its title in JSON.
    pub(crate) fn titled(heading: impl Into<Text>, table: Table) -> [Part; 2] {
        [Part::Heading(heading.into()), Part::Table(table)]
    }
}
