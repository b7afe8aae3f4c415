//! What grading writes: files for the instructor, for the students and for the learning system.

mod feedback;
mod gradebook;
mod junit;
mod page;
mod to_mark;

use std::fs;
use std::path::{Path, PathBuf};

use do10_labs::lab::rounded;
use itertools::Itertools;

use super::files::failed;
use super::{Class, Grade, Result, Status, marks};
use crate::output::{self, Draft};

pub(crate) use feedback::plain_feedback;
pub use to_mark::FILE as TO_MARK;

pub const GRADEBOOK: &str = "gradebook.csv";
const FEEDBACK: &str = "feedback";
const JUNIT: &str = "junit.xml";
const IMPORT: &str = "import.csv";
const ARCHIVE: &str = "feedback.zip";
const PAGE: &str = "mistakes.html";
const EARLIER: &str = "earlier";

impl Class {
    /// Writes the results. Any that were there are first moved to a new folder, which this gives.
    pub fn write(&self, out: &Path) -> Result<Option<PathBuf>> {
        // The marks come first. Everything else can be made again from them.
        let earlier_marks = fs::read(out.join(marks::FILE)).ok();
        let mut there = vec![GRADEBOOK, IMPORT, FEEDBACK, ARCHIVE, JUNIT, PAGE, TO_MARK];
        there.retain(|name| output::is_taken(&out.join(name)));
        let kept = (!there.is_empty()).then(|| output::first_free(|n| out.join(EARLIER).join(n.to_string())));
        if let Some((kept, marks)) = kept.as_ref().zip(earlier_marks) {
            output::write_starters(kept, &[(marks::FILE.into(), marks)])?;
        }
        output::write_over(&out.join(marks::FILE), &self.marks)?;

        let mut draft = Draft::new(out)?;
        for grade in &self.grades {
            draft
                .add(&format!("{FEEDBACK}/{}.md", grade.student.folder()), feedback::page(self, &[grade]).as_bytes())?;
        }
        draft.add(ARCHIVE, &feedback::archive(self))?;
        draft.add(JUNIT, junit::junit(self).as_bytes())?;
        draft.add(PAGE, page::page(self).as_bytes())?;
        draft.add(IMPORT, &self.import.csv(&self.grades, self.max_score()))?;
        if let Some(answers) = to_mark::to_mark(self) {
            draft.add(TO_MARK, &answers)?;
        }
        draft.add(GRADEBOOK, &gradebook::gradebook(self))?;
        if let Some(kept) = &kept {
            output::make_folder(kept)?;
            for name in there {
                fs::rename(out.join(name), kept.join(name)).map_err(failed("move", &out.join(name)))?;
            }
        }
        draft.finish()?;
        Ok(kept)
    }

    /// What the scores of `import.csv` are out of, if the learning system's own item has other points than the course.
    pub fn scaled_to(&self) -> Option<f64> {
        self.import.maximum().filter(|&maximum| maximum != self.max_score())
    }

    pub fn max_score(&self) -> f64 {
        rounded(self.questions.iter().map(|(_, points)| points).sum())
    }

    /// Of those who were graded.
    pub fn mean(&self) -> Option<f64> {
        let scores = self.graded().filter_map(Grade::score).collect_vec();
        (!scores.is_empty()).then(|| rounded(scores.iter().sum::<f64>() / scores.len() as f64))
    }

    /// `28 graded, 2 missing`
    pub fn tally(&self) -> String {
        let statuses = self.grades.iter().map(|grade| grade.status).sorted().dedup_with_count();
        statuses.map(|(count, status)| format!("{count} {}", status.name())).join(", ")
    }

    fn graded(&self) -> impl Iterator<Item = &Grade> {
        self.grades.iter().filter(|grade| grade.status <= Status::Overridden || grade.status == Status::Pending)
    }
}
