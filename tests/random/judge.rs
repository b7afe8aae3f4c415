//! What must hold of one program under one pipeline.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use do10_backend::bril;
use do10_backend::riscv::refusal;
use do10_ir::machine::Stage;
use do10_ir::run::{Datum, Limits, Machine};
use do10_ir::{Dialect, Program, Routine, VarId, verify};
use do10_labs::generate::Sample;
use do10_lang::{Language, Options, Source};
use do10_passes::Pipeline;
use do10_passes::analysis::Precision;
use do10_render::listing::listing;
use do10_runner::Compiled;

/// A pipeline is `-O1` or `lcse,dce`, and may go on with this and a precision.
pub const ALIAS: &str = " --alias ";
/// The precision that only a huge routine gets, and that no option names.
pub const POOLED: &str = "pooled";
/// A level may go on with this.
pub const MACHINE: &str = " --machine";
pub const UNREAD: &str = "the program does not read";
/// Far more than a generated program needs, but a shrunk one may never end.
const STEPS: u64 = 200_000;

pub struct Fault {
    /// What went wrong and in which pass, with nothing that depends on the program.
    pub headline: String,
    pub detail: String,
}

/// A program that runs without error, and what it does.
pub struct Original<'a> {
    sample: &'a Sample,
    program: Program,
    pub behaviour: String,
}

