//! RISC-V assembly as the answer.

use do10_ir::machine::Op;
use do10_ir::{Action, Edit, Instr};
use do10_labs::equiv::{Assembly, Rules, check, check_assembly, check_passes};
use do10_labs::generate::{Kind, generate};
use do10_lang::{Language, Options, Source};
use do10_passes::Pipeline;
use insta::assert_snapshot;

use super::{SUMSQ, assert_opens, verdict_on};
use crate::random::{judge, seeds};
use crate::support::{Folder, RISCV_GFORTRAN, has_riscv_tools};

const AGREES: &str = "no difference";

const DDOT: &str = "double precision function ddot(n, x, y)
double precision x(n), y(n)
ddot = 0
do i = 1, n
  ddot = ddot + x(i) * y(i)
end do
end
";

/// It needs every instruction.
const DDOT_BY_HAND: &str = "ddot_:
    lw       t0, 0(a0)
    fcvt.d.w fa0, zero
    blez     t0, done
loop:
    fld      ft0, 0(a1)
    fld      ft1, 0(a2)
    fmul.d   ft0, ft0, ft1
    fadd.d   fa0, fa0, ft0
    addi     a1, a1, 8
    addi     a2, a2, 8
    addi     t0, t0, -1
    bnez     t0, loop
done:
    ret
";

/// It declares nothing, and needs every instruction.
const SUMSQ_BY_HAND: &str = "    lw   t0, n
    la   t1, a
    li   t2, 0
1:  blez t0, 2f
    lw   t3, 0(t1)
    mul  t3, t3, t3
    add  t2, t2, t3
    addi t1, t1, 4
    addi t0, t0, -1
    j    1b
2:  sw   t2, sum, t6
";

fn verdict(original: &str, assembly: &str) -> String {
    verdict_on(("f90", original), ("s", assembly), &[])
}

fn on_sumsq(assembly: &str) -> String {
    verdict_on(("f90", SUMSQ), ("s", assembly), &["--live", "sum"])
}

#[test]
fn a_fragment_finds_its_variables_under_their_names() {
    assert_opens(on_sumsq(SUMSQ_BY_HAND), AGREES);
    // However small the answer makes an array whose size the original leaves open, the checker's inputs fit.
    let declared = format!(".data\nN: .word 3\na: .word 1, 2, 3\nsum: .word 0\n.text\nmain:\n{SUMSQ_BY_HAND}");
    assert_opens(on_sumsq(&format!("{}li a7, 10\necall", declared.replace("t0, n", "t0, N"))), AGREES);
    let wide = format!("{SUMSQ_BY_HAND}.data\nn: .dword 0\nsum: .dword 0").replace("lw   t0", "ld t0");
    assert_opens(on_sumsq(&wide), AGREES);
}

#[test]
fn an_undeclared_array_counts_bytes_only_if_the_original_does() {
    let scaled = "lw t0, i; slli t0, t0, 2; la t1, a; add t1, t1, t0; lw t0, 0(t1); sw t0, x, t6";
    let unscaled = scaled.replace("slli t0, t0, 2;", "");
    for original in ["x = a[i]", "t1 = 4 * i; x = a[t1]"] {
        assert_opens(verdict_on(("tac", original), ("s", scaled), &[]), AGREES);
        assert_opens(verdict_on(("tac", original), ("s", &unscaled), &[]), "differs");
    }
}

#[test]
fn leaving_out_any_instruction_is_noticed() {
    assert_opens(verdict(DDOT, DDOT_BY_HAND), AGREES);
    for (original, answer, live) in [(DDOT, DDOT_BY_HAND, None), (SUMSQ, SUMSQ_BY_HAND, Some(vec!["sum".into()]))] {
        let options = Options { live, ..Options::default() };
        let program = do10_lang::read(&Source::new("", original), Language::FreeForm, &options);
        let program = program.unwrap().program;
        for line in answer.lines().filter(|line| !line.ends_with(':')) {
            let label = line.split_inclusive(':').next().filter(|label| label.ends_with(':')).unwrap_or("");
            let assembly = Assembly::read(Source::new("", &answer.replace(line, label)), &program).unwrap();
            let verdict = check_assembly(&program, &assembly, Rules::ANSWER);
            assert!(!verdict.passes(), "without `{line}`: {verdict}");
        }
    }
}

#[test]
fn each_kind_of_slip_has_its_message() {
    let slips = [
        ("bnez     t0, loop", "bgez     t0, loop"),
        ("t0", "s1"),
        ("fadd.d   fa0, fa0, ft0", "fsub.d   fa0, fa0, ft0"),
        ("    fcvt.d.w fa0, zero\n", ""),
        ("done:\n", "done:\n    sd       ra, 0(sp)\n"),
        ("done:\n", "done:\n    call     cbrt\n"),
        ("ddot_:", "dot:"),
    ];
    let said = slips
        .map(|(right, wrong)| format!("# {}\n{}", wrong.trim(), verdict(DDOT, &DDOT_BY_HAND.replace(right, wrong))));
    assert_snapshot!(said.join("\n"));
}

