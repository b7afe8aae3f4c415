//! The bit-vector analyses, and lazy code motion, which is made of four.

use do10_ir::dataflow::{self, Solution};
use do10_ir::{BitSet, EntityRef};
use do10_passes::analysis::{
    Available, Definition, Expressions, Place, Placement, Reaching, SetAnalysis, SetRow, VeryBusy,
};
use itertools::Itertools;
use smol_str::{SmolStr, ToSmolStr};

use super::{Context, Sheet};
use crate::{Cell, Part, Table};

pub(super) fn reach(cx: &Context) -> Sheet {
    let reaching = Reaching::new(cx.routine, cx.facts, cx.settings.undefined);
    let names = reaching.definitions.iter().map(|definition| match *definition {
        Definition::Stmt(id) => cx.number(id),
        Definition::Undefined(var) => format!("{}?", cx.routine[var].name),
    });
    let caption = "A definition reaches a point if some path from it gets there without assigning its variable again. \
                   `IN` is the union of the predecessors' `OUT`, and `OUT = gen ∪ (IN − kill)`.";
    sheet(cx, &reaching, &Members::in_order(cx, names), ["gen", "kill"], caption)
}

pub(super) fn live(cx: &Context) -> Sheet {
    let aliases = cx.facts.aliases(cx.routine);
    let names = (0..aliases.count()).map(|place| aliases.name(cx.routine, Place::new(place)));
    let caption = "A variable is live at a point if some path from there reads it before assigning it. \
                   `OUT` is the union of the successors' `IN`, and `IN = use ∪ (OUT − def)`.";
    sheet(
        cx,
        cx.facts.liveness(cx.routine),
        &Members { sorted: true, ..Members::in_order(cx, names) },
        ["use", "def"],
        caption,
    )
}

pub(super) fn avail(cx: &Context) -> Sheet {
    let expressions = Expressions::new(cx.routine, cx.facts);
    let caption = "An expression is available at a point if every path has computed it since its operands last changed. \
                   `IN` is the intersection of the predecessors' `OUT`, and `OUT = gen ∪ (IN − kill)`.";
    sheet(cx, &Available(&expressions), &Members::spelt(cx, &expressions), ["gen", "kill"], caption)
}

pub(super) fn very_busy(cx: &Context) -> Sheet {
    let expressions = Expressions::new(cx.routine, cx.facts);
    let caption = "An expression is very busy at a point if every path will compute it before its operands change. \
                   `OUT` is the intersection of the successors' `IN`, and `IN = gen ∪ (OUT − kill)`.";
    sheet(cx, &VeryBusy(&expressions), &Members::spelt(cx, &expressions), ["gen", "kill"], caption)
}

