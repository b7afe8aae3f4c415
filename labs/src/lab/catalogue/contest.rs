//! Everything at once, for the fewest statements executed.

use super::prelude::*;
use crate::lab::tasks::front_end;

pub(super) const LAB: Lab = Lab {
    number: 16,
    name: "contest",
    title: "The contest",
    purpose: "
Here is a program as a simple front end leaves it. Make it execute as few statements as you can, by
any means. Every statement counts as one, jumps included.

Full marks go to matching `do10 opt -O1`, which applies the earlier labs in order. To beat it, try what
it does not: move a loop's test to the bottom, so that the `goto` goes; unroll; or find some algebra.
`do10 lab check` shows your count on the inputs in `problem.json`, and the lowest wins.

Each transformation tends to expose another, so go round more than once, and check after every step.",
    exercises: &[Exercise {
        name: "program",
        style: Style::Listing,
        templates: &[
            "let size = {4|8}
             results $sum
             ~ $sum = 0
             ~ $i = 1
             ~ scale = {2..9}
             outer: if $i > $n goto done
             $j = 1
             inner: if $j > {$n|$a} goto step
             ~ t1 = $i * {40|64|100}
             ~ t2 = $j * $size
             t3 = t1 + t2
             t4 = $src[t3]
             ~ t5 = scale * {2..9}
             ~ t6 = $j * $size
             t7 = t5 {+|*} $b
             t8 = $dst[t6]
             t9 = t4 {*|-} t8
             t10 = t9 + t7
             {$x = t10 * 2|}
             t11 = $sum + t10
             $sum = t11
             $j = $j + 1
             goto inner
             step: $i = $i + 1
             goto outer
             done:",
            "let size = {4|8}
             results $dst, $sum
             ~ $sum = 0
             ~ $i = {1|2}
             ~ trace = 0
             top: t1 = $n {-|+} 1
             if $i > t1 goto done
             t2 = $i * $size
             t3 = $src[t2]
             t4 = $a * {$b|{2..9}}
             if t3 {<|>} t4 goto next
             t5 = $i * $size
             t6 = $src[t5]
             ~ t7 = t6 * {1|t3}
             ~ t8 = $c {+|-} {1..9}
             t9 = t7 + t8
             t10 = $i * $size
             $dst[t10] = t9
             {t11 = $sum + t9; $sum = t11|$x = $sum; $sum = $x + t6}
             next: if trace == 0 goto quiet
             print $i
             quiet: $i = $i + 1
             goto top
             done:",
        ],
        plans: &PLANS,
        example: "results s; i = 1; top: if i > n goto done; t1 = a * 2; t2 = s + t1; s = t2; i = i + 1; goto top; done:",
        asks: &[Ask {
            id: "contest",
            points: 10,
            prompt: "Make it as fast as you can.",
            hints: [
                "Start in the innermost loop, since each statement saved there is saved on every trip.",
                "Reuse values, fold constants, hoist invariants, reduce products, replace the test, and delete what is dead.",
            ],
            traps: &[OffByOne],
            fit: Fit::ANY,
            form: Form::Rewrite(Recipe::new("-O1", &[Measure::StatementsRun])),
        }],
    }],
    methods: &[],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    opening: "let size = {4|8}; results $dst, $sum; ~ $sum = 0; ~ scale = {2..9}",
    closing: "",
    motifs: &[
        "loop: t1 = $i * $size; t2 = $src[t1]
         under: t3 = $a * {$b|scale}; t4 = t2 {+|-} t3
         under: t5 = $i * $size; $dst[t5] = t4",
        "loop: t1 = scale * {2..9}; t2 = t1 {+|-} $c
         under: t3 = $sum + t2; $sum = t3",
        "{loop: $x = $sum * {2..5}|top: trace = 0
          loop: if trace == 0 goto L1; print $i; L1:}",
    ],
    fillers: &["t1 = $i * $size; t2 = $src[t1]; $sum = $sum + t2", "t1 = $sum - {1..9}; $sum = t1"],
    tests: &["$sum {<|>} {$b|{5..40}}", "$a {<|>} {$b|{2..7}}"],
    loop_forms: &[LoopForm::TestFirst],
    lines: 22,
    work: 44,
    most_dead: 1,
    has_idle_code: true,
    ..Plan::BASE
};
const PLANS: [Plan; 2] = [
    EXAM,
    Plan {
        extras: &["inner: t1 = $outer * {40|64|100}; t2 = $i * $size; t3 = t1 + t2; t4 = $src[t3]; $sum = $sum + t4"],
        loops: 2,
        lines: 32,
        work: 65,
        ..EXAM
    },
];

