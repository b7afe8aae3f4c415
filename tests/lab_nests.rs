//! The labs on loop nests: how dependences are read, and what a rewritten kernel can and cannot get away with.

use do10_labs::lab::{Conventions, Difficulty, Lab, Misconception, Problem};
use do10_lang::{Language, Source};
use itertools::{Itertools, iproduct};

use crate::support::marking::{answered, key, said, share};

fn about(lab: u8, fortran: &str) -> Problem {
    let source = Source::new("own.f90", &fortran.replace("; ", "\n"));
    Problem::from_program(Lab::numbered(lab).unwrap(), &source, Language::FreeForm, Conventions::default()).unwrap()
}

fn only(mut problem: Problem, id: &str) -> Problem {
    problem.questions.retain(|question| question.id == id);
    problem
}

#[track_caller]
fn all_right(problem: &Problem, id: &str, answers: &[&str]) {
    let problem = only(problem.clone(), id);
    let marks = answers.iter().map(|answer| (answer, answered(&problem, id, answer)));
    let mut wrong =
        marks.filter(|(_, marked)| !marked.is_perfect()).map(|(answer, marked)| format!("{answer}\n{}", said(&marked)));
    assert_eq!(wrong.join("\n"), "");
}

/// Each answer, with the share that it earns and some of what it is told.
#[track_caller]
fn all_told(problem: &Problem, id: &str, answers: &[(&str, f64, &str)]) {
    let (problem, mut wrong) = (only(problem.clone(), id), String::new());
    for &(answer, share, words) in answers {
        let marked = answered(&problem, id, answer);
        if !said(&marked).contains(words) || (marked.score - share * marked.max_score).abs() > 0.011 {
            wrong += &format!("{answer}\nearns {}: {}\n", marked.score, said(&marked));
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

/// S1 -> S2 flow (<, =) on `a`, and S1 -> S2 anti (<, >) on `b`. The statements are on lines 4 and 5.
const NEST: &str = "real a(20, 20), b(20, 20); do j = 3, 9; do i = 3, 9; a(i, j) = b(i - 1, j + 1); \
                    b(i, j) = a(i, j - 2) + b(i, j); end do; end do";

#[test]
fn a_dependence_may_be_written_in_many_ways() {
    let answers = [
        "S1 -> S2 flow (<, =); S1 -> S2 anti (<, >)",
        "s1->s2 true <=; s1->s2 anti <>",
        "S1 → S2: RAW (2,0); S1 → S2: WAR (1,-1)",
        "S1 => S2 flow [< =]; S1 => S2 anti [1, -1]",
        "(S1, S2, flow, (+, 0)); (S1, S2, anti, (+, -))",
        "flow S1 -> S2 (<,=), anti S1 -> S2 (<,>)",
        "S1 -> S2 flow (<,=), anti (<,>)",
        "S1 δ(<,=) S2; S1 δ^-1 (<,>) S2",
        "$S_1 \\delta^f_{(<,=)} S_2$; $S_1 \\delta^a_{(<,>)} S_2$",
        "1 -> 2 flow (<,=); 1 -> 2 anti <1,-1>",
        "4 -> 5 flow (<,=); line 4 to line 5, anti-dependence, (<,>)",
        "1. S1 -> S2 flow - <=; 2. S1 -> S2 anti, direction = <>",
        "Flow dependences:; - S1 -> S2 (<,=); Anti:; - S1 -> S2 (<,>); Output: none",
        "| source | sink | kind | vector |; |--|--|--|--|; | S1 | S2 | flow | <, = |; | S1 | S2 | anti | <, > |",
        "S1 a(i, j) -> S2 a(i, j-2) is a true dependence, distance (2, 0), direction (<, =), carried by j; \
         S2 depends on S1, write after read, (<, >), because S1 reads b(2, 4) first",
        "S1 -> S2 flow (<, =); S1 -> S2 anti (<, >); S2 -> S2 anti (=, =); S1 -> S2 input (<, >)",
    ];
    all_right(&about(20, NEST), "dependences", &answers);
}

#[test]
fn a_star_stands_for_each_direction_that_could_be_there() {
    let problem = about(20, "real a(9); do j = 1, 9; do i = 1, 9; a(1) = 0.0; end do; end do");
    all_right(
        &problem,
        "dependences",
        &["S1 -> S1 output (*, *)", "S1 -> S1 WAW (<, *), (=, <)", "S1 -> S1 output (<=, *)"],
    );
    all_told(&problem, "dependences", &[("S1 -> S1 output (<, *)", 0.75, "One on `a` is missing")]);
}

#[test]
fn a_wrong_dependence_is_told_why() {
    let with = |second: &str| format!("S1 -> S2 flow (<, =); {second}");
    let answers = [
        (&with("S2 -> S1 flow (>, <)")[..], 0.5, "The write is always taken for the source"),
        (&with("S1 -> S2 anti (<, <)"), 0.5, "no two trips with those directions make `b(i - 1, j + 1)` and then"),
        (&with("S1 -> S2 output (<, >)"), 0.5, "S1 assigns no array that S2 assigns"),
        (&with("S1 -> S2 anti (<, *)"), 0.0, "is not a dependence"),
        (&with("S1 -> S2 (<, >)"), 0.5, "does not say `flow`"),
        (&with("S1 -> S9 anti (<, >)"), 0.5, "the last is S2"),
        (&with("S0 -> S99999999999999999999 anti (<, >)"), 0.5, "is not counted"),
        (&with("S1 -> S2 anti (<, >, =)"), 0.5, "each of the 2 loops"),
        ("S1 -> S2 flow (=, <); S1 -> S2 anti (>, <)", 0.0, "in the order of the subscripts"),
        ("none", 0.0, "is missing: S1 assigns `a("),
    ];
    all_told(&about(20, NEST), "dependences", &answers);
}

#[test]
fn listing_everything_earns_nothing() {
    for (difficulty, seed) in iproduct!(Difficulty::ALL, 1..=2) {
        let problem = Problem::generate_at(difficulty, Lab::numbered(20).unwrap(), seed, Conventions::default());
        let stars = if difficulty.is_first() { "(*, *)" } else { "(*, *, *)" };
        let every = iproduct!(1..=3, 1..=3, ["flow", "anti"])
            .map(|(from, to, kind)| format!("S{from} -> S{to} {kind} {stars}"));
        assert_eq!(share(&problem, "dependences", &every.format("; ").to_string()), 0.0);
        let hedged = key(&problem, "dependences")
            .lines()
            .map(|line| format!("{} {stars}", line.split('(').next().unwrap()))
            .join("; ");
        assert_eq!(share(&problem, "dependences", &hedged), 0.0, "{hedged}");
        assert!(share(&problem, "parallel", "parallel = {i, j, k}") == 0.0, "{}", key(&problem, "parallel"));
    }
}

#[test]
fn tables_of_vectors_and_loops_are_read_generously() {
    let problem = about(20, NEST);
    let wrong_way = [("distance[a] = (0, 2); distance[b] = (-1, 1)", 0.0, "in the order of the subscripts")];
    all_right(
        &problem,
        "distances",
        &[
            "a: 2, 0; b: 1, -1",
            "dist(a) = [+2 0]; dist(b) = [1 −1]",
            "distance[a] = <2,0>; distance[b] = <1,-1>",
            "a = (5,3) - (3,3) = (2,0); b = (1,-1)",
        ],
    );
    all_told(&problem, "distances", &wrong_way);
    all_right(&problem, "carried", &["j: a, b; i: none", "carries[J] = {b a}; carries[I] = {}"]);
    all_right(&problem, "parallel", &["i", "parallel = the i loop", "parallel: only i"]);
}

const PAIRS: &str = "real b(99), c(99); do i = 1, 9; b(2*i) = b(4*i + 1); c(3*i) = c(i + 7); end do";

#[test]
fn any_witness_is_right() {
    let problem = about(20, PAIRS);
    let answers = [
        "array = c; write: i = 3; read: i = 2",
        "array = c; write: i = 5; read: i = 8",
        "c: i = 4, i' = 5",
        "c: i = 5, i' = 4",
        "read at i=8, written at i=5",
        "c(12) is assigned when i = 4 and read when i = 5",
        "S2, i_w = 4, i_r = 5, element 12",
        "c 3 2",
        "c: write i = 4 (3*4 = 12), read i = 5 (5 + 7 = 12)",
        "array = c; write: 4; read: 5, since 3*4 = 5 + 7",
    ];
    all_right(&problem, "witness", &answers);
    let answers = [
        ("array = c; write: i = 2; read: i = 3", 0.0, "`i = 2` assigns `c(6)`, but `i = 3` reads `c(10)`"),
        ("array = c; write: i = 6; read: i = 11", 0.0, "No trip has `i = 11`"),
        ("array = b; write: i = 3; read: i = 2", 0.0, "assigns `b(6)`"),
        ("c: i = 1, 2, 3, 4, 5", 0.0, "does not give two trips"),
        ("c: 99999999999999999999999 2", 0.0, "No trip has"),
    ];
    all_told(&problem, "witness", &answers);
    all_right(&problem, "verdicts", &["b: the GCD test; c: none", "verdict[b] = GCD only; verdict[c] = Neither test"]);
}

/// T1 interchanges, T2 and T3 reverse, T4 distributes and T5 tiles.
#[test]
fn any_dependence_that_forbids_a_transformation_is_right() {
    let problem = about(21, NEST);
    all_right(&problem, "legal", &["legal = {T3, T4}", "t4 t3", "legal: 3, 4"]);
    all_told(&problem, "legal", &[("T1 T2 T3 T4 T5", 0.0, "should not have `T1`")]);
    let answers = [
        "T1: S1 -> S2 (<, >); T2: S1 -> S2 (<, =); T5: S1 -> S2 anti (<, >)",
        "T1, T2, T5: S1 -> S2 WAR (1, -1)",
        "1. S1 -> S2 <>; 2. S1 -> S2 <=; 3. legal; 5. S1 -> S2 <>",
        "T1: S1 -> S2 (<,>) -> (>,<); T2 (reverse j): S1 -> S2 (<,=) becomes (>,=); T3: none; T5:; S1 -> S2 (<,>)",
    ];
    all_right(&problem, "forbids", &answers);
    let answers = [
        ("T1, T2, T5: S1 -> S2 (<, =)", 1.0 / 3.0, "the source would still come first"),
        ("T1, T2: S1 -> S2 (<, >)", 2.0 / 3.0, "T5 needs a dependence"),
        ("T1, T2, T5: S1 -> S2 flow (<, >)", 0.0, "there is no flow dependence"),
        ("T1, T2, T5: S1 -> S2 (*, *)", 0.0, "there is no dependence"),
        ("T1, T2, T3, T4, T5: S1 -> S2 (<, >)", 0.0, "That does not forbid T3"),
    ];
    all_told(&problem, "forbids", &answers);
}

/// The key of `legal` is checked by making each interchange and reversal regardless, and running the result.
#[test]
fn what_is_called_legal_is_just_what_keeps_the_results() {
    for seed in 1..=3 {
        let problem = only(
            Problem::generate_at(Difficulty::Exam, Lab::numbered(21).unwrap(), seed, Conventions::default()),
            "legal",
        );
        let printed = problem.printed().remove(0);
        let lines = printed.program.lines().map(String::from).collect_vec();
        let mut changed = Vec::new();
        for (outer, inner) in (1..=3).tuple_combinations() {
            changed.push(lines.clone());
            changed.last_mut().unwrap().swap(outer, inner);
        }
        for depth in 1..=3 {
            let (head, first, last) = lines[depth].split(['=', ',']).collect_tuple().unwrap();
            changed.push(lines.clone());
            changed.last_mut().unwrap()[depth] = format!("{head}={last},{first}, -1");
        }
        for (lines, number) in changed.iter().zip(1..) {
            assert_eq!(
                results(&lines.join("\n")) == results(&printed.program),
                printed.key.contains(&format!("T{number}")),
                "T{number}\n{}",
                printed.program
            );
        }
    }
}

/// What a nest of three arrays leaves, when each element starts with a value of its own.
fn results(fortran: &str) -> Vec<String> {
    use do10_ir::run::{Datum, Machine, Selector};
    let program = do10_lang::read(&Source::new("", fortran), Language::FreeForm, &Default::default()).unwrap().program;
    let routine = &program[program.entry().unwrap()];
    let element = |(&var, nth): (_, u32)| Datum {
        var,
        place: Selector::Nth(nth),
        value: do10_ir::Value::Real(0.5 + (nth * 7919 % 1009) as f32 / 1009.0),
    };
    let given = iproduct!(&routine.inputs, 0..8000).map(element).collect_vec();
    let outcome = Machine::new(&program).unwrap().run(&given, &mut std::io::empty(), &mut std::io::sink());
    outcome.end.unwrap().lines(routine).collect()
}

const FIRST: &str = "a(i, j) = 0.5*a(i - 1, j + 1) + b(i, j)";
const SECOND: &str = "c(i, j) = a(i, j) + b(i, j) + x(i)";

fn as_written() -> String {
    [FIRST, SECOND].map(|body| format!("do i = 2, n; do j = 1, n - 1; {body}; end do; end do")).join("; ")
}

fn kernel() -> Problem {
    about(21, &format!("real a(n, n), b(n, n), c(n, n), x(n), unused(n); {}", as_written()))
}

/// Fused, with `j` reversed and outermost.
fn by_columns(rows: &str, body: &str) -> String {
    format!("do j = n - 1, 1, -1; do i = {rows}; {body}; end do; end do")
}

fn both() -> String {
    format!("{FIRST}; {SECOND}")
}

fn tuned() -> String {
    by_columns("2, n", &both())
}

fn tiled(size: &str) -> String {
    format!(
        "do jj = n - 1, 1, -{size}; do ii = 2, n, {size}; do j = jj, max(jj - {size} + 1, 1), -1; do i = ii, min(ii + {size} - 1, n); {}{}",
        both(),
        "; end do".repeat(4)
    )
}

#[test]
fn a_kernel_may_be_rewritten_by_any_route() {
    let (tuned, both) = (tuned(), both());
    let answers = [
        tuned.clone(),
        format!("implicit none; integer n, i, j; real x(n), c(1:n, n); real, dimension(n, n) :: b, a; {tuned}; end"),
        format!("integer, parameter :: bs = 24; {}", tiled("bs")),
        format!("integer :: bs = 24; {}", tiled("bs")),
        format!("if (n == 48) then; {tuned}; else; {}; end if", as_written()),
        format!("do 10 j = n - 1, 1, -1; do 10 i = 2, n; {both}; 10 continue"),
        format!("do j = n - 1, 1, -1; do it = 0, (n + 14)/16 - 1; do i = 2 + 16*it, min(17 + 16*it, n); {both}; end do; end do; end do"),
        format!("do j = n - 1, 1, -1; do ii = 2, n, 64; last = ii + 63; if (last > n) last = n; do i = ii, last; {both}; end do; end do; end do"),
        format!(
            "real t(8); do j = n - 1, 1, -1; do ii = 2, n, 8; do i = ii, min(ii + 7, n); t(i - ii + 1) = a(i - 1, j + 1)/2 + b(i, j); \
             end do; do i = ii, min(ii + 7, n); a(i, j) = t(i - ii + 1); {SECOND}; end do; end do; end do"
        ),
        by_columns("2, n", &format!("if (i > 1 .and. j < n) then; {both}; end if")),
        by_columns("2, n", "t1 = b(i, j) + 0.5*a(i - 1, j + 1); a(i, j) = t1; c(i, j) = x(i) + (t1 + b(i, j))"),
        "do j = n - 1, 1, -1; a(2:n, j) = 0.5*a(1:n - 1, j + 1) + b(2:n, j); c(2:n, j) = a(2:n, j) + b(2:n, j) + x(2:n); end do".into(),
    ];
    all_right(&kernel(), "rewrite", &answers.each_ref().map(String::as_str));
}

#[test]
fn a_kernel_that_is_right_but_misses_more_earns_a_part() {
    let (problem, unfused) =
        (only(kernel(), "rewrite"), [FIRST, SECOND].map(|body| by_columns("2, n", body)).join("; "));
    let marked = answered(&problem, "rewrite", &unfused);
    assert!(2.5 < marked.score && marked.score < 4.75 && said(&marked).contains("`a` has"), "{marked:?}");
    assert_eq!(share(&problem, "rewrite", &as_written()), 0.0);

    let marked = answered(&problem, "rewrite", &tuned().replace("n - 1, 1, -1", "1, n - 1"));
    assert!(marked.score == 0.0 && marked.feedback[0].misconception == Some(Misconception::InterchangedAnyway));
}

#[test]
fn a_kernel_that_is_right_only_at_some_sizes_earns_nothing() {
    let rows = |rows: &str| by_columns(rows, &both());
    let with_temporary =
        |length: u32| format!("real t1({length}); {}", by_columns("2, n", &format!("t1(i) = x(i); {}", both())));
    let answers = [
        (&tuned().replace("n - 1", "47").replace("2, n", "2, 48")[..], 0.0, "With `n = 0`"),
        (&format!("if (n /= 48) then; {}; end if", tuned()), 0.0, "With `n = 48`"),
        (&rows("2, n*min(1, abs(n - 48))"), 0.0, "With `n = 48`"),
        (&rows("2, min(n, 48)"), 0.0, "With `n = 49`"),
        (&with_temporary(60), 0.0, "With `n = 61`"),
        (&with_temporary(1000), 0.0, "`t1` has a fixed size"),
        (&rows("2, min(n, 1000)"), 0.0, "too large to test"),
        (&rows("2, n - n/18/18"), 0.0, "too large to test"),
        (&rows("2, n - int(n*0.001)"), 0.0, "too large to test"),
    ];
    all_told(&kernel(), "rewrite", &answers);
}

#[test]
fn a_kernel_that_hides_its_data_or_changes_it_earns_nothing() {
    let (tuned, second) = (tuned(), |second: &str| by_columns("2, n", &format!("{FIRST}; {second}")));
    let scalars = (1..=70).map(|nth| format!("t{nth} = 1.0")).join("; ");
    let answers = [
        (&format!("real c(n, 1); {tuned}")[..], 0.0, "`c` must keep"),
        (&format!("real a(n + 1, n); {tuned}"), 0.0, "`a` must keep"),
        (&format!("double precision a(n, n); {tuned}"), 0.0, "`a` must keep"),
        (&format!("common /z/ a(48, 48); {tuned}"), 0.0, "`a` must keep"),
        (&format!("real x(48), u; equivalence (x(2), u); {tuned}"), 0.0, "`x` must keep"),
        (&format!("{scalars}; {tuned}"), 0.0, "You add 70 scalars"),
        (&format!("call s(a, c); {tuned}"), 0.0, "no routines"),
        (&format!("real, allocatable :: t(:); {tuned}"), 0.0, "declare it as"),
        (&by_columns("2, n", FIRST), 0.0, "never names it"),
        (&second("c(i, j) = a(i, j) + (b(i, j) + x(i))"), 0.0, "Reals round differently"),
        (&second("b(i, j) = a(i, j) + b(i, j); c(i, j) = b(i, j) + x(i)"), 0.0, "`b(2,1)` ends up unchanged"),
        (&second(&format!("{SECOND} + z")), 0.0, "before you assign anything"),
        (&second(&format!("if (b(i, j) /= 0.0) {SECOND}")), 0.0, "ends up"),
        (&second(&format!("if (b(i, j) < 100.0) {SECOND}")), 0.0, "ends up"),
        (&format!("{tuned}; do; end do"), 0.0, "runs on"),
    ];
    all_told(&kernel(), "rewrite", &answers);
}

#[test]
fn the_target_is_counted_as_do10_run_counts() {
    let printed = only(kernel(), "rewrite").printed().remove(0);
    let folder = crate::support::Folder::with("kernel.f90", &printed.program);
    let counted = folder.do10(&["run", "kernel.f90", "--set", "n=48", "--cache", "1k,32,32"]).stderr;
    let misses = counted.lines().find(|line| line.starts_with("total")).unwrap().split_whitespace().nth(2).unwrap();
    assert!(printed.prompt.contains(&format!("from {misses} to")), "{counted}\n{}", printed.prompt);
}
