//! Lays out a flow graph as one would on a board.
//!
//! Blocks stand in listing order, and the arms of a branch side by side where that crosses nothing. An edge to the
//! block below goes straight down. Any other leaves beside the jump, runs along a lane, and arrives beside the leader:
//! loops on the left and forward jumps on the right, shorter ones innermost. So a pass never reshuffles the picture.
//! A graph that is too tall for its room is shared out among [columns].

mod bands;
mod columns;
mod routes;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::geometry::{Point, Rect, longest, point, rect};
use super::item::{Item, Shape};
use super::node::{edge_label, edge_line, shaded};
use crate::{Graph, NodeShape};
use bands::{Band, Plan, add_neighbours};
use routes::Router;

const BETWEEN_ARMS: f32 = 20.0;
/// Between two edges that leave one side of a block, with room for a label.
const BETWEEN_EXITS: f32 = 17.0;
/// The least room between two blocks that shows an arrow and its label.
const LABELLED_GAP: f32 = 19.0;
/// Trying every way to cut a longer graph into columns would take long, and none would fit a slide.
const MOST_NODES_IN_COLUMNS: usize = 36;

/// Where a flow graph's nodes and edges go. It serves for any graph with the same edges and sizes of nodes.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    rects: Vec<Rect>,
    routes: Vec<Route>,
    /// Its arms had to stand one under another.
    pub lacks_forks: bool,
    /// The column of each band.
    division: Vec<usize>,
    /// The most edges between any two columns, with a back edge counted twice.
    pub crossings: usize,
}

#[derive(Clone, Debug)]
struct Route {
    points: Vec<Point>,
    /// The left of its label, half way up.
    label: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Side {
    Left,
    Right,
}

#[derive(Clone, Copy, PartialEq)]
enum Course {
    Down,
    /// Along a lane on this side of its column.
    Round(Side),
    /// To the column on this side.
    Across(Side),
}

impl Layout {
    /// In one column, with all blocks equally wide. `room` is the size to keep for each node, which may be more than
    /// its shape needs. `gap` parts the rows.
    pub(crate) fn tall(graph: &Graph, shapes: &[Shape], room: &[Point], gap: f32) -> Layout {
        let is_block = |node: usize| graph.nodes[node].shape == NodeShape::Box;
        let width = longest((0..room.len()).filter(|&node| is_block(node)).map(|node| room[node].x));
        let widened = |(node, room): (usize, &Point)| {
            point(if is_block(node) { width } else { room.x.max(width.min(4.0 * BETWEEN_ARMS)) }, room.y)
        };
        let plan = Plan::with_forks(graph);
        let placer = Placer::new(graph, &plan, shapes, room.iter().enumerate().map(widened).collect(), gap);
        placer.layout(&vec![0; plan.bands.len()])
    }

