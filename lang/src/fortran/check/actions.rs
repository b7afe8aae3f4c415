//! The statements that are complete in themselves.

use do10_ir::run::format;
use do10_ir::{Value, VarId};

use super::arrays::first_place;
use super::build::int;
use super::nest::Nest;
use super::scope::{Assigned, Meaning};
use super::{Checker, spelt};
use crate::Diagnostic;
use crate::fortran::Result;
use crate::fortran::syntax::{self, Action, ExprKind, Name, Statement};
use crate::fortran::typed::{Arm, Block, Counter, Expr, Item, Kind, Piece};

impl Checker<'_, '_> {
    /// Leaves the statements that it comes to in the scope.
    pub(crate) fn action(&mut self, action: &Action, statement: &Statement, nest: &mut Nest) -> Result<()> {
        let is_masked = !self.scope.masks.is_empty() || !self.scope.foralls.is_empty();
        let kind = match action {
            Action::Assign(target, value) => {
                return self.repeated(target, |this| this.assignment(target, value, this.control_mask()));
            }
            Action::Where(mask, then) if let syntax::Kind::Action(Action::Assign(target, value)) = &then.kind => {
                return self.repeated(target, |this| {
                    this.narrowed(mask).and_then(|mask| this.assignment(target, value, Some(mask)))
                });
            }
            Action::Forall(header, then) if let syntax::Kind::Action(action) = &then.kind => {
                let done = self.open_forall(header, false).and_then(|()| self.action(action, then, nest));
                self.close_forall();
                return done;
            }
            Action::Continue | Action::Where(..) | Action::Forall(..) => return Ok(()),
            _ if is_masked => {
                return Err(Diagnostic::error(statement.span, "only assignments may stand in a WHERE or a FORALL"));
            }
            Action::If(condition, then) => {
                let (condition, mut block) = (self.condition(condition)?, Block::new());
                if let syntax::Kind::Action(action) = &then.kind {
                    let done;
                    (block, done) = self.gathered(|this| this.action(action, then, nest));
                    done?;
                }
                Kind::If(vec![Arm { condition, block, span: statement.span }], Block::new())
            }
            Action::ArithmeticIf(value, labels) => {
                Kind::ArithmeticIf(self.number(value, "an IF with three labels")?, labels.map(|label| nest.jump(label)))
            }
            Action::Goto(label) => Kind::Goto(nest.jump(*label)),
            Action::ComputedGoto(labels, index) => {
                let labels = labels.iter().map(|&label| nest.jump(label)).collect();
                Kind::ComputedGoto(self.integer(index, "the index of a computed GO TO")?, labels)
            }
            Action::Exit => Kind::Exit(nest.enclosing_loop(statement)?),
            Action::Cycle => Kind::Cycle(nest.enclosing_loop(statement)?),
            Action::Call(name, args) => return self.subroutine_call(name, args),
            Action::Allocate(list) => return self.allocate_statement(list),
            Action::Deallocate(list) => return self.deallocate_statement(list),
            Action::Return => Kind::Return,
            Action::Stop { code, is_error } => return self.stop(code.as_ref(), *is_error),
            Action::Read(transfer) => return self.read(transfer, nest),
            Action::Write(transfer) => self.write(transfer)?,
        };
        self.emit(kind);
        Ok(())
    }

    /// An assignment, once for each index of the FORALLs round it.
    fn repeated(&mut self, target: &syntax::Expr, assign: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let Some((name, _)) = target.reference().filter(|_| !self.scope.foralls.is_empty()) else {
            return assign(self);
        };
        let (block, done) = self.gathered(assign);
        let var = done.and_then(|()| self.variable(&name))?;
        self.for_all(block, var)
    }

    fn stop(&mut self, code: Option<&syntax::Expr>, is_error: bool) -> Result<()> {
        let (keyword, usual) = if is_error { ("ERROR STOP", 1) } else { ("STOP", 0) };
        match code.map(|code| self.value(code)).transpose()? {
            None => self.stop_with(is_error.then(|| int(usual)), keyword.into()),
            Some(status) if status.ty.is_integer() && status.rank() == 0 => {
                let shown = status.integer().map_or(keyword.into(), |n| format!("{keyword} {n}"));
                self.stop_with(Some(status), shown);
            }
            Some(text) => {
                let said = if let [Piece::Literal(bytes)] = text.pieces() {
                    String::from_utf8_lossy(bytes)
                } else {
                    "".into()
                };
                self.stop_with(Some(int(usual)), format!("{keyword} {said}"));
            }
        }
        Ok(())
    }

