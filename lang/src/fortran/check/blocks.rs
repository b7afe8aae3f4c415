//! Nests the executable statements into blocks, and checks labels and jumps.

use do10_ir::{Span, Type, Value};
use rustc_hash::FxHashSet;

use super::Checker;
use super::nest::{Construct, Nest, Open, Target};
use crate::Diagnostic;
use crate::fortran::Result;
use crate::fortran::syntax::{self, ExprKind, Label, Statement};
use crate::fortran::typed::{Arm, Block, Case, Expr, Kind, Loop, Stmt};

#[derive(Default)]
pub struct Nested {
    pub block: Block,
    pub targets: FxHashSet<u32>,
    pub jumps_inward: bool,
}

impl<'s> Checker<'_, 's> {
    pub fn executable_part(&mut self) -> Nested {
        let mut nest = Nest::default();
        let (unit, executable) = (self.scope.unit, self.scope.executable);
        self.collect_formats();
        for statement in &unit.statements[..unit.statements.len() - executable.len()] {
            self.attempt(|_| nest.define(statement, false));
        }
        // After a fault in the nesting, every later END would be reported too.
        let nested = self.attempt(|this| {
            executable.iter().try_for_each(|statement| this.statement(statement, &mut nest))?;
            nest.open.last().map_or(Ok(()), |open| Err(open.never_closed()))?;
            unit.end.map_or(Ok(()), |end| nest.define(end, true))
        });

        if nested.is_some() { self.check_jumps(nest) } else { Nested::default() }
    }

    fn statement(&mut self, statement: &'s Statement, nest: &mut Nest<'s>) -> Result<()> {
        use syntax::Kind::*;
        let span = statement.span;
        // A jump to END IF or END SELECT lands outside the construct, and one to END DO inside it.
        let label_follows = matches!(statement.kind, EndIf | EndSelect);
        if !label_follows {
            let accepts_jumps = matches!(statement.kind, If(_) | Do(..) | EndDo | Select(_) | Action(_));
            self.attempt(|_| nest.define(statement, accepts_jumps));
        }
        match &statement.kind {
            Header(_) | End(_) | Data(_) | Format(_) => {}
            Declaration(_) => self.file.report(
                Diagnostic::error(span, "a declaration must come before the first executable statement")
                    .also(self.scope.executable[0].span, "move it above this"),
            ),
            Action(action) => {
                let kind = self.attempt(|this| this.action(action, statement, nest)).flatten();
                nest.block.extend(kind.map(|kind| Stmt { kind, span }));
            }
            If(condition) => {
                nest.open(statement, Construct::If { arms: vec![self.arm(condition, span)], in_else: false })?
            }
            ElseIf(condition) => nest.next_arm(statement, Some(self.arm(condition, span)))?,
            Else => nest.next_arm(statement, None)?,
            Do(terminal, control) => {
                let control = self.attempt(|this| this.control(control)).unwrap_or(Loop::Forever);
                if let Loop::Counted(counter) = &control {
                    self.scope.counters.push((counter.var, span));
                }
                nest.open(statement, Construct::Do { control, terminal: *terminal })?;
            }
            Select(value) => {
                let value =
                    self.attempt(|this| this.selector(value)).unwrap_or(Expr::literal(Value::Int(0), Type::Integer));
                nest.open(statement, Construct::Select { value, cases: Vec::new() })?;
            }
            Case(values) => self.case(statement, values, nest)?,
            EndIf | EndDo | EndSelect => {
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
            Construct::Do { control, .. } => {
                self.scope.counters.pop_if(|_| matches!(control, Loop::Counted(_)));
                Kind::Do(control, block)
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
            syntax::Loop::Forever => Loop::Forever,
        })
    }

    fn selector(&mut self, value: &syntax::Expr) -> Result<Expr> {
        let checked = self.expr(value)?;
        if checked.ty.is_real() {
            return Err(Diagnostic::error(value.span, "SELECT CASE takes an INTEGER or LOGICAL value, not a real one"));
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
        }
        Ok(())
    }

    fn case_range(&mut self, range: &syntax::Expr, ty: Type) -> Result<(i64, i64)> {
        let mut value = |expr: &syntax::Expr| match ty.is_logical() {
            true => self.constant(expr, ty).map(|truth| truth.bits() as i64),
            false => self.constant_integer(expr),
        };
        match &range.kind {
            ExprKind::Range(low, high) => Ok((
                low.as_deref().map_or(Ok(i64::MIN), &mut value)?,
                high.as_deref().map_or(Ok(i64::MAX), &mut value)?,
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

pub fn missing_label(label: Label, known: impl Iterator<Item = u32>) -> Diagnostic {
    let mut known: Vec<u32> = known.collect();
    known.sort_unstable();
    let error = Diagnostic::error(label.span, format!("no statement of this routine has label {}", label.number));
    match known.len() {
        0 => error.help(format!("write {} at the start of the statement that is meant", label.number)),
        1..=8 => error.help(format!("the labels that could stand here: {}", itertools::join(known, ", "))),
        _ => error.did_you_mean(&label.number.to_string(), known.iter().map(u32::to_string)),
    }
}
