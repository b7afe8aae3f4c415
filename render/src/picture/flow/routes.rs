//! The way that each edge of a flow graph takes, once its blocks have their places.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{BETWEEN_EXITS, Course, Route, Side};
use crate::Graph;
use crate::picture::geometry::{Point, Rect, longest, point, rect};
use crate::picture::node::edge_label;

const FIRST_LANE: f32 = 20.0;
const BETWEEN_LANES: f32 = 11.0;
/// Lines that are closer than this look like one.
const TOUCHING: f32 = 5.0;
/// An edge that would lean further than this turns two corners instead.
const MOST_LEAN: f32 = 44.0;
/// The straight part at the end of an edge, which has its arrowhead.
const LAST_LEG: f32 = 13.0;

pub(crate) struct Router<'a> {
    pub graph: &'a Graph,
    pub courses: &'a [Course],
    pub column_of: &'a [usize],
    /// How far the middle of a node's first line is from its top, and of its last from its bottom.
    pub ports: &'a [f32],
    /// Each column is centred on zero to begin with.
    pub rects: Vec<Rect>,
}

/// Edges that come the same way to the same block, and so share a vertical line.
struct Lane {
    edges: Vec<usize>,
    /// The heights at which they join it, from the left and from the right.
    stubs: [Vec<f32>; 2],
    span: Rect,
}

/// The heights at which an edge leaves the side of one block, and arrives at the side of the next.
#[derive(Clone, Copy, Default)]
struct Heights {
    start: f32,
    end: f32,
}

