//! The parts of a view, set as panels: a heading over a table, a listing, a graph or a few words.

use std::cell::RefCell;

use itertools::Itertools;

use super::listing::Listing;
use super::pour::pour;
use super::state::boxes;
use super::table::{MOST_LINES, merged, table_grid};
use super::{GAP, SIZES, blocks, fits, graph, place};
use crate::picture::geometry::{Rect, point};
use crate::picture::ink::Ink;
use crate::picture::intervals::intervals;
use crate::picture::item::{Grid, GridRow, Item, Shape};
use crate::picture::paragraph::{Paragraph, SMALLEST};
use crate::picture::{Fitted, Growth, Picture};
use crate::slides::outline::Block;
use crate::views::Sheet;
use crate::{Cell, Graph, NodeShape, Part, Table, Text};

const BETWEEN_PANELS: f32 = 16.0;

#[derive(Clone, Debug)]
pub(crate) struct Panel {
    heading: Text,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    /// The columns are made wide enough for `peers` too, so that they stay put from round to round.
    Table {
        table: Table,
        peers: Vec<Vec<Cell>>,
    },
    Listing(Listing),
    /// A picture in each of the sizes of type, with the listing in it.
    Bars(Vec<Picture>),
    /// A tree or a DAG, with the layouts that have been tried.
    Diagram(Graph, RefCell<Vec<Tried>>),
    /// A picture, with other panels in a column to its right.
    Row(Box<Panel>, Vec<Panel>),
    State(Vec<(&'static str, Cell)>),
    Words(Vec<Text>, Ink),
    Blocks(Vec<Block>),
}

/// A diagram in one size of type and one way of growing. It has no picture if it was too large to draw.
#[derive(Clone, Debug)]
struct Tried {
    size: f32,
    growth: Growth,
    picture: Option<Picture>,
}

/// The panels one under another, if they fit.
pub(crate) fn stacked(panels: &[Panel], size: f32, area: Rect) -> Option<Picture> {
    let mut items = Vec::new();
    let mut room = area;
    for (n, panel) in panels.iter().enumerate() {
        let (heading, below) = panel.heading(room);
        let is_diagram = matches!(panel.content, Content::Diagram(..));
        // A picture takes all the room that it is given, so it must leave some for what follows.
        let mut later = 0.0;
        if is_diagram {
            for next in &panels[n + 1..] {
                later += next.whole(size, below)?.size.y + BETWEEN_PANELS;
            }
        }
        let content = panel.whole(size, Rect { height: below.height - later, ..below })?;
        room = below.less_top(content.size.y + BETWEEN_PANELS);
        let x = below.x + if is_diagram { (below.width - content.size.x) / 2.0 } else { 0.0 };
        items.extend(heading.into_iter().chain(content.at(point(x, below.y))));
    }
    Some(Picture::around(items))
}

impl Panel {
    /// Each part under the heading that precedes it.
    pub(crate) fn parts(parts: &[Part]) -> Vec<Panel> {
        let tables = parts
            .iter()
            .filter_map(|part| if let Part::Table(table) = part { Some(table) } else { None })
            .collect_vec();
        let mut panels = Vec::new();
        let mut heading = Text::new();
        for part in parts {
            let content = match part {
                Part::Title(words) | Part::Heading(words) => {
                    heading = words.clone();
                    continue;
                }
                Part::Comparison { .. } => continue,
                Part::Prose(words) => Content::Words(vec![words.clone()], Ink::Muted),
                Part::Points(points) => Content::Words(points.clone(), Ink::Muted),
                Part::Listing(lines) => Content::Listing(Listing::of(lines.iter().cloned())),
                Part::Table(table) => {
                    let peers = tables
                        .iter()
                        .filter(|other| other.columns == table.columns)
                        .flat_map(|other| other.rows.clone());
                    Content::Table { table: merged(table), peers: peers.collect() }
                }
            };
            panels.push(Panel { heading: std::mem::take(&mut heading), content });
        }
        panels
    }

    /// A sheet's picture, unless that is the flow graph, which stands beside it anyway.
    pub(crate) fn drawing(sheet: &Sheet) -> Option<Panel> {
        if let Some((lines, bars)) = &sheet.intervals {
            let sizes = SIZES.map(|size| Picture::around(intervals(lines, bars, size))).into();
            return Some(Panel { heading: Text::new(), content: Content::Bars(sizes) });
        }
        let tree = sheet.graph.as_ref().filter(|graph| !graph.is_flow() && graph.nodes.len() > 1)?;
        Panel::graph(graph::without_strays(tree))
    }

    /// A tree of blocks by their names alone.
    pub(crate) fn bare_tree(sheet: &Sheet) -> Option<Panel> {
        let is_of_blocks = sheet.rows.columns.iter().any(|column| column.key == "idom");
        Panel::graph(sheet.graph.as_ref().filter(|_| is_of_blocks)?.unannotated())
    }

    pub(crate) fn graph(graph: Graph) -> Option<Panel> {
        /// Laying out a larger graph takes long, and it could not fit.
        const MOST_NODES: usize = 36;
        let is_small = graph.nodes.len() <= MOST_NODES;
        is_small.then(|| Panel { heading: Text::new(), content: Content::Diagram(graph, RefCell::default()) })
    }

    /// This picture, with those panels beside it.
    pub(crate) fn with_beside(self, panels: Vec<Panel>) -> Panel {
        Panel { heading: Text::new(), content: Content::Row(Box::new(self), panels) }
    }

    pub(crate) fn listing(listing: Listing) -> Panel {
        Panel { heading: Text::new(), content: Content::Listing(listing) }
    }

    pub(crate) fn blocks(blocks: Vec<Block>) -> Panel {
        Panel { heading: Text::new(), content: Content::Blocks(blocks) }
    }

    pub(crate) fn state(state: Vec<(&'static str, Cell)>) -> Panel {
        Panel { heading: Text::new(), content: Content::State(state) }
    }

    pub(crate) fn titled(self, heading: impl Into<Text>) -> Panel {
        Panel { heading: heading.into(), ..self }
    }

    /// A table in this many pieces, with the same columns.
    pub(crate) fn pieces(&self, count: usize) -> Option<Vec<Panel>> {
        let Content::Table { table, .. } = &self.content else { return None };
        let piece = |rows: &[Vec<Cell>]| {
            let piece = Table { columns: table.columns.clone(), rows: rows.to_vec() };
            Panel::table_among(piece, table.rows.clone()).titled(self.heading.clone())
        };
        (count <= table.rows.len()).then(|| table.rows.chunks(table.rows.len().div_ceil(count)).map(piece).collect())
    }

    pub(crate) fn table(table: Table) -> Panel {
        Panel::table_among(table, Vec::new())
    }

    /// With columns wide enough for these other rows too.
    pub(crate) fn table_among(table: Table, peers: Vec<Vec<Cell>>) -> Panel {
        Panel { heading: Text::new(), content: Content::Table { table: merged(&table), peers } }
    }

    pub(crate) fn remark(words: Text) -> Panel {
        Panel { heading: Text::new(), content: Content::Words(vec![words], Ink::Muted) }
    }

    /// Words that are the point of the slide.
    pub(crate) fn account(words: Vec<Text>) -> Panel {
        Panel { heading: Text::new(), content: Content::Words(words, Ink::Text) }
    }

    pub(crate) fn is_remark(&self) -> bool {
        self.heading.is_empty() && matches!(self.content, Content::Words(..))
    }

    /// Whether both are tables with the same columns, as the rounds of an analysis are.
    pub(crate) fn is_like(&self, other: &Panel) -> bool {
        match (&self.content, &other.content) {
            (Content::Table { table: a, .. }, Content::Table { table: b, .. }) => a.columns == b.columns,
            _ => false,
        }
    }

    /// Whether it has the whole listing in it.
    pub(crate) fn has_listing(&self) -> bool {
        matches!(self.content, Content::Bars(_) | Content::Listing(_))
    }

    /// Whether it can be read without the code beside it.
    pub(crate) fn shows_code(&self) -> bool {
        let is_by_statement =
            |table: &Table| table.columns.iter().any(|column| ["statement", "instruction"].contains(&column.heading));
        self.has_listing() || matches!(&self.content, Content::Table { table, .. } if is_by_statement(table))
    }

    /// The panel by itself, on as many slides as it takes. A graph that is too large takes none.
    pub(crate) fn pages(&self, area: Rect) -> Vec<Picture> {
        let (heading, below) = self.heading(area);
        let whole = SIZES.iter().find_map(|&size| self.whole(size, below));
        let pages = whole.map(|page| vec![page]).unwrap_or_else(|| match &self.content {
            Content::Table { table, peers } => pour(&table_grid(table, peers, SMALLEST, below.width).0, 1, below),
            Content::Listing(listing) => listing.pages(below),
            Content::Words(words, ink) => pour(&words_grid(words, *ink, SMALLEST, below.width), 0, below),
            Content::Bars(_) | Content::Diagram(..) | Content::Row(..) | Content::State(_) | Content::Blocks(_) => {
                Vec::new()
            }
        });
        let page =
            |page: Picture| Picture::around(heading.iter().cloned().chain(page.at(point(below.x, below.y))).collect());
        pages.into_iter().map(page).collect()
    }

    /// The heading at the top of the area, and the room below it.
    fn heading(&self, area: Rect) -> (Option<Item>, Rect) {
        if self.heading.is_empty() {
            return (None, area);
        }
        let mut words = Paragraph::styled(&self.heading, 18.0, Ink::Accent);
        for span in &mut words.spans {
            span.font.bold |= span.ink == Ink::Accent;
        }
        let words = words.shortened(area.width, 3);
        let shape = Shape::text(point(area.x, area.y), area.width.min(words.width() + 2.0), vec![words]);
        let below = area.less_top(shape.rect.height + 4.0);
        (Some(shape.into()), below)
    }

    fn whole(&self, size: f32, area: Rect) -> Option<Picture> {
        let grid = match &self.content {
            Content::Table { table, .. } if table.rows.len() as f32 * size > area.height => return None,
            Content::Table { table, peers } => match table_grid(table, peers, size, area.width) {
                (_, true) => return None,
                (grid, false) => grid,
            },
            Content::Words(words, ink) => words_grid(words, *ink, size, area.width),
            Content::Listing(listing) => return listing.whole(size, area),
            Content::Bars(sizes) => {
                let picture = SIZES.iter().zip(sizes).find(|(other, _)| **other == size).map(|(_, picture)| picture);
                return picture.filter(|picture| fits(picture, area)).cloned();
            }
            Content::Diagram(graph, tried) => return diagram(graph, &mut tried.borrow_mut(), size, area),
            Content::Row(picture, panels) => return row(picture, panels, size, area),
            Content::Blocks(all) => return blocks::pages(all, size + 2.0, area)?.into_iter().exactly_one().ok(),
            Content::State(state) => {
                return Some(boxes(state, size.min(18.0), area.width)).filter(|picture| fits(picture, area));
            }
        };
        Some(Picture::around(vec![grid.into()])).filter(|picture| fits(picture, area))
    }
}

fn row(picture: &Panel, panels: &[Panel], size: f32, area: Rect) -> Option<Picture> {
    /// Words get at least this much of the width.
    const NARROWEST: f32 = 230.0;
    let picture = picture.whole(size, Rect { width: area.width - NARROWEST - GAP, ..area })?;
    let rest = area.less_left(picture.size.x + GAP);
    let column = stacked(panels, size, rest)?;
    Some(Picture::around([place(picture, area), place(column, rest)].concat()))
}

/// A tree that is too deep or too broad is turned on its side, and in the end runs on in columns.
fn diagram(graph: &Graph, tried: &mut Vec<Tried>, size: f32, area: Rect) -> Option<Picture> {
    let is_plain = graph.is_made_of(NodeShape::Round) && graph.edges.iter().all(|edge| !edge.is_weighted);
    let forest = graph::in_preorder(graph).filter(|_| is_plain);
    let growths: &[Growth] = if size > SMALLEST {
        &[Growth::Down]
    } else if forest.is_some() {
        &[Growth::Down, Growth::DownTightly, Growth::Right]
    } else {
        &[Growth::Down, Growth::DownTightly]
    };
    for &growth in growths {
        let known = tried.iter().position(|it| it.size == size && it.growth == growth).unwrap_or_else(|| {
            let picture = Picture::graphs([graph], size, growth).ok().map(|[picture]| picture);
            tried.push(Tried { size, growth, picture });
            tried.len() - 1
        });
        if let Some(picture) = tried[known].picture.as_ref().filter(|picture| fits(picture, area)) {
            return Some(picture.clone());
        }
    }

    let forest = forest?;
    let is_bare = forest == forest.unannotated() && forest.nodes.iter().all(|node| node.tint.is_none());
    if size != SMALLEST || !is_bare {
        return None;
    }
    Fitted::new(&forest, size, point(area.width, area.height)).map(|fitted| fitted.picture(&forest))
}

fn words_grid(words: &[Text], ink: Ink, size: f32, width: f32) -> Grid {
    let cell = |text| Paragraph::styled(text, size.clamp(16.0, 18.0), ink).shortened(width, MOST_LINES);
    let rows = words.iter().map(|text| GridRow { cells: vec![cell(text)], rule: None });
    Grid { widths: vec![width], inset: point(0.0, 3.0), rows: rows.collect(), ..Grid::default() }
}
