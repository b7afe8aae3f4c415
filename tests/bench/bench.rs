//! Times every command and pass, beside the peers that are installed: `cargo bench [-- commands shapes search asm code
//! nests passes run]`.

mod code;
mod measure;
mod nests;
mod recipes;
mod search;
mod shapes;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../support/mod.rs"]
mod support;

use measure::{Cost, cost};
use shapes::{SHAPES, Shape};
use support::Folder;

type Section = fn(&Folder);

fn main() {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let sections: [(&str, Section); 8] = [
        ("commands", commands),
        ("shapes", shapes),
        ("search", search::search),
        ("asm", asm),
        ("code", code::code),
        ("nests", nests::nests),
        ("passes", passes),
        ("run", run),
    ];
    for (_, section) in sections.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|it| it == name)) {
        section(&Folder::with("sumsq.f90", include_str!("../../book/examples/sumsq.f90")));
        println!();
    }
}

fn do10(folder: &Folder, line: &str) -> Cost {
    cost(folder.path(), env!("CARGO_BIN_EXE_do10"), &line.split(' ').collect::<Vec<_>>()).expect("do10 is built")
}

/// A peer's cost, and how many times ours that is.
fn beside(folder: &Folder, line: &str, ours: Cost) -> String {
    let words: Vec<&str> = line.split(' ').collect();
    let theirs = cost(folder.path(), words[0], &words[1..]);
    theirs.map_or("not installed | ".into(), |theirs| {
        format!("{theirs} | {:.1}x", theirs.milliseconds / ours.milliseconds)
    })
}

fn heading(columns: &str) {
    println!("| {columns} |\n|{}", "---|".repeat(columns.split('|').count()));
}

fn write(folder: &Folder, name: &str, shape: Shape, size: usize) {
    folder.write(name, shape(size, &mut fastrand::Rng::with_seed(10)));
}

fn commands(folder: &Folder) {
    write(folder, "large.f90", SHAPES[0].1, 1_000);
    heading("Command | The classic loop | 1,000 statements");
    for line in [
        "opt @",
        "opt @ --final",
        "opt @ --format json",
        "opt @ --check",
        "why @ 4",
        "show tac @",
        "show cfg @ --format dot",
        "show live @",
        "show hssa @",
        "equiv @ @",
    ] {
        let [small, large] = ["sumsq.f90", "large.f90"].map(|file| do10(folder, &line.replace('@', file)));
        println!("| `{}` | {small} | {large} |", line.replace('@', "FILE"));
    }
    folder.do10(&["lab", "start", "10", "--seed", "1", "--dir", "lab"]).ok();
    folder.do10(&["lab", "solve", "lab"]).ok();
    for line in [
        "run @ --set n=3",
        "opt @ --out figures",
        "show cfg @ --format svg",
        "slides @ -o d.html",
        "slides @ -o d.pdf",
        "slides @ -o d.pptx",
        "slides @ -o d.tex",
        "lab check lab",
    ] {
        println!("| `{}` | {} | |", line.replace('@', "FILE"), do10(folder, &line.replace('@', "sumsq.f90")));
    }

    folder.write("routine.f90", format!("subroutine f(a, n, sum)\n{}end\n", folder.read("sumsq.f90")));
    let ours = do10(folder, "opt sumsq.f90");
    println!();
    heading("The classic loop, every pass shown | gfortran's pass dumps | Ratio");
    println!("| {ours} | {} |", beside(folder, "gfortran -w -O2 -S -fdump-tree-all-graph routine.f90", ours));
}

fn shapes(folder: &Folder) {
    heading("10,000 statements | `-O1` | Growth | `-O2` | Growth | `gfortran -O1 -S` | Ratio to `-O2`");
    for (name, shape) in SHAPES {
        write(folder, "small.f90", shape, 1_000);
        write(folder, "large.f90", shape, 10_000);
        let [(first, first_growth), (second, second_growth)] = ["-O1", "-O2"].map(|level| {
            let [small, large] =
                ["small", "large"].map(|file| do10(folder, &format!("opt {file}.f90 {level} --final")));
            (large, large.milliseconds / small.milliseconds)
        });
        let peer = on_usual_shape(folder, name, "gfortran -w -O1 -S large.f90", second);
        println!("| {name} | {first} | {first_growth:.1}x | {second} | {second_growth:.1}x | {peer} |");
    }
}

fn asm(folder: &Folder) {
    heading("10,000 statements | `asm -O2` | Growth | `gfortran -O2 -S` for RISC-V | Ratio");
    for (name, shape) in SHAPES {
        write(folder, "small.f90", shape, 1_000);
        write(folder, "large.f90", shape, 10_000);
        let [small, large] = ["small", "large"].map(|file| do10(folder, &format!("asm {file}.f90 -O2")));
        let peer = on_usual_shape(folder, name, "riscv64-linux-gnu-gfortran -w -O2 -S large.f90", large);
        println!("| {name} | {large} | {:.1}x | {peer} |", large.milliseconds / small.milliseconds);
    }
}

/// gfortran takes minutes on some of the other shapes.
fn on_usual_shape(folder: &Folder, shape: &str, line: &str, ours: Cost) -> String {
    if SHAPES[..3].iter().any(|it| it.0 == shape) { beside(folder, line, ours) } else { " | ".into() }
}

fn passes(folder: &Folder) {
    write(folder, "small.f90", SHAPES[0].1, 1_000);
    write(folder, "large.f90", SHAPES[0].1, 10_000);
    heading("Reading, one pass, printing | 1,000 statements | 10,000 statements");
    for pipeline in
        ["-O0".to_owned()].into_iter().chain(do10_passes::PASSES.iter().map(|pass| format!("-p {}", pass.name)))
    {
        let [small, large] = ["small", "large"].map(|file| do10(folder, &format!("opt {file}.f90 {pipeline} --final")));
        println!("| `{pipeline}` | {small} | {large} |");
    }
}

fn run(folder: &Folder) {
    heading("Kernel | `do10 run` | Statements a second | Lua 5.4 | Ratio");
    let kernels = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bench/kernels");
    for file in ["leibniz.tac", "harmonic.bril", "pi.f90", "ackermann.bril", "sieve.tac", "matrix.f90", "fibonacci.f90"]
    {
        let twin = format!("{}.lua", file.split('.').next().unwrap());
        for file in [file, &twin] {
            folder.write(file, std::fs::read(kernels.join(file)).unwrap());
        }
        let counted = folder.do10(&["run", file, "--count"]).stderr;
        let executed: f64 = counted.rsplit(' ').next().and_then(|count| count.trim().parse().ok()).expect("a count");
        let ours = do10(folder, &format!("run {file}"));
        let lua = beside(folder, &format!("lua5.4 {twin}"), ours);
        println!("| `{file}` | {ours} | {:.0} million | {lua} |", executed / ours.milliseconds / 1e3);
    }
}
