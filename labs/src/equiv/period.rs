//! Divisions, shifts and masks by large constants. Like a test, each does something new when its operand passes a
//! boundary, but no branch says so.

use do10_ir::{BinaryOp, Bound, Expr, Instr, Operand, Program};
use rustc_hash::FxHashSet;

use super::instrs;

/// Shorter arrays are outgrown by everyday inputs.
const SHORTEST_ARRAY: i64 = 32;

/// The boundary of each in the program, and the lengths of its arrays, which are boundaries of the same kind.
pub(crate) fn boundaries(program: &Program) -> FxHashSet<i64> {
    let mut found: FxHashSet<i64> =
        instrs(program).filter_map(operation).filter_map(|(op, right)| op.period(right)).collect();
    for variable in program.routines.values().flat_map(|routine| routine.vars().values()) {
        let elements = variable.bytes().map(|bytes| (bytes / variable.ty.size()) as i64);
        let uppers = variable.dimensions().iter().filter_map(|dimension| match dimension.upper {
            Some(Bound::Const(upper)) => Some(upper),
            _ => None,
        });
        found.extend(uppers.chain(elements).filter(|&length| length >= SHORTEST_ARRAY));
    }
    let allocated =
        instrs(program).filter_map(|instr| if let Instr::Alloc { cells, .. } = instr { cells.int() } else { None });
    found.extend(allocated.filter(|&cells| cells >= SHORTEST_ARRAY));
    found
}

/// The operator and the right operand of a binary operation.
pub(crate) fn operation(instr: &Instr) -> Option<(BinaryOp, Operand)> {
    if let Instr::Assign { value: Expr::Binary(op, _, right), .. } = *instr { Some((op, right)) } else { None }
}
