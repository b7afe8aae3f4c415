//! Array elements.
//!
//! Arrays are stored by columns. With `real a(10, 5)`, `a(i, j)` is `((j - 1) * 10 + i - 1) * 4` bytes in. As in the
//! textbook, the constant part of that goes into the base: the element is `(addr(a) - 44)[(j * 10 + i) * 4]`.

use do10_ir::{BinaryOp, Bound, Dimension, Expr, Instr, Operand, Shape, Value, VarId, Variable, arith};

use super::Lowering;
use super::changes::Changes;
use crate::fortran::typed::Designator;

/// `variable + constant`, where the constant has cost no code yet.
#[derive(Clone, Copy)]
struct Sum {
    variable: Option<Operand>,
    constant: i64,
}

impl From<Operand> for Sum {
    fn from(operand: Operand) -> Sum {
        match operand.int() {
            Some(constant) => Sum { variable: None, constant },
            None => Sum { variable: Some(operand), constant: 0 },
        }
    }
}

impl Lowering<'_> {
    pub(crate) fn load(&mut self, place: &Designator) -> Operand {
        if place.subscripts.is_empty() {
            return place.var.into();
        }
        let (base, offset) = self.element(place);
        self.compute(Expr::Index(base, offset)).into()
    }

    pub(crate) fn assign(&mut self, place: &Designator, value: impl FnOnce(&mut Self) -> Operand) {
        let element = (!place.subscripts.is_empty()).then(|| self.element(place));
        let value = value(self);
        self.emit(match element {
            Some((base, offset)) => Instr::Store { base, offset: Some(offset), value },
            None => Instr::copy(place.var, value),
        });
    }

    pub(super) fn address(&mut self, place: &Designator) -> Operand {
        if place.subscripts.is_empty() {
            return self.base(place.var);
        }
        let (base, offset) = self.element(place);
        self.arithmetic(BinaryOp::Add, base, offset)
    }

    pub(crate) fn declared(&self, var: VarId) -> &Variable {
        self.body.declared(self.routine, var)
    }

    /// Where a variable starts.
    fn base(&self, var: VarId) -> Operand {
        if self.routine[var].ty.is_address() { var.into() } else { Operand::Addr(var) }
    }

    pub(crate) fn on_entry(&self, var: VarId) -> Operand {
        Operand::from(*self.frozen.get(&var).unwrap_or(&var))
    }

    /// An element's base and byte offset.
    pub(crate) fn element(&mut self, place: &Designator) -> (Operand, Operand) {
        let subscripts: Vec<Operand> = place.subscripts.iter().map(|subscript| self.folded(subscript)).collect();
        let dimensions = self.declared(place.var).dimensions().to_vec();
        let mut index = Sum::from(Operand::from(0));
        for (rank, (dimension, subscript)) in dimensions.iter().zip(subscripts).rev().enumerate() {
            if rank > 0 {
                let extent = self.extent(dimension);
                index = self.scaled(index, extent);
            }
            let lower = self.bound(&dimension.lower);
            index = self.combined(BinaryOp::Add, index, subscript.into());
            index = self.combined(BinaryOp::Sub, index, lower);
        }
        let width = self.declared(place.var).ty.size() as i64;
        let bytes = index.constant.wrapping_mul(width);
        let Some(variable) = index.variable else { return (self.base(place.var), bytes.into()) };
        let base = self.total(Sum { variable: Some(self.base(place.var)), constant: bytes });
        (base, self.arithmetic(BinaryOp::Mul, variable, width.into()))
    }

    pub(crate) fn size_in_bytes(&mut self, array: VarId) -> Operand {
        let width = Operand::from(self.declared(array).ty.size() as i64);
        let dimensions = self.declared(array).dimensions().to_vec();
        let mut elements = Operand::from(1);
        for dimension in &dimensions {
            let mut extent = self.extent(dimension);
            // Two negative extents must not make a positive size.
            if dimensions.len() > 1 || self.routine[array].ty.is_address() {
                extent = self.arithmetic(BinaryOp::Max, extent, 0.into());
            }
            elements = self.arithmetic(BinaryOp::Mul, elements, extent);
        }
        self.arithmetic(BinaryOp::Mul, elements, width)
    }

    /// An array keeps the shape that it had on entry, so a bound that the routine may change is copied first.
    pub(crate) fn freeze_bounds(&mut self) {
        let mut changes = None;
        for &array in &self.body.arrays {
            let mut needed = self.routine[array].clone();
            // The last upper bound is no part of any element's address. Only a use of the whole array reads it.
            if !self.body.transferred.contains(&array)
                && let Shape::Array(dimensions) = &mut needed.shape
                && let Some(last) = dimensions.last_mut()
            {
                last.upper = None;
            }
            for var in needed.bound_variables() {
                let changes = changes.get_or_insert_with(|| Changes::of(self.body));
                if !self.frozen.contains_key(&var) && changes.reach(self.routine, var) {
                    let copy = self.compute(Expr::Copy(var.into()));
                    self.frozen.insert(var, copy);
                }
            }
        }
    }

    fn extent(&mut self, dimension: &Dimension) -> Operand {
        let upper = self.bound(dimension.upper.as_ref().expect("only the last dimension is open"));
        let lower = self.bound(&dimension.lower);
        let span = self.combined(BinaryOp::Sub, upper, lower);
        self.total(Sum { constant: span.constant.wrapping_add(1), ..span })
    }

    fn bound(&mut self, bound: &Bound) -> Sum {
        match bound {
            Bound::Const(n) => Operand::from(*n).into(),
            Bound::Var(var) => self.on_entry(*var).into(),
            Bound::Binary(op, left, right) => {
                let (left, right) = (self.bound(left), self.bound(right));
                if matches!(op, BinaryOp::Add | BinaryOp::Sub) {
                    return self.combined(*op, left, right);
                }
                let (left, right) = (self.total(left), self.total(right));
                self.arithmetic(*op, left, right).into()
            }
        }
    }

    /// The sum or difference of two sums.
    fn combined(&mut self, op: BinaryOp, left: Sum, right: Sum) -> Sum {
        let variable = match right.variable {
            Some(variable) => Some(self.arithmetic(op, left.variable.unwrap_or(0.into()), variable)),
            None => left.variable,
        };
        let addend = if op == BinaryOp::Add { right.constant } else { right.constant.wrapping_neg() };
        Sum { variable, constant: left.constant.wrapping_add(addend) }
    }

    fn scaled(&mut self, sum: Sum, factor: Operand) -> Sum {
        let Some(n) = factor.int() else {
            let total = self.total(sum);
            return self.arithmetic(BinaryOp::Mul, total, factor).into();
        };
        let product = self.arithmetic(BinaryOp::Mul, sum.variable.unwrap_or(0.into()), factor);
        Sum { constant: sum.constant.wrapping_mul(n), ..product.into() }
    }

    fn total(&mut self, sum: Sum) -> Operand {
        match sum {
            Sum { variable: None, constant } => constant.into(),
            Sum { variable: Some(x), constant: n @ ..0 } => self.arithmetic(BinaryOp::Sub, x, n.wrapping_neg().into()),
            Sum { variable: Some(x), constant: n } => self.arithmetic(BinaryOp::Add, x, n.into()),
        }
    }

    /// Arithmetic that the source did not write, and so leaves no trace where it is trivial.
    fn arithmetic(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        use BinaryOp::{Add, Mul, Sub};
        match (op, left.int(), right.int()) {
            (_, Some(m), Some(n)) if let Ok(value) = arith::binary(op, Value::Int(m), Value::Int(n)) => value.into(),
            (Add | Sub, _, Some(0)) | (Mul, _, Some(1)) | (Mul, Some(0), _) => left,
            (Add, Some(0), _) | (Mul, Some(1), _) => right,
            _ => self.compute(Expr::Binary(op, left, right)).into(),
        }
    }
}
