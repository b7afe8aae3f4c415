//! Archives to upload to Gradescope or PrairieLearn. Each holds do10 and the problems, but not the secret.

mod binary;
mod gradescope;
mod prairielearn;

use std::path::Path;
use std::str::FromStr;

use do10_labs::lab::tasks::Toolchain;
use do10_labs::lab::{Problem, SHEET};
use serde::{Deserialize, Serialize};

use super::files::zipped;
use super::settings::Code;
use super::{Assignment, Course, Error, Result, Secret, Student};

pub(crate) use binary::COMMAND;

pub(crate) const MANIFEST: &str = "assignment.json";
pub(crate) const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Service {
    Gradescope,
    PrairieLearn,
}

/// How a bundle is to be made.
pub struct Bundling<'a> {
    pub service: Service,
    /// A do10 for x86-64 Linux, if not this one.
    pub binary: Option<&'a Path>,
    /// PrairieLearn does not say who a student is. It deals each one of this many variants, and remembers which.
    pub pool: usize,
    /// What PrairieLearn grades in, if not its image for Python.
    pub image: Option<&'a str>,
    pub confined: bool,
}

pub struct Bundle {
    pub zip: Vec<u8>,
    /// Where in it staff find a submission to try it with.
    pub trial: String,
    /// Those that it is known to run.
    pub languages: Vec<Toolchain>,
    /// Whether the handouts offer others too.
    pub offers_more: bool,
    /// The questions that a person marks, which its scores leave out.
    pub unmarked: Vec<String>,
}

/// All that an autograder knows.
#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    version: u32,
    pub service: Service,
    pub confined: bool,
    pub limits: Code,
    #[serde(default)]
    pub languages: Vec<Toolchain>,
    pub programs: Vec<String>,
    pub students: Vec<Student>,
    /// One for each student.
    pub problems: Vec<Problem>,
    #[serde(default)]
    pub trial: Option<Trial>,
}

/// A variant for staff, who are on no roster.
#[derive(Serialize, Deserialize)]
pub(crate) struct Trial {
    /// The name of a file that comes with it, which no student can guess.
    pub pass: String,
    pub problem: Problem,
}

impl Course {
    pub fn bundle_with(&self, assignment: &Assignment, how: &Bundling) -> Result<Bundle> {
        let sample = assignment.weighed(assignment.variant(0));
        let unmarked: Vec<String> = sample.written().map(|question| question.id.clone()).collect();
        if unmarked.len() == sample.questions.len() && sample.code_task().is_none() {
            return Err(Error(format!("a person marks all of {}, so it needs no autograder", assignment.name)));
        }
        let mut private = binary::files(how.binary)?;
        let secret = Secret::read(&self.dir)?;
        let manifest = self.manifest(assignment, how, &secret)?;
        private.push((MANIFEST.into(), serde_json::to_vec(&manifest).expect("it is plain data")));

        let stem = assignment.stem();
        let (mut files, root) = match how.service {
            Service::Gradescope => ([gradescope::files(&manifest.languages), private].concat(), String::new()),
            Service::PrairieLearn => {
                let info = prairielearn::info(assignment, &secret, how.image, manifest.limits.seconds);
                let question = prairielearn::files(assignment, info, &manifest.problems);
                ([question, within("tests/", private)].concat(), format!("{stem}/"))
            }
        };
        let trial = format!("trial/{stem}.zip");
        files.extend(manifest.trial.as_ref().map(|it| (trial.clone(), zipped_handout(&stem, it.files()))));

        let offers_any = |problem: &Problem| problem.code_task().is_some() && problem.languages.is_empty();
        Ok(Bundle {
            zip: zipped(&within(&root, files)),
            trial: root + &trial,
            offers_more: manifest.problems.iter().any(offers_any),
            languages: manifest.languages,
            unmarked,
        })
    }

    fn manifest(&self, assignment: &Assignment, how: &Bundling, secret: &Secret) -> Result<Manifest> {
        let offered = match how.service {
            _ if assignment.code().is_none() => Vec::new(),
            Service::Gradescope => assignment.languages.clone(),
            Service::PrairieLearn => prairielearn::languages(&assignment.languages, how.image)?,
        };
        let (record, students) = match how.service {
            Service::Gradescope => (assignment.name.clone(), self.roster()?.students),
            Service::PrairieLearn => {
                let ids = (0..if assignment.has_variants() { how.pool } else { 1 }).map(|n| n.to_string());
                (format!("{}.pool", assignment.name), ids.map(|id| Student { id, ..Student::default() }).collect())
            }
        };
        let issued = self.issue(assignment, &record, &students)?;
        let mut problems =
            students.iter().map(|student| issued.problem(assignment, &student.id)).collect::<Result<Vec<_>>>()?;
        let mut trial = Trial {
            pass: format!("trial-{:016x}.toml", secret.seed(&["pass", &assignment.name])),
            problem: assignment.weighed(assignment.variant(secret.seed(&["trial", &assignment.name]))),
        };
        for problem in problems.iter_mut().chain([&mut trial.problem]) {
            problem.languages.clone_from(&offered);
        }

        let needs_usual = how.service == Service::Gradescope && assignment.code().is_some() && offered.is_empty();
        Ok(Manifest {
            version: VERSION,
            service: how.service,
            confined: how.confined,
            limits: self.settings.code.clone(),
            languages: if needs_usual { gradescope::USUAL.into() } else { offered },
            programs: issued.programs,
            students: students.into_iter().map(|student| Student { name: String::new(), ..student }).collect(),
            problems,
            trial: Some(trial),
        })
    }
}

impl Trial {
    /// Its handout, with the paper questions answered.
    fn files(&self) -> Vec<(String, String)> {
        let mut files = self.problem.files();
        files.retain(|(name, _)| name != SHEET);
        files.push((SHEET.into(), self.problem.key_sheet()));
        files.push((self.pass.clone(), "# This file's name tells the autograder that staff are trying it.\n".into()));
        files
    }
}

fn zipped_handout(stem: &str, files: Vec<(String, String)>) -> Vec<u8> {
    zipped(&within(&format!("{stem}/"), files))
}

fn within(folder: &str, files: Vec<(String, impl Into<Vec<u8>>)>) -> Vec<(String, Vec<u8>)> {
    files.into_iter().map(|(name, content)| (format!("{folder}{name}"), content.into())).collect()
}

impl FromStr for Service {
    type Err = &'static str;

    fn from_str(name: &str) -> std::result::Result<Service, &'static str> {
        serde_json::from_value(name.to_lowercase().into()).map_err(|_| "it is `gradescope` or `prairielearn`")
    }
}
