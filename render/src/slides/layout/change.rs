//! What a pass changed, on the flow graph or in the listing, with the reasons beside it or below.

use std::cmp::Reverse;

use do10_ir::StmtId;
use itertools::Itertools;

use super::comparison::{self, column_heading};
use super::graph::{Detail, abridged, fullest, part, whole};
use super::pour::pieces;
use super::reasons::{self, Reason};
use super::{GAP, SIZES, spread};
use crate::picture::geometry::{Point, Rect, point, rect};
use crate::picture::ink::Ink;
use crate::picture::item::{Item, Shape};
use crate::picture::paragraph::{Align, Paragraph, SMALLEST, Span};
use crate::picture::{Fitted, Picture};
use crate::slides::slide::FOOTER_SIZE;
use crate::{Comparison, Graph, Line, Mark};

/// The widths that a column of reasons may be left, from the best.
const WIDTHS: [f32; 2] = [300.0, 220.0];
/// The height of `Before`, `After` and `Why`.
const HEADING: f32 = 24.0;

/// Where a change is shown, from the best.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ground {
    Graph,
    /// Only the blocks that matter.
    PartOfGraph,
    Listing,
}

pub(crate) struct Change {
    pub comparison: Comparison,
    graphs: [Graph; 2],
    /// Both in one, if the blocks and edges are the same.
    merged: Option<Graph>,
}

impl Change {
    /// `graphs` are marked as the comparison is.
    pub(crate) fn new(comparison: Comparison, graphs: [Graph; 2]) -> Change {
        Change { merged: merged(&comparison, &graphs), comparison, graphs }
    }

    /// How many nodes its larger graph has.
    pub(crate) fn nodes(&self) -> usize {
        self.graphs[0].nodes.len().max(self.graphs[1].nodes.len())
    }

    pub(crate) fn has(&self, id: StmtId) -> bool {
        self.comparison.before().chain(self.comparison.after()).any(|line| line.stmt == Some(id))
    }

    /// A slide that shows these reasons whole and all that they cite, or one for before and one for after. One of the
    /// `asides` is added, if it costs nothing.
    pub(crate) fn slides(
        &self,
        ground: Ground,
        why: &[Reason],
        asides: &[Reason],
        area: Rect,
    ) -> Option<Vec<Vec<Item>>> {
        let setter = Setter { why, asides, area, focus: why.iter().flat_map(|why| why.stmts.clone()).collect() };
        if reasons::height(why, area) > area.height {
            return None;
        }
        let focus = &setter.focus;
        let graphs = match ground {
            Ground::Listing => return setter.listing(&self.comparison).map(|body| vec![body]),
            Ground::Graph => self.graphs.clone(),
            Ground::PartOfGraph => self.graphs.each_ref().map(|graph| part(graph, focus)),
        };
        let pair = |detail| setter.pair(&graphs.each_ref().map(|graph| abridged(graph, detail, focus)));
        if graphs[0] != graphs[1]
            && let Some(body) = pair(Detail::Whole)
        {
            return Some(vec![body]);
        }
        if let Some(merged) = &self.merged {
            let body = match ground {
                Ground::Graph => setter.single(merged, None)?,
                _ => setter.single(&part(merged, focus), None)?,
            };
            return Some(vec![body]);
        }
        if let Some(body) = Detail::ALL.into_iter().skip(1).find_map(pair) {
            return Some(vec![body]);
        }
        Some(vec![setter.side(&graphs, 0, "Before")?, setter.side(&graphs, 1, "After")?])
    }

    /// The whole graph as the change leaves it.
    pub(crate) fn outcome(&self, area: Rect) -> Option<Vec<Item>> {
        Some(spread(vec![whole(&self.graphs[1], area, false)?], area))
    }

