//! The integer arithmetic of a nest, as far as it needs no data.

use do10_ir::nests::Expr;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::inputs::Inputs;

pub(super) struct Values<'a> {
    inputs: &'a Inputs,
    /// The scalars that the nest has assigned. One that came from data has no value.
    assigned: FxHashMap<SmolStr, Option<i64>>,
    /// The inputs that have been read.
    pub used: Inputs,
}

impl<'a> Values<'a> {
    pub(super) fn new(inputs: &'a Inputs) -> Values<'a> {
        Values { inputs, assigned: FxHashMap::default(), used: Inputs::new() }
    }

    pub(super) fn assign(&mut self, name: &SmolStr, value: Option<i64>) {
        self.assigned.insert(name.clone(), value);
    }

    /// An integer, or a condition as 1 or 0.
    pub(super) fn of(&mut self, expr: &Expr) -> Option<i64> {
        match expr {
            Expr::Integer(value) => Some(*value),
            Expr::Name(name) if let Some(&value) = self.assigned.get(name) => value,
            Expr::Name(_) | Expr::Fixed(_) => self.input(expr),
            Expr::Constant(_, value) => self.input(expr).or(Some(*value)),
            Expr::Bracketed(inner) | Expr::Prefix("+", inner) => self.of(inner),
            Expr::Prefix("-", inner) => self.of(inner)?.checked_neg(),
            Expr::Prefix(_, inner) => Some(i64::from(self.of(inner)? == 0)),
            Expr::Infix(sign, sides) => infix(sign, self.of(&sides[0])?, self.of(&sides[1])?),
            Expr::Call(name, args) => call(name, &args.iter().map(|arg| self.of(arg)).collect::<Option<Vec<_>>>()?),
            Expr::Element(..) | Expr::Section(_) => None,
        }
    }

    fn input(&mut self, expr: &Expr) -> Option<i64> {
        let value = *self.inputs.get(expr)?;
        self.used.insert(expr.clone(), value);
        Some(value)
    }
}

fn infix(sign: &str, left: i64, right: i64) -> Option<i64> {
    let truth = match sign {
        "+" => return left.checked_add(right),
        "-" => return left.checked_sub(right),
        "*" => return left.checked_mul(right),
        "/" => return left.checked_div(right),
        "**" => return left.checked_pow(right.try_into().ok()?),
        "==" | ".eqv." => left == right,
        "/=" | ".neqv." => left != right,
        "<" => left < right,
        "<=" => left <= right,
        ">" => left > right,
        ">=" => left >= right,
        ".and." => left != 0 && right != 0,
        ".or." => left != 0 || right != 0,
        _ => return None,
    };
    Some(truth.into())
}

fn call(intrinsic: &str, args: &[i64]) -> Option<i64> {
    match (intrinsic, args) {
        ("min" | "min0", _) => args.iter().copied().min(),
        ("max" | "max0", _) => args.iter().copied().max(),
        ("abs" | "iabs", &[value]) => value.checked_abs(),
        ("int", &[value]) => Some(value),
        ("mod", &[dividend, divisor]) => dividend.checked_rem(divisor),
        ("modulo", &[dividend, divisor]) => dividend.checked_rem(divisor)?.checked_add(divisor)?.checked_rem(divisor),
        ("iand", &[left, right]) => Some(left & right),
        ("ior", &[left, right]) => Some(left | right),
        ("ieor", &[left, right]) => Some(left ^ right),
        _ => None,
    }
}
