//! Step 2 of SSAPRE: which earlier occurrence or Φ, if any, has the value of each occurrence and each Φ operand.

use do10_ir::{BlockId, Edge, Instr, Operand, Routine};

use super::{Redundancy, Source, Value, symbol, version_of};
use crate::analysis::{Def, Version};

/// Something that the walk down the dominator tree meets.
struct Event {
    block: BlockId,
    when: When,
    what: What,
}

/// A place in a block, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum When {
    Top,
    At(usize),
    End,
}

enum What {
    Made(Source),
    Operand { phi: usize, nth: usize },
}

impl Redundancy<'_> {
    pub(super) fn rename(&mut self, routine: &Routine) {
        // The Φs that have been given a value, and whose operands are still to be matched with it.
        let mut unmatched = Vec::new();
        self.match_occurrences(routine, &mut unmatched);
        while let Some(phi) = unmatched.pop() {
            self.match_operands(routine, phi, &mut unmatched);
        }
    }

    /// As in renaming for SSA, a stack holds the definitions of `h` that dominate the point in hand.
    fn match_occurrences(&mut self, routine: &Routine, unmatched: &mut Vec<usize>) {
        let mut stack: Vec<(BlockId, Source)> = Vec::new();
        for Event { block, what, .. } in self.events() {
            while stack.last().is_some_and(|&(home, _)| !self.dominators.dominates(home, block)) {
                stack.pop();
            }
            let top = stack.last().map(|&(_, source)| source);
            match what {
                What::Operand { phi, nth } => self.phis[phi].operands[nth].above = top,
                What::Made(source) => {
                    if let (Source::Real(real), Some(top)) = (source, top)
                        && self.try_match(routine, top, self.reals[real].value, unmatched)
                    {
                        self.reals[real].same_as = Some(top);
                    }
                    stack.push((block, source));
                }
            }
        }
    }

    /// The Φs, occurrences and Φ operands in preorder of the dominator tree. Other blocks need not be visited.
    fn events(&self) -> Vec<Event> {
        let operands: usize = self.phis.iter().map(|phi| phi.operands.len()).sum();
        let mut events = Vec::with_capacity(self.phis.len() + operands + self.reals.len());
        for (phi, found) in self.phis.iter().enumerate() {
            events.push(Event { block: found.block, when: When::Top, what: What::Made(Source::Phi(phi)) });
            for (nth, operand) in found.operands.iter().enumerate() {
                events.push(Event { block: operand.edge.from, when: When::End, what: What::Operand { phi, nth } });
            }
        }
        for (index, real) in self.reals.iter().enumerate() {
            let (block, when) = (self.cfg.block_of(real.stmt), When::At(self.cfg.position(real.stmt)));
            events.push(Event { block, when, what: What::Made(Source::Real(index)) });
        }
        events.sort_by_key(|event| (self.dominators.rank(event.block), event.when));
        events
    }

    /// Only once a Φ's value is known can its operands be matched, which may give another Φ its value.
    fn match_operands(&mut self, routine: &Routine, phi: usize, unmatched: &mut Vec<usize>) {
        let value = self.phis[phi].value.expect("it has been given one");
        for nth in 0..self.phis[phi].operands.len() {
            let operand = &self.phis[phi].operands[nth];
            let Some(above) = operand.above else { continue };
            let wanted = self.translated(routine, value, operand.edge);
            if self.try_match(routine, above, wanted, unmatched) {
                self.phis[phi].operands[nth].source = Some(above);
            }
        }
    }

    /// Whether an occurrence or Φ has this value. A Φ that has none yet takes it, if all its versions are made by then.
    fn try_match(&mut self, routine: &Routine, source: Source, value: Value, unmatched: &mut Vec<usize>) -> bool {
        let phi = match source {
            Source::Real(real) => return self.reals[real].value.equals(value),
            Source::Phi(phi) => phi,
        };
        if let Some(own) = self.phis[phi].value {
            return own.equals(value);
        }
        let can_take = value.versions().all(|version| self.is_made_by_top_of(routine, version, self.phis[phi].block));
        if can_take {
            self.phis[phi].value = Some(value);
            unmatched.push(phi);
        }
        can_take
    }

    fn is_made_by_top_of(&self, routine: &Routine, version: Version, block: BlockId) -> bool {
        let home = self.hssa.block(self.cfg, version);
        if home == block { self.joined_at(routine, version).is_some() } else { self.dominators.dominates(home, block) }
    }

    /// A value at the top of a block, in terms of what comes along one edge into it.
    pub(super) fn translated(&self, routine: &Routine, value: Value, edge: Edge) -> Value {
        let along = |version| self.brought_by(routine, version, edge);
        Value {
            expr: value.expr.map(|symbol| version_of(symbol).map_or(symbol, along)),
            memory: value.memory.map(along).and_then(version_of),
        }
    }

    /// The edge's argument, if the version is a merge or phi at its end. Any other version comes along it unchanged.
    pub(super) fn brought_by(&self, routine: &Routine, version: Version, edge: Edge) -> Operand {
        if self.joined_at(routine, version) != Some(edge.to) {
            return symbol(version);
        }
        let Def::Stmt(id) = self.hssa.def(version) else {
            return symbol(self.hssa.merge_args(version)[edge.nth as usize]);
        };
        let Instr::Phi(phi) = &routine[id].instr else { unreachable!("it is joined at a phi") };
        let nth = phi.arg_index(edge);
        let argument = phi.args[nth].1;
        self.hssa.phi_arg(id, nth, argument).map_or(argument, symbol)
    }
}
