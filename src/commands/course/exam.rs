//! `do10 course exam`

use std::io::Write;
use std::path::PathBuf;

use do10_course::{Exam, PaperSize};
use do10_render::counted;

use super::Labs;
use crate::console::{Console, message};
use crate::disk::write_folder;
use crate::failure::Outcome;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    labs: Labs,
    /// The folder for exam-A.pdf, key-A.pdf and so on
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Its title; each name has variants of its own
    #[arg(long, default_value = "Exam")]
    name: String,
    /// How many variants
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=26))]
    variants: u8,
    /// Only these questions, as course.toml names them; 5:in-out is that of one lab
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    questions: Vec<String>,
    /// a4 or letter
    #[arg(long, value_name = "SIZE", default_value = "a4")]
    paper: PaperSize,
    /// The time allowed, in minutes or in words
    #[arg(long, value_name = "TIME")]
    duration: Option<String>,
    /// A text file of instructions for the first page
    #[arg(long, value_name = "FILE")]
    instructions: Option<PathBuf>,
    /// Also write each paper as LaTeX, to edit
    #[arg(long)]
    latex: bool,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    let Args { labs, out, name, variants, questions, paper, duration, instructions, latex } = args;
    let (course, assignments) = labs.open()?;
    let exam = Exam { name, variants, questions, size: paper, duration, instructions, latex };
    let printed = course.exam(&assignments, &exam)?;
    write_folder(&out, &printed.files, |file| file.starts_with("exam-") || file.starts_with("key-"))?;
    for warning in printed.warnings {
        message(format_args!("warning: {warning}"));
    }
    let [papers, keys] = ["variant", "key"].map(|noun| counted(variants, noun));
    Ok(writeln!(console, "Wrote {papers} and {keys} to {}.", out.display())?)
}
