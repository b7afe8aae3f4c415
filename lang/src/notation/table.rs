//! An operator's table, which stands under its rule.
//!
//! ```text
//! x = y * z ->
//!          | even  odd
//!     even | even  even
//!     odd  | even  odd
//! ```

use do10_ir::dataflow::spec::{Element, FiniteLattice, Table};
use itertools::Itertools;

use super::entries::Piece;
use super::{Read, maps, order};

/// If what follows an arrow is a table: the variable that it is for, if that is named, and its rows.
pub(crate) fn parts(body: Piece) -> Option<(Option<Piece>, Vec<Piece>)> {
    let mut rows = body.lines();
    let target = rows.first().filter(|first| first.text.ends_with('=')).copied();
    let target = target.map(|target| target.part(target.start, target.end() - 1).trimmed());
    rows.drain(..usize::from(target.is_some()));
    rows.retain(|row| !row.text.chars().all(|c| "-+|=:─┼ \t".contains(c)));
    let has_bar = |row: &Piece| row.text.replace("||", "").replace("_|_", "").contains('|');
    (rows.len() > 1 && rows[1..].iter().all(has_bar)).then_some((target, rows))
}

pub(super) fn read(lattice: &FiniteLattice, rows: &[Piece]) -> Read<Table> {
    let mut heading = cells(rows[0]);
    // The corner may hold the operator, or `y\z`.
    if heading.first().is_some_and(|corner| order::value_named(lattice, corner.text).is_none() && !is_word(corner)) {
        heading.remove(0);
    }
    let columns = values(lattice, &heading)?;
    if let Some(nth) = (0..columns.len()).find(|&nth| columns[..nth].contains(&columns[nth])) {
        return Err(heading[nth].error("the table has this column already"));
    }
    let mut table = Table { columns, rows: Vec::new() };
    for &row in &rows[1..] {
        let values = values(lattice, &cells(row))?;
        let Some((&label, entries)) = values.split_first().filter(|(_, entries)| entries.len() == heading.len()) else {
            let message = format!("this row must have its own value, and then {} more", heading.len());
            return Err(row.error(message).also(rows[0].span(), "one for each of these"));
        };
        if table.rows.iter().any(|&(other, _)| other == label) {
            return Err(row.error("the table has this row already"));
        }
        table.rows.push((label, entries.to_vec()));
    }
    Ok(table)
}

/// Bars and commas only part the cells, except in `_|_`.
fn cells(row: Piece) -> Vec<Piece> {
    let words = row.cut(|c| c.is_whitespace() || c == ',');
    words.into_iter().flat_map(|word| if word.text == "_|_" { vec![word] } else { word.cut(|c| c == '|') }).collect()
}

/// Whether it looks meant for a value's name.
fn is_word(cell: &Piece) -> bool {
    cell.text.chars().count() > 1
        && cell.text.chars().all(char::is_alphanumeric)
        && !["op", "min", "max"].contains(&cell.text)
}

fn values(lattice: &FiniteLattice, cells: &[Piece]) -> Read<Vec<Element>> {
    cells.iter().map(|&cell| maps::value(lattice, cell)).try_collect()
}
