//! A user's analysis that maps each integer variable to a value of a finite lattice.
//!
//! The meet is taken a variable at a time. An assignment gives its variable the value that the rules say, or ⊥ if none
//! does. Whatever else a statement may change, through a pointer or in a call, becomes ⊥.

use std::borrow::Cow;
use std::collections::BTreeMap;

use do10_ir::dataflow::spec::{Element, MapSpec, Shape};
use do10_ir::dataflow::{Analysis, ByStatement, Diagram, Direction, Shown};
use do10_ir::trace::Term;
use do10_ir::{BitSet, BlockId, Cfg, Edge, EntityRef, Operand, Routine, StmtId, VarId, formula};

use super::values::{Ruling, assigned, taught};
use crate::analysis::{Aliases, Facts, Liveness};

/// It has every variable of the source. A temporary comes with its first value, and goes once it is dead.
pub type Values = BTreeMap<VarId, Element>;

pub struct OwnMap<'a> {
    pub spec: &'a MapSpec,
    pub(super) routine: &'a Routine,
    pub(super) cfg: &'a Cfg,
    aliases: &'a Aliases,
    liveness: &'a Liveness,
    /// Every variable of the source is ⊤.
    initial: Values,
}

impl<'a> OwnMap<'a> {
    pub(super) fn new(spec: &'a MapSpec, routine: &'a Routine, facts: Facts<'a>) -> OwnMap<'a> {
        let (cfg, aliases, liveness) = (facts.cfg(routine), facts.aliases(routine), facts.liveness(routine));
        let mut map = OwnMap { spec, routine, cfg, aliases, liveness, initial: Values::new() };
        let lasting = routine.vars().keys().filter(|&var| map.tracks(var) && !map.is_passing(var));
        map.initial = lasting.map(|var| (var, spec.lattice.top())).collect();
        map
    }

    pub(super) fn size(&self) -> usize {
        self.initial.len()
    }

    /// Whether it is an integer that the routine mentions.
    pub(crate) fn tracks(&self, var: VarId) -> bool {
        let is_mentioned = self.aliases.variable(self.aliases.place(var)) == Some(var);
        is_mentioned && self.routine[var].is_scalar() && self.routine[var].ty.is_integer()
    }

    /// Temporaries and the versions of SSA form are too many to carry everywhere.
    fn is_passing(&self, var: VarId) -> bool {
        self.routine[var].temporary || self.routine[var].version_of.is_some()
    }

    pub fn value(&self, operand: Operand, values: &Values) -> Element {
        let lattice = &self.spec.lattice;
        match (operand.var(), operand.int()) {
            (Some(var), _) if self.tracks(var) => values.get(&var).copied().unwrap_or(lattice.top()),
            (_, Some(number)) => self.spec.value_of(number),
            _ => lattice.bottom(),
        }
    }

    /// The value that a statement gives its destination.
    pub fn assigned(&self, shape: &Shape, values: &Values) -> Ruling {
        assigned(self.spec, shape, |operand| self.value(operand, values))
    }

    /// The comparison that holds on an edge, written both ways round.
    pub(super) fn assumed(&self, edge: Edge) -> Option<[Shape; 2]> {
        let &jump = self.cfg.stmts(edge.from).last()?;
        Shape::of_edge(self.routine, &self.routine[jump].instr, edge.kind)
    }

    pub(super) fn taught(&self, shapes: &[Shape; 2], nth: usize, values: &Values) -> Ruling {
        taught(self.spec, shapes, nth, |operand| self.value(operand, values))
    }

    /// Gives a statement's destination this value. Whatever else the statement may write is no longer known.
    fn assign(&self, id: StmtId, value: Element, values: &mut Values) {
        let instr = &self.routine[id].instr;
        self.aliases.each_write(id, instr, |place| {
            if let Some(var) = self.aliases.variable(place).filter(|&var| self.tracks(var)) {
                values.insert(var, if instr.dest() == Some(var) { value } else { self.spec.lattice.bottom() });
            }
        });
    }

    /// Whether a fact has this variable, where these places are live.
    fn is_kept(&self, var: VarId, live: &BitSet) -> bool {
        !self.is_passing(var) || live.contains(self.aliases.place(var).index())
    }
}

impl Analysis for OwnMap<'_> {
    type Fact = Values;

