//! Finding the variables that would need too many merges.
//!
//! Thousands of variables that are live round thousands of `goto`s need a phi for each pair. That cannot be made cheap,
//! so the busiest variables keep their own merges. The rest go into the pool, and share its merges.

use std::cmp::Reverse;

use do10_ir::{BitSet, BlockId, EntityRef, Routine};
use itertools::Itertools;

use super::{Aliases, Place, Precision, pool};
use crate::analysis::{Facts, Hssa};

/// What is remembered of a routine's need for a pool.
///
/// It outlasts edits, so that one pass after another pools the same variables. Any choice of them is safe.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tangle {
    /// The routine has been over a budget, of merges or of effects.
    pub(super) needs_pool: bool,
    /// The variables that are to be treated as memory.
    pub(super) demoted: BitSet,
    /// The routine's size when its merges were last counted.
    counted: Size,
}

/// At worst, each place needs an argument of a merge for each edge.
#[derive(Clone, Copy, Debug, Default)]
struct Size {
    /// Those that might need merges.
    places: usize,
    edges: usize,
}

impl Tangle {
    /// Whether the merges could be too many, and the routine has grown enough since they were counted to count again.
    pub(super) fn is_due(&self, routine: &Routine, facts: Facts, aliases: &Aliases) -> bool {
        let Size { places, edges } = size(routine, facts, aliases);
        let before = self.counted;
        let has_grown = places > before.places + pool::KEPT || edges > before.edges + before.edges / 4;
        has_grown && places.saturating_mul(edges) > budget(routine, facts)
    }

    /// Counts the merges, and says whether any variable must now go into the pool.
    pub(super) fn count(&mut self, routine: &Routine, facts: Facts) -> bool {
        let (aliases, sites) = (facts.aliases(routine), Hssa::sites_needing_merges(routine, facts));
        let places = (0..aliases.count()).map(Place::new).filter(|place| !sites[place.index()].is_empty());
        let busiest_first = places.sorted_by_key(|place| Reverse(sites[place.index()].len())).collect_vec();
        self.counted = size(routine, facts, aliases);

        let (mut counter, budget) = (Counter::new(routine, facts), budget(routine, facts));
        let (mut spent, mut kept) = (0, 0);
        for &place in &busiest_first {
            // A routine that turns out to be over its budget is brought well below it.
            if spent <= budget / 8 {
                kept += 1;
            }
            spent += counter.cost(place, &sites[place.index()]);
            if spent > budget {
                self.demote(aliases, &busiest_first[kept..]);
                return true;
            }
        }
        false
    }

    fn demote(&mut self, aliases: &Aliases, places: &[Place]) {
        self.needs_pool = true;
        self.counted.places = self.counted.places.saturating_sub(places.len());
        for var in places.iter().filter_map(|&place| aliases.variable(place)) {
            self.demoted.insert(var.index());
        }
    }
}

fn size(routine: &Routine, facts: Facts, aliases: &Aliases) -> Size {
    Size { places: aliases.memory.len() + aliases.reassigned, edges: facts.cfg(routine).edges().count() }
}

/// How many arguments a routine's merges may have.
fn budget(routine: &Routine, facts: Facts) -> usize {
    if facts.precision == Precision::Pooled { 1 } else { 20_000 + 4 * routine.len() }
}

/// Finds where merges would go, as [`Hssa`] does, without making them.
struct Counter<'a> {
    routine: &'a Routine,
    facts: Facts<'a>,
    /// For each block, the last place for which it was offered a merge.
    considered_for: Vec<Option<Place>>,
}

impl<'a> Counter<'a> {
    fn new(routine: &'a Routine, facts: Facts<'a>) -> Counter<'a> {
        Counter { routine, facts, considered_for: vec![None; facts.cfg(routine).size()] }
    }

    /// One for each argument of a place's merges, and one for each join that turns out to need none.
    fn cost(&mut self, place: Place, sites: &[BlockId]) -> usize {
        let Counter { routine, facts, .. } = *self;
        let (cfg, aliases) = (facts.cfg(routine), facts.aliases(routine));
        let mut cost = if aliases.at_exit().contains(place.index()) { cfg.preds(cfg.exit()).count() } else { 0 };
        facts.dominators(routine).frontiers().iterate(sites, |join, _| {
            if join == cfg.exit() || self.considered_for[join.index()].replace(place) == Some(place) {
                return false;
            }
            let needs_merge = aliases.is_memory(place) || facts.liveness(routine).is_live_in(join, place);
            cost += if needs_merge { cfg.preds(join).count() } else { 1 };
            needs_merge
        });
        cost
    }
}
