//! Available expressions, and global common subexpressions.

use do10_ir::StmtId;
use do10_passes::analysis::{Available, Expressions};

use super::prelude::*;
use crate::lab::marking::tables::flow::{Flow, GEN_KILL, IN_OUT, Phrases};
use crate::lab::tasks::aims::Aim;

pub(super) const LAB: Lab = Lab {
    number: 6,
    name: "available",
    title: "Available expressions and global CSE",
    purpose: "
An expression is *available* at a point if every path to it has computed the expression, and has not
changed an operand since. An expression here is a right-hand side with an operator; `a + b` and
`b + a` are one, and a jump's test is none.

- `gen[B]`: the expressions that B computes, and whose operands it does not then assign.
- `kill[B]`: the program's expressions with an operand that B assigns, less those in `gen[B]`.
- `in[B]` is the intersection of `out[P]` over B's predecessors. Nothing comes from Entry.
- `out[B] = gen[B] ∪ (in[B] − kill[B])`

Start with every `out` full, and apply the last two rules until a whole round changes nothing.

Computing an available expression again is wasted. Save it in a temporary wherever it was last
computed, and copy that instead.",
    exercises: &[Exercise {
        name: "program",
        style: Style::Listing,
        templates: &[
            "let fixed = $a {+|*} $b
             let moving = $i * {$c|{2..9}}
             let rare = {$a - $c|$b - $c}
             results $sum
             ~ $sum = $fixed
             ~ $i = {0|1}
             $z = $sum {-|*} {2..9}
             top: $x = $moving
             if $x {<|>} {$sum|$b} goto other
             ~ $y = $rare
             ~ $x = {$moving|$moving|$fixed}
             goto next
             other: $y = {$fixed|$moving}
             next: {$z = $moving; print $z|print $x}
             $i = $i + 1
             ~ $z = $moving
             ~ $sum = $rare
             print $x, $y, $z, $sum
             if $i < $n goto top
             {$sum = $fixed|$x = $moving; print $x}",
            "let both = $a {+|*} $b
             let step = $x - {$c|{1..9}}
             let one = $c {*|+} {2..9}
             results $x, $y
             $y = $both
             if $y {<|>} $c goto other
             ~ $z = $one
             ~ $x = $a
             goto join
             other: $z = {$both|0}
             $x = $b
             join: $i = 0
             $sum = $step
             top: print $z, $sum
             $sum = $step
             ~ {$x = $sum|$x = $one}
             ~ $z = {$both|$one}
             ~ $i = $i + 1
             if $i < $n goto top
             ~ $y = {$both|$one}
             {~ $x = $step|}",
        ],
        plans: &PLANS,
        example: "results x, y; x = a + b; top: y = a + b; i = i + 1; if i < y goto top; a = x * 2",
        asks: &[
            Ask {
                id: GEN_KILL,
                points: 3,
                prompt: "Give gen and kill.",
                hints: [
                    "First list the program's expressions. Then go down each block with an empty set.",
                    "At `x = e`, add e and then remove every expression that mentions x, which may be e itself.",
                ],
                traps: &[SelfKilled],
                fit: Fit::ANY,
                form: Form::Grid(grid),
            },
            Ask {
                id: IN_OUT,
                points: 4,
                prompt: "Give the expressions that are available at the top (in) and at the bottom (out).",
                hints: [
                    "The first block's in is empty. Where paths meet, keep only what all of them bring.",
                    "At the top of a loop, suppose at first that the jump back brings everything; then go round again.",
                ],
                traps: &[MeetExchanged, StartsEmpty, WrongDirection, InOutSwapped, OneRound, KillForgotten],
                fit: Fit::ANY,
                form: Form::Grid(grid),
            },
            Ask {
                id: "cse",
                points: 3,
                prompt: "Remove every computation of an expression that is already available.",
                hints: [
                    "A computation is wasted if its expression is in the block's in, and nothing above it kills that.",
                    "Turn each earlier `x = e` into `t9 = e` and `x = t9`, and the wasted `y = e` into `y = t9`.",
                ],
                traps: &[StaleExpression, NotOnEveryPath],
                fit: Fit::ANY,
                form: Form::Rewrite(
                    Recipe::new("gcse", &[Measure::Operations])
                        .not_by(&[Shortcut::Part("lcse"), Shortcut::Other("const, simplify")]),
                ),
            },
        ],
    }],
    methods: &[Method::new(IN_OUT, Available::VIEW, &[])],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    opening: "let fixed = $a {+|*|-} {$b|{2..9}}
              let changing = $c {*|-|+} {$b|$a|{2..9}}
              let rare = $b {-|*} {$d|{2..9}}
              results $x, $y
              $x = {$fixed|$changing}",
    closing: "",
    motifs: &[
        "top: $y = {$fixed|$changing}
         loop: $c = {$x|$y|$c - {1..3}}",
        "arm: $z = $rare; print $z
         after: {$x|$y} = $rare",
        "any: $z = $fixed; print $z",
    ],
    extras: &["{loop: if TEST goto $done|}"],
    fillers: &["$z = {$fixed|$changing|$changing}; print $z", "print {$x|$y}; {$x|$y} = $changing"],
    tests: &["{$x|$y} {<|>} {$c|$i|{2..9}}", "$a {<|>} {$b|$i|{2..7}}", "$i {==|<|>} {2..4}"],
    others: 1,
    loop_forms: LoopForm::ALL,
    latest_block: 30,
    lines: 18,
    work: 74,
    most_dead: 1,
    ..Plan::BASE
};
const PLANS: [Plan; 2] = [EXAM, Plan { extras: &[SIDE_ENTRY, RETURN], branches: 0, lines: 21, work: 88, ..EXAM }];

