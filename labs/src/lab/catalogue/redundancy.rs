//! Global value numbering, and partial redundancy.

use do10_ir::StmtId;
use do10_passes::analysis::ValueNumbers;

use super::prelude::*;
use crate::lab::marking::tables::values::{self, SAME_VALUE};
use crate::lab::tasks::aims::Aim;
use crate::lab::tasks::numbering::Numbering;

pub(super) const LAB: Lab = Lab {
    number: 13,
    name: "redundancy",
    title: "Value numbering and partial redundancy",
    purpose: "
**Global value numbering.** In SSA form a name has one value, so value numbers hold across blocks. Two
operations are equal if their operators are the same and their operands are equal, in either order for
`+` and `*`. A copy equals its source. A phi whose arguments are all equal equals them, and two phis of
one block are equal if their arguments are, edge by edge. A computation can be dropped if an equal one
*dominates* it: every path to it passes through the other.

**Partial redundancy.** A computation is *partly* redundant if some paths to it have its value already.
Compute it on the other paths too, into the same temporary, and it becomes wholly redundant. Insert it
only where every way on would have computed it anyway, so that no run gets longer. If such a place is
an edge from a block with two ways out to a block with two ways in, give that edge a block of its own.",
    exercises: &[
        Exercise {
            name: "values",
            style: Style::Ssa,
            templates: &[
                "let op = {+|*}
                 let by = {2..9}
                 results (none)
                 ~ $x = $a $op $b
                 ~ $c = $a
                 if $x {<|>} $d goto other
                 ~ $y = {$b $op $c|$c $op $b}
                 ~ $z = $x
                 {~ $sum = $d * $by|~ $sum = $a - $b}
                 goto join
                 other: $y = $d - {1..9}
                 $z = $y
                 $sum = {$b - $a|$x * $by}
                 join: t1 = $y * $by
                 ~ t2 = {$z * $by|$by * $z}
                 ~ t3 = {$d * $by|$a - $b}
                 ~ t4 = $b $op $a
                 print t1, t2, t3, t4, $sum",
                "let by = {2..9}
                 let op = {+|*}
                 results (none)
                 t1 = $a $op $by
                 if $b {<|>|==} {0..9} goto other
                 ~ $x = $by $op $a
                 ~ $y = $b - $c
                 ~ $z = {$c - $b|$a * $b}
                 goto join
                 other: $d = $a
                 ~ $x = $d $op $by
                 ~ $y = {$c|$b + {1..9}}
                 $z = {$c - $b|$b * $d}
                 join: t2 = $x - $c
                 ~ t3 = {t1 - $c|$c - t1}
                 ~ t4 = $b - $c
                 print t2, t3, t4, $y, $z",
            ],
            plans: &NUMBERING,
            example: "results (none); x = a + b; y = a; if x > 0 goto join; y = b + a; join: z = x; print y, z",
            asks: &[
                Ask {
                    id: SAME_VALUE,
                    points: 3,
                    prompt: "Which assigned names have the same value? Give each group of two or more, leaving out inputs.",
                    hints: [
                        "Go down the blocks and give each name a number, looking an operation up by its operands' numbers.",
                        "Names in different arms can be equal. Number the phis by their arguments' numbers, edge by edge.",
                    ],
                    traps: &[SpellingOnly],
                    fit: Fit::empty_if("no two assignments are sure to give the same value"),
                    form: Form::Grid(|s| values::grid(s, true)),
                },
                Ask {
                    id: "reuse",
                    points: 3,
                    prompt: "Remove each computation that an equal one dominates.",
                    hints: [
                        "In each group, find the names whose assignment every path to another must pass.",
                        "Make the later one a copy of the earlier. A name from one arm is of no use after the join.",
                    ],
                    traps: &[NotOnEveryPath],
                    fit: Fit::ANY,
                    form: Form::Rewrite(Recipe::new("gvn", &[Measure::Operations]).not_by(&[Shortcut::Part("lcse")])),
                },
            ],
        },
        Exercise {
            name: "partial",
            style: Style::Listing,
            templates: &[
                "let it = $a {+|*|-} $b
                 let rare = $c {*|-} {2..9}
                 results $x, $y
                 $x = 0
                 if $a {<|>} {$c|{0..5}} goto join
                 ~ $x = $it
                 ~ $z = $rare
                 print $z
                 join: $y = $it
                 if $b {<|>} {2..6} goto done
                 $x = $rare
                 done: print $y",
                "let it = $a {+|*} {$b|{2..9}}
                 let fixed = $c {*|-} $d
                 results $sum
                 $sum = 0
                 if $b {<|>} {2..6} goto other
                 $sum = $it
                 goto top
                 other: $a = {$c|$a - {1..9}}
                 top: $x = $it
                 $sum = $sum + $x
                 if $sum {<|>} $d goto next
                 $y = $fixed
                 print $y
                 next: $n = $n - 1
                 if $n > 0 goto top",
            ],
            plans: &PARTIAL,
            example: "results x, y; x = 0; if a > 4 goto other; x = a * b; goto join; other: print a; join: y = a * b",
            asks: &[Ask {
                id: "partial",
                points: 4,
                prompt: "Remove the partial redundancy. No run may compute more than before.",
                hints: [
                    "Find a computation that one way in has already made, and the other has not.",
                    "Compute it into `t9` on both ways in, and copy `t9` after the join. Leave alone what only some ways on need.",
                ],
                traps: &[NotOnEveryPath],
                fit: Fit::ANY,
                form: Form::Rewrite(Recipe {
                    lengthens_no_path: true,
                    ..Recipe::new("lcm", &[Measure::OperationsRun])
                        .not_by(&[Shortcut::Other("const, copy, simplify, gcse, gvn"), Shortcut::Part("licm")])
                }),
            }],
        },
    ],
    methods: &[Method::new(SAME_VALUE, ValueNumbers::VIEW, &[])],
    code: CODE.if_wanted(),
};

