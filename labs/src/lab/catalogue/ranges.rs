//! Ranges, with widening and narrowing.

use do10_ir::dataflow::Widening;
use do10_passes::analysis::{Range, Ranges};

use super::prelude::*;
use crate::lab::marking::tables::ranges::{self, DECIDED, VALUES, WIDENED, Worked};

pub(super) const LAB: Lab = Lab {
    number: 23,
    name: "ranges",
    title: "Ranges and widening",
    purpose: "
Each integer gets a range, `[low, high]`, that holds every value it can have. An input is
`[-∞, ∞]`. A block starts as `never` (⊤), until some edge brings it ranges.

1. `[a, b] + [c, d]` is `[a + c, b + d]`, and `[a, b] - [c, d]` is `[a - d, b - c]`. A product runs
   from the least of the four products of ends to the greatest, and 0 times ∞ is 0.
2. An edge keeps only the values that send its test that way: after `i < 10` is true, `i` is at most
   9. If no values do, it brings nothing. `!=` can take a value off an end, and makes no hole.
3. Where edges join, take the least range that holds what each brings.

Go round the blocks from the top until nothing changes. Do that twice:

- **Widening.** At a loop's header, compare each variable that the loop assigns with its range
  at your last visit. A bound that has moved outwards goes to ∞, and any other stays as it was.
- **Narrowing.** Start from that answer. Now such a variable takes a new bound at the header only
  in place of an ∞.",
    exercises: &[Exercise {
        name: "program",
        style: Style::Listing,
        templates: &[
            "let most = {11..40}
             let cap = {3..9}
             results (none)
             ~ $sum = {2..30}
             ~ $i = {0..4}
             ~ $c = {50..90}
             --
             $x = $a
             if $x <= $cap goto low
             $x = $cap
             low: if $x >= -{1..6} goto top
             $x = 0
             top: if $i {>=|>} $most goto done
             $y = $i - $x
             if $y {< {50..70}|> -{10..20}} goto next
             $sum = $sum * 2
             next: $sum = $sum + $i
             $c = $c - {2..5}
             $i = $i + {1|2}
             goto top
             done: $z = $i * {2..5}
             print $sum, $c, $y, $z",
            "let step = {1..3}
             results (none)
             ~ $sum = {2..30}
             ~ $i = {20..60}
             ~ $x = {1..4}
             top: $y = $i - $x
             if $a {<|>} {0..9} goto small
             $x = {5..9}
             small: $sum = $sum + $i
             if $i {> -{1..9}|<= {61..90}} goto next
             $sum = $y - $sum
             next: $i = $i - $step
             if $i {>|>=} {2..9} goto top
             $z = $x * $i
             if $z {<|>} {3..8} goto done
             $y = $z + {10..40}
             done: print $sum, $y",
        ],
        plans: &PLANS,
        example: "results (none); i = 0; top: if i >= 10 goto done; x = 20 - i; if x > 5 goto next; print x; \
                  next: i = i + 1; goto top; done: y = i * 2; print y",
        asks: &[
            Ask {
                id: WIDENED,
                points: 3,
                prompt: "What are the ranges at the top of the loop once widening has settled, before any narrowing?",
                hints: [
                    "On the first visit the header has only what comes into the loop. See what the second adds.",
                    "Meet what the edges bring, and compare it with the last visit. Send only a bound that has moved to ∞.",
                ],
                traps: &[BothEndsWidened],
                fit: Fit::empty_if("no loop assigns a live integer"),
                form: Form::Grid(ranges::grid),
            },
            Ask {
                id: VALUES,
                points: 5,
                prompt: "After narrowing, what range does each of these lines assign?",
                hints: [
                    "Start from the widened ranges, and see what the back edge now brings to the header.",
                    "Put that in place of each ∞ there, and go round again. On each edge, apply its test.",
                ],
                traps: &[TestIgnored, EndsPaired, NotNarrowed],
                fit: Fit::empty_if("it computes no integers"),
                form: Form::Grid(ranges::grid),
            },
            Ask {
                id: DECIDED,
                points: 2,
                prompt: "Which tests do those ranges show always to go the same way?",
                hints: [
                    "For each test, write down the final ranges of its two sides.",
                    "It is decided if it comes out the same for every value of one side with every value of the other.",
                ],
                traps: &[],
                fit: Fit::empty_if("the ranges decide no test"),
                form: Form::Grid(ranges::grid),
            },
        ],
    }],
    methods: &[
        Method { settle: |_, settings| settings.widening = Widening::Only, ..Method::new(WIDENED, Ranges::VIEW, &[]) },
        Method::new(VALUES, Ranges::VIEW, &["Narrowing"]),
    ],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    opening: "let n = {12..60}; results (none); ~ $sum = {2..40}; ~ $x = {1..4}; ~ $c = {61..99}",
    closing: "$z = $first {+|*} {2..9}; print $sum, $c, $z",
    motifs: &[
        "arm: $x = {5..9}",
        "loop: $y = {$i - $x|$x - $i}
         under: if $y {< {70..99}|> -{70..99}} goto L1; $sum = $sum {*|-} {2..5}; L1:",
        "loop: $c = $c - {$x|{2..9}}",
        "loop: $sum = $sum + {$x|{2..9}}",
    ],
    fillers: &["$b = $x * {2..9}; print $b", "$b = {10..50} - $x; print $b"],
    tests: &["$a {<|>} {$d|{2..7}}", "$a {<=|>=} {0..9}"],
    latest_line: 70,
    lines: 19,
    work: 26,
    most_dead: 1,
    has_idle_code: true,
    suits: is_fair,
    ..Plan::BASE
};
const PLANS: [Plan; 2] = [
    EXAM,
    Plan {
        extras: &["inner: if $i {!=|<=} $outer goto L1; $b = $outer * $x; print $b; L1:"],
        loops: 2,
        lines: 26,
        work: 34,
        ..EXAM
    },
];

