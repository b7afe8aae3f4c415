//! Rewrites what the machine has no instructions for, so that every tree can be covered with tiles.
//!
//! ```text
//!                                 t1 = a
//! x = max(a, b)        =>         if b <= a goto L
//!                                 t1 = b
//!                              L: x = t1
//! ```

use do10_ir::{
    BinaryOp, Branch, Case, Editor, Expr, Instr, Label, Operand, Position, StepEditor, StmtId, Switch, Test, Type,
    UnaryOp, Value, VarId, arith, because,
};

use crate::pass::{Context, Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "legalise",
    title: "Legalisation",
    idea: "A switch, a power, MIN, MAX or MODULO becomes the tests and arithmetic that the machine has.",
    is_local: true,
    needs: Needs::NoPhis,
    run,
    ..Pass::PLAIN
};

/// Up to this many cases are tried in turn, and more are searched by halves.
const MOST_IN_TURN: usize = 3;

fn run(edit: &mut Editor, _: &Context) {
    for id in edit.stmts().collect::<Vec<_>>() {
        match edit[id].instr.clone() {
            Instr::Switch(switch) => {
                let mut step = edit.step(because!("switch", "the machine branches only two ways at a time"));
                Writer { step: &mut step, id }.switch(&switch);
            }
            Instr::Assign { dest, value: value @ Expr::Binary(op, a, b) } if is_illegal(edit, id, op, a, b) => {
                let mut step = match op {
                    BinaryOp::Min | BinaryOp::Max if a.ty(edit).is_real() => edit.step(because!(
                        "signed-zero",
                        "of 0 and -0, {value} gives whichever comes first, and the machine's instruction may not",
                        value
                    )),
                    _ => edit.step(because!(
                        "no-instruction",
                        "the machine has no instruction for the operator of {value}",
                        value
                    )),
                };
                let mut writer = Writer { step: &mut step, id };
                let result = writer.step.temporary_for(value);
                match op {
                    BinaryOp::Pow => writer.power(result, a, b),
                    BinaryOp::Modulo => writer.modulo(result, a, b),
                    _ => writer.extreme(result, op, a, b),
                }
                step.replace(id, Instr::copy(dest, result));
            }
            _ => {}
        }
    }
}

fn is_illegal(edit: &Editor, id: StmtId, op: BinaryOp, a: Operand, b: Operand) -> bool {
    match op {
        BinaryOp::Modulo => true,
        BinaryOp::Pow => b.ty(edit).is_integer(),
        // `fmin` and `fmax` differ from MIN and MAX only in which they choose of 0 and -0.
        BinaryOp::Min | BinaryOp::Max if a.ty(edit).is_real() => {
            let is_not_zero = |it: Operand| {
                it.constant().is_some_and(|it| arith::unary(UnaryOp::Abs, it).is_ok_and(|it| it.bits() != 0))
            };
            // `extreme` leaves one under this test, which must not be rewritten again.
            let guard = Test::Compare(keeps_first(op), b, a);
            let above = edit.above(Position::Before(id)).next().map(|above| &edit[above].instr);
            let is_guarded = matches!(above, Some(Instr::Branch(branch)) if branch.when && branch.test == guard)
                && !edit.is_labelled(id);
            !is_not_zero(a) && !is_not_zero(b) && !is_guarded
        }
        BinaryOp::Min | BinaryOp::Max => true,
        _ => false,
    }
}

/// How the second operand compares with the first, when the first is the result.
fn keeps_first(op: BinaryOp) -> BinaryOp {
    if op == BinaryOp::Max { BinaryOp::Le } else { BinaryOp::Ge }
}

/// Writes statements just above one.
struct Writer<'s, 'e, 'a> {
    step: &'s mut StepEditor<'e, 'a>,
    id: StmtId,
}