    /// A fragment has results in place of a status.
    pub(crate) fn stop_with(&mut self, status: Option<Expr>, message: String) {
        if let Some(status) = status.filter(|_| !self.scope.unit.is_fragment()) {
            self.emit(Kind::Signal(format::STATUS, vec![Item::Value(status), Item::Text(message)]));
        }
        self.emit(Kind::Stop);
    }

    /// Assigns a number to a scalar that the source names.
    pub(crate) fn give(&mut self, written: &syntax::Expr, value: Expr) -> Result<()> {
        let (var, target) = self.target(written)?;
        if !target.ty.is_integer() {
            return Err(super::expr::mistyped(written.span, target.ty, "this must be an INTEGER"));
        }
        self.note_assignment(var, None);
        self.store(&target, &value, None);
        Ok(())
    }

    /// What an assignment or a READ changes, with the variable that it is part of.
    pub(crate) fn target(&mut self, target: &syntax::Expr) -> Result<(VarId, Expr)> {
        let Some((name, subscripts)) = target.reference() else {
            return Err(Diagnostic::error(target.span, "only a variable or an element can be given a value"));
        };
        let var = match (subscripts, self.meaning(&name, subscripts.is_some())) {
            (Some(subscripts), Meaning::Undecided) if self.scope.unit.is_fragment() => {
                self.undeclared_array(&name, subscripts.len())?
            }
            (Some(subscripts), meaning)
                if !matches!(meaning, Meaning::Variable(_) | Meaning::Constant(..))
                    && !self.is_implicitly_text(&name) =>
            {
                return Err(self.not_an_array(&name, subscripts.len()));
            }
            _ => self.variable(&name)?,
        };
        self.check_assignable(&name, var)?;
        let value = match &target.kind {
            ExprKind::Apply(apply) => self.part(apply, var)?,
            ExprKind::Name(_) => self.whole(var, name.span)?,
            _ => self.value(target)?,
        };
        Ok((first_place(&value).var, value))
    }

    pub(crate) fn is_implicitly_text(&self, name: &Name) -> bool {
        let implicit = &self.scope.implicit[usize::from(name.text.as_bytes()[0] - b'a')];
        matches!(implicit, super::scope::Implicit::Text(_))
            && self.scope.find(&name.text).is_none_or(|it| it.ty.is_none())
    }

    fn check_assignable(&self, name: &Name, var: VarId) -> Result<()> {
        let symbol = self.scope.symbol_of(var);
        if let Some(why) = symbol.read_only {
            return Err(Diagnostic::error(name.span, format!("`{name}` is {why}, so it cannot be given a value"))
                .also(symbol.ty.map_or(symbol.name.span, |(_, span)| span), "it is declared here"));
        }
        match self.scope.counters.iter().find(|(counter, _)| *counter == var) {
            Some(&(_, span)) => {
                Err(Diagnostic::error(name.span, format!("`{name}` is changed inside its own DO loop"))
                    .also(span, "only this loop may change it")
                    .help("use another variable, or a DO WHILE loop"))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn note_assignment(&mut self, var: VarId, value: Option<Value>) {
        let assigned = &mut self.scope.symbol_of_mut(var).assigned;
        *assigned = match (*assigned, value) {
            (Assigned::Never, Some(Value::Int(n))) => Assigned::Only(n),
            (Assigned::Only(m), Some(Value::Int(n))) if m == n => Assigned::Only(n),
            _ => Assigned::Variously,
        };
    }

    /// The control of a DO loop or an implied DO.
    pub(crate) fn counter(&mut self, counter: &syntax::Counter) -> Result<Counter> {
        let name = &counter.var;
        let var = self.variable(name)?;
        self.check_assignable(name, var)?;
        self.note_assignment(var, None);
        let variable = &self.scope.routine[var];
        let ty = variable.ty;
        if !variable.is_scalar() || ty.is_logical() {
            let what = if ty.is_logical() || ty == do10_ir::Type::Char { spelt(ty) } else { "an array" };
            return Err(Diagnostic::error(name.span, format!("`{name}` is {what}, so it cannot count a loop")));
        }
        let (first, last) = (self.converted(&counter.first, ty)?, self.converted(&counter.last, ty)?);
        let step = counter.step.as_ref().map(|written| match self.converted(written, ty)? {
            step if step.constant == Some(Value::zero(ty)) => {
                Err(Diagnostic::error(written.span, "the step of a DO loop cannot be zero"))
            }
            step => Ok(step),
        });
        Ok(Counter { var, first, last, step: step.transpose()? })
    }
}