    /// The plainest layout that is no larger than `limit`, in several columns only if `is_cut`.
    pub(crate) fn within(
        graph: &Graph,
        shapes: &[Shape],
        room: &[Point],
        gap: f32,
        limit: Point,
        is_cut: bool,
    ) -> Option<Layout> {
        const ANY_COST: f32 = f32::INFINITY;
        let plans = [Plan::with_forks(graph), Plan::without_forks(graph)];
        let plans = plans.into_iter().dedup_by(|a, b| a.bands.len() == b.bands.len()).collect_vec();
        let placers = plans.iter().map(|plan| Placer::new(graph, plan, shapes, room.to_vec(), gap)).collect_vec();
        let cheapest = |placer: &Placer, cuts: &[usize], dearest| {
            let lacks_forks = placer.plan.bands.len() > plans[0].bands.len();
            Some(Layout { lacks_forks, ..placer.cheapest(cuts, dearest, limit)? })
        };
        let is_cut = is_cut && graph.nodes.len() <= MOST_NODES_IN_COLUMNS;
        // The numbers of cuts to try, and the most that they may cost the reader.
        let tries: &[(&[usize], f32)] = if is_cut {
            &[(&[0], ANY_COST), (&[1, 2], ANY_COST), (&[3, 4], columns::MOST_COST_OF_MANY_CUTS)]
        } else {
            &[(&[0], ANY_COST)]
        };
        let mut best: Option<Layout> = None;
        // A fork reads better than the lanes that would stand in for it.
        for (placer, &(cuts, dearest)) in placers.iter().cartesian_product(tries) {
            let Some(layout) = cheapest(placer, cuts, dearest) else { continue };
            if !layout.is_tangled() {
                return Some(layout);
            }
            if best.as_ref().is_none_or(|best| layout.crossings < best.crossings) {
                best = Some(layout);
            }
        }
        // A graph with no code left to drop has no plainer form to fall back on.
        let is_last_resort = is_cut && graph.nodes.iter().all(|node| node.lines.is_empty());
        if best.is_none() && is_last_resort {
            return placers.iter().find_map(|placer| cheapest(placer, &[3, 4], ANY_COST));
        }
        best
    }

    pub(crate) fn starts_on_the_left(&self) -> bool {
        self.division[0] == 0
    }

    /// Whether so many edges go between two of its columns that it is hard to follow.
    pub(crate) fn is_tangled(&self) -> bool {
        const MOST_CROSSINGS: usize = 3;
        self.crossings > MOST_CROSSINGS
    }

    /// The same with the first of some wider gaps that fits.
    pub(crate) fn loosened(
        self,
        graph: &Graph,
        shapes: &[Shape],
        room: &[Point],
        gaps: &[f32],
        limit: Point,
    ) -> Layout {
        let plan = if self.lacks_forks { Plan::without_forks(graph) } else { Plan::with_forks(graph) };
        let looser = |&gap: &f32| Placer::new(graph, &plan, shapes, room.to_vec(), gap).layout(&self.division);
        let looser = gaps.iter().map(looser).find(|layout| layout.fits(graph, limit));
        Layout { lacks_forks: self.lacks_forks, ..looser.unwrap_or(self) }
    }

    /// The nodes, in order, and then the edges.
    pub(crate) fn items(&self, graph: &Graph, shapes: Vec<Shape>) -> Vec<Item> {
        let mut items = Vec::new();
        for ((node, shape), &rect) in graph.nodes.iter().zip(shapes).zip(&self.rects) {
            items.extend(shaded(node, Shape { rect, ..shape }).into_iter().map(Item::from));
        }
        items.extend(self.edges(graph));
        items
    }

    fn edges(&self, graph: &Graph) -> impl Iterator<Item = Item> {
        graph.edges.iter().zip(&self.routes).flat_map(|(edge, Route { points, label: at })| {
            let label = edge_label(edge).map(|label| Shape::label(at.x, at.y, label).into());
            [edge_line(edge, points.clone()).into()].into_iter().chain(label)
        })
    }

    fn fits(&self, graph: &Graph, limit: Point) -> bool {
        let parts = self.edges(graph).map(|item| item.bounds()).chain(self.rects.iter().copied());
        parts.reduce(Rect::union).is_none_or(|bounds| bounds.width <= limit.x && bounds.height <= limit.y)
    }
}

impl Side {
    fn sign(self) -> f32 {
        if self == Side::Left { -1.0 } else { 1.0 }
    }

    fn other(self) -> Side {
        if self == Side::Left { Side::Right } else { Side::Left }
    }

    fn of(self, rect: Rect) -> f32 {
        if self == Side::Left { rect.x } else { rect.right() }
    }
}

impl Course {
    /// The side of the block that it leaves, and of the block that it enters.
    fn sides(self) -> Option<[Side; 2]> {
        match self {
            Course::Down => None,
            Course::Round(side) => Some([side, side]),
            Course::Across(side) => Some([side, side.other()]),
        }
    }
}

/// Gives the nodes their places.
#[derive(Clone)]
struct Placer<'a> {
    graph: &'a Graph,
    plan: &'a Plan,
    shapes: &'a [Shape],
    room: Vec<Point>,
    /// The room above each node.
    gaps: Vec<f32>,
    gap: f32,
}

