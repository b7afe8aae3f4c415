//! Flow graphs with less and less of their code, so that one of them fits a slide.

use do10_ir::StmtId;
use itertools::Itertools;

use super::fold::{Fold, folded, near};
use super::{SIZES, most_legible};
use crate::picture::geometry::{Rect, point};
use crate::picture::paragraph::SMALLEST;
use crate::picture::{Fitted, Picture};
use crate::{Edge, Graph, Line, Node, NodeShape};

/// How much of each block's code is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Detail {
    Whole,
    /// Likewise, but from here on a phi is as short as in a textbook, with no names of blocks.
    Terse,
    /// The statements that matter, this many more beside each, and the ends of every block.
    Near(usize),
    /// The statements that matter. A block with none gives the range of its numbers.
    Outline,
    /// Likewise, but such a block gives only its name.
    Names,
}

impl Detail {
    pub(crate) const ALL: [Detail; 7] = [
        Detail::Whole,
        Detail::Terse,
        Detail::Near(7),
        Detail::Near(3),
        Detail::Near(1),
        Detail::Outline,
        Detail::Names,
    ];
}

/// The most legible layout in the area.
fn largest(graph: &Graph, area: Rect) -> Option<Fitted> {
    let mut best: Option<Fitted> = None;
    // What does not fit in small type fits in none.
    for size in SIZES.into_iter().rev() {
        let Some(fitted) = Fitted::new(graph, size, point(area.width, area.height)) else { break };
        if best.as_ref().is_none_or(|best| fitted.legibility() >= best.legibility()) {
            best = Some(fitted);
        }
    }
    best
}

/// The graph with every statement, and with its phis shortened if that makes it easier to read.
pub(crate) fn whole(graph: &Graph, area: Rect, may_tangle: bool) -> Option<Picture> {
    let graphs = [graph.clone(), abridged(graph, Detail::Terse, &[])].into_iter().dedup();
    let fitting = graphs
        .filter_map(|graph| Some((largest(&graph, area)?, graph)))
        .filter(|(fitted, _)| may_tangle || !fitted.is_tangled());
    let (fitted, graph) =
        most_legible(fitting.map(|(fitted, graph)| (fitted.legibility().min(SMALLEST), (fitted, graph))))?;
    Some(fitted.picture(&graph))
}

/// The graph with as much code as fits the area. It is tangled only if it would be with no code at all.
pub(crate) fn fullest(graph: &Graph, focus: &[StmtId], area: Rect) -> Option<Picture> {
    let least =
        Fitted::new(&abridged(graph, Detail::Names, &[]), SMALLEST, point(area.width, area.height))?.crossings();
    if let Some(picture) = whole(graph, area, false) {
        return Some(picture);
    }
    let is_tangled_anyway = least > 2;
    for (detail, graph) in abridgements(graph, focus) {
        let was_tried = matches!(detail, Detail::Whole | Detail::Terse);
        if was_tried && !is_tangled_anyway {
            continue;
        }
        let Some(fitted) = largest(&graph, area) else { continue };
        if !fitted.is_tangled() || (is_tangled_anyway && fitted.crossings() <= least + 1) {
            return Some(fitted.picture(&graph));
        }
    }
    None
}

/// The graph at each level of detail that makes a difference. `focus` has the statements that matter.
pub(crate) fn abridgements(graph: &Graph, focus: &[StmtId]) -> impl Iterator<Item = (Detail, Graph)> {
    let all = Detail::ALL.into_iter().map(move |detail| (detail, abridged(graph, detail, focus)));
    all.dedup_by(|a, b| a.1 == b.1 && b.0 != Detail::Names)
}

pub(crate) fn abridged(graph: &Graph, detail: Detail, focus: &[StmtId]) -> Graph {
    let mut graph = graph.clone();
    for node in &mut graph.nodes {
        node.lines = lines(&node.lines, detail, focus);
        if detail != Detail::Whole {
            for line in &mut node.lines {
                shorten_phi(&mut line.code);
            }
        }
        node.lit_stmt = node.lit_stmt.filter(|&id| node.lines.iter().any(|line| line.stmt == Some(id)));
    }
    // A label means nothing without its test.
    let has_test = |node: &Node| node.lines.last().is_some_and(|line| line.stmt.is_some());
    for edge in graph.edges.iter_mut().filter(|edge| detail != Detail::Whole && !has_test(&graph.nodes[edge.from])) {
        edge.label.clear();
    }
    graph
}

