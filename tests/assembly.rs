//! `do10 asm`: its output beside gfortran's, and the names and programs that could trouble an assembler.

use insta::assert_snapshot;

use crate::support::{Folder, RISCV_GFORTRAN, has_riscv_tools};

#[test]
fn it_links_with_gfortran_either_way_round() {
    if !has_riscv_tools() {
        return;
    }
    let folder = Folder::with("driver.f90", include_str!("assembly/driver.f90"));
    folder.write("library.f90", include_str!("assembly/library.f90"));
    folder.tool(RISCV_GFORTRAN, &["-w", "-O2", "-ffp-contract=off", "-c", "driver.f90", "library.f90"]);
    let printed = |files: &[&str]| {
        folder.link_for_riscv(files);
        String::from_utf8(folder.run_under_qemu(&[], "")).unwrap()
    };
    let expected = printed(&["driver.o", "library.o"]);
    assert!(expected.ends_with(" done\n"), "{expected}");
    for level in ["-O0", "-O1", "-O2", "-O3"] {
        for name in ["driver", "library"] {
            folder.write(&format!("{name}.s"), folder.do10(&["asm", &format!("{name}.f90"), level]).ok());
        }
        for files in [["driver.o", "library.s"], ["driver.s", "library.o"], ["driver.s", "library.s"]] {
            assert_eq!(printed(&files), expected, "{files:?} at {level}");
        }
    }
}

#[test]
fn a_name_stays_a_name() {
    let fortran = "program p\ninteger a0(1), main(1), calloc(1)\na0(1) = 1\nmain(1) = 2\ncalloc(1) = 3
call printf(a0, main, calloc)\nend\nsubroutine printf(i, j, k)\ninteger i(1), j(1), k(1)\nprint *, i(1), j(1), k(1), 'a\"\\n#'\nend\n";
    let tac =
        "A0 = 1; a0 = 2; SP = A0 + a0; main = 4; _start = 5; MAIN__ = 6; exit = 7; x1[4] = 8\nprint SP, main, exit";
    let bril = "@main { v: int = const 3; a: int = call @do10.show v; b: int = call @%x.1 a; print b; }
@do10.show(sp: int): int { print sp; ret sp; }
@%x.1(x: int): int { jmp .L1; .L1: y: int = add x x; ret y; }";
    for (name, text) in [("names.f90", fortran), ("names.tac", tac), ("names.bril", bril)] {
        let folder = Folder::with(name, text);
        let expected = folder.do10(&["run", name]).ok();
        assert_eq!(folder.do10(&["run", name, "--machine"]).ok(), expected);
        if has_riscv_tools() {
            folder.do10(&["asm", name, "-o", "names.s"]).ok();
            folder.link_for_riscv(&["names.s"]);
            // Only do10 prints a fragment's results.
            let printed = String::from_utf8(folder.run_under_qemu(&[], "")).unwrap();
            assert!(!printed.is_empty() && expected.starts_with(&printed), "{printed}");
        }
    }
}

#[test]
fn what_has_no_right_translation_is_refused() {
    let folder = Folder::with("clash.f90", "common /f/ k\nk = 1\ncall f\nend\nsubroutine f\nend\n");
    folder.write("mixed.tac", "integer d(10)\np = addr(d)\nif n > 0 goto L\np = addr(c)\nL: p[i] = 5\nx = c[1]\n");
    let said = ["clash.f90", "mixed.tac"].map(|name| {
        let [compiled, run] = [&["asm", name][..], &["run", name, "--machine"]].map(|args| folder.do10(args));
        assert_eq!((compiled.status, &compiled), (2, &run));
        compiled.stderr
    });
    assert_snapshot!(said.concat());
}

#[test]
fn main_may_have_more_parameters_than_an_offset_can_reach() {
    // With 127 the frame is 2048 bytes, which `addi` can take from `sp` but not give back.
    for count in [127, 300] {
        let params: Vec<_> = (0..count).map(|nth| format!("a{nth}: {}", ["int", "float"][nth % 2])).collect();
        let text = format!("@main({}) {{ print a0 a1 a{} a{}; }}", params.join(", "), count - 2, count - 1);
        let folder = Folder::with("many.bril", &text);
        let values: Vec<_> = (0..count).map(|nth| nth.to_string()).collect();
        let values: Vec<_> = values.iter().map(String::as_str).collect();
        let run = |command: &[&str]| folder.do10(&[command, &["--"], &values].concat()).ok();
        assert_eq!(run(&["run", "many.bril", "--machine"]), run(&["run", "many.bril"]));
    }
}

#[test]
fn pointers_to_bytes_and_to_cells_may_not_come_to_share_a_register() {
    let folder = Folder::with("a.tac", "integer a(12)\na[c[k] * 4] = 1\n");
    let run = |passes| folder.do10(&["run", "a.tac", "-p", passes, "--set", "k=2", "--set", "c=18,2,1,0"]);
    assert_eq!(run("pointers,select").ok(), "a(2) = 1\n");
    let refused = run("pointers,regalloc,select");
    assert!(refused.status == 2 && refused.stderr.contains("one register"), "{refused:?}");
}
