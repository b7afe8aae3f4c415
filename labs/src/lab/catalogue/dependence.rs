//! Dependences in a loop nest: their kinds and vectors, the loops that carry them, and two tests that rule them out.

use do10_passes::analysis::nests::Direction;

use super::prelude::*;
use crate::lab::marking::nests::equation::{Difference, Equation, divides};
use crate::lab::marking::nests::notation::read_distance;
use crate::lab::marking::nests::{Access, Dependence, Nest, list, nest, vector, witness};
use crate::lab::tasks::nests::{name, signs, with_any_subscripts};
use crate::lab::variety::nests;

pub(super) const LAB: Lab = Lab {
    number: 20,
    name: "dependence",
    title: "Dependence",
    purpose: "
A *trip* of a nest is one run of its body, and is named by the values of the indices. Two accesses
have a *dependence* if they touch the same element, and at least one assigns it. Whichever comes
first in time is the *source*, and the other is the *sink*. It does not matter whether something
else assigns the element in between. One run of one statement has no dependence on itself.

| Kind | The source | The sink |
|---|---|---|
| Flow | Assigns | Reads |
| Anti | Reads | Assigns |
| Output | Assigns | Assigns |

- The *distance vector* is the sink's trip minus the source's. It has an entry for each loop,
  outermost first, whatever the order of the subscripts.
- The *direction vector* has `<` where the distance is positive, `=` where it is zero and `>` where
  it is negative. Two accesses may have several. None has a `>` before its first `<`.
- The loop of the first `<` *carries* the dependence. With no `<`, no loop does.
- A loop that carries no dependence is *parallel*: its trips may run in any order.

Two quick tests can show that a write and a read never meet. Give the read indices of its own, such
as `i'`, and take the write's subscript minus the read's. They meet only if that can be zero.

- The *GCD test*: it is never zero if the greatest common divisor of the coefficients does not
  divide the constant.
- *Banerjee's test*: it is never zero if its least value within the loops' bounds is above zero,
  or its greatest is below.

If neither test rules it out, there may still be no dependence. A *witness* settles that there is
one: two trips that do touch the same element.",
    exercises: &[NEST, PAIRS],
    methods: &[Method::new("dependences", "deps", &[])],
    code: CODE.if_wanted(),
};

const NEST: Exercise = Exercise {
    name: "nest",
    style: Style::Nest,
    templates: &[
        "let p q r = {a b c|b c a|p q r|u v w|x y z|f g h}
         real $p(20, 20), $q(20, 20), $r(20, 20)
         do $j = 4, {12..17}; do $i = 4, {12..17}
         ~ $p($i, $j) = $q($i {+|-} {1..3}, $j) {+|-|*} {0.5|2.0}
         ~ $q($i, $j) = $r($i, $j) {+|-|*} $p($i + {1..3}, $j)
         ~ $r($i, $j) = $r($i - {1..3}, $j) {+|-|*} {1.0|1.5}
         end do; end do",
        "let p q r = {a b c|b c a|p q r|u v w|x y z|f g h}
         real $p(20, 20), $q(20, 20), $r(20, 20)
         do $j = 4, {12..17}; do $i = 4, {12..17}
         ~ $p($i, $j) = $q($i {+|-} {1..3}, $j - {1..3}) {+|-|*} {0.5|2.0}
         ~ $q($i, $j) = $r($i, $j) {+|-|*} $p($i{ - 1| + 2|}, $j + {1..3})
         ~ $r($i, $j) = $r($i {+|-} {1..3}, $j {+|-} {1..2}) {+|-|*} {1.0|1.5}
         end do; end do",
    ],
    plans: &[
        Plan {
            writer: Some(nests::with_parallel_loop),
            lines: 4,
            work: 17,
            suits: |s| has_dependences(s, 4..=4),
            ..Plan::BASE
        },
        Plan {
            writer: Some(nests::with_parallel_loop),
            lines: 6,
            work: 19,
            suits: |s| has_dependences(s, 6..=8),
            ..Plan::BASE
        },
    ],
    example: "real a(9, 9), b(9, 9); do j = 2, 8; do i = 2, 8; a(i, j) = b(i - 1, j + 1); b(i, j) = a(i, j) + 1.0; end do; end do",
    asks: &[
        Ask {
            id: "dependences",
            points: 3,
            prompt: "List the nest's dependences.",
            hints: [
                "Take each array in turn. Pair its write with each of its reads, and with itself.",
                "Set the two references' subscripts equal, and solve for how far apart the trips are. If the first entry \
                 that is not zero comes out negative, the other access is the source: turn the vector round.",
            ],
            traps: &[WriteFirst],
            fit: Fit::empty_if("the nest has no dependence"),
            form: Form::Puzzle(list::puzzle),
        },
        Ask {
            id: "distances",
            points: 1,
            prompt: "Each of these arrays has just one dependence. Give its distance vector, with the outermost loop first.",
            hints: [
                "Pick an element. Find the trip that assigns it and the trip that reads it.",
                "Take the earlier trip from the later, index by index, in the order of the `do` lines.",
            ],
            traps: &[SubscriptOrder],
            fit: Fit::empty_if("no array has just one dependence, with a constant distance"),
            form: Form::Grid(nest_grid),
        },
        Ask {
            id: "carried",
            points: 1,
            prompt: "For each loop, give the arrays on which it carries a dependence.",
            hints: [
                "A dependence is carried by one loop at most.",
                "Read each direction vector from the left, and stop at the first `<`.",
            ],
            traps: &[EverySignCarries],
            fit: Fit::empty_if("no loop carries a dependence"),
            form: Form::Grid(nest_grid),
        },
        Ask {
            id: "parallel",
            points: 1,
            prompt: "Which loops are parallel, as they stand? Name them by their indices.",
            hints: [
                "Ask whether two trips of the loop touch one element while the loops outside it stand still.",
                "A loop is parallel if it carries nothing, even if some vector has a `<` or a `>` for it.",
            ],
            traps: &[],
            fit: Fit::empty_if("no loop is parallel"),
            form: Form::Grid(nest_grid),
        },
    ],
};

