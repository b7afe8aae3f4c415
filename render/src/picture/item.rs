//! What pictures and slides are made of. PowerPoint gets these as they are, so that they can be edited; the other
//! formats get them as [primitives](super::primitive).

use super::geometry::{Point, Rect, longest, point, rect};
use super::ink::Ink;
use super::paragraph::Paragraph;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Item {
    Shape(Shape),
    Line(Polyline),
    Grid(Grid),
}

/// A rectangle, with or without colours and text.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Shape {
    pub rect: Rect,
    pub radius: f32,
    pub fill: Option<Ink>,
    pub outline: Option<Pen>,
    /// The room between the edge and the text.
    pub inset: Point,
    /// The text is centred from top to bottom.
    pub middle: bool,
    pub paragraphs: Vec<Paragraph>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pen {
    pub ink: Ink,
    pub width: f32,
    pub dashed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Polyline {
    /// Two or more.
    pub points: Vec<Point>,
    pub pen: Pen,
    pub arrow: bool,
}

/// A table.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Grid {
    pub origin: Point,
    pub widths: Vec<f32>,
    /// The room between a cell's edge and its text.
    pub inset: Point,
    pub rows: Vec<GridRow>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GridRow {
    /// A paragraph's band fills its whole cell.
    pub cells: Vec<Paragraph>,
    /// The line under it.
    pub rule: Option<Pen>,
}

impl Item {
    pub(crate) fn bounds(&self) -> Rect {
        match self {
            Item::Shape(shape) => shape.rect,
            Item::Line(line) => line.bounds(),
            Item::Grid(grid) => rect(grid.origin.x, grid.origin.y, grid.widths.iter().sum(), grid.height()),
        }
    }

    pub(crate) fn paragraphs(&self) -> Vec<&Paragraph> {
        match self {
            Item::Shape(shape) => shape.paragraphs.iter().collect(),
            Item::Line(_) => Vec::new(),
            Item::Grid(grid) => grid.rows.iter().flat_map(|row| &row.cells).collect(),
        }
    }

    pub(crate) fn shift(&mut self, by: Point) {
        let shift = |at: &mut Point| *at = point(at.x + by.x, at.y + by.y);
        match self {
            Item::Shape(Shape { rect, .. }) => (rect.x, rect.y) = (rect.x + by.x, rect.y + by.y),
            Item::Line(line) => line.points.iter_mut().for_each(shift),
            Item::Grid(grid) => shift(&mut grid.origin),
        }
    }
}

impl Shape {
    /// Text alone, as tall as it needs to be.
    pub(crate) fn text(at: Point, width: f32, paragraphs: Vec<Paragraph>) -> Shape {
        let height = paragraphs.iter().map(|paragraph| paragraph.height(width)).sum();
        Shape { rect: rect(at.x, at.y, width, height), paragraphs, ..Shape::default() }
    }

    /// A few words on one line, with their middle at the height `y`.
    pub(crate) fn label(x: f32, y: f32, words: impl Into<Paragraph>) -> Shape {
        let words = words.into();
        // Another program's measure of the words may be a little wider than ours.
        Shape::text(point(x, y - words.leading / 2.0), words.width() + 2.0, vec![words])
    }

    pub(crate) fn filled(rect: Rect, ink: Ink) -> Shape {
        Shape { rect, fill: Some(ink), ..Shape::default() }
    }

    pub(crate) fn text_height(&self) -> f32 {
        self.paragraphs.iter().map(|paragraph| paragraph.height(self.rect.shrunk(self.inset).width)).sum()
    }
}

impl Pen {
    pub(crate) fn new(ink: Ink, width: f32) -> Pen {
        Pen { ink, width, dashed: false }
    }
}

impl Polyline {
    pub(crate) fn bounds(&self) -> Rect {
        self.points.iter().map(|at| rect(at.x, at.y, 0.0, 0.0)).reduce(Rect::union).unwrap_or_default()
    }
}

impl Grid {
    pub(crate) fn row_height(&self, row: &GridRow) -> f32 {
        let heights = row.cells.iter().zip(&self.widths).map(|(cell, width)| cell.height(width - 2.0 * self.inset.x));
        longest(heights) + 2.0 * self.inset.y
    }

    pub(crate) fn height(&self) -> f32 {
        self.rows.iter().map(|row| self.row_height(row)).sum()
    }
}

impl From<Shape> for Item {
    fn from(shape: Shape) -> Item {
        Item::Shape(shape)
    }
}

impl From<Polyline> for Item {
    fn from(line: Polyline) -> Item {
        Item::Line(line)
    }
}

impl From<Grid> for Item {
    fn from(grid: Grid) -> Item {
        Item::Grid(grid)
    }
}
