//! Constant propagation and copy propagation, without SSA form.

use do10_passes::analysis::DenseConstants;

use super::prelude::*;
use crate::lab::marking::tables::lattice::{self, VALUES};

pub(super) const LAB: Lab = Lab {
    number: 8,
    name: "constants",
    title: "Constants and copies",
    purpose: "
**Constants.** A variable is a constant at a use if every definition that reaches the use gives it the
same constant. An operation on constants is then a constant too, which may settle further uses. An
input varies. In this lab any branch may go either way, whatever its test.

The lattice has ⊤ at the top, for no definition seen yet; then the constants; and ⊥ at the bottom,
for a value that varies. Some books draw it the other way up.

**Copies.** After `x = y`, a use of `x` may become a use of `y` if every path to it makes that copy,
and assigns neither `x` nor `y` after it.

Neither removes a statement. But once its uses are gone an assignment is dead, and can be deleted.",
    exercises: &[Exercise {
        name: "program",
        style: Style::Listing,
        templates: &[
            "let base = {2..9}
             let more = {2..6}
             results $sum
             ~ $a = $base
             ~ $sum = $d
             ~ $c = $n
             if $n {<|>} {0..9} goto other
             ~ $x = $a + $more
             ~ $y = {$a * {2..5}|{1..9}}
             goto join
             other: $x = {$more + $a|$a + $more}
             $y = $a - {1..9}
             join: $b = $sum
             ~ t1 = $x * {$a|{2..5}}
             ~ t2 = $y {+|*} {2..9}
             $sum = $sum + t1
             t3 = {t2 * $c|t2 - $c}
             $z = t1 {-|/} {2..5}
             print $b, t3, $z",
            "let width = {2..9}
             results $sum
             ~ $a = $width
             ~ $b = {1..5}
             ~ $sum = $d
             ~ $c = $n
             ~ $i = {0|1}
             top: $x = $a * {2..6}
             ~ $y = $sum
             ~ t1 = $b {+|*} {2..9}
             $sum = $sum + $x
             print $y, t1
             if $sum {<|>} {10..30} goto next
             ~ $a = $width
             ~ $b = {6..9}
             next: t2 = $x {-|+} $a
             $sum = $sum - t2
             $i = $i + 1
             if $i < $c goto top",
        ],
        plans: &PLANS,
        example: "results z; x = 2; y = 1; c = n; if c > 0 goto join; x = 1 + 1; y = 5; join: t1 = x * 3; z = t1 + y",
        asks: &[
            Ask {
                id: VALUES,
                points: 5,
                prompt: "What value does each of these lines assign?",
                hints: [
                    "For each operand, find every definition that reaches it, along every path.",
                    "If they all give one constant, use it. If two differ, or one varies, so does the result.",
                ],
                traps: &[OnePath, JoinVaries],
                fit: Fit::ANY,
                form: Form::Grid(|s| lattice::grid(s, false)),
            },
            Ask {
                id: "propagate",
                points: 5,
                prompt: "Propagate constants and copies, fold what you can, and delete the dead assignments.",
                hints: [
                    "Put in each constant that you found, and then see which assignments nothing reads.",
                    "For each copy `x = y`, check that `y` is not assigned on the way to the uses of `x`.",
                ],
                traps: &[OnePath, StaleCopy],
                fit: Fit::ANY,
                form: Form::Rewrite(
                    Recipe::new("const, copy, dce, dce", &[Measure::Operations, Measure::Statements])
                        .not_by(&[Shortcut::Part("lconst, lcopy, dce")]),
                ),
            },
        ],
    }],
    methods: &[Method::new(VALUES, DenseConstants::VIEW, &[])],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    opening: "let same = {2..9}; let more = {2..6}; results $sum; ~ $sum = $d; ~ $a = $same",
    closing: "",
    motifs: &[
        "{then: $x = $a + $more
          else: $x = $more + $a|top: $x = $a * $more
          arm: $x = $more * $same}
         after: t1 = $x {*|-} {$a|{2..5}}; $sum = $sum + t1",
        "top: $y = {$a - {1..9}|{1..9}}
         arm: $y = {$a * {2..5}|{10..20}}
         after: $z = $y {+|*} {2..9}; print $z",
        "any: $b = $sum
         under: print $b",
        "{top: $c = $n
          any: print $c|any: t1 = $a * {2..9}; print t1}",
    ],
    fillers: &["t1 = $a {+|-|*} {2..9}; $sum = $sum - t1", "$sum = $sum {+|-} {$a|$i}"],
    tests: &["$sum {<|>} {$n|{5..20}}", "$n {<|>} {$d|{2..7}}", "$i {<|>} {2..4}"],
    loops: 0,
    forks: 1,
    latest_line: 70,
    lines: 20,
    work: 62,
    ..Plan::BASE
};
const PLANS: [Plan; 2] =
    [EXAM, Plan { extras: &[BREAK, "loop: $a = $same"], loops: 1, lines: 26, work: 72, most_dead: 1, ..EXAM }];

