//! The Fortran reader: its lowering, its messages and its limits, and whole programs beside gfortran.

use std::fs;
use std::path::{Path, PathBuf};

use do10_ir::syntax::Tree;
use do10_lang::fortran;
use do10_lang::{Diagnostic, Language, Options, Reading, Source};
use do10_render::listing::listing;

use crate::support::{Folder, installed};

fn read_with(source: &Source, options: &Options) -> Result<Reading, Vec<Diagnostic>> {
    let reading = do10_lang::read(source, Language::from_path(&source.name).unwrap(), options)?;
    do10_ir::verify(&reading.program).unwrap_or_else(|broken| panic!("{}: {broken}", source.name));
    Ok(reading)
}

fn read(source: &Source) -> Result<Reading, Vec<Diagnostic>> {
    read_with(source, &Options::default())
}

#[track_caller]
fn listed(name: &str, text: &str) -> String {
    listing(&read(&Source::new(name, text)).unwrap().program)
}

#[track_caller]
fn refusal(text: &str) -> String {
    read(&Source::new("a.f90", text)).map(drop).unwrap_err().remove(0).message
}

/// What `show` makes of each of the files in a text, where each file starts with `=== name`.
fn each_file(text: &str, show: impl Fn(&Source) -> String) -> String {
    let files = text.split("=== ").filter_map(|file| file.split_once('\n'));
    files.map(|(name, text)| format!("=== {name}\n{}\n", show(&Source::new(name, text)))).collect()
}

pub fn fortran_files(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let is_fortran = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "f" || ending == "f90");
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(is_fortran).collect();
    files.sort();
    files
}

/// What the whole programs in a folder print. It is the same at each level, and where gfortran is installed it is what
/// gfortran prints. The callers keep it in snapshots, so that it is compared with something everywhere.
pub fn agreed_output(folder: &str) -> String {
    let (scratch, has_gfortran, mut all) = (Folder::new(), installed("gfortran"), String::new());
    for path in fortran_files(folder) {
        let name = path.to_str().unwrap();
        let reading = read(&Source::new(name, &fs::read_to_string(&path).unwrap())).unwrap();
        if reading.program.routines.values().any(|routine| routine.kind == do10_ir::RoutineKind::Fragment) {
            continue;
        }
        let input = fs::read_to_string(path.with_extension("in")).unwrap_or_default();
        let run = |level| scratch.do10_with_input(&["run", name, level], &input).ok();
        let printed = run("-O0");
        if has_gfortran {
            scratch.gfortran(name, &[]);
            assert_eq!(printed, scratch.run_compiled(&input), "{name}");
        }
        for level in ["-O1", "-O2"] {
            assert_eq!(run(level), printed, "{name} at {level}");
        }
        all += &format!("=== {}\n{printed}", path.file_name().unwrap().display());
    }
    all
}

#[test]
fn the_examples_agree_with_gfortran() {
    insta::assert_snapshot!(agreed_output("book/examples"));
}

#[test]
fn the_tours_of_both_forms_agree_with_gfortran() {
    insta::assert_snapshot!(agreed_output("tests/samples"));
}

#[test]
fn tricky_programs_agree_with_gfortran() {
    insta::assert_snapshot!(agreed_output("tests/fortran"));
}

#[test]
fn the_examples_raise_no_warnings() {
    for path in fortran_files("book/examples") {
        let source = Source::new(path.to_str().unwrap(), &fs::read_to_string(&path).unwrap());
        assert_eq!(read(&source).unwrap().warnings, [], "{}", source.name);
    }
}

#[test]
fn lowering() {
    let listings = each_file(include_str!("fortran/lowering.txt"), |source| listing(&read(source).unwrap().program));
    insta::assert_snapshot!(listings);
}

#[test]
fn messages() {
    insta::assert_snapshot!(each_file(include_str!("fortran/mistakes.txt"), |source| {
        let messages = read(source).map_or_else(|errors| errors, |reading| reading.warnings);
        messages.iter().map(|message| message.render(source, false)).collect()
    }));
}

#[test]
fn the_layout_of_the_source_does_not_matter() {
    let plain = listed("a.f90", "do 10 i = 1, 20\n10 k = k + i\n");
    let layouts = [
        ("a.f90", "DO 10, I=1,2&\n  ! why\n  &0; 10 K = K &  ! more\n+ I"),
        ("a.f90", "do\u{a0}10 i = 1, 20\r\n\r\n10\tk = k + i;\r\n\x1a"),
        ("a.f", "      D O 1 0 I = 1 , 2\nC\n\n     !0\n 1 0 0K=K+I ! why\n"),
        ("a.f", "\tdo 10 i = 1,\n\t120\n  ! why\n10\tk = k + i\n"),
        ("a.f", &format!("{:72}CARD0001\n{:72}CARD0002\n", "      DO 10 I = 1, 20", "   10 K = K + I")),
    ];
    for (name, text) in layouts {
        assert_eq!(listed(name, text), plain, "{text}");
    }
}

#[test]
fn keywords_are_not_reserved() {
    let text = "integer if(2), do, end, real\ndo = 1; end = 2; real = 3\nif(do) = end\nif (if(1) > 1) then = real\n\
                format = then\nprint *, format\nend\n";
    assert_eq!(Folder::with("a.f90", text).do10(&["run", "a.f90"]).ok().trim(), "3.00000000");
}

#[test]
fn a_statement_after_else_or_case_is_not_taken_for_a_name() {
    for divider in ["else stop", "else if (k > 1) then stop"] {
        assert!(refusal(&format!("if (k > 0) then\n{divider}\nend if")).ends_with("is not named `stop`"));
    }
    for divider in ["case (1) stop", "case default stop"] {
        assert_eq!(
            refusal(&format!("select case (k)\n{divider}\nend select")),
            "the SELECT CASE of this CASE is not named `stop`"
        );
    }
}

