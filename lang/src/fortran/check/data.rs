//! DATA statements, and initial values in declarations.

use do10_ir::text::counted;
use do10_ir::{Bound, Dimension, Initial, Span, Type, Value, VarId};

use super::Checker;
use super::declarations::already_used;
use super::expr::not_constant;
use super::scope::Meaning;
use super::storage::Given;
use crate::Diagnostic;
use crate::fortran::Result;
use crate::fortran::syntax::{Counter, DataSet, Expr, ExprKind, Kind, Name};

/// Trips of the implied DOs in one routine's DATA statements.
const MAX_TRIPS: u64 = 1_000_000;

/// Elements that lie one after another, and wait for values.
struct Run {
    var: VarId,
    offset: u64,
    count: u64,
    span: Span,
}

/// A value that stands `count` times.
struct Repeated<'e> {
    value: &'e Expr,
    count: u64,
}

impl Checker<'_, '_> {
    pub(crate) fn initial_values(&mut self) -> Vec<Given> {
        let mut given = Vec::new();
        for index in 0..self.scope.symbols.len() {
            let symbol = &self.scope.symbols[index];
            if let (Some(value), name) = (symbol.initial, symbol.name.clone()) {
                self.attempt(|this| this.initialiser(&name, value, &mut given));
            }
        }
        let mut trips = 0;
        for statement in &self.scope.unit.statements {
            let Kind::Data(sets) = &statement.kind else { continue };
            for set in sets {
                self.attempt(|this| this.data_set(set, &mut trips, &mut given));
                self.scope.bindings.clear();
            }
        }
        given
    }

    /// `integer :: k = 1, a(3) = 0, b(3) = [1, 2, 3]`
    fn initialiser(&mut self, name: &Name, value: &Expr, given: &mut Vec<Given>) -> Result<()> {
        let var = self.variable(name)?;
        let (ty, count) = (self.scope.routine[var].ty, self.fixed_size(var, name.span, "an initial value")?);
        if self.scope.symbol_of(var).is_dynamic {
            return Err(Diagnostic::error(
                name.span,
                format!("`{name}` has no constant size, so it has no initial value"),
            ));
        }
        if ty != Type::Char && self.rank_of(value)? == 0 {
            let count = count / ty.size();
            return self.fill(
                vec![Run { var, offset: 0, count, span: name.span }],
                vec![Repeated { value, count }],
                given,
            );
        }
        let values = self.contents(var, value)?;
        give(given, var, ty, 0, &values, name.span);
        Ok(())
    }

    fn rank_of(&mut self, value: &Expr) -> Result<usize> {
        self.trial(|this| this.value(value)).map(|value| value.rank())
    }

