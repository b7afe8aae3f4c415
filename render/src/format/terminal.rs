//! Text for a terminal. Colour only repeats what signs and backticks say without it.

use std::borrow::Cow;
use std::iter::repeat_n;

use anstyle::{AnsiColor, Style as Ansi};
use itertools::Itertools;
use smol_str::SmolStr;
use textwrap::{Options, WordSplitter};

use super::{Margin, fold_note, is_plain, narrow, printable};
use crate::{Cell, Comparison, Line, Mark, Part, Style, Table, Text};

/// Holds a short piece of code together while a paragraph is wrapped.
const GLUE: &str = "\u{a0}";
const BOLD: Ansi = Ansi::new().bold();
const FAINT: Ansi = Ansi::new().dimmed();

#[derive(Clone, Copy, Debug)]
pub struct Terminal {
    width: usize,
    colour: bool,
}

impl Terminal {
    pub fn new(width: usize, colour: bool) -> Terminal {
        Terminal { width: width.clamp(40, 200), colour }
    }

    /// The parts, with an empty line between each and the next.
    pub fn page(self, parts: &[Part]) -> String {
        parts.iter().map(|part| self.part(part)).collect_vec().join("\n")
    }

    pub(crate) fn part(self, part: &Part) -> String {
        let lines = match part {
            Part::Title(text) => self.title(text),
            Part::Heading(text) => wrap(&printable(&text.to_string()), self.width, "")
                .into_iter()
                .map(|line| self.paint(BOLD, line))
                .collect(),
            Part::Prose(text) => self.paragraph(text, self.width),
            Part::Points(points) => points.iter().flat_map(|point| self.point(point)).collect(),
            Part::Listing(lines) => {
                let margin = Margin::of(lines);
                lines.iter().map(|line| self.paint(ink(line.mark), margin.line(line))).collect()
            }
            Part::Table(table) => self.table(table),
            Part::Comparison { comparison, context } => self.comparison(comparison, *context),
        };
        lines.iter().flat_map(|line| [line.trim_ascii_end(), "\n"]).collect()
    }

    fn title(self, text: &Text) -> Vec<String> {
        let lines = wrap(&format!("── {} ", printable(&text.to_string())), self.width, "   ");
        let rule = |line: &String| "─".repeat(self.width.saturating_sub(display_width(line) + 1));
        let last = lines.len() - 1;
        let ruled = |(n, line)| if n == last { format!("{line} {}", rule(&line)) } else { line };
        lines.into_iter().enumerate().map(|line| self.paint(BOLD, ruled(line))).collect()
    }

    fn point(self, text: &Text) -> Vec<String> {
        let lines = self.paragraph(text, self.width - 4).into_iter().enumerate();
        lines.map(|(n, line)| [if n == 0 { "  • " } else { "    " }, &line].concat()).collect()
    }

    fn paragraph(self, text: &Text, width: usize) -> Vec<String> {
        let mut lines = wrap(&self.inline(text, true, width), width, "");
        for line in lines.iter_mut().filter(|line| !line.is_ascii()) {
            *line = line.replace(GLUE, " ");
        }
        lines
    }

    /// Each word has its own colour codes, so that none runs on into the next line or column.
    fn inline(self, text: &Text, quote: bool, width: usize) -> String {
        let mut out = String::with_capacity(text.runs.iter().map(|run| run.text.len() + 2).sum());
        for run in &text.runs {
            let words = if run.style == Style::Code { glued(&run.text, width) } else { printable(&run.text) };
            let ansi = match run.style {
                Style::Code if quote && !self.colour => {
                    out.extend(["`", &words, "`"]);
                    continue;
                }
                Style::Code if quote => AnsiColor::Cyan.on_default(),
                Style::Code | Style::Prose => Ansi::new(),
                Style::Strong => BOLD,
                Style::Faint => FAINT,
            };
            if !self.colour {
                out += &words;
                continue;
            }
            out += &words.split(' ').map(|word| self.paint(ansi, word)).join(" ");
        }
        out
    }

    fn table(self, table: &Table) -> Vec<String> {
        let heading = table.columns.iter().map(|column| Text::new().with(Style::Strong, column.heading).into());
        let heading: Vec<Cell> = heading.collect();
        let rows = || [&heading].into_iter().chain(&table.rows);
        let mut widths = vec![0; heading.len()];
        for row in rows() {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = display_width(&self.cell(cell, 0)).max(*width);
            }
        }
        let room = self.width.saturating_sub(2 * widths.len().saturating_sub(1));
        narrow(&mut widths, room, 8);

