//! The tools for writing statements that the source only implies: variables of the front end's own, loops and tests.
//!
//! An array or a text is described by an expression for its elements, and may need statements to run first and others
//! to tidy up afterwards. Those gather in the scope until a statement, or a scalar value, takes them in.

use do10_ir::{BinaryOp, Storage, Type, UnaryOp, Value, VarId, Variable};
use smol_str::SmolStr;

use super::Checker;
use super::scope::Meaning;
use crate::fortran::syntax::Name;
use crate::fortran::typed::{Action, Arm, Block, Counter, Designator, Expr, Kind, Loop, Primary, Stmt};
use crate::fortran::walk::{self, Part};

pub(crate) fn int(n: i64) -> Expr {
    Expr::literal(Value::Int(n), Type::Integer)
}

pub(crate) fn truth(holds: bool) -> Expr {
    Expr::literal(Value::Logical(holds), Type::Logical)
}

pub(crate) fn index(dimension: usize) -> Expr {
    Expr::new(Primary::Index(dimension), Type::Integer)
}

/// How many elements an array of this shape has.
pub(crate) fn element_count(shape: &[Expr]) -> Expr {
    shape.iter().fold(int(1), |count, extent| count.times(extent.clone().at_least_zero()))
}

/// Arithmetic on subscripts, which leaves no trace where it is trivial.
impl Expr {
    pub(crate) fn plus(mut self, other: Expr) -> Expr {
        let Some(mut addend) = other.integer() else {
            return if self.integer().is_some() { other.plus(self) } else { self.with(BinaryOp::Add, other) };
        };
        if let Some(n) = self.integer() {
            return int(n.wrapping_add(addend));
        }
        if let Some(Action::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), last)) = self.steps.last().map(|it| &it.action)
            && let Some(n) = last.integer()
        {
            addend = if *op == BinaryOp::Add { addend.wrapping_add(n) } else { addend.wrapping_sub(n) };
            self.steps.pop();
        }
        match addend {
            0 => self,
            ..0 => self.with(BinaryOp::Sub, int(addend.wrapping_neg())),
            _ => self.with(BinaryOp::Add, int(addend)),
        }
    }

    pub(crate) fn minus(self, other: Expr) -> Expr {
        match other.integer() {
            Some(n) => self.plus(int(n.wrapping_neg())),
            None if self == other => int(0),
            None => self.with(BinaryOp::Sub, other),
        }
    }

    pub(crate) fn times(self, other: Expr) -> Expr {
        match (self.integer(), other.integer()) {
            (Some(1), _) => other,
            (_, Some(1)) => self,
            _ => self.with(BinaryOp::Mul, other),
        }
    }

    pub(crate) fn at_least_zero(self) -> Expr {
        self.with(BinaryOp::Max, int(0))
    }

    /// Any operator, on two operands of one type.
    pub(crate) fn with(self, op: BinaryOp, other: Expr) -> Expr {
        let ty = if op.is_comparison() { Type::Logical } else { self.ty.max(other.ty) };
        let result = self.binary(op, other, ty);
        if let Some(value) = result.constant { Expr::literal(value, ty) } else { result }
    }

    pub(crate) fn negated(self) -> Expr {
        self.unary(UnaryOp::Not, Type::Logical)
    }

    pub(crate) fn rank(&self) -> usize {
        self.shape.len()
    }

    pub(crate) fn shaped(self, shape: impl Into<Box<[Expr]>>) -> Expr {
        let shape = shape.into();
        Expr { constant: self.constant.filter(|_| shape.is_empty()), shape, ..self }
    }

    /// The element at these positions, which may be another array's indices. A scalar is the same everywhere.
    pub(crate) fn at(&self, positions: &[Expr]) -> Expr {
        let mut element = self.clone().shaped([]);
        if self.rank() > 0 {
            element.replace(|first| if let Primary::Index(nth) = first { positions.get(*nth).cloned() } else { None });
        }
        element
    }

    /// Puts an expression in the place of each operand for which there is one.
    pub(crate) fn replace(&mut self, substitute: impl Fn(&Primary) -> Option<Expr>) {
        walk::expr(self, &mut |part| {
            if let Part::Value(value) = part
                && let Some(Expr { first, mut steps, .. }) = substitute(&value.first)
            {
                steps.append(&mut value.steps);
                (value.first, value.steps) = (first, steps);
            }
        });
    }

    pub(crate) fn has(&mut self, is_wanted: impl Fn(&Primary) -> bool) -> bool {
        let mut found = false;
        walk::expr(self, &mut |part| found |= matches!(part, Part::Value(value) if is_wanted(&value.first)));
        found
    }

    pub(crate) fn varies(&mut self) -> bool {
        self.has(|first| matches!(first, Primary::Index(_)))
    }

    /// Whether it takes more than arithmetic, so that it should not be worked out twice.
    pub(crate) fn is_costly(&mut self) -> bool {
        self.has(|first| matches!(first, Primary::Call(..) | Primary::After(..) | Primary::Inline(..)))
    }

    /// The variable or element that it consists of.
    pub(crate) fn place(&self) -> Option<&Designator> {
        match &self.first {
            Primary::Designator(place) if self.steps.is_empty() => Some(place),
            _ => None,
        }
    }
}

impl Checker<'_, '_> {
    /// A new scalar, such as `i.3`.
    pub(crate) fn fresh(&mut self, stem: &str, ty: Type) -> VarId {
        let name = self.scope.generated_name(stem);
        let var = self.hidden(name, ty, Storage::Local);
        self.scope.routine.var_mut(var).temporary = true;
        var
    }