const PAIRS: Exercise = Exercise {
    name: "pairs",
    style: Style::Equations,
    templates: &["let p q r = {p q u|u v x|e f g|b c d}
         real $p(200), $q(200), $r(200)
         do $i = 1, {8..12}
         ~ $p({2|4|6}*$i + {2|4|8}) = $p({2|4}*$i + {1|3|5|7}) + 1.0
         ~ {$q({2|3}*$i + {1..9}) = $q($i + {50..70})|$q({2|3}*$i + {50..70}) = $q($i + {1..9})} * 2.0
         ~ $r({3|5}*$i + {1..3}) = $r(2*$i + {4..9}) - 0.5
         end do"],
    plans: &[
        Plan { writer: Some(nests::with_equations), lines: 4, work: 35, suits: has_each_outcome, ..Plan::BASE },
        Plan { writer: Some(nests::with_equations), lines: 5, work: 43, suits: has_each_outcome, ..Plan::BASE },
    ],
    example: "real b(40), c(40); do i = 1, 5; b(2*i) = b(4*i + 1); c(3*i) = c(i + 7); end do",
    asks: &[
        Ask {
            id: "tests",
            points: 2,
            prompt: "For each array, take the subscript that is assigned minus the one that is read, where the read has \
                     indices of its own. Give the GCD of the coefficients, and the least and the most that the whole \
                     difference can be within the bounds, with its constant.",
            hints: [
                "Write the difference out, as `2*i - 4*i' - 1`. The two trips need not be the same.",
                "For the least, give an index its first value where its coefficient is positive, and its last where that \
                 is negative. For the most, do the opposite.",
            ],
            traps: &[SameTrip],
            fit: Fit::ANY,
            form: Form::Grid(equation_grid),
        },
        Ask {
            id: "verdicts",
            points: 1,
            prompt: "For each array, say which of the GCD test and Banerjee's test show that its write and its read never meet.",
            hints: [
                "They meet only if the difference of their subscripts can be zero.",
                "The GCD test succeeds if the GCD does not divide the constant. Banerjee's does if zero is not between \
                 the least and the most.",
            ],
            traps: &[],
            fit: Fit::ANY,
            form: Form::Grid(equation_grid),
        },
        Ask {
            id: "witness",
            points: 1,
            prompt: "Find an element that is both assigned and read. Any will do.",
            hints: [
                "Only an array that neither test rules out can have one.",
                "List the elements that the first few trips assign, and those that they read, until one is in both lists.",
            ],
            traps: &[],
            fit: Fit::empty_if("no element is both assigned and read, or the nest has over 10,000 trips"),
            form: Form::Puzzle(witness::puzzle),
        },
    ],
};

const VERDICTS: [&str; 4] = ["neither", "gcd", "banerjee", "both"];

/// No two are written alike, and some loop is parallel.
fn has_dependences(s: &Subject, wanted: std::ops::RangeInclusive<usize>) -> bool {
    let (nest, listed) = (nest(s), list::key(nest(s)).len());
    wanted.contains(&listed) && listed == nest.dependences.len()
}

/// Each test decides some array alone, and there is a witness, but not in the first trip or within any one trip.
fn has_each_outcome(s: &Subject) -> bool {
    let (nest, equations) = (nest(s), Equation::all(nest(s)));
    let outcomes =
        equations.iter().map(|it| verdict(it.difference.fails_gcd(), it.difference.fails_banerjee())).collect_vec();
    let meetings = equations.iter().flat_map(|it| witness::meetings(nest, it)).collect_vec();
    VERDICTS[..3].iter().all(|it| outcomes.contains(it))
        && !meetings.is_empty()
        && meetings.iter().all(|[write, read]| write != read)
}

fn nest_grid(s: &Subject) -> Grid<'_> {
    let (mut grid, nest) = (Grid::default(), nest(s));
    add_distances(&mut grid, nest);
    let carried = add_carried(&mut grid, nest);
    add_parallel(&mut grid, nest, carried);
    grid
}

