//! What `do10_ir::arith` computes, said in SMT-LIB. Each operation gives its value, and when it fails.

use do10_ir::{BinaryOp, Type, UnaryOp, Value, arith};

use super::Unproved;
use super::terms::{BOOL, FALSE, INT, Sort, TRUE, Term, Terms, int};

impl Terms {
    pub(crate) fn unary(&mut self, op: UnaryOp, a: Term, result: Type) -> Result<(Term, Term), Unproved> {
        use UnaryOp::*;
        let (sort, is_real) = (Sort::Of(result), matches!(a.sort(), Sort::Of(ty) if ty.is_real()));
        let round = |mode| format!("(fp.roundToIntegral {mode} {a})");
        let text = match (op, a) {
            (ToChar, _) => return Err(Unproved::Unmodelled("`cvttochar`")),
            (_, Term::Const(value)) => return Ok(folded(arith::unary(op, value), result)),
            (Not, _) => return Ok((self.not(a), FALSE)),
            (ToReal | ToDouble | ToInt, _) if a.sort() == sort => return Ok((a, FALSE)),
            (Neg, _) => format!("({} {a})", if is_real { "fp.neg" } else { "bvneg" }),
            (Abs, _) if is_real => format!("(fp.abs {a})"),
            (Abs, _) => absolute(a),
            (Aint, _) => round("RTZ"),
            (Anint, _) => round("RNA"),
            (ToInt, _) if a.sort() == BOOL => format!("(ite {a} {} {})", int(1), int(0)),
            (ToInt, _) if !is_real => a.to_string(),
            (ToInt | Nint | Floor | Ceiling, _) => {
                let mode = match op {
                    Nint => "RNA",
                    Floor => "RTN",
                    Ceiling => "RTP",
                    _ => "RTZ",
                };
                let [low, high] = [-1.0, 1.0].map(|sign| Term::Const(Value::Double(sign * 2_f64.powi(63))));
                let wide = format!("((_ to_fp 11 53) RNE {a})");
                let fails = self.node(BOOL, format!("(not (and (fp.leq {low} {wide}) (fp.lt {wide} {high})))"));
                return Ok((self.call(op.spelling(), &[a], INT, Some(format!("((_ fp.to_sbv 64) {mode} x)"))), fails));
            }
            _ => {
                let meaning = match op {
                    ToReal => Some("((_ to_fp 8 24) RNE x)"),
                    ToDouble => Some("((_ to_fp 11 53) RNE x)"),
                    Sqrt => Some("(fp.sqrt RNE x)"),
                    _ => None,
                };
                return Ok((self.call(op.spelling(), &[a], sort, meaning.map(String::from)), FALSE));
            }
        };
        Ok((self.node(sort, text), FALSE))
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, a: Term, b: Term) -> (Term, Term) {
        let Sort::Of(ty) = a.sort() else { unreachable!("operands are scalars") };
        if let (Term::Const(x), Term::Const(y)) = (a, b) {
            return folded(arith::binary(op, x, y), ty);
        }
        // One order for the operands, so that `a + b` and `b + a` are the same term.
        let rank = |term| if let Term::Node(n, _) = term { n } else { u32::MAX };
        let (op, a, b) = op.mirrored().filter(|_| rank(a) > rank(b)).map_or((op, a, b), |mirrored| (mirrored, b, a));
        match op {
            BinaryOp::And => (self.and(a, b), FALSE),
            BinaryOp::Or => (self.any([a, b]), FALSE),
            _ if ty.is_real() => (self.real(op, a, b), FALSE),
            _ => self.integer(op, a, b),
        }
    }

    /// For operations that cannot fail.
    pub(crate) fn compute(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        self.binary(op, a, b).0
    }

