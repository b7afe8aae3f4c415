//! What the main program's calls give back, with call strings of 0, 1 and 2 calls.

use std::rc::Rc;

use do10_ir::{BinaryOp, Expr, Instr, Operand, RoutineKind, StmtId, Storage, VarId};
use do10_passes::analysis::{CallConstants, CallEdge, CallSite, ContextId, Lattice};
use itertools::Itertools;

use crate::lab::marking::Misconception::{CallsKeptApart, SharedVaries, WholeChain};
use crate::lab::marking::Subject;
use crate::lab::marking::grid::{Column, Grid, Vocabulary};
use crate::lab::marking::tables::lattice::{read, spelt};

pub(crate) const CONTEXTS: &str = "contexts";
/// For call strings of each length.
const COLUMNS: [&str; 3] = ["k0", "k1", "k2"];

pub(crate) fn grid(s: &Subject) -> Grid<'_> {
    let mut grid = Grid::default();
    let sites = CallSite::all_in(s.routine());
    let asked: Vec<(CallSite, VarId)> = sites.into_iter().filter_map(|site| Some((site, site.call.dest?))).collect();
    if !is_plain(s) || !asked.iter().map(|(_, dest)| dest).all_unique() {
        return grid;
    }
    for (depth, name) in COLUMNS.into_iter().enumerate() {
        let format = "Write a number, or `varies` (⊥) if the analysis finds no constant.";
        let column = Column::new(CONTEXTS, name, Vocabulary::single(read, format));
        let found = Rc::new(CallConstants::new(&s.program, s.analyses(), depth));
        for &(CallSite { stmt, .. }, dest) in &asked {
            let found = found.clone();
            grid.add(&column, s.name(dest), spelt(found.assigned(s.id, stmt)), move |_, _| why(s, &found, stmt));
        }
    }

    let rows = asked.len();
    let column = |depth: usize| (0..rows).map(|row| grid.key(depth * rows + row).clone()).collect_vec();
    let [without, with_one, with_two] = [0, 1, 2].map(column);
    let is_shared = |row: usize| s.facts().points_to.calls.sites(asked[row].0.call.callee) > 1;
    let wary =
        without.into_iter().enumerate().map(|(row, key)| if is_shared(row) { spelt(Lattice::Bottom) } else { key });
    grid.mistake(SharedVaries, wary.enumerate().collect_vec());
    grid.mistake(CallsKeptApart, with_one.into_iter().enumerate());
    grid.mistake(WholeChain, (rows..).zip(with_two));
    grid
}

/// With no tests, recursion, references or identities such as `x - x`, every textbook finds the same constants.
fn is_plain(s: &Subject) -> bool {
    let calls = &s.facts().points_to.calls;
    let is_plain_instr = |instr: &Instr| match *instr {
        Instr::Assign {
            value: Expr::Binary(BinaryOp::Add, ..) | Expr::Copy(Operand::Var(_) | Operand::Const(_)),
            ..
        } => true,
        Instr::Assign { value: Expr::Binary(BinaryOp::Sub, a, b), .. } => a != b,
        // A factor that might be zero would hide the other.
        Instr::Assign { value: Expr::Binary(BinaryOp::Mul, a, b), .. } => {
            [a, b].iter().any(|factor| factor.int().is_some_and(|n| n != 0))
        }
        Instr::Call(_) | Instr::Return(Some(_)) | Instr::Print(_) | Instr::Input { .. } => true,
        _ => false,
    };
    let is_reached = calls.reached(&s.program);
    s.program.routines.iter().zip(is_reached).all(|((id, routine), is_reached)| {
        let is_integer = |variable: &do10_ir::Variable| variable.ty.is_integer() && variable.storage == Storage::Local;
        is_reached
            && routine.kind != RoutineKind::External
            && !calls.is_recursive(id)
            && routine.vars().values().all(is_integer)
            && routine.instrs().all(is_plain_instr)
            && (id == s.id || routine.instrs().position(Instr::is_jump) == routine.len().checked_sub(1))
    })
}

fn why(s: &Subject, found: &CallConstants, stmt: StmtId) -> String {
    let Some(edge) = found.contexts_of(s.id).first().and_then(|&main| found[main].calls.get(&stmt)) else {
        return "the call never runs".into();
    };
    let callee = &found[edge.callee];
    match found.assigned(s.id, stmt).constant() {
        Some(value) => {
            let start = if callee.entry.is_empty() {
                String::new()
            } else {
                format!(", starting with `{}`,", given(s, found, edge.callee, &callee.entry))
            };
            format!("`{}`{start} gives back {}", callee.name(&s.program), value.plain())
        }
        None if is_merged(found, edge) => merging(s, found, edge.callee),
        None => match first_merged(found, edge.callee) {
            Some(context) if !edge.arguments.contains(&Lattice::Bottom) => merging(s, found, context),
            _ => format!("`{}` works it out from a value that varies", callee.name(&s.program)),
        },
    }
}

/// Whether a constant that the call passes is lost in its context.
fn is_merged(found: &CallConstants, edge: &CallEdge) -> bool {
    edge.arguments != found[edge.callee].entry
}

/// The first context below this one in which a constant is lost.
fn first_merged(found: &CallConstants, context: ContextId) -> Option<ContextId> {
    let mut edges = found[context].calls.values();
    edges.find_map(|edge| if is_merged(found, edge) { Some(edge.callee) } else { first_merged(found, edge.callee) })
}

fn merging(s: &Subject, found: &CallConstants, context: ContextId) -> String {
    let edges = found.calls_of(found[context].routine).iter().map(|(caller, stmt)| &found[*caller].calls[stmt]);
    let mut passed =
        edges.filter(|edge| edge.callee == context).map(|edge| given(s, found, context, &edge.arguments)).unique();
    format!("the one context `{}` is passed `{}`", found[context].name(&s.program), passed.join("` and `"))
}

/// `m = 3, k = ⊥`
fn given(s: &Subject, found: &CallConstants, context: ContextId, values: &[Lattice]) -> String {
    let routine = &s.program[found[context].routine];
    let spelt = |value: &Lattice| value.constant().map_or("⊥".into(), |value| value.plain().to_string());
    routine
        .params
        .iter()
        .zip(values)
        .map(|(&param, value)| format!("{} = {}", routine[param].name, spelt(value)))
        .join(", ")
}
