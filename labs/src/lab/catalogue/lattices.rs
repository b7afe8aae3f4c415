//! Signs, the meet over all paths, and an analysis of the student's own.

use do10_passes::analysis::DenseSigns;

use super::prelude::*;
use crate::generate::dice::Dice;
use crate::lab::marking::design;
use crate::lab::marking::tables::signs::{self, Assigned, PATHS, SIGNS, Untested};

pub(super) const LAB: Lab = Lab {
    number: 22,
    name: "lattices",
    title: "Lattices: design an analysis",
    purpose: "
**Signs.** A value is the set of signs that an integer may have: `neg`, `zero` or `pos`; two of them,
as in `nonneg`, `nonpos` and `nonzero`; or `any`, which is ⊥. The meet is their union, and ⊤ is
the empty set, for no value yet.

- A constant counts only by its sign, and an input has any. An operator gives each sign that it could
  for numbers of its operands' signs. A variable has one sign at a time, so `y * y` is never negative,
  but `pos - pos` is `any` even in `y - y`. Nothing overflows.
- An edge keeps only the signs that can send its test that way. If none can, it brings nothing.

The *fixed point* meets values wherever paths join, and goes round until nothing changes. The *meet
over all paths* follows each path to a line by itself, and meets only what they give there.

**An analysis of your own** declares a lattice, says which numbers each value stands for, and has
rules for the forms of statement. In this lab those are copies, `+`, `-`, `*`, inputs and tests.

| Line | Says |
|---|---|
| `order bottom < even, odd < top` | Which values are below which. ⊥ stands for any number. |
| `odd is n % 2 == 1` | What a value stands for. Here a remainder is never negative. |
| `x = y -> y` | A copy has its operand's value. A constant has the highest that it fits. |
| `x = odd + odd -> even` | A rule for just those values. A table, as below, is short for many. |
| `x = even * z -> even` | Here `z` may have any value. |
| `assume y == z -> y = y ∨ z` | What an edge teaches. `∨`, or `join`, is the least upper bound. |

The first rule that fits is used, and with none the result is ⊥. To try an analysis, save it as
`mine.flow`, and run `do10 show flow proof.tac --analysis mine.flow --per statement`.

An analysis earns nothing unless it is *monotone*, so that a lower operand never gives a higher
result, and *sound*, so that each rule for those statements is true of all the numbers that its
operands stand for. It is then marked on how many programs it can prove the claim of. Use no number past 100.",
    exercises: &[
        Exercise {
            name: "program",
            style: Style::Listing,
            templates: &[
                "let s = {|-}
                 let t = {|-}
                 results (none)
                 ~ $x = $s{2..9}
                 ~ $y = $t{2..9}
                 ~ $sum = 0
                 top: $a = $sum * {|-}{2..9}
                 $n = input
                 if $n {<=|>=} 0 goto next
                 $b = $n * {|-}{2..5}
                 $sum = $sum {+|-} $b
                 ~ $x = $x * -{2..3}
                 ~ $y = $y * -{2..3}
                 next: print $a
                 if $n != 0 goto top
                 $z = $x * $y
                 ~ $c = $z {+|-} {1..9}
                 ~ $d = $z * $sum
                 print $c, $d",
                "let s = {|-}
                 let one other = {{2..9} -{2..9}|-{2..9} {2..9}}
                 results (none)
                 ~ $a = 0
                 ~ $sum = {0|1|-1}
                 if $n {<|>} 0 goto other
                 ~ $x = $n * $s{2..9}
                 ~ $y = $one
                 goto top
                 other: $x = $n * $s{2..9}
                 $y = $other
                 top: $b = $a * {|-}{2..5}
                 $sum = $sum {+|-} $b
                 $a = $a {+|-} {1..3}
                 $d = input
                 if $d != 0 goto top
                 $z = $x * $y
                 $c = $z {+|-} {1..9}
                 t1 = $a * $z
                 print $c, t1, $sum",
            ],
            plans: &PLANS,
            example: "results (none); a = 0; y = 2; if n <= 0 goto join; a = n + 1; y = -3; join: b = a * 2; \
                      z = a * y; print b, z",
            asks: &[
                Ask {
                    id: SIGNS,
                    points: 3,
                    prompt: "At the fixed point, which signs may each of these lines assign?",
                    hints: [
                        "Write each variable's value at the top of each block. Look at the test on each edge into it.",
                        "Start the back edge at ⊤, and go round again until no value falls. `zero` and `pos` meet at `nonneg`.",
                    ],
                    traps: &[TestIgnored, FlatMeet, OneRound],
                    fit: Fit::empty_if(
                        "it computes no integers, or uses an operator on them other than `+`, `-` and `*`",
                    ),
                    form: Form::Grid(signs::grid),
                },
                Ask {
                    id: PATHS,
                    points: 2,
                    prompt: "Now give the meet over all paths of the signs that each of these lines assigns.",
                    hints: [
                        "Look for two variables whose signs change together. The fixed point forgets that they do.",
                        "List the different tables that paths can bring to the block. Work its lines for each, and then meet.",
                    ],
                    traps: &[MetEarly],
                    fit: Fit::empty_if(
                        "following each path tells no more of its signs, or they are too many to follow",
                    ),
                    form: Form::Grid(signs::grid),
                },
            ],
        },
        Exercise {
            name: "proof",
            style: Style::Claim,
            templates: &["n % {5..12} == {1..4}", "n % {11..18} == {5..10}"],
            plans: &CLAIMS,
            example: "n % 2 == 0",
            asks: &[Ask {
                id: "design",
                points: 5,
                prompt: "Design an analysis that proves the claim on this program's first line. It is also tried on \
                         programs that you have not seen. They need only the reasoning that this one does, but have other \
                         constants of the same sorts, variables in place of constants in arithmetic, and operands in either order.",
                hints: [
                    "Go back from each `print`. What must be known of each operand for the claim to follow? Each such fact \
                     needs a value of its own.",
                    "Give each of those a meaning. Then make a table for each operator, try each entry on a few numbers, and \
                     leave ⊥ wherever it is not always true. Copies need a rule too.",
                ],
                traps: &[MinusAsPlus, ClaimAlone],
                fit: Fit::ANY,
                form: Form::Puzzle(design::puzzle),
            }],
        },
    ],
    methods: &[Method::new(SIGNS, DenseSigns::VIEW, &[])],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    opening: "let d = $n; results (none); ~ $x = {|-}{1..9}; ~ $y = {|-}{1..9}; ~ $a = 0",
    closing: "$z = $x * $y; ~ t1 = $z {+|-} {1..9}; ~ t2 = {$z * $a|$z * -{2..9}|$a - $z}; print t1, t2",
    motifs: &[
        "arm: $x = {$x * -{1..3}|0 - $x}; $y = $y * -{1..3}",
        "loop: $b = $a * {|-}{2..9}; print $b
         under: $a = $a {+|-} {1..5}",
        "any: $c = $i - {2..4}; if $c {<|<=|>|>=} 0 goto L1; t1 = $c {* -2|* 3|+ 1|- 1}; print t1; L1:",
    ],
    fillers: &["t1 = $i {+|*} {2..9}; print t1", "t1 = $x * {2..9}; print t1"],
    tests: &["$n {<|>} {2..7}", "$i {<|>} {2..4}"],
    latest_line: 70,
    lines: 23,
    work: 29,
    suits: gains_in_part,
    ..Plan::BASE
};
const PLANS: [Plan; 2] = [
    EXAM,
    Plan {
        // It takes a round for the sign of `$a` to reach it.
        opening: "let d = $n; results (none); ~ $x = {|-}{1..9}; ~ $y = {|-}{1..9}; ~ $a = 0; ~ $sum = {0|1|-1}",
        extras: &["loop: t1 = $sum * {|-}{2..5}; print t1; $sum = $sum {+|-} $a"],
        lines: 28,
        work: 34,
        ..EXAM
    },
];

