//! A student's program: building it, and putting questions to it.

use std::time::Instant;

use do10_labs::lab::tasks::{Case, Executed, Fault, Part};
use serde_json::Value;
use tempfile::TempDir;

use super::files::Files;
use super::language::{Language, Line};
use crate::sandbox::{End, Run, Sandbox, Stage, Unavailable};

pub(crate) const NO_ANSWER: &str = "gives no answer";
pub(crate) const NOT_WRITTEN: &str = "is not written yet";
/// Bytes of JSON for one program. Reading it takes up to a hundred times as much memory.
const LONGEST_ANSWER: usize = 256 << 10;

/// A program that is built and ready.
pub(crate) struct Solution<'s> {
    sandbox: &'s Sandbox,
    folder: TempDir,
    command: Line,
    /// After this, it is started no more.
    deadline: Instant,
}

/// What a run made of one program: a JSON object with an answer for each part, or why there is none.
pub(crate) type Reply = Result<Value, Fault>;

/// What one part of a reply is worth.
pub(crate) type Outcome = Result<Executed, Fault>;

impl<'s> Solution<'s> {
    /// Builds a copy of the files. The inner error is the student's, and the outer the machine's.
    pub(crate) fn build(
        files: &Files,
        language: &Language,
        sandbox: &'s Sandbox,
    ) -> Result<Result<Solution<'s>, Fault>, Unavailable> {
        let folder = sandbox.folder()?;
        files.write(folder.path())?;
        let (build, command) = language.lines(sandbox, folder.path())?;
        if let Some(build) = build {
            let run = sandbox.run(&build, folder.path(), b"", Stage::Build)?;
            if run.end != End::Finished {
                // A compiler that cannot build anything here is not the student's fault.
                if let Some(starter) = language.starter().filter(|_| run.end.kind() != End::NO_COMMAND) {
                    sandbox.try_out(starter.toolchain)?;
                }
                let said = run.said();
                let first_lines = said.lines().take(40).map(|line| format!("{line:.200}\n")).collect();
                let paragraphs = vec![format!("The build {}.", run.end), first_lines];
                let kind = if run.end.kind() == End::NO_COMMAND { End::NO_COMMAND } else { "does not build" };
                return Ok(Err(Fault { kind, paragraphs }));
            }
        }
        Ok(Ok(Solution { sandbox, folder, command, deadline: Instant::now() + 3 * sandbox.patience(Stage::Answer) }))
    }

    /// Replies to the first few cases: to at least one, and to all unless one of them ends the run.
    pub(crate) fn ask(&self, cases: &[Case]) -> Result<Vec<Reply>, Unavailable> {
        if Instant::now() > self.deadline {
            return Ok(vec![Err(Fault::new(End::OUT_OF_TIME, "Its runs took too long in all."))]);
        }
        let run = self.run(cases)?;
        let mut replies: Vec<Reply> = objects(&run.stdout).take(cases.len()).map(Ok).collect();
        match &cases[replies.len()..] {
            [] => {}
            // Answers may have been lost in a buffer, so the next case is blamed only if it fails alone too.
            rest if cases.len() > 1 && !run.end.is_limit() => replies.extend(self.ask(&rest[..1])?),
            _ => replies.push(Err(silence(&run))),
        }
        Ok(replies)
    }

    /// The last that it prints for a case, besides its answer.
    pub(crate) fn tracing(&self, case: &Case) -> Result<String, Unavailable> {
        let run = self.run(std::slice::from_ref(case))?;
        let said = run.said();
        let is_answer = |line: &str| objects(line.as_bytes()).next().is_some();
        let lines = said.split_inclusive('\n').filter(|line| !line.trim().is_empty() && !is_answer(line));
        Ok(if run.end == End::Finished { last_lines(&lines.collect::<String>()) } else { String::new() })
    }

    fn run(&self, cases: &[Case]) -> Result<Run, Unavailable> {
        let input: String = cases.iter().map(Case::input).collect();
        self.sandbox.run(&self.command, self.folder.path(), input.as_bytes(), Stage::Answer)
    }
}

pub(crate) fn judge(part: &Part, case: &Case, reply: &Reply) -> Outcome {
    let name = part.name;
    match &reply.as_ref().map_err(Fault::clone)?[name] {
        Value::Null => Err(Fault::new(NOT_WRITTEN, format!("`{name}` {NOT_WRITTEN}, or returns nothing."))),
        Value::String(error) => Err(Fault::new("fails with an error", last_lines(error))),
        answer => case.judge(part, answer),
    }
}

/// Each JSON object that starts a line. Anything else is taken for the student's own tracing.
fn objects(mut output: &[u8]) -> impl Iterator<Item = Value> {
    std::iter::from_fn(move || {
        while !output.is_empty() {
            let mut stream =
                serde_json::Deserializer::from_slice(&output[..output.len().min(LONGEST_ANSWER)]).into_iter();
            let object = output.starts_with(b"{").then(|| stream.next()?.ok()).flatten();
            let rest = &output[stream.byte_offset()..];
            output = rest.splitn(2, |&byte| byte == b'\n').nth(1).unwrap_or_default();
            if object.is_some() {
                return object;
            }
        }
        None
    })
}

fn silence(run: &Run) -> Fault {
    let (kind, words) = match &run.end {
        End::Finished => {
            (NO_ANSWER, "It ended without writing a JSON object for the program, on a line of its own.".into())
        }
        end => (end.kind(), format!("It {end}.")),
    };
    let is_quiet = run.stderr.is_empty() && run.end == End::Finished;
    let said = String::from_utf8_lossy(if is_quiet { &run.stdout } else { &run.stderr });
    Fault { kind, paragraphs: vec![words, last_lines(&said)] }
}

fn last_lines(text: &str) -> String {
    let lines: Vec<&str> = text.lines().rev().take(12).collect();
    lines.iter().rev().map(|line| abridged(line) + "\n").collect()
}

/// It keeps both ends, since C++ says what went wrong only after the names of its types.
fn abridged(line: &str) -> String {
    const KEPT_AT_EACH_END: usize = 100;
    match line.chars().count().checked_sub(2 * KEPT_AT_EACH_END) {
        None | Some(0) => line.into(),
        Some(excess) => {
            let end: String = line.chars().skip(KEPT_AT_EACH_END + excess).collect();
            format!("{line:.KEPT_AT_EACH_END$} … {end}")
        }
    }
}
