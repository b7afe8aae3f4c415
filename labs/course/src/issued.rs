//! The record of what was handed out: each student's problem, and the programs that their code is tried on.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;

use do10_labs::lab::Problem;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::files::{failed, read_json};
use super::parallel::in_parallel;
use super::{Assignment, Course, Error, Result, Secret, Student};
use crate::output;

pub(crate) const FOLDER: &str = "issued";
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Issued {
    version: u32,
    pub programs: Vec<String>,
    /// By id, with all the lab's questions at their usual points.
    problems: BTreeMap<String, Problem>,
}

impl Course {
    pub(super) fn record(&self, name: &str) -> PathBuf {
        self.dir.join(FOLDER).join(format!("{name}.json"))
    }

    /// Puts a variant in the record of this name for each of these students who has none.
    pub(super) fn issue(&self, assignment: &Assignment, name: &str, students: &[Student]) -> Result<Issued> {
        let (folder, path) = (self.dir.join(FOLDER), self.record(name));
        output::make_folder(&folder)?;
        // Another do10 may be adding to the same record.
        let lock = File::create(folder.join(".lock")).map_err(failed("write in", &folder))?;
        lock.lock().map_err(failed("lock", &folder))?;

        let mut issued = self.issued(name)?;
        let new: Vec<&String> = students.iter().map(|student| &student.id).filter(|id| !issued.has(id)).collect();
        // A record from before its lab had a code task has no programs.
        let lacks_programs = assignment.code().is_some() && issued.programs.is_empty();
        if new.is_empty() && !lacks_programs {
            return Ok(issued);
        }
        let secret = Secret::read(&self.dir)?;
        let variant = |&id: &&String| (id.clone(), assignment.variant(secret.seed(&["variant", name, id])));
        for (id, problem) in in_parallel(&new, variant) {
            let problem = issued.in_keeping(problem, assignment)?;
            issued.problems.insert(id, problem);
        }
        if let Some(task) = assignment.lab.task().filter(|_| issued.programs.is_empty()) {
            issued.programs = task.programs(secret.seed(&["programs", name]));
        }
        issued.version = VERSION;

        let text = serde_json::to_string_pretty(&issued).expect("it is plain data") + "\n";
        output::write_over(&path, text.as_bytes())?;
        Ok(issued)
    }

    pub(super) fn issued(&self, name: &str) -> Result<Issued> {
        let path = self.record(name);
        if path.exists() { read_json(&path, VERSION) } else { Ok(Issued::default()) }
    }
}

impl Issued {
    /// A class is marked out of one total, so a latecomer must be asked what the others were.
    fn in_keeping(&self, new: Problem, assignment: &Assignment) -> Result<Problem> {
        let ids = |problem: &Problem| problem.questions.iter().map(|question| &question.id).join(", ");
        match self.problems.values().next().filter(|old| !assignment.is_lab() && ids(old) != ids(&new)) {
            None => Ok(new),
            Some(old) if !assignment.has_variants() => Ok(old.clone()),
            Some(old) => Err(Error(format!(
                "{} was handed out with the questions {}, and now has {}; put them back, or give it a new name",
                assignment.name,
                ids(old),
                ids(&new)
            ))),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.problems.is_empty()
    }

    pub(crate) fn has(&self, id: &str) -> bool {
        self.problems.contains_key(id)
    }

    /// A student's problem, at the points that the course gives now.
    pub(crate) fn problem(&self, assignment: &Assignment, id: &str) -> Result<Problem> {
        match self.problems.get(id) {
            Some(problem) if problem.lab().number == assignment.lab.number => Ok(assignment.weighed(problem.clone())),
            Some(problem) => Err(Error(format!("{} was handed out as lab {}", assignment.name, problem.lab().number))),
            None => Err(Error(format!("no handout is on record for {id}; run `do10 course handouts`"))),
        }
    }
}
