//! Builds executable statements from their parses.

use super::keywords::{self, Keyword, Meaning};
use super::{Pair, Pairs, Parser, Rule, mistakes, next, optional};
use crate::Diagnostic;
use crate::fortran::syntax::{Action, Counter, Expr, ExprKind, Kind, Loop, Statement, Transfer, UnitKind};
use crate::fortran::{Form, Result, outside};
use crate::parsing::range;

impl Parser<'_> {
    pub fn executable(self, rule: Rule, mut pairs: Pairs) -> Result<Statement> {
        let pairs = &mut pairs;
        let kind = match rule {
            Rule::if_head => self.if_statement(next(pairs))?,
            Rule::else_if => Kind::ElseIf(self.condition(next(pairs))?),
            Rule::else_arm => Kind::Else,
            Rule::do_loop => self.do_statement(pairs)?,
            Rule::select => Kind::Select(self.condition(next(pairs))?),
            Rule::case => match optional(pairs, Rule::list) {
                Some(list) if list.as_str() == "()" => {
                    return Err(Diagnostic::error(self.whole(), "this CASE is empty"));
                }
                list => Kind::Case(list.map_or(Ok(Vec::new()), |list| self.list(list))?),
            },
            Rule::end => match optional(pairs, Rule::ended).map(|ended| ended.as_str()) {
                Some("do") => Kind::EndDo,
                Some("if") => Kind::EndIf,
                Some("select") => Kind::EndSelect,
                Some("program") => Kind::End(Some(UnitKind::Program)),
                Some("subroutine") => Kind::End(Some(UnitKind::Subroutine)),
                Some("function") => Kind::End(Some(UnitKind::Function)),
                Some(_) => Kind::End(Some(UnitKind::BlockData)),
                None => Kind::End(None),
            },
            _ => Kind::Action(self.action(rule, pairs)?),
        };
        let construct = optional(pairs, Rule::name).map(|name| self.name(&name)).transpose()?;
        Ok(Statement { construct, ..self.unnamed(kind) })
    }

    fn action(self, rule: Rule, pairs: &mut Pairs) -> Result<Action> {
        Ok(match rule {
            Rule::assignment => Action::Assign(self.lone_operand(pairs)?, self.expr(next(pairs))?),
            Rule::leave if self.text().starts_with("exit") => Action::Exit,
            Rule::leave => Action::Cycle,
            Rule::go_to => {
                let labels = std::iter::from_fn(|| optional(pairs, Rule::label)).map(|label| self.label(&label));
                let labels = labels.collect::<Result<Vec<_>>>()?;
                match (optional(pairs, Rule::expr), labels.first()) {
                    (Some(index), _) => Action::ComputedGoto(labels, self.expr(index)?),
                    (None, Some(&label)) => Action::Goto(label),
                    (None, None) => return Err(outside(self.whole(), "assigned GO TOs").help("a label is a number")),
                }
            }
            Rule::call => {
                let name = self.name(&next(pairs))?;
                Action::Call(name, optional(pairs, Rule::list).map_or(Ok(Vec::new()), |list| self.list(list))?)
            }
            Rule::finish if self.only_starts_with("stop") => return Err(mistakes::unknown_statement(self)),
            Rule::finish if self.text().starts_with("stop") => Action::Stop,
            Rule::finish if optional(pairs, Rule::expr).is_some() => {
                return Err(outside(self.whole(), "alternate returns")
                    .help("a function returns what was assigned to its name, and RETURN stands alone"));
            }
            Rule::finish => Action::Return,
            Rule::read => Action::Read(self.transfer(pairs)?),
            Rule::print | Rule::write => Action::Write(self.transfer(pairs)?),
            _ => Action::Continue,
        })
    }

    /// Whether the keyword is only part of a name. Nothing checks a stop code, so `stopwatch(t)` would stop the run.
    fn only_starts_with(self, keyword: &str) -> bool {
        let runs_on = self.text().strip_prefix(keyword).is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        runs_on && self.form == Form::Free && self.gap_within(0..keyword.len() + 1).is_none()
    }

    /// A block, arithmetic or logical IF.
    fn if_statement(self, list: Pair) -> Result<Kind> {
        let rest = self.from(range(&list).end);
        let condition = self.condition(list)?;
        let action = match rest.text() {
            "" => {
                return Err(Diagnostic::error(self.whole(), "this IF has a condition, but nothing to do")
                    .help("end the line with THEN, or put one statement after the condition"));
            }
            "then" => {
                rest.log("keyword", 0.."then".len());
                return Ok(Kind::If(condition));
            }
            text if text.starts_with(|c: char| c.is_ascii_digit()) => {
                let example = "`if (x) 10, 20, 30`, or `if (x > 0) go to 10`";
                let keyword = Keyword { example, ..keywords::ASSIGNMENT };
                let mut labels = rest.pairs(Rule::three_ways, &keyword)?;
                let mut label = || rest.label(&next(&mut labels));
                Action::ArithmeticIf(condition, [label()?, label()?, label()?])
            }
            _ => Action::If(condition, rest.consequence()?.into()),
        };
        Ok(Kind::Action(action))
    }

    /// The statement after a logical IF's condition.
    fn consequence(self) -> Result<Statement> {
        let refusal = || {
            Diagnostic::error(self.whole(), "only a simple statement may follow an IF's condition on its line")
                .help("end the line with THEN, put the statement below it, and close the block with END IF")
        };
        let keyword = self.keyword();
        let is_then =
            self.text().starts_with("then") && (keyword.is_none() || self.gap_within(0..self.word_length()).is_some());
        // Of the IFs only an arithmetic one may stand here, and checking first keeps this from recursing.
        let is_logical_if = keyword.is_some_and(|keyword| keyword.word == "if") && {
            let after = super::outside_brackets(self.text()).nth("if)".len());
            after.is_some_and(|(_, byte)| !byte.is_ascii_digit())
        };
        let is_simple = keyword.is_none_or(|k| matches!(k.meaning, Meaning::Executable(_) | Meaning::Outside(_)));
        if is_then || is_logical_if || !is_simple { Err(refusal()) } else { self.statement() }
    }

    fn do_statement(self, pairs: &mut Pairs) -> Result<Kind> {
        let terminal = optional(pairs, Rule::label).map(|label| self.label(&label)).transpose()?;
        let control = if let Some(list) = optional(pairs, Rule::list) {
            Loop::While(self.condition(list)?)
        } else if let Some(var) = optional(pairs, Rule::name) {
            let (var, first, last) = (self.name(&var)?, self.expr(next(pairs))?, self.expr(next(pairs))?);
            let step = optional(pairs, Rule::expr).map(|step| self.expr(step)).transpose()?;
            Loop::Counted(Counter { var, first, last, step }.into())
        } else {
            Loop::Forever
        };
        Ok(Kind::Do(terminal, control))
    }

    fn transfer(self, pairs: &mut Pairs) -> Result<Transfer> {
        let (unit, format) = match optional(pairs, Rule::list) {
            Some(controls) => self.controls(controls)?,
            None => (None, self.expr(next(pairs))?),
        };
        let given = |expr: Expr| (!matches!(expr.kind, ExprKind::Star)).then(|| Box::new(expr));
        let items = std::iter::from_fn(|| optional(pairs, Rule::expr)).map(|item| self.expr(item));
        Ok(Transfer { unit: unit.and_then(given), format: given(format), items: items.collect::<Result<_>>()? })
    }

    /// The unit and format of `(6, 100)` or `(unit=6, fmt=100)`.
    fn controls(self, list: Pair) -> Result<(Option<Expr>, Expr)> {
        let span = self.span(&list);
        let (mut unit, mut format) = (None, None);
        for (position, entry) in self.list(list)?.into_iter().enumerate() {
            let (slot, value) = match entry.kind {
                ExprKind::Keyword(keyword) => match *keyword {
                    (name, value) if name.text == "unit" => (&mut unit, value),
                    (name, value) if name.text == "fmt" => (&mut format, value),
                    (name, _) => return Err(outside(entry.span, &format!("{}= specifiers", name.text.to_uppercase()))),
                },
                _ if position == 0 => (&mut unit, entry),
                _ => (&mut format, entry),
            };
            if let Some(earlier) = slot.replace(value) {
                return Err(Diagnostic::error(span, "these brackets hold one unit and one format")
                    .also(earlier.span, "this one is given again"));
            }
        }
        match (unit, format) {
            (Some(unit), Some(format)) => Ok((Some(unit), format)),
            (Some(_), None) => Err(outside(span, "unformatted transfers").help("write `(*, *)` for the usual layout")),
            (None, _) => Err(Diagnostic::error(span, "the unit is missing").help("write `(*, *)`")),
        }
    }
}
