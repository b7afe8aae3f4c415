//! Runs students' code as a course has set.

use std::path::PathBuf;

use do10_labs::lab::tasks::{Task, Toolchain};
use serde::{Deserialize, Serialize};

use super::settings::Code;
use crate::code::{Files, Suite, Verdict};
use crate::sandbox::{Sandbox, Unavailable};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Runner {
    /// Those on record, on which the code is tried.
    pub programs: Vec<String>,
    pub limits: Code,
    pub confined: bool,
    /// What no student's program may see.
    pub hidden: Vec<PathBuf>,
    /// What the machine can give a student's program, where that is known.
    pub spare_megabytes: Option<u64>,
}

impl Runner {
    /// The error is the machine's, and never the student's.
    pub(crate) fn run(&self, task: Task, code: &Files) -> Result<Verdict, String> {
        if self.programs.is_empty() {
            return Err("no programs are on record for it; run `do10 course handouts` again".into());
        }
        let suite = Suite::new(task, &self.programs).ok_or("the programs on record are not this task's")?;
        self.sandbox().and_then(|sandbox| suite.grade(code, &sandbox)).map_err(|why| why.to_string())
    }

    /// Whether code in a language could be graded here.
    pub(crate) fn try_out(&self, language: Toolchain) -> Result<(), Unavailable> {
        self.sandbox()?.try_out(language)
    }

    fn sandbox(&self) -> Result<Sandbox, Unavailable> {
        Ok(Sandbox::new(self.limits.sandbox(self.confined, self.hidden.clone()))?.within(self.spare_megabytes))
    }
}
