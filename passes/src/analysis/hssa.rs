//! Versions for every place, memory included (Chow, Chan, Liu, Lo and Streich's HSSA).
//!
//! The routine is left as it is; the versions are kept beside it. Each assignment makes a new version of its variable.
//! A statement that *may* write a place makes one too, `x_2 = χ(x_1)`, and one that may read it has a `μ(x_2)`. Where
//! versions meet there is a merge, placed at the iterated dominance frontier (Cytron et al.). So each use has exactly
//! one definition, and following merges and χs back from it gives its reaching definitions, in linear space.
//!
//! The `ssa` pass writes the registers' versions and merges into the listing, as names and phis.

mod names;
mod placing;
mod renaming;

use std::ops::Range;

use do10_ir::{BitSet, BlockId, Cfg, Edge, EntityRef, Expr, Instr, Operand, PrimaryMap, Routine, StmtId, VarId};
use rustc_hash::FxHashSet;

use super::{Aliases, Facts, Place};
use crate::support::Table;
pub(crate) use names::VersionNames;

/// Each place's version on entry has the place's own index.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Version(u32);
cranelift_entity::entity_impl!(Version, "version");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Def {
    Entry,
    /// The statement assigns the variable by name.
    Stmt(StmtId),
    /// The statement may write the place, and otherwise leaves this earlier version.
    Chi(StmtId, Version),
    /// `block` is in the frontier of `cause`, which defines the place. Exit has a merge for all that outlives it.
    Merge {
        block: BlockId,
        cause: BlockId,
    },
}

/// Which of the joins in the iterated frontier get a merge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    Minimal,
    /// Only for places that some block reads before assigning.
    SemiPruned,
    /// For a register, only where it is live.
    #[default]
    Pruned,
}

/// Unreachable code has no versions.
#[derive(Debug)]
pub struct Hssa {
    versions: PrimaryMap<Version, (Place, Def)>,
    merges: Table<Version>,
    /// Where each merge's arguments lie in `reads`, indexed from the first merge.
    merge_args: Vec<Range<u32>>,
    /// The indices in `reads`, in order, that only stand in for a phi's constants.
    stand_ins: Vec<u32>,
    first_merge: usize,
    reads: Vec<Version>,
    stmts: Vec<StmtVersions>,
}

#[derive(Clone, Debug, Default)]
struct StmtVersions {
    /// A stretch of `Hssa::reads`.
    reads: Range<u32>,
    writes: Range<u32>,
}

/// A move of the construction, for whoever is watching it.
#[derive(Clone, Copy)]
pub(crate) enum Event<'a> {
    /// A place has its merges. These blocks went through the worklist, starting with the `sites` that define it.
    Placed {
        place: Place,
        worklist: &'a [BlockId],
        sites: usize,
    },
    /// Renaming comes to a block, and pushes its merges.
    Entered(BlockId),
    Renamed(StmtId),
    /// The merges and phis at the end of an edge take their arguments from it.
    Passed(Edge),
    /// It has finished with all that a block dominates.
    Left(BlockId),
}

/// A phi reads each argument at the end of the block that it comes from. A constant stands in as a read of the phi's
/// own variable.
#[derive(Clone, Copy)]
struct PhiArg {
    /// Its index in `Hssa::reads`.
    at: u32,
    place: Place,
    is_variable: bool,
}

impl Form {
    pub const NAMES: [(&str, Form); 3] =
        [("minimal", Form::Minimal), ("semi-pruned", Form::SemiPruned), ("pruned", Form::Pruned)];
}

impl Hssa {
    pub const VIEW: &str = "hssa";

    pub fn new(routine: &Routine, facts: Facts, form: Form) -> Hssa {
        Hssa::watched(routine, facts, form, &mut |_| {})
    }

    /// Places the merges, and then renames.
    pub(crate) fn watched(routine: &Routine, facts: Facts, form: Form, watcher: &mut impl FnMut(Event)) -> Hssa {
        let places = facts.aliases(routine).count();
        let mut hssa = Hssa {
            versions: PrimaryMap::with_capacity(places + 2 * routine.len()),
            merges: Table::new(0, &[]),
            merge_args: Vec::new(),
            stand_ins: Vec::new(),
            first_merge: places,
            reads: Vec::with_capacity(3 * routine.len()),
            stmts: vec![StmtVersions::default(); routine.capacity()],
        };
        for place in (0..places).map(Place::new) {
            hssa.versions.push((place, Def::Entry));
        }
        let phi_args = hssa.list_phi_args(routine, facts);
        placing::place_merges(&mut hssa, routine, facts, form, &phi_args, watcher);
        renaming::rename(&mut hssa, routine, facts, &phi_args, watcher);
        hssa
    }

