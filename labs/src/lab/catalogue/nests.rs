//! Transformations of loop nests: which are legal, and which make a kernel miss the cache less.

use do10_passes::analysis::nests::{self as analysis, spelt};

use super::prelude::*;
use crate::lab::marking::nests::legality::{self, Transformation, runs_backwards};
use crate::lab::marking::nests::{Access, Dependence, Nest, nest, tuning};
use crate::lab::tasks::Fault;
use crate::lab::tasks::nests::with_short_distances;
use crate::lab::variety::nests;

pub(super) const LAB: Lab = Lab {
    number: 21,
    name: "nests",
    title: "Loop-nest transformations",
    purpose: "
A transformation changes the order of a nest's trips. It is *legal* if the source of every
dependence, of any kind, still comes before its sink. Direction vectors are as in lab 20, with the
outermost loop first.

| Transformation | What it does | It is legal unless |
|---|---|---|
| Interchange | Two loops change places, and so do their entries in each vector | Some vector then has a `>` before its first `<` |
| Reversal | A loop runs backwards, so `<` and `>` change places in its entry | The same |
| Distribution | Each group of statements gets a nest of its own | A dependence leads from a later group to an earlier |
| Fusion | Two nests with the same bounds become one | A trip of the second would come before one of the first that it depends on |
| Tiling | Each loop is cut into strips, and the loops over the strips go outside | Some vector has a `>` |

The reason to do any of this is the *cache*. Fortran stores an array by columns, so `a(i + 1, j)`
lies next to `a(i, j)`. Memory is fetched a *line* at a time, which here is eight reals, and an
access *misses* if its line is not in the cache.

- An innermost loop that goes down a column misses once in eight trips. One that goes along a row
  misses every time, unless the row's lines are still there from the row before.
- Interchange makes a loop go down columns. Reversing a loop first may make that legal.
- Fusion uses an element again while its line is at hand.
- Tiling helps where one array is walked by columns and another by rows.

Reals must be added and multiplied in the same order as before, since they round.",
    exercises: &[NEST, KERNEL],
    methods: &[],
    code: CODE.if_wanted(),
};

const NEST: Exercise = Exercise {
    name: "nest",
    style: Style::Nest,
    templates: &[
        "let p q = {a b|b a|p q|u v|x y|f g}
         real $p(20, 20), $q(20, 20)
         do $i = 4, {12..17}; do $j = 4, {12..17}
         $p($i, $j) = $q($i - {1..3}, $j{| - 1| - 2}) {+|-|*} {0.5|2.0}
         $q($i, $j) = $p($i{ - 1| - 2|}, $j) {+|-|*} $q($i{| + 1| + 2}, $j + {1..3})
         end do; end do",
        "let p q = {a b|b a|p q|u v|x y|f g}
         real $p(20, 20), $q(20, 20)
         do $i = 4, {12..17}; do $j = 4, {12..17}
         $p($i, $j) = $p($i + {1..3}, $j - {1..3}) {+|-|*} $q($i{| + 1| + 2}, $j)
         $q($i, $j) = $p($i - {1..3}, $j{| - 1| - 2}) {+|-|*} {0.5|2.0}
         end do; end do",
        "let p q = {a b|b a|p q|u v|x y|f g}
         real $p(20, 20), $q(20, 20)
         do $i = 4, {12..17}; do $j = 4, {12..17}
         $p($i, $j) = $p($i - {1..3}, $j{| - 1| - 2}) {+|-|*} {0.5|2.0}
         $q($i, $j) = $p($i + {1..3}, $j{ + 1| - 1| - 2|}) {+|-|*} $q($i, $j)
         end do; end do",
    ],
    plans: &[
        Plan { writer: Some(nests::with_any_dependences), lines: 3, work: 9, suits: is_mixed, ..Plan::BASE },
        Plan { writer: Some(nests::with_any_dependences), lines: 5, work: 9, suits: is_mixed, ..Plan::BASE },
    ],
    example: "real a(9, 9); do i = 2, 8; do j = 2, 8; a(i, j) = a(i - 1, j + 1); end do; end do",
    asks: &[
        Ask {
            id: "legal",
            points: 2,
            prompt: "Which of these transformations are legal, each by itself?",
            hints: [
                "List the nest's dependences first, with their direction vectors. Anti dependences count too.",
                "Do to each vector what the transformation does to the loops, and look at its first entry that is not `=`.",
            ],
            traps: &[OnlyFlow],
            fit: Fit::empty_if("no transformation is legal"),
            form: Form::Grid(grid),
        },
        Ask {
            id: "forbids",
            points: 3,
            prompt: "For each of those transformations that is not legal, name one dependence that forbids it.",
            hints: [
                "Give the dependence as it is in the nest that you are shown, before any transformation.",
                "A reversal is forbidden by what its loop carries, tiling by any `>`, and distribution by a dependence \
                 whose sink is S1 and whose source is not.",
            ],
            traps: &[],
            fit: Fit::empty_if("every transformation is legal"),
            form: Form::Puzzle(legality::puzzle),
        },
    ],
};

