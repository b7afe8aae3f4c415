//! Prose for handouts and starters.

use itertools::Itertools;

/// Breaks lines only outside code, where a `+` or `-` at the start of one would open a list.
pub(crate) fn wrapped(text: &str, first: &str, rest: &str) -> String {
    let glued =
        text.split('`').enumerate().map(|(n, part)| if n % 2 == 1 { part.replace(' ', "\u{a0}") } else { part.into() });
    let options = textwrap::Options::new(100).initial_indent(first).subsequent_indent(rest).break_words(false);
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&glued.format("`").to_string(), options).replace('\u{a0}', " ")
}
