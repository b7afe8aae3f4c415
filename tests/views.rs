//! `show`: every view, in every format.

use do10_render::views::{Input, VIEWS};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Folder, installed};

const SUMSQ: &str = include_str!("../book/examples/sumsq.f90");
const SAXPY: &str = include_str!("../book/examples/saxpy.f90");
const APPEL: &str = include_str!("../book/examples/appel.tac");

/// `flow` needs an analysis, and most other views pass over it.
const OWN: &str = "--analysis=parity";

/// Two back edges to B2, one from a block that only a constant test guards.
const TWO_WAYS_ROUND: &str = "\
results s
1. k = 1
2. s = 0
3. s = s + k
4. if k == 1 goto 7
5. k = 2
6. goto 3
7. if s < n goto 3
";

const COUNTING: &str = "results i\ni = 0\nL: if i >= 100 goto M\ni = i + 1\ngoto L\nM: print i\n";

const POINTER: &str = "\
results y
1. p = &u
2. if c > 0 goto 4
3. p = &v
4. v = 2
5. *p = 3
6. *p = 4
7. x = *p
8. y = *p
9. y = x + y
";

const AWKWARD: &str = "print *, '</td><b> \\N \\input{x} 50% & $_#^~ \"| ``` --- é 中 \u{1b}[2J'\nend\n";

fn show(text: &str, ending: &str, words: &str) -> String {
    let file = format!("p.{ending}");
    let args: Vec<&str> = ["show"].into_iter().chain(words.split(' ')).chain([file.as_str()]).collect();
    Folder::with(&file, text).do10(&args).ok()
}

