//! A method cannot be run by itself, so a fragment calls it: `result = call gcd(x0, x1)`.
//!
//! Unlike the caller that `do10_ir::run::with_caller` makes for one run, this one is part of the listing. It has the
//! names that bare instructions would, and can give back an array.

use do10_ir::BinaryOp::{Add, Ge};
use do10_ir::{
    Arg, Branch, Call, Expr, Instr, Operand, Program, Routine, RoutineId, Shape, Span, Test, Type, UnaryOp, VarId,
    Variable,
};
use rustc_hash::FxHashSet;

use crate::Diagnostic;

/// The method that a run starts at: the one asked for, or `main`, or the first that no other calls.
pub(super) fn choose(program: &Program, asked: Option<&str>, warnings: &mut Vec<Diagnostic>) -> Option<RoutineId> {
    let runnable = || program.defined().filter(|(_, method)| can_be_run(method));
    let wanted = asked.unwrap_or("main");
    let alike = runnable().filter(|(_, method)| method.name.eq_ignore_ascii_case(wanted));
    let named = alike.min_by_key(|(_, method)| method.name != wanted).map(|(id, _)| id);
    if asked.is_some() || named.is_some() {
        return named;
    }
    let mut called = FxHashSet::default();
    for (caller, method) in runnable() {
        let callees =
            method.instrs().filter_map(|instr| if let Instr::Call(call) = instr { Some(call.callee) } else { None });
        called.extend(callees.filter(|&callee| callee != caller));
    }
    let mut roots = runnable().filter(|(id, _)| !called.contains(id));
    let (id, first) = roots.next().or_else(|| runnable().next())?;
    if let Some((_, other)) = roots.next() {
        let warning = Diagnostic::warning(
            Span::default(),
            format!("a run starts at `{}`, the first of several methods that nothing calls", first.name),
        );
        warnings.push(warning.help(format!("choose with `--routine`, as in `--routine {}`", other.name)));
    }
    Some(id)
}

/// An input or a result is an int or an array of them, but not an array of arrays.
fn can_be_run(method: &Routine) -> bool {
    let types = method.params.iter().map(|&param| method[param].ty).chain(method.returns);
    types.filter_map(Type::pointee).all(|element| element == Type::Integer)
}

pub(super) fn call(fragment: &mut Routine, callee: RoutineId, method: &Routine, span: Span) {
    let arg = |(index, &param): (usize, &VarId)| {
        let ty = method[param].ty;
        let input = declare(fragment, &format!("x{index}"), ty);
        Arg { value: if ty.is_address() { Operand::Addr(input) } else { input.into() }, ty }
    };
    let args = method.params.iter().enumerate().map(arg).collect();
    let result = method.returns.map(|ty| declare(fragment, "result", ty));
    let array = method.returns.filter(|ty| ty.is_address()).map(|ty| fragment.declare(fragment.next_temporary(ty)));
    fragment.push(Instr::Call(Box::new(Call { dest: array.or(result), callee, args })), span);
    if let (Some(array), Some(result)) = (array, result) {
        copy_elements(fragment, array.into(), Operand::Addr(result), span);
    }
}

fn declare(fragment: &mut Routine, name: &str, ty: Type) -> VarId {
    let shape = if ty.is_address() { Shape::Cells } else { Shape::Scalar };
    fragment.declare(Variable { shape, ..Variable::scalar(name, Type::Integer) })
}

/// A result cannot be an address, so a returned array is copied to one that has a name.
fn copy_elements(fragment: &mut Routine, from: Operand, to: Operand, span: Span) {
    let [length, index, element] = [(); 3].map(|()| fragment.declare(fragment.next_temporary(Type::Integer)));
    let (top, done) = (fragment.new_label(), fragment.new_label());
    fragment.push(Instr::assign(length, Expr::Unary(UnaryOp::Length, from)), span);
    fragment.push(Instr::copy(index, 0), span);
    fragment.place_label(top);
    for instr in [
        Instr::Branch(Branch::new(Test::Compare(Ge, index.into(), length.into()), done)),
        Instr::assign(element, Expr::Index(from, index.into())),
        Instr::Store { base: to, offset: Some(index.into()), value: element.into() },
        Instr::assign(index, Expr::Binary(Add, index.into(), 1.into())),
        Instr::Goto(top),
    ] {
        fragment.push(instr, span);
    }
    fragment.place_label(done);
}
