//! The trace of renaming: the walk down the dominator tree, with each variable's stack.

use std::collections::BTreeMap;

use do10_ir::trace::{Phase, Step, Term, Trace};
use do10_ir::{BlockId, Cfg, Edge, EntityRef, Operand, StmtId, VarId, formula, says};
use itertools::Itertools;
use smol_str::SmolStr;

use super::{Renaming, SsaForm, leaving_stmt};
use crate::analysis::hssa::Event;
use crate::analysis::{Def, Version};

pub(super) struct RenamingSteps<'a> {
    ssa: &'a SsaForm<'a>,
    renaming: &'a Renaming,
    trace: &'a Trace,
    /// Above the value on entry.
    stacks: BTreeMap<VarId, Vec<Version>>,
    /// For each block, its phis, new and old.
    phis: Vec<Vec<PhiRow>>,
}

/// A phi as the table has it so far.
struct PhiRow {
    row: Term,
    version: Version,
    dest: Term,
    /// Each way in, and what it brings once that is known.
    args: Vec<(Edge, Option<Term>)>,
}

impl<'a> RenamingSteps<'a> {
    pub(super) fn new(ssa: &'a SsaForm<'a>, renaming: &'a Renaming, trace: &'a Trace) -> RenamingSteps<'a> {
        let phis = ssa.cfg.nodes().map(|block| phi_rows(ssa, block)).collect();
        let stacks = ssa.routine.vars().keys().filter(|&var| renaming.is_renamed(var)).map(|var| (var, Vec::new()));
        let steps = RenamingSteps { ssa, renaming, trace, stacks: stacks.collect(), phis };
        let title = says!("Renaming, down the dominator tree");
        trace.phase(|| Phase::round(title).with_table(&[("at", "line"), ("text", "becomes")]));
        steps.tell(steps.opening());
        steps
    }

    pub(super) fn hear(&mut self, event: Event) {
        match event {
            _ if !self.trace.is_on() => {}
            Event::Placed { .. } => {}
            Event::Entered(block) => self.enter(block),
            Event::Renamed(id) => self.rename(id),
            Event::Passed(edge) => self.pass(edge),
            Event::Left(block) => self.leave(block),
        }
    }

    fn opening(&self) -> Step {
        let sentence = says!(
            "Each variable has a stack, with the plain name at the bottom for its value on entry. A use takes the name \
             on top, and a definition pushes a new one."
        );
        let mut step = Step::new(Cfg::ENTRY, sentence);
        for block in self.ssa.cfg.nodes() {
            for phi in &self.phis[block.index()] {
                step.write(&phi.row, "text", phi.text());
            }
            for &id in self.ssa.cfg.stmts(block).iter().filter(|&&id| self.is_affected(id)) {
                step.write(id, "text", Term::Code(id));
            }
        }
        step
    }

    fn enter(&mut self, block: BlockId) {
        if block == Cfg::ENTRY || block == self.ssa.cfg.exit() && self.phis[block.index()].is_empty() {
            return;
        }
        let mut step = Step::new(block, says!("The walk comes to {block}.", block));
        let mut phis = std::mem::take(&mut self.phis[block.index()]);
        for phi in phis.iter_mut().filter(|phi| self.ssa.variable(phi.version).is_some()) {
            phi.dest = self.name(phi.version).into();
            step.say(says!("A phi defines {name}, which is pushed.", name = &phi.dest));
            step.write(&phi.row, "text", phi.text());
            self.stacks.entry(self.var(phi.version)).or_default().push(phi.version);
        }
        self.phis[block.index()] = phis;
        self.tell(step);
    }

    fn rename(&mut self, id: StmtId) {
        if !self.is_affected(id) {
            return;
        }
        let SsaForm { routine, aliases, hssa, .. } = *self.ssa;
        let mut used = Vec::new();
        routine[id].instr.each_use(|var| used.push((var, hssa.read(id, aliases.place(var)))));
        let read =
            used.iter().map(|&(_, version)| version).unique().filter(|&version| self.ssa.variable(version).is_some());
        let read = read.map(|version| self.name(version)).collect_vec();
        let made = routine[id].instr.dest().map(|dest| (dest, hssa.defined_by(id)));
        let code =
            Term::Renamed(id, used.into_iter().chain(made).map(|(var, version)| self.name_as(var, version)).collect());

        let mut step = Step::new(id, says!("It becomes {code}.", code = &code)).writing(id, "text", code);
        if !read.is_empty() {
            step.say(says!("It reads what is on top: {read}.", read = Term::all(read)));
        }
        if let Some((_, made)) = made.filter(|&(_, made)| self.ssa.variable(made).is_some()) {
            step.say(says!("{name} is pushed.", name = self.name(made)));
            self.stacks.entry(self.var(made)).or_default().push(made);
        }
        self.tell(step);
    }

    fn pass(&mut self, edge: Edge) {
        let mut phis = std::mem::take(&mut self.phis[edge.to.index()]);
        let (mut names, mut texts) = (Vec::new(), Vec::new());
        for phi in &mut phis {
            let name = self.argument(phi.version, edge);
            if let Some((_, arg)) = phi.args.iter_mut().find(|(way, _)| *way == edge) {
                names.push(arg.insert(name).clone());
                texts.push((phi.row.clone(), phi.text()));
            }
        }
        self.phis[edge.to.index()] = phis;
        if !names.is_empty() {
            let (to, names) = (edge.to, Term::all(names));
            let mut step = Step::new(edge, says!("This edge brings {names} to the phis of {to}.", names, to));
            for (row, text) in texts {
                step.write(row, "text", text);
            }
            self.tell(step);
        }
    }

    fn leave(&mut self, block: BlockId) {
        let SsaForm { cfg, hssa, .. } = *self.ssa;
        let mut popped = Vec::new();
        for stack in self.stacks.values_mut() {
            while let Some(version) = stack.pop_if(|version| hssa.block(cfg, *version) == block) {
                popped.push(version);
            }
        }
        if !popped.is_empty() {
            let popped = Term::all(popped.into_iter().map(|version| self.name(version)));
            let sentence =
                says!("All that {block} dominates is done, so the walk leaves it, and pops {popped}.", block, popped);
            self.tell(Step::new(block, sentence));
        }
    }

    fn tell(&self, step: Step) {
        let stack = |(&var, versions): (&VarId, &Vec<Version>)| {
            let names = versions.iter().flat_map(|&version| [" ".into(), Term::from(self.name(version))]);
            formula!["[", var, Term::Formula(names.collect()), "]"]
        };
        self.trace.step(|| step.with_state("stacks", Term::list(self.stacks.iter().map(stack))));
    }

    /// What an edge brings to the merge or phi that defines a version.
    fn argument(&self, version: Version, edge: Edge) -> Term {
        let SsaForm { routine, hssa, cfg, .. } = *self.ssa;
        let Def::Stmt(id) = hssa.def(version) else {
            return self.name(hssa.merge_args(version)[edge.nth as usize]).into();
        };
        let (_, phi) = cfg.phis(routine, edge.to).find(|&(other, _)| other == id).expect("it is a phi of this block");
        let at = phi.arg_index(edge);
        let operand: Operand = phi.args[at].1;
        hssa.phi_arg(id, at, operand).map_or(operand.into(), |read| self.name(read).into())
    }

    /// Whether a statement, other than a phi, names a variable that is renamed.
    fn is_affected(&self, id: StmtId) -> bool {
        let instr = &self.ssa.routine[id].instr;
        let mut is_affected = instr.dest().is_some_and(|dest| self.renaming.is_renamed(dest));
        instr.each_use(|var| is_affected |= self.renaming.is_renamed(var));
        is_affected && !instr.is_phi()
    }

    fn name(&self, version: Version) -> SmolStr {
        self.name_as(self.var(version), version)
    }

    fn name_as(&self, var: VarId, version: Version) -> SmolStr {
        let given = &self.renaming.names[version];
        if given.is_empty() { self.ssa.routine[var].name.clone() } else { given.clone() }
    }

    fn var(&self, version: Version) -> VarId {
        self.ssa.aliases.variable(self.ssa.hssa.place(version)).expect("only variables are renamed")
    }
}