        let numeric = |column: usize| table.rows.iter().any(|row| matches!(row[column], Cell::Count(_)));
        let numeric: Vec<bool> = (0..widths.len()).map(numeric).collect();
        let mut lines = Vec::new();
        for (n, row) in rows().enumerate() {
            let cells = row.iter().zip(&widths).zip(&numeric).map(|((cell, &width), &numeric)| {
                let text = self.cell(cell, width);
                let hang = if text.starts_with('{') { " " } else { "" };
                let pad = if numeric { " ".repeat(width.saturating_sub(display_width(&text))) } else { String::new() };
                wrap(&text, width, hang).iter().map(|line| pad.clone() + &line.replace(GLUE, " ")).collect()
            });
            lines.extend(side_by_side(&cells.collect_vec(), &widths, "  "));
            if n == 0 {
                lines.push(self.paint(FAINT, widths.iter().map(|&width| "─".repeat(width)).join("  ")));
            }
        }
        lines
    }

    /// A set breaks between its members, and code needs no backticks where it is all that a cell holds.
    fn cell(self, cell: &Cell, width: usize) -> String {
        let glued = |items: &[SmolStr]| items.iter().map(|item| glued(item, width)).join(", ");
        match cell {
            Cell::Set(items) => format!("{{{}}}", glued(items)),
            Cell::List(items) => glued(items),
            Cell::Changed(cell) => format!("{}{GLUE}{}", self.cell(cell, width), self.paint(ink(Mark::Changed), "*")),
            Cell::Text(text) => self.inline(text, text.runs.len() > 1, width),
            Cell::Empty | Cell::Count(_) | Cell::Numbers(_) | Cell::Truth(_) => cell.text().to_string(),
        }
    }

    fn comparison(self, comparison: &Comparison, context: usize) -> Vec<String> {
        let rows = comparison.folded(context);
        let shown = || rows.iter().flatten();
        let margin = Margin::of(shown().flat_map(|row| row.before.iter().chain(&row.after)));
        let margin = Margin { signs: true, ..margin };
        let half = (self.width - 3) / 2;
        let longest = shown().flat_map(|row| &row.before).map(|line| margin.width() + display_width(&line.code)).max();
        let left = longest.unwrap_or(0).max(38).min(half);
        let widths = [left, self.width - 3 - left];

        let bar = self.paint(FAINT, " │ ");
        let indent = " ".repeat(margin.width());
        let note = |ansi, words: &str| vec![format!("{indent}{}", self.paint(ansi, words))];
        let mut lines = side_by_side(&[note(BOLD, "before"), note(BOLD, "after")], &widths, &bar);
        for row in &rows {
            let sides = match row {
                Ok(row) => [(&row.before, widths[0]), (&row.after, widths[1])]
                    .map(|(line, width)| line.as_ref().map_or(Vec::new(), |line| self.statement(line, margin, width))),
                Err(count) => [wrap(&fold_note(*count), left - margin.width().min(left - 1), ""), vec!["⋮".into()]]
                    .map(|words| words.iter().flat_map(|words| note(FAINT, words)).collect()),
            };
            lines.extend(side_by_side(&sides, &widths, &bar));
        }
        lines
    }

    fn statement(self, line: &Line, margin: Margin, width: usize) -> Vec<String> {
        if margin.width() + line.code.len() <= width {
            return vec![self.paint(ink(line.mark), margin.line(line))];
        }
        let pieces =
            wrap(&printable(&line.code).replace(": ", &format!(":{GLUE}")), width.saturating_sub(margin.width()), "  ")
                .into_iter()
                .enumerate();
        let start = |n| if n == 0 { margin.before(line) } else { " ".repeat(margin.width()) };
        pieces.map(|(n, piece)| self.paint(ink(line.mark), start(n) + &piece.replace(GLUE, " "))).collect()
    }

    fn paint(self, ansi: Ansi, text: impl Into<String>) -> String {
        let text = text.into();
        if self.colour && !text.is_empty() { format!("{ansi}{text}{ansi:#}") } else { text }
    }
}

fn ink(mark: Mark) -> Ansi {
    match mark {
        Mark::Same => Ansi::new(),
        Mark::Added => AnsiColor::Green.on_default(),
        Mark::Removed => AnsiColor::Red.on_default(),
        Mark::Moved => AnsiColor::Magenta.on_default(),
        Mark::Changed => AnsiColor::Yellow.on_default(),
    }
}

/// Code that will not be broken across lines, if it is short.
fn glued(code: &str, width: usize) -> Cow<'_, str> {
    match printable(code) {
        code if code.len() + 4 <= width.min(40) && code.contains(' ') => code.replace(' ', GLUE).into(),
        code => code,
    }
}

fn display_width(text: &str) -> usize {
    if is_plain(text) { text.len() } else { textwrap::core::display_width(text) }
}

/// At least one line. Those after the first start with `hang`.
fn wrap(text: &str, width: usize, hang: &str) -> Vec<String> {
    if display_width(text) <= width {
        return vec![text.trim_end().into()];
    }
    let options = Options::new(width.max(4)).subsequent_indent(hang).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}

fn side_by_side(columns: &[Vec<String>], widths: &[usize], gap: &str) -> Vec<String> {
    let line = |n: usize| {
        let mut line = String::with_capacity(widths.iter().map(|width| width + gap.len()).sum());
        for (at, (column, width)) in columns.iter().zip(widths).enumerate() {
            let text = column.get(n).map_or("", String::as_str);
            line += text;
            if at + 1 < columns.len() {
                line.extend(repeat_n(' ', width.saturating_sub(display_width(text))));
                line += gap;
            }
        }
        line
    };
    (0..columns.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect()
}
