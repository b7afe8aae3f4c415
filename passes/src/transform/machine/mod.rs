//! The way to the machine: passes that prepare 3AC for it, and then those on its instructions.

pub(crate) mod allocate;
pub(crate) mod colour;
mod colouring;
pub(crate) mod exits;
pub(crate) mod frame;
pub(crate) mod legalise;
pub(crate) mod lift;
pub(crate) mod modes;
pub(crate) mod overlap;
pub(crate) mod peephole;
pub(crate) mod schedule;
pub(crate) mod select;
pub(crate) mod unwind;

pub use colouring::{Home, homes};
