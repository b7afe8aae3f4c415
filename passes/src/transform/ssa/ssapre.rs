//! Partial-redundancy elimination in SSA form (Kennedy, Chan, Liu, Lo, Tu and Chow), for loads as well as arithmetic.
//!
//! It does what `lcm` does, an expression at a time and without bit vectors. `analysis::redundancy` makes the first
//! five steps: Φ insertion, renaming, down-safety, will-be-available and finalise. The sixth, code motion, is here: ⊥
//! operands are computed on their edges, each available Φ becomes a phi, and redundant occurrences become copies.
//!
//! ```text
//!    if k > 0 goto L            if k <= 0 goto A
//!    x = a[i]                   t1 = a[i]
//! L: y = a[i]            =>     goto L
//!                            A: x = a[i]
//!                            L: t2 = phi(B2: t1, B3: x)
//!                               y = t2
//! ```

use do10_ir::{
    BlockId, Cfg, Edge, Editor, Expr, Instr, Phi, Routine, SecondaryMap, Span, StepEditor, StmtId, VarId, because,
};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::{Def, Hssa, Redundancy, RedundancyLimit, Source, algebra};
use crate::pass::{Context, Needs, Pass};
use crate::rewrite::{self, EdgeSplitter};

pub(crate) const PASS: Pass = Pass {
    name: "ssapre",
    title: "Partial redundancy in SSA form",
    idea: "An expression or load that some paths have already made is made on the others too, and a phi carries it.",
    relies_on: &[Hssa::VIEW],
    needs: Needs::Ssa,
    run,
    ..Pass::PLAIN
};

/// The edits for one expression, worked out before any are made.
struct Motion {
    /// Without versions, since its occurrences may each read different ones.
    value: Expr,
    /// Each redundant occurrence, and what it will copy.
    reloads: Vec<(StmtId, Holder)>,
    phis: Vec<PlannedPhi>,
}

struct PlannedPhi {
    block: BlockId,
    operands: Vec<(Edge, Supply)>,
}

/// How the value comes along an edge.
#[derive(Clone, Copy)]
enum Supply {
    Held(Holder),
    /// It does not yet, so this is to be computed there.
    Inserted(Expr),
}

/// What has the value.
#[derive(Clone, Copy)]
enum Holder {
    Stmt(StmtId),
    /// An index into `Motion::phis`.
    Phi(usize),
}

fn run(edit: &mut Editor, cx: &Context) {
    let cfg = cx.cfg(edit);
    let is_single = cx.hssa(edit).single_values(edit, cx.aliases(edit));
    let mut motions = Vec::new();
    for occurrences in expressions(edit, cx) {
        let graph = Redundancy::new(edit, cx.facts, &occurrences);
        let motion = plan(edit, &graph);
        if edit.is_recording() {
            explain(edit, cfg, &graph, &motion);
        }
        if !motion.reloads.is_empty() {
            motions.push(motion);
        }
    }

    // All the phis go in first, since splitting an edge must tell each of them.
    let mut placed = Vec::new();
    for motion in &motions {
        placed.push(place_phis(edit, cfg, motion));
    }
    let mut splitter = EdgeSplitter::new(cfg);
    for (motion, phis) in motions.iter().zip(&placed) {
        move_code(edit, &mut splitter, motion, phis, &is_single);
    }
}

/// The statements that compute each expression, whatever the versions of its variables.
fn expressions(routine: &Routine, cx: &Context) -> Vec<Vec<StmtId>> {
    let mut found: IndexMap<Expr, Vec<StmtId>, FxBuildHasher> = IndexMap::default();
    for id in cx.cfg(routine).reachable_stmts() {
        if let Instr::Assign { value, .. } = routine[id].instr
            && !value.is_copy()
            && !value.vars().any(|var| cx.aliases(routine).is_pooled(var))
        {
            found.entry(algebra::canonical(unversioned(routine, value))).or_default().push(id);
        }
    }
    found.into_values().filter(|stmts| stmts.len() > 1 || may_repeat_itself(routine, cx, stmts[0])).collect()
}

fn unversioned(routine: &Routine, expr: Expr) -> Expr {
    expr.map(|operand| match operand.var().and_then(|var| routine[var].version_of) {
        Some(original) => original.into(),
        None => operand,
    })
}

/// A lone computation can only be redundant with itself, round a loop in which its operands are not made afresh.
fn may_repeat_itself(routine: &Routine, cx: &Context, id: StmtId) -> bool {
    let (cfg, hssa) = (cx.cfg(routine), cx.hssa(routine));
    let block = cfg.block_of(id);
    let is_made_in_block = |&version| match hssa.def(version) {
        Def::Stmt(def) => cfg.block_of(def) == block && !routine[def].instr.is_phi(),
        _ => false,
    };
    cx.loops(routine).depth(block) > 0 && !hssa.reads(id).iter().any(is_made_in_block)
}

