//! Points and rectangles, in typographic points, with y growing downwards.

use std::fmt::{self, Display};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point {
    pub x: f32,
    pub y: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

/// A piece of an outline.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Segment {
    Move(Point),
    Line(Point),
    /// A cubic Bézier curve: two control points, then the end.
    Curve([Point; 3]),
    Close,
}

pub(crate) fn point(x: f32, y: f32) -> Point {
    Point { x, y }
}

pub(crate) fn rect(x: f32, y: f32, width: f32, height: f32) -> Rect {
    Rect { x, y, width, height }
}

/// The greatest of some lengths, or zero.
pub(crate) fn longest(lengths: impl IntoIterator<Item = f32>) -> f32 {
    lengths.into_iter().fold(0.0, f32::max)
}

/// A coordinate as it is written in a file.
pub(crate) fn rounded(length: f32) -> impl Display {
    // Whole numbers print several times as fast as reals.
    let tenths = (length * 10.0).round() as i32;
    let sign = if tenths < 0 { "-" } else { "" };
    fmt::from_fn(move |f| match (tenths.unsigned_abs() / 10, tenths.unsigned_abs() % 10) {
        (whole, 0) => write!(f, "{sign}{whole}"),
        (whole, tenth) => write!(f, "{sign}{whole}.{tenth}"),
    })
}

impl Point {
    pub(crate) fn distance(self, other: Point) -> f32 {
        let (dx, dy) = (other.x - self.x, other.y - self.y);
        (dx * dx + dy * dy).sqrt()
    }

    /// The point that lies `length` from this one on the way to `other`.
    pub(crate) fn towards(self, other: Point, length: f32) -> Point {
        let share = length / self.distance(other).max(f32::EPSILON);
        point(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)
    }
}

impl Rect {
    pub(crate) fn right(self) -> f32 {
        self.x + self.width
    }

    pub(crate) fn bottom(self) -> f32 {
        self.y + self.height
    }

    pub(crate) fn centre(self) -> Point {
        point(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub(crate) fn shrunk(self, by: Point) -> Rect {
        rect(self.x + by.x, self.y + by.y, self.width - 2.0 * by.x, self.height - 2.0 * by.y)
    }

    pub(crate) fn union(self, other: Rect) -> Rect {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        rect(x, y, self.right().max(other.right()) - x, self.bottom().max(other.bottom()) - y)
    }

    pub(crate) fn overlaps(self, other: Rect) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    /// What is left when a strip is taken off the left.
    pub(crate) fn less_left(self, width: f32) -> Rect {
        rect(self.x + width, self.y, self.width - width, self.height)
    }

    /// What is left when a strip is taken off the top.
    pub(crate) fn less_top(self, height: f32) -> Rect {
        rect(self.x, self.y + height, self.width, self.height - height)
    }
}

/// A line through the points, with its corners rounded.
pub(crate) fn rounded_path(points: &[Point], radius: f32) -> Vec<Segment> {
    /// How far from the corner a quarter circle's control points lie, as a share of its radius.
    const CONTROL: f32 = 0.4477;
    let mut path = vec![Segment::Move(points[0])];
    for &[from, corner, to] in points.array_windows() {
        let radius = radius.min(corner.distance(from) / 2.0).min(corner.distance(to) / 2.0);
        let controls = [from, to].map(|end| corner.towards(end, radius * CONTROL));
        path.push(Segment::Line(corner.towards(from, radius)));
        path.push(Segment::Curve([controls[0], controls[1], corner.towards(to, radius)]));
    }
    path.push(Segment::Line(points[points.len() - 1]));
    path
}
