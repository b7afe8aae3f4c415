//! The answer sheet: a heading such as `[leaders]` for each question, and its answer below.

use std::collections::BTreeMap;

/// The file of a lab folder that the student fills in.
pub const SHEET: &str = "answers.txt";

/// A sheet as the student left it, without its comments and empty lines.
#[derive(Default)]
pub(crate) struct Sheet {
    sections: BTreeMap<String, Section>,
    /// Headings that name no question.
    pub strays: Vec<Line>,
}

#[derive(Default)]
pub(crate) struct Section {
    /// The line of its heading.
    pub heading: usize,
    pub lines: Vec<Line>,
    /// The lines that have nothing but a comment, with that as their text.
    pub comments: Vec<Line>,
    /// Every line as it was typed, for a person to read.
    pub typed: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Line {
    pub number: usize,
    pub text: String,
    /// With its comment still there, since in a program `#7` may be a constant.
    pub whole: String,
    /// What stood between its tabs, if it had any, as a row that is pasted from a spreadsheet does.
    pub fields: Vec<String>,
}

impl Sheet {
    /// Reads text whose lines end in line feeds. A heading that comes twice carries its section on.
    pub(crate) fn read(text: &str, ids: &[&str]) -> Sheet {
        let mut sheet = Sheet::default();
        let (mut current, mut last_heading) = (None, None);
        for (text, number) in text.lines().zip(1..) {
            let plain = plain(text);
            let (mut whole, mut typed) = (without_markdown(plain.trim()), text.trim_end());
            let line = |whole: &str| Line {
                number,
                text: without_comment(whole).trim().into(),
                whole: whole.into(),
                fields: fields(text),
            };
            if let Some((name, rest)) = whole.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
                if let Some(&id) = ids.iter().find(|id| letters(id).eq(letters(name))) {
                    sheet.sections.entry(id.into()).or_insert(Section { heading: number, ..Section::default() });
                    (current, whole) = (Some(id), rest.trim_start_matches([' ', ':', '=']));
                    (last_heading, typed) = (current, whole);
                } else if line(rest).text.is_empty() && is_misspelt_heading(name.trim(), ids) {
                    sheet.strays.push(line(whole));
                    current = None;
                }
            }
            if let Some(section) = last_heading.and_then(|id| sheet.sections.get_mut(id)) {
                section.typed.push(typed.into());
            }
            let line = line(whole);
            match current.and_then(|id| sheet.sections.get_mut(id)).filter(|_| !whole.starts_with("```")) {
                Some(section) if !line.text.is_empty() => section.lines.push(line),
                Some(section) if !whole.is_empty() => section.comments.push(Line { text: whole.into(), ..line }),
                _ => {}
            }
        }
        sheet
    }

    pub(crate) fn section(&self, id: &str) -> Option<&Section> {
        self.sections.get(id)
    }

    /// The number of the line on which a question's section opens.
    pub(crate) fn heading(&self, id: &str) -> Option<usize> {
        self.section(id).map(|section| section.heading)
    }

    pub(crate) fn lines(&self, id: &str) -> &[Line] {
        self.section(id).map_or(&[], |section| &section.lines)
    }
}

fn fields(line: &str) -> Vec<String> {
    if !line.contains('\t') {
        return Vec::new();
    }
    without_comment(line).split('\t').map(|field| plain(field).trim().into()).collect()
}

/// Words as the sheet's own lines.
pub(crate) fn comment(text: &str) -> String {
    textwrap::fill(text, textwrap::Options::new(100).initial_indent("# ").subsequent_indent("# "))
}

/// A heading that is dressed as Markdown's, as in `## [leaders]`, is no comment.
fn without_markdown(line: &str) -> &str {
    let bare = line.trim_matches(['#', '*', ' ']);
    let is_dressed = line.starts_with("##") || line.starts_with("**");
    if is_dressed && bare.starts_with('[') && bare.ends_with(']') { bare } else { line }
}

/// Other text in square brackets, such as `[B1]`, may be an answer.
fn is_misspelt_heading(name: &str, ids: &[&str]) -> bool {
    name.len() > 3 && do10_lang::suggest(name, ids).is_some()
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
}

/// Undoes what word processors and web pages do to typed text.
pub(crate) fn plain(line: &str) -> String {
    let visible =
        line.chars().filter(|c| !matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{ad}' | '\x1a'));
    let plain = visible.map(|c| match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '−' | '–' | '—' | '‐' | '‑' => '-',
        '×' | '·' | '∗' => '*',
        '₀'..='₉' => char::from(b'0' + (c as u32 - '₀' as u32) as u8),
        '！'..='～' => char::from((c as u32 - 0xfee0) as u8),
        _ if c.is_whitespace() => ' ',
        _ => c,
    });
    plain.collect()
}

fn without_comment(line: &str) -> &str {
    let mut is_quoted = false;
    let start = line.char_indices().find(|&(at, c)| {
        is_quoted ^= c == '\'';
        !is_quoted && (c == '#' || line[at..].starts_with("//"))
    });
    start.map_or(line, |(at, _)| &line[..at])
}