fn add_distances<'a>(grid: &mut Grid<'a>, nest: &'a Nest) {
    let column =
        Column::new("distances", "distance", Vocabulary::single(read_distance, "Write a vector as `(1, -2)`."));
    let (mut mistaken, mut offered) = (Vec::new(), Set::new());
    for array in nest.arrays() {
        let own = nest.dependences.iter().filter(|it| nest.array_of(it) == array);
        let Ok(dependence @ Dependence { distance: Some(distance), .. }) = own.exactly_one() else { continue };
        let cell = grid.add(&column, array, Set::from([vector(distance)]), |_, _| nest.evidence(dependence));
        let disordered = nest.in_subscript_order(dependence, distance);
        mistaken.push((cell, Set::from([vector(&disordered)])));
        for entries in [distance, &disordered] {
            offered.extend([vector(entries), vector(&entries.iter().map(|trips| -trips).collect_vec())]);
        }
    }
    grid.mistake(SubscriptOrder, mistaken);
    grid.offer("distances", Offer::Among(offered.into_iter().collect()));
}

/// Gives each loop's cell.
fn add_carried<'a>(grid: &mut Grid<'a>, nest: &'a Nest) -> Vec<usize> {
    let column = Column::new("carried", "carries", Vocabulary::new("array", nest.arrays().map(String::from)));
    let (mut cells, mut mistaken) = (Vec::new(), Vec::new());
    for (depth, index) in nest.indices().enumerate() {
        let why = move |array: &str, _| {
            let own = || nest.dependences.iter().filter(|it| nest.array_of(it) == array);
            match own().find(|it| it.carrier() == Some(depth)) {
                Some(it) => format!("the first `<` of `{}` is for `{index}`", nest.spelt(it)),
                None => format!("no vector on `{array}` has its first `<` for `{index}`"),
            }
        };
        let cell = grid.add(&column, index, arrays_with(nest, |it| it.carrier() == Some(depth)), why);
        mistaken.push((cell, arrays_with(nest, |it| it.directions[depth] != Direction::Same)));
        cells.push(cell);
    }
    grid.mistake(EverySignCarries, mistaken);
    cells
}

fn arrays_with(nest: &Nest, is_wanted: impl Fn(&Dependence) -> bool) -> Set {
    nest.dependences.iter().filter(|it| is_wanted(it)).map(|it| nest.array_of(it).into()).collect()
}

fn add_parallel<'a>(grid: &mut Grid<'a>, nest: &'a Nest, carried: Vec<usize>) {
    let loops = Vocabulary::new("loop", nest.indices().map(String::from))
        .ignoring(["loop", "loops", "the", "only", "do"].map(String::from));
    let idle = |carried: &[&Set]| {
        nest.indices().zip(carried).filter(|(_, it)| it.is_empty()).map(|(index, _)| index.into()).collect()
    };
    let why = |index: &str, _| {
        let depth = nest.indices().position(|it| it == index);
        match nest.dependences.iter().find(|it| it.carrier() == depth) {
            Some(it) => format!("it carries `{}`", nest.spelt(it)),
            None => "it carries no dependence".into(),
        }
    };
    let key = idle(&carried.iter().map(|&cell| grid.key(cell)).collect_vec());
    let cell = grid.add(&Column::new("parallel", "parallel", loops), "", key, why);
    grid.rule(cell, carried, idle);
}

