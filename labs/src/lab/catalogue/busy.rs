//! Very busy expressions, and code hoisting.

use do10_passes::analysis::{Expressions, VeryBusy};

use super::prelude::*;
use crate::lab::marking::tables::flow::{Flow, GEN_KILL, IN_OUT, Phrases};

pub(super) const LAB: Lab = Lab {
    number: 7,
    name: "busy",
    title: "Very busy expressions and hoisting",
    purpose: "
An expression is *very busy* at a point if every path from there computes it before changing an
operand. An expression here is a right-hand side with an operator; `a + b` and `b + a` are one.

- `gen[B]`: the expressions that B computes before it assigns an operand. `i = i + 1` counts.
- `kill[B]`: the program's expressions with an operand that B assigns.
- `out[B]` is the intersection of `in[S]` over B's successors. Nothing is very busy at Exit.
- `in[B] = gen[B] ∪ (out[B] − kill[B])`

Start with every `in` full, and apply the last two rules, from the last block up, until a whole round
changes nothing.

If an expression is very busy just before a branch, one computation there can serve both arms. This
*hoisting* makes the program shorter, and no run longer. Anything else is a gamble: it may waste time,
or divide by a zero that the branch was there to avoid.",
    exercises: &[Exercise {
        name: "program",
        style: Style::Listing,
        templates: &[
            "let both = $a {+|*|-} {$b|{2..9}}
             let late = $x {*|+} {2..9}
             results $y, $z
             $x = $c
             top: $x = $x / {2..4}
             if $x > {1..5} goto top
             $i = $x {-|/} {2..9}
             if $d {==|<=} 0 goto other
             ~ $y = $both
             ~ $z = $b / $d
             ~ $sum = $late
             goto done
             other: {$y = $both; $x = $y|$x = $a; $y = $both}
             $sum = $late
             {$z = 0|$z = $y}
             done: print $i, $sum
             {$z = $z + $y|}",
            "let both = $a {+|*} $b
             let late = $i * {$a|{2..9}}
             let end = $c {-|*} {2..9}
             results $sum
             $i = {0|1}
             top: if $i {==|<=} {0|$d} goto other
             ~ $x = $both
             ~ $y = $late
             ~ $z = $c / $i
             $i = $i + 1
             goto next
             other: {$i = $i + 1; $x = $both|$x = $both; $i = $i + 1}
             $y = $late
             $z = {$end|0|$x}
             next: print $x, $y, $z
             if $i < $n goto top
             ~ $sum = $end
             ~ $y = $late
             print $y",
        ],
        plans: &PLANS,
        example: "results x, y; if a < b goto other; x = a - b; y = a * 2; goto done; other: x = a - b; a = b; y = a * 2; done:",
        asks: &[
            Ask {
                id: GEN_KILL,
                points: 3,
                prompt: "Give gen and kill.",
                hints: [
                    "First list the program's expressions. Then go up each block with an empty set.",
                    "At `x = e`, remove every expression that mentions x, and then add e.",
                ],
                traps: &[BusyAfterChange],
                fit: Fit::ANY,
                form: Form::Grid(grid),
            },
            Ask {
                id: IN_OUT,
                points: 4,
                prompt: "Give the expressions that are very busy at the top (in) and at the bottom (out).",
                hints: [
                    "The last block's out is empty. Work upwards, and at a branch keep only what both ways need.",
                    "At a jump back, suppose at first that the top of the loop needs everything; then go round again.",
                ],
                traps: &[MeetExchanged, StartsEmpty, WrongDirection, InOutSwapped, OneRound, KillForgotten],
                fit: Fit::ANY,
                form: Form::Grid(grid),
            },
            Ask {
                id: "hoist",
                points: 3,
                prompt: "Hoist what both arms of a branch compute. No run may compute more than before.",
                hints: [
                    "Look at the out set of each block that ends in `if`.",
                    "Put `t9 = e` just above the `if`, and `x = t9` in place of the first `x = e` in each arm.",
                ],
                traps: &[StaleExpression, HoistedDivision],
                fit: Fit::ANY,
                form: Form::Rewrite(Recipe {
                    lengthens_no_path: true,
                    ..Recipe::new("hoist", &[Measure::Operations])
                        .not_by(&[Shortcut::Other("const, copy, simplify, gcse")])
                }),
            },
        ],
    }],
    methods: &[Method::new(IN_OUT, VeryBusy::VIEW, &[])],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    opening: "let both = $a {+|*|-} {$b|{2..9}}
              let late = $c {*|-|+} {$a|{2..9}}
              results $x, $y",
    closing: "",
    motifs: &[
        "then: $x = $both
         else: {$x|$y} = $both",
        "{arm: $c = {$b|$x|$i}; $z = $late; print $z|loop: $c = {$b|$x|$i}; $z = $late; print $z}
         top: $y = $late",
        "any: if $d == 0 goto L1; $z = $b / $d; print $z; L1:",
    ],
    fillers: &["$z = {$both|$late}; print $z", "$a = $a + {1..3}", "$b = {$i|$x}"],
    tests: &["$c {<|>} {$b|$i|{2..9}}", "$a {<|>} {$b|$i|{2..7}}", "$i {==|<|>} {2..4}"],
    forks: 1,
    loop_forms: LoopForm::ALL,
    branches: 0,
    others: 1,
    latest_block: 30,
    lines: 19,
    work: 83,
    most_dead: 1,
    ..Plan::BASE
};
const PLANS: [Plan; 2] = [
    EXAM,
    Plan {
        extras: &[SIDE_ENTRY, "any: if TEST goto L1; $x = $both; $y = $late; return; L1:"],
        others: 0,
        lines: 21,
        work: 92,
        ..EXAM
    },
];