const KERNEL: Exercise = Exercise {
    name: "kernel",
    style: Style::Kernel,
    templates: &[
        "let p q r = {a b c|b c a|p q r|u v w|f g h}
         real $p(n, n), $q(n, n), $r(n, n)
         do $i = 2, n; do $j = 1, n
         $p($i, $j) = {0.5*|0.25*|}$p($i - 1, $j) {+|-} $q($i, $j)
         end do; end do
         do $i = 2, n; do $j = 1, n
         $r($i, $j) = $p($i{| - 1}, $j){*| + | - }$q($i, $j){| + 1.0| - 2.0}
         end do; end do",
        "let p q r = {a b c|b c a|p q r|u v w|f g h}
         real $p(n, n), $q(n, n), $r(n, n)
         do $i = 1, n; do $j = 2, n
         $p($i, $j) = {0.5*|0.25*|}$p($i, $j - 1) {+|-} $q($j, $i){*| + | - }$r($i, $j){| + 1.0| - 2.0}
         end do; end do",
    ],
    plans: &[
        Plan { writer: Some(nests::kernel), lines: 2, work: tuning::WORK, suits: has_no_shortcut, ..Plan::BASE },
        Plan { writer: Some(nests::kernel), lines: 3, work: tuning::WORK, suits: has_no_shortcut, ..Plan::BASE },
    ],
    example: "real a(n, n); do i = 1, n; do j = 1, n; a(i, j) = 2.0*a(i, j); end do; end do",
    asks: &[Ask {
        id: "rewrite",
        points: 5,
        prompt: "Rewrite the Fortran so that it has fewer cache misses. Any transformations will do.",
        hints: [
            "For each reference, ask whether the innermost loop moves down a column or along a row. `do10 show deps` \
             lists the dependences that you must keep.",
            "Get the first subscript's loop inside; if `(<, >)` forbids that, reverse the inner loop first. Fuse nests that \
             share arrays. If some array is still walked along its rows, tile by 8, with `min` in the bounds.",
        ],
        traps: &[InterchangedAnyway],
        fit: Fit::empty_if("do10's passes do not save it a fifth of its misses"),
        form: Form::Tuning,
    }],
};

/// Neither "all" nor "none" is nearly right.
fn is_mixed(s: &Subject) -> bool {
    (3..=5).contains(&legal(nest(s), |_| true).len())
}

/// Interchanging what can be interchanged earns at most two thirds of the marks.
fn has_no_shortcut(s: &Subject) -> bool {
    let Some(interchanged) = tuning::Route::by(s, vec!["interchange".into()], &mut Vec::new()) else { return false };
    tuning::goals(s).is_some_and(|goals| tuning::share(&goals[0], interchanged.misses) <= 2.0 / 3.0)
}

/// The transformations that break none of the dependences that count.
fn legal(nest: &Nest, counts: impl Fn(&Dependence) -> bool) -> Set {
    let is_legal = |it: Transformation| {
        !nest.dependences.iter().any(|dependence| counts(dependence) && it.breaks(nest, dependence))
    };
    Transformation::all(nest).into_iter().filter(|&(_, it)| is_legal(it)).map(|(name, _)| name).collect()
}