fn equation_grid(s: &Subject) -> Grid<'_> {
    let (mut grid, nest, mut mistaken) = (Grid::default(), nest(s), Vec::new());
    let [gcd, least, most] = ["gcd", "least", "most"].map(|name| Column::new("tests", name, Vocabulary::number()));
    let (equations, written) = (Equation::all(nest), |number: i64| Set::from([number.to_string()]));
    let mut figures = Vec::new();
    for equation in &equations {
        let (difference, spelt, slip) = (&equation.difference, equation.spelt(nest), equation.difference.in_one_trip());
        let cells = [
            (&gcd, difference.gcd(), slip.gcd(), "that is the greatest common divisor of the coefficients in"),
            (
                &least,
                difference.least(),
                slip.least(),
                "take the first value of each index that is added, and the last of each that is taken away, in",
            ),
            (
                &most,
                difference.most(),
                slip.most(),
                "take the last value of each index that is added, and the first of each that is taken away, in",
            ),
        ];
        figures.push(cells.map(|(column, key, slip, how)| {
            let why = format!("{how} `{spelt}`");
            let cell = grid.add(column, equation.array(), written(key), move |_, _| why.clone());
            mistaken.push((cell, written(slip)));
            cell
        }));
    }
    grid.mistake(SameTrip, mistaken);
    for (equation, cells) in equations.iter().zip(figures) {
        add_verdict(&mut grid, equation, cells);
    }
    grid.offer("verdicts", Offer::Among(VERDICTS.map(String::from).into()));
    grid
}

fn add_verdict(grid: &mut Grid, equation: &Equation, figures: [usize; 3]) {
    let words =
        Vocabulary::single(read_verdict, "Write `gcd`, `banerjee`, `both` or `neither`.").reworded(none_as_neither);
    let (it, constant) = (&equation.difference, equation.difference.constant);
    let why = format!(
        "{} {} the constant {constant}, and zero is {} the range from {} to {}",
        it.gcd(),
        if it.fails_gcd() { "does not divide" } else { "divides" },
        if it.fails_banerjee() { "outside" } else { "within" },
        it.least(),
        it.most()
    );
    let key = Set::from([verdict(it.fails_gcd(), it.fails_banerjee()).into()]);
    let cell = grid.add(&Column::new("verdicts", "verdict", words), equation.array(), key, move |_, _| why.clone());
    grid.rule(cell, figures.into(), move |sets| {
        let [gcd, least, most] = [0, 1, 2].map(|nth| sets[nth].first().and_then(|it| it.parse().ok()).unwrap_or(0_i64));
        Set::from([verdict(!divides(gcd, constant), least > 0 || most < 0).into()])
    });
}

fn verdict(by_gcd: bool, by_banerjee: bool) -> &'static str {
    VERDICTS[usize::from(by_gcd) + 2 * usize::from(by_banerjee)]
}

/// In any other table these words are the empty set.
fn none_as_neither(text: &str) -> String {
    let is_none = |word: &str| ["none", "no"].contains(&word.trim_end_matches(['.', ',', ';']).to_lowercase().as_str());
    text.split(' ').map(|word| if is_none(word) { "neither" } else { word }).join(" ")
}

fn read_verdict(text: &str) -> Option<String> {
    const FILLERS: [&str; 12] =
        ["the", "test", "tests", "s", "and", "only", "alone", "by", "independent", "inequality", "of", "them"];
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty() && !FILLERS.contains(word));
    let words = words.map(|word| if word.starts_with("ban") || word == "bounds" { "banerjee" } else { word });
    let meant = match words.sorted().dedup().collect_vec()[..] {
        ["gcd"] => "gcd",
        ["banerjee"] => "banerjee",
        ["both"] | ["banerjee", "gcd"] | ["banerjee", "both", "gcd"] => "both",
        ["neither" | "dependent" | "inconclusive"] | ["banerjee", "gcd", "neither", "nor"] => "neither",
        _ => return None,
    };
    Some(meant.into())
}

const CODE: Brief = Brief {
    title: "Find a nest's dependences",
    given: Given::Nest,
    programs: Programs { write: with_any_subscripts, ..Programs::PLAIN },
    groups: GROUPS,
    parts: &[INDEPENDENT, DIRECTIONS, CARRIED],
};

const INDEPENDENT: Part = Part {
    name: "independent",
    asks: "For each write, the other accesses to its array that the GCD test or Banerjee's shows it never to meet.",
    how: "Test each pair of subscripts by itself, with each access's indices apart. One pair that is never equal is \
          enough. If neither of a pair has an index, they are equal only if their constants are.",
    plan: "Write a function of two subscripts that says whether either test parts them. Then call it for each write, each \
           other access to the array, and each position.",
    kind: Kind::Table {
        rows: Rows::NameToNames,
        key: independent,
        lacks: "One subscript that fails either test is enough, and another write counts as an access too.",
        extra: "The two accesses have indices of their own, and only these two tests count, not an exact one.",
    },
};

