//! Types for undeclared names: an integer, unless a real, a truth value or an address flows into it.
//!
//! Each name has a guess that only rises. A statement is looked at again when a guess about one of its names does.
//! Where two flows disagree the higher wins, and lowering then converts the other or reports it.

use do10_ir::{BinaryOp, Dialect, EntityRef, Program, Routine, RoutineId, RoutineKind, Storage, Type, UnaryOp, VarId};

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::Unit;
use super::reuse;
use super::syntax::{Action, Node, Statement, Tree};
use crate::limits;

/// An address, `depth` times over, of something at this level.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Guess {
    depth: usize,
    level: Level,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Unknown,
    /// 0 or 1, which may yet stand for a truth value.
    Bit,
    Logical,
    Logical8,
    /// An integer of either size.
    Whole,
    Integer,
    Integer8,
    Real,
    Double,
    Char,
}

const LEVELS: [(Level, Type); 7] = [
    (Level::Logical, Type::Logical),
    (Level::Logical8, Type::Logical8),
    (Level::Integer, Type::Integer),
    (Level::Integer8, Type::Integer8),
    (Level::Real, Type::Real),
    (Level::Double, Type::Double),
    (Level::Char, Type::Char),
];

/// Gives the temporaries that hold an address, and are also given something else.
pub(crate) fn infer(program: &mut Program, units: &[Unit]) -> FxHashMap<RoutineId, FxHashSet<VarId>> {
    let statements: Vec<_> = units.iter().flat_map(|unit| unit.statements.iter().map(|s| (unit.id, s))).collect();
    let mut solver = Solver::new(program, &statements);

    let open = open_types(program, units);
    for &Open { id, var, .. } in &open {
        let slot = solver.slot(id, var);
        slot.guess = Level::Unknown.into();
        slot.fixed = false;
    }
    solver.settle(&statements);
    // Values take their usual types before addresses do, since an address must agree with what it points at.
    let pointed_at = if program.dialect == Dialect::Bril { Level::Integer8 } else { Level::Integer };
    for addresses in [false, true] {
        for &Open { id, var, usual } in &open {
            let Guess { depth, level } = solver.slot(id, var).guess;
            if matches!(level, Level::Unknown | Level::Bit | Level::Whole) && (depth == 0 || addresses) {
                solver.raise(id, var, Guess { depth, level: if depth == 0 { usual } else { pointed_at } });
            }
        }
        solver.settle(&statements);
    }

    let mut torn = FxHashMap::<_, FxHashSet<_>>::default();
    for &(id, statement) in &statements {
        let Some(var) = reuse::assigned(statement).filter(|&var| program[id][var].temporary) else { continue };
        let (given, slot) = (solver.guess(id, &statement.operands[1]), solver.slot(id, Some(var)));
        if !slot.fixed && given.level != Level::Unknown && given.depth != slot.guess.depth {
            torn.entry(id).or_default().insert(var);
        }
    }

    let types: Vec<Type> = open.iter().map(|&Open { id, var, .. }| solver.slot(id, var).guess.ty()).collect();
    for (Open { id, var, .. }, ty) in open.into_iter().zip(types) {
        match var {
            Some(var) => program.routines[id].var_mut(var).ty = ty,
            None => program.routines[id].returns = Some(ty),
        }
    }
    torn
}

/// A type that is to be found.
struct Open {
    id: RoutineId,
    /// `None` is the routine's result.
    var: Option<VarId>,
    /// The level that it takes if no other flows into it.
    usual: Level,
}

fn open_types(program: &Program, units: &[Unit]) -> Vec<Open> {
    let usual = |wide| if wide || program.dialect == Dialect::Bril { Level::Integer8 } else { Level::Integer };
    let returns = |s: &Statement| matches!(s.action, Action::Return) && !s.operands.is_empty();
    let mut open = Vec::new();
    for unit in units {
        let id = unit.id;
        for &var in &unit.untyped {
            open.push(Open { id, var: Some(var), usual: usual(program[id][var].temporary) });
        }
        let is_stated = unit.header.as_ref().is_some_and(|header| header.returns.is_some());
        if !is_stated && unit.statements.iter().any(returns) {
            open.push(Open { id, var: None, usual: usual(false) });
        }
    }
    open
}

struct Slot {
    guess: Guess,
    fixed: bool,
    /// The statements that mention it.
    users: Vec<usize>,
}

struct Solver<'a> {
    program: &'a Program,
    /// For each routine: its result, then its variables.
    slots: Vec<Vec<Slot>>,
    waiting: std::collections::VecDeque<usize>,
    is_waiting: Vec<bool>,
}

