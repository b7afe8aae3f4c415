//! Routines so large that most of their variables share one name. Random programs test the passes on that too.

use do10_labs::generate::{Kind, generate};
use do10_passes::analysis::Precision;
use do10_render::views::{Settings, VIEWS};

use crate::random::judge::read;
use crate::random::seeds;
use crate::support::Folder;

/// Each call adds 1 to each of 200 variables.
fn crowded() -> String {
    let each = |line: &dyn Fn(usize) -> String| (1..=200).map(line).collect::<String>();
    let common = each(&|n| format!("common k{n}\n"));
    let (starts, bumps) = (each(&|n| format!("k{n} = {n}\n")), each(&|n| format!("k{n} = k{n} + 1\n")));
    let calls = each(&|n| format!("call bump\nm = m + k{n} - k{}\n", n / 2 + 1));
    format!("{common}m = 0\n{starts}{calls}print *, m, k200\nend\nsubroutine bump\n{common}{bumps}end\n")
}

#[test]
fn variables_that_share_a_name_keep_their_own_values() {
    let folder = Folder::with("a.f90", crowded());
    let sum: usize = (1..=200).map(|n| n - (n / 2 + 1)).sum();
    for options in [&["-O1"][..], &["-O2"], &["-O2", "--machine"]] {
        let printed = folder.do10(&[&["run", "a.f90"], options].concat()).ok();
        assert_eq!(printed.split_whitespace().collect::<Vec<_>>(), [&sum.to_string(), "400"], "{options:?}");
    }
}

#[test]
fn a_view_says_that_they_do() {
    let shown = Folder::with("a.f90", crowded()).do10(&["show", "live", "a.f90", "--format", "md"]).ok();
    assert_eq!(shown.matches("184 variables share the name `(pool)`").count(), 1, "{shown}");
}

#[test]
fn every_view_takes_a_pool() {
    let mut noted = 0;
    for (kind, seed) in itertools::iproduct!([Kind::Fortran, Kind::Fragment, Kind::Raw], seeds("DO10_PROGRAMS", 2)) {
        let sample = generate(kind, seed);
        let program = read(sample.language, &sample.text).unwrap();
        let routines: Vec<_> = program.routines.keys().collect();
        for view in VIEWS {
            let settings = Settings { precision: Precision::Pooled, steps: seed % 2 == 0, ..Settings::default() };
            let sheets = view.sheets(&program, &routines, &settings);
            noted +=
                sheets.iter().flat_map(|sheet| &sheet.notes).filter(|note| note.quoted().contains("(pool)")).count();
        }
    }
    assert!(noted > VIEWS.len(), "{noted}");
}

/// Each variable is live round each jump, so that written out there would be some 20,000 phis.
#[test]
fn a_tangle_of_jumps_gets_few_phis_and_keeps_its_meaning() {
    let node =
        |n: usize| format!("L{n}: k{n} = k{} + k{n}\nm = m + 1\nif m == {} goto L{}\n", n / 2, 3 * n, n * 7 % 200);
    let text = format!("m = 0\nk0 = 1\n{}", (0..200).map(node).collect::<String>());
    let folder = Folder::with("a.tac", text);
    let phis = folder.do10(&["opt", "a.tac", "-p", "ssa", "--final"]).ok().matches("phi(").count();
    assert!((1..5_000).contains(&phis), "{phis}");
    let [plain, optimised] = ["-O0", "-O2"].map(|level| folder.do10(&["run", "a.tac", level]).ok());
    assert!(plain == optimised && plain.contains("k199 = "), "{plain}");
}

#[test]
fn views_that_must_tell_them_apart_are_refused() {
    let folder = Folder::with("a.f90", crowded());
    for view in [&["flow", "--analysis", "live"][..], &["taint"]] {
        let outcome = folder.do10(&[&["show", view[0], "a.f90"], &view[1..]].concat());
        assert!(outcome.status == 2 && outcome.stderr.contains("share one name"), "{outcome:?}");
    }
}

#[test]
fn hssa_keeps_their_names_in_statements() {
    let shown = Folder::with("a.f90", crowded()).do10(&["show", "hssa", "a.f90", "--routine", "main"]).ok();
    assert!(shown.contains("k200 = 200") && shown.contains("χ((pool)_"), "{shown}");
}
