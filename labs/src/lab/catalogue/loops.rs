//! Dominators, natural loops and invariant code motion.

use std::rc::Rc;

use do10_ir::{BlockId, Cfg, Edge, EntityRef};
use do10_passes::analysis::{Dominators, Loops, natural_loop};

use super::prelude::*;
use crate::lab::marking::grid::edge;
use crate::lab::marking::subject::path;

pub(super) const LAB: Lab = Lab {
    number: 9,
    name: "loops",
    title: "Dominators, loops and code motion",
    purpose: "
A compiler sees only jumps, so it has to find the loops for itself.

- A *dominates* B if every path from Entry to B passes through A. So every block dominates itself, and
  `dom[B]` is B together with what all its predecessors' sets share.
- An edge `T -> H` is a *back edge* if H dominates T.
- Its *natural loop* is the *header* H, and every block that can reach T without passing through H.
  A cycle that can be entered at two blocks has no back edge of its own, and is no natural loop.

A statement is *invariant* if nothing in the loop assigns its operands. `x = e` may then move to just
before the header, provided that it is the loop's only assignment to `x` and nothing reads an older
`x`: not in the loop, and not after a loop that never ran it. A division may move only if it was sure
to run anyway.",
    exercises: &[Exercise {
        name: "program",
        style: Style::Listing,
        templates: &[
            "results $sum, $y
             ~ $sum = 0
             ~ $y = 0
             ~ $i = 1
             outer: if $i > $n goto done
             $j = {1|$i}
             inner: if $j > {$n|$c} goto step
             ~ t1 = $a {*|+} {$b|{2..9}}
             ~ t2 = $i * {2..9}
             t3 = t1 + t2
             {if $d == 0 goto next|if $d <= 0 goto step}
             ~ t4 = $b / $d
             ~ $y = $a - {1..9}
             t3 = t3 {+|-} t4
             next: $sum = $sum + t3
             $j = $j + 1
             {goto inner|if $sum < {200..900} goto inner}
             step: $i = $i + 1
             goto outer
             done:",
            "results $sum, $y
             ~ $sum = 0
             ~ $y = {0|1}
             ~ $i = $n
             outer: $x = $src[$i]
             t1 = $a {*|-} {2..9}
             if $x {==|>|<} t1 goto other
             inner: t2 = $b {+|*} $c
             ~ $sum = $sum + t2
             ~ $x = $x - {2..5}
             {~ $y = $b * {2..9}|}
             if $x > 0 goto inner
             {goto step|}
             other: if $d == 0 goto step
             ~ t3 = $c {/|%} $d
             ~ $y = $a + {1..9}
             $sum = $sum - t3
             step: $i = $i - 1
             if $i > 0 goto outer
             print $sum",
        ],
        plans: &PLANS,
        example: "results s; i = 1; top: if i > n goto done; t1 = a * b; s = s + t1; i = i + 1; goto top; done: print i",
        asks: &[
            Ask {
                id: "dominators",
                points: 3,
                prompt: "Give each block's dominators. You may leave Entry out.",
                hints: [
                    "Go down the blocks. One with a single predecessor has that block's dominators, and itself.",
                    "Where paths meet, keep what all the predecessors share. Start each set full, and go round until none changes.",
                ],
                traps: &[NotOwnDominator],
                fit: Fit::ANY,
                form: Form::Grid(grid),
            },
            Ask {
                id: "back-edges",
                points: 2,
                prompt: "List the back edges.",
                hints: [
                    "Try each edge against your table of dominators.",
                    "`T -> H` is a back edge exactly when H is in `dom[T]`. A block may jump to itself.",
                ],
                traps: &[AnyCycleEdge],
                fit: Fit::empty_if("the program has no natural loop"),
                form: Form::Grid(grid),
            },
            Ask {
                id: "loops",
                points: 2,
                prompt: "Give the blocks of each natural loop.",
                hints: [
                    "Start from the tail of a back edge, and follow edges backwards.",
                    "Take every block that you meet, but do not go on past the header. Inner loops are included.",
                ],
                traps: &[InnerLeftOut],
                fit: Fit::empty_if("the program has no natural loop"),
                form: Form::Grid(grid),
            },
            Ask {
                id: "motion",
                points: 3,
                prompt: "Move each invariant statement as far out as it may safely go.",
                hints: [
                    "Find the statements whose operands the loop never assigns. Put them above the header's label.",
                    "Before you move one, suppose that the loop makes no trips, or that its branch is never taken.",
                ],
                traps: &[HoistedDivision, HoistedLive],
                fit: Fit::ANY,
                form: Form::Rewrite(
                    Recipe::new("licm", &[Measure::LongOperations]).not_by(&[Shortcut::Part("const, copy, gcse")]),
                ),
            },
        ],
    }],
    methods: &[
        Method::new("dominators", Dominators::VIEW, &["At the start", "Round"]),
        Method::new("back-edges", Loops::VIEW, &["Back edges"]),
        Method::new("loops", Loops::VIEW, &["The loop of"]),
    ],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    opening: "results $sum, $y; ~ $sum = 0; ~ $y = {0|1}",
    closing: "",
    motifs: &[
        "inner: t1 = $a {*|+} {$b|{2..9}}
         under: t2 = t1 {+|-} $outer
         under: $sum = $sum + t2",
        "{loop|inner}: if $d == 0 goto L1; t1 = $b {/|%} $d; $sum = $sum {+|-} t1; L1:",
        "{loop|arm}: $y = $a - {1..9}",
        ANY_JUMP,
    ],
    fillers: &["$sum = $sum {+|-} {$i|{1..9}}", "print {$i|$sum}"],
    tests: &["$a {<|>} {$b|$i|{2..7}}", "$sum {<|>} {$b|{5..40}}", "$i {==|<|>} {2..4}"],
    loops: 2,
    latest_block: 60,
    lines: 20,
    work: 60,
    ..Plan::BASE
};
const PLANS: [Plan; 2] = [EXAM, Plan { extras: &[SIDE_ENTRY], loops: 3, branches: 0, lines: 24, work: 72, ..EXAM }];