fn grid(s: &Subject) -> Grid<'_> {
    let (mut grid, nest) = (Grid::default(), nest(s));
    let all = Transformation::all(nest);
    let names =
        Vocabulary::new("transformation", all.iter().map(|(name, _)| name.clone())).also(|name| vec![name[1..].into()]);
    grid.detail("legal", all.iter().map(|(name, it)| format!("{name}: {}.", it.words(nest))).join(" "));
    let why =
        move |wanted: &str, _| all.iter().filter(|(name, _)| name == wanted).map(|(_, it)| it.why(nest)).collect();
    let cell = grid.add(&Column::new("legal", "legal", names), "", legal(nest, |_| true), why);
    grid.mistake(OnlyFlow, [(cell, legal(nest, |it| it.kind == analysis::Kind::Flow))]);
    grid
}

const CODE: Brief = Brief {
    title: "Choose the order of a nest's loops",
    given: Given::NestAndVectors,
    programs: Programs { write: with_short_distances, ..Programs::PLAIN },
    groups: GROUPS,
    parts: &[LEGAL_ORDERS, COSTS, BEST_ORDER],
};

const LEGAL_ORDERS: Part = Part {
    name: "legal_orders",
    asks: "For each loop's index, the legal orders that have that loop outermost. Write an order as its indices, as `jki`.",
    how: "Put the entries of each of `vectors` in the new order. It is legal unless one then has a `>` before its first `<`.",
    plan: "Try every permutation of the loops' positions. For each vector, find the first entry in that order that is not `=`.",
    kind: Kind::Table {
        rows: Rows::NameToNames,
        key: |s| {
            table(
                legal_orders(nest(s))
                    .map(|order| (&nest(s).loops[order[0]].index, written(nest(s), &order)))
                    .into_group_map(),
            )
        },
        lacks: "A `>` does no harm after a `<`, and a vector that is all `=` allows any order.",
        extra: "Every vector must allow the order, and an `=` in front does not hide a `>`.",
    },
};

const COSTS: Part = Part {
    name: "costs",
    asks: "For each loop's index, how many cache lines eight of its trips would need if it were innermost.",
    how: "Add up every access. One costs 8 if the index is in any subscript but the first. Otherwise it costs the size of \
          the index's coefficient in the first, which may be 0, but at most 8.",
    plan: "Write a function of an access and a loop's position, and sum it over the accesses.",
    kind: Kind::Table {
        rows: Rows::NameToNumber,
        key: |s| table(nest(s).indices().enumerate().map(|(depth, index)| (index, [cost(nest(s), depth)]))),
        lacks: "Every loop has a cost, even if it is 0.",
        extra: "Fortran stores by columns, so only the first subscript moves within a line.",
    },
};

const BEST_ORDER: Part = Part {
    name: "best_order",
    asks: "For each loop's index, its place in the best legal order, where the outermost is 1.",
    how: "The best has the cheapest innermost loop. Of those that tie, it has the cheapest loop next to that, and so on \
          outwards. Any order that ties all the way is right.",
    plan: "For each legal order, list its loops' costs from the innermost out. Take an order whose list is least.",
    kind: Kind::Judged {
        rows: Rows::NameToNumber,
        is_demanding: |s| {
            !is_best(nest(s), &(0..nest(s).depth()).collect_vec())
                && legal_orders(nest(s)).count() < orders(nest(s)).count()
        },
        judge: judge_order,
        model: |s| {
            format!("A best order, from the outermost loop in, is:\n{}\n", written(nest(s), &best_order(nest(s))))
        },
    },
};

/// Each is the loops' present depths, from the new outermost in.
fn orders(nest: &Nest) -> impl Iterator<Item = Vec<usize>> {
    (0..nest.depth()).permutations(nest.depth())
}

fn legal_orders(nest: &Nest) -> impl Iterator<Item = Vec<usize>> {
    orders(nest).filter(|order| obstacle(nest, order).is_none())
}

fn obstacle<'n>(nest: &'n Nest, order: &[usize]) -> Option<&'n Dependence> {
    nest.dependences.iter().find(|it| runs_backwards(&order.iter().map(|&depth| it.directions[depth]).collect_vec()))
}

