//! Scheduling a block. Any order is right that keeps the dependences, and is as short as list scheduling's.

use do10_ir::trace::Trace;
use do10_passes::analysis::machine::{DependenceKind, ListSchedule};
use do10_render::counted;
use itertools::Itertools;

use super::block::Pair;
use super::{Block, sequence};
use crate::lab::marking::puzzle::{Puzzle, Verdict};
use crate::lab::marking::sheet::Line;
use crate::lab::marking::{Feedback, Misconception, Subject};

const FORMAT: &str = "Write all the lines' numbers in their new order, as `order = 1, 3, 2, …`.";
const MOST_STALLS_SHOWN: usize = 3;

pub(crate) fn puzzle(subject: &Subject) -> Puzzle<'_> {
    let block = Block::of(subject.routine()).expect("the program is a block of instructions");
    let (before, target) = (block.cycles_as_written(), block.target());
    let written = |order: &[usize]| {
        vec![format!("order = {}", order.iter().map(|&nth| subject.line(block.graph.stmts[nth])).join(" "))]
    };
    let mistakes = [Misconception::ReuseIgnored, Misconception::MemoryIgnored].into_iter().filter_map(|mistake| {
        let mut graph = block.graph.clone();
        graph.edges.retain(|edge| overlooked_by(edge.kind) != Some(mistake));
        let order = ListSchedule::new(&graph, &Trace::off()).order;
        (!broken(&block, &order).is_empty()).then(|| (mistake, written(&order)))
    });
    Puzzle {
        id: "",
        is_worth_asking: target < before,
        detail: format!(
            "One statement is issued in each cycle, but it waits until 3 cycles after a load or a multiplication whose \
             result it reads. As the block is written, its last statement is issued in cycle {before}. Make that {target}."
        ),
        format: FORMAT,
        blank: vec!["order = ".into()],
        key: written(&block.list_schedule().order),
        mistakes: mistakes.collect(),
        working: working(subject, &block),
        marking: format!(
            "Any order is right that keeps every dependence, and issues its last statement by cycle {target}. A longer \
             one earns its share of the {} saved. One that breaks a dependence earns nothing.",
            counted(before.saturating_sub(target) as usize, "cycle")
        ),
        judge: Box::new(move |lines| judge(subject, &block, lines)),
    }
}

/// The mistake of someone who does not see edges of this kind.
pub(crate) fn overlooked_by(kind: DependenceKind) -> Option<Misconception> {
    match kind {
        DependenceKind::Anti | DependenceKind::Output => Some(Misconception::ReuseIgnored),
        DependenceKind::Memory => Some(Misconception::MemoryIgnored),
        DependenceKind::Flow | DependenceKind::Control => None,
    }
}

fn working(subject: &Subject, block: &Block) -> Vec<String> {
    let (order, line) = (block.list_schedule().order, |nth: usize| subject.line(block.graph.stmts[nth]));
    let opening = order[..order.len().div_ceil(3)].iter().map(|&nth| line(nth)).join(", ");
    let cycles = order
        .iter()
        .zip(block.graph.issue_cycles(&order))
        .map(|(&nth, cycle)| format!("{} in {}", line(nth), cycle + 1));
    vec![
        format!("Taking the ready line with the highest priority each time, the order starts with {opening}."),
        format!("The lines are then issued in these cycles: {}.", cycles.format(", ")),
    ]
}

/// The edges that lead backwards in this order.
fn broken(block: &Block, order: &[usize]) -> Vec<Pair> {
    let place = |nth: usize| order.iter().position(|&other| other == nth);
    block.edges().into_iter().filter(|&(from, to)| place(to) < place(from)).collect()
}

/// Where an answer can be read in two ways, the better counts.
fn judge(subject: &Subject, block: &Block, lines: &[Line]) -> Verdict {
    match sequence::read(subject, lines) {
        Ok(readings) => {
            let verdicts = readings.iter().rev().map(|reading| judge_order(subject, block, reading));
            verdicts.max_by(|a, b| a.share.total_cmp(&b.share)).unwrap_or_default()
        }
        Err(faults) => Verdict { share: 0.0, faults, notes: vec![Feedback::new(None, FORMAT)] },
    }
}

fn judge_order(subject: &Subject, block: &Block, reading: &[sequence::Entry]) -> Verdict {
    let order = reading.iter().map(|entry| entry.nth).collect_vec();
    let line_of = |nth: usize| reading.iter().find(|entry| entry.nth == nth).map(|entry| entry.line);
    let (broken, mut faults) = (broken(block, &order), Vec::new());
    if let Some(&(_, first)) = broken.first() {
        // A mistake is named only if it accounts for all that is broken.
        if let Ok(Some(mistake)) = broken.iter().map(|&pair| block.kind(pair).and_then(overlooked_by)).all_equal_value()
        {
            faults.push(Feedback::naming(line_of(first), mistake));
        }
        for (from, to) in broken {
            let [earlier, later] = [from, to].map(|nth| subject.line(block.graph.stmts[nth]));
            let why = block.why((from, to), &|id| subject.cite(id));
            faults.push(Feedback::new(line_of(to), format!("Line {later} cannot come before line {earlier}: {why}.")));
        }
        return Verdict { faults, ..Verdict::default() };
    }
    let (before, target, cycles) = (block.cycles_as_written(), block.target(), block.graph.cycles(&order));
    if cycles <= target {
        return Verdict { share: 1.0, ..Verdict::default() };
    }
    let words =
        format!("This order keeps the dependences, but its last statement is issued in cycle {cycles}, not {target}.");
    faults.push(Feedback::new(None, words));
    faults.extend(stalls(subject, block, &order).into_iter().map(|(nth, words)| Feedback::new(line_of(nth), words)));
    faults.truncate(MOST_STALLS_SHOWN + 1);
    let share = f64::from(before.saturating_sub(cycles)) / f64::from(before.saturating_sub(target).max(1));
    Verdict { share, faults, notes: Vec::new() }
}

/// Each statement that has to wait, with a sentence on what for.
fn stalls(subject: &Subject, block: &Block, order: &[usize]) -> Vec<(usize, String)> {
    let cycles = block.graph.issue_cycles(order);
    let cycle_of = |nth: usize| order.iter().position(|&other| other == nth).map_or(0, |place| cycles[place]);
    let mut found = Vec::new();
    for (&above, &nth) in order.iter().tuple_windows() {
        let wait = cycle_of(nth) - cycle_of(above) - 1;
        let mut edges = block.graph.edges.iter().filter(|edge| edge.to == nth && wait > 0);
        if let Some(edge) = edges.find(|edge| cycle_of(edge.from) + edge.delay == cycle_of(nth)) {
            let (line, source) = (subject.line(block.graph.stmts[nth]), subject.cite(block.graph.stmts[edge.from]));
            found.push((nth, format!("Line {line} waits {} for {source}.", counted(wait as usize, "cycle"))));
        }
    }
    found
}
