//! `do10 example`

use std::io::Write;
use std::path::Path;

use do10_lang::Language;
use do10_render::{Cell, Part, Table, Text};

use crate::console::Console;
use crate::failure::{Failure, Outcome};

/// Each file of book/examples, with its text.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

const EXAMPLES: &str = "\
Examples:
  do10 example
  do10 example sumsq > sumsq.f90
  do10 example sumsq | do10 opt - --lang f90";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The example to print, with or without its ending
    name: Option<String>,
}

pub fn run(args: Args, console: &mut Console) -> Outcome {
    let examples = || FILES.iter().filter(|(file, _)| Language::from_path(file).is_some());
    let Some(name) = args.name else {
        let mut table = Table::new(&[("file", "example"), ("about", "what it is")]);
        for (file, text) in examples() {
            table.push([Cell::code(file), Text::markup(description(text)).into()]);
        }
        return console.page(&[Part::Table(table), Part::prose("To save one: `do10 example sumsq > sumsq.f90`")]);
    };
    // Where two share a name, the Fortran is the original.
    let named =
        examples().filter(|(file, _)| file.eq_ignore_ascii_case(&name) || stem(file).eq_ignore_ascii_case(&name));
    match named.min_by_key(|(file, _)| !Language::from_path(file).is_some_and(Language::is_fortran)) {
        Some((_, text)) => Ok(console.write_all(text.as_bytes())?),
        None => {
            Err(Failure::unknown("example", stem(&name), &examples().map(|(file, _)| stem(file)).collect::<Vec<_>>()))
        }
    }
}

fn stem(file: &str) -> &str {
    Path::new(file).file_stem().and_then(|stem| stem.to_str()).unwrap_or(file)
}

/// Every example opens with a comment that says what it is.
fn description(text: &str) -> &str {
    text.lines().next().and_then(|line| line.split_once(' ')).map_or("", |(_, comment)| comment.trim())
}
