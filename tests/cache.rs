//! `run --cache`, against counts that are worked out without the interpreter.

use do10_ir::Program;
use do10_ir::run::cache::{CacheCounts, CacheShape, count_misses};
use do10_ir::run::{Limits, Machine, Mode};
use do10_labs::generate::{Kind, generate};
use do10_lang::{Language, Options, Source};
use do10_passes::Pipeline;
use do10_runner::given;

use crate::support::Folder;

/// A cache by its definition: a line is still there if fewer than `ways` others of its set were used since it last was.
struct Model {
    shape: CacheShape,
    history: Vec<u64>,
}

impl Model {
    fn misses(&mut self, address: u64) -> bool {
        let (line, sets) = (address / self.shape.line(), self.shape.sets());
        let mut rivals = Vec::new();
        let mut is_there = false;
        for &earlier in self.history.iter().rev().filter(|&earlier| earlier % sets == line % sets) {
            is_there = earlier == line;
            if !rivals.contains(&earlier) {
                rivals.push(earlier);
            }
            if is_there || rivals.len() as u64 == self.shape.ways() {
                break;
            }
        }
        self.history.push(line);
        !is_there
    }
}

fn read(text: &str, language: Language) -> Program {
    do10_lang::read(&Source::new("", text), language, &Options::default()).unwrap().program
}

fn count(program: &Program, shape: &str, settings: &[&str]) -> CacheCounts {
    let entry = &program[program.entry().unwrap()];
    let given: Vec<_> = settings.iter().flat_map(|setting| given::setting(entry, setting).unwrap()).collect();
    count_misses(program, &given, shape.parse().unwrap(), Limits::default()).unwrap()
}

/// Each row, as `a: 8/64` for 8 misses in 64 accesses.
fn spelt(counts: &CacheCounts) -> String {
    let rows = counts.arrays.iter().map(|(name, tally)| format!("{name}: {}/{}", tally.misses, tally.accesses));
    rows.collect::<Vec<_>>().join(", ")
}

fn rows(text: &str, shape: &str) -> String {
    spelt(&count(&read(text, Language::FreeForm), shape, &[]))
}

#[test]
fn a_product_of_matrices_in_any_order_misses_as_the_model_does() {
    const N: u64 = 10;
    for order in ["ijk", "ikj", "jik", "jki", "kij", "kji"] {
        let loops: String = order.chars().map(|index| format!("do {index} = 1, n\n")).collect();
        let body = "c(i, j) = c(i, j) + a(i, k)*b(k, j)\nend do\nend do\nend do\n";
        let program = read(&format!("real a(n, n), b(n, n), c(n, n)\n{loops}{body}"), Language::FreeForm);
        for shape in ["256,32,1", "256,16,2", "384,32,4", "256,32,8", "64,4,2", "4k,64,4"] {
            let mut model = Model { shape: shape.parse().unwrap(), history: Vec::new() };
            let room = (4 * N * N).next_multiple_of(model.shape.line());
            let mut misses = [0; 3];
            for trip in 0..N * N * N {
                let indices = [trip / N / N, trip / N % N, trip % N];
                let [i, j, k] = ['i', 'j', 'k'].map(|index| indices[order.find(index).unwrap()]);
                for (array, row, column) in [(2, i, j), (0, i, k), (1, k, j), (2, i, j)] {
                    misses[array] += u64::from(model.misses(array as u64 * room + 4 * (row + N * column)));
                }
            }
            let expected = format!("a: {}/1000, b: {}/1000, c: {}/2000", misses[0], misses[1], misses[2]);
            assert_eq!(spelt(&count(&program, shape, &["n=10"])), expected, "{order} in {shape}");
        }
    }
}

#[test]
fn columns_miss_once_a_line_and_rows_every_time_at_every_level() {
    for (outer, inner, expected) in [("j", "i", "a: 512/4096"), ("i", "j", "a: 4096/4096")] {
        let text = format!("real a(n, n)\ndo {outer} = 1, n\ndo {inner} = 1, n\ns = s + a(i, j)\nend do\nend do\n");
        for level in 0..=3 {
            let mut program = read(&text, Language::FreeForm);
            Pipeline::level(level).run(&mut program);
            assert_eq!(spelt(&count(&program, "1k,32,2", &["n=64"])), expected, "-O{level}");
        }
    }
}

#[test]
fn arrays_a_cache_apart_conflict_until_they_are_padded_or_have_a_way_each() {
    let copy = |arrays: &str| format!("real {arrays}\ndo i = 1, 256\nb(i) = a(i)\nend do\n");
    assert_eq!(rows(&copy("a(256), b(256)"), "1k,32,1"), "a: 256/256, b: 256/256");
    assert_eq!(rows(&copy("a(256), b(256)"), "1k,32,2"), "a: 32/256, b: 32/256");
    assert_eq!(rows(&copy("a(256), pad(1), b(256)"), "1k,32,1"), "a: 32/256, b: 32/256");
    // Neither scalars, nor a later array, nor being saved moves them.
    assert_eq!(rows(&copy("x, a(256), y, b(256), later(3)\nsave a, y"), "1k,32,1"), "a: 256/256, b: 256/256");
}

#[test]
fn one_line_past_the_capacity_loses_every_line_of_a_second_sweep() {
    let twice = |n: u32| format!("real a({n})\ndo k = 1, 2\ndo i = 1, {n}\na(i) = k\nend do\nend do\n");
    assert_eq!(rows(&twice(256), "1k,32,32"), "a: 32/512");
    assert_eq!(rows(&twice(264), "1k,32,32"), "a: 66/528");
    // Direct-mapped, only the first line and the last are rivals.
    assert_eq!(rows(&twice(264), "1k,32,1"), "a: 35/528");
}

