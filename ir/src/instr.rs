//! What a statement does.

use smallvec::{SmallVec, smallvec};

use crate::machine::{Instruction, Op, Symbol};
use crate::{BinaryOp, Edge, Label, Routine, RoutineId, StmtId, Type, UnaryOp, Value, VarId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// The value of a scalar variable, wherever it is stored.
    Var(VarId),
    Const(Value),
    /// `addr(a)` of an array or `&x` of a scalar. It does not read the variable.
    Addr(VarId),
}

/// The right-hand side of an assignment. Evaluating one changes nothing, though it may fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Copy(Operand),
    Unary(UnaryOp, Operand),
    Binary(BinaryOp, Operand, Operand),
    /// `*base`. The base's type says what is loaded.
    Deref(Operand),
    /// `base[offset]`. In `a[i]` the base is `addr(a)`.
    Index(Operand, Operand),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Instr {
    Assign {
        dest: VarId,
        value: Expr,
    },
    /// `base[offset] = value`, or `*base = value`.
    Store {
        base: Operand,
        offset: Option<Operand>,
        value: Operand,
    },
    Phi(Phi),
    Goto(Label),
    Branch(Branch),
    Switch(Box<Switch>),
    /// A figure's arrows to several blocks. As after `if ?`, any may be taken, and running it is an error.
    Choice(Box<[Label]>),
    Call(Box<Call>),
    /// Leaves the routine, as running off its end does. A function that is given no value returns zero.
    Return(Option<Operand>),
    /// Ends the whole program at once, without a fragment's results.
    Stop,
    Print(Box<Print>),
    /// `x = input` reads one value. `x = inputln`, or `inputln` alone, also drops the rest of the line, as READ does.
    Input {
        dest: Option<VarId>,
        ends_line: bool,
        wanted: Wanted,
        operand: Option<Operand>,
    },
    /// `p = alloc(n)`: `n` fresh cells, at offsets 0 to `n - 1`. Or `p = allocate(n)`: an array of `n` bytes, whose
    /// offsets count bytes as a declared array's do.
    Alloc {
        dest: VarId,
        cells: Operand,
        in_bytes: bool,
    },
    Free(Operand),
    Nop,
    /// Once instructions are selected, a routine has no other kind of statement but `Nop`.
    Machine(Instruction),
}

/// What an input statement asks for. All but the first serve Fortran's READ of text, and its IOSTAT= and END=.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// If the input leaves the value out, as `1,,3` does, `x = input(y)` gives `y`, and `x = input` gives zero.
    Value,
    /// `k = inputword(n)` takes the next value as a text of `n` letters. It gives `n`, or 0 if the value is left out.
    Word,
    /// Likewise the next `n` letters of the line.
    Text,
    /// The next letter of that text.
    Letter,
    /// Until the next `Status`, input that is bad or missing counts as left out. It gives 0.
    Attempt,
    /// Drops the rest of the line, and gives 0, or IOSTAT's code for what went wrong.
    Status,
}

impl Wanted {
    pub const SPECIAL: [Wanted; 5] = [Wanted::Word, Wanted::Text, Wanted::Letter, Wanted::Attempt, Wanted::Status];

    pub fn spelling(self, ends_line: bool) -> &'static str {
        match self {
            Wanted::Value if ends_line => "inputln",
            Wanted::Value => "input",
            Wanted::Word => "inputword",
            Wanted::Text => "inputtext",
            Wanted::Letter => "inputletter",
            Wanted::Attempt => "inputattempt",
            Wanted::Status => "inputstatus",
        }
    }

    pub fn takes_length(self) -> bool {
        matches!(self, Wanted::Word | Wanted::Text)
    }
}

/// The phis that open a block are evaluated together, on the way in.
#[derive(Clone, Debug, PartialEq)]
pub struct Phi {
    pub dest: VarId,
    /// One for each way into the block. Two ways from one predecessor carry the same value.
    pub args: SmallVec<[(Way, Operand); 2]>,
}

/// How control enters a block. Unlike a predecessor's name, this survives edits to other statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Way {
    /// From the statement above, or from Entry.
    Fall,
    Jump(StmtId),
}

