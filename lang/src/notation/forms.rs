//! The left-hand side of a rule: the forms of statement that it is for, and the names that they give to the parts.

use do10_ir::dataflow::spec::{FiniteLattice, Form, Kind, Pattern, Slot};
use do10_ir::{BinaryOp, Span, UnaryOp};

use super::entries::Piece;
use super::parse::{Node, Rule, parse};
use super::{Read, order};
use crate::{Diagnostic, limits};

const ADVICE: &str = "some forms are `x = y`, `x = y + z`, `x = e`, `x = input`, `x = call`, `*p = y`, `if y < z`, \
                      `print`, `other` and `assume y < z`";
const NAMES: &str = "in a form, `x` is the variable assigned, `y`, `z`, `a`, `i` and `p` are operands, `c` is a \
                     constant, and `e` is any right-hand side";
/// Names are fixed, so that `c` cannot be taken for just another operand.
const OPERANDS: [&str; 7] = ["x", "y", "z", "a", "i", "p", "c"];

/// A form, with what the rest of its rule may mention.
pub(crate) struct Scope {
    pub form: Form,
    pub span: Span,
    names: Vec<(String, Slot)>,
}

/// With a lattice, an operand may be one of its values.
pub(super) fn read(piece: Piece, lattice: Option<&FiniteLattice>) -> Read<Vec<Scope>> {
    if piece.text.is_empty() {
        return Err(piece.error("a form of statement must come before the arrow").help(ADVICE));
    }
    let forms = parse(Rule::forms, piece, ADVICE)?.parts();
    if let Some(extra) = forms.get(limits::RULE_FORMS) {
        return Err(extra.error(format!("this rule has too many forms: the limit is {}", limits::RULE_FORMS)));
    }
    forms.iter().map(|form| Scope::of(form, lattice)).collect()
}

impl Scope {
    fn of(node: &Node, lattice: Option<&FiniteLattice>) -> Read<Scope> {
        let (kind, operands) = taken_apart(node)?;
        let mut scope = Scope { form: Form { kind, operands: Vec::new() }, span: node.span(), names: Vec::new() };
        if kind.assigns() {
            scope.names.push(("x".into(), Slot::Dest));
        }
        for (nth, operand) in operands.iter().enumerate() {
            let pattern = scope.pattern(operand, lattice)?;
            scope.form.operands.push(pattern);
            scope.names.push((operand.word(), Slot::Operand(nth)));
        }
        scope.names.retain(|(name, _)| OPERANDS.contains(&name.as_str()));
        Ok(scope)
    }

    fn pattern(&self, operand: &Node, lattice: Option<&FiniteLattice>) -> Read<Pattern> {
        let word = operand.word();
        if operand.rule() == Rule::number {
            Ok(Pattern::Number(operand.number()?))
        } else if let Some(value) = lattice.and_then(|lattice| order::value_named(lattice, &word)) {
            Ok(Pattern::Valued(value))
        } else if word == "_" {
            Ok(Pattern::Any)
        } else if !OPERANDS.contains(&word.as_str()) {
            Err(match lattice.filter(|_| word.chars().count() > 1) {
                Some(lattice) => order::no_such_value(lattice, operand.text(), operand.span()),
                None => operand.error(format!("`{}` cannot name an operand", operand.text())).help(NAMES),
            })
        } else if let Some(earlier) = self.slot(&word) {
            Ok(Pattern::SameAs(earlier))
        } else {
            Ok(if word == "c" { Pattern::Constant } else { Pattern::Any })
        }
    }

    /// In `x = x + y`, `x` is taken as the operand.
    pub(crate) fn slot(&self, name: &str) -> Option<Slot> {
        self.names.iter().rfind(|(known, _)| known == name).map(|&(_, slot)| slot)
    }

    /// The refusal for a name that only other forms have.
    pub(crate) fn lacks(&self, node: &Node) -> Option<Diagnostic> {
        let name = node.word();
        let is_name = OPERANDS.contains(&name.as_str()) || name == "e";
        is_name.then(|| node.error(format!("the rule's form has no `{name}`")).also(self.span, "this is the form"))
    }
}

