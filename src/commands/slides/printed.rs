//! What a figure's command prints. It runs in a folder of its own, which has only the programs that it names.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use do10_lang::{Language, notation};
use do10_render::slides::outline::Directive;

use crate::console::message;
use crate::failure::{Failure, Outcome};
use crate::input::read_text;

pub(crate) const BY_ENDING: &str = "in an outline, a program's language must be told by its file's ending";
/// Where a `run` stops, unless it says otherwise.
const MOST_STEPS: &str = "--max-steps=1000000";

/// `more` goes after the directive's arguments, and `text_of` finds a program by its name.
pub(crate) fn printed(
    directive: &Directive,
    more: &[&str],
    text_of: impl Fn(&str) -> Outcome<String>,
) -> Outcome<String> {
    let folder = tempfile::tempdir().map_err(failed)?;
    let mut args: Vec<OsString> = Vec::new();
    for (nth, arg) in directive.args.iter().flat_map(|arg| apart(arg)).enumerate() {
        let is_analysis = args.last().is_some_and(|option| option == "--analysis");
        let arg = &*if is_analysis { notation::file_name(arg) } else { arg.to_owned() };
        if arg.starts_with("--out") || arg.starts_with("-o") {
            return Err(Failure::refused("a figure cannot write a file"));
        } else if arg.starts_with("--lang") || arg.starts_with("--other-lang") {
            return Err(Failure::refused(BY_ENDING));
        } else if !is_analysis && (arg.starts_with('-') || Language::from_path(arg).is_none()) {
            args.push(arg.into());
        } else {
            let name = name_of_copy(Path::new(arg), nth);
            let copy = folder.path().join(&name);
            fs::create_dir_all(copy.with_file_name("")).map_err(failed)?;
            fs::write(copy, text_of(arg)?).map_err(failed)?;
            args.push(name.into());
        }
    }
    if directive.args[0] == "run" && !directive.args.iter().any(|arg| arg.starts_with("--max-steps")) {
        args.insert(1, MOST_STEPS.into());
    }

    // Both streams go to one file, so that they stay in order.
    let log = folder.path().join("output");
    let file = fs::File::create(&log).map_err(failed)?;
    let mut process = Command::new(env::current_exe().map_err(failed)?);
    process.args(args).args(more).current_dir(folder.path()).envs([("NO_COLOR", "1"), ("COLUMNS", "72")]);
    process.stdin(Stdio::null()).stdout(file.try_clone().map_err(failed)?).stderr(file);
    let status = process.status().map_err(failed)?;
    let output = read_text(&log)?.text;
    match status.code() {
        Some(code) if code == i32::from(directive.status) => Ok(output),
        Some(code @ (0 | 1)) => {
            Err(Failure::Refused(format!("this ends with status {code}; add `| status {code}` if it should")))
        }
        _ => {
            message(output.trim_end());
            Err(Failure::refused("this command fails"))
        }
    }
}

/// `--like=a.f90` as two arguments, so that its program is seen.
fn apart(arg: &str) -> Vec<&str> {
    match arg.split_once('=') {
        Some((option @ "--analysis", name)) => vec![option, name],
        Some((option, file)) if option.starts_with("--") && Language::from_path(file).is_some() => vec![option, file],
        _ => vec![arg],
    }
}

/// Its own name, unless that leads out of the folder. Two programs never get the same one.
fn name_of_copy(path: &Path, nth: usize) -> PathBuf {
    if path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return path.into();
    }
    Path::new(&format!("elsewhere-{nth}")).join(path.file_name().unwrap_or_default())
}

fn failed(error: io::Error) -> Failure {
    Failure::Refused(format!("cannot run this command: {error}"))
}
