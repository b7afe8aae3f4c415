//! The typed tree: blocks are nested, names are resolved and every conversion is explicit.
//!
//! Its statements work on scalars. The checker has already made loops of those on arrays and on text.

use std::collections::BTreeSet;

use do10_ir::{BinaryOp, RoutineId, Span, Type, UnaryOp, Value, VarId, Variable, Wanted};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

/// The executable part of a routine. Its variables are already in the IR.
pub(crate) struct Body {
    pub routine: RoutineId,
    pub block: Block,
    /// What it does whenever it returns: it frees what it allocated.
    pub epilogue: Block,
    /// The variable that a function returns.
    pub result: Option<VarId>,
    pub statement_functions: Vec<StatementFunction>,
    /// The labels that some jump names.
    pub targets: FxHashSet<u32>,
    /// The arrays that its statements index or use whole.
    pub arrays: BTreeSet<VarId>,
    /// Those that they transfer whole, or whose bounds they read.
    pub transferred: BTreeSet<VarId>,
    /// The arrays on the heap, as they are declared. In the IR each is an address.
    pub dynamic: FxHashMap<VarId, Variable>,
    /// The variables that a host shares with its internal routines, and those routines. A call to one passes them all.
    pub captured: Vec<VarId>,
    pub internals: FxHashSet<RoutineId>,
    /// Whether the file calls it, so that two of its arguments may be one variable.
    pub called: bool,
    /// Whether some jump enters a block from outside.
    pub jumps_inward: bool,
    /// The statements that were made into loops, each with what was decided about a temporary.
    pub scalarised: FxHashMap<Span, Vec<String>>,
    pub header: Span,
    pub end: Span,
}

pub(crate) struct StatementFunction {
    pub name: SmolStr,
    pub formals: Vec<(SmolStr, Type)>,
    pub value: Expr,
    /// How many operands it has, once the statement functions that it uses are written out.
    pub size: usize,
}

pub(crate) type Block = Vec<Stmt>;