fn grid(s: &Subject) -> Grid<'_> {
    let mut grid = Grid::default();
    add_dominators(s, &mut grid);
    let back_edges = add_back_edges(s, &mut grid);
    add_loops(s, &mut grid, back_edges);
    grid
}

/// The cell of a block's dominators.
fn cell_of(block: BlockId) -> usize {
    block.index() - 1
}

fn add_dominators<'a>(s: &'a Subject, grid: &mut Grid<'a>) {
    let (cfg, dominators) = (s.cfg(), s.facts().dominators(s.routine()));
    let column = Column::new("dominators", "dom", Vocabulary::blocks(s));
    for block in cfg.blocks() {
        let why = move |other: &str, _| s.dominance(s.block_named(other).unwrap_or(Cfg::ENTRY), block);
        let cell = grid.add(&column, s.block(block), s.blocks(dominators.dominators_of(block)), why);
        grid.allow(cell, s.blocks([Cfg::ENTRY]));
        let preds = cfg.preds(block).filter(|_| block.index() > 1).map(cell_of).collect();
        grid.rule(cell, preds, move |sets| {
            &sets.iter().map(|&set| set.clone()).reduce(|a, b| &a & &b).unwrap_or_default() | &s.blocks([block])
        });
    }
    grid.iterate("dominators", s.blocks(cfg.blocks()));
    grid.mistake(
        NotOwnDominator,
        cfg.blocks().map(|block| (cell_of(block), s.blocks(dominators.dominators_of(block).skip(1)))),
    );
}

fn spelt(s: &Subject, edges: impl Iterator<Item = Edge>) -> Set {
    edges.map(|found| edge(&s.block(found.from), &s.block(found.to))).collect()
}