impl<'a> Original<'a> {
    /// Gives `None` if the run fails, since a pass may then do anything.
    pub fn new(sample: &'a Sample, text: &str) -> Result<Option<Original<'a>>, Fault> {
        without_panic(|| {
            let program = read(sample.language, text).map_err(|why| fault(UNREAD, why))?;
            verify(&program).map_err(|broken| fault("the reader broke the IR", broken))?;
            Ok(run(sample, &program).ok().map(|behaviour| Original { sample, program, behaviour }))
        })
    }

    /// Checks the program after each pass that changes it, and adds those passes to `fired`.
    pub fn judge(&self, pipeline: &str, thorough: bool, fired: &mut Vec<String>) -> Result<(), Fault> {
        let (pipeline, alias) = pipeline.split_once(ALIAS).unwrap_or((pipeline, "points-to"));
        let pipeline = self::pipeline(pipeline).ok_or_else(|| fault("there is no such pipeline", ""))?;
        let pipeline = pipeline.aliasing(if alias == POOLED { Precision::Pooled } else { alias.parse().unwrap() });
        let pipeline = if pipeline.reaches_machine() { pipeline.to_assembly() } else { pipeline };
        without_panic(|| {
            if pipeline.reaches_machine()
                && refusal::check(&self.program, &pipeline).is_err_and(|it| it.help.contains("regalloc"))
            {
                return Ok(());
            }
            let mut optimised = self.program.clone();
            pipeline.inspect(&mut optimised, |name, program| {
                fired.push(name.to_owned());
                let pass = name.split(':').next().unwrap_or(name);
                verify(program).map_err(|broken| fault(format!("{pass} broke the IR"), broken))?;
                // Machine code can be run only once it has its frames.
                if program.defined().any(|(_, routine)| [Stage::Selected, Stage::Allocated].contains(&routine.stage)) {
                    return Ok(());
                }
                self.agrees(program, || format!("{pass} changed what the program does"))
            })?;
            if !thorough {
                return Ok(());
            }
            let listed = listing(&optimised);
            if !optimised.is_machine_code() {
                self.reads_back(&listed, !optimised.routines.values().any(Routine::has_modes))?;
                self.exports(&optimised)?;
            }
            let mut again = self.program.clone();
            let record = pipeline.record(&mut again);
            same("a second optimisation gave another listing", &listed, &listing(&again))?;
            same("replaying the record gave another listing", &listed, &listing(&record.replay()))
        })
    }

    /// Checks only what the whole pipeline gives, and its listing, which is much quicker for a long program.
    pub fn judge_result(&self, name: &str) -> Result<(), Fault> {
        let pipeline = pipeline(name).ok_or_else(|| fault("there is no such pipeline", ""))?;
        let pipeline = if pipeline.reaches_machine() { pipeline.to_assembly() } else { pipeline };
        without_panic(|| {
            let mut optimised = self.program.clone();
            pipeline.run(&mut optimised);
            verify(&optimised).map_err(|broken| fault(format!("{name} broke the IR"), broken))?;
            self.agrees(&optimised, || format!("{name} changed what the program does"))?;
            if optimised.is_machine_code() {
                return Ok(());
            }
            self.reads_back(&listing(&optimised), !optimised.routines.values().any(Routine::has_modes))
        })
    }

    fn agrees(&self, program: &Program, headline: impl Fn() -> String) -> Result<(), Fault> {
        match run_for(20 * STEPS, self.sample, program) {
            Ok(behaviour) if behaviour == self.behaviour => Ok(()),
            other => {
                Err(fault(headline(), format!("before: {:?}\nafter: {other:?}\n{}", self.behaviour, listing(program))))
            }
        }
    }

    /// An offset such as `j + 12` reads back as two statements.
    fn reads_back(&self, listed: &str, is_plain: bool) -> Result<(), Fault> {
        let program = read(Language::Tac, listed).map_err(|why| fault("a listing does not read", why))?;
        verify(&program).map_err(|broken| fault("a listing reads as broken IR", broken))?;
        if is_plain {
            same("a listing prints differently once it is read", listed, &listing(&program))?;
        }
        self.agrees(&program, || "a listing means something else".into())
    }

    /// Bril prints numbers in its own way, and a fragment's results without their names.
    fn exports(&self, optimised: &Program) -> Result<(), Fault> {
        let Ok(text) = bril::text(optimised) else { return Ok(()) };
        let exported = read(Language::Bril, &text).map_err(|why| fault("exported Bril does not read", why))?;
        if optimised.dialect == Dialect::Bril {
            return self.agrees(&exported, || "exported Bril does something else".into());
        }
        let numbers = |text: &str| -> Vec<String> {
            let value = |word: &str| match word {
                "T" | "true" => Some("true".to_owned()),
                "F" | "false" => Some("false".to_owned()),
                _ if word.parse::<i64>().is_ok() => Some(word.to_owned()),
                _ => word.parse::<f64>().ok().filter(|_| word.contains('.')).map(|x| format!("{x:.6e}")),
            };
            text.split_whitespace().filter_map(value).collect()
        };
        // Its `main` takes a fragment's inputs in order, but not always under their own names.
        let (Some(fragment), Some(main)) = (optimised.entry(), exported.entry()) else { return Ok(()) };
        let (fragment, params) = (&optimised[fragment], &exported[main].params);
        let by_position = |(&input, &param): (&VarId, &VarId)| {
            let setting = self.sample.settings.iter().find(|setting| setting.0 == fragment[input].name)?;
            Some((exported[main][param].name.to_string(), setting.1.clone()))
        };
        let settings = fragment.inputs.iter().zip(params).filter_map(by_position).collect();
        match run_for(20 * STEPS, &Sample { settings, ..self.sample.clone() }, &exported) {
            Ok(printed) if numbers(&printed) == numbers(&self.behaviour) => Ok(()),
            other => Err(fault(
                "exported Bril prints other values",
                format!("before: {:?}\nafter: {other:?}\n{text}", self.behaviour),
            )),
        }
    }
}

pub fn pipeline(text: &str) -> Option<Pipeline> {
    match text.strip_prefix("-O") {
        Some(level) if let Some(level) = level.strip_suffix(MACHINE) => level.parse().ok().map(Pipeline::machine_level),
        Some(level) => level.parse().ok().map(Pipeline::level),
        None => Pipeline::parse(text).ok(),
    }
}

pub fn read(language: Language, text: &str) -> Result<Program, String> {
    let source = Source::new("fault", text);
    let reading = do10_lang::read(&source, language, &Options::default());
    reading.map(|reading| reading.program).map_err(|errors| errors[0].render(&source, false))
}

/// What the program prints, and then its results.
pub fn run(sample: &Sample, program: &Program) -> Result<String, String> {
    run_for(STEPS, sample, program)
}

fn run_for(steps: u64, sample: &Sample, program: &Program) -> Result<String, String> {
    let entry = program.entry().ok_or("there is nothing to run")?;
    let (given, mut printed): (Vec<Datum>, _) = (sample.given(&program[entry]), Vec::new());
    let input = &mut sample.input.as_bytes();
    let ending = if program.is_machine_code() {
        let limits = Limits { steps: 10 * steps, ..Limits::default() };
        Compiled::new(program)?.run(&given, limits, input, &mut printed).end.map_err(|fault| format!("{fault:?}"))?
    } else {
        let mut machine = Machine::new(program).expect("it has an entry");
        machine.limits.steps = steps;
        machine.run(&given, input, &mut printed).end.map_err(|failure| failure.message)?
    };
    let results = ending.results.iter().map(|result| format!("{}\n", result.spelt(&program[entry])));
    Ok(String::from_utf8_lossy(&printed).into_owned() + &results.collect::<String>())
}

pub fn same(headline: &str, expected: &str, got: &str) -> Result<(), Fault> {
    if expected == got { Ok(()) } else { Err(fault(headline, format!("{expected}became\n{got}"))) }
}

pub fn fault(headline: impl Into<String>, detail: impl ToString) -> Fault {
    Fault { headline: headline.into(), detail: detail.to_string() }
}

/// Turns a panic into a fault, quietly, so that it can be shrunk like any other.
fn without_panic<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    thread_local!(static CAUGHT: RefCell<Option<Fault>> = const { RefCell::new(None) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            CAUGHT.with_borrow_mut(|caught| match (caught, info.location()) {
                (Some(caught), Some(place)) => *caught = fault(format!("a panic at {place}"), info),
                _ => usual(info),
            });
        }));
    });
    CAUGHT.set(Some(fault("a panic", "")));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    let caught = CAUGHT.take().expect("it was set above");
    outcome.unwrap_or(Err(caught))
}