impl<'a> Solver<'a> {
    fn new(program: &'a Program, statements: &[(RoutineId, &Statement)]) -> Solver<'a> {
        let slots = |routine: &Routine| {
            let returns = routine.returns.filter(|_| routine.kind != RoutineKind::External);
            let types = [returns].into_iter().chain(routine.vars().values().map(|variable| Some(variable.ty)));
            types.map(|ty| Slot { guess: ty.map_or(Level::Unknown.into(), Guess::from), ..Slot::default() }).collect()
        };
        let (slots, count) = (program.routines.values().map(slots).collect(), statements.len());
        let mut solver = Solver { program, slots, waiting: (0..count).collect(), is_waiting: vec![true; count] };
        for (index, &(id, statement)) in statements.iter().enumerate() {
            for tree in &statement.operands {
                tree.walk(&mut |tree| match tree.node {
                    Node::Var(var) => solver.slot(id, Some(var)).users.push(index),
                    Node::Call(callee, _) => solver.slot(callee, None).users.push(index),
                    _ => {}
                });
            }
        }
        solver
    }

    fn slot(&mut self, id: RoutineId, var: Option<VarId>) -> &mut Slot {
        &mut self.slots[id.index()][var.map_or(0, |var| var.index() + 1)]
    }

    fn raise(&mut self, id: RoutineId, var: Option<VarId>, to: Guess) {
        let slot = &mut self.slots[id.index()][var.map_or(0, |var| var.index() + 1)];
        if !slot.fixed && to > slot.guess && to.depth < limits::NESTING {
            slot.guess = to;
            for &user in &slot.users {
                if !self.is_waiting[user] {
                    self.is_waiting[user] = true;
                    self.waiting.push_back(user);
                }
            }
        }
    }

    fn settle(&mut self, statements: &[(RoutineId, &Statement)]) {
        while let Some(index) = self.waiting.pop_front() {
            self.is_waiting[index] = false;
            let (id, statement) = statements[index];
            for tree in &statement.operands {
                tree.walk(&mut |tree| self.look_at(id, tree));
            }
            match (&statement.action, &statement.operands[..]) {
                (Action::Assign, [place, value]) => self.assign(id, place, value),
                (Action::Return, [value]) => {
                    let guess = self.guess(id, value).value();
                    self.raise(id, None, guess);
                }
                _ => {}
            }
        }
    }

    fn assign(&mut self, id: RoutineId, place: &Tree, value: &Tree) {
        let given = self.guess(id, value).value();
        match place.node {
            Node::Var(var) => self.raise(id, Some(var), given),
            Node::Deref | Node::Index => self.demand(id, &place.args[0], given.address()),
            _ => {}
        }
        // Nothing converts an address or a phi's argument, so there the two sides have one type.
        let held = self.guess(id, place).value();
        match value.node {
            Node::Phi(_) => value.args.iter().for_each(|arg| self.demand(id, arg, held)),
            _ if held.depth > 0 && held.depth == given.depth => self.demand(id, value, held),
            _ => {}
        }
    }

    /// The flows that an expression makes, wherever it stands.
    fn look_at(&mut self, id: RoutineId, tree: &Tree) {
        let (base, address) = (tree.args.first().and_then(Tree::var), Guess::from(Level::Unknown).address());
        match tree.node {
            Node::Deref if base.is_some() => self.demand(id, &tree.args[0], address),
            Node::Index if base.is_some_and(|base| self.program[id].params.contains(&base)) => {
                self.demand(id, &tree.args[0], address);
            }
            // Textbooks compute a condition as 0 or 1 in a temporary, and then combine it with others.
            Node::Unary(UnaryOp::Not) | Node::Binary(BinaryOp::And | BinaryOp::Or) => {
                for var in tree.args.iter().filter_map(Tree::var) {
                    if self.program[id][var].temporary && self.slot(id, Some(var)).guess == Level::Bit.into() {
                        self.raise(id, Some(var), Level::Logical.into());
                    }
                }
            }
            Node::Call(callee, _) => {
                let routine = &self.program[callee];
                for (arg, &param) in tree.args.iter().zip(&routine.params) {
                    let guess = self.guess(id, arg);
                    let lives_there = routine[param].storage == Storage::Reference && guess.depth > 0;
                    self.raise(callee, Some(param), if lives_there { guess.pointee() } else { guess.value() });
                }
            }
            _ => {}
        }
    }

    /// Raises the names in an expression so that it has this type.
    fn demand(&mut self, id: RoutineId, tree: &Tree, wanted: Guess) {
        match tree.node {
            Node::Var(var) if self.program[id][var].is_scalar() => self.raise(id, Some(var), wanted),
            Node::Var(array) if wanted.depth > 0 => self.raise(id, Some(array), wanted.pointee()),
            Node::AddressOf if wanted.depth > 0 => match (&tree.args[0].node, &tree.args[0].args[..]) {
                (&Node::Var(var), _) => self.raise(id, Some(var), wanted.pointee()),
                (Node::Index, [base, _]) => self.demand(id, base, wanted),
                _ => {}
            },
            Node::Binary(BinaryOp::Add | BinaryOp::Sub) => {
                if let Some(address) = tree.args.iter().find(|arg| self.guess(id, arg).depth > 0) {
                    self.demand(id, address, wanted);
                }
            }
            _ => {}
        }
    }

    fn guess(&self, id: RoutineId, tree: &Tree) -> Guess {
        let known = |var: VarId| self.slots[id.index()][var.index() + 1].guess;
        let highest = || tree.args.iter().map(|arg| self.guess(id, arg)).max().unwrap_or(Level::Unknown.into());
        let arithmetic = |least: Level| highest().max(least.into());
        match tree.node {
            Node::Int(0 | 1) => Level::Bit.into(),
            Node::Int(_) => Level::Whole.into(),
            Node::Const(value) => value.ty().into(),
            Node::Var(var) if self.program[id][var].is_scalar() => known(var),
            Node::Var(array) => known(array).address(),
            Node::AddressOf => tree.args[0].var().map_or_else(highest, known).address(),
            Node::Deref | Node::Index => self.guess(id, &tree.args[0]).pointee(),
            Node::Typed(_) | Node::Phi(_) => highest(),
            Node::Call(callee, _) => self.slots[callee.index()][0].guess,
            Node::Alloc { .. } => Guess::from(Level::Unknown).address(),
            Node::Unary(UnaryOp::Not) | Node::Binary(BinaryOp::And | BinaryOp::Or) => Level::Logical.into(),
            Node::Binary(op) if op.is_comparison() => Level::Logical.into(),
            Node::Unary(UnaryOp::Neg | UnaryOp::Abs) => arithmetic(Level::Whole),
            Node::Unary(UnaryOp::Length) => Level::Whole.into(),
            // The rest give a type of their own, or a real as precise as their operand.
            Node::Unary(op) => match (op.result(Type::Real), op.result(Type::Double)) {
                (Some(single), Some(double)) if single == double => single.into(),
                (None, _) => Level::Char.into(),
                _ => arithmetic(Level::Real),
            },
            Node::Binary(op) if (BinaryOp::Atan2..=BinaryOp::Scalb).contains(&op) => arithmetic(Level::Real),
            Node::Binary(_) => arithmetic(Level::Whole),
            Node::Input { wanted: do10_ir::Wanted::Letter, .. } => Level::Char.into(),
            Node::Input { .. } | Node::Text(_) | Node::Name(_) | Node::Apply(_) | Node::CallByName(..) => {
                Level::Unknown.into()
            }
        }
    }
}

impl Guess {
    fn address(self) -> Guess {
        Guess { depth: self.depth + 1, ..self }
    }

    fn pointee(self) -> Guess {
        self.depth.checked_sub(1).map_or(Level::Unknown.into(), |depth| Guess { depth, ..self })
    }

    /// A value carries its kind to a variable, but not its size.
    fn value(self) -> Guess {
        match self {
            Guess { depth: 0, level: Level::Integer | Level::Integer8 } => Level::Whole.into(),
            Guess { depth: 0, level: Level::Logical8 } => Level::Logical.into(),
            _ => self,
        }
    }

    fn ty(self) -> Type {
        let base = LEVELS.iter().find(|known| known.0 == self.level).map_or(Type::Integer, |known| known.1);
        (0..self.depth).fold(base, |ty, _| ty.address())
    }
}

impl From<Level> for Guess {
    fn from(level: Level) -> Guess {
        Guess { depth: 0, level }
    }
}

impl From<Type> for Guess {
    fn from(ty: Type) -> Guess {
        match LEVELS.iter().find(|known| known.1 == ty) {
            Some(known) => known.0.into(),
            None => Guess::from(ty.pointee().expect("every other type is an address")).address(),
        }
    }
}

impl Default for Slot {
    fn default() -> Slot {
        Slot { guess: Level::Unknown.into(), fixed: true, users: Vec::new() }
    }
}