#[test]
fn the_command_under_a_difference_shows_it() {
    let folder = Folder::with("ddot.f90", DDOT);
    folder.write("ddot.s", DDOT_BY_HAND.replace("fadd", "fsub"));
    let arguments = ["--routine", "ddot", "--set", "n=2", "--set", "x=1,2", "--set", "y=3,4", "--count"];
    let outcome = folder.do10(&[&["run", "ddot.s", "--like", "ddot.f90"], &arguments[..]].concat());
    assert!(outcome.stderr.starts_with("executed: 20\n"), "{outcome:?}");
    assert_eq!(outcome.ok(), "ddot = -11.0\nn = 2\n");

    folder.write("sumsq.f90", SUMSQ);
    folder.write("sumsq.s", SUMSQ_BY_HAND);
    let arguments = ["run", "sumsq.s", "--like", "sumsq.f90", "--live", "sum", "--set", "n=3", "--set", "a=1,2,3"];
    assert_eq!(folder.do10(&arguments).ok(), "sum = 14\n");
}

#[test]
fn elements_that_the_original_never_touches_are_compared_too() {
    let first = "subroutine first(k, m)\ninteger k(*)\nm = k(1)\nend\n";
    let right = "first_: lw t0, 0(a0); sw t0, 0(a1); ret";
    assert_opens(verdict(first, right), AGREES);
    assert_opens(verdict(first, &right.replace("sw", "lw t1, 4(a0); add t0, t0, t1; sw")), "differs: m");
    assert_opens(verdict(first, &right.replace("ret", "sw zero, 4(a0); ret")), "differs: k(2)");
}

#[test]
fn part_of_a_number_never_passes() {
    assert_opens(verdict(DDOT, &DDOT_BY_HAND.replace("lw ", "lb ")), "differs");
    // No run can tell these from the original.
    let low = "subroutine low(k, m)\nm = iand(k, 1)\nend\n";
    let with = |load: &str, store: &str| verdict(low, &format!("low_: {load} t0, 0(a0); andi t0, t0, 1; {store}; ret"));
    assert_opens(with("lw", "sw t0, 0(a1)"), AGREES);
    assert_opens(with("lh", "sw t0, 0(a1)"), "could not test: the other reads only part of a number in `k`");
    let halves = "sh t0, 0(a1); sh zero, 2(a1)";
    assert_opens(with("lw", halves), "could not test: the other writes only part of a number in `m`");
}

#[test]
fn a_count_that_is_narrowed_after_it_is_loaded_is_outrun() {
    for narrowing in ["sb t0, -1(sp); lb t0, -1(sp)", "sext.b t0, t0"] {
        assert_opens(verdict(DDOT, &DDOT_BY_HAND.replace("blez", &format!("{narrowing}; blez"))), "differs");
    }
}

#[test]
fn a_hidden_special_case_never_passes() {
    let twice = "function itwice(n)\nitwice = 2 * n\nend\n";
    let with = |test: &str| verdict(twice, &format!("itwice_: lw t0, 0(a0); add a0, t0, t0; {test}; 1: ret"));
    assert_opens(with("nop"), AGREES);
    assert_opens(with("li t1, 123456; bne t0, t1, 1f; li a0, 0"), "differs");
    assert_opens(with("li t1, 123456; sub t1, t1, t0; seqz t1, t1; add a0, a0, t1"), "differs");
    let hashed = "li t1, 0x9e3779b97f4a7c15; mul t1, t1, t0; srli t2, t1, 29; xor t1, t1, t2; li t2, 0x12345678abc";
    assert_opens(with(&format!("{hashed}; bne t1, t2, 1f; li a0, 0")), "could not test: none of");
    assert_opens(with(&format!("{hashed}; xor t1, t1, t2; seqz t1, t1; add a0, a0, t1")), "could not test: none of");
}

#[test]
fn code_that_no_run_reaches_in_either_program_is_compared_by_reversing_the_test() {
    let original = "function iodd(n)\niodd = 1\nif (n * n == 2) iodd = 5\nend\n";
    let answer = "iodd_: lw t0, 0(a0); mul t0, t0, t0; li a0, 1; li t1, 2; bne t0, t1, 1f; li a0, 5; 1: ret";
    assert_opens(verdict(original, answer), AGREES);
    assert_opens(verdict(original, &answer.replace("a0, 5", "a0, 6")), "could not test: none of");
}

#[test]
fn what_one_call_leaves_for_the_next_is_noticed() {
    let next = "function next(n)\nnext = n + 1\nend\n";
    let answer = "next_: lw t0, 0(a0); lw t1, step; add a0, t0, t1; sw zero, step, t6; ret\n.data\nstep: .word 1";
    assert!(verdict(next, answer).contains("next, 2 times"));
    assert_opens(verdict(next, &answer.replace("sw zero", "sw t1")), AGREES);
}

