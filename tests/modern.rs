//! Fortran 90 and later: modules, arrays and text, which the front end lowers away.

use std::fs;

use crate::fortran::{agreed_output, fortran_files};
use crate::support::{Folder, has_riscv_tools};

#[test]
fn whole_programs_agree_with_gfortran() {
    insta::assert_snapshot!(agreed_output("tests/modern"));
}

#[test]
fn they_print_the_same_from_their_listings_and_as_machine_code() {
    let folder = Folder::new();
    for path in fortran_files("tests/modern") {
        let (name, input) = (path.to_str().unwrap(), fs::read_to_string(path.with_extension("in")).unwrap_or_default());
        let run = |args: &[&str]| folder.do10_with_input(args, &input).ok();
        let printed = run(&["run", name]);
        for level in ["-O0", "-O2"] {
            folder.write("a.tac", run(&["opt", name, level, "--final"]));
            assert_eq!(run(&["run", "a.tac"]), printed, "{name} listed at {level}");
            assert_eq!(run(&["run", name, level, "--machine"]), printed, "{name} simulated at {level}");
        }
        if has_riscv_tools() {
            folder.write("a.s", run(&["asm", name, "-O2"]));
            folder.link_for_riscv(&["a.s"]);
            assert_eq!(String::from_utf8_lossy(&folder.run_under_qemu(&[], &input)), printed, "{name} under qemu");
        }
    }
}

#[test]
fn equiv_tells_an_array_statement_from_the_loop_that_it_is_not() {
    let routine = |body: &str| format!("subroutine s(v)\ninteger v(9)\n{body}\nend\n");
    let folder = Folder::with("a.f90", routine("v(2:9) = v(1:8)"));
    for (limits, status) in [("9, 2, -1", 0), ("2, 9", 1)] {
        folder.write("b.f90", routine(&format!("do i = {limits}\nv(i) = v(i - 1)\nend do")));
        assert_eq!(folder.do10(&["equiv", "a.f90", "b.f90"]).status, status, "{limits}");
    }
}

#[test]
fn the_loops_of_array_statements_and_their_reasons() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/modern/overlap.f90");
    insta::assert_snapshot!(Folder::new().do10(&["show", "scalarised", path, "--routine", "overlap"]).ok());
}

/// Every pair of short sections of one array, against which elements each trip really reads and assigns.
#[test]
fn what_is_said_of_overlapping_sections_is_true() {
    let sections = (1..=7).flat_map(|first| [-2, -1, 1, 2, 3].map(|step| [first, first + step, first + 2 * step]));
    let sections: Vec<[i32; 3]> = sections.filter(|it| (1..=7).contains(&it[2])).collect();
    let spelt = |it: &[i32; 3]| format!("v({}:{}:{})", it[0], it[2], it[1] - it[0]);
    let pairs: Vec<_> = sections.iter().flat_map(|target| sections.iter().map(move |read| (target, read))).collect();
    let statements: String =
        pairs.iter().map(|(target, read)| format!("{} = {}\n", spelt(target), spelt(read))).collect();
    let source = do10_lang::Source::new("a.f90", &format!("integer v(7)\n{statements}end\n"));
    let program = do10_lang::read(&source, do10_lang::Language::FreeForm, &Default::default()).unwrap().program;
    let shown = program.routines.values().next().unwrap().scalarised.clone().unwrap();
    assert_eq!(shown.len(), pairs.len());
    for ((target, read), shown) in pairs.into_iter().zip(shown.iter()) {
        let meet =
            |order: fn(&usize, &usize) -> bool| (0..3).any(|w| (0..3).any(|r| order(&w, &r) && target[w] == read[r]));
        let (late, early, same) = (meet(usize::lt), meet(usize::gt), meet(usize::eq));
        let is_true = match shown.reasons[0].as_str() {
            it if it.contains("not among") => !late && !early && !same,
            it if it.starts_with("No trip") => !late && !early,
            it if it.starts_with("No element") => !late,
            it if it.contains("backwards") => late && !early,
            // Sections of one stride are always told apart or put in order.
            _ => target[1] - target[0] != read[1] - read[0],
        };
        assert!(is_true, "{shown:?}");
    }
}

const MODULE: &str =
    "module shapes\ncontains\n  real function area(r)\n    area = 3 * r * r\n  end function\nend module";

#[test]
fn a_program_may_be_in_several_files_of_either_form_and_in_any_order() {
    let folder = Folder::with("shapes.f90", MODULE);
    folder.write("main.f", "C     FIXED FORM\n      USE SHAPES\n      PRINT '(F4.1)', AREA(2.)\n      END\n");
    for files in [["shapes.f90", "main.f"], ["main.f", "shapes.f90"]] {
        assert_eq!(folder.do10(&["run", files[0], files[1]]).ok(), "12.0\n");
    }
    let why = folder.do10(&["why", "main.f", "2", "--with", "shapes.f90", "--routine", "area"]).ok();
    assert!(why.contains("line 4 of shapes.f90"), "{why}");
    assert_eq!(folder.do10(&["equiv", "main.f", "main.f", "--with", "shapes.f90"]).status, 0);
    assert_eq!(folder.do10(&["asm", "main.f", "shapes.f90", "-o", "shapes.f90"]).status, 2);
    assert_eq!(folder.read("shapes.f90"), MODULE);
}