fn column(text: &str, words: &str, key: &str) -> Value {
    let document: Value = serde_json::from_str(&show(text, "tac", &format!("{words} --format json"))).unwrap();
    document["routines"][0]["rows"].as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn the_classic_loop() {
    let views = ["tac", "leaders", "cfg", "dag --block B3", "reach", "live", "avail", "verybusy", "chains", "dom"];
    let more = ["postdom", "loops", "induction", "intervals", "aggregated", "live --per statement", "cfg --facts live"];
    assert_snapshot!(views.iter().chain(&more).map(|words| show(SUMSQ, "f90", words)).collect::<Vec<_>>().join("\n"));
}

#[test]
fn the_front_end() {
    let views = ["tokens", "ast", "ast --typed"];
    assert_snapshot!(views.map(|words| show("integer k\nx = k + 1.5\n", "f90", words)).join("\n"));
}

#[test]
fn rounds() {
    let views = ["reach --steps", "dom --steps"];
    assert_snapshot!(views.map(|words| show(TWO_WAYS_ROUND, "tac", words)).join("\n"));
}

#[test]
fn constants_with_and_without_conditions() {
    assert_snapshot!(
        ["constants", "sccp", "cfg --facts sccp"].map(|words| show(TWO_WAYS_ROUND, "tac", words)).join("\n")
    );
}

#[test]
fn signs_and_ranges() {
    let views = ["signs", "ranges --steps", "ranges --no-narrowing", "ranges --no-widening --rounds 3 --steps"];
    assert_snapshot!(views.map(|words| show(COUNTING, "tac", words)).join("\n"));
    let exact = json!([[], [], ["i = [0, 100]"], ["i = [0, 99]"], ["i = [100, 100]"], ["i = [100, 100]"]]);
    for words in ["ranges", "ranges --no-widening", "ranges --solver worklist"] {
        assert_eq!(column(COUNTING, words, "in"), exact, "{words}");
    }
}

#[test]
fn subscripts_in_a_nest_and_behind_tests() {
    let text = "real a(10, 20), c(5)\nread *, n\ndo j = 1, 20\ndo i = 1, 10\na(i, j) = 0\nend do\nend do\n\
                if (n >= 1 .and. n <= 5) c(n) = 1\nc(n) = 2\nprint *, a(1, j)\nend\n";
    let shown = show(text, "f90", "ranges");
    let verdicts = shown.split_once("within bounds").unwrap().1.lines().skip(2).map(|row| row.rsplit("  ").next());
    assert_eq!(verdicts.flatten().collect::<Vec<_>>(), ["surely", "surely", "not known", "never"]);
}

#[test]
fn a_square_is_not_negative() {
    assert_eq!(column("results y\ny = x * x\n", "signs", "out")[1], json!(["y = ≥0"]));
    assert_eq!(column("results y\nx = n % 8\ny = x * x\n", "ranges", "out")[1], json!(["y = [0, 49]"]));
}

#[test]
fn lattices() {
    let views = ["lattice", "lattice --facts signs", "lattice --facts reach", "lattice --facts live --block B3"];
    let tall = ["lattice --facts ranges", "lattice --facts ranges --no-widening", "lattice --of z"];
    assert_snapshot!(
        views.iter().chain(&tall).map(|words| show(COUNTING, "tac", words)).collect::<Vec<_>>().join("\n")
    );
}

#[test]
fn the_meet_over_all_paths() {
    let text = "results z\nif c > 0 goto L\nx = 2; y = 3; goto M\nL: x = 3; y = 2\nM: z = x + y\n";
    assert_snapshot!([show(text, "tac", "paths"), show(text, "tac", "paths --facts reach")].join("\n"));
    let printed = text.replace("results z", "results (none)") + "print z\n";
    assert_eq!(column(&printed, "paths", "same"), json!([true, true, true, true, false, true]));
    assert_eq!(column(COUNTING, "paths", "same"), json!([true, true, true, true, true, true]));
}

#[test]
fn memory() {
    let views = ["alias", "alias --alias everything", "hssa --steps"];
    assert_snapshot!(views.map(|words| show(POINTER, "tac", words)).join("\n"));
}

#[test]
fn overlaid_storage() {
    let text = "common /c/ k, a(2)\nequivalence (a(2), m), (x, j)\nk = 1\nm = 2\nx = 3\nprint *, a(k), j\nend\n";
    assert_snapshot!(show(text, "f90", "alias"));
}

#[test]
fn lazy_code_motion() {
    assert_snapshot!(show("if c > 0 goto 3\nx = a * b\ny = a * b\n", "tac", "lcm"));
}

#[test]
fn appel_s_example_has_the_graph_of_his_book_and_needs_no_spill() {
    assert_eq!(column(APPEL, "interference", "at"), json!(["j", "k", "g", "h", "f", "e", "m", "b", "c", "d"]));
    let letters = |list: &Value| list.as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect::<String>();
    let each = |words, key| column(APPEL, words, key).as_array().unwrap().iter().map(letters).collect::<Vec<_>>();
    let neighbours = ["kghfed", "jgbd", "jkh", "jg", "jem", "jfmb", "febcd", "kemcd", "mb", "jkmb"];
    assert_eq!(each("interference", "neighbours"), neighbours);
    assert_eq!(each("interference", "moves"), ["b", "", "", "", "", "", "", "j", "d", "c"]);

    let homes = column(APPEL, "colouring --registers 4", "home");
    assert!(!homes.to_string().contains("spill") && homes[0] == homes[7] && homes[8] == homes[9], "{homes}");
    assert_eq!(column(APPEL, "colouring -p colour:4", "home"), homes);
    assert!(column(APPEL, "colouring --registers 3", "home").to_string().contains("spill1"));
}

#[test]
fn interference_and_colouring() {
    let views = ["interference --steps", "colouring --registers 3 --steps", "colouring --registers 4 --format dot"];
    assert_snapshot!(views.map(|words| show(APPEL, "tac", words)).join("\n"));
}

#[test]
fn tiles() {
    let text = "integer a(10)\nresults a\nt1 = i * 4\nt2 = a[t1]\nt3 = t2 + 5000\na[8] = t3\n";
    assert_snapshot!(["tiles --steps", "tiles --munch --steps"].map(|words| show(text, "tac", words)).join("\n"));
    assert_eq!(show(text, "tac", "tiles -p select:munch"), show(text, "tac", "tiles --munch"));
}

#[test]
fn a_frame() {
    let text = "subroutine s(n)\ninteger v(3)\nk = n\ncall f(v, k, 1, 2, 3, 4, 5, 6, 7)\nn = v(1)\nend\n";
    assert_snapshot!(show(text, "f90", "frame"));
}

#[test]
fn schedules() {
    // The passes are named, so that this does not follow every change to a level.
    let text =
        "real x(99)\nresults x\np = &x\nL: t1 = *p\nt2 = t1 * t1\n*p = t2\np = p + 4\nn = n - 1\nif n > 0 goto L\n";
    let views = ["schedule -p select --block B2 --steps", "modulo -p select --steps"];
    assert_snapshot!(views.map(|words| show(text, "tac", words)).join("\n"));
}

#[test]
fn a_view_of_the_machine_takes_a_level_to_mean_the_machine_s() {
    for view in ["tiles", "frame", "schedule", "modulo"] {
        assert_eq!(show(SAXPY, "f90", &format!("{view} -O2")), show(SAXPY, "f90", &format!("{view} -O2 --machine")));
    }
    assert!(show(SAXPY, "f90", "modulo -O2").contains("reservation table"));
    assert!(show(SAXPY, "f90", "modulo").contains("not one block"));
    assert!(
        show(SAXPY, "f90", "interference --machine").contains("%k")
            && !show(SAXPY, "f90", "interference").contains('%')
    );
}

#[test]
fn on_machine_code_a_view_is_made_or_refused_with_a_reason() {
    let folder = Folder::with("saxpy.f90", SAXPY);
    let mut refused = Vec::new();
    for view in VIEWS.iter().skip(2) {
        let outcome = folder.do10(&["show", view.name, "saxpy.f90", "-O2", "--machine", "--steps", OWN]);
        assert!(outcome.status == 0 || outcome.stderr.contains("is a view of three-address code"), "{outcome:?}");
        refused.extend((outcome.status != 0).then_some(view.name));
    }
    assert!(refused.contains(&"reach") && !refused.contains(&"live") && !refused.contains(&"dom"), "{refused:?}");
    assert_eq!(folder.do10(&["show", "cfg", "saxpy.f90", "--machine", "--facts", "avail"]).status, 2);
    assert!(show(SAXPY, "f90", "live -p select").contains("%k"));
}

#[test]
fn a_listing_of_machine_code_does_not_pass_for_three_address_code() {
    let folder = Folder::with("saxpy.f90", SAXPY);
    assert!(folder.do10(&["opt", "saxpy.f90", "--machine", "--final"]).ok().starts_with("// Machine code"));
    let report = folder.do10(&["opt", "saxpy.f90", "-p", "select", "--out", "files"]);
    assert!(!report.stdout.contains("multiplications became 0"), "{report:?}");
    assert!(!folder.read("files/01-select.before.tac").contains("//"));
    assert!(folder.read("files/01-select.after.txt").contains("fmul.s"));
}

#[test]
fn graphviz_takes_the_machine_s_pictures() {
    for view in ["tiles", "interference", "colouring", "frame -p allocate:2", "schedule -O2", "modulo -O2"] {
        let folder = Folder::with("g.dot", show(SAXPY, "f90", &format!("{view} --format dot")));
        if installed("dot") {
            assert!(folder.tool("dot", &["-Tsvg", "g.dot"]).contains("class=\"edge\"") != view.starts_with("frame"));
        }
    }
}

#[test]
fn markdown() {
    assert_snapshot!(show(SUMSQ, "f90", "live --format md"));
}

#[test]
fn the_other_conventions() {
    assert_eq!(column(TWO_WAYS_ROUND, "loops", "blocks"), json!([["B2", "B3", "B4"]]));
    assert_eq!(column(TWO_WAYS_ROUND, "loops --separate-loops", "blocks"), json!([["B2", "B3"], ["B2", "B4"]]));
    assert_eq!(column(TWO_WAYS_ROUND, "reach --undefined", "in")[1], json!(["k?", "s?"]));
    assert_eq!(column(TWO_WAYS_ROUND, "cfg --entry-exit", "succs")[0], json!(["B1", "Exit"]));
    assert_eq!(column(TWO_WAYS_ROUND, "dom", "idom")[5], "B4");
    assert_eq!(column(TWO_WAYS_ROUND, "dom --entry-exit", "idom")[5], "Entry");
    assert_eq!(column(TWO_WAYS_ROUND, "postdom --entry-exit", "frontier")[1], json!(["Entry"]));
}

#[test]
fn a_cycle_with_two_entries_has_no_back_edge() {
    let text = "if ? goto 3\nx = 1\nx = 2\nif ? goto 2\n";
    assert!(!show(text, "tac", "cfg").contains("back edge)"));
    assert!(show(text, "tac", "loops").contains("irreducible"));
}

#[test]
fn induction_variables_with_unknown_factors() {
    let text = "results (none)\nt1 = i + c\nt2 = t1 * m\nt3 = 7 - t2\nprint t3\ni = i - 2\nif i > 0 goto 1\n";
    assert_eq!(column(text, "induction", "a"), json!(["1", "1", "m", "-m"]));
    assert_eq!(column(text, "induction", "b"), json!(["0", "c", "c * m", "-c * m + 7"]));
    assert_eq!(column(text, "induction", "step"), json!([["-2"], ["-2"], ["-2 * m"], ["2 * m"]]));
}

#[test]
fn a_temporary_is_folded_only_where_that_keeps_the_meaning() {
    let cases = [
        ("t1 = a - b; t2 = c - t1; t3 = a * b; x = t2 - t3", "x = c - (a - b) - a * b"),
        ("t1 = -a; t2 = t1 ** 2; t3 = b / c; x = t2 * t3", "x = (-a) ** 2 * (b / c)"),
        ("t1 = a + 1; t1 = t1 * 2; x = t1", "x = (a + 1) * 2"),
        // Used twice; an operand changes; the same, one fold further in; memory changes; used in another block.
        ("t1 = a + b; x = t1 * t1", "t1 = a + b; x = t1 * t1"),
        ("t1 = a + b; a = 0; x = t1", "t1 = a + b; a = 0; x = t1"),
        ("t1 = a + b; t2 = t1 * 2; a = 0; x = t2", "t2 = (a + b) * 2; a = 0; x = t2"),
        ("t1 = m[i]; m[j] = 0; x = t1", "t1 = m[i]; m[j] = 0; x = t1"),
        ("p = &a; t1 = a + 1; *p = 0; x = t1", "p = &a; t1 = a + 1; *p = 0; x = t1"),
        ("t1 = a + b; if t1 > 0 goto 4; x = t1", "t1 = a + b; if t1 > 0 goto 4; x = t1"),
        ("t1 = i + 1; i = t1; if i < 9 goto 1", "i = i + 1; if i < 9 goto 2"),
    ];
    for (text, folded) in cases {
        assert_eq!(column(text, "aggregated", "text"), folded.split("; ").collect::<Value>(), "{text}");
    }
}

#[test]
fn every_view_takes_odd_routines_in_every_format() {
    let odd = "subroutine empty()\nend\nsubroutine endless(&x)\nx = x + 1\ngoto 1\nx = 2\nend\n\
               subroutine twice(k)\nif k > 0 goto 2\ncall endless(&k)\nreturn\nprint k\nend\n";
    let folder = Folder::with("odd.tac", odd);
    for view in VIEWS.iter().skip(2) {
        for options in ["--format=text", "--format=md", "--per=statement", "-pssa"] {
            assert!(!folder.do10(&["show", view.name, "odd.tac", "--steps", OWN, options]).ok().is_empty());
        }
        let document = folder.do10(&["show", view.name, "odd.tac", OWN, "--format", "json"]).ok();
        let document: Value = serde_json::from_str(&document).unwrap();
        let last = if view.input == Input::File { "empty" } else { "twice" };
        let routines = document["routines"].as_array().unwrap();
        assert_eq!((&document["version"], &routines[routines.len() - 1]["name"]), (&json!(1), &json!(last)));
        let picture = folder.do10(&["show", view.name, "odd.tac", OWN, "--format", "svg"]);
        assert!(picture.stdout.contains("<svg") || picture.stderr.contains("is not a graph"), "{picture:?}");
    }
}

#[test]
fn a_block_that_no_routine_has_is_refused() {
    let folder = Folder::with("sumsq.f90", SUMSQ);
    for format in ["text", "svg"] {
        let outcome = folder.do10(&["show", "dag", "sumsq.f90", "--block", "B9", "--format", format]);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (2, ""));
        assert_eq!(outcome.stderr, "error: there is no block B9; `do10 show cfg` lists them\n");
    }
    assert!(folder.do10(&["show", "dag", "sumsq.f90", "--block", "Entry"]).stderr.contains("no block Entry"));
}

