//! The tables that tasks ask for, from do10's own analyses.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use do10_ir::{BitSet, BlockId, EntityRef, Operand, StmtId, dataflow};
use do10_passes::analysis::{
    Available, Constants, Definition, Expressions, Place, Reaching, SetAnalysis, VeryBusy, chains,
};

use crate::lab::Subject;

/// A set for each row. An empty set has no row. Textbooks disagree about Entry and Exit, so those are left out.
pub type Table = BTreeMap<String, BTreeSet<String>>;

pub fn table<R: Display, S: IntoIterator<Item: Display>>(rows: impl IntoIterator<Item = (R, S)>) -> Table {
    let counts = |name: &String| name != "Entry" && name != "Exit";
    let set = |members: S| members.into_iter().map(|member| member.to_string()).filter(counts).collect::<BTreeSet<_>>();
    let rows = rows.into_iter().map(|(row, members)| (row.to_string(), set(members)));
    rows.filter(|(row, set)| counts(row) && !set.is_empty()).collect()
}

pub fn blocks(s: &Subject) -> Table {
    table(s.cfg().blocks().map(|block| (leader(s, block), s.cfg().stmts(block).iter().map(|&id| line(s, id)))))
}

pub fn edges(s: &Subject) -> Table {
    table(s.cfg().blocks().map(|block| (leader(s, block), s.cfg().succs(block).map(|succ| leader(s, succ)))))
}

pub fn reaching_in(s: &Subject) -> Table {
    let reaching = Reaching::new(s.routine(), s.facts(), false);
    at_tops(s, &reaching, |index| match reaching.definitions[index] {
        Definition::Stmt(id) => line(s, id).to_string(),
        Definition::Undefined(_) => unreachable!("none were asked for"),
    })
}

pub fn use_def(s: &Subject) -> Table {
    let mut rows: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for chain in chains(s.routine(), s.facts()) {
        rows.entry(line(s, chain.user)).or_default().extend(chain.definitions.iter().map(|&id| line(s, id)));
    }
    table(rows)
}

pub fn live_out(s: &Subject) -> Table {
    let liveness = s.facts().liveness(s.routine());
    table(s.cfg().blocks().map(|block| (block, names(s, &liveness.live_out(block)))))
}

pub fn available_in(s: &Subject) -> Table {
    let universe = Expressions::new(s.routine(), s.facts());
    at_tops(s, &Available(&universe), |index| s.expr(universe.exprs[index]))
}

pub fn busy_in(s: &Subject) -> Table {
    let universe = Expressions::new(s.routine(), s.facts());
    at_tops(s, &VeryBusy(&universe), |index| s.expr(universe.exprs[index]))
}

pub fn constants(s: &Subject) -> Table {
    table(constant_assignments(s, false).into_iter().map(|(id, value)| (line(s, id), [value])))
}

pub fn conditional_constants(s: &Subject) -> Table {
    let named = |(id, value)| Some((s.name(s.instr(id).dest()?), [value]));
    table(constant_assignments(s, true).into_iter().filter_map(named))
}

pub fn executable(s: &Subject) -> Table {
    let constants = &Constants::new(s.routine(), s.facts(), true);
    let taken = |block| s.cfg().edges_from(block).filter(|&edge| constants.is_executable(edge)).map(|edge| edge.to);
    table(s.cfg().blocks().map(|block| (block, s.blocks(taken(block)))))
}

pub fn dominators(s: &Subject) -> Table {
    let dominators = s.facts().dominators(s.routine());
    table(s.cfg().blocks().map(|block| (block, s.blocks(dominators.dominators_of(block)))))
}

pub fn loops(s: &Subject) -> Table {
    let loops = s.facts().loops(s.routine());
    table(loops.ids().map(|id| (loops[id].header, loops.blocks(id))))
}

pub fn frontiers(s: &Subject) -> Table {
    let dominators = s.facts().dominators(s.routine());
    table(s.cfg().blocks().map(|block| (block, s.blocks(dominators.frontier(block)))))
}

pub fn points_to(s: &Subject) -> Table {
    table(s.routine().vars().keys().map(|var| (s.name(var), s.targets(var))))
}

/// A statement's number in the JSON.
pub fn line(s: &Subject, id: StmtId) -> usize {
    s.cfg().position(id) + 1
}

pub fn names(s: &Subject, places: &BitSet) -> Vec<String> {
    places.iter().map(|place| s.facts().aliases(s.routine()).name(s.routine(), Place::new(place))).collect()
}

pub fn constant_assignments(s: &Subject, conditional: bool) -> Vec<(StmtId, i64)> {
    let (constants, hssa) = (Constants::new(s.routine(), s.facts(), conditional), s.facts().hssa(s.routine()));
    let value = |id| Operand::Const(constants.of(hssa.defined_by(id)).constant()?).int();
    s.stmts().filter(|&id| s.instr(id).dest().is_some()).filter_map(|id| Some((id, value(id)?))).collect()
}

fn leader(s: &Subject, block: BlockId) -> usize {
    s.cfg().stmts(block).first().map_or(s.routine().len() + 1, |&id| line(s, id))
}

fn at_tops(s: &Subject, analysis: &impl SetAnalysis, member: impl Fn(usize) -> String) -> Table {
    let solution = dataflow::solve(s.cfg(), &analysis.problem(s.routine(), s.facts()));
    table(s.cfg().blocks().map(|block| (block, solution.entry(block).iter().map(&member))))
}
