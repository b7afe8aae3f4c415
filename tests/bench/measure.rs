//! What a command costs.

use std::path::Path;
use std::process::{Command, Stdio};

use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    /// User and system time, of the command and all that it starts.
    pub milliseconds: f64,
    pub megabytes: f64,
}

/// The median of as many runs as fit in about a quarter of a second, up to 21. `None` if the program is not installed.
pub fn cost(folder: &Path, program: &str, args: &[&str]) -> Option<Cost> {
    let mut runs: Vec<Cost> = Vec::new();
    while runs.len() < 21 && runs.iter().map(|run| run.milliseconds).sum::<f64>() < 250.0 {
        let mut command = Command::new(program);
        command.args(args).current_dir(folder).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let ended = command.spawn().ok()?.wait4().ok()?;
        assert!(matches!(ended.status.code(), Some(0 | 1)), "{program} {args:?} ended with {}", ended.status);
        let milliseconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64() * 1e3;
        runs.push(Cost { milliseconds, megabytes: ended.rusage.maxrss as f64 / 1e6 });
    }
    runs.sort_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
    Some(runs[runs.len() / 2])
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let decimals = usize::from(self.milliseconds < 10.0);
        write!(f, "{:.decimals$} ms, {:.0} MB", self.milliseconds, self.megabytes)
    }
}