    pub(crate) fn hidden(&mut self, name: SmolStr, ty: Type, storage: Storage) -> VarId {
        let var = self.scope.routine.declare(Variable { storage, ..Variable::scalar(name.clone(), ty) });
        self.scope.symbol(&Name { text: name, span: self.scope.span }).meaning = Meaning::Variable(var);
        var
    }

    pub(crate) fn current(&self, var: VarId) -> Expr {
        Expr::new(Primary::Designator(Designator::whole(var)), self.scope.routine[var].ty)
    }

    pub(crate) fn emit(&mut self, kind: Kind) {
        self.scope.before.push(Stmt { kind, span: self.scope.span });
    }

    pub(crate) fn set(&mut self, var: VarId, value: Expr) {
        let value = value.converted(self.scope.routine[var].ty);
        self.emit(Kind::Assign(Designator::whole(var), value));
    }

    pub(crate) fn started(&mut self, stem: &str, value: Expr) -> VarId {
        let var = self.fresh(stem, value.ty.widened());
        self.set(var, value);
        var
    }

    /// `var = var op value`
    pub(crate) fn update(&mut self, var: VarId, op: BinaryOp, value: Expr) {
        self.set(var, self.current(var).with(op, value));
    }

    /// A scalar's value as it is now.
    pub(crate) fn kept(&mut self, value: Expr) -> Expr {
        if value.constant.is_some() {
            return value;
        }
        let (ty, var) = (value.ty, self.started("s", value));
        Expr { ty, ..self.current(var) }
    }

    /// The same, unless it is mere arithmetic on scalars, which no assignment to an array can change.
    pub(crate) fn settled(&mut self, mut value: Expr) -> Expr {
        let reads_element = value.has(|it| matches!(it, Primary::Designator(place) if !place.subscripts.is_empty()));
        if value.ty != Type::Char && (reads_element || value.is_costly()) { self.kept(value) } else { value }
    }

    /// The statements that some work needs, from first to last, with its result.
    pub(crate) fn gathered<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = (std::mem::take(&mut self.scope.before), std::mem::take(&mut self.scope.after));
        let result = work(self);
        let mut block = std::mem::replace(&mut self.scope.before, outer.0);
        block.append(&mut std::mem::replace(&mut self.scope.after, outer.1));
        (block, result)
    }

    /// A value that statements work out, wherever and whenever it is needed.
    pub(crate) fn computed(&mut self, ty: Type, work: impl FnOnce(&mut Self) -> VarId) -> Expr {
        let (block, var) = self.gathered(work);
        Expr::new(Primary::After(block, var), ty)
    }

    pub(crate) fn on_entry(&mut self, work: impl FnOnce(&mut Self)) {
        let (mut block, ()) = self.gathered(work);
        self.scope.prologue.append(&mut block);
    }

    pub(super) fn when(&mut self, condition: Expr, then: impl FnOnce(&mut Self)) {
        self.either(condition, then, |_| {});
    }

    pub(crate) fn either(&mut self, condition: Expr, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        match condition.constant {
            Some(Value::Logical(true)) => then(self),
            Some(_) => otherwise(self),
            None => {
                let (block, otherwise) = (self.gathered(then).0, self.gathered(otherwise).0);
                self.emit(Kind::If(vec![Arm { condition, block, span: self.scope.span }], otherwise));
            }
        }
    }

    pub(crate) fn leave_if(&mut self, condition: Expr) {
        self.when(condition, |this| this.emit(Kind::Leave));
    }

    /// `do i = first, last, step`
    pub(super) fn count(&mut self, [first, last]: [Expr; 2], step: i64, body: impl FnOnce(&mut Self, Expr)) {
        if first.integer().zip(last.integer()).is_some_and(|(first, last)| (last - first) * step < 0) {
            return;
        }
        let var = self.fresh("i", Type::Integer);
        self.scope.routine.var_mut(var).temporary = false;
        let (block, ()) = self.gathered(|this| body(this, this.current(var)));
        let step = (step != 1).then(|| int(step));
        self.emit(Kind::Do(Loop::Counted(Counter { var, first, last, step }.into()), block));
    }

    /// A loop for each dimension, with the first innermost, as the elements lie in memory.
    pub(crate) fn for_each(&mut self, shape: &[Expr], body: impl FnOnce(&mut Self, &[Expr])) {
        self.for_each_in_order(shape, &[], body);
    }

    /// The same, but the loops along some dimensions run backwards.
    pub(crate) fn for_each_in_order(
        &mut self,
        shape: &[Expr],
        backwards: &[usize],
        body: impl FnOnce(&mut Self, &[Expr]),
    ) {
        if !shape.is_empty() {
            self.scope.scalarised.entry(self.scope.span).or_default();
        }
        let vars: Vec<VarId> = shape.iter().map(|_| self.fresh("i", Type::Integer)).collect();
        let positions: Vec<Expr> = vars.iter().map(|&var| self.current(var)).collect();
        let (mut block, ()) = self.gathered(|this| body(this, &positions));
        for (nth, (&var, extent)) in vars.iter().zip(shape).enumerate() {
            self.scope.routine.var_mut(var).temporary = false;
            let counter = match backwards.contains(&nth) {
                false => Counter { var, first: int(1), last: extent.clone(), step: None },
                true => Counter { var, first: extent.clone(), last: int(1), step: Some(int(-1)) },
            };
            block = vec![Stmt { kind: Kind::Do(Loop::Counted(counter.into()), block), span: self.scope.span }];
        }
        self.scope.before.append(&mut block);
    }
}
