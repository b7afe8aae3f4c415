//! Expressions as they are written. Brackets are kept, since Fortran may not regroup across them.

use std::fmt::{self, Display};

use itertools::Itertools;
use smol_str::SmolStr;

use super::Linear;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Expr {
    Integer(i64),
    /// A named INTEGER constant.
    Constant(SmolStr, i64),
    /// Anything else that no statement of a nest can change, such as `0.5d0` or `size(a, 1)`.
    Fixed(SmolStr),
    Name(SmolStr),
    Element(SmolStr, Vec<Expr>),
    /// Of an intrinsic.
    Call(SmolStr, Vec<Expr>),
    /// `first:last:step`, as a subscript.
    Section(Vec<Expr>),
    Bracketed(Box<Expr>),
    /// Each with its sign.
    Prefix(&'static str, Box<Expr>),
    Infix(&'static str, Box<[Expr; 2]>),
}

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Binding {
    Equivalence,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Power,
    Whole,
}

impl Expr {
    pub fn infix(self, sign: &'static str, right: Expr) -> Expr {
        Expr::Infix(sign, Box::new([self, right]))
    }

    pub fn is_name(&self, wanted: &str) -> bool {
        matches!(self, Expr::Name(name) if name == wanted)
    }

    /// The variable that it is, or is an element of, with the subscripts.
    pub fn reference(&self) -> Option<(&SmolStr, &[Expr])> {
        match self {
            Expr::Name(name) => Some((name, &[])),
            Expr::Element(name, subscripts) => Some((name, subscripts)),
            _ => None,
        }
    }

    pub fn operands(&self) -> &[Expr] {
        match self {
            Expr::Integer(_) | Expr::Constant(..) | Expr::Fixed(_) | Expr::Name(_) => &[],
            Expr::Element(_, list) | Expr::Call(_, list) | Expr::Section(list) => list,
            Expr::Bracketed(inner) | Expr::Prefix(_, inner) => std::slice::from_ref(inner),
            Expr::Infix(_, sides) => &sides[..],
        }
    }

    /// Whether it or any part of it is wanted.
    pub fn has(&self, is_wanted: &impl Fn(&Expr) -> bool) -> bool {
        is_wanted(self) || self.operands().iter().any(|operand| operand.has(is_wanted))
    }

    pub fn mentions(&self, variable: &str) -> bool {
        self.has(&|part| part.reference().is_some_and(|(name, _)| name == variable))
    }

    /// The variables and elements that it reads, in the order in which it does.
    pub fn references(&self) -> Vec<&Expr> {
        let mut found: Vec<&Expr> = self.operands().iter().flat_map(Expr::references).collect();
        found.extend(self.reference().map(|_| self));
        found
    }

    /// With an expression in the place of each for which there is one. A subscript that changes is tidied.
    pub fn replaced(&self, substitute: &impl Fn(&Expr) -> Option<Expr>) -> Expr {
        if let Some(new) = substitute(self) {
            return new;
        }
        let each = |list: &[Expr]| list.iter().map(|it| it.replaced(substitute)).collect_vec();
        match self {
            Expr::Element(name, old) => {
                let tidy = |(new, old): (Expr, &Expr)| if new == *old { new } else { new.tidied() };
                Expr::Element(name.clone(), each(old).into_iter().zip(old).map(tidy).collect())
            }
            Expr::Call(name, args) => Expr::Call(name.clone(), each(args)),
            Expr::Section(parts) => Expr::Section(each(parts)),
            Expr::Bracketed(inner) => Expr::Bracketed(inner.replaced(substitute).into()),
            Expr::Prefix(sign, inner) => Expr::Prefix(sign, inner.replaced(substitute).into()),
            Expr::Infix(sign, sides) => sides[0].replaced(substitute).infix(sign, sides[1].replaced(substitute)),
            _ => self.clone(),
        }
    }

    /// An integer with its like terms gathered.
    pub fn tidied(&self) -> Expr {
        match self {
            Expr::Section(parts) => Expr::Section(parts.iter().map(Expr::tidied).collect()),
            Expr::Call(name, args) if name == "min" || name == "max" => {
                Expr::Call(name.clone(), args.iter().map(Expr::tidied).collect())
            }
            _ => Linear::of(self).expr(),
        }
    }

    /// Its value, if it is an integer that constants decide.
    pub fn integer(&self) -> Option<i64> {
        Linear::of(self).value()
    }

    fn binding(&self) -> Binding {
        match self {
            Expr::Integer(..0) | Expr::Prefix("-" | "+", _) | Expr::Infix("+" | "-", _) => Binding::Sum,
            Expr::Prefix(..) => Binding::Not,
            Expr::Infix("*" | "/", _) => Binding::Product,
            Expr::Infix("**", _) => Binding::Power,
            Expr::Infix(".and.", _) => Binding::And,
            Expr::Infix(".or.", _) => Binding::Or,
            Expr::Infix(".eqv." | ".neqv.", _) => Binding::Equivalence,
            Expr::Infix(..) => Binding::Comparison,
            _ => Binding::Whole,
        }
    }

    fn bracketed_if(&self, is_loose: bool) -> impl Display {
        fmt::from_fn(move |f| if is_loose { write!(f, "({self})") } else { self.fmt(f) })
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let own = self.binding();
        match self {
            Expr::Integer(n) if i32::try_from(n.unsigned_abs()).is_err() => write!(f, "{n}_8"),
            Expr::Integer(n) => write!(f, "{n}"),
            Expr::Constant(text, _) | Expr::Fixed(text) | Expr::Name(text) => f.write_str(text),
            Expr::Element(name, list) | Expr::Call(name, list) => write!(f, "{name}({})", list.iter().format(", ")),
            Expr::Section(parts) => write!(f, "{}", parts.iter().format(":")),
            Expr::Bracketed(inner) => write!(f, "({inner})"),
            Expr::Prefix(sign, inner) => {
                let gap = if own == Binding::Not { " " } else { "" };
                write!(f, "{sign}{gap}{}", inner.bracketed_if(inner.binding() <= own))
            }
            Expr::Infix(sign, sides) => {
                let ([left, right], gap) = (&**sides, if own >= Binding::Product { "" } else { " " });
                // Only `**` groups to the right.
                let left = left.bracketed_if(left.binding() < own || left.binding() == own && own == Binding::Power);
                let right =
                    right.bracketed_if(right.binding() < own || right.binding() == own && own != Binding::Power);
                write!(f, "{left}{gap}{sign}{gap}{right}")
            }
        }
    }
}
