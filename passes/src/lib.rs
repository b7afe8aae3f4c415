//! The analyses and optimisation passes of do10.
//!
//! A [`Pipeline`] names passes and runs them. Each pass is one file in `transform`, listed once in [`PASSES`]; what
//! they rely on is in [`analysis`]. Nothing here does I/O or lays out prose.
//!
//! ```
//! use do10_ir::{BinaryOp, Expr, Instr, Program, Routine, RoutineKind, Span, Type, Variable};
//! use do10_passes::Pipeline;
//!
//! let mut fragment = Routine::new("main", RoutineKind::Fragment);
//! let x = fragment.declare(Variable::scalar("x", Type::Integer));
//! let only = fragment.push(Instr::assign(x, Expr::Binary(BinaryOp::Mul, 6.into(), 7.into())), Span::default());
//! let mut program = Program::default();
//! let main = program.routines.push(fragment);
//!
//! let record = Pipeline::parse("lconst")?.record(&mut program);
//! assert_eq!(program[main][only].instr, Instr::copy(x, 42));
//! assert_eq!(record.passes[0].steps[0].reason.rule, "fold");
//! # Ok::<(), do10_passes::BadPipeline>(())
//! ```

pub mod analysis;
mod batches;
mod driver;
mod levels;
mod nests;
mod pass;
mod pipeline;
mod rewrite;
mod support;
mod transform;

pub use nests::objection as nest_objection;
pub use pass::{Options, Pass};
pub use pipeline::{BadPipeline, Pipeline};
pub use transform::PASSES;
pub use transform::machine::{Home, homes};
