//! Marks a sheet or a program in a process of its own, within limits. Whatever it does to marking, it does only there.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use do10_labs::lab::{Lab, Problem, Report};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::runner::Runner;
use super::{Error, Result};
use crate::code::Files;

/// The arguments on which do10 calls [`mark_alone`].
const ARGUMENTS: [&str; 2] = ["course", "mark"];
const MEGABYTES: u64 = 192;
const SECONDS: u64 = 60;

/// The do10 to start.
pub(crate) struct Apart<'a> {
    do10: &'a Path,
    /// The temporary folder of every process, so that one that is stopped leaves nothing behind.
    pub scratch: TempDir,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Job {
    /// Gives a [`Report`].
    Sheet(Problem, String),
    /// With the lab's number. Gives what [`Runner::run`] does.
    Code(Runner, u8, Files),
}

impl Apart<'_> {
    pub(crate) fn new(do10: &Path) -> io::Result<Apart<'_>> {
        Ok(Apart { do10, scratch: TempDir::with_prefix("do10-")? })
    }

    pub(crate) fn ask<T: DeserializeOwned>(&self, job: &Job) -> std::result::Result<T, String> {
        let reply = self.reply(job).map_err(|why| format!("do10 could not be started to mark it: {why}"))?;
        serde_json::from_slice(&reply)
            .map_err(|_| format!("do10 could not mark it within {MEGABYTES} MB and {SECONDS} seconds"))
    }

    fn reply(&self, job: &Job) -> io::Result<Vec<u8>> {
        let mut command = Command::new(self.do10);
        command.args(ARGUMENTS).env("TMPDIR", self.scratch.path());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        // It reads all of this before it writes anything, so neither waits on the other.
        let sent = child.stdin.take().map(|mut input| input.write_all(&serde_json::to_vec(job)?));
        let output = child.wait_with_output()?;
        sent.transpose().map(|_| output.stdout)
    }
}

/// Reads a job and gives its result, both as JSON. It binds the whole process to the limits.
pub fn mark_alone(input: impl Read) -> Result<String> {
    limit_this_process();
    let job = serde_json::from_reader(io::BufReader::new(input)).map_err(|why| Error(why.to_string()))?;
    let reply = match job {
        Job::Sheet(problem, sheet) => serde_json::to_string(&abridged(problem.grade(&sheet))),
        Job::Code(runner, lab, files) => {
            let task =
                Lab::numbered(lab).and_then(Lab::task).ok_or_else(|| Error(format!("lab {lab} has no code task")))?;
            serde_json::to_string(&runner.run(task, &files))
        }
    };
    Ok(reply.expect("it is plain data"))
}

/// These are soft limits, which the sandbox lifts for a student's program. That has limits of its own.
fn limit_this_process() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        for (resource, most) in [(Resource::Data, MEGABYTES << 20), (Resource::Cpu, SECONDS), (Resource::Core, 0)] {
            // This fails only where the limit is lower already.
            let _ = setrlimit(resource, Rlimit { current: Some(most), ..getrlimit(resource) });
        }
    }
}

/// With no more feedback than anyone would read, since a whole class's is held at once.
fn abridged(mut report: Report) -> Report {
    const MOST_BYTES: usize = 16 << 10;
    for question in &mut report.questions {
        let mut room = MOST_BYTES;
        question.feedback.retain_mut(|feedback| {
            feedback.message.truncate(feedback.message.floor_char_boundary(room));
            room -= feedback.message.len();
            !feedback.message.is_empty()
        });
    }
    report
}
