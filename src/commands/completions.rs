//! `do10 completions`

use std::io::Write;

use clap::CommandFactory;
use clap_complete::{Generator, Shell};

use crate::Cli;
use crate::console::Console;
use crate::failure::Outcome;

const EXAMPLES: &str = "\
Examples:
  source <(do10 completions bash)                               In ~/.bashrc
  source <(do10 completions zsh)                                In ~/.zshrc, after compinit
  do10 completions fish > ~/.config/fish/completions/do10.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell that is to read it
    shell: Shell,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    let mut command = Cli::command().bin_name("do10");
    command.build();
    // Some generators panic on a closed pipe, so they write to memory.
    let mut script = Vec::new();
    args.shell.generate(&command, &mut script);
    Ok(console.write_all(&script)?)
}
