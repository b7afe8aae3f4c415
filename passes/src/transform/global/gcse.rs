//! Global common-subexpression elimination, on available expressions (Aho et al., section 9.1.4).
//!
//! Where every path has computed an expression, and not changed its operands since, computing it again is redundant.
//! If at each such place some variable holds the value on every path, that is reused. Otherwise the computations that
//! reach those places first save it in a new temporary.
//!
//! ```text
//!    x = a + b              x = a + b
//!    if c goto L     =>     if c goto L
//!    …                      …
//! L: y = a + b           L: y = x
//! ```

use do10_ir::dataflow;
use do10_ir::{BitSet, BlockId, Cfg, Editor, EntityRef, Expr, Instr, StmtId, VarId, because};
use rustc_hash::FxHashMap;

use super::unreachable::killed_by_unreachable;
use crate::analysis::{Available, Expressions, SetAnalysis};
use crate::pass::{Context, Pass};
use crate::rewrite;

pub(crate) const PASS: Pass = Pass {
    name: "gcse",
    title: "Global common subexpressions",
    idea: "An expression that every path has already computed, with the same operands, is reused.",
    relies_on: &[Available::VIEW],
    run,
    ..Pass::PLAIN
};

/// The statements that compute one expression, in listing order.
struct Computations {
    value: Expr,
    /// Those at which it is available.
    redundant: Vec<StmtId>,
    /// The rest.
    needed: Vec<StmtId>,
}

/// A variable that holds an expression's value.
#[derive(Clone, Copy)]
struct Holder {
    var: VarId,
    /// The statement that puts it there, if only one in the routine does.
    only_def: Option<StmtId>,
}

fn run(edit: &mut Editor, cx: &Context) {
    // Only what is computed at least twice can be redundant.
    let expressions = Expressions::repeated(edit, cx.facts, 2);
    let is_redundant = find_redundant(edit, cx, &expressions);
    let by_expression = sort_out(&expressions, &is_redundant);
    let holders = find_holders(edit, cx, &expressions, &by_expression, &is_redundant);

    if edit.is_recording() && !by_expression.is_empty() {
        let spoilt = killed_by_unreachable(edit, cx.facts, &Available(&expressions));
        for (expr, computations) in by_expression.iter().enumerate() {
            explain_needed(edit, computations, spoilt.contains(expr));
        }
    }

    let cfg = cx.cfg(edit);
    for computations in &by_expression {
        if computations.redundant.iter().all(|id| holders.contains_key(id)) {
            for &id in &computations.redundant {
                reuse_holder(edit, id, computations.value, holders[&id]);
            }
        } else {
            reuse_through_temporary(edit, cfg, computations);
        }
    }
}

/// For each statement, whether it computes an expression that is available there.
fn find_redundant(edit: &Editor, cx: &Context, expressions: &Expressions) -> Vec<bool> {
    let mut is_redundant = vec![false; edit.capacity()];
    each_available(edit, cx, expressions, |id, available| {
        if let Some(expr) = expressions.computed_by(id) {
            is_redundant[id.index()] = available.contains(expr);
        }
    });
    is_redundant
}

fn sort_out(expressions: &Expressions, is_redundant: &[bool]) -> Vec<Computations> {
    let mut by_expression = Vec::new();
    for (&value, stmts) in expressions.exprs.iter().zip(&expressions.stmts) {
        let (redundant, needed) = stmts.iter().partition(|id| is_redundant[id.index()]);
        by_expression.push(Computations { value, redundant, needed });
    }
    by_expression
}

/// The holder for each redundant statement that has one.
///
/// This is the same analysis again, on facts of the form "`x` holds `a + b`", which assigning `x` also kills.
fn find_holders(
    edit: &Editor,
    cx: &Context,
    expressions: &Expressions,
    by_expression: &[Computations],
    is_redundant: &[bool],
) -> FxHashMap<StmtId, Holder> {
    let reused = by_expression.iter().filter(|computations| !computations.redundant.is_empty());
    let held = Expressions::held(edit, cx.facts, reused.flat_map(|computations| computations.needed.iter().copied()));
    let mut facts_about = vec![BitSet::new(); by_expression.len()];
    for (fact, defs) in held.stmts.iter().enumerate() {
        let expr = expressions.computed_by(defs[0]).expect("each fact comes from one of the computations");
        facts_about[expr].insert(fact);
    }

    let mut holders = FxHashMap::default();
    each_available(edit, cx, &held, |id, true_here| {
        if is_redundant[id.index()]
            && let Some(expr) = expressions.computed_by(id)
            && let Some(fact) = facts_about[expr].common(true_here).next()
            && let Some(var) = held.holders[fact]
        {
            let only_def = if let [def] = held.stmts[fact][..] { Some(def) } else { None };
            holders.insert(id, Holder { var, only_def });
        }
    });
    holders
}

