//! Finding a routine's places, and which of them may overlap at each level of precision.

use do10_ir::{BitSet, BlockId, Cfg, EntityRef, Expr, Instr, Operand, Routine, RoutineKind, Storage, Type, VarId};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Aliases, CallPlaces, Place, Places, Precision};
use crate::analysis::{Facts, Object, PointsTo};

/// A place in memory, with what the levels of precision go by.
struct Memory<'a> {
    place: Place,
    address: Operand,
    objects: &'a BitSet,
    ty: Type,
    /// Its storage is not fixed by its declaration.
    indirect: bool,
}

impl Aliases {
    pub fn new(routine: &Routine, facts: Facts) -> Aliases {
        let Scan { in_memory, registers, bases } = scan(routine, facts);
        let (virtuals, homes) = classify(routine, facts, &in_memory, &bases);
        // The last place is shared by the variables that nothing mentions.
        let named = in_memory.iter().chain(&registers).map(|&var| Some(var));
        let variables = virtuals.iter().map(|_| None).chain(named).chain([None]).collect_vec();
        let mut places = vec![Place::new(variables.len() - 1); routine.vars().len()];
        for (place, var) in variables.iter().enumerate().filter_map(|(place, var)| Some((place, (*var)?))) {
            places[var.index()] = Place::new(place);
        }
        let (memory, calls, at_exit) = Default::default();
        let mut aliases = Aliases {
            memory,
            places,
            variables,
            homes: vec![Place::new(0); if bases.is_empty() { 0 } else { routine.vars().len() }],
            calls,
            at_exit,
        };
        for (base, home) in bases.iter().zip(homes) {
            aliases.homes[base.index()] = home.map_or_else(Place::new, |array| aliases.place(array));
        }

        let through = virtuals.iter().enumerate().map(|(place, &base)| (Place::new(place), base, true));
        let named = in_memory
            .iter()
            .map(|&var| (aliases.place(var), Operand::Addr(var), routine[var].storage == Storage::Reference));
        let describe = |(place, address, indirect): (Place, Operand, bool)| {
            let ty = address.ty(routine).pointee().unwrap_or(Type::Integer);
            Memory { place, address, objects: facts.points_to.targets(facts.id, address), ty, indirect }
        };
        let memory: Vec<Memory> = through.chain(named).map(describe).collect();
        aliases.relate(routine, facts, &memory);
        aliases.at_exit = aliases.find_at_exit(routine, facts, &memory);
        aliases
    }

    fn relate(&mut self, routine: &Routine, facts: Facts, memory: &[Memory]) {
        // Places are looked up by their objects, except the few that may be any of a great many.
        let mut holders = FxHashMap::<usize, Places>::with_capacity_and_hasher(memory.len(), FxBuildHasher);
        let (mut visible, mut broad) = (BitSet::new(), Vec::new());
        for entry in memory {
            visible.union_with(entry.objects);
            if PointsTo::is_unknown(entry.objects) || entry.objects.len() > 32 {
                broad.push(entry);
            } else {
                entry.objects.iter().for_each(|object| holders.entry(object).or_default().push(entry.place));
            }
        }
        let indexed: BitSet = holders.keys().copied().sorted_unstable().collect();
        let all = || memory.iter().map(|entry| entry.place).collect::<Places>();
        let holding = |objects: &BitSet| {
            let meets = |entry: &&&Memory| PointsTo::is_unknown(entry.objects) || entry.objects.intersects(objects);
            let mut found = broad.iter().filter(meets).map(|entry| entry.place).collect::<Places>();
            objects.common(&indexed).for_each(|object| found.extend_from_slice(&holders[&object]));
            found.sort_unstable();
            found.dedup();
            found
        };

        self.memory.reserve(memory.len());
        for entry in memory {
            let is_unknown = PointsTo::is_unknown(entry.objects);
            let mut others = if is_unknown { all() } else { holding(&facts.points_to.touched(entry.objects)) };
            if facts.precision < Precision::PointsTo {
                let typed = |other: &Memory| facts.precision < Precision::Types || other.ty == entry.ty;
                let suspects = memory.iter().filter(|other| (entry.indirect || other.indirect) && typed(other));
                others = others.into_iter().merge(suspects.map(|other| other.place)).dedup().collect();
            }
            others.retain(|other| *other != entry.place);
            self.memory.push((entry.address, others));
        }

        if facts.points_to.calls.callees(facts.id).next().is_none() {
            return;
        }
        for &id in facts.cfg(routine).listing() {
            let Instr::Call(call) = &routine[id].instr else { continue };
            // On a slide, a call to a routine that is not shown may change any array.
            let opaque = routine.kind == RoutineKind::Fragment && facts.points_to.is_external(call.callee);
            let places = if facts.precision < Precision::PointsTo || opaque {
                CallPlaces { reads: all(), writes: all() }
            } else {
                let effects = facts.points_to.effects(facts.id, call, &visible);
                CallPlaces { reads: holding(&effects.reads), writes: holding(&effects.writes) }
            };
            self.calls.insert(id, places);
        }
    }