const CODE: Brief = Brief {
    title: "Write an optimiser",
    given: Given::Blocks,
    programs: Programs::PLAIN,
    groups: GROUPS,
    parts: &[OPTIMISE],
};

const OPTIMISE: Part = Part {
    name: "optimise",
    asks: "Make the program execute as few statements as you can, with no change to what it prints.",
    how: "Every statement counts as one, be it a jump, a copy or a phi. Full marks go to matching `-O1` over all the \
          programs together, on inputs that you are not shown. Chain the passes of the earlier labs, and repeat them \
          while they find more. The programs use names such as `t1`, so name your own differently.",
    plan: "Begin with constants, copies, common subexpressions and dead code, and turn `t = a + b; x = t` into `x = \
           a + b`. Then move invariants out of loops, and put each loop's test at its bottom. Recompute `preds` and \
           `succs` after you change a jump.",
    kind: Kind::Fastest,
};

const GROUPS: &[Group] = &[
    Group::random(
        "loops from a front end",
        "Switch your passes off one at a time, to find the first after which the program is wrong.",
        24,
        |_, size, dice| front_end::write(size, dice),
    ),
    Group::SHUFFLED,
    Group::new(
        "values that change",
        "A copy, a constant or an expression is known only until one of its variables is assigned, on any path.",
        &[
            "x = a + b; c = a; `a = d|b = K|x = d`; y = a + b; print x, y, c",
            "x = `K|c`; y = a - b; if a < b goto join; x = L; a = d; join: c = x + M; d = a - b; e = b - a; \
             print c, y, d, e",
            "i = 0; top: c = a; a = b; b = c; print a; i = i + 1; if i < n goto top; print a, b",
        ],
    ),
    Group::new(
        "a temporary that is read again",
        "`t = a + b; x = t` can be one statement only if nothing else reads `t`.",
        &["y = a + b; x = y; if a < b goto out; x = x + K; out: print x, y"],
    ),
    Group::new(
        "invariants that must stay",
        "Move an assignment out of a loop only if no use, in the loop or after it, could have seen another value.",
        &[
            "i = 0; top: if i >= a goto out; x = b * c; print x; i = i + 1; goto top; out: print x",
            "i = 0; top: print x; x = b * c; i = i + 1; if i < n goto top",
            "i = 0; top: x = b * c; if i < K goto skip; `x = b + c|b = i`; skip: print x; i = i + 1; if i < n goto top",
        ],
    ),
    Group::new(
        "each kind of test",
        "The opposite of `<` is `>=`, and a loop whose test moves to the bottom may still have to run no times.",
        &[
            "i = `0|1|a|a`; top: if i `>=|>|<=|<` `a|a|0|1` goto out; x = i * K; print x; i = i `+|+|-|-` 1; \
             goto top; out: print i",
            "i = 0; top: if i `==|!=` `K|0` goto out; print i; i = i + 1; goto top; out: print i",
            "a = K; if a `<|<=|>|>=|==|!=` K goto one; print b; one: if a `<|<=|>|>=|==|!=` 1 goto two; print c; \
             two: print a",
        ],
    ),
    Group::new(
        "algebra",
        "`x - 0` is `x`, but `0 - x` is not. Fold with the operands in order.",
        &["c = 0; d = 1; x = c - a; y = a - c; e = a * c; f = d * b; g = d - K; h = a - d; print x, y, e, f, g, h"],
    ),
];
