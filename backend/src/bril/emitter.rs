//! The routine being written, and the operands of its instructions, which in Bril are always variables.

use do10_ir::text::Speller;
use do10_ir::{
    BinaryOp, BitSet, Branch, Dialect, EntityRef, Expr, Instr, Label, Operand, Program, Routine, RoutineId,
    RoutineKind, Span, StmtId, Storage, Test, Type, Value, VarId, Variable,
};
use rustc_hash::FxHashMap;

use super::{Cause, Inexpressible};

pub(super) struct Emitter<'a> {
    pub program: &'a Program,
    id: RoutineId,
    pub source: &'a Routine,
    /// It has each of the source's variables, under the same id.
    pub out: Routine,
    /// The source is Bril from which no pass has added, moved or removed a statement. So none is dropped here.
    pub verbatim: bool,
    /// Leaving this routine ends the run.
    pub outermost: bool,
    /// Arrays, references and variables whose address is taken. In `out` each is a pointer to its cells.
    in_memory: BitSet,
    /// Those of them that this routine allocates, and must free.
    pub frame: Vec<VarId>,
    /// The constants that are in variables already, on every path to here.
    constants: FxHashMap<Value, VarId>,
    pub span: Span,
}

impl<'a> Emitter<'a> {
    pub(super) fn new(program: &'a Program, id: RoutineId, outermost: bool) -> Emitter<'a> {
        let source = &program[id];
        let verbatim =
            program.dialect == Dialect::Bril && source.kind != RoutineKind::Fragment && is_numbered_in_order(source);
        let mut out = match source.kind {
            RoutineKind::Fragment | RoutineKind::Main => Routine::new("main", RoutineKind::Main),
            _ if source.name == "main" => Routine::new("main'", source.kind),
            _ => Routine::new(source.name.clone(), source.kind),
        };
        out.returns = source.returns.filter(|_| !outermost).map(widened);

        let mut in_memory = BitSet::new();
        for instr in source.instrs() {
            instr.each_operand(|operand| {
                if let Operand::Addr(var) = operand {
                    in_memory.insert(var.index());
                }
            });
        }
        for (var, variable) in source.vars() {
            if variable.storage == Storage::Reference {
                in_memory.insert(var.index());
            }
            let ty = if in_memory.contains(var.index()) { variable.ty.address() } else { variable.ty };
            out.declare(Variable::scalar(variable.name.clone(), widened(ty)));
        }
        let (frame, constants, span) = Default::default();
        Emitter { program, id, source, out, verbatim, outermost, in_memory, frame, constants, span }
    }

    pub(super) fn is_in_memory(&self, var: VarId) -> bool {
        self.in_memory.contains(var.index())
    }

    /// Whether Bril has anywhere to keep this variable.
    pub(super) fn check(&self, var: VarId) -> Result<(), Cause> {
        let Variable { name, ty, storage, .. } = &self.source[var];
        if matches!(storage, Storage::Area { .. }) {
            return Err(format!("`{name}` is in COMMON or is saved, and Bril has no global storage").into());
        }
        check_type(*ty)
    }

    /// A variable that holds an operand of the source.
    pub(super) fn read(&mut self, operand: Operand) -> Operand {
        match operand {
            Operand::Const(value) => self.constant(value),
            Operand::Var(var) if self.is_in_memory(var) => self.compute(Expr::Deref(operand)),
            Operand::Var(var) | Operand::Addr(var) => var.into(),
        }
    }

    /// Has `assign` give a variable of the source its value.
    pub(super) fn write<T>(&mut self, dest: VarId, assign: impl FnOnce(&mut Self, VarId) -> T) -> T {
        if !self.is_in_memory(dest) {
            return assign(self, dest);
        }
        let value = self.temporary(self.source[dest].ty);
        let outcome = assign(self, value);
        self.store(dest.into(), value.into());
        outcome
    }

    pub(super) fn constant(&mut self, value: Value) -> Operand {
        if !self.constants.contains_key(&value) {
            let var = self.temporary(value.ty());
            self.push(Instr::copy(var, value));
            self.constants.insert(value, var);
        }
        self.constants[&value].into()
    }

    pub(super) fn compute(&mut self, value: Expr) -> Operand {
        let var = self.temporary(value.ty(&self.out).expect("the source is well typed"));
        self.push(Instr::assign(var, value));
        var.into()
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        self.compute(Expr::Binary(op, left, right))
    }

    pub(super) fn store(&mut self, base: Operand, value: Operand) {
        self.push(Instr::Store { base, offset: None, value });
    }

    pub(super) fn temporary(&mut self, ty: Type) -> VarId {
        self.out.declare(self.out.next_temporary(widened(ty)))
    }

    pub(super) fn branch(&mut self, condition: Operand, yes: Label, no: Label) {
        self.push(Instr::Branch(Branch { otherwise: Some(no), ..Branch::new(Test::Truth(condition), yes) }));
    }

    /// Places a label that other blocks may reach, with none of this one's constants.
    pub(super) fn join(&mut self, label: Label) {
        self.constants = FxHashMap::default();
        self.out.place_label(label);
    }

    pub(super) fn push(&mut self, instr: Instr) {
        self.out.push(instr, self.span);
    }

    pub(super) fn refusal(&self, stmt: Option<StmtId>, cause: Cause) -> Inexpressible {
        let routine = match self.source.kind {
            RoutineKind::Fragment => "the fragment".to_owned(),
            _ => format!("`{}`", self.source.name),
        };
        let Some(stmt) = stmt else { return Inexpressible { span: Span::default(), what: routine, cause } };
        let spelt = Speller::new(self.program, self.id).numbered(stmt).to_string();
        let what = format!("`{spelt}` in {routine}");
        Inexpressible { span: self.source[stmt].span, what, cause }
    }
}

/// Whether the statements and the end are numbered 1, 2, 3 and so on, as they were when it was read.
fn is_numbered_in_order(routine: &Routine) -> bool {
    let numbers = routine.stmts().map(|id| routine[id].number).chain([routine.end_number()]);
    numbers.zip(1..).all(|(number, place)| number == place.into())
}

pub(super) fn check_type(ty: Type) -> Result<(), Cause> {
    match ty.pointee() {
        Some(pointee) => check_type(pointee),
        None if ty == Type::Real => {
            Err("its floats are all double precision, so a REAL would round differently".into())
        }
        None => Ok(()),
    }
}

/// Bril has one size of integer, and one of truth value.
fn widened(ty: Type) -> Type {
    ty.pointee().map_or(ty.widened(), |pointee| widened(pointee).address())
}