/// `if test goto target`, perhaps as `ifFalse`, perhaps with `else goto otherwise`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch {
    pub test: Test,
    /// The outcome of the test that sends control to `target`.
    pub when: bool,
    pub target: Label,
    pub otherwise: Option<Label>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Compare(BinaryOp, Operand, Operand),
    /// A LOGICAL operand.
    Truth(Operand),
    /// `?`: either way may be taken. It can be analysed, but running it is an error.
    Open,
}

/// A multiway branch on an integer. The cases do not overlap.
#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    pub value: Operand,
    pub cases: Vec<Case>,
    pub default: Label,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Case {
    pub low: i64,
    pub high: i64,
    pub target: Label,
}

/// A parameter passed by reference lives at its argument, if that is an address, and otherwise in a fresh cell of
/// the argument's type. So Fortran's `call s(k, k + 1)` is `call s(&k, t1)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub dest: Option<VarId>,
    pub callee: RoutineId,
    pub args: Vec<Arg>,
}

/// An argument or output item. It keeps its source type whatever operand a pass puts in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arg {
    pub value: Operand,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Print {
    /// A Fortran format with its brackets. Without one, output is list-directed, or Bril's in that dialect.
    pub format: Option<String>,
    pub items: Vec<Item>,
    /// The next `print` carries on the same list, as in an implied DO.
    pub continued: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Value(Arg),
    Text(String),
}

impl Operand {
    #[inline]
    pub fn var(self) -> Option<VarId> {
        if let Operand::Var(var) = self { Some(var) } else { None }
    }

    #[inline]
    pub fn constant(self) -> Option<Value> {
        if let Operand::Const(value) = self { Some(value) } else { None }
    }

    pub fn int(self) -> Option<i64> {
        if let Operand::Const(Value::Int(n)) = self { Some(n) } else { None }
    }

    #[inline]
    pub fn ty(self, routine: &Routine) -> Type {
        match self {
            Operand::Var(var) => routine[var].ty,
            Operand::Const(value) => value.ty(),
            Operand::Addr(var) => routine[var].ty.address(),
        }
    }
}

impl From<VarId> for Operand {
    fn from(var: VarId) -> Operand {
        Operand::Var(var)
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Operand {
        Operand::Const(value)
    }
}

impl From<i64> for Operand {
    fn from(n: i64) -> Operand {
        Operand::Const(Value::Int(n))
    }
}

impl Expr {
    /// The load that reads what a store with this base and offset writes.
    pub fn load(base: Operand, offset: Option<Operand>) -> Expr {
        offset.map_or(Expr::Deref(base), |offset| Expr::Index(base, offset))
    }

    /// The address that a load reads through.
    #[inline]
    pub fn base(self) -> Option<Operand> {
        if let Expr::Deref(base) | Expr::Index(base, _) = self { Some(base) } else { None }
    }

    pub fn is_copy(self) -> bool {
        matches!(self, Expr::Copy(_))
    }

    pub fn operands(self) -> impl Iterator<Item = Operand> {
        let (first, second) = match self {
            Expr::Copy(a) | Expr::Unary(_, a) | Expr::Deref(a) => (a, None),
            Expr::Binary(_, a, b) | Expr::Index(a, b) => (a, Some(b)),
        };
        std::iter::once(first).chain(second)
    }

    pub fn vars(self) -> impl Iterator<Item = VarId> {
        self.operands().filter_map(Operand::var)
    }

    pub fn map(self, mut f: impl FnMut(Operand) -> Operand) -> Expr {
        match self {
            Expr::Copy(a) => Expr::Copy(f(a)),
            Expr::Unary(op, a) => Expr::Unary(op, f(a)),
            Expr::Binary(op, a, b) => Expr::Binary(op, f(a), f(b)),
            Expr::Deref(a) => Expr::Deref(f(a)),
            Expr::Index(a, b) => Expr::Index(f(a), f(b)),
        }
    }

