//! Register allocation by graph colouring (Chaitin; Appel, chapter 11), for 3AC and for machine code alike.
//!
//! Build the interference graph and colour it. If a variable gets no colour, keep it in memory, with a load before each
//! use and a store after each assignment, and start again. Then give every variable its register.

use do10_ir::machine::{Reg, Stage};
use do10_ir::trace::Trace;
use do10_ir::{Cfg, Editor, Reason, Routine, RoutineId, SecondaryMap, StepEditor, StmtId, VarId, because};

use crate::analysis::machine::{Class, Colouring, Interference, LiveRegisters, MOST_LIVE, Palette, Role};
use crate::analysis::{Dominators, Loops};
use crate::support::Table;

/// Where a variable ends up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Register(Reg),
    Slot(VarId),
    /// It is a constant, which is made again wherever it is needed.
    Remade,
}

/// Runs the allocator on a copy of a routine, to show what it would do. The copy has the names of the spill slots.
pub fn homes(routine: &Routine, id: RoutineId, registers: usize, trace: &Trace) -> (Routine, Vec<(VarId, Home)>) {
    let mut copy = routine.clone();
    let mut edit = Editor::new(id, &mut copy, None);
    let allocate = if routine.stage == Stage::Tac { super::colour::colour } else { super::allocate::allocate };
    let homes = allocate(&mut edit, registers, trace);
    edit.finish();
    (copy, homes)
}

/// What differs between the two kinds of code.
pub(super) trait Target {
    /// The variables that are not [`Role::Ordinary`].
    fn roles(&mut self) -> &mut SecondaryMap<VarId, Role>;

    /// Moves some coalesced variables to memory, given the statements that name them.
    fn spill(&mut self, step: &mut StepEditor, vars: &[VarId], mentions: &[StmtId]);

    /// Gives them their register, in those statements.
    fn rename(&mut self, step: &mut StepEditor, vars: &[VarId], colour: Reg, mentions: &[StmtId]);

    /// Whether a statement copies a register, or a place in memory, to itself.
    fn is_idle(&self, edit: &Editor, id: StmtId) -> bool;
}

pub(super) fn allocate(edit: &mut Editor, palette: &Palette, target: &mut impl Target, trace: &Trace) {
    loop {
        let cfg = Cfg::new(edit);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let roles = target.roles();
        let graph = Interference::new(edit, &cfg, &loops, palette, |var| roles[var]);
        let classes = Colouring::classes(edit, graph, palette, trace);
        let mentions = mentions(edit, &cfg, &classes);
        if classes.iter().all(|class| class.colour.is_some()) {
            give_registers(edit, palette, target, &classes, &mentions);
            return remove_idle_copies(edit, &cfg, target);
        }
        for (nth, class) in classes.iter().enumerate().filter(|(_, class)| class.colour.is_none()) {
            let role = target.roles()[class.vars[0]];
            target.spill(&mut edit.step(|| why_spilled(class, role)), &class.vars, &mentions[nth]);
        }
    }
}

fn why_spilled(class: &Class, role: Role) -> Reason {
    let vars = class.vars.clone();
    match class.choices {
        _ if class.is_crowded_out => because!(
            "crowded",
            "{vars} is live where over {limit} variables are, and the graph is kept smaller than that",
            vars,
            limit = MOST_LIVE
        )(),
        _ if role == Role::Constant && vars.len() == 1 => because!(
            "remake",
            "no colour was left for {vars}, and its one assignment can be repeated before each use, so it needs no slot",
            vars
        )(),
        0 => because!(
            "no-choice",
            "every register on offer interferes with {vars}, as happens across a call that may change them all",
            vars
        )(),
        choices => because!(
            "spill",
            "no colour was left for {vars}, since neighbours took all that would do ({choices})",
            vars,
            choices
        )(),
    }
}

fn give_registers(
    edit: &mut Editor,
    palette: &Palette,
    target: &mut impl Target,
    classes: &[Class],
    mentions: &Table<StmtId>,
) {
    for (nth, Class { vars, colour, .. }) in classes.iter().enumerate() {
        let colour = colour.expect("nothing is spilled any more");
        let mut step = edit.step(because!(
            "colour",
            "nothing that interferes with {vars} gets {register}",
            vars = vars.clone(),
            register = format!("`{}`", palette.name(colour))
        ));
        target.rename(&mut step, vars, colour, &mentions[nth]);
    }
}

fn remove_idle_copies(edit: &mut Editor, cfg: &Cfg, target: &impl Target) {
    for &id in cfg.listing() {
        if target.is_idle(edit, id) {
            edit.step(because!("same-home", "both its ends have the same home")).remove(id);
        }
    }
}

/// For each class, the statements that name one of its variables, in order.
fn mentions(edit: &Editor, cfg: &Cfg, classes: &[Class]) -> Table<StmtId> {
    let mut class_of = SecondaryMap::<Reg, Option<u32>>::new();
    for (nth, class) in classes.iter().enumerate() {
        for &var in &class.vars {
            class_of[var.into()] = Some(nth as u32);
        }
    }
    let (registers, mut pairs) = (LiveRegisters::new(edit), Vec::new());
    for &id in cfg.listing() {
        let (effects, first) = (registers.effects(&edit[id].instr), pairs.len());
        for class in effects.uses.into_iter().chain(effects.dest).filter_map(|reg| class_of[reg]) {
            if !pairs[first..].contains(&(class, id)) {
                pairs.push((class, id));
            }
        }
    }
    Table::new(classes.len(), &pairs)
}
