//! An integer as a constant plus multiples of other things, which is how subscripts and bounds are reasoned about.

use std::ops::{Add, Sub};

use super::Expr;

/// Past this, a number is kept as a term of its own, so that no sum overflows.
const LARGEST: i64 = 1 << 31;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    pub constant: i64,
    /// Names, and whatever is not linear in them, such as `n*n` or `k(i)`. No coefficient is zero.
    pub terms: Vec<(Expr, i64)>,
}

impl Linear {
    pub fn of(expr: &Expr) -> Linear {
        let sum = match expr {
            Expr::Integer(n) => Some(Linear::from(*n)),
            Expr::Bracketed(inner) | Expr::Prefix("+", inner) => Some(Linear::of(inner)),
            Expr::Prefix("-", inner) => Some(Linear::of(inner).times(-1)),
            Expr::Infix(sign @ ("+" | "-" | "*" | "/"), sides) => {
                let [left, right] = sides.each_ref().map(Linear::of);
                match (*sign, left.value(), right.value()) {
                    ("+", ..) => Some(left + right),
                    ("-", ..) => Some(left - right),
                    ("*", _, Some(factor)) => Some(left.times(factor)),
                    ("*", Some(factor), _) => Some(right.times(factor)),
                    ("/", Some(dividend), Some(divisor)) => dividend.checked_div(divisor).map(Linear::from),
                    _ => None,
                }
            }
            Expr::Call(name, args) => folded(name, args).map(Linear::from),
            _ => None,
        };
        let is_small = |sum: &Linear| {
            let mut numbers = sum.terms.iter().map(|&(_, count)| count).chain([sum.constant]);
            numbers.all(|n| (-LARGEST..=LARGEST).contains(&n))
        };
        sum.filter(is_small).unwrap_or_else(|| Linear { constant: 0, terms: vec![(expr.clone(), 1)] })
    }

    pub fn name(name: &str) -> Linear {
        Linear::of(&Expr::Name(name.into()))
    }

    pub fn times(mut self, factor: i64) -> Linear {
        self.constant = self.constant.saturating_mul(factor);
        self.terms.iter_mut().for_each(|(_, count)| *count = count.saturating_mul(factor));
        self.terms.retain(|&(_, count)| count != 0);
        self
    }

    /// With named constants replaced by their values.
    pub fn resolved(mut self) -> Linear {
        self.terms.retain(|(term, count)| match term {
            Expr::Constant(_, n) if n.abs() <= LARGEST => {
                self.constant = self.constant.saturating_add(n.saturating_mul(*count));
                false
            }
            _ => true,
        });
        self
    }

    pub fn value(&self) -> Option<i64> {
        let is_known = self.terms.iter().all(|(term, _)| matches!(term, Expr::Constant(_, n) if n.abs() <= LARGEST));
        is_known.then(|| self.clone().resolved().constant)
    }

    pub fn coefficient(&self, name: &str) -> i64 {
        self.terms.iter().find(|(term, _)| term.is_name(name)).map_or(0, |&(_, count)| count)
    }

    /// Whether it is affine in a variable: no term but the variable itself mentions it.
    pub fn is_affine_in(&self, name: &str) -> bool {
        self.terms.iter().all(|(term, _)| term.is_name(name) || !term.mentions(name))
    }

    /// With another value in the place of a variable.
    pub fn at(&self, name: &str, value: &Linear) -> Linear {
        self.clone() + (value.clone() - Linear::name(name)).times(self.coefficient(name))
    }

    /// What is added comes first, as in `n - i + 1` or `5 - i`.
    pub fn expr(&self) -> Expr {
        let mut parts: Vec<(Expr, bool)> = Vec::new();
        for (term, count) in &self.terms {
            let size =
                if count.abs() == 1 { term.clone() } else { Expr::Integer(count.abs()).infix("*", term.clone()) };
            parts.push((size, *count < 0));
        }
        parts.sort_by_key(|&(_, is_negative)| is_negative);
        if self.constant != 0 {
            let leads = self.constant > 0 && parts.first().is_some_and(|&(_, is_negative)| is_negative);
            parts.insert(if leads { 0 } else { parts.len() }, (Expr::Integer(self.constant.abs()), self.constant < 0));
        }
        let mut parts = parts.into_iter();
        let first = match parts.next() {
            None => Expr::Integer(0),
            Some((Expr::Integer(n), true)) => Expr::Integer(-n),
            Some((first, true)) => Expr::Prefix("-", first.into()),
            Some((first, false)) => first,
        };
        parts.fold(first, |sum, (part, is_negative)| sum.infix(if is_negative { "-" } else { "+" }, part))
    }
}

fn folded(intrinsic: &str, args: &[Expr]) -> Option<i64> {
    let literal = |arg: &Expr| Some(Linear::of(arg)).filter(|it| it.terms.is_empty()).map(|it| it.constant);
    let values: Vec<i64> = args.iter().map(literal).collect::<Option<_>>()?;
    match (intrinsic, &values[..]) {
        ("min", _) => values.iter().copied().min(),
        ("max", _) => values.iter().copied().max(),
        ("mod", &[dividend, divisor]) => dividend.checked_rem(divisor),
        _ => None,
    }
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Linear {
        Linear { constant, terms: Vec::new() }
    }
}

impl<T: Into<Linear>> Add<T> for Linear {
    type Output = Linear;

    fn add(mut self, other: T) -> Linear {
        let other = other.into();
        self.constant = self.constant.saturating_add(other.constant);
        for (term, count) in other.terms {
            match self.terms.iter_mut().find(|(known, _)| *known == term) {
                Some((_, known)) => *known = known.saturating_add(count),
                None => self.terms.push((term, count)),
            }
        }
        self.terms.retain(|&(_, count)| count != 0);
        self
    }
}

impl<T: Into<Linear>> Sub<T> for Linear {
    type Output = Linear;

    fn sub(self, other: T) -> Linear {
        self + other.into().times(-1)
    }
}
