//! The flat code that the machine runs.
//!
//! Each call has a frame of 64-bit registers, which hold its scalars, its constants and its addresses alike, so an
//! operation never asks what kind of operand it has. Types, jump targets and phis are all resolved beforehand.
//!
//! Counting costs nothing in straight-line code. Each operation knows how many statements of its routine lie above
//! it, and each jump carries the correction for those that it skips or will repeat.

use smallvec::SmallVec;

use super::format::{Format, FormatError};
use super::memory::Owner;
use super::{Mode, Site};
use crate::{BinaryOp, BlockId, Print, Program, RoutineId, SecondaryMap, StmtId, Type, UnaryOp, Value, VarId};

pub(crate) type Reg = u32;

pub(crate) struct Code<'p> {
    pub program: &'p Program,
    pub entry: RoutineId,
    pub mode: Mode,
    /// Whether every access to memory is one of the `Careful` operations.
    pub is_careful: bool,
    /// Whether every object stays where it is for as long as any call that was given its address.
    pub objects_stay: bool,
    /// Whether it has the operations that count misses.
    pub has_cache: bool,
    pub ops: Vec<Op>,
    /// One for each operation.
    pub origins: Vec<Origin>,
    pub frames: SecondaryMap<RoutineId, Frame>,
    /// The size of the largest frame.
    pub widest: usize,
    /// Where each of the entry routine's variables lives.
    pub homes: SecondaryMap<VarId, Home>,
    /// The position in memory of each area, and lastly of their end.
    pub areas: Vec<u64>,
    /// The variables in areas whose address is needed, in the order of their objects.
    pub statics: Vec<Owner>,
    pub locals: Vec<Local>,
    pub calls: Vec<Call>,
    pub switches: Vec<Switch>,
    pub prints: Vec<Output>,
    pub stand_ins: Vec<StandIn>,
}

#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub routine: RoutineId,
    pub stmt: Option<StmtId>,
    /// The statements of the routine down to this one, inclusive.
    pub counted: u32,
}

/// The parameters come first, then the registers that are always written before they are read, then the rest.
#[derive(Clone, Default)]
pub(crate) struct Frame {
    pub start: u32,
    pub size: usize,
    /// What the last registers start as.
    pub initial: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Home {
    /// The value of a scalar that has no address, or the first value of a local one that has.
    pub value: Reg,
    pub address: Option<Reg>,
    /// A scalar's position in memory, which needs no check. A parameter has one only if its argument cannot move.
    pub position: Option<Reg>,
}

/// A variable that needs memory for the length of a call.
pub(crate) struct Local {
    pub owner: Owner,
    pub home: Home,
    /// Of the scalar, or of each element.
    pub ty: Type,
    /// Whether it is a scalar that starts with a value of its own: a parameter, or any variable of a fragment.
    pub is_given: bool,
    pub bounds: SmallVec<[(Reg, Option<Reg>); 2]>,
}

pub(crate) struct Call {
    pub callee: RoutineId,
    pub args: Vec<Reg>,
    pub dest: Reg,
    /// How many cells were made for arguments passed by reference. They last as long as the call.
    pub cells: usize,
    pub counted: u32,
    pub caller_size: usize,
}

/// A call to a routine that the file does not define.
pub(crate) struct StandIn {
    pub callee: RoutineId,
    pub args: Vec<(Type, Reg)>,
    pub dest: Option<(Type, Reg)>,
}

/// Each case leads to one of the jumps that follow the switch, and the default to the last.
pub(crate) struct Switch {
    /// Low, high and the jump's number, in ascending order.
    pub cases: Vec<(i64, i64, u32)>,
    pub default: u32,
}

pub(crate) struct Output {
    pub print: Print,
    pub format: Option<Result<Format, FormatError>>,
    /// One for each item that is not text.
    pub values: Vec<Reg>,
}

#[derive(Clone, Copy)]
pub(crate) struct Jump {
    pub to: u32,
    pub correction: i32,
}

/// The kind of value in a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Int,
    Real,
    Double,
    Logical,
    Char,
}

/// A destination comes first. `Narrow` means that the result must fit an INTEGER.
#[derive(Clone, Copy)]
pub(crate) enum Op {
    Copy(Reg, Reg),
    CopyNarrow(Reg, Reg),
    Add(Reg, Reg, Reg),
    Sub(Reg, Reg, Reg),
    Mul(Reg, Reg, Reg),
    Div(Reg, Reg, Reg),
    Mod(Reg, Reg, Reg),
    AddNarrow(Reg, Reg, Reg),
    SubNarrow(Reg, Reg, Reg),
    MulNarrow(Reg, Reg, Reg),
    Eq(Reg, Reg, Reg),
    Ne(Reg, Reg, Reg),
    Lt(Reg, Reg, Reg),
    Le(Reg, Reg, Reg),
    And(Reg, Reg, Reg),
    Or(Reg, Reg, Reg),
    Not(Reg, Reg),
    AddReal(Reg, Reg, Reg),
    SubReal(Reg, Reg, Reg),
    MulReal(Reg, Reg, Reg),
    DivReal(Reg, Reg, Reg),
    LtReal(Reg, Reg, Reg),
    LeReal(Reg, Reg, Reg),
    AddDouble(Reg, Reg, Reg),
    SubDouble(Reg, Reg, Reg),
    MulDouble(Reg, Reg, Reg),
    DivDouble(Reg, Reg, Reg),
    LtDouble(Reg, Reg, Reg),
    LeDouble(Reg, Reg, Reg),
    IntToReal(Reg, Reg),
    IntToDouble(Reg, Reg),
    /// The rarer operators, which are chosen as they run.
    Unary(UnaryOp, Kind, Reg, Reg),
    Binary(BinaryOp, Kind, Kind, Reg, Reg, Reg),

