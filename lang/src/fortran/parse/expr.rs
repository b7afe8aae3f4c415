//! Expressions and bracketed lists. Precedence climbing turns the grammar's flat sequence into a tree.

use do10_ir::{BinaryOp, Span};

use super::{Pair, Pairs, Parser, Rule, next, optional};
use crate::fortran::syntax::{Apply, Counter, Expr, ExprKind, Name, Operator, Prefix, Range};
use crate::fortran::{Result, outside};
use crate::parsing::{joined, range, unquoted};
use crate::{Diagnostic, limits};

/// How tightly operators bind, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Equivalence,
    Or,
    And,
    Comparison,
    Concatenation,
    Sum,
    Product,
    Power,
}

impl Parser<'_> {
    pub(crate) fn expr(self, pair: Pair) -> Result<Expr> {
        self.nested(pair, 0)
    }

    pub(crate) fn list(self, pair: Pair) -> Result<Vec<Expr>> {
        self.entries(pair, 0)
    }

    /// An operand that the grammar has not wrapped in an expression, perhaps with a sign.
    pub(crate) fn lone_operand(self, pairs: &mut Pairs) -> Result<Expr> {
        self.operand(pairs, Precedence::Power, 0)
    }

    fn nested(self, pair: Pair, depth: usize) -> Result<Expr> {
        match pair.as_rule() {
            Rule::star if pair.as_str() == "*" => Ok(Expr { kind: ExprKind::Star, span: self.span(&pair) }),
            Rule::star => Err(outside(self.span(&pair), "alternate returns")),
            _ => self.climb(&mut pair.into_inner(), Precedence::Equivalence, depth),
        }
    }

    /// Takes an operand, and all the operators after it that bind at least as tightly as `loosest`.
    fn climb(self, pairs: &mut Pairs, loosest: Precedence, depth: usize) -> Result<Expr> {
        let first = self.operand(pairs, loosest, depth)?;
        let mut rest = Vec::new();
        while let Some(pair) = pairs.peek().filter(|pair| pair.as_rule() == Rule::infix) {
            let span = self.span(&pair);
            let (op, precedence, right) = infix(pair.as_str());
            if precedence < loosest {
                break;
            }
            pairs.next();
            let joins = precedence == Precedence::Concatenation;
            let operator = Operator { op, logical: precedence < Precedence::Comparison, joins, span };
            // Only `**` groups to the right, so only a chain of those nests without brackets.
            rest.push((operator, self.climb(pairs, right, depth + usize::from(op == BinaryOp::Pow))?));
        }
        Ok(match rest.last() {
            Some((_, last)) => Expr { span: joined(first.span, last.span), kind: ExprKind::Chain(first.into(), rest) },
            None => first,
        })
    }

    fn operand(self, pairs: &mut Pairs, loosest: Precedence, depth: usize) -> Result<Expr> {
        let pair = next(pairs);
        let mut span = self.span(&pair);
        if depth > limits::NESTING {
            return Err(limits::too_deep(span, "operators and brackets"));
        }
        let kind = match pair.as_rule() {
            Rule::prefix => {
                // `-a * b` negates the product, and `.not. a < b` the comparison.
                let (prefix, precedence) = match pair.as_str() {
                    "+" => (Prefix::Plus, Precedence::Product),
                    "-" => (Prefix::Minus, Precedence::Product),
                    _ => (Prefix::Not, Precedence::Comparison),
                };
                let operand = self.climb(pairs, precedence.max(loosest), depth + 1)?;
                span = joined(span, operand.span);
                ExprKind::Prefix(prefix, operand.into())
            }
            Rule::name => {
                let name = self.name(&pair)?;
                match pairs.peek().filter(|list| matches!(list.as_rule(), Rule::list | Rule::square)) {
                    // In DATA, a list that follows at a distance is the next target.
                    Some(list) if range(&list).start == range(&pair).end => {
                        span = joined(span, self.span(&list));
                        let square = list.as_rule() == Rule::square;
                        ExprKind::Apply(Apply { name, args: self.entries(next(pairs), depth + 1)?, square }.into())
                    }
                    _ => ExprKind::Name(name.text),
                }
            }
            Rule::number | Rule::digits => number(self.token(range(&pair))?, span),
            Rule::logical => ExprKind::Logical(pair.as_str().starts_with(".t"), kind_of(pair.as_str(), span)),
            Rule::string => ExprKind::Text(unquoted(pair.as_str())),
            Rule::constructor => {
                let mut pairs = pair.into_inner();
                let ty = optional(&mut pairs, Rule::type_spec).map(|ty| self.type_spec(ty)).transpose()?;
                ExprKind::Constructor(self.entries_of(pairs, depth + 1)?, ty.map(Box::new))
            }
            _ => bracketed(self.entries(pair, depth + 1)?, span)?,
        };
        let operand = Expr { kind, span };
        match operand.kind {
            ExprKind::Apply(_) | ExprKind::Text(_) => self.substring(operand, pairs, depth),
            _ => Ok(operand),
        }
    }

    /// The operand, with the range that follows it at once if there is one.
    fn substring(self, whole: Expr, pairs: &mut Pairs, depth: usize) -> Result<Expr> {
        let follows = |list: &Pair| list.as_rule() == Rule::list && !self.text()[..range(list).start].ends_with(',');
        let Some(list) = pairs.peek().filter(follows) else { return Ok(whole) };
        let span = self.span(&list);
        match <[Expr; 1]>::try_from(self.entries(next(pairs), depth + 1)?) {
            Ok([part @ Expr { kind: ExprKind::Range(_), .. }]) => {
                Ok(Expr { span: joined(whole.span, span), kind: ExprKind::Substring(whole.into(), part.into()) })
            }
            _ => Err(Diagnostic::error(span, "only the range of a substring, such as `(2:3)`, can follow here")
                .help("if this is a product, write the `*`; if it is an element, give all its subscripts in one list")),
        }
    }

    fn entries(self, list: Pair, depth: usize) -> Result<Vec<Expr>> {
        self.entries_of(list.into_inner(), depth)
    }

    fn entries_of(self, mut pairs: Pairs, depth: usize) -> Result<Vec<Expr>> {
        let mut entries = Vec::with_capacity(pairs.len().div_ceil(2));
        while let Some(first) = pairs.peek() {
            let entry = if first.as_rule() == Rule::keyword {
                pairs.next();
                let name = self.name_at(range(&first).start..range(&first).end - 1)?;
                let value = self.entry(&mut pairs, depth)?;
                Expr { span: joined(name.span, value.span), kind: ExprKind::Keyword((name, value).into()) }
            } else {
                self.entry(&mut pairs, depth)?
            };
            entries.push(entry);
            pairs.next();
        }
        Ok(entries)
    }

    /// An expression, a `*` or a range such as `0:n`.
    fn entry(self, pairs: &mut Pairs, depth: usize) -> Result<Expr> {
        let part = |pairs: &mut Pairs| match pairs.peek().map(|pair| pair.as_rule()) {
            Some(Rule::expr | Rule::star) => self.nested(next(pairs), depth).map(Some),
            _ => Ok(None),
        };
        let low = part(pairs)?;
        let Some(colon) = optional(pairs, Rule::colon).map(|colon| self.span(&colon)) else {
            return Ok(low.expect("an entry is not empty"));
        };
        let high = part(pairs)?;
        let span = joined(low.as_ref().map_or(colon, |low| low.span), high.as_ref().map_or(colon, |high| high.span));
        let step = if optional(pairs, Rule::colon).is_some() { part(pairs)? } else { None };
        if optional(pairs, Rule::colon).is_some() {
            return Err(Diagnostic::error(span, "a range has at most three parts, as in `1:n:2`"));
        }
        let span = step.as_ref().map_or(span, |step| joined(span, step.span));
        Ok(Expr { kind: ExprKind::Range(Range { low, high, step }.into()), span })
    }

    /// The one expression in the brackets after IF, WHILE or SELECT CASE.
    pub(crate) fn condition(self, list: Pair) -> Result<Expr> {
        let span = self.span(&list);
        match <[Expr; 1]>::try_from(self.list(list)?) {
            Ok([condition]) => Ok(condition),
            Err(_) => Err(Diagnostic::error(span, "these brackets must hold one expression")),
        }
    }
}

