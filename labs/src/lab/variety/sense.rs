//! Whether a generated program reads as if a person had written it.

use do10_ir::{BlockId, EntityRef, Instr, StmtId};
use do10_passes::Pipeline;
use itertools::Itertools;

use super::{Plan, SIDE_ENTRY};
use crate::lab::marking::{Subject, samples};

/// Of the sixteen inputs that are drawn, it must end well on this many, unless it has few to vary.
const FEWEST_SAMPLES: usize = 8;

/// What is odd about it, if anything.
pub(crate) fn oddity(subject: &Subject, plan: &Plan) -> Option<&'static str> {
    // A lab's own writer leaves nothing to chance that a run would show.
    let by_chance = if plan.writer.is_none() { oddity_of_outline(subject, plan) } else { None };
    by_chance.or_else(|| (!(plan.suits)(subject)).then_some("it does not suit the lab"))
}

fn oddity_of_outline(subject: &Subject, plan: &Plan) -> Option<&'static str> {
    let routine = subject.routine();
    if routine.inputs.iter().any(|&var| routine[var].temporary) {
        Some("a temporary may be read before it is assigned")
    } else if repeats_itself(subject) {
        Some("it repeats a statement or a test")
    } else if subject.samples.len() < FEWEST_SAMPLES.min(routine.inputs.len() * 4).max(1) {
        Some("it often fails")
    } else if !plan.has_idle_code && !takes_every_branch(subject) {
        Some("some of it may never run")
    } else if plan.extras.contains(&SIDE_ENTRY) && is_reducible(subject) {
        Some("its side entry is no second way in")
    } else if dead_assignments(subject) > plan.most_dead {
        Some("too much of it is dead")
    } else {
        None
    }
}

fn repeats_itself(subject: &Subject) -> bool {
    let test = |id: StmtId| if let Instr::Branch(branch) = subject.instr(id) { Some(branch.test) } else { None };
    let loops = subject.facts().loops(subject.routine());
    let ends_loop = |id: StmtId| {
        let block = subject.cfg().block_of(id);
        loops.around(block).any(|around| loops.exits(around).any(|edge| edge.from == block))
    };
    let tests = subject.stmts().filter(|&id| !ends_loop(id)).filter_map(test).collect_vec();
    tests.iter().tuple_combinations().any(|(a, b)| a == b)
        || subject.stmts().tuple_windows().any(|(a, b)| subject.instr(a) == subject.instr(b))
}

/// Every block runs on some stored input, and none that a test guards runs whenever the test does.
fn takes_every_branch(subject: &Subject) -> bool {
    let cfg = subject.cfg();
    let mut visits = vec![0; cfg.size()];
    for run in samples::runs(&subject.program, &subject.samples) {
        for (total, times) in visits.iter_mut().zip(run.visits) {
            *total += times;
        }
    }
    let times = |block: BlockId| visits[block.index()];
    cfg.blocks().all(|block| {
        let mut guards = cfg.preds(block).filter(|&pred| cfg.succs(pred).count() > 1 && cfg.preds(block).count() == 1);
        times(block) > 0 && guards.all(|guard| times(guard) > times(block))
    })
}

fn is_reducible(subject: &Subject) -> bool {
    let (routine, facts) = (subject.routine(), subject.facts());
    let mut retreating = subject.cfg().edges().filter(|&edge| facts.loops(routine).is_retreating(edge));
    retreating.all(|edge| facts.dominators(routine).dominates(edge.to, edge.from))
}

fn dead_assignments(subject: &Subject) -> usize {
    let mut program = subject.program.clone();
    Pipeline::parse("dce, dce").expect("it is a pass").run(&mut program);
    subject.program.size().saturating_sub(program.size())
}
