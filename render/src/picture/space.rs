//! An iteration space: numbered dots on a grid, with arrows between them, and a key.

use do10_passes::analysis::nests::Kind;
use itertools::Itertools;

use super::Picture;
use super::geometry::{Point, Rect, longest, point, rect};
use super::ink::Ink;
use super::item::{Item, Pen, Polyline, Shape};
use super::paragraph::{Align, Paragraph, SMALLEST, Span};
use crate::Text;
use crate::space::{Space, Spaces};

/// From one dot to the next, from the best.
pub(crate) const PITCHES: [f32; 6] = [68.0, 60.0, 54.0, 48.0, 43.0, 39.0];
const PATH: Pen = Pen { ink: Ink::Rule, width: 1.2, dashed: false };
const FRAME: Pen = Pen { ink: Ink::Muted, width: 0.8, dashed: false };

impl Picture {
    /// All the sides in a row, over the key and the remarks.
    pub(crate) fn spaces(spaces: &Spaces) -> Picture {
        const NARROWEST: f32 = 440.0;
        let sides = Picture::sides(&spaces.sides, PITCHES[2]);
        let width = sides.size.x.max(NARROWEST);
        let legend = Picture::legend(&spaces.sides, &spaces.remarks, width).at(point(0.0, sides.size.y + 16.0));
        let left = (width - sides.size.x) / 2.0;
        Picture::around([sides.at(point(left, 0.0)), legend].concat())
    }

    /// The key over the remarks.
    pub(crate) fn legend(sides: &[Space], remarks: &Text, width: f32) -> Picture {
        let mut key = Picture::key(sides, width);
        if !remarks.is_empty() {
            let words = vec![Paragraph::styled(remarks, 16.0, Ink::Muted)];
            key.items.push(Shape::text(point(0.0, key.size.y + 6.0), width, words).into());
        }
        Picture::around(key.items)
    }

    pub(crate) fn sides(sides: &[Space], pitch: f32) -> Picture {
        let drawn = |space: &Space| Picture::around(Layout::new(space, pitch).items());
        match sides {
            [only] if only.caption.is_empty() => drawn(only),
            // Rows of dots are better one under another.
            _ if sides.iter().all(|space| space.axes.len() == 1) => {
                let rows = sides.iter().map(|space| Picture::beside(vec![(space.caption.clone(), drawn(space))]));
                Picture::column(rows, 14.0)
            }
            _ => Picture::beside(sides.iter().map(|space| (space.caption.clone(), drawn(space))).collect()),
        }
    }

    /// What each mark in these sides means, in as many rows as the width needs.
    fn key(sides: &[Space], width: f32) -> Picture {
        const SAMPLE: f32 = 36.0;
        let line = || vec![point(0.0, 0.0), point(SAMPLE / 2.0, 0.0), point(SAMPLE, 0.0)];
        let mut entries: Vec<(Vec<Item>, &str)> = Vec::new();
        for kind in sides.iter().flat_map(Space::drawn_arrows).map(|arrow| arrow.kind).sorted().dedup() {
            entries.push((arrow(kind, line()), kind.name()));
        }
        entries.push((vec![Polyline { points: line(), pen: PATH, arrow: false }.into()], "order of execution"));
        let grouped = sides.iter().filter(|space| space.dots.iter().any(|dot| dot.group.is_some()));
        for is_tiled in grouped.map(|space| space.is_tiled).unique() {
            let name = if is_tiled { "a tile" } else { "jammed together" };
            entries.push((vec![frame(rect(0.0, -8.0, SAMPLE, 16.0)).into()], name));
        }

        let (mut items, mut at) = (Vec::new(), point(0.0, 0.0));
        for (mut sample, name) in entries {
            let label = Shape::label(SAMPLE + 6.0, 0.0, Span::prose(name, 15.0, Ink::Text));
            let length = label.rect.right();
            if at.x > 0.0 && at.x + length > width {
                at = point(0.0, at.y + 22.0);
            }
            sample.push(label.into());
            for item in &mut sample {
                item.shift(at);
            }
            items.extend(sample);
            at.x += length + 18.0;
        }
        Picture::around(items)
    }
}

