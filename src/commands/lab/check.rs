//! `do10 lab check` and `do10 lab watch`

use std::io::{IsTerminal, Write};
use std::time::Duration;

use do10_labs::lab::{Lab, Marked, Report, SHEET};
use do10_render::Part;

use super::folder::LabFolder;
use crate::console::Console;
use crate::failure::{Failure, Outcome};

/// `watch` polls, because file events do not arrive on network drives or across WSL.
const POLL: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Running {
    /// Let your code use all your files and tools, which a grader does not
    #[arg(long)]
    pub unconfined: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
}

pub(crate) fn check(folder: &LabFolder, format: Format, running: Running, console: &mut Console) -> Outcome {
    let report = folder.report(!running.unconfined)?;
    match format {
        Format::Text => console.page(&page(folder, &report))?,
        Format::Json => writeln!(console, "{:#}", serde_json::json!(report))?,
    }
    if report.is_perfect() { Ok(()) } else { Err(Failure::Negative) }
}

fn page(folder: &LabFolder, report: &Report) -> Vec<Part> {
    let lab = folder.problem.lab();
    let next = match Lab::numbered(lab.number + 1) {
        _ if !report.is_perfect() => "Stuck? Try `do10 lab hint`.".into(),
        _ if report.questions.iter().any(Marked::is_pending) => "All that do10 marks is right.".into(),
        Some(next) => format!("All right. The next lab is `do10 lab start {}`.", next.number),
        None => "All right, and that was the last lab.".into(),
    };
    [Part::Title(folder.problem.heading().into())]
        .into_iter()
        .chain(report.parts())
        .chain([Part::prose(&next)])
        .collect()
}

pub(crate) fn watch(folder: &LabFolder, running: Running, console: &mut Console) -> Outcome {
    let mut marked = None;
    loop {
        // An editor may take the file away for a moment as it saves.
        let work = folder.work();
        if work.is_some() && work != marked {
            marked = work;
            let report = folder.report(!running.unconfined)?;
            if std::io::stdout().is_terminal() {
                write!(console, "\x1b[2J\x1b[H")?;
            }
            console.page(&page(folder, &report))?;
            if report.is_perfect() {
                return Ok(());
            }
            let code = if folder.problem.code_task().is_some() { " and your code" } else { "" };
            console.page(&[Part::prose(&format!("Watching `{SHEET}`{code}. Ctrl-C stops."))])?;
            console.flush()?;
        } else if marked.is_none() {
            folder.sheet()?;
        }
        std::thread::sleep(POLL);
    }
}
