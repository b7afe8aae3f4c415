//! A dependence graph whose statements stand one under another, as in the source.
//!
//! Each edge leaves on the right under its label, turns in a lane beyond all the labels, and comes back.

use itertools::Itertools;

use super::geometry::{longest, point, rect};
use super::ink::Ink;
use super::item::{Item, Pen, Shape};
use super::node::{Gutter, LONGEST_LINE, edge_line};
use super::paragraph::{Paragraph, Span};
use crate::{Edge, Graph, Node};

const BETWEEN_NODES: f32 = 14.0;
const BETWEEN_LANES: f32 = 14.0;
/// The height that an edge needs where it arrives.
const ARRIVAL: f32 = 14.0;
/// A label must be nearer to its own edge than to the one above.
const BELOW_DEPARTURE: f32 = 10.0;
const INSET: f32 = 9.0;

/// Where nothing else decides, a departure stands above an arrival.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum End {
    Departure,
    Arrival,
}

/// The heights at which an edge leaves and arrives.
#[derive(Clone, Copy, Default)]
struct Heights {
    departure: f32,
    arrival: f32,
}

impl Heights {
    fn top(self) -> f32 {
        self.departure.min(self.arrival)
    }

    fn bottom(self) -> f32 {
        self.departure.max(self.arrival)
    }

    fn length(self) -> f32 {
        self.bottom() - self.top()
    }

    fn meets(self, other: Heights) -> bool {
        other.top() < self.bottom() && self.top() < other.bottom()
    }
}

/// An edge's label has a line for each part between semicolons.
pub(crate) fn statements(graph: &Graph, size: f32) -> Vec<Item> {
    let label = |edge: &Edge| -> Vec<Paragraph> {
        edge.label.split("; ").map(|line| Span::code(line, size, Ink::Text).into()).collect()
    };
    let texts = graph.nodes.iter().map(|node| text(node, size)).collect_vec();
    let width = longest(texts.iter().flatten().map(Paragraph::width)).ceil() + 2.0 * INSET + 2.0;
    let label_width = longest(graph.edges.iter().flat_map(label).map(|line| line.width())) + 2.0;

    let mut heights = vec![Heights::default(); graph.edges.len()];
    let mut items = Vec::new();
    let mut top = 0.0;
    for (node, paragraphs) in texts.into_iter().enumerate() {
        let mut y = top + 2.0;
        for (index, end) in ports(graph, node) {
            match end {
                End::Departure => {
                    let words = Shape::text(point(width + 12.0, y), label_width, label(&graph.edges[index]));
                    y += words.rect.height + 1.0;
                    heights[index].departure = y;
                    y += BELOW_DEPARTURE;
                    items.push(words.into());
                }
                End::Arrival => {
                    heights[index].arrival = y + ARRIVAL / 2.0;
                    y += ARRIVAL + 3.0;
                }
            }
        }
        let height = (y + 3.0 - top).max(paragraphs.iter().map(|line| line.leading).sum::<f32>() + INSET);
        let frame = Shape { radius: 3.0, ..Shape::filled(rect(0.0, top, width, height), Ink::Panel) };
        let outline = Some(Pen::new(Ink::Muted, 1.0));
        items.push(Shape { outline, inset: point(INSET, 0.0), middle: true, paragraphs, ..frame }.into());
        top += height + BETWEEN_NODES;
    }

    for (index, lane) in lanes(&heights) {
        let x = width + label_width + 22.0 + lane as f32 * BETWEEN_LANES;
        let Heights { departure, arrival } = heights[index];
        let points = vec![point(width, departure), point(x, departure), point(x, arrival), point(width, arrival)];
        items.push(edge_line(&graph.edges[index], points).into());
    }
    items
}

/// Each edge with its lane, from the shortest. Short edges take the inner lanes, and share one where they do not meet.
fn lanes(heights: &[Heights]) -> Vec<(usize, usize)> {
    let mut placed: Vec<(usize, usize)> = Vec::new();
    for index in (0..heights.len()).sorted_by(|&a, &b| heights[a].length().total_cmp(&heights[b].length())) {
        let in_the_way = placed.iter().filter(|&&(other, _)| heights[index].meets(heights[other]));
        let lane = in_the_way.map(|&(_, lane)| lane + 1).max().unwrap_or(0);
        placed.push((index, lane));
    }
    placed
}

fn text(node: &Node, size: f32) -> Vec<Paragraph> {
    let title = Span::code(&node.title, size, Ink::Accent).bold();
    let code = node.lines.iter().flat_map(|line| Gutter::default().statement(line, size, Ink::Text, LONGEST_LINE));
    [title.into()].into_iter().chain(code).collect()
}

/// The ends of edges at a node, from the top. Those to and from the statements above come first, and of those the
/// nearest, so that few cross.
fn ports(graph: &Graph, node: usize) -> Vec<(usize, End)> {
    let mut ports = Vec::new();
    for (index, edge) in graph.edges.iter().enumerate() {
        for (end, own, other) in [(End::Departure, edge.from, edge.to), (End::Arrival, edge.to, edge.from)] {
            if own == node {
                let order = if other < node { edge.from.cmp(&edge.to) } else { edge.to.cmp(&edge.from) };
                ports.push((other.cmp(&node), std::cmp::Reverse(other), order, end, index));
            }
        }
    }
    ports.into_iter().sorted().map(|(.., end, index)| (index, end)).collect()
}
