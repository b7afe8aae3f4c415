//! The intrinsics that rearrange an array. Most only change which element each index leads to.

use do10_ir::{BinaryOp, Type, Value};

use crate::Diagnostic;
use crate::fortran::check::Checker;
use crate::fortran::check::build::{element_count, index, int};
use crate::fortran::check::library::Arguments;
use crate::fortran::check::shapes::MAX_RANK;
use crate::fortran::typed::Expr;
use crate::fortran::{Result, outside};

impl Checker<'_, '_> {
    pub(crate) fn transpose(&mut self, args: &mut Arguments) -> Result<Expr> {
        let matrix = self.array(args, "matrix")?;
        let [rows, columns] = &matrix.shape[..] else {
            return Err(Diagnostic::error(args.name.span, "`transpose` takes an array of two dimensions"));
        };
        Ok(matrix.at(&[index(1), index(0)]).shaped([columns.clone(), rows.clone()]))
    }

    pub(crate) fn reshape(&mut self, args: &mut Arguments) -> Result<Expr> {
        let source = self.array(args, "source")?;
        let source = if source.rank() == 1 { source } else { self.packed(&source, None) };
        let shape = self.integer_list(args, "shape")?;
        let mut order: Vec<usize> = (0..shape.len()).collect();
        if let Some(span) = args.get("order").map(|actual| actual.span) {
            let given =
                self.integer_list(args, "order")?.into_iter().map(|nth| usize::try_from(nth.integer()? - 1).ok());
            let given =
                given.collect::<Option<Vec<_>>>().filter(|given| itertools::equal(itertools::sorted(given), &order));
            order =
                given.ok_or_else(|| Diagnostic::error(span, "ORDER must name each dimension once, in constants"))?;
        }
        if let Some(pad) = args.get("pad") {
            return Err(outside(pad.span, "uses of PAD in RESHAPE"));
        }
        if let Some((wanted, offered)) = element_count(&shape).integer().zip(source.shape[0].integer())
            && wanted > offered.max(0)
        {
            return Err(Diagnostic::error(
                args.name.span,
                format!("this shape needs {wanted} elements, not {offered}"),
            ));
        }
        let mut before = int(0);
        for &nth in order.iter().rev() {
            before = if before.integer() == Some(0) { before } else { before.times(shape[nth].clone()) };
            before = before.plus(index(nth)).plus(int(-1));
        }
        Ok(source.at(&[before.plus(int(1))]).shaped(shape))
    }

    /// The elements of a short array, whose length must be a constant.
    fn integer_list(&mut self, args: &mut Arguments, keyword: &str) -> Result<Vec<Expr>> {
        let (list, span) = (self.array(args, keyword)?, args.required(keyword)?.span);
        match list.shape[0]
            .integer()
            .filter(|&n| list.rank() == 1 && list.ty.is_integer() && (1..=MAX_RANK as i64).contains(&n))
        {
            Some(count) => Ok((1..=count).map(|nth| self.folded(list.at(&[int(nth)]))).collect()),
            None => Err(Diagnostic::error(
                span,
                format!("this must be a list of 1 to {MAX_RANK} integers, of a constant length"),
            )),
        }
    }

    fn folded(&mut self, value: Expr) -> Expr {
        self.evaluated(&value).map_or_else(|| self.kept(value), |constant| Expr::literal(constant, Type::Integer))
    }

    pub(crate) fn spread(&mut self, args: &mut Arguments) -> Result<Expr> {
        let (source, copies) = (self.any(args, "source")?, self.whole_number(args, "ncopies")?);
        let source = if source.rank() == 0 { self.settled(source) } else { self.cheap(source) };
        args.required("dim")?;
        let along = self.dimension_asked(args, source.rank() + 1)?.unwrap_or_default();
        let (mut shape, mut at): (_, Vec<Expr>) = (source.shape.to_vec(), (0..=source.rank()).map(index).collect());
        shape.insert(along, copies);
        at.remove(along);
        Ok(source.at(&at).shaped(shape))
    }

