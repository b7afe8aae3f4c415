//! Which blocks of a flow graph stand side by side.
//!
//! Blocks keep their listing order. The arms of a branch form a fork, unless an edge would then have to cut through one.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Side;
use crate::{Edge, Graph, NodeShape};

/// A longer arm would leave a tall hole beside it.
const LONGEST_ARM: usize = 8;
const MOST_ARMS: usize = 4;

/// What takes the whole width of a column, or of an arm.
pub(crate) enum Band {
    Node(usize),
    /// The arms of the branch just above it.
    Fork(Vec<Vec<Band>>),
}

pub(crate) struct Plan {
    pub bands: Vec<Band>,
    /// For each node, the index of the band that holds it.
    pub band_of: Vec<usize>,
    /// For each node, whether nothing stands to its left, and to its right.
    open: Vec<[bool; 2]>,
    /// For each node in a fork, the branch above the innermost.
    branch_of: Vec<Option<usize>>,
}

impl Band {
    /// The nodes along its top.
    pub(crate) fn heads(&self) -> Vec<usize> {
        match self {
            Band::Node(node) => vec![*node],
            Band::Fork(arms) => arms.iter().flat_map(|arm| arm[0].heads()).collect(),
        }
    }

    /// The nodes along its bottom.
    fn tails(&self) -> Vec<usize> {
        match self {
            Band::Node(node) => vec![*node],
            Band::Fork(arms) => arms.iter().flat_map(|arm| arm[arm.len() - 1].tails()).collect(),
        }
    }
}

/// Adds each pair of nodes of which the second is directly below the first.
pub(crate) fn add_neighbours<'b>(bands: impl IntoIterator<Item = &'b Band>, pairs: &mut FxHashSet<(usize, usize)>) {
    let mut above = Vec::new();
    for band in bands {
        pairs.extend(above.into_iter().cartesian_product(band.heads()));
        if let Band::Fork(arms) = band {
            for arm in arms {
                add_neighbours(arm, pairs);
            }
        }
        above = band.tails();
    }
}

impl Plan {
    /// A band for each node.
    pub(crate) fn without_forks(graph: &Graph) -> Plan {
        Plan::of((0..graph.nodes.len()).map(Band::Node).collect(), graph.nodes.len())
    }

    pub(crate) fn with_forks(graph: &Graph) -> Plan {
        let count = graph.nodes.len();
        let mut finder = Finder { graph, succs: vec![Vec::new(); count], is_barred: vec![false; count] };
        for edge in &graph.edges {
            finder.succs[edge.from].push(edge.to);
        }
        loop {
            let plan = Plan::of(finder.bands(0..count), count);
            let mut neighbours = FxHashSet::default();
            add_neighbours(&plan.bands, &mut neighbours);
            let is_stuck = |edge: &&Edge| !neighbours.contains(&(edge.from, edge.to)) && plan.lane(edge).is_none();
            let in_the_way = |edge: &Edge| plan.branch_of[edge.from].max(plan.branch_of[edge.to]);
            let branches = graph.edges.iter().filter(is_stuck).filter_map(in_the_way).collect_vec();
            if branches.is_empty() {
                return plan;
            }
            for branch in branches {
                finder.is_barred[branch] = true;
            }
        }
    }

    fn of(bands: Vec<Band>, count: usize) -> Plan {
        let mut plan = Plan {
            bands: Vec::new(),
            band_of: vec![0; count],
            open: vec![[true; 2]; count],
            branch_of: vec![None; count],
        };
        for (index, band) in bands.iter().enumerate() {
            plan.note(band, index, [true; 2], None);
        }
        Plan { bands, ..plan }
    }

    fn note(&mut self, band: &Band, index: usize, open: [bool; 2], branch: Option<usize>) {
        match band {
            &Band::Node(node) => (self.band_of[node], self.open[node], self.branch_of[node]) = (index, open, branch),
            Band::Fork(arms) => {
                let branch = Some(band.heads()[0] - 1);
                for (n, arm) in arms.iter().enumerate() {
                    let open = [open[0] && n == 0, open[1] && n + 1 == arms.len()];
                    for band in arm {
                        self.note(band, index, open, branch);
                    }
                }
            }
        }
    }

    pub(crate) fn is_open(&self, node: usize, side: Side) -> bool {
        self.open[node][side as usize]
    }

    /// The side of a column by which an edge can go round: if it has a choice, left for a loop and right for a jump.
    pub(crate) fn lane(&self, edge: &Edge) -> Option<Side> {
        let usual = if edge.to <= edge.from { Side::Left } else { Side::Right };
        [usual, usual.other()].into_iter().find(|&side| self.is_open(edge.from, side) && self.is_open(edge.to, side))
    }
}

struct Finder<'g> {
    graph: &'g Graph,
    succs: Vec<Vec<usize>>,
    /// The branches whose forks were found to be in an edge's way.
    is_barred: Vec<bool>,
}

impl Finder<'_> {
    fn bands(&self, nodes: Range<usize>) -> Vec<Band> {
        let (mut bands, mut node) = (Vec::new(), nodes.start);
        while node < nodes.end {
            bands.push(Band::Node(node));
            let arms = self.arms(node, nodes.end);
            node = arms.last().map_or(node + 1, |last| last.end);
            if !arms.is_empty() {
                bands.push(Band::Fork(arms.into_iter().map(|arm| self.bands(arm)).collect()));
            }
        }
        bands
    }

    /// The stretches of the listing that follow a branch, each starting at a successor, up to where they join. There
    /// are two or more, or none.
    fn arms(&self, branch: usize, end: usize) -> Vec<Range<usize>> {
        let later = self.succs[branch].iter().copied().filter(|&to| to > branch && to < end);
        let starts = later.sorted().dedup().collect_vec();
        if self.is_barred[branch] || starts.first() != Some(&(branch + 1)) {
            return Vec::new();
        }
        let (mut arms, mut join) = (Vec::new(), None);
        for (n, &start) in starts.iter().enumerate() {
            if join.is_some_and(|join| join <= start) {
                break;
            }
            let stop = starts.get(n + 1).copied().into_iter().chain(join).min().map_or(start + 1, |stop| stop.min(end));
            // An arm that ends the routine has no join to say where the other ends.
            let is_last = n + 1 == starts.len() && stop - start > LONGEST_ARM;
            let arm = if is_last { start..start + 1 } else { start..stop };
            if arm.len() > LONGEST_ARM {
                return Vec::new();
            }
            let onward = self.targets(&arm).filter(|&to| to >= arm.end);
            join = onward.chain(join).min();
            arms.push(arm);
        }
        let goes_back = |arm: &Range<usize>| self.targets(arm).any(|to| to <= branch);
        let is_blocks = |arm: &Range<usize>| arm.clone().all(|node| self.graph.nodes[node].shape == NodeShape::Box);
        // Only the shortest loop has room beside it for what comes after.
        let is_loop = |(n, arm): (usize, &Range<usize>)| goes_back(arm) && (n > 0 || arm.len() > 1);
        let is_fork = (2..=MOST_ARMS).contains(&arms.len())
            && arms.iter().all(is_blocks)
            && !arms.iter().enumerate().any(is_loop);
        if is_fork { arms } else { Vec::new() }
    }

    fn targets(&self, nodes: &Range<usize>) -> impl Iterator<Item = usize> {
        self.succs[nodes.clone()].iter().flatten().copied()
    }
}
