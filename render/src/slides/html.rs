//! A deck as one web page that needs no network. Each slide is an SVG.

use std::fmt::{self, Formatter};

use quick_xml::escape::escape;

use super::Deck;
use crate::picture::ink::Ink;
use crate::picture::paragraph::Paragraph;
use crate::picture::svg::Svg;

const STYLE: &str = include_str!("../../assets/slides.css");
const SCRIPT: &str = include_str!("../../assets/slides.js");

pub(super) fn write(f: &mut Formatter, deck: &Deck) -> fmt::Result {
    let size = deck.aspect.size();
    writeln!(f, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">")?;
    writeln!(f, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
    writeln!(f, "<title>{}</title>\n<style>", escape(deck.title.as_str()))?;
    for ink in [Ink::Text, Ink::Paper, Ink::Muted, Ink::Panel, Ink::Accent, Ink::Rule] {
        writeln!(f, ":root {{ --{ink:?}: #{} }}", ink.hex(deck.theme))?;
    }
    writeln!(f, "@page {{ size: {}px {}px; margin: 0 }}\n{STYLE}</style>\n</head>\n<body>", size.x, size.y)?;

    for (n, slide) in deck.slides.iter().enumerate() {
        let routine = escape(slide.scope.as_str());
        writeln!(f, r#"<section aria-label="{}" data-routine="{routine}">"#, escape(slide.heading()))?;
        write!(
            f,
            "{}<aside tabindex=\"-1\">",
            Svg { size, primitives: &deck.primitives(n), theme: deck.theme, hotspots: true }
        )?;
        for note in &slide.notes {
            f.write_str("<p>")?;
            for span in Paragraph::styled(note, 0.0, Ink::Text).spans {
                let text = escape(span.text);
                if span.font.code { write!(f, "<code>{text}</code>")? } else { f.write_str(&text)? }
            }
            f.write_str("</p>")?;
        }
        writeln!(f, "</aside>\n</section>")?;
    }

    writeln!(f, "<nav>")?;
    for (key, label) in
        [("ArrowLeft", "← Back"), ("ArrowRight", "Next →"), ("n", "Notes (N)"), ("f", "Full screen (F)")]
    {
        writeln!(f, r#"<button value="{key}">{label}</button>"#)?;
    }
    writeln!(f, "</nav>\n<script>\n{SCRIPT}</script>\n</body>\n</html>")
}
