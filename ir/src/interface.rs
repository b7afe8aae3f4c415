//! What a routine takes from outside and what a fragment leaves behind.

use cranelift_entity::EntityRef;
use itertools::Itertools;

use crate::dataflow::{self, Direction, GenKill, Meet, SetProblem};
use crate::{BitSet, Cfg, Instr, Operand, Routine, Span, StmtId, Storage, VarId};

/// Gives a fragment these results, and as its inputs the names that are then live on entry.
pub fn set_results(fragment: &mut Routine, results: Vec<VarId>) {
    fragment.results = alphabetical(fragment, results);
    fragment.inputs = needed_inputs(fragment);
}

/// The names whose first values a fragment may see, whatever it lists as its inputs.
pub fn needed_inputs(fragment: &Routine) -> Vec<VarId> {
    // An array is never assigned whole, so its first contents matter unless it is only stored to.
    let mut addressed = Vec::new();
    for instr in fragment.instrs() {
        instr.each_operand(|operand| {
            if let Operand::Addr(var) = operand
                && !matches!(instr, Instr::Store { base, .. } if *base == operand)
            {
                addressed.push(var);
            }
        });
    }
    let (scalars, mut inputs): (Vec<_>, Vec<_>) = addressed.into_iter().partition(|&var| fragment[var].is_scalar());
    inputs.extend(live_on_entry(fragment, &scalars.iter().map(|var| var.index()).collect()));
    inputs.extend(reached_by_calls(fragment));
    inputs.extend(fragment.vars().values().flat_map(|variable| variable.bound_variables()));
    alphabetical(fragment, inputs)
}

/// The variables and arrays that a fragment may assign, less its temporaries and pointers.
pub fn assigned(fragment: &Routine) -> Vec<VarId> {
    let mut found = assigned_with_temporaries(fragment);
    found.retain(|&var| !fragment[var].temporary && !fragment[var].ty.is_address());
    alphabetical(fragment, found)
}

/// All the variables and arrays that a routine may assign, some of them more than once.
pub fn assigned_with_temporaries(fragment: &Routine) -> Vec<VarId> {
    // Which names each address may come from, so that `t1[t2] = x` counts for the array behind t1.
    let mut flows = vec![Vec::new(); fragment.vars().len()];
    let (mut found, mut written, mut stored) = (Vec::new(), Vec::new(), Vec::new());
    let mut loads_addresses = false;
    for instr in fragment.instrs() {
        found.extend(instr.dest());
        let is_load = instr.value().is_some_and(|value| value.base().is_some());
        loads_addresses |=
            instr.is_call() || is_load && instr.dest().is_some_and(|dest| fragment[dest].ty.is_address());
        match instr {
            Instr::Store { base, value, .. } => {
                written.push(*base);
                stored.push(*value);
            }
            Instr::Call(call) => written.extend(call.args.iter().map(|arg| arg.value)),
            _ => instr.dest().into_iter().for_each(|dest| instr.each_operand(|from| flows[dest.index()].push(from))),
        }
    }
    found.extend(reached_by_calls(fragment));
    written.append(&mut stored);
    while let Some(address) = written.pop() {
        match address {
            Operand::Addr(var) => {
                found.push(var);
                // Whoever has a pointer's address may load the pointer, and store through that.
                if loads_addresses && fragment[var].ty.is_address() {
                    written.append(&mut flows[var.index()]);
                }
            }
            Operand::Var(var) if fragment[var].ty.is_address() => written.append(&mut flows[var.index()]),
            _ => {}
        }
    }
    found
}

/// A callee may read or assign what lies in an area without being passed it.
fn reached_by_calls(fragment: &Routine) -> Vec<VarId> {
    let has_call = fragment.instrs().any(Instr::is_call);
    fragment.vars().keys().filter(|&var| has_call && matches!(fragment[var].storage, Storage::Area { .. })).collect()
}

/// The scalars that some path reads by name, or leaves as a result, before assigning them by name.
pub fn read_before_assigned(routine: &Routine) -> Vec<VarId> {
    live_on_entry(routine, &BitSet::new())
}

