//! SVG, with text as text in the viewer's own fonts.

use std::fmt::{self, Display, Formatter, from_fn};

use do10_ir::EntityRef;
use itertools::Itertools;
use quick_xml::escape::partial_escape;

use super::geometry::{Point, Rect, Segment, rounded};
use super::ink::{Ink, Theme};
use super::item::Pen;
use super::paragraph::{Align, Span};
use super::primitive::{DASHES, Primitive};

const PROSE_FONTS: &str = "Arial,Helvetica,Arimo,'Liberation Sans',sans-serif";
const CODE_FONTS: &str = "'DejaVu Sans Mono',Menlo,Consolas,monospace";

pub(crate) struct Svg<'a> {
    pub size: Point,
    pub primitives: &'a [Primitive],
    pub theme: Theme,
    /// Whether to write the areas that a page's script highlights.
    pub hotspots: bool,
}

impl Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (width, height) = (rounded(self.size.x), rounded(self.size.y));
        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#)?;
        writeln!(f, r#"viewBox="0 0 {width} {height}" font-family="{CODE_FONTS}">"#)?;
        for primitive in self.primitives {
            self.write_primitive(f, primitive)?;
        }
        f.write_str("</svg>\n")
    }
}

impl Svg<'_> {
    pub(crate) fn write_primitive(&self, f: &mut Formatter, primitive: &Primitive) -> fmt::Result {
        match primitive {
            Primitive::Rect { rect, radius, fill, outline } => {
                writeln!(f, r#"<rect {} rx="{radius}"{}/>"#, place(*rect), self.paint(*fill, *outline))?;
            }
            Primitive::Line(_) => primitive.paths().iter().try_for_each(|path| {
                let data = path.segments.iter().map(|&piece| segment(piece)).format("");
                writeln!(f, r#"<path d="{data}"{}/>"#, self.paint(path.fill, path.pen))
            })?,
            Primitive::Text { at, align, spans } => self.write_text(f, *at, *align, spans)?,
            Primitive::Hotspot { rect, stmts } if self.hotspots => {
                let stmts = stmts.iter().map(|id| id.index()).format(" ");
                writeln!(f, r#"<rect {} rx="3" data-stmts="{stmts}"/>"#, place(*rect))?;
            }
            Primitive::Hotspot { .. } => {}
        }
        Ok(())
    }

    fn write_text(&self, f: &mut Formatter, at: Point, align: Align, spans: &[Span]) -> fmt::Result {
        let anchor = match align {
            Align::Left => "",
            Align::Centre => r#" text-anchor="middle""#,
            Align::Right => r#" text-anchor="end""#,
        };
        write!(f, r#"<text x="{}" y="{}"{anchor} xml:space="preserve">"#, rounded(at.x), rounded(at.y))?;
        for span in spans {
            write!(f, r#"<tspan font-size="{}"{}"#, span.size, self.paint(Some(span.ink), None))?;
            if !span.font.code {
                write!(f, r#" font-family="{PROSE_FONTS}""#)?;
            }
            let weight = if span.font.bold { r#" font-weight="bold""# } else { "" };
            write!(f, "{weight}>{}</tspan>", partial_escape(span.text.as_str()))?;
        }
        f.write_str("</text>\n")
    }

    fn paint(&self, fill: Option<Ink>, pen: Option<Pen>) -> impl Display {
        from_fn(move |f| {
            match fill {
                Some(ink) => write!(f, r##" fill="#{}""##, ink.hex(self.theme))?,
                None => f.write_str(r#" fill="none""#)?,
            }
            let Some(pen) = pen else { return Ok(()) };
            write!(f, r##" stroke="#{}" stroke-width="{}""##, pen.ink.hex(self.theme), pen.width)?;
            if pen.dashed { write!(f, r#" stroke-dasharray="{}""#, DASHES.iter().format(" ")) } else { Ok(()) }
        })
    }
}

fn place(rect: Rect) -> String {
    let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(rounded);
    format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
}

fn segment(segment: Segment) -> String {
    let at = |at: Point| format!("{} {}", rounded(at.x), rounded(at.y));
    match segment {
        Segment::Move(to) => format!("M{}", at(to)),
        Segment::Line(to) => format!("L{}", at(to)),
        Segment::Curve(points) => format!("C{}", points.map(at).join(" ")),
        Segment::Close => "Z".into(),
    }
}
