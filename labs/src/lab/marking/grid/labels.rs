//! Which cell a label such as `in[B2]` names, and where on a line each answer stands.

use itertools::Itertools;

use super::Cell;
use super::spelling::{outermost, words};
use crate::lab::marking::sheet::Line;

/// No label has more bytes than this.
const LONGEST: usize = 40;

/// The labels of some cells, in the forms that they are matched in.
pub(crate) struct Labels(Vec<Label>);

struct Label {
    cell: usize,
    exact: String,
    whole: Vec<String>,
    column: Vec<String>,
    row: Vec<String>,
}

/// `label = value`
pub(super) struct Answer {
    pub line: usize,
    pub label: String,
    pub value: String,
}

impl Labels {
    pub(super) fn new<'c>(cells: impl Iterator<Item = (usize, &'c Cell<'c>)>) -> Labels {
        let label = |(index, cell): (usize, &Cell)| {
            let (exact, column, row) = (cell.label(), terms(cell.column), terms(&cell.row));
            Label { cell: index, whole: terms(&exact), exact, column, row }
        };
        Labels(cells.map(label).collect())
    }

    /// The cell with this column and row.
    pub(crate) fn in_full(&self, label: &str) -> Option<usize> {
        if label.trim().len() > LONGEST {
            return None;
        }
        let terms = terms(label);
        self.only(|other| other.exact == label.trim())
            .or_else(|| self.only(|other| other.whole == terms))
            .or_else(|| self.only(|other| bare(&other.whole) == bare(&terms)))
    }

    /// The same, or else the only cell of this row.
    pub(crate) fn find(&self, label: &str) -> Option<usize> {
        let terms = terms(label);
        self.in_full(label).or_else(|| self.only(|other| !terms.is_empty() && bare(&other.row) == bare(&terms)))
    }

    fn only(&self, fits: impl Fn(&Label) -> bool) -> Option<usize> {
        self.0.iter().filter(|label| fits(label)).exactly_one().ok().map(|label| label.cell)
    }

    /// Each answer on these lines. Several may share a line, a set may run on, and a table with bars or tabs will do.
    pub(crate) fn answers(&self, lines: &[Line]) -> Vec<Answer> {
        let mut found: Vec<Answer> = Vec::new();
        let mut headings: Option<Vec<&str>> = None;
        let mut tabbed_columns = Vec::new();
        let mut is_open = false;
        for Line { number: line, text, fields, .. } in lines {
            let answer = |(label, value): (String, &str)| Answer { line: *line, label, value: value.into() };
            if let Some(open) = found.last_mut().filter(|_| is_open && !text.contains(['=', ':'])) {
                open.value += &format!(" {text}");
                is_open = !text.contains('}');
            } else if let Some(columns) = self.tabbed_columns(fields) {
                tabbed_columns = columns;
            } else if let Some(cells) = self.tabbed_row(fields, &tabbed_columns) {
                found.extend(cells.into_iter().map(answer));
            } else if !text.contains('|') {
                found.extend(self.shared_line(text).into_iter().map(answer));
                is_open = text.rfind('{') > text.rfind('}');
            } else if words(text).next().is_some() {
                let row = text.trim_matches('|').split('|').collect_vec();
                let Some(headings) = &headings else {
                    headings = Some(text.trim_end_matches('|').split('|').collect());
                    continue;
                };
                let cells = headings.iter().rev().zip(row[1..].iter().rev()).rev();
                found.extend(cells.map(|(column, value)| answer((format!("{column:.40} {:.40}", row[0]), value))));
            }
        }
        found
    }

    fn is_column(&self, label: &str) -> bool {
        self.0.iter().map(|other| &other.column).contains(&terms(label))
    }

    /// The columns that a spreadsheet's first row names, less the one that has the rows' own names.
    fn tabbed_columns<'t>(&self, fields: &'t [String]) -> Option<Vec<&'t str>> {
        let mut columns = fields.iter().map(String::as_str).filter(|field| !field.is_empty()).collect_vec();
        let are_names = columns.iter().all(|column| !column.contains(['=', '{', '|']));
        if !are_names || !columns.iter().any(|column| self.is_column(column)) {
            return None;
        }
        let has_corner = !self.is_column(columns[0]) && (!fields[0].is_empty() || terms(columns[0]).is_empty());
        if has_corner {
            columns.remove(0);
        }
        Some(columns)
    }

    /// A row below those columns or, with none, a label and its value.
    fn tabbed_row<'t>(&self, fields: &'t [String], columns: &[&str]) -> Option<Vec<(String, &'t str)>> {
        let mut fields = fields.iter().map(String::as_str).skip_while(|field| field.is_empty());
        let (row, mut values) = (fields.next()?, fields.collect_vec());
        // Tabs may also just space out an ordinary answer.
        if values.is_empty()
            || row.contains(['=', ':', '|', '{'])
            || values.iter().any(|it| it.contains(['=', ':', '|']))
        {
            return None;
        }
        if values.len() > columns.len() {
            values.retain(|value| !value.is_empty());
        }
        match values[..] {
            [value] if self.find(row).is_some() && columns.len() != 1 => Some(vec![(row.into(), value)]),
            _ if columns.is_empty() => None,
            _ => Some(columns.iter().map(|column| format!("{column:.40} {row:.40}")).zip(values).collect()),
        }
    }

    /// `in[B1] = {a}`, or `in[B1] = {a}, out[B1] = {b}`, or `B1: in = {a} out = {b}`.
    fn shared_line<'t>(&self, text: &'t str) -> Vec<(String, &'t str)> {
        let is_column = |label: &str| self.is_column(label);
        let (row, text) = match text.split_once(':') {
            Some((row, rest)) if !row.contains('=') && label_of(row.len(), rest).is_some_and(is_column) => (row, rest),
            _ => ("", text),
        };
        let mut starts = vec![0];
        for (at, c) in outermost(text).filter(|(_, c)| " ,;}∅".contains(*c)) {
            let (at, start) = (at + c.len_utf8(), starts[starts.len() - 1]);
            let Some(label) = label_of(row.len(), &text[at..]) else { continue };
            // After an operator, a label is part of the working.
            let is_complete = !text[..at].trim_end().ends_with(|c| "=:∪∩∖+-*/\\".contains(c));
            let has_value = label_of(0, &text[start..]).is_none_or(|first| start + first.len() < at);
            let opens = text[at..].starts_with(char::is_alphanumeric);
            if opens && is_complete && has_value && self.find(&format!("{label} {row}")).is_some() {
                starts.push(at);
            }
        }
        let pieces = starts.into_iter().chain([text.len()]).tuple_windows().map(|(start, end)| &text[start..end]);
        let pairs = pieces.map(|piece| match piece.split_once(['=', ':']) {
            // In `sign[4] >= 0`, the comparison is the answer.
            Some((label, _)) if label.ends_with(['<', '>', '!']) => piece.split_at(label.len() - 1),
            Some((label, value)) => (label, value.trim_start_matches('=')),
            None => piece.split_once("->").unwrap_or(piece.split_at(piece.find(['{', '∅']).unwrap_or(piece.len()))),
        });
        pairs.map(|(label, value)| (format!("{label} {row}"), value)).collect()
    }
}

