//! Text that stays text in XML and HTML.

use std::fmt::Display;

use do10_render::format::printable;
use itertools::Itertools;

pub(crate) const XML: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

pub(crate) fn xml(text: impl Display) -> String {
    text.to_string().split('\n').map(|line| quick_xml::escape::escape(printable(line)).into_owned()).join("\n")
}

/// HTML for words in which `backticks` mark code.
pub(crate) fn html(words: &str) -> String {
    words
        .split('`')
        .enumerate()
        .map(|(n, part)| if n % 2 == 1 { format!("<code>{}</code>", xml(part)) } else { xml(part) })
        .collect()
}