fn lines(all: &[Line], detail: Detail, focus: &[StmtId]) -> Vec<Line> {
    let matters = all.iter().map(|line| line.stmt.is_some_and(|id| focus.contains(&id))).collect_vec();
    let context = match detail {
        Detail::Whole | Detail::Terse => return all.to_vec(),
        Detail::Near(context) => context,
        Detail::Outline | Detail::Names if matters.contains(&true) => 0,
        Detail::Outline if !all.is_empty() => return vec![Line::plain(range(all))],
        Detail::Outline | Detail::Names => return Vec::new(),
    };
    let mut is_kept = near(&matters, context);
    for (n, is_kept) in is_kept.iter_mut().enumerate() {
        let is_near_an_end = n < context || n + context >= all.len();
        *is_kept |= is_near_an_end;
    }
    let line = |fold: Fold<&Line>| match fold {
        Fold::Shown(line) => line.clone(),
        Fold::Hidden(count) => Line::plain(format!("… {count} more")),
    };
    folded(all, &is_kept).into_iter().map(line).collect()
}

fn shorten_phi(code: &mut String) {
    if let Some((dest, ways)) = code.split_once(" = phi(") {
        let values = ways.split(", ").map(|way| way.split_once(": ").map_or(way, |(_, value)| value));
        *code = format!("{dest} = φ({}", values.format(", "));
    }
}

/// `4–7`
fn range(lines: &[Line]) -> String {
    let numbers = lines.iter().filter_map(|line| line.number).collect_vec();
    numbers.first().into_iter().chain(numbers.last()).dedup().join("–")
}

/// The blocks that hold these statements, and by name alone the nodes that they are joined to.
pub(crate) fn part(graph: &Graph, focus: &[StmtId]) -> Graph {
    let holds = |node: usize| graph.nodes[node].lines.iter().filter_map(|line| line.stmt).any(|id| focus.contains(&id));
    let edges = graph.edges.iter().filter(|edge| holds(edge.from) || holds(edge.to)).collect_vec();
    let ends = edges.iter().flat_map(|edge| [edge.from, edge.to]);
    let kept = ends.chain((0..graph.nodes.len()).filter(|&node| holds(node))).sorted().dedup().collect_vec();
    let mut part = restricted(graph, &kept, edges);
    for (node, _) in part.nodes.iter_mut().zip(&kept).filter(|&(_, &n)| !holds(n)) {
        *node = Node::round(&node.title);
    }
    part
}

/// A DAG without the nodes that have no edges and no names, such as a closing `goto`.
pub(crate) fn without_strays(graph: &Graph) -> Graph {
    let joined = |n: usize| graph.edges.is_empty() || graph.edges.iter().any(|edge| edge.from == n || edge.to == n);
    let kept = (0..graph.nodes.len()).filter(|&n| joined(n) || !graph.nodes[n].below.is_empty()).collect_vec();
    restricted(graph, &kept, graph.edges.iter().collect())
}

/// A forest with each node ahead of its children, in boxes, which can be laid out in columns as a flow graph is.
pub(crate) fn in_preorder(forest: &Graph) -> Option<Graph> {
    if !forest.edges.iter().map(|edge| edge.to).all_unique() {
        return None;
    }
    let is_root = |&node: &usize| forest.edges.iter().all(|edge| edge.to != node);
    let (mut order, mut pending) = (Vec::new(), (0..forest.nodes.len()).filter(is_root).rev().collect_vec());
    while let Some(node) = pending.pop() {
        order.push(node);
        pending.extend(forest.edges.iter().rev().filter(|edge| edge.from == node).map(|edge| edge.to));
    }
    if order.len() != forest.nodes.len() {
        return None;
    }
    let mut ordered = restricted(forest, &order, forest.edges.iter().collect());
    for node in &mut ordered.nodes {
        node.shape = NodeShape::Box;
    }
    Some(ordered)
}

/// `kept` has both ends of every edge.
fn restricted(graph: &Graph, kept: &[usize], edges: Vec<&Edge>) -> Graph {
    let mut index = vec![0; graph.nodes.len()];
    for (new, &old) in kept.iter().enumerate() {
        index[old] = new;
    }
    let edges = edges.into_iter().map(|edge| Edge { from: index[edge.from], to: index[edge.to], ..edge.clone() });
    let nodes = kept.iter().map(|&n| graph.nodes[n].clone()).collect();
    Graph { name: graph.name.clone(), nodes, edges: edges.collect() }
}