/// Most of the lines that `paths` asks about gain by it, so that the fixed point's values earn little there.
fn gains_in_part(s: &Subject) -> bool {
    let (gaining, asked) = signs::gains(s);
    2 * gaining > asked
}

/// A writer gives only the claim, and `lines` is how many steps of reasoning its program needs.
const CLAIMS: [Plan; 2] = [
    Plan { writer: Some(remainder), lines: 7, work: 22, ..Plan::BASE },
    Plan { writer: Some(|_, dice| format!("n >= {}", dice.between(5, 50))), lines: 9, work: 15, ..Plan::BASE },
];

fn remainder(_: usize, dice: &mut Dice) -> String {
    let modulus = dice.between(5, 20);
    format!("n % {modulus} == {}", dice.between(1, modulus - 1))
}

const CODE: Brief = Brief {
    title: "Find signs",
    given: Given::Blocks,
    programs: Programs { is_fair, ..Programs::CONSTANTS },
    groups: GROUPS,
    parts: &[FIXED_POINT, ALL_PATHS],
};

const FIXED_POINT: Part = Part {
    name: "signs",
    asks: "For each of `\"neg\"`, `\"zero\"` and `\"pos\"`, the lines of the assignments that may give that sign, at the \
           fixed point.",
    how: "Carry a map from variables to sets of signs forwards. At Entry each has all three. At a join take the union, \
          over the predecessors visited so far, and repeat until nothing changes. A constant counts only by its sign, \
          and an operator gives what it can for each pair of signs. Here tests teach nothing.",
    plan: "Write one function from an operator and two signs to the set of signs that it can give, and another that \
           carries a map through a block. Collect the answer from the last round.",
    kind: Kind::Table {
        rows: Rows::NameToLines,
        key: |s| by_sign(s, signs::at_fixed_point::<Untested>(s)),
        lacks: "A sum of opposite signs may have any sign. So may an input, and a join keeps the signs of every way in.",
        extra: "Zero times anything is zero, and a join adds no sign that none of its ways in brings.",
    },
};

