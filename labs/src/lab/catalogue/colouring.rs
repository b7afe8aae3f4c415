//! The interference graph, and colouring it with copies coalesced or variables spilled.

use do10_ir::trace::{END, Trace};
use do10_passes::analysis::machine::{Colouring, NodeIndex};
use do10_render::counted;
use do10_render::views::{Context, Sheet};

use super::prelude::*;
use crate::lab::marking::machine::{Conflicts, colours};
use crate::lab::marking::method::traced;
use crate::lab::tasks::Fault;

pub(super) const LAB: Lab = Lab {
    number: 18,
    name: "colouring",
    title: "Graph colouring",
    purpose: "
Two variables *interfere* if they cannot share a register. Join each such pair by an edge, and to
give out registers is to colour a graph so that no two neighbours are alike.

- `neighbours[x]` has each variable that is live just after a statement that assigns `x`, and each
  that is assigned with `x` live just after. A copy `x = y` makes no edge between `x` and `y`.
  Variables that are live on entry all interfere.
- `cost[x]`, the price of spilling `x`, is the number of times that statements name it. Each counts
  10 if it is in a loop, and 100 if it is in two.

To colour with K registers:

1. *Simplify*: take out a variable that has fewer than K neighbours left, and push it on a stack.
2. If there is none, push the one with the least cost for each neighbour that it has left.
3. When the graph is empty, *select*: pop each, and give it a register that no neighbour has. If
   there is none, it is *spilled*. In this lab a spilled variable needs no register at all.

A copy does nothing if its two sides have the same register. To *coalesce* them, merge their nodes
before you simplify. That is safe if they do not interfere, and the merged node has fewer than K
neighbours that have K or more of their own. If it is not safe yet, simplify others and try again.

Any colouring that meets a question's target is right, however you find it.",
    exercises: &[Exercise {
        name: "program",
        style: Style::Listing,
        templates: &[
            "results (none)
             ~ $n = input
             ~ $a = input
             $b = $a
             top: $x = $b {+|*} $n
             t1 = $x % {3..9}
             $y = t1 {+|-} {$x|$n}
             $b = $y
             $n = $n - 1
             if $n > 0 goto top
             $c = $b {+|-} {1..9}
             $z = $c
             $d = $z * {2..9}
             print {$c, $d|$d, $c}",
            "results (none)
             ~ $a = input
             ~ $b = input
             ~ $i = {0|1}
             top: $x = $a
             t1 = $x * {2..9}
             $y = t1 {+|-} $a
             print $y
             $a = $y / {2..5}
             $i = $i + 1
             if $i < {3..9} goto top
             $c = $a {+|-|*} $b
             $d = $c
             $z = $d + {1..9}
             print {$z|$z, $b}",
        ],
        plans: &PLANS,
        example: "results (none); a = input; b = a; c = b * 2; d = c + 1; e = d * c; print a, e",
        asks: &[
            Ask {
                id: "interference",
                points: 3,
                prompt: "Give all the neighbours of each variable in the interference graph. A copy makes no edge between \
                         its own two sides.",
                hints: [
                    "First write beside each line what is live just after it. Remember the next trip of a loop.",
                    "At each assignment, join its variable to the others that are live after it. Put each edge in both rows.",
                ],
                traps: &[CopyInterferes, DyingOperand],
                fit: Fit::empty_if("no two variables interfere"),
                form: Form::Grid(interference),
            },
            Ask {
                id: "colour",
                points: 2,
                prompt: "Colour the graph, and spill nothing.",
                hints: [
                    "A variable with fewer neighbours than registers can wait until the rest are coloured. Cross it out.",
                    "Go on until all are crossed out. Then colour them in the opposite order.",
                ],
                traps: &[],
                fit: Fit::empty_if("one register is enough, or no two variables can share one"),
                form: Form::Puzzle(colours::plain),
            },
            Ask {
                id: "coalesce",
                points: 1,
                prompt: "Colour it again, so that copies become needless.",
                hints: [
                    "Only a copy whose two sides do not interfere can go.",
                    "Draw its two sides as one node, with the neighbours of both, and colour that graph.",
                ],
                traps: &[],
                fit: Fit::empty_if("it has no copy to coalesce, or needs only one register"),
                form: Form::Puzzle(colours::coalescing),
            },
            Ask {
                id: "costs",
                points: 2,
                prompt: "Give the cost of spilling each variable: 1 for each time that a statement names it, times 10 for \
                         each loop round that statement.",
                hints: [
                    "Mark the lines that are in a loop. Its test is one of them.",
                    "Count reads and assignments alike, so `i = i + 1` in a loop costs 20.",
                ],
                traps: &[LoopsUnweighted],
                fit: Fit::empty_if("no variable could have a register"),
                form: Form::Grid(costs),
            },
            Ask {
                id: "spill",
                points: 2,
                prompt: "Now take a register away. Spill what you must, and colour the rest.",
                hints: [
                    "Simplify until you are stuck. Spilling a variable that is already crossed out cannot help.",
                    "Divide the cost of each that is left by the neighbours that it has left, and push the least.",
                ],
                traps: &[],
                fit: Fit::empty_if("with a register fewer, either nothing is spilled or only one register is left"),
                form: Form::Puzzle(colours::spilling),
            },
        ],
    }],
    methods: &[
        Method::own("colour", |cx| simplifying(cx, 0)),
        Method {
            settle: |s, settings| settings.registers = Some(Conflicts::of(s).registers()),
            ..Method::new("coalesce", Colouring::VIEW, &[])
        },
        Method::own("spill", |cx| simplifying(cx, 1)),
    ],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    opening: "let d = $n; results (none); ~ $n = input; ~ $sum = {0|1|input}",
    closing: "print $sum",
    motifs: &[
        "{loop: $x = $i {*|+} {$sum|{2..9}}; $y = $x
          under: $z = $y {+|-|*} {{1..9}|$i}
          under: $sum = {$z|$sum} {+|-} $x{|; print $z}
         |loop: $x = $sum; $y = $x {+|*} {$i|{2..9}}
          under: $z = {$y|$x} {+|-} {1..9}; print $z{|, $x}
          under: $sum = $y
         |any: $x = $n {*|+} {2..9}
          loop: $y = $x; $z = $y {+|-} $i
          under: {$x = $z / {2..4}|print $z}; $sum = $sum + {$z|$x}}",
        "{any: $a = {$n|$sum} * {2..9}; $b = $a {+|-} {1..9}
          under: $c = $b; print $c, $a
         |any: $a = {$n|$sum} * {2..9}; $b = $a
          under: $c = $b / {2..5}; print $c{|, $a}
         |top: $a = input; $b = $a {+|-} $n
          any: $c = $b; $sum = $sum + $c{|; print $a}}",
    ],
    fillers: &["t1 = $i % {3..9}; $sum = $sum + t1", "$sum = $sum {+|-} {1..9}"],
    tests: &["$sum {<|>} {5..20}", "$i {<|>} {3..6}"],
    branches: 0,
    lines: 16,
    work: 95,
    suits: rewards_each_method,
    ..Plan::BASE
};
const PLANS: [Plan; 2] = [
    EXAM,
    Plan {
        // Its two sides interfere all the same.
        extras: &["loop: t1 = $sum; $sum = $sum {+|*} {2..5}; print t1"],
        loops: 2,
        lines: 22,
        work: 135,
        ..EXAM
    },
];