/// What stands before the first `=` or `:`, if that and a row of this length could be a label.
fn label_of(row: usize, text: &str) -> Option<&str> {
    let head = &text[..text.floor_char_boundary(LONGEST.saturating_sub(row))];
    head.split_once(['=', ':']).map(|(label, _)| label)
}

/// The words of a label in a standard spelling and order, so that `IN(b2)` and `B2.in` are one.
pub(crate) fn terms(label: &str) -> Vec<String> {
    let label = label.to_lowercase();
    let is_filler = |word: &&str| ["at", "of", "line", "block", "statements", "same", "as"].contains(word);
    let terms = words(&label).filter(|word| !is_filler(word)).map(|word| match word {
        "use" | "uses" | "e_gen" | "uevar" => "gen".into(),
        "def" | "defs" | "e_kill" | "varkill" => "kill".into(),
        "livein" | "live_in" => "in".into(),
        "liveout" | "live_out" => "out".into(),
        "d" | "dominators" => "dom".into(),
        "frontier" => "df".into(),
        "neighbors" | "neighbour" | "neighbor" | "adj" => "neighbours".into(),
        "costs" => "cost".into(),
        "priorities" | "prio" => "priority".into(),
        "dist" | "distances" => "distance".into(),
        "carried" | "carry" => "carries".into(),
        "min" | "minimum" => "least".into(),
        "max" | "maximum" | "greatest" => "most".into(),
        "χ" => "chi".into(),
        "μ" => "mu".into(),
        _ => word.replace('_', ""),
    });
    terms.sorted().collect()
}

/// With `d4` and `B4` as plain `4`.
fn bare(terms: &[String]) -> Vec<&str> {
    let numbers = terms.iter().map(|term| match term.trim_start_matches(['b', 'd', 'l', 's']) {
        number if number.starts_with(|c: char| c.is_ascii_digit()) => number,
        _ => term,
    });
    numbers.sorted().collect()
}
