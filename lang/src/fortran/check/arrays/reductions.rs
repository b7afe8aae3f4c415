//! The intrinsics that go along an array and give one value for it, or with DIM one for each row or column.

use do10_ir::{BinaryOp, Type, UnaryOp, Value, VarId};

use crate::Diagnostic;
use crate::fortran::Result;
use crate::fortran::check::Checker;
use crate::fortran::check::build::{index, int, truth};
use crate::fortran::check::intrinsics::largest;
use crate::fortran::check::library::Arguments;
use crate::fortran::check::operators::wider;
use crate::fortran::typed::Expr;

/// An array, and the way in which it is gone through.
struct Sweep {
    array: Expr,
    mask: Option<Expr>,
    /// Without one, the whole array is gone through.
    along: Option<usize>,
}

impl Checker<'_, '_> {
    /// SUM, PRODUCT, MAXVAL, MINVAL, or the like of the bits.
    pub(crate) fn total(&mut self, args: &mut Arguments, op: BinaryOp) -> Result<Expr> {
        let array = self.numbers(args, "array")?;
        let ty = array.ty;
        let start = match op {
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor if ty.is_real() => {
                return self.integers(args, "array");
            }
            BinaryOp::Add | BinaryOp::BitOr | BinaryOp::BitXor => int(0).cast(ty),
            BinaryOp::BitAnd => int(-1).cast(ty),
            BinaryOp::Mul => int(1).cast(ty),
            _ => least_likely(op, ty),
        };
        let sweep = self.sweep(args, array)?;
        Ok(self.reduce(&sweep, start, |this, total, element, _| this.update(total, op, element)))
    }

    /// ANY with `Or`, ALL with `And`, PARITY with `Ne`, or COUNT with `Add`.
    pub(crate) fn tally(&mut self, args: &mut Arguments, op: BinaryOp) -> Result<Expr> {
        let array = self.truths(args, "mask")?;
        let along = self.dimension_asked(args, array.rank())?;
        let sweep = Sweep { array, mask: None, along };
        if op != BinaryOp::Add {
            return Ok(self.reduce(&sweep, truth(op == BinaryOp::And), |this, so_far, element, _| {
                this.update(so_far, op, element);
            }));
        }
        let count = self.reduce(&sweep, int(0), |this, count, element, _| {
            this.when(element, |this| this.update(count, op, int(1)));
        });
        self.with_result_kind(args, count)
    }

    /// MAXLOC with `Gt`, MINLOC with `Lt`, or FINDLOC with `Eq`. Each gives the first such place or the last, or zeros.
    pub(crate) fn location(&mut self, args: &mut Arguments, op: BinaryOp) -> Result<Expr> {
        let array = if op == BinaryOp::Eq { self.array(args, "array")? } else { self.numbers(args, "array")? };
        let sweep = match self.optional(args, "value")? {
            Some(value) => {
                let found = self.compare(BinaryOp::Eq, array, value, args.name.span)?;
                self.sweep(args, found)?
            }
            None if op == BinaryOp::Eq => return args.required("value").map(|_| array),
            None => self.sweep(args, array)?,
        };
        let takes_last = self.is_backwards(args)?;
        let best = self.fresh("best", sweep.array.ty.widened());
        let places: Vec<VarId> =
            (0..sweep.along.map_or(sweep.array.rank(), |_| 1)).map(|_| self.fresh("at", Type::Integer8)).collect();
        let search = |this: &mut Self| {
            for &place in &places {
                this.set(place, int(0));
            }
            this.set(best, Expr::literal(Value::zero(sweep.array.ty), sweep.array.ty));
            this.go_through(&sweep, |this, element, at| {
                let (element, is_first) = (this.kept(element), this.current(places[0]).with(BinaryOp::Eq, int(0)));
                let is_better = match op {
                    BinaryOp::Eq if takes_last => element.clone(),
                    BinaryOp::Eq => is_first.with(BinaryOp::And, element.clone()),
                    _ if takes_last => {
                        is_first.with(BinaryOp::Or, this.current(best).with(op, element.clone()).negated())
                    }
                    _ => is_first.with(BinaryOp::Or, element.clone().with(op, this.current(best))),
                };
                this.when(is_better, |this| {
                    this.set(best, element);
                    for (&place, at) in places.iter().zip(at) {
                        this.set(place, at.clone());
                    }
                });
            });
            places[0]
        };
        if sweep.along.is_some() {
            let place = self.computed(Type::Integer, search).shaped(sweep.result_shape());
            return self.with_result_kind(args, place);
        }
        search(self);
        let places = self.vector(Type::Integer, places.iter().map(|&place| self.current(place)).collect());
        self.with_result_kind(args, places)
    }

    /// As gfortran does it, with a running scale that keeps the squares from overflowing.
    pub(crate) fn norm(&mut self, args: &mut Arguments) -> Result<Expr> {
        let array = self.reals(args, "x")?;
        let (ty, along) = (array.ty, self.dimension_asked(args, array.rank())?);
        let sweep = Sweep { array, mask: None, along };
        let norm = self.computed(ty, |this| {
            let (sum, scale) = (this.started("sum", int(0).cast(ty)), this.started("scale", int(1).cast(ty)));
            this.go_through(&sweep, |this, element, _| {
                let (size, old_sum, old_scale) =
                    (this.kept(element.unary(UnaryOp::Abs, ty)), this.current(sum), this.current(scale));
                let rescale = |this: &mut Self| {
                    let ratio = this.kept(old_scale.clone().with(BinaryOp::Div, size.clone()));
                    let shrunk = ratio.clone().with(BinaryOp::Mul, ratio).with(BinaryOp::Mul, old_sum);
                    this.set(sum, shrunk.with(BinaryOp::Add, int(1).cast(ty)));
                    this.set(scale, size.clone());
                };
                this.either(old_scale.clone().with(BinaryOp::Lt, size.clone()), rescale, |this| {
                    let ratio = this.kept(size.clone().with(BinaryOp::Div, old_scale.clone()));
                    this.update(sum, BinaryOp::Add, ratio.clone().with(BinaryOp::Mul, ratio));
                });
            });
            this.update(scale, BinaryOp::Mul, this.current(sum).unary(UnaryOp::Sqrt, ty));
            scale
        });
        Ok(norm.shaped(sweep.result_shape()))
    }

