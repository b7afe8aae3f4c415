//! `do10 run`

mod assembly;
mod given;
mod launch;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use do10_ir::run::cache::CacheShape;
use do10_ir::run::{Calls, Datum, Ending, Limits, Mode};
use do10_lang::{Diagnostic, Language, Source};
use do10_runner::assembly::counted;
use do10_runner::{Compiled, Fault, Manner, Run};

use crate::console::{Console, diagnose, message};
use crate::failure::{Failure, Outcome};
use crate::input::{ProgramArgs, read_program, read_source};
use crate::pipeline::{PipelineArgs, check_compilable};
use given::given;
pub(super) use given::{note_gaps, values};
pub(super) use launch::Launch;

const EXAMPLES: &str = "\
The pipeline is -O0 unless you give another. READ takes from standard input.

Examples:
  do10 run sumsq.f90 --set n=3 --set a=1,2,3          A fragment, with its inputs
  do10 run sumsq.f90 --set n=3 --set 'a(2)=5' -O1 --count
  do10 run blas.f --routine ddot --set n=2 ...        One subprogram, with its arguments
  do10 run sumsq.f90 --set n=512 --cache 1k,32,2      Its cache misses, for each array
  do10 run gcd.bril -- 12 18                          Arguments for Bril's main
  do10 run lu.f90 -O2 --machine --count               Compiled, on the simulator
  do10 run hello.s --count                            RISC-V assembly, on the simulator
  do10 run ddot.s --like ddot.f --routine ddot ...    Assembly, with the original's arguments";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    pub(super) program: ProgramArgs,
    /// An input: n=3, an array's first elements a=1,2,3, or one element 'a(2,3)=5' or 'a[8]=5'
    #[arg(long, value_name = "NAME=VALUE")]
    pub(super) set: Vec<String>,
    /// Call the routine this many times, for one that keeps values between calls
    #[arg(long, value_name = "N", default_value_t = 1, requires = "routine", value_parser = clap::value_parser!(u16).range(1..))]
    calls: u16,
    /// Report how many statements were executed, or for assembly the instructions, cycles and stalls
    #[arg(long)]
    count: bool,
    /// Report each array's misses in a cache, such as 32k,64,8: its bytes, a line's bytes, and the lines in a set
    #[arg(long, value_name = "SIZE,LINE,WAYS")]
    pub(super) cache: Option<CacheShape>,
    /// Stop with an error after this many statements or instructions
    #[arg(long, value_name = "N")]
    pub(super) max_steps: Option<u64>,
    /// Borrow the declarations and results that it lacks from this program, as `equiv` does
    #[arg(long, value_name = "ORIGINAL")]
    like: Option<PathBuf>,
    /// Give INTEGERs 64 bits, as `equiv` does for an answer
    #[arg(long)]
    wide: bool,
    /// Play each `if ?` and each undefined routine from standard input, as `equiv` does
    #[arg(long)]
    stand_ins: bool,
    /// Point the routine's later pointers into its first one's array, at the offsets that --set gives them
    #[arg(long, requires = "routine")]
    overlap: bool,
    /// Afterwards, print the input that was left unread
    #[arg(long)]
    unread: bool,
    /// The arguments of main, in Bril or assembly
    #[arg(last = true, value_name = "ARGS")]
    pub(super) arguments: Vec<String>,
    #[command(flatten)]
    pub(super) pipeline: PipelineArgs,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    let (source, language) = args.program.source()?;
    if language == Language::Assembly {
        return assembly::run(&args, &source, console);
    }
    let lender = args.like.as_ref().map(|path| {
        let (source, language) = read_source(path, Language::from_path(path).or(args.program.lang))?;
        read_program(&source, language, &args.program.options())
    });
    let lender = lender.transpose()?;
    let like = lender.as_ref();
    let mut loaded = args.program.load_from(source, language, like)?;
    let run = args.launch().start_like(std::mem::take(&mut loaded.program), &loaded, like)?;
    let source = loaded.source;
    let mode = Mode { wide: args.wide, stand_ins: args.stand_ins, ..Mode::default() };
    let pipeline = args.pipeline.chosen(0)?;
    if pipeline.reaches_machine() && mode != Mode::default() {
        return Err(Failure::refused(
            "--wide and --stand-ins are for the interpreter; leave them out to run machine code",
        ));
    }
    if pipeline.reaches_machine() && args.cache.is_some() {
        return Err(Failure::refused("--cache is for the interpreter; leave out --machine and the machine's passes"));
    }
    check_compilable(&pipeline, run.program(), &source)?;
    let run = run.after(&pipeline, Manner { is_counted: args.count, mode, like });

    let given = given(&run, &args.arguments, &args.set)?;
    let (end, counts) = with_output(console, |output| execute(&args, &run, &given, output))?;

    if let Ok(ending) = &end {
        print_ending(&args, &run, ending, console)?;
    }
    console.flush()?;
    let ended = end.map_err(|fault| report(fault, &source)).and_then(|ending| stopped(&ending));
    counts.iter().for_each(message);
    ended
}