    AddAddress(Reg, Reg, Reg),
    SubAddress(Reg, Reg, Reg),
    /// Value, address and offset. An INTEGER is sign-extended on the way in and checked on the way out.
    LoadInteger(Reg, Reg, Reg),
    Load4(Reg, Reg, Reg),
    Load8(Reg, Reg, Reg),
    StoreInteger(Reg, Reg, Reg),
    Store4(Reg, Reg, Reg),
    Store8(Reg, Reg, Reg),
    /// The same, but they keep track of what has been assigned, and of INTEGERs that are wider than their four bytes.
    LoadCareful(Type, Reg, Reg, Reg),
    StoreCareful(Type, Reg, Reg, Reg),
    /// The same for eight bytes when nothing can be wide, which is nearly all that Bril does.
    LoadCell(Type, Reg, Reg, Reg),
    StoreCell(Reg, Reg, Reg),
    /// Value and position.
    PeekInteger(Reg, Reg),
    Peek4(Reg, Reg),
    Peek8(Reg, Reg),
    PokeInteger(Reg, Reg),
    Poke4(Reg, Reg),
    Poke8(Reg, Reg),
    Length(Reg, Reg),
    Alloc(Reg, Reg),
    /// So many bytes, for elements of this size.
    Allocate(Reg, Reg, u8),
    Free(Reg),
    /// Gives memory to an entry of `Code::locals`.
    Local(u32),
    /// Checks that a scalar parameter of this size lies within what was passed, and finds its position.
    Bind(u8, Reg, Reg),
    /// Makes a cell for an argument: its type, its address and its value.
    Cell(Type, Reg, Reg),
    /// Puts the run's inputs in the arrays that now exist.
    FillArrays,

    Goto(Jump),
    If(Reg, Jump),
    Unless(Reg, Jump),
    IfEq(Reg, Reg, Jump),
    IfNe(Reg, Reg, Jump),
    IfLt(Reg, Reg, Jump),
    IfLe(Reg, Reg, Jump),
    Switch(Reg, u32),
    Call(u32),
    /// The value, the statements counted so far, and whether the statement named a value.
    Return(Reg, u32, bool),
    Stop,
    /// The end of a function of Bril's that has returned no value.
    NoValue,
    Unrunnable,
    Print(u32),
    /// Its result, and then its operand.
    Input(crate::Wanted, Type, Reg, Reg),
    EndLine,
    StandIn(u32),

    /// These tell the observer, and are left out when there is none.
    Entered(RoutineId, BlockId),
    Compared(Kind, Reg, Reg),
    Accessing(bool, Reg, Reg),
    Assigned(VarId, Reg),
    Stored(Kind, Reg, Reg, Reg),

    /// These tell the cache, and are left out when there is none.
    PlaceArray(VarId, Reg),
    /// A dummy array, the address of the caller's variable, and the address that has just been allocated for it.
    PlaceArgument(VarId, Reg, Reg),
    /// Size, address and offset.
    CountAccess(u8, Reg, Reg),
    /// These come just before a `Free` and a `Return`.
    ForgetArray(Reg),
    ForgetLocalArrays,
}

impl Code<'_> {
    pub(crate) fn site(&self, op: usize) -> Option<Site> {
        let Origin { routine, stmt, .. } = self.origins[op];
        Some(Site { routine, stmt: stmt? })
    }
}

impl Op {
    /// The conditional jump that is taken exactly when this one is not.
    pub(crate) fn negated(self) -> Option<Op> {
        Some(match self {
            Op::If(a, jump) => Op::Unless(a, jump),
            Op::Unless(a, jump) => Op::If(a, jump),
            Op::IfEq(a, b, jump) => Op::IfNe(a, b, jump),
            Op::IfNe(a, b, jump) => Op::IfEq(a, b, jump),
            Op::IfLt(a, b, jump) => Op::IfLe(b, a, jump),
            Op::IfLe(a, b, jump) => Op::IfLt(b, a, jump),
            _ => return None,
        })
    }

    pub(crate) fn jump_mut(&mut self) -> Option<&mut Jump> {
        match self {
            Op::Goto(jump) | Op::If(_, jump) | Op::Unless(_, jump) => Some(jump),
            Op::IfEq(.., jump) | Op::IfNe(.., jump) | Op::IfLt(.., jump) | Op::IfLe(.., jump) => Some(jump),
            _ => None,
        }
    }
}

impl Kind {
    pub(crate) fn of(ty: Type) -> Kind {
        match ty {
            Type::Integer | Type::Integer8 | Type::Address { .. } => Kind::Int,
            Type::Real => Kind::Real,
            Type::Double => Kind::Double,
            Type::Logical | Type::Logical8 => Kind::Logical,
            Type::Char => Kind::Char,
        }
    }

    /// The value that a register of this kind holds.
    #[inline(always)]
    pub(crate) fn value(self, bits: u64) -> Value {
        match self {
            Kind::Int => Value::Int(bits as i64),
            Kind::Real => Value::Real(f32::from_bits(bits as u32)),
            Kind::Double => Value::Double(f64::from_bits(bits)),
            Kind::Logical => Value::Logical(bits != 0),
            Kind::Char => Value::Char(char::from_u32(bits as u32).unwrap_or(char::REPLACEMENT_CHARACTER)),
        }
    }
}