    /// The last resort for a step that is larger than a slide: its listing in pieces, each with the reason.
    pub(crate) fn pieces(&self, why: &Reason, area: Rect) -> Vec<Vec<Item>> {
        const BELOW: f32 = 64.0;
        let grid = comparison::grid(&self.comparison, &why.stmts, 1, SMALLEST, area.width);
        let is_beside = grid.widths.iter().sum::<f32>() + GAP + WIDTHS[1] <= area.width;
        let pieces = pieces(&grid, 1, area.height - if is_beside { 0.0 } else { BELOW + GAP / 2.0 }, 1);
        let slide = |piece| {
            let picture = Picture::around(vec![Item::Grid(piece)]);
            let room = if is_beside {
                area.less_left(picture.size.x + GAP).less_top(HEADING)
            } else {
                area.less_top(picture.size.y + GAP / 2.0)
            };
            [picture.at(point(area.x, area.y)), vec![reasons::shortened(why, room).into()]].concat()
        };
        pieces.into_iter().map(slide).collect()
    }

    /// A key to the marks that it uses, given its top right corner.
    pub(crate) fn legend(&self, Point { x: mut right, y }: Point) -> Vec<Item> {
        const WIDTH: f32 = 70.0;
        let used = Mark::CHANGES.into_iter().filter(|&mark| self.comparison.count(mark) > 0);
        let keys = used.rev().map(|mark| {
            right -= WIDTH + 4.0;
            let words = Paragraph::from(Span::prose(mark.legend(), FOOTER_SIZE, Ink::Text)).aligned(Align::Centre);
            let frame = rect(right, y, WIDTH, words.leading);
            Shape { rect: frame, fill: Ink::behind(mark), paragraphs: vec![words], ..Shape::default() }.into()
        });
        keys.collect()
    }
}

/// Each block with its old and new statements together. An arrow leads from a statement to what became of it.
fn merged(comparison: &Comparison, graphs: &[Graph; 2]) -> Option<Graph> {
    let [before, after] = graphs;
    let ends = |graph: &Graph| graph.edges.iter().map(|edge| (edge.from, edge.to)).collect_vec();
    let titles = |graph: &Graph| graph.nodes.iter().map(|node| node.title.clone()).collect_vec();
    if ends(before) != ends(after) || titles(before) != titles(after) {
        return None;
    }
    let block = |graph: &Graph, line: &Line| {
        graph.nodes.iter().position(|node| node.lines.iter().any(|own| own.stmt == line.stmt))
    };
    let mut graph = after.clone();
    for node in &mut graph.nodes {
        node.lines.clear();
    }
    let mut add = |block: Option<usize>, line: Line| block.map(|block| graph.nodes[block].lines.push(line));
    for row in &comparison.rows {
        match (&row.before, &row.after) {
            (Some(old), Some(new)) if old.mark == Mark::Same => {
                add(block(after, new).filter(|&own| block(before, old) == Some(own)), new.clone())?;
                continue;
            }
            (Some(old), Some(new)) if old.number == new.number => {
                add(block(before, old), old.clone())?;
                add(block(after, new), Line { number: None, code: format!("→ {}", new.code), ..new.clone() })?;
                continue;
            }
            _ => {}
        }
        if let Some(old) = &row.before {
            let moved = comparison.after().find(|new| new.stmt == old.stmt && new.code == old.code);
            let code = moved.and_then(|new| new.number).map_or(old.code.clone(), |number| format!("moves to {number}"));
            add(block(before, old), Line { code, ..old.clone() })?;
        }
        if let Some(new) = &row.after {
            add(block(after, new), new.clone())?;
        }
    }
    Some(graph)
}

/// Sets one picture or another with the same reasons.
struct Setter<'a> {
    why: &'a [Reason],
    asides: &'a [Reason],
    area: Rect,
    focus: Vec<StmtId>,
}

