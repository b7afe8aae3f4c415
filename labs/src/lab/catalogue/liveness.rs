//! Live variables, and dead code.

use do10_ir::{BitSet, EntityRef, Instr, StmtId};
use do10_passes::analysis::{Liveness, Place, SetRow};

use super::prelude::*;
use crate::lab::marking::tables::flow::{Flow, IN_OUT, Phrases};
use crate::lab::tasks::aims::{Aim, through};

const USE_DEF: &str = "use-def";

pub(super) const LAB: Lab = Lab {
    number: 5,
    name: "liveness",
    title: "Liveness and dead code",
    purpose: "
A variable is *live* at a point if some path from there reads it before assigning it. That is a fact
about the future, so it flows backwards.

- `use[B]`: the variables that B reads before it assigns them. `x = x + 1` reads `x` first.
- `def[B]`: the variables that B assigns.
- `out[B]` is the union of `in[S]` over B's successors. At Exit, the program's `results` are live.
- `in[B] = use[B] ∪ (out[B] − def[B])`

Start with every set empty, and apply the last two rules, from the last block up, until a whole round
changes nothing.

An assignment is *dead* if its variable is not live just after it, and it can be deleted. That may
leave the assignments that fed it dead in turn.",
    exercises: &[Exercise {
        name: "program",
        style: Style::Listing,
        templates: &[
            "results $sum
             ~ $sum = 0
             ~ $i = {0|1}
             ~ prev = {0|$a}
             {~ $y = $a * {2..9}|~ $x = 0}
             top: if $i {>|>=} $n goto done
             $x = $i * {$i|{2..9}|$a}
             ~ t1 = $x {+|-} {1..9}
             ~ $y = $x - prev
             $z = t1 * {2..9}
             if $y {<|<=} {0..9} goto next
             $sum = $sum + {$y|$x}
             {$z = $sum - $y|print $y|}
             next: prev = {$x|$y}
             $i = $i + 1
             goto top
             done: print {$i|prev}",
            "results $y
             ~ $x = $a
             ~ $y = {0|1}
             ~ $z = $a {+|*} $b
             top: t1 = $x % {2..5}
             {t2 = $x * $x|t2 = $z + t1}
             if t1 {==|!=} 0 goto other
             ~ $y = $y + {$x|t1|$b}
             ~ $z = t2 {+|-} {1..9}
             goto next
             other: $z = {$y - $b|{1..9}}
             {$y = $y + $z|print $z|$y = $z * 2}
             next: $x = $x - {1..3}
             {$z = 0|}
             if $x > {0|$c} goto top
             print {$x|$y}",
            "results $sum
             ~ $sum = 0
             ~ $x = {0|1}
             ~ $y = 1
             {~ $z = $n|~ t1 = 0}
             top: t1 = $x + $y
             ~ $x = $y
             ~ $z = t1 * {2..9}
             $y = t1
             if $y > $n goto done
             t2 = $y % {2..5}
             {$a = $z + t2|$a = $z - $sum}
             if t2 {==|!=} 0 goto top
             $sum = $sum + {$y|1|$x}
             {print $sum|}
             goto top
             done: {$x = $y - $n; |}print $y",
        ],
        plans: &PLANS,
        example: "results s; s = 0; top: t1 = n * n; u = t1 + 1; s = s + n; n = n - 1; if n > 0 goto top; print n",
        asks: &[
            Ask {
                id: USE_DEF,
                points: 3,
                prompt: "Give use and def.",
                hints: [
                    "Go down each block. Tests and `print` read variables too, and temporaries are variables.",
                    "In each statement take the right-hand side first. What it reads goes into use, unless it is in def already.",
                ],
                traps: &[UseAfterDef],
                fit: Fit::ANY,
                form: Form::Grid(grid),
            },
            Ask {
                id: IN_OUT,
                points: 4,
                prompt: "Give the variables that are live at the top (in) and at the bottom (out).",
                hints: [
                    "Start at the last block, whose out holds the results, and work upwards.",
                    "A block that jumps back gets its out from the top of the loop, so go round again until nothing changes.",
                ],
                traps: &[MeetExchanged, WrongDirection, InOutSwapped, OneRound, KillForgotten],
                fit: Fit::ANY,
                form: Form::Grid(grid),
            },
            Ask {
                id: "dead-code",
                points: 3,
                prompt: "Delete the dead assignments, and any that this leaves dead.",
                hints: [
                    "Walk up each block from its out set. An assignment to a variable that is not live there is dead.",
                    "A deleted statement no longer reads anything, so look again at whatever fed it. `print` is never dead.",
                ],
                traps: &[OutputDeleted, LiveDeleted],
                fit: Fit::ANY,
                form: Form::Rewrite(Recipe::new("dce, dce, dce", &[Measure::Statements])),
            },
        ],
    }],
    methods: &[Method::new(IN_OUT, Liveness::VIEW, &[])],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    opening: "results $sum; ~ $sum = {0|1}; ~ $x = {$a|{1..9}}",
    closing: "print {$x|$sum}",
    motifs: &[
        // It is dead only once its reader has gone.
        "any: $y = $x * {$i|{2..9}}
         under: $z = $y {+|-} {$a|{1..9}}",
        "any: {$z|$y} = {$sum - $b|{0..9}}",
        ANY_JUMP,
    ],
    fillers: &[
        "$sum = $sum {+|-} {$x|$i}",
        "$y = $i * {$a|{2..9}}; $sum = $sum + $y",
        "$z = $x {+|-} $b; print $z",
        "$x = {$i|$sum|$x + {1..5}}",
    ],
    loop_forms: LoopForm::ALL,
    others: 1,
    lines: 16,
    work: 135,
    most_dead: 4,
    ..Plan::BASE
};
const PLANS: [Plan; 2] = [EXAM, Plan { extras: &[SIDE_ENTRY, RETURN], branches: 0, lines: 19, work: 160, ..EXAM }];

