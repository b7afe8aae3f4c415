//! From Bril to the IR, one statement for each instruction.

use do10_ir::text::counted;
use do10_ir::{
    Arg, BinaryOp, BitSet, Branch, Call, Cfg, Dialect, Expr, Instr, Item, Label, Operand, Print, Program, Routine,
    RoutineId, RoutineKind, Span, Test, Type, VarId, Variable,
};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::operation::Operation;
use super::syntax::{Function, Instruction, Name, spelt};
use super::typing::Typing;
use crate::names::Names;
use crate::{Diagnostic, Reading, Severity, limits};

const INT: Type = Type::Integer8;

pub(super) fn program(functions: &[Function]) -> Result<Reading, Vec<Diagnostic>> {
    if functions.is_empty() {
        return Err(vec![Diagnostic::error(Span::default(), "there is no function in this file")]);
    }
    let mut file = File {
        functions,
        program: Program { dialect: Dialect::Bril, ..Program::default() },
        routines: FxHashMap::default(),
        names: Names::reserving(functions.iter().map(|function| &function.name.text)),
        messages: Vec::new(),
    };
    for Function { name, .. } in functions {
        let kind = if name.text == "main" { RoutineKind::Main } else { RoutineKind::Subprogram };
        if file.routines.contains_key(name.text.as_str()) {
            return Err(vec![Diagnostic::error(name.span, format!("`@{}` is defined twice", name.text))]);
        }
        file.declare(name, kind);
    }
    for function in functions {
        if let Err(error) = file.lower(function) {
            file.messages.push(error);
        }
        if file.messages.iter().rev().take_while(|message| is_error(message)).nth(limits::MESSAGES).is_some() {
            break;
        }
    }
    match file.messages.into_iter().partition::<Vec<_>, _>(is_error) {
        (errors, warnings) if errors.is_empty() => Ok(Reading { program: file.program, warnings }),
        (errors, _) => Err(errors),
    }
}

fn is_error(message: &Diagnostic) -> bool {
    message.severity == Severity::Error
}

struct File<'a> {
    functions: &'a [Function],
    /// Its first routines are the functions, in order.
    program: Program,
    routines: FxHashMap<&'a str, RoutineId>,
    names: Names,
    messages: Vec<Diagnostic>,
}

impl<'a> File<'a> {
    fn declare(&mut self, name: &'a Name, kind: RoutineKind) -> RoutineId {
        let id = self.program.routines.push(Routine::new(self.names.fresh(&name.text), kind));
        self.routines.insert(&name.text, id);
        id
    }

    fn function(&self, name: &str) -> Option<&'a Function> {
        self.functions.get(self.routines.get(name)?.as_u32() as usize)
    }

    fn lower(&mut self, function: &'a Function) -> Result<(), Diagnostic> {
        let id = self.routines[function.name.text.as_str()];
        let operations: Vec<_> = function.instructions.iter().map(Operation::of).try_collect()?;
        let typing = Typing::new(function, &operations, |name| self.function(name)?.returns);
        let mut routine = self.program[id].clone();
        (routine.returns, routine.is_strict) = (function.returns, !function.copies_unassigned);
        lay_out(function, &operations, &mut routine)?;

        let cfg = Cfg::new(&routine);
        let solution = typing.solve(&cfg);
        let dests = function.instructions.iter().filter_map(|instruction| instruction.dest.as_ref());
        let names = Names::reserving(function.params.iter().map(|(name, _)| &name.text).chain(dests));
        let (variables, reaching) = Default::default();
        let mut body = Body { file: self, routine, typing: &typing, names, variables, reaching, reachable: true };
        for (name, ty) in &function.params {
            let param = body.variable(&name.text, *ty);
            body.routine.params.push(param);
        }
        if let Some((name, _)) = function.params.iter().duplicates_by(|(name, _)| &name.text).next() {
            return Err(Diagnostic::error(name.span, format!("two arguments are called `{}`", name.text)));
        }
        for block in cfg.blocks() {
            (body.reaching, body.reachable) = (solution.entry(block).clone(), cfg.is_reachable(block));
            for &stmt in cfg.stmts(block) {
                let index = cfg.position(stmt);
                let outline = body.routine[stmt].instr.clone();
                *body.routine.instr_mut(stmt) =
                    body.statement(&function.instructions[index], operations[index], typing.stated(index), outline)?;
                typing.step(index, &mut body.reaching);
            }
        }
        self.program.routines[id] = body.routine;
        Ok(())
    }
}