    fn integer(&mut self, op: BinaryOp, a: Term, b: Term) -> (Term, Term) {
        use BinaryOp::*;
        let name = match op {
            Add | Sub if b == int(0) => return (a, FALSE),
            Mul | Div if b == int(1) => return (a, FALSE),
            Pow => return self.power(a, b),
            Min | Max => {
                let keeps = self.compute(if op == Min { Le } else { Ge }, a, b);
                return (self.ite(keeps, a, b), FALSE);
            }
            Sign => {
                return (self.node(INT, format!("(ite (bvslt {b} {}) (bvneg {1}) {1})", int(0), absolute(a))), FALSE);
            }
            Shl | Shr => {
                let name = if op == Shl { "bvshl" } else { "bvashr" };
                return (self.node(INT, format!("({name} {a} (bvand {b} {}))", int(63))), FALSE);
            }
            Add => "bvadd",
            Sub => "bvsub",
            Mul => "bvmul",
            Div => "bvsdiv",
            Mod => "bvsrem",
            Modulo => "bvsmod",
            BitAnd => "bvand",
            BitOr => "bvor",
            BitXor => "bvxor",
            Eq => "=",
            Ne => "distinct",
            Lt => "bvslt",
            Le => "bvsle",
            Gt => "bvsgt",
            Ge => "bvsge",
            And | Or | Atan2 | Hypot | NextAfter | Scalb => unreachable!("these do not apply to integers"),
        };
        let divides = matches!(op, Div | Mod | Modulo);
        let fails = if divides { self.compute(Eq, b, int(0)) } else { FALSE };
        if divides || op == Mul && matches!(b, Term::Node(..)) {
            return (self.call(name, &[a, b], INT, Some(format!("({name} x y)"))), fails);
        }
        (self.node(if op.is_comparison() { BOOL } else { INT }, format!("({name} {a} {b})")), fails)
    }

    fn power(&mut self, base: Term, exponent: Term) -> (Term, Term) {
        if let Term::Const(Value::Int(n @ 0..=8)) = exponent {
            return ((0..n).fold(int(1), |product, _| self.compute(BinaryOp::Mul, product, base)), FALSE);
        }
        let [zero, negative] =
            [(BinaryOp::Eq, base), (BinaryOp::Lt, exponent)].map(|(op, a)| self.compute(op, a, int(0)));
        (self.call("**", &[base, exponent], INT, None), self.and(zero, negative))
    }

    fn real(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        use BinaryOp::*;
        let text = match op {
            Pow if b == int(2) => return self.real(Mul, a, a),
            Eq => format!("(fp.eq {a} {b})"),
            Ne => format!("(not (fp.eq {a} {b}))"),
            Lt => format!("(fp.lt {a} {b})"),
            Le => format!("(fp.leq {a} {b})"),
            Gt => format!("(fp.gt {a} {b})"),
            Ge => format!("(fp.geq {a} {b})"),
            Min => format!("(ite (or (fp.lt {b} {a}) (fp.isNaN {a})) {b} {a})"),
            Max => format!("(ite (or (fp.gt {b} {a}) (fp.isNaN {a})) {b} {a})"),
            _ => {
                let name =
                    [(Add, "add"), (Sub, "sub"), (Mul, "mul"), (Div, "div")].into_iter().find(|known| known.0 == op);
                return self.call(
                    op.spelling(),
                    &[a, b],
                    a.sort(),
                    name.map(|(_, name)| format!("(fp.{name} RNE x y)")),
                );
            }
        };
        self.node(if op.is_comparison() { BOOL } else { a.sort() }, text)
    }
}

fn absolute(a: Term) -> String {
    format!("(ite (bvslt {a} {}) (bvneg {a}) {a})", int(0))
}

fn folded(result: Result<Value, arith::Fault>, ty: Type) -> (Term, Term) {
    match result {
        // All NaNs are one value to the solver.
        Ok(Value::Real(x)) if x.is_nan() => (Term::Const(Value::Real(f32::NAN)), FALSE),
        Ok(Value::Double(x)) if x.is_nan() => (Term::Const(Value::Double(f64::NAN)), FALSE),
        Ok(value) => (Term::Const(value), FALSE),
        Err(_) => (Term::zero(ty), TRUE),
    }
}
