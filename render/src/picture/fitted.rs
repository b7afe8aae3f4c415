//! A flow graph laid out for the room that a slide has.

use unicode_width::UnicodeWidthStr;

use super::flow::Layout;
use super::geometry::{Point, Rect, point};
use super::item::Shape;
use super::node::{Gutter, LONGEST_LINE, node_shape};
use super::{Picture, bounds, have_same_edges, room};
use crate::Graph;

/// The least room between two blocks that shows an arrow.
const TIGHT: f32 = 13.0;
/// Longer lines of code are broken at these lengths, if the graph would not fit otherwise.
const LINE_LENGTHS: [usize; 3] = [LONGEST_LINE, 28, 20];

/// It can draw the graph again with other parts lit, and nothing moves.
#[derive(Clone, Debug)]
pub(crate) struct Fitted {
    layout: Layout,
    setting: Setting,
    frame: Rect,
}

#[derive(Clone, Copy, Debug)]
struct Setting {
    /// What all the blocks share, so that their code lines up. Without it each is as narrow as it can be.
    gutter: Option<Gutter>,
    size: f32,
    line_length: usize,
}

impl Fitted {
    /// In type of this size: in one column if it can be, and with room to breathe if there is some.
    pub(crate) fn new(graph: &Graph, size: f32, limit: Point) -> Option<Fitted> {
        let longest = graph.nodes.iter().flat_map(|node| &node.lines).map(|line| line.code.width()).max().unwrap_or(0);
        let lengths = LINE_LENGTHS.into_iter().filter(|&length| length == LONGEST_LINE || length < longest);
        let gutter = Gutter::of_nodes(graph.nodes.iter());
        let aligned = Setting { gutter: Some(gutter), size, line_length: LONGEST_LINE };
        let settings =
            [aligned].into_iter().chain(lengths.map(|line_length| Setting { gutter: None, size, line_length }));
        let mut best: Option<Fitted> = None;
        for fitted in settings.filter_map(|setting| Fitted::with_setting(graph, setting, limit)) {
            // The search ends at the first clean layout, which wins a tie.
            if !fitted.is_tangled() && !fitted.layout.lacks_forks {
                return match best {
                    Some(best) if best.legibility() > fitted.legibility() => Some(best),
                    _ => Some(fitted),
                };
            }
            if best.as_ref().is_none_or(|best| fitted.legibility() > best.legibility()) {
                best = Some(fitted);
            }
        }
        best
    }

    fn with_setting(graph: &Graph, setting: Setting, limit: Point) -> Option<Fitted> {
        let shapes = setting.shapes(graph, limit)?;
        let room = room(&[&shapes]);
        let tight = Layout::within(graph, &shapes, &room, TIGHT, limit, true)?;
        let layout = tight.loosened(graph, &shapes, &room, &setting.loose_gaps(), limit);
        let frame = bounds(&layout.items(graph, shapes));
        Some(Fitted { layout, setting, frame })
    }

    /// A graph before and after, each in one column. If the edges are the same, each node has the same place in both.
    pub(crate) fn pair(graphs: [&Graph; 2], size: f32, limit: Point) -> Option<[Picture; 2]> {
        let gutter = Gutter::of_nodes(graphs.iter().flat_map(|graph| &graph.nodes));
        let setting = Setting { gutter: Some(gutter), size, line_length: LONGEST_LINE };
        let shapes = [setting.shapes(graphs[0], limit)?, setting.shapes(graphs[1], limit)?];
        let is_alike = have_same_edges(&graphs);
        let drawn = |n: usize| {
            let room = if is_alike { room(&[&shapes[0], &shapes[1]]) } else { room(&[&shapes[n]]) };
            let tight =
                Layout::within(graphs[n], &shapes[n], &room, TIGHT, limit, false).filter(|tight| !tight.lacks_forks)?;
            let layout = tight.loosened(graphs[n], &shapes[n], &room, &setting.loose_gaps(), limit);
            Some(Picture::around(layout.items(graphs[n], shapes[n].clone())))
        };
        Some([drawn(0)?, drawn(1)?])
    }

    pub(crate) fn size(&self) -> Point {
        point(self.frame.width, self.frame.height)
    }

    /// The size of its type, less something for what makes it harder to follow.
    pub(crate) fn legibility(&self) -> f32 {
        let broken_lines = if self.setting.line_length < LONGEST_LINE { 6.5 } else { 0.0 };
        let stacked_arms = if self.layout.lacks_forks { 15.0 } else { 0.0 };
        let cuts = match self.layout.crossings {
            0 => 0.0,
            crossings => 4.5 + 2.0 * crossings as f32 + if self.is_tangled() { 8.0 } else { 0.0 },
        };
        let order = if self.layout.starts_on_the_left() { 0.0 } else { 5.0 };
        self.setting.size - order - cuts - broken_lines - stacked_arms
    }

    pub(crate) fn is_tangled(&self) -> bool {
        self.layout.is_tangled()
    }

    pub(crate) fn crossings(&self) -> usize {
        self.layout.crossings
    }

    pub(crate) fn picture(&self, graph: &Graph) -> Picture {
        let shapes = graph.nodes.iter().map(|node| self.setting.shape(node)).collect();
        Picture::cut(self.frame, self.layout.items(graph, shapes))
    }
}

impl Setting {
    /// The gaps between blocks that give room to breathe, from the best.
    fn loose_gaps(self) -> [f32; 2] {
        [1.7 * self.size, 1.2 * self.size]
    }

    fn shape(self, node: &crate::Node) -> Shape {
        node_shape(
            node,
            self.gutter.unwrap_or_else(|| Gutter::of_nodes([node].into_iter())),
            self.size,
            self.line_length,
        )
    }

    /// Nothing if it is empty or has plainly too many lines, which saves most of the work on a large graph.
    fn shapes(self, graph: &Graph, limit: Point) -> Option<Vec<Shape>> {
        const MOST_ABREAST: f32 = 4.0;
        let lines: usize = graph.nodes.iter().map(|node| node.lines.len() + 1).sum();
        let is_too_tall = |node: &crate::Node| node.lines.len() as f32 * self.size > limit.y;
        if lines == 0 || lines as f32 * self.size > MOST_ABREAST * limit.y || graph.nodes.iter().any(is_too_tall) {
            return None;
        }
        let shapes: Vec<Shape> = graph.nodes.iter().map(|node| self.shape(node)).collect();
        let area: f32 = shapes.iter().map(|shape| shape.rect.width * (shape.rect.height + TIGHT / 2.0)).sum();
        (area <= limit.x * (limit.y + TIGHT)).then_some(shapes)
    }
}
