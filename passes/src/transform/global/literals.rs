//! Constants are loaded into variables, each where that is expected to cost least.
//!
//! Bril, like a machine without immediate operands, spends an instruction on every constant that a statement uses. A
//! variable that holds the constant already saves that. Otherwise one load can serve all the uses that it dominates,
//! and belongs outside loops; but hoisting it onto a path that never needs it is a loss. So, going up the dominator
//! tree, a block takes over the loads below it if it needs the constant itself, or is expected to run less often than
//! they do together.
//!
//! ```text
//! L: i = i + 1              t1 = 1
//!    j = j - 1     =>    L: i = i + t1
//!    goto L                 j = j - t1
//!                           goto L
//! ```

use std::collections::BTreeMap;

use do10_ir::{
    BlockId, Cfg, Editor, EntityRef, Expr, Instr, Operand, Position, Routine, StepEditor, StmtId, Value, VarId, because,
};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::analysis::{Dominators, frequencies};
use crate::pass::{Context, Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "literals",
    title: "Loading constants",
    idea: "Where a constant operand costs an instruction, as in Bril, its uses share loads, outside loops if that pays.",
    relies_on: &[Dominators::VIEW],
    needs: Needs::NoPhis,
    run,
    ..Pass::PLAIN
};

/// How many assignments of a constant, going up the listing from a use, are tried for a variable that still holds it.
/// Trying them all would be quadratic.
const NEAREST_ASSIGNMENTS: usize = 8;

/// Expected costs that differ by less than this fraction count as equal, so that rounding decides nothing.
const TOLERANCE: f64 = 1e-6;

/// Statements in listing order for each constant, with the constants in the order that they first appear.
type ByConstant = IndexMap<Value, Vec<StmtId>, FxBuildHasher>;

/// How the uses of one constant are to be served.
struct Plan {
    value: Value,
    /// Each use at which a variable holds it already, with that variable.
    held: Vec<(StmtId, VarId)>,
    loads: Vec<Load>,
}

/// A load in `block`, for these uses.
struct Load {
    block: BlockId,
    uses: Vec<StmtId>,
}

fn run(edit: &mut Editor, cx: &Context) {
    let cfg = cx.cfg(edit);
    let frequency = frequencies(cfg, cx.loops(edit));
    let next_stop = next_stops(edit, cx, &frequency);
    let (uses, assignments) = find_constants(edit, cfg);

    let mut plans = Vec::new();
    for (value, uses) in uses {
        let assignments = assignments.get(&value).map_or(&[][..], Vec::as_slice);
        let (mut held, mut unserved) = (Vec::new(), Vec::new());
        for id in uses {
            match find_holder(edit, cx, value, assignments, id) {
                Some(holder) => held.push((id, holder)),
                None => unserved.push(id),
            }
        }
        plans.push(Plan { value, held, loads: place_loads(edit, cx, &frequency, &next_stop, unserved) });
    }

    for Plan { value, held, loads } in plans {
        for (id, holder) in held {
            let mut step = edit.step(because!("held", "{holder} holds {value} here", holder, value));
            read_from(&mut step, id, value, holder);
        }
        for load in loads {
            insert_load(edit, cfg, value, load);
        }
    }
}

/// The statements that use each constant as an operand, and those like `x = 5`, which are loads already.
fn find_constants(routine: &Routine, cfg: &Cfg) -> (ByConstant, ByConstant) {
    let (mut uses, mut assignments) = (ByConstant::default(), ByConstant::default());
    for id in cfg.reachable_stmts() {
        if let Instr::Assign { value: Expr::Copy(Operand::Const(value)), .. } = routine[id].instr {
            assignments.entry(value).or_default().push(id);
            continue;
        }
        routine[id].instr.each_operand(|operand| {
            if let Operand::Const(value) = operand {
                uses.entry(value).or_default().push(id);
            }
        });
    }
    for stmts in uses.values_mut() {
        stmts.dedup();
    }
    (uses, assignments)
}

/// A variable that is sure to hold the constant at the use `id`, from one of its assignments.
fn find_holder(edit: &mut Editor, cx: &Context, value: Value, assignments: &[StmtId], id: StmtId) -> Option<VarId> {
    let cfg = cx.cfg(edit);
    let above = &assignments[..assignments.partition_point(|&def| cfg.position(def) < cfg.position(id))];
    for &def in above.iter().rev().take(NEAREST_ASSIGNMENTS) {
        let var = edit[def].instr.dest().expect("it is an assignment");
        if still_holds(edit, cx, var, def, id) {
            return Some(var);
        }
    }
    if above.len() > NEAREST_ASSIGNMENTS {
        // A note, not a refusal: the statement is not left alone, for it gets a new load.
        let reason = because!(
            "search-limit",
            "the search for a variable that holds {value} stops at the {limit} nearest assignments of it",
            value,
            limit = NEAREST_ASSIGNMENTS
        );
        edit.note(id, reason);
    }
    None
}

