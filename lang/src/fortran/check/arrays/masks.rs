//! WHERE and FORALL. Each assignment in either is finished, for all its elements, before the next begins.

use do10_ir::{BinaryOp, Span, VarId};

use super::assignment::reason;
use super::dependence::{self, Dependence};
use super::sections::progression;
use crate::Diagnostic;
use crate::fortran::check::Checker;
use crate::fortran::check::build::{index, int};
use crate::fortran::check::expr::mistyped;
use crate::fortran::syntax::{self, Concurrent};
use crate::fortran::typed::{Arm, Block, Counter, Designator, Expr, Kind, Loop, Primary, Stmt};
use crate::fortran::walk::{self, Part};
use crate::fortran::{Result, outside};

/// Each ELSEWHERE with a mask adds a term to what is pending. At so many, that is kept in a temporary too.
const MOST_TERMS: usize = 8;

/// The state of a WHERE construct.
pub(crate) struct Masks {
    /// The elements that its assignments now apply to.
    control: Expr,
    /// Those that are left for ELSEWHERE.
    pending: Expr,
}

pub(crate) struct Forall {
    counters: Vec<Counter>,
    mask: Option<Expr>,
}

impl Checker<'_, '_> {
    fn mask(&mut self, written: &syntax::Expr) -> Result<Expr> {
        match self.value(written)? {
            mask if !mask.ty.is_logical() => Err(mistyped(written.span, mask.ty, "a mask must be LOGICAL")),
            mask if mask.rank() == 0 => Err(Diagnostic::error(written.span, "the mask of a WHERE must be an array")
                .help("for a single condition, write IF")),
            mask => Ok(mask),
        }
    }

    /// The mask of a WHERE statement, within that of any construct round it.
    pub(crate) fn narrowed(&mut self, written: &syntax::Expr) -> Result<Expr> {
        let mut mask = self.mask(written)?;
        let Some(mut outer) = self.control_mask() else { return Ok(mask) };
        self.conform(&mut [&mut outer, &mut mask], written.span)?;
        Ok(outer.with(BinaryOp::And, mask))
    }

    pub(crate) fn control_mask(&self) -> Option<Expr> {
        self.scope.masks.last().map(|masks| masks.control.clone())
    }

    /// Parts the elements by a mask. It is kept in memory, since the assignments may change what it reads.
    pub(crate) fn split_by(&mut self, within: Option<Expr>, written: &syntax::Expr) -> Result<Masks> {
        if !self.scope.foralls.is_empty() {
            return Err(outside(written.span, "WHERE constructs inside a FORALL"));
        }
        let (mut mask, mut within) = (self.mask(written)?, within);
        self.conform(&mut [&mut mask].into_iter().chain(&mut within).collect::<Vec<_>>(), written.span)?;
        let mask = self.in_memory(&mask, within.as_ref());
        self.explain("The mask is kept in a temporary, where the assignments below cannot change it.".into());
        let narrowed = |mask: Expr| within.clone().map_or(mask.clone(), |within| within.with(BinaryOp::And, mask));
        Ok(Masks { pending: narrowed(mask.clone().negated()), control: narrowed(mask) })
    }

    pub(crate) fn else_where(&mut self, written: Option<&syntax::Expr>) -> Result<()> {
        let Some(Masks { pending, .. }) = self.scope.masks.last() else { return Ok(()) };
        let mut pending = pending.clone();
        if pending.steps.len() >= MOST_TERMS {
            pending = self.in_memory(&pending, None);
        }
        let masks = match written {
            Some(written) => self.split_by(Some(pending), written)?,
            None => Masks { control: pending.clone(), pending },
        };
        self.scope.masks.pop();
        self.scope.masks.push(masks);
        Ok(())
    }

    /// Its indices stay bound until it is closed. A construct's mask must not see what its own assignments do.
    pub(crate) fn open_forall(&mut self, written: &Concurrent, is_construct: bool) -> Result<()> {
        self.scope.foralls.push(Forall { counters: Vec::new(), mask: None });
        let nth = self.scope.foralls.len() - 1;
        for counter in &written.counters {
            let counter = self.private_counter(counter)?;
            self.scope.foralls[nth].counters.push(counter);
        }
        let Some(written) = &written.mask else { return Ok(()) };
        let mut mask = self.condition(written)?;
        let mut arrays = Vec::new();
        walk::expr(&mut mask, &mut |part| {
            if let Part::Read(place) = part
                && is_construct
                && !self.scope.routine[place.var].is_scalar()
                && !arrays.contains(&place.var)
            {
                arrays.push(place.var);
            }
        });
        for array in arrays {
            let copy = self.snapshot(array, written.span)?;
            walk::expr(&mut mask, &mut |part| copy.redirect(part));
        }
        self.scope.foralls[nth].mask = Some(mask);
        Ok(())
    }

