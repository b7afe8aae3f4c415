//! How often the checker is wrong, each way. The book's page on testing describes the long mode.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::empty;

use do10_ir::run::{Datum, Machine, Mode, Selector};
use do10_ir::{Action, BinaryOp, Branch, Edit, Expr, Instr, Operand, PassRecord, Program, Record, Routine, Step, Test};
use do10_ir::{Type, Value, verify};
use do10_labs::equiv::{Obstacle, Rules, Verdict, check, check_passes, prove};
use do10_labs::generate::{Kind, generate};
use do10_lang::{Language, Options, Source};
use do10_passes::{PASSES, Pipeline};
use do10_render::listing::listing;
use fastrand::Rng;

use crate::support;

const MUTANTS_OF_EACH: usize = 8;
/// A slow mutant would otherwise keep the exhaustive search going for minutes.
const MOST_SEARCHED: u64 = 20_000_000;
/// Programs of the size that a student is asked to optimise by hand.
const LONGEST_MUTATED: usize = 80;

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn read(language: Language, text: &str) -> Program {
    do10_lang::read(&Source::new("generated", text), language, &Options::default()).unwrap().program
}

/// The book's fragments, and then random programs without end.
fn originals(kinds: &[Kind]) -> impl Iterator<Item = (String, Program)> {
    let examples =
        ["sumsq.f90", "saxpy.f90", "lostcopy.tac", "partial.tac", "partition.tac", "pointer.tac", "swap.tac"];
    let examples = examples.into_iter().map(|name| {
        let text = std::fs::read_to_string(format!("{}/book/examples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        (name.to_owned(), read(Language::from_path(name).unwrap(), &text))
    });
    examples.chain((setting("DO10_SEED", 0)..).map(|seed| {
        let sample = generate(kinds[seed as usize % kinds.len()], seed);
        (format!("seed {seed}"), read(sample.language, &sample.text))
    }))
}

fn optimised(program: &Program, pipeline: &Pipeline) -> Program {
    let mut program = program.clone();
    pipeline.run(&mut program);
    program
}

#[test]
fn correct_output_of_the_passes_is_accepted() {
    let (mut rng, mut tally) = (Rng::with_seed(1), BTreeMap::<&str, u64>::new());
    let kinds = [Kind::Fragment, Kind::Fragment, Kind::Fortran, Kind::Bril];
    let rules = Rules { effort: setting("DO10_EFFORT", 60_000), ..Rules::ANSWER };
    let passes: Vec<_> = PASSES.iter().filter(|pass| !pass.is_machine() && !pass.is_for_nests()).collect();
    for (name, original) in originals(&kinds).take(setting("DO10_CORRECT", 12) as usize) {
        let order: Vec<_> = (0..rng.u8(1..=6)).map(|_| passes[rng.u32(..passes.len() as u32) as usize].name).collect();
        let pipelines = [("-O1".to_owned(), Pipeline::level(1)), ("-O2".to_owned(), Pipeline::level(2))];
        for (passes, pipeline) in
            pipelines.into_iter().chain([(order.join(","), Pipeline::parse(&order.join(",")).unwrap())])
        {
            let other = optimised(&original, &pipeline);
            let verdict = check(&original, &other, rules);
            let kind = match &verdict {
                Verdict::Differs(_) => "rejected",
                Verdict::CouldNotTest(Obstacle::TooFewRuns { in_other: false, .. }) => {
                    "the original nearly always fails"
                }
                Verdict::CouldNotTest(_) => "rejected",
                _ => "accepted",
            };
            if kind == "rejected" {
                eprintln!("{name}, {passes}: {verdict}");
                show(&original, &other);
            }
            *tally.entry(kind).or_default() += 1;
        }
    }
    eprintln!("correct answers: {tally:?}");
    assert_eq!(tally.get("rejected"), None);
}

#[test]
fn wrong_answers_are_caught() {
    let (mut rng, mut tally) = (Rng::with_seed(2), BTreeMap::<String, u64>::new());
    let wanted = setting("DO10_MUTANTS", 30);
    let uses_z3 = setting("DO10_Z3", 0) > 0 && support::installed("z3");
    let (mut wrong, mut caught) = (0, 0);
    for (name, original) in originals(&[Kind::Fragment]).filter(|(_, program)| program.size() <= LONGEST_MUTATED) {
        let answer = optimised(&original, &Pipeline::level(rng.u8(0..=1)));
        for mutant in (0..200).filter_map(|_| mutated(&answer, &mut rng)).take(MUTANTS_OF_EACH) {
            let by_z3 = || {
                matches!(
                    prove(&original, &mutant, Rules { effort: 20_000, ..Rules::ANSWER }, 20),
                    Ok(Verdict::Differs(_))
                )
            };
            let judge = match () {
                _ if differs_somewhere_small(&original, &mutant) => "the exhaustive search",
                _ if uses_z3 && by_z3() => "z3",
                _ => {
                    *tally.entry("not shown wrong".into()).or_default() += 1;
                    continue;
                }
            };
            let verdict = check(&original, &mutant, Rules::ANSWER);
            let outcome = match verdict {
                Verdict::Differs(_) => "differs",
                Verdict::CouldNotTest(_) => "could not test",
                _ => "missed",
            };
            if outcome != "differs" {
                eprintln!("{name}, wrong by {judge}: {verdict}");
                show(&answer, &mutant);
            }
            *tally.entry(format!("wrong by {judge}, {outcome}")).or_default() += 1;
            (wrong, caught) = (wrong + 1, caught + u64::from(outcome == "differs"));
        }
        if wrong >= wanted {
            break;
        }
    }
    eprintln!("caught {caught} of {wrong}: {tally:#?}");
    assert!(caught * 1000 >= wrong * 995);
}

/// The later passes were recorded without the slip, and often write over it, which is the worst case.
#[test]
fn a_slip_in_any_pass_is_put_down_to_that_pass() {
    let (mut rng, mut wrong, mut caught) = (Rng::with_seed(3), 0, 0);
    for (name, original) in originals(&[Kind::Fragment]).filter(|(_, program)| program.size() <= LONGEST_MUTATED) {
        let mut record = Pipeline::level(2).record(&mut original.clone());
        record.passes.retain(PassRecord::changed);
        let Some(pass) = any(&mut rng, 0..record.passes.len()) else { continue };
        let right = Record { passes: record.passes[..=pass].to_vec(), ..Record::of(original) }.replay();
        let mut mutants = (0..50).filter_map(|_| mutated(&right, &mut rng));
        let Some(mutant) = mutants.find(|mutant| check(&right, mutant, Rules::PASS).difference().is_some()) else {
            continue;
        };
        for (routine, body) in mutant.defined() {
            let slips = body.stmts().filter(|&id| body[id].instr != right[routine][id].instr);
            let edits = slips.map(|id| Edit::Replace { id, instr: body[id].instr.clone() }).collect();
            let steps = &mut record.passes[pass].steps;
            steps.push(Step { routine, action: Action::Edits(edits), reason: steps[0].reason.clone() });
        }
        match check_passes(&record) {
            Err(found) if found.pass == pass => caught += 1,
            other => eprintln!("{name}, pass {pass}: {other:?}"),
        }
        wrong += 1;
        if wrong == setting("DO10_SLIPS", 4) {
            break;
        }
    }
    eprintln!("named {caught} of {wrong}");
    assert!(caught * 100 >= wrong * 99);
}

fn show(first: &Program, second: &Program) {
    if setting("DO10_SHOW", 0) > 0 {
        eprintln!("{}\n----\n{}\n====", listing(first), listing(second));
    }
}

/// One slip of the kinds that students make.
fn mutated(answer: &Program, rng: &mut Rng) -> Option<Program> {
    let mut program = answer.clone();
    let sites = answer.defined().flat_map(|(routine, body)| body.stmts().map(move |stmt| (routine, stmt)));
    let (id, stmt) = any(rng, sites)?;
    let (before, routine) = (&answer[id], &mut program.routines[id]);
    let mut instr = before[stmt].instr.clone();
    match (rng.u8(..7), &mut instr) {
        (0, _) => instr = Instr::Nop,
        (
            1,
            Instr::Assign { value: Expr::Binary(op, ..), .. }
            | Instr::Branch(Branch { test: Test::Compare(op, ..), .. }),
        ) => {
            use BinaryOp::*;
            *op = any(rng, if op.is_comparison() { [Lt, Le, Gt, Ge, Eq, Ne] } else { [Add, Sub, Mul, Div, Mod, Min] })?;
        }
        (2, Instr::Assign { value: Expr::Binary(_, a, b), .. }) => std::mem::swap(a, b),
        (2, Instr::Goto(_) | Instr::Branch(_)) => {
            let label = any(rng, before.instrs().flat_map(Instr::targets))?;
            instr = instr.retargeted(|_| label);
        }
        // Changing places with a statement above is a hoist, and a sinking too.
        (3, _) if !before[stmt].instr.is_jump() => {
            let above = before.above(do10_ir::Position::Before(stmt)).nth(rng.u8(..4).into())?;
            std::mem::swap(routine.instr_mut(above), &mut instr);
        }
        (4, _) => *instr.dest_mut()? = any(rng, before.instrs().filter_map(Instr::dest))?,
        (5 | 6, _) => {
            let mut operands = Vec::new();
            instr.each_operand(|operand| operands.push(operand));
            let old = any(rng, operands)?;
            let new = match old {
                Operand::Const(Value::Int(n)) => n.wrapping_add(any(rng, [-4, -1, 1, 4])?).into(),
                _ => any(rng, before.instrs().filter_map(Instr::dest).chain(before.inputs.iter().copied()))?.into(),
            };
            instr.each_operand_mut(|operand| *operand = if *operand == old { new } else { *operand });
        }
        _ => return None,
    }
    let is_changed = instr != before[stmt].instr;
    *routine.instr_mut(stmt) = instr;
    (is_changed && verify(&program).is_ok()).then_some(program)
}

fn any<T>(rng: &mut Rng, choices: impl IntoIterator<Item = T>) -> Option<T> {
    let mut choices: Vec<T> = choices.into_iter().collect();
    (!choices.is_empty()).then(|| choices.swap_remove(rng.u32(..choices.len() as u32) as usize))
}

/// Tries every way of giving the first four scalar inputs a value from -2 to 5. It shares no code with the checker.
fn differs_somewhere_small(original: &Program, other: &Program) -> bool {
    let fragment = &original[original.entry().unwrap()];
    let scalars = fragment.inputs.iter().filter(|&&var| fragment[var].is_scalar()).count().min(4);
    let mut first = Machine::new(original).unwrap();
    let mut second = Machine::in_mode(other, Mode { wide: true, ..Mode::default() }).unwrap();
    (first.limits.steps, second.limits.steps) = (10_000, 2_000_000);
    let executed = Cell::new(0);
    (0..8_i64.pow(scalars as u32)).take_while(|_| executed.get() < MOST_SEARCHED).any(|digits| {
        let given = small_input(fragment, digits);
        let mut printed = [Vec::new(), Vec::new()];
        let run = |machine: &mut Machine, printed: &mut Vec<u8>| {
            let outcome = machine.run(&given, &mut empty(), printed);
            executed.update(|count| count + outcome.executed);
            outcome.end
        };
        let Ok(expected) = run(&mut first, &mut printed[0]) else { return false };
        match run(&mut second, &mut printed[1]) {
            Ok(ending) => {
                format!("{:?}", ending.results) != format!("{:?}", expected.results) || printed[0] != printed[1]
            }
            Err(_) => true,
        }
    })
}

fn small_input(fragment: &Routine, mut digits: i64) -> Vec<Datum> {
    let mut given = Vec::new();
    for &var in fragment.inputs.iter().filter(|&&var| !fragment[var].ty.is_address()) {
        let value = |n: i64| match fragment[var].ty {
            Type::Real => Value::Real(n as f32),
            Type::Double => Value::Double(n as f64),
            ty if ty.is_logical() => Value::Logical(n > 0),
            _ => Value::Int(n),
        };
        if fragment[var].is_scalar() {
            given.push(Datum::scalar(var, value((digits + 3) % 8 - 2)));
            digits /= 8;
        } else if fragment[var].bound_variables().is_empty() {
            let length = fragment[var].bytes().map_or(24, |bytes| bytes / fragment[var].ty.size()).min(24) as u32;
            given.extend((0..length).map(|n| Datum {
                var,
                place: Selector::Nth(n),
                value: value(i64::from(n * 7 % 11) - 3),
            }));
        }
    }
    given
}
