//! The chains that link each use to the definitions that reach it.
//!
//! They are read off [`Hssa`](super::Hssa), which gives what [`Reaching`](super::Reaching) would without its sets.

use do10_ir::{Expr, Routine, StmtId};
use itertools::Itertools;

use super::{Facts, Place};

/// A use-def chain. Grouping chains by their definitions gives the def-use chains.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    pub user: StmtId,
    pub place: Place,
    /// The definitions that reach the use, in listing order.
    pub definitions: Vec<StmtId>,
    /// Whether the value that the place had on entry may reach it too.
    pub from_entry: bool,
}

/// A chain for each variable that a reachable statement reads by name, and each array or pointer that it loads from.
pub fn chains(routine: &Routine, facts: Facts) -> Vec<Chain> {
    chains_within(routine, facts, usize::MAX).expect("there is no limit")
}

/// `None` as soon as they have more links than there is `room` for.
pub fn chains_within(routine: &Routine, facts: Facts, mut room: usize) -> Option<Vec<Chain>> {
    let (cfg, aliases, hssa) = (facts.cfg(routine), facts.aliases(routine), facts.hssa(routine));
    let mut chains = Vec::new();
    for user in cfg.reachable_stmts() {
        let instr = &routine[user].instr;
        let mut named = Vec::new();
        instr.each_use(|var| named.push(aliases.place(var)));
        if let Some(base) = instr.value().and_then(Expr::base) {
            named.push(aliases.home(base));
        }
        for place in named.into_iter().unique() {
            let versions = hssa.reads(user).iter().filter(|&&version| hssa.place(version) == place);
            let found: Vec<_> = versions.flat_map(|&version| hssa.definitions(version)).collect();
            room = room.checked_sub(found.len())?;
            let definitions = found.iter().flatten().copied().sorted_by_key(|&id| cfg.position(id)).dedup().collect();
            chains.push(Chain { user, place, definitions, from_entry: found.contains(&None) });
        }
    }
    chains.sort_by_key(|chain| (cfg.position(chain.user), aliases.variable(chain.place)));
    Some(chains)
}
