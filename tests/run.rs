//! The interpreter, and `do10 run`.

mod formats;

use do10_ir::run::{Machine, Watch};
use do10_labs::generate::{Kind, generate};
use do10_lang::{Options, Source};
use insta::assert_snapshot;

use crate::support::{Folder, Outcome};

const SUMSQ: &str = "integer sum, a(n)\nsum = 0\ndo 10 i = 1, n\n10 sum = sum + a(i)*a(i)\n";

/// `flags` are parted by blanks.
fn run_with_input(ending: &str, text: &str, flags: &str, input: &str) -> Outcome {
    let name = format!("p.{ending}");
    let args: Vec<_> = ["run", &name].into_iter().chain(flags.split_whitespace()).collect();
    Folder::with(&name, text).do10_with_input(&args, input)
}

fn run(ending: &str, text: &str, flags: &str) -> Outcome {
    run_with_input(ending, text, flags, "")
}

#[track_caller]
fn assert_fails(outcome: Outcome, status: i32, message: &str) {
    assert!(outcome.status == status && outcome.stderr.contains(message), "expected `{message}`: {outcome:?}");
}

#[test]
fn a_fragment_gives_its_results_and_its_count() {
    let outcome = run("f90", SUMSQ, "--set N=3 --set a=1,2,3 --set a(3)=4 --count");
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("sum = 21\n", "executed: 39\n"));
    assert_eq!(run("f90", SUMSQ, "").stderr, "note: the inputs a, n are zero, since no --set gives them\n");
}

#[test]
fn only_the_elements_that_changed_are_results() {
    let declared = "real b(0:1,3)\nb(0,1) = 1\nb(1,1) = 0\nb(1,3) = 0.5\nc(1000000000) = 2\nc(2) = 3";
    assert_eq!(
        run("f90", declared, "--set b=1,2").ok(),
        "b(1,1) = 0.0\nb(1,3) = 0.5\nc(2) = 3.0\nc(1000000000) = 2.0\n"
    );
    let cells = "a[-1] = 1; a[9223372036854775807] = 2; a[1] = a[0]; a[2] = 7";
    assert_eq!(run("tac", cells, "--set a=4,5,7").ok(), "a[-1] = 1\na[1] = 4\na[9223372036854775807] = 2\n");
}

#[test]
fn an_endless_array_keeps_its_elements_as_it_grows() {
    let text = "do i = 5000, 1, -1\nm(3*i) = i\nend do\nk = 0\ndo i = 1, 15000\nk = k + m(i)\nend do";
    assert_eq!(run("f90", text, "--live k").ok(), "k = 12502500\n");
}

#[test]
fn bad_settings_are_refused() {
    for (flags, message) in [
        ("--set m=1", "there is no input `m`"),
        ("--set n", "expected NAME=VALUE"),
        ("--set n=1.5", "`1.5` is not an integer"),
        ("--set n=3000000000", "overflows INTEGER"),
        ("--set n(1)=1", "not an array"),
        ("--set a(1,1)=1", "written as in a(1)"),
        ("--set n=2 --set a=1,2,3", "no place in a(1:2)"),
        ("-- 1", "takes no arguments"),
    ] {
        assert_fails(run("f90", SUMSQ, flags), 2, message);
    }
}

#[test]
fn an_error_shows_its_statement_and_the_calls_that_led_there() {
    let text =
        "integer a(2,3)\ncall fill(a, 7)\nend\nsubroutine fill(v, n)\ninteger v(*)\ndo i = 1, n\nv(i) = i\nend do\nend";
    let outcome = run("f90", text, "--count");
    assert_eq!(outcome.status, 1);
    assert_snapshot!(outcome.stderr);
}

#[test]
fn no_offset_reaches_another_object() {
    let start = "integer a(4), b(4)\nt1 = addr(a) + k\n";
    for k in [16, -4, 1 << 32, -(1 << 32), 1 << 54, i64::MIN] {
        let text = format!("integer*8 k\n{start}*t1 = 1");
        assert_fails(run("tac", &text, &format!("--set k={k}")), 1, "outside the bounds of a(1:4)");
    }
    let there_and_back = format!("integer*8 k\n{start}t1 = t1 + k; t2 = -2 * k; t2 = t2 + 4; t1[t2] = 1");
    assert_eq!(run("tac", &there_and_back, "--set k=6000000000000000000").ok(), "a(2) = 1\n");
    assert_fails(run("tac", "real*8 a(4)\na[4] = 1d0", ""), 1, "each element takes 8");
    assert_fails(run("f90", "common a(2), b(2)\nk = 3\na(k) = 1\nend", ""), 1, "a(3) is outside");
}