/// Reads the edits off the graph, keeping only the Φs that a reload needs, directly or through another Φ.
fn plan(routine: &Routine, graph: &Redundancy) -> Motion {
    let mut needed = NeededPhis::default();
    let mut reloads = Vec::new();
    for real in &graph.reals {
        if let Some(source) = graph.reload(real) {
            reloads.push((real.stmt, needed.holder(graph, source)));
        }
    }
    let mut phis = Vec::new();
    while let Some(&index) = needed.0.get_index(phis.len()) {
        let phi = &graph.phis[index];
        let mut operands = Vec::new();
        for operand in &phi.operands {
            let supply = match graph.supply(operand) {
                Some(source) => Supply::Held(needed.holder(graph, source)),
                None => Supply::Inserted(graph.insertion(routine, phi, operand)),
            };
            operands.push((operand.edge, supply));
        }
        phis.push(PlannedPhi { block: phi.block, operands });
    }
    let Instr::Assign { value, .. } = routine[graph.reals[0].stmt].instr else { unreachable!("it is an occurrence") };
    Motion { value: unversioned(routine, value), reloads, phis }
}

/// The graph's Φs, in the order that they were found to be needed.
#[derive(Default)]
struct NeededPhis(IndexSet<usize, FxBuildHasher>);

impl NeededPhis {
    /// Asking for a Φ makes it needed.
    fn holder(&mut self, graph: &Redundancy, source: Source) -> Holder {
        match source {
            Source::Real(real) => Holder::Stmt(graph.reals[real].stmt),
            Source::Phi(phi) => Holder::Phi(self.0.insert_full(phi).0),
        }
    }
}

impl Motion {
    fn redundant(&self) -> Vec<StmtId> {
        self.reloads.iter().map(|&(id, _)| id).collect()
    }

    fn inserts(&self) -> bool {
        self.phis.iter().flat_map(|phi| &phi.operands).any(|(_, supply)| matches!(supply, Supply::Inserted(_)))
    }
}

/// A phi in the routine.
#[derive(Clone, Copy)]
struct PlacedPhi {
    id: StmtId,
    dest: VarId,
}

/// Each phi starts with itself for every argument.
fn place_phis(edit: &mut Editor, cfg: &Cfg, motion: &Motion) -> Vec<PlacedPhi> {
    let mut placed = Vec::new();
    for &PlannedPhi { block, .. } in &motion.phis {
        let mut step = edit.step(because!(
            "finalise",
            "the Φ for {value} in {block} will be available, so it becomes a phi",
            value = motion.value,
            block = cfg.cite(block)
        ));
        let dest = step.temporary_for(motion.value);
        let args = cfg.edges_into(block).map(|edge| (edge.way, dest.into())).collect();
        placed.push(PlacedPhi { id: step.insert(cfg.top(block), Instr::Phi(Phi { dest, args })), dest });
    }
    placed
}

/// Step 6: gives the phis their arguments, and turns the redundant occurrences into copies.
fn move_code(
    edit: &mut Editor,
    splitter: &mut EdgeSplitter,
    motion: &Motion,
    phis: &[PlacedPhi],
    is_single: &dyn Fn(VarId) -> bool,
) {
    let value = motion.value;
    let step = &mut if motion.inserts() {
        edit.step(because!(
            "code-motion",
            "computing {value} on the ways that lacked it makes {at} redundant, and lengthens no path",
            value,
            at = motion.redundant()
        ))
    } else {
        edit.step(because!(
            "redundant",
            "every path to {at} has already computed {value}",
            at = motion.redundant(),
            value
        ))
    };
    let mut mover = Mover {
        value,
        span: step[motion.reloads[0].0].span,
        phis,
        is_single,
        reloads: motion.reloads.iter().copied().collect(),
        saved: SecondaryMap::new(),
    };
    for (planned, placed) in motion.phis.iter().zip(phis) {
        mover.fill_phi(step, splitter, planned, placed.id);
    }
    for &(id, holder) in &motion.reloads {
        let var = mover.variable_of(step, holder);
        rewrite::reuse(step, id, var);
    }
}

/// The code motion of one expression, while it is being made.
struct Mover<'a> {
    value: Expr,
    /// The source text that inserted computations are put down to.
    span: Span,
    phis: &'a [PlacedPhi],
    is_single: &'a dyn Fn(VarId) -> bool,
    reloads: FxHashMap<StmtId, Holder>,
    /// The temporaries that occurrences have been made to save their values in.
    saved: SecondaryMap<StmtId, Option<VarId>>,
}

