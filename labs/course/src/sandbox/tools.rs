//! Whether each language works here, and where Python and Rust really are.
//!
//! What is on the PATH is often a shim that reads its owner's home.

use std::env;
use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::Command;

use do10_labs::lab::tasks::{Starter, Toolchain};

use super::{End, Run, Sandbox, Stage, Unavailable, shell};

const WHERE_IS_PYTHON: &str = "import os, sys; print(sys.base_prefix); print(os.path.realpath(sys.executable))";

pub(crate) struct Tool {
    program: PathBuf,
    /// What it needs to read.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub folders: Vec<PathBuf>,
}

impl Sandbox {
    /// Builds a program that does nothing, with the plumbing of the language's starter.
    pub(crate) fn try_out(&self, language: Toolchain) -> Result<(), Unavailable> {
        let (commands, source) = match language {
            Toolchain::Python => return self.python().map(drop),
            Toolchain::Rust => return self.rustc().map(drop),
            Toolchain::C => ("cc -x c -o empty -", "int main(void) { return 0; }".into()),
            Toolchain::Cpp => {
                ("c++ -std=c++17 -w -x c++ -o empty -", format!("{}int main() {{}}", Starter::CPP.plumbing.1))
            }
            Toolchain::Java => (
                "cat >E.java && javac E.java && java -cp . E",
                format!("{}class E {{ public static void main(String[] a) {{}} }}", Starter::JAVA.plumbing.1),
            ),
        };
        works(language, &self.run(&shell(commands), self.folder()?.path(), source.as_bytes(), Stage::Build)?)
    }

    pub(crate) fn python(&self) -> Result<&Path, Unavailable> {
        let find = || {
            let name = if cfg!(windows) { "python" } else { "python3" };
            let said = ask(name, &["-I", "-c", WHERE_IS_PYTHON])?;
            let mut lines = said.lines().map(PathBuf::from);
            let (_, plumbing) = Starter::PYTHON.plumbing;
            self.tried(&lines.next().unwrap_or_default(), lines.next().unwrap_or_default(), &["-"], plumbing)
        };
        program(self.python.get_or_init(find))
    }

    pub(crate) fn rustc(&self) -> Result<&Path, Unavailable> {
        let find = || {
            let prefix = PathBuf::from(ask("rustc", &["--print", "sysroot"])?.trim_end());
            let (_, plumbing) = Starter::RUST.plumbing;
            let args = ["--edition=2021", "-Awarnings", "-o", "empty", "-"];
            self.tried(&prefix, prefix.join("bin").join("rustc"), &args, &format!("{plumbing}\nfn main() {{}}"))
        };
        program(self.rustc.get_or_init(find))
    }

    /// A tool that cannot work here, or is too old for the starters, must not look like a class that cannot program.
    fn tried(&self, prefix: &Path, program: PathBuf, args: &[&str], source: &str) -> Result<Tool, Unavailable> {
        let folders = ["bin", "lib", "lib64", "libexec"].iter().map(|name| prefix.join(name)).chain([program.clone()]);
        let tool = Tool { folders: folders.collect(), program };
        let line: Vec<OsString> =
            [tool.program.clone().into()].into_iter().chain(args.iter().map(Into::into)).collect();
        let run = self.run_with(&[&tool], &line, self.folder()?.path(), source.as_bytes(), Stage::Build)?;
        works(tool.program.display(), &run)?;
        Ok(tool)
    }
}

fn works(tool: impl Display, run: &Run) -> Result<(), Unavailable> {
    if run.end == End::Finished {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&run.stderr);
    Err(Unavailable(format!("{tool} does not work here: {}", said.lines().next().unwrap_or("it failed"))))
}

fn program(tool: &Result<Tool, Unavailable>) -> Result<&Path, Unavailable> {
    tool.as_ref().map(|tool| tool.program.as_path()).map_err(Clone::clone)
}

/// Runs unconfined, and so in a folder where no student can have left a file that chooses the toolchain.
fn ask(name: &str, args: &[&str]) -> Result<String, Unavailable> {
    let here = env::current_dir()?;
    let output = Command::new(name).args(args).current_dir(here.ancestors().last().unwrap_or(&here)).output();
    match output {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        _ => Err(Unavailable(format!("`{name}` is not installed, or not on the PATH"))),
    }
}

/// The PATH of a confined program.
pub(crate) fn search_path(tools: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    tools.iter().map(|folder| folder.join("bin")).chain(["/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from))
}
