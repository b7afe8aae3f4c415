//! Lowers expressions: a temporary for each operator past the first, and a conversion wherever types differ.

use do10_ir::{BinaryOp, Expr, Instr, Operand, Routine, Span, Type, UnaryOp, Value, VarId, arith};

use super::syntax::{Node, Tree};
use super::{Outcome, mistakes};
use crate::Diagnostic;

/// Gathers the statements that one statement of the text needs ahead of it.
pub(crate) struct Evaluator<'a> {
    pub routine: &'a mut Routine,
    pub ahead: Vec<Instr>,
    pub strict: bool,
}

impl Evaluator<'_> {
    pub(crate) fn operand(&mut self, tree: &Tree) -> Outcome<Operand> {
        let expr = self.expr(tree)?;
        self.check_simple(expr.is_copy(), tree.span)?;
        Ok(self.held(expr))
    }

    pub(crate) fn operand_as(&mut self, tree: &Tree, ty: Type) -> Outcome<Operand> {
        let operand = self.operand(tree)?;
        self.convert_operand(operand, ty, tree.span)
    }

    pub(crate) fn check_simple(&self, simple: bool, span: Span) -> Outcome<()> {
        if simple || !self.strict {
            return Ok(());
        }
        Err(Diagnostic::error(span, "this is not three-address code: an operand must be a name or a constant")
            .label("give this a statement of its own")
            .help("compute it first, so that `s = s + 2 * i` becomes `t1 = 2 * i` and `s = s + t1`"))
    }

    pub(crate) fn expr(&mut self, tree: &Tree) -> Outcome<Expr> {
        let refuse = |message: &str| Err(Diagnostic::error(tree.span, message));
        if let Some(value) = constant(tree)? {
            return Ok(Expr::Copy(value.into()));
        }
        match (&tree.node, &tree.args[..]) {
            (&Node::Var(var), _) if self.routine[var].is_scalar() => Ok(Expr::Copy(var.into())),
            (&Node::Var(var), _) | (Node::AddressOf, &[Tree { node: Node::Var(var), .. }]) => {
                Ok(Expr::Copy(Operand::Addr(var)))
            }
            (Node::AddressOf, [element @ Tree { node: Node::Index, .. }]) => {
                let (base, offset) = self.address(element)?;
                Ok(Expr::Binary(BinaryOp::Add, base, offset.unwrap_or(0.into())))
            }
            (Node::AddressOf, _) => refuse("only a variable or an element has an address"),
            (Node::Deref | Node::Index, _) => self.address(tree).map(|(base, offset)| Expr::load(base, offset)),
            (&Node::Unary(op), [operand]) => self.unary(op, operand, tree.span),
            (&Node::Binary(op), [left, right]) => self.binary(op, left, right, tree.span),
            (Node::Text(_), _) => refuse("text can only be printed"),
            (Node::Typed(_), _) => refuse("only a routine's argument or an output item can state its type"),
            _ => refuse("a call, `input`, `alloc` or a phi must be the whole right-hand side of an assignment"),
        }
    }

    /// The base and offset of `*p` or `a[i]`.
    pub(super) fn address(&mut self, tree: &Tree) -> Outcome<(Operand, Option<Operand>)> {
        let base = self.operand(&tree.args[0])?;
        let ty = base.ty(self.routine);
        if !ty.is_address() {
            let error = Diagnostic::error(tree.args[0].span, format!("this is {}, not an array or an address", a(ty)));
            return Err(error.help(match tree.args[0].node {
                Node::Index => mistakes::ONE_OFFSET,
                _ => "an address comes from `addr(a)` or `&x`, and an array is never assigned by name",
            }));
        }
        Ok((base, tree.args.get(1).map(|offset| self.operand_as(offset, Type::Integer8)).transpose()?))
    }

    fn unary(&mut self, op: UnaryOp, tree: &Tree, span: Span) -> Outcome<Expr> {
        let operand = self.operand(tree)?;
        let ty = operand.ty(self.routine);
        if op == UnaryOp::Not && (ty.is_integer() || ty.is_real()) {
            return Ok(Expr::Binary(BinaryOp::Eq, operand, Value::zero(ty).into()));
        }
        let usable = [ty].into_iter().chain(promotions(ty, ty)).find(|&ty| op.result(ty).is_some());
        let ty = usable
            .ok_or_else(|| Diagnostic::error(span, format!("`{}` does not apply to {}", op.spelling(), a(ty))))?;
        Ok(Expr::Unary(op, self.convert_operand(operand, ty, span)?))
    }

    fn binary(&mut self, op: BinaryOp, left: &Tree, right: &Tree, span: Span) -> Outcome<Expr> {
        let (x, y) = (self.operand(left)?, self.operand(right)?);
        let (of_x, of_y) = (x.ty(self.routine), y.ty(self.routine));
        if op.result(of_x, of_y).is_some() {
            return Ok(Expr::Binary(op, x, y));
        }
        let truths = matches!(op, BinaryOp::And | BinaryOp::Or).then_some(Type::Logical);
        let Some(ty) = promotions(of_x, of_y).chain(truths).find(|&ty| op.result(ty, ty).is_some()) else {
            let message = format!("`{}` does not apply to {} and {}", op.spelling(), a(of_x), a(of_y));
            return Err(Diagnostic::error(span, message));
        };
        Ok(Expr::Binary(op, self.convert_operand(x, ty, left.span)?, self.convert_operand(y, ty, right.span)?))
    }

    pub(crate) fn convert_operand(&mut self, operand: Operand, ty: Type, span: Span) -> Outcome<Operand> {
        let expr = self.convert(Expr::Copy(operand), ty, span)?;
        Ok(self.held(expr))
    }

    pub(crate) fn convert(&mut self, expr: Expr, to: Type, span: Span) -> Outcome<Expr> {
        let from = self.ty(expr);
        if from.widened() == to.widened() {
            return Ok(expr);
        }
        if promotions(from, to).next().is_none() {
            let error = Diagnostic::error(span, format!("this is {}, where {} is needed", a(from), a(to)));
            return Err(error.help("a name has one type throughout a routine, so use another name for this value"));
        }
        let operand = self.held(expr);
        if let Some(value) = operand.constant().and_then(|value| converted(value, to)) {
            return Ok(Expr::Copy(value.into()));
        }
        Ok(match conversion(to) {
            Some(op) if op.result(from).is_some() => Expr::Unary(op, operand),
            Some(op) => Expr::Unary(op, self.held(Expr::Unary(UnaryOp::ToInt, operand))),
            None => Expr::Binary(BinaryOp::Ne, operand, Value::zero(from).into()),
        })
    }

    /// An operand with the expression's value.
    pub(crate) fn held(&mut self, expr: Expr) -> Operand {
        if let Expr::Copy(operand) = expr {
            return operand;
        }
        let temporary = self.temporary(self.ty(expr));
        self.ahead.push(Instr::assign(temporary, expr));
        temporary.into()
    }

    pub(crate) fn temporary(&mut self, ty: Type) -> VarId {
        self.routine.declare(self.routine.next_temporary(ty))
    }

    pub(crate) fn ty(&self, expr: Expr) -> Type {
        expr.ty(self.routine).expect("operands are converted as an expression is built")
    }
}

