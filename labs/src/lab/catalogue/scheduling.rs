//! The dependence graph of a block, its priorities, and list scheduling.

use do10_ir::StmtId;
use do10_passes::analysis::machine::{DependenceKind, ListSchedule};
use do10_render::counted;
use do10_render::views::{Context, Sheet};

use super::prelude::*;
use crate::generate::dice::Dice;
use crate::lab::marking::grid::edge;
use crate::lab::marking::grid::spelling::{without_asides, words};
use crate::lab::marking::machine::{Block, order};
use crate::lab::marking::method::traced;
use crate::lab::tasks::Fault;
use crate::lab::tasks::programs::VARIABLES;
use crate::lab::variety::blocks;

pub(super) const LAB: Lab = Lab {
    number: 19,
    name: "scheduling",
    title: "Scheduling",
    purpose: "
Each statement here is one instruction, and each variable is a register. The machine issues one
instruction in each cycle, in order, starting with cycle 1. A load or a multiplication has a
*latency* of 3, and all else of 1: its result can be read that many cycles after it was issued.
An instruction that wants it sooner *stalls*, and so do all behind it. A better order fills those
waits with other work.

The *dependence graph* has an edge from one line to a later one that must stay after it.

| Edge | The later line | Delay |
|---|---|---|
| Flow | Reads the value that the earlier put in a register | The earlier one's latency |
| Anti | Assigns a register that the earlier reads | 1 |
| Output | Assigns a register that the earlier assigns | 1 |
| Memory | May touch the same cell, and at least one of the two stores | 1 |

Two accesses may touch the same cell if they name the same array, unless their subscripts are
different constants.

- `priority[n]` is the greatest of line n's own latency and, for each edge from it, the edge's delay
  plus the priority of the line that it leads to.

*List scheduling* goes cycle by cycle. A line is *ready* when, for each edge into it, the delay has
passed since the edge's source was issued. Issue the ready line with the highest priority, and in a
tie the earliest. Any order that keeps the dependences and is as short is right.",
    exercises: &[Exercise {
        name: "block",
        style: Style::Block,
        templates: &[
            "let p q s = {r1 r2 r3|r2 r3 r1|r3 r1 r2|r4 r5 r6}
             $p = $src[{0..4}]
             $q = $p {+|-} {$a|{1..9}}
             $dst[$i] = $q
             $s = $x[{0..4}]
             $s = $s * {$b|{3..9}}
             $dst[{$j|0|1}] = $s
             $p = $y[{0..4}]
             $z[{0..4}] = $p",
            "let p q s = {r1 r2 r3|r2 r3 r1|r3 r1 r2|r4 r5 r6}
             $p = $src[$i]
             $q = $p * {$a|{3..9}}
             $x[{0..4}] = $q
             $s = $x[$j]
             $s = $s {+|-} {$b|{1..9}}
             $p = $y[{0..4}]
             $q = $p {+|-} $s
             $dst[{0..4}] = $q",
        ],
        plans: &PLANS,
        example: "r1 = a[0]; r2 = r1 + 1; b[0] = r2; r1 = a[1]; c[0] = r1",
        asks: &[
            Ask {
                id: "dependences",
                points: 3,
                prompt: "Give the edges of the dependence graph. Two accesses to one array may touch the same cell, unless \
                         their subscripts are different constants.",
                hints: [
                    "For each register that a line reads, look up for the last line that assigned it.",
                    "For the register that it assigns, look up for what read or assigned that last. Then pair each store \
                     with the other accesses to its array.",
                ],
                traps: &[ReuseIgnored, MemoryIgnored],
                fit: Fit::empty_if("no statement depends on another"),
                form: Form::Grid(grid),
            },
            Ask {
                id: "priorities",
                points: 3,
                prompt: "Give each line's priority: the longest path from it to the end, in cycles.",
                hints: [
                    "Start at the bottom. A line with no edge from it has its own latency as its priority.",
                    "Only a flow edge from a load or a multiplication has a delay of 3. Every other edge counts 1.",
                ],
                traps: &[LatencyIgnored],
                fit: Fit::ANY,
                form: Form::Grid(grid),
            },
            Ask {
                id: "schedule",
                points: 4,
                prompt: "Put the block in an order that keeps its dependences, and stalls less.",
                hints: [
                    "Write the cycles down the page. In each, list the lines whose edges all come from lines issued long \
                     enough ago.",
                    "Issue the one with the highest priority, and in a tie the earliest. If none is ready, the cycle is a stall.",
                ],
                traps: &[ReuseIgnored],
                fit: Fit::empty_if("list scheduling does not make the block shorter"),
                form: Form::Puzzle(order::puzzle),
            },
        ],
    }],
    methods: &[Method::own("schedule", list_scheduling)],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    writer: Some(blocks::write),
    latest_line: 200,
    lines: 12,
    work: 41,
    suits: |s| cycles_saved(s) >= 4,
    ..Plan::BASE
};
const PLANS: [Plan; 2] = [EXAM, Plan { lines: 17, work: 61, suits: |s| cycles_saved(s) >= 6, ..EXAM }];

