//! Finds a variable that an answer reads before it has a value, which is usually a slip of the pen.

use do10_ir::dataflow::Direction;
use do10_ir::{Instr, Operand, StmtId, VarId};

use super::reading::Answer;
use crate::lab::marking::subject::path;
use crate::lab::marking::{Feedback, Subject};

/// Any more of them than this are not searched.
const MOST_READS: usize = 50;

/// Says which variable that is no input of the original may be read unassigned, and where.
pub(crate) fn early_read(answer: &Answer, original: &Subject) -> Option<Feedback> {
    let s = &Subject::of(answer.runnable.clone());
    let strangers = s.routine().inputs.iter().copied().filter(|&var| !original.is_input(&s.name(var)));
    let reads = strangers.flat_map(|var| s.stmts().filter(move |&id| s.instr(id).uses(var)).map(move |id| (var, id)));
    let faults = reads.take(MOST_READS).filter_map(|(var, id)| Some((var, id, fault(s, var, id)?)));
    // A phi may well take a value that nothing assigns, if nothing goes on to use it.
    let (_, id, message) =
        faults.min_by_key(|&(var, id, _)| s.instr(id).is_phi() && s.assignments(var).next().is_none())?;
    Some(Feedback::new(answer.line(s.routine()[id].span), message))
}

fn fault(s: &Subject, var: VarId, reader: StmtId) -> Option<String> {
    let name = s.name(var);
    if s.assignments(var).next().is_none() {
        return Some(format!("`{name}` is not an input and nothing assigns it, so it may hold anything."));
    }
    let Instr::Phi(phi) = s.instr(reader) else {
        let message = format!("`{name}` is read here, and on some path nothing has assigned it yet.");
        return may_be_unassigned(s, var, s.upstream(reader, Direction::Forward)).then_some(message);
    };
    let ways = phi.args.iter().filter(|(_, arg)| *arg == Operand::Var(var));
    let ends = ways.map(|&(way, _)| s.cfg().last(s.cfg().source(s.cfg().block_of(reader), way)));
    may_be_unassigned(s, var, ends.collect()).then(|| {
        format!(
            "This phi takes `{name}` on a way in that may not have assigned it. Plain arguments go with the \
             predecessors in the order of the listing."
        )
    })
}

/// Whether control can get from Entry, which is `None`, past one of these statements without assigning the variable.
fn may_be_unassigned(s: &Subject, var: VarId, ends: Vec<Option<StmtId>>) -> bool {
    let onward = |id: Option<StmtId>| match id {
        Some(id) if s.instr(id).dest() != Some(var) => s.upstream(id, Direction::Forward),
        _ => Vec::new(),
    };
    path(ends, onward, |id| id.is_none()).is_some()
}