/// Where the dots of one space go.
struct Layout<'s> {
    space: &'s Space,
    pitch: f32,
    radius: f32,
    /// For each axis, the value at each line of the grid.
    ticks: Vec<Vec<i64>>,
    centres: Vec<Point>,
}

impl<'s> Layout<'s> {
    fn new(space: &'s Space, pitch: f32) -> Layout<'s> {
        let values = |axis: usize| space.dots.iter().map(|dot| dot.at[axis]).sorted().dedup().collect_vec();
        let ticks = (0..space.axes.len()).map(values).collect_vec();
        // Long values need room above their columns.
        let widest = longest(ticks.last().into_iter().flatten().map(|value| tick(*value).width()));
        let (radius, pitch) = ((pitch * 0.24).clamp(10.0, 14.0), pitch.max(widest + 8.0));
        let centre = |at: &[i64]| {
            let mut places = at.iter().zip(&ticks).map(|(value, ticks)| ticks.partition_point(|tick| tick < value));
            let (x, y) = (places.next_back().unwrap_or(0), places.next_back().unwrap_or(0));
            point(x as f32 * pitch, y as f32 * pitch)
        };
        let centres = space.dots.iter().map(|dot| centre(&dot.at)).collect();
        Layout { space, pitch, radius, ticks, centres }
    }

    /// From the back.
    fn items(&self) -> Vec<Item> {
        let mut items = self.frames();
        if self.centres.len() > 1 {
            items.push(Polyline { points: self.centres.clone(), pen: PATH, arrow: false }.into());
        }
        for drawn in self.space.drawn_arrows() {
            items.extend(arrow(drawn.kind, self.route(drawn.from, drawn.to)));
        }
        for (nth, &centre) in self.centres.iter().enumerate() {
            let size = (self.radius * if nth < 99 { 1.1 } else { 0.9 }).round();
            let number = Paragraph::from(Span::prose(&(nth + 1).to_string(), size, Ink::Text)).aligned(Align::Centre);
            items.push(Shape { middle: true, paragraphs: vec![number], ..disc(centre, self.radius, Ink::Text) }.into());
        }
        items.extend(self.axes());
        items
    }

    /// A frame round each group. There are none if one would take in a dot of another, as a tile that is then skewed does.
    fn frames(&self) -> Vec<Item> {
        let groups = self.space.dots.iter().zip(&self.centres).filter_map(|(dot, at)| Some((dot.group?, *at)));
        let (reach, mut frames) = (self.pitch / 2.0 - 3.0, Vec::new());
        for (_, centres) in groups.into_group_map().into_iter().sorted_by_key(|(group, _)| *group) {
            let squares = centres.iter().map(|at| rect(at.x - reach, at.y - reach, 2.0 * reach, 2.0 * reach));
            frames.extend(squares.reduce(Rect::union));
        }
        if frames.iter().tuple_combinations().any(|(one, other): (&Rect, &Rect)| one.overlaps(*other)) {
            return Vec::new();
        }
        frames.into_iter().map(|area| frame(area).into()).collect()
    }

    /// Straight from edge to edge, or in a bow if it would touch another dot.
    fn route(&self, from: usize, to: usize) -> Vec<Point> {
        let (start, end) = (self.centres[from], self.centres[to]);
        let length = start.distance(end);
        let bowed = |height: f32| bow(start, end, height);
        let others = || self.centres.iter().filter(|&&centre| centre != start && centre != end);
        let room = |points: &[Point]| {
            let gaps = others().cartesian_product(points).map(|(centre, at)| centre.distance(*at));
            gaps.fold(self.radius + 3.0, f32::min)
        };
        let lowest = self.radius + 5.0 + (length / self.pitch - 2.0).clamp(0.0, 4.0) * self.pitch * 0.07;
        let heights = [0.0, lowest, -lowest, 0.5 * self.radius, -0.5 * self.radius];
        // Of those with the most room, the first is taken.
        let best = heights.into_iter().rev().max_by(|&a, &b| room(&bowed(a)).total_cmp(&room(&bowed(b))));
        let (gap, height) = (self.radius + 0.5, best.unwrap_or(0.0));
        let mut middle = bowed(height);
        middle.retain(|at| at.distance(start) > gap + 3.0 && at.distance(end) > gap + 8.0);
        match (middle.first(), middle.last()) {
            (Some(&second), Some(&last)) if height != 0.0 => {
                [vec![start.towards(second, gap)], middle, vec![end.towards(last, gap)]].concat()
            }
            _ => vec![start.towards(end, gap), end.towards(start, gap)],
        }
    }

    /// The values stand above the columns and left of the rows, each set beside its variable's name.
    fn axes(&self) -> Vec<Item> {
        let name = |axis: usize| Span::code(&self.space.axes[axis], 16.0, Ink::Accent).bold();
        let (across, edge) = (self.ticks.len() - 1, -(self.pitch / 2.0).max(self.radius + 12.0));
        let mut labels = Vec::new();
        for (column, &value) in self.ticks[across].iter().enumerate() {
            labels.push(Shape::label(column as f32 * self.pitch - tick(value).width() / 2.0, edge - 9.0, tick(value)));
        }
        let middle = |axis: usize| self.ticks[axis].len().saturating_sub(1) as f32 * self.pitch / 2.0;
        if across == 0 {
            labels.push(Shape::label(edge - name(0).width(), edge - 9.0, name(0)));
        } else {
            labels.push(Shape::label(middle(1) - name(1).width() / 2.0, edge - 27.0, name(1)));
            for (row, &value) in self.ticks[0].iter().enumerate() {
                labels.push(Shape::label(edge - 4.0 - tick(value).width(), row as f32 * self.pitch, tick(value)));
            }
            let widest = longest(self.ticks[0].iter().map(|value| tick(*value).width()));
            labels.push(Shape::label(edge - 14.0 - widest - name(0).width(), middle(0), name(0)));
        }
        labels.into_iter().map(Item::from).collect()
    }
}

/// Points along a curve whose middle lies `height` to one side of the straight line.
fn bow(start: Point, end: Point, height: f32) -> Vec<Point> {
    const PIECES: usize = 24;
    let (length, along) = (start.distance(end), point(end.x - start.x, end.y - start.y));
    let at = |piece: usize| {
        let share = piece as f32 / PIECES as f32;
        // This rises more steeply than a parabola, so it clears the dots next to its ends.
        let aside = height * (1.0 - (2.0 * share - 1.0).abs().powf(2.6)) / length;
        point(start.x + along.x * share + along.y * aside, start.y + along.y * share - along.x * aside)
    };
    (0..=PIECES).map(at).collect()
}

fn tick(value: i64) -> Span {
    Span::code(&value.to_string(), SMALLEST, Ink::Muted)
}

fn disc(centre: Point, radius: f32, ink: Ink) -> Shape {
    let area = rect(centre.x - radius, centre.y - radius, 2.0 * radius, 2.0 * radius);
    Shape { radius, outline: Some(Pen::new(ink, 1.0)), ..Shape::filled(area, Ink::Paper) }
}

fn frame(area: Rect) -> Shape {
    Shape { radius: 6.0, outline: Some(FRAME), ..Shape::filled(area, Ink::Panel) }
}

/// Flow is solid, anti is dashed, and output has a ring, so that they can be told apart without colour.
fn arrow(kind: Kind, points: Vec<Point>) -> Vec<Item> {
    let pen = match kind {
        Kind::Flow => Pen::new(Ink::Accent, 2.0),
        Kind::Anti => Pen { dashed: true, ..Pen::new(Ink::Warm, 1.8) },
        Kind::Output => Pen::new(Ink::Text, 1.2),
    };
    let ring = match points[..] {
        [start, end] => start.towards(end, (start.distance(end) - 8.0) / 2.0),
        _ => points[points.len() / 2],
    };
    let ring = (kind == Kind::Output).then(|| disc(ring, 3.2, pen.ink).into());
    [Polyline { points, pen, arrow: true }.into()].into_iter().chain(ring).collect()
}
