//! Optimisation within one block.

use do10_ir::StmtId;
use do10_passes::analysis::ValueNumbers;

use super::prelude::*;
use crate::lab::marking::tables::values::{self, SAME_VALUE};
use crate::lab::tasks::aims::Aim;
use crate::lab::tasks::numbering::Numbering;

pub(super) const LAB: Lab = Lab {
    number: 3,
    name: "local",
    title: "Local optimisation",
    purpose: "
Within one basic block there is only one path, so a single pass down it finds much to save.

- **Value numbering.** Give each value a number. Two operations with the same operator and the same
  numbers for operands give the same value; `+` and `*` take theirs in either order, and a copy passes
  its number on. Assigning a variable gives it a new number. A store to an array spoils every earlier
  load from it, since the two subscripts may be equal.
- **Constant folding.** An operation on known constants is done now.
- **Copy propagation.** After `x = y`, use `y` for `x`, until either is assigned again.
- **Dead code.** An assignment whose value is never read, and is not a result, can go.",
    exercises: &[Exercise {
        name: "program",
        style: Style::Listing,
        templates: &[
            "let op = {+|*}
             let with = {+|-|*}
             results $src, $x, $y, $z
             ~ t1 = $a $op $b
             ~ t2 = $src[$i]
             ~ t3 = {2..9}
             ~ $c = $a
             --
             ~ t4 = t3 * {2..9}
             ~ $x = t1 $with t2
             t5 = {$b $op $c|$c $op $b|$b $op $a}
             t6 = t5 $with t2
             $src[$j] = t6
             ~ t7 = $src[$i]
             ~ $a = $a {+|-} t4
             {~ t8 = t1 {*|-} {2..9}|}
             t9 = $a $op $b
             ~ $y = t7 {+|-} t9
             ~ $z = {t5|t1|t6} * $c",
            "let scale = {2..9}
             results $dst, $x, $y
             ~ t1 = $i * $scale
             ~ $a = {2..9}
             ~ $j = $i
             --
             ~ t2 = $dst[t1]
             ~ $b = $a {+|*} {2..9}
             t3 = {$j * $scale|$scale * $i|$scale * $j}
             t4 = $dst[t3]
             {t5 = t2 * t4|t5 = t2 + $b}
             ~ $dst[$n] = t5
             ~ $i = $i {+|-} {1|$b}
             {~ $x = t5 - $b|~ t10 = t4 + $c|}
             --
             ~ t6 = $dst[t1]
             ~ t7 = $i * $scale
             t8 = t6 {+|-} t7
             ~ $x = t8 {*|+} $j
             ~ $y = t4 {+|-} $b",
        ],
        plans: &PLANS,
        example: "results x, y; t1 = a + b; c = a; t2 = b + c; x = t1 * t2; a = 2 * 3; y = a + b",
        asks: &[
            Ask {
                id: SAME_VALUE,
                points: 4,
                prompt: "Which lines assign the same value, whatever the inputs? Give each group of two or more.",
                hints: [
                    "Go down the block, and note beside each line the value number that its variable now holds.",
                    "Look up an operation by its operands' numbers, not their names. Forget loads at a store to that array.",
                ],
                traps: &[SameSpelling, SpellingOnly, LoadAcrossStore],
                fit: Fit::empty_if("no two assignments are sure to give the same value"),
                form: Form::Grid(|s| values::grid(s, false)),
            },
            Ask {
                id: "optimise",
                points: 6,
                prompt: "Fold constants, reuse values, propagate copies, and remove dead code.",
                hints: [
                    "Turn each repeated value into a copy, and each operation on constants into its result.",
                    "Then use each copy's source in its place, unless that has changed, and delete from the bottom up.",
                ],
                traps: &[StaleExpression, LoadAcrossStore, StaleCopy],
                fit: Fit::ANY,
                form: Form::Rewrite(Recipe::new(
                    "lconst, lcse, lcopy, ldce",
                    &[Measure::Operations, Measure::Statements],
                )),
            },
        ],
    }],
    methods: &[Method::new(SAME_VALUE, ValueNumbers::VIEW, &[])],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    opening: "let op = {+|*}; let by = {2..9}; results $src, $x, $y, $z",
    closing: "",
    motifs: &[
        "any: t1 = $a $op $b
         any: $c = $a
         any: t2 = {$b $op $c|$c $op $b}
         {any: $a = {$d|$a + {1..9}}|any: $a = $a - $d}
         any: t3 = $a $op $b
         any: t4 = {t1|t2} {*|-} t3
         any: $x = t4 + {$c|t2}",
        "any: t1 = $src[$n]
         {any: t2 = $src[$n]; $y = t1 * t2|any: $y = t1 {*|-} $by}
         any: $src[$d] = {$b|$y}
         any: t3 = $src[$n]
         any: t4 = $by
         any: t5 = t4 * {2..9}
         any: $z = t3 {+|-} t5",
    ],
    loops: 0,
    branches: 0,
    latest_line: 70,
    lines: 14,
    work: 16,
    most_dead: 2,
    ..Plan::BASE
};
const PLANS: [Plan; 2] = [
    EXAM,
    Plan {
        opening: "let op = {+|*}; let by = {2..9}; results $src, $x, $y, $z, $sum",
        // A value is still wanted after the variable that held it is overwritten.
        extras: &["any: $sum = $n - $d
                   any: t1 = $sum * {2..9}
                   any: $sum = t1 + $b
                   any: t2 = $n - $d
                   any: $sum = $sum * t2"],
        lines: 19,
        work: 18,
        ..EXAM
    },
];

const CODE: Brief = Brief {
    title: "Number values in a block",
    given: Given::Blocks,
    programs: Programs::DISGUISES,
    groups: GROUPS,
    parts: &[LOCAL_VALUES],
};

const LOCAL_VALUES: Part = Part {
    name: "number_values",
    asks: "Turn each operation into a copy if its block has already put that value in a variable that still holds it.",
    how: "Walk each block with two tables: from variables and constants to value numbers, and from an operator with \
          two value numbers to a value number. A copy passes its number on. `+` and `*` commute, and `-` does not.",
    plan: "Start both tables afresh in each block. Number the operands first, look the operation up, and search the \
           variables for one that has that number now. Only then give the destination its number.",
    kind: Kind::Cheaper(Aim::redundancy(
        locally_redundant,
        "computes a value that its block has already put in a variable",
    )),
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::SHUFFLED,
    Group::new(
        "the same operation again",
        "The operator is part of the key, and the second operation becomes a `copy` with one operand.",
        &["x = a `+|-|*` b; y = a `+|-|*` b; c = a `*|+|-` b; print x, y, c"],
    ),
    Group::new(
        "`+` and `*` commute",
        "Put the two value numbers in order before you look them up.",
        &[
            "x = a `+|*` b; y = b `+|*` a; print x, y",
            "x = a `+|*` K; y = K `+|*` a; print x, y",
            "g = e; x = e + f; y = f + g; print x, y",
        ],
    ),
    Group::new(
        "`-` does not commute",
        "`a - b` and `b - a` are different values.",
        &["x = a - `b|K`; y = `b|K` - a; c = a - `b|K`; print x, y, c"],
    ),
    Group::new(
        "copies",
        "A copy gives its destination the number of its source, and so does an operation that you turn into one.",
        &[
            "c = a; d = c; x = a + b; y = d + b; print x, y",
            "x = a + b; y = `x|a + b`; c = x * d; e = y * d; print c, e",
        ],
    ),
    Group::new(
        "constants",
        "A constant has a value number too, which is not the constant itself.",
        &[
            "c = K; x = a + c; y = a + K; d = a + L; print x, y, d",
            "x = a + b; y = a + x; c = a + 0; d = a + 1; e = a + 2; f = a + 3; g = a + b; print y, c, d, e, f, g",
        ],
    ),
    Group::new(
        "an operand changes",
        "Any assignment gives its destination another number, after the operands have been numbered.",
        &[
            "a = c + d; x = a + b; `a = c|a = c - d|b = K|b = c * d`; y = a + b; e = a + b; print x, y, e",
            "a = a + b; x = a + b; y = a + b; print x, y",
            "c = a; a = d; x = c + b; y = a + b; e = c + b; print x, y, e",
        ],
    ),
    Group::new(
        "the holder is overwritten",
        "The variable that first held a value may hold another by now. Check its number before you copy from it.",
        &["x = a + b; print x; x = `c|K|c * d`; y = a + b; e = a + b; print x, y, e"],
    ),
    Group::new(
        "a value outlives its first name",
        "A value keeps its number for the whole block, and any variable that still has that number will do.",
        &[
            "x = a + b; y = `x|a + b`; x = c; d = a + b; print x, y, d",
            "x = a + b; c = a; a = d; y = c + b; print x, y, a",
            "x = a + b; y = x * c; x = d; e = a + b; f = e * c; print x, y, f",
        ],
    ),
    Group::new(
        "a new block",
        "Nothing that one block has learnt holds in the next, which may be reached another way.",
        &[
            "x = c; if c < d goto join; x = a + b; join: y = a + b; e = a + b; print x, y, e",
            "if c < d goto join; c = a; join: x = c + b; y = a + b; e = c + b; print x, y, e",
        ],
    ),
];

fn locally_redundant(s: &Subject) -> Vec<StmtId> {
    let in_block = |block| {
        let mut numbering = Numbering::default();
        s.cfg().stmts(block).iter().copied().filter(move |&id| numbering.is_redundant(s, id, |_| true))
    };
    s.cfg().blocks().flat_map(in_block).collect()
}