static PHRASES: Phrases = Phrases {
    question: GEN_KILL,
    columns: ["gen", "kill"],
    generated: "{line} computes it, and no operand changes after that",
    spoilt: "{line} changes an operand afterwards",
    not_generated: "the block does not compute it",
    killed: "{line} changes an operand",
    not_killed: "the block changes none of its operands",
    path_to_line: "{route}, {line} changes an operand and nothing computes it again",
    path_to_boundary: "nothing computes it {route}",
    no_path: "every path to there computes it after the last change to its operands",
};

fn grid(s: &Subject) -> Grid<'_> {
    let expressions = Expressions::new(s.routine(), s.facts());
    let mut flow = Flow::of_expressions(s, &Available(&expressions), &expressions, &PHRASES);
    flow.careless_gen(SelfKilled, |id, _, later| {
        let computed = expressions.computed_by(id)?;
        later.iter().all(|step| !step.killed.contains(computed)).then(|| [computed].into_iter().collect())
    });
    flow.grid
}

const CODE: Brief = Brief {
    title: "Reuse available expressions",
    given: Given::Blocks,
    programs: Programs::REPEATS,
    groups: GROUPS,
    parts: &[AVAILABLE, REUSE],
};

const AVAILABLE: Part = Part {
    name: "available_in",
    asks: "For each block, the expressions that are available at its top, each written like `a + b`.",
    how: "An expression is the right-hand side of a `+`, `-` or `*`, in the order written. IN is the intersection of the \
          predecessors' OUT. A statement adds its expression, and then kills all that mention its destination. Nothing is \
          available at Entry; start every other block with all the expressions.",
    plan: "Collect every expression first, each with its operands. Entry's OUT is empty and all others start full. \
           In a loop, set each IN to the intersection, walk the block to a new OUT, and note whether any has \
           changed.",
    kind: Kind::Table {
        rows: Rows::NameToNames,
        key: available_in,
        lacks: "If the sets start empty, nothing survives a loop. Start them full, except at Entry.",
        extra: "Every path must compute it after its operands last change; `i = i + 1` leaves `i + 1` unavailable.",
    },
};