impl Writer<'_, '_, '_> {
    fn switch(&mut self, switch: &Switch) {
        let mut cases = switch.cases.clone();
        cases.sort_by_key(|case| case.low);
        self.search(switch.value, &cases, switch.default);
        self.step.replace(self.id, Instr::Goto(switch.default));
    }

    /// Falls through if no case holds.
    fn search(&mut self, value: Operand, cases: &[Case], default: Label) {
        if cases.len() > MOST_IN_TURN {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            let to_upper = self.skip_if(BinaryOp::Ge, value, upper[0].low.into());
            self.search(value, lower, default);
            self.write(Instr::Goto(default));
            self.place(to_upper);
            return self.search(value, upper, default);
        }
        for &Case { low, high, target } in cases {
            if low == high {
                self.branch(BinaryOp::Eq, value, low.into(), target);
                continue;
            }
            if low > i64::MIN {
                self.branch(BinaryOp::Lt, value, low.into(), default);
            }
            self.branch(BinaryOp::Le, value, high.into(), target);
        }
    }

    fn extreme(&mut self, result: VarId, op: BinaryOp, a: Operand, b: Operand) {
        self.assign(result, Expr::Copy(a));
        let done = self.skip_if(keeps_first(op), b, a);
        // Reals also get here if one is a NaN, which the instruction passes over as it should.
        self.assign(result, if a.ty(self.step).is_real() { Expr::Binary(op, a, b) } else { Expr::Copy(b) });
        self.place(done);
    }

    /// The remainder, moved to the divisor's side of zero.
    fn modulo(&mut self, result: VarId, a: Operand, b: Operand) {
        let (ty, rest) = (self.step[result].ty, result.into());
        let zero = Value::zero(ty).into();
        self.assign(result, Expr::Binary(BinaryOp::Mod, a, b));
        let is_zero = self.skip_if(BinaryOp::Eq, rest, zero);
        let [rest_is_negative, b_is_negative] = [rest, b].map(|it| self.computed(Expr::Binary(BinaryOp::Lt, it, zero)));
        let done = self.skip_if(BinaryOp::Eq, rest_is_negative, b_is_negative);
        self.assign(result, Expr::Binary(BinaryOp::Add, rest, b));
        if ty.is_real() {
            self.write(Instr::Goto(done));
            self.place(is_zero);
            self.assign(result, Expr::Binary(BinaryOp::Sign, rest, b));
        } else {
            self.place(is_zero);
        }
        self.place(done);
    }

    /// Repeated squaring, in the order that decides the last digit.
    fn power(&mut self, result: VarId, a: Operand, n: Operand) {
        let ty = self.step[result].ty;
        let base = self.step.temporary(ty);
        self.assign(base, Expr::Copy(a));
        // For an integer this is 0, 1 or -1, so it is exact to take it first.
        if ty.is_integer() {
            self.invert_if_negative(base, n);
        }
        match n.int() {
            Some(n) => self.known_power(result, base, n.unsigned_abs()),
            None => self.unknown_power(result, base, n),
        }
        if ty.is_real() {
            self.invert_if_negative(result, n);
        }
    }

    fn known_power(&mut self, result: VarId, base: VarId, mut n: u64) {
        let mut is_first = true;
        while n > 0 {
            if n % 2 == 1 {
                self.assign(result, if is_first { Expr::Copy(base.into()) } else { product(result, base) });
                is_first = false;
            }
            n /= 2;
            if n > 0 {
                self.assign(base, product(base, base));
            }
        }
        if is_first {
            self.assign(result, Expr::Copy(one(self.step[result].ty)));
        }
    }

    fn unknown_power(&mut self, result: VarId, base: VarId, n: Operand) {
        let left = self.step.temporary(Type::Integer8);
        self.assign(left, Expr::Copy(n));
        self.assign(result, Expr::Copy(one(self.step[result].ty)));
        let top = self.step.label_at(Position::Before(self.id));
        let bit = self.computed(Expr::Binary(BinaryOp::BitAnd, left.into(), 1.into()));
        let is_even = self.skip_if(BinaryOp::Eq, bit, 0.into());
        self.assign(result, product(result, base));
        self.place(is_even);
        self.assign(base, product(base, base));
        self.assign(left, Expr::Binary(BinaryOp::Div, left.into(), 2.into()));
        self.branch(BinaryOp::Ne, left.into(), 0.into(), top);
    }

    fn invert_if_negative(&mut self, var: VarId, n: Operand) {
        let inverse = Expr::Binary(BinaryOp::Div, one(self.step[var].ty), var.into());
        match n.int() {
            Some(0..) => {}
            Some(_) => self.assign(var, inverse),
            None => {
                let done = self.skip_if(BinaryOp::Ge, n, 0.into());
                self.assign(var, inverse);
                self.place(done);
            }
        }
    }

    fn write(&mut self, instr: Instr) {
        self.step.insert(Position::Before(self.id), instr);
    }

    fn assign(&mut self, dest: VarId, value: Expr) {
        self.write(Instr::assign(dest, value));
    }

    fn computed(&mut self, value: Expr) -> Operand {
        crate::rewrite::computed(self.step, Position::Before(self.id), value)
    }

    fn branch(&mut self, op: BinaryOp, a: Operand, b: Operand, target: Label) {
        self.write(Instr::Branch(Branch::new(Test::Compare(op, a, b), target)));
    }

    /// Branches to a label that is yet to be placed.
    fn skip_if(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Label {
        let label = self.step.new_label();
        self.branch(op, a, b, label);
        label
    }

    fn place(&mut self, label: Label) {
        self.step.place_label(label, Position::Before(self.id));
    }
}

fn product(a: VarId, b: VarId) -> Expr {
    Expr::Binary(BinaryOp::Mul, a.into(), b.into())
}

fn one(ty: Type) -> Operand {
    match ty {
        Type::Real => Value::Real(1.0).into(),
        Type::Double => Value::Double(1.0).into(),
        _ => 1.into(),
    }
}
