//! The views of loop nests and their slides. The dots and arrows are checked against brute force.

use std::collections::BTreeSet;

use do10_lang::{Language, Source};
use do10_passes::Pipeline;
use do10_render::space::{Space, Spaces};
use do10_render::views::{self, Settings};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Folder;

const WAVEFRONT: &str = "do i = 2, n\ndo j = 1, n - 1\na(i, j) = a(i - 1, j + 1) + b(i, j)\nend do\nend do";
const MULTIPLY: &str =
    "do i = 1, n\ndo j = 1, n\nc(i, j) = 0\ndo l = 1, n\nc(i, j) = c(i, j) + a(i, l)*b(l, j)\nend do\nend do\nend do";
const MIXED: &str = "do i = 3, n\na(i, 1) = a(i - 2, 1) + b(i + 1, 1)\nt = c(i, 1)\nif (t > 0) b(i, 1) = t\nend do";

type Trip = [i64; 2];
type Arrows = BTreeSet<(Trip, Trip, &'static str)>;

fn routine(loops: &str) -> String {
    format!("subroutine s(n, a, b, c, k)\ndimension a(n, n), b(n, n), c(n, n), k(n)\n{loops}\nend\n")
}

fn do10(loops: &str, words: &str) -> crate::support::Outcome {
    Folder::with("s.f90", routine(loops)).do10(&words.split(' ').collect::<Vec<_>>())
}

fn drawn(loops: &str, passes: &str) -> Spaces {
    let source = Source::new("s.f90", &routine(loops));
    let language = Language::from_path("s.f90").unwrap();
    let mut program = do10_lang::read(&source, language, &Default::default()).unwrap().program;
    if !passes.is_empty() {
        Pipeline::parse(passes).unwrap().run(&mut program);
    }
    let routines: Vec<_> = program.defined().map(|(id, _)| id).collect();
    let mut sheet = views::find("iterations").unwrap().sheets(&program, &routines, &Settings::default()).remove(0);
    sheet.spaces.pop().unwrap_or_else(|| panic!("{loops}\n{passes}: {:?}", sheet.notes))
}

fn order(space: &Space) -> Vec<Trip> {
    space.dots.iter().map(|dot| [dot.at[0], dot.at[1]]).collect()
}

fn arrows(space: &Space) -> Arrows {
    let trips = order(space);
    space.arrows.iter().map(|arrow| (trips[arrow.from], trips[arrow.to], arrow.kind.name())).collect()
}

/// Two loops round `a(…) = a(…) + 1`, with bounds that are numbers.
struct Case {
    /// The first value, the last and the step.
    outer: [i64; 3],
    inner: [i64; 3],
    /// The inner loop's last value is ahead by `i`.
    is_triangular: bool,
    /// For the read and then the write, each subscript's multiples of `i`, `j` and 1.
    subscripts: [[[i64; 3]; 2]; 2],
}

impl Case {
    fn random(rng: &mut fastrand::Rng) -> Case {
        let mut bounds = || rng.choice([[1, 5, 1], [2, 5, 1], [4, 1, -1], [1, 8, 2], [7, 0, -3]]).unwrap();
        let (outer, inner, is_triangular) = (bounds(), bounds(), rng.u8(..4) == 0);
        let mut element = || {
            [[1, 0], [0, 1]].map(|usual| {
                let [i, j] = if rng.u8(..4) > 0 { usual } else { [rng.i64(-1..=1), rng.i64(0..=1)] };
                [i, j, rng.i64(20..=22)]
            })
        };
        let subscripts = [element(), element()];
        Case { outer, inner: if is_triangular { [1, 0, 1] } else { inner }, is_triangular, subscripts }
    }

    fn fortran(&self) -> String {
        let [read, write] =
            self.subscripts.map(|all| all.map(|[i, j, c]| format!("{c} + ({i})*i + ({j})*j")).join(", "));
        let ([a, b, c], [d, e, f]) = (self.outer, self.inner);
        let e = if self.is_triangular { "i".into() } else { e.to_string() };
        format!("do i = {a}, {b}, {c}\ndo j = {d}, {e}, {f}\na({write}) = a({read}) + 1\nend do\nend do")
    }

    fn trips(&self) -> Vec<Trip> {
        let values = |[first, last, step]: [i64; 3]| (0..(last - first + step) / step).map(move |n| first + n * step);
        let inner = |i| if self.is_triangular { [1, i, 1] } else { self.inner };
        values(self.outer).flat_map(|i| values(inner(i)).map(move |j| [i, j])).collect()
    }

    /// By the definition: every two accesses to an element, of which one writes, with no write to it between.
    fn arrows(&self) -> Arrows {
        let mut accesses = Vec::new();
        for trip in self.trips() {
            for (subscripts, writes) in self.subscripts.iter().zip([false, true]) {
                accesses.push((trip, subscripts.map(|[i, j, c]| i * trip[0] + j * trip[1] + c), writes));
            }
        }
        let mut found = Arrows::new();
        for (early, &(from, element, wrote)) in accesses.iter().enumerate() {
            for (late, &(to, other, writes)) in accesses.iter().enumerate().skip(early + 1) {
                let is_killed = accesses[early + 1..late].iter().any(|it| it.1 == element && it.2);
                if element == other && (wrote || writes) && from != to && !is_killed {
                    found.insert((
                        from,
                        to,
                        if !writes {
                            "flow"
                        } else if wrote {
                            "output"
                        } else {
                            "anti"
                        },
                    ));
                }
            }
        }
        found
    }

    /// What a pass sorts the trips by. Each loop's trips are counted from 0.
    fn key(&self, pass: &str, [i, j]: Trip) -> [i64; 4] {
        let (row, column) = ((i - self.outer[0]) / self.outer[2], (j - self.inner[0]) / self.inner[2]);
        let rows = (self.outer[1] - self.outer[0]) / self.outer[2] + 1;
        match pass {
            "interchange" => [column, row, 0, 0],
            "reverse@i" => [-row, column, 0, 0],
            "reverse@j" => [row, -column, 0, 0],
            "tile:2" => [row / 2, column / 2, row, column],
            "jam:3" if row < rows - rows % 3 => [row / 3, column, row, 0],
            _ => [row, column, 0, 0],
        }
    }
}

#[test]
fn dots_and_arrows_are_those_of_brute_force() {
    let (mut rng, mut count) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..150 {
        let case = Case::random(&mut rng);
        let (text, spaces) = (case.fortran(), drawn(&case.fortran(), ""));
        assert_eq!((order(&spaces.sides[0]), arrows(&spaces.sides[0])), (case.trips(), case.arrows()), "{text}");
        count += case.arrows().len();
    }
    assert!(count > 500, "{count}");
}

#[test]
fn a_pass_puts_the_same_dots_and_arrows_in_its_own_order() {
    for pass in ["interchange", "reverse@i", "reverse@j", "tile:2", "jam:3", "skew"] {
        let (mut rng, mut changed) = (fastrand::Rng::with_seed(2), 0);
        for _ in 0..50 {
            let case = Case::random(&mut rng);
            let text = format!("{}\n{pass}", case.fortran());
            let [before, after] = &drawn(&case.fortran(), pass).sides[..] else { continue };
            let shift = if pass == "skew" { case.outer[2].signum() * case.inner[2] } else { 0 };
            let moved = |[i, j]: Trip| [i, j + shift * i];
            let mut trips = case.trips();
            trips.sort_by_key(|&trip| case.key(pass, trip));
            assert_eq!(order(before), case.trips(), "{text}");
            // A wide skew is cut down to its corner.
            if after.dots.len() < trips.len() && pass == "skew" {
                continue;
            }
            assert_eq!(order(after), trips.into_iter().map(moved).collect::<Vec<_>>(), "{text}");
            let expected = case.arrows().into_iter().map(|(from, to, kind)| (moved(from), moved(to), kind));
            assert_eq!(arrows(after), expected.collect(), "{text}");
            changed += 1;
        }
        assert!(changed >= 10, "{pass}: {changed}");
    }
}

#[test]
fn as_text() {
    let shown = [
        do10(WAVEFRONT, "show iterations s.f90 -p skew,tile:2"),
        do10(MULTIPLY, "show iterations s.f90 -p jam@j"),
        do10(MIXED, "show iterations s.f90"),
        do10(WAVEFRONT, "show deps s.f90"),
    ];
    assert_snapshot!(shown.map(|outcome| outcome.ok()).join("\n"));
}

#[test]
fn as_json() {
    let document: Value = serde_json::from_str(&do10(WAVEFRONT, "show iterations s.f90 --format json").ok()).unwrap();
    let fifth = json!({"at": "4", "side": null, "axes": ["i", "j"], "trip": [3, 1], "order": 5, "group": null,
        "flow": [2], "anti": [], "output": []});
    assert_eq!(document["routines"][0]["rows"][4], fifth);
}

#[test]
fn what_is_chosen_or_left_out_is_said() {
    let remarks = |loops: &str, passes| drawn(loops, passes).remarks.to_string();
    assert!(remarks(MULTIPLY, "tile:3").starts_with("With n = 6. This is the slice at l = 1"));
    assert!(remarks(MULTIPLY, "tile").contains("All this lies in one tile"));
    assert!(remarks(MULTIPLY, "nests").contains("a dot is one trip of the new loops"));
    assert!(remarks(&WAVEFRONT.replace(", n", ", 40"), "").contains("Only a corner is shown, 64 of 1521 trips"));
    assert!(
        remarks(&format!("parameter (m = 500)\n{}", WAVEFRONT.replace(", n", ", m")), "").contains("in place of 500")
    );
}

#[test]
fn counters_and_conditions_on_integers_are_run() {
    let loops = "do i = 1, 3\nm = 4 - i\ndo j = 1, 3\nif (j /= 2) a(m, j) = a(m + 1, j)\nend do\nend do";
    let expected = [([1, 1], [2, 1]), ([1, 3], [2, 3]), ([2, 1], [3, 1]), ([2, 3], [3, 3])];
    assert_eq!(arrows(&drawn(loops, "").sides[0]), expected.map(|(from, to)| (from, to, "flow")).into());
}

#[test]
fn what_cannot_be_run_is_refused() {
    let cases = [
        ("do i = 1, n\na(k(i), 1) = 0\nend do", "the subscript `k(i)` on line 4 reads data"),
        ("do i = 1, n\ndo j = 1, k(i)\na(i, j) = 0\nend do\nend do", "the bound `k(i)` on line 4 reads data"),
        ("do i = 1, n\nm = k(i)\na(m, 1) = 0\nend do", "`m` on line 5 cannot be worked out without the data"),
        ("do i = 1, 2000000000\na(1, 1) = 0\nend do", "too many trips"),
        ("do i = 5, 1\na(1, 1) = 0\nend do", "no trips"),
    ];
    for (loops, why) in cases {
        let outcome = do10(loops, "show iterations s.f90 --format svg");
        assert!(outcome.status == 2 && outcome.stderr.contains(why), "{outcome:?}");
    }
}

#[test]
fn every_picture_format_is_written() {
    for view in ["iterations", "deps"] {
        for ending in ["svg", "png", "pdf", "tikz", "dot"] {
            do10(MULTIPLY, &format!("show {view} s.f90 -p tile:3 -o x.{ending}")).ok();
        }
    }
    assert!(do10(MULTIPLY, "show deps s.f90 --format svg").ok().contains("output c (=,=,&lt;)"));
}

#[test]
fn slides_tell_the_nests_as_fortran() {
    let asked =
        ["-p interchange", "-p nests", "-O3", "-p skew,tile:4", "-p jam:16", "-O0 --show deps,iterations --steps"];
    for loops in [WAVEFRONT, MULTIPLY, MIXED] {
        for (words, aspect) in asked.iter().flat_map(|words| [(words, "16:9"), (words, "4:3")]) {
            let folder = Folder::with("s.f90", routine(loops));
            let line = format!("slides s.f90 {words} --aspect {aspect} --check -o d.html");
            let outcome = folder.do10(&line.split(' ').collect::<Vec<_>>());
            let has_tac = folder.read("d.html").contains("Three-address code");
            assert!(outcome.status == 0 && !has_tac || *words == "-O3" && outcome.status < 2, "{line}: {outcome:?}");
        }
    }
}

#[test]
fn an_outline_has_figures_of_nests_however_long_their_3ac() {
    let outline = "# Tiles\n## Trips\n{{#picture show iterations s.f90 -p tile:3}}\n## Steps\n\
                   {{#report opt s.f90 -p tile:4@i}}\n## Graph\n{{#picture show deps s.f90 | part \"line 3\"}}\n";
    let folder = Folder::with("talk.md", outline);
    folder.write("s.f90", routine(&format!("{MULTIPLY}\n{}", "a(1, n) = b(n, 2)\n".repeat(40))));
    for ending in ["html", "pdf", "pptx", "tex"] {
        let outcome = folder.do10(&["slides", "talk.md", "--check", "-o", &format!("talk.{ending}")]);
        assert_eq!((outcome.status, outcome.stderr), (0, format!("Wrote 4 slides to talk.{ending}\n")));
    }
}