const REUSE: Part = Part {
    name: "reuse_expressions",
    asks: "Turn each operation whose expression is available just before it into a copy.",
    how: "Give each expression a new variable `t`. Where it is available, `x = a + b` becomes `x = t`. Everywhere else it \
          becomes `t = a + b` and then `x = t`.",
    plan: "Walk each block from a copy of its IN, and build a new list of statements. Decide about each statement \
           before you update the set, and update it by the statement as it was.",
    kind: Kind::Cheaper(Aim::redundancy(already_available, "computes an expression that is available")),
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::SHUFFLED,
    Group::new(
        "computed on every path",
        "Each path may leave the value in another variable, so all must put it in the expression's own `t`.",
        &["if c < d goto other; x = a `+|-|*` b; print x; goto join; other: y = a `+|-|*` b; print y; \
             join: e = a `+|-|*` b; print e"],
    ),
    Group::new(
        "computed on one path only",
        "Take the intersection of all the predecessors.",
        &["y = c * d; if c < d goto other; `x = a + b|x = a`; goto join; other: `x = a|x = a + b`; \
             join: e = a + b; f = c * d; print x, y, e, f"],
    ),
    Group::new(
        "an operand changes",
        "Any assignment to either operand kills the expression, even a copy.",
        &["x = a + b; y = c * d; if c < d goto join; `a = c|b = K|b = c - d`; join: e = a + b; f = c * d; \
             print x, y, e, f"],
    ),
    Group::new(
        "order within a block",
        "What a block computes counts only if no later statement kills it, and what it kills may be computed again.",
        &[
            "y = c * d; x = a + b; a = c; if c < d goto join; print x; join: e = a + b; f = c * d; print y, e, f",
            "x = a + b; a = c; y = a + b; if c < d goto join; print x; join: e = a + b; print y, e",
            "x = a + b; y = a + b; if c < d goto join; print x; join: a = c; e = a + b; print y, e",
        ],
    ),
    Group::new(
        "a statement that kills its own expression",
        "Add the expression first, and then kill. After `a = a + 1`, `a + 1` is not available.",
        &[
            "y = c * d; a = `a + K|b - a`; if c < d goto join; print a; join: x = `a + K|b - a`; e = c * d; \
             print x, y, e",
            "x = a + K; if c < d goto join; print x; join: a = a + K; y = a + K; print y",
        ],
    ),
    Group::new(
        "the holder is overwritten",
        "The expression is still available, but only its own `t` is sure to hold it.",
        &["x = a + b; print x; x = c; if c < d goto join; print x; join: y = a + b; print x, y"],
    ),
    Group::new(
        "expressions that look alike",
        "Keep the operands as they are written, and compare whole names: `n` is no operand of `num + 1`.",
        &[
            "x = a - b; if c < d goto join; print x; join: y = b - a; e = a - b; f = a * b; print y, e, f",
            "x = num + den; y = K * a; n = c; if c < d goto join; print x, n; join: e = num + den; print y, e",
        ],
    ),
    Group::new(
        "available round a loop",
        "Start every OUT but Entry's full. Entry's stays empty, even if the first block is in a loop.",
        &[
            "x = a + b; i = 0; top: y = a + b; print x, y; i = i + 1; if i < n goto top",
            "x = a + b; i = 0; top: if i >= n goto out; print x; i = i + 1; goto top; out: y = a + b; print y",
            "top: x = a + b; print x; i = i + 1; if i < n goto top; y = a + b; print y",
        ],
    ),
    Group::new(
        "loops that take several rounds",
        "One pass, or two, is not enough. Go round until a whole pass changes nothing in any block.",
        &[
            "x = a + b; y = c * d; i = 0; top: e = a + b; f = c * d; print x, y, e, f; if i < K goto skip; a = i; \
             skip: i = i + 1; if i < n goto top",
            "x = a + b; y = c * d; i = 0; one: print x; two: i = i + 1; if i < K goto one; three: i = i + 1; \
             if i < L goto two; four: i = i + 1; if i < M goto three; a = i; i = i + 1; if i < n goto four; a = K; \
             if a < b goto out; print a; out: e = c * d; print y, e",
        ],
    ),
];

fn available_in(s: &Subject) -> Table {
    let universe = Expressions::new(s.routine(), s.facts());
    facts::at_tops(s, &Available(&universe), |index| s.expr(universe.exprs[index]))
}

fn already_available(s: &Subject) -> Vec<StmtId> {
    let universe = Expressions::new(s.routine(), s.facts());
    let rows = s.stmts().zip(s.statement_rows(&Available(&universe)));
    rows.filter(|(id, row)| universe.computed_by(*id).is_some_and(|e| row.entry.contains(e)))
        .map(|(id, _)| id)
        .collect()
}
