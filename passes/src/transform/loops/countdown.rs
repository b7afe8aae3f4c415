//! A variable that only counts a loop's trips may as well count them down to zero, which needs no register for the
//! bound. On the machine, `exits` can then do without it altogether.
//!
//! ```text
//!    if 1 > n goto M               if 1 > n goto M
//!    i = 1                         c = n
//! L: …                    =>    L: …
//!    i = i + 1                     c = c - 1
//!    if i <= n goto L              if c != 0 goto L
//! ```
//!
//! The test above the loop matters. Without it the count might start at zero or below, and never stop.

mod obstacle;

use do10_ir::{
    BinaryOp, BlockId, Branch, Cfg, Edge, EdgeKind, Editor, Instr, Operand, Position, Routine, SecondaryMap, StmtId,
    Test, Type, Value, VarId, arith, because,
};

use crate::analysis::{Atom, Induction, LoopId, Polynomial, Polynomials, Term, count_readers};
use crate::pass::{Context, Needs, Pass};
use crate::rewrite::{EdgeSplitter, Evaluator, Site};
use obstacle::Obstacle;

pub(crate) const PASS: Pass = Pass {
    name: "countdown",
    title: "Counting down",
    idea: "A variable that does nothing but count a loop's trips is replaced by one that counts them down to zero.",
    relies_on: &[Induction::VIEW],
    needs: Needs::Ssa,
    keeps_ssa: true,
    run,
    ..Pass::PLAIN
};

/// How many dominators above a loop are searched for the test that lets it start.
const FURTHEST_GUARD: usize = 6;
/// A value no larger than this is far from wrapping.
const MODEST: i64 = 1 << 20;

/// `left op right`
struct Condition {
    op: BinaryOp,
    left: Polynomial,
    right: Polynomial,
}

/// A test of a variable that gains `stride` on each trip, and moves towards a bound.
struct Count {
    counter: VarId,
    next: Operand,
    stride: i64,
    /// The test, as it would have been one trip before the first.
    starting: Condition,
    distance: Polynomial,
}

struct Plan {
    loop_id: LoopId,
    test: StmtId,
    counter: VarId,
    stays_when: bool,
    /// The test passes `distance / stride` times.
    distance: Polynomial,
    stride: i64,
}

fn run(edit: &mut Editor, cx: &Context) {
    let (cfg, loops) = (cx.cfg(edit), cx.loops(edit));
    if loops.is_empty() {
        return;
    }
    let polynomials = Polynomials::new(edit, cx.facts);
    let readers = count_readers(edit);
    let mut plans = Vec::new();
    for loop_id in loops.ids() {
        match plan(edit, cx, &polynomials, &readers, loop_id) {
            Ok(plan) => plans.push(plan),
            Err(obstacle) => {
                let bottom = cfg.last(loops[loop_id].back_edges[0].from).expect("a block has a statement");
                edit.decline(bottom, || obstacle.reason());
            }
        }
    }

    let mut evaluator = Evaluator::new(&polynomials, loops, EdgeSplitter::new(cfg));
    for Plan { loop_id, test, counter, stays_when, distance, stride } in plans {
        let step = &mut edit.step(because!(
            "count-down",
            "{counter} only counts the trips, and how many this test allows is known when the loop starts",
            counter
        ));
        let site = Site::Preheader(loop_id);
        let rounded_up = evaluator.exactly(step, &distance.plus(&stride.into()), site);
        let tests = evaluator.combined(step, site, BinaryOp::Div, rounded_up, stride.into());
        let [_, left] = evaluator.recurrence(step, loop_id, tests, (-1).into(), Some(Position::Before(test)));
        let Instr::Branch(branch) = step[test].instr else { unreachable!("the test is a branch") };
        let op = if branch.when == stays_when { BinaryOp::Ne } else { BinaryOp::Eq };
        step.replace(test, Instr::Branch(Branch { test: Test::Compare(op, left, 0.into()), when: true, ..branch }));
    }
}

fn plan(
    routine: &Routine,
    cx: &Context,
    polynomials: &Polynomials,
    readers: &SecondaryMap<VarId, u32>,
    loop_id: LoopId,
) -> Result<Plan, Obstacle> {
    let (cfg, loops) = (cx.cfg(routine), cx.loops(routine));
    let &[back @ Edge { kind: EdgeKind::When(stays_when), .. }] = &loops[loop_id].back_edges[..] else {
        return Err(Obstacle::NotAtBottom);
    };
    if cfg.succs(back.from).filter(|&to| !loops.contains(loop_id, to)).count() != 1 {
        return Err(Obstacle::NotAtBottom);
    }
    let test = cfg.last(back.from).expect("it ends in a test");
    let Count { counter, next, stride, starting, distance } =
        count(routine, cfg, polynomials, loop_id, back).ok_or(Obstacle::NotCounted)?;
    if !only_counts(routine, polynomials, readers, counter, next, test) {
        return Err(Obstacle::CounterUsed { counter });
    }
    if !is_modest(routine, &starting.left) && !is_modest(routine, &starting.right) {
        return Err(Obstacle::MayWrap);
    }
    if !is_guarded(routine, cx, polynomials, loops[loop_id].entries[0], &starting) {
        return Err(Obstacle::Unguarded);
    }
    Ok(Plan { loop_id, test, counter, stays_when, distance, stride: stride.abs() })
}