#[test]
fn equivalence_shares_bytes() {
    let text = "integer m(2)\nreal*8 d\nequivalence (m, d), (x, k)\nd = -2\nx = 1\nprint '(3i12)', m, k\nend";
    assert_eq!(run("f90", text, "").ok(), "           0 -1073741824  1065353216\n");
}

#[test]
fn freed_memory_stays_out_of_reach() {
    let bril = |body: &str| {
        let text = format!("@main {{\n n: int = const 1;\n p: ptr<int> = alloc n;\n {body}\n}}");
        run("bril", &text, "")
    };
    assert_fails(bril("free p; q: ptr<int> = alloc n; store p n;"), 1, "freed");
    assert_fails(bril("free p; free p;"), 1, "freed");
    assert_fails(bril("q: ptr<int> = ptradd p n; free q;"), 1, "the very address");
    assert_fails(bril("q: ptr<int> = ptradd p n; store q n;"), 1, "offset 1 is out of bounds");
    // As many allocations as a slot has generations.
    let churn = "free p; i: int = const 1023;\n.l: q: ptr<int> = alloc n; free q; i: int = sub i n; c: bool = ge i n;\n\
                 br c .l .e;\n.e: q: ptr<int> = alloc n; store p n;";
    assert_fails(bril(churn), 1, "freed");
}

#[test]
fn an_integer_overflows_wherever_it_is_put() {
    let callee = "end\nsubroutine s(k)\nend\nfunction next(k)\nnext = k + 1\nend";
    for (statement, holder) in [
        ("m = k + 1", "`m` cannot hold 2147483648"),
        ("n(1) = k + 1", "an element"),
        ("call s(k + 1)", "an argument"),
        ("print *, k + 1", "an output item"),
        ("print *, next(k)", "`next`"),
    ] {
        assert_fails(run("f90", &format!("dimension n(1)\nk = 2147483647\n{statement}\n{callee}"), ""), 1, holder);
    }
    assert_eq!(run("tac", "t1 = k * k; m = t1 / k", "--set k=2147483647").ok(), "m = 2147483647\n");
}

#[test]
fn phis_read_before_they_write() {
    let swap =
        "results x, y\n1. i = 0\n2. x = phi(B1: 1, B2: y)\n3. y = phi(B1: 2, B2: x)\n4. i = i + 1\n5. if i < n goto 2";
    let outcome = run("tac", swap, "--set n=2 --count");
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("x = 2\ny = 1\n", "executed: 9\n"));
}

#[test]
fn the_limit_on_steps_is_exact() {
    let text = "results (none)\nL: i = i + 1; print i; if i < 3 goto L";
    assert_eq!(run("tac", text, "--max-steps 9").status, 0);
    for (limit, lines) in [(8, 3), (7, 2), (1, 0), (0, 0)] {
        let outcome = run("tac", text, &format!("--max-steps {limit} --count"));
        assert_eq!(outcome.stdout.lines().count(), lines);
        assert_fails(outcome, 1, &format!("executed: {limit}\n"));
    }
    assert_fails(run("tac", "L: goto L", "--max-steps 1000"), 1, "limit of 1000 steps");

    let tested_first = "results (none)\nL: if i >= 3 goto E; i = i + 1; print i; goto L\nE: print 0";
    for limit in 0..=14 {
        let outcome = run("tac", tested_first, &format!("--max-steps {limit} --count"));
        assert_eq!(outcome.stdout.lines().count(), [3, 7, 11, 14].iter().filter(|&&step| step <= limit).count());
        assert!(outcome.stderr.contains(&format!("executed: {limit}\n")), "{outcome:?}");
        assert_eq!(outcome.status, i32::from(limit < 14));
    }
}

#[test]
fn limits_and_what_cannot_run_are_errors() {
    assert_fails(run("f90", "call s\nend\nrecursive subroutine s\ncall s\nend", ""), 1, "nested 1000000 deep");
    assert_fails(run("f90", SUMSQ, "--set n=2000000000"), 1, "no room for the 7630 MB of `a`");
    assert_fails(run("tac", "L: if ? goto L", ""), 1, "leaves its condition open");
    assert_fails(run("f90", "call absent\nend", ""), 1, "`absent` cannot be called");
    assert_fails(run("f90", "print '(i3)', 1.5\nend", ""), 1, "I descriptor cannot write 1.5");
}