/// Every assignment's range is the same however it is worked out.
fn is_fair(s: &Subject) -> bool {
    Worked::new(s, Widening::ThenNarrowing).is_some_and(|worked| has_every_range(s, &worked))
}

fn has_every_range(s: &Subject, worked: &Worked) -> bool {
    s.stmts().filter(|&id| s.instr(id).value().is_some()).all(|id| worked.assigned(id).is_some())
}

const CODE: Brief = Brief {
    title: "Find ranges",
    given: Given::Blocks,
    programs: Programs {
        is_fair: |s| {
            let worked = Worked::new(s, Widening::ThenNarrowing).and_then(Worked::with_every_book);
            worked.is_some_and(|worked| has_every_range(s, &worked))
        },
        ..Programs::CONSTANTS
    },
    groups: GROUPS,
    parts: &[LOWEST, HIGHEST],
};

const LOWEST: Part = Part {
    name: "lowest",
    asks: "For the line of each assignment that can run, the low end of the range that it gives, unless that is -∞.",
    how: "Carry a map from variables to ranges forwards, with every variable unbounded at Entry. Use the arithmetic of \
          the paper lab. On each edge of an `if`, cut both sides down to what that outcome allows; if nothing is left, \
          the edge brings nothing. A header is a block with a predecessor at or below it. Go round from the top, \
          widening at headers, until nothing changes. Then do the same, narrowing there instead.",
    plan: "Use your language's infinite float for ∞, and no map at all for a block that nothing has reached. Write \
           one loop that takes the header's operator as an argument, and call it twice. Both parts can share it.",
    kind: Kind::Table {
        rows: Rows::LineToNumber,
        key: |s| bounds(s, |range| range.low),
        lacks: "A bound is lost if you widen one that has not moved, ignore a test, or do not narrow.",
        extra: "Check the ends that you subtract and multiply, and whether the line can run at all.",
    },
};

