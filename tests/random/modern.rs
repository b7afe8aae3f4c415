//! Programs with modules, array statements and text. The front end does most of the work here, and the unoptimised
//! run would share its mistakes, so gfortran is the judge.

use do10_labs::generate::{Kind, Sample, generate};

use super::judge::{self, Fault, Original};
use super::{gfortran, seeds};

/// Each level, and the simulator at the lowest and the highest.
const PIPELINES: [&str; 6] = ["-O0", "-O1", "-O2", "-O3", "-O0 --machine", "-O3 --machine"];

#[test]
fn modern_programs_print_what_gfortran_prints() {
    let has_gfortran = crate::support::installed("gfortran");
    let seeds = seeds("DO10_MODERN", 8);
    let (mut failing, mut unjudged) = (Vec::new(), Vec::new());
    for seed in seeds.clone() {
        let sample = generate(Kind::Modern, seed);
        let expected = has_gfortran.then(|| gfortran::strict_output(&sample)).transpose().unwrap_or_else(|why| {
            eprintln!("seed {seed}: gfortran failed\n{}{why}", sample.text);
            unjudged.push(seed);
            None
        });
        if let Err(Fault { headline, detail }) = try_sample(&sample, expected) {
            eprintln!("seed {seed}: {headline}\n{}input: {:?}\n{detail}", sample.text, sample.input);
            failing.push((seed, headline));
        }
    }
    eprintln!("seeds {seeds:?}: gfortran failed on {unjudged:?}");
    assert!(failing.is_empty(), "these seeds fail: {failing:?}");
    // gfortran has faults of its own, but more than a few would mean that the programs are not valid.
    assert!(unjudged.len() <= seeds.count().div_ceil(100), "gfortran failed on too many programs");
}

fn try_sample(sample: &Sample, expected: Option<String>) -> Result<(), Fault> {
    let Some(original) = Original::new(sample, &sample.text)? else {
        let failure = judge::read(sample.language, &sample.text).and_then(|program| judge::run(sample, &program));
        return Err(judge::fault("the unoptimised run fails", failure.unwrap_err()));
    };
    if let Some(expected) = expected {
        judge::same("do10 does not print what gfortran prints", &expected, &original.behaviour)?;
    }
    PIPELINES.iter().try_for_each(|pipeline| original.judge_result(pipeline))
}

/// A change to the generator could lose a form, and no other test would fail.
#[test]
fn modern_programs_have_every_form() {
    let texts: Vec<String> = (0..100).map(|seed| generate(Kind::Modern, seed).text).collect();
    let forms = "  contains;only: wp, order;private;interface;elemental;present(;given;:-2);(order(;[(;elsewhere;\
                 forall;concurrent;allocate (;matmul;reshape;cshift;//;index(;advance=;merge;ishft";
    for form in forms.split(';') {
        let count = texts.iter().filter(|text| text.contains(form)).count();
        assert!(count >= 4, "only {count} programs have `{form}`");
    }
    let overlaps = |line: &&str| {
        let Some((left, right)) = line.trim().split_once(" = ") else { return false };
        left.split_once('(').is_some_and(|(name, _)| right.contains(&format!("{name}(")))
    };
    let count = texts.iter().flat_map(|text| text.lines()).filter(overlaps).count();
    assert!(count >= 300, "only {count} assignments have parts of one variable on both sides");
}

#[test]
fn a_seed_gives_the_same_modern_program_everywhere() {
    let Sample { text, input, .. } = generate(Kind::Modern, 4);
    insta::assert_snapshot!(format!("{text}input: {input:?}\n"));
}
