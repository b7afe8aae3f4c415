//! Leaders, basic blocks and the control-flow graph.

use std::collections::BTreeMap;
use std::rc::Rc;

use do10_ir::{BlockId, Instr, StmtId, leaders};

use super::prelude::*;
use crate::lab::marking::Sheet;
use crate::lab::marking::grid::{edge, named_groups};

pub(super) const LAB: Lab = Lab {
    number: 2,
    name: "blocks",
    title: "Leaders, blocks and the control-flow graph",
    purpose: "
A *basic block* is a run of statements that control enters only at the top and leaves only at the
bottom. Blocks are the nodes of the *control-flow graph*, on which every later analysis works.

A block starts at a *leader* and runs up to the next one. A statement is a leader if:

1. it is the first statement; or
2. a jump names it; or
3. it comes straight after a jump (`goto`, `if` or `return`).

There is an edge from one block to another if the second can run straight after the first: by a jump,
or by falling through from anything but a `goto` or `return`. `Entry` has an edge to the first block.
A block that returns, or that can run off the end, has one to `Exit`.",
    exercises: &[Exercise {
        name: "program",
        style: Style::Labelled,
        templates: &[
            "~ $sum = 0
             ~ $i = {0|1}
             {~ best = 0|}
             {if $n < 1 goto done|}
             top: if $i > $n goto done
             {body: |}t1 = $src[$i]
             {t1 = t1 * {2..9}|}
             {check|test}: if t1 {<|>|==} {0..9} goto other
             {$sum = $sum + t1|t2 = t1 * t1; $sum = $sum + t2}
             {goto next|if $sum > {50..99} goto done|goto next}
             other: $sum = $sum - {1..9}
             {$src[$i] = 0|}
             next: $i = $i + {1|2}
             {goto top|if $i <= $n goto top}
             done: print $sum
             {finish: print $i|}",
            "$i = 1
             {print $n|}
             outer: {$j = 1|$j = $i}
             {$x = $src[$i]|$x = $i * {2..9}}
             inner: if $j > $n goto step
             t1 = $src[$j]
             {compare|test}: if t1 {<=|>=|!=} $x goto {skip|skip|step}
             {$src[$j] = $x; |}$x = t1
             {if $x == 0 goto done|}
             skip: $j = $j + 1
             {goto inner|goto inner|if $j <= $n goto inner}
             step: $dst[$i] = $x
             {bump: |}$i = $i + 1
             if $i {<|<=} $n goto outer
             done: print $x",
            "{start|begin}: $x = $a
             $y = $b
             {$sum = 0|$sum = 0; if $y == 0 goto done}
             again: if $x == $y goto done
             {count: |}$sum = $sum + 1
             {if $sum > {20..99} goto fail|if $y <= 0 goto fail}
             {choose|pick}: if $x {<|<=} $y goto smaller
             {$x = $x - $y|t1 = $x % $y; $x = t1}
             goto again
             smaller: t2 = $y - $x
             {store: |}$y = t2
             {goto again|if $y > 0 goto again}
             fail: $x = -1
             {print $sum|}
             done: print $x",
        ],
        plans: &PLANS,
        example: "s = 0; top: if n < 1 goto done; add: s = s + n; n = n - 1; goto top; done: print s",
        asks: &[
            Ask {
                id: "leaders",
                points: 3,
                prompt: "Which lines are leaders?",
                hints: [
                    "Go through the jumps. Each makes up to two leaders: the line that it names, and the line below it.",
                    "The first line is always a leader. A label that no jump names makes none.",
                ],
                traps: &[MissedTarget, MissedFollower, EveryLabel],
                fit: Fit::ANY.given_away_by(&[Style::Listing, Style::Ssa]),
                form: Form::Grid(partition),
            },
            Ask {
                id: "blocks",
                points: 2,
                prompt: "List the basic blocks. Name them as you like.",
                hints: [
                    "There is one block for each leader.",
                    "A block runs from its leader to the line before the next leader. It may be a single line.",
                ],
                traps: &[],
                fit: Fit::ANY.given_away_by(&[Style::Listing, Style::Ssa]),
                form: Form::Grid(partition),
            },
            Ask {
                id: "edges",
                points: 5,
                prompt: "List the edges, with your names for the blocks, and `Entry` and `Exit`.",
                hints: [
                    "Only the last statement of a block matters.",
                    "`if` gives two edges: to its target and to the next block. `goto` gives one. Any other falls through.",
                ],
                traps: &[FallsAfterGoto, NoFallThrough],
                fit: Fit::ANY.given_away_by(&[Style::Listing, Style::Ssa]),
                form: Form::GridAfter(edges),
            },
        ],
    }],
    methods: &[],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    opening: "~ $sum = {0|1}; ~ $x = {$a|$b|{1..9}}",
    closing: "print $x, $sum",
    // The last has a label that no jump names.
    motifs: &[
        "{loop: if TEST goto $done|any: if TEST goto L1; print $x; return; L1:|}",
        "any: t1 = $src[$i]; L1: $sum = $sum + t1",
    ],
    loop_forms: LoopForm::ALL,
    others: 1,
    latest_line: 900,
    lines: 19,
    work: 35,
    ..Plan::BASE
};
const PLANS: [Plan; 2] =
    [EXAM, Plan { extras: &[SIDE_ENTRY, RETURN], loops: 2, others: 0, lines: 26, work: 45, ..EXAM }];

