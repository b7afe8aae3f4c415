//! Reads an answer that gives each of some names a value: a register, a tile or an offset.
//!
//! | Typed | Read as |
//! |---|---|
//! | `a = r1`, `a: r1`, `a -> r1`, `\| a \| r1 \|`, `a = r1, b = r2` | Each name has the value after it |
//! | `a, b = r1` | So have all the names since the last value |
//! | `r1: a, b` | Where a value comes first, the names after it have it |
//! | `a b c`, and below it `r1 r2 r1` | A table on its side |
//!
//! A word that is none of these starts a remark, which runs to the next `;` or the end of the line.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::lab::marking::Feedback;
use crate::lab::marking::grid::spelling::{squeezed, standard, without_asides, without_bullet};
use crate::lab::marking::report::quoted;
use crate::lab::marking::sheet::Line;

/// Words that join a name to its value in any question.
const LINKS: [&str; 9] = ["is", "are", "get", "gets", "has", "takes", "at", "to", "and"];
/// More than this for one name would show nothing new.
const MOST_VALUES: usize = 4;

/// The words of one question.
pub(crate) trait Lexicon {
    /// The standard spelling of a name, and of a value.
    fn name(&self, word: &str) -> Option<String>;
    fn value(&self, word: &str) -> Option<String>;
    /// Whether a word, in lower case, says nothing.
    fn is_filler(&self, word: &str) -> bool;
    /// Turns a notation of the question's own into names and values.
    fn reword(&self, text: &str) -> String;
}

#[derive(Default)]
pub(crate) struct Pairs {
    /// Each name's values, with the line of each. More than one is a hedge.
    given: BTreeMap<String, Vec<(String, usize)>>,
    /// About what was passed over.
    pub notes: Vec<Feedback>,
}

#[derive(Clone)]
enum Word {
    Name(String),
    Value(String),
}

impl Pairs {
    pub(crate) fn read(lines: &[Line], lexicon: &dyn Lexicon, format: &str) -> Pairs {
        let (mut pairs, mut names_above) = (Pairs::default(), Vec::<String>::new());
        for line in lines {
            let text = without_asides(&standard(&line.text), &|aside| is_remark(aside, lexicon));
            for piece in without_bullet(&text, false).split(';') {
                let (words, unread) = words(&lexicon.reword(piece.trim()), lexicon);
                let is_bare = !piece.contains(['=', ':']) || words.len() > 1;
                let (names, values) = apart(&words);
                if !names.is_empty() && !values.is_empty() {
                    pairs.add_words(&words, line.number);
                } else if values.len() > 1 && values.len() == names_above.len() {
                    for (name, value) in names_above.iter().zip(&values) {
                        pairs.add(name, value, line.number);
                    }
                } else if let Some(word) = unread.filter(|_| !words.is_empty() || piece.contains('=')) {
                    let message =
                        format!("{} is passed over, since {} means nothing here.", quoted(piece), quoted(&word));
                    pairs.notes.push(Feedback::new(Some(line.number), format!("{message} {format}")));
                }
                // The rule under a table's heading has no words.
                if !words.is_empty() {
                    names_above = if values.is_empty() && is_bare { names } else { Vec::new() };
                }
            }
        }
        pairs
    }

    fn add_words(&mut self, words: &[Word], line: usize) {
        let runs =
            words.chunk_by(|a, b| matches!((a, b), (Word::Name(_), Word::Name(_)) | (Word::Value(_), Word::Value(_))));
        for (first, second) in runs.tuples() {
            let (names, values) = apart(&[first, second].concat());
            for (name, value) in names.iter().unique().cartesian_product(&values) {
                self.add(name, value, line);
            }
        }
    }

    pub(crate) fn add(&mut self, name: &str, value: &str, line: usize) {
        let values = self.given.entry(name.into()).or_default();
        if values.len() < MOST_VALUES && values.iter().all(|(other, _)| other != value) {
            values.push((value.into(), line));
        }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.given.keys().map(String::as_str)
    }

    /// A name's value, if it has exactly one.
    pub(crate) fn value(&self, name: &str) -> Option<&str> {
        self.values(name).exactly_one().ok()
    }

    pub(crate) fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.given.get(name).into_iter().flatten().map(|(value, _)| value.as_str())
    }

    pub(crate) fn line(&self, name: &str) -> Option<usize> {
        self.given.get(name)?.last().map(|&(_, line)| line)
    }

    /// A sentence, if a name has several values.
    pub(crate) fn hedge(&self, name: &str) -> Option<Feedback> {
        let (first, second) = self.values(name).next_tuple()?;
        let message = format!("`{name}` is given both {} and {}. It can have only one.", quoted(first), quoted(second));
        Some(Feedback::new(self.line(name), message))
    }
}

/// The names and values that a text opens with, and the word at which its remark starts.
fn words(text: &str, lexicon: &dyn Lexicon) -> (Vec<Word>, Option<String>) {
    let known = |word: &str| lexicon.name(word).map(Word::Name).or_else(|| lexicon.value(word).map(Word::Value));
    let is_filler = |word: &str| word == "or" || LINKS.contains(&word) || lexicon.is_filler(word);
    let text = squeezed(&text.replace("->", ":").replace("<-", ":").replace("=>", ":"));
    let mut found = Vec::new();
    for token in tokens(&text) {
        // A dash may be part of a value, or may stand between a name and its value.
        let parts = if known(token).is_some() { vec![token] } else { token.split('-').collect() };
        for word in parts.into_iter().filter(|word| !word.is_empty()) {
            match known(word) {
                Some(word) => found.push(word),
                None if is_filler(&word.to_lowercase()) => {}
                None => return (found, Some(word.into())),
            }
        }
    }
    (found, None)
}

pub(crate) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c: char| c.is_whitespace() || ",:=|/&+@{}[]()<>←\"'`*".contains(c));
    pieces.map(|piece| piece.trim_end_matches('.')).filter(|piece| !piece.is_empty())
}

/// Brackets that hold nothing but names are a group, as in `r1: (a, b)`.
fn is_remark(aside: &str, lexicon: &dyn Lexicon) -> bool {
    !tokens(aside).all(|word| lexicon.name(word).is_some())
}

fn apart(words: &[Word]) -> (Vec<String>, Vec<String>) {
    words.iter().cloned().partition_map(|word| match word {
        Word::Name(name) => itertools::Either::Left(name),
        Word::Value(value) => itertools::Either::Right(value),
    })
}