const ALL_PATHS: Part = Part {
    name: "path_signs",
    asks: "The same, for the meet over all paths.",
    how: "Never meet two maps. Carry each path's own map through its blocks, and follow a block's successors only if that \
          map has not come to it before. A line may give each sign that it gives for some path.",
    plan: "Keep a set of the pairs of a block and a map that you have seen, and a stack of those still to do.",
    kind: Kind::Table {
        rows: Rows::NameToLines,
        key: |s| by_sign(s, signs::over_all_paths::<Untested>(s).unwrap_or_default()),
        lacks: "Each different map must be followed, round a loop too, and each adds its signs to the answer.",
        extra: "Two maps must never be met, or what two variables had in common is lost.",
    },
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::SHUFFLED,
    Group::new(
        "each operator",
        "Work out `+`, `-` and `*` for each pair of signs, with the operands in order.",
        &[
            "a = K; b = `-L|-L|-L|L|L|L`; x = a `+|-|*` b; y = b `+|-|*` a; c = b `+|-|*` -M; d = c; print x, y, d",
            "a = 0; b = `K|K|K|-K|-K|-K`; x = a `+|-|*` b; y = b `+|-|*` a; c = a `+|-|*` 0; print x, y, c",
        ],
    ),
    Group::new(
        "inputs",
        "A variable that has not been assigned may have any sign, though zero times it is still zero.",
        &["x = a `+|-|*` K; y = 0 * b; c = d; print x, y, c"],
    ),
    Group::new(
        "two signs at a join",
        "The meet of two sets of signs is their union, which need not be all three.",
        &["x = `0|0|K`; if a < b goto join; x = `L|-L|-L`; join: y = x * M; c = x + 0; print y, c"],
    ),
    Group::new(
        "an input on one path",
        "A variable that one way in has not assigned has any sign there.",
        &["if a < b goto other; `x = K|y = K`; goto join; other: `y = L|x = L`; join: c = x * M; print c"],
    ),
    Group::new(
        "a sign that lasts round a loop",
        "Ignore a predecessor that has not been visited yet, or nothing survives a loop.",
        &["x = `K|0`; top: y = x * L; x = x + M; if a < b goto top; print y"],
    ),
    Group::new(
        "loops that take several rounds",
        "A sign may take a round for each assignment that it passes through.",
        &["a = K; b = K; c = K; top: x = a * M; a = b; b = c; c = `0|-L`; if e < f goto top; print x"],
    ),
    Group::new(
        "signs that change together",
        "The fixed point meets `x` and `y` separately, and each path keeps them together.",
        &[
            "x = K; y = `L|-L`; if a < b goto join; x = -M; y = `-K|K`; join: c = x * y; print c",
            "x = K; y = L; top: c = x * y; x = 0 - x; y = y * -M; if a < b goto top; print c",
        ],
    ),
    Group::new(
        "no algebra, and no learning from tests",
        "A constant counts only by its sign, so `5 - 1` may have any. Both edges of a test bring the same map.",
        &[
            "y = K - 1; b = L; d = b; c = b - d; print y, c",
            "if a `>|<` 0 goto other; print a; other: x = a * K; b = L; \
           if b < 0 goto last; print x; last: y = b + M; print y",
        ],
    ),
];

/// Its paths can all be followed, and it has nothing like `a * a`, which books disagree about.
fn is_fair(s: &Subject) -> bool {
    let has_twins = s.stmts().filter_map(|id| s.computed(id)).any(|value| !value.vars().all_unique());
    !has_twins && signs::over_all_paths::<Untested>(s).is_some()
}

fn by_sign(s: &Subject, assigned: Assigned) -> Table {
    table([("neg", -1), ("zero", 0), ("pos", 1)].map(|(name, number)| {
        let lines = assigned.iter().filter(|&(_, &signs)| signs::may_be_like(signs, number));
        (name, lines.map(|(&id, _)| facts::line(s, id)).collect_vec())
    }))
}
