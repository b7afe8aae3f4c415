//! `do10 man`

use std::fs;
use std::path::PathBuf;

use clap::CommandFactory;
use clap_mangen::Man;
use do10_course::output::checksum;

use crate::Cli;
use crate::console::Console;
use crate::disk::write_folder;
use crate::failure::{Failure, Outcome};

const EXAMPLES: &str = "\
Examples:
  do10 man | man -l -
  do10 man --out ~/.local/share/man/man1";

/// Of the pages that do10 0.1 wrote, which kept no list of them.
const FIRST_CHECKSUMS: [u32; 27] = [
    0x0eb13795, 0x154b5c4e, 0x285abb18, 0x42c659e9, 0x5383c717, 0x5492602d, 0x59c5d61f, 0x5b7f0755, 0x5e5c3087,
    0x5eba4276, 0x75db1e80, 0x79e2e82d, 0x87ccd2a1, 0x8973b9a4, 0x8b3e8cdc, 0x8f9645ea, 0x9142383c, 0xb4e44a52,
    0xb61e55c4, 0xb6ca8097, 0xbbb5b1f7, 0xbe7a4c5d, 0xc462cdbb, 0xd14c0cfb, 0xd559a1b7, 0xdc24a82e, 0xdeb455f5,
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Write do10.1, do10-opt.1 and the rest into this folder
    #[arg(short, long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let Some(folder) = &args.out else { return Ok(Man::new(command).render(console)?) };
    let mut pages = Vec::new();
    add_pages(command, &mut pages)?;
    for path in pages.iter().map(|(name, _)| folder.join(name)) {
        if fs::read(&path).is_ok_and(|page| FIRST_CHECKSUMS.contains(&checksum(page))) {
            fs::remove_file(&path).map_err(Failure::file("remove", &path))?;
        }
    }
    write_folder(folder, &pages, |name| name.starts_with("do10") && name.ends_with(".1"))
}

/// The page of a command, and of each command below it.
fn add_pages(command: clap::Command, pages: &mut Vec<(String, Vec<u8>)>) -> Outcome {
    for below in command.get_subcommands().filter(|below| !below.is_hide_set()) {
        add_pages(below.clone(), pages)?;
    }
    let (page, mut text) = (Man::new(command), Vec::new());
    page.render(&mut text)?;
    pages.push((page.get_filename(), text));
    Ok(())
}
