//! The tables that tasks ask for, and what several labs' keys need.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use do10_ir::{BitSet, EntityRef, Operand, StmtId, dataflow};
use do10_passes::analysis::{Constants, Place, SetAnalysis};

use crate::lab::marking::Subject;

/// A set for each row. An empty set has no row. Textbooks disagree about Entry and Exit, so those are left out.
pub(crate) type Table = BTreeMap<String, BTreeSet<String>>;

pub(crate) fn table<R: Display, S: IntoIterator<Item: Display>>(rows: impl IntoIterator<Item = (R, S)>) -> Table {
    let counts = |name: &String| name != "Entry" && name != "Exit";
    let set = |members: S| members.into_iter().map(|member| member.to_string()).filter(counts).collect::<BTreeSet<_>>();
    let rows = rows.into_iter().map(|(row, members)| (row.to_string(), set(members)));
    rows.filter(|(row, set)| counts(row) && !set.is_empty()).collect()
}

/// A statement's number in the JSON.
pub(crate) fn line(s: &Subject, id: StmtId) -> usize {
    s.cfg().position(id) + 1
}

pub(crate) fn names(s: &Subject, places: &BitSet) -> Vec<String> {
    places.iter().map(|place| s.facts().aliases(s.routine()).name(s.routine(), Place::new(place))).collect()
}

pub(crate) fn constant_assignments(s: &Subject, conditional: bool) -> Vec<(StmtId, i64)> {
    let (constants, hssa) = (Constants::new(s.routine(), s.facts(), conditional), s.facts().hssa(s.routine()));
    let value = |id| Operand::Const(constants.of(hssa.defined_by(id)).constant()?).int();
    s.stmts().filter(|&id| s.instr(id).dest().is_some()).filter_map(|id| Some((id, value(id)?))).collect()
}

/// The members of an analysis's set at the top of each block.
pub(crate) fn at_tops(s: &Subject, analysis: &impl SetAnalysis, member: impl Fn(usize) -> String) -> Table {
    let solution = dataflow::solve(s.cfg(), &analysis.problem(s.routine(), s.facts()));
    table(s.cfg().blocks().map(|block| (block, solution.entry(block).iter().map(&member))))
}
