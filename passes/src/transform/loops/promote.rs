//! Register promotion (Cooper and Lu). An argument, or a variable in COMMON, lies in memory, so on a machine each mention
//! is a load or a store. Within a loop where only its own name can change it, a temporary holds its value.
//!
//! ```text
//!                                t1 = s
//! L: s = s + x            =>  L: t1 = t1 + x
//!    if i < n goto L             if i < n goto L
//!                                s = t1
//! ```
//!
//! An assignment's store waits for the loop's exits only if nothing in the loop may read the variable by another name.

mod reasons;

use do10_ir::{Editor, EntityRef, Instr, Position, Routine, SecondaryMap, StmtId, Storage, VarId, because};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::analysis::machine::in_memory;
use crate::analysis::{LoopId, Loops, Place};
use crate::pass::{Context, Needs, Pass};
use crate::rewrite::EdgeSplitter;
use reasons::{Haste, Obstacle};

pub(crate) const PASS: Pass = Pass {
    name: "promote",
    title: "Register promotion",
    idea: "A scalar that lies in memory is kept in a temporary, through a loop in which nothing else can change it.",
    relies_on: &[Loops::VIEW, "alias"],
    needs: Needs::NoPhis,
    run,
    ..Pass::PLAIN
};

/// Each promoted variable holds a register throughout.
const MOST_PROMOTED: usize = 24;
/// With more ways in or out, the loads and stores on them would outweigh the gain. A store also waits for no more
/// loops than this.
const MOST_EDGES: usize = 8;

/// A loop, or with `None` the whole routine.
type Scope = Option<LoopId>;

/// For each variable, the scopes that may touch it without naming it, in order, each with the first statement that does.
#[derive(Default)]
struct Hidden {
    reads: SecondaryMap<VarId, Vec<(Scope, StmtId)>>,
    writes: SecondaryMap<VarId, Vec<(Scope, StmtId)>>,
}

struct Promotion {
    var: VarId,
    scope: Scope,
    mentions: Vec<StmtId>,
    /// The assignments that store at once, and the loops on whose exits the others' stores wait.
    stored_at_once: Vec<(StmtId, Haste)>,
    stored_on_leaving: Vec<LoopId>,
}

fn run(edit: &mut Editor, cx: &Context) {
    let (cfg, loops) = (cx.cfg(edit), cx.loops(edit));
    let promotions = find(edit, cx);
    let mut splitter = EdgeSplitter::new(cfg);
    let name =
        |scope: Scope| scope.map_or("the routine".into(), |id| format!("the loop at {}", cfg.cite(loops[id].header)));
    // One edge may leave a loop and enter the next, so all the stores are placed before any load.
    let mut loads = Vec::new();
    for Promotion { var, scope, mentions, stored_at_once, stored_on_leaving } in promotions {
        let step = &mut edit.step(because!(
            "promote",
            "in {within}, only its own name can change {var}",
            within = name(scope),
            var
        ));
        let temporary = step.declare(do10_ir::Variable { ty: step[var].ty, ..step.next_temporary(step[var].ty) });
        for id in mentions {
            step.replace(id, step[id].instr.renamed(|other| if other == var { temporary } else { other }));
        }
        for (id, haste) in stored_at_once {
            edit.step(|| haste.reason(id, var)).insert(Position::After(id), Instr::copy(var, temporary));
        }
        let mut served = FxHashSet::default();
        for loop_id in stored_on_leaving {
            let step = &mut edit.step(because!(
                "store-waits",
                "in {within}, only its own name can read {var}, so its store can wait for the way out",
                within = name(Some(loop_id)),
                var
            ));
            for exit in loops.exits(loop_id).filter(|&exit| served.insert(exit)) {
                let at = splitter.on(step, &[exit]);
                step.insert(at, Instr::copy(var, temporary));
            }
        }
        loads.push((var, temporary, scope));
    }
    for (var, temporary, scope) in loads {
        let step = &mut edit.step(because!(
            "load",
            "{temporary} stands for {var} in {within}, so it must start with its value",
            temporary,
            var,
            within = name(scope)
        ));
        let Some(loop_id) = scope else {
            step.insert(Position::Start, Instr::copy(temporary, var));
            continue;
        };
        for &entry in &loops[loop_id].entries {
            let at = splitter.on(step, &[entry]);
            step.insert(at, Instr::copy(temporary, var));
        }
    }
}

fn find(edit: &mut Editor, cx: &Context) -> Vec<Promotion> {
    let (cfg, loops) = (cx.cfg(edit), cx.loops(edit));
    let mentions = mentions_in_memory(edit, cx);
    if mentions.is_empty() {
        return Vec::new();
    }
    let hidden = Hidden::new(edit, cx);
    let mut found = IndexMap::<(VarId, Scope), Vec<StmtId>, FxBuildHasher>::default();
    for (var, stmts) in mentions {
        let mut reads = 0;
        for &id in &stmts {
            edit[id].instr.each_use(|used| reads += usize::from(used == var));
        }
        let is_worthwhile = reads > 1 || stmts.iter().any(|&id| loops.depth(cfg.block_of(id)) > 0);
        // An argument's storage exists on entry, so one load there can serve the whole routine.
        if edit[var].storage == Storage::Reference && hidden.writes[var].is_empty() && is_worthwhile {
            found.insert((var, None), stmts);
            continue;
        }
        for id in stmts {
            let Some(innermost) = loops.innermost(cfg.block_of(id)) else { continue };
            let write_in = |loop_id| first_within(loops, &hidden.writes[var], loop_id);
            if let Some(at) = write_in(innermost) {
                edit.decline(id, || Obstacle::MayChange { at }.reason(var));
                continue;
            }
            let outermost = loops.outermost(cfg.block_of(id), |it| write_in(it).is_none()).unwrap_or(innermost);
            if loops[outermost].entries.len() <= MOST_EDGES {
                found.entry((var, Some(outermost))).or_default().push(id);
            } else {
                edit.decline(id, || Obstacle::ManyEntries.reason(var));
            }
        }
    }

    let deepest = |stmts: &[StmtId]| stmts.iter().map(|&id| loops.depth(cfg.block_of(id))).max();
    let by_worth = found
        .into_iter()
        .sorted_by_cached_key(|((_, scope), stmts)| (*scope, std::cmp::Reverse((deepest(stmts), stmts.len()))));
    let mut promotions = Vec::new();
    for (_, in_scope) in &by_worth.chunk_by(|((_, scope), _)| *scope) {
        for (nth, ((var, scope), mentions)) in in_scope.enumerate() {
            if nth >= MOST_PROMOTED {
                edit.decline(mentions[0], || Obstacle::NoRoom.reason(var));
                continue;
            }
            let mut promotion =
                Promotion { var, scope, mentions, stored_at_once: Vec::new(), stored_on_leaving: Vec::new() };
            promotion.place_stores(edit, cx, &hidden);
            promotions.push(promotion);
        }
    }
    promotions
}

