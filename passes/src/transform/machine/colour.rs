//! Graph colouring for 3AC, as textbooks show it. The algorithm is in `colouring`; this is how statements are rewritten.
//!
//! Inputs and parameters compete like any other variable. Copies at the start and at the end stand for their arriving
//! in registers, and for the results' leaving in them.
//!
//! ```text
//!                      r1 = a
//! t1 = a + 1           r2 = r1 + 1
//! x = t1 * a     =>    r1 = r2 * r1
//!                      x = r1
//! ```

use do10_ir::machine::Reg;
use do10_ir::trace::Trace;
use do10_ir::{BitSet, Cfg, Editor, EntityRef, Instr, Position, SecondaryMap, StepEditor, StmtId, VarId, Way};
use itertools::Itertools;

use super::colouring::{self, Home, Target};
use crate::analysis::machine::{Colouring, Interference, LiveRegisters, Palette, Role};
use crate::pass::{Context, Needs, Options, Pass};
use crate::rewrite::Registers;

pub(crate) const PASS: Pass = Pass {
    name: "colour",
    title: "Register allocation by graph colouring",
    idea: "Variables that never interfere share a register, the ends of a copy if they can, and the rest are spilled.",
    relies_on: &[Interference::VIEW, Colouring::VIEW],
    options: Options::Number { least: 2, most: Palette::MOST_NUMBERED, default: 8 },
    needs: Needs::Modes,
    run,
    ..Pass::PLAIN
};

fn run(edit: &mut Editor, cx: &Context) {
    colour(edit, cx.number(&PASS), &Trace::off());
}

pub(crate) fn colour(edit: &mut Editor, count: usize, trace: &Trace) -> Vec<(VarId, Home)> {
    let cfg = Cfg::new(edit);
    let liveness = LiveRegisters::new(edit).solve(edit, &cfg);
    let mut exits = Vec::new();
    for edge in cfg.edges_into(cfg.exit()) {
        exits.push(match edge.way {
            Way::Jump(id) if matches!(edit[id].instr, Instr::Return(_)) => Position::Before(id),
            Way::Jump(id) if edit[id].instr == Instr::Stop => continue,
            _ => Position::End,
        });
    }
    let (arriving, leaving) = (liveness.entry(Cfg::ENTRY).clone(), liveness.exit(cfg.exit()).clone());
    let exits = exits.into_iter().sorted_by_key(|&at| at == Position::End).dedup().collect();
    let (roles, homes) = Default::default();
    let mut target = Tac { registers: Registers::new(count), roles, homes, slots: 0, arriving, leaving, exits };
    colouring::allocate(edit, &Palette::numbered(count), &mut target, trace);
    target.homes
}

struct Tac {
    registers: Registers,
    roles: SecondaryMap<VarId, Role>,
    homes: Vec<(VarId, Home)>,
    slots: usize,
    /// What is live on entry, and on exit.
    arriving: BitSet,
    leaving: BitSet,
    exits: Vec<Position>,
}

impl Tac {
    /// Copies a variable's first value to its new home, and its last value back, if the world outside may look.
    fn connect(&self, step: &mut StepEditor, var: VarId, home: VarId) {
        let member = Reg::from(var).index();
        if self.arriving.contains(member) {
            step.insert(Position::Start, Instr::copy(home, var));
        }
        if self.leaving.contains(member) {
            for &at in &self.exits {
                step.insert(at, Instr::copy(var, home));
            }
        }
    }

    fn carrier(&mut self, step: &mut StepEditor, slot: VarId) -> VarId {
        let var = step.temporary(step[slot].ty);
        self.roles[var] = Role::Carrier;
        var
    }

    /// A statement that needs more registers than there are, as a call may, reads the rest from memory where they are.
    fn has_register_to_spare(&self, step: &StepEditor, id: StmtId) -> bool {
        let mut carriers = Vec::new();
        for part in step.folded_into(id).into_iter().chain([id]) {
            step[part].instr.each_use(|var| carriers.extend(Some(var).filter(|&var| self.roles[var] == Role::Carrier)));
        }
        carriers.into_iter().unique().count() < self.registers.count
    }
}

impl Target for Tac {
    fn roles(&mut self) -> &mut SecondaryMap<VarId, Role> {
        &mut self.roles
    }

    fn spill(&mut self, step: &mut StepEditor, vars: &[VarId], mentions: &[StmtId]) {
        self.slots += 1;
        let slot = self.registers.spill_slot(step, self.slots, step[vars[0]].ty);
        self.roles[slot] = Role::Memory;
        for &id in mentions {
            let mut instr = step[id].instr.renamed(|var| if vars.binary_search(&var).is_ok() { slot } else { var });
            let whole = step.whole_statement(id);
            // A copy is itself the load or the store.
            if instr.as_copy().is_none() {
                if instr.uses(slot) && self.has_register_to_spare(step, whole) {
                    let carrier = self.carrier(step, slot);
                    step.insert(Position::Before(step.folded_into(whole).unwrap_or(whole)), Instr::copy(carrier, slot));
                    instr = instr.substituted(slot.into(), carrier.into());
                }
                if let Some(dest) = instr.dest_mut().filter(|dest| **dest == slot) {
                    *dest = self.carrier(step, slot);
                    step.insert(Position::After(id), Instr::copy(slot, *dest));
                }
            }
            step.replace(id, instr);
        }
        for &var in vars {
            self.roles[var] = Role::Memory;
            self.homes.push((var, Home::Slot(slot)));
            self.connect(step, var, slot);
        }
    }

    fn rename(&mut self, step: &mut StepEditor, vars: &[VarId], colour: Reg, mentions: &[StmtId]) {
        // The ends of a copy have the same type, so one name does for them all.
        let register = self.registers.register(step, colour.index() + 1, step[vars[0]].ty);
        for &id in mentions {
            step.replace(
                id,
                step[id].instr.renamed(|var| if vars.binary_search(&var).is_ok() { register } else { var }),
            );
        }
        for &var in vars {
            self.homes.push((var, Home::Register(colour)));
            self.connect(step, var, register);
        }
    }

    fn is_idle(&self, edit: &Editor, id: StmtId) -> bool {
        edit[id].instr.as_copy().is_some_and(|(to, from)| to == from)
    }
}
