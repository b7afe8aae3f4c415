//! Expressions. The grammar gives them flat, and pest's Pratt parser applies precedence.

use std::sync::LazyLock;

use do10_ir::{BinaryOp, Span, Type, UnaryOp, Value};
use pest::Parser;
use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::{Grammar, Line, Pair, Rule, first, kind, part, parts};
use crate::parsing::{joined, unquoted};
use crate::tac::Outcome;
use crate::tac::syntax::{Node, Passing, Tree};
use crate::{Diagnostic, limits};

/// From the loosest to the tightest.
static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let left = |rule| Op::infix(rule, Assoc::Left);
    PrattParser::new()
        .op(left(Rule::or))
        .op(left(Rule::and))
        .op(Op::prefix(Rule::not))
        .op(left(Rule::compare))
        .op(left(Rule::shift))
        .op(left(Rule::add) | left(Rule::subtract))
        .op(left(Rule::multiply) | left(Rule::times) | left(Rule::divide) | left(Rule::remainder))
        .op(Op::prefix(Rule::negate) | Op::prefix(Rule::plus))
        .op(Op::infix(Rule::power, Assoc::Right))
        .op(Op::prefix(Rule::deref) | Op::prefix(Rule::address) | Op::prefix(Rule::cast))
        .op(Op::postfix(Rule::index))
});

impl Line<'_> {
    /// `depth` is at least the number of operators above this part of the tree.
    pub(crate) fn tree(&self, pair: Pair, depth: usize) -> Outcome<Tree> {
        let (span, text) = (self.span(&pair), pair.as_str());
        let all = |pair, rule| parts(pair, rule).map(|arg| self.tree(arg, depth + 1)).collect::<Outcome<Vec<_>>>();
        let (node, args) = match pair.as_rule() {
            Rule::expr | Rule::place => return self.operators(pair, depth),
            Rule::bracketed => return Ok(Tree { span, ..self.tree(first(pair), depth)? }),
            Rule::argument => match parts(pair.clone(), Rule::kind).next() {
                Some(ty) => (Node::Typed(kind(ty)), all(pair, Rule::expr)?),
                None => return self.tree(first(pair), depth),
            },
            Rule::name => (Node::Name(self.name(pair)), Vec::new()),
            Rule::integer | Rule::signed => (Node::Int(self.number(pair)?), Vec::new()),
            Rule::real => (Node::Const(real(text, span)?), Vec::new()),
            Rule::immediate => {
                let number = self.tree(first(pair), depth)?.node;
                let is_negative = text[1..].trim_start().starts_with(crate::tac::mistakes::DASHES);
                (if is_negative { negative(number) } else { number }, Vec::new())
            }
            Rule::truth => (Node::Const(Value::Logical(text.eq_ignore_ascii_case(".true."))), Vec::new()),
            Rule::text => (Node::Text(unquoted(text)), Vec::new()),
            Rule::apply => (Node::Apply(self.name(first(pair.clone()))), all(pair, Rule::argument)?),
            Rule::call => {
                let name = self.name(part(&pair, Rule::name));
                let count = parts(pair.clone(), Rule::integer).next().map(|count| self.number(count)).transpose()?;
                match parts(pair, Rule::listed).next() {
                    Some(listed) => (Node::CallByName(name, Passing::Listed), all(listed, Rule::argument)?),
                    None => (Node::CallByName(name, Passing::Params(count)), Vec::new()),
                }
            }
            Rule::phi => {
                let (mut marks, mut args) = (Vec::new(), Vec::new());
                for way in pair.into_inner() {
                    args.push(self.tree(part(&way, Rule::expr), depth + 1)?);
                    marks.push(parts(way, Rule::target).next().map(|target| self.mark(target)).transpose()?);
                }
                (Node::Phi(marks), args)
            }
            rule => unreachable!("{rule:?} is not an expression"),
        };
        Ok(Tree { node, args, span })
    }

    fn operators(&self, pair: Pair, depth: usize) -> Outcome<Tree> {
        let (whole, mut pieces) = (self.span(&pair), pair.into_inner());
        if pieces.len() == 1 {
            return self.tree(pieces.next().expect("there is one piece"), depth);
        }
        let depth = depth + pieces.clone().filter(|piece| !is_primary(piece.as_rule())).count();
        if depth > limits::NESTING {
            return Err(limits::too_deep(whole, "operators"));
        }
        let join = |node, args, from, to| Ok(Tree { node, args, span: joined(from, to) });
        PRECEDENCE
            .map_primary(|primary| self.tree(primary, depth))
            .map_prefix(|op, operand| {
                let (operand, from) = (operand?, self.span(&op));
                let (to, bare) = (operand.span, self.is_bare_number(&operand));
                let node = match (op.as_rule(), &operand.node) {
                    (Rule::negate, Node::Int(_) | Node::Const(_)) if bare => {
                        return join(negative(operand.node), Vec::new(), from, to);
                    }
                    (Rule::plus, _) => return Ok(operand),
                    (Rule::negate, _) => Node::Unary(UnaryOp::Neg),
                    (Rule::not, _) => Node::Unary(UnaryOp::Not),
                    (Rule::deref, _) => Node::Deref,
                    (Rule::address, _) => Node::AddressOf,
                    _ => Node::Unary(match kind(first(op)) {
                        Type::Integer | Type::Integer8 => UnaryOp::ToInt,
                        Type::Real => UnaryOp::ToReal,
                        Type::Double => UnaryOp::ToDouble,
                        Type::Char => UnaryOp::ToChar,
                        ty => return Err(Diagnostic::error(from, format!("nothing can be converted to {ty}"))),
                    }),
                };
                join(node, vec![operand], from, to)
            })
            .map_postfix(|base, index| {
                let (base, to) = (base?, self.span(&index));
                let from = base.span;
                join(Node::Index, vec![base, self.tree(first(index), depth)?], from, to)
            })
            .map_infix(|left, op, right| {
                let (left, right) = (left?, right?);
                let (from, to) = (left.span, right.span);
                join(Node::Binary(binary(&op)), vec![left, right], from, to)
            })
            .parse(pieces)
    }

    /// `-5` is a constant, but `-(5)` negates one.
    fn is_bare_number(&self, tree: &Tree) -> bool {
        let typed = &self.typed[tree.span.start as usize - self.start..];
        typed.trim_start_matches(['#', '.']).starts_with(|c: char| c.is_numeric())
    }
}