impl<'a> Placer<'a> {
    fn new(graph: &'a Graph, plan: &'a Plan, shapes: &'a [Shape], room: Vec<Point>, gap: f32) -> Placer<'a> {
        Placer { graph, plan, shapes, gaps: vec![0.6 * gap; room.len()], room, gap }
    }

    /// The layout with one of these numbers of cuts that is easiest to read, of those that fit.
    fn cheapest(&self, cuts: &[usize], dearest: f32, limit: Point) -> Option<Layout> {
        /// Only a finished layout shows how much its lanes take, so several may have to be tried.
        const MOST_TRIES: usize = 16;
        // The first band of a column has no gap above it.
        let (sizes, room) = (self.sizes(), point(limit.x, limit.y + self.gap.max(LABELLED_GAP)));
        let divisions =
            cuts.iter().flat_map(|&cuts| columns::divisions(self.graph, self.plan, &sizes, room, cuts, dearest));
        let cheapest = divisions.sorted_by(|a, b| a.0.total_cmp(&b.0)).take(MOST_TRIES);
        cheapest.map(|(_, columns)| self.layout(&columns)).find(|layout| layout.fits(self.graph, limit))
    }

    /// About how much each band takes, whichever column it goes in.
    fn sizes(&self) -> Vec<Point> {
        let mut placer = self.clone();
        placer.make_room(&self.courses(&[self.plan.bands.iter().collect()], &vec![0; self.room.len()]));
        self.plan.bands.iter().map(|band| placer.size(band)).collect()
    }

    /// `division` has the column of each band.
    fn layout(&self, division: &[usize]) -> Layout {
        let mut columns = vec![Vec::new(); division.iter().max().map_or(0, |last| last + 1)];
        for (band, &column) in self.plan.bands.iter().zip(division) {
            columns[column].push(band);
        }
        let column_of = self.plan.band_of.iter().map(|&band| division[band]).collect_vec();
        let courses = self.courses(&columns, &column_of);
        let mut placer = self.clone();
        let heights = placer.make_room(&courses);

        let mut rects = heights.into_iter().map(|height| rect(0.0, 0.0, 0.0, height)).collect_vec();
        let first = |column: usize| columns[column][0].heads()[0];
        let height = |column: usize| placer.size_of_all(columns[column].iter().copied()).y - placer.gaps[first(column)];
        let tallest = longest((0..columns.len()).map(height));
        for &column in division.iter().unique() {
            // A column starts level with the block that leads to it, if it is short enough.
            let head = first(column);
            let source =
                self.graph.edges.iter().filter(|edge| edge.to == head && edge.from < head).map(|edge| edge.from).max();
            let level = source.map_or(0.0, |source| rects[source].bottom() - placer.port(source) - placer.port(head));
            let top = level.min(tallest - height(column)).max(0.0) - placer.gaps[head];
            placer.stack(columns[column].iter().copied(), point(0.0, top), &mut rects);
        }

        let ports = (0..rects.len()).map(|node| placer.port(node)).collect_vec();
        let mut router = Router { graph: self.graph, courses: &courses, column_of: &column_of, ports: &ports, rects };
        let routes = router.routes();
        let crossings = self.crossings(&courses, &column_of);
        Layout { rects: router.rects, routes, lacks_forks: false, division: division.into(), crossings }
    }

    /// The most edges between any two columns, with a back edge counted twice.
    fn crossings(&self, courses: &[Course], column_of: &[usize]) -> usize {
        let mut to_the_right_of = [0; columns::MOST_COLUMNS];
        for (edge, course) in self.graph.edges.iter().zip(courses) {
            if matches!(course, Course::Across(_)) {
                let column = column_of[edge.from].min(column_of[edge.to]);
                to_the_right_of[column] += if edge.back { 2 } else { 1 };
            }
        }
        to_the_right_of.into_iter().max().unwrap_or(0)
    }

    fn courses(&self, columns: &[Vec<&Band>], column_of: &[usize]) -> Vec<Course> {
        let mut neighbours = FxHashSet::default();
        for bands in columns {
            add_neighbours(bands.iter().copied(), &mut neighbours);
        }
        let course = |edge: &crate::Edge| match column_of[edge.from].cmp(&column_of[edge.to]) {
            std::cmp::Ordering::Less => Course::Across(Side::Right),
            std::cmp::Ordering::Greater => Course::Across(Side::Left),
            _ if neighbours.contains(&(edge.from, edge.to)) => Course::Down,
            // Bands of a column that were neighbours in the plan still are.
            _ => Course::Round(self.plan.lane(edge).expect("the plan leaves every edge a way")),
        };
        self.graph.edges.iter().map(course).collect()
    }

    /// Makes room for the arrows above each node and the exits at its sides. Gives the height of each.
    fn make_room(&mut self, courses: &[Course]) -> Vec<f32> {
        let mut exits = vec![[0.0; 2]; self.room.len()];
        for (edge, course) in self.graph.edges.iter().zip(courses) {
            let is_plain = edge.label.is_empty() && [edge.from, edge.to].iter().all(|&node| self.is_alone(node));
            match course.sides() {
                Some([out, _]) => exits[edge.from][out as usize] += 1.0,
                None if is_plain => self.gaps[edge.to] = self.gaps[edge.to].max(self.gap),
                None => self.gaps[edge.to] = self.gap.max(LABELLED_GAP),
            }
        }
        let mut heights = Vec::new();
        for (node, exits) in exits.into_iter().map(longest).enumerate() {
            let least = if exits > 1.0 { BETWEEN_EXITS * (exits + 1.0) } else { 0.0 };
            heights.push(self.shapes[node].rect.height.max(least));
            self.room[node].y = self.room[node].y.max(least);
        }
        heights
    }

    fn is_alone(&self, node: usize) -> bool {
        matches!(self.plan.bands[self.plan.band_of[node]], Band::Node(_))
    }

    fn port(&self, node: usize) -> f32 {
        self.shapes[node].inset.y + self.shapes[node].paragraphs[0].leading / 2.0
    }

    /// With the gap above it.
    fn size(&self, band: &Band) -> Point {
        match band {
            &Band::Node(node) => point(self.room[node].x, self.gaps[node] + self.room[node].y),
            Band::Fork(arms) => {
                let sizes = arms.iter().map(|arm| self.size_of_all(arm)).collect_vec();
                let width = sizes.iter().map(|size| size.x + BETWEEN_ARMS).sum::<f32>() - BETWEEN_ARMS;
                point(width, longest(sizes.iter().map(|size| size.y)))
            }
        }
    }

    fn size_of_all<'b>(&self, bands: impl IntoIterator<Item = &'b Band>) -> Point {
        let sizes = bands.into_iter().map(|band| self.size(band));
        sizes.fold(Point::default(), |all, size| point(all.x.max(size.x), all.y + size.y))
    }

