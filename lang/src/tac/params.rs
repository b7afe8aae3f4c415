//! Turns `param x`, `param y`, `call f, 2` into `call f(x, y)`.

use do10_ir::text::counted;
use do10_ir::{Routine, Storage, Type};
use rustc_hash::FxHashMap;

use super::Outcome;
use super::outline::Unit;
use super::syntax::{Action, Node, Passing, Statement, Tree};
use crate::Diagnostic;

/// A `param` passes the value that its operand has there. If that may change before the call, it becomes a copy.
pub(crate) fn gather(unit: &mut Unit, routine: &mut Routine) -> Outcome<()> {
    let (mut waiting, mut last_assigned, mut last_disturbance) = (Vec::new(), FxHashMap::default(), 0);
    for index in 0..unit.statements.len() {
        let (above, [statement, ..]) = unit.statements.split_at_mut(index) else { break };
        if let Some(Tree { node: Node::Call(_, Passing::Params(count)), args, span }) = statement.operands.last_mut() {
            let count = count.unwrap_or(waiting.len());
            let Some(from) = waiting.len().checked_sub(count) else {
                let message = format!("this call takes {}", counted(count, "argument"));
                let label = format!("it has {} above it", counted(waiting.len(), "`param` statement"));
                return Err(Diagnostic::error(*span, message).label(label));
            };
            let mut taken = waiting.split_off(from);
            if taken.iter().all(|&at: &usize| matches!(above[at].action, Action::Param { is_reversed: true })) {
                taken.reverse();
            }
            for at in taken {
                let param: &mut Statement = &mut above[at];
                let mut operand = param.operands.pop().expect("a `param` has an operand");
                let value = if matches!(operand.node, Node::Typed(_)) { &mut operand.args[0] } else { &mut operand };
                let lasts = match value.node {
                    Node::Int(_) | Node::Const(_) => true,
                    Node::AddressOf => value.args[0].var().is_some(),
                    Node::Var(var) => last_disturbance <= at && last_assigned.get(&var) < Some(&at),
                    _ => false,
                };
                param.action = if lasts { Action::Passed } else { Action::Assign };
                if !lasts {
                    let copy = routine.declare(routine.next_temporary(Type::Integer));
                    unit.untyped.push(copy);
                    let copy = Tree::leaf(Node::Var(copy), value.span);
                    param.operands = vec![copy.clone(), std::mem::replace(value, copy)];
                }
                args.push(operand);
            }
        }
        let dest = statement.operands.first().and_then(Tree::var).filter(|&var| routine[var].storage == Storage::Local);
        match (&statement.action, dest) {
            (Action::Param { .. }, _) => waiting.push(index),
            (Action::Assign, Some(dest)) if !matches!(statement.operands[1].node, Node::Call(..)) => {
                last_assigned.insert(dest, index);
            }
            _ => last_disturbance = index,
        }
    }
    match waiting.first() {
        Some(&at) => Err(Diagnostic::error(unit.statements[at].span, "no call takes this `param`")
            .help("a call says how many it takes, as in `call f, 2`")),
        None => Ok(()),
    }
}