/// It needs few registers, and coalescing removes a copy that colouring alone would keep.
fn rewards_each_method(s: &Subject) -> bool {
    const MOST_REGISTERS: usize = 6;
    let (conflicts, trace) = (Conflicts::of(s), Trace::off());
    let registers = conflicts.registers();
    let [by_luck, by_coalescing] = [conflicts.simplified(registers, &trace), conflicts.coalesced(registers, &trace)]
        .map(|colouring| colours::needless_copies(&conflicts, &colouring).len());
    registers <= MOST_REGISTERS && by_luck < by_coalescing
}

/// With so many registers too few. The view `colouring` would also coalesce, and rewrite the program after a spill.
fn simplifying(cx: &Context, too_few: usize) -> Sheet {
    let conflicts = Conflicts::new(cx.routine, cx.facts);
    let registers = conflicts.registers().saturating_sub(too_few);
    let mut sheet = traced(cx, |trace| drop(conflicts.simplified(registers, trace)));
    // After a spill the trace ends by announcing another round, which the lab does without.
    if let Some(selecting) = sheet.steps.as_mut().and_then(|steps| steps.phases.last_mut()) {
        selecting.steps.retain(|step| step.at != END);
    }
    sheet
}

fn interference(s: &Subject) -> Grid<'_> {
    let (mut grid, conflicts) = (Grid::default(), Conflicts::of(s));
    let nodes = conflicts.nodes();
    let names = nodes.iter().map(|&node| conflicts.name(node)).collect_vec();
    let column =
        Column::new("interference", "neighbours", Vocabulary::variables(names.iter().map(|&name| name.into())));
    for (cell, &node) in nodes.iter().enumerate() {
        let key: Set = conflicts.neighbours(node).map_into().collect();
        let why = move |other: &str, _| {
            let conflicts = Conflicts::of(s);
            let other = conflicts.nodes().into_iter().find(|&it| conflicts.name(it) == other);
            conflicts.why(node, other.unwrap_or(node), &|id| s.cite(id))
        };
        grid.add(&column, names[cell], key.clone(), why);
        // An edge is in two rows, so a wrong one is charged only in the first.
        let (name, above) = (names[cell], names[..cell].to_vec());
        grid.rule(cell, (0..cell).collect(), move |rows| {
            let mut neighbours: Set = key.iter().filter(|other| !above.contains(&other.as_str())).cloned().collect();
            for (&other, row) in above.iter().zip(rows) {
                if row.contains(name) {
                    neighbours.insert(other.into());
                }
            }
            neighbours
        });
    }
    grid.accept_edges("interference");
    let assignments = conflicts.assignments();
    let (copies, others): (Vec<_>, Vec<_>) = assignments.iter().partition(|it| it.is_copy);
    let outliving =
        copies.iter().filter(|it| it.live_after.contains(&it.operands[0])).map(|it| (it.dest, it.operands[0]));
    grid.mistake(CopyInterferes, with_edges(&conflicts, outliving.collect()));
    let operands = others.iter().flat_map(|it| it.operands.iter().map(|&operand| (it.dest, operand)));
    grid.mistake(DyingOperand, with_edges(&conflicts, operands.collect()));
    if let Some(words) = left_out(s, &conflicts) {
        grid.detail("interference", words);
    }
    grid
}