    pub(crate) fn close_forall(&mut self) {
        let bound = self.scope.foralls.pop().map_or(0, |forall| forall.counters.len());
        self.scope.bindings.truncate(self.scope.bindings.len() - bound);
    }

    /// Puts the loops of every open FORALL round one assignment. If a trip may read what an earlier one has assigned,
    /// they all read from a copy.
    pub(crate) fn for_all(&mut self, mut block: Block, target: VarId) -> Result<()> {
        let (span, is_plain) = (self.scope.span, matches!(block[..], [Stmt { kind: Kind::Assign(..), .. }]));
        for Forall { counters, mask } in self.scope.foralls.iter().rev() {
            if let Some(condition) = mask.clone() {
                block = vec![Stmt { kind: Kind::If(vec![Arm { condition, block, span }], Block::new()), span }];
            }
            for counter in counters {
                block = vec![Stmt { kind: Kind::Do(Loop::Counted(counter.clone().into()), block), span }];
            }
        }
        let (mut assigned, mut reads) = (Vec::new(), Vec::new());
        walk::block(&mut block, &mut |part| match part {
            Part::Read(place) if place.var == target => reads.push(place.clone()),
            Part::Assigned(place) if place.var == target => assigned.push(place.clone()),
            _ => {}
        });
        let found: Vec<Dependence> = Vec::from_iter(reads.iter().map(|read| match &assigned[..] {
            _ if assigned.iter().all(|place| place == read) => Dependence::SameTrip,
            [only] if is_plain => self.across_indices(only, read),
            _ => Dependence::Unknown,
        }));
        let is_safe = found.iter().all(|it| !matches!(it, Dependence::Backwards(_) | Dependence::Unknown));
        self.scope.scalarised.entry(span).or_default();
        let name = self.scope.routine[target].name.clone();
        let mut is_unseen = false;
        walk::block(&mut block, &mut |part| {
            if let Part::Value(value @ Expr { first: Primary::Call(..), .. }) = part {
                is_unseen |= self.may_read_unseen(value, target);
            }
        });
        if is_unseen {
            self.explain(format!(
                "A function here is free to use `{name}`, so a copy is assigned, and then copied back."
            ));
            let (copy, whole) = (self.snapshot(target, span)?, self.whole_of(target));
            walk::block(&mut block, &mut |part| {
                if let Part::Assigned(place) = part {
                    copy.redirect(Part::Read(place));
                }
            });
            self.scope.before.append(&mut block);
            let changed = self.whole_of(copy.copy);
            self.store(&whole, &changed, None);
        } else if !is_safe {
            self.explain(format!(
                "A trip may read an element of `{name}` that an earlier one assigns, so all read a copy."
            ));
            let copy = self.snapshot(target, span)?;
            walk::block(&mut block, &mut |part| copy.redirect(part));
        } else if !found.is_empty() {
            self.explain(reason(&name, &found, Some(&[]), 1));
        }
        self.scope.before.append(&mut block);
        Ok(())
    }

    /// The dependence of two elements, once each index of the open FORALLs is written as a count of trips.
    fn across_indices(&self, assigned: &Designator, read: &Designator) -> Dependence {
        let (mut places, mut shape) = ([assigned.clone(), read.clone()], Vec::<Expr>::new());
        for counter in self.scope.foralls.iter().rev().flat_map(|forall| &forall.counters) {
            let values =
                progression(counter.first.clone(), counter.last.clone(), counter.step.clone().unwrap_or(int(1)));
            let (value, name) = (values.at(&[index(shape.len())]), Primary::Designator(Designator::whole(counter.var)));
            shape.push(values.shape[0].clone());
            for expr in places.iter_mut().flat_map(|place| &mut place.subscripts).chain(&mut shape) {
                expr.replace(|first| (*first == name).then(|| value.clone()));
            }
        }
        dependence::between(&places[0], &places[1], &shape)
    }

    fn snapshot(&mut self, original: VarId, span: Span) -> Result<Snapshot> {
        let whole = self.whole(original, span)?;
        let shifts = (0..whole.rank()).map(|nth| self.lower(original, nth).plus(int(-1))).collect();
        Ok(Snapshot { original, copy: self.copy_of(&whole, None), shifts })
    }
}

/// A copy of an array, whose subscripts start at 1.
struct Snapshot {
    original: VarId,
    copy: VarId,
    shifts: Vec<Expr>,
}

impl Snapshot {
    fn redirect(&self, part: Part) {
        if let Part::Read(place) = part
            && place.var == self.original
        {
            place.var = self.copy;
            for (subscript, shift) in place.subscripts.iter_mut().rev().zip(self.shifts.iter().rev()) {
                *subscript = subscript.clone().minus(shift.clone());
            }
        }
    }
}
