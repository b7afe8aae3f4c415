//! The language that a student has chosen, and how code in it is built and run.

use std::ffi::OsString;
use std::path::Path;

use do10_labs::lab::tasks::{COMMANDS, FOLDER, Starter, Task};
use serde::Deserialize;

use super::files::Files;
use crate::sandbox::{Sandbox, Unavailable, shell};

/// Left to itself, Java takes a share of the machine's memory and a thread for each core, which would pass the limits.
const MODEST_JAVA: [&str; 4] = ["-Xms16m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"];

pub(super) enum Language {
    Python,
    Rust,
    Java,
    Cpp,
    Other { build: Option<String>, run: String },
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Commands {
    version: Option<u32>,
    build: Option<String>,
    run: Option<String>,
}

/// A program with its arguments.
pub(super) type Line = Vec<OsString>;

impl Language {
    /// `None` if the student has not begun.
    pub(super) fn of(files: &Files, task: Task) -> Result<Option<Language>, String> {
        let commands: Commands = toml::from_str(&files.text(COMMANDS).unwrap_or_default())
            .map_err(|error| format!("{FOLDER}/{COMMANDS} cannot be read.\n{error}"))?;
        match commands {
            Commands { version: Some(2..), .. } => return Err(format!("{FOLDER}/{COMMANDS} is for a newer do10.")),
            Commands { build, run: Some(run), .. } => return Ok(Some(Language::Other { build, run })),
            Commands { build: Some(_), .. } => return Err(format!("{FOLDER}/{COMMANDS} has a `build` but no `run`.")),
            _ => {}
        }
        // An older release's starter looks edited too, so the one with the fewest stubs left is taken.
        let languages = [Language::Python, Language::Rust, Language::Java, Language::Cpp];
        let edited = languages.into_iter().filter_map(|language| {
            let starter = language.starter()?;
            let text = files.text(starter.file).filter(|_| !files.is_untouched(starter, task))?;
            Some((text.matches(starter.stub).count(), language))
        });
        Ok(edited.min_by_key(|(stubs, _)| *stubs).map(|(_, language)| language))
    }

    pub(crate) fn starter(&self) -> Option<&'static Starter> {
        match self {
            Language::Python => Some(&Starter::PYTHON),
            Language::Rust => Some(&Starter::RUST),
            Language::Java => Some(&Starter::JAVA),
            Language::Cpp => Some(&Starter::CPP),
            Language::Other { .. } => None,
        }
    }

    /// What builds the code in this folder, if anything must, and what runs it.
    pub(super) fn lines(&self, sandbox: &Sandbox, folder: &Path) -> Result<(Option<Line>, Line), Unavailable> {
        let binary = format!("task{}", std::env::consts::EXE_SUFFIX);
        let built = line(folder.join(&binary), &[]);
        Ok(match self {
            Language::Python => (None, line(sandbox.python()?, &["-B", "-s", Starter::PYTHON.file])),
            Language::Rust => {
                let args = ["--edition=2021", "-Awarnings", "-Cstrip=debuginfo", "-o", &binary, Starter::RUST.file];
                (Some(line(sandbox.rustc()?, &args)), built)
            }
            Language::Java => {
                // Class files that came with the source may be stale, so only those in `target` are seen.
                let args = ["-encoding", "UTF-8", "-nowarn", "-sourcepath", ".", "-cp", "target", "-d", "target"];
                let mut build = line("javac", &args);
                build.extend(MODEST_JAVA.map(|option| format!("-J{option}").into()));
                build.push(Starter::JAVA.file.into());
                (Some(build), line("java", &[&MODEST_JAVA[..], &["-cp", "target", "Task"]].concat()))
            }
            Language::Cpp => {
                // The library's assertions name an index that is out of range, which would else go unseen.
                let args = ["-std=c++17", "-w", "-D_GLIBCXX_ASSERTIONS", "-o", &binary, Starter::CPP.file];
                (Some(line("c++", &args)), built)
            }
            Language::Other { build, run } => (build.as_deref().map(shell), shell(run)),
        })
    }

    /// What the student types in the code's folder to build it and run it.
    pub(crate) fn by_hand(&self) -> String {
        match self {
            Language::Other { build: Some(build), run } => format!("({build}) && ({run})"),
            Language::Other { build: None, run } => format!("({run})"),
            _ => self.starter().map_or("", |starter| starter.command).into(),
        }
    }
}

fn line(program: impl Into<OsString>, args: &[&str]) -> Line {
    [program.into()].into_iter().chain(args.iter().map(OsString::from)).collect()
}