fn block(s: &Subject) -> Block<'_> {
    Block::of(s.routine()).expect("the program is a block of instructions")
}

fn cycles_saved(s: &Subject) -> u32 {
    let block = block(s);
    block.cycles_as_written().saturating_sub(block.target())
}

/// The view `schedule` would select instructions first.
fn list_scheduling(cx: &Context) -> Sheet {
    traced(cx, |trace| drop(Block::of(cx.routine).map(|block| ListSchedule::new(&block.graph, trace))))
}

fn grid(s: &Subject) -> Grid<'_> {
    let (mut grid, block) = (Grid::default(), block(s));
    let edges = add_edges(&mut grid, s, &block);
    add_priorities(&mut grid, s, &block, edges);
    grid
}

fn spelt(s: &Subject, (from, to): (usize, usize)) -> String {
    edge(&s.line(s.cfg().listing()[from]), &s.line(s.cfg().listing()[to]))
}

fn add_edges<'a>(grid: &mut Grid<'a>, s: &'a Subject, block: &Block) -> usize {
    let column = Column::new("dependences", "dependences", Vocabulary::lines(s, &[]).edges().reworded(without_kinds));
    let why = move |member: &str, _| {
        let place = |line| s.at_line(line).map_or(0, |id| s.cfg().position(id));
        let (from, to) = member.split_once(" -> ").unwrap_or_default();
        self::block(s).why((place(from), place(to)), &|id| s.cite(id))
    };
    let cell = grid.add(&column, "", block.edges().into_iter().map(|pair| spelt(s, pair)).collect(), why);
    grid.allow(cell, block.optional_edges().into_iter().map(|pair| spelt(s, pair)).collect());
    // Most lines read the result of the line above, so this has many of the edges.
    let chain = (0..block.len()).tuple_windows().map(|pair| spelt(s, pair)).collect();
    grid.distrust(cell, chain, "a chain from each line to the next");
    grid.detail("dependences", "An edge that is not flow, and that other edges imply, may be left out.".into());
    for mistake in [ReuseIgnored, MemoryIgnored] {
        let seen =
            block.edges().into_iter().filter(|&pair| block.kind(pair).and_then(order::overlooked_by) != Some(mistake));
        grid.mistake(mistake, [(cell, seen.map(|pair| spelt(s, pair)).collect())]);
    }
    cell
}

/// Edges without what is written on them, as in `2 -> 5 anti on r1, delay 1`.
fn without_kinds(text: &str) -> String {
    let is_line =
        |word: &str| word.trim_start_matches(['(', 'l', 'L', 's', 'S']).starts_with(|c: char| c.is_ascii_digit());
    let text = &text.replace("line ", "");
    // `6 -> none` and `no edge 1 -> 4` say what is not there.
    let first = words(text).next().unwrap_or_default().to_lowercase();
    let leads_nowhere =
        text.contains(['>', ':']) && is_line(&first) && words(text).filter(|word| is_line(word)).count() == 1;
    if leads_nowhere || ["no", "not"].contains(&first.as_str()) {
        return "none".into();
    }
    if !text.contains("->") {
        return text.split_inclusive(|c: char| !c.is_alphanumeric()).map(without_word).collect();
    }
    let text = without_asides(&text.replace('(', " ("), &|aside| !aside.contains('>'));
    let text = text.replace("->", " -> ").replace(':', " : ").replace(" and ", ",");
    let pieces = text.split([' ', ',', ';']).filter(|piece| !piece.is_empty()).collect_vec();
    let (mut kept, mut is_remark) = (Vec::new(), false);
    for (nth, &piece) in pieces.iter().enumerate() {
        // A remark runs up to the start of the next edge.
        let is_edge = piece == "->" || is_line(piece) && pieces.get(nth + 1) == Some(&"->");
        is_remark = !is_edge && (is_remark || !is_line(piece.trim_start_matches('{')));
        if !is_remark {
            kept.push(piece);
        }
    }
    kept.join(" ")
}