const NUMBERED: Plan = Plan {
    opening: "let op = {+|*}; let by = {2..9}; results (none)",
    closing: "",
    motifs: &[
        "top: $x = $a $op $b
         any: $c = $a
         under: t1 = {$b $op $c|$c $op $b}; print t1, $x",
        "{then: $z = $b - $by
          else: $z = $b - $by
          after: t1 = $z * $d; print t1|then: $y = $d + $by; $z = $y
          else: $y = $d - $a; $z = $y
          after: t1 = $y * $by; t2 = $by * $z; print t1, t2}",
        "arm: $sum = $d * $by; print $sum
         after: t1 = $d * $by; print t1",
    ],
    fillers: &["t1 = {$a $op $b|$b - $a|$a - $b}; print t1"],
    tests: &["$a {<|>} {$b|$d|{2..7}}", "$d {<|>} {$b|{2..7}}"],
    loops: 0,
    forks: 1,
    lines: 18,
    work: 22,
    suits: has_only_its_inputs,
    ..Plan::BASE
};
const NUMBERING: [Plan; 2] = [
    NUMBERED,
    Plan {
        extras: &["any: t1 = $a - $d; t2 = t1 * $by
                   under: t3 = $a - $d; t4 = $by * t3; print t2, t4"],
        forks: 2,
        lines: 26,
        work: 29,
        ..NUMBERED
    },
];

/// A name that only one arm assigns would be an input too.
fn has_only_its_inputs(s: &Subject) -> bool {
    s.routine().inputs.len() <= 3
}

const PARTLY: Plan = Plan {
    opening: "let it = $a {+|*|-} {$b|{2..9}}; let rare = $c {*|-} {$d|{2..9}}; results $x, $y; $x = 0; $y = {0|1}",
    closing: "",
    motifs: &[
        "arm: $x = $it
         after: $y = $it",
        "arm: $z = $rare; print $z
         any: {$sum = $rare; print $sum|$a = {$c|$x}}",
    ],
    fillers: &["print {$x|$a}", "$z = {$it|$rare}; print $z"],
    tests: &["$a {<|>} {$b|$i|{2..7}}", "$b {<|>} {$c|{2..7}}", "$i {<|>} {2..4}"],
    loops: 0,
    branches: 2,
    lines: 12,
    work: 20,
    most_dead: 1,
    ..Plan::BASE
};
const PARTIAL: [Plan; 2] =
    [PARTLY, Plan { extras: &["loop: $z = {$it|$rare}; print $z"], loops: 1, lines: 17, work: 28, ..PARTLY }];

const CODE: Brief = Brief {
    title: "Number values down the dominator tree",
    given: Given::Ssa,
    programs: Programs::DISGUISES,
    groups: GROUPS,
    parts: &[GLOBAL_VALUES],
};

const GLOBAL_VALUES: Part = Part {
    name: "number_values",
    asks: "Turn each operation into a copy if a statement that dominates it computes the same value.",
    how: "The program is in SSA form. Walk down the dominator tree with a table from an operator and two values to the \
          name that holds the result; a block sees only what its dominators entered. A copy has the value of its source, \
          and a phi a new one. `+` and `*` commute, and `-` does not.",
    plan: "Find the dominator tree, and write a recursive function that takes a block and a copy of its parent's \
           table. Keep one map from each name to the first name or constant that has its value, and look operands up \
           there.",
    kind: Kind::Cheaper(Aim::redundancy(
        redundant_by_dominance,
        "computes the same value as a statement that dominates it",
    )),
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::SHUFFLED,
    Group::new(
        "a dominator computes it",
        "Any block above in the dominator tree will do, as will an earlier statement of the same block. The operator \
         is part of the key.",
        &[
            "x = a `+|-|*` b; if c < d goto out; print x; if c < a goto out; y = a `+|-|*` b; e = a `*|+|-` b; \
             print y, e; out: print x",
            "x = a + b; y = a + b; print x, y",
            "x = a + b; i = 0; top: y = a + b; print x, y; i = i + 1; if i < n goto top; c = a + b; print c",
        ],
    ),
    Group::new(
        "another branch computes it",
        "A block must not see what its siblings entered, and neither may their join.",
        &[
            "if c < d goto other; x = a + b; y = a + b; print x, y; goto join; other: x = a + b; y = a + b; \
             print y, x; join: print c",
            "y = c * d; if c < d goto join; x = a + b; print x; join: e = a + b; f = c * d; print y, e, f",
        ],
    ),
    Group::new(
        "several branches reuse it",
        "On leaving a block, remove only what that block entered.",
        &["x = a + b; if c < d goto other; y = a + b; print y; goto join; other: e = a + b; print e; \
             join: f = a + b; print x, f"],
    ),
    Group::new(
        "`+` and `*` commute",
        "Put the two values in order before you look them up.",
        &[
            "x = a `+|*` b; if c < d goto out; y = b `+|*` a; print y; out: print x",
            "x = a `+|*` K; y = K `+|*` a; print x, y",
            "g = e; x = e + f; y = f + g; print x, y",
        ],
    ),
    Group::new(
        "`-` does not commute",
        "`a - b` and `b - a` are different values.",
        &["x = a - `b|K`; if c < d goto out; y = `b|K` - a; e = a - `b|K`; print y, e; out: print x"],
    ),
    Group::new(
        "copies",
        "A copy has the value of its source, be that a name or a constant. So has an operation that you turn into one.",
        &[
            "c = `a|K`; d = c; x = b + `a|K`; if b < L goto out; y = b + d; print y; out: print x",
            "x = a + b; c = x * d; if a < b goto out; y = a + b; e = y * d; print e; out: print c",
        ],
    ),
    Group::new(
        "phis",
        "A phi is a new value, which is none of its arguments and no other phi.",
        &[
            "x = a; y = b; e = a + c; if c < d goto join; x = b; y = a; join: f = x + c; g = y + c; h = x + c; \
             print e, f, g, h",
            "i = 0; x = i + K; top: y = i + K; c = i + K; print x, y, c; i = i + 1; if i < n goto top",
        ],
    ),
    Group::new(
        "dominators that the listing hides",
        "Walk the dominator tree, and not the listing. Finding that tree may take several rounds.",
        &[
            "goto two; one: y = a + b; print x, y; goto out; two: x = a + b; goto one; out: print a",
            "y = c * d; i = 0; x = c; if a < b goto three; one: x = a + b; two: e = a + b; print x, e; i = i + 1; \
             if i < K goto one; three: i = i + 1; if i < n goto two; f = c * d; print y, f",
        ],
    ),
];

/// For SSA form, where a variable holds its value for good.
fn redundant_by_dominance(s: &Subject) -> Vec<StmtId> {
    let (cfg, dominators, mut numbering) = (s.cfg(), s.facts().dominators(s.routine()), Numbering::default());
    let stmts = dominators.preorder().iter().flat_map(|&block| cfg.stmts(block)).copied();
    let dominates = |a, b| dominators.dominates(cfg.block_of(a), cfg.block_of(b));
    stmts.filter(|&id| numbering.is_redundant(s, id, |earlier| dominates(earlier, id))).collect()
}
