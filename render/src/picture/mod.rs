//! Graphs and charts as SVG, PNG, PDF and TikZ, with no other program installed.
//!
//! A [`Picture`] is a list of items: shapes, lines and tables. Slides are made of the same items and use the same
//! writers.

mod fitted;
mod flow;
pub(crate) mod font;
pub(crate) mod geometry;
pub(crate) mod ink;
pub(crate) mod intervals;
pub(crate) mod item;
mod layered;
pub(crate) mod node;
mod page;
#[cfg(feature = "binary-formats")]
pub mod paper;
pub(crate) mod paragraph;
#[cfg(feature = "binary-formats")]
pub(crate) mod pdf;
#[cfg(feature = "binary-formats")]
mod png;
pub(crate) mod primitive;
mod ring;
mod slots;
pub(crate) mod space;
mod statements;
pub(crate) mod svg;
pub(crate) mod tikz;

pub(crate) use fitted::Fitted;
use geometry::{Point, Rect, point, rect};
use ink::{Ink, Theme};
pub use intervals::Interval;
use item::{Item, Shape};
pub(crate) use layered::Growth;
use node::{Gutter, LONGEST_LINE, node_shape};
pub use page::Piece;
use paragraph::{SMALLEST, Span};
use primitive::{Primitive, primitives};

use crate::{Graph, Line, NodeShape};

/// The most nodes and edges that a picture may have.
const MOST_PARTS: usize = 5000;
const MARGIN: f32 = 18.0;
/// Between the rows of a flow graph that has all the room it wants.
const ROOMY: f32 = 26.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    pub(crate) size: Point,
    /// They lie between the origin and `size`.
    pub(crate) items: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooLarge {
    #[error("the graph has {0} nodes and edges, and a picture can hold {MOST_PARTS}; DOT has no limit")]
    Parts(usize),
    #[error("the graph is too tangled to draw; DOT has no limit")]
    Tangled,
    #[error("the picture is too large for PNG; SVG and PDF can hold it")]
    Pixels,
}

impl TooLarge {
    pub(crate) fn check(parts: usize) -> Result<(), TooLarge> {
        if parts > MOST_PARTS { Err(TooLarge::Parts(parts)) } else { Ok(()) }
    }
}

impl Picture {
    pub fn graph(graph: &Graph) -> Result<Picture, TooLarge> {
        Picture::graphs([graph], SMALLEST, Growth::Down).map(|[picture]| picture)
    }

    /// A graph before and after a pass. If the edges are the same, each node has the same place in both.
    pub fn pair([before, after]: &[Graph; 2]) -> Result<[Picture; 2], TooLarge> {
        Picture::graphs([before, after], SMALLEST, Growth::Down)
    }

    /// A bar for each interval, beside the listing.
    pub(crate) fn intervals(lines: &[Line], intervals: &[Interval]) -> Picture {
        Picture::around(intervals::intervals(lines, intervals, SMALLEST))
    }

    /// Pictures in a row, each under its caption.
    pub fn beside(pictures: Vec<(String, Picture)>) -> Picture {
        const GAP: f32 = 48.0;
        let mut items = Vec::new();
        let mut x = 0.0;
        for (caption, picture) in pictures {
            let caption = Span::prose(&caption, 18.0, Ink::Text).bold();
            let width = picture.size.x.max(caption.width());
            items.push(Shape::label(x + (width - caption.width()) / 2.0, -26.0, caption).into());
            let at = point(x + (width - picture.size.x) / 2.0, 0.0);
            items.extend(picture.at(at));
            x += width + GAP;
        }
        Picture::around(items)
    }

    /// As [`Picture::beside`], but in as many rows as keep it about as wide as a page. One alone needs no caption.
    pub(crate) fn in_rows(pictures: Vec<(String, Picture)>) -> Picture {
        Picture::in_rows_within(pictures, 900.0)
    }

    /// Several routines' pictures under their names, in rows about as wide as a screen.
    pub(crate) fn together(pictures: Vec<(String, Picture)>) -> Picture {
        Picture::in_rows_within(pictures, 1800.0)
    }

    fn in_rows_within(mut pictures: Vec<(String, Picture)>, widest: f32) -> Picture {
        const GAP: f32 = 36.0;
        if pictures.len() == 1 {
            return pictures.remove(0).1;
        }
        let mut rows: Vec<Vec<(String, Picture)>> = Vec::new();
        for (caption, picture) in pictures {
            let width =
                |row: &[(String, Picture)]| row.iter().map(|(_, picture)| picture.size.x + 3.0 * GAP).sum::<f32>();
            match rows.last_mut().filter(|row| width(row) + picture.size.x <= widest) {
                Some(row) => row.push((caption, picture)),
                None => rows.push(vec![(caption, picture)]),
            }
        }
        Picture::column(rows.into_iter().map(Picture::beside), GAP)
    }

    /// Pictures one under another.
    fn column(rows: impl Iterator<Item = Picture>, gap: f32) -> Picture {
        let (mut items, mut y) = (Vec::new(), 0.0);
        for row in rows {
            let corner = point(0.0, y);
            y += row.size.y + gap;
            items.extend(row.at(corner));
        }
        Picture::around(items)
    }