/// Each cell of the table, if the graph had these edges too.
fn with_edges(conflicts: &Conflicts, edges: Vec<(NodeIndex, NodeIndex)>) -> Vec<(usize, Set)> {
    let is_joined =
        |a, b| a != b && (conflicts.graph.interferes(a, b) || edges.contains(&(a, b)) || edges.contains(&(b, a)));
    let row = |node| {
        conflicts.nodes().into_iter().filter(|&it| is_joined(node, it)).map(|it| conflicts.name(it).into()).collect()
    };
    conflicts.nodes().into_iter().map(row).enumerate().collect()
}

/// Names the variables that are no nodes. The lab's own programs have none such.
fn left_out(s: &Subject, conflicts: &Conflicts) -> Option<String> {
    let names = s.left_out(|var| conflicts.graph.nodes.iter().any(|node| node.var == var));
    (!names.is_empty()).then(|| format!("Leave out {names}: what has an address stays in memory."))
}

fn costs(s: &Subject) -> Grid<'_> {
    let (mut grid, conflicts, loops) = (Grid::default(), Conflicts::of(s), s.facts().loops(s.routine()));
    let column = Column::new("costs", "cost", Vocabulary::sum());
    let mut unweighted = Vec::new();
    for node in conflicts.nodes() {
        let (var, mut depths) = (conflicts.graph.nodes[node].var, Vec::new());
        for id in s.stmts() {
            let depth = loops.depth(s.cfg().block_of(id));
            depths.extend(s.instr(id).dest().filter(|&dest| dest == var).map(|_| depth));
            s.instr(id).each_use(|used| depths.extend((used == var).then_some(depth)));
        }
        let tally = depths.iter().sorted().dedup_with_count().map(|(count, &depth)| match depth {
            0 => format!("{} outside any loop", counted(count, "time")),
            _ => format!("{} in {}", counted(count, "time"), counted(depth, "loop")),
        });
        let why = if depths.is_empty() {
            "no statement names it".into()
        } else {
            format!("it is named {}", tally.format(", and "))
        };
        let key = Set::from([conflicts.cost(node).to_string()]);
        let cell = grid.add(&column, conflicts.name(node), key, move |_, _| why.clone());
        unweighted.push((cell, Set::from([depths.len().to_string()])));
    }
    grid.mistake(LoopsUnweighted, unweighted);
    grid
}

const CODE: Brief = Brief {
    title: "Colour the interference graph",
    given: Given::Blocks,
    programs: Programs::PLAIN,
    groups: GROUPS,
    parts: &[INTERFERENCE, COLOURS],
};

