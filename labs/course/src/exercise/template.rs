//! An instructor's template, which gives each student another program and all of them the same questions.

use do10_labs::lab::template::fill;
use do10_labs::lab::{LeftOut, Problem};
use do10_lang::{Language, Source};
use itertools::Itertools;

use super::{Brief, Exercise};
use crate::parallel::in_parallel;
use crate::{Error, Result};

/// How many programs are drawn to learn what a template gives.
const TRIALS: u64 = 12;
/// How many are drawn for one student, to find one that suits every question.
const MOST_DRAWS: u64 = 60;

pub(crate) struct Template {
    brief: Brief,
    source: Source,
    language: Language,
    /// A variant that suits every question, for a student whose own draws do not.
    spare: Problem,
    pub left_out: Vec<LeftOut>,
    pub warnings: Vec<String>,
}

impl Template {
    /// It asks the most questions that suit any one of its trial programs. A fault in any of them is an error.
    pub(crate) fn tried(exercise: &Exercise, mut brief: Brief, source: Source, language: Language) -> Result<Template> {
        let trials = in_parallel(&Vec::from_iter(0..TRIALS), |&seed| draw(exercise, &brief, &source, language, seed));
        let trials = trials.into_iter().collect::<Result<Vec<_>>>()?;
        let (spare, left_out) =
            trials.iter().min_by_key(|(_, left_out)| left_out.len()).expect("there are trials").clone();
        brief.questions.retain(|id| left_out.iter().all(|left_out| left_out.id != *id));

        let suits = |unsuited: &[LeftOut]| unsuited.iter().all(|left_out| !brief.questions.contains(&left_out.id));
        let suited = trials.iter().filter(|(_, unsuited)| suits(unsuited)).map(|(problem, _)| problem).collect_vec();
        let is_new =
            |&(place, problem): &(usize, &&Problem)| !suited[..place].iter().any(|it| it.has_programs_of(problem));
        let different = suited.iter().enumerate().filter(is_new).count() as u64;
        let warning = format!(
            "{TRIALS} draws from {} gave only {} to suit its questions, so many students will share one",
            source.name,
            do10_render::counted(different as usize, "different program")
        );
        let warnings = Vec::from_iter((3 * different <= TRIALS).then_some(warning));
        Ok(Template { brief, source, language, spare, left_out, warnings })
    }

    pub(crate) fn variant(&self, exercise: &Exercise, seed: u64) -> Problem {
        for attempt in 0..MOST_DRAWS {
            match draw(exercise, &self.brief, &self.source, self.language, seed.wrapping_add(attempt)) {
                Ok((problem, left_out)) if left_out.is_empty() => return problem,
                _ => {}
            }
        }
        self.spare.clone()
    }
}

fn draw(
    exercise: &Exercise,
    brief: &Brief,
    template: &Source,
    language: Language,
    seed: u64,
) -> Result<(Problem, Vec<LeftOut>)> {
    let name = &template.name;
    let filled = fill(&template.text, seed).map_err(|why| Error(format!("{name}: {why}")))?;
    let program = Source::new(format!("{name}, filled in"), &filled.text);
    let (mut problem, left_out) = brief.about(&program, language).map_err(Error)?;
    let in_words = |why| Error(format!("in the words of {}, {why} in {name}", exercise.name));
    exercise.add_words(&mut problem, Some(&filled)).map_err(in_words)?;
    Ok((problem, left_out))
}