/// Appends the labels and jumps, and a `nop` for all else. Types depend on the flow graph, so they come second.
fn lay_out(function: &Function, operations: &[Operation], routine: &mut Routine) -> Result<(), Diagnostic> {
    let mut labels: FxHashMap<&str, (Label, Span)> = FxHashMap::default();
    for (Name { text, span }, _) in &function.labels {
        if let Some((_, first)) = labels.insert(text, (routine.new_label(), *span)) {
            let error = Diagnostic::error(*span, format!("the label `.{text}` is defined twice"));
            return Err(error.also(first, "first here"));
        }
    }
    let label = |Name { text, span }: &Name| match labels.get(text.as_str()) {
        Some(&(label, _)) => Ok(label),
        None => Err(Diagnostic::error(*span, format!("there is no label `.{text}` in `@{}`", function.name.text))
            .did_you_mean(&format!(".{text}"), labels.keys().map(|known| format!(".{known}")))),
    };
    let mut unplaced = function.labels.iter().peekable();
    for (index, instruction) in function.instructions.iter().enumerate() {
        while let Some((name, _)) = unplaced.next_if(|(_, before)| *before == index) {
            routine.place_label(label(name)?);
        }
        let outline = match &instruction.labels[..] {
            [target] => Instr::Goto(label(target)?),
            [yes, no] => Instr::Branch(Branch { otherwise: Some(label(no)?), ..Branch::new(Test::Open, label(yes)?) }),
            _ if operations[index] == Operation::Ret => Instr::Return(None),
            _ => Instr::Nop,
        };
        routine.push(outline, instruction.span);
    }
    for (name, _) in unplaced {
        routine.place_label(label(name)?);
    }
    Ok(())
}

struct Body<'f, 'a> {
    file: &'f mut File<'a>,
    routine: Routine,
    typing: &'f Typing<'f>,
    names: Names,
    /// A name that holds two types is two variables.
    variables: FxHashMap<(SmolStr, Type), VarId>,
    reaching: BitSet,
    /// Bril checks types as it runs, so code that cannot run is forgiven its own.
    reachable: bool,
}

