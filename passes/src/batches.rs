//! Splits a large library into batches of routines that have nothing to do with the rest.
//!
//! Taking each batch through the whole pipeline keeps it in the processor's cache. Taking the whole file through one
//! pass at a time does not, and costs half as much again.

use do10_ir::{EntityRef, Instr, Program, RoutineId, RoutineKind, Storage};
use itertools::Itertools;
use petgraph::unionfind::UnionFind;

const FEWEST_STATEMENTS: usize = 2_000;
/// Each batch costs a little for every routine of the file.
const MOST_BATCHES: usize = 48;

/// No call and no area joins two batches. A file with a main program or fragment is one batch.
pub(crate) fn batches(program: &Program) -> Vec<Vec<RoutineId>> {
    let (count, size) = (program.routines.len(), program.size());
    let defined = program.defined().map(|(id, _)| id);
    if size < 2 * FEWEST_STATEMENTS || program.entry().is_some() {
        return vec![defined.collect()];
    }
    let mut joined = UnionFind::<usize>::new(count + program.areas.len());
    for (id, routine) in program.defined() {
        for instr in routine.instrs() {
            if let Instr::Call(call) = instr
                && program[call.callee].kind != RoutineKind::External
            {
                joined.union(id.index(), call.callee.index());
            }
        }
        for variable in routine.vars().values() {
            if let Storage::Area { area, .. } = variable.storage {
                joined.union(id.index(), count + area.index());
            }
        }
    }

    let (part_of, enough) = (joined.into_labeling(), FEWEST_STATEMENTS.max(size / MOST_BATCHES));
    let ids = defined.sorted_by_key(|id| part_of[id.index()]).collect_vec();
    let (mut batches, mut filled) = (Vec::<Vec<RoutineId>>::new(), enough);
    for part in ids.chunk_by(|a, b| part_of[a.index()] == part_of[b.index()]) {
        if filled >= enough {
            batches.push(Vec::new());
            filled = 0;
        }
        filled += part.iter().map(|&id| program[id].len()).sum::<usize>();
        batches.last_mut().expect("one was begun").extend(part);
    }
    batches
}
