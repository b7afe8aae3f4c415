//! Expressions.

use do10_ir::{Operand, UnaryOp, arith};

use super::Lowering;
use super::changes::Changes;
use crate::fortran::typed::{Action, Expr, Primary, Step};

impl Lowering<'_> {
    pub(crate) fn value(&mut self, expr: &Expr) -> Operand {
        self.value_after(&expr.first, &expr.steps)
    }

    /// Like `value`, but a constant expression leaves no code.
    pub(crate) fn folded(&mut self, expr: &Expr) -> Operand {
        expr.constant.map_or_else(|| self.value(expr), Operand::Const)
    }

    /// An expression is a first operand, and steps that each apply an operator to the value so far.
    pub(crate) fn value_after(&mut self, first: &Primary, steps: &[Step]) -> Operand {
        let mut value = self.primary(first);
        for step in steps {
            value = match &step.action {
                Action::Convert(op) | Action::Unary(op) => self.unary(*op, value),
                Action::Binary(op, right) => {
                    let right = self.value(right);
                    self.compute(do10_ir::Expr::Binary(*op, value, right)).into()
                }
            };
        }
        value
    }

    /// A constant takes its sign or its new type at once.
    fn unary(&mut self, op: UnaryOp, operand: Operand) -> Operand {
        let is_free = matches!(op, UnaryOp::Neg | UnaryOp::ToInt | UnaryOp::ToReal | UnaryOp::ToDouble);
        if is_free
            && let Some(constant) = operand.constant()
            && let Ok(value) = arith::unary(op, constant)
            && value.is_finite()
        {
            return value.into();
        }
        self.compute(do10_ir::Expr::Unary(op, operand)).into()
    }

    fn primary(&mut self, primary: &Primary) -> Operand {
        match primary {
            Primary::Literal(value, _) => (*value).into(),
            Primary::Parameter(parameter) => parameter.1.into(),
            Primary::Designator(place) => self.load(place),
            Primary::Call(call, ty) => self.call(call, Some(*ty)).expect("a function has a result"),
            Primary::Formal(index) => self.formals[*index],
            Primary::Bound(var) => self.on_entry(*var),
            Primary::After(block, var) => {
                let span = self.span;
                self.block(block);
                self.span = span;
                // The same statements may run again before this value is used.
                self.compute(do10_ir::Expr::Copy((*var).into())).into()
            }
            Primary::Index(_) | Primary::Text(_) => unreachable!("the checker has made loops of these"),
            Primary::Inline(index, args) => {
                let args = args.iter().map(|arg| self.value(arg)).collect();
                let outer = std::mem::replace(&mut self.formals, args);
                let value = self.value(&self.body.statement_functions[*index].value);
                self.formals = outer;
                value
            }
        }
    }

    pub(crate) fn calls_a_routine(&self, expr: &Expr) -> bool {
        let mut changes = Changes::new(self.body);
        changes.expr(expr);
        changes.has_calls()
    }

    /// The operand, or a copy if it is a variable that these changes may reach.
    pub(crate) fn preserved(&mut self, operand: Operand, changes: &Changes) -> Operand {
        match operand {
            Operand::Var(var) if changes.reach(self.routine, var) => self.compute(do10_ir::Expr::Copy(operand)).into(),
            _ => operand,
        }
    }
}
