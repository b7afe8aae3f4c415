//! A bank of questions that Moodle or Canvas marks by itself.
//!
//! Neither can judge a program, and both compare what is typed letter by letter. So only a number or a word is typed,
//! and everything else is ticked or picked.

mod canvas;
mod menus;
mod moodle;
mod page;
#[cfg(test)]
mod tests;

use do10_labs::lab::Gapped;
use do10_render::picture::Picture;
use itertools::Itertools;

use super::parallel::in_parallel;
use super::{Assignment, Course, Error, Result, Secret};

/// What is ticked or picked for the empty set, so that no answer is not a right one.
const NONE: &str = "(none)";

pub struct Bank {
    title: String,
    /// The same for the same labs of the same course, and no other.
    identity: u64,
    categories: Vec<Category>,
    /// The questions that only do10 or a person can mark.
    pub left_out: Vec<String>,
}

/// One question's variants, of which a student is dealt one.
struct Category {
    stem: String,
    id: String,
    points: f64,
    variants: Vec<Variant>,
}

struct Variant {
    name: String,
    seed: u64,
    question: Gapped,
    /// The flow graph, as PNG.
    picture: Option<Vec<u8>>,
}

impl Course {
    /// Each question has programs of its own, so that what one tells the student does not answer another.
    pub fn bank(&self, assignments: &[Assignment], variants: usize) -> Result<Bank> {
        let secret = Secret::read(&self.dir)?;
        let assignments = assignments.iter().unique_by(|assignment| &assignment.name).collect_vec();
        let stems = assignments.iter().map(|assignment| assignment.stem()).join(", ");
        let title = format!("{} quiz: {stems}", self.settings.title).trim_start().into();
        let identity = secret.seed(&["quiz", &stems]);
        let mut bank = Bank { title, identity, categories: Vec::new(), left_out: Vec::new() };

        for assignment in assignments {
            let (stem, sample) = (assignment.stem(), assignment.weighed(assignment.variant(0)));
            let numbers = (1..=if assignment.has_variants() { variants } else { 1 }).collect_vec();
            for question in &sample.questions {
                let id = &question.id;
                let variant = |number: &usize| {
                    let seed = secret.seed(&["quiz", &assignment.name, id, &number.to_string()]);
                    Some(Variant::new(format!("{stem} {id} {number}"), seed, assignment.variant(seed).gapped(id)?))
                };
                let variants = in_parallel(&numbers, variant).into_iter().flatten().collect_vec();
                if variants.is_empty() {
                    bank.left_out.push(format!("{stem} {id}"));
                } else {
                    let (stem, id) = (stem.clone(), id.clone());
                    bank.categories.push(Category { stem, id, points: question.points, variants });
                }
            }
        }
        if bank.categories.is_empty() {
            return Err(Error(format!("a quiz can mark none of these questions: {}", bank.left_out.join(", "))));
        }
        Ok(bank)
    }
}

impl Bank {
    /// Counting each variant.
    pub fn questions(&self) -> usize {
        self.categories.iter().map(|category| category.variants.len()).sum()
    }
}

impl Variant {
    fn new(name: String, seed: u64, question: Gapped) -> Variant {
        let picture = question.graph.as_ref().and_then(|graph| Picture::graph(graph).ok()?.png().ok());
        Variant { name, seed, question, picture }
    }
}
