//! Parts an answer into its rounds, by the lines that head them.

use itertools::Itertools;

use crate::lab::marking::sheet::{Line, Section};

const ROUND: [&str; 7] = ["round", "iteration", "iter", "pass", "sweep", "rd", "r"];
const CARDINALS: [&str; 11] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const ORDINALS: [&str; 11] =
    ["zeroth", "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];
const NUMERALS: [&str; 11] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"];
const NAMED: [(&[&str], Title); 2] = [
    (&["start", "initial values", "initial", "initially", "init", "initialisation", "initialization"], Title::Start),
    (&["answer", "final answer", "final round", "last round", "final", "result"], Title::Answer),
];
/// These may stand before a heading, as in `After the first round`.
const LEAD_INS: [&str; 3] = ["after", "at", "the"];
/// What a heading may be dressed in. Not backticks, in which the sheet's own prompt has `Round 1`.
const DRESSING: &str = " #/*-=._()[]\"'";

/// The lines of a section, under its headings.
#[derive(Default)]
pub(crate) struct Written {
    pub rounds: Vec<(Title, Vec<Line>)>,
    /// Above the first round, or under `Answer`.
    pub answer: Vec<Line>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Title {
    Start,
    Round(u32),
    Answer,
}

impl Written {
    /// `rows` are the names of the table's rows, since a figure may call a block `R1` or `start`.
    pub(super) fn of(section: &Section, rows: &[&str]) -> Written {
        let (mut written, mut under) = (Written::default(), Title::Answer);
        let lines = section.lines.iter().map(|line| (line, false));
        let comments = section.comments.iter().map(|line| (line, true));
        for (line, is_comment) in lines.merge_by(comments, |a, b| a.0.number < b.0.number) {
            let heading = if is_comment { commented_heading(&line.text) } else { heading(line, rows) };
            let mut text = if is_comment { "" } else { line.text.as_str() };
            if let Some((title, rest)) = heading {
                written.open(title);
                (under, text) = (title, rest);
            }
            if text.is_empty() || says_no_change(text) {
                continue;
            }
            let line = Line { text: text.into(), ..line.clone() };
            match written.rounds.last_mut() {
                Some((_, lines)) if under != Title::Answer => lines.push(line),
                _ => written.answer.push(line),
            }
        }
        written
    }

    fn open(&mut self, title: Title) {
        // The first round was written in the sheet's own blanks.
        if title == Title::Round(2) && self.rounds.is_empty() {
            self.rounds.push((Title::Round(1), std::mem::take(&mut self.answer)));
        }
        if title != Title::Answer {
            self.rounds.push((title, Vec::new()));
        }
    }
}

/// Such a line stands for a round's sets.
fn says_no_change(text: &str) -> bool {
    let words = text.trim_matches(|c| DRESSING.contains(c)).to_lowercase();
    ["no change", "no changes", "nothing changes", "unchanged"].contains(&words.as_str())
}

/// A heading, and any answers that share its line. Other words after it are a remark.
fn heading<'l>(line: &'l Line, rows: &[&str]) -> Option<(Title, &'l str)> {
    let first_word = line.text.split(|c: char| !c.is_alphanumeric() && c != '_').find(|word| !word.is_empty())?;
    if rows.contains(&first_word) {
        return None;
    }
    // In `Round #1`, the number looks like a comment.
    let (title, rest) = title(&line.text).or_else(|| title(&line.whole))?;
    let rest = after_remark(rest);
    let heads_columns = line.fields.iter().filter(|field| !field.is_empty()).count() > 2;
    let has_answers = heads_columns || rest.contains(['=', ':', '{', '|']);
    Some((title, if has_answers { rest } else { "" }))
}

/// A comment that only opens as a heading does, such as `# Round 2 changed nothing`, is none.
fn commented_heading(comment: &str) -> Option<(Title, &str)> {
    let (title, rest) = title(comment)?;
    let is_set_off = matches!(title, Title::Round(_)) && rest.trim_start().starts_with([':', ',', '-']);
    let rest = after_remark(rest);
    (rest.is_empty() || is_set_off && !rest.contains(['=', '{'])).then_some((title, ""))
}

/// `Round 2`, `2nd pass`, `R2`, `Start` or `Answer` at the start of a text, and what follows it.
fn title(text: &str) -> Option<(Title, &str)> {
    let (mut first, mut rest) = next_word(text)?;
    while LEAD_INS.contains(&first.as_str()) {
        (first, rest) = next_word(rest)?;
    }
    let (second, after_second) = next_word(rest).unwrap_or_default();
    let number = match (ROUND.contains(&first.as_str()), ROUND.contains(&second.as_str())) {
        (true, _) => number(&second),
        // A bare number may be a row's, as in `3 r`.
        (_, true) if !first.chars().all(|c| c.is_ascii_digit()) => number(&first),
        _ => None,
    };
    match number {
        Some(0) => return Some((Title::Start, after_second)),
        Some(number) => return Some((Title::Round(number), after_second)),
        None => {}
    }
    for (words, rest) in [(format!("{first} {second}"), after_second), (first, rest)] {
        for (names, title) in NAMED {
            if names.contains(&words.as_str()) {
                return Some((title, rest));
            }
        }
    }
    None
}

/// The first word in small letters, and what follows it. A digit after a letter starts a new word, as in `R1`.
fn next_word(text: &str) -> Option<(String, &str)> {
    let text = text.trim_start_matches(|c| DRESSING.contains(c));
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches(char::is_alphabetic);
    let word = &text[..text.len() - rest.len()];
    (!word.is_empty()).then(|| (word.to_lowercase(), rest))
}

/// `2`, `2nd`, `two`, `second` or `ii`
fn number(word: &str) -> Option<u32> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
    let spelt = [CARDINALS, ORDINALS, NUMERALS].iter().find_map(|names| names.iter().position(|name| *name == word));
    digits.parse().ok().or(spelt.filter(|_| !word.is_empty()).map(|number| number as u32))
}

/// Without the punctuation that ends a heading, or a remark in brackets there.
fn after_remark(text: &str) -> &str {
    let is_punctuation = |c: char| c != '(' && (DRESSING.contains(c) || ":,".contains(c));
    let text = text.trim_start_matches(is_punctuation);
    match text.strip_prefix('(').and_then(|remark| remark.split_once(')')) {
        Some((_, rest)) => rest.trim_start_matches(is_punctuation),
        None => text,
    }
}
