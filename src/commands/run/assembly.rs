//! `do10 run FILE.s`

use std::io::{self, Write};
use std::path::Path;

use do10_backend::riscv::simulator::harness::{self, Harness, Job};
use do10_backend::riscv::simulator::{Fault, Simulator};
use do10_ir::run::Cause;
use do10_lang::{Language, Source};
use do10_runner::assembly::{counted, diagnostic};

use super::{Args, with_output};
use crate::console::{Console, diagnose, message};
use crate::failure::{Failure, Outcome};
use crate::input::read_source;

pub(crate) fn run(args: &Args, source: &Source, console: &mut Console) -> Outcome {
    refuse_other_options(args)?;
    if let Some(original) = &args.like {
        return run_like(args, source, original, console);
    }
    let image = do10_lang::assemble(source).map_err(|errors| Failure::reported(source, &errors))?;
    let mut simulator = Simulator::new(&image, args.limits()).map_err(|fault| report(&fault, source))?;
    let outcome = with_output(console, |output| simulator.run(&args.arguments, &mut io::stdin().lock(), output));
    if outcome.end.is_ok() && args.unread {
        super::print_unread(console)?;
    }
    console.flush()?;
    if !outcome.standard_error.is_empty() {
        message(String::from_utf8_lossy(&outcome.standard_error).trim_end());
    }
    let ended = match outcome.end {
        Ok(ending) if ending.status() == 0 => Ok(()),
        Ok(ending) => {
            message(format_args!("the program ended with status {}", ending.status()));
            Err(Failure::Negative)
        }
        Err(fault) => Err(report(&fault, source)),
    };
    if args.count {
        message(counted(outcome.counts));
    }
    ended
}

/// Runs it in the place of another program, with that program's inputs and results.
fn run_like(args: &Args, source: &Source, original: &Path, console: &mut Console) -> Outcome {
    let lang = Language::from_path(original).or(args.program.lang.filter(|&lang| lang != Language::Assembly));
    let (text, language) = read_source(original, lang)?;
    let loaded = args.program.load_from(text, language, None)?;
    let program = &loaded.program;
    let image = do10_lang::assemble_with(source, &harness::loans(program));
    let image = image.map_err(|errors| Failure::reported(source, &errors))?;
    let run = args.launch().start(program.clone(), &loaded)?;
    let harness = match run.program().entry() == program.entry() {
        true => Harness::whole(program, &image),
        false => Harness::calling(run.program(), program, &image),
    };
    let (harness, given) = (harness.map_err(Failure::Refused)?, super::given(&run, &args.arguments, &args.set)?);

    let simulated = with_output(console, |output| {
        harness.run(&image, Job::new(&given, args.limits(), &mut io::stdin().lock(), output))
    });
    if let Ok(ending) = &simulated.end {
        super::print_ending(args, &run, ending, console)?;
    }
    console.flush()?;
    let ended = simulated.end.map(drop).map_err(|fault| report(&fault, source));
    if args.count {
        message(counted(simulated.counts));
    }
    ended
}

fn refuse_other_options(args: &Args) -> Outcome {
    let untyped = "which declares nothing; add --like with the program that it replaces";
    let (as_written, is_alone) = ("which is run as it is written", args.like.is_none());
    let options = [
        (is_alone && !args.set.is_empty(), "--set", untyped),
        (is_alone && args.program.live.is_some(), "--live", untyped),
        (is_alone && args.program.routine.is_some(), "--routine", untyped),
        (args.cache.is_some(), "--cache", "since the interpreter counts the misses"),
        (args.wide, "--wide", as_written),
        (args.stand_ins, "--stand-ins", as_written),
        (args.pipeline.is_given(), "a pipeline", as_written),
    ];
    match options.iter().find(|option| option.0) {
        Some((_, option, why)) => Err(Failure::Refused(format!("{option} does not apply to assembly, {why}"))),
        None => Ok(()),
    }
}

fn report(fault: &Fault, source: &Source) -> Failure {
    match fault.cause {
        Cause::Output(kind) => return Failure::Output(kind.into()),
        Cause::Given => return Failure::Refused(format!("--set: {fault}")),
        _ => {}
    }
    diagnose(source, &[diagnostic(fault)]);
    Failure::Negative
}
