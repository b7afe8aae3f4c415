//! A program's interference graph, with the reason for each edge, and what colouring makes of it.

use do10_ir::machine::Reg;
use do10_ir::trace::Trace;
use do10_ir::{Cfg, EntityRef, Routine, StmtId};
use do10_passes::analysis::Facts;
use do10_passes::analysis::machine::{Colouring, Interference, LiveRegisters, NodeIndex, Palette, Role};
use itertools::Itertools;

use crate::lab::marking::Subject;

pub(crate) struct Conflicts<'a> {
    routine: &'a Routine,
    facts: Facts<'a>,
    pub graph: Interference,
}

/// A statement that assigns a variable of the graph.
pub(crate) struct Assignment {
    stmt: StmtId,
    pub dest: NodeIndex,
    pub operands: Vec<NodeIndex>,
    pub is_copy: bool,
    pub live_after: Vec<NodeIndex>,
}

impl<'a> Conflicts<'a> {
    pub(crate) fn new(routine: &'a Routine, facts: Facts<'a>) -> Conflicts<'a> {
        Conflicts { routine, facts, graph: graph(routine, facts, &Palette::numbered(Palette::MOST_NUMBERED)) }
    }

    pub(crate) fn of(subject: &'a Subject) -> Conflicts<'a> {
        Conflicts::new(subject.routine(), subject.facts())
    }

    /// In the order of their names.
    pub(crate) fn nodes(&self) -> Vec<NodeIndex> {
        (0..self.graph.nodes.len()).sorted_by_key(|&node| self.name(node)).collect()
    }

    pub(crate) fn name(&self, node: NodeIndex) -> &'a str {
        &self.routine[self.graph.nodes[node].var].name
    }

    pub(crate) fn neighbours(&self, node: NodeIndex) -> impl Iterator<Item = &'a str> {
        self.graph.nodes[node].neighbours.iter().map(|&other| self.name(other))
    }

    pub(crate) fn cost(&self, node: NodeIndex) -> u64 {
        self.graph.nodes[node].cost as u64
    }

    /// The fewest with which simplifying never gets stuck. That does not depend on the order of its choices.
    pub(crate) fn registers(&self) -> usize {
        let (mut left, mut registers) = (self.nodes(), 0);
        let degree =
            |node: NodeIndex, left: &[NodeIndex]| left.iter().filter(|&&it| self.graph.interferes(node, it)).count();
        while let Some(nth) = left.iter().position_min_by_key(|&&node| degree(node, &left)) {
            registers = registers.max(degree(left[nth], &left) + 1);
            left.remove(nth);
        }
        registers
    }

    /// Each node's register, counting from 1, by simplifying and selecting alone. One that is spilled has none.
    pub(crate) fn simplified(&self, registers: usize, trace: &Trace) -> Vec<Option<usize>> {
        self.coloured(registers, false, trace)
    }

    /// The same, with copies coalesced where that is safe.
    pub(crate) fn coalesced(&self, registers: usize, trace: &Trace) -> Vec<Option<usize>> {
        self.coloured(registers, true, trace)
    }

    fn coloured(&self, registers: usize, may_coalesce: bool, trace: &Trace) -> Vec<Option<usize>> {
        let palette = Palette::numbered(registers);
        let mut graph = graph(self.routine, self.facts, &palette);
        graph.moves.retain(|_| may_coalesce);
        let classes = Colouring::classes(self.routine, graph, &palette, trace);
        let colour = |var| classes.iter().find(|class| class.vars.contains(&var))?.colour;
        self.graph.nodes.iter().map(|node| colour(node.var).map(|colour| colour.index() + 1)).collect()
    }

    /// In listing order.
    pub(crate) fn assignments(&self) -> Vec<Assignment> {
        let (cfg, liveness) = (self.facts.cfg(self.routine), LiveRegisters::new(self.routine));
        let (solution, mut found) = (liveness.solve(self.routine, cfg), Vec::new());
        for block in cfg.blocks().rev() {
            let mut live = solution.exit(block).clone();
            for &stmt in cfg.stmts(block).iter().rev() {
                let effects = liveness.effects(&self.routine[stmt].instr);
                if let Some(dest) = effects.dest.and_then(|dest| self.node(dest)) {
                    let operands = effects.uses.iter().filter_map(|&reg| self.node(reg)).collect();
                    let live_after = live.iter().filter_map(|reg| self.node(Reg::new(reg))).collect();
                    found.push(Assignment { stmt, dest, operands, is_copy: effects.is_copy, live_after });
                }
                liveness.step_back(&self.routine[stmt].instr, &mut live);
            }
        }
        found.reverse();
        found
    }

    fn node(&self, reg: Reg) -> Option<NodeIndex> {
        self.graph.nodes.iter().position(|node| Reg::from(node.var) == reg)
    }

    /// A clause on why two variables interfere, or do not. `cite` names a statement.
    pub(crate) fn why(&self, a: NodeIndex, b: NodeIndex, cite: &dyn Fn(StmtId) -> String) -> String {
        if a == b {
            return "nothing interferes with itself".into();
        }
        let other = |it: &Assignment| if it.dest == a { b } else { a };
        let is_meeting = |it: &Assignment| [a, b].contains(&it.dest) && it.live_after.contains(&other(it));
        let meetings = self.assignments().into_iter().filter(is_meeting);
        let (copies, clashes): (Vec<_>, Vec<_>) = meetings.partition(|it| it.is_copy && it.operands == [other(it)]);
        match (clashes.first(), copies.first()) {
            (Some(it), _) => {
                format!("{} assigns `{}` while `{}` is live", cite(it.stmt), self.name(it.dest), self.name(other(it)))
            }
            _ if self.graph.interferes(a, b) => {
                format!("`{}` and `{}` are both live on entry", self.name(a), self.name(b))
            }
            (None, Some(it)) => {
                format!("only at {} is one assigned while the other is live, and that is a copy", cite(it.stmt))
            }
            (None, None) => {
                format!("neither `{}` nor `{}` is live just after the other is assigned", self.name(a), self.name(b))
            }
        }
    }
}

fn graph(routine: &Routine, facts: Facts, palette: &Palette) -> Interference {
    let cfg: &Cfg = facts.cfg(routine);
    Interference::new(routine, cfg, facts.loops(routine), palette, |_| Role::Ordinary)
}
