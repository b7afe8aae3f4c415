//! Archives to upload to Gradescope or PrairieLearn. Each holds a static do10 and the problems, but not the secret.

use std::fs;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::files::{failed, zipped};
use super::markup::xml;
use super::settings::Code;
use super::{Assignment, Course, Error, Result, Secret, Student};
use crate::lab::Problem;

pub const MANIFEST: &str = "assignment.json";
pub const VERSION: u32 = 1;
const HOW_TO_BUILD: &str = "Name one with --binary. On x86-64 Linux, `RUSTFLAGS='-C target-feature=+crt-static' cargo build --release \
                            --target x86_64-unknown-linux-gnu` builds it";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Service {
    Gradescope,
    PrairieLearn,
}

/// All that an autograder knows.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    pub service: Service,
    pub confined: bool,
    pub limits: Code,
    pub programs: Vec<String>,
    pub students: Vec<Student>,
    /// One for each student.
    pub problems: Vec<Problem>,
}

impl Course {
    /// PrairieLearn does not say who a student is. It deals each one of `pool` variants, and remembers which.
    pub fn bundle(
        &self,
        assignment: &Assignment,
        service: Service,
        binary: Option<&Path>,
        pool: usize,
        confined: bool,
    ) -> Result<Vec<u8>> {
        let binary = static_binary(binary)?;
        let (record, students) = match service {
            Service::Gradescope => (assignment.name.clone(), self.roster()?.students),
            Service::PrairieLearn => {
                let ids = (0..if assignment.has_variants() { pool } else { 1 }).map(|n| n.to_string());
                (format!("{}.pool", assignment.name), ids.map(|id| Student { id, ..Student::default() }).collect())
            }
        };
        let issued = self.issue(assignment, &record, &students)?;
        let problems =
            students.iter().map(|student| issued.problem(assignment, &student.id)).collect::<Result<Vec<_>>>()?;
        let students = students.into_iter().map(|student| Student { name: String::new(), ..student }).collect();
        let manifest = Manifest {
            version: VERSION,
            service,
            confined,
            limits: self.settings.code.clone(),
            programs: issued.programs,
            students,
            problems,
        };

        let (mut files, private) = match service {
            Service::Gradescope => (gradescope_files(assignment), String::new()),
            Service::PrairieLearn => {
                (self.prairielearn_files(assignment, &manifest.problems)?, format!("{}/tests/", assignment.stem()))
            }
        };
        files.push((format!("{private}{MANIFEST}"), serde_json::to_vec(&manifest).expect("it is plain data")));
        files.push((format!("{private}do10"), binary));
        Ok(zipped(&files))
    }

    fn prairielearn_files(&self, assignment: &Assignment, problems: &[Problem]) -> Result<Vec<(String, Vec<u8>)>> {
        let stem = assignment.stem();
        let file = |name: &str, content: &[u8]| (format!("{stem}/{name}"), content.to_vec());
        let page =
            include_str!("bundle/question.html").replace("TITLE", &xml(assignment.title())).replace("STEM", &stem);
        let mut files = vec![
            file("info.json", self.question_info(assignment)?.as_bytes()),
            file("question.html", page.as_bytes()),
            file("server.py", include_bytes!("bundle/server.py")),
            file("tests/run.sh", include_bytes!("bundle/run.sh")),
        ];
        for (number, problem) in problems.iter().enumerate() {
            let handout: Vec<_> = problem.files().iter().map(|(name, text)| file(name, text.as_bytes())).collect();
            files.push(file(&format!("variants/{number}.zip"), &zipped(&handout)));
        }
        Ok(files)
    }

    fn question_info(&self, assignment: &Assignment) -> Result<String> {
        let secret = Secret::read(&self.dir)?;
        let digits: String = ["high", "low"]
            .iter()
            .map(|half| format!("{:016x}", secret.seed(&["uuid", &assignment.name, half])))
            .collect();
        let uuid =
            format!("{}-{}-4{}-8{}-{}", &digits[..8], &digits[8..12], &digits[13..16], &digits[17..20], &digits[20..]);
        let info = json!({
            "uuid": uuid,
            "title": assignment.title(),
            "topic": "Compiler optimisation",
            "type": "v3",
            "singleVariant": true,
            "gradingMethod": "External",
            "externalGradingOptions": {
                "enabled": true,
                "image": "prairielearn/grader-python",
                "entrypoint": "/grade/tests/run.sh",
                "timeout": (60 + 24 * self.settings.code.seconds).min(600),
            },
        });
        Ok(format!("{info:#}\n"))
    }
}

fn gradescope_files(assignment: &Assignment) -> Vec<(String, Vec<u8>)> {
    let setup =
        assignment.code().map_or("#!/bin/bash\n# There is no code to run.\n", |_| include_str!("bundle/setup.sh"));
    vec![("setup.sh".into(), setup.into()), ("run_autograder".into(), include_bytes!("bundle/run_autograder").into())]
}

/// The do10 to put in a bundle, which must run on x86-64 Linux whatever libraries are there.
fn static_binary(named: Option<&Path>) -> Result<Vec<u8>> {
    let own = std::env::current_exe().map_err(|error| Error(error.to_string()))?;
    let path = named.unwrap_or(&own);
    let bytes = fs::read(path).map_err(failed("read", path))?;
    let which = named.map_or("this do10".into(), |path| path.display().to_string());
    let why = match needs_a_loader(&bytes) {
        Some(false) => return Ok(bytes),
        Some(true) => "is linked dynamically",
        None => "is not for that system",
    };
    Err(Error(format!("a bundle needs a static do10 for x86-64 Linux, and {which} {why}. {HOW_TO_BUILD}")))
}

/// Whether an ELF file for x86-64 has a `PT_INTERP` segment. `None` for any other file.
fn needs_a_loader(elf: &[u8]) -> Option<bool> {
    const X86_64: usize = 62;
    const PT_INTERP: usize = 3;
    let field = |at: usize, size: usize| {
        Some(elf.get(at..)?.get(..size)?.iter().rev().fold(0, |n, &byte| n << 8 | usize::from(byte)))
    };
    (elf.starts_with(b"\x7fELF\x02\x01") && field(18, 2)? == X86_64).then_some(())?;
    let (first, size, count) = (field(32, 4)?, field(54, 2)?, field(56, 2)?);
    Some((0..count).map(|index| field(first + index * size, 4)).collect::<Option<Vec<_>>>()?.contains(&PT_INTERP))
}

impl FromStr for Service {
    type Err = &'static str;

    fn from_str(name: &str) -> std::result::Result<Service, &'static str> {
        serde_json::from_value(name.to_lowercase().into()).map_err(|_| "it is `gradescope` or `prairielearn`")
    }
}
