//! Expression trees, with every load and every step of an address in view (Appel, section 9.1).
//!
//! A variable that is assigned once and read once, just below, is no more than an edge of a tree.
//!
//! ```text
//! t1 = i * 4
//! t2 = a[t1]         =>      x = mem[a + i * 4] + 1
//! x = t2 + 1
//! ```

use std::ops::Index;

use do10_ir::machine::{Bank, Region, Symbol};
use do10_ir::{
    BinaryOp, Bound, Cfg, EntityRef, Expr, Instr, Operand, PrimaryMap, Routine, SecondaryMap, StmtId, Type, UnaryOp,
    Value, VarId,
};
use smallvec::SmallVec;

use super::{Pointee, Residence, Resident};

/// A longer chain of statements is cut into several trees.
const TALLEST: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(u32);
cranelift_entity::entity_impl!(NodeId);

/// What a tile must find at a node. An operator's bank is that of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Constant,
    Real,
    Register,
    /// The register that holds a variable's address.
    Pointer,
    /// An address in the frame.
    Slot,
    /// An address that the linker fixes.
    Label,
    Unary(UnaryOp, Bank),
    Binary(BinaryOp, Bank),
    Load,
    /// The address, and then the value.
    Store,
    /// A branch that is taken when its operand has this value.
    If(bool),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub operator: Operator,
    pub children: SmallVec<[NodeId; 2]>,
    /// Of its value, or of what it stores.
    pub ty: Type,
    /// The statement that it is part of.
    pub stmt: Option<StmtId>,
    /// The variable that a leaf names, or that the statement gives this node's value to.
    pub var: Option<VarId>,
    /// A constant, or an offset from the symbol.
    pub constant: i64,
    pub symbol: Option<Symbol>,
    pub region: Region,
    height: u32,
}

pub struct Forest {
    nodes: PrimaryMap<NodeId, Node>,
    pub residents: Vec<Resident>,
    /// The root of each statement that is no part of a later one's tree.
    roots: SecondaryMap<StmtId, Option<NodeId>>,
    /// The statements that each took into its tree.
    taken: SecondaryMap<StmtId, SmallVec<[StmtId; 2]>>,
    is_taken: SecondaryMap<StmtId, bool>,
    /// The values that the next statement may take into its tree, each with the statement that computes it.
    waiting: Vec<(VarId, StmtId)>,
    /// The statement whose nodes are being made.
    pub(crate) at: Option<StmtId>,
}

impl Forest {
    pub fn new(routine: &Routine, cfg: &Cfg, residents: Vec<Resident>) -> Forest {
        let is_edge = edges(routine, cfg, &residents);
        let (nodes, roots, taken, is_taken, waiting) = Default::default();
        let mut forest = Forest { nodes, residents, roots, taken, is_taken, waiting, at: None };
        for block in cfg.blocks() {
            for &id in cfg.stmts(block) {
                forest.at = Some(id);
                forest.roots[id] = forest.statement(&routine[id].instr);
                match routine[id].instr.dest().zip(forest.roots[id]) {
                    Some((dest, root)) if is_edge[dest] && forest[root].height < TALLEST => forest.wait(dest, id),
                    // Anything else may change what a waiting tree reads.
                    _ => forest.waiting.clear(),
                }
            }
            forest.waiting.clear();
        }
        forest
    }

    fn wait(&mut self, var: VarId, id: StmtId) {
        if self.waiting.len() == TALLEST as usize {
            self.waiting.remove(0);
        }
        self.waiting.push((var, id));
    }

    pub fn root(&self, id: StmtId) -> Option<NodeId> {
        self.roots[id]
    }

    /// Whether a statement is part of a later one's tree.
    pub fn is_taken(&self, id: StmtId) -> bool {
        self.is_taken[id]
    }

    /// A statement, and all that its tree has taken in.
    pub fn statements(&self, root: StmtId) -> Vec<StmtId> {
        let (mut all, mut next) = (vec![root], 0);
        while let Some(&id) = all.get(next) {
            all.extend(&self.taken[id]);
            next += 1;
        }
        all
    }