/// Solves for availability, and shows `visit` what is available before each reachable statement.
fn each_available(edit: &Editor, cx: &Context, universe: &Expressions, mut visit: impl FnMut(StmtId, &BitSet)) {
    if universe.exprs.is_empty() {
        return;
    }
    let (cfg, aliases) = (cx.cfg(edit), cx.aliases(edit));
    let solution = dataflow::solve(cfg, &Available(universe).problem(edit, cx.facts));
    for &block in cfg.reverse_postorder() {
        let mut available = solution.entry(block).clone();
        for &id in cfg.stmts(block) {
            visit(id, &available);
            universe.step(aliases, id, &edit[id].instr, &mut available);
        }
    }
}

/// Nobody expects the first computation to go, so only the later ones get a reason for staying.
fn explain_needed(edit: &mut Editor, computations: &Computations, is_killed_by_unreachable: bool) {
    let Some((&first, later)) = computations.needed.split_first() else { return };
    let value = computations.value;
    for &id in later {
        if is_killed_by_unreachable {
            let reason = because!(
                "unreachable-kill",
                "{first} computes {value} too, but a path lacks it, or unreachable code on the way changes an operand",
                first,
                value
            );
            edit.decline(id, reason);
        } else {
            let reason = because!(
                "not-available",
                "{first} computes {value} too, but some path arrives without it, or after an operand has changed",
                first,
                value
            );
            edit.decline(id, reason);
        }
    }
}

fn reuse_holder(edit: &mut Editor, id: StmtId, value: Expr, holder: Holder) {
    let dest = edit[id].instr.dest().expect("it is an assignment");
    let mut step = match holder.only_def {
        Some(first) => edit.step(because!(
            "available",
            "{value} is available, and on every path {holder} still holds it from {first}",
            value,
            holder = holder.var,
            first
        )),
        None => edit.step(because!(
            "available-held",
            "{value} is available, and on every path {holder} still holds it",
            value,
            holder = holder.var
        )),
    };
    if holder.var == dest {
        step.remove(id);
    } else {
        step.replace(id, Instr::copy(dest, holder.var));
    }
}

fn reuse_through_temporary(edit: &mut Editor, cfg: &Cfg, computations: &Computations) {
    let sources = reaching_computations(cfg, computations);
    let mut step = edit.step(because!(
        "available-in-temporary",
        "every path has computed {value}, at {sources}, but no one variable assigned there is known to keep it long enough",
        value = computations.value,
        sources = sources.clone()
    ));
    let temporary = step.temporary_for(computations.value);
    for &id in &sources {
        rewrite::save_in_temporary(&mut step, id, temporary);
    }
    for &id in &computations.redundant {
        rewrite::reuse(&mut step, id, temporary);
    }
}

/// The needed computations that reach the redundant ones. The search goes back along each path until it meets one.
fn reaching_computations(cfg: &Cfg, computations: &Computations) -> Vec<StmtId> {
    // It would be a long way round to the same answer.
    if computations.needed.len() == 1 {
        return computations.needed.clone();
    }
    // Each entry is a block, and the position to search up from.
    let mut worklist: Vec<(BlockId, usize)> =
        computations.redundant.iter().map(|&id| (cfg.block_of(id), cfg.position(id))).collect();
    let mut visited = BitSet::new();
    let mut found = Vec::new();
    while let Some((block, position)) = worklist.pop() {
        if let Some(id) = last_above(cfg, &computations.needed, block, position) {
            found.push(id);
            continue;
        }
        for pred in cfg.preds(block).filter(|&pred| cfg.is_reachable(pred)) {
            let is_new = visited.insert(pred.index());
            if is_new && let Some(last) = cfg.last(pred) {
                worklist.push((pred, cfg.position(last) + 1));
            }
        }
    }
    found.sort_by_key(|&id| cfg.position(id));
    found.dedup();
    found
}

/// The last of `stmts` that is in a block and above a position.
fn last_above(cfg: &Cfg, stmts: &[StmtId], block: BlockId, position: usize) -> Option<StmtId> {
    let above = &stmts[..stmts.partition_point(|&id| cfg.position(id) < position)];
    above.last().copied().filter(|&id| cfg.block_of(id) == block)
}