/// Whether `var` is sure to have at `id` the value that `def`, which is higher in the listing, gave it.
fn still_holds(edit: &Editor, cx: &Context, var: VarId, def: StmtId, id: StmtId) -> bool {
    let (cfg, aliases, occurrences) = (cx.cfg(edit), cx.aliases(edit), cx.occurrences(edit));
    if !aliases.is_register(var) {
        return false;
    }
    let place = aliases.place(var);
    let is_only_def = occurrences.writes(place).len() == 1;
    (is_only_def && cx.dominators(edit).dominates(cfg.block_of(def), cfg.block_of(id)))
        || occurrences.last_write(cfg, place, id) == Some(def)
}

/// The cheapest loads for these uses. Each starts with a load of its own, and the loads rise up the dominator tree.
fn place_loads(edit: &Editor, cx: &Context, frequency: &[f64], next_stop: &[BlockId], uses: Vec<StmtId>) -> Vec<Load> {
    let (cfg, dominators, loops) = (cx.cfg(edit), cx.dominators(edit), cx.loops(edit));
    let mut waiting = Subtrees { dominators, by_rank: BTreeMap::new() };
    for id in uses {
        let block = cfg.block_of(id);
        waiting.loads_under(block).push(Load { block, uses: vec![id] });
    }
    while let Some((block, mut loads)) = waiting.take_lowest() {
        if should_take_over(frequency, block, &loads) {
            let uses = loads.into_iter().flat_map(|load| load.uses).collect();
            loads = vec![Load { block, uses }];
        }
        // One load for everything, outside every loop, can gain nothing by rising further.
        let is_best = waiting.by_rank.is_empty() && loads.len() == 1 && loops.depth(block) == 0;
        match dominators.idom(block) {
            Some(_) if !is_best && loads.len() == 1 => {
                let stop = waiting.first_meeting(block, next_stop[block.index()]);
                waiting.loads_under(stop).append(&mut loads);
            }
            Some(parent) if !is_best => waiting.loads_under(parent).append(&mut loads),
            _ => return loads,
        }
    }
    Vec::new()
}

/// For each block, the nearest dominator that runs less often or is outside every loop. A lone load passes the others.
fn next_stops(routine: &Routine, cx: &Context, frequency: &[f64]) -> Vec<BlockId> {
    let (dominators, loops) = (cx.dominators(routine), cx.loops(routine));
    let mut next_stop = vec![Cfg::ENTRY; frequency.len()];
    for &block in dominators.preorder() {
        let Some(mut stop) = dominators.idom(block) else { continue };
        while loops.depth(stop) > 0 && frequency[stop.index()] >= frequency[block.index()] {
            stop = next_stop[stop.index()];
        }
        next_stop[block.index()] = stop;
    }
    next_stop
}

/// Whether one load in a block is better than these loads in its subtree.
fn should_take_over(frequency: &[f64], block: BlockId, loads: &[Load]) -> bool {
    let needs_it_itself = loads.iter().any(|load| load.block == block);
    let cost: f64 = loads.iter().map(|load| frequency[load.block.index()]).sum();
    let gain = cost - frequency[block.index()];
    let is_faster = gain > cost * TOLERANCE;
    let is_shorter_and_no_slower = loads.len() > 1 && gain > -cost * TOLERANCE;
    needs_it_itself || is_faster || is_shorter_and_no_slower
}

/// The blocks that loads have risen to, each with the best loads found so far for its subtree of the dominator tree.
struct Subtrees<'a> {
    dominators: &'a Dominators,
    by_rank: BTreeMap<u32, (BlockId, Vec<Load>)>,
}

impl Subtrees<'_> {
    fn loads_under(&mut self, block: BlockId) -> &mut Vec<Load> {
        let (_, loads) = self.by_rank.entry(self.dominators.rank(block)).or_insert((block, Vec::new()));
        loads
    }

    /// Where a load that rises from a block towards `stop` first meets another, or else `stop`.
    fn first_meeting(&self, block: BlockId, stop: BlockId) -> BlockId {
        let Some((_, &(nearest, _))) = self.by_rank.last_key_value() else { return stop };
        let meeting = self.dominators.common(block, nearest);
        if self.dominators.dominates(stop, meeting) { meeting } else { stop }
    }

    /// The last in preorder, so that a block is taken after all that it dominates.
    fn take_lowest(&mut self) -> Option<(BlockId, Vec<Load>)> {
        self.by_rank.pop_last().map(|(_, subtree)| subtree)
    }
}

/// The load goes before the first use in its block, or if there is none, before the block's last statement.
fn insert_load(edit: &mut Editor, cfg: &Cfg, value: Value, Load { block, uses }: Load) {
    let first_use = uses.iter().copied().filter(|&id| cfg.block_of(id) == block).min_by_key(|&id| cfg.position(id));
    let at = match first_use.or(cfg.last(block)) {
        Some(id) => Position::Before(id),
        None => Position::Start,
    };
    let mut step = edit.step(because!(
        "load",
        "one load of {value} in {block} serves these uses most cheaply",
        value,
        block = cfg.cite(block)
    ));
    let temporary = step.temporary(value.ty());
    step.insert(at, Instr::copy(temporary, value));
    for id in uses {
        read_from(&mut step, id, value, temporary);
    }
}

fn read_from(step: &mut StepEditor, id: StmtId, value: Value, holder: VarId) {
    step.replace(id, step[id].instr.substituted(value.into(), holder.into()));
}
