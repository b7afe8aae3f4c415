//! Draws an interference graph from a table of it, whether that is an answer or an algorithm's working.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::picture::ink::Ink;
use crate::steps::Sketch;
use crate::{Cell, Edge, Graph, Node, NodeShape, Table};

/// What a trace writes of a node that was merged into another, before that one's name.
const MERGED: &str = "with ";

/// A solid edge is an interference, a dashed one a move, and a thick one joins nodes that have been coalesced. A node
/// that is off the graph is faint, and has no edges. Each of the `registers` has a colour, if there are enough.
pub(super) fn drawn(table: &Table, registers: &[String]) -> Graph {
    let words =
        |key| table.column(key).map(|cell| cell.text().to_string()).pad_using(table.rows.len(), |_| String::new());
    let (names, states) = (words("at").collect_vec(), words("state").collect_vec());
    let index: FxHashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    let owners = (0..names.len()).map(|node| states[node].strip_prefix(MERGED).map_or(node, |name| index[name]));
    let owners = owners.collect_vec();
    let is_present = |node: usize| states[owners[node]].is_empty();

    let mut graph = Graph::default();
    for (node, home) in words("home").enumerate() {
        graph.nodes.push(Node {
            title: names[node].clone(),
            shape: NodeShape::Disc,
            faint: !is_present(node),
            tint: registers.iter().position(|it| *it == home).filter(|_| registers.len() <= Ink::TINTS.len()),
            below: Vec::from_iter(Some(home).filter(|home| !home.is_empty())),
            ..Node::default()
        });
        if owners[node] != node {
            graph.edges.push(Edge { from: node, to: owners[node], back: true, ..Edge::default() });
        }
    }
    let mut pairs = Vec::new();
    for (key, faint) in [("neighbours", false), ("moves", true)] {
        for (node, cell) in table.column(key).enumerate() {
            let Cell::List(others) = cell else { continue };
            for other in others.iter().map(|name| owners[index[name.as_str()]]) {
                pairs.push((other.min(owners[node]), other.max(owners[node]), faint));
            }
        }
    }
    // A move between two that interfere can never go, and would be drawn over their edge.
    for (from, to, faint) in pairs.into_iter().unique_by(|&(from, to, _)| (from, to)) {
        if from != to && is_present(from) && is_present(to) {
            graph.edges.push(Edge { from, to, faint, ..Edge::default() });
        }
    }
    graph
}

/// The graph as the steps leave it, with the nodes that they are at lit.
pub(super) fn sketch(registers: Vec<String>) -> Sketch {
    Sketch::new(move |board, steps| {
        let mut graph = drawn(&board.table, &registers);
        for node in &mut graph.nodes {
            node.is_lit = steps.iter().any(|step| step.at == node.title);
        }
        graph
    })
}
