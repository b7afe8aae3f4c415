//! `do10 lab`

mod check;
mod folder;
mod hint;
mod history;
mod list;

use std::io::Write;
use std::path::PathBuf;

use do10_labs::lab::{Conventions, Difficulty, LABS, Lab, Problem, SHEET};

use crate::console::{Console, message};
use crate::failure::{Failure, Outcome};
use crate::input::read_source;
use check::{Format, Running, check, watch};
use folder::LabFolder;
use hint::hint;
use list::list;

const EXAMPLES: &str = "\
Examples:
  do10 lab list
  do10 lab start 2
  cd lab02-blocks
  do10 lab watch";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the labs, with your progress in the lab folders at or below this one, and say what to do next
    List,
    /// Write a lab's folder: its handout, its program and an answer sheet
    Start(Start),
    /// Mark the answers
    Check {
        #[command(flatten)]
        at: FolderArg,
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
        #[command(flatten)]
        running: Running,
    },
    /// Mark the answers each time that they are saved
    Watch {
        #[command(flatten)]
        at: FolderArg,
        #[command(flatten)]
        running: Running,
    },
    /// Give a hint for the first question that is not yet right
    Hint {
        #[command(flatten)]
        at: FolderArg,
        /// Another question, by the name in its heading
        #[arg(long, short, value_name = "NAME")]
        question: Option<String>,
        /// How much to tell
        #[arg(long, short, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=3))]
        level: u8,
        #[command(flatten)]
        running: Running,
    },
    /// Fill in the paper answers and write a worked solution, keeping a copy of yours
    Solve(FolderArg),
    /// Start again with a blank answer sheet, keeping a copy of yours
    Reset(FolderArg),
    // Not an alias, since whoever only wants to look would have their sheet filled in.
    #[command(hide = true, alias = "solutions")]
    Solution(FolderArg),
}

#[derive(clap::Args)]
struct Start {
    /// The lab's number or name
    lab: String,
    /// Each seed gives another program
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// 1 for a first try, 2 as in an exam, 3 with the hard cases
    #[arg(long, default_value = "1", value_name = "1-3", value_parser = difficulty)]
    difficulty: Difficulty,
    /// Where to write it [default: a new folder such as lab02-blocks]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Ask the lab's questions about a program of your own
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "difficulty"])]
    program: Option<PathBuf>,
}

#[derive(clap::Args)]
struct FolderArg {
    /// The lab's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub(crate) fn run(args: Args, console: &mut Console) -> Outcome {
    match args.action {
        Action::List => list(console),
        Action::Start(args) => start(args, console),
        Action::Check { at, format, running } => check(&LabFolder::open(&at.dir)?, format, running, console),
        Action::Watch { at, running } => watch(&LabFolder::open(&at.dir)?, running, console),
        Action::Hint { at, question, level, running } => {
            hint(&LabFolder::open(&at.dir)?, question, level.into(), running, console)
        }
        Action::Solve(at) => solve(&LabFolder::open(&at.dir)?, console),
        Action::Reset(at) => reset(&LabFolder::open(&at.dir)?, console),
        Action::Solution(_) => Err(Failure::Refused(
            "there is no `lab solution`; `do10 lab solve` fills in the answers and writes solution.md".into(),
        )),
    }
}

fn start(args: Start, console: &mut Console) -> Outcome {
    let lab = named(&args.lab)?;
    let problem = match &args.program {
        None => Problem::generate_at(args.difficulty, lab, args.seed, Conventions::default()),
        Some(path) => {
            let (source, language) = read_source(path, None)?;
            let (problem, left_out) = Problem::about(lab, &source, language, Conventions::default(), &lab.questions())
                .map_err(Failure::refused)?;
            let problem = problem.unless_empty(&source.name, &left_out).map_err(Failure::refused)?;
            left_out.iter().for_each(|left_out| message(format_args!("note: {left_out}")));
            problem
        }
    };
    let seed = if args.seed == 1 { String::new() } else { format!("-seed{}", args.seed) };
    let level = if args.difficulty.is_first() { String::new() } else { format!("-difficulty{}", args.difficulty) };
    let dir = args.dir.unwrap_or_else(|| format!("lab{:02}-{}{level}{seed}", lab.number, lab.name).into());
    let is_new = folder::create(&dir, &problem)?;
    let state = if is_new { "is ready in" } else { "was started already, and your work is still in" };
    writeln!(console, "{} {state} {}\n", lab.heading(), dir.display())?;
    Ok(writeln!(console, "Read README.md there, and answer in {SHEET}. In that folder, run: do10 lab watch")?)
}

fn difficulty(text: &str) -> Result<Difficulty, String> {
    text.parse::<u8>().map_err(|_| "a difficulty is 1, 2 or 3".to_owned())?.try_into()
}

fn named(name: &str) -> Outcome<&'static Lab> {
    match name.trim_start_matches("lab").parse::<u64>() {
        Ok(number) => u8::try_from(number).ok().and_then(Lab::numbered).ok_or_else(|| {
            Failure::Refused(format!("there is no lab {number}; they are numbered 1 to {}", LABS.len()))
        }),
        Err(_) => LABS
            .iter()
            .copied()
            .find(|lab| lab.name.eq_ignore_ascii_case(name))
            .ok_or_else(|| Failure::unknown("lab", name, &LABS.iter().map(|lab| lab.name).collect::<Vec<_>>())),
    }
}

fn solve(folder: &LabFolder, console: &mut Console) -> Outcome {
    if !folder.problem.is_practice() {
        let lab = folder.problem.lab().number;
        return Err(Failure::Refused(format!(
            "this is a course's handout, so it is yours to solve; for a practice variant, run `do10 lab start {lab}`"
        )));
    }
    if let Ok(report) = folder.paper_report() {
        folder.remember(&report);
    }
    replace_sheet(folder, &folder.problem.key_sheet())?;
    folder.replace(folder::SOLUTION, &folder.problem.solution(), "")?;
    Ok(writeln!(console, "The answers are in {SHEET}, and the reasons in {}.", folder::SOLUTION)?)
}

fn reset(folder: &LabFolder, console: &mut Console) -> Outcome {
    replace_sheet(folder, &folder.problem.blank_sheet())?;
    folder.restore()?;
    Ok(writeln!(console, "{SHEET} is blank again.")?)
}

fn replace_sheet(folder: &LabFolder, sheet: &str) -> Outcome {
    if let Some(copy) = folder.replace(SHEET, sheet, &folder.problem.blank_sheet())? {
        message(format_args!("note: your answers are kept in {}", copy.display()));
    }
    Ok(())
}
