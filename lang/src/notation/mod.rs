//! The notation in which users write data-flow analyses of their own.
//!
//! ```
//! use do10_lang::{Source, notation};
//!
//! let text = "direction backward \n domain set of variables \n meet union \n other -> use + (OUT - def)";
//! assert!(notation::read(&Source::new("live.flow", text)).is_ok());
//! ```
//!
//! `entries` cuts the text into headings, meanings and rules. The headings say what a fact is, and that decides whether
//! `sets` or `maps` reads the rest.

mod conditions;
mod entries;
mod forms;
mod headings;
mod maps;
mod order;
mod parse;
mod sets;
mod table;

use do10_ir::Span;
use do10_ir::dataflow::spec::{Domain, Rule, Spec};

use crate::{Diagnostic, Source, capped, colour_code, limits};
use entries::{Entries, Keyword};

/// The ending of an analysis's file.
pub const ENDING: &str = "flow";
/// The newest version of the notation. An analysis that gives none is of version 1.
const VERSION: u32 = 1;

#[derive(Clone, Debug)]
pub struct Reading {
    pub spec: Spec,
    pub warnings: Vec<Diagnostic>,
}

type Read<T> = Result<T, Diagnostic>;

/// Whether a file's name is that of an analysis.
pub fn is_named_so(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case(ENDING))
}

/// A name with that ending, if it lacks it.
pub fn file_name(name: &str) -> String {
    if is_named_so(name) { name.into() } else { format!("{name}.{ENDING}") }
}

pub fn read(source: &Source) -> Result<Reading, Vec<Diagnostic>> {
    read_text(source).map_err(|errors| colour_code(source, &errors).unwrap_or(errors))
}

fn read_text(source: &Source) -> Result<Reading, Vec<Diagnostic>> {
    if source.text.len() > limits::ANALYSIS_BYTES {
        let message = format!("the analysis is too long: the limit is {} bytes", limits::ANALYSIS_BYTES);
        return Err(vec![Diagnostic::error(Span::default(), message)]);
    }
    let text = entries::without_comments(&source.text);
    let mut messages = Vec::new();
    let entries = Entries::of(&text, &mut messages);
    // A later version may have lines that mean nothing here, and it would only confuse to list them.
    headings::check_version(&entries).map_err(|error| vec![error])?;
    if !messages.is_empty() {
        return Err(capped(messages));
    }
    let domain = domain(&entries, &mut messages).map_err(|error| vec![error])?;
    if !messages.is_empty() {
        return Err(capped(messages));
    }
    let warnings = match &domain {
        Domain::Sets(sets) => hidden_rules(&sets.rules, |_| true),
        Domain::Map(map) => hidden_rules(&map.rules, maps::always_applies),
    };
    let words = |keyword| entries.heading(keyword).map(headings::prose).transpose().map_err(|error| vec![error]);
    let spec = Spec { name: words(Keyword::Name)?, about: words(Keyword::About)?, domain };
    Ok(Reading { spec, warnings: capped(warnings) })
}

/// A mistake in a heading ends the reading. Those in rules are gathered in `errors`.
fn domain(entries: &Entries, errors: &mut Vec<Diagnostic>) -> Read<Domain> {
    Ok(match headings::members(entries)? {
        Some(members) => Domain::Sets(sets::read(entries, members, errors)?),
        None => Domain::Map(maps::read(entries, errors)?),
    })
}

/// The first rule that fits is the one that is used, so a general rule hides those after it.
fn hidden_rules<Body>(rules: &[Rule<Body>], always_applies: impl Fn(&Rule<Body>) -> bool) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (nth, rule) in rules.iter().enumerate() {
        let hides = |earlier: &&Rule<Body>| earlier.form.covers(&rule.form) && always_applies(earlier);
        if let Some(earlier) = rules[..nth].iter().find(hides) {
            let warning = Diagnostic::warning(rule.span, "this rule is never used, since an earlier one always fits")
                .also(earlier.span, "this one is tried first")
                .help("put the more particular rule first");
            warnings.push(warning);
        }
    }
    warnings
}
