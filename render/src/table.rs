//! Tables of facts.

use std::fmt::Display;

use smol_str::{SmolStr, ToSmolStr};

use crate::{Line, Style, Text};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub columns: Vec<Column>,
    /// Each has a cell for every column.
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name in JSON.
    pub key: &'static str,
    pub heading: &'static str,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Cell {
    Empty,
    Text(Text),
    /// Code, written in braces. A view may have millions of members, and these need no allocation.
    Set(Vec<SmolStr>),
    /// Code, written with commas alone.
    List(Vec<SmolStr>),
    Count(usize),
    /// A vector, written in brackets.
    Numbers(Vec<i64>),
    Truth(bool),
    /// A cell that differs from the round before.
    Changed(Box<Cell>),
}

impl Table {
    /// An empty table whose columns have these keys and headings.
    pub fn new(columns: &[(&'static str, &'static str)]) -> Table {
        Table { columns: columns.iter().map(|&(key, heading)| Column { key, heading }).collect(), rows: Vec::new() }
    }

    /// The numbered lines of a listing.
    pub(crate) fn of_lines(lines: &[Line]) -> Table {
        let mut table = Table::new(&[("at", "line"), ("text", "statement")]);
        for line in lines.iter().filter(|line| line.stmt.is_some()) {
            table.push([line.number.map_or(Cell::Empty, Cell::prose), Cell::code(&line.code)]);
        }
        table
    }

    /// The same table less the columns with these keys.
    pub(crate) fn without(mut self, keys: &[&str]) -> Table {
        for column in (0..self.columns.len()).rev() {
            if keys.contains(&self.columns[column].key) {
                self.columns.remove(column);
                self.rows.iter_mut().for_each(|row| _ = row.remove(column));
            }
        }
        self
    }

    /// The cells of the column with this key, if it has one.
    pub(crate) fn column(&self, key: &str) -> impl Iterator<Item = &Cell> {
        let index = self.columns.iter().position(|column| column.key == key);
        self.rows.iter().filter_map(move |row| Some(&row[index?]))
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = Cell>) {
        let row: Vec<Cell> = row.into_iter().collect();
        debug_assert_eq!(row.len(), self.columns.len());
        self.rows.push(row);
    }
}

impl Cell {
    pub fn code(code: impl Display) -> Cell {
        Cell::Text(Text::new().code(code))
    }

    pub fn prose(words: impl Display) -> Cell {
        Cell::Text(Text::new().prose(words))
    }

    pub fn set(items: impl IntoIterator<Item: Display>) -> Cell {
        Cell::Set(items.into_iter().map(|item| item.to_smolstr()).collect())
    }

    pub fn list(items: impl IntoIterator<Item: Display>) -> Cell {
        Cell::List(items.into_iter().map(|item| item.to_smolstr()).collect())
    }

    /// What a reader sees. A changed cell ends in a star.
    pub fn text(&self) -> Text {
        match self {
            Cell::Empty => Text::new(),
            Cell::Text(text) => text.clone(),
            Cell::Set(items) => Text::new().code(format_args!("{{{}}}", items.join(", "))),
            Cell::List(items) => Text::new().code(items.join(", ")),
            Cell::Count(count) => count.to_string().into(),
            Cell::Numbers(numbers) => Text::new().code(format_args!("({})", itertools::join(numbers, ", "))),
            Cell::Truth(truth) => if *truth { "yes" } else { "no" }.into(),
            Cell::Changed(cell) => cell.text().with(Style::Strong, " *"),
        }
    }
}

impl From<Text> for Cell {
    fn from(text: Text) -> Cell {
        Cell::Text(text)
    }
}