    pub fn svg(&self) -> String {
        let (size, primitives) = self.on_paper();
        svg::Svg { size, primitives: &primitives, theme: Theme::Light, hotspots: false }.to_string()
    }

    /// A `tikzpicture` and its colours, to paste into a document that loads `tikz` and the T1 encoding.
    pub fn tikz(&self) -> String {
        // Labels of 14 points come out at 10, like the text around them.
        format!("{}\\scalebox{{0.7}}{{{}}}\n", tikz::colours(Theme::Light), self.tikzpicture())
    }

    fn tikzpicture(&self) -> String {
        let bounds = rect(0.0, 0.0, self.size.x, self.size.y);
        tikz::Tikz { bounds, primitives: &primitives(&self.items) }.to_string()
    }

    /// `size` is that of the code, and `growth` is for a graph that is not a flow graph.
    pub(crate) fn graphs<const N: usize>(
        graphs: [&Graph; N],
        size: f32,
        growth: Growth,
    ) -> Result<[Picture; N], TooLarge> {
        TooLarge::check(graphs.iter().map(|graph| graph.parts()).max().unwrap_or(0))?;
        let gutter = Gutter::of_nodes(graphs.iter().flat_map(|graph| &graph.nodes));
        let shape = |node| node_shape(node, gutter, size, LONGEST_LINE);
        let shapes = graphs.map(|graph| graph.nodes.iter().map(shape).collect::<Vec<_>>());
        let alike = have_same_edges(&graphs);

        let mut drawings = [const { Vec::new() }; N];
        for (n, graph) in graphs.into_iter().enumerate() {
            let sharers = if alike { &shapes[..] } else { &shapes[n..=n] };
            let room = room(&sharers.iter().map(Vec::as_slice).collect::<Vec<_>>());
            drawings[n] = if graph.is_flow() {
                flow::Layout::tall(graph, &shapes[n], &room, ROOMY).items(graph, shapes[n].clone())
            } else if graph.is_made_of(NodeShape::Disc) {
                ring::ring(graph, shapes[n].clone(), size, growth)
            } else if graph.is_made_of(NodeShape::Slot) {
                slots::slots(graph, size)
            } else if graph.is_made_of(NodeShape::Statement) {
                statements::statements(graph, size)
            } else {
                layered::layered(graph, shapes[n].clone(), growth)?
            };
        }
        let common = alike.then(|| bounds(drawings.iter().flatten()));
        Ok(drawings.map(|items| Picture::cut(common.unwrap_or_else(|| bounds(&items)), items)))
    }

    /// The smallest picture that holds the items.
    pub(crate) fn around(items: Vec<Item>) -> Picture {
        Picture::cut(bounds(&items), items)
    }

    fn cut(frame: Rect, items: Vec<Item>) -> Picture {
        let size = point(frame.width, frame.height);
        Picture { size, items: Picture { size, items }.at(point(-frame.x, -frame.y)) }
    }

    /// Its items, with its top left corner moved to a point.
    pub(crate) fn at(mut self, corner: Point) -> Vec<Item> {
        for item in &mut self.items {
            item.shift(corner);
        }
        self.items
    }

    /// The picture on a white card, which keeps it legible on a dark page.
    fn on_paper(&self) -> (Point, Vec<Primitive>) {
        let size = point((self.size.x + 2.0 * MARGIN).ceil(), (self.size.y + 2.0 * MARGIN).ceil());
        let card = Shape { radius: 8.0, ..Shape::filled(rect(0.0, 0.0, size.x, size.y), Ink::Paper) };
        (size, primitives([&card.into()].into_iter().chain(&self.clone().at(point(MARGIN, MARGIN)))))
    }
}

#[cfg(feature = "binary-formats")]
impl Picture {
    pub fn png(&self) -> Result<Vec<u8>, TooLarge> {
        let (size, primitives) = self.on_paper();
        png::png(size, &primitives)
    }

    pub fn pdf(&self) -> Vec<u8> {
        let (size, primitives) = self.on_paper();
        pdf::pdf("", size, &[pdf::Page { primitives, ..pdf::Page::default() }], Theme::Light)
    }

    /// A warning, if PNG and PDF cannot show some of its characters.
    pub fn undrawn(&self) -> Option<String> {
        primitive::undrawn(&primitives(&self.items), |span, c| span.font.glyph(c).is_some())
    }
}

fn have_same_edges(graphs: &[&Graph]) -> bool {
    let ends =
        |graph: &Graph| (graph.nodes.len(), graph.edges.iter().map(|edge| (edge.from, edge.to)).collect::<Vec<_>>());
    graphs.iter().all(|graph| ends(graph) == ends(graphs[0]))
}

/// For each node, a size that holds its shape in each of some graphs.
fn room(graphs: &[&[Shape]]) -> Vec<Point> {
    let largest = |node: usize| graphs.iter().map(|shapes| shapes[node].rect).fold(Rect::default(), Rect::union);
    (0..graphs[0].len()).map(largest).map(|room| point(room.width, room.height)).collect()
}

fn bounds<'a>(items: impl IntoIterator<Item = &'a Item>) -> Rect {
    items.into_iter().map(Item::bounds).reduce(Rect::union).unwrap_or_default()
}
