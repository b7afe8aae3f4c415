//! An analysis's lattice, with one value's descent marked on it.

use std::cell::Cell as Counter;
use std::cmp::Reverse;

use do10_ir::dataflow::{Diagram, Event, Method, Shown, Solution, Solver};
use do10_ir::trace::Term;
use do10_ir::{BlockId, EntityRef, VarId};
use itertools::Itertools;

use super::{Context, Plate, Sheet};
use crate::{Cell, Edge, Graph, Line, Node, Part, Table, Text, counted};

/// The solver is stopped once this many facts have been kept.
const MOST_FACTS: usize = 5_000;
/// Of a longer descent, only the start and the last value are marked. More would not fit a slide.
const MOST_MARKS: usize = 5;

/// The facts that one end of one block has had, each with when it first had it.
struct History<F> {
    block: BlockId,
    /// `IN` or `OUT`.
    side: &'static str,
    facts: Vec<(String, F)>,
}

/// Something that can be followed through a history.
struct Descent<'h, F> {
    history: &'h History<F>,
    /// One variable of a map, or else the whole fact.
    var: Option<VarId>,
    /// The indices of the facts in which it changed.
    stages: Vec<usize>,
}

pub(super) fn sheet<A: Shown>(cx: &Context, analysis: &A) -> Sheet {
    let (histories, is_settled) = histories(cx, analysis);
    let descents = histories.iter().flat_map(|history| descents(cx, analysis, history));
    // The first of the longest.
    let Some(Descent { history, var, mut stages }) = descents.min_by_key(|descent| Reverse(descent.stages.len()))
    else {
        let wanted = cx.settings.of.as_deref().unwrap_or_default();
        let place = if cx.settings.block.is_some() { "that block" } else { "any block" };
        let remark = Text::from("The analysis gives no value to ").code(wanted).prose(format_args!(" in {place}."));
        return Sheet::showing("There is nothing to follow.", vec![Part::Prose(remark)], Table::default())
            .with_plates(Vec::new());
    };
    let left_out = stages.len().saturating_sub(MOST_MARKS);
    if left_out > 0 {
        stages.drain(MOST_MARKS - 1..stages.len() - 1);
    }

    let facts = stages.iter().map(|&stage| history.facts[stage].1.clone()).collect_vec();
    let times = stages.iter().map(|&stage| history.facts[stage].0.as_str()).collect_vec();
    let diagram = analysis.diagram(var, &facts);
    let mut table = Table::new(&[("at", "when"), ("value", "value")]);
    for ((time, fact), &element) in times.iter().zip(&facts).zip(&diagram.marked) {
        let value = if var.is_some() { diagram.elements[element].clone() } else { analysis.show(fact) };
        table.push([Cell::prose(time), cx.cell(&value)]);
    }

    let place = format!("{}[{}]", history.side, cx.cfg.name(history.block));
    let subject = match var {
        Some(var) => Text::new().code(&cx.routine[var].name).prose(" in ").code(place),
        None => Text::new().code(place),
    };
    let mut remark = Text::from("The marks follow ").then(subject.clone()).prose(".");
    if left_out > 0 {
        remark = remark.prose(format_args!(" They leave out {} before the last.", counted(left_out, "value")));
    }
    if !is_settled {
        remark = remark.prose(" The solver was stopped while the facts were still changing.");
    }
    if !diagram.is_whole {
        remark = remark.prose(" Only a part of the lattice is drawn.");
    }
    let caption = "Each value starts at the top, and a meet takes it down to the highest element that is below both. An \
                   edge leads to an element just below.";
    let beside = vec![Part::Table(table.clone()), Part::Prose(remark)];
    let parts = [vec![Part::Listing(as_text(cx, &diagram))], beside.clone()].concat();
    let plate = Plate { title: String::new(), graph: as_graph(cx, &diagram, &subject, &times), beside };
    Sheet::showing(caption, parts, table).with_plates(vec![plate])
}

