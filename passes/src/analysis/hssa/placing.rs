//! Placing merges, or phis, at the iterated dominance frontier of the definitions (Cytron et al., figure 11).

use do10_ir::{BlockId, Cfg, EntityRef, Routine};

use super::{Def, Event, Form, Hssa, PhiArg, Version};
use crate::analysis::{Dominators, Facts, Place};
use crate::support::Table;

pub(super) fn place_merges(
    hssa: &mut Hssa,
    routine: &Routine,
    facts: Facts,
    form: Form,
    phi_args: &Table<PhiArg>,
    watcher: &mut impl FnMut(Event),
) {
    let (cfg, aliases) = (facts.cfg(routine), facts.aliases(routine));
    let sites = definition_sites(routine, facts, form, phi_args);
    let mut placer = Placer {
        hssa,
        routine,
        facts,
        form,
        merges: Vec::with_capacity(cfg.size()),
        worklist: Vec::new(),
        considered_for: vec![None; cfg.size()],
        queued_for: vec![None; cfg.size()],
    };
    for place in (0..aliases.count()).map(Place::new).filter(|place| !sites[place.index()].is_empty()) {
        let sites = &sites[place.index()];
        placer.iterate_frontier(place, sites);
        watcher(Event::Placed { place, worklist: &placer.worklist, sites: sites.len() });
        if aliases.at_exit().contains(place.index()) && cfg.is_reachable(cfg.exit()) {
            placer.add_merge(place, cfg.exit(), sites[0]);
        }
    }
    placer.finish();
}

struct Placer<'a> {
    hssa: &'a mut Hssa,
    routine: &'a Routine,
    facts: Facts<'a>,
    form: Form,
    /// Each with its block's index.
    merges: Vec<(u32, Version)>,
    /// Blocks stay in it once they have been taken.
    worklist: Vec<BlockId>,
    /// For each block, the last place for which it was offered a merge, and for which it went on the worklist. So
    /// neither need be cleared between places.
    considered_for: Vec<Option<Place>>,
    queued_for: Vec<Option<Place>>,
}

impl Placer<'_> {
    /// A merge is a definition too, so its block goes on the worklist in turn.
    fn iterate_frontier(&mut self, place: Place, sites: &[BlockId]) {
        let frontiers = self.facts.dominators(self.routine).frontiers().search();
        self.worklist.clear();
        for &site in sites {
            self.enqueue(place, site);
        }
        let mut taken = 0;
        while let Some(&block) = self.worklist.get(taken) {
            taken += 1;
            frontiers.each(block, |join| {
                if self.needs_merge(place, join) {
                    self.add_merge(place, join, block);
                    self.enqueue(place, join);
                }
            });
        }
    }

    /// A version that is dead at a join reaches no use beyond it either, so the pruned search can stop there.
    fn needs_merge(&mut self, place: Place, join: BlockId) -> bool {
        let Placer { routine, facts, form, .. } = *self;
        if self.considered_for[join.index()] == Some(place) || join == facts.cfg(routine).exit() {
            return false;
        }
        self.considered_for[join.index()] = Some(place);
        form != Form::Pruned
            || facts.aliases(routine).is_memory(place)
            || facts.liveness(routine).is_live_in(join, place)
    }

    fn add_merge(&mut self, place: Place, block: BlockId, cause: BlockId) {
        let merge = self.hssa.versions.push((place, Def::Merge { block, cause }));
        self.merges.push((block.as_u32(), merge));
    }

    fn enqueue(&mut self, place: Place, block: BlockId) {
        if self.queued_for[block.index()] != Some(place) {
            self.queued_for[block.index()] = Some(place);
            self.worklist.push(block);
        }
    }

    /// Until renaming fills them in, a merge's arguments are itself.
    fn finish(self) {
        let Placer { hssa, merges, .. } = self;
        let cfg = self.facts.cfg(self.routine);
        let ways_in: Vec<usize> = cfg.nodes().map(|block| cfg.preds(block).count()).collect();
        hssa.merges = Table::new(cfg.size(), &merges);
        hssa.merge_args.reserve(merges.len());
        for (block, merge) in merges {
            let start = hssa.reads.len() as u32;
            hssa.reads.extend(std::iter::repeat_n(merge, ways_in[block as usize]));
            hssa.merge_args.push(start..hssa.reads.len() as u32);
        }
    }
}

/// For each place that may need merges, the blocks that define it.
pub(super) fn definition_sites(
    routine: &Routine,
    facts: Facts,
    form: Form,
    phi_args: &Table<PhiArg>,
) -> Table<BlockId> {
    let (cfg, aliases, dominators) = (facts.cfg(routine), facts.aliases(routine), facts.dominators(routine));
    let mut usage = vec![Usage::default(); aliases.count()];
    let mut sites = Vec::with_capacity(routine.len());
    for &block in dominators.preorder() {
        for &id in cfg.stmts(block) {
            let instr = &routine[id].instr;
            if !instr.is_phi() {
                aliases.each_read(id, instr, |place| usage[place.index()].read_in(block, dominators));
            }
            aliases.each_write(id, instr, |place| {
                if usage[place.index()].is_first_write_in(block) {
                    sites.push((place.as_u32(), block));
                }
            });
        }
        for arg in phi_args[block.index()].iter().filter(|arg| arg.is_variable) {
            usage[arg.place.index()].read_in(block, dominators);
        }
    }
    for place in aliases.at_exit().iter() {
        usage[place].read_outside();
    }
    sites
        .retain(|&(place, _)| aliases.is_memory(Place::from_u32(place)) || usage[place as usize].may_need_merges(form));
    Table::new(aliases.count(), &sites)
}

/// What a walk down the dominator tree has seen of one place.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// The first block that writes it and the latest, if any does.
    writers: Option<(BlockId, BlockId)>,
    /// Some block reads it before assigning it.
    crosses_blocks: bool,
    /// Some such read is not dominated by the first writer.
    escapes_first_writer: bool,
}

impl Usage {
    #[inline]
    fn read_in(&mut self, block: BlockId, dominators: &Dominators) {
        match self.writers {
            Some((_, latest)) if latest == block => {}
            Some((first, _)) if dominators.dominates(first, block) => self.crosses_blocks = true,
            _ => self.read_outside(),
        }
    }

    fn read_outside(&mut self) {
        (self.crosses_blocks, self.escapes_first_writer) = (true, true);
    }

    #[inline]
    fn is_first_write_in(&mut self, block: BlockId) -> bool {
        let (first, latest) = self.writers.unwrap_or((block, Cfg::ENTRY));
        self.writers = Some((first, block));
        latest != block
    }

    /// One defining block that dominates every use is the usual case, and needs no liveness to rule merges out.
    fn may_need_merges(self, form: Form) -> bool {
        let has_several_writers = self.writers.is_some_and(|(first, latest)| first != latest);
        match form {
            Form::Minimal => true,
            Form::SemiPruned => self.crosses_blocks,
            Form::Pruned => self.crosses_blocks && (has_several_writers || self.escapes_first_writer),
        }
    }
}