/// An operator's meaning and precedence, and the loosest precedence that its right operand may have.
fn infix(spelling: &str) -> (BinaryOp, Precedence, Precedence) {
    use Precedence::*;
    let comparison = |op| (op, Comparison, Concatenation);
    match spelling {
        "//" => (BinaryOp::Add, Concatenation, Sum),
        "+" => (BinaryOp::Add, Sum, Product),
        "-" => (BinaryOp::Sub, Sum, Product),
        "*" => (BinaryOp::Mul, Product, Power),
        "/" => (BinaryOp::Div, Product, Power),
        "**" => (BinaryOp::Pow, Power, Power),
        "==" | ".eq." => comparison(BinaryOp::Eq),
        "/=" | ".ne." => comparison(BinaryOp::Ne),
        "<" | ".lt." => comparison(BinaryOp::Lt),
        "<=" | ".le." => comparison(BinaryOp::Le),
        ">" | ".gt." => comparison(BinaryOp::Gt),
        ">=" | ".ge." => comparison(BinaryOp::Ge),
        ".and." => (BinaryOp::And, And, Comparison),
        ".or." => (BinaryOp::Or, Or, And),
        ".eqv." => (BinaryOp::Eq, Equivalence, Or),
        ".neqv." | ".xor." => (BinaryOp::Ne, Equivalence, Or),
        _ => unreachable!("the grammar has no other operator"),
    }
}

