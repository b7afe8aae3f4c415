//! What a routine's SSA form is: which variables are renamed, where their phis go, and what each version is called.
//!
//! A variable in memory is left alone, and so is one that has only one value already. The plain name stands for the
//! value on entry, and the other versions are numbered down the listing.

mod placing_steps;
mod renaming_steps;

use do10_ir::trace::Trace;
use do10_ir::{BlockId, Cfg, Edge, EntityRef, Routine, SecondaryMap, StmtId, VarId};
use itertools::Itertools;
use smol_str::{SmolStr, format_smolstr};

use super::hssa::Event;
use super::{Aliases, Def, Facts, Form, Hssa, Version};
use crate::support::Table;
use placing_steps::PlacingSteps;
use renaming_steps::RenamingSteps;

pub struct SsaForm<'a> {
    routine: &'a Routine,
    cfg: &'a Cfg,
    aliases: &'a Aliases,
    hssa: &'a Hssa,
    is_renamed: Vec<bool>,
}

/// The outcome, which a pass can keep while it edits the routine.
pub(crate) struct Renaming {
    is_renamed: Vec<bool>,
    /// The merges that become phis: a variable at a time, in the order in which they were found.
    pub(crate) phis: Vec<Version>,
    /// For each variable, the versions that get a name, in the order of their numbers.
    pub(crate) versions: Table<Version>,
    pub(crate) names: SecondaryMap<Version, SmolStr>,
}

impl<'a> SsaForm<'a> {
    pub const VIEW: &'static str = "ssa";

