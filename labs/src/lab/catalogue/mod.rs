//! The labs. Each is one file, paper and code, and one line of [`LABS`]. `definition` says what the file must give.

mod definition;

mod aliasing;
mod available;
mod blocks;
mod busy;
mod calls;
mod colouring;
mod conditional;
mod constants;
mod contest;
mod dependence;
mod induction;
mod lattices;
mod liveness;
mod local;
mod loops;
mod lowering;
mod nests;
mod ranges;
mod reaching;
mod redundancy;
mod registers;
mod scheduling;
mod selection;
mod ssa;

pub use definition::Lab;
pub(crate) use definition::{Ask, Asked, Exercise, Form, Style};

/// Every lab, in order.
pub static LABS: &[&Lab] = &[
    &lowering::LAB,
    &blocks::LAB,
    &local::LAB,
    &reaching::LAB,
    &liveness::LAB,
    &available::LAB,
    &busy::LAB,
    &constants::LAB,
    &loops::LAB,
    &induction::LAB,
    &ssa::LAB,
    &conditional::LAB,
    &redundancy::LAB,
    &aliasing::LAB,
    &registers::LAB,
    &contest::LAB,
    &selection::LAB,
    &colouring::LAB,
    &scheduling::LAB,
    &dependence::LAB,
    &nests::LAB,
    &lattices::LAB,
    &ranges::LAB,
    &calls::LAB,
];

impl Lab {
    pub fn numbered(number: u8) -> Option<&'static Lab> {
        LABS.iter().copied().find(|lab| lab.number == number)
    }
}

/// What every lab's file uses.
mod prelude {
    pub(super) use itertools::Itertools;

    pub(super) use super::definition::{Ask, Exercise, Fit, Form, Lab, Style};
    pub(super) use crate::lab::marking::Misconception::*;
    pub(super) use crate::lab::marking::grid::{Column, Grid, Offer, Vocabulary};
    pub(super) use crate::lab::marking::method::Method;
    pub(super) use crate::lab::marking::rewrite::{Measure, Recipe, Shortcut};
    pub(super) use crate::lab::marking::{Set, Subject};
    pub(super) use crate::lab::tasks::facts::{self, Table, table};
    pub(super) use crate::lab::tasks::{Brief, Given, Group, Kind, Part, Programs, Rows};
    pub(super) use crate::lab::variety::{ANY_JUMP, BREAK, LoopForm, Plan, RETURN, SIDE_ENTRY};

    pub(super) const SHORTCUT: &str = "In this course Entry also has an edge straight to Exit.";
}
