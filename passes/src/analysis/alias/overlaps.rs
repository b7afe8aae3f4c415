//! Which places in memory may overlap at each level of precision, which a call may touch, and which outlive the routine.

use do10_ir::{BitSet, Call, EntityRef, Instr, Routine, RoutineKind};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::candidates::Candidate;
use super::pool::{Budget, OverBudget};
use super::{Aliases, CallPlaces, Places, Precision};
use crate::analysis::{Facts, PointsTo, Visible};

/// A place that may be in more objects than this is not indexed by them, but tried against every search.
const MOST_INDEXED_OBJECTS: usize = 32;

/// Fills in what each place overlaps, what each call touches, and what is live on exit.
pub(super) fn find(
    aliases: &mut Aliases,
    routine: &Routine,
    facts: Facts,
    candidates: &[Candidate],
    budget: &mut Budget,
) -> Result<(), OverBudget> {
    let index = Index::new(candidates, facts);
    for (memory, candidate) in aliases.memory.iter_mut().zip(candidates) {
        memory.overlapping = index.overlapping(candidate, facts);
        budget.spend(index.broad.len())?;
        budget.spend_on_overlaps(candidate.place, memory.overlapping.len())?;
    }
    if facts.points_to.calls.callees(facts.id).next().is_some() {
        for &id in facts.cfg(routine).listing() {
            if let Instr::Call(call) = &routine[id].instr {
                let touched = index.touched_by(call, routine, facts);
                budget.spend(index.broad.len() + touched.reads.len().max(touched.writes.len()))?;
                aliases.calls.insert(id, touched);
            }
        }
    }
    aliases.at_exit = at_exit(aliases, routine, candidates);
    Ok(())
}

/// The places in memory, by the objects that they may be in.
struct Index<'a> {
    all: &'a [Candidate<'a>],
    /// Every object that one of them may be in.
    visible: Visible,
    /// For each object, the places that may be in it, but for the broad ones.
    holders: FxHashMap<usize, Places>,
    /// The keys of `holders`.
    indexed: BitSet,
    /// Those that may be in too many objects to index, or in any.
    broad: Vec<&'a Candidate<'a>>,
}

impl<'a> Index<'a> {
    fn new(all: &'a [Candidate<'a>], facts: Facts) -> Index<'a> {
        let mut holders = FxHashMap::<usize, Places>::with_capacity_and_hasher(all.len(), FxBuildHasher);
        let (mut visible, mut broad) = (BitSet::new(), Vec::new());
        for candidate in all {
            visible.union_with(&candidate.objects);
            if PointsTo::is_unknown(&candidate.objects) || candidate.objects.len() > MOST_INDEXED_OBJECTS {
                broad.push(candidate);
                continue;
            }
            for object in candidate.objects.iter() {
                holders.entry(object).or_default().push(candidate.place);
            }
        }
        let visible = facts.points_to.visible(visible);
        Index { all, visible, indexed: holders.keys().copied().sorted_unstable().collect(), holders, broad }
    }

    /// Points-to sets decide. A coarser level adds all that it cannot rule out.
    fn overlapping(&self, one: &Candidate, facts: Facts) -> Places {
        let is_anywhere = PointsTo::is_unknown(&one.objects);
        let mut others =
            if is_anywhere { self.everything() } else { self.holding(&facts.points_to.touched(&one.objects)) };
        if !facts.precision.follows_pointers() {
            let is_suspect = |other: &&Candidate| {
                (one.is_indirect || other.is_indirect)
                    && (facts.precision < Precision::Types || other.may_have_type_of(one))
            };
            let suspects = self.all.iter().filter(is_suspect).map(|other| other.place);
            others = others.into_iter().merge(suspects).dedup().collect();
        }
        others.retain(|other| *other != one.place);
        others
    }

    fn touched_by(&self, call: &Call, routine: &Routine, facts: Facts) -> CallPlaces {
        // On a slide, a call to a routine that is not shown may change any array.
        let is_opaque = routine.kind == RoutineKind::Fragment && facts.points_to.is_external(call.callee);
        if !facts.precision.follows_pointers() || is_opaque {
            return CallPlaces { reads: self.everything(), writes: self.everything() };
        }
        let effects = facts.points_to.effects(facts.id, call, &self.visible);
        CallPlaces { reads: self.holding(&effects.reads), writes: self.holding(&effects.writes) }
    }

    /// The places that may be in any of these objects, in order.
    fn holding(&self, objects: &BitSet) -> Places {
        let mut found = Places::new();
        for candidate in &self.broad {
            if PointsTo::is_unknown(&candidate.objects) || candidate.objects.intersects(objects) {
                found.push(candidate.place);
            }
        }
        for object in objects.common(&self.indexed) {
            found.extend_from_slice(&self.holders[&object]);
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn everything(&self) -> Places {
        self.all.iter().map(|candidate| candidate.place).collect()
    }
}

/// A fragment's results, and whatever a caller or the world outside the file can see.
fn at_exit(aliases: &Aliases, routine: &Routine, memory: &[Candidate]) -> BitSet {
    let mut places = BitSet::new();
    for &result in &routine.results {
        aliases.each_overlapping(aliases.place(result), |place| {
            places.insert(place.index());
        });
    }
    for candidate in memory.iter().filter(|candidate| candidate.outlives) {
        places.insert(candidate.place.index());
    }
    places
}
