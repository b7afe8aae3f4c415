//! Works out a constant that takes more than arithmetic, such as `[(k*k, k = 1, 4)]`, by running its statements now.

use do10_ir::{Bound, EntityRef, Type, Value, VarId, Variable, arith};
use rustc_hash::FxHashMap;

use super::Checker;
use super::scope::Scope;
use crate::fortran::typed::{Action, Designator, Expr, Kind, Loop, Primary, Stmt};

/// So many assignments and trips may go into one constant.
const MOST_STEPS: usize = 4_000_000;

/// Each method gives `None` if it meets something that only a run can know.
struct Evaluator<'a, 's> {
    scope: &'a Scope<'s>,
    /// By variable, and by the element's place in it.
    memory: FxHashMap<(VarId, i64), Value>,
    steps: usize,
}

#[derive(PartialEq)]
enum Flow {
    Onward,
    Leaving,
}

impl Checker<'_, '_> {
    pub(crate) fn evaluated(&self, value: &Expr) -> Option<Value> {
        value.constant.or_else(|| Evaluator { scope: self.scope, memory: FxHashMap::default(), steps: 0 }.expr(value))
    }

    /// What these statements leave in the elements of an array, in order.
    pub(crate) fn contents_after(&self, block: &[Stmt], array: VarId) -> Option<Vec<Value>> {
        let mut evaluator = Evaluator { scope: self.scope, memory: FxHashMap::default(), steps: 0 };
        evaluator.block(block)?;
        let variable = &self.scope.routine[array];
        let count = variable.bytes()? / variable.ty.size();
        (0..count as i64).map(|nth| evaluator.memory.get(&(array, nth)).copied()).collect()
    }

    /// The variables that were made since there were so many have served their purpose, and need no storage.
    pub(crate) fn discard_since(&mut self, count: usize) {
        for var in (count..self.scope.routine.vars().len()).map(VarId::new) {
            let name = self.scope.routine[var].name.clone();
            if is_numbered(&name) && self.scope.symbol_of(var).origin.is_none() {
                *self.scope.routine.var_mut(var) =
                    Variable { temporary: true, ..Variable::scalar(name, Type::Integer8) };
                let symbol = self.scope.symbol_of_mut(var);
                (symbol.values, symbol.is_dynamic) = (None, false);
            }
        }
    }
}

impl Evaluator<'_, '_> {
    fn block(&mut self, block: &[Stmt]) -> Option<Flow> {
        for stmt in block {
            self.step()?;
            if self.stmt(&stmt.kind)? == Flow::Leaving {
                return Some(Flow::Leaving);
            }
        }
        Some(Flow::Onward)
    }

    fn step(&mut self) -> Option<()> {
        self.steps += 1;
        (self.steps <= MOST_STEPS).then_some(())
    }

    fn stmt(&mut self, kind: &Kind) -> Option<Flow> {
        match kind {
            Kind::Assign(place, value) => {
                let (cell, value) = (self.cell(place)?, self.expr(value)?);
                value.fits(self.scope.routine[place.var].ty).then(|| self.memory.insert(cell, value))?;
            }
            Kind::If(arms, otherwise) => {
                for arm in arms {
                    if self.expr(&arm.condition)? == Value::Logical(true) {
                        return self.block(&arm.block);
                    }
                }
                return self.block(otherwise);
            }
            Kind::Do(Loop::Counted(counter), body) => {
                let (mut at, last) = (self.integer(&counter.first)?, self.integer(&counter.last)?);
                let step = counter.step.as_ref().map_or(Some(1), |step| self.integer(step))?;
                while if step < 0 { at >= last } else { at <= last } {
                    self.step()?;
                    self.memory.insert((counter.var, 0), Value::Int(at));
                    if self.block(body)? == Flow::Leaving {
                        break;
                    }
                    at = at.checked_add(step)?;
                }
            }
            Kind::Leave => return Some(Flow::Leaving),
            Kind::Allocate(_) | Kind::Free(_) => {}
            _ => return None,
        }
        Some(Flow::Onward)
    }

    fn expr(&mut self, expr: &Expr) -> Option<Value> {
        if expr.constant.is_some() {
            return expr.constant;
        }
        let first = match &expr.first {
            Primary::Designator(place) => {
                let cell @ (var, nth) = self.cell(place)?;
                let given = || self.scope.symbol_of(var).values.as_ref()?.get(nth as usize).copied();
                self.memory.get(&cell).copied().or_else(given)?
            }
            Primary::After(block, var) => self.block(block).and_then(|_| self.memory.get(&(*var, 0)).copied())?,
            other => other.constant()?,
        };
        // The checker's own operators round as gfortran's do.
        expr.steps.iter().try_fold(first, |left, step| {
            let left = Expr::literal(left, left.ty());
            match &step.action {
                Action::Convert(op) | Action::Unary(op) => left.unary(*op, step.ty).constant,
                Action::Binary(op, right) => {
                    let right = self.expr(right)?;
                    left.binary(*op, Expr::literal(right, right.ty()), step.ty).constant
                }
            }
        })
    }

    fn integer(&mut self, expr: &Expr) -> Option<i64> {
        if let Value::Int(n) = self.expr(expr)? { Some(n) } else { None }
    }

    fn cell(&mut self, place: &Designator) -> Option<(VarId, i64)> {
        let mut nth = 0_i64;
        for (subscript, dimension) in place.subscripts.iter().zip(self.scope.dimensions(place.var)).rev() {
            let (lower, upper) = (self.bound(&dimension.lower)?, self.bound(dimension.upper.as_ref()?)?);
            let at = self.integer(subscript).filter(|at| (lower..=upper).contains(at))?;
            nth = nth.checked_mul(upper.checked_sub(lower)?.checked_add(1)?)?.checked_add(at - lower)?;
        }
        Some((place.var, nth))
    }

    fn bound(&self, bound: &Bound) -> Option<i64> {
        let value = match bound {
            Bound::Const(n) => Value::Int(*n),
            Bound::Var(var) => *self.memory.get(&(*var, 0))?,
            Bound::Binary(op, left, right) => {
                arith::binary(*op, Value::Int(self.bound(left)?), Value::Int(self.bound(right)?)).ok()?
            }
        };
        if let Value::Int(n) = value { Some(n) } else { None }
    }
}

/// `temp.3` was made for one expression, while `a.size1` belongs to `a`.
fn is_numbered(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, number)| number.parse::<usize>().is_ok())
}