static PHRASES: Phrases = Phrases {
    question: GEN_KILL,
    columns: ["gen", "kill"],
    generated: "{line} computes it before any operand changes",
    spoilt: "{line} changes an operand first",
    not_generated: "the block does not compute it",
    killed: "{line} changes an operand",
    not_killed: "the block changes none of its operands",
    path_to_line: "{route}, {line} changes an operand before anything computes it",
    path_to_boundary: "nothing computes it {route}",
    no_path: "every path from there computes it before changing an operand",
};

fn grid(s: &Subject) -> Grid<'_> {
    let expressions = Expressions::new(s.routine(), s.facts());
    let mut flow = Flow::of_expressions(s, &VeryBusy(&expressions), &expressions, &PHRASES);
    flow.careless_gen(BusyAfterChange, |_, step, _| Some(step.generated.clone()));
    flow.grid
}

const CODE: Brief = Brief {
    title: "Find very busy expressions",
    given: Given::Blocks,
    programs: Programs::REPEATS,
    groups: GROUPS,
    parts: &[BUSY],
};

const BUSY: Part = Part {
    name: "busy_in",
    asks: "For each block, the expressions that are very busy at its top, each written like `a + b`.",
    how: "An expression is the right-hand side of a `+`, `-` or `*`, in the order written. OUT is the intersection of the \
          successors' IN. Walking backwards, a statement kills all that mention its destination, and then adds its own. \
          Nothing is very busy at Exit; start every other block with all the expressions.",
    plan: "Collect every expression first, each with its operands. Exit's IN is empty and all others start full. In \
           a loop, set each OUT to the intersection, walk the block backwards to a new IN, and note whether any has \
           changed.",
    kind: Kind::Table {
        rows: Rows::NameToNames,
        key: busy_in,
        lacks: "Start the sets full, except at Exit. `i = i + 1` computes `i + 1` before it changes `i`.",
        extra: "Every path must compute it before its operands change.",
    },
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::SHUFFLED,
    Group::new(
        "computed on every path",
        "It is very busy above a branch if all the successors' IN have it, whatever variables they put it in.",
        &["if c < d goto other; x = a `+|-|*` b; goto join; other: y = a `+|-|*` b; join: print x, y"],
    ),
    Group::new(
        "computed on one path only",
        "Take the intersection of all the successors. Exit is one like any other, and has nothing.",
        &[
            "if c < d goto other; `x = a + b|x = a`; goto join; other: `x = a|x = a + b`; join: print x",
            "if c < d goto out; x = a + b; print x; out:",
        ],
    ),
    Group::new(
        "an operand changes first",
        "Any assignment to either operand kills the expression, even a copy.",
        &["if c < d goto join; `a = c|b = K|b = c - d`; join: x = a + b; print x"],
    ),
    Group::new(
        "order within a block",
        "Walk the block backwards. A change to an operand kills only what is computed after it.",
        &[
            "if c < d goto join; print c; join: x = a + b; a = c; y = a * d; print x, y",
            "if c < d goto join; print c; join: x = a + b; a = c; y = a + b; print x, y",
            "if c < d goto join; print c; join: x = c; print x; y = a + b; print y; e = c * d; a = e; f = a - b; \
             print f",
        ],
    ),
    Group::new(
        "a statement that changes its own operand",
        "Kill first, and then add: `a = a + 1` computes `a + 1` with the old `a`.",
        &["if c < d goto join; print c; join: a = `a + K|b - a`; x = a * c; print x"],
    ),
    Group::new(
        "expressions that look alike",
        "Keep the operands as they are written, and compare whole names: `n` is no operand of `num + 1`.",
        &[
            "if c < d goto other; x = a - b; goto join; other: x = b - a; join: y = K * a; print x, y",
            "n = c; if c < d goto join; print n; join: x = num + den; print x",
        ],
    ),
    Group::new(
        "very busy across a loop",
        "Start every IN but Exit's full, so that a loop which changes no operand lets the expression through.",
        &[
            "i = 0; top: i = i + 1; if i < n goto top; x = a + b; print x",
            "i = 0; top: if i >= n goto out; i = i + 1; goto top; out: x = a + b; print x",
        ],
    ),
    Group::new(
        "loops that take several rounds",
        "One pass, or two, is not enough. Go round until a whole pass changes nothing in any block.",
        &["print c; one: a = c; two: if c < K goto one; three: if c < L goto two; four: if c < M goto three; \
             if c < d goto four; x = a + b; print x"],
    ),
];

fn busy_in(s: &Subject) -> Table {
    let universe = Expressions::new(s.routine(), s.facts());
    facts::at_tops(s, &VeryBusy(&universe), |index| s.expr(universe.exprs[index]))
}
