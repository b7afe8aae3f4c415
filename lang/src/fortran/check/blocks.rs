//! Nests the executable statements into blocks, and checks labels and jumps.

use do10_ir::{BinaryOp, Span, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::build::int;
use super::nest::{Construct, Nest, Open, Target};
use crate::Diagnostic;
use crate::fortran::Result;
use crate::fortran::syntax::{self, ExprKind, Label, Statement};
use crate::fortran::typed::{Arm, Block, Case, Expr, Kind, Loop, Stmt};

#[derive(Default)]
pub(crate) struct Nested {
    pub block: Block,
    pub targets: FxHashSet<u32>,
    pub jumps_inward: bool,
    pub scalarised: FxHashMap<Span, Vec<String>>,
}

impl<'s> Checker<'_, 's> {
    pub(crate) fn executable_part(&mut self) -> Nested {
        let mut nest = Nest::default();
        let (unit, executable) = (self.scope.unit, self.scope.executable);
        self.collect_formats();
        for statement in &unit.statements[..unit.statements.len() - executable.len()] {
            self.attempt(|_| nest.define(statement, false));
        }
        // After a fault in the nesting, every later END would be reported too.
        let nested = self.attempt(|this| {
            for statement in executable {
                this.statement(statement, &mut nest)?;
            }
            nest.open.last().map_or(Ok(()), |open| Err(open.never_closed()))?;
            unit.end.as_ref().map_or(Ok(()), |end| nest.define(end, true))
        });

        if nested.is_some() { self.check_jumps(nest) } else { Nested::default() }
    }

    fn statement(&mut self, statement: &'s Statement, nest: &mut Nest<'s>) -> Result<()> {
        use syntax::Kind::*;
        let span = statement.span;
        self.scope.span = span;
        // A jump to END IF or END SELECT lands outside the construct, and one to END DO inside it.
        let label_follows = matches!(statement.kind, EndIf | EndSelect);
        if !label_follows {
            let accepts_jumps =
                matches!(statement.kind, If(_) | Do(..) | EndDo | Select(_) | Where(_) | Forall(_) | Action(_));
            self.attempt(|_| nest.define(statement, accepts_jumps));
        }
        match &statement.kind {
            Header(_) | End(_) | Contains | Interface(_) | EndInterface | Data(_) | Format(_) => {}
            If(_) | Do(..) | Select(_) if !self.scope.masks.is_empty() || !self.scope.foralls.is_empty() => {
                return Err(Diagnostic::error(span, "only assignments may stand in a WHERE or a FORALL"));
            }
            Declaration(_) => self.file.report(
                Diagnostic::error(span, "a declaration must come before the first executable statement")
                    .also(self.scope.executable[0].span, "move it above this"),
            ),
            Action(action) => {
                self.attempt(|this| this.action(action, statement, nest));
                nest.block.append(&mut self.scope.before);
                nest.block.append(&mut self.scope.after);
            }
            If(condition) => {
                nest.open(statement, Construct::If { arms: vec![self.arm(condition, span)], in_else: false })?
            }
            ElseIf(condition) => nest.next_arm(statement, Some(self.arm(condition, span)))?,
            Else => nest.next_arm(statement, None)?,
            Do(terminal, syntax::Loop::Concurrent(header)) => self.concurrent(statement, *terminal, header, nest)?,
            Where(mask) => {
                let masks = self.split_by(self.control_mask(), mask)?;
                self.scope.masks.push(masks);
                nest.block.append(&mut self.scope.before);
                nest.open(statement, Construct::Where(std::mem::take(&mut self.scope.after)))?;
            }
            ElseWhere(mask) => {
                nest.innermost(statement)?;
                self.else_where(mask.as_ref())?;
                nest.block.append(&mut self.scope.before);
                if let Some(Open { construct: Construct::Where(last), .. }) = nest.open.last_mut() {
                    last.append(&mut self.scope.after);
                }
            }
            Forall(header) => {
                self.open_forall(header, true)?;
                nest.block.append(&mut self.scope.before);
                nest.open(statement, Construct::Forall(std::mem::take(&mut self.scope.after)))?;
            }
            Do(terminal, control) => {
                let control = self.attempt(|this| this.control(control)).unwrap_or(Loop::Forever);
                if let Loop::Counted(counter) = &control {
                    self.scope.counters.push((counter.var, span));
                }
                nest.open(statement, Construct::Do { control, terminal: *terminal, binds: false, inner: false })?;
            }
            Select(value) => {
                let value = self.attempt(|this| this.selector(value)).unwrap_or(int(0));
                let construct = if value.ty == Type::Char {
                    let needs = [std::mem::take(&mut self.scope.before), std::mem::take(&mut self.scope.after)];
                    let number = self.fresh("case", Type::Integer8);
                    Construct::SelectText { text: value, number, tests: Vec::new(), cases: Vec::new(), needs }
                } else {
                    Construct::Select { value, cases: Vec::new() }
                };
                nest.open(statement, construct)?;
            }
            Case(values) => self.case(statement, values, nest)?,
            EndIf | EndDo | EndSelect | EndWhere | EndForall => {
                nest.innermost(statement)?.check_ends_with(statement)?;
                self.close(span, nest);
            }
        }
        if label_follows {
            self.attempt(|_| nest.define(statement, true));
        }
        self.close_labelled_loops(statement, nest)
    }

    /// Ends the DO loops that name this statement's label as their last.
    fn close_labelled_loops(&mut self, statement: &Statement, nest: &mut Nest) -> Result<()> {
        let Some(label) = statement.label else { return Ok(()) };
        let ends_here = |open: &Open| open.terminal().is_some_and(|terminal| terminal.number == label.number);
        while nest.open.last().is_some_and(ends_here) {
            self.close(statement.span, nest);
        }
        match (nest.open.iter().find(|open| ends_here(open)), nest.open.last()) {
            (Some(outer), Some(inner)) => Err(inner
                .never_closed()
                .also(label.span, "it must close before this")
                .also(outer.statement.span, "which ends this loop")),
            _ => Ok(()),
        }
    }

    fn close(&mut self, end: Span, nest: &mut Nest) {
        let Some(Open { construct, statement, outer, extent }) = nest.open.pop() else { return };
        nest.extents[extent].end = end.end;
        let block = std::mem::replace(&mut nest.block, outer);
        let kind = match construct {
            Construct::If { arms, in_else: true } => Kind::If(arms, block),
            Construct::If { mut arms, .. } => {
                arms.last_mut().expect("an IF has an arm").block = block;
                Kind::If(arms, Block::new())
            }
            Construct::Do { control, binds, inner, .. } => {
                self.scope.counters.pop_if(|_| matches!(control, Loop::Counted(_)));
                self.scope.bindings.pop_if(|_| binds);
                nest.block.push(Stmt { kind: Kind::Do(control, block), span: statement.span });
                return if inner {
                    self.close(end, nest)
                };
            }
            Construct::Where(last) => {
                self.scope.masks.pop();
                return nest.block.extend(block.into_iter().chain(last));
            }
            Construct::Forall(last) => {
                self.close_forall();
                return nest.block.extend(block.into_iter().chain(last));
            }
            Construct::SelectText { number, tests, mut cases, needs: [before, after], .. } => {
                self.attempt(|_| end_case(&mut cases, block).and_then(|()| check_overlaps(&cases)));
                let (otherwise, ()) = self.gathered(|this| this.set(number, int(0)));
                let choice = Stmt { kind: Kind::If(tests, otherwise), span: statement.span };
                nest.block.extend(before.into_iter().chain([choice]).chain(after));
                Kind::Select(self.current(number), cases)
            }
            Construct::Select { value, mut cases } => {
                self.attempt(|_| end_case(&mut cases, block).and_then(|()| check_overlaps(&cases)));
                Kind::Select(value, cases)
            }
        };
        nest.block.push(Stmt { kind, span: statement.span });
    }

    fn arm(&mut self, condition: &syntax::Expr, span: Span) -> Arm {
        let condition = self.attempt(|this| this.condition(condition));
        Arm {
            condition: condition.unwrap_or(Expr::literal(Value::Logical(true), Type::Logical)),
            block: Block::new(),
            span,
        }
    }

    fn control(&mut self, control: &syntax::Loop) -> Result<Loop> {
        Ok(match control {
            syntax::Loop::Counted(counter) => Loop::Counted(self.counter(counter)?.into()),
            syntax::Loop::While(condition) => Loop::While(self.condition(condition)?),
            syntax::Loop::Concurrent(_) | syntax::Loop::Forever => Loop::Forever,
        })
    }

    /// Its trips may be made in any order, so they are made in the usual one, with the first index innermost.
    fn concurrent(
        &mut self,
        statement: &'s Statement,
        terminal: Option<Label>,
        header: &syntax::Concurrent,
        nest: &mut Nest<'s>,
    ) -> Result<()> {
        for (nth, written) in header.counters.iter().rev().enumerate() {
            let counter = self.private_counter(written)?;
            self.scope.counters.push((counter.var, statement.span));
            nest.open(
                statement,
                Construct::Do { control: Loop::Counted(counter.into()), terminal, binds: true, inner: nth > 0 },
            )?;
        }
        if let Some(mask) = &header.mask {
            let (mask, innermost) = (self.condition(mask)?, nest.enclosing_loop(statement)?);
            self.when(mask.negated(), |this| this.emit(Kind::Cycle(innermost)));
            nest.block.append(&mut self.scope.before);
        }
        Ok(())
    }

    fn selector(&mut self, value: &syntax::Expr) -> Result<Expr> {
        let checked = self.value(value)?;
        if checked.rank() > 0 {
            return Err(Diagnostic::error(value.span, "SELECT CASE takes a single value, not an array"));
        } else if checked.ty.is_real() {
            return Err(Diagnostic::error(
                value.span,
                "SELECT CASE takes an INTEGER, LOGICAL or CHARACTER value, not a real one",
            ));
        }
        Ok(checked)
    }

    fn case(&mut self, statement: &Statement, values: &[syntax::Expr], nest: &mut Nest) -> Result<()> {
        nest.innermost(statement)?;
        let block = nest.next_block(statement.span);
        if let Some(Open { construct: Construct::Select { value, cases }, .. }) = nest.open.last_mut() {
            self.attempt(|_| end_case(cases, block));
            let ranges = values.iter().map(|range| self.attempt(|this| this.case_range(range, value.ty)));
            let ranges = ranges.map(|range| range.unwrap_or((1, 0))).collect();
            cases.push(Case { ranges, block: Block::new(), span: statement.span });
        } else if let Some(Open { construct: Construct::SelectText { text, number, tests, cases, .. }, .. }) =
            nest.open.last_mut()
        {
            self.attempt(|_| end_case(cases, block));
            let (nth, span) = (cases.len() as i64 + 1, statement.span);
            for value in values {
                let condition = self.attempt(|this| this.text_case(text, value)).unwrap_or(super::build::truth(false));
                tests.push(Arm { condition, block: self.gathered(|this| this.set(*number, int(nth))).0, span });
            }
            cases.push(Case {
                ranges: values.first().map(|_| (nth, nth)).into_iter().collect(),
                block: Block::new(),
                span,
            });
        }
        Ok(())
    }

    fn text_case(&mut self, text: &Expr, written: &syntax::Expr) -> Result<Expr> {
        let tests = match &written.kind {
            ExprKind::Range(range) => [(BinaryOp::Ge, range.low.as_ref()), (BinaryOp::Le, range.high.as_ref())],
            _ => [(BinaryOp::Eq, Some(written)), (BinaryOp::Eq, None)],
        };
        let mut all: Option<Expr> = None;
        for (op, written) in tests {
            let Some(written) = written else { continue };
            let value = self.assignable(written, Type::Char)?;
            if !self.scope.before.is_empty() || value.rank() > 0 {
                return Err(super::expr::not_constant(written.span));
            }
            let test = self.compare_texts(op, text, &value);
            all = Some(all.map_or(test.clone(), |all| all.with(BinaryOp::And, test)));
        }
        all.ok_or_else(|| super::expr::not_constant(written.span))
    }

    fn case_range(&mut self, range: &syntax::Expr, ty: Type) -> Result<(i64, i64)> {
        let mut value = |expr: &syntax::Expr| {
            if ty.is_logical() {
                self.constant(expr, ty).map(|truth| truth.bits() as i64)
            } else {
                self.constant_integer(expr)
            }
        };
        match &range.kind {
            ExprKind::Range(range) => Ok((
                range.low.as_ref().map_or(Ok(i64::MIN), &mut value)?,
                range.high.as_ref().map_or(Ok(i64::MAX), &mut value)?,
            )),
            _ => value(range).map(|only| (only, only)),
        }
    }

    fn check_jumps(&mut self, nest: Nest) -> Nested {
        let mut nested = Nested { block: nest.block, ..Nested::default() };
        for Label { number, span } in nest.jumps {
            nested.targets.insert(number);
            let message = match nest.labels.get(&number) {
                _ if self.file.is_hopeless() => break,
                None => missing_label(Label { number, span }, nest.labels.keys().copied()),
                Some(target) if !target.accepts_jumps => {
                    Diagnostic::error(span, format!("label {number} is not on a statement that can be jumped to"))
                        .also(target.span, "it is here")
                }
                Some(Target { extent: Some(extent), span: at, .. }) if !nest.extents[*extent].contains(&span.start) => {
                    nested.jumps_inward = true;
                    Diagnostic::warning(span, "this jumps into a block from outside, which standard Fortran forbids")
                        .also(*at, "the label is inside a DO, IF or CASE")
                }
                Some(_) => continue,
            };
            self.file.report(message);
        }
        nested
    }
}

