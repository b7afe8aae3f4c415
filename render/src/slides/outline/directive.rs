//! `{{#kind arguments | clause | clause}}`, which the book uses for its figures too.

use std::ops::Range;

use itertools::Itertools;

use super::Mistake;

#[derive(Clone, Debug, PartialEq)]
pub struct Directive {
    pub span: Range<usize>,
    pub kind: Kind,
    /// A file's name, or what would follow `do10` on a command line.
    pub args: Vec<String>,
    /// Only the parts whose titles have one of these.
    pub(crate) parts: Vec<String>,
    /// What the words around it rely on it to say.
    pub says: Vec<String>,
    /// Describes a picture.
    pub(crate) alt: Option<String>,
    /// The status that the command must end with.
    pub status: u8,
    /// An analysis goes a round to a slide.
    pub(crate) is_by_rounds: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Example,
    Output,
    Report,
    Picture,
}

impl Directive {
    /// `text` is what stands between `{{#` and `}}`.
    pub(super) fn read(text: &str, span: Range<usize>) -> Result<Directive, Mistake> {
        let mistake = |message: String| Mistake { span: span.clone(), message };
        // A word processor curls quotes and joins hyphens.
        let text = text.replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace(['–', '—'], "--");
        let words = shlex::split(&text).ok_or_else(|| mistake("a quotation mark here is not closed".into()))?;
        let mut pieces = words
            .split(|word| word == "|")
            .map(|words| words.split_first().map(|(first, rest)| (first.as_str(), rest)));
        let (kind, args) = match pieces.next().flatten() {
            Some(("example", args)) => (Kind::Example, args),
            Some(("output", args)) => (Kind::Output, args),
            Some(("report", args)) => (Kind::Report, args),
            Some(("picture", args)) => (Kind::Picture, args),
            _ => {
                return Err(mistake(
                    "a figure on a slide is an `example`, an `output`, a `report` or a `picture`".into(),
                ));
            }
        };
        let args = args.iter().skip_while(|word| *word == "do10").cloned().collect_vec();
        if args.is_empty() || kind == Kind::Example && args.len() > 1 {
            return Err(mistake("write it as in `{{#example sumsq.f90}}` or `{{#report show live sumsq.f90}}`".into()));
        }
        let mut directive = Directive {
            span: span.clone(),
            kind,
            args,
            parts: Vec::new(),
            says: Vec::new(),
            alt: None,
            status: 0,
            is_by_rounds: false,
        };
        for clause in pieces {
            match clause {
                Some(("part", parts @ [_, ..])) => directive.parts.extend_from_slice(parts),
                Some(("says", says @ [_, ..])) => directive.says.extend_from_slice(says),
                Some(("alt", [alt])) => directive.alt = Some(alt.clone()),
                Some(("status", [status])) if status == "0" || status == "1" => {
                    directive.status = u8::from(status == "1")
                }
                Some(("rounds", [])) => directive.is_by_rounds = true,
                _ => {
                    let clauses = r#"`part "…"`, `rounds`, `says "…"`, `alt "…"` or `status 1`"#;
                    return Err(mistake(format!("after each `|` comes {clauses}")));
                }
            }
        }
        Ok(directive)
    }
}
