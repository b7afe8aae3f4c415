//! Assignment to an array. Fortran reads all of the right side before it stores anything, which a loop does not.
//!
//! So a trip must not read what an earlier one has assigned. Running a loop backwards may see to that. If no order is
//! known to, the right side goes into a temporary first.
//!
//! ```text
//! v(2:n) = v(1:n - 1)  =>  do i = n - 1, 1, -1; v(i + 1) = v(i); end do
//!
//! v(1:n) = v(n:1:-1)   =>  do i = 1, n; temp(i) = v(n + 1 - i); end do
//!                          do i = 1, n; v(i) = temp(i); end do
//! ```

use do10_ir::{Span, Type, VarId};

use super::dependence::{self, Dependence};
use crate::Diagnostic;
use crate::fortran::Result;
use crate::fortran::check::Checker;
use crate::fortran::syntax::{self, ExprKind};
use crate::fortran::typed::{Callee, Designator, Expr, Kind, Piece, Primary};
use crate::fortran::walk::{self, Part};

impl Checker<'_, '_> {
    /// `target = value`, for any shape and type. With a mask, only where that is true.
    pub(crate) fn assignment(
        &mut self,
        written: &syntax::Expr,
        right: &syntax::Expr,
        mask: Option<Expr>,
    ) -> Result<()> {
        let (var, mut target) = self.target(written)?;
        let mut value = self.assignable(right, target.ty)?;
        self.note_assignment(var, value.constant);
        if target.rank() == 0 && (value.rank() > 0 || mask.is_some()) {
            return Err(Diagnostic::error(written.span, "this is a single value, so it cannot be given an array's")
                .also(
                    right.span,
                    if mask.is_some() { "within WHERE, this counts as an array" } else { "this is an array" },
                ));
        }
        let is_whole = matches!(written.kind, ExprKind::Name(_));
        if is_whole && value.rank() > 0 && mask.is_none() && self.scope.symbol_of(var).allocated.is_some() {
            value = self.reallocate(var, value, right)?;
        }
        if target.rank() == 0 && target.ty != Type::Char {
            self.store_element(&target, value);
            return Ok(());
        }
        self.assign_array(&mut target, value, mask, written.span)
    }

    fn assign_array(&mut self, target: &mut Expr, mut value: Expr, mut mask: Option<Expr>, span: Span) -> Result<()> {
        let mut operands: Vec<&mut Expr> = [&mut *target, &mut value].into_iter().chain(&mut mask).collect();
        self.conform(&mut operands, span)?;
        let mut place = first_place(target).clone();
        // A list of subscripts may itself be part of the array.
        for subscript in &mut place.subscripts {
            if self.reads(subscript, place.var) {
                return Err(crate::fortran::outside(
                    span,
                    "assignments to an array that is its own list of subscripts",
                ));
            }
        }
        if target.ty == Type::Char {
            let mask =
                mask.map(|mut mask| if self.reads(&mut mask, place.var) { self.in_memory(&mask, None) } else { mask });
            if self.reads(&mut value, place.var) || value.rank() > 0 && self.may_read_unseen(&mut value, place.var) {
                value = self.in_memory(&value, mask.as_ref());
                self.explain(
                    "The right side may read letters that are assigned, so it goes into a temporary first.".into(),
                );
            }
            self.store(target, &value, mask.as_ref());
            return Ok(());
        }

        let name = self.scope.routine[place.var].name.clone();
        let mut found = Vec::new();
        if let Some(mask) = &mut mask {
            found = self.dependences(&place, mask, &target.shape);
            if found.iter().any(|&it| it > Dependence::SameTrip) || self.may_read_unseen(mask, place.var) {
                (*mask, found) = (self.in_memory(mask, None), Vec::new());
                self.explain(format!(
                    "The mask may read elements of `{name}` that other trips assign, so it is worked out first."
                ));
            }
        }
        if self.may_read_unseen(&mut value, place.var) {
            value = self.in_memory(&value, mask.as_ref());
            self.explain(format!(
                "A function here is free to use `{name}`, and its body is not examined. So a temporary is used."
            ));
        }
        let masks = found.len();
        found.extend(self.dependences(&place, &mut value, &target.shape));
        let order = safe_order(&found);
        if order.is_none() {
            value = self.in_memory(&value, mask.as_ref());
        }
        // Within a FORALL, its own trips may yet need a temporary.
        if found.len() > masks && (order.is_none() || self.scope.foralls.is_empty()) {
            self.explain(reason(&name, &found, order.as_deref(), target.rank()));
        }
        self.store_in_order(target, &value, mask.as_ref(), &order.unwrap_or_default());
        Ok(())
    }

