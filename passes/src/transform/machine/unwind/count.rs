//! Counting a loop's trips before it starts. Only the low bits of their number are wanted, so nothing is divided, and
//! it does not matter if the arithmetic wraps.

use do10_ir::machine::{Instruction, Op, Reg, fits_immediate};
use do10_ir::{Label, StmtId};

use super::body::Body;
use super::copier::Copier;

/// A loop that adds `stride` to `counter` on every trip, and then compares it with `bound`.
pub(super) struct Count {
    pub(super) step: StmtId,
    counter: Reg,
    bound: Reg,
    stride: i64,
    ends: Ends,
}

/// The loop ends on the counter meeting its bound (`!=`), reaching it (`<`) or passing it (`<=`).
#[derive(Clone, Copy, PartialEq)]
enum Ends {
    Meeting,
    Reaching,
    Passing,
}

/// A register that has the low bits of the number of trips, shifted left.
pub(super) struct Trips {
    reg: Reg,
    shift: u32,
}

impl Count {
    pub(super) fn new(body: &Body) -> Option<Count> {
        let Instruction { op, rs1, rs2, .. } = body.closing;
        let is_mirrored = body.assignments(rs1).is_empty();
        let (counter, bound) = if is_mirrored { (rs2, rs1) } else { (rs1, rs2) };
        let [nth] = body.assignments(counter)[..] else { return None };
        let (line, step) = (&body.lines[nth], &body.lines[nth].instruction);
        let is_step = step.op == Op::Addi && step.rs1 == counter && step.imm != 0 && step.symbol.is_none();
        if !is_step || !line.is_on_every_trip || !body.assignments(bound).is_empty() {
            return None;
        }

        // Copies that must still step the counter save only a test, which an early exit seldom lets repay the counting.
        if body.may_leave_early() && body.needs_on_every_trip(counter) {
            return None;
        }

        let left_gains = (step.imm > 0) != is_mirrored;
        let ends = match (op, left_gains) {
            (Op::Bne | Op::Bnez, _) => Ends::Meeting,
            (Op::Blt | Op::Bltz, true) | (Op::Bgt | Op::Bgtz, false) => Ends::Reaching,
            (Op::Ble | Op::Blez, true) | (Op::Bge | Op::Bgez, false) => Ends::Passing,
            _ => return None,
        };
        // Rounding down to a multiple of any other stride would take a division.
        let can_count = ends == Ends::Meeting || step.imm.unsigned_abs().is_power_of_two() && step.imm != -2048;
        can_count.then_some(Count { step: body.stmts[nth], counter, bound, stride: step.imm, ends })
    }

    /// Writes the code that counts. If the counter may start beyond its bound, a lone trip goes to `single_trip`.
    pub(super) fn put(&self, copier: &mut Copier, factor: usize, single_trip: Label) -> Trips {
        let size = self.stride.abs();
        let mut span = self.put_distance(copier);
        if self.ends != Ends::Meeting {
            self.put_guard(copier, single_trip);
            let rounding = if self.ends == Ends::Passing { size } else { size - 1 };
            if rounding > 0 {
                span = copier.put_immediate(Op::Addi, span, rounding);
            }
        }

        // The span is trips × odd × 2^shift. Modulo a power of two, a multiplication undoes the odd factor.
        let (shift, factor) = (size.trailing_zeros(), factor as i64);
        let odd = size >> shift;
        let inverse = (1..factor).find(|n| n * odd % factor == 1).expect("an odd number has an inverse");
        if inverse > 1 {
            let inverse = copier.put_immediate(Op::Li, Reg::ZERO, inverse);
            span = copier.put_binary(Op::Mul, span, inverse);
        }
        if fits_immediate((factor / 2) << shift) {
            Trips { reg: span, shift }
        } else {
            Trips { reg: copier.put_immediate(Op::Srli, span, shift.into()), shift: 0 }
        }
    }

    /// Makes the first trip's test ahead of time.
    fn put_guard(&self, copier: &mut Copier, single_trip: Label) {
        let stepped = copier.put_immediate(Op::Addi, self.counter, self.stride);
        copier.put(copier.body.leaving(single_trip).renamed(|reg| if reg == self.counter { stepped } else { reg }));
    }

    /// How far the counter is from its bound.
    fn put_distance(&self, copier: &mut Copier) -> Reg {
        if let Some(known) = self.distance_from_above(copier.body) {
            return known;
        }
        let (high, low) = if self.stride > 0 { (self.bound, self.counter) } else { (self.counter, self.bound) };
        copier.put_binary(Op::Sub, high, low)
    }

    /// `exits` makes the bound by adding the distance to a pointer. An outer loop may leave that distance alone, and
    /// then `lift` can take its bits out.
    fn distance_from_above(&self, body: &Body) -> Option<Reg> {
        let nth = body.above.iter().rposition(|it| it.dest() == Some(self.bound))?;
        let Instruction { op, rs1, rs2: distance, .. } = body.above[nth];
        let is_changed = |reg: Reg| body.above[nth..].iter().any(|it| it.dest() == Some(reg));
        let is_distance = op == (if self.stride > 0 { Op::Add } else { Op::Sub }) && rs1 == self.counter;
        let is_kept = !is_changed(self.counter) && !is_changed(distance) && body.assignments(distance).is_empty();
        (is_distance && is_kept && distance.is_virtual()).then_some(distance)
    }
}

impl Trips {
    /// A register that is zero unless the number of trips has this bit.
    pub(super) fn put_bit(&self, copier: &mut Copier, bit: usize) -> Reg {
        copier.put_immediate(Op::Andi, self.reg, (bit as i64) << self.shift)
    }
}
