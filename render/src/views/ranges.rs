//! Signs and ranges, and what the ranges show of subscripts.

use std::collections::BTreeMap;

use do10_ir::dataflow::Widening;
use do10_passes::analysis::{DenseRanges, DenseSigns, Domain, Range, Ranges, Signs, Subscript, Verdict, subscripts};

use super::{Aspect, Context, Sheet};
use crate::{Cell, Part, Table, Text};

/// With numbers this large about, it shows that ∞ is only the end of a type.
const LARGE: u64 = 1_000_000;

pub(super) fn signs(cx: &Context) -> Sheet {
    if !cx.has_room_for_live(cx.room.get(), Signs::covers) {
        return cx.too_large();
    }
    let analysis = DenseSigns::new(cx.routine, cx.facts).keeping_assigned(cx.aspect.get() == Aspect::Paths);
    Sheet::of_analysis(cx, &analysis, DenseSigns::DEFINITION)
}

pub(super) fn ranges(cx: &Context) -> Sheet {
    if !cx.has_room_for_live(cx.room.get(), Range::covers) {
        return cx.too_large();
    }
    let method = match cx.settings.widening {
        Widening::Off => "Nothing is widened, so a loop may take a round for each trip.",
        Widening::Only => "At a loop's header, widening sends a bound that has moved to `∞`.",
        Widening::ThenNarrowing => {
            "At a loop's header, widening sends a bound that has moved to `∞`, and later narrowing may replace an `∞`."
        }
    };
    let definition = format!("Each live integer lies in its range, and an edge keeps what its test allows. {method}");
    let analysis = DenseRanges::with_widening(cx.routine, cx.facts, cx.settings.widening);
    let (mut sheet, solution) = Sheet::with_solution(cx, &analysis, &definition);
    let Some(solution) = solution else { return sheet };

    let tables = cx.cfg.nodes().filter_map(|block| solution.exit(block).values.as_ref());
    let bounds = tables.flat_map(BTreeMap::values).map(|range| range.rounded()).flat_map(|it| [it.low, it.high]);
    if bounds.map(i64::unsigned_abs).any(|size| (LARGE..i64::MAX as u64).contains(&size)) || has_large_constant(cx) {
        sheet.notes.push(Text::markup(
            "Here `∞` stands for any bound past 2,000,000,000, and the arithmetic uses the true one. An INTEGER ends at \
             2,147,483,647.",
        ));
    }
    let found = subscripts(cx.routine, cx.facts, &Ranges::from_solution(cx.routine, cx.facts, solution));
    if !found.is_empty() {
        sheet.parts.insert(0, Part::Heading("Ranges".into()));
        sheet.parts.extend(Part::titled("Subscripts", subscript_table(cx, &found)));
    }
    sheet
}

fn has_large_constant(cx: &Context) -> bool {
    let mut found = false;
    for instr in cx.routine.instrs() {
        instr.each_operand(|operand| found |= operand.int().is_some_and(|n| n.unsigned_abs() >= LARGE));
    }
    found
}

fn subscript_table(cx: &Context, found: &[Subscript]) -> Table {
    let mut table = Table::new(&[
        ("at", "line"),
        ("text", "statement"),
        ("array", "array"),
        ("offsets", "bytes in"),
        ("extent", "allowed"),
        ("verdict", "within bounds"),
    ]);
    for subscript in found {
        let verdict = match subscript.verdict() {
            Verdict::Inside => "surely",
            Verdict::Outside => "never",
            Verdict::Unknown => "not known",
        };
        table.push(cx.stmt(subscript.stmt).into_iter().chain([
            Cell::code(&cx.routine[subscript.array].name),
            Cell::code(subscript.offsets.rounded()),
            subscript.extent.map_or(Cell::prose("no fixed size"), Cell::code),
            Cell::prose(verdict),
        ]));
    }
    table
}
