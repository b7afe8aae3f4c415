//! Reaching definitions (Aho et al., section 9.2.4), and the chains that link definitions to uses.
//!
//! ```text
//! IN[B] = ∪ OUT[P] over B's predecessors P          OUT[B] = gen[B] ∪ (IN[B] − kill[B])
//! ```
//!
//! A store or a call that may write memory is a definition too. It kills nothing, and nothing kills it.

use do10_ir::dataflow::{Direction, GenKill, Meet};
use do10_ir::{BitSet, Instr, Routine, StmtId, VarId};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Facts, Place, SetAnalysis};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Stmt(StmtId),
    /// The pseudo-definition that some textbooks put at Entry, to find uses of undefined variables.
    Undefined(VarId),
}

#[derive(Debug)]
pub struct Reaching {
    /// What the members of its sets stand for, in listing order.
    pub definitions: Vec<Definition>,
    index: FxHashMap<StmtId, usize>,
    /// The definitions that write a variable and nothing else.
    only_of: FxHashMap<VarId, BitSet>,
    undefined: BitSet,
}

impl Reaching {
    pub fn new(routine: &Routine, facts: Facts, with_undefined: bool) -> Reaching {
        let aliases = facts.aliases(routine);
        let (definitions, index, only_of, undefined) = Default::default();
        let mut reaching = Reaching { definitions, index, only_of, undefined };
        if with_undefined {
            for var in routine.instrs().filter_map(|instr| instr.dest()).unique() {
                reaching.undefined.insert(reaching.definitions.len());
                reaching.add(Definition::Undefined(var), Some(var));
            }
        }
        for id in routine.stmts() {
            let instr = &routine[id].instr;
            let (mut writes, mut only_dest) = (false, true);
            aliases.each_write(id, instr, |place| {
                writes = true;
                only_dest &= aliases.variable(place).is_none_or(|var| Some(var) == instr.dest());
            });
            if writes {
                reaching.index.insert(id, reaching.definitions.len());
                reaching.add(Definition::Stmt(id), instr.dest().filter(|_| only_dest));
            }
        }
        reaching
    }

    fn add(&mut self, definition: Definition, only_of: Option<VarId>) {
        if let Some(var) = only_of {
            self.only_of.entry(var).or_default().insert(self.definitions.len());
        }
        self.definitions.push(definition);
    }
}

impl SetAnalysis for Reaching {
    fn direction(&self) -> Direction {
        Direction::Forward
    }

    fn meet(&self) -> Meet {
        Meet::Union
    }

    fn universe(&self) -> usize {
        self.definitions.len()
    }

    fn boundary(&self) -> BitSet {
        self.undefined.clone()
    }

    fn transfer(&self, routine: &Routine, _: Facts, stmts: &[StmtId]) -> GenKill {
        let mut whole = GenKill::default();
        for (id, &definition) in stmts.iter().filter_map(|id| Some((*id, self.index.get(id)?))) {
            let others = routine[id].instr.dest().and_then(|dest| self.only_of.get(&dest));
            let mut killed = others.cloned().unwrap_or_default();
            killed.remove(definition);
            whole.then(&GenKill { generated: BitSet::from_iter([definition]), killed });
        }
        whole
    }
}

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
    let (cfg, aliases, hssa) = (facts.cfg(routine), facts.aliases(routine), facts.hssa(routine));
    let mut chains = Vec::new();
    for user in cfg.reachable_stmts() {
        let instr = &routine[user].instr;
        let mut named = Vec::new();
        instr.each_use(|var| named.push(aliases.place(var)));
        if let Instr::Assign { value, .. } = instr {
            named.extend(value.base().map(|base| aliases.home(base)));
        }
        for place in named.into_iter().unique() {
            let versions = hssa.reads(user).iter().filter(|&&version| hssa.place(version) == place);
            let found: Vec<_> = versions.flat_map(|&version| hssa.definitions(version)).collect();
            let definitions = found.iter().flatten().copied().sorted_by_key(|&id| cfg.position(id)).dedup().collect();
            chains.push(Chain { user, place, definitions, from_entry: found.contains(&None) });
        }
    }
    chains.sort_by_key(|chain| (cfg.position(chain.user), aliases.variable(chain.place)));
    chains
}