fn written(nest: &Nest, order: &[usize]) -> String {
    order.iter().map(|&depth| nest.loops[depth].index.as_str()).collect()
}

fn cost(nest: &Nest, depth: usize) -> i64 {
    const IN_A_LINE: i64 = 8;
    let lines = |access: &Access| {
        if access.subscripts[1..].iter().any(|it| it.coefficients[depth] != 0) {
            IN_A_LINE
        } else {
            access.subscripts[0].coefficients[depth].abs().min(IN_A_LINE)
        }
    };
    nest.accesses.iter().map(lines).sum()
}

fn costs_outwards(nest: &Nest, order: &[usize]) -> Vec<i64> {
    order.iter().rev().map(|&depth| cost(nest, depth)).collect()
}

fn best_order(nest: &Nest) -> Vec<usize> {
    legal_orders(nest).min_by_key(|order| costs_outwards(nest, order)).expect("the order that it has is legal")
}

fn is_best(nest: &Nest, order: &[usize]) -> bool {
    costs_outwards(nest, order) == costs_outwards(nest, &best_order(nest))
}

fn judge_order(s: &Subject, given: &Table) -> Result<(), Fault> {
    let (nest, mut order) = (nest(s), Vec::new());
    for place in 1..=nest.depth() {
        let is_there = |index: &str| given.get(index).is_some_and(|row| row.iter().eq([&place.to_string()]));
        let lacking =
            |_| Fault::new("leaves a place without one loop", format!("Exactly one loop must have place {place}."));
        order.push(nest.indices().positions(is_there).exactly_one().map_err(lacking)?);
    }
    let (theirs, best) = (written(nest, &order), best_order(nest));
    if let Some(dependence) = obstacle(nest, &order) {
        let words =
            format!("In the order `{theirs}`, `{}` has a `>` before its first `<`.", spelt(&dependence.directions));
        return Err(Fault::new("gives an order that is not legal", words));
    } else if is_best(nest, &order) {
        return Ok(());
    }
    let [dear, cheap] = [&order, &best].map(|order| costs_outwards(nest, order).iter().join(", "));
    let words =
        format!("From the innermost loop out, `{theirs}` costs {dear}, but `{}` costs {cheap}.", written(nest, &best));
    Err(Fault::new("gives an order that is not the best", words))
}

/// In each, some order is not legal, and the one that it has is not the best.
const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::new(
        "a `>` after a `<`",
        "It does no harm while some `<` is still before it.",
        &["do i = 1, 5; do j = 1, 5; do k = 1, 5; a(j, k, i) = a(j + 1, k, i - 1) + K"],
    ),
    Group::new(
        "an `=` in front",
        "Pass over every `=`. The first entry that is left decides, and if none is left the order is legal.",
        &["do i = 1, 5; do j = 1, 5; do k = 1, 5; a(i, j, k) = a(i, j - 1, k + 1); b(i, j, k) = a(i, j, k)"],
    ),
    Group::new(
        "several vectors",
        "An order must suit them all.",
        &["do i = 1, 5; do j = 1, 5; do k = 1, 5; a(j, i, k) = a(j + 1, i - 1, k) + a(j, i - 1, k + 1)"],
    ),
    Group::new(
        "an order that is not its own inverse",
        "`jki` puts `j` first and `i` last. A loop's place is not the same as the loop at that place.",
        &["do i = 1, 5; do j = 1, 5; do k = 1, 5; a(i, k, j) = a(i, k + 1, j - 1) + b(i, k)"],
    ),
    Group::new(
        "the cheapest loop cannot go inside",
        "Then take the cheapest that can, and choose the rest in the same way.",
        &["do i = 1, 5; do j = 1, 5; do k = 1, 5; a(i, j, k) = a(i - 1, j + 1, k) + a(i - 1, j, k + 1) + b(i, k)"],
    ),
    Group::new(
        "strides",
        "A coefficient counts by its size, up to 8. An index that is in a later subscript too costs 8.",
        &["do i = 1, 5; do j = 1, 5; do k = 1, 5; a(i, j, k) = a(i, j - 1, k + 1) + b(`20 - 2*i, j|12*j, k|i, i`)"],
    ),
];