    /// The type of its value, or `None` if it is mistyped.
    pub fn ty(self, routine: &Routine) -> Option<Type> {
        match self {
            Expr::Copy(a) => Some(a.ty(routine)),
            Expr::Unary(op, a) => op.result(a.ty(routine)),
            Expr::Binary(op, a, b) => op.result(a.ty(routine), b.ty(routine)),
            Expr::Deref(base) => base.ty(routine).pointee(),
            Expr::Index(base, offset) => base.ty(routine).pointee().filter(|_| offset.ty(routine).is_integer()),
        }
    }
}

impl Test {
    /// The test as a LOGICAL expression.
    pub fn expr(self) -> Option<Expr> {
        match self {
            Test::Compare(op, a, b) => Some(Expr::Binary(op, a, b)),
            Test::Truth(a) => Some(Expr::Copy(a)),
            Test::Open => None,
        }
    }
}

impl Branch {
    pub fn new(test: Test, target: Label) -> Branch {
        Branch { test, when: true, target, otherwise: None }
    }

    /// The branch that goes to `target` exactly when this one does not, without `ifFalse` where that is possible.
    pub fn negated(self, routine: &Routine) -> Branch {
        if self.when
            && let Test::Compare(op, a, b) = self.test
            && let Some(opposite) = op.opposite(a.ty(routine))
        {
            return Branch { test: Test::Compare(opposite, a, b), ..self };
        }
        Branch { when: !self.when, ..self }
    }
}

impl Switch {
    pub fn target(&self, value: i64) -> Label {
        self.cases.iter().find(|case| (case.low..=case.high).contains(&value)).map_or(self.default, |case| case.target)
    }
}

/// Visits an instruction's operands in order, by shared or by mutable reference.
macro_rules! visit_operands {
    ($instr:expr, $f:ident, $($mutable:tt)?) => {
        match $instr {
            Instr::Assign { value: Expr::Copy(a) | Expr::Unary(_, a) | Expr::Deref(a), .. }
            | Instr::Branch(Branch { test: Test::Truth(a), .. })
            | Instr::Return(Some(a))
            | Instr::Alloc { cells: a, .. }
            | Instr::Free(a) => $f(a),
            Instr::Assign { value: Expr::Binary(_, a, b) | Expr::Index(a, b), .. }
            | Instr::Branch(Branch { test: Test::Compare(_, a, b), .. })
            | Instr::Store { base: a, offset: None, value: b } => {
                $f(a);
                $f(b);
            }
            Instr::Store { base, offset: Some(offset), value } => {
                $f(base);
                $f(offset);
                $f(value);
            }
            Instr::Input { operand: Some(operand), .. } => $f(operand),
            Instr::Phi(phi) => for (_, arg) in &$($mutable)? phi.args { $f(arg) },
            Instr::Switch(switch) => $f(&$($mutable)? switch.value),
            Instr::Call(call) => for arg in &$($mutable)? call.args { $f(&$($mutable)? arg.value) },
            Instr::Print(print) => for item in &$($mutable)? print.items {
                if let Item::Value(arg) = item { $f(&$($mutable)? arg.value) }
            },
            Instr::Branch(Branch { test: Test::Open, .. })
            | Instr::Goto(_)
            | Instr::Choice(_)
            | Instr::Return(None)
            | Instr::Stop
            | Instr::Input { operand: None, .. }
            | Instr::Machine(_)
            | Instr::Nop => {}
        }
    };
}

impl Instr {
    pub fn assign(dest: VarId, value: Expr) -> Instr {
        Instr::Assign { dest, value }
    }

    /// `x = input` or one of its plain kin.
    pub fn input(dest: Option<VarId>, ends_line: bool) -> Instr {
        Instr::Input { dest, ends_line, wanted: Wanted::Value, operand: None }
    }

    pub fn copy(dest: VarId, source: impl Into<Operand>) -> Instr {
        Instr::Assign { dest, value: Expr::Copy(source.into()) }
    }

    #[inline]
    pub fn machine(&self) -> Option<&Instruction> {
        if let Instr::Machine(instruction) = self { Some(instruction) } else { None }
    }

    /// The variable that it assigns by name.
    #[inline]
    pub fn dest(&self) -> Option<VarId> {
        match self {
            Instr::Assign { dest, .. } | Instr::Phi(Phi { dest, .. }) | Instr::Alloc { dest, .. } => Some(*dest),
            Instr::Call(call) => call.dest,
            Instr::Input { dest, .. } => *dest,
            _ => None,
        }
    }

