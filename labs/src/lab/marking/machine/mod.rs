//! What the labs on the machine ask about, and the puzzles that they set.
//!
//! | The program, seen as | Its puzzles |
//! |---|---|
//! | A [`Tree`] | `cover` |
//! | A routine's `body` | `layout` |
//! | The [`Conflicts`] among its variables | `colours` |
//! | A [`Block`] | `order`, which `sequence` reads |

mod block;
pub(crate) mod body;
pub(crate) mod colours;
mod conflicts;
pub(crate) mod cover;
pub(crate) mod layout;
pub(crate) mod order;
mod sequence;
pub(crate) mod tree;

pub(crate) use block::Block;
pub(crate) use conflicts::Conflicts;
pub(crate) use tree::Tree;
