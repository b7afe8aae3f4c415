//! Available copies (Aho, Sethi and Ullman, section 10.7).
//!
//! The copy `x = y` is available where every path has made it, and has assigned neither variable since. These are the
//! equations of available expressions, with copies for members.

use do10_ir::dataflow::{self, Direction, GenKill, Meet, Solution};
use do10_ir::trace::Universe;
use do10_ir::{BitSet, EntityRef, Instr, Routine, StmtId, VarId};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Aliases, Available, Expressions, Facts, Place, SetAnalysis};

/// Two statements that copy between the same variables make the same member.
#[derive(Debug, Default)]
pub struct AvailableCopies {
    copies: Expressions,
    into: FxHashMap<VarId, BitSet>,
}

impl AvailableCopies {
    pub const VIEW: &str = "copies";

    pub fn new(routine: &Routine, facts: Facts) -> AvailableCopies {
        let is_followed = |(dest, source)| dest != source && !facts.aliases(routine).is_pooled(dest);
        let is_copy = |&id: &StmtId| routine[id].instr.as_copy().is_some_and(is_followed);
        let mut stmts = facts.cfg(routine).listing().iter().copied().filter(is_copy).collect_vec();
        if stmts.is_empty() {
            return AvailableCopies::default();
        }
        // Side by side, the copies into one variable fill only a word or two of a set.
        stmts.sort_by_cached_key(|&id| routine[id].instr.dest());
        let mut found =
            AvailableCopies { copies: Expressions::held(routine, facts, stmts.into_iter()), ..Self::default() };
        for copy in 0..found.universe() {
            found.into.entry(found.dest(copy)).or_default().insert(copy);
        }
        found
    }

    pub fn dest(&self, copy: usize) -> VarId {
        self.copies.holders[copy].expect("a copy has a destination")
    }

    pub fn source(&self, copy: usize) -> VarId {
        self.copies.exprs[copy].vars().next().expect("a copy has a source")
    }

    pub(crate) fn made_by(&self, id: StmtId) -> Option<usize> {
        self.copies.computed_by(id)
    }

    pub(crate) fn is_copied_into(&self, var: VarId) -> bool {
        self.into.contains_key(&var)
    }

    /// The copy into a variable that is in the set. There cannot be two where control can reach.
    pub fn holding(&self, var: VarId, available: &BitSet) -> Option<usize> {
        if available.is_empty() { None } else { self.into.get(&var)?.common(available).next() }
    }

    /// Carries the set past one statement.
    pub(crate) fn step(&self, aliases: &Aliases, id: StmtId, instr: &Instr, available: &mut BitSet) {
        self.copies.step(aliases, id, instr, available);
    }

    /// The solution, less copies into variables that are dead. Those are of no use to a pass, and would pile up down
    /// a long routine.
    pub fn solve_for_live(&self, routine: &Routine, facts: Facts) -> Solution<BitSet> {
        let (cfg, aliases, liveness) = (facts.cfg(routine), facts.aliases(routine), facts.liveness(routine));
        let dests: BitSet = self.into.keys().map(|&dest| aliases.place(dest).index()).sorted_unstable().collect();
        let mut problem = self.problem(routine, facts);
        for block in cfg.blocks() {
            let transfer = &mut problem.transfers[block.index()];
            let mut dying: BitSet =
                transfer.generated.iter().map(|copy| aliases.place(self.dest(copy)).index()).collect();
            for pred in cfg.preds(block) {
                dying.union_with(liveness.live_out(pred));
            }
            dying.subtract(liveness.live_out(block));
            for dest in dying.common(&dests).filter_map(|place| aliases.variable(Place::new(place))) {
                transfer.generated.subtract(&self.into[&dest]);
                transfer.killed.union_with(&self.into[&dest]);
            }
        }
        dataflow::solve(cfg, &problem)
    }
}

impl SetAnalysis for AvailableCopies {
    fn direction(&self) -> Direction {
        Direction::Forward
    }

    fn meet(&self) -> Meet {
        Meet::Intersection
    }

    fn universe(&self) -> usize {
        self.copies.exprs.len()
    }

    fn transfer(&self, routine: &Routine, facts: Facts, stmts: &[StmtId]) -> GenKill {
        Available(&self.copies).transfer(routine, facts, stmts)
    }

    fn definition(&self) -> &'static str {
        "A copy `x = y` is available at a point if every path has made it, and has assigned neither variable since."
    }

    fn members(&self, _: &Routine, _: Facts) -> Universe {
        Universe { is_sorted: true, ..self.copies.members() }
    }
}
