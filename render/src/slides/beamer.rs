//! A deck as a Beamer document. A frame needs only TikZ and the colours, so it can be lifted into another talk.

use std::fmt::{self, Formatter};

use itertools::Itertools;

use super::Deck;
use super::slide::{Aspect, Slide, TITLE_SIZE};
use crate::Style;
use crate::format::latex::{escape, inline};
use crate::picture::geometry::rect;
use crate::picture::item::Item;
use crate::picture::primitive::primitives;
use crate::picture::tikz::{Tikz, colours};

const PREAMBLE: &str = include_str!("../../assets/preamble.tex");

pub(super) fn write(f: &mut Formatter, deck: &Deck) -> fmt::Result {
    let ratio = if deck.aspect == Aspect::Wide { 169 } else { 43 };
    writeln!(f, "\\documentclass[aspectratio={ratio},t]{{beamer}}\n")?;
    writeln!(f, "% To use a frame in another talk, copy these lines too.")?;
    writeln!(f, "\\usepackage[T1]{{fontenc}}\n\\usepackage{{lmodern,tikz}}\n{}", colours(deck.theme))?;
    // The other formats' points, on Beamer's small paper.
    writeln!(
        f,
        "\\newlength{{\\slidept}}\n\\setlength{{\\slidept}}{{\\dimexpr\\paperwidth/{}}}",
        deck.aspect.size().x
    )?;
    writeln!(f, "{PREAMBLE}\\title{{{}}}\n\n\\begin{{document}}", escape(&deck.title))?;
    for (index, slide) in deck.slides.iter().enumerate() {
        if slide.is_cover { cover(f, deck, index)? } else { frame(f, slide, deck.aspect)? }
    }
    writeln!(f, "\n\\end{{document}}")
}

fn cover(f: &mut Formatter, deck: &Deck, index: usize) -> fmt::Result {
    let size = deck.aspect.size();
    let picture = Tikz { bounds: rect(0.0, 0.0, size.x, size.y), primitives: &deck.primitives(index) };
    writeln!(f, "\n{{\\setbeamertemplate{{background canvas}}{{\\resizebox{{\\paperwidth}}{{!}}{{{picture}}}}}")?;
    writeln!(f, "\\begin{{frame}}[plain]")?;
    notes(f, &deck.slides[index])?;
    writeln!(f, "\\end{{frame}}}}")
}

fn frame(f: &mut Formatter, slide: &Slide, aspect: Aspect) -> fmt::Result {
    let title = slide.title.paragraphs[0].spans.iter().fold(crate::Text::new(), |title, span| {
        title.with(if span.font.code { Style::Code } else { Style::Prose }, &span.text)
    });
    // A title that was set smaller, to fit, is smaller here too.
    let size = slide.title.paragraphs[0].size;
    let shrink =
        if size < TITLE_SIZE { format!(r"\fontsize{{{:.1}}}{{14}}\selectfont ", size * 0.47) } else { String::new() };
    writeln!(f, "\n\\begin{{frame}}\n\\frametitle{{{shrink}{}}}", inline(&title))?;

    let lead = slide.lead.clone().map(Item::from);
    let picture = Tikz { bounds: aspect.body(), primitives: &primitives(lead.iter().chain(&slide.body)) };
    writeln!(f, "\\resizebox{{\\textwidth}}{{!}}{{{picture}}}\\par")?;
    notes(f, slide)?;
    writeln!(f, "\\end{{frame}}")
}

fn notes(f: &mut Formatter, slide: &Slide) -> fmt::Result {
    if slide.notes.is_empty() {
        return Ok(());
    }
    writeln!(f, "\\note{{\\tiny\n{}}}", slide.notes.iter().map(inline).format("\\par\n"))
}
