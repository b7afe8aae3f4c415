//! A check for each rule, in a file for each family of passes. A check tests every clause of its sentence and every
//! fact that it names. Of a clause that is pure judgement, such as "too much code", it tests the figures.

mod calls;
mod cells;
mod colouring;
mod contexts;
mod countdown;
mod counters;
mod elements;
mod form;
mod frame;
mod global;
mod jumps;
mod lftr;
mod local;
mod loops;
mod machine_loops;
mod peephole;
mod promote;
mod ranges;
mod redundancy;
mod schedule;
mod select;
mod shrinking;
mod ssa;
mod unroll;
mod unwind;

use do10_ir::arith::Fault;
use do10_ir::machine::{Instruction, Symbol};
use do10_ir::{BinaryOp, Expr, Operand, UnaryOp};

use super::claim::{Check, Moment, Verdict, require};
use super::oracle::{Listing, evaluate, samples};

pub fn all() -> impl Iterator<Item = &'static Check> {
    let files = [
        local::CHECKS,
        global::CHECKS,
        jumps::CHECKS,
        redundancy::CHECKS,
        loops::CHECKS,
        lftr::CHECKS,
        unroll::CHECKS,
        form::CHECKS,
        ssa::CHECKS,
        ranges::CHECKS,
        shrinking::CHECKS,
        calls::CHECKS,
        contexts::CHECKS,
        promote::CHECKS,
        elements::CHECKS,
        countdown::CHECKS,
        select::CHECKS,
        cells::CHECKS,
        machine_loops::CHECKS,
        unwind::CHECKS,
        colouring::CHECKS,
        frame::CHECKS,
        peephole::CHECKS,
        schedule::CHECKS,
        DRIVER,
    ];
    files.into_iter().flatten()
}

/// A round that changes nothing is the last, so each has a step. How many more there might be is not claimed.
const DRIVER: &[Check] = &[
    Check::new(
        "*",
        "pooled",
        Moment::Shown,
        "no reason is given, since in so large a routine many variables share one name",
        |c, listing| {
            let (aliases, instr) = (listing.aliases(), listing.instr(c.it()));
            let mut named = Vec::from_iter(instr.dest());
            instr.each_operand(|operand| {
                named.extend(if let Operand::Addr(var) = operand { Some(var) } else { operand.var() })
            });
            require(aliases.pool().is_some_and(|pool| pool.members > 100), "few variables share a name")?;
            require(instr.base().is_some() || named.iter().any(|&var| aliases.is_pooled(var)), "it names none of them")
        },
    ),
    Check::new(
        "*",
        "round-limit",
        Moment::Pass,
        "the pass stops after {limit} rounds, though it may have more to do",
        |c, _| {
            require(
                c.earlier.iter().filter(|step| !step.edits().is_empty()).count() >= c.count("limit"),
                "it made fewer",
            )
        },
    ),
];

/// Whether an instruction has a result that depends on nothing else. Only a constant in memory never changes.
fn is_function_of_operands(it: &Instruction) -> bool {
    it.dest().is_some() && (!it.is_load() || matches!(it.symbol, Some(Symbol::Real(_))))
}

fn reads_an_array(expr: Expr) -> bool {
    expr.base().is_some() || matches!(expr, Expr::Unary(UnaryOp::Length, _))
}

fn faults(listing: &Listing, expr: Expr) -> Vec<Fault> {
    samples(listing.routine(), [expr]).into_iter().filter_map(|[sample]| evaluate(sample)?.err()).collect()
}

fn can_fail(listing: &Listing, expr: Expr) -> bool {
    reads_an_array(expr) || !faults(listing, expr).is_empty()
}

/// "{value} may {risk}": some values of its variables must make it do just that.
fn may_fail(listing: &Listing, value: Expr, risk: &str) -> Verdict {
    let has = |fault| faults(listing, value).contains(&fault);
    let is_power = matches!(value, Expr::Binary(BinaryOp::Pow, ..));
    let is_real_risk = match risk {
        "read outside its array" => reads_an_array(value) && value.vars().next().is_some(),
        "divide by zero" => has(Fault::DivisionByZero) && !is_power,
        "raise zero to a negative power" => has(Fault::DivisionByZero) && is_power,
        "be too large for an integer" => has(Fault::NotAnInteger),
        "name no character" => has(Fault::NotACharacter),
        "fail, as far as this pass can tell" => value.vars().next().is_none(),
        _ => false,
    };
    require(is_real_risk, "no values of its variables make it fail in that way")
}
