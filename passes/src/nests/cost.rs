//! What a nest is thought to cost (after McKinley, Carr and Tseng, 1996).
//!
//! Fortran stores arrays by columns. From one trip to the next an element stays put, or moves down a column and shares
//! a line of the cache with its neighbours, or moves across columns and needs a new line each time.

use do10_ir::nests::{Expr, Linear, Loop, Nest};
use itertools::{Itertools, iproduct};

use crate::analysis::nests::{Access, Accesses, Dependence, Ends, Kind};

const LINE_BYTES: f64 = 64.0;
/// A loop whose bounds only a run can know is taken to make this many trips.
const USUAL_TRIPS: f64 = 500.0;
/// An element takes about six statements of 3AC, and `unroll` writes out 128.
const MOST_ELEMENTS_WRITTEN_OUT: f64 = 20.0;

/// A bound such as `min(9, k)` is taken at its most.
pub(super) fn likely_trips(it: &Loop) -> f64 {
    let Some(ends) = Ends::of(it) else { return USUAL_TRIPS };
    let reaches =
        iproduct!(&ends.lows, &ends.highs).filter_map(|(low, high)| (high.clone() - low.clone()).expr().integer());
    reaches.min().map_or(USUAL_TRIPS, |reach| ((reach as f64 / (ends.step as f64).abs()).floor() + 1.0).max(0.0))
}

/// Whether `unroll` is likely to write an innermost loop out in full.
pub(super) fn will_be_written_out(it: &Loop, accesses: &Accesses) -> bool {
    let is_counted = [&it.first, &it.last, &it.step].iter().all(|expr| expr.integer().is_some());
    let elements = accesses.all.iter().filter(|access| !access.subscripts.is_empty()).count();
    is_counted && likely_trips(it) * elements as f64 <= MOST_ELEMENTS_WRITTEN_OUT
}

/// How many new lines an access needs for each trip of a loop.
pub(super) fn lines(nest: &Nest, access: &Access, it: &Loop) -> f64 {
    let Some((down, across)) = access.subscripts.split_first() else { return 0.0 };
    let moves = |subscript: &Linear| subscript.terms.iter().any(|(term, _)| term.mentions(&it.index));
    if across.iter().any(moves) || !down.is_affine_in(&it.index) {
        return 1.0;
    }
    let elements = down.coefficient(&it.index) as f64 * it.step.integer().map_or(LINE_BYTES, |step| step as f64);
    (elements.abs() * nest.variables[access.name].ty.size() as f64 / LINE_BYTES).min(1.0)
}

/// The elements that a loop's statements name. Neighbours in one column, in one loop, count once.
pub(super) fn streams<'a, 'n>(accesses: &'a Accesses<'n>) -> Vec<&'a Access<'n>> {
    let elements = accesses.all.iter().filter(|it| !it.subscripts.is_empty());
    let key = |it: &&'a Access<'n>| {
        (
            it.name,
            std::ptr::from_ref(it.loops[it.loops.len() - 1]),
            it.subscripts[0].terms.clone(),
            &it.reference.operands()[1..],
        )
    };
    elements.unique_by(key).collect()
}

/// The lines that one run of the loop moves, if only the innermost loops reuse any. Those of an array that it assigns
/// count twice, since they go back to memory too.
pub(super) fn misses(nest: &Nest, path: &[usize]) -> f64 {
    let accesses = Accesses::of(nest, path);
    let each = |access: &&Access| {
        let loops = &access.loops[accesses.depth..];
        let trips: f64 = loops.iter().map(|it| likely_trips(it)).product();
        let moves = if accesses.assigned.contains(access.name) { 2.0 } else { 1.0 };
        trips * lines(nest, access, loops[loops.len() - 1]) * moves
    };
    streams(&accesses).iter().map(each).sum()
}

/// What an innermost loop asks of memory and of the registers.
pub(super) struct Traffic {
    /// For each trip of the original loops.
    pub(super) loads_and_stores: f64,
    /// The accesses to elements that stay put, which are taken to be in registers.
    pub(super) in_registers: usize,
}

/// That of an innermost loop, if so many copies along an outer one were jammed into it, and no element were loaded or
/// stored twice.
pub(super) fn traffic(inner: &Accesses, outer: &Loop, copies: i64) -> Traffic {
    let mut all = Vec::new();
    for nth in 0..copies {
        let value = (Linear::name(&outer.index) + nth * outer.step.integer().unwrap_or(1)).expr();
        for access in inner.all.iter().filter(|it| !it.subscripts.is_empty()) {
            let element = access.reference.replaced(&|expr| expr.is_name(&outer.index).then(|| value.clone()));
            all.push((access.name, element.operands().iter().map(Expr::tidied).collect_vec(), access.writes));
        }
    }
    let moves = |subscripts: &[Expr]| subscripts.iter().any(|it| !inner.is_invariant(it));
    let (moving, still): (Vec<_>, Vec<_>) = all.into_iter().unique().partition(|(_, subscripts, _)| moves(subscripts));
    Traffic { loads_and_stores: moving.len() as f64 / copies as f64, in_registers: still.len() }
}

/// Whether a trip of the loop is sure to need what an earlier one worked out.
pub(super) fn has_recurrence(inner: &Accesses) -> bool {
    let is_carried = |it: &Dependence| it.vectors.iter().any(|vector| vector.carrier() == Some(inner.depth));
    let is_read_first = |name: &str| inner.all.iter().find(|it| it.name == name).is_some_and(|it| !it.writes);
    let passes_value = |it: &Dependence| !it.source.subscripts.is_empty() || is_read_first(it.source.name);
    inner.dependences().any(|it| it.kind() == Kind::Flow && it.doubt.is_none() && is_carried(&it) && passes_value(&it))
}
