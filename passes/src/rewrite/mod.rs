//! What several passes need in order to rewrite a routine.

mod algebra;
mod branches;
mod copies;
mod duplicate;
mod edges;
mod locals;
mod names;

pub(crate) use algebra::{by_name, canonical, failure, fold, identity, known, may_overflow, with_constants};
pub(crate) use branches::{compared, copy_target, decide};
pub(crate) use copies::{computed, reuse, save_in_temporary, sequential};
pub(crate) use duplicate::Duplicate;
pub(crate) use edges::Landings;
pub(crate) use locals::zeroed;
pub(crate) use names::{Mentions, pinned};
