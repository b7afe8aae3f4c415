//! Three-address code: run some by hand, and write some.

use do10_ir::{EntityRef, Instr};

use super::prelude::*;
use crate::generate::dice::Dice;
use crate::lab::marking::samples;
use crate::lab::tasks::programs::{VARIABLES, operand_besides};

pub(super) const LAB: Lab = Lab {
    number: 1,
    name: "tac",
    title: "Three-address code",
    purpose: "
An optimiser does not work on source text. It works on three-address code, in which a statement does
one thing, so that every value has a name and all control flow is a jump. Every later lab uses it.

| Statement | Meaning |
|---|---|
| `x = y + z`, `x = -y`, `x = y` | At most one operator: `+ - * / %`. Division truncates. |
| `x = a[t]`, `a[t] = x` | Load or store, `t` bytes from the start of `a` |
| `p = addr(a) - 4`, `x = p[t]` | The same through an address, which is how do10 itself lowers `a(i)` |
| `goto L`, `if x < y goto L` | Jump to a line or a label; `< <= == != >= >` compare |
| `L:` | A label. It may stand alone on the last line. |
| `print x, y` | Output |

`t1`, `t2`, … are temporaries, for the parts of an expression. An integer takes 4 bytes and Fortran
counts from 1, so `a(i)` is at offset `4 * (i - 1)`. `do i = 1, n` tests before each trip, so it may
make none. A program's *results* are the variables whose last values matter.",
    exercises: &[
        Exercise {
            name: "trace",
            style: Style::Listing,
            templates: &[
                "results $sum, $x
                 ~ $sum = {0|1}
                 ~ $x = $a
                 ~ $i = {1|2}
                 top: if $i > $n goto done
                 t1 = {$i * {2..5}|$x - $i|$i * $i}
                 $sum = $sum + t1
                 {if $sum < {8..20} goto next; $x = $x {+|-} {1..3}|$x = t1 / 2}
                 next: $i = $i + {2|3}
                 goto top
                 done:",
                "results $sum, $x
                 ~ $sum = 0
                 ~ $x = $a * {2..4}
                 top: t1 = $x % {2|3}
                 if t1 {==|!=} 0 goto skip
                 $sum = $sum + {$x|1|$b}
                 skip: $x = $x / {3|4}
                 if $x > 0 goto top",
            ],
            plans: &TRACED,
            example: "results s; s = 0; top: s = s + n; n = n - 4; if n > 0 goto top",
            asks: &[Ask {
                id: "trace",
                points: 3,
                prompt: "Run the program by hand. Give each result's last value, and how many statements are executed.",
                hints: [
                    "Keep a column for each variable and a tally of statements, and go one line at a time.",
                    "A jump counts whether or not it is taken, and so does the test that ends the loop.",
                ],
                traps: &[JumpsNotCounted],
                fit: Fit::empty_if("it needs integers for inputs and results, no `input`, and a run of at most 60 statements"),
                form: Form::Grid(trace),
            }],
        },
        Exercise {
            name: "branch",
            style: Style::Fortran,
            templates: &["
                integer $a, $b, $c, $x, $y
                $x = {($a + $b) * ($c - {1..9})|$a - $b * $c - {1..9}|$a * ($b - $c) + $b / {2..9}|$a - ($b - {2..9} * $c)}
                if ({$x|$x + $a|$x - $c} {>|<|>=|<=} {$b|{1..9}}) then
                  $y = {$x - $a * {2..9}|-$x + $b|($x + $c) / {2..5}}
                {else; $y = {$b * $b - $c|$x + {1..9}|$a * $c}|else; $y = $a; $x = $x - {1..9}}
                end if"],
            plans: &BRANCHING,
            example: "",
            asks: &[Ask {
                id: "branch",
                points: 3,
                prompt: "Translate it into three-address code, keeping its variables' names.",
                hints: [
                    "Take an expression from the inside out, and give each operator's result a temporary.",
                    "For `if (c) then A else B`: jump to `other` when c is false; A; `goto done`; `other:` B; `done:`.",
                ],
                traps: &[TestReversed],
                fit: Fit::ANY.given_away_by(&[Style::Listing, Style::Ssa, Style::Labelled]),
                form: Form::Rewrite(Recipe::TRANSLATE),
            }],
        },
        Exercise {
            name: "loop",
            style: Style::Fortran,
            templates: &[
                "integer $n, $sum, $src($n)
                 $sum = {0|1|$n}
                 do $i = {1|2}, $n
                   {$sum = $sum {+|-} $src($i) * {$i|{2..9}}|if ($src($i) {>|<} {0..9}) $sum = $sum + {$src($i)|$i}}
                 end do",
                "integer $n, $src($n), $dst($n)
                 do $i = 2, $n
                   $dst($i) = {$src($i) {+|-} $src($i - 1)|$dst($i - 1) + $src($i)|$src($i) * {2..9}} {+|-} {1..9}
                 end do",
            ],
            plans: &LOOPING,
            example: "integer a(n); do i = 1, n; a(i) = 2 * i + 1; end do",
            asks: &[Ask {
                id: "loop",
                points: 4,
                prompt: "Translate it into three-address code, keeping its variables' names.",
                hints: [
                    "A DO loop is: set the counter; `top:` leave if it is past the end; the body; add 1; `goto top`.",
                    "To load `a(i)`: `t1 = i - 1`, `t2 = t1 * 4`, `t3 = a[t2]`. A store is `a[t2] = t3`.",
                ],
                traps: &[OffByOne, OffsetNotScaled],
                fit: Fit::ANY.given_away_by(&[Style::Listing, Style::Ssa, Style::Labelled]),
                form: Form::Rewrite(Recipe::TRANSLATE),
            }],
        },
    ],
    methods: &[],
    code: CODE.if_wanted(),
};

const TRACE: Plan = Plan {
    opening: "results $sum, $x; ~ $sum = {0|1}; ~ $x = {$a|$b}",
    closing: "",
    fillers: &[
        "$sum = $sum {+|-} {$x|$i}",
        "$x = $x {+|-} {$i|{1..5}}",
        "t1 = $i * {2..5}; $sum = $sum + t1",
        "t1 = $x % {2..4}; $sum = $sum + t1",
        "$x = $x / {2|3}",
    ],
    lines: 10,
    work: 6,
    suits: |s| traced_run(s).is_some_and(|(_, run)| (28..=36).contains(&run.executed)),
    ..Plan::BASE
};
const TRACED: [Plan; 2] = [
    TRACE,
    Plan {
        extras: &[BREAK],
        lines: 13,
        work: 6,
        suits: |s| traced_run(s).is_some_and(|(_, run)| (42..=54).contains(&run.executed)),
        ..TRACE
    },
];

const BRANCH: Plan = Plan {
    opening: "integer $a, $b, $c, $x, $y
              $x = {($a + $b) * ($c - {1..9})|$a - $b * $c - {1..9}|$a * ($b - $c) + $b / {2..9}|$a - ($b - {2..9} * $c)}
              $y = {$b|{0..9}}",
    closing: "",
    fillers: &[
        "$y = {$y - $a * {2..9}|-$x + $y|($y + $c) / {2..5}|$y + $b * $b}",
        "$x = {$x - {1..9}|$x * {2..5} + $y|$a - ($x - $y)}",
    ],
    tests: &["{$x|$x + $a|$x - $c} {>|<|>=|<=} {$b|{1..9}}", "{$a|$c - $a} {>|<} {$y|$b + {1..3}}"],
    loops: 0,
    forks: 1,
    lines: 11, work: 48,
    ..Plan::BASE
};
const BRANCHING: [Plan; 2] = [
    BRANCH,
    Plan {
        tests: &["{$x|$x + $a} {>|<} {$b|{1..9}} {.and.|.or.} $c {>|<} {$a|{2..6}}", "$a {>|<} {$y|$b + {1..3}}"],
        lines: 12,
        work: 54,
        ..BRANCH
    },
];

const LOOP: Plan = Plan {
    opening: "integer $n, $sum, $src($n), $dst($n); $sum = {0|1|$n}",
    closing: "",
    motifs: &["loop: {$dst($i) = $src($i) {+|-} $src($i - 1)|$sum = $sum + $src($i - 1) * {$i|{2..9}}}"],
    fillers: &[],
    tests: &["$src($i) {>|<} {0..9}"],
    extras: &["loop: if (TEST) {$sum = $sum {+|-} $i|$dst($i) = $sum|$dst($i - 1) = {0..9}}"],
    branches: 0,
    lines: 5,
    work: 42,
    ..Plan::BASE
};
const LOOPING: [Plan; 2] = [
    LOOP,
    Plan {
        extras: &["inner: if (TEST) {exit|cycle}\n inner: $sum = $sum {+|-} $dst($outer)"],
        loops: 2,
        lines: 8,
        work: 54,
        ..LOOP
    },
];

/// A longer run than this is no work for a person.
const MOST_TRACED: u64 = 60;

fn traced_run(s: &Subject) -> Option<(&samples::Sample, samples::Run)> {
    s.samples.iter().zip(samples::runs(&s.program, &s.samples)).find(|(_, run)| run.executed <= MOST_TRACED)
}

fn trace(s: &Subject) -> Grid<'_> {
    let mut grid = Grid::default();
    let is_whole = |var: &do10_ir::VarId| s.routine()[*var].is_scalar() && s.routine()[*var].ty.is_integer();
    let is_stated = s.routine().inputs.iter().chain(&s.routine().results).all(is_whole)
        && !s.routine().instrs().any(|instr| matches!(instr, Instr::Input { .. }));
    let Some((sample, run)) = traced_run(s).filter(|_| is_stated) else { return grid };
    if !sample.is_empty() {
        grid.detail("trace", format!("Start with `{}`.", samples::spelt(sample)));
    }

    let last = Column::new("trace", "last", Vocabulary::number());
    for (name, value) in run.behaviour.1.iter().flatten().filter_map(|result| result.split_once(" = ")) {
        let var = s.routine().lookup(name).expect("a result is a variable");
        let visits = run.visits.clone();
        let why = move |_: &str, _| {
            let times = |id| visits.get(s.cfg().block_of(id).index()).copied().unwrap_or(0) as usize;
            s.assignments(var)
                .map(|id| format!("{} runs {}", s.cite(id), do10_render::counted(times(id), "time")))
                .join(", and ")
        };
        grid.add(&last, name, Set::from([value.into()]), why);
    }

    let visits = s.cfg().blocks().zip(run.visits.into_iter().skip(1)).collect_vec();
    let jumps: u64 = visits
        .iter()
        .filter(|(block, _)| s.cfg().last(*block).is_some_and(|id| s.instr(id).is_jump()))
        .map(|(_, n)| n)
        .sum();
    let why = move |_: &str, _| {
        let blocks = visits
            .iter()
            .map(|(block, times)| format!("{times} × {} in {}", s.cfg().stmts(*block).len(), s.block(*block)));
        format!("there are {}", blocks.format(", "))
    };
    let count = grid.add(
        &Column::new("trace", "executed", Vocabulary::number()),
        "",
        Set::from([run.executed.to_string()]),
        why,
    );
    grid.mistake(JumpsNotCounted, [(count, Set::from([(run.executed - jumps).to_string()]))]);
    grid
}

