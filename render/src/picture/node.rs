//! How a graph's nodes and edges look, wherever they are put.

use unicode_width::UnicodeWidthStr;

use super::geometry::{Point, longest, point, rect};
use super::ink::Ink;
use super::item::{Pen, Polyline, Shape};
use super::paragraph::{Align, Paragraph, SMALLEST, Span};
use crate::{Edge, Line, Mark, Node, NodeShape};

/// A longer line of code or of facts goes on in the next.
pub(crate) const LONGEST_LINE: usize = 52;
/// For the node or edge that an algorithm is at.
const LIT: Pen = Pen { ink: Ink::Accent, width: 3.2, dashed: false };

/// The columns to the left of the code, in characters, which lines share so that they align.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gutter {
    pub title: usize,
    pub sign: bool,
    pub number: usize,
}

impl Gutter {
    pub(crate) fn of_lines<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Gutter {
        lines.into_iter().fold(Gutter::default(), |gutter, line| Gutter {
            sign: gutter.sign || line.mark != Mark::Same,
            number: gutter.number.max(line.label().len()),
            ..gutter
        })
    }

    pub(crate) fn of_nodes<'a>(nodes: impl Iterator<Item = &'a Node> + Clone) -> Gutter {
        let title = nodes.clone().filter(|node| !node.lines.is_empty()).map(|node| node.title.width()).max();
        Gutter { title: title.unwrap_or(0), ..Gutter::of_lines(nodes.flat_map(|node| &node.lines)) }
    }

    /// A statement with its sign and number, in as many pieces as keep its code within `columns`.
    pub(crate) fn statement(self, line: &Line, size: f32, ink: Ink, columns: usize) -> Vec<Paragraph> {
        let marked = line.mark != Mark::Same;
        let pieces = broken(&line.code, columns).into_iter().enumerate().map(|(n, code)| {
            let (sign, label) = if n == 0 { (line.mark.sign(), line.label()) } else { (' ', String::new()) };
            let sign = if self.sign { format!("{sign} ") } else { String::new() };
            let label = if self.number > 0 { format!("{label:>0$} ", self.number) } else { label };
            let spans = [
                Span::code(&sign, size, ink).bold(),
                Span::code(&label, size, if marked { ink } else { Ink::Muted }),
                Span::code(&code, size, ink).bold_if(marked && line.mark != Mark::Removed),
            ];
            Paragraph {
                band: Ink::behind(line.mark),
                stmts: line.stmt.into_iter().collect(),
                ..Paragraph::new(size, spans)
            }
        });
        pieces.collect()
    }

    /// The characters that the sign and number take.
    pub(crate) fn columns(self) -> usize {
        let sign = if self.sign { 2 } else { 0 };
        let number = if self.number > 0 { self.number + 1 } else { 0 };
        sign + number
    }
}

fn broken(code: &str, columns: usize) -> Vec<String> {
    if code.width() <= columns {
        return vec![code.into()];
    }
    // The rest of a line goes under its start, past any indentation and a Fortran line's number.
    let margin = code.len() - code.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()).len();
    let indent = " ".repeat(2 + if code[..margin].contains("  ") { margin.min(columns / 3) } else { 0 });
    textwrap::wrap(code, textwrap::Options::new(columns).subsequent_indent(&indent))
        .into_iter()
        .map(String::from)
        .collect()
}

/// A node at its natural size, at the origin, with lines of up to `columns` characters.
pub(crate) fn node_shape(node: &Node, gutter: Gutter, size: f32, columns: usize) -> Shape {
    let round = node.shape != NodeShape::Box;
    let is_bare = node.lines.is_empty() && node.above.is_empty() && node.below.is_empty();
    let paragraphs =
        if round || is_bare { title_text(node, size, columns) } else { block_text(node, gutter, size, columns) };

    let inset = point((size * 0.6).round(), (size * if node.lines.is_empty() { 0.15 } else { 0.25 }).round());
    let height = paragraphs.iter().map(|paragraph| paragraph.leading).sum::<f32>() + 2.0 * inset.y;
    let width = longest(paragraphs.iter().map(Paragraph::width)).ceil() + 2.0 * inset.x + 2.0;
    let fill = match (node.tint, node.lit_stmt) {
        (Some(tint), _) => Ink::TINTS[tint],
        // Among nodes that get colours, a fill would be taken for one.
        (None, None) if node.is_lit && node.shape != NodeShape::Disc => Ink::Changed,
        _ if round || node.faint => Ink::Paper,
        _ => Ink::Panel,
    };
    Shape {
        rect: rect(0.0, 0.0, width.max(size * 2.2), height),
        radius: if round { (size * 0.7).round() } else { 3.0 },
        fill: Some(fill),
        outline: Some(Pen { dashed: node.faint, ..if node.is_lit { LIT } else { Pen::new(Ink::Muted, 1.0) } }),
        inset,
        middle: node.lines.is_empty(),
        paragraphs,
    }
}