const HIGHEST: Part = Part {
    name: "highest",
    asks: "Likewise the high end, unless that is ∞.",
    how: "It comes from the same analysis.",
    plan: "Run the same analysis, and keep the other end.",
    kind: Kind::Table {
        rows: Rows::LineToNumber,
        key: |s| bounds(s, |range| range.high),
        lacks: "A bound is lost if you widen one that has not moved, ignore a test, or do not narrow.",
        extra: "Check the ends that you subtract and multiply, and whether the line can run at all.",
    },
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::new(
        "joins and sums",
        "Where edges join, take the least low end and the greatest high end of all that they bring.",
        &["x = K; if a < b goto join; x = L; if a < c goto join; x = M; join: y = x + `x|K`; d = y + a; print d"],
    ),
    Group::new(
        "differences",
        "The least difference takes the greatest value away.",
        &["x = K; y = 0; if a < b goto join; x = L; y = 20; join: c = x - y; d = M - c; print d"],
    ),
    Group::new(
        "products",
        "With negative ends, any of the four products may be the least. 0 times ∞ is 0.",
        &[
            "x = K; y = 0 - L; if a < b goto join; x = 0 - M; y = 1; join: c = x * y; d = c * y; print d",
            "x = 0; y = x * a; if a < 0 goto out; c = a * K; d = c * y; print d; out: print y",
        ],
    ),
    Group::new(
        "each test, each way",
        "`<` and `>` leave the bound itself out, and the other edge has the opposite test.",
        &["x = K; if a `<|<=|>|>=|==|!=` L goto other; x = a + 1; goto join; other: y = a + M; print y; join: print x"],
    ),
    Group::new(
        "a test of two variables",
        "Both sides learn something, each from the other's range before the test.",
        &["x = 0; y = K; if a < b goto join; x = 20; y = 30; join: if x `<|>|<=|>=|==` y goto other; c = x + 0; \
           d = y + 0; goto out; other: c = x + 0; d = y + 0; out: print c, d"],
    ),
    Group::new(
        "not equal",
        "`!=` takes a value off a range only if it is one of its ends.",
        &["x = 0; if a < b goto join; x = 20; join: if x == `0|20|K` goto out; y = x + 1; print y; out: print x"],
    ),
    Group::new(
        "an edge that brings nothing",
        "If a test leaves one side no value, its edge is not taken, and a block that nothing reaches has no ranges.",
        &[
            "x = K; if x `<|==` 20 goto join; x = 50; y = L; print y; join: c = x + M; if c < 99 goto out; c = 1; out: d = c; \
           print d",
        ],
    ),
    Group::new(
        "widening",
        "Without it this never settles. Widen only the bound that has moved, and only at a header.",
        &[
            "x = K; top: x = x `+|-` L; y = x + 1; if a < b goto top; c = M; print y, c",
            "x = K; y = L; top: if a < b goto out; c = x - 1; if c < d goto skip; y = y + 1; skip: x = x - 1; \
             goto top; out: d = y + 0; print d",
        ],
    ),
    Group::new(
        "narrowing",
        "Go round again from the widened answer, until nothing changes.",
        &[
            "i = 0; top: if i >= 20 goto out; x = i * K; i = i + 1; goto top; out: y = i + L; print x, y",
            "i = 30; top: x = i + K; i = i - L; if i > 0 goto top; y = i + M; print x, y",
            "i = 0; x = 0; top: y = x + K; x = i; i = i + 1; if i < 20 goto top; print y",
        ],
    ),
];

fn bounds(s: &Subject, end: fn(Range) -> i64) -> Table {
    let Some(worked) = Worked::new(s, Widening::ThenNarrowing) else { return Table::new() };
    let bound = |id| Some(end(worked.assigned(id)??)).filter(|bound| ![i64::MIN, i64::MAX].contains(bound));
    table(s.stmts().map(|id| (facts::line(s, id), bound(id))))
}
