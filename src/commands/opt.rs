//! `do10 opt`

mod check;

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use do10_backend::bril;
use do10_ir::Record;
use do10_lang::Diagnostic;
use do10_render::format::{json, latex, markdown};
use do10_render::{Part, Report, counted, files, listing, views};

use crate::console::{Console, message};
use crate::disk::write_folder;
use crate::failure::{Failure, Outcome};
use crate::input::{Loaded, ProgramArgs};
use crate::pipeline::PipelineArgs;

const EXAMPLES: &str = "\
The pipeline is -O1 unless you give another.
Changes are marked + added, - removed, ~ changed and > moved.

Examples:
  do10 opt sumsq.f90                      The classic lecture, pass by pass
  do10 opt sumsq.f90 -p lcse,licm         Just these passes
  do10 opt sumsq.f90 --no sr              Without strength reduction
  do10 opt sumsq.f90 --final > fast.tac   Only the result, which reads back
  do10 opt sumsq.f90 --out figures        Listings and graphs around each pass
  do10 opt matmul.f90 -p interchange@j    One change to a loop nest, as Fortran
  do10 opt product.f90 -p nests --format f90 > fast.f90
                                          Faster Fortran, for another compiler";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    pub(super) program: ProgramArgs,
    /// Print only the resulting program
    #[arg(long = "final", conflicts_with_all = ["declined", "full"])]
    only_final: bool,
    /// How to write it
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Also write each pass's listings and flow graphs (.tac, .dot, .svg) into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also tell what each pass left alone, and why
    #[arg(long)]
    declined: bool,
    /// Never fold unchanged statements away
    #[arg(long)]
    full: bool,
    /// Test that each pass kept the program's meaning, and name the first step that did not
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    pub(super) pipeline: PipelineArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// For a terminal
    #[value(alias = "tac")]
    Text,
    /// The record of every step; with --final, the statements
    Json,
    /// Markdown
    #[value(alias = "markdown")]
    Md,
    /// A document for pdflatex
    #[value(alias = "tex")]
    Latex,
    /// The resulting program as Bril's text
    Bril,
    /// The resulting program as Bril's JSON
    BrilJson,
    /// The whole source after the passes on its loop nests, in free form
    #[value(alias = "fortran")]
    F90,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    let mut loaded = args.program.load()?;
    if args.format == Format::F90 {
        return write_fortran(&args, &loaded, console);
    }
    let only_final = args.only_final || matches!(args.format, Format::Bril | Format::BrilJson);
    if only_final && args.out.is_none() && !args.check {
        let pipeline = args.pipeline.displaying(1, &loaded)?;
        loaded.optimise(|program| pipeline.run(program));
        return write_program(&loaded, args.format, console);
    }

    let unchanged = args.check.then(|| loaded.program.clone());
    let pipeline = args.pipeline.displaying(1, &loaded)?;
    let record = loaded.optimise(|program| pipeline.record(program));
    // The files come first, so that they are whole even if the reader of the report stops early.
    if let Some(dir) = &args.out {
        write_files(dir, &args.program, &record, &loaded)?;
    }
    if only_final {
        write_program(&loaded, args.format, console)?;
    } else {
        write_report(&args, &loaded, &record, console)?;
    }
    console.flush()?;
    unchanged.map_or(Ok(()), |unchanged| check::check_all(&unchanged, &record))
}

fn write_fortran(args: &Args, loaded: &Loaded, console: &mut Console) -> Outcome {
    let (program, pipeline) = (&loaded.program, args.pipeline.chosen(3)?);
    let origin = program.origin.as_ref().ok_or_else(|| Failure::refused("only Fortran can be written as Fortran"))?;
    if args.out.is_some() || args.check || args.program.routine.is_some() {
        return Err(Failure::refused(
            "Fortran is written for a whole file, and alone; leave out --out, --check and --routine",
        ));
    }
    if args.pipeline.names_passes() && pipeline.passes().any(|pass| !pass.is_for_nests()) {
        message("note: only the passes on loop nests make a difference to Fortran");
    }
    let (found, record) = pipeline.transform_nests(program);
    for step in record.iter().filter(|pass| !pass.changed() && pass.name != "nests").flat_map(|pass| &pass.steps) {
        message(format_args!("note: {}", do10_render::nests::sentence(step)));
    }
    Ok(console.write_all(origin.fortran(&found.nests).map_err(Failure::Refused)?.as_bytes())?)
}

fn write_files(dir: &Path, input: &ProgramArgs, record: &Record, loaded: &Loaded) -> Outcome {
    let (files, notes) = files::of_passes(record, &loaded.routines);
    let files: Vec<(String, String)> = files.into_iter().map(|file| (file.name, file.text)).collect();
    for (name, text) in &files {
        if *text != loaded.source.text {
            input.protect(&dir.join(name))?;
        }
    }
    let is_of_a_pass = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_digit()) && (name.contains(".before.") || name.contains(".after."))
    };
    write_folder(dir, &files, |name| is_of_a_pass(name) && !input.has_file(&dir.join(name)))?;
    notes.iter().for_each(|note| message(format_args!("note: {note}")));
    message(format_args!("wrote {} to {}", counted(files.len(), "file"), dir.display()));
    Ok(())
}

fn write_report(args: &Args, loaded: &Loaded, record: &Record, console: &mut Console) -> Outcome {
    let report = Report { declined: args.declined, full: args.full };
    let text = match args.format {
        Format::Json => return Ok(json::record(record, &loaded.routines, console)?),
        Format::Md => markdown::page(&report.parts(record, &loaded.routines).flatten().collect::<Vec<_>>()),
        Format::Latex => latex::page(&report.parts(record, &loaded.routines).flatten().collect::<Vec<_>>()),
        _ => return report.parts(record, &loaded.routines).try_for_each(|parts| console.page(&parts)),
    };
    Ok(console.write_all(text.as_bytes())?)
}

fn write_program(loaded: &Loaded, format: Format, console: &mut Console) -> Outcome {
    let Loaded { program, source, routines, .. } = loaded;
    let sheets = || views::TAC.sheets(program, routines, &views::Settings::default());
    let page = || -> Vec<Part> { views::TAC.page(sheets()) };
    let inexpressible =
        |why: bril::Inexpressible| Failure::reported(source, &[Diagnostic::error(why.span, why.to_string())]);
    let text = match format {
        Format::Text => listing::listing_of(program, routines),
        Format::Json => json::sheets(&sheets()),
        Format::Md => markdown::page(&page()),
        Format::Latex => latex::page(&page()),
        Format::Bril | Format::BrilJson if !loaded.is_whole() => {
            return Err(Failure::refused("Bril is written for a whole program; leave out --routine"));
        }
        Format::F90 => unreachable!("it is written from the source"),
        Format::Bril => bril::text(program).map_err(inexpressible)?,
        Format::BrilJson => bril::json(program).map_err(inexpressible)?,
    };
    Ok(console.write_all(text.as_bytes())?)
}