#[test]
fn an_element_may_take_two_lines() {
    assert_eq!(rows("double precision a(2)\na(1) = 1\na(2) = 1\na(1) = 2\n", "8,4,2"), "a: 3/3");
    assert_eq!(rows("double precision a(2)\na(1) = 1\na(2) = 1\na(1) = 2\n", "16,4,4"), "a: 2/3");
}

const CALLS: &str = "program p
real a(16)
real, allocatable :: h(:)
call make(h)
call fill(a, 16)
call fill(h, 8)
call bump(a(3))
call bump(x)
h = h(8:1:-1)
contains
subroutine make(q)
real, allocatable :: q(:)
allocate(q(8))
end subroutine
end
subroutine fill(v, n)
real v(n), a(8)
a = 1
v = 2
end
subroutine bump(x)
x = x + 1
end
";

#[test]
fn an_access_counts_under_the_array_that_owns_the_storage() {
    let counts = count(&read(CALLS, Language::FreeForm), "1k,32,2", &[]);
    let temporary = counts.arrays.iter().map(|(name, _)| name).find(|name| name.starts_with("temp")).unwrap();
    // The second call finds its own array where the first left it.
    assert_eq!(spelt(&counts), format!("a: 2/18, {temporary}: 1/16, h: 1/24, a in fill: 1/16"));

    let common =
        "program p\ncommon /c/ n, a(8)\na = 1\ncall s\nend\nsubroutine s\ncommon /c/ m, b(8)\nm = 1\nb = 2\nend\n";
    assert_eq!(rows(common, "1k,32,2"), "a: 1/16");
    assert_eq!(rows("real a(16), b(8)\nequivalence (a(9), b(1))\na = 1\nb = 2\n", "1k,32,2"), "a: 2/24");
}

#[test]
fn freed_room_is_used_again() {
    let text = "real, allocatable :: h(:)\ndo k = 1, 3\nallocate(h(16))\nh = k\ndeallocate(h)\nend do\nend\n";
    assert_eq!(rows(text, "1k,32,2"), "h: 2/48");
}

#[test]
fn undeclared_arrays_are_indexed_by_bytes_and_allocated_cells_take_eight() {
    let text = "p = alloc(16)\ni = 0\nL: t1 = 4 * i\na[t1] = i\np[i] = i\ni = i + 1\nif i < 16 goto L\na[-4] = 0\n";
    assert_eq!(spelt(&count(&read(text, Language::Tac), "1k,32,4", &[])), "a: 3/17, p: 4/16");
}

#[test]
fn a_cache_changes_nothing_that_a_program_does() {
    for seed in 0..40 {
        let sample = generate([Kind::Fortran, Kind::Fragment, Kind::Bril, Kind::Raw][seed as usize % 4], seed);
        let mut program = read(&sample.text, sample.language);
        Pipeline::level(seed as u8 % 3).run(&mut program);
        let given = sample.given(&program[program.entry().unwrap()]);
        let cached = Machine::with_cache(&program, Mode::default(), "64,16,2".parse().unwrap());
        let [plain, cached] = [Machine::new(&program), cached].map(|machine| {
            let (mut machine, mut output) = (machine.unwrap(), Vec::new());
            machine.limits.steps = 100_000;
            (format!("{:?}", machine.run(&given, &mut sample.input.as_bytes(), &mut output)), output)
        });
        assert_eq!(plain, cached, "seed {seed}");
    }
}

#[test]
fn the_command_prints_a_table_after_the_count() {
    let folder = Folder::with("p.f90", CALLS);
    let args = ["run", "p.f90", "--routine", "fill", "--set", "n=24", "--set", "v=0", "--cache", "1K,32,1", "--count"];
    let outcome = folder.do10(&args);
    let (executed, table) = outcome.stderr.split_once('\n').unwrap();
    assert!(outcome.status == 0 && executed.starts_with("executed: "), "{outcome:?}");
    let expected = "\
cache: 1024 bytes, 32-byte lines, direct-mapped
array  accesses    misses  miss rate
v            24         3      12.5%
a             8         1      12.5%
total        32         4      12.5%
";
    assert_eq!(table, expected);
}

#[test]
fn impossible_caches_and_machine_code_are_refused() {
    let folder = Folder::with("p.f90", CALLS);
    folder.write("p.s", "main: ret\n");
    for (args, why) in [
        ("p.f90 --cache 1k", "expected SIZE,LINE,WAYS"),
        ("p.f90 --cache 1k,24,1", "power of two"),
        ("p.f90 --cache 1k,0,1", "power of two"),
        ("p.f90 --cache 1k,32,0", "at least one way"),
        ("p.f90 --cache 32,1k,1", "the size comes first"),
        ("p.f90 --cache 1000,32,1", "whole number of lines"),
        ("p.f90 --cache 1k,32,3", "sets of 3"),
        ("p.f90 --cache 1k,32,64", "more than the cache's lines"),
        ("p.f90 --cache 2048m,64,1", "at most"),
        ("p.f90 --cache 99999999999999m,64,1", "not a number of bytes"),
        ("p.f90 --cache 1k,32,2 --machine", "for the interpreter"),
        ("p.s --cache 1k,32,2", "does not apply to assembly"),
    ] {
        let outcome = folder.do10(&format!("run {args}").split(' ').collect::<Vec<_>>());
        assert!(outcome.status == 2 && outcome.stderr.contains(why), "{args}: {outcome:?}");
    }
}
