//! Linear-function test replacement, or test elision (Aho, Sethi and Ullman, algorithm 10.11).
//!
//! When an induction variable `i` is left with nothing to do but be tested, and another one keeps pace with it as
//! `t = a * i + b`, the test `i > n` can be asked of `t` instead: `t > a * n + b`. Then `ive` can remove `i`.
//!
//! The factor `a` must be a constant, since a negative one turns the comparison round, and the ranges of the values
//! must show that neither side can wrap. A test between two induction variables becomes one between their followers,
//! if those have the same `a` and `b`.
//!
//! ```text
//!                              t9 = n * 4
//! L: if i > n goto M    =>  L: if t2 > t9 goto M
//!    …                         …
//!    i = i + 1                 i = i + 1
//!    t2 = t2 + 4               t2 = t2 + 4
//! ```

mod obstacle;

use std::cell::OnceCell;

use do10_ir::{
    BinaryOp, BitSet, Branch, Editor, EntityRef, Expr, Instr, Operand, Routine, StepEditor, StmtId, Test, VarId,
    because,
};

use super::counters::{self, is_live_after_loop, other_uses};
use crate::analysis::{Basic, Facts, Induction, LoopId, Range, Ranges, Symbolic, algebra};
use crate::pass::{Context, Needs, Pass};
use crate::rewrite::{self, EdgeSplitter};
use obstacle::Obstacle;

pub(crate) const PASS: Pass = Pass {
    name: "lftr",
    title: "Test replacement",
    idea: "A loop's test is asked of another induction variable, so that its counter is no longer needed.",
    relies_on: &[Induction::VIEW],
    needs: Needs::NoPhis,
    run,
    ..Pass::PLAIN
};

/// How many of a loop's induction variables are tried in a counter's place, for each test.
const MOST_FOLLOWERS: usize = 16;

/// `follower = factor × counter + offset`. An offset that is no constant is worked out in the preheader.
#[derive(Clone, Copy)]
struct LinearRelation<'a> {
    counter: &'a Basic,
    follower: &'a Basic,
    factor: i64,
    offset: Option<i64>,
}

/// A test, and what to ask in its place.
struct Plan<'a> {
    test: StmtId,
    relation: LinearRelation<'a>,
    other_side: OtherSide,
    /// It took the whole analysis of ranges to show that nothing wraps.
    needs_ranges: bool,
}

/// What the counter is compared with.
enum OtherSide {
    /// An invariant, which must be scaled.
    Bound(Operand),
    /// A second counter, which has this follower.
    Counter { follower: VarId },
}

/// A statement that compares two operands.
#[derive(Clone, Copy)]
struct Comparison {
    id: StmtId,
    left: Operand,
    right: Operand,
}

fn run(edit: &mut Editor, cx: &Context) {
    let induction = Induction::basic_only(edit, cx.facts);
    counters::decline_crowded(edit, &induction);
    // It takes two: a counter and a follower.
    if induction.basics().nth(1).is_none() {
        return;
    }
    let (plans, refusals) = decide(edit, cx, &induction);
    for (test, obstacle) in refusals {
        obstacle.decline(edit, test);
    }
    let mut splitter = EdgeSplitter::new(cx.cfg(edit));
    for plan in plans {
        replace_test(edit, cx, &mut splitter, plan);
    }
}

/// A test may be tried for several counters and loops. The first plan stands, or failing that the first refusal.
fn decide<'a>(edit: &Editor, cx: &Context, induction: &'a Induction) -> (Vec<Plan<'a>>, Vec<(StmtId, Obstacle)>) {
    let candidates = cx.loops(edit).ids().map(|_| OnceCell::new()).collect();
    let symbolic = Symbolic::new(edit, cx.facts, induction);
    let search = Search { routine: edit, facts: cx.facts, induction, symbolic, candidates };
    let (mut plans, mut refusals) = (Vec::new(), Vec::new());
    let (mut planned, mut refused) = (BitSet::new(), BitSet::new());
    for counter in induction.basics() {
        for test in other_uses(edit, cx.facts, counter).filter_map(|id| comparison(edit, id)) {
            if planned.contains(test.id.index()) {
                continue;
            }
            match search.symbolic.noting_limit(|| search.plan(counter, test)) {
                (Ok(plan), _) => {
                    planned.insert(test.id.index());
                    plans.push(plan);
                }
                (Err(obstacle), limit) => {
                    if edit.is_recording() && refused.insert(test.id.index()) {
                        refusals.push((test.id, search.real_obstacle(counter.loop_id, test.id, obstacle, limit)));
                    }
                }
            }
        }
    }
    refusals.retain(|(test, _)| !planned.contains(test.index()));
    (plans, refusals)
}

