//! Statements as they are written: one for each logical line, with no nesting and no meaning given to names.

use do10_ir::{BinaryOp, Span};
use smol_str::SmolStr;

pub(crate) struct Statement {
    pub label: Option<Label>,
    /// The `outer` of `outer: do`, `end do outer` or `exit outer`.
    pub construct: Option<Name>,
    pub kind: Kind,
    pub span: Span,
}

pub(super) enum Kind {
    Header(Box<Header>),
    End(Option<UnitKind>),
    Contains,
    /// With the generic name that it declares, if any.
    Interface(Option<Name>),
    EndInterface,
    Declaration(Declaration),
    Data(Vec<DataSet>),
    Format(String),

    If(Expr),
    ElseIf(Expr),
    Else,
    EndIf,
    Do(Option<Label>, Loop),
    EndDo,
    Select(Expr),
    /// With no values, CASE DEFAULT.
    Case(Vec<Expr>),
    EndSelect,
    Where(Expr),
    ElseWhere(Option<Expr>),
    EndWhere,
    Forall(Concurrent),
    EndForall,

    Action(Action),
}

/// A statement that is complete in itself, and so may follow a logical IF.
pub(crate) enum Action {
    /// It may turn out to define a statement function.
    Assign(Expr, Expr),
    If(Expr, Box<Statement>),
    Where(Expr, Box<Statement>),
    Forall(Box<Concurrent>, Box<Statement>),
    Allocate(Vec<Expr>),
    Deallocate(Vec<Expr>),
    ArithmeticIf(Expr, [Label; 3]),
    Goto(Label),
    ComputedGoto(Vec<Label>, Expr),
    Exit,
    Cycle,
    Call(Name, Vec<Expr>),
    Return,
    Stop {
        code: Option<Expr>,
        is_error: bool,
    },
    Continue,
    Read(Transfer),
    Write(Transfer),
}