    /// For each place that may need merges in the pruned form, the blocks that define it. Phis are taken to read nothing.
    pub(crate) fn sites_needing_merges(routine: &Routine, facts: Facts) -> Table<BlockId> {
        placing::definition_sites(routine, facts, Form::Pruned, &Table::new(facts.cfg(routine).size(), &[]))
    }

    /// Makes room for the arguments of the routine's own phis, and lists them by the block that each comes from.
    fn list_phi_args(&mut self, routine: &Routine, facts: Facts) -> Table<PhiArg> {
        let (cfg, aliases, mut args) = (facts.cfg(routine), facts.aliases(routine), Vec::new());
        for block in cfg.blocks().filter(|&block| cfg.is_reachable(block)) {
            for (id, phi) in cfg.phis(routine, block) {
                let start = self.reads.len() as u32;
                for (&(way, operand), at) in phi.args.iter().zip(start..) {
                    let place = aliases.place(operand.var().unwrap_or(phi.dest));
                    let arg = PhiArg { at, place, is_variable: operand.var().is_some() };
                    args.push((cfg.source(block, way).as_u32(), arg));
                    self.reads.push(Version(place.as_u32()));
                    self.stand_ins.extend((!arg.is_variable).then_some(at));
                }
                self.stmts[id.index()].reads = start..self.reads.len() as u32;
            }
        }
        Table::new(cfg.size(), &args)
    }

    pub fn count(&self) -> usize {
        self.versions.len()
    }

    /// Each place's versions come in the order: entry, merges, then statements' down the dominator tree.
    pub fn versions(&self) -> impl Iterator<Item = Version> + use<> {
        self.versions.keys()
    }

    pub fn place(&self, version: Version) -> Place {
        self.versions[version].0
    }

    pub fn def(&self, version: Version) -> Def {
        self.versions[version].1
    }

    pub fn block(&self, cfg: &Cfg, version: Version) -> BlockId {
        match self.def(version) {
            Def::Entry => Cfg::ENTRY,
            Def::Stmt(id) | Def::Chi(id, _) => cfg.block_of(id),
            Def::Merge { block, .. } => block,
        }
    }

    /// A key that sorts versions down the listing.
    pub(crate) fn listing_order(&self, cfg: &Cfg, version: Version) -> (BlockId, Option<usize>) {
        let position = match self.def(version) {
            Def::Stmt(id) | Def::Chi(id, _) => Some(cfg.position(id)),
            Def::Entry | Def::Merge { .. } => None,
        };
        (self.block(cfg, version), position)
    }

    pub fn merges(&self, block: BlockId) -> &[Version] {
        &self.merges[block.index()]
    }

    /// One for each of `cfg.edges_into(block)`. An unreachable predecessor gives the merge itself.
    pub fn merge_args(&self, merge: Version) -> &[Version] {
        self.stretch(&self.merge_args[merge.index() - self.first_merge])
    }

    /// The versions that a statement may read: its operands, and its μs.
    pub fn reads(&self, id: StmtId) -> &[Version] {
        self.stretch(&self.stmts[id.index()].reads)
    }

    /// The versions that a statement makes: its χs, and last that of its destination.
    pub fn writes(&self, id: StmtId) -> impl DoubleEndedIterator<Item = Version> + use<> {
        self.stmts[id.index()].writes.clone().map(Version)
    }

    /// The version of a place that a statement, other than a phi, reads.
    #[inline]
    pub fn read(&self, id: StmtId, place: Place) -> Version {
        *self.reads(id).iter().find(|&&version| self.place(version) == place).expect("the statement reads the place")
    }

    /// The version of a phi's `nth` argument, if that is a variable.
    pub(crate) fn phi_arg(&self, id: StmtId, nth: usize, arg: Operand) -> Option<Version> {
        arg.var().map(|_| self.reads(id)[nth])
    }

