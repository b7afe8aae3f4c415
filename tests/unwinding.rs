//! Random programs make few trips, so here each kind of unrolled loop is run for every length up to twice its factor.

use do10_labs::generate::Sample;
use do10_lang::Language;

use crate::random::judge::{pipeline, read, run};

/// Compiles a program once for each pipeline, and compares it with the interpreter for each value of `n`.
fn agrees(language: Language, text: &str, values: impl Iterator<Item = i64> + Clone) {
    let original = read(language, text).unwrap();
    for passes in ["unwind,unwind:outer,frame", "-O3 --machine"] {
        let mut compiled = original.clone();
        pipeline(passes).unwrap().run(&mut compiled);
        for n in values.clone() {
            let settings = vec![("n".to_owned(), vec![n])];
            let sample = Sample { language, text: text.into(), input: String::new(), settings };
            assert_eq!(run(&sample, &compiled), Ok(run(&sample, &original).unwrap()), "{passes}, n = {n}\n{text}");
        }
    }
}

#[test]
fn each_test_and_stride_makes_the_right_number_of_trips() {
    for stride in [1, 3, 4, 320, -1, -6, -256] {
        let (short, up_to) = if stride > 0 { ("<", ">") } else { (">", "<") };
        let tests = [format!("i {short} m"), format!("i {short}= m"), format!("m {up_to} i"), "i != m".into()];
        for test in tests {
            // Only a test for order may have a bound that the counter misses, or starts beyond.
            let (bound, least) = if test == "i != m" { ("m = t1", 1) } else { ("m = t1 + n", -2) };
            let text = format!(
                "results s, i\nt1 = n * {stride}; {bound}; i = 0; s = 0\nL: s = s + i; i = i + {stride}\nif {test} goto L"
            );
            agrees(Language::Tac, &text, least..70);
        }
    }
}

#[test]
fn a_counter_that_wraps_on_its_first_step_still_stops() {
    let text = "@main(n: int) {
          i: int = const 9223372036854775807; one: int = const 1; trips: int = const 0;
          low: int = const -9223372036854775807; bound: int = add low n;
        .top:
          trips: int = add trips one; i: int = add i one; more: bool = lt i bound; br more .top .end;
        .end:
          print trips;
        }";
    agrees(Language::Bril, text, 0..70);
}

#[test]
fn values_that_are_put_off_reach_every_way_out() {
    let bodies = [
        // Copies that form a cycle.
        "do i = 1, n\nm = j; j = k; k = l; l = m\nend do",
        "do i = 1, 70\nm = j; j = k + 1; k = m\nif (a(i) == n) exit\nend do",
        "do while (a(j) < n)\nj = j + 1; m = k; k = l; l = m\nend do",
        // A store changes what an earlier copy loaded, always or only sometimes.
        "do i = 2, n\na(i) = a(i - 1) - a(i + 1) + a(i + 2)\nend do",
        "do i = 2, n\nif (mod(i, 3) == 0) a(i + 1) = k\nk = a(i + 1) - a(i - 1)\nend do",
        "do i = 2, n\nk = a(i + 1) - a(i - 1); a(mod(i*7, 64) + 1) = k\nend do",
        "do i = 2, n\nif (a(i) == 0) cycle\ndo j = 2*i, n, i\na(j) = 0\nend do\nend do",
    ];
    for body in bodies {
        let text = format!(
            "integer a(80)\ndo i = 1, 80\na(i) = i\nend do\nj = 1; k = 2; l = 3; m = 4\n{body}\nprint *, i, j, k, l, m, a"
        );
        agrees(Language::FreeForm, &text, 0..70);
    }
}