/// Solves by rounds, and keeps each change at both ends of the wanted blocks. Says too whether the facts settled.
fn histories<A: Shown>(cx: &Context, analysis: &A) -> (Vec<History<A::Fact>>, bool) {
    let start = |block, side| History { block, side, facts: vec![("at the start".to_owned(), analysis.initial())] };
    let sides = analysis.direction().sides();
    let mut histories = cx.cfg.nodes().map(|block| sides.map(|side| start(block, side))).collect_vec();
    let (mut phase, mut round, kept) = ("round", 0, Counter::new(0));
    let mut watcher = |event: Event<A::Fact>, table: &Solution<A::Fact>| match event {
        Event::Narrowing => phase = "narrowing",
        Event::Round(number) => round = number,
        Event::Visited { block, .. } => {
            for (history, fact) in histories[block.index()].iter_mut().zip([table.met(block), table.transferred(block)])
            {
                if history.facts.last().is_some_and(|(_, last)| last != fact) {
                    history.facts.push((format!("{phase} {round}"), fact.clone()));
                    kept.update(|count| count + 1);
                }
            }
        }
        _ => {}
    };
    let solver = Solver { method: Method::Rounds, ..cx.settings.solver };
    let is_settled = solver.watch(cx.cfg, analysis, &mut watcher, &|| kept.get() < MOST_FACTS).is_ok();
    let wanted = cx.wanted_blocks().collect_vec();
    (histories.into_iter().flatten().filter(|history| wanted.contains(&history.block)).collect(), is_settled)
}

fn descents<'h, A: Shown>(cx: &Context, analysis: &A, history: &'h History<A::Fact>) -> Vec<Descent<'h, A::Fact>> {
    let maps = history.facts.iter().map(|(_, fact)| analysis.values(fact)).collect_vec();
    let vars = maps.iter().flatten().map(|&(var, _)| var).unique().collect_vec();
    let is_wanted =
        |var: VarId| cx.settings.of.as_ref().is_none_or(|name| cx.routine[var].name.eq_ignore_ascii_case(name));
    let mut descents = Vec::new();
    for var in vars.iter().copied().filter(|&var| is_wanted(var)) {
        let value = |stage: usize| maps[stage].iter().find(|(other, _)| *other == var).map(|(_, value)| value);
        let stages = (0..maps.len()).dedup_by(|&a, &b| value(a) == value(b)).collect();
        descents.push(Descent { history, var: Some(var), stages });
    }
    let is_set = matches!(analysis.show(&analysis.initial()), Term::Subset(..));
    if vars.is_empty() && (is_set || cx.settings.of.is_none()) {
        // A map with no variables here never leaves the top, so it is chosen only if nothing else moves.
        let is_empty_map = !is_set && history.facts.iter().any(|(_, fact)| cx.items(&analysis.show(fact)).is_empty());
        descents.push(Descent { history, var: None, stages: (0..if is_empty_map { 1 } else { maps.len() }).collect() });
    }
    descents
}

/// A line for each element that has any below it.
fn as_text(cx: &Context, diagram: &Diagram) -> Vec<Line> {
    let name = |element: usize| cx.spelt(&diagram.elements[element]);
    let height = |element: usize| diagram.chain(diagram.marked[0], element).map(|chain| chain.len());
    let rows = diagram.edges.chunk_by(|a, b| a.0 == b.0).sorted_by_key(|edges| height(edges[0].0));
    let width = (0..diagram.elements.len()).map(|element| name(element).chars().count()).max().unwrap_or(0);
    let line = |edges: &[(usize, usize)]| {
        let below = edges.iter().map(|&(_, lower)| name(lower)).join("  ");
        Line::plain(format!("{:width$}  →  {below}", name(edges[0].0)))
    };
    rows.map(line).collect()
}

/// The way down is lit. Where narrowing has taken the value up again, an edge of its own shows that.
fn as_graph(cx: &Context, diagram: &Diagram, subject: &Text, times: &[&str]) -> Graph {
    let mut nodes = diagram.elements.iter().map(|element| Node::round(cx.spelt(element))).collect_vec();
    nodes[diagram.marked[0]].above.push(subject.to_string());
    for (&element, &time) in diagram.marked.iter().zip(times) {
        nodes[element].is_lit = true;
        nodes[element].below.push(time.into());
    }
    let mut edges = diagram.edges.iter().map(|&(from, to)| Edge { from, to, ..Edge::default() }).collect_vec();
    for &[from, to] in diagram.marked.array_windows() {
        match diagram.chain(from, to) {
            Some(chain) => {
                for edge in &mut edges {
                    edge.is_lit |= chain.contains(&(edge.from, edge.to));
                }
            }
            None => edges.push(Edge { from, to, back: true, retreating: true, ..Edge::default() }),
        }
    }
    Graph { name: cx.routine.name.to_string(), nodes, edges }
}
