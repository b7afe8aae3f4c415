//! Gives a program what it lacks to run: a fragment that calls a subprogram, or all that an undefined routine can reach.

use std::iter::once;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use crate::{
    Area, AreaId, AreaKind, Arg, BinaryOp, Bound, Call, Covered, Dimension, Expr, Instr, Operand, PrimaryMap, Program,
    Routine, RoutineId, RoutineKind, Shape, Span, Storage, Type, VarId, Variable,
};

/// How a subprogram is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Calls {
    pub times: usize,
    /// Whether the pointers of one type all point into the array of the first. The others' inputs are then offsets.
    pub overlap: bool,
}

impl Calls {
    pub const ONCE: Calls = Calls { times: 1, overlap: false };
}

/// The program with a fragment that calls `callee`, in place of its own start.
///
/// The fragment's inputs are the parameters and COMMON. Its results are those that a call can change, and the value
/// returned, under the function's name. Later calls have their own: `n_2`, `n_3` and so on. It takes its names and
/// declarations from `model`, which is the same routine or another version of it, so that two versions can be given the
/// same fragment. It is `None` if the parameters of the two do not match, or one is the address of an address.
pub fn with_caller(
    program: &Program,
    callee: RoutineId,
    model: (&Program, RoutineId),
    calls: Calls,
) -> Option<Program> {
    let pattern = &model.0[model.1];
    if signature(&program[callee]) != signature(pattern) {
        return None;
    }
    let (mut called, mut fragment) = (program.clone(), Routine::new("caller", RoutineKind::Fragment));
    // The source has no such caller.
    called.origin = None;
    let arguments: Vec<Twins> = (1..=calls.times)
        .map(|nth| declare_arguments(&mut fragment, pattern, nth, calls.overlap))
        .collect::<Option<_>>()?;
    let common = declare_common(&mut fragment, &mut called.areas, program, model);
    let inputs = fragment.vars().keys().collect_vec();
    let mut results = inputs.iter().copied().filter(|&var| fragment[var].storage != Storage::Local).collect_vec();

    for (mut twins, nth) in arguments.into_iter().zip(1..) {
        twins.extend(&common);
        let mut args = Vec::new();
        for &param in &pattern.params {
            let var = twins[&param];
            if let Some(first) = overlapped(pattern, param).filter(|_| calls.overlap) {
                let pointer = fragment.declare(fragment.next_temporary(pattern[param].ty));
                let sum = Expr::Binary(BinaryOp::Add, Operand::Addr(twins[&first]), var.into());
                fragment.push(Instr::assign(pointer, sum), Span::default());
                args.push(Arg { value: pointer.into(), ty: pattern[param].ty });
                continue;
            }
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
        let dest = returned.map(|ty| declare(&mut fragment, Variable::scalar(pattern.name.clone(), ty), nth));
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

/// The program with the address of each of the model's COMMON variables as a further argument of every call to a routine
/// that it does not define, so that the routine's stand-in sees and changes them too.
pub fn with_stand_ins(program: &Program, model: &Program) -> Program {
    let mut prepared = program.clone();
    for (id, routine) in program.defined() {
        let calls = routine.stmts().filter(|&stmt| needs_stand_in(program, &routine[stmt].instr)).collect_vec();
        if calls.is_empty() {
            continue;
        }
        let (caller, mut covered) = (&mut prepared.routines[id], Covered::default());
        for variable in model.routines.values().flat_map(|view| view.vars().values()) {
            let Some(storage) = common_storage(&mut prepared.areas, model, variable) else { continue };
            if covered.add(storage, variable.bytes().unwrap_or(0)) {
                let named = caller
                    .lookup(&variable.name)
                    .filter(|&var| caller[var] == Variable { storage, ..variable.clone() });
                let value = Operand::Addr(
                    named.unwrap_or_else(|| declare(caller, Variable { storage, ..variable.clone() }, 1)),
                );
                for &stmt in &calls {
                    if let Instr::Call(call) = caller.instr_mut(stmt) {
                        call.args.push(Arg { value, ty: variable.ty.address() });
                    }
                }
            }
        }
    }
    prepared
}

/// Whether it calls a routine that the program does not define.
pub fn needs_stand_in(program: &Program, instr: &Instr) -> bool {
    matches!(instr, Instr::Call(call) if program[call.callee].kind == RoutineKind::External)
}

impl Routine {
    /// Whether two of its parameters are pointers of one type, which a caller may make overlap.
    pub fn takes_like_pointers(&self) -> bool {
        self.params.iter().any(|&param| overlapped(self, param).is_some())
    }
}

/// The first parameter that is a pointer of the same type as this one, if that is another.
fn overlapped(routine: &Routine, param: VarId) -> Option<VarId> {
    let first = routine.params.iter().copied().find(|&first| routine[first].ty == routine[param].ty)?;
    (first != param && routine[param].ty.is_address()).then_some(first)
}

/// The fragment's variable for each of the model's.
type Twins = FxHashMap<VarId, VarId>;

fn declare_arguments(fragment: &mut Routine, pattern: &Routine, nth: usize, overlap: bool) -> Option<Twins> {
    let twin = |&param: &VarId| {
        let mut variable = Variable { storage: Storage::Local, ..pattern[param].clone() };
        if overlap && overlapped(pattern, param).is_some() {
            variable.ty = Type::Integer;
        } else if let Some(ty) = variable.ty.pointee() {
            (variable.ty, variable.shape) = (Some(ty).filter(|ty| !ty.is_address())?, Shape::Cells);
        }
        Some((param, declare(fragment, variable, nth)))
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
            if let Some(storage) = common_storage(areas, owner, variable)
                && (covered.add(storage, variable.bytes().unwrap_or(0)) || nth == 0)
            {
                let var = declare(fragment, Variable { storage, ..variable.clone() }, 1);
                twins.extend((nth == 0).then_some((member, var)));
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

/// Declares the variable under the first free name from the one that the `nth` call would give it.
fn declare(fragment: &mut Routine, variable: Variable, nth: usize) -> VarId {
    let spell = |n| if n == 1 { variable.name.clone() } else { format_smolstr!("{}_{n}", variable.name) };
    let name = fragment.unused_name(nth as u64, spell);
    fragment.declare(Variable { name, temporary: false, version_of: None, ..variable })
}

/// Where a COMMON variable of `owner` lies among these areas. Its block is added or lengthened if need be.
fn common_storage(areas: &mut PrimaryMap<AreaId, Area>, owner: &Program, variable: &Variable) -> Option<Storage> {
    let Storage::Area { area, offset } = variable.storage else { return None };
    let area = Some(&owner.areas[area]).filter(|area| area.kind == AreaKind::Common)?;
    let found = areas.iter().find(|(_, other)| other.kind == area.kind && other.name.eq_ignore_ascii_case(&area.name));
    let id = found.map(|(id, _)| id).unwrap_or_else(|| areas.push(area.clone()));
    areas[id].bytes = areas[id].bytes.max(area.bytes);
    Some(Storage::Area { area: id, offset })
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
