//! Random programs under random orders of passes. The book's page on testing describes the long mode.

pub mod arrays;
pub mod calls;
pub mod cells;
pub mod endless;
mod gfortran;
pub mod judge;
mod modern;
mod qemu;

use std::collections::BTreeMap;

use do10_ir::Cfg;
use do10_labs::generate::{Kind, Sample, generate, shrink};
use do10_passes::analysis::{Dominators, Precision};
use do10_passes::{Options, PASSES, Pass};
use judge::{Fault, Original};

const KINDS: [Kind; 5] = [Kind::Fortran, Kind::Fragment, Kind::Fortran, Kind::Fragment, Kind::Bril];
/// The passes that seldom find work in a program that was not made for them. Each has a test below whose programs are.
const RARE: [&str; 6] = ["modes", "clone", "unfold", "shortcut", "delay", "sroa"];
/// Shrinking is slow, and one fault usually shows in many programs.
const SHOWN_OF_EACH_FAULT: usize = 2;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

pub fn seeds(variable: &str, usual: u64) -> std::ops::Range<u64> {
    let first = setting("DO10_SEED").unwrap_or(0);
    first..first + setting(variable).unwrap_or(usual)
}

#[test]
fn passes_keep_what_random_programs_do() {
    let sample = |seed| generate(KINDS[seed as usize % KINDS.len()], seed);
    try_programs(sample, 60, 20, |pass| !RARE.contains(&pass));
}

#[test]
fn passes_keep_what_raw_programs_do() {
    // No raw routine calls itself.
    try_programs(|seed| generate(Kind::Raw, seed), 200, 10, |pass| pass != "tailcall" && !RARE.contains(&pass));
}

#[test]
fn passes_keep_what_loops_over_arrays_do() {
    let wanted = ["modes", "promote", "carry", "pointers", "countdown", "exits", "overlap", "unwind"];
    try_programs(arrays::sample, 80, 80, |pass| wanted.contains(&pass));
}

#[test]
fn passes_keep_what_programs_full_of_calls_do() {
    try_programs(calls::sample, 100, 20, |pass| ["ipcp", "clone", "inline", "unfold"].contains(&pass));
}

#[test]
fn passes_keep_what_programs_with_cells_and_compound_tests_do() {
    let wanted = ["cancel", "delay", "sroa", "evaluate", "shortcut", "sink"];
    try_programs(cells::sample, 100, 100, |pass| wanted.contains(&pass));
}

/// One program in `one_in` may fail as it is written. In the quick mode each pass that `must_fire` must change some
/// program, or it is not being tested.
fn try_programs(sample: impl Fn(u64) -> Sample, usual: u64, one_in: usize, must_fire: impl Fn(&str) -> bool) {
    let seeds = seeds("DO10_PROGRAMS", usual);
    let (mut tally, mut faults) = (Tally::default(), BTreeMap::<String, usize>::new());
    for seed in seeds.clone() {
        let sample = sample(seed);
        let Err((pipeline, fault)) = try_sample(&sample, seed, &mut tally) else { continue };
        let seen = faults.entry(fault.headline.clone()).or_default();
        *seen += 1;
        if *seen <= SHOWN_OF_EACH_FAULT {
            eprintln!("seed {seed}: {}", shrunk(&sample, &pipeline, fault));
        }
    }
    eprintln!("{}", tally.report(&seeds));
    assert!(faults.is_empty(), "faults, with the number of programs that showed each: {faults:#?}");
    if seeds == (0..usual) && std::env::var_os("DO10_PASSES").is_none() {
        let names = PASSES.iter().filter(|pass| !pass.is_for_nests()).map(|pass| pass.name);
        let unfired: Vec<_> = names.filter(|name| !tally.fired.contains_key(*name) && must_fire(name)).collect();
        assert!(unfired.is_empty(), "these passes changed no program: {unfired:?}");
    }
    let may_fail = 1 + seeds.count() / one_in;
    assert!(tally.failed_unoptimised <= may_fail, "too many programs fail before any pass has run");
}

#[test]
fn random_programs_print_what_gfortran_prints() {
    if !crate::support::installed("gfortran") {
        return;
    }
    let seeds: Vec<u64> = seeds("DO10_GFORTRAN", 30).collect();
    let mut differing = Vec::new();
    for seeds in seeds.chunks(200) {
        let samples: Vec<_> = seeds.iter().map(|&seed| (seed, generate(Kind::Fortran, seed))).collect();
        for ((seed, sample), expected) in samples.iter().zip(gfortran::outputs(&samples)) {
            let printed = judge::read(sample.language, &sample.text).and_then(|program| judge::run(sample, &program));
            if printed.as_ref() != Ok(&expected) {
                eprintln!(
                    "seed {seed}:\n{}input: {:?}\ngfortran: {expected:?}\ndo10:     {printed:?}",
                    sample.text, sample.input
                );
                differing.push(*seed);
            }
        }
    }
    assert!(differing.is_empty(), "these seeds differ: {differing:?}");
    eprintln!("{} programs print what gfortran prints", seeds.len());
}

