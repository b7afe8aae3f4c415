//! `do10 example`

use std::io::Write;
use std::path::{Path, PathBuf};

use do10_course::output::write_starters;
use do10_lang::Language;
use do10_render::slides::outline::Outline;
use do10_render::{Cell, Part, Table, Text, counted};

use crate::built_in::{self, ANALYSES, LECTURES, stem};
use crate::console::{Console, message};
use crate::failure::{Failure, Outcome};

const EXAMPLES: &str = "\
Examples:
  do10 example
  do10 example sumsq > sumsq.f90
  do10 example sumsq | do10 opt - --lang f90
  do10 example parity > mine.flow
  do10 example --lectures course";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The program, analysis or lecture to print, with or without its ending
    name: Option<String>,
    /// Write a lecture for each lab into this folder, with the programs that they show
    #[arg(long, value_name = "DIR", conflicts_with = "name")]
    lectures: Option<PathBuf>,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    if let Some(dir) = &args.lectures {
        return write_lectures(dir);
    }
    let Some(name) = args.name else { return list(console) };
    let files = || built_in::programs().chain(built_in::analyses()).chain(LECTURES.iter().copied());
    // Where two share a name, the Fortran is the original.
    let named = files().filter(|(file, _)| file.eq_ignore_ascii_case(&name) || stem(file).eq_ignore_ascii_case(&name));
    match named.min_by_key(|(file, _)| !Language::from_path(file).is_some_and(Language::is_fortran)) {
        Some((_, text)) => Ok(console.write_all(text.as_bytes())?),
        None => Err(Failure::unknown("example", stem(&name), &files().map(|(file, _)| stem(file)).collect::<Vec<_>>())),
    }
}

fn list(console: &mut Console) -> Outcome {
    let mut table = Table::new(&[("file", "example"), ("about", "what it is")]);
    for (file, text) in built_in::EXAMPLES.iter().chain(ANALYSES) {
        table.push([Cell::code(file), Text::markup(description(text)).into()]);
    }
    let advice = format!(
        "To save one: `do10 example sumsq > sumsq.f90`. For {}, with one for each lab: `do10 example --lectures DIR`",
        counted(LECTURES.len(), "lecture")
    );
    console.page(&[Part::Table(table), Part::prose(&advice)])
}

fn write_lectures(dir: &Path) -> Outcome {
    let outlines = LECTURES.iter().map(|(_, text)| Outline::read(text).expect("a built-in lecture has no mistakes"));
    let words: Vec<String> = outlines
        .flat_map(|outline| outline.directives().flat_map(|figure| figure.args.clone()).collect::<Vec<_>>())
        .collect();
    let programs =
        built_in::programs().chain(built_in::analyses()).filter(|(file, _)| words.iter().any(|word| word == file));
    let files: Vec<_> = LECTURES.iter().copied().chain(programs).map(|(file, text)| (file.to_owned(), text)).collect();
    write_starters(dir, &files)?;
    message(format_args!("Wrote {} and their programs to {}", counted(LECTURES.len(), "lecture"), dir.display()));
    message(format_args!("To present the first: do10 slides {} -o lecture.pptx", dir.join(LECTURES[0].0).display()));
    Ok(())
}

/// Every example opens with a comment that says what it is.
fn description(text: &str) -> &str {
    text.lines().next().and_then(|line| line.split_once(' ')).map_or("", |(_, comment)| comment.trim())
}