    /// The loops, once the two sides are known to be apart.
    pub(crate) fn store(&mut self, target: &Expr, value: &Expr, mask: Option<&Expr>) {
        self.store_in_order(target, value, mask, &[]);
    }

    fn store_in_order(&mut self, target: &Expr, value: &Expr, mask: Option<&Expr>, backwards: &[usize]) {
        self.for_each_in_order(&target.shape, backwards, |this, at| match mask {
            Some(mask) => this.when(mask.at(at), |this| this.store_element(&target.at(at), value.at(at))),
            None => this.store_element(&target.at(at), value.at(at)),
        });
    }

    /// Keeps a reason for whoever shows the loops of this statement.
    pub(crate) fn explain(&mut self, reason: String) {
        self.scope.scalarised.entry(self.scope.span).or_default().push(reason);
    }

    pub(crate) fn store_element(&mut self, target: &Expr, value: Expr) {
        match target.place() {
            Some(place) => self.emit(Kind::Assign(place.clone(), value.converted(target.ty))),
            None => self.store_text(target, &value),
        }
    }

    pub(crate) fn reads(&self, value: &mut Expr, var: VarId) -> bool {
        let mut found = false;
        walk::expr(value, &mut |part| found |= matches!(part, Part::Read(place) if self.may_overlap(place.var, var)));
        found
    }

    /// One for each place where the value may read the target's array.
    fn dependences(&self, target: &Designator, value: &mut Expr, shape: &[Expr]) -> Vec<Dependence> {
        let mut found = Vec::new();
        walk::expr(value, &mut |part| {
            if let Part::Read(place) = part
                && self.may_overlap(place.var, target.var)
            {
                found.push(dependence::between(target, place, shape));
            }
        });
        found
    }

    /// Whether it calls a function that may know the variable, from a module, a host or COMMON.
    pub(super) fn may_read_unseen(&self, value: &mut Expr, var: VarId) -> bool {
        let symbol = self.scope.symbol_of(var);
        let may_know = |callee| match callee {
            Callee::Routine(id) if self.scope.internals.contains(&id) => true,
            _ => symbol.origin.is_some() || symbol.in_common,
        };
        value.has(|first| matches!(first, Primary::Call(call, _) if may_know(call.callee)))
    }

    /// A conforming program does not assign an argument that it can also reach by another name.
    fn may_overlap(&self, one: VarId, other: VarId) -> bool {
        one == other || [one, other].iter().all(|&var| self.scope.symbol_of(var).is_equivalenced)
    }
}

/// The dimensions whose loops must run backwards, if that makes every read come in time.
fn safe_order(found: &[Dependence]) -> Option<Vec<usize>> {
    let mut backwards = Vec::new();
    for &dependence in found {
        match dependence {
            Dependence::Backwards(nth) if !found.contains(&Dependence::Forwards(nth)) => backwards.push(nth),
            Dependence::Backwards(_) | Dependence::Unknown => return None,
            _ => {}
        }
    }
    Some(backwards)
}

pub(super) fn reason(name: &str, found: &[Dependence], backwards: Option<&[usize]>, rank: usize) -> String {
    let loops = if rank == 1 { "the loop runs" } else { "a loop runs" };
    match (backwards, found.iter().max()) {
        (None, _) => format!(
            "A trip may read an element of `{name}` that another assigns, and no order of the trips is known to be \
             safe. \
             So a temporary is used."
        ),
        (Some([_, ..]), _) => format!(
            "Going forwards, a trip may read an element of `{name}` that an earlier one has assigned. \
             So {loops} backwards, with no temporary."
        ),
        (_, Some(Dependence::Forwards(_))) => {
            format!("No element of `{name}` is read after an earlier trip has assigned it, so no temporary is needed.")
        }
        (_, Some(Dependence::SameTrip)) => {
            format!("No trip reads an element of `{name}` that another assigns, so no temporary is needed.")
        }
        _ => format!("The elements of `{name}` that are read are not among those assigned, so no temporary is needed."),
    }
}

/// Where a variable's element, or its text, starts.
pub(crate) fn first_place(value: &Expr) -> &Designator {
    match &value.first {
        Primary::Designator(place) => place,
        Primary::Text(pieces) if let [Piece::Slice(place, _)] = &pieces[..] => place,
        _ => unreachable!("it is part of a variable"),
    }
}
