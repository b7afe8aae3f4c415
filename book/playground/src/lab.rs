//! The labs' paper questions.

use do10_labs::lab::progress::{self, Attempt};
use do10_labs::lab::{Conventions, Difficulty, LABS, Lab, Problem, Report};
use do10_passes::analysis::Precision;
use do10_render::Part;
use do10_render::picture::Picture;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::analysis::options;
use crate::{Reply, shown};

/// The heading that is given to an answer which is to be an analysis in the notation.
const ANALYSIS_OPENING: &str = "domain ";

#[derive(Deserialize)]
pub(crate) struct Variant {
    lab: u8,
    seed: u32,
    #[serde(default)]
    difficulty: Difficulty,
    dark: bool,
}

#[derive(Deserialize)]
pub(crate) struct Answer {
    /// As [`Variant::pose`] gave it, since making a problem takes longer than marking it.
    problem: String,
    question: String,
    /// Each question's id and answer. Marking one can depend on the answers before it.
    answers: Vec<(String, String)>,
}

/// All that the student has done, and the lab on show.
#[derive(Deserialize)]
pub(crate) struct Record {
    lab: u8,
    attempts: Vec<Attempt>,
}

fn lab(number: u8) -> Reply<&'static Lab> {
    Lab::numbered(number).ok_or_else(|| format!("there is no lab {number}"))
}

impl Record {
    #[inline(never)]
    pub(crate) fn progress(&self) -> Reply {
        let mastered = LABS.iter().filter_map(|lab| Some((lab.number, progress::mastered(lab, &self.attempts)?)));
        let next = progress::next(lab(self.lab)?, &self.attempts);
        let lessons = next.iter().flat_map(|next| &next.mistakes).map(|mistake| shown::markup(mistake.explanation()));
        Ok(json!({ "mastered": mastered.collect::<Vec<_>>(), "next": next, "lessons": lessons.collect::<Vec<_>>() }))
    }
}

impl Variant {
    #[inline(never)]
    pub(crate) fn pose(&self) -> Reply {
        let problem = Problem::generate_at(self.difficulty, lab(self.lab)?, self.seed.into(), Conventions::default());
        let (printed, sheet) = (problem.printed(), problem.blank_sheet());
        let exercises = printed.chunk_by(|a, b| a.file == b.file).map(|questions| {
            let asked = questions.iter().map(|question| {
                let blank = blank(&sheet, &question.id);
                json!({
                    "id": question.id,
                    "points": question.points,
                    "prompt": shown::markup(&question.prompt),
                    "format": shown::markup(&question.format),
                    "analysis": blank.starts_with(ANALYSIS_OPENING),
                    "blank": blank,
                    "method": method(&problem, &question.id, &question.file),
                })
            });
            let graph = questions[0].graph.as_ref().map(|graph| shown::picture(Picture::graph(graph), self.dark));
            json!({ "program": questions[0].program, "graph": graph, "questions": asked.collect::<Value>() })
        });
        Ok(json!({
            "problem": problem.to_json(),
            "lesson": problem.lesson() + problem.caution().unwrap_or_default(),
            "chapter": problem.lab().chapter(),
            "exercises": exercises.collect::<Value>(),
        }))
    }
}

/// How the Analyse tab must be set to show the way to an answer. Its steps are in the other module.
fn method(problem: &Problem, id: &str, file: &str) -> Option<Value> {
    let (view, settings) = problem.view_of_method(id)?;
    let (aliasing, _) = Precision::NAMES.into_iter().find(|(_, precision)| *precision == settings.precision)?;
    let language = if file.ends_with(".f90") { "f90" } else { "tac" };
    Some(json!({
        "language": language,
        "view": view,
        "options": options::spelt(&settings),
        "registers": settings.registers,
        "aliasing": aliasing,
    }))
}

/// What a blank sheet has under a question's heading and prompt.
fn blank(sheet: &str, id: &str) -> String {
    let section = sheet.split("\n\n[").find_map(|section| section.strip_prefix(&format!("{id}]\n")));
    let lines = section.unwrap_or_default().lines().skip_while(|line| line.starts_with('#'));
    lines.collect::<Vec<_>>().join("\n")
}

impl Answer {
    #[inline(never)]
    pub(crate) fn mark(&self) -> Reply {
        let report = self.problem()?.grade(&self.sheet());
        let marked = report.questions.into_iter().find(|marked| marked.id == self.question);
        let mut marked = marked.ok_or_else(|| format!("there is no question `{}`", self.question))?;
        // The student sees no sheet, so lines are counted within the answer.
        let earlier = self.answers.iter().take_while(|(id, _)| *id != self.question);
        let heading = 1 + earlier.map(|(_, answer)| 1 + answer.split('\n').count()).sum::<usize>();
        for feedback in &mut marked.feedback {
            if let Some(line) = feedback.line.take().filter(|&line| line > heading) {
                feedback.message = format!("Line {} of your answer: {}", line - heading, feedback.message);
            }
        }
        let (score, right) = (marked.score, marked.is_perfect());
        let report = Report { questions: vec![marked], ..report };
        let mut parts = report.parts();
        parts.retain(|part| matches!(part, Part::Points(_) | Part::Listing(_)));
        Ok(json!({ "score": score, "right": right, "feedback": shown::parts(&parts), "mistakes": report.mistakes() }))
    }

    #[inline(never)]
    pub(crate) fn hints(&self) -> Reply<Vec<shown::Text>> {
        Ok(self.problem()?.hints(&self.question, &self.sheet()).iter().map(|hint| shown::markup(hint)).collect())
    }

    fn problem(&self) -> Reply<Problem> {
        Problem::from_json(&self.problem).map_err(|why| why.to_string())
    }

    fn sheet(&self) -> String {
        self.answers.iter().map(|(id, answer)| format!("[{id}]\n{answer}\n")).collect()
    }
}
