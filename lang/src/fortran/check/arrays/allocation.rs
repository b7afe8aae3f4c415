//! Arrays on the heap. Each is an address, with a variable for each bound and one that says whether it is allocated.

use do10_ir::{BinaryOp, Bound, Dimension, Shape, Span, Storage, Type, VarId};
use smol_str::format_smolstr;

use crate::Diagnostic;
use crate::fortran::check::Checker;
use crate::fortran::check::build::{int, truth};
use crate::fortran::syntax::{self, ExprKind, Intent};
use crate::fortran::typed::{Designator, Expr, Kind};
use crate::fortran::{Result, outside};

impl Checker<'_, '_> {
    /// Gives an array variables for all its bounds. Those of an argument or a result are its caller's.
    pub(crate) fn make_dynamic(&mut self, var: VarId, dimensions: usize) {
        let (name, storage) = (self.scope.routine[var].name.clone(), self.scope.routine[var].storage);
        let mut hidden = vec![self.hidden(format_smolstr!("{name}.allocated"), Type::Logical, storage)];
        let mut shape = Vec::new();
        for nth in 1..=dimensions {
            let [lower, upper] =
                ["lower", "upper"].map(|end| self.hidden(format_smolstr!("{name}.{end}{nth}"), Type::Integer, storage));
            hidden.extend([lower, upper]);
            shape.push(Dimension { lower: Bound::Var(lower), upper: Some(Bound::Var(upper)) });
        }
        self.scope.routine.var_mut(var).shape = Shape::Array(shape.into());
        let symbol = self.scope.symbol_of_mut(var);
        (symbol.is_dynamic, symbol.allocated, symbol.hidden) = (true, Some(hidden[0]), hidden);
    }

    /// A routine's own arrays start unallocated and are freed when it returns. One with INTENT(OUT) is freed on entry.
    pub(crate) fn manage_allocations(&mut self) {
        for var in self.scope.routine.vars().keys() {
            let symbol = self.scope.symbol_of(var);
            let Some(allocated) = symbol.allocated.filter(|_| symbol.origin.is_none()) else { continue };
            let (present, is_output) = (symbol.present, symbol.intent == Some(Intent::Out));
            let is_own = self.scope.routine[var].storage == Storage::Local && !symbol.saved && !self.scope.saves_all;
            if is_output {
                let is_there = present.map_or(truth(true), |present| self.current(present));
                self.on_entry(|this| this.when(is_there, |this| this.release(var)));
            } else if is_own {
                let (start, ()) = self.gathered(|this| this.set(allocated, truth(false)));
                self.scope.prologue.splice(..0, start);
            }
            if is_own && !self.scope.unit.is_static() {
                let (mut end, ()) = self.gathered(|this| this.release(var));
                self.scope.epilogue.append(&mut end);
            }
        }
    }

    /// One pair of bounds for each dimension. The first pair of text is for its letters.
    pub(crate) fn allocate(&mut self, var: VarId, bounds: Vec<[Expr; 2]>) {
        let hidden = self.scope.symbol_of(var).hidden.clone();
        for (&variable, bound) in hidden[1..].iter().zip(bounds.into_iter().flatten()) {
            self.set(variable, bound);
        }
        self.emit(Kind::Allocate(var));
        self.set(hidden[0], truth(true));
    }

    /// With the length that it was declared to have, if it is text.
    fn allocate_elements(&mut self, var: VarId, mut bounds: Vec<[Expr; 2]>) -> Result<()> {
        if self.scope.routine[var].ty == Type::Char {
            let length = self.scope.symbol_of(var).fixed_length;
            bounds.insert(
                0,
                [
                    int(1),
                    int(length.ok_or_else(|| outside(self.scope.span, "allocatable texts of no constant length"))?),
                ],
            );
        }
        self.allocate(var, bounds);
        Ok(())
    }

    fn free(&mut self, var: VarId) {
        self.emit(Kind::Free(var));
        self.set(self.scope.symbol_of(var).hidden[0], truth(false));
    }

    fn release(&mut self, var: VarId) {
        self.when(self.is_allocated(var), |this| this.free(var));
    }

    pub(crate) fn is_allocated(&self, var: VarId) -> Expr {
        self.current(self.scope.symbol_of(var).hidden[0])
    }

    fn allocatable(&mut self, written: &syntax::Expr) -> Result<VarId> {
        let refusal = || Diagnostic::error(written.span, "this is not an ALLOCATABLE array");
        let var = self.variable(&written.reference().ok_or_else(refusal)?.0)?;
        let help = format!("declare it as in `real, allocatable :: {}(:)`", self.scope.routine[var].name);
        self.scope.symbol_of(var).allocated.map(|_| var).ok_or_else(|| refusal().help(help))
    }