    /// Looks at an expression for whose statements there is no use.
    fn trial<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.scope.routine.vars().len();
        let (_, seen) = self.gathered(look);
        self.discard_since(count);
        seen
    }

    /// The elements, or the letters, that a constant gives to an array or a text.
    fn contents(&mut self, var: VarId, written: &Expr) -> Result<Vec<Value>> {
        self.trial(|this| {
            let (block, done) = this.gathered(|this| {
                let mut target = this.whole(var, written.span)?;
                let mut value = this.assignable(written, target.ty)?;
                if this.conform(&mut [&mut target, &mut value], written.span)?.len() > this.scope.axes(var).len() {
                    return Err(Diagnostic::error(written.span, "this is an array, where a single value must stand"));
                }
                this.store(&target, &value, None);
                Ok(())
            });
            done.and_then(|()| this.contents_after(&block, var).ok_or_else(|| not_constant(written.span)))
        })
    }

    /// A constant array or text is a variable that nothing may assign. A length or an extent of `*` is its value's.
    pub(crate) fn constant_array(&mut self, name: &Name, written: &Expr) -> Result<()> {
        let symbol = self.scope.symbol(name);
        if !matches!(symbol.meaning, Meaning::Undecided) || symbol.is_dummy {
            return Err(already_used(name));
        }
        symbol.read_only = Some("a constant");
        let is_star = |it: &Expr| matches!(it.kind, ExprKind::Star);
        let (is_open, has_open_length) =
            (symbol.dimensions.is_some_and(|it| it.iter().all(is_star)), symbol.length.is_some_and(is_star));
        let var = self.bare_variable(name)?;
        if is_open || has_open_length {
            let extents = self.trial(|this| this.extents_of(var, written, has_open_length))?;
            let dimensions =
                extents.into_iter().map(|n| Dimension { lower: Bound::Const(1), upper: Some(Bound::Const(n)) });
            self.scope.symbol(name).is_shaped = true;
            self.declared_shape(name, var, dimensions.collect())?;
        }
        self.shape(var)?;
        self.fixed_size(var, name.span, "PARAMETER")?;
        self.scope.symbol(name).values = Some(self.contents(var, written)?.into());
        Ok(())
    }

    fn extents_of(&mut self, var: VarId, written: &Expr, has_open_length: bool) -> Result<Vec<i64>> {
        let (block, value) = self.gathered(|this| this.assignable(written, this.scope.routine[var].ty));
        let value = value?;
        let length = match self.scope.symbol_of(var).length {
            _ if value.ty != Type::Char => None,
            Some(length) if !has_open_length => Some(self.integer(length, "a length")?),
            None => Some(super::build::int(1)),
            Some(_) => Some(value.length()),
        };
        let extents = length.into_iter().chain(value.shape).map(|extent| {
            let extent = self.computed(Type::Integer, |this| {
                this.scope.before.clone_from(&block);
                this.started("n", extent.at_least_zero())
            });
            if let Some(Value::Int(n)) = self.evaluated(&extent) { Ok(n) } else { Err(not_constant(written.span)) }
        });
        extents.collect()
    }

    /// The first values of the constant arrays that this scope owns.
    pub(crate) fn constants(&self) -> Vec<Given> {
        let mut given = Vec::new();
        for symbol in self.scope.symbols.iter().filter(|symbol| symbol.origin.is_none()) {
            if let (Some(values), Meaning::Variable(var)) = (&symbol.values, symbol.meaning) {
                give(&mut given, var, self.scope.routine[var].ty, 0, values, symbol.name.span);
            }
        }
        given
    }

    fn data_set(&mut self, set: &DataSet, trips: &mut u64, given: &mut Vec<Given>) -> Result<()> {
        let mut runs = Vec::new();
        self.runs(&set.targets, trips, &mut runs)?;
        let mut values = Vec::new();
        for (repeat, value) in &set.values {
            let Some(repeat) = repeat else {
                values.push(Repeated { value, count: 1 });
                continue;
            };
            let count = u32::try_from(self.constant_integer(repeat)?);
            let count = count.map_err(|_| Diagnostic::error(repeat.span, "this cannot be a repeat count"))?;
            values.push(Repeated { value, count: count.into() });
        }
        self.fill(runs, values, given)
    }

    fn runs(&mut self, targets: &[Expr], trips: &mut u64, runs: &mut Vec<Run>) -> Result<()> {
        for target in targets {
            if let ExprKind::ImpliedDo(inner, counter) = &target.kind {
                self.implied_runs(inner, counter, trips, runs)?;
                continue;
            }
            let (var, offset) = self.fixed_place(target, "DATA")?;
            let size = self.element_size(var).max(1);
            let whole = self.scope.routine[var].bytes().filter(|_| matches!(target.kind, ExprKind::Name(_)));
            runs.push(Run { var, offset, count: whole.map_or(1, |bytes| bytes / size), span: target.span });
        }
        Ok(())
    }

    fn implied_runs(&mut self, inner: &[Expr], counter: &Counter, trips: &mut u64, runs: &mut Vec<Run>) -> Result<()> {
        let (first, last) = (self.constant_integer(&counter.first)?, self.constant_integer(&counter.last)?);
        let step = counter.step.as_ref().map_or(Ok(1), |step| self.constant_integer(step))?;
        let values = std::iter::successors(Some(first), |value| value.checked_add(step));
        for value in values.take_while(|&value| if step < 0 { value >= last } else { value <= last }) {
            *trips += inner.len() as u64;
            if *trips > MAX_TRIPS {
                let message = format!("the implied DOs of DATA are too long: the limit is {MAX_TRIPS} elements");
                return Err(
                    Diagnostic::error(counter.var.span, message).help("name the whole array, as in `a /100*0/`")
                );
            }
            self.scope.bindings.push((counter.var.text.clone(), Meaning::Constant(Value::Int(value), Type::Integer)));
            self.runs(inner, trips, runs)?;
            self.scope.bindings.pop();
        }
        Ok(())
    }

    /// Pairs elements with values, in order.
    fn fill(&mut self, runs: Vec<Run>, mut values: Vec<Repeated>, given: &mut Vec<Given>) -> Result<()> {
        let (wanted, offered) =
            (runs.iter().map(|run| run.count).sum::<u64>(), values.iter().map(|v| v.count).sum::<u64>());
        if wanted != offered {
            let (wanted, offered) = (counted(wanted, "element"), counted(offered, "value"));
            let span = runs.first().map_or(values[0].value.span, |run| run.span);
            return Err(Diagnostic::error(span, format!("this gives {offered} to {wanted}"))
                .help("each element takes one value; in DATA, `3*0` stands for three zeros"));
        }
        values.retain(|value| value.count > 0);
        values.reverse();
        for Run { var, mut offset, mut count, span } in runs {
            let ty = self.scope.routine[var].ty;
            while count > 0
                && let Some(next) = values.last_mut()
            {
                let (taken, size) = (next.count.min(count), self.element_size(var));
                if ty == Type::Char {
                    let letters = self.letters_of(next.value, size / ty.size())?;
                    for nth in 0..taken {
                        give(given, var, ty, offset + nth * size, &letters, span);
                    }
                } else {
                    let value = self.constant(next.value, ty)?;
                    self.note_assignment(var, Some(value));
                    add(given, Given { var, initial: Initial { offset, ty, value, count: taken }, span });
                }
                offset += taken * size;
                count -= taken;
                next.count -= taken;
                values.pop_if(|value| value.count == 0);
            }
        }
        Ok(())
    }

    fn letters_of(&mut self, written: &Expr, length: u64) -> Result<Vec<Value>> {
        self.trial(|this| {
            let text = this.own_array("temp", Type::Char, vec![Bound::Const(length as i64)]);
            this.contents(text, written)
        })
    }
}

fn give(given: &mut Vec<Given>, var: VarId, ty: Type, start: u64, values: &[Value], span: Span) {
    for (&value, nth) in values.iter().zip(0..) {
        add(given, Given { var, initial: Initial { offset: start + nth * ty.size(), ty, value, count: 1 }, span });
    }
}

/// Equal values side by side are one entry.
fn add(given: &mut Vec<Given>, next: Given) {
    match given.last_mut() {
        Some(Given { var, initial, .. })
            if (*var, initial.value, initial.end()) == (next.var, next.initial.value, next.initial.offset) =>
        {
            initial.count += next.initial.count;
        }
        _ => given.push(next),
    }
}