const CODE: Brief = Brief {
    title: "Lower expression trees",
    given: Given::Trees,
    programs: Programs { write: assignments_of_trees, preamble: "", ..Programs::PLAIN },
    groups: GROUPS,
    parts: &[LOWER],
};

const LOWER: Part = Part {
    name: "lower",
    asks: "Fill the empty block B1 with statements that carry out `assignments`, in order.",
    how: "A leaf is its own operand. For a node, lower both sides and then put the result in a new temporary. \
          Assign the destination last, since the tree may read it.",
    plan: "Write a recursive function that takes a tree, appends statements to B1, and returns the operand that \
           holds the tree's value. Keep one counter of temporaries for the whole program.",
    kind: Kind::Translation,
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::new(
        "operands in order",
        "The left side of a node is the first of `args`, which matters for `-`.",
        &["x = (a `-|+|*` b) - c", "x = a - (b `-|*` K)", "x = K - (a - b)"],
    ),
    Group::new(
        "operators on both sides",
        "The left side's temporary must last while the right side is worked out, so each needs a name of its own.",
        &[
            "x = (a `+|-|*` b) `*|-|+` (c - d)",
            "x = ((a + b) * (c - K)) - ((a - d) * (b + L))",
            "x = (a + b) - ((b * c) - ((c + d) - (d * K)))",
        ],
    ),
    Group::new(
        "a tree that is a leaf",
        "With no operator to assign the destination, it needs a `copy`.",
        &["x = `a|K|0`; y = (x + b) * c", "x = (a + b) * c; y = x; d = K"],
    ),
    Group::new(
        "constants as leaves",
        "A constant is an operand as it stands, on either side, and so is 0.",
        &["x = (K `-|*` L) + a", "x = (0 - a) - (b `*|+` 0)", "x = (1 - a) * (b - 1)"],
    ),
    Group::new(
        "a tree that reads its destination",
        "The destination keeps its old value until the whole tree is worked out.",
        &["x = (a + b) `*|-` x", "x = x - (a * b)", "x = (x + a) * (x - b)"],
    ),
    Group::new(
        "assignments that depend on one another",
        "Carry them out in order. A subtree that looks the same may have another value by then.",
        &[
            "x = (a + b) * c; a = x - K; y = (a + b) * c",
            "x = (a - b) * K; y = x + c; x = (y * L) - x",
            "c = a; a = b; b = (c + d) * K",
        ],
    ),
];

/// Assignments with several operators, and no jumps.
fn assignments_of_trees(size: usize, dice: &mut Dice) -> String {
    let most_operators = 2 + size / 10;
    let mut text = String::new();
    for _ in 0..size / 5 {
        let (dest, operators) = (dice.pick(&VARIABLES), dice.below(most_operators + 1));
        text += &format!("{dest} = {}\n", tree(operators, dice));
    }
    text
}

fn tree(operators: usize, dice: &mut Dice) -> String {
    if operators == 0 {
        return operand_besides("", &[], dice);
    }
    let on_left = dice.below(operators);
    let (left, operator) = (tree(on_left, dice), dice.pick(&["+", "-", "-", "*"]));
    format!("({left} {operator} {})", tree(operators - 1 - on_left, dice))
}
