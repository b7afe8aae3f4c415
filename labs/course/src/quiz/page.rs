//! A question's HTML.

use super::Variant;
use crate::markup::{html, xml};

/// How a system wants a question's text.
pub(crate) struct Page<'a> {
    /// Where it keeps the picture.
    pub picture: &'a str,
    /// Makes HTML safe from being taken for a gap.
    pub inert: fn(String) -> String,
    /// How to answer.
    pub advice: &'a str,
}

impl Page<'_> {
    /// The listing beside its graph, and the prompt.
    pub(crate) fn opening(&self, variant: &Variant) -> String {
        let listing = (self.inert)(xml(&variant.question.program));
        let picture = variant.picture.as_ref().map(|_| {
            let style = "max-width: 100%; max-height: 40em";
            format!("<div><img src=\"{}\" alt=\"The flow graph of the listing\" style=\"{style}\"></div>", self.picture)
        });
        let prompt = (self.inert)(html(format!("{} {}", variant.question.prompt, self.advice).trim_end()));
        format!(
            "<div style=\"display: flex; flex-wrap: wrap\"><pre style=\"margin-right: 2em\">{listing}</pre>{}</div>\
             <p>{prompt}</p>",
            picture.unwrap_or_default()
        )
    }

    /// Each row is a label, and the system's own markup for a gap.
    pub(crate) fn table<'l>(&self, rows: impl Iterator<Item = (&'l String, String)>) -> String {
        let row = |(label, gap): (&String, String)| {
            let style = "text-align: left; white-space: nowrap; padding: 0.3em 1em 0.3em 0";
            format!("<tr><th scope=\"row\" style=\"{style}\">{}</th><td>{gap}</td></tr>", (self.inert)(html(label)))
        };
        format!("<table>{}</table>", rows.map(row).collect::<String>())
    }
}
