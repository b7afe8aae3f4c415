//! The iteration space of each innermost loop: its trips, their order, and the dependences between them.
//!
//! It owes nothing to the dependence tests. The bounds and subscripts are run, with small values for what is unknown.

mod bodies;
mod choice;
mod inputs;
mod run;
mod trips;
mod values;

pub(crate) use choice::spaces;
use do10_passes::analysis::nests::Kind;
use itertools::Itertools;

use crate::space::{Space, Spaces};
use crate::views::{Context, Sheet};
use crate::{Cell, Line, Part, Table};

const CAPTION: &str = "Each trip is numbered in the order of execution. A dependence joins two trips that touch one \
    element, with no other write to it between them.";

const COLUMNS: &[(&str, &str)] = &[
    ("at", "line"),
    ("side", "side"),
    ("axes", "axes"),
    ("trip", "trip"),
    ("order", "order"),
    ("group", "group"),
    ("flow", "flow"),
    ("anti", "anti"),
    ("output", "output"),
];

pub(crate) fn iterations(cx: &Context) -> Sheet {
    let (nests, mut notes) = super::nests(cx);
    let is_changed = nests.iter().any(|nest| nest.is_changed);
    let sources = cx.program.origin.as_ref().filter(|_| is_changed).map(|it| it.nests().nests).unwrap_or_default();
    let mut all = Vec::new();
    for nest in nests {
        let found = match sources.iter().find(|source| nest.is_changed && source.span == nest.span) {
            Some(source) => spaces(source, &[("Before", source), ("After", nest)]),
            None => spaces(nest, &[("", nest)]),
        };
        for outcome in found {
            match outcome {
                Ok(spaces) => all.push(spaces),
                Err(why) => notes.push(why),
            }
        }
    }

    let (mut rows, mut parts) = (Table::new(COLUMNS), Vec::new());
    for spaces in &all {
        parts.extend(described(spaces));
        spaces.sides.iter().for_each(|space| add_rows(spaces.line, space, &mut rows));
    }
    if parts.is_empty() {
        parts.push(super::nothing(cx, "This routine has no loop to draw."));
    }
    let sheet = Sheet { notes, spaces: all, ..Sheet::showing(CAPTION, parts, rows) };
    if sheet.spaces.is_empty() { sheet.with_plates(Vec::new()) } else { sheet }
}

/// The picture in words.
pub(crate) fn described(spaces: &Spaces) -> Vec<Part> {
    let mut parts = vec![Part::Heading(spaces.title().into())];
    parts.extend((!spaces.remarks.is_empty()).then(|| Part::Prose(spaces.remarks.clone())));
    for space in &spaces.sides {
        parts.extend((!space.caption.is_empty()).then(|| Part::Heading(space.caption.as_str().into())));
        parts.push(Part::Listing(grid(space)));
        parts.extend((!space.arrows.is_empty()).then(|| Part::Table(distances(space))));
    }
    parts
}

/// Each trip's number in its place, with a letter for its group.
fn grid(space: &Space) -> Vec<Line> {
    let across = space.axes.len() - 1;
    let columns = space.dots.iter().map(|dot| dot.at[across]).sorted().dedup().collect_vec();
    let heading = [format!("{} =", space.axes[across])].into_iter().chain(columns.iter().map(i64::to_string));
    let mut rows = vec![heading.collect_vec()];
    for down in space.dots.iter().map(|dot| &dot.at[..across]).sorted().dedup() {
        let mut row = vec![down.first().map_or(String::new(), |value| format!("{} = {value}", space.axes[0]))];
        for &column in &columns {
            let found = space.dots.iter().find_position(|dot| dot.at[..across] == *down && dot.at[across] == column);
            row.push(found.map_or("·".into(), |(nth, dot)| {
                let letter = dot.group.and_then(|group| ('a'..='z').cycle().nth(group));
                format!("{}{}", letter.map(String::from).unwrap_or_default(), nth + 1)
            }));
        }
        rows.push(row);
    }
    let first = rows.iter().map(|row| row[0].len()).max().unwrap_or(0);
    let width = 2 + rows.iter().flat_map(|row| &row[1..]).map(|cell| cell.chars().count()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        Line::plain(format!("{:>first$}{}", row[0], row[1..].iter().map(|cell| format!("{cell:>width$}")).join("")))
    };
    let mut lines = rows.iter().map(line).collect_vec();
    if space.dots.iter().any(|dot| dot.group.is_some()) {
        let group = if space.is_tiled { "a tile" } else { "trips that are jammed together" };
        lines.push(Line::plain(format!("(a letter marks {group})")));
    }
    lines
}

/// The arrows, gathered by how far they go.
fn distances(space: &Space) -> Table {
    let columns = [("kind", "kind"), ("variable", "on"), ("distance", "distance"), ("arrows", "arrows")];
    let mut table = Table::new(&columns);
    let all = space.arrows.iter().map(|arrow| (arrow.kind, &arrow.variable, space.distance(arrow)));
    for (count, (kind, variable, distance)) in all.sorted().dedup_with_count() {
        table.push([Cell::prose(kind.name()), Cell::code(variable), Cell::Numbers(distance), Cell::Count(count)]);
    }
    table
}

/// A row for each dot, with the numbers of the trips that it depends on.
fn add_rows(line: usize, space: &Space, rows: &mut Table) {
    for (nth, dot) in space.dots.iter().enumerate() {
        let sources = [Kind::Flow, Kind::Anti, Kind::Output].map(|kind| {
            let arrows = space.arrows.iter().filter(|arrow| arrow.to == nth && arrow.kind == kind);
            Cell::Numbers(arrows.map(|arrow| arrow.from as i64 + 1).sorted().dedup().collect())
        });
        let place = [
            Cell::prose(line),
            if space.caption.is_empty() { Cell::Empty } else { Cell::prose(space.caption.to_lowercase()) },
            Cell::list(&space.axes),
            Cell::Numbers(dot.at.clone()),
            Cell::Count(nth + 1),
            dot.group.map_or(Cell::Empty, |group| Cell::Count(group + 1)),
        ];
        rows.push(place.into_iter().chain(sources));
    }
}