    fn find_at_exit(&self, routine: &Routine, facts: Facts, memory: &[Memory]) -> BitSet {
        let mut places = BitSet::new();
        routine
            .results
            .iter()
            .for_each(|&var| self.each_overlapping(self.place(var), |place| _ = places.insert(place.index())));
        let calls = &facts.points_to.calls;
        let has_caller = routine.kind == RoutineKind::Subprogram || calls.sites(facts.id) > 0;
        for entry in memory {
            let is_own =
                |object| matches!(facts.points_to.object(object), Object::Local(owner, _) if owner == facts.id);
            let outlives = match self.variable(entry.place) {
                Some(var) => has_caller && routine[var].storage != Storage::Local,
                None if has_caller => calls.is_recursive(facts.id) || !entry.objects.iter().all(is_own),
                None => PointsTo::is_unknown(entry.objects),
            };
            if outlives {
                places.insert(entry.place.index());
            }
        }
        places
    }
}

struct Scan {
    in_memory: Vec<VarId>,
    /// The longest-lived first, by where they start, which packs the sets of live variables into few words.
    registers: Vec<VarId>,
    /// The address variables that are loaded from or stored through.
    bases: Vec<VarId>,
}

fn scan(routine: &Routine, facts: Facts) -> Scan {
    let (mut taken, mut is_base) = (vec![false; routine.vars().len()], vec![false; routine.vars().len()]);
    let mut mentioned: Vec<Option<(u32, u32)>> = vec![None; routine.vars().len()];
    let cfg = facts.cfg(routine);
    let mut mention =
        |var: VarId, block: BlockId| mentioned[var.index()].get_or_insert((block.as_u32(), 0)).1 = block.as_u32();
    routine.params.iter().chain(&routine.inputs).chain(&routine.results).for_each(|&var| mention(var, Cfg::ENTRY));
    for &id in cfg.listing() {
        let (instr, block) = (&routine[id].instr, cfg.block_of(id));
        if let Some(dest) = instr.dest() {
            mention(dest, block);
        }
        instr.each_operand(|operand| match operand {
            Operand::Var(var) => mention(var, block),
            Operand::Addr(var) => taken[var.index()] = true,
            Operand::Const(_) => {}
        });
        if let Instr::Assign { value: Expr::Deref(base) | Expr::Index(base, _), .. }
        | Instr::Store { base, .. }
        | Instr::Free(base) = instr
            && let Operand::Var(var) = base
        {
            is_base[var.index()] = true;
        }
    }
    // A slide's `*p = …` may change any variable, if nothing shows what p is.
    let all_named =
        facts.precision == Precision::Everything || routine.inputs.iter().any(|&var| routine[var].ty.is_address());
    let (mut in_memory, mut by_life) = (Vec::with_capacity(16), [0, 16, routine.len()].map(Vec::with_capacity));
    for (var, variable) in routine.vars().iter() {
        let is_shared = !variable.is_scalar() || variable.storage != Storage::Local;
        match mentioned[var.index()] {
            _ if taken[var.index()] || is_shared => in_memory.push(var),
            _ if all_named && !variable.temporary && variable.version_of.is_none() => in_memory.push(var),
            Some((first, last)) => by_life[usize::from(last - first < 32) + usize::from(last == first)].push(var),
            None => {}
        }
    }
    by_life[0].sort_by_key(|var: &VarId| mentioned[var.index()]);
    let bases = is_base.iter().positions(|&is_base| is_base).map(VarId::new).collect();
    Scan { in_memory, registers: by_life.concat(), bases }
}

/// Gives each base its home: the array that it must point into, or else a virtual variable shared by bases that may
/// point to the same things.
fn classify(
    routine: &Routine,
    facts: Facts,
    in_memory: &[VarId],
    bases: &[VarId],
) -> (Vec<Operand>, Vec<Result<VarId, usize>>) {
    let targets = |address: Operand| (facts.points_to.targets(facts.id, address), address.ty(routine));
    // In a recursive routine an address of a local array may be that of another call's.
    let is_unique =
        |var: VarId| routine[var].storage != Storage::Local || !facts.points_to.calls.is_recursive(facts.id);
    let arrays = in_memory
        .iter()
        .filter(|&&var| facts.precision == Precision::PointsTo && !routine[var].is_scalar() && is_unique(var));
    let mut known: FxHashMap<_, Result<VarId, usize>> =
        arrays.map(|&var| (targets(Operand::Addr(var)), Ok(var))).collect();

    let mut virtuals = Vec::new();
    let mut home = |base: VarId| {
        *known.entry(targets(base.into())).or_insert_with(|| {
            virtuals.push(base.into());
            Err(virtuals.len() - 1)
        })
    };
    let homes = bases.iter().map(|&base| home(base)).collect();
    (virtuals, homes)
}