    /// `allocate (a(n), b(0:n, 3), source=x, stat=k)`
    pub(crate) fn allocate_statement(&mut self, list: &[syntax::Expr]) -> Result<()> {
        let option = |wanted: &[&str]| {
            list.iter().find_map(|entry| match &entry.kind {
                ExprKind::Keyword(keyword) if wanted.contains(&&*keyword.0.text) => Some(&keyword.1),
                _ => None,
            })
        };
        for entry in self.objects(list, &["source", "mold"])? {
            let var = self.allocatable(entry)?;
            let model = option(&["source", "mold"])
                .map(|written| Ok((self.assignable(written, self.scope.routine[var].ty)?, written)));
            let model = model.transpose()?;
            let bounds = match (entry.reference().and_then(|(_, bounds)| bounds), &model) {
                (Some(bounds), _) => bounds.iter().map(|bound| self.written_bounds(bound)).collect::<Result<_>>()?,
                (None, Some((model, written))) => self.bounds_like(model, written)?,
                (None, None) => Vec::new(),
            };
            if bounds.len() != self.scope.axes(var).len() {
                return Err(Diagnostic::error(entry.span, "this needs bounds for each of the array's dimensions"));
            }
            self.allocate_elements(var, bounds)?;
            if let Some((mut source, written)) = model.filter(|_| option(&["source"]).is_some()) {
                let mut target = self.whole_of(var);
                self.conform(&mut [&mut target, &mut source], written.span)?;
                self.store(&target, &source, None);
            }
        }
        Ok(())
    }

    pub(crate) fn deallocate_statement(&mut self, list: &[syntax::Expr]) -> Result<()> {
        let reports = list.iter().any(|entry| matches!(entry.kind, ExprKind::Keyword(_)));
        for entry in self.objects(list, &[])? {
            let var = self.allocatable(entry)?;
            if reports { self.release(var) } else { self.free(var) }
        }
        Ok(())
    }

    /// The arrays that a statement lists. A run stops if memory runs out, so STAT= can only report success.
    fn objects<'e>(&mut self, list: &'e [syntax::Expr], options: &[&str]) -> Result<Vec<&'e syntax::Expr>> {
        let mut objects = Vec::new();
        for entry in list {
            match &entry.kind {
                ExprKind::Keyword(keyword) if keyword.0.text == "stat" => self.give(&keyword.1, int(0))?,
                ExprKind::Keyword(keyword) if keyword.0.text == "errmsg" || options.contains(&&*keyword.0.text) => {}
                ExprKind::Keyword(keyword) => {
                    return Err(Diagnostic::error(entry.span, format!("this statement has no option `{}`", keyword.0)));
                }
                _ => objects.push(entry),
            }
        }
        Ok(objects)
    }

    pub(crate) fn written_bounds(&mut self, written: &syntax::Expr) -> Result<[Expr; 2]> {
        let what = "an array's bound";
        match &written.kind {
            ExprKind::Range(range) if let (Some(low), Some(high), None) = (&range.low, &range.high, &range.step) => {
                Ok([self.integer(low, what)?, self.integer(high, what)?])
            }
            _ => Ok([int(1), self.integer(written, what)?]),
        }
    }

    /// A whole array passes its bounds on. Any other starts at 1.
    fn bounds_like(&mut self, value: &Expr, written: &syntax::Expr) -> Result<Vec<[Expr; 2]>> {
        let whole = match written.reference() {
            Some((name, None)) if value.rank() > 0 => Some(self.variable(&name)?),
            _ => None,
        };
        let bounds = value.shape.iter().enumerate().map(|(nth, extent)| {
            let lower = whole.map_or(int(1), |var| self.lower(var, nth));
            [lower.clone(), extent.clone().plus(lower).plus(int(-1))].map(|bound| self.kept(bound))
        });
        Ok(bounds.collect())
    }

    /// An allocatable array takes the shape of what is assigned to it. This gives the value, safe from that change.
    pub(super) fn reallocate(&mut self, var: VarId, mut value: Expr, written: &syntax::Expr) -> Result<Expr> {
        let old = self.whole_of(var);
        if old.shape == value.shape || old.rank() != value.rank() {
            return Ok(value);
        }
        let bounds = self.bounds_like(&value, written)?;
        let hidden = self.scope.symbol_of(var).hidden.clone();
        let names_bounds = value
            .has(|it| matches!(it, crate::fortran::typed::Primary::Designator(place) if hidden.contains(&place.var)));
        if names_bounds || self.reads(&mut value, var) {
            value = self.in_memory(&value, None);
        }
        let mut differs = truth(false);
        for (nth, (extent, [lower, upper])) in old.shape.iter().zip(&bounds).enumerate() {
            let unequal = extent.clone().with(BinaryOp::Ne, upper.clone().minus(lower.clone()).plus(int(1)));
            differs = if nth == 0 { unequal } else { differs.with(BinaryOp::Or, unequal) };
        }
        self.when(self.is_allocated(var).with(BinaryOp::And, differs), |this| this.free(var));
        let mut outcome = Ok(());
        self.when(self.is_allocated(var).negated(), |this| outcome = this.allocate_elements(var, bounds));
        outcome.map(|()| value)
    }

    /// `call move_alloc(from, to)`
    pub(crate) fn move_allocation(&mut self, from: VarId, to: VarId, span: Span) -> Result<()> {
        let [theirs, ours] = [from, to].map(|var| self.scope.symbol_of(var).hidden.clone());
        if theirs.len() != ours.len() || self.scope.routine[from].ty != self.scope.routine[to].ty {
            return Err(Diagnostic::error(span, "the two arrays must have the same type and rank"));
        }
        self.release(to);
        self.when(self.is_allocated(from), |this| {
            this.emit(Kind::Assign(Designator::whole(to), this.current(from)));
            for (&ours, &theirs) in ours.iter().zip(&theirs) {
                this.set(ours, this.current(theirs));
            }
            this.set(theirs[0], truth(false));
        });
        Ok(())
    }
}
