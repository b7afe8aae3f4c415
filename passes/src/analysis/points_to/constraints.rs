//! Turning each statement that makes or moves an address into constraints.

use do10_ir::{
    Call, EntityRef, Expr, Instr, Operand, Program, Routine, RoutineId, RoutineKind, StmtId, Storage, VarId,
};

use super::{Object, VarNodes};
use crate::analysis::CallGraph;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Node(u32);
cranelift_entity::entity_impl!(Node, "node");

/// Whose addresses a node stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Holder {
    /// An address variable.
    Value(RoutineId, VarId),
    /// `&x` for a parameter passed by reference, which its callers decide.
    Binding(RoutineId, VarId),
    /// `&x` for any other variable. It has one object, for good.
    Fixed(RoutineId, VarId),
    /// The addresses stored in an object.
    Contents(Object),
    Result(RoutineId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Access {
    /// `other = *pointer`
    Load(Node),
    /// `*pointer = other`
    Store(Node),
}

/// Where some constraints come from.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Entry(RoutineId),
    Stmt(RoutineId, StmtId),
}

/// Andersen and Steensgaard take the same constraints, and differ in how they meet them.
pub(super) trait Solver {
    fn add_node(&mut self, holder: Holder) -> Node;
    /// `node = &object`
    fn add_object(&mut self, node: Node, object: Object);
    /// `to = from`
    fn add_copy(&mut self, from: Node, to: Node);
    fn add_access(&mut self, pointer: Node, access: Access);
    /// The node of the addresses stored in an object.
    fn contents_of(&mut self, object: Object) -> Node;
    /// Makes that the node of a pointer variable, whose storage the object is.
    fn set_contents(&mut self, object: Object, node: Node);
    /// The constraints that follow have this source.
    fn turn_to(&mut self, source: Source);
}

pub(super) struct Constraints<'a, S> {
    program: &'a Program,
    calls: &'a CallGraph,
    pub(super) solver: S,
    pub(super) nodes: Vec<Vec<VarNodes>>,
    results: Vec<Node>,
}

