//! TikZ for pdflatex. One unit is one point, and y grows downwards as it does everywhere else.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::geometry::{Point, Rect, point, rounded};
use super::ink::{Ink, Theme};
use super::item::Pen;
use super::paragraph::{Align, Span};
use super::primitive::{BEND, Primitive};
use crate::format::latex::{can_set, escape};

pub(crate) struct Tikz<'a> {
    /// The part of the plane that the picture takes on the page.
    pub bounds: Rect,
    pub primitives: &'a [Primitive],
}

/// Defines the colours that pictures name.
pub(crate) fn colours(theme: Theme) -> String {
    Ink::ALL.iter().map(|&ink| format!("\\definecolor{{{}}}{{HTML}}{{{}}}\n", colour(ink), ink.hex(theme))).collect()
}

fn colour(ink: Ink) -> String {
    format!("do10{ink:?}")
}

impl Display for Tikz<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, r"\begin{{tikzpicture}}[x=1pt, y=-1pt, inner sep=0pt, anchor=base west]")?;
        writeln!(f, r"  \useasboundingbox {};", rectangle(self.bounds))?;
        for primitive in self.primitives {
            match primitive {
                Primitive::Rect { rect, radius, fill, outline } => {
                    let fill = fill.map(|ink| format!("fill={}", colour(ink)));
                    let corners = (*radius > 0.0).then(|| format!("rounded corners={radius}pt"));
                    let options = [fill, outline.map(pen), corners].into_iter().flatten().format(", ");
                    writeln!(f, r"  \path[{options}] {};", rectangle(*rect))?;
                }
                Primitive::Line(line) => {
                    let arrow =
                        if line.arrow { format!(", -latex, rounded corners={}pt", BEND / 2.0) } else { String::new() };
                    let points = line.points.iter().map(|&at| coordinate(at)).format(" -- ");
                    writeln!(f, r"  \path[{}{arrow}] {points};", pen(line.pen))?;
                }
                Primitive::Text { at, align, spans } => {
                    let anchor = match align {
                        Align::Left => "",
                        Align::Centre => ", anchor=base",
                        Align::Right => ", anchor=base east",
                    };
                    // What most of the line is set in goes in the options, which keeps the text easy to edit.
                    let Some(main) = spans.iter().max_by_key(|span| span.text.trim().len()) else { continue };
                    let text = spans.iter().map(|span| styled(span, main)).format("");
                    let (ink, font) = (colour(main.ink), font_size(main.size));
                    writeln!(
                        f,
                        r"  \node[text={ink}, font={font}\sffamily{anchor}] at {} {{{text}}};",
                        coordinate(*at)
                    )?;
                }
                Primitive::Hotspot { .. } => {}
            }
        }
        f.write_str(r"\end{tikzpicture}")
    }
}

fn coordinate(at: Point) -> String {
    format!("({},{})", rounded(at.x), rounded(at.y))
}

fn rectangle(rect: Rect) -> String {
    format!("{} rectangle {}", coordinate(point(rect.x, rect.y)), coordinate(point(rect.right(), rect.bottom())))
}

fn pen(pen: Pen) -> String {
    format!("draw={}, line width={}pt{}", colour(pen.ink), pen.width, if pen.dashed { ", dashed" } else { "" })
}

fn font_size(size: f32) -> String {
    format!(r"\fontsize{{{size}}}{{{size}}}")
}

fn styled(span: &Span, main: &Span) -> String {
    let mut text = escaped(span);
    let blank = span.text.trim().is_empty();
    let wrappers = [
        (span.font.code, r"\texttt{".into()),
        (span.font.bold && !blank, r"\textbf{".into()),
        (span.ink != main.ink && !blank, format!(r"\textcolor{{{}}}{{", colour(span.ink))),
        (span.size != main.size, format!(r"{{{}\selectfont{{}}", font_size(span.size))),
    ];
    for (_, opening) in wrappers.into_iter().filter(|(wanted, _)| *wanted) {
        text = format!("{opening}{text}}}");
    }
    text
}

/// A character that pdflatex lacks becomes a `?`, since its code point would not fit in its place.
fn escaped(span: &Span) -> String {
    let text: String = span.text.chars().map(|c| if can_set(c) { c } else { '?' }).collect();
    if !span.font.code {
        return escape(&text);
    }
    // A tie keeps each of code's spaces. A typewriter's ellipsis would be three characters wide.
    text.split(' ').map(escape).join("~").replace(r"\dots{}", r"\textsf{\dots}")
}