/// For each variable that lies in memory, the statements that name it. One in the pool cannot be told from the others.
fn mentions_in_memory(routine: &Routine, cx: &Context) -> IndexMap<VarId, Vec<StmtId>, FxBuildHasher> {
    let (in_memory, aliases) = (in_memory(routine), cx.aliases(routine));
    let mut mentions = IndexMap::<VarId, Vec<StmtId>, FxBuildHasher>::default();
    for id in cx.cfg(routine).reachable_stmts() {
        let mut note = |var: VarId| {
            if in_memory.contains(var.index()) && !aliases.is_pooled(var) {
                let stmts = mentions.entry(var).or_default();
                if stmts.last() != Some(&id) {
                    stmts.push(id);
                }
            }
        };
        routine[id].instr.each_use(&mut note);
        if let Some(dest) = routine[id].instr.dest() {
            note(dest);
        }
    }
    mentions
}

impl Promotion {
    fn place_stores(&mut self, routine: &Routine, cx: &Context, hidden: &Hidden) {
        let (cfg, loops, dominators) = (cx.cfg(routine), cx.loops(routine), cx.dominators(routine));
        // A caller may pass a constant that cannot be written, so no store may be made up for an argument.
        let is_argument = routine[self.var].storage == Storage::Reference;
        let haste = |block, loop_id| {
            if let Some(at) = first_within(loops, &hidden.reads[self.var], loop_id) {
                Some(Haste::MayBeRead { at })
            } else if loops.exits(loop_id).len() > MOST_EDGES {
                Some(Haste::ManyExits)
            } else if is_argument && !loops.exits(loop_id).all(|exit| dominators.dominates(block, exit.from)) {
                Some(Haste::MayBeSkipped)
            } else {
                None
            }
        };
        for &id in self.mentions.iter().filter(|&&id| routine[id].instr.dest() == Some(self.var)) {
            let block = cfg.block_of(id);
            let may_wait = |&loop_id: &LoopId| {
                self.scope.is_none_or(|scope| loops.encloses(scope, loop_id)) && haste(block, loop_id).is_none()
            };
            match loops.around(block).take(MOST_EDGES).take_while(may_wait).last() {
                Some(loop_id) => self.stored_on_leaving.push(loop_id),
                None => {
                    let haste = loops.innermost(block).and_then(|innermost| haste(block, innermost));
                    self.stored_at_once.push((id, haste.unwrap_or(Haste::NoLoop)));
                }
            }
        }
        self.stored_on_leaving.sort_unstable();
        self.stored_on_leaving.dedup();
    }
}

impl Hidden {
    fn new(routine: &Routine, cx: &Context) -> Hidden {
        let (cfg, loops, aliases) = (cx.cfg(routine), cx.loops(routine), cx.aliases(routine));
        let outside = cfg.blocks().filter(|&block| loops.innermost(block).is_none());
        let mut hidden = Hidden::default();
        for block in outside.chain(loops.ids().flat_map(|id| loops.own_blocks(id).iter().copied())) {
            let scope = loops.innermost(block);
            for &id in cfg.stmts(block) {
                let note = |scopes: &mut SecondaryMap<VarId, Vec<(Scope, StmtId)>>, place: Place| {
                    let is_new = |&var: &VarId| scopes[var].last().is_none_or(|last| last.0 != scope);
                    if let Some(var) = aliases.variable(place).filter(is_new) {
                        scopes[var].push((scope, id));
                    }
                };
                let instr = &routine[id].instr;
                let mut named = smallvec::SmallVec::<[Place; 4]>::new();
                instr.each_use(|var| named.push(aliases.place(var)));
                // Each name accounts for one of the visits to its place.
                aliases.each_read(id, instr, |place| match named.iter().position(|&it| it == place) {
                    Some(nth) => _ = named.swap_remove(nth),
                    None => note(&mut hidden.reads, place),
                });
                let mut named = instr.dest().map(|dest| aliases.place(dest));
                aliases.each_write(id, instr, |place| {
                    if named.take_if(|it| *it == place).is_none() {
                        note(&mut hidden.writes, place);
                    }
                });
            }
        }
        hidden
    }
}

fn first_within(loops: &Loops, scopes: &[(Scope, StmtId)], loop_id: LoopId) -> Option<StmtId> {
    let &(scope, id) = scopes.get(scopes.partition_point(|&(scope, _)| scope < Some(loop_id)))?;
    loops.encloses(loop_id, scope?).then_some(id)
}