fn is_primary(rule: Rule) -> bool {
    use Rule::*;
    matches!(rule, name | apply | real | integer | immediate | truth | text | bracketed)
}

fn negative(number: Node) -> Node {
    match number {
        Node::Int(n) => Node::Int(-n),
        Node::Const(x) => Node::Const(do10_ir::arith::unary(UnaryOp::Neg, x).unwrap_or(x)),
        other => other,
    }
}

/// The binary operator that is spelt so.
pub(crate) fn operator(text: &str) -> Option<BinaryOp> {
    let op = Grammar::parse(Rule::infix, text).ok()?.next()?;
    (op.as_str() == text).then(|| binary(&op))
}

fn binary(op: &Pair) -> BinaryOp {
    match op.as_rule() {
        Rule::add => BinaryOp::Add,
        Rule::subtract => BinaryOp::Sub,
        Rule::multiply | Rule::times => BinaryOp::Mul,
        Rule::divide => BinaryOp::Div,
        Rule::remainder => BinaryOp::Mod,
        Rule::power => BinaryOp::Pow,
        Rule::and => BinaryOp::And,
        Rule::or => BinaryOp::Or,
        _ => match &*op.as_str().to_ascii_lowercase() {
            "<<" => BinaryOp::Shl,
            ">>" => BinaryOp::Shr,
            "==" | "=" | ".eq." => BinaryOp::Eq,
            "<" | ".lt." => BinaryOp::Lt,
            ">" | ".gt." => BinaryOp::Gt,
            "<=" | "≤" | "⩽" | ".le." => BinaryOp::Le,
            ">=" | "≥" | "⩾" | ".ge." => BinaryOp::Ge,
            _ => BinaryOp::Ne,
        },
    }
}

fn real(text: &str, span: Span) -> Outcome<Value> {
    let value = if text.contains(['d', 'D']) {
        text.replace(['d', 'D'], "e").parse().map(Value::Double)
    } else {
        text.parse().map(Value::Real)
    };
    value.ok().filter(|value| value.is_finite()).ok_or_else(|| {
        Diagnostic::error(span, "this number is too large for a real")
            .help("a real reaches about 3e38; a real*8, written with `d` for `e`, reaches about 1d308")
    })
}
