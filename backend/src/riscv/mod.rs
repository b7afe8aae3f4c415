//! RISC-V: machine code as assembly, and a simulator that runs it.

mod assembly;
pub mod refusal;
pub mod simulator;

pub use assembly::{Assembly, support_in};
pub(crate) use assembly::{RETURNED, RETURNED_VALUE};
