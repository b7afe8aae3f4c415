//! `do10 why`

use do10_ir::{Number, Record};
use do10_lang::Language;
use do10_render::why::{self, Subject};
use do10_render::{Part, Text};

use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::input::{Loaded, ProgramArgs};
use crate::pipeline::PipelineArgs;

const EXAMPLES: &str = "\
The pipeline is -O1 unless you give another.

Examples:
  do10 why sumsq.f90 4             Statement 4 of `do10 show tac`
  do10 why sumsq.f90 2a            A statement that a pass put after 2
  do10 why sumsq.f90 5 --source    Every statement made from line 5
  do10 why sumsq.f90 6 -p licm     What stops one pass";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("with", crate::input::as_option))]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// A statement's number in the listings, such as 4, 2a or d1
    #[arg(value_parser = |text: &str| text.trim_end_matches('.').to_ascii_lowercase().parse::<Number>())]
    line: Number,
    /// LINE is a line of the source file
    #[arg(long)]
    source: bool,
    #[command(flatten)]
    pipeline: PipelineArgs,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    let mut loaded = args.program.load()?;
    let record = args.pipeline.displaying(1, &loaded)?.record(&mut loaded.program);
    let (line, source, text) = (args.line, &loaded.source, &loaded.source.text);
    let place = |span| {
        let file = if args.program.with.is_empty() { "the source" } else { source.file(span).0 };
        format!("line {} of {file}", source.line(span))
    };
    let on_line = match line.letters {
        0 => {
            why::on_source_line(&record, &loaded.routines, &text[source.file(Default::default()).1], line.line as usize)
        }
        _ => Vec::new(),
    };
    if args.source {
        if on_line.is_empty() {
            return Err(Failure::Refused(format!("no statement comes from line {line} of {}", loaded.source.name)));
        }
        return console.page(&why::histories(&record, &on_line, text, &place));
    }

    let mut found = why::numbered(&record, &loaded.routines, line);
    let other_meaning = (!on_line.is_empty()).then(|| {
        let opening = Text::from(format!("If you meant line {line} of the source, which became "));
        opening.then(why::statements(&on_line)).then(Text::markup(", add `--source`."))
    });
    if found.is_empty() {
        return Err(no_such(&record, &loaded, line, other_meaning));
    }
    let subject = found.remove(found.iter().position(|it| Some(it.routine) == loaded.program.entry()).unwrap_or(0));
    let mut parts = why::histories(&record, &[subject], text, &place);
    parts.extend(namesakes(&loaded, &found).map(Part::Prose));
    // In 3AC the numbers are there to be seen, so nobody means another.
    parts.extend(
        other_meaning.filter(|_| loaded.language != Language::Tac && !on_line.contains(&subject)).map(Part::Prose),
    );
    console.page(&parts)
}

fn namesakes(loaded: &Loaded, others: &[Subject]) -> Option<Text> {
    let first = others.first()?;
    let opening = Text::from(format!("Other routines have a statement {} too; choose one as in ", first.number));
    Some(opening.code(format_args!("--routine {}", loaded.program[first.routine].name)).prose("."))
}

fn no_such(record: &Record, loaded: &Loaded, line: Number, hint: Option<Text>) -> Failure {
    let routines = loaded.routines.iter().map(|&id| &record.original[id]);
    let last = routines.flat_map(|routine| routine.shown().map(|id| routine[id].number)).max();
    let known = last.map_or("there are none".into(), |last| format!("`do10 show tac` lists them, up to {last}"));
    let hint = hint.map_or(String::new(), |hint| format!("\n{}", hint.quoted()));
    Failure::Refused(format!(
        "no statement has the number {line}, at the start or after any of these passes; {known}{hint}"
    ))
}