/// Its plans outlive its view of the routine, so that they can be carried out.
struct Search<'a, 'r> {
    routine: &'r Routine,
    facts: Facts<'r>,
    induction: &'a Induction,
    symbolic: Symbolic<'r>,
    /// For each loop, found when it is first wanted.
    candidates: Vec<OnceCell<Vec<&'a Basic>>>,
}

impl<'a> Search<'a, '_> {
    fn plan(&self, counter: &'a Basic, test: Comparison) -> Result<Plan<'a>, Obstacle> {
        let relation = self.find_follower(counter, test.id)?;
        let other_side = self.other_side(relation, test)?;
        // The types are usually enough, and the whole analysis costs more than this pass.
        let needs_ranges = self.may_wrap(relation, test, None);
        if needs_ranges && self.may_wrap(relation, test, self.facts.ranges(self.routine)) {
            return Err(Obstacle::MayWrap { var: counter.var });
        }
        Ok(Plan { test: test.id, relation, other_side, needs_ranges })
    }

    /// Whether `factor × x + offset` might not fit in 64 bits, where `x` is either side of the test.
    fn may_wrap(&self, relation: LinearRelation, test: Comparison, ranges: Option<&Ranges>) -> bool {
        let factor = i128::from(relation.factor).abs();
        let offset = match relation.offset {
            Some(offset) => i128::from(offset).abs(),
            None => {
                factor * self.start_magnitude(relation.counter, ranges)
                    + self.start_magnitude(relation.follower, ranges)
            }
        };
        let [left, right] = [test.left, test.right].map(|side| self.magnitude_at(test.id, side, ranges));
        (factor * left.max(right)).saturating_add(offset) > i128::from(i64::MAX)
    }

    /// Both ways of finding a range are safe, so the smaller answer holds.
    fn magnitude_at(&self, id: StmtId, operand: Operand, ranges: Option<&Ranges>) -> i128 {
        let solved = ranges.and_then(|ranges| ranges.at(id, operand)).unwrap_or(Range::ANY);
        self.symbolic.range_at(id, operand).magnitude().min(solved.magnitude())
    }

    fn start_magnitude(&self, basic: &Basic, ranges: Option<&Ranges>) -> i128 {
        let header = self.facts.loops(self.routine)[basic.loop_id].header;
        let solved = ranges.and_then(|ranges| ranges.on_entry(header, basic.var)).unwrap_or(Range::ANY);
        let quick = self.symbolic.start(basic).map_or(Range::ANY, |version| self.symbolic.range(version));
        quick.magnitude().min(solved.magnitude())
    }

    /// The follower whose bound is cheapest to work out: one with no offset, or else with a constant one.
    fn find_follower(&self, counter: &'a Basic, test: StmtId) -> Result<LinearRelation<'a>, Obstacle> {
        if self.is_needed(counter) {
            return Err(Obstacle::CounterNeeded { var: counter.var });
        }
        self.candidates(counter.loop_id)
            .take(MOST_FOLLOWERS)
            .filter(|follower| !self.symbolic.is_between(test, counter, follower))
            .filter_map(|follower| self.relation(counter, follower))
            .min_by_key(|relation| (relation.offset.is_none(), relation.offset != Some(0)))
            .ok_or(Obstacle::NoFollower { var: counter.var })
    }

    /// A follower must be needed anyway, or the two would just trade places.
    fn candidates(&self, loop_id: LoopId) -> impl Iterator<Item = &'a Basic> {
        let will_do = |basic: &&Basic| self.routine[basic.var].ty.is_integer() && self.is_needed(basic);
        let find = || self.induction.basics_of(loop_id).filter(will_do).collect();
        self.candidates[loop_id.index()].get_or_init(find).iter().copied()
    }

    /// Whether a variable does more than count and be tested.
    fn is_needed(&self, basic: &Basic) -> bool {
        is_live_after_loop(self.routine, self.facts, basic)
            || other_uses(self.routine, self.facts, basic).any(|id| comparison(self.routine, id).is_none())
    }

    fn relation(&self, counter: &'a Basic, follower: &'a Basic) -> Option<LinearRelation<'a>> {
        let factor = self.symbolic.factor(counter, follower)?;
        Some(LinearRelation { counter, follower, factor, offset: self.offset(counter, follower, factor) })
    }

    /// `follower - factor × counter` on entry to the loop, if that is a constant.
    fn offset(&self, counter: &Basic, follower: &Basic, factor: i64) -> Option<i64> {
        let start = |basic| Some(self.symbolic.linear(self.symbolic.start(basic)?));
        start(follower)?.plus(factor.wrapping_neg(), &start(counter)?).as_constant()
    }

    /// The other side must be invariant, or be a counter whose follower is related to it in just the same way.
    fn other_side(&self, relation: LinearRelation, test: Comparison) -> Result<OtherSide, Obstacle> {
        let (routine, facts) = (self.routine, self.facts);
        let Basic { var, loop_id, .. } = *relation.counter;
        let other = if test.left == var.into() { test.right } else { test.left };
        if facts.in_loops(routine).is_invariant(facts.loops(routine), facts.aliases(routine), loop_id, other) {
            return Ok(OtherSide::Bound(other));
        }
        let second = other.var().filter(|&other| other != var).and_then(|other| self.induction.basic(loop_id, other));
        let Some(second) = second else { return Err(Obstacle::BoundVaries { var }) };
        let LinearRelation { follower, factor, offset, .. } = self.find_follower(second, test.id)?;
        if offset.is_none() || (factor, offset) != (relation.factor, relation.offset) {
            return Err(Obstacle::UnlikeFollowers { var, other: second.var });
        }
        Ok(OtherSide::Counter { follower: follower.var })
    }
}

