//! `do10 man`

use std::fs;
use std::path::PathBuf;

use clap::CommandFactory;
use clap_mangen::Man;

use crate::Cli;
use crate::console::Console;
use crate::failure::{Failure, Outcome};

const EXAMPLES: &str = "\
Examples:
  do10 man | man -l -
  do10 man --out ~/.local/share/man/man1";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Write do10.1, do10-opt.1 and the rest into this folder
    #[arg(short, long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, console: &mut Console) -> Outcome {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let Some(folder) = &args.out else { return Ok(Man::new(command).render(console)?) };
    let written = fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder));
    written.map_err(Failure::file("write", folder))
}
