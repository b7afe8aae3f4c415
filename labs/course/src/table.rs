//! CSV, as spreadsheets and learning systems save it and take it.

use do10_render::format::printable;
use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

/// How many rows may stand above the headings.
const MOST_TITLES: usize = 20;

#[derive(Clone)]
pub(crate) struct Table {
    pub headings: Row,
    pub rows: Vec<Row>,
}

#[derive(Clone)]
pub(crate) struct Row {
    pub line: u64,
    /// Without what a spreadsheet or a person adds by accident.
    pub cells: Vec<String>,
    pub as_written: Vec<String>,
}

impl Table {
    /// Finds the row of headings, which has one of the `keys` and as many as may be that are `known`.
    pub(crate) fn parse(bytes: &[u8], keys: &[&str], known: &[&str]) -> Result<Option<Table>, String> {
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err("this is a workbook; save it as CSV in UTF-8".into());
        }
        let text = do10_lang::Source::decode("", bytes).map_err(|error| error.message)?.text;
        if let Some(line) = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(format!("line {} is not in UTF-8; save the file as \"CSV UTF-8\"", line + 1));
        }
        // Such a quote would swallow every student below it.
        let toggles = text.lines().positions(|line| line.matches('"').count() % 2 == 1).collect_vec();
        if let Some(line) = toggles.last().filter(|_| toggles.len() % 2 == 1) {
            return Err(format!("line {} opens a quote that is never closed", line + 1));
        }

        let [keys, known] = [keys, known].map(|names| names.iter().map(|name| squashed(name)).collect_vec());
        let count =
            |row: &Row, names: &[String]| row.cells.iter().filter(|cell| names.contains(&squashed(cell))).count();
        // The right separator is the one that cuts the row of headings into the most cells.
        let tables = [b'|', b'\t', b';', b','].map(|separator| rows(&text, separator));
        let starts = tables.iter().flat_map(|rows| (0..rows.len().min(MOST_TITLES)).rev().map(move |top| &rows[top..]));
        let best = starts
            .filter(|rows| count(&rows[0], &keys) > 0)
            .max_by_key(|rows| (count(&rows[0], &known), rows[0].cells.len()));
        let Some((headings, rows)) = best.and_then(<[Row]>::split_first) else { return Ok(None) };
        let says_something = |row: &&Row| row.cells != headings.cells && row.cells.iter().any(|cell| !cell.is_empty());
        Ok(Some(Table { headings: headings.clone(), rows: rows.iter().filter(says_something).cloned().collect() }))
    }

    /// The columns that have these headings, in the order of the names.
    pub(crate) fn columns(&self, names: &[&str]) -> Vec<usize> {
        let headings = self.headings.cells.iter().map(|heading| squashed(heading)).collect_vec();
        let column =
            |name: &&str| headings.iter().position(|heading| !heading.is_empty() && *heading == squashed(name));
        names.iter().filter_map(column).unique().collect()
    }

    pub(crate) fn column(&self, names: &[&str]) -> Option<usize> {
        self.columns(names).first().copied()
    }

    /// Refuses a row in which a separator has cut a cell in two.
    pub(crate) fn check_width(&self, row: &Row) -> Result<(), String> {
        if row.cells.iter().skip(self.headings.cells.len()).all(String::is_empty) {
            return Ok(());
        }
        Err(format!("line {} has more cells than there are headings; put quotes round text with a comma", row.line))
    }
}

impl Row {
    /// Empty if there is no such column.
    pub(crate) fn cell(&self, column: impl Into<Option<usize>>) -> &str {
        column.into().and_then(|at| self.cells.get(at)).map_or("", String::as_str)
    }
}

fn rows(text: &str, separator: u8) -> Vec<Row> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| Row {
        line: record.position().map_or(0, csv::Position::line),
        cells: record.iter().map(tidied).collect(),
        as_written: record.iter().map(String::from).collect(),
    };
    reader.records().flatten().map(row).collect()
}

/// Without stray spaces, and without the `="007"` or `'007` by which a spreadsheet keeps a number as text.
fn tidied(cell: &str) -> String {
    let visible = cell.replace(['\u{feff}', '\u{200b}', '\u{200e}', '\u{200f}'], "");
    let cell = visible.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).join(" ");
    let quoted = cell.strip_prefix('=').unwrap_or(&cell).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let marked = cell.strip_prefix('\'').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    quoted.filter(|inside| !inside.contains('"')).or(marked).unwrap_or(&cell).to_owned()
}

/// Only the letters and digits, in lower case and without accents, which systems spell in several ways.
pub(crate) fn squashed(text: &str) -> String {
    text.nfkd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A number with a decimal point or a decimal comma.
pub(crate) fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// A spreadsheet would run a cell that starts like a formula.
pub(crate) fn as_text(cell: &str) -> String {
    let is_formula = cell.len() > 1 && cell.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{}", if is_formula { "'" } else { "" }, cell.split('\n').map(printable).join("\n"))
}

pub(crate) fn written(rows: &[Vec<String>], quotes: csv::QuoteStyle) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().quote_style(quotes).flexible(true).from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.write_record(row)).expect("writing to memory cannot fail");
    writer.into_inner().expect("writing to memory cannot fail")
}