/// Handouts are made from seeds, so a change here changes what students were given.
#[test]
fn a_seed_gives_the_same_program_everywhere() {
    let shown = |kind| {
        let Sample { text, input, settings, .. } = generate(kind, 4);
        format!("{text}input: {input:?}\nsettings: {settings:?}\n")
    };
    insta::assert_snapshot!([Kind::Fortran, Kind::Fragment, Kind::Bril, Kind::Raw].map(shown).join("\n"));
}

#[test]
fn raw_programs_have_the_shapes_that_a_compiler_s_front_end_never_makes() {
    let mut counts = BTreeMap::<&str, usize>::new();
    for seed in 0..200 {
        let sample = generate(Kind::Raw, seed);
        let program = judge::read(sample.language, &sample.text).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
        let cfg = Cfg::new(&program[program.entry().unwrap()]);
        let (order, dominators) = (cfg.reverse_postorder(), Dominators::new(&cfg));
        let rank = |block| order.iter().position(|&other| other == block);
        let mut edges = cfg.edges().filter(|edge| cfg.is_reachable(edge.from));
        let shapes = [
            ("irreducible", edges.any(|e| rank(e.to) <= rank(e.from) && !dominators.dominates(e.to, e.from))),
            ("critical edge", cfg.edges().any(|e| cfg.succs(e.from).count() > 1 && cfg.preds(e.to).count() > 1)),
            ("unreachable", cfg.blocks().any(|block| !cfg.is_reachable(block))),
            ("SSA form", sample.text.contains(" = phi(a") && sample.text.contains("a_")),
            ("other phis", sample.text.contains(" a = phi(")),
            ("pointer", sample.text.contains("= *p")),
            ("array", sample.text.contains("v[")),
            ("call", sample.text.contains("call")),
        ];
        for (shape, is_there) in shapes {
            *counts.entry(shape).or_default() += usize::from(is_there);
        }
    }
    assert!(counts.values().all(|&count| count >= 20), "{counts:?}");
}

/// On a fault, gives the pipeline that showed it.
fn try_sample(sample: &Sample, seed: u64, tally: &mut Tally) -> Result<(), (String, Fault)> {
    let Some(original) = Original::new(sample, &sample.text).map_err(|fault| ("-O0".to_owned(), fault))? else {
        tally.failed_unoptimised += 1;
        return Ok(());
    };
    let mut rng = fastrand::Rng::with_seed(seed);
    let level = ["-O1", "-O2", "-O2"][rng.u8(..3) as usize].to_owned();
    let mut pipelines = vec![level, random_order(&mut rng, 1..=4), random_order(&mut rng, 4..=16)];
    pipelines.extend([format!("-O{}{}", [0, 1, 2, 2, 3, 3][rng.usize(..6)], judge::MACHINE), machine_order(&mut rng)]);
    if let Some((coarser, _)) = Precision::NAMES.get(usize::from(rng.u8(..6))) {
        pipelines[usize::from(rng.u8(..5))] += &format!("{}{coarser}", judge::ALIAS);
    }
    if seed.is_multiple_of(2) {
        let bare = pipelines[seed as usize / (2 * KINDS.len()) % 5].split(judge::ALIAS).next().unwrap();
        pipelines.push(format!("{bare}{}{}", judge::ALIAS, judge::POOLED));
    }
    if let Ok(chosen) = std::env::var("DO10_PASSES") {
        pipelines = vec![chosen];
    }
    // The checks that follow a pipeline cost as much as it does, so they take turns.
    let thorough = usize::from(rng.u8(..pipelines.len() as u8));
    let mut fired = Vec::new();
    for (index, pipeline) in pipelines.into_iter().enumerate() {
        original.judge(&pipeline, index == thorough, &mut fired).map_err(|fault| (pipeline, fault))?;
    }
    tally.add(fired);
    Ok(())
}

/// Half start with the tidying that uncovers work for the loop passes.
pub fn random_order(rng: &mut fastrand::Rng, lengths: std::ops::RangeInclusive<u32>) -> String {
    let start =
        ["", "", "", "lcse,lcopy,ldce,coalesce", "gcse,copy,dce,coalesce,licm,sr", "ssa,copy"][rng.u8(..6) as usize];
    start
        .split_terminator(',')
        .map(str::to_owned)
        .chain(random_passes(rng, lengths, false))
        .collect::<Vec<_>>()
        .join(",")
}

/// Half have so few registers that they spill.
pub fn machine_order(rng: &mut fastrand::Rng) -> String {
    let start = ["", "promote,rotate,carry,pointers,adce,countdown,adce,unssa,jumps"];
    let start = start[usize::from(rng.bool())].to_owned();
    let few = rng.bool().then(|| format!("allocate:{}", rng.u8(2..6)));
    let all = [vec![start], random_passes(rng, 0..=4, false), random_passes(rng, 1..=5, true), Vec::from_iter(few)];
    [all.concat(), random_passes(rng, 0..=3, true)].concat().join(",")
}