const CODE: Brief = Brief {
    title: "Find constants",
    given: Given::Blocks,
    programs: Programs::CONSTANTS,
    groups: GROUPS,
    parts: &[CONSTANTS],
};

const CONSTANTS: Part = Part {
    name: "constants",
    asks: "For the line of each assignment that always gives the same value, that value.",
    how: "Carry a map from variables to constants forwards. Nothing is constant at Entry. At a join, keep what all the \
          predecessors visited so far agree on, and repeat until nothing changes. An operation is constant only if both \
          operands are, and any branch may go either way.",
    plan: "Keep a map for the end of each block that you have visited, and skip a block none of whose predecessors \
           has one yet. Copy a map before you change it. Collect the answer only once nothing changes.",
    kind: Kind::Table {
        rows: Rows::LineToNumber,
        key: constants,
        lacks: "A constant survives a join, or a loop, if every way in brings the same one.",
        extra: "Every path must give that value, on every trip round a loop. Use no algebra, such as `x * 0`.",
    },
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::SHUFFLED,
    Group::new(
        "each operator",
        "Fold `+`, `-` and `*` with their operands in order. A copy of a constant is constant, and so is `x = 7`.",
        &["a = K; b = L; x = a `+|-|*` b; y = M `+|-|*` x; c = y; a = a `+|-|*` a; d = K `+|-|*` L; print c, a, d"],
    ),
    Group::new(
        "zero and below",
        "0 is a constant like any other, so do not test a value for truth. Values may be negative.",
        &["a = K; x = a - K; y = x - 1; b = y * L; d = 0; if e < f goto join; print e; join: c = d + x; g = b; \
             h = y + y; print c, g, h"],
    ),
    Group::new(
        "a constant is overwritten",
        "An assignment that is not constant must remove its destination from the map.",
        &["a = K; a = `b|b + L|a * b`; x = a + M; print x"],
    ),
    Group::new(
        "paths that agree",
        "A variable stays constant if every predecessor gives the same value, even by different assignments.",
        &["y = M; if a < b goto other; x = K; goto join; other: x = K; join: c = x + y; print c"],
    ),
    Group::new(
        "paths that disagree",
        "Compare the values from all the predecessors, and give each block a map of its own.",
        &[
            "x = K; if a < b goto other; x = L; goto join; other: y = x + M; join: c = x + M; print c",
            "if a < b goto other; x = `L|K|K`; goto join; other: if a < c goto last; x = `K|L|K`; goto join; \
             last: x = `K|K|L`; join: y = x + M; print y",
        ],
    ),
    Group::new(
        "an input on one path",
        "An input is not constant, so neither is its meet with a constant.",
        &[
            "if a < b goto other; `x = K|y = K`; goto join; other: `y = L|x = L`; join: c = x + M; print c",
            "top: x = a + K; a = L; if b < c goto top; print x",
        ],
    ),
    Group::new(
        "constant round a loop",
        "Ignore a predecessor that has not been visited yet, or nothing survives a loop.",
        &["x = K; top: y = x + L; `print y|x = y - L`; if a < b goto top; c = x * M; print c"],
    ),
    Group::new(
        "loops that take several rounds",
        "What looks constant in one round may not be in a later one, so keep only what the last round finds.",
        &[
            "x = K; top: y = x * L; x = x + 1; if a < b goto top; c = x + M; print y, c",
            "a = K; b = K; c = K; d = K; top: x = a + M; a = b; b = c; c = d; d = L; if e < f goto top; a = M; \
             b = M; c = M; x = M; if e < g goto out; print a; out: print x",
        ],
    ),
    Group::new(
        "no algebra, and no deciding of tests",
        "Here `x * 0` is not constant unless `x` is, and a test on constants may still go either way.",
        &[
            "a = 0; x = b * a; y = 0 * b; c = b - b; print x, y, c",
            "a = K; x = L; if a `==|!=` K goto join; x = M; join: y = x + a; print y",
        ],
    ),
];

fn constants(s: &Subject) -> Table {
    table(facts::constant_assignments(s, false).into_iter().map(|(id, value)| (facts::line(s, id), [value])))
}
