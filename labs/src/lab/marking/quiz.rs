//! What grids, rewrites and puzzles have in common.

use itertools::Itertools;

use super::report::Merit;
use super::{Misconception, Sheet};

/// What every sort of question can do.
pub(crate) trait Quiz {
    /// What the prompt cannot say in advance, such as the target to reach.
    fn detail(&self) -> String;
    /// How to write the answer.
    fn format(&self) -> String;
    /// What else may be handed in, where there is a machine to read it.
    fn invitation(&self) -> Option<&'static str> {
        None
    }

    /// The answer as it is handed out.
    fn blank(&self) -> String;
    fn key(&self) -> String;
    /// The answer of someone who holds a misconception, if it is wrong here.
    fn mistaken(&self, misconception: Misconception) -> Option<String>;
    /// Sentences that explain the key.
    fn working(&self) -> Vec<String>;
    /// A piece of the key that this sheet still lacks.
    fn giveaway(&self, sheet: &Sheet) -> Option<String>;
    fn blanks(&self) -> Vec<Blank>;
    /// About how many things must be written to answer it.
    fn work(&self) -> usize;

    /// Whether one answer is right in over three fifths of the cells of a table.
    fn can_be_guessed(&self) -> bool {
        const FEWEST_CELLS: usize = 4;
        let blanks = self.blanks();
        let commonest = blanks.iter().counts_by(|blank| &blank.key).into_values().max().unwrap_or(0);
        blanks.len() >= FEWEST_CELLS && 5 * commonest > 3 * blanks.len()
    }

    fn mark(&self, sheet: &Sheet) -> Merit;
}

#[derive(Clone, Debug)]
pub struct Blank {
    /// `in[B2]`
    pub label: String,
    /// The members of the right set, or the one right value.
    pub key: Vec<String>,
}