    /// The version that a reachable statement gives its destination.
    pub fn defined_by(&self, id: StmtId) -> Version {
        Version(self.stmts[id.index()].writes.end - 1)
    }

    /// The versions that a merge or χ may be equal to.
    pub fn sources(&self, version: Version) -> &[Version] {
        match &self.versions[version].1 {
            Def::Merge { .. } => self.merge_args(version),
            Def::Chi(_, earlier) => std::slice::from_ref(earlier),
            Def::Entry | Def::Stmt(_) => &[],
        }
    }

    /// For each version, the merges and χs that it is a source of.
    pub(crate) fn users(&self) -> Table<Version> {
        let pairs = self.versions().flat_map(|user| self.sources(user).iter().map(move |source| (source.0, user)));
        Table::new(self.count(), &pairs.collect::<Vec<_>>())
    }

    /// The definitions that reach a use of this version. `None` is the value on entry.
    pub fn definitions(&self, version: Version) -> impl Iterator<Item = Option<StmtId>> {
        let (mut work, mut seen) = (vec![version], FxHashSet::from_iter([version]));
        std::iter::from_fn(move || {
            while let Some(version) = work.pop() {
                for &source in self.sources(version).iter().rev() {
                    if seen.insert(source) {
                        work.push(source);
                    }
                }
                match self.def(version) {
                    Def::Entry => return Some(None),
                    Def::Stmt(id) | Def::Chi(id, _) => return Some(Some(id)),
                    Def::Merge { .. } => {}
                }
            }
            None
        })
    }

    /// The zero versions of memory: those that no statement names, and whose value comes from a χ. HSSA lets them all
    /// share one number, since nothing can be learnt from telling them apart.
    pub fn zero_versions(&self, routine: &Routine, facts: Facts) -> BitSet {
        let (is_named, users) = (self.named_versions(routine, facts), self.users());
        let mut zero = BitSet::new();
        let mut work: Vec<_> = self.versions().filter(|&version| matches!(self.def(version), Def::Chi(..))).collect();
        while let Some(version) = work.pop() {
            if !is_named[version.index()] && zero.insert(version.index()) {
                work.extend(&users[version.index()]);
            }
        }
        zero
    }

    /// For each version, whether it is an operand of some statement, or what one loads from or stores into.
    fn named_versions(&self, routine: &Routine, facts: Facts) -> Vec<bool> {
        let aliases = facts.aliases(routine);
        let mut is_named = vec![false; self.count()];
        for id in facts.cfg(routine).reachable_stmts() {
            let instr = &routine[id].instr;
            let mut read = Vec::from_iter(instr.value().and_then(Expr::base).map(|base| aliases.home(base)));
            instr.each_use(|var| read.push(aliases.place(var)));
            for &version in self.reads(id) {
                is_named[version.index()] |= read.contains(&self.place(version));
            }
            if let Instr::Store { base, .. } = *instr {
                for version in self.writes(id) {
                    is_named[version.index()] |= self.place(version) == aliases.home(base);
                }
            }
        }
        is_named
    }

    /// For each variable, whether it is a register that keeps one value wherever its definition dominates.
    pub(crate) fn single_values(&self, routine: &Routine, aliases: &Aliases) -> impl Fn(VarId) -> bool + use<> {
        let mut values = vec![0_u32; aliases.count()];
        for &(place, def) in self.versions.values().skip(self.first_merge) {
            if matches!(def, Def::Stmt(_)) {
                values[place.index()] += 1;
            }
        }
        // The value on entry counts only if something reads it.
        let mut entry_is_read = vec![false; aliases.count()];
        for (at, version) in (0..).zip(&self.reads) {
            if version.index() < self.first_merge && self.stand_ins.binary_search(&at).is_err() {
                entry_is_read[version.index()] = true;
            }
        }
        let is_single = |var: VarId| {
            let place = aliases.place(var).index();
            aliases.is_register(var) && values[place] + u32::from(entry_is_read[place]) <= 1
        };
        let single: Vec<bool> = routine.vars().keys().map(is_single).collect();
        move |var| single.get(var.index()) == Some(&true)
    }

    fn stretch(&self, range: &Range<u32>) -> &[Version] {
        &self.reads[range.start as usize..range.end as usize]
    }
}