/// Reads the test on a loop's back edge as a count.
fn count(routine: &Routine, cfg: &Cfg, polynomials: &Polynomials, loop_id: LoopId, back: Edge) -> Option<Count> {
    let mut staying = condition(routine, cfg, polynomials, back)?;
    if staying.left.atoms().all(|atom| polynomials.is_invariant(atom, loop_id)) {
        staying = staying.mirrored()?;
    }
    let [(atoms, 1)] = &staying.left.terms[..] else { return None };
    let &[atom @ Atom::Value(counter)] = &atoms[..] else { return None };
    let recurrence = polynomials.recurrence(atom, loop_id)?;
    let stride = recurrence.step.as_constant().filter(|stride| (1..MODEST).contains(&stride.saturating_abs()))?;

    let earlier = recurrence.start.plus(&staying.left.constant.wrapping_sub(stride).into());
    let starting = Condition { left: earlier, ..staying };
    let distance = match (starting.op, stride > 0) {
        (BinaryOp::Le, true) => starting.right.minus(&starting.left),
        (BinaryOp::Lt, true) => starting.right.minus(&starting.left).minus(&1.into()),
        (BinaryOp::Ge, false) => starting.left.minus(&starting.right),
        (BinaryOp::Gt, false) => starting.left.minus(&starting.right).minus(&1.into()),
        _ => return None,
    };
    let has_fixed_bound = starting.right.atoms().all(|atom| polynomials.is_invariant(atom, loop_id));
    has_fixed_bound.then_some(Count { counter, next: recurrence.next, stride, starting, distance })
}

/// The comparison of integers that holds along an edge.
fn condition(routine: &Routine, cfg: &Cfg, polynomials: &Polynomials, edge: Edge) -> Option<Condition> {
    let (id, EdgeKind::When(outcome)) = (cfg.last(edge.from)?, edge.kind) else { return None };
    let Instr::Branch(Branch { test: Test::Compare(op, a, b), .. }) = routine[id].instr else { return None };
    let op = if outcome { op } else { op.opposite(Type::Integer8)? };
    let [left, right] = [a, b].map(|it| polynomials.of(id, it).filter(|_| it.ty(routine).is_integer()));
    Some(Condition { op, left: left?, right: right? })
}

/// Whether a condition holds of constants, or on every way to an edge.
fn is_guarded(routine: &Routine, cx: &Context, polynomials: &Polynomials, entry: Edge, wanted: &Condition) -> bool {
    if let Some((a, b)) = wanted.left.as_constant().zip(wanted.right.as_constant()) {
        return arith::binary(wanted.op, Value::Int(a), Value::Int(b)) == Ok(Value::Logical(true));
    }
    let cfg = cx.cfg(routine);
    let only_way_in = |block: BlockId| cfg.edges_into(block).next().filter(|_| cfg.preds(block).count() == 1);
    let above = cx.dominators(routine).dominators_of(entry.from).take(FURTHEST_GUARD).filter_map(only_way_in);
    let mut known = [entry].into_iter().chain(above).filter_map(|edge| condition(routine, cfg, polynomials, edge));
    known.any(|known| known.implies(wanted) || known.mirrored().is_some_and(|it| it.implies(wanted)))
}

/// If either end of the count is modest, then a count that would wrap is too long for any run.
fn is_modest(routine: &Routine, value: &Polynomial) -> bool {
    let is_narrow = |(atoms, coefficient): &Term| {
        matches!(atoms[..], [Atom::Value(var)] if routine[var].ty == Type::Integer)
            && coefficient.saturating_abs() < MODEST
    };
    value.constant.saturating_abs() < MODEST * MODEST && value.terms.iter().all(is_narrow)
}

/// Whether nothing reads a phi's variable, or those on the way to its next value, but that way and the test.
fn only_counts(
    routine: &Routine,
    polynomials: &Polynomials,
    readers: &SecondaryMap<VarId, u32>,
    counter: VarId,
    next: Operand,
    test: StmtId,
) -> bool {
    let mut next = next.var();
    while let Some(var) = next {
        if readers[var] != 1 + u32::from(routine[test].instr.uses(var)) {
            return false;
        }
        if var == counter {
            return true;
        }
        let Some(id) = polynomials.assignment(var) else { break };
        let is_on_the_way = |&var: &VarId| {
            polynomials.of(id, var.into()).is_some_and(|it| it.atoms().any(|atom| atom == Atom::Value(counter)))
        };
        next = routine[id].instr.value().and_then(|value| value.vars().find(is_on_the_way));
    }
    false
}

impl Condition {
    fn mirrored(self) -> Option<Condition> {
        Some(Condition { op: self.op.mirrored()?, left: self.right, right: self.left })
    }

    /// Sides are matched whole, since what holds of a difference may not hold once it has wrapped.
    fn implies(&self, other: &Condition) -> bool {
        use BinaryOp::*;
        let (is_strict, other_is_strict, sign) = match (self.op, other.op) {
            (Le | Lt, Le | Lt) => (self.op == Lt, other.op == Lt, 1),
            (Ge | Gt, Ge | Gt) => (self.op == Gt, other.op == Gt, -1),
            _ => return false,
        };
        let gain = |ours: &Polynomial, theirs: &Polynomial| match ours.as_constant().zip(theirs.as_constant()) {
            Some((ours, theirs)) => Some(i128::from(theirs) - i128::from(ours)),
            None => (ours == theirs).then_some(0),
        };
        let gains = gain(&self.left, &other.left).zip(gain(&self.right, &other.right));
        gains.is_some_and(|(left, right)| sign * (right - left) + i128::from(is_strict) >= i128::from(other_is_strict))
    }
}
