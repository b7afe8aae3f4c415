//! Which output, subscripts and divisors may come from input, and by what path.

use do10_passes::analysis::{Analyses, Link, Taint};
use indexmap::IndexSet;
use itertools::Itertools;

use super::context::pooled;
use super::{Context, Plate, Sheet};
use crate::steps::Sketch;
use crate::{Cell, Edge, Graph, Node, Part, Table, Text, counted};

const SINKS: &str = "Tainted sinks";
/// A witness is told link by link for this many sinks. The table of sinks has the path to every one.
const MOST_TOLD: usize = 12;

pub(super) fn taint(cx: &Context) -> Sheet {
    let (analyses, trace) = (Analyses::new(cx.program, cx.settings.precision), cx.trace());
    // A witness could pass from one variable of a pool to another, which no value does.
    if let Some((_, routine)) = cx.program.defined().find(|&(id, it)| analyses.of(id).aliases(it).pool().is_some()) {
        return Sheet::refusing(pooled(&routine.name));
    }
    let taint = Taint::new(cx.program, &analyses, &trace);
    let tainted = taint.sinks().iter().copied().filter(|&sink| taint.is_tainted(sink)).collect_vec();

    let mut rows = Table::new(&[("at", "at"), ("text", "code"), ("sink", "sink"), ("path", "witness")]);
    let (mut paths, mut plates, mut links) = (Vec::new(), Vec::new(), IndexSet::new());
    for &sink in tainted.iter().take_while(|_| cx.room.get() > 0) {
        let witness = taint.witness(sink);
        let path = Cell::list(cx.members(&witness).map(|&link| taint.name(link)));
        let kind = sink.sink().expect("it is a sink").name();
        rows.push([Cell::prose(taint.place(sink)), code(&taint, sink), Cell::prose(kind), path]);
        if rows.rows.len() <= MOST_TOLD {
            paths.extend(told(cx, &taint, &witness));
        }
        links.extend(witness);
    }
    let mut parts = Vec::from(Part::titled(SINKS, rows.clone()));
    parts.extend(paths);
    if !links.is_empty() {
        plates.push(Plate { title: SINKS.into(), graph: graph(&taint, &links), beside: Vec::new() });
    }

    let caption = "A value is tainted if it is input, or is computed from a tainted value. A sink is what is output, or \
                   used as a subscript, an address or a divisor. A test taints nothing: control dependence \
                   does not count.";
    let mut notes = Vec::new();
    if !tainted.is_empty() {
        let all = counted(taint.sinks().len(), "sink");
        let which = if taint.sinks().len() == 1 { "is not a constant" } else { "are not constants" };
        notes.push(Text::from(format!("Input may reach {} of the {all} that {which}.", tainted.len())));
    }
    let sheet = Sheet { notes, ..Sheet::showing(caption, parts, rows) }.or_say("No input reaches a sink.");
    sheet.with_plates(plates).with_steps(cx, trace).with_sketches(|_| Some(sketch()))
}

/// One witness, a link to a row.
fn told(cx: &Context, taint: &Taint, witness: &[Link]) -> Vec<Part> {
    let mut table = Table::new(&[("at", "at"), ("text", "code"), ("does", "what happens")]);
    for &link in witness {
        table.push([Cell::prose(taint.place(link)), code(taint, link), cx.sentence(&taint.account(link)).into()]);
    }
    let title = format!("The path to {}", taint.name(witness[witness.len() - 1]));
    let mut parts = Vec::from(Part::titled(title, table));
    if let Some([call, back]) = Taint::mismatch(witness).map(|sites| sites.map(|site| taint.cite(site))) {
        parts.push(Part::Prose(Text::from(format!(
            "This path goes in by the call at {call} and comes out at {back}, which no run does. The analysis does not \
             tell a routine's calls apart, so the alarm may be false."
        ))));
    }
    parts
}

fn code(taint: &Taint, link: Link) -> Cell {
    taint.code(link).map_or(Cell::Empty, Cell::code)
}

/// The witnesses together, which make a tree from each source. The sinks are coloured, and a return that no run
/// makes is dashed.
fn graph(taint: &Taint, links: &IndexSet<Link>) -> Graph {
    let mut graph = Graph { name: "taint".into(), ..Graph::default() };
    for (to, &link) in links.iter().enumerate() {
        let below = link.site().and(taint.code(link)).map(String::from).into_iter().collect();
        graph.nodes.push(Node { below, tint: link.sink().map(|_| 0), ..Node::round(taint.name(link)) });
        if let Some(from) = taint.cause(link).and_then(|cause| links.get_index_of(&cause)) {
            let is_return = matches!(link, Link::Left(..) | Link::Returned(_));
            let is_astray =
                is_return && Taint::mismatch(&taint.witness(link)).is_some_and(|[_, back]| Some(back) == link.site());
            let label = if is_astray { "to another call" } else { "" }.into();
            graph.edges.push(Edge { from, to, label, faint: is_astray, ..Edge::default() });
        }
    }
    graph
}

/// All that is tainted so far, with what the steps have just added lit.
fn sketch() -> Sketch {
    Sketch::new(|board, steps| {
        let spelt = |cell: &Cell| cell.text().to_string();
        let names: IndexSet<String> = board.table.column("at").map(spelt).collect();
        let mut graph = Graph::default();
        for (to, row) in board.table.rows.iter().enumerate() {
            let is_lit = steps.iter().flat_map(|step| &step.changes).any(|change| change.row == row[0]);
            let below = Some(spelt(&row[1])).filter(|code| !code.is_empty()).into_iter().collect();
            graph.nodes.push(Node { below, is_lit, ..Node::round(spelt(&row[0])) });
            graph.edges.extend(names.get_index_of(&spelt(&row[2])).map(|from| Edge { from, to, ..Edge::default() }));
        }
        graph
    })
}
