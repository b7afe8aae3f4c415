//! Items taken apart into rectangles, lines and single lines of text, for formats that lay nothing out.

use do10_ir::StmtId;
use itertools::Itertools;

use super::geometry::{Point, Rect, Segment, point, rect, rounded_path};
use super::ink::Ink;
use super::item::{Grid, Item, Pen, Polyline, Shape};
use super::paragraph::{Align, Paragraph, Span};

/// How tightly an edge turns a corner.
pub(crate) const BEND: f32 = 6.0;
/// The lengths of a dash and of the gap after it.
pub(crate) const DASHES: [f32; 2] = [4.0, 3.0];
const ARROWHEAD: f32 = 8.0;

pub(crate) enum Primitive {
    Rect {
        rect: Rect,
        radius: f32,
        fill: Option<Ink>,
        outline: Option<Pen>,
    },
    Line(Polyline),
    /// `at` is on the baseline, at the text's left, centre or right.
    Text {
        at: Point,
        align: Align,
        spans: Vec<Span>,
    },
    /// An unseen area that stands for some statements, which a page can highlight.
    Hotspot {
        rect: Rect,
        stmts: Vec<StmtId>,
    },
}

/// An outline, filled or stroked or both.
pub(crate) struct Path {
    pub segments: Vec<Segment>,
    pub fill: Option<Ink>,
    pub pen: Option<Pen>,
}

/// In the order in which they are painted.
pub(crate) fn primitives<'a>(items: impl IntoIterator<Item = &'a Item>) -> Vec<Primitive> {
    let mut out = Vec::new();
    for item in items {
        match item {
            Item::Shape(shape) => take_apart_shape(shape, &mut out),
            Item::Line(line) => out.push(Primitive::Line(line.clone())),
            Item::Grid(grid) => take_apart_grid(grid, &mut out),
        }
    }
    out
}

fn take_apart_shape(shape: &Shape, out: &mut Vec<Primitive>) {
    let Shape { rect: frame, radius, fill, outline, .. } = *shape;
    if fill.is_some() || outline.is_some() {
        out.push(Primitive::Rect { rect: frame, radius, fill, outline });
    }
    let inner = frame.shrunk(shape.inset);
    let border = outline.map_or(0.0, |pen| pen.width / 2.0);
    let mut y = inner.y + if shape.middle { (inner.height - shape.text_height()) / 2.0 } else { 0.0 };
    for paragraph in &shape.paragraphs {
        let height = paragraph.height(inner.width);
        let text = rect(inner.x, y, inner.width, height).less_top(paragraph.space_above);
        set(paragraph, text, text.shrunk(point(border - shape.inset.x, 0.0)), out);
        y += height;
    }
}

fn take_apart_grid(grid: &Grid, out: &mut Vec<Primitive>) {
    let mut rules = Vec::new();
    let mut y = grid.origin.y;
    for row in &grid.rows {
        let (mut x, height) = (grid.origin.x, grid.row_height(row));
        for (cell, &width) in row.cells.iter().zip(&grid.widths) {
            let frame = rect(x, y, width, height);
            set(cell, frame.shrunk(grid.inset), frame, out);
            x += width;
        }
        y += height;
        rules.extend(row.rule.map(|pen| Polyline {
            points: vec![point(grid.origin.x, y), point(x, y)],
            pen,
            arrow: false,
        }));
    }
    out.extend(rules.into_iter().map(Primitive::Line));
}

/// Sets a paragraph in `area`, over a band that covers `frame`.
fn set(paragraph: &Paragraph, area: Rect, frame: Rect, out: &mut Vec<Primitive>) {
    if paragraph.band.is_some() {
        out.push(Primitive::Rect { rect: frame, radius: 0.0, fill: paragraph.band, outline: None });
    }
    let baseline = |line: usize| area.y + paragraph.leading * (line as f32 + 0.5) + paragraph.size * 0.34;
    if paragraph.bullet {
        let spans = vec![Span::prose(
            &paragraph.number.map_or("•".into(), |number| format!("{number}.")),
            paragraph.size,
            Ink::Accent,
        )];
        out.push(Primitive::Text { at: point(area.x, baseline(0)), align: Align::Left, spans });
    }
    let x = match paragraph.align {
        Align::Left => area.x + paragraph.indent(),
        Align::Centre => area.centre().x,
        Align::Right => area.right(),
    };
    for (line, spans) in paragraph.lines(area.width).into_iter().enumerate().filter(|(_, spans)| !spans.is_empty()) {
        out.push(Primitive::Text { at: point(x, baseline(line)), align: paragraph.align, spans });
    }
    if !paragraph.stmts.is_empty() {
        out.push(Primitive::Hotspot { rect: frame, stmts: paragraph.stmts.clone() });
    }
}

