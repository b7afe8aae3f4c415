//! One file for each command.

mod completions;
mod course;
mod equiv;
mod example;
mod lab;
mod man;
mod opt;
mod passes;
mod run;
mod show;
mod slides;
mod why;

use clap::Subcommand;

use crate::console::Console;
use crate::failure::Outcome;

#[derive(Subcommand)]
pub enum Command {
    Opt(opt::Args),
    Why(why::Args),
    Run(run::Args),
    Show(show::Args),
    Passes(passes::Args),
    Equiv(equiv::Args),
    Slides(slides::Args),
    Example(example::Args),
    Lab(lab::Args),
    Course(course::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Command {
    pub fn run(self, console: &mut Console) -> Outcome {
        match self {
            Command::Opt(args) => opt::run(args, console),
            Command::Why(args) => why::run(args, console),
            Command::Run(args) => run::run(args, console),
            Command::Slides(args) => slides::run(args),
            Command::Show(args) => show::run(args, console),
            Command::Passes(args) => passes::run(args, console),
            Command::Equiv(args) => equiv::run(args, console),
            Command::Example(args) => example::run(args, console),
            Command::Lab(args) => lab::run(args, console),
            Command::Course(args) => course::run(args, console),
            Command::Completions(args) => completions::run(args, console),
            Command::Man(args) => man::run(args, console),
        }
    }
}
