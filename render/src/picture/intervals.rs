//! Live intervals as bars beside the listing.

use super::geometry::{longest, point, rect};
use super::ink::Ink;
use super::item::{Item, Shape};
use super::node::Gutter;
use super::paragraph::{Align, Paragraph, Span};
use crate::Line;

/// The stretch of a listing over which a variable is live.
#[derive(Clone, Debug, PartialEq)]
pub struct Interval {
    pub name: String,
    /// Indices of lines.
    pub first: usize,
    pub last: usize,
    /// Its register, or where it is spilt.
    pub home: Option<String>,
}

pub(crate) fn intervals(lines: &[Line], intervals: &[Interval], size: f32) -> Vec<Item> {
    const BAR: f32 = 8.0;
    let gutter = Gutter::of_lines(lines);
    let listing: Vec<Paragraph> =
        lines.iter().flat_map(|line| gutter.statement(line, size, Ink::Text, usize::MAX)).collect();
    let leading = Paragraph::new(size, []).leading;
    let listing_width = longest(listing.iter().map(Paragraph::width)) + size;

    let mut bars = Vec::new();
    let mut x = listing_width;
    for interval in intervals {
        let name = Span::code(&interval.name, size, Ink::Text).bold();
        let home = interval.home.iter().map(|home| Span::code(home, size, Ink::Accent));
        let heading: Vec<_> =
            [name].into_iter().chain(home).map(|span| Paragraph::from(span).aligned(Align::Centre)).collect();
        let width = longest(heading.iter().map(Paragraph::width)) + size * 0.7;
        let rows = if intervals.iter().any(|interval| interval.home.is_some()) { 2.0 } else { 1.0 };
        bars.push(Shape::text(point(x, -rows * leading - 4.0), width, heading));
        let (top, length) = (interval.first as f32 * leading, interval.last.abs_diff(interval.first) as f32 * leading);
        let bar = rect(x + (width - BAR) / 2.0, top + (leading - BAR) / 2.0, BAR, length + BAR);
        bars.push(Shape { radius: BAR / 2.0, ..Shape::filled(bar, Ink::Accent) });
        x += width;
    }
    let stripes = (0..lines.len())
        .step_by(2)
        .map(|n| Shape::filled(rect(-4.0, n as f32 * leading, x + 4.0, leading), Ink::Panel));
    stripes.chain([Shape::text(point(0.0, 0.0), listing_width, listing)]).chain(bars).map(Item::from).collect()
}
