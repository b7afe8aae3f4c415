//! Styled text.

use std::cmp::Ordering;
use std::fmt::{self, Display, Write};

/// A few words or a paragraph, with no line breaks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    pub runs: Vec<Run>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub text: String,
    pub style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Prose,
    /// A name, an expression or a statement.
    Code,
    Strong,
    Faint,
}

impl Text {
    pub fn new() -> Text {
        Text::default()
    }

    /// Prose in which `backticks` mark code. It is for do10's own words, never for a program's.
    pub fn markup(words: &str) -> Text {
        Text::new().marked_up(words)
    }

    /// Goes on with such prose.
    pub(crate) fn marked_up(self, words: &str) -> Text {
        let styles = [Style::Prose, Style::Code].into_iter().cycle();
        words.split(['`']).zip(styles).fold(self, |text, (part, style)| text.with(style, part))
    }

    pub fn prose(self, words: impl Display) -> Text {
        self.with(Style::Prose, words)
    }

    pub fn code(self, code: impl Display) -> Text {
        self.with(Style::Code, code)
    }

    pub fn with(mut self, style: Style, words: impl Display) -> Text {
        match self.runs.last_mut().filter(|last| last.style == style) {
            Some(last) => _ = write!(last.text, "{words}"),
            None => self.runs.extend(Some(Run { text: words.to_string(), style }).filter(|run| !run.text.is_empty())),
        }
        self
    }

    pub fn then(mut self, rest: Text) -> Text {
        for run in rest.runs {
            match self.runs.last_mut().filter(|last| last.style == run.style) {
                Some(last) => last.text += &run.text,
                None => self.runs.push(run),
            }
        }
        self
    }

    /// `a`, `a and b`, or `a, b and c`.
    pub fn list(items: impl IntoIterator<Item = Text>) -> Text {
        let mut items = items.into_iter().peekable();
        let mut text = items.next().unwrap_or_default();
        while let Some(item) = items.next() {
            text = text.prose(if items.peek().is_some() { ", " } else { " and " }).then(item);
        }
        text
    }

    /// Likewise, but a long list ends in "and 20 more", and an empty one is "none".
    pub(crate) fn short_list(items: impl IntoIterator<Item = Text, IntoIter: ExactSizeIterator>) -> Text {
        const MOST_LISTED: usize = 12;
        let items = items.into_iter();
        match items.len() {
            0 => "none".into(),
            count if count <= MOST_LISTED + 1 => Text::list(items),
            count => Text::list(items.take(MOST_LISTED).chain([format!("{} more", count - MOST_LISTED).into()])),
        }
    }

    /// Starts it with a capital, unless it starts with code.
    pub fn capitalised(mut self) -> Text {
        if let Some(run) = self.runs.first_mut().filter(|run| run.style != Style::Code)
            && let Some(first) = run.text.get_mut(..1)
        {
            first.make_ascii_uppercase();
        }
        self
    }

    /// Up to the first full stop, if more follows that.
    pub(crate) fn first_sentence(&self) -> Option<Text> {
        let ends = |(n, run): (usize, &Run)| Some((n, run.text.find(". ").filter(|_| run.style != Style::Code)?));
        let (last, stop) = self.runs.iter().enumerate().find_map(ends)?;
        let mut runs = self.runs[..=last].to_vec();
        runs[last].text.truncate(stop + 1);
        Some(Text { runs })
    }

    /// The words, with code in backticks, as a message has it.
    pub fn quoted(&self) -> String {
        let quote = |run: &Run| if run.style == Style::Code { format!("`{}`", run.text) } else { run.text.clone() };
        self.runs.iter().map(quote).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }
}

/// The words alone.
impl Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.runs.iter().try_for_each(|run| f.write_str(&run.text))
    }
}

impl From<&str> for Text {
    fn from(words: &str) -> Text {
        Text::new().prose(words)
    }
}

impl From<String> for Text {
    fn from(words: String) -> Text {
        Text::new().prose(words)
    }
}

/// Puts `t9` ahead of `t10`.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    fn key(name: &str) -> impl Iterator<Item = (bool, usize, &[u8])> {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| if run[0].is_ascii_digit() { (false, run.len(), run) } else { (true, 0, run) })
    }
    key(a).cmp(key(b))
}
