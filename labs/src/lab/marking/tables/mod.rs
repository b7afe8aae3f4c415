//! The grids that several labs share.

pub(crate) mod flow;
pub(crate) mod lattice;
pub(crate) mod ranges;
pub(crate) mod signs;
pub(crate) mod values;
