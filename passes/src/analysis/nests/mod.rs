//! What is known of a loop nest: which trips touch the same element, and which scalars each trip has to itself.

mod accesses;
mod bounds;
mod dependence;
mod omega;
mod private;
mod quick;
mod steps;
mod system;

pub use accesses::{Access, Accesses, Path, around, loop_at, node_at};
pub use bounds::Ends;
pub(crate) use bounds::always_holds;
pub use dependence::{Dependence, Direction, Kind, Pair, Test, Vector, Witness, spelt};
pub use private::{Names, Privacy, privacy};
pub use quick::{Attempt, Finding};