/// How it ended, and what `--count` and `--cache` say.
fn execute(
    args: &Args,
    run: &Run,
    given: &[Datum],
    output: &mut dyn Write,
) -> Outcome<(Result<Ending, Fault>, Vec<String>)> {
    let (input, limits) = (&mut io::stdin().lock(), args.limits());
    if run.program().is_machine_code() {
        let simulated = Compiled::new(run.program()).map_err(Failure::Refused)?.run(given, limits, input, output);
        return Ok((simulated.end, args.count.then(|| counted(simulated.counts)).into_iter().collect()));
    }
    let (outcome, table) = match args.cache {
        Some(shape) => {
            let (outcome, counts) = run.execute_with_cache(shape, given, limits, input, output);
            (outcome, Some(format!("cache: {shape}\n{counts}")))
        }
        None => (run.execute(given, limits, input, output), None),
    };
    let executed = args.count.then(|| format!("executed: {}", outcome.executed));
    let end = outcome.end.map_err(|failure| Fault::new(failure, run.program()));
    Ok((end, executed.into_iter().chain(table).collect()))
}

impl Args {
    pub(super) fn launch(&self) -> Launch {
        let calls = Calls { times: self.calls.into(), overlap: self.overlap };
        Launch { is_of_routine: self.program.routine.is_some(), calls }
    }

    /// Whether it has an option with which `equiv` has a difference shown again.
    pub(super) fn is_replay(&self) -> bool {
        self.like.is_some() || self.wide || self.stand_ins || self.unread
    }

    fn limits(&self) -> Limits {
        Limits { steps: self.max_steps.unwrap_or(u64::MAX), ..Limits::default() }
    }
}

/// Someone who is watching sees each line as it is printed.
fn with_output<T>(console: &mut Console, run: impl FnOnce(&mut dyn Write) -> T) -> T {
    let mut stdout = io::stdout();
    run(if stdout.is_terminal() { &mut stdout } else { console })
}

fn print_ending(args: &Args, run: &Run, ending: &Ending, console: &mut Console) -> Outcome {
    ending.lines(run.entry()).try_for_each(|line| writeln!(console, "{line}"))?;
    if args.unread { print_unread(console) } else { Ok(()) }
}

/// As with gfortran, the message of a STOP goes to standard error, and its code is the exit status.
fn stopped(ending: &Ending) -> Outcome {
    if let Some(status) = ending.status.as_ref().filter(|status| !status.message.is_empty()) {
        message(status.message.replace(char::is_control, " "));
    }
    if ending.exit_status() == 0 { Ok(()) } else { Err(Failure::Stopped(ending.exit_status())) }
}

fn print_unread(console: &mut Console) -> Outcome {
    let rest = io::read_to_string(io::stdin())?;
    Ok(writeln!(console, "unread: {}", rest.split_whitespace().collect::<Vec<_>>().join(" "))?)
}

pub(super) fn report(fault: Fault, source: &Source) -> Failure {
    match fault {
        Fault::Output(kind) => Failure::Output(kind.into()),
        Fault::Given(problem) => Failure::Refused(format!("--set: {problem}")),
        Fault::Program { message, span, statement, calls } => {
            let mut diagnostic = Diagnostic::error(span, message);
            if let Some(statement) = statement {
                diagnostic = diagnostic.label(format!("at {statement}"));
            }
            for call in calls {
                diagnostic = diagnostic.also(call, "during this call");
            }
            diagnose(source, &[diagnostic]);
            Failure::Negative
        }
    }
}
