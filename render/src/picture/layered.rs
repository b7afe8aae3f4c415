//! Lays out trees, DAGs and points-to graphs with graphlay.

use graphlay::{Effort, LayoutOptions, NodeId, RoutingStyle, Size, TreeEdgeStyle, TreeOptions};
use itertools::Itertools;

use super::TooLarge;
use super::geometry::{Point, point};
use super::ink::Ink;
use super::item::{Item, Shape};
use super::node::{edge_band, edge_label, edge_line};
use super::paragraph::Paragraph;
use crate::{Edge, Graph};

const BETWEEN_LAYERS: f64 = 30.0;
const BETWEEN_NODES: f64 = 16.0;
/// An edge needs one for each layer that it passes, and the time grows faster than their number.
const MOST_WAYPOINTS: usize = 2000;

/// Which way a tree grows from its root, and how closely. Any other graph grows down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Growth {
    Down,
    DownTightly,
    Right,
}

pub(crate) fn layered(graph: &Graph, mut shapes: Vec<Shape>, growth: Growth) -> Result<Vec<Item>, TooLarge> {
    let input = sized(graph, &shapes);
    // Only the layout for trees keeps children in order.
    let tree = graphlay::tree::layout(&input, &tree_options(growth));
    let is_tree = tree.is_ok();
    let layout =
        tree.or_else(|_| graphlay::layout(&input, &layer_options(graph, growth))).map_err(|_| TooLarge::Tangled)?;

    // Operands that are drawn from left to right need no numbers.
    let mut in_order = vec![false; graph.nodes.len()];
    for (from, routes) in graph.edges.iter().zip(&layout.edges).into_group_map_by(|(edge, _)| edge.from) {
        let numbered = routes.iter().zip(1..).all(|((edge, _), n)| !edge.is_weighted && edge.label.parse() == Ok(n));
        let sorted = routes.is_sorted_by(|(_, left), (_, right)| (0..2).all(|n| left.points[n].x < right.points[n].x));
        in_order[from] = numbered && (sorted || routes.iter().map(|(edge, _)| edge.to).all_equal());
    }

    let centre = |node: usize| point(layout.nodes[node].center.x as f32, layout.nodes[node].center.y as f32);
    for (node, shape) in shapes.iter_mut().enumerate() {
        shape.rect.x = centre(node).x - shape.rect.width / 2.0;
        shape.rect.y = centre(node).y - shape.rect.height / 2.0;
    }

    // From the back: the edges' bands, the edges, the nodes, and the labels, which join `shapes` as they are placed.
    let bands = graph.edges.iter().filter_map(|edge| edge_band(edge, [edge.from, edge.to].map(centre)));
    let mut items = bands.map(Item::from).collect_vec();
    for (edge, route) in graph.edges.iter().zip(&layout.edges) {
        let points = route.points.iter().map(|at| point(at.x as f32, at.y as f32)).dedup().collect_vec();
        let [first, second, ..] = points[..] else { continue };
        if !in_order[edge.from]
            && let Some(label) = edge_label(edge)
        {
            let usual = match route.label_anchor {
                Some(anchor) if !is_tree => point(anchor.x as f32, anchor.y as f32),
                _ => first.towards(second, (first.distance(second) / 2.0).min(24.0)),
            };
            shapes.push(placed_label(edge, &label, &points, usual, &shapes));
        }
        items.push(edge_line(edge, points).into());
    }
    items.extend(shapes.into_iter().map(Item::from));
    Ok(items)
}

/// The graph as graphlay takes it, with the size of each node and label.
fn sized(graph: &Graph, shapes: &[Shape]) -> graphlay::Graph {
    let size = |width: f32, height: f32| Size::new(width.into(), height.into());
    let nodes = shapes
        .iter()
        .map(|shape| graphlay::Node { size: size(shape.rect.width, shape.rect.height), ..Default::default() });
    let edges = graph.edges.iter().map(|edge| graphlay::Edge {
        label_size: edge_label(edge)
            .filter(|_| edge.label.len() > 1)
            .map(|label| size(label.width() + 4.0, label.leading)),
        reverse_for_ranking: edge.retreating && edge.from != edge.to,
        ..graphlay::Edge::new(NodeId(edge.from as u32), NodeId(edge.to as u32))
    });
    graphlay::Graph { nodes: nodes.collect(), edges: edges.collect() }
}

/// A label at its usual place, or a weight at the first spot where it covers nothing that is `taken`.
fn placed_label(edge: &Edge, label: &Paragraph, route: &[Point], usual: Point, taken: &[Shape]) -> Shape {
    let centred_on = |at: Point| Shape {
        fill: Some(Ink::Paper),
        ..Shape::label(at.x - label.width() / 2.0, at.y - 2.0, label.clone())
    };
    if edge.is_weighted {
        for spot in spots(edge, route, label.width()) {
            let shape = centred_on(spot);
            let area = shape.rect.shrunk(point(0.0, 1.5));
            if !taken.iter().any(|other| other.rect.overlaps(area)) {
                return shape;
            }
        }
    }
    centred_on(usual)
}

/// Where a weight of this width may stand, from the best. A short, upright edge would be lost behind it, so it goes beside.
fn spots(edge: &Edge, route: &[Point], width: f32) -> Vec<Point> {
    // Of two edges between the same nodes, the one that goes back is on the right.
    let outwards = if edge.retreating { 1.0 } else { -1.0 };
    let mut spots = Vec::new();
    for shift in [1.0, -1.0, 0.0, 2.0, -2.0].map(|side| side * outwards * (width / 2.0 + 5.0)) {
        for &[from, to] in route.array_windows() {
            let is_upright = (to.x - from.x).abs() < (to.y - from.y).abs();
            for share in [0.5, 0.3, 0.7] {
                let on = from.towards(to, share * from.distance(to));
                spots.push(point(on.x + if is_upright { shift } else { 0.0 }, on.y + 1.0));
            }
        }
    }
    spots
}

fn tree_options(growth: Growth) -> TreeOptions {
    let (direction, row_gap, beside) = match growth {
        Growth::Down => (graphlay::Direction::TopBottom, BETWEEN_LAYERS, BETWEEN_NODES),
        Growth::DownTightly => (graphlay::Direction::TopBottom, 0.55 * BETWEEN_LAYERS, BETWEEN_NODES / 2.0),
        Growth::Right => (graphlay::Direction::LeftRight, 0.7 * BETWEEN_LAYERS, BETWEEN_NODES / 4.0),
    };
    TreeOptions {
        direction,
        sibling_gap: beside,
        subtree_gap: beside,
        row_gap,
        edge_style: TreeEdgeStyle::Straight,
        ..TreeOptions::default()
    }
}

fn layer_options(graph: &Graph, growth: Growth) -> LayoutOptions {
    let looseness = if growth == Growth::Down { 1.0 } else { 0.65 };
    let mut options = LayoutOptions::process_map();
    options.effort = if graph.nodes.len() > 40 { Effort::Fast } else { options.effort };
    options.limits.max_dummies = Some(MOST_WAYPOINTS);
    options.routing.style = RoutingStyle::Diagonal;
    options.spacing.layer_gap = 1.2 * looseness * BETWEEN_LAYERS;
    options.spacing.isolated_gap = BETWEEN_NODES;
    options.spacing.node_gap = 2.0 * looseness * BETWEEN_NODES;
    options
}
