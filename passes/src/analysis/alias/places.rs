//! Finding a routine's places, and numbering them: virtual variables, the rest of memory, and then registers.

use do10_ir::{BitSet, BlockId, Cfg, EntityRef, Expr, Instr, Operand, Routine, Storage, VarId, Variable};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Aliases, Memory, Place, Places, Precision};
use crate::analysis::Facts;

/// A register that is mentioned over this many blocks or more counts as long-lived.
const LONG_LIFE: usize = 32;

/// The places, with none yet known to overlap. The `demoted` variables count as memory.
pub(super) fn find(routine: &Routine, facts: Facts, demoted: &BitSet) -> Aliases {
    let usage = usage(routine, facts.cfg(routine));
    let (in_memory, registers) = memory_and_registers(routine, facts, &usage, demoted);
    let reassigned = registers.iter().filter(|&&var| usage[var.index()].may_need_merges(&routine[var])).count();
    let bases = routine.vars().keys().filter(|var| usage[var.index()].is_base).collect_vec();
    let Homes { virtuals, of_bases } = homes(routine, facts, &in_memory, &bases);

    // The last place is shared by the variables that nothing mentions.
    let named = in_memory.iter().chain(&registers).map(|&var| Some(var));
    let variables = virtuals.iter().map(|_| None).chain(named).chain([None]).collect_vec();
    let mut places = vec![Place::new(variables.len() - 1); routine.vars().len()];
    for (place, var) in variables.iter().enumerate() {
        if let Some(var) = var {
            places[var.index()] = Place::new(place);
        }
    }
    let mut homes = vec![Place::new(0); if bases.is_empty() { 0 } else { routine.vars().len() }];
    for (base, home) in bases.iter().zip(of_bases) {
        homes[base.index()] = match home {
            Home::Array(array) => places[array.index()],
            Home::Virtual(index) => Place::new(index),
        };
    }
    let addresses = virtuals.into_iter().map(Operand::Var).chain(in_memory.into_iter().map(Operand::Addr));
    let memory = addresses.map(|address| Memory { address, overlapping: Places::new() }).collect();
    Aliases {
        memory,
        places,
        variables,
        homes,
        calls: FxHashMap::default(),
        at_exit: BitSet::new(),
        pool: None,
        reassigned,
    }
}

#[derive(Clone, Copy, Default)]
struct Usage {
    /// The first block that names it, and the last.
    blocks: Option<(BlockId, BlockId)>,
    assignments: u32,
    has_address_taken: bool,
    /// Something is loaded or stored through it.
    is_base: bool,
}

impl Usage {
    /// A variable that the compiler has made, and assigns once, is read only where that assignment dominates.
    fn may_need_merges(self, variable: &Variable) -> bool {
        let is_made = variable.temporary || variable.version_of.is_some();
        self.assignments > u32::from(is_made) && self.blocks.is_some_and(|(first, last)| first != last)
    }

    #[inline]
    fn mention(&mut self, block: BlockId) {
        self.blocks = Some((self.blocks.map_or(block, |(first, _)| first), block));
    }
}

fn usage(routine: &Routine, cfg: &Cfg) -> Vec<Usage> {
    let mut usage = vec![Usage::default(); routine.vars().len()];
    for var in routine.params.iter().chain(&routine.inputs).chain(&routine.results) {
        usage[var.index()].mention(Cfg::ENTRY);
    }
    for &id in cfg.listing() {
        let (instr, block) = (&routine[id].instr, cfg.block_of(id));
        if let Some(dest) = instr.dest() {
            usage[dest.index()].mention(block);
            usage[dest.index()].assignments += 1;
        }
        instr.each_operand(|operand| match operand {
            Operand::Var(var) => usage[var.index()].mention(block),
            Operand::Addr(var) => usage[var.index()].has_address_taken = true,
            Operand::Const(_) => {}
        });
        if let Instr::Assign { value: Expr::Deref(base) | Expr::Index(base, _), .. }
        | Instr::Store { base, .. }
        | Instr::Free(base) = instr
            && let Operand::Var(var) = base
        {
            usage[var.index()].is_base = true;
        }
    }
    usage
}

/// The registers come longest-lived first, which packs the sets of live variables into few words.
fn memory_and_registers(
    routine: &Routine,
    facts: Facts,
    usage: &[Usage],
    demoted: &BitSet,
) -> (Vec<VarId>, Vec<VarId>) {
    // A slide's `*p = …` may change any variable, if nothing shows what p is.
    let any_may_be_reached =
        facts.precision == Precision::Everything || routine.inputs.iter().any(|&var| routine[var].ty.is_address());
    let (mut in_memory, mut long_lived, mut short_lived) = (Vec::new(), Vec::new(), Vec::new());
    let mut in_one_block = Vec::with_capacity(routine.len());
    for (var, variable) in routine.vars() {
        let is_shared =
            usage[var.index()].has_address_taken || !variable.is_scalar() || variable.storage != Storage::Local;
        let is_in_source = !variable.temporary && variable.version_of.is_none();
        match usage[var.index()].blocks {
            _ if is_shared || any_may_be_reached && is_in_source => in_memory.push(var),
            Some(_) if demoted.contains(var.index()) => in_memory.push(var),
            Some((first, last)) if first == last => in_one_block.push(var),
            Some((first, last)) if last.index() - first.index() < LONG_LIFE => short_lived.push(var),
            Some(_) => long_lived.push(var),
            None => {}
        }
    }
    long_lived.sort_by_key(|var| usage[var.index()].blocks);
    (in_memory, [long_lived, short_lived, in_one_block].concat())
}

/// Where the loads and stores through a base go.
#[derive(Clone, Copy)]
enum Home {
    /// It can point into nothing else.
    Array(VarId),
    /// One is shared by the bases that may point to the same things.
    Virtual(usize),
}

struct Homes {
    /// For each virtual variable, the first base that goes through it.
    virtuals: Vec<VarId>,
    of_bases: Vec<Home>,
}

fn homes(routine: &Routine, facts: Facts, in_memory: &[VarId], bases: &[VarId]) -> Homes {
    let targets = |address: Operand| (facts.points_to.targets(facts.id, address), address.ty(routine));
    let mut by_targets = FxHashMap::default();
    if facts.precision.follows_pointers() {
        for &array in in_memory.iter().filter(|&&var| !routine[var].is_scalar()) {
            // In a recursive routine an address of a local array may be that of another call's.
            if routine[array].storage != Storage::Local || !facts.points_to.calls.is_recursive(facts.id) {
                by_targets.insert(targets(Operand::Addr(array)), Home::Array(array));
            }
        }
    }
    let mut homes = Homes { virtuals: Vec::new(), of_bases: Vec::with_capacity(bases.len()) };
    for &base in bases {
        let next = Home::Virtual(homes.virtuals.len());
        let home = *by_targets.entry(targets(base.into())).or_insert(next);
        if matches!(home, Home::Virtual(index) if index == homes.virtuals.len()) {
            homes.virtuals.push(base);
        }
        homes.of_bases.push(home);
    }
    homes
}