fn random_passes(rng: &mut fastrand::Rng, lengths: std::ops::RangeInclusive<u32>, is_machine: bool) -> Vec<String> {
    let passes: Vec<_> = PASSES.iter().filter(|pass| pass.is_machine() == is_machine && !pass.is_for_nests()).collect();
    (0..rng.u32(lengths)).map(|_| with_option(passes[rng.u32(..passes.len() as u32) as usize], rng)).collect()
}

fn with_option(pass: &Pass, rng: &mut fastrand::Rng) -> String {
    match pass.options {
        Options::Words(words) if !words.is_empty() && rng.bool() => {
            format!("{}:{}", pass.name, words[rng.u8(..words.len() as u8) as usize])
        }
        Options::Number { least, most, .. } if rng.bool() => {
            format!("{}:{}", pass.name, most.min(least + usize::from(rng.u8(..4))))
        }
        _ => pass.name.to_owned(),
    }
}

/// The fault with as few passes and lines as still show it, and the command that repeats it.
fn shrunk(sample: &Sample, pipeline: &str, mut fault: Fault) -> String {
    let (pipeline, alias) = pipeline.split_at(pipeline.find(judge::ALIAS).unwrap_or(pipeline.len()));
    let mut pipeline = pipeline.to_owned();
    let headline = fault.headline.clone();
    let mut fails = |text: &str, pipeline: &str, fired: &mut Vec<String>| {
        let judge = |original: Option<Original>| {
            original.map_or(Ok(()), |it| it.judge(&format!("{pipeline}{alias}"), true, fired))
        };
        let found = Original::new(sample, text).and_then(judge).err().filter(|found| found.headline == headline);
        found.map(|found| fault = found).is_some()
    };
    let mut text = sample.text.clone();
    for _ in 0..2 {
        // A level is spelt out as the passes that changed something, and perhaps one more that panicked.
        let mut fired = Vec::new();
        fails(&text, &pipeline, &mut fired);
        let last = [""].into_iter().chain(PASSES.iter().map(|pass| pass.name));
        let mut spellings = last.map(|last| format!("{},{last}", fired.join(","))).chain([pipeline.clone()]);
        if let Some(list) = spellings.find(|list| fails(&text, list, &mut Vec::new())) {
            let needed =
                shrink(&list.replace(',', "\n"), |names| fails(&text, &names.replace('\n', ","), &mut Vec::new()));
            pipeline = needed.trim().replace('\n', ",");
        }
        // Nearly any shorter text is refused too, so one that does not read is shown whole.
        if headline != judge::UNREAD {
            text = shrink(&text, |text| fails(text, &pipeline, &mut Vec::new()));
        }
    }
    fails(&text, &pipeline, &mut Vec::new());
    let is_used = |name: &str| text.split(|c: char| !c.is_alphanumeric()).any(|word| word == name);
    let settings = sample.settings.iter().filter(|(name, _)| is_used(name));
    let settings: String = settings
        .map(|(name, values)| format!(" --set {name}={values:?}").replace(", ", ",").replace(['[', ']'], ""))
        .collect();
    let passes = if pipeline.starts_with('-') { pipeline } else { format!("-p '{pipeline}'") };
    let input = if text.contains("read") { format!("printf -- {:?} | ", sample.input) } else { String::new() };
    let ending = if sample.language.is_fortran() { "f90" } else { "tac" };
    format!("{headline}\n$ {input}do10 run fault.{ending} {passes}{alias}{settings}\n{text}{}\n", fault.detail)
}

#[derive(Default)]
struct Tally {
    failed_unoptimised: usize,
    /// For each pass, the programs that it changed.
    fired: BTreeMap<String, usize>,
}

impl Tally {
    fn add(&mut self, fired: Vec<String>) {
        let bare = fired.iter().filter_map(|name| name.split(':').next()).collect::<std::collections::BTreeSet<_>>();
        bare.into_iter().for_each(|name| *self.fired.entry(name.to_owned()).or_default() += 1);
    }

    fn report(&self, seeds: &std::ops::Range<u64>) -> String {
        let (count, failed) = (seeds.end - seeds.start, self.failed_unoptimised);
        let row = |pass: &Pass| {
            let fired = self.fired.get(pass.name).copied().unwrap_or(0);
            format!("{:>10} {fired:>8} {:>5.1}%\n", pass.name, 100.0 * fired as f64 / count.max(1) as f64)
        };
        let rows: String = PASSES.iter().copied().map(row).collect();
        format!(
            "seeds {seeds:?}: {count} programs, of which {failed} fail unoptimised. Programs that each pass changed:\n{rows}"
        )
    }
}