#[derive(Clone, PartialEq)]
pub(crate) struct Stmt {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Label(u32),
    Assign(Designator, Expr),
    /// The arms in order, and the ELSE block.
    If(Vec<Arm>, Block),
    ArithmeticIf(Expr, [u32; 3]),
    Do(Loop, Block),
    /// Each names an open DO loop, counting from 0 for the outermost.
    Exit(usize),
    Cycle(usize),
    /// Exits the innermost loop.
    Leave,
    Goto(u32),
    ComputedGoto(Expr, Vec<u32>),
    Select(Expr, Vec<Case>),
    Call(Call),
    Return,
    Stop,
    /// Unless it is open, it then drops the rest of the line.
    Read {
        items: Vec<Item>,
        is_open: bool,
    },
    /// One of the steps of reading text, or of a READ that may fail.
    Input(Designator, Wanted, Option<Expr>),
    Print(Option<String>, Vec<Item>),
    /// More items for the READ or PRINT that it lies within.
    Transfer(Vec<Item>),
    /// Items for one of the formats that print nothing.
    Signal(&'static str, Vec<Item>),
    /// Makes room for a dynamic array, whose bounds have been set.
    Allocate(VarId),
    Free(VarId),
}

#[derive(Clone, PartialEq)]
pub(crate) struct Arm {
    pub condition: Expr,
    pub block: Block,
    pub span: Span,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Case {
    /// With none, CASE DEFAULT.
    pub ranges: Vec<(i64, i64)>,
    pub block: Block,
    pub span: Span,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Loop {
    Counted(Box<Counter>),
    While(Expr),
    Forever,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Counter {
    pub var: VarId,
    pub first: Expr,
    pub last: Expr,
    pub step: Option<Expr>,
}

/// One entry in an input or output list.
#[derive(Clone, PartialEq)]
pub(crate) enum Item {
    Value(Expr),
    Target(Designator),
    Text(String),
    Array(VarId),
    Loop(Box<Counter>, Vec<Item>),
    /// Statements, some of which transfer items.
    Code(Block),
}

/// A variable, or with subscripts an element. As an argument it may also be a whole array.
#[derive(Clone, PartialEq)]
pub(crate) struct Designator {
    pub var: VarId,
    pub subscripts: Vec<Expr>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Call {
    pub callee: Callee,
    pub args: Vec<Argument>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Callee {
    Routine(RoutineId),
    /// An argument, which holds the [`tag`] of a routine. The file has a list of candidates for each such call.
    Dummy {
        tag: VarId,
        site: usize,
    },
}

/// The number that stands for a routine, where that is an argument.
pub(crate) fn tag(routine: RoutineId) -> i64 {
    i64::from(routine.as_u32()) + 1
}

#[derive(Clone, PartialEq)]
pub(crate) enum Argument {
    Designator(Designator),
    /// A dynamic array that the callee may allocate.
    Pointer(VarId),
    Value(Expr),
}

/// The leftmost operand, and what is done to it in turn: `-(a * b) + c` is `a`, `* b`, `-`, `+ c`.
/// So only brackets make the tree deep, and a sum of any length needs no recursion.
#[derive(Clone, PartialEq)]
pub(crate) struct Expr {
    pub first: Primary,
    pub steps: Vec<Step>,
    pub ty: Type,
    /// Its value, if constants alone decide that.
    pub constant: Option<Value>,
    /// An array's extents, any of which may be negative if it is empty. The rest is then its element at each
    /// [`Primary::Index`].
    pub shape: Box<[Expr]>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Primary {
    Literal(Value, Type),
    Parameter(Box<(SmolStr, Value, Type)>),
    Designator(Designator),
    Call(Box<Call>, Type),
    /// A use of the statement function with this index.
    Inline(usize, Vec<Expr>),
    /// An argument of the statement function that is being defined.
    Formal(usize),
    /// A variable in an array's bounds, as it was on entry.
    Bound(VarId),
    /// What a variable holds after some statements, as for `sum(a)`.
    After(Block, VarId),

    // These do not outlast the checker.
    /// A position along one dimension of an array expression, from 1.
    Index(usize),
    Text(Vec<Piece>),
}

/// Text is its pieces, end to end.
#[derive(Clone, PartialEq)]
pub(crate) enum Piece {
    Literal(Vec<u8>),
    Letter(Expr),
    /// So many letters from this one on. A variable's first subscript counts its letters.
    Slice(Designator, Expr),
}

#[derive(Clone, PartialEq)]
pub(super) struct Step {
    pub action: Action,
    /// Of its result.
    pub ty: Type,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Action {
    /// A conversion that the source left implicit.
    Convert(UnaryOp),
    Unary(UnaryOp),
    Binary(BinaryOp, Expr),
}

impl Body {
    /// A variable as the source declares it.
    pub(crate) fn declared<'a>(&'a self, routine: &'a do10_ir::Routine, var: VarId) -> &'a Variable {
        if routine[var].ty.is_address() { &self.dynamic[&var] } else { &routine[var] }
    }
}

impl Designator {
    pub(super) fn whole(var: VarId) -> Designator {
        Designator { var, subscripts: Vec::new() }
    }
}

impl Expr {
    pub(super) fn new(first: Primary, ty: Type) -> Expr {
        Expr { constant: first.constant(), first, steps: Vec::new(), ty, shape: Box::default() }
    }

    pub(crate) fn literal(value: Value, ty: Type) -> Expr {
        Expr::new(Primary::Literal(value, ty), ty)
    }

    pub(super) fn integer(&self) -> Option<i64> {
        if let Some(Value::Int(n)) = self.constant { Some(n) } else { None }
    }

    /// Visits every operand, those in subscripts and arguments included, but not those in statements.
    pub(crate) fn each_primary(&self, visit: &mut impl FnMut(&Primary)) {
        visit(&self.first);
        match &self.first {
            Primary::Designator(Designator { subscripts: inner, .. }) | Primary::Inline(_, inner) => {
                for expr in inner {
                    expr.each_primary(visit);
                }
            }
            Primary::Call(call, _) => call.operands().for_each(|expr| expr.each_primary(visit)),
            _ => {}
        }
        for step in &self.steps {
            if let Action::Binary(_, right) = &step.action {
                right.each_primary(visit);
            }
        }
    }
}

impl Primary {
    pub(crate) fn constant(&self) -> Option<Value> {
        match self {
            Primary::Literal(value, _) => Some(*value),
            Primary::Parameter(parameter) => Some(parameter.1),
            _ => None,
        }
    }

    pub(super) fn integer(&self) -> Option<i64> {
        if let Some(Value::Int(n)) = self.constant() { Some(n) } else { None }
    }
}

impl Call {
    /// What is evaluated before the call: values, and the subscripts of elements.
    pub(crate) fn operands(&self) -> impl Iterator<Item = &Expr> {
        self.args.iter().flat_map(|arg| match arg {
            Argument::Designator(place) => &place.subscripts[..],
            Argument::Pointer(_) => &[],
            Argument::Value(value) => std::slice::from_ref(value),
        })
    }
}

impl Counter {
    pub(super) fn limits(&self) -> impl Iterator<Item = &Expr> {
        [&self.first, &self.last].into_iter().chain(&self.step)
    }
}