impl Setter<'_> {
    /// The room that the reasons may leave a picture, from the best.
    fn rooms(&self) -> impl Iterator<Item = Rect> {
        let area = self.area;
        let has_room =
            move |width: &f32| reasons::height(self.why, Rect { width: *width, ..area }) <= area.height - HEADING;
        let widths = WIDTHS.into_iter().filter(has_room);
        // Many reasons need a wider column than any of those.
        let wide = [380.0, 460.0].into_iter().find(has_room).filter(|_| !has_room(&WIDTHS[0]));
        let beside = widths.chain(wide).map(move |width| Rect { width: area.width - width - GAP, ..area });
        beside.chain([Rect { height: area.height - reasons::height(self.why, area) - GAP / 2.0, ..area }])
    }

    fn listing(&self, comparison: &Comparison) -> Option<Vec<Item>> {
        comparison::grids(comparison, &self.focus, self.area)
            .find_map(|grid| self.with_reasons(Picture::around(vec![grid.into()])))
    }

    fn pair(&self, [before, after]: &[Graph; 2]) -> Option<Vec<Item>> {
        let both = |(room, size): (Rect, f32)| {
            let limit = point((room.width - GAP) / 2.0, room.height - HEADING);
            let [before, after] = Fitted::pair([before, after], size, limit)?;
            let right = before.size.x + GAP;
            self.with_reasons(Picture::around([headed("Before", before, 0.0), headed("After", after, right)].concat()))
        };
        // The reasons are better beside it, and then the code is better large.
        let (below, beside): (Vec<_>, Vec<_>) = self.rooms().partition(|room| room.width == self.area.width);
        let sized =
            |rooms: Vec<Rect>| SIZES.into_iter().skip(1).cartesian_product(rooms).map(|(size, room)| (room, size));
        sized(beside).chain(sized(below)).find_map(both)
    }

    /// One of two graphs, with the reasons that speak of what it has. One that needs both stands beside both.
    fn side(&self, graphs: &[Graph; 2], side: usize, heading: &str) -> Option<Vec<Item>> {
        let has = |side: usize, id: &StmtId| {
            graphs[side].nodes.iter().flat_map(|node| &node.lines).any(|line| line.stmt == Some(*id))
        };
        let mut why = Vec::new();
        for reason in self.why {
            let home = [1, 0].into_iter().find(|&side| reason.stmts.iter().all(|id| has(side, id)));
            if home.is_none_or(|home| home == side) {
                why.push(Reason {
                    stmts: reason.stmts.iter().copied().filter(|id| has(side, id)).collect(),
                    ..reason.clone()
                });
            }
        }
        Setter { why: &why, asides: &[], area: self.area, focus: self.focus.clone() }
            .single(&graphs[side], Some(heading))
    }

    fn single(&self, graph: &Graph, heading: Option<&str>) -> Option<Vec<Item>> {
        let drawn =
            |room: Rect| fullest(graph, &self.focus, room.less_top(if heading.is_some() { HEADING } else { 0.0 }));
        let lines = |picture: &Picture| {
            picture.items.iter().flat_map(Item::paragraphs).filter(|line| !line.stmts.is_empty()).count()
        };
        // The reasons give up width only for more code.
        let picture = self.rooms().filter_map(drawn).min_by_key(|picture| Reverse(lines(picture)))?;
        self.with_reasons(match heading {
            Some(heading) => Picture::around(headed(heading, picture, 0.0)),
            None => picture,
        })
    }

    fn with_reasons(&self, picture: Picture) -> Option<Vec<Item>> {
        let area = self.area;
        let beside =
            Some(area.less_left(picture.size.x + GAP).less_top(HEADING)).filter(|room| room.width >= WIDTHS[1]);
        let below = area.less_top(picture.size.y + GAP / 2.0);
        let (room, text) =
            beside.into_iter().chain([below]).find_map(|room| Some((room, reasons::reasons(self.why, room)?)))?;

        let shown = picture.items.iter().flat_map(Item::paragraphs).flat_map(|line| &line.stmts).collect_vec();
        let aside = self.asides.iter().find(|aside| aside.stmts.iter().all(|id| shown.contains(&id)));
        let with_aside =
            aside.and_then(|aside| reasons::reasons(&[self.why, std::slice::from_ref(aside)].concat(), room));
        let mut items = picture.at(point(area.x, area.y));
        if Some(room) == beside && self.why.iter().any(|why| why.is_explained) {
            items.push(Shape::text(point(room.x, area.y + 1.0), room.width, vec![column_heading("Why")]).into());
        }
        items.extend(Some(with_aside.unwrap_or(text)).filter(|text| !text.paragraphs.is_empty()).map(Item::from));
        Some(items)
    }
}

fn headed(heading: &str, picture: Picture, x: f32) -> Vec<Item> {
    let heading = Shape::text(point(x, 0.0), picture.size.x, vec![column_heading(heading)]);
    [vec![heading.into()], picture.at(point(x, HEADING))].concat()
}
