//! Questions on loop nests, for labs 20 and 21.
//!
//! | File | Holds |
//! |---|---|
//! | `nest` | A nest's loops, accesses and dependences |
//! | `notation` | How a student may write a dependence |
//! | `list` | The question that asks for all of them |
//! | `equation`, `witness` | The GCD and Banerjee tests, and two trips that meet |
//! | `legality` | Which transformations keep the dependences |
//! | `tuning` | Fortran that is rewritten to miss the cache less |

pub(crate) mod equation;
pub(crate) mod legality;
pub(crate) mod list;
mod nest;
pub(crate) mod notation;
pub(crate) mod tuning;
pub(crate) mod witness;

pub(crate) use nest::{Access, Dependence, Nest, Subscript, vector};

use super::Subject;

/// The nest of a program whose style promises one.
pub(crate) fn nest(subject: &Subject) -> &Nest {
    subject.nest().expect("the program has a nest")
}