fn add_back_edges<'a>(s: &'a Subject, grid: &mut Grid<'a>) -> usize {
    let (cfg, dominators) = (s.cfg(), s.facts().dominators(s.routine()));
    let key = spelt(s, cfg.edges().filter(|edge| dominators.dominates(edge.to, edge.from)));
    let why = move |name: &str, _| match cfg.edges().find(|&found| spelt(s, [found].into_iter()).contains(name)) {
        Some(found) => s.dominance(found.to, found.from),
        None => "the graph has no such edge".into(),
    };
    let cell = grid.add(&Column::new("back-edges", "back edges", Vocabulary::blocks(s).edges()), "", key, why);
    grid.rule(cell, cfg.blocks().map(cell_of).collect(), move |sets| {
        spelt(
            s,
            cfg.edges().filter(|edge| edge.from != Cfg::ENTRY && sets[cell_of(edge.from)].contains(&s.block(edge.to))),
        )
    });
    let is_on_cycle = |edge: &Edge| path([edge.to], |block| cfg.succs(block), |block| block == edge.from).is_some();
    grid.mistake(AnyCycleEdge, [(cell, spelt(s, cfg.edges().filter(is_on_cycle)))]);
    let edges = cfg.edges().map(|found| edge(&s.block(found.from), &s.block(found.to)));
    grid.offer("back-edges", Offer::Among(edges.unique().collect()));
    cell
}

fn add_loops<'a>(s: &'a Subject, grid: &mut Grid<'a>, back_edges: usize) {
    let (cfg, loops) = (s.cfg(), s.facts().loops(s.routine()));
    let vocabulary = Rc::new(Vocabulary::blocks(s).groups(None));
    let own = loops.ids().map(|id| vocabulary.group(&s.blocks(loops.own_blocks(id).iter().copied()))).collect();
    let column = Column::new("loops", "loops", vocabulary.clone());
    // Each loop that these back edges give, with one of its edges.
    let found = move |back_edges: &Set| {
        let edges = cfg.edges().filter(|&edge| spelt(s, [edge].into_iter()).is_subset(back_edges)).collect_vec();
        let loops = edges.iter().map(|&edge| {
            let merged = edges
                .iter()
                .filter(|other| if s.conventions.separate_loops { **other == edge } else { other.to == edge.to });
            (vocabulary.group(&s.blocks(merged.flat_map(|&edge| natural_loop(cfg, edge)))), edge)
        });
        loops.collect_vec()
    };
    let right = found(grid.key(back_edges));
    let key = right.iter().map(|(blocks, _)| blocks.clone()).collect();
    let why = move |blocks: &str, _| match right.iter().find(|(other, _)| other == blocks) {
        Some((_, Edge { from, to, .. })) => {
            let (from, to) = (s.block(*from), s.block(*to));
            format!("the loop of {from} -> {to} is its header and every block that reaches {from} without passing {to}")
        }
        None => "that is not the header of a back edge together with all that reaches its tail".into(),
    };
    let cell = grid.add(&column, "", key, why);
    grid.rule(cell, vec![back_edges], move |sets| found(sets[0]).into_iter().map(|(blocks, _)| blocks).collect());
    grid.mistake(InnerLeftOut, [(cell, own)]);
    let sharing = if s.conventions.separate_loops {
        "Each back edge has a loop of its own."
    } else {
        "Back edges to one header make one loop."
    };
    grid.detail("loops", sharing.into());
    grid.offer(
        "loops",
        Offer::Prompt("Which other blocks are in the smallest natural loop that holds each block?".into()),
    );
}

const CODE: Brief = Brief {
    title: "Find dominators and loops",
    given: Given::Blocks,
    programs: Programs::JUMPS,
    groups: GROUPS,
    parts: &[DOMINATORS, LOOPS],
};

const DOMINATORS: Part = Part {
    name: "dominators",
    asks: "For each block, the blocks that dominate it.",
    how: "They are the block itself and those that dominate all its predecessors. Entry has only itself; start every \
          other block with all the blocks, and repeat until nothing changes.",
    plan: "Give Entry the set of itself, and each other block its own copy of the set of all. In a loop, set each to \
           the intersection over `preds`, with the block added, and note whether any has changed.",
    kind: Kind::Table {
        rows: Rows::NameToNames,
        key: dominators,
        lacks: "A block dominates itself. Start the sets full, except at Entry.",
        extra: "Every path from Entry must pass through a dominator, so take the intersection.",
    },
};