#[test]
fn input_is_list_directed() {
    let text = "logical p\nreal*8 d\nread *, i, j, k\nread *\nread *, x, d, p\nprint '(3i3, 2f7.1, l2)', i, j, k, x, d, p\nend";
    let read = |input| run_with_input("f90", text, "", input);
    for input in
        ["1 ,\n2*+7 dropped\nskipped\n1.5+1,.2d2 .TRUE.", "\u{feff}1\t7,7\r\n\r\n15, 20, t\r\n", "1 7 7\r\r15 20 t\r"]
    {
        assert_eq!(read(input).ok(), "  1  7  7   15.0   20.0 T\n");
    }
    assert_eq!(read("1,,2\n\n2*,t").ok(), "  1  0  2    0.0    0.0 T\n");
    for (input, message) in [("1.0", "not an integer"), ("1 2", "end of input")] {
        assert_fails(read(input), 1, message);
    }
}

#[test]
fn bril_prints_and_counts_in_its_own_way() {
    let text =
        "@main(x: float, b: bool) {\n y: float = fdiv x x;\n z: float = fmul x x;\n jmp .n;\n.n:\n print x y z b;\n}";
    let outcome = run("bril", text, "--count -- -1e6 true");
    assert_eq!(outcome.stdout, "-1000000.00000000000000000 1.00000000000000000 1.00000000000000000e+12 true\n");
    assert_eq!(outcome.stderr, "executed: 4\n");
    assert_eq!(run("bril", text, "-- -0 false").ok(), "-0.00000000000000000 NaN 0.00000000000000000 false\n");
    assert_fails(run("bril", text, "-- 1"), 2, "takes x, b");
}

#[test]
fn a_bril_name_may_hold_one_address_after_another() {
    let text = "@main {\n one: int = const 1;\n two: int = const 2;\n p: ptr<int> = alloc two;\n store p two;\n\
                q: ptr<int> = ptradd p one; store q one;\n q: ptr<int> = ptradd p one; a: int = load q;\n\
                q: ptr<int> = ptradd p one; p: ptr<int> = id p; b: int = load q; c: int = load q;\n\
                q: ptr<int> = id p; d: int = load q;\n print a b c d; free p;\n}";
    let outcome = run("bril", text, "--count");
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("1 1 1 2\n", "executed: 16\n"));
}

#[test]
fn one_subprogram_can_be_called() {
    let text = "function dot(n, x, y)\nreal x(n), y(1)\ndot = 0\ndo i = 1, n\ndot = dot + x(i)*y(i)\nend do\nend";
    assert_eq!(run("f90", text, "--routine dot --set n=2 --set x=1,2 --set y=3,4 -O1").ok(), "dot = 11.0\nn = 2\n");
    assert_fails(run("f90", text, ""), 2, "--routine dot");
}

#[test]
fn a_routine_may_have_more_variables_than_the_fast_frame_holds() {
    let chain: String = (1..=70_000).map(|n| format!("t{n} = t{} + k\n", n - 1)).collect();
    assert_eq!(run("tac", &format!("t0 = 0\n{chain}x = t70000"), "--set k=2").ok(), "x = 140000\n");
}

/// A watched run takes none of the short cuts, so it is a second opinion on them.
#[test]
fn short_cuts_change_nothing() {
    for seed in 0..60 {
        let sample = generate([Kind::Fortran, Kind::Fragment, Kind::Bril][seed as usize % 3], seed);
        let program =
            do10_lang::read(&Source::new("p", &sample.text), sample.language, &Options::default()).unwrap().program;
        let given = sample.given(&program[program.entry().unwrap()]);
        let [plain, watched] = [Watch::Nothing, Watch::Effects].map(|watch| {
            let (mut machine, mut printed) = (Machine::watching(&program, watch).unwrap(), Vec::new());
            let outcomes = [(); 2].map(|()| machine.run(&given, &mut sample.input.as_bytes(), &mut printed));
            assert_eq!(outcomes[0], outcomes[1], "seed {seed}: a second run differs");
            (outcomes, printed)
        });
        assert_eq!(plain, watched, "seed {seed}");
    }
}
