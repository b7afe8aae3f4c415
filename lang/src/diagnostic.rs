//! Errors and warnings, drawn by ariadne.

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};
use do10_ir::Span;

use crate::Source;
use crate::excerpt::{Excerpt, printable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// `Span::default()` stands for the whole file, and then no line is shown.
    pub span: Span,
    pub message: String,
    label: Box<str>,
    others: Vec<(Span, String)>,
    help: Option<Box<str>>,
}

/// The most that is shown of one sentence, in bytes.
const SENTENCE_WIDTH: usize = 400;

impl Diagnostic {
    pub fn error(span: impl Into<Span>, message: impl Into<String>) -> Diagnostic {
        let (span, message) = (span.into(), shortened(message.into()));
        Diagnostic { severity: Severity::Error, span, message, label: "here".into(), others: Vec::new(), help: None }
    }

    pub fn warning(span: impl Into<Span>, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(span, message) }
    }

    /// The words beside the span.
    pub fn label(self, text: impl Into<String>) -> Diagnostic {
        Diagnostic { label: shortened(text.into()).into(), ..self }
    }

    /// Points at a second place.
    pub fn also(mut self, span: impl Into<Span>, text: impl Into<String>) -> Diagnostic {
        self.others.push((span.into(), shortened(text.into())));
        self
    }

    /// A likely mend.
    pub fn help(self, text: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(shortened(text.into()).into()), ..self }
    }

    /// Offers the candidate that is spelt most like `name`, if any is close.
    pub(crate) fn did_you_mean<S: AsRef<str>>(self, name: &str, candidates: impl IntoIterator<Item = S>) -> Diagnostic {
        match suggest(name, candidates) {
            Some(near) => self.help(format!("did you mean `{}`?", near.as_ref())),
            None => self,
        }
    }

    /// The likely mend, for those who show a message without its excerpt.
    pub fn advice(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The message with the lines that it is about. It ends in a line feed.
    pub fn render(&self, source: &Source, colour: bool) -> String {
        let (kind, ink) = match self.severity {
            Severity::Error => (ReportKind::Error, Color::Red),
            Severity::Warning => (ReportKind::Warning, Color::Yellow),
        };
        let (name, file) = source.file(self.span);
        let name = shortened(name.into());
        if self.span == Span::default() {
            let help = self.help.iter().map(|help| format!("Help: {help}\n")).collect::<String>();
            return format!("{kind}: {name}: {}\n{help}", self.message);
        }

        let mut marks = vec![(self.span, &*self.label, ink)];
        let (near, far): (Vec<_>, Vec<_>) = self.others.iter().partition(|(span, _)| source.file(*span).1 == file);
        marks.extend(near.into_iter().map(|(span, text)| (*span, text.as_str(), Color::Blue)));
        let excerpt = Excerpt::new(source, marks.iter().map(|mark| mark.0));
        let place = |span| Some((name.as_str(), excerpt.place(span)?));
        let mut report = Report::build(kind, place(self.span).unwrap_or((&name, 0..0)))
            .with_config(Config::new().with_color(colour).with_index_type(IndexType::Byte))
            .with_message(&self.message);
        report.with_helps(&self.help);
        report.with_notes(
            far.into_iter()
                .map(|(span, text)| shortened(format!("{}:{}: {text}", source.file(*span).0, source.line(*span)))),
        );
        marks.sort_by_key(|mark| mark.0);
        for (span, text, ink) in marks {
            report.add_labels(place(span).map(|place| Label::new(place).with_message(text).with_color(ink)));
        }
        let lines = ariadne::Source::from(excerpt.text.as_str());
        let mut drawn = Vec::new();
        report.finish().write((name.as_str(), lines), &mut drawn).expect("writing to memory cannot fail");
        // ariadne counts columns in what it was given, which may start in the middle of a line.
        let line = source.line(self.span);
        let [shown, real] = excerpt.columns(self.span).map(|column| format!("{name}:{line}:{column} "));
        String::from_utf8_lossy(&drawn)
            .replacen(&shown, &real, 1)
            .lines()
            .flat_map(|line| [line.trim_end(), "\n"])
            .collect()
    }
}

/// A sentence that quotes a huge name loses its middle.
fn shortened(text: String) -> String {
    if text.len() <= SENTENCE_WIDTH {
        return printable(&text);
    }
    let [head, tail] = [SENTENCE_WIDTH / 2, text.len() - SENTENCE_WIDTH / 2].map(|at| text.floor_char_boundary(at));
    printable(&format!("{}…{}", &text[..head], &text[tail..]))
}

/// Says that a name is not among those known, and offers the nearest or a list.
pub fn no_such(kind: &str, name: &str, known: &[&str]) -> String {
    const MOST_LISTED: usize = 40;
    let hint = match suggest(name, known) {
        Some(near) => format!("did you mean `{near}`?"),
        None if known.len() > MOST_LISTED => format!("there are {}, …", known[..MOST_LISTED].join(", ")),
        None => format!("there are {}", known.join(", ")),
    };
    format!("there is no {kind} `{name}`; {hint}")
}

/// The candidate that is spelt most like `name`, if it is close enough to be a slip.
pub fn suggest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    const LONGEST: usize = 64;
    let name = name.to_lowercase();
    let slips = name.chars().count().min(8) / 3;
    let near = |other: &S| name.len() <= LONGEST && other.as_ref().len().abs_diff(name.len()) <= slips;
    let scored =
        candidates.into_iter().filter(near).map(|c| (strsim::osa_distance(&name, &c.as_ref().to_lowercase()), c));
    let close = scored.filter(|&(distance, _)| distance <= slips);
    // Of those that are equally close, the first in the alphabet is taken.
    let (_, best) = close.min_by(|(m, a), (n, b)| m.cmp(n).then_with(|| a.as_ref().cmp(b.as_ref())))?;
    Some(best)
}