const LOOPS: Part = Part {
    name: "loops",
    asks: "For the header of each natural loop, the loop's blocks.",
    how: "A back edge leads to a block that dominates its source. Its loop is that header, and every block that reaches \
          the source without passing the header. Loops that share a header are one.",
    plan: "For each edge to a dominator of its source, start from the header's set, which holds the header. Then \
           search backwards from the source, and never go past a block that is in the set.",
    kind: Kind::Table {
        rows: Rows::NameToNames,
        key: loops,
        lacks: "A loop holds its header, and the blocks of any loop inside it.",
        extra: "An edge upwards is a back edge only if its target dominates its source.",
    },
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::SHUFFLED,
    Group::new(
        "branches in a loop",
        "Neither arm dominates the join. Both are in the loop, so search back through every predecessor.",
        &[
            "print a; top: if a < b goto other; print b; goto join; other: print c; join: if a < c goto top; print d",
            "print a; top: if a < b goto out; if a < c goto other; print b; goto join; other: print c; \
             join: print d; goto top; out: print a",
            "print a; top: if a < b goto last; if a < c goto other; print b; goto join; other: print c; goto join; \
             last: print d; join: if a < d goto top; print a",
        ],
    ),
    Group::new(
        "a loop of one block",
        "A block dominates itself, so an edge to itself is a back edge. Its loop has no other block.",
        &[
            "print a; if a < c goto top; print c; top: print b; if a < b goto top; print c",
            "top: print b; if a < b goto top; print c",
        ],
    ),
    Group::new(
        "nested loops",
        "The outer loop holds all the blocks of the inner one, and each search has a set of its own.",
        &["print a; one: print b; two: if a < b goto skip; print c; skip: if a < c goto two; print d; \
             if a < d goto one; three: print a; if b < c goto three; print b"],
    ),
    Group::new(
        "two back edges to one header",
        "Their loops are one, so add to the header's set and do not replace it.",
        &["print a; top: if a < b goto out; if a < c goto other; print b; goto top; other: print c; goto top; \
             out: print d"],
    ),
    Group::new(
        "a way out among the loop's blocks",
        "A block is in the loop only if it can reach the back edge. Being dominated by the header, or listed within, \
         is not enough.",
        &["print a; top: if a < b goto skip; print b; goto out; skip: print c; if a < c goto top; print d; \
             out: print a"],
    ),
    Group::new(
        "a header below its loop",
        "A back edge may lead down the listing, and an edge upwards need not be one.",
        &[
            "goto test; body: print a; test: if a < b goto body; print b",
            "goto two; one: print a; goto top; two: print b; goto one; top: print c; if a < b goto top; print d",
            "goto test; body: if a < c goto out; test: if a < b goto body; print b; out: print c",
            "goto test; back: print c; goto test; body: if a < c goto back; test: if a < b goto body; print b",
        ],
    ),
    Group::new(
        "a cycle with two ways in",
        "Neither block dominates the other, so the cycle has no back edge and is no natural loop.",
        &[
            "if a < b goto two; one: print a; two: print b; if a < c goto one; top: print c; if a < d goto top; \
             print d",
            "print d; top: if a < b goto two; one: print a; two: print b; if a < c goto one; if a < d goto top; \
             print d",
        ],
    ),
    Group::new(
        "dominators that take several rounds",
        "One pass, or two, is not enough. Go round until a whole pass changes nothing in any block.",
        &["if a < b goto five; one: print a; two: if a < c goto one; three: if a < d goto two; \
             four: if b < c goto three; five: if b < d goto four; top: print b; if c < d goto top; print c"],
    ),
];

fn dominators(s: &Subject) -> Table {
    let dominators = s.facts().dominators(s.routine());
    table(s.cfg().blocks().map(|block| (block, s.blocks(dominators.dominators_of(block)))))
}

fn loops(s: &Subject) -> Table {
    let loops = s.facts().loops(s.routine());
    table(loops.ids().map(|id| (loops[id].header, loops.blocks(id))))
}
