//! `do10 course quiz`

use std::io::Write;
use std::path::PathBuf;

use do10_course::output::Seal;
use do10_render::counted;

use super::{Labs, write_upload};
use crate::console::{Console, message};
use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    labs: Labs,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    /// Which system imports it [default: canvas for a .zip, and otherwise moodle]
    #[arg(long = "for", value_name = "SYSTEM", ignore_case = true)]
    system: Option<System>,
    /// How many variants of each question
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=200))]
    variants: u16,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum System {
    Moodle,
    Canvas,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    let is_zip = args.out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip"));
    let system = args.system.unwrap_or(if is_zip { System::Canvas } else { System::Moodle });
    if is_zip != (system == System::Canvas) {
        return Err(Failure::refused("Canvas imports a file that ends in .zip, and Moodle one that ends in .xml"));
    }
    let (course, assignments) = args.labs.open()?;
    let bank = course.bank(&assignments, args.variants.into())?;
    let (content, seal, next) = match system {
        System::Moodle => (bank.moodle().into(), Seal::MARKUP, "into the question bank as Moodle XML"),
        System::Canvas => (bank.canvas(), Seal::ZipComment, "under Import Course Content as a QTI .zip file"),
    };
    write_upload(&args.out, &content, seal)?;
    if !bank.left_out.is_empty() {
        message(format_args!("note: a quiz cannot mark these, so they are left out: {}", bank.left_out.join(", ")));
    }
    let (questions, out) = (counted(bank.questions(), "question"), args.out.display());
    Ok(writeln!(console, "Wrote {questions} to {out}. Import it {next}.")?)
}
