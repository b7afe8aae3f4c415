//! Shares a flow graph out among columns, so that it fits a slide that is wider than it is high.
//!
//! The listing is cut in a few places, and each piece goes in one of three columns. So a graph can run on in the next
//! column, or have a long loop set beside it. An edge may only join neighbouring columns.

use itertools::Itertools;

use super::Side;
use super::bands::{Band, Plan};
use crate::picture::geometry::Point;
use crate::{Edge, Graph};

pub(crate) const MOST_COLUMNS: usize = 3;
/// About what the lanes beside a column take.
const LANES: f32 = 24.0;
/// What makes a picture hard to read, in points of width that it is worth to be rid of each.
const CROSSING_COST: f32 = 150.0;
const BROKEN_LOOP_COST: f32 = 130.0;
const CUT_COST: f32 = 60.0;
const LEFTWARD_COST: f32 = 300.0;
/// Many cuts are worth it only for a clean picture, and this bound keeps the search short.
pub(crate) const MOST_COST_OF_MANY_CUTS: f32 = 1200.0;

/// The column of each band, for each way to make `cuts` cuts that may fit `limit`, with what it costs the reader, which
/// is no more than `dearest`.
pub(crate) fn divisions(
    graph: &Graph,
    plan: &Plan,
    sizes: &[Point],
    limit: Point,
    cuts: usize,
    dearest: f32,
) -> Vec<(f32, Vec<usize>)> {
    let mut closing = vec![Vec::new(); sizes.len()];
    for edge in &graph.edges {
        closing[plan.band_of[edge.from.max(edge.to)]].push(edge);
    }
    let mut search = Search { plan, sizes, limit, dearest, closing, chosen: Vec::new(), found: Vec::new() };
    for column in 0..MOST_COLUMNS {
        search.place(column, [Point::default(); MOST_COLUMNS], cuts, 0.0);
    }
    search.found
}

struct Search<'a> {
    plan: &'a Plan,
    /// Of each band, with the gap above it.
    sizes: &'a [Point],
    limit: Point,
    dearest: f32,
    /// For each band, the edges whose later end is in it.
    closing: Vec<Vec<&'a Edge>>,
    chosen: Vec<usize>,
    found: Vec<(f32, Vec<usize>)>,
}

impl Search<'_> {
    /// Puts the next band in a column, and tries each way to go on.
    fn place(&mut self, column: usize, mut filled: [Point; MOST_COLUMNS], cuts: usize, cost: f32) {
        let band = self.chosen.len();
        filled[column].x = filled[column].x.max(self.sizes[band].x + LANES);
        filled[column].y += self.sizes[band].y;
        let width: f32 = filled.iter().map(|column| column.x).sum();
        if filled[column].y > self.limit.y || width > self.limit.x {
            return;
        }

        self.chosen.push(column);
        if let Some(crossings) = self.crossings(band).filter(|crossings| cost + crossings <= self.dearest) {
            let cost = cost + crossings;
            match self.plan.bands.get(band + 1) {
                None if cuts == 0 && filled.iter().is_sorted_by_key(|column| column.y == 0.0) => {
                    self.found.push((cost + width + self.unevenness(filled), self.chosen.clone()));
                }
                None => {}
                // A fork stays under its branch.
                Some(Band::Fork(_)) => self.place(column, filled, cuts, cost),
                Some(Band::Node(_)) => {
                    self.place(column, filled, cuts, cost);
                    for other in (0..MOST_COLUMNS).filter(|&other| cuts > 0 && other != column) {
                        let is_leftward = other < column && filled[other].y == 0.0;
                        let more = CUT_COST + if is_leftward { LEFTWARD_COST } else { 0.0 };
                        self.place(other, filled, cuts - 1, cost + more);
                    }
                }
            }
        }
        self.chosen.pop();
    }

    /// The cost of the edges that end with this band and go from one column to another, if all can be drawn.
    fn crossings(&self, band: usize) -> Option<f32> {
        let mut cost = 0.0;
        for edge in &self.closing[band] {
            let [from, to] = [edge.from, edge.to].map(|node| self.chosen[self.plan.band_of[node]]);
            if from == to {
                continue;
            }
            let side = if from < to { Side::Right } else { Side::Left };
            if from.abs_diff(to) > 1 || !self.plan.is_open(edge.from, side) || !self.plan.is_open(edge.to, side.other())
            {
                return None;
            }
            cost += CROSSING_COST + if edge.back { BROKEN_LOOP_COST } else { 0.0 };
        }
        Some(cost)
    }

    /// Of two divisions that are otherwise alike, that with the more even columns looks better.
    fn unevenness(&self, filled: [Point; MOST_COLUMNS]) -> f32 {
        let heights = filled.iter().map(|column| column.y).filter(|&height| height > 0.0);
        heights.minmax().into_option().map_or(0.0, |(shortest, tallest)| (tallest - shortest) / 8.0)
    }
}
