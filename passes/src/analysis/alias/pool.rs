//! Keeping the cost of aliasing in proportion to the routine, by letting places share one name.
//!
//! Every analysis does some work for each *effect*: a statement, paired with a place that it may touch without naming
//! it. If there are too many, only the busiest places in memory keep their names, and the rest become the pool. To
//! assign a variable in the pool is then like storing into an array: it may change the pool, and kills nothing.

use std::borrow::Cow;
use std::cmp::Reverse;

use do10_ir::{BitSet, EntityRef, Routine, VarId};
use itertools::Itertools;

use super::candidates::Candidate;
use super::{Aliases, Memory, Place, Places, Pool, Precision};
use crate::analysis::Facts;

/// How many places keep their names beside the pool.
pub(super) const KEPT: usize = 16;

/// How many effects a routine may have.
fn allowance(routine: &Routine) -> usize {
    20_000 + 8 * routine.len()
}

/// How many more effects may be found before the routine needs a pool.
pub(super) enum Budget {
    /// The pool has been made, or there are too few places for one to help.
    Unlimited,
    Limited {
        left: usize,
        mentions: Vec<usize>,
    },
    /// A pool is known to be needed.
    Spent,
}

#[derive(Debug)]
pub(super) struct OverBudget;

impl Budget {
    pub(super) fn new(aliases: &Aliases, routine: &Routine, facts: Facts, needs_pool: bool) -> Budget {
        if aliases.memory.len() <= most_kept(facts) + 1 {
            Budget::Unlimited
        } else if facts.precision == Precision::Pooled || needs_pool {
            Budget::Spent
        } else {
            Budget::Limited { left: allowance(routine), mentions: mentions(aliases, routine) }
        }
    }

    pub(super) fn spend(&mut self, effects: usize) -> Result<(), OverBudget> {
        match self {
            Budget::Unlimited => {}
            Budget::Limited { left, .. } => *left = left.checked_sub(effects).ok_or(OverBudget)?,
            Budget::Spent => return Err(OverBudget),
        }
        Ok(())
    }

    /// Each statement that names a place has an effect on all that it overlaps.
    pub(super) fn spend_on_overlaps(&mut self, place: Place, overlaps: usize) -> Result<(), OverBudget> {
        let times = if let Budget::Limited { mentions, .. } = self { mentions[place.index()] } else { 0 };
        self.spend(overlaps.saturating_mul(times.max(1)))
    }
}

fn most_kept(facts: Facts) -> usize {
    if facts.precision == Precision::Pooled { 1 } else { KEPT }
}

/// For each place in memory, how often a statement names it, or loads from it or stores into it.
fn mentions(aliases: &Aliases, routine: &Routine) -> Vec<usize> {
    let mut mentions = vec![0; aliases.memory.len()];
    let mut count = |place: Place| {
        if let Some(times) = mentions.get_mut(place.index()) {
            *times += 1;
        }
    };
    for instr in routine.instrs() {
        instr.each_use(|var| count(aliases.place(var)));
        if let Some(dest) = instr.dest() {
            count(aliases.place(dest));
        }
        if let Some(base) = instr.base() {
            count(aliases.home(base));
        }
    }
    mentions
}

/// Numbers the places again: those that keep their names, the pool, and then the registers.
pub(super) fn gather(aliases: &mut Aliases, memory: &mut Vec<Candidate>, routine: &Routine, facts: Facts) {
    let keeps_name = choose_kept(aliases, routine, facts);
    let (kept, members): (Vec<_>, Vec<_>) = memory.drain(..).partition(|it| keeps_name.contains(it.place.index()));
    if members.is_empty() {
        *memory = kept;
        return;
    }
    let pool = Pool { place: Place::new(kept.len()), members: members.len() };

    let mut renumbered = vec![pool.place; aliases.count()];
    let (mut variables, mut addresses) = (Vec::new(), Vec::new());
    for candidate in kept {
        let place = Place::new(memory.len());
        renumbered[candidate.place.index()] = place;
        variables.push(aliases.variable(candidate.place));
        addresses.push(aliases.address(candidate.place));
        memory.push(Candidate { place, ..candidate });
    }
    variables.push(None);
    addresses.push(aliases.address(members[0].place));
    memory.push(merged(pool.place, &members));
    for register in (aliases.memory.len()..aliases.count()).map(Place::new) {
        renumbered[register.index()] = Place::new(variables.len());
        variables.push(aliases.variable(register));
    }

    for place in aliases.places.iter_mut().chain(&mut aliases.homes) {
        *place = renumbered[place.index()];
    }
    aliases.memory = addresses.into_iter().map(|address| Memory { address, overlapping: Places::new() }).collect();
    aliases.variables = variables;
    aliases.pool = Some(pool);
}

/// The busiest places, and any that a phi names, since a phi's arguments are known only by their versions.
fn choose_kept(aliases: &Aliases, routine: &Routine, facts: Facts) -> BitSet {
    let mentions = mentions(aliases, routine);
    let busiest = (0..mentions.len()).k_smallest_by_key(most_kept(facts), |&place| (Reverse(mentions[place]), place));
    let mut kept: BitSet = busiest.collect();
    for phi in routine.instrs().filter(|instr| instr.is_phi()) {
        let mut keep = |var: VarId| _ = kept.insert(aliases.place(var).index());
        phi.each_use(&mut keep);
        if let Some(dest) = phi.dest() {
            keep(dest);
        }
    }
    kept
}

/// The pool may be whatever any of its members may be.
fn merged<'a>(place: Place, members: &[Candidate]) -> Candidate<'a> {
    let mut objects = BitSet::new();
    for member in members {
        objects.union_with(&member.objects);
    }
    Candidate {
        place,
        objects: Cow::Owned(objects),
        ty: None,
        is_indirect: members.iter().any(|member| member.is_indirect),
        outlives: members.iter().any(|member| member.outlives),
    }
}