impl Router<'_> {
    /// Also moves the columns apart.
    pub(crate) fn routes(&mut self) -> Vec<Route> {
        let heights = self.heights();
        let mut lane_x = vec![0.0; self.courses.len()];
        let (mut offsets, mut right) = (Vec::new(), 0.0);
        for column in 0..=self.column_of.iter().copied().max().unwrap_or(0) {
            if column > 0 {
                right = self.lay_lanes_across(column - 1, right, &heights, &mut lane_x);
            }
            let [left, reach] =
                [Side::Left, Side::Right].map(|side| self.lay_lanes(column, side, &heights, &mut lane_x));
            offsets.push(right + left);
            right += left + reach;
        }
        for (rect, &column) in self.rects.iter_mut().zip(self.column_of) {
            rect.x += offsets[column];
        }

        let route = |(index, course): (usize, &Course)| match *course {
            Course::Down => self.down(index),
            Course::Round(_) => {
                let x = lane_x[index] + offsets[self.column_of[self.graph.edges[index].from]];
                self.by_lane(index, x, heights[index])
            }
            Course::Across(_) => self.by_lane(index, lane_x[index], heights[index]),
        };
        self.courses.iter().enumerate().map(route).collect()
    }

    fn heights(&self) -> Vec<Heights> {
        // For each side of each block.
        let mut has_way_out = vec![[false; 2]; self.rects.len()];
        let mut has_way_in = vec![[false; 2]; self.rects.len()];
        for (edge, course) in self.graph.edges.iter().zip(self.courses) {
            if let Some([out, into]) = course.sides() {
                has_way_out[edge.from][out as usize] = true;
                has_way_in[edge.to][into as usize] = true;
            }
        }
        // In a block of one line, the way in and the way out part to make room for each other.
        let port = |node: usize, side: Side| {
            let has_both = has_way_out[node][side as usize] && has_way_in[node][side as usize];
            if has_both { self.ports[node].min(self.rects[node].height / 4.0) } else { self.ports[node] }
        };
        let mut exits = vec![[0.0; 2]; self.rects.len()];
        let mut heights = vec![Heights::default(); self.courses.len()];
        for (index, edge) in self.graph.edges.iter().enumerate() {
            let Some([out, into]) = self.courses[index].sides() else { continue };
            let earlier = &mut exits[edge.from][out as usize];
            heights[index].start = self.rects[edge.from].bottom() - port(edge.from, out) - *earlier;
            heights[index].end = self.rects[edge.to].y + port(edge.to, into);
            *earlier += BETWEEN_EXITS;
        }
        heights
    }

    fn lanes(&self, is_wanted: impl Fn(usize) -> bool, heights: &[Heights]) -> Vec<Lane> {
        let mut shared: BTreeMap<(usize, bool), Vec<usize>> = BTreeMap::new();
        for index in (0..self.courses.len()).filter(|&index| is_wanted(index)) {
            let edge = &self.graph.edges[index];
            shared.entry((edge.to, edge.to <= edge.from)).or_default().push(index);
        }
        let lane = |edges: Vec<usize>| {
            let mut stubs = [Vec::new(), Vec::new()];
            for &index in &edges {
                let [out, into] = self.courses[index].sides().expect("an edge in a lane has sides");
                stubs[out.other() as usize].push(heights[index].start);
                stubs[into.other() as usize].push(heights[index].end);
            }
            let (top, bottom) = stubs.iter().flatten().minmax().into_option().expect("a lane has an edge");
            Lane { span: rect(0.0, top - TOUCHING / 2.0, 1.0, bottom - top + TOUCHING), edges, stubs }
        };
        shared.into_values().map(lane).collect()
    }

    /// Gives the lanes on one side of a column their places, shorter ones innermost. Returns how far they reach.
    fn lay_lanes(&self, column: usize, side: Side, heights: &[Heights], lane_x: &mut [f32]) -> f32 {
        let is_here = |node: usize| self.column_of[node] == column;
        let reach = |node: usize| side.sign() * side.of(self.rects[node]);
        // How far out the column is taken, at each height.
        let mut taken: Vec<(Rect, f32)> = Vec::new();
        for node in (0..self.rects.len()).filter(|&node| is_here(node)) {
            taken.push((Rect { x: 0.0, ..self.rects[node] }, reach(node) + FIRST_LANE - BETWEEN_LANES));
        }
        for (index, edge) in self.graph.edges.iter().enumerate().filter(|(_, edge)| is_here(edge.from)) {
            let leaves_this_side = self.courses[index].sides().is_some_and(|[out, _]| out == side);
            if leaves_this_side && let Some(label) = edge_label(edge) {
                let beside = rect(0.0, heights[index].start - label.leading, 1.0, 2.0 * label.leading);
                taken.push((beside, reach(edge.from) + label.width()));
            }
        }

        let is_wanted =
            |index: usize| self.courses[index] == Course::Round(side) && is_here(self.graph.edges[index].from);
        for lane in self.lanes(is_wanted, heights).into_iter().sorted_by(|a, b| a.span.height.total_cmp(&b.span.height))
        {
            let x = beyond(&taken, lane.span);
            for &index in &lane.edges {
                lane_x[index] = side.sign() * x;
            }
            taken.push((lane.span, x));
        }
        longest(taken.iter().map(|(_, x)| *x))
    }

    /// Likewise for those between a column, which ends at `start`, and the next. Returns where that can start.
    fn lay_lanes_across(&self, column: usize, start: f32, heights: &[Heights], lane_x: &mut [f32]) -> f32 {
        let is_wanted = |index: usize| {
            let edge = &self.graph.edges[index];
            matches!(self.courses[index], Course::Across(_))
                && self.column_of[edge.from].min(self.column_of[edge.to]) == column
        };
        let mut order: Vec<Lane> = Vec::new();
        for lane in self.lanes(is_wanted, heights) {
            let cost = |at: usize| {
                let (left, right) = order.split_at(at);
                left.iter().map(|left| tangle(left, &lane)).chain(right.iter().map(|right| tangle(&lane, right))).sum()
            };
            let best = (0..=order.len()).min_by_key(|&at| -> usize { cost(at) }).unwrap_or(0);
            order.insert(best, lane);
        }
        let mut taken = Vec::new();
        for lane in order {
            let x = beyond(&taken, lane.span);
            for &index in &lane.edges {
                lane_x[index] = start + x;
            }
            taken.push((lane.span, x));
        }
        start + longest(taken.iter().map(|(_, x)| *x)) + BETWEEN_LANES
    }

    fn down(&self, index: usize) -> Route {
        let edges = &self.graph.edges;
        let edge = &edges[index];
        // Edges between the same two blocks share the width evenly.
        let is_parallel = |other: &&crate::Edge| other.from == edge.from && other.to == edge.to;
        let before = edges[..index].iter().rev().take_while(is_parallel).count();
        let count = before + edges[index..].iter().take_while(is_parallel).count();
        let share = (before + 1) as f32 / (count + 1) as f32;

        let (from, to) = (self.rects[edge.from], self.rects[edge.to]);
        let (left, right) = (from.x.max(to.x), from.right().min(to.right()));
        let (top, bottom) = (from.bottom(), to.y);
        let points = if right - left >= BETWEEN_LANES {
            let x = left + (right - left) * share;
            vec![point(x, top), point(x, bottom)]
        } else {
            let side = if to.x < from.x { Side::Left } else { Side::Right };
            let inside = |rect: Rect, side: Side| side.of(rect) - side.sign() * rect.width * share / 2.0;
            let (start, end) = (inside(from, side), inside(to, side.other()));
            if (end - start).abs() <= MOST_LEAN && bottom - top <= MOST_LEAN {
                vec![point(start, top), point(end, bottom)]
            } else {
                let turn = bottom - LAST_LEG;
                vec![point(start, top), point(start, turn), point(end, turn), point(end, bottom)]
            }
        };
        let leans_right = points[points.len() - 1].x > points[0].x;
        let width = edge_label(edge).map_or(0.0, |label| label.width());
        let label = point(if leans_right { points[0].x - width - 7.0 } else { points[0].x + 7.0 }, top + 9.0);
        Route { points, label }
    }

    fn by_lane(&self, index: usize, x: f32, Heights { start, end }: Heights) -> Route {
        let edge = &self.graph.edges[index];
        let [out, into] = self.courses[index].sides().expect("an edge in a lane has sides");
        let from = self.rects[edge.from];
        let first: Point = point(out.of(from), start);
        let last = point(into.of(self.rects[edge.to]), end);
        let width = edge_label(edge).map_or(0.0, |label| label.width());
        let is_crowded = from.bottom() - start < self.ports[edge.from] && from.height < 2.0 * BETWEEN_EXITS;
        let label = point(
            if out == Side::Left { first.x - width - 5.0 } else { first.x + 4.0 },
            start + if end < start || is_crowded { 10.0 } else { -8.0 },
        );
        let is_level = (start - end).abs() < TOUCHING && out != into;
        let points = if is_level { vec![first, last] } else { vec![first, point(x, start), point(x, end), last] };
        Route { points, label }
    }
}

/// The place for a lane that is clear of all that is taken at its heights.
fn beyond(taken: &[(Rect, f32)], span: Rect) -> f32 {
    longest(taken.iter().filter(|(other, _)| other.overlaps(span)).map(|(_, x)| *x)) + BETWEEN_LANES
}

/// How badly two lanes cross, if they are in this order.
fn tangle(left: &Lane, right: &Lane) -> usize {
    /// Two edges that run together are far worse than two that cross.
    const MERGING: usize = 10;
    let (rightward, leftward) = (&left.stubs[Side::Right as usize], &right.stubs[Side::Left as usize]);
    let through =
        |stubs: &[f32], lane: &Lane| stubs.iter().filter(|&&y| lane.span.y < y && y < lane.span.bottom()).count();
    let merged = rightward.iter().cartesian_product(leftward).filter(|(a, b)| (*a - *b).abs() < TOUCHING).count();
    through(rightward, right) + through(leftward, left) + MERGING * merged
}
