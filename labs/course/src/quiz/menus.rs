//! Sets as menus of whole sets, for a system that has no tick boxes inside a table.
//!
//! All of a question's menus are drawn from one pool: every row's key, what each known mistake gives, and sets that
//! differ from those by a member. So a row's key does not stand out from its menu.

use std::collections::BTreeSet;

use do10_labs::lab::Gap;
use itertools::Itertools;

use super::NONE;

/// How many sets are added to the keys and the mistakes, where there are that many.
const NEAR_MISSES: usize = 24;
const MOST_TRIES: usize = 1000;

type Pool<'a> = Vec<BTreeSet<&'a String>>;

pub(super) fn of_sets(gaps: &[Gap], seed: u64) -> Vec<Gap> {
    let pool = pool(gaps, seed);
    gaps.iter().map(|gap| menu(gap, &pool)).collect()
}

fn pool(gaps: &[Gap], seed: u64) -> Pool<'_> {
    let known = gaps.iter().flat_map(|gap| [&gap.key].into_iter().chain(&gap.mistaken));
    let mut pool: Pool = known.map(BTreeSet::from_iter).chain([BTreeSet::new()]).unique().collect();
    let members = gaps.iter().flat_map(|gap| &gap.choices).unique().collect_vec();
    // A member that no answer has would mark a set as made up, so those that some answer has come up more often.
    let likely = members.into_iter().chain(pool.iter().flatten().copied()).collect_vec();

    let (mut dice, wanted) = (fastrand::Rng::with_seed(seed), pool.len() + NEAR_MISSES);
    for _ in 0..MOST_TRIES {
        let (Some(mut set), Some(&member)) = (dice.choice(&pool).cloned(), dice.choice(&likely)) else { break };
        if !set.remove(member) {
            set.insert(member);
        }
        if pool.len() < wanted && !pool.contains(&set) {
            pool.push(set);
        }
    }
    pool
}

/// The smaller sets come first, and those of one size in the order of their members.
fn menu(gap: &Gap, pool: &Pool) -> Gap {
    let places = |set: &BTreeSet<&String>| gap.choices.iter().positions(|choice| set.contains(choice)).collect_vec();
    let written = |places: Vec<usize>| match places[..] {
        [] => NONE.to_owned(),
        _ => format!("{{{}}}", places.iter().map(|&place| &gap.choices[place]).join(", ")),
    };
    let sets = pool.iter().map(places).sorted_by_key(|places| (places.len(), places.clone())).dedup();
    let key = vec![written(places(&gap.key.iter().collect()))];
    Gap { label: gap.label.clone(), choices: sets.map(written).collect(), key, mistaken: Vec::new() }
}
