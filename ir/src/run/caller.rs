//! A subprogram cannot run by itself, so this writes a fragment that calls it.

use std::iter::{once, repeat_n};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use crate::{
    Area, AreaId, AreaKind, Arg, Bound, Call, Covered, Dimension, Instr, Operand, Program, Routine, RoutineId,
    RoutineKind, Shape, Span, Storage, Type, VarId, Variable,
};

/// The program with a fragment that calls `callee` so many times, in place of its own start.
///
/// The fragment's inputs are the parameters and COMMON. Its results are those that the calls can change, and the last
/// value returned, under the function's name. It takes its names and declarations from `model`, which is the same
/// routine or another version of it, so that two versions can be given the same fragment. It is `None` if the
/// parameters of the two do not match, or one is the address of an address.
pub fn with_caller(
    program: &Program,
    callee: RoutineId,
    model: (&Program, RoutineId),
    calls: usize,
) -> Option<Program> {
    let pattern = &model.0[model.1];
    if signature(&program[callee]) != signature(pattern) {
        return None;
    }
    let mut called = program.clone();
    let mut fragment = Routine::new("caller", RoutineKind::Fragment);
    let mut results = Vec::new();

    let mut twins = FxHashMap::default();
    for &param in &pattern.params {
        let mut variable = Variable { storage: Storage::Local, ..pattern[param].clone() };
        if let Some(ty) = variable.ty.pointee() {
            (variable.ty, variable.shape) = (Some(ty).filter(|ty| !ty.is_address())?, Shape::Cells);
        }
        let shared = pattern[param].storage == Storage::Reference || !variable.is_scalar();
        let var = declare(&mut fragment, variable);
        twins.insert(param, var);
        results.extend(shared.then_some(var));
    }
    // Each routine may see a COMMON block in its own way, so any view that adds to the earlier ones is taken.
    let views = once(pattern).chain(model.0.routines.values()).map(|view| (model.0, view));
    let mut covered = Covered::default();
    for (nth, (owner, view)) in views.chain(program.routines.values().map(|view| (program, view))).enumerate() {
        for (member, variable) in view.vars() {
            if let Storage::Area { area, offset } = variable.storage
                && owner.areas[area].kind == AreaKind::Common
            {
                let storage = Storage::Area { area: same_area(&mut called, &owner.areas[area]), offset };
                if covered.add(storage, variable.bytes()?) || nth == 0 {
                    let var = declare(&mut fragment, Variable { storage, ..variable.clone() });
                    twins.extend((nth == 0).then_some((member, var)));
                    results.push(var);
                }
            }
        }
    }
    for param in &pattern.params {
        if let Shape::Array(dimensions) = &mut fragment.var_mut(twins[param]).shape {
            *dimensions = dimensions.iter().map(|dimension| translated(dimension, &twins)).collect::<Option<_>>()?;
            // Old Fortran writes `a(1)` for `a(*)`.
            dimensions.last_mut()?.upper.take_if(|upper| *upper == Bound::Const(1));
        }
    }
    let inputs = fragment.vars().keys().collect();

    let args = pattern.params.iter().map(|param| {
        let value = if results.contains(&twins[param]) { Operand::Addr(twins[param]) } else { twins[param].into() };
        Arg { value, ty: value.ty(&fragment) }
    });
    let args = args.collect();
    let returned = pattern.returns.filter(|ty| !ty.is_address());
    let dest = returned.map(|ty| declare(&mut fragment, Variable::scalar(pattern.name.clone(), ty)));
    results.extend(dest);
    for call in repeat_n(Call { dest, callee, args }, calls) {
        fragment.push(Instr::Call(call.into()), Span::default());
    }

    let alphabetical = |vars: Vec<VarId>| vars.into_iter().sorted_by_key(|&var| fragment[var].name.clone()).collect();
    (fragment.inputs, fragment.results) = (alphabetical(inputs), alphabetical(results));
    if let Some(entry) = called.entry() {
        called.routines[entry].kind = RoutineKind::Subprogram;
    }
    called.routines.push(fragment);
    Some(called)
}

/// What a caller relies on. A pass may widen what is passed by value, but not what lies in the caller's storage.
fn signature(routine: &Routine) -> (Vec<(Type, Storage)>, Option<Type>) {
    let param = |&param: &VarId| match routine[param] {
        Variable { ty, storage: Storage::Reference, .. } => (ty, Storage::Reference),
        Variable { ty, storage, .. } => (ty.widened(), storage),
    };
    (routine.params.iter().map(param).collect(), routine.returns.map(Type::widened))
}

fn declare(fragment: &mut Routine, variable: Variable) -> VarId {
    let spell = |n| if n == 1 { variable.name.clone() } else { format_smolstr!("{}_{n}", variable.name) };
    let name = fragment.unused_name(1, spell);
    fragment.declare(Variable { name, temporary: false, version_of: None, ..variable })
}

/// The program's COMMON block of this name, which is added or lengthened if need be.
fn same_area(program: &mut Program, area: &Area) -> AreaId {
    let found = program
        .areas
        .iter()
        .find(|(_, other)| other.kind == area.kind && other.name.eq_ignore_ascii_case(&area.name))
        .map(|(id, _)| id);
    let id = found.unwrap_or_else(|| program.areas.push(area.clone()));
    program.areas[id].bytes = program.areas[id].bytes.max(area.bytes);
    id
}

fn translated(dimension: &Dimension, twins: &FxHashMap<VarId, VarId>) -> Option<Dimension> {
    fn bound(old: &Bound, twins: &FxHashMap<VarId, VarId>) -> Option<Bound> {
        Some(match old {
            Bound::Const(_) => old.clone(),
            Bound::Var(var) => Bound::Var(*twins.get(var)?),
            Bound::Binary(op, left, right) => {
                Bound::Binary(*op, bound(left, twins)?.into(), bound(right, twins)?.into())
            }
        })
    }
    let upper = match &dimension.upper {
        Some(upper) => Some(bound(upper, twins)?),
        None => None,
    };
    Some(Dimension { lower: bound(&dimension.lower, twins)?, upper })
}