    /// CSHIFT, or EOSHIFT if it is not `circular`.
    pub(crate) fn shift(&mut self, args: &mut Arguments, circular: bool) -> Result<Expr> {
        let (array, places) = (self.array(args, "array")?, self.integers(args, "shift")?);
        let along = self.dimension_asked(args, array.rank())?.unwrap_or_default();
        let others: Vec<Expr> = (0..array.rank()).filter(|&nth| nth != along).map(index).collect();
        let places = match places.rank() {
            0 => self.settled(places),
            rank if rank == others.len() => places.at(&others),
            _ => {
                return Err(Diagnostic::error(args.name.span, "an array of shifts has one dimension fewer than ARRAY"));
            }
        };
        let (from, extent) = (index(along).plus(places), array.shape[along].clone());
        let mut at: Vec<Expr> = (0..array.rank()).map(index).collect();
        if circular {
            at[along] = from.plus(int(-1)).with(BinaryOp::Modulo, extent).plus(int(1));
            return Ok(array.at(&at).shaped(array.shape.clone()));
        }
        let boundary = self.optional(args, "boundary")?.unwrap_or(Expr::literal(Value::zero(array.ty), array.ty));
        if boundary.rank() > 0 || boundary.ty != array.ty || array.ty == Type::Char {
            return Err(outside(
                args.name.span,
                "uses of EOSHIFT on text, or with a boundary of another type or shape,",
            ));
        }
        let boundary = self.settled(boundary);
        let is_inside =
            from.clone().with(BinaryOp::Ge, int(1)).with(BinaryOp::And, from.clone().with(BinaryOp::Le, extent));
        at[along] = from;
        Ok(self.chosen(is_inside, array.at(&at), boundary).shaped(array.shape.clone()))
    }

    pub(crate) fn pack(&mut self, args: &mut Arguments) -> Result<Expr> {
        let (mut array, mut mask) = (self.array(args, "array")?, self.logical(args, "mask")?);
        self.conform(&mut [&mut array, &mut mask], args.name.span)?;
        let mask = if mask.rank() > 0 { self.cheap(mask) } else { mask };
        Ok(self.packed(&array, Some(&mask)))
    }

    pub(crate) fn unpack(&mut self, args: &mut Arguments) -> Result<Expr> {
        let (vector, mut mask, mut field) =
            (self.array(args, "vector")?, self.truths(args, "mask")?, self.any(args, "field")?);
        if vector.rank() != 1 || vector.ty != field.ty {
            return Err(Diagnostic::error(
                args.name.span,
                "`unpack` takes a list, a mask, and a field of the list's type",
            ));
        }
        let shape = self.conform(&mut [&mut mask, &mut field], args.name.span)?;
        let (unpacked, count) = (self.in_memory(&field.shaped(shape.clone()), None), self.started("k", int(0)));
        self.for_each(&shape, |this, at| {
            this.when(mask.at(at), |this| {
                this.update(count, BinaryOp::Add, int(1));
                this.store_element(&unpacked.at(at), vector.at(&[this.current(count)]));
            });
        });
        Ok(unpacked)
    }

    /// The elements that a mask allows, one after another.
    fn packed(&mut self, array: &Expr, mask: Option<&Expr>) -> Expr {
        let count = self.started("k", int(0));
        let each = |this: &mut Self, visit: &dyn Fn(&mut Self, &[Expr])| {
            this.for_each(&array.shape, |this, at| {
                this.when(mask.map_or(crate::fortran::check::build::truth(true), |mask| mask.at(at)), |this| {
                    this.update(count, BinaryOp::Add, int(1));
                    visit(this, at);
                });
            });
        };
        let mut size = element_count(&array.shape);
        if mask.is_some() {
            each(self, &|_, _| {});
            size = self.kept(self.current(count));
            self.set(count, int(0));
        }
        let temporary = self.room_for(&array.clone().shaped([size]));
        let packed = self.whole_of(temporary);
        each(self, &|this, at| this.store_element(&packed.at(&[this.current(count)]), array.at(at)));
        packed
    }

    pub(crate) fn merge(&mut self, args: &mut Arguments) -> Result<Expr> {
        let (mut yes, mut no, mut mask) =
            (self.any(args, "tsource")?, self.any(args, "fsource")?, self.logical(args, "mask")?);
        if yes.ty != no.ty {
            return Err(Diagnostic::error(
                args.name.span,
                "the two values that `merge` chooses from must be of one type",
            ));
        }
        let shape = self.conform(&mut [&mut yes, &mut no, &mut mask], args.name.span)?;
        if yes.ty != Type::Char {
            return Ok(self.chosen(mask.shaped([]), yes.shaped([]), no.shaped([])).shaped(shape));
        }
        let temporary = self.room_for(&yes.clone().shaped(shape.clone()));
        let merged = self.whole_of(temporary);
        self.for_each(&shape, |this, at| {
            let target = merged.at(at);
            this.either(
                mask.at(at),
                |this| this.store_text(&target, &yes.at(at)),
                |this| this.store_text(&target, &no.at(at)),
            );
        });
        Ok(merged)
    }

    /// One of two scalars. Only that one is worked out.
    pub(crate) fn chosen(&mut self, condition: Expr, yes: Expr, no: Expr) -> Expr {
        match condition.constant {
            Some(truth) => {
                if truth == Value::Logical(true) {
                    yes
                } else {
                    no
                }
            }
            None => self.computed(yes.ty, |this| {
                let chosen = this.fresh("s", yes.ty.widened());
                this.either(condition, |this| this.set(chosen, yes), |this| this.set(chosen, no));
                chosen
            }),
        }
    }
}