    pub(crate) fn is_in_register(&self, var: VarId) -> bool {
        self.residents[var.index()].residence == Residence::Register
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// A node and all below it, children first.
    pub fn postorder(&self, root: NodeId) -> Vec<NodeId> {
        self[root].children.iter().flat_map(|&child| self.postorder(child)).chain([root]).collect()
    }

    /// How many registers it takes to work a node out with no spill, if every leaf needs one and the harder child goes
    /// first. This is Sethi and Ullman's number, after Ershov (Aho et al., section 8.10.1).
    pub fn registers_needed(&self, id: NodeId) -> u32 {
        match self[id].children.iter().map(|&child| self.registers_needed(child)).collect::<Vec<_>>()[..] {
            [left, right] if left == right => left + 1,
            [left, right] => left.max(right),
            [only] => only,
            _ => 1,
        }
    }

    /// Calls and the like have no tree of their own.
    fn statement(&mut self, instr: &Instr) -> Option<NodeId> {
        match *instr {
            // How long an array is cannot be worked out from its address, so it is looked up.
            Instr::Assign { value: Expr::Unary(UnaryOp::Length, _), .. } => None,
            Instr::Assign { dest, value } => {
                let value = self.expression(value);
                Some(self.assignment(dest, value))
            }
            Instr::Store { base, offset, value } => {
                let (address, value) = (self.element(base, offset), self.operand(value));
                Some(self.access(Operator::Store, base, &[address, value]))
            }
            Instr::Branch(branch) => {
                let mut test = branch.test.expr()?;
                let mut when = branch.when;
                // Integers need no `ifFalse`.
                if let Expr::Binary(op, a, b) = test
                    && let Some(opposite) = op.opposite(self.type_of(a)).filter(|_| !when)
                {
                    (test, when) = (Expr::Binary(opposite, a, b), true);
                }
                let test = self.expression(test);
                let id = self.add(Operator::If(when), Type::Logical, &[test]);
                self.nodes[id].symbol = Some(Symbol::Label(branch.target));
                Some(id)
            }
            _ => None,
        }
    }

    /// The root of a tree that gives a variable a value.
    pub(crate) fn assignment(&mut self, dest: VarId, value: NodeId) -> NodeId {
        if !self.is_in_register(dest) {
            let address = self.address(dest);
            return self.access(Operator::Store, Operand::Addr(dest), &[address, value]);
        }
        // Where a tree is only copied, it is worked out straight into the copy, and so no earlier than the copy.
        if !matches!(self[value].operator, Operator::Register | Operator::Pointer | Operator::Slot | Operator::Label) {
            self.nodes[value].var = Some(dest);
        }
        self.nodes[value].stmt = self.at;
        value
    }

    fn expression(&mut self, expr: Expr) -> NodeId {
        match expr {
            Expr::Copy(a) => self.operand(a),
            Expr::Unary(op, a) => {
                let (from, a) = (self.type_of(a), self.operand(a));
                let ty = op.result(from).expect("it is well typed");
                let converts = matches!(op, UnaryOp::ToInt | UnaryOp::ToChar | UnaryOp::ToReal | UnaryOp::ToDouble);
                let keeps_bits = converts && (ty == from || !ty.is_real() && !from.is_real());
                if keeps_bits { a } else { self.add(Operator::Unary(op, Bank::of(from)), ty, &[a]) }
            }
            Expr::Binary(BinaryOp::Add, a, b) if self.type_of(a).is_address() => self.element(a, Some(b)),
            Expr::Binary(BinaryOp::Add, a, b) if self.type_of(b).is_address() => self.element(b, Some(a)),
            Expr::Binary(BinaryOp::Sub, a, b) if self.type_of(a).is_address() => self.moved(BinaryOp::Sub, a, b),
            Expr::Binary(op, a, b) => {
                let (a, b) = (self.operand(a), self.operand(b));
                self.binary(op, a, b)
            }
            Expr::Deref(base) => self.load(base, None),
            Expr::Index(base, offset) => self.load(base, Some(offset)),
        }
    }

    /// A constant goes on the right, and is added in place of being subtracted, so that fewer tiles are needed.
    pub(crate) fn binary(&mut self, op: BinaryOp, a: NodeId, b: NodeId) -> NodeId {
        let bank = Bank::of(self[a].ty);
        let ty = if op.is_comparison() { Type::Logical } else { self[a].ty.widened() };
        let is_constant = [a, b].map(|id| self[id].operator == Operator::Constant);
        match (op, op.mirrored(), is_constant) {
            (_, Some(mirrored), [true, false]) => return self.binary(mirrored, b, a),
            (BinaryOp::Sub, _, [_, true]) => {
                self.nodes[b].constant = self[b].constant.wrapping_neg();
                return self.binary(BinaryOp::Add, a, b);
            }
            // Zero is always in a register, and one is not.
            (BinaryOp::Lt | BinaryOp::Ge, _, [_, true]) if self[b].constant == 1 => {
                self.nodes[b].constant = 0;
                return self.binary(if op == BinaryOp::Lt { BinaryOp::Le } else { BinaryOp::Gt }, a, b);
            }
            (BinaryOp::Shl | BinaryOp::Shr, _, [_, true]) => self.nodes[b].constant &= 63,
            _ => {}
        }
        self.add(Operator::Binary(op, bank), ty, &[a, b])
    }

    fn load(&mut self, base: Operand, offset: Option<Operand>) -> NodeId {
        let address = self.element(base, offset);
        self.access(Operator::Load, base, &[address])
    }

    fn access(&mut self, operator: Operator, base: Operand, children: &[NodeId]) -> NodeId {
        let id = self.add(operator, self.type_of(base).pointee().expect("it is an address"), children);
        self.nodes[id].region = self.pointee(base).region;
        id
    }

    fn element(&mut self, base: Operand, offset: Option<Operand>) -> NodeId {
        match offset.filter(|offset| offset.int() != Some(0)) {
            Some(offset) => self.moved(BinaryOp::Add, base, offset),
            None => self.operand(base),
        }
    }

    /// An address plus or minus an offset, which may count cells.
    fn moved(&mut self, op: BinaryOp, base: Operand, offset: Operand) -> NodeId {
        let (address, offset) = (self.operand(base), self.operand(offset));
        let bytes = self.scaled(offset, self.pointee(base).unit);
        self.binary(op, address, bytes)
    }

    pub(crate) fn scaled(&mut self, id: NodeId, factor: i64) -> NodeId {
        if self[id].operator == Operator::Constant {
            self.nodes[id].constant = self[id].constant.wrapping_mul(factor);
        } else if factor != 1 {
            let factor = self.operand(factor.into());
            return self.binary(BinaryOp::Mul, id, factor);
        }
        id
    }

    pub(crate) fn operand(&mut self, operand: Operand) -> NodeId {
        match operand {
            Operand::Const(value @ (Value::Real(_) | Value::Double(_))) => {
                self.leaf(Operator::Real, value.ty(), None, Some(Symbol::Real(value)), 0)
            }
            Operand::Const(value) => self.leaf(Operator::Constant, value.ty(), None, None, value.bits() as i64),
            Operand::Addr(var) => self.address(var),
            Operand::Var(var) if !self.is_in_register(var) => self.load(Operand::Addr(var), None),
            Operand::Var(var) => match self.waiting.iter().position(|waiting| waiting.0 == var) {
                Some(nth) => self.take(nth),
                None => self.register(var, self.type_of(operand)),
            },
        }
    }

    fn take(&mut self, nth: usize) -> NodeId {
        let (_, id) = self.waiting.remove(nth);
        self.taken[self.at.expect("only a statement takes another")].push(id);
        self.is_taken[id] = true;
        self.roots[id].take().expect("only a root waits")
    }

    pub(crate) fn register(&mut self, var: VarId, ty: Type) -> NodeId {
        self.leaf(Operator::Register, ty, Some(var), None, 0)
    }

    /// How many subscripts lie between two bounds. That is never negative.
    pub(crate) fn length(&mut self, lower: &Bound, upper: &Bound) -> NodeId {
        let mut signed = || {
            let [upper, lower, one] = [upper, lower, &Bound::Const(1)].map(|bound| self.bound(bound));
            let difference = self.binary(BinaryOp::Sub, upper, lower);
            self.binary(BinaryOp::Add, difference, one)
        };
        let [length, again, zero] = [signed(), signed(), self.operand(0.into())];
        let is_positive = self.binary(BinaryOp::Gt, again, zero);
        self.binary(BinaryOp::Mul, length, is_positive)
    }

    fn bound(&mut self, bound: &Bound) -> NodeId {
        match bound {
            Bound::Const(n) => self.operand((*n).into()),
            Bound::Var(var) => self.operand((*var).into()),
            // No length is so large that a double cannot hold it exactly.
            Bound::Binary(BinaryOp::Pow, a, b) => {
                let [a, b] = [a, b].map(|side| {
                    let side = self.bound(side);
                    self.add(Operator::Unary(UnaryOp::ToDouble, Bank::Integer), Type::Double, &[side])
                });
                let power = self.binary(BinaryOp::Pow, a, b);
                self.add(Operator::Unary(UnaryOp::ToInt, Bank::Float), Type::Integer8, &[power])
            }
            Bound::Binary(op, a, b) => {
                let (a, b) = (self.bound(a), self.bound(b));
                self.binary(*op, a, b)
            }
        }
    }

    fn address(&mut self, var: VarId) -> NodeId {
        let (operator, symbol, offset) = match self.residents[var.index()].residence {
            Residence::Frame => (Operator::Slot, Some(Symbol::Slot(var)), 0),
            Residence::Static => (Operator::Label, Some(Symbol::Static(var)), 0),
            Residence::Area(area, offset) => (Operator::Label, Some(Symbol::Area(area)), offset as i64),
            Residence::Reference | Residence::Heap => (Operator::Pointer, None, 0),
            Residence::Register => unreachable!("a variable whose address is taken lies in memory"),
        };
        self.leaf(operator, self.type_of(Operand::Addr(var)), Some(var), symbol, offset)
    }

    fn leaf(&mut self, operator: Operator, ty: Type, var: Option<VarId>, symbol: Option<Symbol>, n: i64) -> NodeId {
        let id = self.add(operator, ty, &[]);
        self.nodes[id] = Node { var, symbol, constant: n, ..self[id].clone() };
        id
    }

    fn add(&mut self, operator: Operator, ty: Type, children: &[NodeId]) -> NodeId {
        let height = 1 + children.iter().map(|&child| self[child].height).max().unwrap_or(0);
        let (stmt, children, region) = (self.at, children.into(), Region::Constant);
        self.nodes.push(Node { operator, children, ty, stmt, var: None, constant: 0, symbol: None, region, height })
    }

    pub(crate) fn pointee(&self, address: Operand) -> Pointee {
        match address {
            Operand::Var(var) => self.residents[var.index()].at_value,
            Operand::Addr(var) => self.residents[var.index()].at_address,
            Operand::Const(_) => unreachable!("no constant is an address"),
        }
    }

    fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Var(var) => self.residents[var.index()].ty,
            Operand::Addr(var) => self.residents[var.index()].ty.address(),
            Operand::Const(value) => value.ty(),
        }
    }
}

impl Index<NodeId> for Forest {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

/// The variables in registers that one statement assigns, and one later statement of its block reads once.
fn edges(routine: &Routine, cfg: &Cfg, residents: &[Resident]) -> SecondaryMap<VarId, bool> {
    let mut mentions = SecondaryMap::<VarId, u32>::new();
    let mut assigned_in = SecondaryMap::new();
    let mut is_edge = SecondaryMap::new();
    for &var in routine.params.iter().chain(&routine.inputs).chain(&routine.results) {
        mentions[var] += 2;
    }
    for &id in cfg.listing() {
        routine[id].instr.each_use(|var| {
            mentions[var] += 1;
            is_edge[var] = mentions[var] == 2 && assigned_in[var] == Some(cfg.block_of(id));
        });
        if let Some(dest) = routine[id].instr.dest() {
            mentions[dest] += 1;
            is_edge[dest] = false;
            assigned_in[dest] = (residents[dest.index()].residence == Residence::Register).then(|| cfg.block_of(id));
        }
    }
    is_edge
}
