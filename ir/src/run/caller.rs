//! A subprogram cannot run by itself, so this writes a fragment that calls it.

use std::iter::once;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use crate::{
    Area, AreaId, AreaKind, Arg, Bound, Call, Covered, Dimension, Instr, Operand, PrimaryMap, Program, Routine,
    RoutineId, RoutineKind, Shape, Span, Storage, Type, VarId, Variable,
};

/// The program with a fragment that calls `callee` so many times, in place of its own start.
///
/// The fragment's inputs are the parameters and COMMON. Its results are those that a call can change, and the value
/// returned, under the function's name. Later calls have their own: `n_2`, `n_3` and so on. It takes its names and
/// declarations from `model`, which is the same routine or another version of it, so that two versions can be given the
/// same fragment. It is `None` if the parameters of the two do not match, or one is the address of an address.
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
    let (mut called, mut fragment) = (program.clone(), Routine::new("caller", RoutineKind::Fragment));
    let arguments: Vec<Twins> = (0..calls).map(|_| declare_arguments(&mut fragment, pattern)).collect::<Option<_>>()?;
    let common = declare_common(&mut fragment, &mut called.areas, program, model);
    let inputs = fragment.vars().keys().collect_vec();
    let mut results = inputs.iter().copied().filter(|&var| fragment[var].storage != Storage::Local).collect_vec();

    for mut twins in arguments {
        twins.extend(&common);
        let mut args = Vec::new();
        for &param in &pattern.params {
            let var = twins[&param];
            if let Shape::Array(dimensions) = &mut fragment.var_mut(var).shape {
                *dimensions =
                    dimensions.iter().map(|dimension| translated(dimension, &twins)).collect::<Option<_>>()?;
                // Old Fortran writes `a(1)` for `a(*)`.
                dimensions.last_mut()?.upper.take_if(|upper| *upper == Bound::Const(1));
            }
            let is_shared = pattern[param].storage == Storage::Reference || !fragment[var].is_scalar();
            let value = if is_shared { Operand::Addr(var) } else { var.into() };
            args.push(Arg { value, ty: value.ty(&fragment) });
            results.extend(is_shared.then_some(var));
        }
        let returned = pattern.returns.filter(|ty| !ty.is_address());
        let dest = returned.map(|ty| declare(&mut fragment, Variable::scalar(pattern.name.clone(), ty)));
        results.extend(dest);
        fragment.push(Instr::Call(Call { dest, callee, args }.into()), Span::default());
    }

    let alphabetical = |vars: Vec<VarId>| vars.into_iter().sorted_by_key(|&var| fragment[var].name.clone()).collect();
    (fragment.inputs, fragment.results) = (alphabetical(inputs), alphabetical(results));
    if let Some(entry) = called.entry() {
        called.routines[entry].kind = RoutineKind::Subprogram;
    }
    called.routines.push(fragment);
    Some(called)
}

/// The fragment's variable for each of the model's.
type Twins = FxHashMap<VarId, VarId>;

fn declare_arguments(fragment: &mut Routine, pattern: &Routine) -> Option<Twins> {
    let twin = |&param: &VarId| {
        let mut variable = Variable { storage: Storage::Local, ..pattern[param].clone() };
        if let Some(ty) = variable.ty.pointee() {
            (variable.ty, variable.shape) = (Some(ty).filter(|ty| !ty.is_address())?, Shape::Cells);
        }
        Some((param, declare(fragment, variable)))
    };
    pattern.params.iter().map(twin).collect()
}

/// Each routine may see a COMMON block in its own way, so any view that adds to the model's own is taken too.
fn declare_common(
    fragment: &mut Routine,
    areas: &mut PrimaryMap<AreaId, Area>,
    program: &Program,
    model: (&Program, RoutineId),
) -> Twins {
    let views = once(&model.0[model.1]).chain(model.0.routines.values()).map(|view| (model.0, view));
    let (mut twins, mut covered) = (Twins::default(), Covered::default());
    for (nth, (owner, view)) in views.chain(program.routines.values().map(|view| (program, view))).enumerate() {
        for (member, variable) in view.vars() {
            if let Storage::Area { area, offset } = variable.storage
                && owner.areas[area].kind == AreaKind::Common
            {
                let storage = Storage::Area { area: same_area(areas, &owner.areas[area]), offset };
                if covered.add(storage, variable.bytes().unwrap_or(0)) || nth == 0 {
                    let var = declare(fragment, Variable { storage, ..variable.clone() });
                    twins.extend((nth == 0).then_some((member, var)));
                }
            }
        }
    }
    twins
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

/// The COMMON block of this name, which is added or lengthened if need be.
fn same_area(areas: &mut PrimaryMap<AreaId, Area>, area: &Area) -> AreaId {
    let found = areas.iter().find(|(_, other)| other.kind == area.kind && other.name.eq_ignore_ascii_case(&area.name));
    let id = found.map(|(id, _)| id).unwrap_or_else(|| areas.push(area.clone()));
    areas[id].bytes = areas[id].bytes.max(area.bytes);
    id
}

fn translated(dimension: &Dimension, twins: &Twins) -> Option<Dimension> {
    fn bound(old: &Bound, twins: &Twins) -> Option<Bound> {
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
