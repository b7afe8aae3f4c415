//! Builds executable statements from their parses.

use super::keywords::{self, Keyword, Meaning};
use super::{Pair, Pairs, Parser, Rule, mistakes, next, optional};
use crate::Diagnostic;
use crate::fortran::syntax::{Action, Concurrent, Counter, Expr, ExprKind, Kind, Loop, Statement, Transfer, UnitKind};
use crate::fortran::{Form, Result, outside};
use crate::parsing::range;

impl Parser<'_> {
    pub(crate) fn executable(self, rule: Rule, mut pairs: Pairs) -> Result<Statement> {
        let pairs = &mut pairs;
        let kind = match rule {
            Rule::if_head => self.if_statement(next(pairs))?,
            Rule::else_if => Kind::ElseIf(self.condition(next(pairs))?),
            Rule::else_arm => Kind::Else,
            Rule::where_head | Rule::forall => self.masked(rule, next(pairs))?,
            Rule::else_where => {
                Kind::ElseWhere(optional(pairs, Rule::list).map(|list| self.condition(list)).transpose()?)
            }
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
                Some("where") => Kind::EndWhere,
                Some("forall") => Kind::EndForall,
                Some("interface") => Kind::EndInterface,
                Some("module") => Kind::End(Some(UnitKind::Module)),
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
            Rule::finish if !self.text().starts_with("return") => {
                let code = optional(pairs, Rule::expr).map(|code| self.expr(code)).transpose()?;
                Action::Stop { code, is_error: self.text().starts_with("error") }
            }
            Rule::finish if optional(pairs, Rule::expr).is_some() => {
                return Err(outside(self.whole(), "alternate returns")
                    .help("a function returns what was assigned to its name, and RETURN stands alone"));
            }
            Rule::finish => Action::Return,
            Rule::allocation if self.text().starts_with("de") => Action::Deallocate(self.list(next(pairs))?),
            Rule::allocation => Action::Allocate(self.list(next(pairs))?),
            Rule::read => Action::Read(self.transfer(pairs)?),
            Rule::print | Rule::write => Action::Write(self.transfer(pairs)?),
            _ => Action::Continue,
        })
    }

    /// Whether the keyword is only part of a name. `stopwatch(t)` must not be taken for a STOP.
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

    /// A WHERE or a FORALL, which opens a construct if nothing follows its brackets.
    fn masked(self, rule: Rule, list: Pair) -> Result<Kind> {
        let rest = self.from(range(&list).end);
        if rest.text().is_empty() {
            return Ok(if rule == Rule::forall {
                Kind::Forall(self.concurrent(list)?)
            } else {
                Kind::Where(self.condition(list)?)
            });
        }
        if !rest.is_assignment() {
            return Err(Diagnostic::error(
                rest.whole(),
                "only an assignment may follow a WHERE or a FORALL on its line",
            ));
        }
        let assignment = rest.statement()?.into();
        Ok(Kind::Action(match rule {
            Rule::forall => Action::Forall(self.concurrent(list)?.into(), assignment),
            _ => Action::Where(self.condition(list)?, assignment),
        }))
    }

    fn concurrent(self, list: Pair) -> Result<Concurrent> {
        let misshapen = Diagnostic::error(self.span(&list), "these brackets hold ranges, and then perhaps a condition")
            .help("they look like `(i = 1:n, j = 1:m, i /= j)`");
        let mut header = Concurrent { counters: Vec::new(), mask: None };
        for entry in self.list(list)? {
            match entry.kind {
                _ if header.mask.is_some() => return Err(misshapen),
                ExprKind::Keyword(keyword) => {
                    let (var, ExprKind::Range(range)) = (keyword.0, keyword.1.kind) else { return Err(misshapen) };
                    let Some((first, last)) = range.low.zip(range.high) else { return Err(misshapen) };
                    header.counters.push(Counter { var, first, last, step: range.step });
                }
                _ => header.mask = Some(entry),
            }
        }
        if header.counters.is_empty() { Err(misshapen) } else { Ok(header) }
    }

    fn do_statement(self, pairs: &mut Pairs) -> Result<Kind> {
        let terminal = optional(pairs, Rule::label).map(|label| self.label(&label)).transpose()?;
        let control = if let Some(list) = optional(pairs, Rule::list) {
            Loop::While(self.condition(list)?)
        } else if let Some(header) = optional(pairs, Rule::concurrent) {
            Loop::Concurrent(self.concurrent(next(&mut header.into_inner()))?)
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
        let mut transfer = match optional(pairs, Rule::list) {
            Some(controls) => self.controls(controls)?,
            None => Transfer { format: given(self.expr(next(pairs))?), ..Transfer::default() },
        };
        while let Some(item) = optional(pairs, Rule::expr) {
            transfer.items.push(self.expr(item)?);
        }
        Ok(transfer)
    }

    /// `(6, 100)`, or `(unit=6, fmt=100, advance='no')`.
    fn controls(self, list: Pair) -> Result<Transfer> {
        let span = self.span(&list);
        let mut transfer = Transfer::default();
        for (position, entry) in self.list(list)?.into_iter().enumerate() {
            let (name, value) = match entry.kind {
                ExprKind::Keyword(keyword) => (keyword.0.text, keyword.1),
                _ => (if position == 0 { "unit" } else { "fmt" }.into(), entry),
            };
            let slot = match name.as_str() {
                "unit" => &mut transfer.unit,
                "fmt" => &mut transfer.format,
                "advance" => &mut transfer.advance,
                "iostat" => &mut transfer.status,
                "end" => &mut transfer.at_end,
                "err" => &mut transfer.on_error,
                _ => return Err(outside(value.span, &format!("{}= specifiers", name.to_uppercase()))),
            };
            if let Some(earlier) = slot.replace(value.into()) {
                return Err(Diagnostic::error(span, "these brackets hold one unit and one format")
                    .also(earlier.span, "this one is given again"));
            }
        }
        match (transfer.unit.take(), transfer.format.take()) {
            (Some(unit), Some(format)) => Ok(Transfer { unit: given(*unit), format: given(*format), ..transfer }),
            (Some(_), None) => Err(outside(span, "unformatted transfers").help("write `(*, *)` for the usual layout")),
            (None, _) => Err(Diagnostic::error(span, "the unit is missing").help("write `(*, *)`")),
        }
    }
}

/// A unit or a format, unless it is `*`.
fn given(expr: Expr) -> Option<Box<Expr>> {
    (!matches!(expr.kind, ExprKind::Star)).then(|| Box::new(expr))
}