/// The locals whose first value may be seen: by name before they are assigned, or through their address.
pub fn relying_on_zero(routine: &Routine) -> Vec<VarId> {
    let mut found = read_before_assigned(routine);
    for instr in routine.instrs() {
        instr.each_operand(|operand| found.extend(if let Operand::Addr(var) = operand { Some(var) } else { None }));
    }
    let is_local = |var: &VarId| routine[*var].storage == Storage::Local && !routine.params.contains(var);
    found.into_iter().unique().filter(is_local).collect()
}

/// For each of some loops, in the order of their spans in the source, the scalars that may be read after it.
pub fn live_after(routine: &Routine, loops: &[Span]) -> Vec<Vec<VarId>> {
    let (cfg, mut addressed) = (Cfg::new(routine), BitSet::new());
    for instr in routine.instrs() {
        instr.each_operand(|operand| {
            if let Operand::Addr(var) = operand
                && routine[var].is_scalar()
            {
                addressed.insert(var.index());
            }
        });
    }
    let (solution, mut live) = (liveness(routine, &cfg, &addressed, true), vec![Vec::new(); loops.len()]);
    let within = |id: &StmtId| {
        let at = routine[*id].span.start;
        loops.partition_point(|span| span.start <= at).checked_sub(1).filter(|&nth| at < loops[nth].end)
    };
    for block in cfg.blocks() {
        let Some(nth) = cfg.stmts(block).last().and_then(within) else { continue };
        for next in cfg.succs(block).filter(|&next| cfg.stmts(next).first().and_then(within) != Some(nth)) {
            live[nth].extend(solution.entry(next).iter().map(VarId::new));
        }
    }
    live
}

fn live_on_entry(routine: &Routine, addressed: &BitSet) -> Vec<VarId> {
    liveness(routine, &Cfg::new(routine), addressed, false).entry(Cfg::ENTRY).iter().map(VarId::new).collect()
}

/// Any call, and any load but from a named array, is taken to read the `addressed` scalars. If it `is_strict`, a
/// variable is also live where a READ may leave it as it is.
fn liveness(routine: &Routine, cfg: &Cfg, addressed: &BitSet, is_strict: bool) -> dataflow::Solution<BitSet> {
    let mut transfers = vec![GenKill::default(); cfg.size()];
    let mut on_the_way_out = Vec::new();
    for block in cfg.blocks() {
        let GenKill { generated, killed } = &mut transfers[block.index()];
        for &id in cfg.stmts(block) {
            match &routine[id].instr {
                Instr::Phi(phi) => {
                    on_the_way_out.extend(phi.args.iter().filter_map(|&(way, arg)| Some((block, way, arg.var()?))));
                }
                // `x = input(x)` needs no value in `x`: it only leaves `x` as it is.
                Instr::Input { dest, operand: Some(operand), .. } if operand.var() == *dest && !is_strict => {}
                instr => instr.each_use(|var| {
                    if !killed.contains(var.index()) {
                        generated.insert(var.index());
                    }
                }),
            }
            let is_indirect = match &routine[id].instr {
                Instr::Assign { value, .. } => {
                    value.base().is_some_and(|base| !matches!(base, Operand::Addr(var) if !routine[var].is_scalar()))
                }
                instr => instr.is_call(),
            };
            if is_indirect && !addressed.is_empty() {
                let mut read = addressed.clone();
                read.subtract(killed);
                generated.union_with(&read);
            }
            if let Some(dest) = routine[id].instr.dest() {
                killed.insert(dest.index());
            }
        }
    }
    for (block, way, var) in on_the_way_out {
        let source = &mut transfers[cfg.source(block, way).index()];
        if !source.killed.contains(var.index()) {
            source.generated.insert(var.index());
        }
    }
    let boundary: BitSet = routine.results.iter().filter(|&&var| routine[var].is_scalar()).map(|v| v.index()).collect();
    let universe = routine.vars().len();
    let problem = SetProblem { boundary, ..SetProblem::new(Direction::Backward, Meet::Union, universe, transfers) };
    dataflow::solve(cfg, &problem)
}

fn alphabetical(routine: &Routine, mut vars: Vec<VarId>) -> Vec<VarId> {
    vars.sort_unstable();
    vars.dedup();
    vars.sort_by_cached_key(|&var| (routine[var].name.to_lowercase(), routine[var].name.clone()));
    vars
}
