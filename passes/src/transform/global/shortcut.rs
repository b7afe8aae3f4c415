//! Short-circuit code (Aho et al., section 6.6.2).
//!
//! A branch on `a and b` or `a or b` becomes a branch on each. That is never more statements, and it is fewer when the
//! first decides. `sink` can then move the work for the second behind the first.
//!
//! ```text
//! c = a or b             if a goto L
//! if c goto L      =>    if b goto L
//! ```

use do10_ir::{
    BinaryOp, BlockId, Branch, Editor, EntityRef, Expr, Instr, Operand, Position, Routine, StmtId, Test, Value, because,
};

use crate::analysis::Liveness;
use crate::pass::{Context, Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "shortcut",
    title: "Short-circuit tests",
    idea: "A branch on two conditions tests them in turn, and skips the second if the first decides.",
    relies_on: &[Liveness::VIEW],
    needs: Needs::NoPhis,
    run,
    ..Pass::PLAIN
};

/// `def` works out `first op second` for nothing but the test at `branch`.
struct Condition {
    def: StmtId,
    branch: StmtId,
    op: BinaryOp,
    first: Operand,
    second: Operand,
}

fn run(edit: &mut Editor, cx: &Context) {
    let found: Vec<Condition> = cx.cfg(edit).blocks().filter_map(|block| condition(edit, cx, block)).collect();
    for condition in found {
        split(edit, condition);
        // The first operand may be such a condition itself.
        cx.again();
    }
}

/// The `and` or `or` that the block's branch tests, if it can be split.
fn condition(routine: &Routine, cx: &Context, block: BlockId) -> Option<Condition> {
    let cfg = cx.cfg(routine);

    // The block ends by testing a variable,
    let (&branch, above) = cfg.stmts(block).split_last()?;
    let Instr::Branch(Branch { test: Test::Truth(Operand::Var(tested)), .. }) = routine[branch].instr else {
        return None;
    };

    // whose last definition in the block is an `and` or an `or`.
    let position = above.iter().rposition(|&id| routine[id].instr.dest() == Some(tested))?;
    let (def, between) = (above[position], &above[position + 1..]);
    let value = routine[def].instr.value()?;
    let Expr::Binary(op, first, second) = value else { return None };
    if op != BinaryOp::And && op != BinaryOp::Or {
        return None;
    }

    // Only statements that name these variables can read or write them.
    let aliases = cx.aliases(routine);
    if !value.vars().all(|var| aliases.is_register(var)) || !aliases.is_register(tested) {
        return None;
    }

    // The operands will be read at the branch, so they must keep their values until then. The variable will not be
    // assigned at all, so nothing else may read it, in this block or after it.
    for &id in between {
        let instr = &routine[id].instr;
        let changes_operand = value.vars().any(|var| instr.dest() == Some(var));
        if changes_operand || instr.uses(tested) {
            return None;
        }
    }
    let is_live_out = cx.liveness(routine).live_out(block).contains(aliases.place(tested).index());
    if is_live_out || !cfg.is_reachable(block) {
        return None;
    }
    Some(Condition { def, branch, op, first, second })
}

fn split(edit: &mut Editor, Condition { def, branch, op, first, second }: Condition) {
    let Instr::Branch(test) = edit[branch].instr else { unreachable!("a condition is a branch's") };
    // The value of the first operand that settles the whole: true for `or`, and false for `and`.
    let decisive = op == BinaryOp::Or;
    let mut step = edit.step(because!(
        "shortcut",
        "only this test reads what {def} computes, which is {outcome} whenever {first} is",
        def,
        outcome = Value::Logical(decisive),
        first
    ));
    let target = match step[branch].instr.decided(Value::Logical(decisive)) {
        Some(target) => target,
        None => step.label_at(Position::After(branch)),
    };
    step.insert(
        Position::Before(branch),
        Instr::Branch(Branch { when: decisive, ..Branch::new(Test::Truth(first), target) }),
    );
    step.remove(def);
    step.replace(branch, Instr::Branch(Branch { test: Test::Truth(second), ..test }));
}
