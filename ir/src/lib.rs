//! Typed three-address code: flow graphs, the editor and its record, the interpreter.
//!
//! A [`Program`] is a few [`Routine`]s, each a list of statements. A reader builds one by appending to it. After
//! that it changes only through an [`Editor`], which demands a reason for every step and keeps the [`Record`].
//!
//! ```
//! use do10_ir::{BinaryOp, Cfg, Expr, Instr, Routine, RoutineKind, Span, Type, Variable};
//!
//! let mut routine = Routine::new("main", RoutineKind::Fragment);
//! let i = routine.declare(Variable::scalar("i", Type::Integer));
//! let top = routine.new_label();
//! routine.place_label(top);
//! routine.push(Instr::assign(i, Expr::Binary(BinaryOp::Add, i.into(), 1.into())), Span::default());
//! routine.push(Instr::Goto(top), Span::default());
//!
//! assert_eq!(Cfg::new(&routine).blocks().count(), 1);
//! ```

pub mod arith;
mod bitset;
mod cfg;
mod covered;
pub mod dataflow;
mod editor;
mod figure;
mod instr;
pub mod interface;
mod layout;
mod leaders;
pub mod machine;
pub mod nests;
mod number;
mod operator;
mod program;
mod reason;
mod record;
mod routine;
pub mod run;
pub mod syntax;
pub mod text;
pub mod trace;
mod types;
mod value;
mod variable;
mod verify;

pub use bitset::BitSet;
pub use cfg::{BlockId, Cfg, Edge, EdgeKind};
pub use covered::Covered;
pub use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
pub use editor::{Editor, StepEditor};
pub use figure::Figure;
pub use instr::{Arg, Branch, Call, Case, Expr, Instr, Item, Operand, Phi, Print, Switch, Test, Wanted, Way};
pub use layout::{Label, Position, Span, Stmt, StmtId};
pub use leaders::{Leader, leaders};
pub use number::{Number, NumberKind};
pub use operator::{BinaryOp, UnaryOp, is_rare_function};
pub use program::{Area, AreaId, AreaKind, Dialect, Initial, Program, RoutineId};
pub use reason::{Fact, Piece, Reason};
pub use record::{Action, Edit, PassRecord, Record, Step};
pub use routine::{Routine, RoutineKind};
pub use types::{Base, Type};
pub use value::Value;
pub use variable::{Bound, Dimension, Shape, Storage, VarId, Variable, is_temporary_name};
pub use verify::{Broken, verify};
