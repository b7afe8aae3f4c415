//! Renaming, down the dominator tree, with a stack of versions for each place (Cytron et al., figure 12).

use do10_ir::{BlockId, Cfg, Edge, EntityRef, Routine, StmtId};

use super::{Def, Event, Hssa, PhiArg, Version};
use crate::analysis::{Aliases, Facts, Place};
use crate::support::{Mark, Stacks, Table};

/// The paper recurses. A deep tree would overflow the call stack, so the path from the root is kept by hand.
pub(super) fn rename(
    hssa: &mut Hssa,
    routine: &Routine,
    facts: Facts,
    phi_args: &Table<PhiArg>,
    watcher: &mut impl FnMut(Event),
) {
    let (cfg, aliases, dominators) = (facts.cfg(routine), facts.aliases(routine), facts.dominators(routine));
    let stacks = Stacks::new((0..aliases.count()).map(Version::new).collect(), routine.len());
    let mut renamer = Renamer { hssa, routine, cfg, aliases, phi_args, stacks };
    let mut path: Vec<(BlockId, Mark)> = Vec::new();
    for &block in dominators.preorder() {
        while let Some((finished, mark)) = path.pop_if(|(above, _)| !dominators.dominates(*above, block)) {
            renamer.stacks.pop_to(mark);
            watcher(Event::Left(finished));
        }
        path.push((block, renamer.stacks.mark()));
        renamer.rename_block(block, watcher);
    }
}

struct Renamer<'a> {
    hssa: &'a mut Hssa,
    routine: &'a Routine,
    cfg: &'a Cfg,
    aliases: &'a Aliases,
    phi_args: &'a Table<PhiArg>,
    stacks: Stacks<Version>,
}

impl Renamer<'_> {
    fn rename_block(&mut self, block: BlockId, watcher: &mut impl FnMut(Event)) {
        for &merge in self.hssa.merges(block) {
            self.stacks.push(self.hssa.place(merge).index(), merge);
        }
        watcher(Event::Entered(block));
        for &id in self.cfg.stmts(block) {
            self.rename_reads(id);
            self.rename_writes(id);
            watcher(Event::Renamed(id));
        }
        self.fill_in_phis(block);
        for edge in self.cfg.edges_from(block) {
            self.fill_in_merges(edge);
            watcher(Event::Passed(edge));
        }
    }

    /// Each use gets the version on top of its stack. A phi's are filled in from its predecessors.
    #[inline]
    fn rename_reads(&mut self, id: StmtId) {
        let instr = &self.routine[id].instr;
        if !instr.is_phi() {
            let start = self.hssa.reads.len() as u32;
            self.aliases.each_read(id, instr, |place| self.hssa.reads.push(self.stacks.top(place.index())));
            self.hssa.stmts[id.index()].reads = start..self.hssa.reads.len() as u32;
        }
    }

    /// Each place that may be written gets one χ, and then the destination gets its version.
    #[inline]
    fn rename_writes(&mut self, id: StmtId) {
        let (instr, aliases) = (&self.routine[id].instr, self.aliases);
        let first = self.hssa.count();
        let dest = instr.dest().map(|dest| aliases.place(dest));
        aliases.each_write(id, instr, |place| {
            let earlier = self.stacks.top(place.index());
            let has_chi = earlier.index() >= first;
            if Some(place) != dest && !has_chi {
                self.push_version(place, Def::Chi(id, earlier));
            }
        });
        if let Some(place) = dest {
            let is_whole = aliases.defined(instr).is_some();
            let def = if is_whole { Def::Stmt(id) } else { Def::Chi(id, self.stacks.top(place.index())) };
            self.push_version(place, def);
        }
        self.hssa.stmts[id.index()].writes = first as u32..self.hssa.count() as u32;
    }

    #[inline]
    fn push_version(&mut self, place: Place, def: Def) {
        self.stacks.push(place.index(), self.hssa.versions.push((place, def)));
    }

    /// The routine's own phis take, as their arguments from this block, what is now on top.
    fn fill_in_phis(&mut self, block: BlockId) {
        for arg in &self.phi_args[block.index()] {
            self.hssa.reads[arg.at as usize] = self.stacks.top(arg.place.index());
        }
    }

    /// The merges at the end of an edge take, as their argument for it, what is now on top.
    fn fill_in_merges(&mut self, edge: Edge) {
        let Hssa { merges, merge_args, first_merge, versions, reads, .. } = self.hssa;
        for &merge in &merges[edge.to.index()] {
            let (args, (place, _)) = (&merge_args[merge.index() - *first_merge], versions[merge]);
            reads[(args.start + edge.nth) as usize] = self.stacks.top(place.index());
        }
    }
}