fn runs(s: &Subject) -> Vocabulary {
    Vocabulary::lines(s, &[]).groups(Some("B"))
}

/// The statements from each leader up to the next.
fn split<'a>(s: &'a Subject, leaders: &Set) -> Vec<&'a [StmtId]> {
    s.cfg().listing().chunk_by(|_, &next| !leaders.contains(&s.line(next))).collect()
}

fn partition(s: &Subject) -> Grid<'_> {
    let mut grid = Grid::default();
    let found = leaders(s.routine());
    let those = |keep: fn(&do10_ir::Leader) -> bool| {
        s.lines(found.iter().filter(|leader| keep(leader)).map(|leader| leader.stmt))
    };
    let key = those(|_| true);
    let cell = grid.add(&Column::new("leaders", "leaders", Vocabulary::lines(s, &[])), "", key.clone(), |line, _| {
        why_leader(s, line)
    });
    grid.mistake(MissedTarget, [(cell, those(|leader| leader.first || leader.follows.is_some()))]);
    grid.mistake(MissedFollower, [(cell, those(|leader| leader.first || leader.target_of.is_some()))]);
    let labels = s.text.lines().filter_map(|line| line.split_once(':')?.0.split_whitespace().collect_tuple());
    let idle = labels.map(|(number, label)| (number.trim_end_matches('.').to_owned(), label));
    let idle = idle.filter(|(line, _)| s.at_line(line).is_some() && !key.contains(line)).collect_vec();
    // A program whose only idle label is this one does not set the trap. What a seed gives depends on that.
    if idle.iter().any(|(_, label)| *label != "compare") {
        grid.mistake(EveryLabel, [(cell, idle.into_iter().map(|(line, _)| line).chain(key.clone()).collect())]);
    }

    let vocabulary = Rc::new(runs(s));
    let column = Column::new("blocks", "blocks", vocabulary.clone());
    let blocks = move |leaders: &Set| {
        split(s, leaders).into_iter().map(|run| vocabulary.group(&s.lines(run.iter().copied()))).collect()
    };
    let blocks_cell = grid.add(&column, "", blocks(&key), move |run, _| {
        let first = run.trim_start_matches('{').split(['-', ',']).next().unwrap_or_default();
        match s.at_line(first).map(|id| s.cfg().stmts(s.cfg().block_of(id))) {
            Some(&[only]) if s.line(only) == first => format!("line {first} is a leader, and is a block by itself"),
            Some(block) if s.line(block[0]) == first => {
                format!("line {first} is a leader, and its block ends at line {}", s.line(block[block.len() - 1]))
            }
            _ => format!("line {first} is no leader"),
        }
    });
    grid.rule(blocks_cell, vec![cell], move |sets| blocks(sets[0]));
    grid.offer("blocks", Offer::Prompt("Which lines end a basic block?".into()));
    grid
}

