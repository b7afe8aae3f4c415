//! How a flow graph goes with its listing, in the fullest form that fits at its proper size.

use itertools::Itertools;

use super::GAP;
use crate::picture::Picture;
use crate::picture::geometry::{Point, longest};
use crate::picture::ink::Ink;
use crate::picture::paragraph::{Paragraph, SMALLEST, Span};
use crate::{Graph, Line, Mark, Node};

/// What a heading and a few lines of prose take of the figure's page.
const HEADROOM: f32 = 70.0;

pub(crate) enum Drawing {
    Beside(Picture),
    Below(Picture),
    /// A line for each block.
    Words(Vec<Line>),
}

pub(crate) fn drawing(listing: &[Line], graph: &Graph, body: Point) -> Drawing {
    let fits = |picture: &Picture, width: f32| picture.size.x <= width && picture.size.y <= body.y - HEADROOM;
    let pictures = [graph, &outline(graph)].into_iter().filter_map(|graph| Picture::graph(graph).ok()).collect_vec();
    let height: f32 = listing.iter().map(|line| code(line).leading).sum();
    let beside = pictures.iter().find(|picture| fits(picture, body.x - width(listing) - GAP));
    if let Some(picture) = beside.filter(|_| height <= body.y - HEADROOM) {
        return Drawing::Beside(picture.clone());
    }
    match pictures.into_iter().find(|picture| fits(picture, body.x)) {
        Some(picture) => Drawing::Below(picture),
        None => Drawing::Words(in_words(graph)),
    }
}

pub(super) fn code(line: &Line) -> Paragraph {
    let is_marked = line.mark != Mark::Same;
    Span::code(&line.code, SMALLEST, if is_marked { Ink::Accent } else { Ink::Text }).bold_if(is_marked).into()
}

pub(crate) fn width(listing: &[Line]) -> f32 {
    longest(listing.iter().map(|line| code(line).width())) + 1.0
}

/// The same graph with only the numbers of each block's statements.
fn outline(graph: &Graph) -> Graph {
    let mut outline = graph.clone();
    for node in outline.nodes.iter_mut().filter(|node| !node.lines.is_empty()) {
        node.lines = vec![Line::plain(range(node))];
    }
    outline
}

fn in_words(graph: &Graph) -> Vec<Line> {
    let mut lines = Vec::new();
    for (index, node) in graph.nodes.iter().enumerate() {
        let next = graph.edges.iter().filter(|edge| edge.from == index).map(|edge| &graph.nodes[edge.to].title);
        let (next, range) = (next.format(", ").to_string(), range(node));
        if !next.is_empty() {
            lines.push(Line::plain(format!("{:5} {range:8} -> {next}", node.title)));
        }
    }
    lines
}

/// `4-7`, `line 4`, or nothing.
fn range(node: &Node) -> String {
    match &node.lines.iter().filter_map(|line| line.number).collect_vec()[..] {
        [] => String::new(),
        [only] => format!("line {only}"),
        [first, .., last] => format!("{first}-{last}"),
    }
}