impl<'a> Body<'_, 'a> {
    fn statement(
        &mut self,
        instruction: &'a Instruction,
        operation: Operation,
        stated: Option<Type>,
        outline: Instr,
    ) -> Result<Instr, Diagnostic> {
        let Instruction { args, annotation, span, .. } = instruction;
        let value = match (operation, outline) {
            (Operation::Const(value), _) => Expr::Copy(value.into()),
            (Operation::Unary(op, ty), _) => Expr::Unary(op, self.typed(&args[0], ty)?),
            (Operation::Binary(op, ty), _) => Expr::Binary(op, self.typed(&args[0], ty)?, self.typed(&args[1], ty)?),
            (Operation::Id, _) => Expr::Copy(self.operand(&args[0], "a value", |_| true, annotation.unwrap_or(INT))?),
            (Operation::PtrAdd, _) => {
                let base = self.pointer(&args[0], annotation.and_then(Type::pointee))?;
                Expr::Binary(BinaryOp::Add, base, self.typed(&args[1], INT)?)
            }
            (Operation::Load, _) => Expr::Deref(self.pointer(&args[0], *annotation)?),
            (Operation::Store, _) => {
                let base = self.pointer(&args[0], self.typing.held(&args[1].text, &self.reaching).pop())?;
                let value = self.typed(&args[1], base.ty(&self.routine).pointee().expect("it is a pointer"))?;
                return Ok(Instr::Store { base, offset: None, value });
            }
            (Operation::Alloc, _) => {
                let untyped = || Diagnostic::error(*span, "`alloc` needs a pointer's type, as in `p: ptr<int> = …`");
                let (cells, ty) =
                    (self.typed(&args[0], INT)?, stated.filter(|ty| ty.is_address()).ok_or_else(untyped)?);
                return Ok(Instr::Alloc { dest: self.dest(instruction, ty), cells, in_bytes: false });
            }
            (Operation::Free, _) => return self.pointer(&args[0], None).map(Instr::Free),
            (Operation::Call, _) => return self.call(instruction, stated),
            (Operation::Print, _) => return self.print(args),
            (Operation::Ret, _) if !args.is_empty() => return self.returned(&args[0]).map(Instr::Return),
            (_, Instr::Branch(branch)) => {
                return Ok(Instr::Branch(Branch { test: Test::Truth(self.typed(&args[0], Type::Logical)?), ..branch }));
            }
            (_, outline) => return Ok(outline),
        };
        let ty = value.ty(&self.routine).expect("its operands have the types that it needs");
        Ok(Instr::assign(self.dest(instruction, ty), value))
    }

    fn call(&mut self, instruction: &'a Instruction, result: Option<Type>) -> Result<Instr, Diagnostic> {
        let Instruction { funcs, args, dest, span, .. } = instruction;
        let name = &funcs[0];
        let args: Vec<_> = match self.file.function(&name.text) {
            Some(Function { params, name: defined, returns, .. }) => {
                let mismatch = |what| Diagnostic::error(*span, what).also(defined.span, "it is defined here");
                if params.len() != args.len() {
                    let (wanted, given) = (counted(params.len(), "argument"), args.len());
                    return Err(mismatch(format!("`@{}` takes {wanted}, but is given {given}", name.text)));
                }
                if dest.is_some() && returns.is_none() {
                    return Err(mismatch(format!("`@{}` returns no value", name.text)));
                }
                if dest.is_none() && returns.is_some() && self.reachable {
                    return Err(mismatch(format!("`@{}` returns a value, which the call must assign", name.text)));
                }
                args.iter().zip(params).map(|(arg, (_, ty))| self.typed(arg, *ty)).try_collect()?
            }
            None => args.iter().map(|arg| self.operand(arg, "a value", |_| true, INT)).try_collect()?,
        };
        let callee = self.file.routines.get(name.text.as_str()).copied().unwrap_or_else(|| {
            let warning = Diagnostic::warning(name.span, format!("`@{}` is not defined in this file", name.text));
            self.file.messages.push(warning.label("a run stops at this call"));
            self.file.declare(name, RoutineKind::External)
        });
        let dest = dest.is_some().then(|| self.dest(instruction, result.unwrap_or(INT)));
        Ok(Instr::Call(Box::new(Call { dest, callee, args: args.into_iter().map(|arg| self.arg(arg)).collect() })))
    }

    fn print(&mut self, args: &[Name]) -> Result<Instr, Diagnostic> {
        let mut items = Vec::new();
        for arg in args {
            let value = self.operand(arg, "a value that do10 can print", |ty| !ty.is_address(), INT)?;
            items.push(Item::Value(self.arg(value)));
        }
        Ok(Instr::Print(Box::new(Print { format: None, items, continued: false })))
    }

    fn returned(&mut self, value: &Name) -> Result<Option<Operand>, Diagnostic> {
        if self.routine.returns.is_none() && self.reachable {
            return Err(Diagnostic::error(value.span, "this function has no return type, so it cannot return a value"));
        }
        self.routine.returns.map(|ty| self.typed(value, ty)).transpose()
    }

    fn arg(&self, value: Operand) -> Arg {
        Arg { value, ty: value.ty(&self.routine) }
    }

    fn dest(&mut self, instruction: &Instruction, ty: Type) -> VarId {
        let name = instruction.dest.as_ref().expect("its operation assigns");
        if let Some(annotation) = instruction.annotation.filter(|&annotation| self.reachable && annotation != ty) {
            let message = format!("`{name}` is annotated `{}`, but its value is `{}`", spelt(annotation), spelt(ty));
            self.file.messages.push(Diagnostic::warning(instruction.span, message));
        }
        self.variable(name, ty)
    }

    fn typed(&mut self, name: &Name, wanted: Type) -> Result<Operand, Diagnostic> {
        self.operand(name, std::fmt::from_fn(|f| write!(f, "`{}`", spelt(wanted))), |ty| ty == wanted, wanted)
    }

    fn pointer(&mut self, name: &Name, likely_pointee: Option<Type>) -> Result<Operand, Diagnostic> {
        self.operand(name, "a pointer", Type::is_address, likely_pointee.unwrap_or(INT).address())
    }

    /// The variable that a use reads. A name that is never assigned takes the type `otherwise`.
    fn operand(
        &mut self,
        Name { text, span }: &Name,
        needed: impl std::fmt::Display,
        suits: impl Fn(Type) -> bool,
        otherwise: Type,
    ) -> Result<Operand, Diagnostic> {
        let held = self.typing.held(text, &self.reaching);
        let holds = || format!("`{text}` holds `{}`", held.iter().map(|&ty| spelt(ty)).sorted().join("` or `"));
        let ty = match held.iter().copied().filter(|&ty| suits(ty)).at_most_one() {
            Ok(Some(ty)) => ty,
            _ if held.is_empty() || !self.reachable => otherwise,
            Ok(None) => return Err(Diagnostic::error(*span, format!("{}, but {needed} is needed", holds()))),
            Err(_) => {
                let error = Diagnostic::error(*span, format!("{}, depending on the path", holds()));
                return Err(error.help("do10 needs one type at each use"));
            }
        };
        Ok(self.variable(text, ty).into())
    }

    fn variable(&mut self, name: &SmolStr, ty: Type) -> VarId {
        let declare = || self.routine.declare(Variable::scalar(self.names.fresh(name), ty));
        *self.variables.entry((name.clone(), ty)).or_insert_with(declare)
    }
}
