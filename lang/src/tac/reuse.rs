//! A temporary that is used for an address here and a number there, as in `t1 = addr(a); t1 = t1[t2]`.
//!
//! A variable has one type, so each value that does not outlive its block gets a temporary of its own.

use do10_ir::{Routine, Type, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::numbering::Numbering;
use super::outline::Unit;
use super::syntax::{Action, Node, Statement, Tree};

pub(crate) fn split(unit: &mut Unit, routine: &mut Routine, torn: &FxHashSet<VarId>) {
    // Lowering will report whatever is wrong with the labels.
    let Ok(numbering) = Numbering::new(unit) else { return };
    let blocks = blocks(unit, &numbering);

    // For each temporary: its last assignment in each block and of all, whether some block reads a value from
    // another, and whether its address is taken.
    let mut last_in_block = FxHashMap::default();
    let mut last = FxHashMap::default();
    let mut crossing = FxHashSet::default();
    let mut addressed = FxHashSet::default();
    for (index, statement) in unit.statements.iter().enumerate() {
        for tree in &statement.operands[first_read(statement)..] {
            tree.walk(&mut |tree| match tree.node {
                Node::Var(var) if !last_in_block.contains_key(&(var, blocks[index])) => _ = crossing.insert(var),
                Node::AddressOf => addressed.extend(tree.args[0].var()),
                _ => {}
            });
        }
        if let Some(var) = assigned(statement) {
            last_in_block.insert((var, blocks[index]), index);
            last.insert(var, index);
        }
    }

    let mut current = FxHashMap::default();
    for (index, statement) in unit.statements.iter_mut().enumerate() {
        let dest = assigned(statement);
        let first = first_read(statement);
        for tree in &mut statement.operands[first..] {
            rename(tree, &|var| current.get(&(var, blocks[index])).copied());
        }
        let Some(var) = dest.filter(|var| torn.contains(var) && !addressed.contains(var)) else { continue };
        let keeps_name = if crossing.contains(&var) { last_in_block[&(var, blocks[index])] } else { last[&var] };
        let name = if index == keeps_name { var } else { routine.declare(routine.next_temporary(Type::Integer)) };
        if name != var {
            unit.untyped.push(name);
        }
        current.insert((var, blocks[index]), name);
        statement.operands[0].node = Node::Var(name);
    }
}

/// A number for each statement, which those of one basic block share.
fn blocks(unit: &Unit, numbering: &Numbering) -> Vec<usize> {
    let targets = unit.statements.iter().flat_map(|statement| &statement.targets);
    let leaders: FxHashSet<usize> = targets.filter_map(|mark| numbering.target(mark).ok()).collect();
    let mut blocks = Vec::new();
    let mut block = 0;
    for (index, statement) in unit.statements.iter().enumerate() {
        if leaders.contains(&index) {
            block += 1;
        }
        blocks.push(block);
        if !statement.targets.is_empty() {
            block += 1;
        }
    }
    blocks
}

/// Where the operands that a statement reads begin. A variable that it assigns comes before them.
fn first_read(statement: &Statement) -> usize {
    if assigned(statement).is_some() { 1 } else { 0 }
}

pub(crate) fn assigned(statement: &Statement) -> Option<VarId> {
    statement.operands.first()?.var().filter(|_| matches!(statement.action, Action::Assign))
}

fn rename(tree: &mut Tree, name: &impl Fn(VarId) -> Option<VarId>) {
    if let Some(var) = tree.var().and_then(name) {
        tree.node = Node::Var(var);
    }
    for arg in &mut tree.args {
        rename(arg, name);
    }
}
