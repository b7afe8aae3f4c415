//! Formulas in SMT-LIB. Equal terms are one term and constants are folded, which settles much without a solver.

use std::fmt::{self, Display, Write};

use do10_ir::{Type, Value};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Const(Value),
    Node(u32, Sort),
}

pub(crate) const TRUE: Term = Term::Const(Value::Logical(true));
pub(crate) const FALSE: Term = Term::Const(Value::Logical(false));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    /// Integers and characters are 64 bits, but `Of(Integer)` is 32, as an input is.
    Of(Type),
    /// From offsets.
    Array(Type),
}

pub(crate) const INT: Sort = Sort::Of(Type::Integer8);
pub(crate) const BOOL: Sort = Sort::Of(Type::Logical);

/// A value of the input that a formula depends on, and which an example must therefore give.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Unknown {
    Scalar(u32),
    /// By slot and offset.
    Element(u32, Term),
    Read(Term),
}

#[derive(Default)]
pub(crate) struct Terms {
    /// Each function's name and signature, and its meaning if it has one.
    functions: Vec<(String, Vec<Sort>, Sort, Option<String>)>,
    names: FxHashSet<String>,
    definitions: String,
    nodes: FxHashMap<String, Term>,
    pub unknowns: Vec<(Unknown, Term)>,
    /// Numbers that stand for the texts and formats that are printed.
    tokens: FxHashMap<String, i64>,
}

impl Terms {
    /// Declares everything. Unless `exact`, the costly operations are functions about which nothing is known.
    pub(crate) fn script(&self, exact: bool) -> String {
        let mut script = String::new();
        for (name, params, sort, meaning) in &self.functions {
            let named = params.iter().zip(["x", "y"]).map(|(sort, name)| format!("({name} {sort})")).format(" ");
            script += &match meaning.as_ref().filter(|_| exact) {
                Some(meaning) => format!("(define-fun {name} ({named}) {sort} {meaning})\n"),
                None => format!("(declare-fun {name} ({}) {sort})\n", params.iter().format(" ")),
            };
        }
        script + &self.definitions
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn node(&mut self, sort: Sort, text: String) -> Term {
        let term = Term::Node(self.nodes.len() as u32, sort);
        *self.nodes.entry(text).or_insert_with_key(|text| {
            let _ = writeln!(self.definitions, "(define-fun {term} () {sort} {text})");
            term
        })
    }

    /// Applies a function of our own. Its meaning, if it has one, calls the arguments `x` and `y`.
    pub(crate) fn call(&mut self, name: &str, args: &[Term], sort: Sort, meaning: Option<String>) -> Term {
        let name = format!("|{name} {} {sort}|", args.iter().map(|arg| arg.sort()).format(" "));
        if self.names.insert(name.clone()) {
            self.functions.push((name.clone(), args.iter().map(|arg| arg.sort()).collect(), sort, meaning));
        }
        self.node(sort, if args.is_empty() { name } else { format!("({name} {})", args.iter().format(" ")) })
    }

    /// Rules out every input for which this is false.
    pub(crate) fn assume(&mut self, fact: Term) {
        let _ = writeln!(self.definitions, "(assert {fact})");
    }

    /// An array that has this value everywhere.
    pub(crate) fn filled(&mut self, value: Term) -> Term {
        let Sort::Of(ty) = value.sort() else { unreachable!("elements are scalars") };
        self.node(Sort::Array(ty), format!("((as const {}) {value})", Sort::Array(ty)))
    }

    pub(crate) fn token(&mut self, text: String) -> Term {
        let next = self.tokens.len() as i64;
        int(*self.tokens.entry(text).or_insert(next))
    }

    /// From the sort that a type has as an input to the sort that it has in a variable.
    pub(crate) fn widened(&mut self, term: Term) -> Term {
        if term.sort() == Sort::Of(Type::Integer) {
            self.node(INT, format!("((_ sign_extend 32) {term})"))
        } else {
            term
        }
    }

    pub(crate) fn not(&mut self, a: Term) -> Term {
        match a {
            Term::Const(value) => Term::Const(Value::Logical(value.bits() == 0)),
            _ => self.node(BOOL, format!("(not {a})")),
        }
    }

    pub(super) fn and(&mut self, a: Term, b: Term) -> Term {
        self.ite(a, b, FALSE)
    }

    pub(crate) fn any(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(FALSE, |so_far, term| self.ite(so_far, TRUE, term))
    }

    pub(crate) fn ite(&mut self, test: Term, a: Term, b: Term) -> Term {
        let known = |term| if let Term::Const(Value::Logical(truth)) = term { Some(truth) } else { None };
        match [test, a, b].map(known) {
            [Some(true), ..] => a,
            [Some(false), ..] => b,
            _ if a == b => a,
            [_, Some(true), Some(false)] => test,
            [_, Some(true), _] => self.node(BOOL, format!("(or {test} {b})")),
            [_, _, Some(false)] => self.node(BOOL, format!("(and {test} {a})")),
            _ => self.node(a.sort(), format!("(ite {test} {a} {b})")),
        }
    }

    /// By identity, so a NaN does not differ from itself and the two zeros do.
    pub(crate) fn differ(&mut self, a: Term, b: Term) -> Term {
        match (a, b) {
            _ if a == b => FALSE,
            (Term::Const(_), Term::Const(_)) => TRUE,
            _ => self.node(BOOL, format!("(distinct {a} {b})")),
        }
    }
}

pub(crate) fn int(n: i64) -> Term {
    Term::Const(Value::Int(n))
}

impl Term {
    pub(crate) fn zero(ty: Type) -> Term {
        Term::Const(Value::zero(ty))
    }

    pub(crate) fn sort(self) -> Sort {
        match self {
            Term::Const(value) => Sort::Of(value.ty()),
            Term::Node(_, sort) => sort,
        }
    }
}

impl Sort {
    /// The sort of an input of this type.
    pub(crate) fn stored(ty: Type) -> Sort {
        Sort::Of(if ty == Type::Integer { ty } else { ty.widened() })
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Term::Node(n, _) => write!(f, "t{n}"),
            Term::Const(Value::Logical(truth)) => truth.fmt(f),
            Term::Const(Value::Real(x)) => write!(f, "((_ to_fp 8 24) #x{:08x})", x.to_bits()),
            Term::Const(Value::Double(x)) => write!(f, "((_ to_fp 11 53) #x{:016x})", x.to_bits()),
            Term::Const(value) => write!(f, "#x{:016x}", value.bits()),
        }
    }
}

impl Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match *self {
            Sort::Array(ty) => return write!(f, "(Array {INT} {})", Sort::Of(ty)),
            Sort::Of(Type::Integer) => "(_ BitVec 32)",
            Sort::Of(Type::Real) => "Float32",
            Sort::Of(Type::Double) => "Float64",
            Sort::Of(Type::Logical | Type::Logical8) => "Bool",
            Sort::Of(_) => "(_ BitVec 64)",
        })
    }
}