const DIRECTIONS: Part = Part {
    name: "directions",
    asks: "For each access, every dependence that has it as its source: the sink's name and a direction vector, as `A3 <=`.",
    how: "It must be exact, and have no `*`. No loop makes more than 9 trips, so you may try them all. Within one trip \
          the accesses come in the order of their list, but one run of a statement has no dependence on itself.",
    plan: "Go through the trips in order, keeping for each element a list of the accesses and trips that have touched it. \
           Each new access is the sink of those in the list, unless both read.",
    kind: Kind::Table {
        rows: Rows::NameToNames,
        key: |s| {
            table(
                nest(s)
                    .dependences
                    .iter()
                    .map(|it| (name(it.source), format!("{} {}", name(it.sink), signs(&it.directions))))
                    .into_group_map(),
            )
        },
        lacks: "A read is a source too, a write may meet itself in a later trip, and a write in between hides nothing.",
        extra: "The source comes first in time, both trips are within the bounds, and one of the two accesses writes.",
    },
};

const CARRIED: Part = Part {
    name: "carried",
    asks: "For each loop's index, the arrays on which that loop carries a dependence.",
    how: "The loop of a vector's first `<` carries it. A loop with no arrays is parallel.",
    plan: "Use the vectors that `directions` finds.",
    kind: Kind::Table {
        rows: Rows::NameToNames,
        key: |s| {
            table(
                nest(s)
                    .indices()
                    .enumerate()
                    .map(|(depth, index)| (index, arrays_with(nest(s), |it| it.carrier() == Some(depth)))),
            )
        },
        lacks: "A dependence of any kind counts.",
        extra: "Only the loop of the first `<` carries a dependence.",
    },
};

fn independent(s: &Subject) -> Table {
    let (accesses, ranges) = (&nest(s).accesses, nest(s).ranges().unwrap_or_default());
    let never_meet = |one: &Access, other: &Access| {
        let mut differences = one.subscripts.iter().zip(&other.subscripts).map(|(a, b)| Difference::new(a, b, &ranges));
        one.writes && one.array == other.array && differences.any(|it| it.fails_gcd() || it.fails_banerjee())
    };
    let others = |one| accesses.iter().positions(move |other| never_meet(one, other)).map(name);
    table(accesses.iter().enumerate().map(|(nth, one)| (name(nth), others(one))))
}

/// Each has a pair that a test parts, and a dependence that a loop carries.
const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::new(
        "the GCD test",
        "The divisor is that of both accesses' coefficients, and it must divide the difference of the constants.",
        &["do i = 1, 8; a(`2*i|4*i + 1|6*i + 1`) = a(`2*i + 3|6*i + 2|3*i + 5`) + a(`2*i + 2|2*i + 3|4*i + 5`)"],
    ),
    Group::new(
        "Banerjee's test",
        "A negative coefficient is least at the index's last value, and the bounds themselves can be reached.",
        &["do i = 2, 6; a(i) = a(`i + 5|13 - i|i - 5`) + a(`i + 4|11 - i|i - 4`)"],
    ),
    Group::new(
        "subscripts with no index",
        "Their GCD is 0, which divides only 0. A write to one element meets itself in every later trip.",
        &["do i = 1, 4; a(K) = a(L) + a(K)"],
    ),
    Group::new(
        "several subscripts",
        "One subscript that differs parts two accesses. A vector goes by the loops, whatever the order of the subscripts.",
        &["do i = 1, 4; do j = 1, 4; a(2*j, i) = a(2*j + 1, i) + a(`2*j + 2, i - 1|2*j - 2, i`)"],
    ),
    Group::new(
        "the read comes first",
        "Then the read is the source, and the vector still starts with `<`.",
        &["do i = 1, 5; a(i) = a(i + 1) + a(i + 9)"],
    ),
    Group::new(
        "within one trip",
        "Two statements have a dependence whose vector is all `=`, and no loop carries it. One statement does not.",
        &["do i = 1, 5; a(i) = a(i) + b(i - 1); b(i) = a(i) + b(i + 9)"],
    ),
    Group::new(
        "two writes",
        "They have an output dependence, and the later does not hide the earlier from a read.",
        &["do i = 1, 5; a(i + 2) = K; a(i + 1) = a(i); a(i + 20) = L"],
    ),
    Group::new(
        "what the tests cannot see",
        "Both tests may pass though the accesses never meet. `independent` must not know that, and `directions` must.",
        &["do i = 1, 4; a(i, i) = a(i, i + 1) + a(i - 1, i - 1) + a(i + 9, i)"],
    ),
];