/// The kind of a form, and its operands.
fn taken_apart<'a>(form: &Node<'a>) -> Read<(Kind, Vec<Node<'a>>)> {
    let parts = form.parts();
    Ok(match (form.rule(), &parts[..]) {
        (Rule::assume, [y, op, z]) => (Kind::Assume(comparison(op)?), vec![y.clone(), z.clone()]),
        (Rule::branch, [y, op, z]) => (Kind::Comparison(comparison(op)?), vec![y.clone(), z.clone()]),
        (Rule::store, [target, value]) => {
            let kind = if target.rule() == Rule::deref { Kind::Store } else { Kind::IndexedStore };
            (kind, [target.parts(), vec![value.clone()]].concat())
        }
        (Rule::assignment, [dest, _]) if dest.word() != "x" => {
            return Err(dest.error("the variable that is assigned must be called `x`").help(NAMES));
        }
        (Rule::assignment, [_, value]) => right_hand_side(value)?,
        _ => (statement(form)?, Vec::new()),
    })
}

fn right_hand_side<'a>(value: &Node<'a>) -> Read<(Kind, Vec<Node<'a>>)> {
    let parts = value.parts();
    Ok(match (value.rule(), &parts[..]) {
        (Rule::deref, _) => (Kind::Load, parts),
        (Rule::address, _) => (Kind::Address, parts),
        (Rule::index, _) => (Kind::IndexedLoad, parts),
        (Rule::unary | Rule::function, [op, y]) => (Kind::Unary(unary(op)?), vec![y.clone()]),
        (Rule::binary, [y, op, z]) | (Rule::function, [op, y, z]) => {
            (Kind::Binary(binary(op)?), vec![y.clone(), z.clone()])
        }
        _ => match value.word().as_str() {
            "e" | "expr" => (Kind::Assignment, Vec::new()),
            "input" | "read" => (Kind::Input, Vec::new()),
            "call" => (Kind::FunctionCall, Vec::new()),
            _ => (Kind::Copy, vec![value.clone()]),
        },
    })
}

/// A form that is only words.
fn statement(form: &Node) -> Read<Kind> {
    let words: Vec<String> = form.parts().iter().map(Node::word).collect();
    let kind = match words[0].as_str() {
        "other" | "otherwise" | "any" | "default" | "statement" | "_" => Kind::Other,
        "if" | "branch" => Kind::Branch,
        "call" => Kind::Call,
        "print" => Kind::Print,
        "return" => Kind::Return,
        _ => return Err(form.error("this is not a form of statement").help(ADVICE)),
    };
    if !words[1..].iter().all(|word| ["other", "statement", "statements"].contains(&word.as_str())) {
        let advice = format!("write `{}` alone. In a set, `use` is all that the statement reads", words[0]);
        return Err(form.error("this form cannot name its operands").help(advice));
    }
    Ok(kind)
}

/// An operator as 3AC spells it, or `None` for `op`.
fn spelling(op: &Node) -> Option<String> {
    let word = op.word();
    let plain = match word.as_str() {
        "op" | "relop" => return None,
        "−" | "–" | "—" => "-",
        "×" => "*",
        "mod" => "%",
        "=" => "==",
        "≠" | "/=" | "<>" => "!=",
        "≤" => "<=",
        "≥" => ">=",
        other => other,
    };
    Some(plain.into())
}

fn unary(op: &Node) -> Read<Option<UnaryOp>> {
    let find = |name: String| UnaryOp::ALL.iter().copied().find(|known| known.spelling() == name);
    spelling(op).map(|name| find(name).ok_or_else(|| no_such_operator(op, "one operand"))).transpose()
}

pub(crate) fn binary(op: &Node) -> Read<Option<BinaryOp>> {
    let find = |name: String| BinaryOp::ALL.iter().copied().find(|known| known.spelling() == name);
    spelling(op).map(|name| find(name).ok_or_else(|| no_such_operator(op, "two operands"))).transpose()
}

fn comparison(op: &Node) -> Read<Option<BinaryOp>> {
    match binary(op)? {
        Some(other) if !other.is_comparison() => {
            Err(op.error("a branch only compares").help("write `<`, `<=`, `==`, `!=`, `>=`, `>` or `op`"))
        }
        comparison => Ok(comparison),
    }
}

fn no_such_operator(op: &Node, takes: &str) -> Diagnostic {
    op.error(format!("3AC has no operator `{}` that takes {takes}", op.text()))
        .help("for a call, write `x = call`; for any operator, `x = op y` or `x = y op z`")
}