fn phi_rows(ssa: &SsaForm, block: BlockId) -> Vec<PhiRow> {
    let SsaForm { routine, cfg, hssa, .. } = *ssa;
    if !cfg.is_reachable(block) {
        return Vec::new();
    }
    let ways =
        cfg.edges_into(block).filter(|&edge| cfg.is_reachable(edge.from) && leaving_stmt(routine, edge).is_none());
    let ways = ways.map(|edge| (edge, None)).collect_vec();
    let row = |row: Term, version, var: VarId| PhiRow { row, version, dest: var.into(), args: ways.clone() };
    let new = hssa.merges(block).iter().filter_map(|&merge| Some((ssa.new_phi_for(merge)?, merge))).sorted();
    let new = new.map(|(var, merge)| row(formula![block, " φ", var], merge, var));
    new.chain(cfg.phis(routine, block).map(|(id, phi)| row(id.into(), hssa.defined_by(id), phi.dest))).collect()
}

impl PhiRow {
    /// `i_2 = phi(B1: i_1, B3: ?)`
    fn text(&self) -> Term {
        let arg = |(edge, name): &(Edge, Option<Term>)| formula![edge.from, ": ", name.clone().unwrap_or("?".into())];
        formula![&self.dest, " = phi(", Term::list(self.args.iter().map(arg)), ")"]
    }
}
