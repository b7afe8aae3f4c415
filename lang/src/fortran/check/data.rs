//! DATA statements, and initial values in declarations.

use do10_ir::{Initial, Span, Type, Value, VarId};

use super::Checker;
use super::scope::Meaning;
use super::storage::Given;
use crate::Diagnostic;
use crate::diagnostic::counted;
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
    pub fn initial_values(&mut self) -> Vec<Given> {
        let mut given = Vec::new();
        for index in 0..self.scope.symbols.len() {
            let symbol = &self.scope.symbols[index];
            if let (Some(value), name) = (symbol.initial, symbol.name.clone()) {
                self.attempt(|this| this.initialiser(&name, value, &mut given));
            }
        }
        let mut trips = 0;
        for statement in self.scope.unit.statements {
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
        let count = self.fixed_size(var, name.span, "an initial value")? / self.scope.routine[var].ty.size();
        let values = match &value.kind {
            ExprKind::Constructor(values) => values.iter().map(|value| Repeated { value, count: 1 }).collect(),
            _ => vec![Repeated { value, count }],
        };
        self.fill(vec![Run { var, offset: 0, count, span: name.span }], values, given)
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
            let variable = &self.scope.routine[var];
            let whole = variable.bytes().filter(|_| matches!(target.kind, ExprKind::Name(_)));
            runs.push(Run {
                var,
                offset,
                count: whole.map_or(1, |bytes| bytes / variable.ty.size()),
                span: target.span,
            });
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
            while let Some(next) = values.last_mut().filter(|_| count > 0) {
                let (value, taken) = (self.constant(next.value, ty)?, next.count.min(count));
                self.note_assignment(var, Some(value));
                match given.last_mut() {
                    Some(Given { var: last, initial, .. })
                        if (*last, initial.value, initial.offset + initial.count * ty.size())
                            == (var, value, offset) =>
                    {
                        initial.count += taken;
                    }
                    _ => given.push(Given { var, initial: Initial { offset, ty, value, count: taken }, span }),
                }
                (offset, count, next.count) = (offset + taken * ty.size(), count - taken, next.count - taken);
                values.pop_if(|value| value.count == 0);
            }
        }
        Ok(())
    }
}
