//! `do10 passes`

use std::io::Write;

use do10_passes::{Options, PASSES, Pass, Pipeline};
use do10_render::{Part, Text};

use crate::console::Console;
use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The pass to describe
    name: Option<String>,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    if let Some(name) = args.name {
        let known = || PASSES.iter().map(|pass| pass.name).collect::<Vec<_>>();
        let pass = Pass::named(&name.to_lowercase()).ok_or_else(|| Failure::unknown("pass", &name, &known()))?;
        return console.page(&description(pass));
    }
    // Scripts take the first word of each line that starts with a small letter.
    let width = PASSES.iter().map(|pass| pass.name.len()).max().unwrap_or(0);
    for pass in PASSES {
        let line = format!("{:<width$} {:<11}  {}", pass.name, levels(pass).join(" "), pass.title);
        let forms = forms(pass).iter().map(Text::to_string).collect::<Vec<_>>().join(", ");
        writeln!(console, "{line}{}", if forms.is_empty() { forms } else { format!(" (also {forms})") })?;
    }
    Ok(writeln!(console, "\nRun some with `do10 opt FILE -p lcse,licm`; read more with `do10 passes NAME`.")?)
}

fn description(pass: &Pass) -> Vec<Part> {
    let code = |code: &dyn std::fmt::Display| Text::new().code(code);
    let lists: [(&str, Vec<Text>); 3] = [
        (
            if is_for_machine(pass) { "With --machine it runs in " } else { "It runs in " },
            levels(pass).iter().map(|level| code(level)).collect(),
        ),
        ("It can also be given as ", forms(pass)),
        (
            "To see what it relies on: ",
            pass.relies_on.iter().map(|view| code(&format_args!("do10 show {view}"))).collect(),
        ),
    ];
    let lists = lists.into_iter().filter(|(_, items)| !items.is_empty());
    let points = lists.map(|(opening, items)| Text::from(opening).then(Text::list(items)).prose(".")).collect();
    vec![Part::Title(code(&pass.name).prose(": ").prose(pass.title)), Part::prose(pass.idea), Part::Points(points)]
}

/// Whether the levels run it only on their way to assembly.
fn is_for_machine(pass: &Pass) -> bool {
    (1..=3).all(|level| Pipeline::level(level).passes().all(|other| other.name != pass.name))
}

fn levels(pass: &Pass) -> Vec<&'static str> {
    let level = if is_for_machine(pass) { Pipeline::machine_level } else { Pipeline::level };
    let runs_in = |number| level(number).passes().any(|other| other.name == pass.name);
    [(1, "-O1"), (2, "-O2"), (3, "-O3")]
        .into_iter()
        .filter(|&(number, _)| runs_in(number))
        .map(|(_, name)| name)
        .collect()
}

/// Its spellings with an option.
fn forms(pass: &Pass) -> Vec<Text> {
    let with = |option: &str| Text::new().code(format_args!("{}:{option}", pass.name));
    match pass.options {
        Options::Words(words) => words.iter().map(|word| with(word)).collect(),
        Options::Number { least, most, default } => {
            vec![with("N").prose(format_args!(", {least} to {most}, default {default}"))]
        }
    }
}