#[test]
fn a_message_names_the_file_and_line_that_it_is_about() {
    let folder = Folder::with("shapes.f90", MODULE);
    folder.write("main.f90", "use shapes\nprint *, area(2)\nend\n");
    let said = folder.do10(&["run", "shapes.f90", "main.f90"]).stderr;
    assert!(said.contains("main.f90:2:15") && said.contains("shapes.f90:3: the argument"), "{said}");
    folder.write("a.tac", "x = 1\n");
    assert!(folder.do10(&["run", "main.f90", "a.tac"]).stderr.contains("only Fortran can be in several files"));
}

#[test]
fn one_run_names_all_that_is_left_out_and_says_nothing_else() {
    let text = "module m\ntype point\nreal x\nend type\ninterface operator(.x.)\nmodule procedure cross\n\
                end interface\nend module\nuse m\nimplicit none\ntype(point) p\ncomplex z\nreal(16) q\n\
                character(9) s\nopen (7)\nif (p%x > 0) then\nq = sqrt(q) .x. z\nwrite (s, *) 1\nend if\nend\n";
    let source = do10_lang::Source::new("a.f90", text);
    let errors = do10_lang::read(&source, do10_lang::Language::FreeForm, &Default::default()).unwrap_err();
    let named: Vec<_> = errors.iter().map(|it| it.message.split(" are outside").next().unwrap()).collect();
    let wanted = [
        "derived types",
        "defined operators",
        "COMPLEX variables",
        "REAL values of kind 16",
        "files",
        "internal files",
    ];
    assert_eq!(named, wanted);
}

#[test]
fn a_first_read_is_plain_and_a_later_one_keeps_the_old_value() {
    let text = "real a(9)\nread *, n, (a(i), i = 1, n)\nread *, n, a(1)\nend\n";
    let listing = Folder::with("a.f90", text).do10(&["show", "tac", "a.f90"]).ok();
    let reads: Vec<_> = listing.lines().filter_map(|line| line.split_once("= input")).map(|it| it.1).collect();
    assert_eq!(reads, ["", "", "(n)", "ln(t4)"], "{listing}");
}

#[test]
fn a_number_cannot_be_laid_over_an_address() {
    let text = "saved a size 8\nprogram main\naddress(integer) p at a+0\ninteger*8 k at a+0\nk = 1\nend\n";
    let said = Folder::with("a.tac", text).do10(&["run", "a.tac"]).stderr;
    assert!(said.contains("can hold nothing else"), "{said}");
}

#[test]
fn a_loop_that_must_be_entered_assigns_its_variables() {
    for (last, warns) in [("100", false), ("0", true), ("n", true)] {
        let text = format!("read *, n\ndo i = 1, {last}\nc = i\nend do\nprint *, c\nend\n");
        let said = Folder::with("a.f90", text).do10(&["show", "tac", "a.f90"]).stderr;
        assert_eq!(said.contains("`c` may be used before"), warns, "{last}");
    }
}

/// gfortran 12 prints 4 3 3 4, which the standard does not allow.
#[test]
fn a_function_in_a_forall_sees_the_array_as_it_was() {
    let text = "integer :: v(4) = [1, 2, 3, 4]\nforall (i = 1:4) v(i) = g(5 - i)\nprint '(4i2)', v\ncontains\n\
                pure integer function g(k)\ninteger, intent(in) :: k\ng = v(k)\nend function\nend\n";
    assert_eq!(Folder::with("a.f90", text).do10(&["run", "a.f90"]).ok(), " 4 3 2 1\n");
}

/// What a program prints, and how many lines its 3AC has.
fn printed_and_length(text: &str) -> (String, usize) {
    let folder = Folder::with("a.f90", text);
    let printed = folder.do10(&["run", "a.f90"]).ok();
    assert_eq!(folder.do10(&["run", "a.f90", "-O2", "--machine"]).ok(), printed);
    let length = folder.do10(&["opt", "a.f90", "-O0", "--final"]).ok().lines().count();
    (printed.split_whitespace().collect::<Vec<_>>().join(" "), length)
}

#[test]
fn a_long_where_construct_costs_the_same_for_each_branch() {
    let program = |branches: usize| {
        let others: String = (2..=branches).map(|k| format!("elsewhere (a <= {k})\nb = {k}\na = 0\n")).collect();
        format!(
            "integer a(5), b(5)\na = [1, 9, 10, 20, 41]\nwhere (a <= 1)\nb = 1\n{others}elsewhere\nb = 99\nend where\n\
             print *, b\nend\n"
        )
    };
    let [(some, short), (more, long)] = [20, 40].map(|branches| printed_and_length(&program(branches)));
    assert_eq!([some, more], ["1 9 10 20 99"; 2]);
    assert!(long < short * 5 / 2, "{short} {long}");
}

#[test]
fn many_returns_share_the_code_that_frees_many_arrays() {
    let program = |arrays: usize| {
        let declared: String = (1..=arrays).map(|k| format!("integer, allocatable :: a{k}(:)\n")).collect();
        let used: String =
            (1..=arrays).map(|k| format!("allocate(a{k}(m))\nf = size(a{k}) + {k}\nif (m == {k}) return\n")).collect();
        format!(
            "integer f\nprint *, f(1), f(7), f(12), f(99)\nend\ninteger function f(m)\n{declared}{used}f = 0\nend\n"
        )
    };
    let [(some, short), (more, long)] = [12, 24].map(|arrays| printed_and_length(&program(arrays)));
    assert_eq!([some, more], ["2 14 24 0"; 2]);
    assert!(long < short * 5 / 2, "{short} {long}");
}