    /// The right-hand side of an assignment.
    #[inline]
    pub fn value(&self) -> Option<Expr> {
        if let Instr::Assign { value, .. } = *self { Some(value) } else { None }
    }

    /// The address that it loads, stores or frees through.
    #[inline]
    pub fn base(&self) -> Option<Operand> {
        match *self {
            Instr::Assign { value, .. } => value.base(),
            Instr::Store { base, .. } | Instr::Free(base) => Some(base),
            _ => None,
        }
    }

    /// What a load or a store accesses, as a load.
    pub fn accessed(&self) -> Option<Expr> {
        match *self {
            Instr::Store { base, offset, .. } => Some(Expr::load(base, offset)),
            _ => self.value().filter(|value| value.base().is_some()),
        }
    }

    /// `x` and `y`, if it is `x = y`.
    #[inline]
    pub fn as_copy(&self) -> Option<(VarId, VarId)> {
        if let Instr::Assign { dest, value: Expr::Copy(source) } = *self { Some((dest, source.var()?)) } else { None }
    }

    pub fn dest_mut(&mut self) -> Option<&mut VarId> {
        match self {
            Instr::Assign { dest, .. } | Instr::Phi(Phi { dest, .. }) | Instr::Alloc { dest, .. } => Some(dest),
            Instr::Call(call) => call.dest.as_mut(),
            Instr::Input { dest, .. } => dest.as_mut(),
            _ => None,
        }
    }

    #[inline]
    pub fn each_operand(&self, mut f: impl FnMut(Operand)) {
        let mut visit = |operand: &Operand| f(*operand);
        visit_operands!(self, visit,)
    }

    #[inline]
    pub fn each_operand_mut(&mut self, mut f: impl FnMut(&mut Operand)) {
        visit_operands!(self, f, mut)
    }

    /// Visits the variables that it reads by name.
    #[inline]
    pub fn each_use(&self, mut f: impl FnMut(VarId)) {
        self.each_operand(|operand| operand.var().map_or((), &mut f));
    }

    pub fn uses(&self, var: VarId) -> bool {
        let mut found = false;
        self.each_use(|used| found |= used == var);
        found
    }

    /// The same instruction with one operand in place of another.
    pub fn substituted(&self, old: Operand, new: Operand) -> Instr {
        let mut instr = self.clone();
        instr.each_operand_mut(|operand| *operand = if *operand == old { new } else { *operand });
        instr
    }

    /// The same instruction with each variable that it reads or assigns by name replaced.
    pub fn renamed(&self, mut f: impl FnMut(VarId) -> VarId) -> Instr {
        let mut instr = self.clone();
        instr.each_operand_mut(|operand| {
            if let Operand::Var(var) = operand {
                *var = f(*var);
            }
        });
        if let Some(dest) = instr.dest_mut() {
            *dest = f(*dest);
        }
        instr
    }

    #[inline]
    pub fn targets(&self) -> SmallVec<[Label; 2]> {
        match self {
            &Instr::Goto(target) | &Instr::Branch(Branch { target, otherwise: None, .. }) => smallvec![target],
            &Instr::Branch(Branch { target, otherwise: Some(otherwise), .. }) => smallvec![target, otherwise],
            Instr::Switch(switch) => switch.cases.iter().map(|case| case.target).chain([switch.default]).collect(),
            Instr::Choice(targets) => targets.iter().copied().collect(),
            Instr::Machine(instruction) => instruction.target().into_iter().collect(),
            _ => SmallVec::new(),
        }
    }

    /// What decides which way a branch or a switch goes.
    pub fn tested(&self) -> Option<Expr> {
        match self {
            Instr::Branch(branch) => branch.test.expr(),
            Instr::Switch(switch) => Some(Expr::Copy(switch.value)),
            _ => None,
        }
    }