fn sheet(
    cx: &Context,
    analysis: &impl SetAnalysis,
    members: &Members,
    words: [&'static str; 2],
    caption: &str,
) -> Sheet {
    let problem = analysis.problem(cx.routine, cx.facts);
    let block_row = |solution: &Solution<BitSet>, block| analysis.block_row(cx.routine, cx.facts, solution, block);
    let tabulate = |solution: &Solution<BitSet>| {
        let sets = [("gen", words[0]), ("kill", words[1]), ("in", "IN"), ("out", "OUT")];
        let cells = |row: SetRow| {
            [row.transfer.generated, row.transfer.killed, row.entry, row.exit].map(|set| members.cell(&set))
        };
        let mut table = cx.table(&sets);
        for block in cx.cfg.nodes() {
            if cx.settings.per_statement {
                let rows =
                    cx.cfg.stmts(block).iter().zip(analysis.statement_rows(cx.routine, cx.facts, solution, block));
                rows.for_each(|(&id, row)| table.push(cx.stmt(id).into_iter().chain(cells(row))));
            } else {
                table.push([cx.block(block)].into_iter().chain(cells(block_row(solution, block))));
            }
        }
        table
    };

    let solution = dataflow::solve(cx.cfg, &problem);
    let table = tabulate(&solution);
    let graph = cx.overlay(|block| match cx.settings.per_statement {
        true => {
            let row = block_row(&solution, block);
            [row.entry, row.exit].map(|set| members.cell(&set))
        }
        false => [3, 4].map(|column| table.rows[block.index()][column].clone()),
    });
    let mut sheet = Sheet::new(caption, table).with_graph(graph);
    if cx.settings.steps {
        let rounds = dataflow::rounds(cx.cfg, &problem);
        let mut tables = rounds.iter().map(|round| tabulate(round).without(&["gen", "kill"])).collect_vec();
        if cx.settings.per_statement {
            // The solver keeps facts for blocks, and nothing has been carried through one yet.
            let initial = members.cell(&dataflow::Analysis::initial(&problem));
            tables[0].rows.iter_mut().for_each(|row| row[2..].fill(initial.clone()));
        }
        sheet = sheet.with_rounds(tables, analysis.direction());
    }
    sheet
}

pub(super) fn lcm(cx: &Context) -> Sheet {
    let placement = Placement::new(cx.routine, cx.facts);
    let members = Members::spelt(cx, &placement.expressions);
    let tabulate = |title: &str, ends: Vec<[&BitSet; 2]>| {
        let mut table = Table::new(&[("at", "block"), ("in", "IN"), ("out", "OUT")]);
        for (block, [top, bottom]) in cx.cfg.nodes().zip(ends) {
            table.push([cx.block(block), members.cell(top), members.cell(bottom)]);
        }
        Part::titled(title, table)
    };
    let [anticipated, available, used] = [&placement.anticipated, &placement.available, &placement.used]
        .map(|solution| cx.cfg.nodes().map(|block| [solution.entry(block), solution.exit(block)]).collect());
    let postponable = placement.postponable.iter().map(|(top, bottom)| [top, bottom]).collect();
    let mut parts = [
        tabulate("Anticipated: every path from here computes it", anticipated),
        tabulate("Available: every path to here has computed it", available),
        tabulate("Postponable: its earliest computation can sink this far", postponable),
        tabulate("Used: its temporary is read further on", used),
    ]
    .concat();

    let mut graph = cx.flow_graph();
    let mut moves = Table::new(&[("at", "block"), ("insert", "insert on the way in"), ("redundant", "then redundant")]);
    for (block, node) in cx.cfg.nodes().zip(&mut graph.nodes) {
        let edges = cx.cfg.edges_into(block).filter(|edge| cx.cfg.is_reachable(edge.from));
        let inserted = edges.flat_map(|edge| {
            let names = members.names(&placement.inserted(edge)).into_iter();
            names.map(move |name| format!("{name} from {}", cx.cfg.name(edge.from)))
        });
        let (inserted, redundant) =
            (inserted.dedup().collect_vec(), members.names(&placement.redundant[block.index()]));
        node.above = inserted.iter().map(|name| format!("insert {name}")).collect();
        node.below = redundant.iter().map(|name| format!("redundant: {name}")).collect();
        moves.push([cx.block(block), Cell::set(inserted), Cell::set(redundant)]);
    }
    parts.extend(Part::titled("The motion", moves.clone()));
    let caption = "Lazy code motion computes each expression as late as it can while no path computes it twice. The \
                   sets hold only expressions that some block computes before it changes their operands, or repeats.";
    Sheet::showing(caption, parts, moves).with_graph(graph)
}

/// What the numbers in an analysis's sets stand for.
struct Members<'a> {
    cx: &'a Context<'a>,
    names: Vec<SmolStr>,
    /// List them alphabetically, and not in the order of their numbers.
    sorted: bool,
}

impl<'a> Members<'a> {
    fn in_order(cx: &'a Context, names: impl Iterator<Item: ToSmolStr>) -> Members<'a> {
        Members { cx, names: names.map(|name| name.to_smolstr()).collect(), sorted: false }
    }

    fn spelt(cx: &'a Context, expressions: &Expressions) -> Members<'a> {
        Members::in_order(cx, expressions.exprs.iter().map(|&expr| cx.speller.expr(expr)))
    }

    fn names(&self, set: &BitSet) -> Vec<SmolStr> {
        let names = self.cx.members(set.iter()).map(|member| self.names[member].clone());
        if self.sorted { super::alphabetical(names) } else { names.collect() }
    }

    fn cell(&self, set: &BitSet) -> Cell {
        Cell::Set(self.names(set))
    }
}
