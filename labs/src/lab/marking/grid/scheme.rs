//! A table's key for a person who marks it by eye, under the rules by which `marking` would.

use itertools::Itertools;

use super::vocabulary::Shape;
use super::{Cell, Table};
use crate::lab::marking::quiz::Quiz;
use crate::lab::marking::scheme::{Answer, Scheme, share};

impl Table<'_> {
    /// `rules` is the handout's opening, in Markdown.
    pub(crate) fn scheme(&self, points: f64, rules: &str) -> Scheme {
        let cells = self.cells().map(|(_, cell)| cell).collect_vec();
        let written = |cell: &Cell| cell.vocabulary.write(&cell.key);
        let answer = match cells[..] {
            [only] if only.vocabulary.takes_lines() => Answer::List(written(only).lines().map_into().collect()),
            _ => Answer::Cells(cells.iter().map(|cell| (cell.label(), written(cell))).collect()),
        };
        let mut marking = Vec::new();
        marking.extend(definitions(&cells, rules));
        marking.extend(also_right(&cells));
        marking.push(part_marks(&cells, points));
        if let Some((_, guess)) = cells.iter().find_map(|cell| cell.guess.as_ref()) {
            marking.push(format!("Give nothing for an answer that is no better than {guess}."));
        }
        if cells.iter().any(|cell| cell.rule.is_some()) {
            marking.push("Charge a slip once: what follows from the student's own earlier answers is right.".into());
        }
        Scheme { directions: format!("{} {}", self.detail(), self.format()).trim().into(), answer, marking }
    }
}

/// The handout's own line on each column, since textbooks differ.
fn definitions(cells: &[&Cell], rules: &str) -> Option<String> {
    let columns = cells.iter().map(|cell| format!("`{}[", cell.column)).unique().collect_vec();
    let items =
        rules.split("\n\n").flat_map(|paragraph| paragraph.split("\n- ")).map(|item| item.trim_start_matches("- "));
    let defining = items.filter(|item| columns.iter().any(|column| item.starts_with(column)));
    let lines = defining.map(|item| format!("{}.", item.trim_end_matches('.').split_whitespace().join(" "))).join(" ");
    (!lines.is_empty()).then(|| format!("The key follows the handout. {lines}"))
}

/// The members on which textbooks differ.
fn also_right(cells: &[&Cell]) -> Option<String> {
    let members = |cell: &Cell| cell.vocabulary.sorted(&cell.optional).iter().map(|it| format!("`{it}`")).join(", ");
    let lenient = cells.iter().filter(|cell| !cell.optional.is_empty()).collect_vec();
    let first = lenient.first()?;
    if matches!(first.vocabulary.shape, Shape::Groups(_)) {
        return Some("Pass over any group of one.".into());
    }
    let places = if cells.len() > 1 && cells.iter().all(|cell| cell.optional == first.optional) {
        format!("{} anywhere", members(first))
    } else {
        lenient.iter().map(|cell| format!("{} in `{}`", members(cell), cell.label())).join("; ")
    };
    Some(format!("Textbooks differ, so accept an answer with or without {places}."))
}

fn part_marks(cells: &[&Cell], points: f64) -> String {
    let [list] = cells[..] else {
        return format!("Each cell is right or wrong, and earns {}.", share(points, cells.len()));
    };
    if !list.is_itemised() {
        return "It is right or wrong.".into();
    }
    let each = share(points, list.key.difference(&list.optional).count().max(1));
    let (member, more) = match list.vocabulary.shape {
        Shape::Edges => ("edge", ""),
        Shape::Groups(_) => {
            ("set", " One that is nearly right keeps a part: one wrong member in four costs half of it.")
        }
        _ => (list.vocabulary.noun, ""),
    };
    format!("Take off {each} for each {member} that is missing or extra, whichever there are more of.{more}")
}