    fn direction(&self) -> Direction {
        Direction::Forward
    }

    fn boundary(&self) -> Values {
        let is_given = |&var: &VarId| self.tracks(var) && self.is_kept(var, self.liveness.live_out(Cfg::ENTRY));
        self.routine.vars().keys().filter(is_given).map(|var| (var, self.spec.boundary)).collect()
    }

    fn initial(&self) -> Values {
        self.initial.clone()
    }

    fn meet(&self, values: &mut Values, others: &Values) {
        for (&var, &other) in others {
            let value = values.entry(var).or_insert(other);
            *value = self.spec.lattice.meet(*value, other);
        }
    }

    fn transfer(&self, block: BlockId, values: &mut Values) {
        for &id in self.cfg.stmts(block) {
            self.transfer_stmt(id, values);
        }
    }

    /// First comes what the branch teaches. Then the phis copy their arguments, all at once.
    fn transfer_edge<'f>(&self, edge: Edge, before: &'f Values) -> Cow<'f, Values> {
        let mut values = Cow::Borrowed(before);
        if let Some(shapes) = self.assumed(edge) {
            for (nth, operand) in shapes[0].operands.iter().enumerate() {
                if let Some(var) = operand.var().filter(|var| before.contains_key(var)) {
                    values.to_mut().insert(var, self.taught(&shapes, nth, before).value);
                }
            }
        }
        let phis = self.cfg.phis(self.routine, edge.to);
        let chosen: Vec<_> = phis.map(|(id, phi)| (id, self.value(phi.args[phi.arg_index(edge)].1, &values))).collect();
        // Another way into the block may have let a dead temporary go already, and the meet would then be wrong.
        let is_dead = |var: &VarId| !self.is_kept(*var, self.liveness.live_in(edge.to));
        if values.keys().any(is_dead) {
            values.to_mut().retain(|var, _| !is_dead(var));
        }
        for (id, value) in chosen {
            self.assign(id, value, values.to_mut());
        }
        values
    }
}

impl Shown for OwnMap<'_> {
    fn show(&self, values: &Values) -> Term {
        let lattice = &self.spec.lattice;
        if self.spec.top_is_no_value() && !values.is_empty() && *values == self.initial {
            return lattice.name(lattice.top()).into();
        }
        Term::sorted_set(values.iter().map(|(&var, &value)| formula![var, " = ", lattice.name(value)]))
    }

    fn edge_does(&self, edge: Edge) -> &'static str {
        if self.cfg.phis(self.routine, edge.to).next().is_some() {
            "applies any rule for its test, works out the phis at its end, and drops what they leave dead"
        } else if self.routine.vars().keys().any(|var| self.tracks(var) && self.is_passing(var)) {
            "applies any rule for its test, and drops any dead temporaries"
        } else {
            "applies the rule for its test"
        }
    }

    fn values(&self, values: &Values) -> Vec<(VarId, Term)> {
        values.iter().map(|(&var, &value)| (var, self.spec.lattice.name(value).into())).collect()
    }

    fn diagram(&self, of: Option<VarId>, facts: &[Values]) -> Diagram {
        let lattice = &self.spec.lattice;
        let value = |values: &Values| of.map_or(lattice.top(), |var| self.value(var.into(), values));
        let (elements, marked) = (Vec::from_iter(lattice.elements()), Vec::from_iter(facts.iter().map(value)));
        Diagram::new(&elements, &marked, |&a, &b| lattice.meet(a, b), |&element| lattice.name(element).into())
    }
}

impl ByStatement for OwnMap<'_> {
    fn transfer_stmt(&self, id: StmtId, values: &mut Values) {
        let (instr, block) = (&self.routine[id].instr, self.cfg.block_of(id));
        if !instr.is_phi() {
            self.assign(id, self.assigned(&Shape::of_statement(instr), values).value, values);
        }
        if self.cfg.stmts(block).last() == Some(&id) {
            // The edges still need what a branch tests.
            let is_tested = |var| !instr.targets().is_empty() && instr.uses(var);
            values.retain(|&var, _| self.is_kept(var, self.liveness.live_out(block)) || is_tested(var));
        }
    }
}
