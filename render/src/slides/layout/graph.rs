//! Flow graphs cut down to fit a slide.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use itertools::Itertools;

use super::{SIZES, fits};
use crate::picture::Picture;
use crate::picture::geometry::Rect;
use crate::{Edge, Graph, Line, Node};

/// The least room between rows that shows an arrow and its label.
const TIGHT: f32 = 19.0;
/// Likewise, where there are no labels.
const TIGHTEST: f32 = 13.0;

/// The graphs in type of this size, if each fits the area.
pub fn drawn<const N: usize>(graphs: [&Graph; N], size: f32, area: Rect) -> Option<[Picture; N]> {
    // At most two blocks share a row, so this much height is needed whatever the layout.
    let lines = |graph: &Graph| graph.nodes.iter().map(|node| node.lines.len() + 1).sum::<usize>();
    if graphs.iter().any(|graph| lines(graph) as f32 * size / 2.0 > area.height) {
        return None;
    }
    let fitting =
        |gap| Picture::graphs(graphs, size, gap).ok().filter(|all| all.iter().all(|picture| fits(picture, area)));
    let labelled = graphs.iter().flat_map(|graph| &graph.edges).any(|edge| !edge.label.is_empty());
    let tight = fitting(if labelled { TIGHT } else { TIGHTEST })?;
    fitting(1.7 * size).or(Some(tight))
}

/// The graphs in the largest type at which each fits the area.
pub fn largest<const N: usize>(graphs: [&Graph; N], area: Rect) -> Option<[Picture; N]> {
    SIZES.iter().find_map(|&size| drawn(graphs, size, area))
}

/// The whole graph in outline: with its edges' labels, then without.
pub fn outlines(graph: &Graph) -> impl Iterator<Item = Graph> {
    [outline(graph)].into_iter().chain(bare_outlines(graph).take(1))
}

/// Each block with the range of its statements' numbers in place of its code.
fn outline(graph: &Graph) -> Graph {
    let node = |node: &Node| {
        let numbers = [node.lines.first(), node.lines.last()].into_iter().flatten().filter_map(|line| line.number);
        let line =
            Line { stmt: node.lines.first().and_then(|line| line.stmt), ..Line::plain(numbers.dedup().join("–")) };
        Node { lines: node.lines.iter().take(1).map(|_| line.clone()).collect(), ..node.clone() }
    };
    Graph { nodes: graph.nodes.iter().map(node).collect(), ..graph.clone() }
}

/// The outline with no labels, which packs closer: of the whole graph, then of each loop from the longest down.
pub fn bare_outlines(graph: &Graph) -> impl Iterator<Item = Graph> {
    let mut whole = outline(graph);
    whole.edges.iter_mut().for_each(|edge| edge.label.clear());
    let nests = loops(graph).into_iter().filter(|nodes| nodes.end() - nodes.start() > 1);
    let nests = nests.sorted_by_key(|nodes| Reverse(nodes.end() - nodes.start()));
    [whole.clone()].into_iter().chain(nests.map(move |nodes| part(&whole, nodes)))
}

/// The nodes of the loop that a lecture would dwell on: of those with no loop inside, the longest.
pub fn main_loop(graph: &Graph) -> Option<RangeInclusive<usize>> {
    let loops = loops(graph);
    let is_inner = |nodes: &&RangeInclusive<usize>| {
        !loops.iter().any(|other| other != *nodes && nodes.contains(other.start()) && nodes.contains(other.end()))
    };
    let length = |nodes: &&RangeInclusive<usize>| {
        graph.nodes[(*nodes).clone()].iter().map(|node| node.lines.len()).sum::<usize>()
    };
    loops.iter().filter(is_inner).rev().max_by_key(length).cloned()
}

/// The stretch of the listing that each back edge spans.
pub fn loops(graph: &Graph) -> Vec<RangeInclusive<usize>> {
    graph.edges.iter().filter(|edge| edge.back).map(|edge| edge.to.min(edge.from)..=edge.to.max(edge.from)).collect()
}

/// Some consecutive nodes, and by name alone the nodes that they are joined to.
pub fn part(graph: &Graph, nodes: RangeInclusive<usize>) -> Graph {
    let edges = graph.edges.iter().filter(|edge| nodes.contains(&edge.from) || nodes.contains(&edge.to)).collect_vec();
    let kept = edges.iter().flat_map(|edge| [edge.from, edge.to]).chain(nodes.clone()).sorted().dedup().collect_vec();
    let mut part = restricted(graph, &kept, edges);
    for (node, _) in part.nodes.iter_mut().zip(&kept).filter(|(_, n)| !nodes.contains(n)) {
        *node = Node::round(&node.title);
    }
    part
}

/// A DAG without the nodes that have no edges and no names, such as a closing `goto`.
pub fn without_strays(graph: &Graph) -> Graph {
    let joined = |n: usize| graph.edges.is_empty() || graph.edges.iter().any(|edge| edge.from == n || edge.to == n);
    let kept = (0..graph.nodes.len()).filter(|&n| joined(n) || !graph.nodes[n].below.is_empty()).collect_vec();
    restricted(graph, &kept, graph.edges.iter().collect())
}

/// `kept` is in order, and has both ends of every edge.
fn restricted(graph: &Graph, kept: &[usize], edges: Vec<&Edge>) -> Graph {
    let index = |node| kept.partition_point(|&other| other < node);
    let edges = edges.into_iter().map(|edge| Edge { from: index(edge.from), to: index(edge.to), ..edge.clone() });
    let nodes = kept.iter().map(|&n| graph.nodes[n].clone()).collect();
    Graph { name: graph.name.clone(), nodes, edges: edges.collect() }
}

/// No block keeps more than `most` lines: the middle of a longer one is folded away.
pub fn folded(graph: &Graph, most: usize) -> Graph {
    let mut graph = graph.clone();
    for node in graph.nodes.iter_mut().filter(|node| node.lines.len() > most) {
        let middle = most / 2..node.lines.len() - (most - 1) / 2;
        let note = Line::plain(format!("… {} more", middle.len()));
        node.lines.splice(middle, [note]);
    }
    graph
}
