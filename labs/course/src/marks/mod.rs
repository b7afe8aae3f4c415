//! `marks.json` in a folder of results: what marking has found so far, so that grading more work there loses nothing.

mod first_release;
mod resubmission;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::download::Stray;
use super::files::read_json;
use super::{Assignment, Grade, Result, Student};

pub(crate) const FILE: &str = "marks.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Store {
    version: u32,
    /// By name, should one folder be used for several.
    assignments: BTreeMap<String, Marks>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Marks {
    /// By id, of those who have handed anything in.
    pub grades: BTreeMap<String, Grade>,
    pub strays: Vec<Stray>,
}

impl Store {
    /// `questions` has the id and the points of each of the assignment's questions.
    pub(crate) fn read(
        out: &Path,
        assignment: &Assignment,
        students: &[Student],
        questions: &[(String, f64)],
    ) -> Result<Store> {
        let path = out.join(FILE);
        if path.exists() {
            return read_json(&path, VERSION);
        }
        let marks = Marks { grades: first_release::grades(out, assignment, students, questions)?, strays: Vec::new() };
        Ok(Store { version: VERSION, assignments: [(assignment.name.clone(), marks)].into() })
    }

    pub(crate) fn of(&mut self, assignment: &Assignment) -> &mut Marks {
        self.assignments.entry(assignment.name.clone()).or_default()
    }

    pub(crate) fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("it is plain data")
    }
}

impl Marks {
    /// Takes in a new grading, and gives how many students keep an earlier mark.
    pub(crate) fn update(&mut self, grades: Vec<(String, Grade)>, strays: Vec<Stray>) -> usize {
        let digests: Vec<u32> = grades.iter().flat_map(|(_, grade)| grade.receipt.digests.clone()).collect();
        let mut kept = self.grades.len();
        for (id, new) in grades {
            let grade = match self.grades.remove(&id) {
                Some(old) if new.receipt.is_before(&old.receipt) => resubmission::with_older(old, &new),
                Some(old) => {
                    kept -= 1;
                    resubmission::replace(old, new)
                }
                None => new,
            };
            self.grades.insert(id, grade);
        }

        // Only placing a stray settles it: a batch without it may be just part of the class.
        // All that is empty or unreadable has the digest 0, so that is known only by its name.
        let is_placed = |old: &Stray| old.digest != 0 && digests.contains(&old.digest);
        let is_found_again =
            |old: &Stray| strays.iter().any(|new| new.digest == old.digest && (old.digest != 0 || new.why == old.why));
        self.strays.retain(|old| !is_placed(old) && !is_found_again(old));
        self.strays.extend(strays);
        kept
    }
}