#[test]
fn the_stack_and_the_results_start_with_no_value() {
    let leaning = SUMSQ_BY_HAND.replace("li   t2, 0", "lw t2, -4(sp)");
    assert_opens(on_sumsq(&leaning), "could not test: the other is right only if a word of the stack starts at zero");
    let leaning = SUMSQ_BY_HAND.replace("li   t2, 0", "lw t2, sum");
    assert_opens(on_sumsq(&leaning), "could not test: the other is right only if `sum` starts at zero");
}

#[test]
fn common_is_shared_and_must_start_alike() {
    let library = "subroutine bump\ncommon /c/ k\nk = k + 1\nend\n";
    let answer = "bump_: lw t0, c_; addi t0, t0, 1; sw t0, c_, t6; ret\n";
    assert_opens(verdict(library, answer), AGREES);
    let library = format!("{library}block data\ncommon /c/ k\ndata k /7/\nend\n");
    assert_opens(verdict(&library, answer), "could not test: the two files do not give COMMON /c/ the same");
    assert_opens(verdict(&library, &format!("{answer}.data\nc_: .word 7")), AGREES);
}

#[test]
fn storage_that_does_not_fit_is_an_obstacle() {
    let (original, answer) = ("integer a(4)\na(4) = n\n", "lw t0, n; sw t0, a+12, t6\n.data\n");
    assert_opens(verdict(original, &format!("{answer}a: .space 16\nn: .word 0")), AGREES);
    assert_opens(verdict(original, &format!("{answer}a: .word 0\nn: .word 0")), "could not test: `a` takes 16 bytes");
}

const COMPILED: [(&str, &str); 4] = [
    ("ddot.f90", DDOT),
    ("gcd.f90", include_str!("../../book/examples/gcd.f90")),
    ("loops.f90", include_str!("../fortran/loops.f90")),
    ("quicksort.f90", include_str!("../../book/examples/quicksort.f90")),
];

#[test]
fn what_do10_writes_is_accepted() {
    let others = [("sumsq.f90", SUMSQ), ("partition.tac", include_str!("../../book/examples/partition.tac"))];
    for (name, text) in COMPILED.into_iter().chain(others) {
        for level in ["-O0", "-O3"] {
            let folder = Folder::with(name, text);
            folder.do10(&["asm", name, level, "-o", "answer.s"]).ok();
            folder.do10(&["equiv", name, "answer.s"]).ok();
        }
    }
}

/// A program that the checker cannot test even against itself does not count.
#[test]
fn what_do10_makes_of_random_programs_is_accepted() {
    let (mut accepted, mut refused) = (0, Vec::new());
    for seed in seeds("DO10_COMPILED", 6) {
        let sample = generate([Kind::Fragment, Kind::Fortran, Kind::Bril][seed as usize % 3], seed);
        let original = judge::read(sample.language, &sample.text).unwrap();
        let mut code = original.clone();
        Pipeline::machine_level((seed % 4) as u8).run(&mut code);
        let source = Source::new("", &do10_backend::riscv::Assembly::new(&code).text);
        let verdict = check_assembly(&original, &Assembly::read(source, &original).unwrap(), Rules::ANSWER);
        if verdict.passes() {
            accepted += 1;
        } else if check(&original, &original, Rules::ANSWER).passes() {
            refused.push(format!("seed {seed}: {verdict}"));
        }
    }
    eprintln!("{accepted} were accepted, and {} refused", refused.len());
    assert!(accepted > 0 && refused.is_empty(), "{}", refused.join("\n"));
}

#[test]
fn what_gfortran_writes_is_accepted() {
    if !has_riscv_tools() {
        return;
    }
    let folder = Folder::new();
    for (name, text) in COMPILED.into_iter().filter(|(_, text)| text.contains("function") || text.contains("program")) {
        for level in ["-O0", "-O2"] {
            folder.write(name, text);
            folder
                .tool(RISCV_GFORTRAN, &["-w", "-std=legacy", "-ffp-contract=off", level, "-S", name, "-o", "answer.s"]);
            folder.do10(&["equiv", name, "answer.s"]).ok();
        }
    }
}

#[test]
fn a_wrong_pass_on_machine_code_is_named() {
    let mut program =
        do10_lang::read(&Source::new("p", "x = a - b"), Language::Tac, &Options::default()).unwrap().program;
    let mut record = Pipeline::machine_level(0).record(&mut program);
    assert_eq!(check_passes(&record).unwrap().untested, None);

    // Each later pass replaces the instruction with its own copy, so the slip is made in those too.
    for step in record.passes.iter_mut().flat_map(|pass| &mut pass.steps) {
        let Action::Edits(edits) = &mut step.action else { continue };
        for edit in edits {
            if let Edit::Replace { instr: Instr::Machine(it), .. } | Edit::Insert { instr: Instr::Machine(it), .. } =
                edit
                && it.op == Op::Sub
            {
                it.op = Op::Add;
            }
        }
    }
    let wrong = check_passes(&record).unwrap_err();
    assert_eq!((record.passes[wrong.pass].name.as_str(), wrong.step), ("select", None));
    assert_opens(wrong.evidence, "differs: x");
}
