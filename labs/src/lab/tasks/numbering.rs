//! Value numbering as the handouts describe it, which finds less than do10's own passes do.

use do10_ir::{BinaryOp, Expr, Instr, Operand, StmtId, VarId};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::lab::marking::Subject;

/// Value numbers, each named by the operand or statement that first gave the value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Number {
    Given(Operand),
    Computed(StmtId),
}

#[derive(Default)]
pub(crate) struct Numbering {
    held: FxHashMap<VarId, Number>,
    computed: FxHashMap<(BinaryOp, Number, Number), Vec<StmtId>>,
}

impl Numbering {
    /// Numbers a statement. Tells whether an earlier one that `serves` gave its value, and a variable still holds it.
    pub(crate) fn is_redundant(&mut self, s: &Subject, id: StmtId, serves: impl Fn(StmtId) -> bool) -> bool {
        let of = |operand: Operand| {
            operand.var().and_then(|var| self.held.get(&var).copied()).unwrap_or(Number::Given(operand))
        };
        let (mut number, mut redundant) = (Number::Computed(id), false);
        match *s.instr(id) {
            Instr::Assign { value: Expr::Copy(source), .. } => number = of(source),
            Instr::Assign { value: Expr::Binary(op, a, b), .. } => {
                let keys = [Some((op, of(a), of(b))), op.mirrored().map(|op| (op, of(b), of(a)))];
                let earlier = keys.iter().flatten().filter_map(|key| self.computed.get(key)).flatten();
                match earlier.copied().find(|&earlier| serves(earlier)) {
                    Some(earlier) => number = Number::Computed(earlier),
                    None => self.computed.entry((op, of(a), of(b))).or_default().push(id),
                }
                redundant = self.held.values().contains(&number);
            }
            _ => {}
        }
        self.held.extend(s.instr(id).dest().map(|dest| (dest, number)));
        redundant
    }
}
