//! `do10 run`

mod assembly;
mod given;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use do10_ir::run::{Calls, Datum, Ending, Limits, Mode};
use do10_ir::{Program, RoutineId};
use do10_lang::{Diagnostic, Language, Source};
use do10_runner::assembly::counted;
use do10_runner::{Compiled, Fault, Manner, Run, Start, Unrunnable};

use crate::console::{Console, diagnose, message};
use crate::failure::{Failure, Outcome};
use crate::input::{Loaded, ProgramArgs, read_program, read_source};
use crate::pipeline::{PipelineArgs, check_compilable};
use given::given;

const EXAMPLES: &str = "\
The pipeline is -O0 unless you give another. READ takes from standard input.

Examples:
  do10 run sumsq.f90 --set n=3 --set a=1,2,3          A fragment, with its inputs
  do10 run sumsq.f90 --set n=3 --set 'a(2)=5' -O1 --count
  do10 run blas.f --routine ddot --set n=2 ...        One subprogram, with its arguments
  do10 run gcd.bril -- 12 18                          Arguments for Bril's main
  do10 run lu.f90 -O2 --machine --count               Compiled, on the simulator
  do10 run hello.s --count                            RISC-V assembly, on the simulator
  do10 run ddot.s --like ddot.f --routine ddot ...    Assembly, with the original's arguments";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// An input: n=3, an array's first elements a=1,2,3, or one element 'a(2,3)=5' or 'a[8]=5'
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Call the routine this many times, for one that keeps values between calls
    #[arg(long, value_name = "N", default_value_t = 1, requires = "routine", value_parser = clap::value_parser!(u16).range(1..))]
    calls: u16,
    /// Report how many statements were executed, or for assembly the instructions, cycles and stalls
    #[arg(long)]
    count: bool,
    /// Stop with an error after this many statements or instructions
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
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
    arguments: Vec<String>,
    #[command(flatten)]
    pipeline: PipelineArgs,
}

pub fn run(args: Args, console: &mut Console) -> Outcome {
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
    let Loaded { program, source, language, routines } = args.program.load_from(source, language, like)?;
    let run = started(&args, program, &source, language, &routines, like)?;
    let mode = Mode { wide: args.wide, stand_ins: args.stand_ins, ..Mode::default() };
    let pipeline = args.pipeline.chosen(0)?;
    if pipeline.reaches_machine() && mode != Mode::default() {
        return Err(Failure::refused(
            "--wide and --stand-ins are for the interpreter; leave them out to run machine code",
        ));
    }
    check_compilable(&pipeline, run.program(), &source)?;
    let run = run.after(&pipeline, Manner { is_counted: args.count, mode, like });

    let given = given(&run, &args.arguments, &args.set)?;
    let (end, counts) = with_output(console, |output| execute(&run, &given, args.limits(), output))?;

    if let Ok(ending) = &end {
        print_ending(&args, &run, ending, console)?;
    }
    console.flush()?;
    let ended = end.map_err(|fault| report(fault, &source)).and_then(|ending| stopped(&ending));
    if args.count {
        message(counts);
    }
    ended
}

/// The run of the main program, or of the routine that `--routine` names.
fn started(
    args: &Args,
    program: Program,
    source: &Source,
    language: Language,
    routines: &[RoutineId],
    like: Option<&Program>,
) -> Outcome<Run> {
    let name = routines.first().map_or("NAME".into(), |&routine| program[routine].name.clone());
    let calls = Calls { times: args.calls.into(), overlap: args.overlap };
    let start = args.program.routine.is_some().then(|| Start { routine: routines[0], calls, like });
    Run::new(program, language, start).map_err(|why| {
        Failure::Refused(match why {
            Unrunnable::NoStart => {
                format!("{} has no main program; name a routine, as in --routine {name}", source.name)
            }
            Unrunnable::Argument => format!("`{name}` takes an argument that --set cannot give"),
        })
    })
}

/// How it ended, and what `--count` says.
fn execute(
    run: &Run,
    given: &[Datum],
    limits: Limits,
    output: &mut dyn Write,
) -> Outcome<(Result<Ending, Fault>, String)> {
    let input = &mut io::stdin().lock();
    if run.program().is_machine_code() {
        let simulated = Compiled::new(run.program()).map_err(Failure::Refused)?.run(given, limits, input, output);
        return Ok((simulated.end, counted(simulated.counts)));
    }
    let outcome = run.execute(given, limits, input, output);
    Ok((outcome.end.map_err(|failure| Fault::new(failure, run.program())), format!("executed: {}", outcome.executed)))
}

impl Args {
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

fn report(fault: Fault, source: &Source) -> Failure {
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