impl Mover<'_> {
    fn fill_phi(&mut self, step: &mut StepEditor, splitter: &mut EdgeSplitter, planned: &PlannedPhi, id: StmtId) {
        let mut arguments = Vec::new();
        for &(edge, supply) in &planned.operands {
            arguments.push(match supply {
                Supply::Held(holder) => self.variable_of(step, holder),
                Supply::Inserted(expr) => {
                    let at = splitter.on(step, &[edge]);
                    let temporary = step.temporary_for(self.value);
                    step.insert_from(self.span, at, Instr::assign(temporary, expr));
                    temporary
                }
            });
        }
        // Splitting an edge changes the way that it arrives by, but not its place among the arguments.
        let Instr::Phi(mut phi) = step[id].instr.clone() else { unreachable!("it was just placed") };
        let cfg = splitter.cfg();
        let places = cfg.edges_into(planned.block).positions(|edge| cfg.is_reachable(edge.from));
        for (nth, var) in places.zip(arguments) {
            phi.args[nth].1 = var.into();
        }
        step.replace(id, Instr::Phi(phi));
    }

    /// An occurrence is held by its own variable if that is in SSA form, and else by what it reloads or a temporary.
    fn variable_of(&mut self, step: &mut StepEditor, mut holder: Holder) -> VarId {
        loop {
            let id = match holder {
                Holder::Phi(phi) => return self.phis[phi].dest,
                Holder::Stmt(id) => id,
            };
            let own = step[id].instr.dest().filter(|&dest| (self.is_single)(dest));
            if let Some(var) = self.saved[id].or(own) {
                return var;
            }
            match self.reloads.get(&id) {
                Some(&earlier) => holder = earlier,
                None => return self.save(step, id),
            }
        }
    }

    fn save(&mut self, step: &mut StepEditor, id: StmtId) -> VarId {
        let temporary = step.temporary_for(self.value);
        rewrite::save_in_temporary(step, id, temporary);
        self.saved[id] = Some(temporary);
        temporary
    }
}

/// Records what the steps found for an expression, or why its last occurrence that stays must stay.
fn explain(edit: &mut Editor, cfg: &Cfg, graph: &Redundancy, motion: &Motion) {
    let value = motion.value;
    if !motion.phis.is_empty() {
        note_steps(edit, cfg, graph, motion);
    }
    let Some(stays) = graph.reals.iter().rfind(|real| graph.reload(real).is_none()) else { return };
    match graph.stopped_at {
        Some(RedundancyLimit::Phis) => edit.decline(
            stays.stmt,
            because!(
                "phi-limit",
                "Φ insertion for {value} stops at {limit} for each occurrence, so only a computation that dominates \
             this one could be reused",
                value,
                limit = Redundancy::MOST_PHIS
            ),
        ),
        Some(RedundancyLimit::Blocks) => edit.decline(
            stays.stmt,
            because!(
                "search-limit",
                "the search to show that a Φ for {value} is down-safe stops after {limit} blocks",
                value,
                limit = Redundancy::MOST_BLOCKS
            ),
        ),
        None if motion.reloads.is_empty() && !graph.phis.is_empty() => edit.decline(
            stays.stmt,
            because!(
                "not-down-safe",
                "no path arrives with {value}, or it cannot safely be added to just those that lack it",
                value
            ),
        ),
        // A merge that was not reached may or may not hide a redundancy, so there is no reason to give.
        Some(RedundancyLimit::Merged) | None => {}
    }
}

/// Notes the first four steps, at the last occurrence.
fn note_steps(edit: &mut Editor, cfg: &Cfg, graph: &Redundancy, motion: &Motion) {
    let (id, value) = (graph.reals[graph.reals.len() - 1].stmt, motion.value);
    let all = || graph.phis.iter();

    let blocks = block_names(cfg, all().map(|phi| phi.block));
    edit.note(id, because!("phi-insertion", "Φ insertion puts a Φ for {value} in {blocks}", value, blocks));

    let at = motion.redundant();
    edit.note(id, because!("renaming", "renaming finds an earlier computation or Φ with the value needed at {at}", at));

    if all().any(|phi| phi.down_safe) {
        let blocks = block_names(cfg, all().filter(|phi| phi.down_safe).map(|phi| phi.block));
        let reason =
            because!("down-safety", "the Φ is down-safe in {blocks}: every path from there computes it", blocks);
        edit.note(id, reason);
    }

    let blocks = block_names(cfg, all().filter(|phi| phi.will_be_available()).map(|phi| phi.block));
    edit.note(id, because!("will-be-available", "it will be available at the Φ in {blocks}", blocks));
}

fn block_names(cfg: &Cfg, blocks: impl Iterator<Item = BlockId>) -> String {
    blocks.map(|block| cfg.cite(block)).join(", ")
}
