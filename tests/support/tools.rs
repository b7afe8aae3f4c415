//! The outside programs that some tests compare do10 with.

use std::fs::File;
use std::io::Write;
use std::process::Command;

use super::Folder;

pub const RISCV_GFORTRAN: &str = "riscv64-linux-gnu-gfortran";
const QEMU: &str = "qemu-riscv64";

/// Whether a test can use a program such as gfortran. If not, the test fails where `CI` is set, and says so elsewhere.
#[track_caller]
pub fn installed(program: &str) -> bool {
    if Command::new(program).arg("--version").output().is_ok() {
        return true;
    }
    let is_ci = std::env::var_os("CI").is_some_and(|value| !value.is_empty());
    assert!(!is_ci, "{program} is not installed, and with CI set no comparison may be left out");
    // The harness hides what `eprintln!` says in a test that passes, but not what goes straight to the stream.
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    let note = format!("NOT CHECKED: {test} left out what needs {program}, which is not installed\n");
    std::io::stderr().write_all(note.as_bytes()).unwrap();
    false
}

/// Only on Linux can QEMU run a single program.
#[track_caller]
pub fn has_riscv_tools() -> bool {
    cfg!(target_os = "linux") && installed(RISCV_GFORTRAN) && installed(QEMU)
}

impl Folder {
    /// Makes a program for `run_under_qemu`.
    #[track_caller]
    pub fn link_for_riscv(&self, files: &[&str]) {
        self.tool(RISCV_GFORTRAN, &[&["-static", "-o", "linked"], files].concat());
    }

    /// What it prints. It must succeed.
    #[track_caller]
    pub fn run_under_qemu(&self, args: &[&str], input: &str) -> Vec<u8> {
        let input = File::open(self.write(".input", input)).unwrap();
        let output = Command::new(QEMU).arg(self.path().join("linked")).args(args).stdin(input).output().unwrap();
        assert!(output.status.success(), "with the arguments {args:?}: {output:?}");
        output.stdout
    }

    /// What an outside program prints, with Unix line ends on every platform. It must succeed.
    #[track_caller]
    pub fn tool(&self, program: &str, args: &[&str]) -> String {
        printed_by(Command::new(program).args(args).current_dir(self.path()))
    }

    /// Compiles a Fortran file, for `run_compiled`.
    #[track_caller]
    pub fn gfortran(&self, file: &str, flags: &[&str]) {
        self.tool("gfortran", &[&["-w", "-std=legacy", file, "-o", "compiled"], flags].concat());
    }

    #[track_caller]
    pub fn run_compiled(&self, input: &str) -> String {
        let input = File::open(self.write(".input", input)).unwrap();
        printed_by(Command::new(self.path().join("compiled")).stdin(input))
    }
}

#[track_caller]
fn printed_by(command: &mut Command) -> String {
    match printed_or_complaint(command) {
        Ok(printed) => printed,
        Err(complaint) => panic!("{complaint}"),
    }
}

#[track_caller]
pub fn printed_or_complaint(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if !output.status.success() {
        return Err(format!("{command:?} failed:\n{stdout}{stderr}"));
    }
    Ok(stdout.replace("\r\n", "\n"))
}