    /// Places some bands one under another, centred below a point. Their own blocks are made equally wide.
    fn stack<'b>(&self, bands: impl Iterator<Item = &'b Band> + Clone, mut at: Point, rects: &mut [Rect]) {
        let block = |band: &Band| match *band {
            Band::Node(node) if self.graph.nodes[node].shape == NodeShape::Box => Some(self.room[node].x),
            _ => None,
        };
        let block_width = longest(bands.clone().filter_map(block));
        for band in bands {
            let size = self.size(band);
            match band {
                &Band::Node(node) => {
                    let width = block(band).map_or(size.x, |_| block_width);
                    rects[node] = rect(at.x - width / 2.0, at.y + self.gaps[node], width, rects[node].height);
                }
                Band::Fork(arms) => {
                    let mut x = at.x - size.x / 2.0;
                    for arm in arms {
                        let width = self.size_of_all(arm).x;
                        self.stack(arm.iter(), point(x + width / 2.0, at.y), rects);
                        x += width + BETWEEN_ARMS;
                    }
                }
            }
            at.y += size.y;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::picture::{Fitted, Picture};
    use crate::{Edge, Line, Node};

    fn random_graph(random: &mut fastrand::Rng, blocks: usize, most_lines: usize) -> Graph {
        let count = blocks + 2;
        let node = |n| Node {
            title: format!("B{n}"),
            shape: if n == 0 || n == count - 1 { NodeShape::Round } else { NodeShape::Box },
            lines: vec![Line::plain("x = y"); if n == 0 || n == count - 1 { 0 } else { random.usize(..=most_lines) }],
            ..Node::default()
        };
        let nodes = (0..count).map(node).collect();
        let mut edges = vec![Edge { to: 1, ..Edge::default() }];
        let wildness = random.usize(2..12);
        for from in 1..count - 1 {
            let ways = if random.usize(..12) == 0 { 4 } else { random.usize(1..=2) };
            let target = |n: usize| match random.usize(..wildness) {
                0 => random.usize(1..count),
                _ => (from + random.usize(1..=2 * n)).min(count - 1),
            };
            edges.extend((1..=ways).map(target).sorted().map(|to| Edge { from, to, ..Edge::default() }));
        }
        Graph { name: String::new(), nodes, edges }
    }

    #[track_caller]
    fn assert_sound(graph: &Graph, picture: Picture) {
        let (blocks, lines) = picture.items.split_at(graph.nodes.len());
        let blocks = blocks.iter().map(Item::bounds).collect_vec();
        assert!(blocks.iter().tuple_combinations().all(|(a, b)| !a.overlaps(*b)), "{graph:?}");

        let spot = |at: Point| Rect { x: at.x, y: at.y, ..Rect::default() };
        let touching = |at| blocks.iter().position(|block| block.shrunk(point(-0.1, -0.1)).overlaps(spot(at))).unwrap();
        let drawn = lines.iter().map(|item| {
            let Item::Line(line) = item else { panic!("{item:?}") };
            for &[a, b] in line.points.array_windows() {
                let cuts = |block: &Rect| block.shrunk(point(0.1, 0.1)).overlaps(spot(a).union(spot(b)));
                assert!(!blocks.iter().any(cuts), "{graph:?}");
            }
            (touching(line.points[0]), touching(line.points[line.points.len() - 1]))
        });
        assert_eq!(drawn.collect_vec(), graph.edges.iter().map(|edge| (edge.from, edge.to)).collect_vec());
    }

    #[test]
    fn each_edge_joins_its_blocks_and_cuts_through_none() {
        let mut random = fastrand::Rng::with_seed(10);
        for n in 0..1000 {
            let graph = random_graph(&mut random, 1 + n % 16, 3);
            assert_sound(&graph, Picture::graph(&graph).unwrap());
        }
    }

    #[test]
    fn any_twenty_blocks_fit_a_narrow_slide_by_name() {
        let (mut random, limit) = (fastrand::Rng::with_seed(20), point(632.0, 400.0));
        for n in 0..200 {
            let graph = random_graph(&mut random, 20 - n % 8, 0);
            let picture = Fitted::new(&graph, 14.0, limit).unwrap_or_else(|| panic!("{graph:?}")).picture(&graph);
            assert!(picture.size.x <= limit.x + 0.01 && picture.size.y <= limit.y + 0.01);
            assert_sound(&graph, picture);
        }
    }
}