fn why_leader(s: &Subject, line: &str) -> String {
    match leaders(s.routine()).into_iter().find(|leader| s.line(leader.stmt) == line) {
        Some(leader) => match (leader.target_of, leader.follows) {
            (Some(jump), _) => format!("line {} jumps to it", s.line(jump)),
            (None, Some(jump)) => format!("it comes straight after the jump at line {}", s.line(jump)),
            (None, None) => "it is the first statement".into(),
        },
        None => "no jump names it, and the line above it is no jump".into(),
    }
}

/// The student's own blocks, if they are near enough to the true ones to build on; otherwise the true ones.
/// Either way, a block has the name that the student gave to the one that starts there.
///
/// In the second case it also gives the names that stand for other lines, and so can name no block here.
fn named_blocks<'a>(s: &'a Subject, sheet: &Sheet) -> (Vec<(String, &'a [StmtId])>, Set) {
    let (mut theirs, mut names) = (Set::from_iter(s.stmts().next().map(|id| s.line(id))), BTreeMap::new());
    for (name, lines) in named_groups(&runs(s), sheet, "blocks") {
        let stmts = s.stmts().filter(|&id| lines.contains(&s.line(id)));
        let Some((first, last)) = stmts.map(|id| s.cfg().position(id)).minmax().into_option() else { continue };
        // Lines that are in none of their blocks make a block of their own.
        theirs.extend([first, last + 1].iter().filter_map(|&at| s.cfg().listing().get(at)).map(|&id| s.line(id)));
        names.extend(name.map(|name| (s.cfg().listing()[first], name)));
    }
    let right = s.lines(leaders(s.routine()).iter().map(|leader| leader.stmt));
    let is_near = 2 * (&theirs ^ &right).len() <= right.len();

    let spoken_for = if is_near { Set::new() } else { names_of_runs(s, sheet) };

    let mut blocks = Vec::new();
    let mut taken = vec!["Entry".to_owned(), "Exit".to_owned()];
    for (run, nth) in split(s, if is_near { &theirs } else { &right }).into_iter().zip(1..) {
        let usual =
            Some(format!("B{nth}")).filter(|usual| !names.values().contains(usual) && !spoken_for.contains(usual));
        let name = names.get(&run[0]).cloned().into_iter().chain(usual).find(|name| !taken.contains(name));
        let name = name.unwrap_or(format!("line{}", s.line(run[0])));
        taken.push(name.clone());
        blocks.push((name, run));
    }
    (blocks, spoken_for)
}

/// Each `B3` of `B3 = 7-9`, whether or not the program has those lines. None if an excerpt has been counted from 1.
fn names_of_runs(s: &Subject, sheet: &Sheet) -> Set {
    let named = sheet.lines("blocks").iter().filter_map(|line| line.text.split_once(['=', ':']));
    let first_line = |run: &str| run.trim().split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok();
    let runs = named.filter_map(|(name, run)| Some((name.trim().to_owned(), first_line(run)?))).collect_vec();
    let is_recounted = s.at_line("1").is_none() && runs.iter().any(|&(_, line)| line == 1);
    runs.into_iter().filter(|_| !is_recounted).map(|(name, _)| name).collect()
}

/// A block's place names it too, as `B3` or `3`, unless the student has given that name to another.
fn by_place(name: &str, names: &[String], spoken_for: &Set) -> Vec<String> {
    let Some(nth) = names.iter().position(|other| other == name) else { return Vec::new() };
    let is_entry_or_exit = nth == 0 || nth == names.len() - 1;
    let usual = format!("B{nth}");
    if is_entry_or_exit || spoken_for.contains(&usual) { Vec::new() } else { vec![usual, nth.to_string()] }
}

fn edges<'a>(s: &'a Subject, sheet: &Sheet) -> Grid<'a> {
    let (blocks, spoken_for) = named_blocks(s, sheet);
    let own = blocks.iter().map(|(name, _)| name.as_str());
    let names = itertools::chain!(["Entry"], own, ["Exit"]).map(String::from).collect_vec();
    let holding = |id: Option<StmtId>| {
        blocks.iter().find(|(_, run)| id.is_some_and(|id| run.contains(&id))).map_or("Exit", |(name, _)| name)
    };
    // The edges that a statement makes by jumping, or by ending the routine.
    let jumps_from = |name: &str, instr: &Instr| {
        let mut edges = Set::new();
        for label in instr.targets() {
            edges.insert(edge(name, holding(s.routine().target(label))));
        }
        if matches!(instr, Instr::Return(_) | Instr::Stop) {
            edges.insert(edge(name, "Exit"));
        }
        edges
    };
    let [mut jumps, mut inner, mut falls, mut plain_falls, mut barred]: [Set; 5] = Default::default();
    for (nth, (name, run)) in blocks.iter().enumerate() {
        let last = s.instr(run[run.len() - 1]);
        jumps.extend(jumps_from(name, last));
        // A block that has swallowed a leader has a jump inside it. Its edge is real, but does not leave from its end.
        for &id in &run[..run.len() - 1] {
            inner.extend(jumps_from(name, s.instr(id)));
        }
        // `names` starts with Entry, so this is the edge to the next block.
        let fall = edge(name, &names[nth + 2]);
        if !last.is_jump() && nth + 1 < blocks.len() {
            plain_falls.insert(fall.clone());
        }
        if last.falls_through() {
            falls.insert(fall);
        } else {
            barred.insert(fall);
        }
    }
    let mut ends = Set::from([edge("Entry", &names[1])]);
    if s.conventions.entry_exit {
        ends.insert(edge("Entry", "Exit"));
    }
    let key = &(&jumps | &falls) | &ends;
    let mistakes =
        [(FallsAfterGoto, &key | &barred), (NoFallThrough, &jumps | &ends), (NoFallThrough, &key - &plain_falls)];

    let span = |run: &[StmtId]| [run[0], run[run.len() - 1]].into_iter().dedup().map(|id| s.line(id)).join("-");
    let spans = blocks.iter().map(|(name, run)| format!("{name} is {}", span(run))).join(", ");

    let why = move |edge: &str, belongs: bool| {
        let (from, to) = edge.split_once(" -> ").unwrap_or_default();
        let Some((_, run)) = blocks.iter().find(|(name, _)| name == from) else {
            return if from == "Entry" { "Entry leads to the first block" } else { "nothing leaves Exit" }.into();
        };
        let how = match (belongs, jumps.contains(edge)) {
            (true, true) => "jumps to",
            (true, false) => "lets control fall through to",
            (false, _) if barred.contains(edge) => "always jumps, so control never falls through to",
            (false, _) => "does not lead straight to",
        };
        format!("{from} ends with {}, which {how} {to}", s.cite(run[run.len() - 1]))
    };
    let vocabulary = Vocabulary::block_names(names.clone()).also(|name| by_place(name, &names, &spoken_for)).edges();
    let mut grid = Grid::default();
    let cell = grid.add(&Column::new("edges", "edges", vocabulary), "", key, why);
    grid.allow(cell, &inner - grid.key(cell));
    for (misconception, edges) in mistakes {
        grid.mistake(misconception, [(cell, edges)]);
    }
    grid.offer("edges", Offer::Prompt(format!("Where do the edges from each block lead? By their lines, {spans}.")));
    if s.conventions.entry_exit {
        grid.detail("edges", SHORTCUT.into());
    }
    grid
}

