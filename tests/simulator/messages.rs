//! What a user is told of assembly that cannot be read or run.

use std::fmt::Write;

use crate::support::Folder;

/// What `do10 run` says of each program. All must end with this status.
fn said(programs: &[&str], status: i32) -> String {
    let mut said = String::new();
    for program in programs {
        let outcome = Folder::with("a.s", program).do10(&["run", "a.s", "--max-steps", "1000"]);
        assert_eq!(outcome.status, status, "{program}\n{}", outcome.stderr);
        said += &outcome.stderr;
    }
    said
}

#[test]
fn mistakes_in_the_text_are_named() {
    let deep = format!("li a0, {}1", "(".repeat(101));
    let programs = [
        "adddi a0, a0, 1\nfadd fa0, fa0, fa1\nsubi a0, a0, 1\nloop\ncsrr a0, cycle\n.wrod 1\n.macro m\n@",
        "add a0, a1\nadd a0 a1 a2\nadd a0, a1, t7\nmul a0, a1, 4\nadd a0, a1, fa2\nfmv.d fa0, a0\nnop ; do nothing",
        "add %i, %i, a0\nlw $t0, 4($sp)\nmovl %eax, %ebx\nsyscall\nldr x0, [sp]\nlw a0, [sp]\naddi a0, a0, #1",
        "sw a0, sp\nsw a0, x\nli a0, 1.5\nli a0, 09\nli a0, 0x10000000000000000\nli a0, (1\nfadd.d f0, f0, f0, rtz",
        "loop: addi a0, a0, 2048\nslli a0, a0, 64\nlw a0, 4000(sp)\nj Loop\nj 1f\naddi a0, a0, a1\nli a0, 1/0",
        ".data\nx: .byte 256\n.text\nli a0, x\nlw a0, x(t0)\nj x\naddi a0, a0, %pcrel_lo(x)\nla a0, x*2",
        "x: x: nop\nnop\n.word 19\n.data\n.string \"open\n.space n\n.space -1\n.space 1<<40\n.align 40\nret\n/* open",
        ".set a, b\n.set b, a\nnop",
        "# nothing",
        &deep,
    ];
    insta::assert_snapshot!(said(&programs, 2));
}

#[test]
fn run_time_errors_are_named() {
    let programs = [
        "main: call f\nf: call g\ng: lw a0, 8(zero)",
        ".comm a, 40\n.comm b, 40\nla t0, a\nsw zero, 40(t0)",
        ".comm a, 40\n.comm b, 40\nlw t0, b - 4",
        ".section .rodata\nx: .word 1\n.text\nsw zero, x, t0",
        "ld t0, 2000(sp)",
        "main: lw t0, main",
        "li a0, 8; call malloc\nld t0, 4(a0)",
        "li a0, 8; call malloc; mv s0, a0; call free\nld t0, 0(s0)",
        "li a0, 8; call malloc; mv s0, a0; call free\nmv a0, s0; call free",
        "mv a0, sp; call free",
        "main: call f\nf: li s1, 1\nret",
        "main: addi sp, sp, -16\nret",
        "f: ret\nmain: call f\nret",
        "main: call sin\nret",
        "main: addi sp, sp, -8\ncall sin",
        "f: li t0, 2; ret\nmain: li t0, 1\ncall f\nadd a0, a0, t0",
        "call sin\ncall pow",
        "li t0, 6; jr t0",
        "main: nop",
        "ebreak",
        "bnez zero, 1f; call absent\n1: call other",
        "li a7, 1000; ecall",
        "li a7, 5; ecall",
        "mv a0, sp; call _gfortran_st_write_done",
        "1: j 1b",
        "li a0, 3; call _gfortran_stop_numeric",
    ];
    insta::assert_snapshot!(said(&programs, 1));
}

#[test]
fn what_cannot_apply_to_assembly_is_refused() {
    let folder = Folder::with("a.s", "nop");
    let mut said = String::new();
    for command in ["run a.s -O1", "run a.s --set n=1", "run a.s --routine f", "opt a.s", "show cfg a.s"] {
        let outcome = folder.do10(&command.split(' ').collect::<Vec<_>>());
        assert_eq!(outcome.status, 2);
        write!(said, "$ do10 {command}\n{}", outcome.stderr).unwrap();
    }
    insta::assert_snapshot!(said);
}

#[test]
fn a_register_that_is_kept_in_four_bytes_is_named() {
    let keeping = |reg: &str, load: &str| format!("addi sp, sp, -16; sw {reg}, 8(sp); {load}, 8(sp); addi sp, sp, 16");
    let programs = [
        format!("main: {}; ret", keeping("ra", "lw ra")),
        format!("main: call f\nf: {}; ret", keeping("ra", "lwu ra")),
        format!("main: call f\nf: {}; jr t1", keeping("ra", "ld t1")),
        format!("main: {}; tail sin", keeping("ra", "lw ra")),
        format!("main: mv s1, sp; call f\nf: {}; ret", keeping("s1", "lw s1")),
        format!("main: {}; lw a0, 0(t0)", keeping("sp", "lw t0")),
        format!(".data; .word 1; .text; li a0, 8; call malloc; {}; lw a0, 0(a0)", keeping("a0", "lw a0")),
    ];
    for program in programs {
        let said = said(&[&program], 1);
        assert!(said.contains("low 32 bits") && said.contains("`sd` and `ld`"), "{said}");
    }
    said(&["f: li a0, 0; ret\nmain: mv t2, ra; lui t0, %hi(f); jalr ra, %lo(f)(t0); jr t2"], 0);
}

#[test]
fn operands_in_the_wrong_order_are_put_right() {
    let cases = [
        ("sw 0(sp), a0", "sw a0, 0(sp)"),
        ("fld (a1), fa0", "fld fa0, (a1)"),
        ("sd x, a0", "sd a0, x, t6"),
        ("lw x, a0", "lw a0, x"),
        ("la x, a0", "la a0, x"),
        ("li 5, a0", "li a0, 5"),
    ];
    for (wrong, right) in cases {
        let said = said(&[wrong], 2);
        assert!(said.contains("the register comes first") && said.contains(&format!("write `{right}`")), "{said}");
    }
    assert!(said(&["sw 5, 0(sp)"], 2).contains("takes no constant here"));
    assert!(said(&["add a0, 8(sp), a1"], 2).contains("only a load or a store reaches memory"));
}
