//! Finding the variables that would need too many merges.
//!
//! Thousands of variables that are live round thousands of `goto`s need a phi for each pair. That cannot be made cheap,
//! so the busiest variables get their merges until the budget is spent. The rest go into the pool, and share its merges.

use std::cmp::Reverse;

use do10_ir::{BitSet, BlockId, EntityRef, Routine};
use itertools::Itertools;

use super::{Place, Precision, pool};
use crate::analysis::{Cache, Facts, Hssa};

#[derive(Debug, Default)]
pub(crate) struct Tangle {
    pub(super) is_tangled: bool,
    /// The variables that are to be treated as memory.
    pub(super) demoted: BitSet,
}

impl Tangle {
    pub(crate) fn new(routine: &Routine, facts: Facts) -> Tangle {
        let mut budget = if facts.precision == Precision::Pooled { 1 } else { pool::allowance(routine) };
        // Not even a merge for every variable along every edge would be too much.
        if routine.vars().len().saturating_mul(facts.cfg(routine).edges().count()) <= budget {
            return Tangle::default();
        }
        let facts = Facts { cache: &Cache::with(Tangle::default()), ..facts };
        let (aliases, sites) = (facts.aliases(routine), Hssa::sites_needing_merges(routine, facts));
        let places = (0..aliases.count()).filter(|&place| !sites[place].is_empty());

        let (mut counter, mut tangle) = (Counter::new(routine, facts), Tangle::default());
        for place in places.sorted_by_key(|&place| Reverse(sites[place].len())).map(Place::new) {
            if budget > 0 {
                budget = budget.saturating_sub(counter.cost(place, &sites[place.index()]));
            } else {
                tangle.is_tangled = true;
                if let Some(var) = aliases.variable(place) {
                    tangle.demoted.insert(var.index());
                }
            }
        }
        tangle
    }
}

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