fn comparison(routine: &Routine, id: StmtId) -> Option<Comparison> {
    match routine[id].instr {
        Instr::Branch(Branch { test: Test::Compare(_, left, right), .. }) => Some(Comparison { id, left, right }),
        Instr::Assign { value: Expr::Binary(op, left, right), .. } if op.is_comparison() => {
            Some(Comparison { id, left, right })
        }
        _ => None,
    }
}

fn replace_test(edit: &mut Editor, cx: &Context, splitter: &mut EdgeSplitter, plan: Plan) {
    let Plan { test, relation, other_side, needs_ranges } = plan;
    let (counter, follower, factor) = (relation.counter.var, relation.follower.var, relation.factor);
    let mut step = if needs_ranges {
        edit.step(because!(
            "replace-test-in-range",
            "{counter} is needed only for testing, {follower} moves {factor} times as fast, \
             and the ranges at the test show that it can be tested instead without wrapping",
            counter,
            follower,
            factor
        ))
    } else {
        edit.step(because!(
            "replace-test",
            "{counter} is needed only for testing, and {follower} moves {factor} times as fast, \
             so it can be tested instead without wrapping",
            counter,
            follower,
            factor
        ))
    };
    let scaled = match other_side {
        OtherSide::Bound(bound) => scale_bound(&mut step, cx, splitter, relation, bound),
        OtherSide::Counter { follower } => follower.into(),
    };
    let mut instr = step[test].instr.clone();
    instr.each_operand_mut(|operand| *operand = if *operand == counter.into() { follower.into() } else { scaled });
    if factor < 0 {
        turn_round(&mut instr);
    }
    step.replace(test, instr);
}

/// The follower's value when the counter is at its bound. Whatever does not fold is computed in the preheader.
fn scale_bound(
    step: &mut StepEditor,
    cx: &Context,
    splitter: &mut EdgeSplitter,
    relation: LinearRelation,
    bound: Operand,
) -> Operand {
    let entries = &cx.loops(step)[relation.counter.loop_id].entries;
    let mut compute = |op, a: Operand, b: Operand| {
        let expr = Expr::Binary(op, a, b);
        if let Some(known) = algebra::known(step, expr) {
            return known;
        }
        let preheader = splitter.on(step, entries);
        rewrite::computed(step, preheader, expr)
    };
    let (distance, origin) = match relation.offset {
        Some(offset) => (bound, offset.into()),
        // Measure from where the two variables start.
        None => (compute(BinaryOp::Sub, bound, relation.counter.var.into()), relation.follower.var.into()),
    };
    let product = compute(BinaryOp::Mul, distance, relation.factor.into());
    compute(BinaryOp::Add, product, origin)
}

/// Makes `<` into `>`, and so on.
fn turn_round(comparison: &mut Instr) {
    if let Instr::Assign { value: Expr::Binary(op, ..), .. }
    | Instr::Branch(Branch { test: Test::Compare(op, ..), .. }) = comparison
    {
        *op = op.mirrored().unwrap_or(*op);
    }
}
