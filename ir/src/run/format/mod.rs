//! Fortran's output, list-directed and by format, byte for byte as gfortran writes it.
//!
//! Nothing here matters to optimisation. A reader needs only [`Format::parse`], to check a format before any run.

mod parse;
mod real;
mod writer;

use std::sync::Arc;

pub use parse::FormatError;
pub use writer::Field;
pub(super) use writer::Writer;

/// Three formats are not Fortran's. With this one nothing is printed: letters and texts are set aside, and go in front
/// of the next text that is.
pub const GATHER: &str = "gather";
/// What has been gathered is the format.
pub const GATHERED: &str = "gathered";
/// The items are the program's exit status, and a message to go with it.
pub const STATUS: &str = "status";

pub fn is_special(format: &str) -> bool {
    [GATHER, GATHERED, STATUS].contains(&format)
}

/// A format, flattened: a group is the edits between an `Open` and its `Close`.
#[derive(Clone, Debug, PartialEq)]
pub struct Format {
    edits: Arc<[Edit]>,
    /// Where the format starts again when items remain: at its last outermost group, or else at its beginning.
    reversion: usize,
}

#[derive(Clone, Debug, PartialEq)]
enum Edit {
    Data {
        repeat: u32,
        descriptor: Descriptor,
    },
    Text(Vec<u8>),
    Open {
        repeat: u32,
    },
    Close,
    /// `T`, counted from zero.
    Column(usize),
    /// `X`, `TR` and `TL`.
    Skip(isize),
    NewLines(u32),
    /// `:`
    StopIfDone,
    /// `$`
    NoNewLine,
    /// `P`
    Scale(i32),
    /// `SP`, or `S` and `SS`.
    PlusSigns(bool),
}

/// An edit that writes an item. A width of zero means as narrow as possible.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Descriptor {
    kind: Kind,
    width: usize,
    digits: Option<usize>,
    exponent_digits: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    I,
    B,
    O,
    Z,
    F,
    E,
    ES,
    EN,
    D,
    G,
    L,
    A,
}