#[test]
fn a_view_of_the_source_says_that_it_ignores_passes() {
    let folder = Folder::with("sumsq.f90", SUMSQ);
    let (plain, optimised) =
        (folder.do10(&["show", "ast", "sumsq.f90"]), folder.do10(&["show", "ast", "sumsq.f90", "-O1"]));
    assert_eq!((plain.stderr.as_str(), &plain.stdout), ("", &optimised.stdout));
    assert_eq!(optimised.stderr, "note: passes make no difference to `ast`, which shows the source\n");
}

#[test]
fn a_view_past_its_limit_is_refused() {
    let folder = Folder::with("long.tac", "a[i] = 1\n".repeat(2400));
    let outcome = folder.do10(&["show", "reach", "long.tac", "--per", "statement"]);
    assert!(
        outcome.status == 2 && outcome.stdout.is_empty() && outcome.stderr.contains("too large"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_program_s_text_stays_text() {
    assert!(!show(AWKWARD, "f90", "cfg").contains('\u{1b}'));
    assert!(!show("print *, 'a\u{202e}b'\nend\n", "f90", "cfg").contains('\u{202e}'));
    let views = ["leaders --format md", "leaders --format latex", "cfg --format dot"];
    assert_snapshot!(views.map(|words| show(AWKWARD, "f90", words)).join("\n"));
    if installed("dot") {
        let folder = Folder::with("g.dot", show(AWKWARD, "f90", "cfg --format dot"));
        let svg = folder.tool("dot", &["-Tsvg", "g.dot"]);
        assert!(svg.contains(r"&lt;/td&gt;&lt;b&gt; \N \input{x}"), "{svg}");
    }
}

#[test]
fn latex_compiles() {
    let report = Folder::with("p.f90", SUMSQ).do10(&["opt", "p.f90", "--format", "latex"]).ok();
    let views = VIEWS.iter().map(|view| format!("{} --steps {OWN} --format latex", view.name));
    let pages = views.flat_map(|words| [SUMSQ, AWKWARD].map(|text| show(text, "f90", &words)));
    let body = |page: String| page.split("\\begin{document}").nth(1).unwrap().replace("\\end{document}", "");
    let bodies: String = pages.chain([show(POINTER, "tac", "hssa --steps --format latex")]).map(body).collect();
    assert!(
        !bodies.replace("U+4E2D", "").replace("U+241B", "").contains("U+"),
        "one of do10's own symbols has no spelling"
    );

    let folder = Folder::with("all.tex", report.replace("\\end{document}", &format!("{bodies}\\end{{document}}")));
    if installed("pdflatex") {
        folder.tool("pdflatex", &["-halt-on-error", "-interaction=nonstopmode", "all.tex"]);
    }
}

/// They have a member for each of 2,400 variables at each of 2,400 blocks, or for each pair of statements.
#[test]
fn views_of_values_and_chains_have_the_same_limit() {
    let each = |line: &dyn Fn(usize) -> String| (0..2_400).map(line).collect::<String>();
    let live = each(&|n| format!("if m > {n} goto E\n")) + "E: " + &each(&|n| format!("print k{n}\n"));
    let stores = each(&|n| format!("a[{n}] = a[m]\n"));
    for (text, view) in [(&live, "signs"), (&live, "ranges"), (&live, "constants"), (&stores, "chains")] {
        let outcome = Folder::with("a.tac", text).do10(&["show", view, "a.tac"]);
        assert!(outcome.status == 2 && outcome.stderr.contains("is too large to show"), "{view}");
    }
}