/// The text of a node that shows no code: its title, between its facts.
fn title_text(node: &Node, size: f32, columns: usize) -> Vec<Paragraph> {
    let (ink, align) =
        if node.shape == NodeShape::Box { (Ink::Accent, Align::Left) } else { (Ink::Text, Align::Centre) };
    let ink = if node.faint { Ink::Muted } else { ink };
    let title = broken(&node.title, columns).into_iter().map(|piece| Span::code(&piece, size, ink).bold());
    let title = title.map(|piece| Paragraph::from(piece).aligned(align)).collect();
    let [above, below] = facts(node, Align::Centre, size, columns);
    [above, title, below].concat()
}

/// The text of a block: its statements, between its facts.
fn block_text(node: &Node, gutter: Gutter, size: f32, columns: usize) -> Vec<Paragraph> {
    // A remark that stands for all the statements has nothing to line up with.
    let margin = if matches!(node.lines[..], [Line { stmt: None, .. }]) { Gutter::default() } else { gutter };
    let mut code = Vec::new();
    for line in &node.lines {
        let ink = if node.faint || line.stmt.is_none() { Ink::Muted } else { Ink::Text };
        code.extend(margin.statement(line, size, ink, columns));
    }
    for piece in code.iter_mut().filter(|piece| node.lit_stmt.is_some_and(|id| piece.stmts.contains(&id))) {
        piece.band = Some(Ink::Changed);
    }
    let [above, below] = facts(node, Align::Left, size, columns);
    let mut paragraphs = [above, code, below].concat();

    // The name stands beside the first line, since a slide is shorter of height than of width.
    let width = gutter.title.max(node.title.width()) + 1;
    let ink = if node.faint { Ink::Muted } else { Ink::Accent };
    for (n, paragraph) in paragraphs.iter_mut().enumerate() {
        let title = if n == 0 { node.title.as_str() } else { "" };
        paragraph.spans.insert(0, Span::code(&format!("{title:width$}"), size, ink).bold());
    }
    paragraphs
}

/// The facts above a node's own text, and those below it.
fn facts(node: &Node, align: Align, size: f32, columns: usize) -> [Vec<Paragraph>; 2] {
    let ink = if node.tint.is_some() { Ink::Text } else { Ink::Accent };
    [&node.above, &node.below].map(|facts| {
        let pieces = facts.iter().flat_map(|fact| broken(fact, columns));
        pieces.map(|piece| Paragraph::from(Span::code(&piece, size, ink)).aligned(align)).collect()
    })
}

/// The shape, over the shading of its upper and lower halves.
pub(crate) fn shaded(node: &Node, shape: Shape) -> Vec<Shape> {
    let whole = Shape { radius: shape.radius, ..Shape::filled(shape.rect, Ink::Added) };
    let (top, height) = (shape.rect.y, shape.rect.height / 2.0);
    let half = |y| Shape { rect: rect(whole.rect.x, y, whole.rect.width, height), ..whole.clone() };
    match node.shading {
        [false, false] => vec![shape],
        [true, true] => vec![Shape { fill: whole.fill, ..shape }],
        [upper, _] => vec![half(if upper { top } else { top + height }), Shape { fill: None, ..shape }],
    }
}

/// A back edge is thicker as well as warmer, so it shows in greyscale too.
pub(crate) fn edge_line(edge: &Edge, points: Vec<Point>) -> Polyline {
    let pen = match edge {
        Edge { is_lit: true, .. } => LIT,
        Edge { back: true, .. } => Pen::new(Ink::Warm, 2.4),
        _ => Pen::new(Ink::Muted, 1.3),
    };
    Polyline { points, pen: Pen { dashed: edge.faint, ..pen }, arrow: true }
}

/// The band under an edge that has a tint, from the middle of one node to the middle of the other.
pub(crate) fn edge_band(edge: &Edge, ends: [Point; 2]) -> Option<Polyline> {
    const WIDTH: f32 = 20.0;
    Some(Polyline { points: ends.into(), pen: Pen::new(Ink::TINTS[edge.tint?], WIDTH), arrow: false })
}

pub(crate) fn edge_label(edge: &Edge) -> Option<Paragraph> {
    const WIDEST: f32 = 160.0;
    let label = Span::prose(&edge.label, SMALLEST, if edge.back { Ink::Warm } else { Ink::Muted });
    (!edge.label.is_empty()).then(|| Paragraph::from(label).shortened(WIDEST, 1))
}
