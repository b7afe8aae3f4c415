//! Listings, tables, graphs and slides for do10.
//!
//! Everything is first made as a model that knows no format: [`Text`], [`Line`], [`Table`], [`Graph`], and pages of
//! [`Part`]s. A record is read as a series of [`Stage`]s, each of which gives [`Sentence`]s and a [`Comparison`].
//! [`Report`], [`why`] and the [`views`] make pages; [`format`](mod@format), [`picture`] and [`slides`] write them out.
//!
//! ```
//! use do10_ir::{Expr, Instr, Program, Routine, RoutineKind, Span, Type, Variable};
//! use do10_render::picture::Picture;
//! use do10_render::{Graph, lines};
//!
//! let mut fragment = Routine::new("main", RoutineKind::Fragment);
//! let x = fragment.declare(Variable::scalar("x", Type::Integer));
//! fragment.push(Instr::assign(x, Expr::Binary(do10_ir::BinaryOp::Add, x.into(), 1.into())), Span::default());
//! let mut program = Program::default();
//! let main = program.routines.push(fragment);
//!
//! assert_eq!(lines(&program, main)[0].code, "x = x + 1");
//! let svg = Picture::graph(&Graph::flow(&program, main)).unwrap().svg();
//! assert!(svg.contains("x = x + 1"));
//! ```

mod comparison;
mod cost;
pub mod files;
pub mod format;
mod graph;
mod line;
pub mod listing;
pub mod nests;
mod outline;
mod part;
pub mod picture;
mod report;
mod sentence;
pub mod slides;
pub mod space;
mod stage;
pub mod steps;
mod table;
mod text;
pub mod views;
pub mod why;

pub use comparison::{Comparison, Row};
pub use cost::{LoopCost, loop_costs, size};
pub use do10_ir::text::counted;
pub use format::Terminal;
pub use graph::{Edge, Graph, Lighting, Node, NodeShape, Spot};
pub use line::{Line, Mark, lines};
pub use outline::outlined_lines;
pub use part::Part;
pub use report::Report;
pub use sentence::{Change, Sentence, SentenceKind};
pub use stage::{Frame, Stage, stages};
pub use table::{Cell, Column, Table};
pub use text::{Run, Style, Text};