static PHRASES: Phrases = Phrases {
    question: USE_DEF,
    columns: ["use", "def"],
    generated: "{line} reads it before the block assigns it",
    spoilt: "{line} assigns it before anything reads it",
    not_generated: "the block does not read it",
    killed: "{line} assigns it",
    not_killed: "the block does not assign it",
    path_to_line: "{route}, {line} reads it before anything assigns it",
    path_to_boundary: "it is a result, and nothing assigns it {route}",
    no_path: "no path from there reads it before assigning it",
};

fn grid(s: &Subject) -> Grid<'_> {
    let aliases = s.facts().aliases(s.routine());
    let members = (0..aliases.count()).map(|place| aliases.name(s.routine(), Place::new(place))).collect_vec();
    let alphabetical = members.iter().cloned().sorted().collect_vec();
    let mut vocabulary = Vocabulary::variables(alphabetical.clone()).with_bits(&alphabetical);
    // `*` is the memory that the program does not name.
    let liveness = s.facts().liveness(s.routine());
    let has_it = |set: &BitSet| set.iter().any(|place| members[place] == "*");
    let is_used = |row: &SetRow| [&row.entry, &row.exit, &row.transfer.killed].into_iter().any(has_it);
    if alphabetical.first().is_some_and(|first| first == "*") && !s.statement_rows(liveness).iter().any(is_used) {
        vocabulary = vocabulary.without_first_bit();
    }
    let mut flow = Flow::new(s, liveness, members, vocabulary, &PHRASES);
    flow.careless_gen(UseAfterDef, |_, step, _| Some(step.generated.clone()));
    flow.grid
}

const CODE: Brief = Brief {
    title: "Remove dead code",
    given: Given::Blocks,
    programs: Programs::PLAIN,
    groups: GROUPS,
    parts: &[LIVE, DEAD],
};

const LIVE: Part = Part {
    name: "live_out",
    asks: "For each block, the variables that are live at its bottom.",
    how: "OUT is the union of the successors' IN. To get IN, walk the block backwards from OUT: remove what a statement \
          assigns, then add what it reads. Nothing is live at Exit. Repeat until nothing changes.",
    plan: "Keep an IN and an OUT set for each block, and give each its own copy. In a loop, set each OUT from the \
           successors' IN, walk the block backwards to a new IN, and note whether any IN has changed.",
    kind: Kind::Table {
        rows: Rows::NameToNames,
        key: live_out,
        lacks: "A variable is live if any path reads it, even round a loop; and `x = x + 1` reads `x`.",
        extra: "A variable is not live where every path assigns it before reading it.",
    },
};