impl Primitive {
    /// A rectangle or a line as outlines.
    pub(crate) fn paths(&self) -> Vec<Path> {
        match *self {
            Primitive::Rect { rect, radius, fill, outline } => {
                vec![Path { segments: rounded_rect(rect, radius), fill, pen: outline }]
            }
            Primitive::Line(ref line) => shaft_and_head(line),
            Primitive::Text { .. } | Primitive::Hotspot { .. } => Vec::new(),
        }
    }

    pub(crate) fn spans(&self) -> &[Span] {
        if let Primitive::Text { spans, .. } = self { spans } else { &[] }
    }
}

fn rounded_rect(rect: Rect, radius: f32) -> Vec<Segment> {
    let (top_left, top_right) = (point(rect.x, rect.y), point(rect.right(), rect.y));
    let (bottom_left, bottom_right) = (point(rect.x, rect.bottom()), point(rect.right(), rect.bottom()));
    // A path's own ends are not rounded, so this one starts a corner early and ends a corner late. Those two go again.
    let mut segments = rounded_path(&[bottom_left, top_left, top_right, bottom_right, bottom_left, top_left], radius);
    segments.remove(0);
    if let Segment::Line(start) = segments[0] {
        segments[0] = Segment::Move(start);
    }
    *segments.last_mut().expect("a path has an end") = Segment::Close;
    segments
}

/// The line, and then its arrowhead if it has one.
fn shaft_and_head(line: &Polyline) -> Vec<Path> {
    let mut points = line.points.clone();
    let mut head = None;
    if line.arrow
        && let [.., from, tip] = &mut points[..]
    {
        let base = tip.towards(*from, ARROWHEAD);
        let (dx, dy) = ((tip.x - base.x) * 0.45, (tip.y - base.y) * 0.45);
        let (wing, other_wing) = (point(base.x - dy, base.y + dx), point(base.x + dy, base.y - dx));
        let segments = vec![Segment::Move(*tip), Segment::Line(wing), Segment::Line(other_wing), Segment::Close];
        head = Some(Path { segments, fill: Some(line.pen.ink), pen: None });
        // A thick shaft would blunt the tip.
        *tip = tip.towards(*from, ARROWHEAD / 2.0);
    }
    let shaft = Path { segments: rounded_path(&points, BEND), fill: None, pen: Some(line.pen) };
    [shaft].into_iter().chain(head).collect()
}

/// Where a line of text starts.
pub(crate) fn text_start(at: Point, align: Align, spans: &[Span]) -> Point {
    let width = || spans.iter().map(Span::width).sum::<f32>();
    match align {
        Align::Left => at,
        Align::Centre => point(at.x - width() / 2.0, at.y),
        Align::Right => point(at.x - width(), at.y),
    }
}

/// The room that a line of text takes above its baseline, up to this height.
pub(crate) fn text_bounds(at: Point, align: Align, spans: &[Span], height: f32) -> Rect {
    let start = text_start(at, align, spans);
    rect(start.x, start.y - height, spans.iter().map(Span::width).sum(), height)
}

/// The characters that fail a test, each named once in a warning.
pub(crate) fn undrawn(primitives: &[Primitive], drawn: impl Fn(&Span, char) -> bool) -> Option<String> {
    let named = lacking(primitives, drawn)?;
    Some(format!(
        "this format's fonts lack {named}, so a question mark stands in; SVG, HTML and PowerPoint show any character"
    ))
}

/// The list alone.
pub(crate) fn lacking(primitives: &[Primitive], drawn: impl Fn(&Span, char) -> bool) -> Option<String> {
    const MOST_NAMED: usize = 8;
    let spans = primitives.iter().flat_map(Primitive::spans);
    let missing: Vec<char> = spans.flat_map(|span| span.text.chars().filter(|&c| !drawn(span, c))).unique().collect();
    let named = missing.iter().take(MOST_NAMED).map(|&c| format!("{c} (U+{:04X})", u32::from(c))).join(", ");
    let more = if missing.len() > MOST_NAMED { " and others" } else { "" };
    (!missing.is_empty()).then(|| named + more)
}