    pub(crate) fn dot_product(&mut self, args: &mut Arguments) -> Result<Expr> {
        let (mut a, mut b) = (self.numbers(args, "vector_a")?, self.numbers(args, "vector_b")?);
        if self.conform(&mut [&mut a, &mut b], args.name.span)?.len() != 1 {
            return Err(Diagnostic::error(args.name.span, "`dot_product` takes two arrays of one dimension"));
        }
        Ok(self.sum_of_products(a, b, 0))
    }

    /// Each element of the result is a dot product, so `c = matmul(a, b)` is the textbook's three loops.
    pub(crate) fn matrix_product(&mut self, args: &mut Arguments) -> Result<Expr> {
        let (a, b) = (self.numbers(args, "matrix_a")?, self.numbers(args, "matrix_b")?);
        let (a, b) = (self.cheap(a), self.cheap(b));
        let (shape, left, right, inner) = match (&a.shape[..], &b.shape[..]) {
            ([rows, inner], [_, columns]) => (vec![rows, inner, columns], vec![0, 1], vec![1, 2], 1),
            ([rows, inner], [_]) => (vec![rows, inner], vec![0, 1], vec![1], 1),
            ([inner], [_, columns]) => (vec![inner, columns], vec![0], vec![0, 1], 0),
            _ => {
                return Err(Diagnostic::error(args.name.span, "`matmul` takes two matrices, or a matrix and a vector"));
            }
        };
        super::agree(std::slice::from_ref(shape[inner]), &b.shape[..1], args.name.span)?;
        let spread = |array: &Expr, axes: Vec<usize>| {
            let shape: Vec<Expr> = shape.iter().copied().cloned().collect();
            array.at(&axes.into_iter().map(index).collect::<Vec<_>>()).shaped(shape)
        };
        Ok(self.sum_of_products(spread(&a, left), spread(&b, right), inner))
    }

    fn sum_of_products(&mut self, a: Expr, b: Expr, along: usize) -> Expr {
        let ty = wider(a.ty, b.ty);
        let sweep =
            Sweep { array: a.converted(ty).binary(BinaryOp::Mul, b.converted(ty), ty), mask: None, along: Some(along) };
        self.reduce(&sweep, int(0).cast(ty), |this, sum, product, _| this.update(sum, BinaryOp::Add, product))
    }

    fn sweep(&mut self, args: &mut Arguments, mut array: Expr) -> Result<Sweep> {
        // In `sum(a, a > 0)` the mask stands where DIM may.
        if self.optional(args, "dim")?.is_some_and(|dim| dim.ty.is_logical()) {
            args.rename("dim", "mask");
        }
        let mut mask = args.get("mask").is_some().then(|| self.logical(args, "mask")).transpose()?;
        self.conform(&mut [&mut array].into_iter().chain(&mut mask).collect::<Vec<_>>(), args.name.span)?;
        Ok(Sweep { along: self.dimension_asked(args, array.rank())?, array, mask })
    }

    fn reduce(&mut self, sweep: &Sweep, start: Expr, step: impl FnOnce(&mut Self, VarId, Expr, &[Expr])) -> Expr {
        let total = self.computed(start.ty, |this| {
            let total = this.started("total", start);
            this.go_through(sweep, |this, element, at| step(this, total, element, at));
            total
        });
        total.shaped(sweep.result_shape())
    }

    /// Visits each element that the mask allows, with its positions along the dimensions that are gone through.
    fn go_through(&mut self, sweep: &Sweep, visit: impl FnOnce(&mut Self, Expr, &[Expr])) {
        let Sweep { array, mask, along } = sweep;
        let extents = along.map_or(&array.shape[..], |nth| &array.shape[nth..=nth]);
        self.for_each(extents, |this, moving| {
            let mut at = moving.to_vec();
            if let Some(nth) = *along {
                at = (0..array.rank() - 1).map(index).collect();
                at.insert(nth, moving[0].clone());
            }
            this.when(mask.as_ref().map_or(truth(true), |mask| mask.at(&at)), |this| {
                visit(this, array.at(&at), moving)
            });
        });
    }
}

impl Sweep {
    fn result_shape(&self) -> Vec<Expr> {
        let Some(along) = self.along else { return Vec::new() };
        [&self.array.shape[..along], &self.array.shape[along + 1..]].concat()
    }
}

/// What MAXVAL or MINVAL gives for an empty array.
fn least_likely(op: BinaryOp, ty: Type) -> Expr {
    let largest = Expr::literal(largest(ty), ty);
    match op {
        BinaryOp::Min => largest,
        _ if ty.is_integer() => int(-1).with(BinaryOp::Sub, largest),
        _ => largest.unary(UnaryOp::Neg, ty),
    }
}
