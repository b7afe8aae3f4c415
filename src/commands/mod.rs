//! One file for each command.

mod asm;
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
#[command(defer = true)]
pub(crate) enum Command {
    /// Optimise a program, and show what each pass did and why
    Opt(opt::Args),
    /// Tell what each pass did to one statement, or the condition that stopped it
    Why(why::Args),
    /// Run a program, and print what it prints and a fragment's results
    Run(run::Args),
    /// Compile a program to RISC-V assembly
    Asm(asm::Args),
    /// Show one view of a program: its code, its graphs, or what an analysis finds
    Show(show::Args),
    /// List the passes, or describe one
    Passes(passes::Args),
    /// Tell whether one program may replace another
    Equiv(equiv::Args),
    /// Make a lecture from a program: PowerPoint, PDF, Beamer or a web page
    Slides(slides::Args),
    /// List the built-in example programs, or print one
    Example(example::Args),
    /// Work through the numbered labs
    Lab(lab::Args),
    /// Run a class: a variant for each student, grading in bulk, autograders, exams and quizzes
    Course(course::Args),
    /// Print a script that completes do10's commands in a shell
    Completions(completions::Args),
    /// Print the manual page, or write one for every command
    Man(man::Args),
}

impl Command {
    pub(crate) fn run(self, console: &mut Console) -> Outcome {
        match self {
            Command::Opt(args) => opt::run(args, console),
            Command::Why(args) => why::run(args, console),
            Command::Run(args) => run::run(args, console),
            Command::Asm(args) => asm::run(args, console),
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