/// In a pair such as `(2, 5, anti)`, the kind of an edge is all that may be said of it.
fn without_word(piece: &str) -> &str {
    const KINDS: [&str; 9] = ["flow", "true", "anti", "output", "memory", "mem", "raw", "war", "waw"];
    let rest = piece.trim_start_matches(char::is_alphabetic);
    if KINDS.contains(&piece[..piece.len() - rest.len()].to_lowercase().as_str()) { rest } else { piece }
}

fn add_priorities<'a>(grid: &mut Grid<'a>, s: &'a Subject, block: &Block, edges: usize) {
    let column = Column::new("priorities", "priority", Vocabulary::sum());
    let priorities = block.list_schedule().priorities;
    let written = |priority: u64| Set::from([priority.to_string()]);
    // The cells of the priorities follow that of the edges.
    let first = edges + 1;
    for (from, &id) in block.graph.stmts.iter().enumerate() {
        let (latency, why) = (block.graph.latency(from), why_priority(s, block, &priorities, from));
        let cell = grid.add(&column, s.line(id), written(priorities[from].into()), move |_, _| why.clone());
        let delay = |to| if block.kind((from, to)) == Some(DependenceKind::Flow) { latency } else { 1 };
        let possible = (from + 1..block.len()).map(|to| (spelt(s, (from, to)), u64::from(delay(to)))).collect_vec();
        let optional: Set = block.optional_edges().into_iter().map(|pair| spelt(s, pair)).collect();
        let inputs = [edges].into_iter().chain(cell + 1..first + block.len()).collect();
        grid.rule(cell, inputs, move |sets| {
            // The longest path by the student's own edges, and own priorities for the lines below.
            let (drawn, priorities_below) = (sets[0], &sets[1..]);
            let mut longest = u64::from(latency);
            for ((edge, delay), below) in possible.iter().zip(priorities_below) {
                let Some(below) = below.first().and_then(|text| text.parse::<u32>().ok()) else { continue };
                if drawn.contains(edge) && !optional.contains(edge) {
                    longest = longest.max(delay + u64::from(below));
                }
            }
            written(longest)
        });
    }
    let mut in_statements = vec![1; block.len()];
    for (from, to) in block.edges().into_iter().rev() {
        in_statements[from] = in_statements[from].max(1 + in_statements[to]);
    }
    grid.mistake(LatencyIgnored, (first..).zip(in_statements.into_iter().map(written)));
    let rule = "A load or a multiplication has a latency of 3, and all else of 1. A flow edge counts its source's latency, \
                any other edge 1, and the last line of a path its own latency.";
    grid.detail("priorities", rule.into());
}

fn why_priority(s: &Subject, block: &Block, priorities: &[u32], from: usize) -> String {
    let mut onward = block.graph.edges.iter().filter(|edge| edge.from == from);
    match onward.find(|edge| edge.delay + priorities[edge.to] == priorities[from]) {
        Some(edge) => format!(
            "its longest path starts with the edge to line {}, whose delay is {}, and that line's priority is {}",
            s.line(block.graph.stmts[edge.to]),
            edge.delay,
            priorities[edge.to]
        ),
        None => format!("no path from {} is longer than its own latency", s.cite(block.graph.stmts[from])),
    }
}

const CODE: Brief = Brief {
    title: "Schedule a block",
    given: Given::Blocks,
    programs: Programs {
        write: random_block,
        preamble: "address(integer) p, q\nresults (none)\n",
        is_fair: |s| Block::of(s.routine()).is_some(),
        ..Programs::PLAIN
    },
    groups: GROUPS,
    parts: &[DEPENDENCES, PRIORITIES, SCHEDULE],
};