const CODE: Brief = Brief {
    title: "Build the flow graph",
    given: Given::Statements,
    programs: Programs::JUMPS,
    groups: GROUPS,
    parts: &[BLOCKS, EDGES],
};

const BLOCKS: Part = Part {
    name: "blocks",
    asks: "For the line of each leader, the lines of its basic block.",
    how: "The program comes as one list, `statements`, in which a jump has a `target_line`. The leaders are the first \
          statement, each target of a jump, and each statement after a jump.",
    plan: "Collect the leaders in a set, and sort them as numbers. Each block runs from its leader to just before \
           the next one, or to the last line.",
    kind: Kind::Table {
        rows: Rows::LineToLines,
        key: block_lines,
        lacks: "A block runs up to the next leader, and only three rules make one.",
        extra: "Is a leader missed? Every target is one, and so is whatever follows an `if` or a `goto`.",
    },
};

const EDGES: Part = Part {
    name: "edges",
    asks: "For the line of each leader, the leaders of the blocks that can run next.",
    how: "A block leads to the target of its last statement and, unless that is a `goto`, to the block below. \
          The line just past the end stands for Exit.",
    plan: "Take each block's last statement. Add its `target_line` if it has one, and the line after it unless it is \
           a `goto`.",
    kind: Kind::Table {
        rows: Rows::LineToLines,
        key: successors,
        lacks: "A block that does not end in `goto` also falls into the next line, even the one past the end.",
        extra: "Nothing falls through a `goto`, and an edge leads to a leader.",
    },
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::new(
        "an `if`",
        "The statement after an `if` is a leader, and the block of the `if` leads both there and to the target.",
        &[
            "x = a; if a < b goto join; x = b; print x; join: print a; print x",
            "if a < b goto one; if a < c goto two; print c; one: print a; two: print b",
        ],
    ),
    Group::new(
        "a `goto`",
        "Nothing falls through a `goto`.",
        &[
            "if a < b goto other; x = a; goto join; other: x = b; join: print x",
            "x = K; top: print x; x = x + L; goto top",
        ],
    ),
    Group::new(
        "a jump upwards",
        "A target is a leader even if you have passed it already, and even if it is the first line.",
        &[
            "x = K; y = L; top: x = x + y; print x; if x < a goto top; print y",
            "top: a = a + K; print a; if a < b goto top; print b",
            "print a; top: if a < b goto top; print b",
        ],
    ),
    Group::new(
        "code that nothing reaches",
        "The statement after a `goto` is a leader, though no jump names it. Its block has edges like any other.",
        &[
            "x = K; goto out; x = L; print x; out: print a",
            "goto out; print a; goto out; print b; if a < b goto out; print c; out: print d",
        ],
    ),
    Group::new(
        "two ways to one line",
        "A line is a leader once, however many rules make it one.",
        &[
            "print a; `if a < b goto|goto` one; one: print b; print c",
            "if a < b goto out; print a; if a < c goto out; print b; out: print c; print d",
        ],
    ),
    Group::new(
        "the end of the program",
        "The line just past the end starts no block, but an edge may lead there, by a jump or by falling.",
        &[
            "print a; `if a < b goto|goto` out; print b; out:",
            "print a; top: a = a + K; if a < b goto top",
            "`print a|x = K; y = x; print y`",
            "if a < b goto out; print a; goto out; out:",
        ],
    ),
];

fn block_lines(s: &Subject) -> Table {
    table(s.cfg().blocks().map(|block| (leader(s, block), s.cfg().stmts(block).iter().map(|&id| facts::line(s, id)))))
}

fn successors(s: &Subject) -> Table {
    table(s.cfg().blocks().map(|block| (leader(s, block), s.cfg().succs(block).map(|succ| leader(s, succ)))))
}

fn leader(s: &Subject, block: BlockId) -> usize {
    s.cfg().stmts(block).first().map_or(s.routine().len() + 1, |&id| facts::line(s, id))
}