impl<'a, S: Solver> Constraints<'a, S> {
    pub(super) fn gather(program: &'a Program, calls: &'a CallGraph, mut solver: S) -> Constraints<'a, S> {
        let nodes = program.routines.values().map(|routine| vec![VarNodes::default(); routine.vars().len()]).collect();
        let results = program.routines.keys().map(|id| solver.add_node(Holder::Result(id))).collect();
        let mut constraints = Constraints { program, calls, solver, nodes, results };
        for (id, routine) in program.defined() {
            constraints.solver.turn_to(Source::Entry(id));
            constraints.constrain_entry(id, routine);
            for stmt in routine.stmts() {
                constraints.solver.turn_to(Source::Stmt(id, stmt));
                constraints.constrain(id, stmt);
            }
        }
        constraints
    }

    /// What comes from outside the file may point anywhere.
    fn constrain_entry(&mut self, id: RoutineId, routine: &Routine) {
        for (var, variable) in routine.vars() {
            if variable.storage != Storage::Local {
                self.address(id, var);
            }
        }
        let outside = if self.calls.is_root(id) { routine.params.as_slice() } else { &[] };
        for &var in outside.iter().chain(&routine.inputs).filter(|&&var| routine[var].ty.is_address()) {
            let value = self.value(id, var);
            self.flow_from_outside(value);
        }
    }

    fn constrain(&mut self, id: RoutineId, stmt: StmtId) {
        let routine = &self.program[id];
        let instr = &routine[stmt].instr;
        // Every address that is taken gets its node, whether or not it goes anywhere.
        let mut addresses = smallvec::SmallVec::<[Node; 4]>::new();
        instr.each_operand(|operand| {
            if let Some(node) = self.operand(id, operand) {
                addresses.push(node);
            }
        });
        let dest = instr.dest().and_then(|dest| self.operand(id, dest.into()));
        match (instr, dest) {
            (Instr::Call(call), _) => self.constrain_call(id, call, dest),
            (&Instr::Store { base, value, .. }, _) => {
                if let (Some(pointer), Some(source)) = (self.operand(id, base), self.operand(id, value)) {
                    self.solver.add_access(pointer, Access::Store(source));
                }
            }
            (Instr::Return(_), _) => self.add_copies(&addresses, self.results[id.index()]),
            (Instr::Assign { value: Expr::Deref(_) | Expr::Index(..), .. }, Some(dest)) => {
                self.solver.add_access(addresses[0], Access::Load(dest));
            }
            (Instr::Alloc { .. }, Some(dest)) => self.solver.add_object(dest, Object::Heap(id, routine[stmt].span)),
            (_, Some(dest)) => self.add_copies(&addresses, dest),
            _ => {}
        }
    }

    /// Passing an argument or returning a result is a copy.
    fn constrain_call(&mut self, id: RoutineId, call: &Call, dest: Option<Node>) {
        let callee = &self.program[call.callee];
        if callee.kind == RoutineKind::External {
            return self.constrain_unknown_call(id, call, dest);
        }
        for (arg, &param) in call.args.iter().zip(&callee.params) {
            match (self.operand(id, arg.value), callee[param].storage == Storage::Reference) {
                (Some(address), true) => {
                    let binding = self.address(call.callee, param);
                    self.solver.add_copy(address, binding);
                }
                (None, true) => {
                    let binding = self.address(call.callee, param);
                    self.solver.add_object(binding, Object::Argument(call.callee, param));
                }
                (Some(address), false) => {
                    let value = self.value(call.callee, param);
                    self.solver.add_copy(address, value);
                }
                (None, false) => {}
            }
        }
        if let Some(dest) = dest {
            self.solver.add_copy(self.results[call.callee.index()], dest);
        }
    }

    /// A routine that is not in the file may return any address, or store one wherever it is let.
    fn constrain_unknown_call(&mut self, id: RoutineId, call: &Call, dest: Option<Node>) {
        for arg in call.args.iter().filter(|arg| arg.ty.pointee().is_some_and(|ty| ty.is_address())) {
            if let Some(pointer) = self.operand(id, arg.value) {
                let unknown = self.solver.contents_of(Object::Unknown);
                self.solver.add_access(pointer, Access::Store(unknown));
            }
        }
        if let Some(dest) = dest {
            self.flow_from_outside(dest);
        }
    }

    /// It may also be any address that the program has stored where it cannot see.
    fn flow_from_outside(&mut self, node: Node) {
        let unknown = self.solver.contents_of(Object::Unknown);
        self.solver.add_copy(unknown, node);
    }

    fn add_copies(&mut self, sources: &[Node], dest: Node) {
        for &source in sources {
            self.solver.add_copy(source, dest);
        }
    }

    /// The node of an operand that is an address.
    fn operand(&mut self, id: RoutineId, operand: Operand) -> Option<Node> {
        match operand {
            Operand::Var(var) if self.program[id][var].ty.is_address() => Some(self.value(id, var)),
            Operand::Addr(var) => Some(self.address(id, var)),
            _ => None,
        }
    }

    fn value(&mut self, id: RoutineId, var: VarId) -> Node {
        let known = &mut self.nodes[id.index()][var.index()].value;
        *known.get_or_insert_with(|| self.solver.add_node(Holder::Value(id, var)))
    }

    /// The node of `&var`.
    fn address(&mut self, id: RoutineId, var: VarId) -> Node {
        if let Some(node) = self.nodes[id.index()][var.index()].address {
            return node;
        }
        let variable = &self.program[id][var];
        let is_bound = variable.storage == Storage::Reference;
        let node = self.solver.add_node(if is_bound { Holder::Binding(id, var) } else { Holder::Fixed(id, var) });
        self.nodes[id.index()][var.index()].address = Some(node);
        match variable.storage {
            Storage::Local => self.solver.add_object(node, Object::Local(id, var)),
            Storage::Reference if self.calls.is_root(id) => self.solver.add_object(node, Object::Argument(id, var)),
            Storage::Reference => {}
            Storage::Area { area, offset: start } => {
                let end = variable.bytes().map_or(u64::MAX, |bytes| start.saturating_add(bytes));
                self.solver.add_object(node, Object::Window { area, start, end });
            }
        }
        if variable.ty.is_address() {
            self.join_name_and_storage(id, var, node);
        }
        node
    }

    /// An address kept in memory can be read and written both by name and through a pointer.
    fn join_name_and_storage(&mut self, id: RoutineId, var: VarId, address: Node) {
        let value = self.value(id, var);
        if self.program[id][var].storage == Storage::Local {
            self.solver.set_contents(Object::Local(id, var), value);
        } else {
            self.solver.add_access(address, Access::Load(value));
            self.solver.add_access(address, Access::Store(value));
        }
    }
}
