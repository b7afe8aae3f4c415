//! Delaying a variable's next value until its old one has been read.
//!
//! If a loop works out the next value while it still needs the old, the two cannot share a name, and leaving SSA form
//! costs a copy on every trip. A later place in the same block often avoids that.
//!
//! ```text
//! L: n_1 = phi(B1: n, B2: n_2)          L: n_1 = phi(B1: n, B2: n_2)
//!    n_2 = n_1 - 1                =>       print n_1
//!    print n_1                             n_2 = n_1 - 1
//! ```

use do10_ir::{Cfg, Editor, Position, Routine, StmtId, VarId, because};

use crate::analysis::{Def, algebra};
use crate::pass::{Context, Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "delay",
    title: "Delaying next values",
    idea: "A loop works out a variable's next value only once it has finished with the old, so the two can share a name.",
    needs: Needs::Ssa,
    keeps_ssa: true,
    run,
    ..Pass::PLAIN
};

/// How many statements below a definition are searched for readers of the old value.
const FURTHEST: usize = 32;

/// `def` assigns `next`, which a phi takes round a loop as `old`.
struct Update {
    def: StmtId,
    old: VarId,
    next: VarId,
}

fn run(edit: &mut Editor, cx: &Context) {
    let cfg = cx.cfg(edit);
    for update in find_updates(edit, cx) {
        let Some(reader) = last_reader(edit, cfg, &update) else { continue };
        let Update { def, old, next } = update;
        let reason =
            because!("delay", "{reader} still reads {old}, which {next} replaces on the next trip", reader, old, next);
        edit.step(reason).move_to(def, Position::After(reader));
    }
}

/// The statements that give phis their values round back edges, and that would give the same values further down.
fn find_updates(routine: &Routine, cx: &Context) -> Vec<Update> {
    let (cfg, loops, hssa) = (cx.cfg(routine), cx.loops(routine), cx.hssa(routine));
    let has_one_value = hssa.single_values(routine, cx.aliases(routine));
    let mut updates = Vec::new();
    for &edge in loops.ids().flat_map(|loop_id| &loops[loop_id].back_edges) {
        for (id, phi) in cfg.phis(routine, edge.to) {
            // Find the assignment whose value comes round this edge.
            let nth = phi.arg_index(edge);
            let (_, argument) = phi.args[nth];
            let Some(version) = hssa.phi_arg(id, nth, argument) else { continue };
            let Def::Stmt(def) = hssa.def(version) else { continue };
            let instr = &routine[def].instr;
            let (Some(next), Some(value)) = (instr.dest(), instr.value()) else { continue };

            // It can move if no statement that it passes could change what it reads or writes.
            let is_steady = !algebra::reads_memory(value) && value.vars().all(&has_one_value);
            if is_steady && has_one_value(next) {
                updates.push(Update { def, old: phi.dest, next });
            }
        }
    }
    updates
}

/// The last statement of the block that reads the old value, if the definition can go below it.
fn last_reader(routine: &Routine, cfg: &Cfg, &Update { def, old, next }: &Update) -> Option<StmtId> {
    let rest = routine.below(Position::After(def)).take_while(|&id| cfg.block_of(id) == cfg.block_of(def));
    let mut last = None;
    // The definition must stay above the first reader of its own value, and above the block's jump.
    let mut must_stay_above = false;
    for id in rest.take(FURTHEST) {
        let instr = &routine[id].instr;
        must_stay_above |= instr.uses(next) || instr.is_jump();
        if instr.uses(old) {
            if must_stay_above {
                return None;
            }
            last = Some(id);
        }
    }
    last
}
