//! A dependence graph of instructions, as a drawing and as a table's cells.

use do10_passes::analysis::machine::{Dependence, DependenceKind, Dependences};
use itertools::Itertools;

use crate::views::Context;
use crate::{Cell, Edge, Graph, Line, Node};

/// Each edge has its delay, and its distance too if it leads into a later trip. Only a flow of values is solid, and the
/// `critical` edges are thick.
pub(super) fn drawn(cx: &Context, dependences: &Dependences, critical: &[Dependence]) -> Graph {
    let mut graph = Graph { name: cx.routine.name.to_string(), ..Graph::default() };
    for &id in &dependences.stmts {
        let code = cx.speller.stmt(id).to_string();
        let title = format!("{}. {code}", cx.number(id));
        let line = Line { stmt: Some(id), number: Some(cx.routine[id].number), code, ..Line::default() };
        graph.nodes.push(Node { brief: Some((cx.number(id), line)), ..Node::round(title) });
    }
    let ends = |edge: &Dependence| (edge.from, edge.to, edge.distance, edge.delay);
    let longest = longest_paths(dependences);
    for edge in &dependences.edges {
        let is_lit = critical.iter().any(|other| ends(other) == ends(edge));
        let is_flow = edge.kind == DependenceKind::Flow;
        let is_minor = match edge.distance {
            0 => !is_flow && is_implied(dependences, &longest, edge),
            _ => edge.from == edge.to || !is_flow && edge.kind != DependenceKind::Memory,
        };
        if is_lit || !is_minor {
            let label = weight(edge);
            let (from, to, retreating) = (edge.from, edge.to, edge.distance > 0);
            graph.edges.push(Edge {
                from,
                to,
                label,
                retreating,
                is_lit,
                faint: !is_flow,
                is_weighted: true,
                ..Edge::default()
            });
        }
    }
    graph
}

/// Within one trip, the greatest delay along any path from one instruction to another.
fn longest_paths(graph: &Dependences) -> Vec<Vec<Option<u32>>> {
    let count = graph.code.len();
    let mut longest = vec![vec![None; count]; count];
    for edge in graph.edges.iter().filter(|edge| edge.distance == 0).sorted_by_key(|edge| edge.to) {
        longest[edge.from][edge.from] = Some(0);
        for row in &mut longest {
            row[edge.to] = row[edge.to].max(row[edge.from].map(|delay| delay + edge.delay));
        }
    }
    longest
}

/// Whether a path through other instructions asks for as much.
fn is_implied(graph: &Dependences, longest: &[Vec<Option<u32>>], edge: &Dependence) -> bool {
    let mut others =
        graph.edges.iter().filter(|last| last.distance == 0 && last.to == edge.to && last.from != edge.from);
    others.any(|last| longest[edge.from][last.from].is_some_and(|delay| delay + last.delay >= edge.delay))
}

/// Every edge into an instruction, such as `9 (flow 3)`.
pub(super) fn waits(cx: &Context, graph: &Dependences, nth: usize) -> Cell {
    let edges = graph.edges.iter().filter(|edge| edge.to == nth).sorted_by_key(|edge| (edge.distance, edge.from));
    Cell::list(cx.members(edges).map(|edge| {
        let kind = match edge.kind {
            DependenceKind::Flow => "flow",
            DependenceKind::Anti => "anti",
            DependenceKind::Output => "output",
            DependenceKind::Memory => "memory",
            DependenceKind::Control => "control",
        };
        format!("{} ({kind} {})", cx.number(graph.stmts[edge.from]), weight(edge))
    }))
}

/// `3`, or `3/1` for an edge into the next trip.
fn weight(edge: &Dependence) -> String {
    if edge.distance == 0 { edge.delay.to_string() } else { format!("{}/{}", edge.delay, edge.distance) }
}