/// The numeric types that can stand for both, narrowest first. A truth value counts as 0 or 1.
fn promotions(left: Type, right: Type) -> impl Iterator<Item = Type> {
    const NUMBERS: [Type; 3] = [Type::Integer8, Type::Real, Type::Double];
    let rank = |ty: Type| match NUMBERS.iter().position(|&number| number == ty.widened()) {
        None if ty.is_logical() => 0,
        found => found.unwrap_or(NUMBERS.len()),
    };
    NUMBERS.into_iter().skip(rank(left).max(rank(right)))
}

fn conversion(to: Type) -> Option<UnaryOp> {
    match to {
        Type::Integer | Type::Integer8 => Some(UnaryOp::ToInt),
        Type::Real => Some(UnaryOp::ToReal),
        Type::Double => Some(UnaryOp::ToDouble),
        _ => None,
    }
}

/// A constant as a value of another type.
pub(crate) fn converted(value: Value, to: Type) -> Option<Value> {
    let converted = match conversion(to) {
        _ if value.ty() == to.widened() => Ok(value),
        Some(op) => arith::unary(op, value),
        None if to.is_logical() => arith::binary(BinaryOp::Ne, value, Value::zero(value.ty())),
        None => return None,
    };
    converted.ok().filter(|value| value.is_finite())
}

/// The value of a number, of `char('a')` or of `char(10)`.
pub(crate) fn constant(tree: &Tree) -> Outcome<Option<Value>> {
    Ok(match (&tree.node, &tree.args[..]) {
        (&Node::Int(n), _) => Some(Value::Int(n.try_into().map_err(|_| mistakes::too_large(tree.span))?)),
        (&Node::Const(value), _) => Some(value),
        (Node::Apply(name), [code]) if name.text == "char" => match &code.node {
            Node::Text(text) => text.parse().ok().map(Value::Char),
            &Node::Int(code) => u32::try_from(code).ok().and_then(char::from_u32).map(Value::Char),
            _ => None,
        },
        _ => None,
    })
}

/// A type as a sentence names a value of it.
pub(super) fn a(ty: Type) -> String {
    match ty {
        Type::Integer | Type::Integer8 => "an integer".into(),
        Type::Logical | Type::Logical8 => "a truth value".into(),
        Type::Address { .. } => format!("an {ty}"),
        _ => format!("a {ty}"),
    }
}
