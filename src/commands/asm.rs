//! `do10 asm`

use std::io::Write;
use std::path::PathBuf;

use do10_backend::riscv::Assembly;
use do10_course::output::Seal;

use crate::console::Console;
use crate::disk::write_file;
use crate::failure::Outcome;
use crate::input::ProgramArgs;
use crate::pipeline::PipelineArgs;

const EXAMPLES: &str = "\
The pipeline is -O0 unless you give another. The code is RV64 for the GNU assembler,
and calls and is called as gfortran's is.

Examples:
  do10 asm sumsq.f90                      Plain code, a few instructions to a statement
  do10 asm sumsq.f90 -O2 -o sumsq.s       The fewest instructions
  do10 asm sumsq.f90 -p licm,allocate:3   These passes, and what more it takes
  do10 opt sumsq.f90 -O2 --machine        How each pass got there, and why
  riscv64-linux-gnu-gfortran sumsq.s      Assemble and link it";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pipeline: PipelineArgs,
}

pub(crate) fn run(mut args: Args, console: &mut Console) -> Outcome {
    args.pipeline.machine = true;
    let mut loaded = args.program.load()?;
    let pipeline = args.pipeline.displaying(0, &loaded)?;
    loaded.optimise(|program| pipeline.run(program));
    let text = Assembly::of(&loaded.program, &loaded.routines).text;
    match &args.output {
        Some(path) => {
            args.program.protect(path)?;
            write_file(path, text.as_bytes(), Some(Seal::Line("# ", "")))
        }
        None => Ok(console.write_all(text.as_bytes())?),
    }
}