fn end_case(cases: &mut [Case], block: Block) -> Result<()> {
    match (cases.last_mut(), block.first()) {
        (Some(case), _) => case.block = block,
        (None, Some(stray)) => return Err(Diagnostic::error(stray.span, "this comes before the first CASE")),
        (None, None) => {}
    }
    Ok(())
}

fn check_overlaps(cases: &[Case]) -> Result<()> {
    let mut defaults = cases.iter().filter(|case| case.ranges.is_empty());
    if let (Some(first), Some(second)) = (defaults.next(), defaults.next()) {
        return Err(Diagnostic::error(second.span, "there are two CASE DEFAULTs").also(first.span, "this is the first"));
    }
    let ranges = cases.iter().flat_map(|case| case.ranges.iter().map(|&(low, high)| (low, high, case.span)));
    let mut ranges: Vec<_> = ranges.filter(|(low, high, _)| low <= high).collect();
    ranges.sort_unstable();
    match ranges.array_windows().find(|[(_, high, _), (low, ..)]| low <= high) {
        Some(&[(.., one), (.., other)]) => Err(Diagnostic::error(one.max(other), "two cases take the same value")
            .also(one.min(other), "this is the other")),
        None => Ok(()),
    }
}

pub(crate) fn missing_label(label: Label, known: impl Iterator<Item = u32>) -> Diagnostic {
    let mut known: Vec<u32> = known.collect();
    known.sort_unstable();
    let error = Diagnostic::error(label.span, format!("no statement of this routine has label {}", label.number));
    match known.len() {
        0 => error.help(format!("write {} at the start of the statement that is meant", label.number)),
        1..=8 => error.help(format!("the labels that could stand here: {}", itertools::join(known, ", "))),
        _ => error.did_you_mean(&label.number.to_string(), known.iter().map(u32::to_string)),
    }
}