const INTERFERENCE: Part = Part {
    name: "interference",
    asks: "For each variable, its neighbours in the interference graph.",
    how: "A statement that assigns a variable joins it to every other that is live just after, except that a copy does \
          not join it to its source. The variables that are live on entry are all joined.",
    plan: "Find what is live at the end of each block, as in lab 05, and walk up the block from there. Add each edge to \
           the sets of both its ends.",
    kind: Kind::Table {
        rows: Rows::NameToNames,
        key: neighbours,
        lacks: "An edge is in the rows of both its ends, and an assignment counts even if nothing reads it.",
        extra: "Only what is live after an assignment counts, and never the variable itself or the source of a copy.",
    },
};

const COLOURS: Part = Part {
    name: "colours",
    asks: "For each variable, the number of its register. Neighbours must differ, and you may use no more registers than \
           simplifying needs.",
    how: "Take out a variable with the fewest neighbours left, again and again, and push each on a stack. Then pop each, \
          and give it the lowest register that no neighbour has.",
    plan: "Keep the set of variables that are left, and count a variable's neighbours within that set. A variable with no \
           neighbours at all still needs a register.",
    kind: Kind::Judged {
        rows: Rows::NameToNumber,
        is_demanding: |s| Conflicts::of(s).registers() < Conflicts::of(s).nodes().len(),
        judge: judge_colours,
        model: a_colouring,
    },
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::SHUFFLED,
    Group::new(
        "an operand that dies",
        "Look at what is live after a statement, and not before it. The result may take a dead operand's register.",
        &["a = K; b = L; c = a + b; d = c * M; print d"],
    ),
    Group::new(
        "copies",
        "A copy does not join its two sides, though another assignment still may. It does join its result to all else.",
        &[
            "a = K; c = L; b = a; print a, b, c",
            "a = K; b = a; a = a + L; print a, b; c = M; print c",
            "a = K; b = a + L; print a, b; c = M; print c",
        ],
    ),
    Group::new(
        "inputs",
        "Nothing assigns them, but those that are live on entry all need registers at once.",
        &["print a; print b; x = K; print x"],
    ),
    Group::new(
        "assigned and never read",
        "It is written all the same, so it cannot share with anything that is live there.",
        &["a = K; x = L; print a; y = M; print y"],
    ),
    Group::new(
        "live round a loop",
        "A variable that the next trip reads is live past its last use.",
        &[
            "a = K; i = 0; top: print a; x = i * L; print x; i = i + 1; if i < M goto top; y = K; print y",
            "a = K; one: print a; two: if b < K goto one; three: if b < L goto two; four: if b < M goto three; \
             x = L; print x; if b < 1 goto four; y = K; print y",
        ],
    ),
    Group::new(
        "the order of colouring",
        "Count only the neighbours that are left, and colour in the opposite order to that in which you took them out.",
        &[
            "e = K; g = L; print e; h = M; print g; f = K; print h; print f",
            "e = K; n = L; print e; k = M; print n; g = K; print k; m = L; print g; f = M; print m; print f",
        ],
    ),
];

fn neighbours(s: &Subject) -> Table {
    let conflicts = Conflicts::of(s);
    table(conflicts.nodes().into_iter().map(|node| (conflicts.name(node), conflicts.neighbours(node))))
}

fn a_colouring(s: &Subject) -> String {
    let conflicts = Conflicts::of(s);
    let colours = conflicts.simplified(conflicts.registers(), &Trace::off());
    let row = |node: NodeIndex| format!("{}: {}\n", conflicts.name(node), colours[node].unwrap_or_default());
    format!("One colouring is:\n{}", conflicts.nodes().into_iter().map(row).join(""))
}

fn judge_colours(s: &Subject, given: &Table) -> Result<(), Fault> {
    let conflicts = Conflicts::of(s);
    let colour = |node: NodeIndex| given.get(conflicts.name(node))?.iter().exactly_one().ok();
    let colours = (0..conflicts.graph.nodes.len()).map(colour).collect_vec();
    if let Some(node) = colours.iter().position(Option::is_none) {
        let words = format!("`{}` needs exactly one.", conflicts.name(node));
        return Err(Fault::new("leaves a variable without a register", words));
    }
    if let Some(&(a, b)) = colours::clashes(&conflicts, &colours).first() {
        let why = conflicts.why(a, b, &|id| format!("line {}", facts::line(s, id)));
        let words = format!("`{}` and `{}` share a register, but {why}.", conflicts.name(a), conflicts.name(b));
        return Err(Fault::new("gives two neighbours one register", words));
    }
    let (used, most) = (colours.iter().unique().count(), conflicts.registers());
    let words = format!("It uses {used}, and simplifying needs only {most}.");
    if used > most { Err(Fault::new("uses too many registers", words)) } else { Ok(()) }
}