fn number(spelling: &str, span: Span) -> ExprKind {
    ExprKind::Number(spelling.split('_').next().unwrap_or_default().into(), kind_of(spelling, span))
}

/// The `dp` of `1.0_dp`.
fn kind_of(spelling: &str, span: Span) -> Option<Box<Expr>> {
    let (_, kind) = spelling.split_once('_')?;
    let is_named = kind.starts_with(|c: char| c.is_ascii_alphabetic());
    let kind = if is_named { ExprKind::Name(kind.into()) } else { ExprKind::Number(kind.into(), None) };
    Some(Expr { kind, span }.into())
}

/// What a list that follows no name is: a bracketed expression, an implied DO or a COMPLEX constant.
fn bracketed(mut entries: Vec<Expr>, span: Span) -> Result<ExprKind> {
    let counter = entries.iter().position(|entry| matches!(entry.kind, ExprKind::Keyword(_)));
    match (counter, entries.len()) {
        (_, 0) => Err(Diagnostic::error(span, "these brackets are empty")),
        (_, 1) => Ok(ExprKind::Bracketed(entries.remove(0).into())),
        (None, 2) if entries.iter().all(is_number) => Err(outside(span, "COMPLEX constants")),
        (Some(at @ 1..), count) if matches!(count - at, 2 | 3) => {
            let mut limits = entries.split_off(at).into_iter();
            let (Some(ExprKind::Keyword(start)), Some(last)) = (limits.next().map(|entry| entry.kind), limits.next())
            else {
                unreachable!("the entries were counted")
            };
            let (var, first): (Name, Expr) = *start;
            Ok(ExprKind::ImpliedDo(entries, Counter { var, first, last, step: limits.next() }.into()))
        }
        _ => Err(Diagnostic::error(span, "brackets hold one expression, or an implied DO")
            .help("an implied DO looks like `(a(i), i = 1, n)`; any other list needs no brackets")),
    }
}

fn is_number(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Prefix(_, operand) => is_number(operand),
        kind => matches!(kind, ExprKind::Number(..)),
    }
}