const DEAD: Part = Part {
    name: "remove_dead_code",
    asks: "Remove every assignment whose variable is not live after it, until none is left.",
    how: "Removing one may kill those that fed it, in any block, so find liveness afresh and go round again.",
    plan: "Walk each block backwards from a copy of its OUT. Drop an assignment whose variable is not in the set, \
           and otherwise update the set as for `live_out`. If you dropped any, start again.",
    kind: Kind::Cheaper(Aim {
        cost: assignments,
        unit: "assignments",
        spare: dead,
        why: "is dead, or feeds only what is dead",
        deletes: true,
        evasion: |_, _| None,
    }),
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::SHUFFLED,
    Group::new(
        "paths that part",
        "A variable is live if any one successor needs it.",
        &["x = a + b; y = a - b; d = K; if a < c goto other; print x; goto out; other: print y; out: print c"],
    ),
    Group::new(
        "assigned before it is read",
        "A block needs a variable only if it reads it before it assigns it.",
        &[
            "x = a; if a < b goto join; print b; join: x = `b|K|b + K`; print x, c",
            "x = a; if a < b goto join; print b; join: print x; x = b; print x; d = K",
        ],
    ),
    Group::new(
        "a statement that reads what it assigns",
        "Remove the destination first, and then add the operands.",
        &["x = a; if a < b goto join; x = `x + K|K - x`; print x; d = x; join: print b"],
    ),
    Group::new(
        "every kind of use",
        "Both operands of an operation or an `if` are uses, as are the source of a copy and all that `print` prints.",
        &[
            "x = a + K; y = b - L; d = a; if a < b goto join; print a; join: if `x < c|c < x` goto out; \
             print a, b, c, y; out: print c",
            "x = a + K; d = a; if a < b goto join; print a; join: y = x; print y",
        ],
    ),
    Group::new(
        "the end of the program",
        "Nothing is live at Exit, not even an input. A block that is left empty must stay, since a jump may name it.",
        &["if a < b goto out; print a; out: x = `K|a|a + b`", "if a < b goto out; print a; a = K; out:"],
    ),
    Group::new(
        "dead and live look alike",
        "Whether an assignment is dead depends on where it is, and not on its text or on uses elsewhere.",
        &["x = a + b; x = a + b; if a < b goto join; print x; x = a + b; join: print a"],
    ),
    Group::new(
        "a chain of dead statements",
        "A dead statement still reads its operands, so they are live until it is removed. Then find liveness again.",
        &[
            "x = a + K; y = x + L; c = y + M; d = c; if a < b goto out; print a; out: print b",
            "x = a + K; if a < b goto one; print a; one: y = x + L; if a < M goto two; print b; two: c = y + M; \
             if b < M goto three; print a; three: d = c; print b",
        ],
    ),
    Group::new(
        "loops that take several rounds",
        "One pass, or two, is not enough. Go round until a whole pass changes nothing in any block.",
        &[
            "x = K; i = 0; top: print x; if a < b goto skip; d = a; skip: x = i * L; i = i + 1; if i < n goto top",
            "x = K; i = 0; one: print x; x = L; two: i = i + 1; if i < a goto one; three: i = i + 1; \
             if i < b goto two; four: i = i + 1; if i < c goto three; i = i + 1; if i < n goto four; \
             if a < b goto out; d = a; out: print K",
        ],
    ),
    Group::new(
        "a variable that feeds only itself",
        "By the rules it is live round its loop, so it belongs in `live_out` and may stay.",
        &["x = 0; i = 0; top: x = x + K; i = i + 1; if i < n goto top; d = i; print i"],
    ),
];

fn live_out(s: &Subject) -> Table {
    let liveness = s.facts().liveness(s.routine());
    table(s.cfg().blocks().map(|block| (block, facts::names(s, liveness.live_out(block)))))
}

fn assignments(s: &Subject) -> usize {
    s.routine().instrs().filter_map(Instr::dest).count()
}

fn dead(s: &Subject) -> Vec<StmtId> {
    let after = through("dce", &s.program);
    s.stmts().filter(|&id| after.routines.values().all(|routine| !routine.contains(id))).collect()
}