#[test]
fn a_name_that_starts_with_stop_does_not_stop() {
    assert_eq!(refusal("stopwatch(t)"), "this is not a statement of Fortran");
    assert_eq!(Folder::with("a.f90", "k = 3\nstop k\nend").do10(&["run", "a.f90"]).status, 3);
}

#[test]
fn real_fortran_outside_the_subset_is_refused_once_and_by_name() {
    for (text, cause) in [
        ("integer(selected_int_kind(4)) k", "INTEGER values of kind 2"),
        ("parameter (k = kind(f(1.0)))\nend\nfunction f(x)\nf = x\nend", "your own functions"),
        ("b: if (k > 0) then\nexit b\nend if b", "EXITs from an IF"),
        ("print *, transfer(4, 1.0)\nend", "intrinsics such as `transfer`"),
        ("print '(dc, f5.1)', 1.0", "descriptor is not supported"),
    ] {
        let errors = read(&Source::new("a.f90", text)).map(drop).unwrap_err();
        assert!(matches!(&errors[..], [only] if only.message.contains(cause)), "{text}: {errors:?}");
    }
}

#[test]
fn a_library_may_call_a_subroutine_that_is_named_like_an_intrinsic_function() {
    assert!(listed("a.f90", "subroutine s(x)\ncall scale(x)\nend\n").contains("call scale(&x)"));
}

#[test]
fn a_fragment_borrows_the_declarations_that_it_lacks() {
    let original = read(&Source::new("a.f90", "integer s, a(0:n, 2)\ns = a(i, 2)\n")).unwrap().program;
    let options = Options { borrow: Some(&original), ..Options::default() };
    let other = read_with(&Source::new("b.f90", "s = a(i, 2)\n"), &options).unwrap().program;
    assert_eq!(listing(&other), listing(&original));
}

#[test]
fn long_chains_need_no_stack() {
    let size = |text: String| read(&Source::new("a.f90", &text)).unwrap().program.size();
    assert_eq!(size(format!("k = i{}", " + i".repeat(20_000))), 20_001);
    assert_eq!(size(format!("if (i > 0{}) stop", " .and. i > 0".repeat(20_000))), 20_002);
    assert_eq!(size(format!("if (i > 0) then\n{}end if", "else if (i > 0) then\n".repeat(5_000))), 10_001);
}

#[test]
fn nesting_is_accepted_up_to_the_limit_and_refused_past_it() {
    let shapes: [fn(usize) -> String; 6] = [
        |n| format!("k = {}1{}", "(".repeat(n), ")".repeat(n)),
        |n| format!("k = {}1{}", "1 + 2*m(".repeat(n), ")".repeat(n)),
        |n| format!("k = {}i", "- ".repeat(n)),
        |n| format!("k = {}i", "i**".repeat(n)),
        |n| format!("{}{}", "do\n".repeat(n), "end do\n".repeat(n)),
        |n| {
            format!(
                "{}k = {}1{}\n{}",
                "if (i > 0) then\n".repeat(n),
                "m(".repeat(n),
                ")".repeat(n),
                "end if\n".repeat(n)
            )
        },
    ];
    let work = move || {
        for shape in shapes {
            assert!(read(&Source::new("a.f90", &shape(do10_lang::limits::NESTING))).is_ok(), "{}", shape(2));
            assert!(refusal(&shape(5_000)).contains("limit"), "{}", shape(2));
        }
    };
    std::thread::Builder::new().stack_size(crate::readers::STACK_BYTES).spawn(work).unwrap().join().unwrap();
}

#[test]
fn what_would_grow_without_bound_is_refused() {
    let doubling: String = (1..60).map(|n| format!("f{n}(x) = f{0}(x) + f{0}(x)\n", n - 1)).collect();
    assert!(refusal(&format!("f0(x) = x\n{doubling}y = f59(1.0)\nend")).contains("limit"));
    assert!(refusal("real a(2)\ndata (a(1), i = 1, 2000000000) /1.0/\nend").contains("limit"));
    assert!(refusal("common a(2000000000, 2000000000), b(2000000000, 2000000000)\nend").contains("limit"));
    assert!(refusal("real a(2000000000, 2000000000, 2000000000)\nend").contains("limit"));
    assert!(refusal(&format!("{}stop", "if (i > 0) ".repeat(5_000))).contains("simple statement"));
}

#[test]
fn tokens_keep_their_spelling() {
    let tokens = fortran::tokens(&Source::new("a.f", "   10 IF (1.EQ.K) GO TO 2 0"), Language::FixedForm).unwrap();
    let spelt: Vec<String> = tokens.iter().map(|token| format!("{} {}", token.kind, token.text)).collect();
    let expected =
        "label 10|keyword IF|punctuation (|number 1|operator .EQ.|name K|punctuation )|keyword GO TO|label 2 0";
    assert_eq!(spelt.join("|"), expected);
}

#[test]
fn only_the_typed_tree_shows_conversions() {
    fn spelt(tree: &Tree) -> String {
        let ty = tree.ty.as_ref().map_or(String::new(), |ty| format!(":{ty}"));
        let children: Vec<String> = tree.children.iter().map(spelt).collect();
        format!("{}{ty}[{}]", tree.label, children.join(" ")).replace("[]", "")
    }
    let source = Source::new("a.f90", "x = y + i*60");
    let tree = |typed| spelt(&fortran::syntax_tree(&source, Language::FreeForm, typed).unwrap()[0]);
    assert_eq!(tree(false), "main[=[x +[y *[i 60]]]]");
    assert_eq!(tree(true), "main[=[x:real +:real[y:real cvttoreal:real[*:integer[i:integer 60:integer]]]]]");
}
