//! Marks the answer to one paper question. It knows no lab.
//!
//! A question is about a [`Subject`], is answered on a [`Sheet`], and earns a place in a [`Report`]. There are three
//! sorts, and each is a [`Quiz`](quiz::Quiz): a `grid` has cells to fill in, a `rewrite` wants a program, and a `puzzle`
//! has many right answers. In `nests` there is a
//! fourth, whose answer is Fortran.

pub(super) mod calls;
pub(super) mod design;
pub(super) mod gap;
pub(super) mod grid;
pub(super) mod machine;
pub(super) mod method;
mod misconception;
pub(super) mod nests;
pub(super) mod products;
pub(super) mod puzzle;
pub(super) mod quiz;
pub(super) mod report;
pub(super) mod rewrite;
pub(super) mod samples;
pub(super) mod scheme;
pub(super) mod sheet;
pub(super) mod subject;
pub(super) mod tables;
mod work;

pub use misconception::Misconception;
pub use report::{Feedback, Kind, Marked, Report};
pub use sheet::SHEET;
pub(crate) use sheet::Sheet;
pub use subject::Conventions;
pub(crate) use subject::{Breach, Set, Subject, first_version_of};
pub(crate) use work::Work;
