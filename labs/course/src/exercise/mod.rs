//! An `[[exercise]]` of `course.toml`: some of a lab's questions, on the instructor's program and in their words.

mod template;
mod words;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use do10_labs::lab::{Conventions, Difficulty, Lab, LeftOut, Problem};
use do10_lang::{Language, Source};
use itertools::Itertools;
use serde::Deserialize;
use template::Template;
use words::WrittenQuestion;

use super::files::read_source;
use super::{Error, Result, SETTINGS};
pub(crate) use words::{MOST_POINTS, is_word};

pub(crate) use words::tidied;

/// As it is written.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Exercise {
    pub name: String,
    pub lab: u8,
    program: Option<PathBuf>,
    template: Option<PathBuf>,
    /// Without it, all of the lab's that suit the program.
    questions: Option<Vec<String>>,
    title: Option<String>,
    introduction: Option<String>,
    /// By question, in place of the lab's.
    #[serde(default)]
    prompts: BTreeMap<String, String>,
    #[serde(default)]
    written: Vec<WrittenQuestion>,
}

/// With its files read and its questions tried, so that it has a problem for every seed.
pub(crate) struct Prepared {
    exercise: Exercise,
    programs: Programs,
    /// The text of the instructor's program or template.
    pub source: Option<String>,
    pub left_out: Vec<LeftOut>,
    pub warnings: Vec<String>,
}

enum Programs {
    /// The lab's own.
    Generated(Brief),
    Fixed(Problem),
    Template(Template),
}

/// What is to be asked of a program.
#[derive(Clone)]
struct Brief {
    lab: &'static Lab,
    difficulty: Difficulty,
    conventions: Conventions,
    questions: Vec<&'static str>,
}

impl Exercise {
    pub(crate) fn prepare(
        &self,
        lab: &'static Lab,
        dir: &Path,
        conventions: Conventions,
        difficulty: Difficulty,
    ) -> Result<Prepared> {
        let refused = |why: String| Error(format!("in {SETTINGS}, {} {why}", self.name));
        let brief = Brief { lab, difficulty, conventions, questions: self.chosen(lab).map_err(refused)? };
        self.check_words(lab, &brief.questions).map_err(refused)?;

        let (mut source, mut left_out, mut warnings) = (None, Vec::new(), Vec::new());
        let programs = match (&self.program, &self.template) {
            (Some(_), Some(_)) => return Err(refused("has both a `program` and a `template`; keep one".into())),
            (None, None) => Programs::Generated(brief),
            (Some(path), None) => {
                let (program, language) = read(&dir.join(path))?;
                let (mut problem, unsuited) = brief.about(&program, language).map_err(Error)?;
                self.add_words(&mut problem, None).map_err(refused)?;
                (source, left_out) = (Some(program.text), unsuited);
                Programs::Fixed(problem)
            }
            (None, Some(path)) => {
                let (text, language) = read(&dir.join(path))?;
                source = Some(text.text.clone());
                let template = Template::tried(self, brief, text, language)?;
                (left_out, warnings) = (template.left_out.clone(), template.warnings.clone());
                Programs::Template(template)
            }
        };
        if let Some(LeftOut { id, why }) = left_out.first().filter(|_| self.questions.is_some()) {
            return Err(refused(format!("cannot ask `{id}`, since {why}")));
        }
        let prepared = Prepared { exercise: self.clone(), programs, source, left_out, warnings };
        let file = self.program.as_ref().or(self.template.as_ref()).map_or(self.name.as_ref(), PathBuf::as_path);
        let sample = prepared.variant(0).unless_empty(&file.display().to_string(), &prepared.left_out);
        sample.map_err(|why| Error(why.to_string()))?;
        Ok(prepared)
    }

    /// In the lab's order, since later questions build on earlier ones.
    fn chosen(&self, lab: &Lab) -> std::result::Result<Vec<&'static str>, String> {
        let all = lab.questions();
        let Some(chosen) = &self.questions else { return Ok(all) };
        // Naming a written question here is natural, and does no harm.
        let is_known = |id: &str| all.contains(&id) || self.written.iter().any(|written| written.id == id);
        match chosen.iter().find(|id| !is_known(id)) {
            Some(id) => Err(format!("chooses `{id}`, but lab {} has {}", lab.number, all.join(", "))),
            None => Ok(all.into_iter().filter(|id| chosen.iter().contains(&id.to_string())).collect()),
        }
    }
}

impl Prepared {
    pub(crate) fn variant(&self, seed: u64) -> Problem {
        match &self.programs {
            Programs::Fixed(problem) => problem.clone(),
            Programs::Template(template) => template.variant(&self.exercise, seed),
            Programs::Generated(brief) => {
                let mut problem = Problem::generate_at(brief.difficulty, brief.lab, seed, brief.conventions);
                problem.questions.retain(|question| brief.questions.contains(&question.id.as_str()));
                self.exercise.add_words(&mut problem, None).expect("only a template's names can be unknown");
                problem
            }
        }
    }

    pub(crate) fn varies(&self) -> bool {
        !matches!(self.programs, Programs::Fixed(_))
    }

    pub(crate) fn title(&self) -> Option<&str> {
        self.exercise.title.as_deref()
    }
}

impl Brief {
    fn about(&self, source: &Source, language: Language) -> std::result::Result<(Problem, Vec<LeftOut>), String> {
        Problem::about(self.lab, source, language, self.conventions, &self.questions).map_err(|why| why.to_string())
    }
}

fn read(path: &Path) -> Result<(Source, Language)> {
    let unknown = || Error(format!("cannot tell the language of {}; end its name in .tac or .f90", path.display()));
    let language = Language::from_path(path).ok_or_else(unknown)?;
    Ok((read_source(path)?, language))
}