const DEPENDENCES: Part = Part {
    name: "dependences",
    asks: "For each line of the block `B1`, the later lines that have an edge from it.",
    how: "The edges are the handout's. Any two pointers may lead to the same cell, so a `store` keeps its order with every \
          other `load` and `store`. An edge that is not flow, and that other edges imply, may be left out.",
    plan: "Try each pair of lines. They have an edge if one assigns a variable that the other reads or assigns, or if both \
           touch memory and one stores.",
    kind: Kind::Judged { rows: Rows::LineToLines, is_demanding: |_| true, judge: judge_edges, model: the_edges },
};

const PRIORITIES: Part = Part {
    name: "priorities",
    asks: "For each line, its priority.",
    how: "That is the greatest of its own latency and, for each edge from it, the delay plus the priority at the other \
          end. An edge is flow only if no line between its ends assigns the variable again.",
    plan: "Keep each edge's delay with it. Go up the block, so that every line comes after all that it leads to.",
    kind: Kind::Table {
        rows: Rows::LineToNumber,
        key: |s| table((1..).zip(block(s).list_schedule().priorities.into_iter().map(|priority| [priority]))),
        lacks: "Every line has a priority.",
        extra: "Only a flow edge waits for its source's latency, and a path ends with its last line's own.",
    },
};

const SCHEDULE: Part = Part {
    name: "schedule",
    asks: "For each line, the cycle in which it is issued, counting from 1. The last may be no later than in list scheduling.",
    how: "In each cycle, issue the ready line with the highest priority, and in a tie the earliest. If none is ready, \
          issue nothing.",
    plan: "Keep a table of the cycles given so far. A line is ready if every edge into it comes from a line in that table, \
           whose cycle plus the delay is no later than now.",
    kind: Kind::Judged {
        rows: Rows::LineToNumber,
        is_demanding: |s| cycles_saved(s) > 0,
        judge: judge_cycles,
        model: the_cycles,
    },
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::new(
        "latencies",
        "A load and a multiplication both take 3 cycles, and so does one that ends a path.",
        &["a = `*p|x * y`; b = a + K; c = `x * L|*q`; d = y - M"],
    ),
    Group::new(
        "a register that is read and then assigned",
        "The assignment must wait for the read, but only for 1 cycle.",
        &["a = *p; b = a * x; x = *q; c = x + K; d = y + L; e = y + M"],
    ),
    Group::new(
        "a register that is assigned twice",
        "The two keep their order, even if nothing reads the first. A later read waits only for the second.",
        &["a = *p; b = a + K; b = *q; c = b + L; d = x + M", "a = x * y; a = K; b = a + L; c = *p; d = c + M"],
    ),
    Group::new(
        "loads and stores",
        "A store keeps its order with every load and store. Two loads may change places.",
        &[
            "a = x * y; `*p = a; b = *q|*p = a; *q = x|b = *p; *q = a`; c = x * K; d = c + L",
            "a = *p; b = *q; c = b * K; d = c + a; x = y + L",
        ],
    ),
    Group::new(
        "a cycle with nothing ready",
        "Time passes all the same. Issue nothing, and go on to the next cycle.",
        &["a = *p; b = a * K; c = b * L; d = c + M; x = y + K"],
    ),
    Group::new(
        "the longest path first",
        "Of the lines that are ready, take the one with the highest priority, and not the first or the slowest.",
        &["x = y + K; d = y * L; a = y + M; b = a * K; c = b * L; c = c + M"],
    ),
];

/// Results are mostly read soon after they are made, which is what stalls.
fn random_block(size: usize, dice: &mut Dice) -> String {
    let (mut text, mut last) = (String::new(), dice.pick(&VARIABLES));
    for _ in 0..size * 3 / 4 {
        let (dest, other, pointer) = (dice.pick(&VARIABLES), dice.pick(&VARIABLES), dice.pick(&["p", "q"]));
        let operand = if dice.chance(60) { last } else { dice.pick(&VARIABLES) };
        text += &match dice.weighted(&[3, 1, 2, 2, 1]) {
            0 => format!("{dest} = *{pointer}\n"),
            1 => format!("*{pointer} = {operand}\n"),
            2 => format!("{dest} = {operand} * {other}\n"),
            3 => format!("{dest} = {operand} + {}\n", dice.between(1, 9)),
            _ => format!("{dest} = {other} - {operand}\n"),
        };
        last = dest;
    }
    text
}

