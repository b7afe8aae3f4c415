//! Lays out a graph whose edges have no direction. The nodes stand round a ring, so no edge passes behind one.
//!
//! A node's place depends only on how many there are and on their titles, so nothing moves from one step to the next.

use std::f32::consts::{PI, SQRT_2, TAU};

use super::font::CODE_WIDTH;
use super::geometry::{Point, Rect, longest, point, rect};
use super::item::{Item, Polyline, Shape};
use super::layered::Growth;
use super::node::edge_line;
use crate::Graph;

/// The least radius, in nodes, which leaves room for the edges.
const SMALLEST: f32 = 2.0;

pub(crate) fn ring(graph: &Graph, shapes: Vec<Shape>, size: f32, growth: Growth) -> Vec<Item> {
    let height = (size * 2.9).round();
    let titles = graph.nodes.iter().map(|node| (node.title.chars().count() + 1) as f32 * CODE_WIDTH * size);
    let width = longest(titles).max(height);
    // Neighbours on the ring are this many nodes' breadths apart.
    let spacing = if growth == Growth::Down { SQRT_2 + 0.2 } else { 1.15 };
    let count = graph.nodes.len() as f32;
    let radius = (spacing / (2.0 * (PI / count.max(2.0)).sin())).max(SMALLEST);
    let [across, down] = [radius * width, radius * height];

    let mut nodes = shapes;
    for (nth, shape) in nodes.iter_mut().enumerate() {
        let (sine, cosine) = (TAU * nth as f32 / count).sin_cos();
        let width = width.max(shape.rect.width - size);
        let rect = rect((across * sine - width / 2.0).round(), (-down * cosine - height / 2.0).round(), width, height);
        *shape = Shape { rect, radius: height / 2.0, inset: Point::default(), ..std::mem::take(shape) };
    }
    let edges = graph.edges.iter().map(|edge| {
        let ends = [edge.from, edge.to].map(|node| innermost(nodes[node].rect));
        Item::from(Polyline { arrow: false, ..edge_line(edge, ends.into()) })
    });
    // An unseen frame keeps the picture's size when a node gets a longer label.
    let [right, bottom] = [across + width / 2.0 + size, down + height / 2.0];
    let frame = Shape { rect: rect(-right, -bottom, 2.0 * right, 2.0 * bottom), ..Shape::default() };
    edges.chain([frame].into_iter().chain(nodes.iter().cloned()).map(Item::from)).collect()
}

/// The point of a node's border that is nearest to the middle of the ring, where its edges meet it.
fn innermost(node: Rect) -> Point {
    let (centre, radius) = (node.centre(), node.height / 2.0);
    let straight = (node.width / 2.0 - radius).max(0.0);
    let nearest = point(0.0_f32.clamp(centre.x - straight, centre.x + straight), centre.y);
    nearest.towards(Point::default(), radius)
}