pub(crate) struct Header {
    pub kind: UnitKind,
    pub name: Name,
    pub params: Vec<Name>,
    pub recursive: bool,
    pub elemental: bool,
    /// Whether it says PURE or IMPURE, if it says either.
    pub pure: Option<bool>,
    pub ty: Option<TypeSpec>,
    pub result: Option<Name>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum UnitKind {
    Program,
    Subroutine,
    Function,
    BlockData,
    Module,
}

pub(crate) enum Declaration {
    /// A type statement, or one such as DIMENSION or SAVE that gives only an attribute.
    Entities(Option<TypeSpec>, Vec<Attribute>, Vec<Entity>),
    ImplicitNone,
    Implicit(Vec<(TypeSpec, Vec<(u8, u8)>)>),
    /// Blank COMMON has an empty name.
    Common(Vec<(Name, Vec<Entity>)>),
    Equivalence(Vec<Vec<Expr>>),
    SaveAll,
    Use(Use),
    /// PUBLIC or PRIVATE. With no names, it applies to all that do not say.
    Access {
        is_public: bool,
        names: Vec<Name>,
    },
    /// `module procedure f, g`, in a generic interface.
    Specifics(Vec<Name>),
    /// An interface body sees its host's names in any case.
    Import,
}

pub(crate) struct Use {
    pub module: Name,
    pub is_only: bool,
    /// Each local name, with the module's name for it.
    pub names: Vec<(Name, Name)>,
}

pub(crate) struct TypeSpec {
    /// `integer`, `doubleprecision`, …
    pub name: Name,
    /// The 8 of `real*8` or `real(8)`.
    pub size: Option<Expr>,
    /// The 8 of `character*8` or `character(len=8)`.
    pub length: Option<Expr>,
}

pub(crate) enum Attribute {
    Dimension(Vec<Expr>),
    Parameter,
    Save,
    External,
    Intrinsic,
    Intent(Intent),
    Allocatable,
    Optional,
    Value,
    Access {
        is_public: bool,
    },
    /// `procedure(f)`, with the routine whose interface it has.
    Procedure(Option<Name>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intent {
    In,
    Out,
    InOut,
}

pub(crate) struct Entity {
    pub name: Name,
    pub dimensions: Option<Vec<Expr>>,
    /// The 8 of `name*8`.
    pub length: Option<Expr>,
    pub value: Option<Expr>,
}

pub(crate) struct DataSet {
    pub targets: Vec<Expr>,
    /// Each with its repeat count.
    pub values: Vec<(Option<Expr>, Expr)>,
}

pub(crate) enum Loop {
    Counted(Box<Counter>),
    While(Expr),
    Concurrent(Concurrent),
    Forever,
}

/// `(i = 1:n, j = 1:m, i /= j)`
pub(crate) struct Concurrent {
    pub counters: Vec<Counter>,
    pub mask: Option<Expr>,
}

/// `i = first, last, step`
pub(crate) struct Counter {
    pub var: Name,
    pub first: Expr,
    pub last: Expr,
    pub step: Option<Expr>,
}

/// A READ, WRITE or PRINT. A unit or format of `*` is `None`.
#[derive(Default)]
pub(crate) struct Transfer {
    pub unit: Option<Box<Expr>>,
    pub format: Option<Box<Expr>>,
    pub advance: Option<Box<Expr>>,
    /// IOSTAT=, END= and ERR=.
    pub status: Option<Box<Expr>>,
    pub at_end: Option<Box<Expr>>,
    pub on_error: Option<Box<Expr>>,
    pub items: Vec<Expr>,
}

#[derive(Clone, Copy)]
pub(crate) struct Label {
    pub number: u32,
    pub span: Span,
}

#[derive(Clone)]
pub(crate) struct Name {
    pub text: SmolStr,
    pub span: Span,
}

pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

pub(crate) enum ExprKind {
    /// Its spelling, and the kind after `_`.
    Number(SmolStr, Option<Box<Expr>>),
    Logical(bool, Option<Box<Expr>>),
    Text(String),
    Name(SmolStr),
    /// An array element, a section, a substring or a function call.
    Apply(Box<Apply>),
    /// Part of an element or of a string, as in `names(k)(2:3)`.
    Substring(Box<Expr>, Box<Expr>),
    Constructor(Vec<Expr>, Option<Box<TypeSpec>>),
    Bracketed(Box<Expr>),
    Prefix(Prefix, Box<Expr>),
    /// Operators applied from left to right: `a * b + c` is `a`, `* b`, `+ c`. So a long sum is not a deep tree.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),

    // These stand only in certain lists.
    ImpliedDo(Vec<Expr>, Box<Counter>),
    Range(Box<Range>),
    Keyword(Box<(Name, Expr)>),
    Star,
}

/// `low:high:step`
pub(crate) struct Range {
    pub low: Option<Expr>,
    pub high: Option<Expr>,
    pub step: Option<Expr>,
}

pub(crate) struct Apply {
    pub name: Name,
    pub args: Vec<Expr>,
    /// Written `a[i]`.
    pub square: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Prefix {
    Plus,
    Minus,
    Not,
}

#[derive(Clone, Copy)]
pub(crate) struct Operator {
    pub op: BinaryOp,
    /// `.and.`, `.or.`, `.eqv.` or `.neqv.`
    pub logical: bool,
    /// `//`
    pub joins: bool,
    pub span: Span,
}

impl UnitKind {
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            UnitKind::Program => "PROGRAM",
            UnitKind::Subroutine => "SUBROUTINE",
            UnitKind::Function => "FUNCTION",
            UnitKind::BlockData => "BLOCK DATA",
            UnitKind::Module => "MODULE",
        }
    }
}

impl Expr {
    /// The name that it consists of, with the arguments or subscripts that follow.
    pub(crate) fn reference(&self) -> Option<(Name, Option<&[Expr]>)> {
        match &self.kind {
            ExprKind::Name(text) => Some((Name { text: text.clone(), span: self.span }, None)),
            ExprKind::Apply(apply) => Some((apply.name.clone(), Some(&apply.args))),
            ExprKind::Substring(whole, _) => whole.reference(),
            _ => None,
        }
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.text.fmt(f)
    }
}
