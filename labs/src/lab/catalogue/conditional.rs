//! Sparse conditional constant propagation.

use do10_passes::analysis::Constants;

use super::prelude::*;
use crate::lab::marking::tables::lattice::{self, UNREACHED, VALUES};

pub(super) const LAB: Lab = Lab {
    number: 12,
    name: "sccp",
    title: "Conditional constants",
    purpose: "
A constant can decide a branch, and a branch that is never taken can leave a variable constant.
Finding the two together finds more than finding them by turns.

Each SSA name starts at `never` (⊤: no assignment to it has been seen to run), and only moves down: to
a constant, and then to `varies` (⊥). An input varies. At first only the edge from Entry can be taken.

1. When an edge into a block can be taken, evaluate the block's statements.
2. A phi meets the arguments of only those edges that can be taken. Equal constants give that constant.
3. A test on constants opens one edge. A test on something that varies opens both.
4. When a name moves down, evaluate again whatever reads it.

At the end, constants replace their names, and the blocks that were never reached are deleted.",
    exercises: &[Exercise {
        name: "program",
        style: Style::Ssa,
        templates: &[
            "let start = {1..5}
             results (none)
             ~ mode = $start
             ~ $sum = 0
             top: if $sum {>|>=} $n goto done
             $x = mode * {2..6}
             if mode {!= $start|> {5..9}|< 1} goto other
             {$y = $x + {1..9}|$y = $x - mode}
             goto next
             other: mode = mode + {1..3}
             $y = {$sum|$a|$x - {1..9}}
             next: $sum = $sum + $y
             goto top
             done: {t1 = mode * {2..9}|t1 = mode + $sum}
             print $sum, t1",
            "let size = {2..6}
             results (none)
             ~ $x = $size
             ~ $i = 0
             ~ debug = 0
             top: $y = $x {+|*} {2..5}
             if debug == 0 goto quiet
             {print $i|}
             $y = $y + {$i|$a}
             quiet: if $y {>|>=} {2..4} goto next
             {$x = $x * 2|$x = $a}
             {debug = 1|}
             next: $i = $i + $y
             if $i < $n goto top
             $z = $x {-|*} $y
             print $i, $z",
        ],
        plans: &PLANS,
        example: "results (none); x = 1; if x > 0 goto join; x = n + 1; join: y = x * 5; z = y + n; print z",
        asks: &[
            Ask {
                id: VALUES,
                points: 4,
                prompt: "What does each of these names end up as?",
                hints: [
                    "Enter the loop by its first edge alone. Each phi then has just one argument to go by.",
                    "Follow only the edges that the tests allow. On coming back round, meet the new arguments in, and repeat.",
                ],
                traps: &[EveryBranch, Pessimistic],
                fit: Fit::ANY,
                form: Form::Grid(|s| lattice::grid(s, true)),
            },
            Ask {
                id: UNREACHED,
                points: 2,
                prompt: "Which blocks are never reached?",
                hints: [
                    "Look for the tests whose operands are all constants.",
                    "A block is never reached if no edge into it can be taken, even if it assigns only literals.",
                ],
                traps: &[],
                fit: Fit::empty_if("every block can be reached"),
                form: Form::Grid(|s| lattice::grid(s, true)),
            },
            Ask {
                id: "simplify",
                points: 4,
                prompt: "Put in the constants, and remove the decided tests and the blocks that never run.",
                hints: [
                    "Replace each constant name by its value everywhere, and delete its assignment.",
                    "A decided test becomes a `goto`, or goes. A phi loses the argument of each deleted block, and one that \
                     is left with a single argument is a copy.",
                ],
                traps: &[],
                fit: Fit::ANY,
                form: Form::Rewrite(
                    Recipe::new("sccp, dce", &[Measure::Branches, Measure::Operations])
                        .not_by(&[Shortcut::Part("const, dce")]),
                ),
            },
        ],
    }],
    methods: &[Method::new(VALUES, Constants::VIEW, &[])],
    code: CODE.if_wanted(),
};

