//! Array constructors, such as `[1, 2, v, (k*k, k = 1, n)]`.

use do10_ir::{BinaryOp, Span, Type, VarId};

use super::sections::progression;
use crate::Diagnostic;
use crate::fortran::check::Checker;
use crate::fortran::check::build::{element_count, int};
use crate::fortran::check::expr::mistyped;
use crate::fortran::check::scope::Meaning;
use crate::fortran::check::spelt;
use crate::fortran::syntax::{self, ExprKind, TypeSpec};
use crate::fortran::typed::{Block, Counter, Expr, Kind, Loop, Primary};
use crate::fortran::{Result, outside};

enum Entry {
    /// With the statements to run before it and after it, if it lies in a loop.
    Value(Expr, [Block; 2]),
    Loop(Counter, Vec<Entry>),
}

/// The type of the elements and, if they are text, their length.
type Element = Option<(Type, Option<Expr>)>;

impl Checker<'_, '_> {
    pub(crate) fn constructor(
        &mut self,
        written: &[syntax::Expr],
        spec: Option<&TypeSpec>,
        span: Span,
    ) -> Result<Expr> {
        let mut element = None;
        if let Some(spec) = spec {
            let length = spec.length.as_ref().map_or(Ok(int(1)), |length| self.integer(length, "a length"))?;
            let ty = self.type_spec(spec)?;
            element = Some((ty, (ty == Type::Char).then_some(length)));
        }
        let mut entries = self.entries(written, &mut element, spec.is_some(), false)?;
        let (ty, length) = element.ok_or_else(|| Diagnostic::error(span, "an empty array needs a type"))?;
        if let Some(array) = self.without_storage(&mut entries, ty) {
            return Ok(array);
        }
        let count = self.count_entries(&mut entries, span)?;
        let temporary = self.temporary(ty, &length.into_iter().chain([count]).collect::<Vec<_>>());
        let (array, filled) = (self.whole_of(temporary), self.started("k", int(0)));
        self.fill_from(entries, &array, filled);
        Ok(array)
    }

    fn entries(
        &mut self,
        written: &[syntax::Expr],
        element: &mut Element,
        converts: bool,
        in_loop: bool,
    ) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for entry in written {
            if let ExprKind::ImpliedDo(inner, counter) = &entry.kind {
                let counter = self.private_counter(counter)?;
                let inner = self.entries(inner, element, converts, true);
                self.scope.bindings.pop();
                entries.push(Entry::Loop(counter, inner?));
                continue;
            }
            let marks = [self.scope.before.len(), self.scope.after.len()];
            let mut value = match element {
                Some((ty, _)) if converts => self.assignable(entry, *ty)?,
                _ => self.value(entry)?,
            };
            let (ty, _) = element.get_or_insert_with(|| (value.ty, (value.ty == Type::Char).then(|| value.length())));
            if converts {
                value.ty = *ty;
            } else if value.ty != *ty {
                let message = format!("the elements of an array have one type, and the first is {}", spelt(*ty));
                return Err(
                    mistyped(entry.span, value.ty, &message).help("or state the type, as in `[real :: 1, 2.5]`")
                );
            }
            let [before, after] = if in_loop { marks } else { [self.scope.before.len(), self.scope.after.len()] };
            entries.push(Entry::Value(value, [self.scope.before.split_off(before), self.scope.after.split_off(after)]));
        }
        Ok(entries)
    }

    /// A counter that hides any variable of its name, until its binding is popped.
    pub(crate) fn private_counter(&mut self, written: &syntax::Counter) -> Result<Counter> {
        let (first, last) = (self.integer(&written.first, "a bound")?, self.integer(&written.last, "a bound")?);
        let step = written.step.as_ref().map(|step| self.integer(step, "a step")).transpose()?;
        if step.as_ref().is_some_and(|step| step.integer() == Some(0)) {
            return Err(Diagnostic::error(written.var.span, "the step of a DO loop cannot be zero"));
        }
        let ty = Some(self.type_of(&written.var)).filter(|ty| ty.is_integer()).unwrap_or(Type::Integer);
        let var = self.fresh(&written.var.text, ty);
        self.scope.routine.var_mut(var).temporary = false;
        self.scope.bindings.push((written.var.text.clone(), Meaning::Variable(var)));
        Ok(Counter { var, first, last, step })
    }

    /// A list of constants is a table, and one plain implied DO is an expression of its index.
    fn without_storage(&mut self, entries: &mut [Entry], ty: Type) -> Option<Expr> {
        if let [Entry::Loop(counter, inner)] = entries
            && let [Entry::Value(value, [before, _])] = &mut inner[..]
            && value.rank() == 0
            && before.is_empty()
            && ty != Type::Char
            && !value.is_costly()
        {
            let [first, last, step] = limits(counter).map(|limit| self.settled(limit));
            let values = progression(first, last, step);
            value.replace(|first| is_variable(first, counter.var).then(|| values.clone()));
            return Some(value.clone().shaped(values.shape));
        }
        let constant = |entry: &Entry| match entry {
            Entry::Value(value, _) if value.constant.is_some() => Some(value.clone()),
            _ => None,
        };
        let constants = entries.iter().map(constant).collect::<Option<_>>().filter(|_| ty != Type::Char)?;
        Some(self.vector(ty, constants))
    }

    fn count_entries(&mut self, entries: &mut [Entry], span: Span) -> Result<Expr> {
        let mut total = int(0);
        for entry in entries {
            total = total.plus(match entry {
                Entry::Value(value, [before, _]) => match element_count(&value.shape) {
                    count if before.is_empty() || count.constant.is_some() => count,
                    _ => return Err(outside(span, "implied DOs of arrays whose sizes are not known beforehand")),
                },
                Entry::Loop(counter, inner) => self.count_loop(counter, inner, span)?,
            });
        }
        Ok(total)
    }

    fn count_loop(&mut self, counter: &Counter, inner: &mut [Entry], span: Span) -> Result<Expr> {
        let mut each = self.count_entries(inner, span)?;
        let [first, last, step] = limits(counter);
        if !each.has(|first| is_variable(first, counter.var)) {
            return Ok(element_count(&progression(first, last, step).shape).times(each));
        }
        Ok(self.computed(Type::Integer, |this| {
            let total = this.started("n", int(0));
            let (body, ()) = this.gathered(|this| this.update(total, BinaryOp::Add, each));
            this.emit(Kind::Do(Loop::Counted(counter.clone().into()), body));
            total
        }))
    }

    fn fill_from(&mut self, entries: Vec<Entry>, array: &Expr, filled: VarId) {
        for entry in entries {
            match entry {
                Entry::Value(value, [before, after]) => {
                    self.scope.before.extend(before);
                    self.for_each(&value.shape, |this, at| {
                        this.update(filled, BinaryOp::Add, int(1));
                        this.store_element(&array.at(&[this.current(filled)]), value.at(at));
                    });
                    self.scope.before.extend(after);
                }
                Entry::Loop(counter, inner) => {
                    let (body, ()) = self.gathered(|this| this.fill_from(inner, array, filled));
                    self.emit(Kind::Do(Loop::Counted(counter.into()), body));
                }
            }
        }
    }
}

fn limits(counter: &Counter) -> [Expr; 3] {
    [counter.first.clone(), counter.last.clone(), counter.step.clone().unwrap_or(int(1))]
}

fn is_variable(operand: &Primary, var: VarId) -> bool {
    matches!(operand, Primary::Designator(place) if place.var == var)
}
