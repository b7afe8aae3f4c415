//! Where a lab's programs come from. At difficulty 1 it is a [`template`], and above that a [`Plan`].
//!
//! | Step | File |
//! |---|---|
//! | Nest some loops and branches at random, and scatter the lab's motifs over them | `outline` |
//! | Spell that as a template, in three-address code or Fortran | `spelling` |
//! | Make the template's choices | `template` |
//! | Keep the program only if it reads like one | `sense` |
//!
//! A program with no loops or branches has a writer of its own instead: `trees` or `blocks`.
//! So has a loop nest: `nests`; and a file of several routines: `calls`.

pub(super) mod blocks;
pub(super) mod calls;
pub(super) mod nests;
mod outline;
mod plan;
pub(super) mod sense;
mod spelling;
pub mod template;
pub(super) mod trees;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use plan::{ANY_JUMP, BREAK, LoopForm, Plan, RETURN, SIDE_ENTRY};

use super::marking::Misconception;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub enum Difficulty {
    /// One of a few outlines, with its details varied.
    #[default]
    First = 1,
    Exam = 2,
    /// With such cases as irreducible flow and several exits.
    Hard = 3,
}

impl Difficulty {
    pub const ALL: [Difficulty; 3] = [Difficulty::First, Difficulty::Exam, Difficulty::Hard];

    pub fn is_first(&self) -> bool {
        *self == Difficulty::First
    }

    pub(crate) fn harder(self) -> Option<Difficulty> {
        Difficulty::try_from(self as u8 + 1).ok()
    }

    /// Whether a question's trap is sure to be in every variant. No template has a critical edge, and none has a nest
    /// that is deep or tangled enough for the others here.
    pub(crate) fn exposes(self, trap: Misconception) -> bool {
        use Misconception::{EverySignCarries, InterchangedAnyway, LostCopy, OnlyFlow};
        !self.is_first() || !matches!(trap, LostCopy | EverySignCarries | OnlyFlow | InterchangedAnyway)
    }
}

impl TryFrom<u8> for Difficulty {
    type Error = String;

    fn try_from(number: u8) -> Result<Difficulty, String> {
        let found = Difficulty::ALL.into_iter().find(|&difficulty| difficulty as u8 == number);
        found.ok_or_else(|| format!("there is no difficulty {number}; there are 1, 2 and 3"))
    }
}

impl From<Difficulty> for u8 {
    fn from(difficulty: Difficulty) -> u8 {
        difficulty as u8
    }
}

impl fmt::Display for Difficulty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", *self as u8)
    }
}
