//! Writes a routine's statements, now that its names and their types are known.

use do10_ir::run::format::Format;
use do10_ir::text::counted;
use do10_ir::text::default_type;
use do10_ir::{
    Arg, Branch, Call, Case, Expr, Instr, Item, Label, Number, Operand, Phi, Position, Print, Program, Routine,
    RoutineId, RoutineKind, Span, Storage, Switch, Test, Type, UnaryOp, VarId, Wanted, interface, is_temporary_name,
};
use itertools::Itertools;

use super::expression::{Evaluator, a};
use super::numbering::Numbering;
use super::outline::Unit;
use super::syntax::{Action, Mark, Name, Node, Statement, Tree};
use super::{Outcome, each_one, phis};
use crate::Diagnostic;

/// Each is compared with every label in the routine, and no excerpt has so many.
const MOST_LABELS_OUTSIDE: usize = 100;

pub(crate) fn lower(
    program: &mut Program,
    unit: &Unit,
    strict: bool,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(), Vec<Diagnostic>> {
    // The copy that stays in the program gives a recursive call its signature.
    let mut routine = program[unit.id].clone();
    check_bounds(unit, &routine)?;
    let mut numbering = Numbering::new(unit)?;
    // The label of each statement that needs one, and last that of the routine's end.
    let mut labels: Vec<Option<Label>> = vec![None; unit.statements.len() + 1];
    let mut targets = Vec::new();
    for index in destinations(unit, &numbering, strict, warnings)? {
        targets.push(*labels[index].get_or_insert_with(|| routine.new_label()));
    }

    let mut targets = &targets[..];
    let (mut starts, mut phis) = (Vec::new(), Vec::new());
    let mut line = 0;
    each_one(unit.statements.iter().enumerate(), |(index, statement)| {
        let name = statement.marks.iter().filter_map(Mark::label).find(|&label| unit.blocks.contains(label));
        if let Some(name) = name {
            let label = *labels[index].get_or_insert_with(|| routine.new_label());
            routine.figure.name_block(label, name.clone());
        }
        if let Some(label) = labels[index] {
            routine.place_label(label);
        }
        starts.push(routine.len_with_hidden());
        let targets = targets.split_off(..statement.targets.len()).expect("every jump has its labels");
        let values = Evaluator { routine: &mut routine, ahead: Vec::new(), strict };
        let mut lowering = Lowering { program, values, span: statement.span };
        let Some(instr) = lowering.statement(statement, targets)? else {
            // A `param` has moved to its call, and may have been all that the block held.
            if name.is_some() {
                routine.push_numbered(Number::hidden(line), Instr::Nop, statement.span);
            }
            return Ok(());
        };
        for instr in lowering.values.ahead {
            routine.push_numbered(numbering.after(line), instr, statement.span);
        }
        let is_phi = instr.is_phi();
        let id = routine.push_numbered(numbering.numbers[index], instr, statement.span);
        if is_phi {
            phis.push((id, &statement.operands[1]));
        }
        line = numbering.numbers[index].line;
        Ok(())
    })?;
    starts.push(routine.len_with_hidden());
    if let Some(end) = labels[unit.statements.len()] {
        routine.place_label(end);
    }
    routine.number_end(numbering.end);
    phis::connect(&mut routine, &phis, unit, &numbering, &starts)?;
    routine.settle_blocks();

    if routine.kind == RoutineKind::Fragment {
        set_interface(&mut routine, unit);
    }
    for instr in routine.instrs() {
        if let (Instr::Call(call), Some(dest)) = (instr, instr.dest()) {
            program.routines[call.callee].returns.get_or_insert(routine[dest].ty);
        }
    }
    program.routines[unit.id] = routine;
    Ok(())
}

/// The index of the statement that each target of each jump names, in order. A jump out of an excerpt goes to its end.
fn destinations(
    unit: &Unit,
    numbering: &Numbering,
    strict: bool,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<usize>, Vec<Diagnostic>> {
    let (mut indices, mut outside) = (Vec::new(), Vec::new());
    each_one(unit.statements.iter().flat_map(|statement| &statement.targets), |mark| {
        let index = match numbering.target(mark) {
            Ok(index) => index,
            // An answer is a whole program, and an excerpt need not be.
            Err(error) if strict => return Err(error),
            Err(_) if mark.label().is_some_and(|label| outside.contains(&label)) => unit.statements.len(),
            Err(error) if outside.len() >= MOST_LABELS_OUTSIDE => return Err(error),
            Err(error) => {
                warnings.push(numbering.leaves_excerpt(mark).ok_or(error)?);
                outside.extend(mark.label());
                unit.statements.len()
            }
        };
        indices.push(index);
        Ok(())
    })?;
    Ok(indices)
}

fn check_bounds(unit: &Unit, routine: &Routine) -> Result<(), Vec<Diagnostic>> {
    each_one(routine.vars().values(), |array| {
        let is_integer = |var: &VarId| routine[*var].ty.is_integer() && routine[*var].is_scalar();
        let Some(bound) = array.bound_variables().into_iter().find(|var| !is_integer(var)) else { return Ok(()) };
        let declared = unit.declarators.iter().find(|declarator| declarator.name.text == array.name);
        let message = format!("`{}` is a bound of `{}`, so it must be an integer", routine[bound].name, array.name);
        Err(Diagnostic::error(declared.map_or(Span::default(), |declarator| declarator.name.span), message))
    })
}

fn set_interface(fragment: &mut Routine, unit: &Unit) {
    let vars = |names: &Vec<Name>| {
        let sorted = names.iter().map(|name| &name.text).sorted_by_cached_key(|&name| (name.to_lowercase(), name));
        sorted.dedup().filter_map(|name| fragment.lookup(name)).collect::<Vec<_>>()
    };
    let (inputs, results) = (unit.inputs.as_ref().map(vars), unit.results.as_ref().map(vars));
    let results = results.unwrap_or_else(|| default_results(fragment, unit));
    match inputs {
        Some(inputs) => (fragment.inputs, fragment.results) = (inputs, results),
        None => interface::set_results(fragment, results),
    }
}

/// What it may assign, unless it ends by returning its answer. `t_1` is how `t₁` is typed.
fn default_results(fragment: &Routine, unit: &Unit) -> Vec<VarId> {
    let last = fragment.above(Position::End).find(|&id| !fragment.is_hidden(id));
    if last.is_some_and(|id| matches!(fragment[id].instr, Instr::Return(Some(_)))) {
        return Vec::new();
    }
    let is_subscripted =
        |name: &str| name.contains('_') && is_temporary_name(&name.replacen("t_", "t", 1).replacen("T_", "T", 1));
    let is_declared = |name: &str| unit.declarators.iter().any(|declarator| declarator.name.text == name);
    let mut results = interface::assigned(fragment);
    results.retain(|&var| !is_subscripted(&fragment[var].name) || is_declared(&fragment[var].name));
    results
}

struct Lowering<'a> {
    program: &'a Program,
    values: Evaluator<'a>,
    span: Span,
}

impl Lowering<'_> {
    /// The statement's last instruction. Any others are left in `values.ahead`.
    fn statement(&mut self, statement: &Statement, targets: &[Label]) -> Outcome<Option<Instr>> {
        let operands = &statement.operands[..];
        Ok(Some(match &statement.action {
            Action::Assign => self.assign(&operands[0], &operands[1])?,
            Action::Arrow { .. } if targets.len() > 1 => Instr::Choice(targets.into()),
            Action::Goto | Action::Arrow { .. } => Instr::Goto(targets[0]),
            Action::Filler => Instr::Nop,
            &Action::Branch { when } => {
                let open = Branch { test: Test::Open, when, target: targets[0], otherwise: targets.get(1).copied() };
                Instr::Branch(operands.first().map_or(Ok(open), |condition| self.branch(open, condition))?)
            }
            Action::Switch(ranges) => self.switch(&operands[0], ranges, targets)?,
            Action::Call => self.effect(&operands[0], None)?,
            Action::Return | Action::End => Instr::Return(match (operands, self.values.routine.returns) {
                ([value], Some(ty)) => Some(self.values.operand_as(value, ty)?),
                _ => None,
            }),
            Action::Print { format, continued } => self.print(format, operands, *continued)?,
            Action::Free => match self.values.operand(&operands[0])? {
                address if self.ty(address).is_address() => Instr::Free(address),
                _ => return Err(Diagnostic::error(operands[0].span, "`free` takes an address that `alloc` gave")),
            },
            Action::Plain(instr) => instr.clone(),
            Action::Param { .. } | Action::Passed => return Ok(None),
        }))
    }

    fn assign(&mut self, place: &Tree, value: &Tree) -> Outcome<Instr> {
        match place.node {
            Node::Var(dest) if self.values.routine[dest].is_scalar() => {
                let ty = self.values.routine[dest].ty;
                if is_effect(value) && self.effect_type(value, ty).widened() == ty.widened() {
                    return self.effect(value, Some(dest));
                }
                let expr = self.right_hand_side(value, ty)?;
                Ok(Instr::assign(dest, self.values.convert(expr, ty, value.span)?))
            }
            Node::Deref | Node::Index => {
                let (base, offset) = self.values.address(place)?;
                let ty = self.values.ty(Expr::load(base, offset));
                let expr = self.right_hand_side(value, ty)?;
                self.values.check_simple(expr.is_copy() && !is_effect(value), value.span)?;
                let expr = self.values.convert(expr, ty, value.span)?;
                Ok(Instr::Store { base, offset, value: self.values.held(expr) })
            }
            Node::Var(array) => {
                let name = &self.values.routine[array].name;
                Err(Diagnostic::error(
                    place.span,
                    format!("`{name}` is an array, so it is assigned one element at a time"),
                )
                .help(format!("write `{name}[t1] = …`")))
            }
            _ => Err(Diagnostic::error(place.span, "only `x`, `a[i]` or `*p` can be assigned")),
        }
    }

    fn right_hand_side(&mut self, value: &Tree, wanted: Type) -> Outcome<Expr> {
        if !is_effect(value) || matches!(value.node, Node::Phi(_)) {
            return self.values.expr(value);
        }
        let temporary = self.values.temporary(self.effect_type(value, wanted));
        let instr = self.effect(value, Some(temporary))?;
        self.values.ahead.push(instr);
        Ok(Expr::Copy(temporary.into()))
    }

    /// Only a call to a routine in the file has a type of its own. The rest take their destination's.
    fn effect_type(&self, value: &Tree, wanted: Type) -> Type {
        match value.node {
            Node::Call(callee, _) if self.program[callee].kind != RoutineKind::External => {
                self.program[callee].returns.unwrap_or(wanted)
            }
            _ => wanted,
        }
    }

    fn effect(&mut self, tree: &Tree, dest: Option<VarId>) -> Outcome<Instr> {
        let holds_address = dest.is_some_and(|dest| self.values.routine[dest].ty.is_address());
        match (&tree.node, dest) {
            (&Node::Call(callee, _), _) => self.call(callee, tree, dest),
            (&Node::Input { ends_line, wanted }, _) if !holds_address => {
                let ty = dest.map_or(Type::Integer8, |dest| self.values.routine[dest].ty);
                let gives = if wanted == Wanted::Letter { ty == Type::Char } else { ty.is_integer() };
                if wanted != Wanted::Value && !(gives && dest.is_some()) {
                    let message = format!("this cannot hold what `{}` gives", wanted.spelling(false));
                    return Err(Diagnostic::error(self.span, message));
                }
                let operand = tree.args.first().filter(|_| dest.is_some());
                let operand = operand.map(|operand| self.values.operand_as(operand, ty)).transpose()?;
                Ok(Instr::Input { dest, ends_line, wanted, operand })
            }
            (&Node::Alloc { in_bytes }, Some(dest)) if holds_address => {
                Ok(Instr::Alloc { dest, cells: self.values.operand_as(&tree.args[0], Type::Integer8)?, in_bytes })
            }
            (Node::Phi(_), Some(dest)) => {
                let mut args = Vec::new();
                for arg in &tree.args {
                    // `phis` finds each argument's way in, once the blocks are known.
                    args.push((do10_ir::Way::Fall, self.values.operand_as(arg, self.values.routine[dest].ty)?));
                    if !self.values.ahead.is_empty() {
                        let message = "a phi's argument must be a constant or a name, of the type of its result";
                        return Err(Diagnostic::error(arg.span, message));
                    }
                }
                Ok(Instr::Phi(Phi { dest, args: args.into() }))
            }
            (Node::Alloc { .. }, _) => {
                Err(Diagnostic::error(self.span, "`alloc` gives an address, which this cannot hold"))
            }
            _ => Err(Diagnostic::error(self.span, "an address cannot be read from the input")),
        }
    }

    fn call(&mut self, id: RoutineId, tree: &Tree, dest: Option<VarId>) -> Outcome<Instr> {
        let callee = &self.program[id];
        if callee.kind != RoutineKind::External {
            let (name, wanted, given) = (&callee.name, callee.params.len(), tree.args.len());
            if wanted != given {
                let message = format!("`{name}` takes {}, not {given}", counted(wanted, "argument"));
                return Err(Diagnostic::error(tree.span, message));
            }
            if dest.is_some() && callee.returns.is_none() {
                return Err(Diagnostic::error(tree.span, format!("`{name}` returns no value")));
            }
        }
        let mut args = Vec::new();
        for (index, tree) in tree.args.iter().enumerate() {
            let mut arg = self.arg(tree)?;
            if let Some(param) = callee.params.get(index).map(|&param| &callee[param])
                && !(param.storage == Storage::Reference && arg.ty.is_address())
                && arg.ty.widened() != param.ty.widened()
            {
                arg = Arg { value: self.values.convert_operand(arg.value, param.ty, tree.span)?, ty: param.ty };
            }
            args.push(arg);
        }
        Ok(Instr::Call(Box::new(Call { dest, callee: id, args })))
    }

    fn arg(&mut self, tree: &Tree) -> Outcome<Arg> {
        if let Node::Typed(ty) = tree.node {
            return Ok(Arg { value: self.values.operand_as(&tree.args[0], ty)?, ty });
        }
        let value = self.values.operand(tree)?;
        Ok(Arg { value, ty: default_type(self.ty(value), self.program.dialect) })
    }

    /// A number is true unless it is zero.
    fn branch(&mut self, branch: Branch, condition: &Tree) -> Outcome<Branch> {
        if let Node::Unary(UnaryOp::Not) = condition.node {
            return self.branch(Branch { when: !branch.when, ..branch }, &condition.args[0]);
        }
        let expr = self.values.expr(condition)?;
        let compares = matches!(expr, Expr::Binary(op, ..) if op.is_comparison());
        self.values.check_simple(compares || expr.is_copy(), condition.span)?;
        Ok(match self.values.convert(expr, Type::Logical, condition.span)? {
            Expr::Binary(op, x, y) if op.is_comparison() => {
                let opposite = op.opposite(self.ty(x)).filter(|_| !compares && !branch.when);
                Branch {
                    test: Test::Compare(opposite.unwrap_or(op), x, y),
                    when: branch.when || opposite.is_some(),
                    ..branch
                }
            }
            expr => Branch { test: Test::Truth(self.values.held(expr)), ..branch },
        })
    }

    fn switch(&mut self, value: &Tree, ranges: &[(i64, i64)], targets: &[Label]) -> Outcome<Instr> {
        let filled = ranges.iter().filter(|(low, high)| low <= high).sorted();
        if let Some((_, second)) = filled.tuple_windows().find(|(first, second)| first.1 >= second.0) {
            return Err(Diagnostic::error(self.span, format!("two cases of this `switch` both take {}", second.0)));
        }
        let cases = ranges.iter().zip(targets).map(|(&(low, high), &target)| Case { low, high, target }).collect();
        let value = self.values.operand_as(value, Type::Integer8)?;
        Ok(Instr::Switch(Box::new(Switch { value, cases, default: targets[ranges.len()] })))
    }

    fn print(&mut self, format: &Option<String>, operands: &[Tree], continued: bool) -> Outcome<Instr> {
        if let Some(Err(why)) = format.as_deref().filter(|it| !do10_ir::run::format::is_special(it)).map(Format::parse)
        {
            return Err(Diagnostic::error(self.span, why.message).label("in this statement's format"));
        }
        let item = |tree: &Tree| match &tree.node {
            Node::Text(text) => Ok(Item::Text(text.clone())),
            _ => match self.arg(tree)? {
                arg if arg.ty.is_address() => {
                    Err(Diagnostic::error(tree.span, format!("{} cannot be printed", a(arg.ty)))
                        .help("print what it points at, as in `a[t1]` or `*p`"))
                }
                arg => Ok(Item::Value(arg)),
            },
        };
        let items = operands.iter().map(item).collect::<Outcome<_>>()?;
        Ok(Instr::Print(Box::new(Print { format: format.clone(), items, continued })))
    }

    fn ty(&self, operand: Operand) -> Type {
        operand.ty(self.values.routine)
    }
}

/// Whether it is a statement of its own in the IR, rather than an expression.
fn is_effect(tree: &Tree) -> bool {
    matches!(tree.node, Node::Call(..) | Node::Input { .. } | Node::Alloc { .. } | Node::Phi(_))
}