    /// Where a branch or switch goes when what it tests has this value. `None` is the next statement.
    pub fn decided(&self, value: Value) -> Option<Label> {
        match (self, value) {
            (Instr::Branch(branch), Value::Logical(outcome)) if outcome == branch.when => Some(branch.target),
            (Instr::Branch(branch), _) => branch.otherwise,
            (Instr::Switch(switch), Value::Int(n)) => Some(switch.target(n)),
            _ => unreachable!("only a branch or a switch has a value to decide it"),
        }
    }

    /// The same instruction with each of its targets replaced.
    pub fn retargeted(&self, mut f: impl FnMut(Label) -> Label) -> Instr {
        let mut instr = self.clone();
        match &mut instr {
            Instr::Goto(target) => *target = f(*target),
            Instr::Branch(branch) => {
                branch.target = f(branch.target);
                branch.otherwise = branch.otherwise.map(f);
            }
            Instr::Switch(switch) => {
                switch.cases.iter_mut().for_each(|case| case.target = f(case.target));
                switch.default = f(switch.default);
            }
            Instr::Choice(targets) => targets.iter_mut().for_each(|target| *target = f(*target)),
            Instr::Machine(Instruction { symbol: Some(Symbol::Label(target)), .. }) => *target = f(*target),
            _ => {}
        }
        instr
    }

    /// If it is a branch that may fall through, the one that goes to `target` where this one falls, and falls where
    /// this one jumps.
    pub fn inverted(&self, routine: &Routine, target: Label) -> Option<Instr> {
        match self {
            Instr::Branch(branch @ Branch { otherwise: None, .. }) => {
                Some(Instr::Branch(Branch { target, ..branch.negated(routine) }))
            }
            Instr::Machine(it) => Some(Instruction::branch(it.op.opposite()?, it.rs1, it.rs2, target).into()),
            _ => None,
        }
    }

    /// Whether it ends a block: any jump, `return` or `stop`.
    #[inline]
    pub fn is_jump(&self) -> bool {
        self.chooses() || self.is_unconditional()
    }

    /// Whether it is a jump with one way on.
    #[inline]
    pub fn is_unconditional(&self) -> bool {
        match self {
            Instr::Machine(instruction) => matches!(instruction.op, Op::J | Op::Ret),
            _ => matches!(self, Instr::Goto(_) | Instr::Return(_) | Instr::Stop),
        }
    }

    /// Whether it picks one of several ways on.
    #[inline]
    pub fn chooses(&self) -> bool {
        match self {
            Instr::Machine(instruction) => instruction.is_branch(),
            _ => matches!(self, Instr::Branch(_) | Instr::Switch(_) | Instr::Choice(_)),
        }
    }

    /// Whether nothing says which way it goes.
    pub fn is_open(&self) -> bool {
        matches!(self, Instr::Branch(Branch { test: Test::Open, .. }) | Instr::Choice(_))
    }

    /// Whether the statement below it may run next.
    pub fn falls_through(&self) -> bool {
        match self {
            Instr::Branch(branch) => branch.otherwise.is_none(),
            Instr::Switch(_) | Instr::Choice(_) => false,
            _ => !self.is_unconditional(),
        }
    }

    #[inline]
    pub fn is_phi(&self) -> bool {
        matches!(self, Instr::Phi(_))
    }

    pub fn is_call(&self) -> bool {
        matches!(self, Instr::Call(_))
    }
}

impl From<Instruction> for Instr {
    fn from(instruction: Instruction) -> Instr {
        Instr::Machine(instruction)
    }
}

impl Way {
    pub fn jump(self) -> Option<StmtId> {
        if let Way::Jump(id) = self { Some(id) } else { None }
    }
}

impl Phi {
    /// Which of its arguments comes along an edge. They are usually in the edges' order.
    #[inline]
    pub fn arg_index(&self, edge: Edge) -> usize {
        match self.args.get(edge.nth as usize) {
            Some(arg) if arg.0 == edge.way => edge.nth as usize,
            _ => self.args.iter().position(|arg| arg.0 == edge.way).expect("a phi has every way in"),
        }
    }

    pub fn arg(&self, way: Way) -> Option<Operand> {
        self.args.iter().find(|(from, _)| *from == way).map(|(_, arg)| *arg)
    }
}
