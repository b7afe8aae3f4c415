//! The intrinsics that ask about an array or an argument, and read none of its elements.

use do10_ir::{BinaryOp, Type};

use crate::Diagnostic;
use crate::fortran::Result;
use crate::fortran::check::Checker;
use crate::fortran::check::arguments::What;
use crate::fortran::check::build::{element_count, int};
use crate::fortran::check::library::Arguments;
use crate::fortran::typed::Expr;

impl Checker<'_, '_> {
    pub(crate) fn size(&mut self, args: &mut Arguments) -> Result<Expr> {
        let [lower, upper] = match args.get("dim") {
            Some(_) => [false, true].map(|is_upper| self.bounds_asked(args, is_upper)),
            None => {
                let array = self.array(args, "array")?;
                return self.with_result_kind(args, element_count(&array.shape));
            }
        };
        let extent = upper?.remove(0).minus(lower?.remove(0)).plus(int(1));
        self.with_result_kind(args, extent.at_least_zero())
    }

    pub(crate) fn shape_of(&mut self, args: &mut Arguments) -> Result<Expr> {
        let array = self.any(args, "source")?;
        Ok(self.vector(Type::Integer, array.shape.into_iter().map(Expr::at_least_zero).collect()))
    }

    /// LBOUND or UBOUND. An empty dimension goes from 1 to 0, however it was declared.
    pub(crate) fn bounds_of(&mut self, args: &mut Arguments, is_upper: bool) -> Result<Expr> {
        let mut bounds = self.bounds_asked(args, is_upper)?;
        if let (Ok(lower), Ok(upper)) = (self.bounds_asked(args, false), self.bounds_asked(args, true)) {
            for (bound, (lower, upper)) in bounds.iter_mut().zip(lower.into_iter().zip(upper)) {
                // A declaration needs a bound in plain arithmetic, and is as empty either way.
                if lower.integer() == Some(1) || self.file.declaring && upper.integer().is_none() {
                    *bound = if is_upper && lower.integer() == Some(1) {
                        bound.clone().at_least_zero()
                    } else {
                        bound.clone()
                    };
                } else {
                    *bound = self.chosen(upper.with(BinaryOp::Lt, lower), int((!is_upper).into()), bound.clone());
                }
            }
        }
        match args.get("dim") {
            Some(_) => self.with_result_kind(args, bounds.remove(0)),
            None => Ok(self.vector(Type::Integer, bounds)),
        }
    }

    /// Those of the dimension that DIM names, or of all.
    fn bounds_asked(&mut self, args: &mut Arguments, is_upper: bool) -> Result<Vec<Expr>> {
        let (span, whole) = match args.required("array")? {
            actual if let What::Whole(var) = actual.what => (actual.span, Some(var)),
            actual => (actual.span, None),
        };
        let shape = if whole.is_some() { Box::default() } else { self.array(args, "array")?.shape };
        let rank = whole.map_or(shape.len(), |var| self.scope.axes(var).len());
        if rank == 0 {
            return Err(Diagnostic::error(span, "this must be an array"));
        }
        let bound = |this: &mut Self, nth: usize| match (whole, is_upper) {
            (Some(var), true) => this.upper(var, nth, span),
            (Some(var), false) => Ok(this.lower(var, nth)),
            (None, true) => Ok(shape[nth].clone()),
            (None, false) => Ok(int(1)),
        };
        match self.optional(args, "dim")? {
            Some(dim) if dim.constant.is_none() && dim.ty.is_integer() && dim.rank() == 0 => {
                let mut chosen = bound(self, 0)?;
                for nth in 1..rank {
                    let this_one = bound(self, nth)?;
                    chosen = self.chosen(dim.clone().with(BinaryOp::Eq, int(nth as i64 + 1)), this_one, chosen);
                }
                Ok(vec![chosen])
            }
            _ => self
                .dimension_asked(args, rank)?
                .map_or(0..rank, |nth| nth..nth + 1)
                .map(|nth| bound(self, nth))
                .collect(),
        }
    }

    /// What DIM names, counting from 0.
    pub(crate) fn dimension_asked(&mut self, args: &mut Arguments, rank: usize) -> Result<Option<usize>> {
        let Some(dim) = self.optional(args, "dim")? else { return Ok(None) };
        let span = args.required("dim")?.span;
        match dim.integer() {
            Some(n) if (1..=rank as i64).contains(&n) => Ok(Some(n as usize - 1)),
            Some(_) => Err(Diagnostic::error(span, format!("DIM must be from 1 to {rank}"))),
            None => Err(crate::fortran::outside(span, "values of DIM that are not constant integers")),
        }
    }

    pub(crate) fn allocated(&mut self, args: &mut Arguments) -> Result<Expr> {
        let actual = args.required("array")?;
        match actual.what {
            What::Whole(var) if self.scope.symbol_of(var).allocated.is_some() => Ok(self.is_allocated(var)),
            _ => Err(Diagnostic::error(actual.span, "this is not an ALLOCATABLE array")),
        }
    }

    pub(crate) fn present(&mut self, args: &mut Arguments) -> Result<Expr> {
        let actual = args.required("a")?;
        self.presence(&actual.what).ok_or_else(|| Diagnostic::error(actual.span, "this is not an OPTIONAL argument"))
    }
}
