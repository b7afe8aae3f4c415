//! Loop unrolling for machine code, where a copy of the body needs no steps of its own: a load or store can add them
//! to its offset.
//!
//! If the trips can be counted first, each low bit of their number stands for a run of copies. What is left is then a
//! multiple of the factor, and the loop's own test ends it. Any other loop keeps the test in each copy.
//!
//! ```text
//!                                 if trips is even goto L
//!                                 sw zero, 0(%p)
//!                                 addi %p, %p, 4
//!                                 beq %p, %end, M
//! L: sw zero, 0(%p)            L: sw zero, 0(%p)
//!    addi %p, %p, 4       =>      sw zero, 4(%p)
//!    bne %p, %end, L              addi %p, %p, 8
//!                                 bne %p, %end, L
//!                              M:
//! ```

mod body;
mod copier;
mod count;
mod obstacle;
mod values;

use do10_ir::machine::{Instruction, Op, Reg, Stage, Symbol};
use do10_ir::{BlockId, Editor, Label, Position, because};

use crate::analysis::machine::LiveRegisters;
use crate::analysis::{LoopId, Loops};
use crate::pass::{Context, Needs, Options, Pass};
use body::Body;
use copier::Copier;
use count::Count;
use obstacle::Obstacle;

pub(crate) const PASS: Pass = Pass {
    name: "unwind",
    title: "Unrolling machine code",
    idea: "A loop makes many trips for each step of its pointers, since loads and stores can add a constant.",
    relies_on: &[Loops::VIEW],
    // A number is the most copies in the new loop.
    options: Options::Words(&["2", "4", "8", "outer"]),
    needs: Needs::Stage(Stage::Selected),
    run,
    ..Pass::PLAIN
};

/// The most copies in a counted loop that stands alone.
const FACTOR_ALONE: usize = 32;
/// A loop inside another starts often, and pays each time for a test of each bit.
const FACTOR_NESTED: usize = 16;
/// For a loop that is not counted, or that holds another, more copies than this save little.
const FACTOR_MODEST: usize = 4;

/// A routine's loops share this many instructions equally, which bounds the time that `allocate` takes.
const ALLOWANCE: usize = 4096;
/// The least and the most that one loop's share may be. Its factor times its length must fit in that.
const SMALLEST_SHARE: usize = 64;
const LARGEST_SHARE: usize = 512;

struct Plan {
    body: Body,
    count: Option<Count>,
    /// A power of two.
    factor: usize,
}

fn run(edit: &mut Editor, cx: &Context) {
    let (cfg, loops) = (cx.cfg(edit), cx.loops(edit));
    let candidates = candidates(loops, cx.option == "outer");
    if edit.stage != Stage::Selected || candidates.is_empty() {
        return;
    }
    let liveness = LiveRegisters::new(edit).solve(edit, cfg);
    let share = (ALLOWANCE / candidates.len()).clamp(SMALLEST_SHARE, LARGEST_SHARE);
    let mut plans = Vec::new();
    for loop_id in candidates {
        let most = most_copies(loops, loop_id).min(cx.option.parse().unwrap_or(FACTOR_ALONE));
        match Body::new(edit, cfg, loops, &liveness, loop_id).and_then(|body| decide(body, most, share)) {
            Ok(plan) => plans.push(plan),
            Err(obstacle) => obstacle.decline(edit, cfg.stmts(loops[loop_id].header)[0]),
        }
    }
    for plan in &plans {
        unwind(edit, plan);
    }
}

/// The innermost loops, or else those that hold only innermost ones.
fn candidates(loops: &Loops, wants_outer: bool) -> Vec<LoopId> {
    let is_wanted = |&loop_id: &LoopId| {
        let is_shallow = |&block: &BlockId| loops.depth(block) <= loops.depth(loops[loop_id].header) + 1;
        if loops.is_innermost(loop_id) {
            !wants_outer
        } else {
            wants_outer && loops.blocks(loop_id).iter().all(is_shallow)
        }
    };
    loops.ids().filter(is_wanted).collect()
}

fn most_copies(loops: &Loops, loop_id: LoopId) -> usize {
    if !loops.is_innermost(loop_id) {
        FACTOR_MODEST
    } else if loops[loop_id].parent.is_some() {
        FACTOR_NESTED
    } else {
        FACTOR_ALONE
    }
}

fn decide(body: Body, most_copies: usize, share: usize) -> Result<Plan, Obstacle> {
    let count = Count::new(&body);
    let mut factor = match count {
        Some(_) => most_copies,
        None if body.has_work_to_put_off() => most_copies.min(FACTOR_MODEST),
        None => return Err(Obstacle::NothingToSave),
    };
    let size = body.stmts.len();
    while factor * size > share {
        factor /= 2;
    }
    if factor < 2 {
        return Err(Obstacle::TooLong { size, share });
    }
    Ok(Plan { body, count, factor })
}

/// Writes the new code above the old loop, and then removes that.
fn unwind(edit: &mut Editor, Plan { body, count, factor }: &Plan) {
    let (times, closing) = (*factor, body.stmts[body.stmts.len() - 1]);
    let step = &mut match count {
        Some(count) => edit.step(because!(
            "counted",
            "only {counter} changes what {closing} compares, and by a constant on every trip, so the trips can be \
             counted first and made {times} to a test",
            counter = count.step,
            closing,
            times
        )),
        None => edit.step(because!(
            "tests-kept",
            "every trip of the loop that {closing} closes adds a constant or copies a register, which {times} trips \
             in a row may need to do only once",
            closing,
            times
        )),
    };
    let (top, done) = (step.new_label(), step.new_label());
    let mut copier = Copier::new(step, body, Position::Before(body.stmts[0]), done);

    if let Some(count) = count {
        put_odd_trips(&mut copier, count, times, top, done);
    }
    copier.label(top);
    copier.put_trips(times, count.is_none());
    copier.put(body.closing.clone().at(Symbol::Label(top)));
    copier.finish();

    for &id in &body.stmts {
        step.remove(id);
    }
}

/// Makes `trips mod factor` trips, in runs of 8, 4, 2 and 1, say. It goes on to `top` if any trips are left.
fn put_odd_trips(copier: &mut Copier, count: &Count, factor: usize, top: Label, done: Label) {
    let runs: Vec<(usize, Label)> = (0..factor.ilog2()).rev().map(|bit| (1 << bit, copier.new_label())).collect();
    let (_, single_trip) = runs[runs.len() - 1];
    let trips = count.put(copier, factor, single_trip);

    // The first run to be made is sought apart, since the loop's test means nothing until a trip has been made.
    for &(length, start) in &runs {
        let bit = trips.put_bit(copier, length);
        copier.put(Instruction::branch(Op::Bnez, bit, Reg::ZERO, start));
    }
    copier.put(Instruction::jump(top));

    for (nth, &(length, start)) in runs.iter().enumerate() {
        let past = copier.new_label();
        if nth > 0 {
            let bit = trips.put_bit(copier, length);
            copier.put(Instruction::branch(Op::Beqz, bit, Reg::ZERO, past));
        }
        copier.label(start);
        copier.put_trips(length, false);
        copier.label(past);
    }
    copier.put(copier.body.leaving(done));
}