const EXAM: Plan = Plan {
    opening: "let mode flag = {mode debug|state trace|level quiet|phase check|kind strict}
              let start = {1..5}
              results (none); ~ $mode = $start; ~ $sum = 0",
    closing: "print $sum",
    motifs: &[
        // It stays constant only if the loop is first assumed to leave it so.
        "loop: if $mode {== $start|< {6..9}|> 0} goto L1; $mode = $mode + {1..3}; L1:",
        "any: $x = $mode * {2..6}
         under: $y = $x {+|-} {$mode|{1..9}}
         under: $sum = $sum + $y",
        "{top: $flag = {0|1}
          any: if $flag {>|==} {2..4} goto L1; $z = $mode - {1..9}; goto L2; L1: $z = $a; L2: print $z|any: $z = {2..9}; if $mode > 0 goto L1; $z = $a + {1..9}; L1: print $z}",
    ],
    fillers: &["t1 = $mode {+|-} {2..9}; print t1", "$sum = $sum + {$mode|$i}"],
    loop_forms: LoopForm::ALL,
    lines: 20, work: 73,
    has_idle_code: true,
    ..Plan::BASE
};
const PLANS: [Plan; 2] = [
    EXAM,
    Plan {
        // It looks constant until the second time round.
        extras: &["top: $c = {1..5}
                   loop: if $c > 5 goto L1; $c = $c + {2..4}; goto L2; L1: print $c; L2:"],
        lines: 26,
        work: 85,
        ..EXAM
    },
];

const CODE: Brief = Brief {
    title: "Find conditional constants",
    given: Given::Ssa,
    programs: Programs::CONSTANTS,
    groups: GROUPS,
    parts: &[EXECUTABLE, CONDITIONAL],
};

const EXECUTABLE: Part = Part {
    name: "executable",
    asks: "For each block that can run, the successors that it can go to.",
    how: "The program is in SSA form. An input varies; every other name starts unknown, and may fall to a constant and \
          then to varying. Start from Entry, and look only at blocks that an executable edge enters. An operation or a \
          test varies if either operand does. An `if` on two constants makes one edge executable, and one that varies \
          both. A phi meets the arguments of its executable edges alone. Repeat until nothing changes.",
    plan: "Keep a set of executable edges, and a map that lacks the unknown names. In a loop, evaluate each block \
           that such an edge enters, and note whether any value has fallen or any edge been added. Both parts can \
           share this.",
    kind: Kind::Table {
        rows: Rows::NameToNames,
        key: executable,
        lacks: "When a name falls from a constant to varying, look again at every test that reads it.",
        extra: "A test on constants goes one way only, and a block that cannot run goes nowhere.",
    },
};

const CONDITIONAL: Part = Part {
    name: "constants",
    asks: "For each name that the same analysis finds constant, its value.",
    how: "Leave out the names that are assigned in blocks that cannot run.",
    plan: "Run the same analysis, and keep the names whose values are numbers at the end.",
    kind: Kind::Table {
        rows: Rows::NameToNumber,
        key: conditional_constants,
        lacks: "A phi ignores the arguments of edges that are not executable.",
        extra: "A name in a block that cannot run stays unknown, and a phi varies once two executable edges disagree.",
    },
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::SHUFFLED,
    Group::new(
        "a test on constants",
        "If the test holds, only the edge to `target` is executable, and otherwise only the one to the block below.",
        &[
            "a = K; b = a + 1; if a `<|<=|>|>=|==|!=` b goto one; print a; one: if a `<|<=|>|>=|==|!=` K goto two; \
             print b; two: if b `<|<=|>|>=|==|!=` a goto three; print c; three: print d",
            "a = K; top: if b < c goto out; print b; if a `==|!=` K goto top; print c; out: print a",
        ],
    ),
    Group::new(
        "inputs vary",
        "An input starts as varying, not unknown. So does whatever reads it, even `x * 0`.",
        &[
            "x = K; y = `a + x|x * a|a`; if `y < x|x < y|y == y` goto join; x = a; join: c = x + L; print c",
            "x = 0; y = a * x; c = a - a; if a < b goto join; print y; join: print c",
        ],
    ),
    Group::new(
        "each operator, and zero",
        "Fold with the operands in order. 0 is a constant like any other, so do not test a value for truth.",
        &["a = K; x = a - K; y = x - 1; b = y * L; c = b + x; d = c; if x == 0 goto join; d = M; join: e = d; \
             if e < f goto out; x = 0; out: print x, e"],
    ),
    Group::new(
        "blocks that cannot run",
        "They have no executable edges, even by `goto`, and their names stay unknown.",
        &["a = K; if a == K goto other; x = L; if b < c goto join; y = M; print y; goto join; other: x = M; \
             join: d = x + a; print d"],
    ),
    Group::new(
        "a phi with an edge that cannot be taken",
        "Ask whether the edge is executable. It is not enough that the block it comes from can run.",
        &["a = K; x = `L|b`; if a != K goto join; x = M; join: y = x + a; print y"],
    ),
    Group::new(
        "a phi with two executable edges",
        "It is constant only if they agree, so look at it again when the second edge is found.",
        &["y = M; if a < b goto other; x = K; goto join; other: x = `K|L`; join: c = x + y; if x == K goto out; \
             print c; out: print x"],
    ),
    Group::new(
        "constant round a loop",
        "The back edge is not executable at first, and what it brings later may agree.",
        &["x = K; top: if x == K goto skip; x = L; skip: if a < b goto top; y = x + M; print y"],
    ),
    Group::new(
        "a constant that falls",
        "When a name falls to varying, so may all that read it, and a test gains its other edge. Repeat until \
         neither values nor edges change.",
        &[
            "i = 0; top: if i >= K goto out; x = i * L; print x; i = i + 1; goto top; out: y = M; print y",
            "a = K; b = K; c = K; d = K; top: x = a + M; a = b; b = c; c = d; d = L; if e < f goto top; \
             if a == K goto out; print x; out: print a",
        ],
    ),
];

fn executable(s: &Subject) -> Table {
    let constants = &Constants::new(s.routine(), s.facts(), true);
    let taken = |block| s.cfg().edges_from(block).filter(|&edge| constants.is_executable(edge)).map(|edge| edge.to);
    table(s.cfg().blocks().map(|block| (block, s.blocks(taken(block)))))
}

fn conditional_constants(s: &Subject) -> Table {
    let named = |(id, value)| Some((s.name(s.instr(id).dest()?), [value]));
    table(facts::constant_assignments(s, true).into_iter().filter_map(named))
}