    pub fn new(routine: &'a Routine, facts: Facts<'a>, hssa: &'a Hssa) -> SsaForm<'a> {
        let (cfg, aliases) = (facts.cfg(routine), facts.aliases(routine));
        let is_single = hssa.single_values(routine, aliases);
        let is_renamed = routine.vars().keys().map(|var| aliases.is_register(var) && !is_single(var)).collect();
        let mut form = SsaForm { routine, cfg, aliases, hssa, is_renamed };
        form.spare_final_results();
        for merge in cfg.blocks().flat_map(|block| hssa.merges(block)) {
            if let Some(var) = form.new_phi_for(*merge) {
                form.is_renamed[var.index()] = true;
            }
        }
        form
    }

    pub(crate) fn is_needed(&self) -> bool {
        self.is_renamed.contains(&true)
    }

    /// The variables that get a new phi in a block.
    pub fn phis(&self, block: BlockId) -> Vec<VarId> {
        self.hssa.merges(block).iter().filter_map(|&merge| self.new_phi_for(merge)).sorted().collect()
    }

    /// The construction is run twice more with a watcher, so that each step can use the names that it ends with.
    /// `form` is that of the `Hssa`.
    pub fn trace(&self, facts: Facts, form: Form, trace: &Trace) {
        if !trace.is_on() {
            return;
        }
        let mut placing = PlacingSteps::new(self, facts.dominators(self.routine), form, trace);
        let watched = |mut watcher: &mut dyn FnMut(Event)| Hssa::watched(self.routine, facts, form, &mut watcher);
        watched(&mut |event| placing.hear(event));
        placing.tell();
        if self.is_needed() {
            let renaming = self.renaming();
            let mut stacks = RenamingSteps::new(self, &renaming, trace);
            watched(&mut |event| stacks.hear(event));
        }
    }

    /// A result that is assigned only on the way out, as the `ssa` pass leaves it, has nothing to rename.
    fn spare_final_results(&mut self) {
        let SsaForm { routine, cfg, hssa, .. } = *self;
        if routine.results.is_empty() {
            return;
        }
        let mut is_final = vec![true; self.aliases.count()];
        let mut last_writer = vec![None; self.aliases.count()];
        for &block in cfg.reverse_postorder() {
            let leads_only_out = cfg.succs(block).eq([cfg.exit()]);
            for &id in cfg.stmts(block) {
                for &read in hssa.reads(id).iter().filter(|&&read| hssa.def(read) != Def::Entry) {
                    is_final[hssa.place(read).index()] = false;
                }
                for place in hssa.writes(id).map(|version| hssa.place(version).index()) {
                    is_final[place] &= leads_only_out && last_writer[place] != Some(block);
                    last_writer[place] = Some(block);
                }
            }
        }
        for &var in &routine.results {
            self.is_renamed[var.index()] &= !is_final[self.aliases.place(var).index()];
        }
    }

    /// The variable for which a merge needs a phi that the routine lacks.
    fn new_phi_for(&self, merge: Version) -> Option<VarId> {
        let var = self.aliases.variable(self.hssa.place(merge)).filter(|&var| self.aliases.is_register(var))?;
        let block = self.hssa.block(self.cfg, merge);
        let is_needed = if block == self.cfg.exit() {
            self.is_renamed[var.index()] && versions_at_end(self.routine, self.cfg, self.hssa, merge).len() > 1
        } else {
            !self.cfg.phis(self.routine, block).any(|(_, phi)| phi.dest == var)
        };
        is_needed.then_some(var)
    }

    fn variable(&self, version: Version) -> Option<VarId> {
        self.aliases.variable(self.hssa.place(version)).filter(|var| self.is_renamed[var.index()])
    }

    pub(crate) fn renaming(&self) -> Renaming {
        let SsaForm { routine, cfg, hssa, .. } = *self;
        let (mut phis, mut named) = (Vec::new(), Vec::new());
        for block in cfg.nodes().filter(|&block| cfg.is_reachable(block)) {
            for &merge in hssa.merges(block) {
                if let Some(var) = self.new_phi_for(merge) {
                    named.push((var.as_u32(), merge));
                    phis.push((var, merge));
                }
            }
            for &id in cfg.stmts(block) {
                if let Some(var) = routine[id].instr.dest().filter(|var| self.is_renamed[var.index()]) {
                    named.push((var.as_u32(), hssa.defined_by(id)));
                }
            }
        }
        phis.sort_unstable();
        let versions = Table::new(self.is_renamed.len(), &named);
        let (names, phis) = (self.names(&versions), phis.into_iter().map(|(_, merge)| merge).collect());
        Renaming { is_renamed: self.is_renamed.clone(), phis, versions, names }
    }

    /// `x_1`, `x_2`, …, passing over any name that is taken. A version of `x_1` is still one of `x`.
    fn names(&self, versions: &Table<Version>) -> SecondaryMap<Version, SmolStr> {
        let mut names = SecondaryMap::new();
        let mut last_suffix: SecondaryMap<VarId, u64> = SecondaryMap::new();
        for (var, variable) in self.routine.vars() {
            let root = variable.version_of.unwrap_or(var);
            for &version in &versions[var.index()] {
                names[version] = loop {
                    last_suffix[root] += 1;
                    let name = format_smolstr!("{}_{}", self.routine[root].name, last_suffix[root]);
                    if self.routine.lookup(&name).is_none() {
                        break name;
                    }
                };
            }
        }
        names
    }
}

impl Renaming {
    pub(crate) fn is_renamed(&self, var: VarId) -> bool {
        self.is_renamed[var.index()]
    }
}

/// The `return` or `stop` that an edge into Exit is, unless it only falls or jumps to the end of the listing.
pub(crate) fn leaving_stmt(routine: &Routine, edge: Edge) -> Option<StmtId> {
    edge.way.jump().filter(|&id| routine[id].instr.targets().is_empty())
}

/// The different versions that reach the end of the listing, of those that meet in a merge at Exit.
pub(crate) fn versions_at_end(routine: &Routine, cfg: &Cfg, hssa: &Hssa, merge: Version) -> Vec<Version> {
    let edges =
        cfg.edges_into(cfg.exit()).filter(|&edge| cfg.is_reachable(edge.from) && leaving_stmt(routine, edge).is_none());
    edges.map(|edge| hssa.merge_args(merge)[edge.nth as usize]).unique().collect()
}
