//! Printable variants, each with its key.

use do10_render::Text;
use do10_render::picture::Picture;
use do10_render::picture::paper::{Block, PaperSize, pdf};

use super::parallel::in_parallel;
use super::{Assignment, Course, Error, Result, Secret};
use crate::lab::{Printed, worth};

impl Course {
    /// Each file's name and contents. The same `name` gives the same papers again, and another gives new ones.
    pub fn exam(
        &self,
        assignments: &[Assignment],
        name: &str,
        variants: u8,
        only: &[String],
        size: PaperSize,
    ) -> Result<Vec<(String, Vec<u8>)>> {
        let secret = Secret::read(&self.dir)?;
        let questions = |letter: &str| -> Vec<Printed> {
            let problem =
                |each: &Assignment| each.weighed(each.variant(secret.seed(&["exam", name, &each.name, letter])));
            assignments.iter().flat_map(|each| problem(each).printed()).collect()
        };
        let ids: Vec<String> = questions("A").into_iter().map(|question| question.id).collect();
        if let Some(id) = only.iter().find(|id| !ids.contains(id)) {
            return Err(Error(format!("there is no question `{id}`; there are {}", ids.join(", "))));
        }

        let title =
            if self.settings.title.is_empty() { name.to_owned() } else { format!("{}: {name}", self.settings.title) };
        let papers = |letter: &String| {
            let mut questions = questions(letter);
            questions.retain(|question| only.is_empty() || only.contains(&question.id));
            [("exam", false), ("key", true)].map(|(stem, is_key)| {
                let footer = format!("{title}, {}variant {letter}", if is_key { "key to " } else { "" });
                (format!("{stem}-{letter}.pdf"), pdf(&footer, size, &blocks(&title, letter, &questions, is_key)))
            })
        };
        let letters: Vec<String> = ('A'..='Z').take(variants.into()).map(String::from).collect();
        Ok(in_parallel(&letters, papers).into_iter().flatten().collect())
    }
}

fn blocks(title: &str, letter: &str, questions: &[Printed], is_key: bool) -> Vec<Block> {
    let total = worth(questions.iter().map(|question| question.points).sum());
    let mut blocks = vec![Block::Title(title.into())];
    if is_key {
        let words = format!(
            "Key to variant {letter}, {total}. Any program that does the same and meets the aim is as good as the one shown."
        );
        blocks.push(Block::Prose(words.into()));
    } else {
        blocks.push(Block::Prose(format!("Variant {letter}, {total}.").into()));
        blocks.push(Block::Blanks(["Name", "Id"].map(|label| (label.into(), String::new())).into()));
    }
    let mut numbers = 1..;
    for (index, questions) in questions.chunk_by(|a, b| a.program == b.program).enumerate() {
        let picture = questions[0].graph.as_ref().and_then(|graph| Picture::graph(graph).ok());
        blocks.push(Block::Heading(format!("Program {}", index + 1)));
        blocks.push(Block::Figure { listing: questions[0].program.clone(), picture });
        for (question, number) in questions.iter().zip(&mut numbers) {
            blocks.push(Block::Heading(format!(
                "Question {number} ({}), on program {}",
                worth(question.points),
                index + 1
            )));
            blocks.push(Block::Prose(Text::markup(&question.prompt)));
            blocks.extend(answer(question, is_key));
        }
    }
    blocks
}

fn answer(question: &Printed, is_key: bool) -> Vec<Block> {
    let filled = question.blanks.iter().map(|blank| {
        let members = blank.key.join(", ");
        let key = if blank.is_set { format!("{{{members}}}") } else { members };
        (blank.label.clone(), if is_key { key } else { String::new() })
    });
    let format = Block::Prose(Text::markup(&question.format));
    let lines = question.key.lines().count();
    // The room given must not tell how long the answer is.
    let room = Block::Ruled(lines.max(question.program.lines().count()).next_multiple_of(8));
    let has_cells = question.blanks.len() > 1 || question.blanks.len() == lines;
    match (has_cells, is_key) {
        (true, true) => vec![Block::Blanks(filled.collect())],
        (true, false) => vec![format, Block::Blanks(filled.collect())],
        (false, true) => vec![Block::Figure { listing: question.key.clone(), picture: None }],
        // How to write a program is advice about the answer sheet.
        (false, false) if question.blanks.is_empty() => vec![room],
        (false, false) => vec![format, room],
    }
}