fn cite(s: &Subject, id: StmtId) -> String {
    format!("line {}", facts::line(s, id))
}

fn the_edges(s: &Subject) -> String {
    format!(
        "Its edges are:\n{}",
        block(s).edges().iter().map(|(from, to)| format!("{} -> {}\n", from + 1, to + 1)).join("")
    )
}

fn judge_edges(s: &Subject, given: &Table) -> Result<(), Fault> {
    let (block, mut drawn) = (block(s), Vec::new());
    let place =
        |line: &String| line.parse::<usize>().ok().filter(|line| (1..=block.len()).contains(line)).map(|line| line - 1);
    for (from, to) in given.iter().flat_map(|(from, row)| row.iter().map(move |to| (from, to))) {
        let unknown =
            || Fault::new("names a line that is not there", format!("It has an edge from {from:.20} to {to:.20}."));
        drawn.push(place(from).zip(place(to)).ok_or_else(unknown)?);
    }
    let (edges, optional) = (block.edges(), block.optional_edges());
    let is_wrong = |pair: &&(usize, usize)| edges.contains(pair) != drawn.contains(pair) && !optional.contains(pair);
    let Some(&(from, to)) = edges.iter().chain(&drawn).find(is_wrong) else { return Ok(()) };
    let (kind, verb) = if edges.contains(&(from, to)) {
        ("leaves out an edge", "needs an")
    } else {
        ("has an edge too many", "has no")
    };
    Err(Fault::new(
        kind,
        format!("Line {} {verb} edge to line {}: {}.", from + 1, to + 1, block.why((from, to), &|id| cite(s, id))),
    ))
}

fn the_cycles(s: &Subject) -> String {
    let block = block(s);
    let order = block.list_schedule().order;
    let rows = order
        .iter()
        .zip(block.graph.issue_cycles(&order))
        .map(|(nth, cycle)| format!("cycle {}: line {}\n", cycle + 1, nth + 1));
    format!("List scheduling gives:\n{}", rows.format(""))
}

fn judge_cycles(s: &Subject, given: &Table) -> Result<(), Fault> {
    let (block, mut cycles) = (block(s), Vec::<u64>::new());
    for line in 1..=block.len() {
        let cycle = given.get(&line.to_string()).and_then(|row| row.iter().exactly_one().ok()?.parse::<u32>().ok());
        let lacking =
            || Fault::new("leaves a line without a cycle", format!("Line {line} needs exactly one, from 1 up."));
        cycles.push(cycle.filter(|&cycle| cycle > 0).ok_or_else(lacking)?.into());
    }
    if let Some(cycle) = cycles.iter().duplicates().next() {
        let lines = cycles.iter().positions(|other| other == cycle).map(|nth| nth + 1).join(" and ");
        return Err(Fault::new("issues several lines at once", format!("Lines {lines} have cycle {cycle}.")));
    }
    if let Some(edge) =
        block.graph.edges.iter().find(|edge| cycles[edge.to] < cycles[edge.from] + u64::from(edge.delay))
    {
        let words = format!(
            "Line {} has cycle {} and line {} has cycle {}, but it must be at least {} later: {}.",
            edge.from + 1,
            cycles[edge.from],
            edge.to + 1,
            cycles[edge.to],
            counted(edge.delay as usize, "cycle"),
            block.why((edge.from, edge.to), &|id| cite(s, id))
        );
        return Err(Fault::new("issues a line too soon", words));
    }
    let (last, target) = (cycles.into_iter().max().unwrap_or(0), block.target());
    let words = format!("Its last line is issued in cycle {last}, and list scheduling's in cycle {target}.");
    if last > target.into() { Err(Fault::new("is slower than list scheduling", words)) } else { Ok(()) }
}
