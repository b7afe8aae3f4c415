//! Reaching definitions (Aho et al., section 9.2.4).
//!
//! ```text
//! IN[B] = ∪ OUT[P] over B's predecessors P          OUT[B] = gen[B] ∪ (IN[B] − kill[B])
//! ```
//!
//! A store or a call that may write memory is a definition too. It kills nothing, and nothing kills it.

use do10_ir::dataflow::{Direction, GenKill, Meet};
use do10_ir::trace::Universe;
use do10_ir::{BitSet, Routine, StmtId, VarId, formula};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Facts, SetAnalysis};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Stmt(StmtId),
    /// The pseudo-definition that some textbooks put at Entry, to find uses of undefined variables.
    Undefined(VarId),
}

#[derive(Debug, Default)]
pub struct Reaching {
    /// What the members of its sets stand for, in listing order.
    pub definitions: Vec<Definition>,
    index: FxHashMap<StmtId, usize>,
    /// The definitions that write a variable and nothing else.
    only_of: FxHashMap<VarId, BitSet>,
    undefined: BitSet,
}

impl Reaching {
    pub const VIEW: &str = "reach";

    pub fn new(routine: &Routine, facts: Facts, with_undefined: bool) -> Reaching {
        let aliases = facts.aliases(routine);
        let mut reaching = Reaching::default();
        if with_undefined {
            for var in routine.instrs().filter_map(|instr| instr.dest()).unique() {
                reaching.undefined.insert(reaching.definitions.len());
                reaching.add(Definition::Undefined(var), Some(var));
            }
        }
        for id in routine.stmts() {
            let instr = &routine[id].instr;
            let mut written = Vec::new();
            aliases.each_write(id, instr, |place| written.push(place));
            if !written.is_empty() {
                let mut variables = written.iter().filter_map(|&place| aliases.variable(place));
                let only_variable =
                    instr.dest().filter(|&dest| !aliases.is_pooled(dest) && variables.all(|var| var == dest));
                reaching.index.insert(id, reaching.definitions.len());
                reaching.add(Definition::Stmt(id), only_variable);
            }
        }
        reaching
    }

    /// The member that a statement is.
    pub(super) fn made_by(&self, id: StmtId) -> Option<usize> {
        self.index.get(&id).copied()
    }

    pub(super) fn only_of(&self, var: VarId) -> Option<&BitSet> {
        self.only_of.get(&var)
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
        for &id in stmts {
            let Some(&definition) = self.index.get(&id) else { continue };
            let of_same_variable = routine[id].instr.dest().and_then(|dest| self.only_of.get(&dest));
            let mut killed = of_same_variable.cloned().unwrap_or_default();
            killed.remove(definition);
            whole.then(&GenKill { generated: BitSet::from_iter([definition]), killed });
        }
        whole
    }

    fn definition(&self) -> &'static str {
        "A definition reaches a point if some path from it gets there without assigning its variable again."
    }

    fn members(&self, _: &Routine, _: Facts) -> Universe {
        let member = |definition: &Definition| match *definition {
            Definition::Stmt(id) => id.into(),
            Definition::Undefined(var) => formula![var, "?"],
        };
        Universe { members: self.definitions.iter().map(member).collect(), is_sorted: false }
    }
}
