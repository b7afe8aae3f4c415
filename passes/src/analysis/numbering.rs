//! Global value numbers (Briggs, Cooper and Simpson's hash-based method): the "hashed" of HSSA. Two versions with one
//! number hold the same value.
//!
//! Blocks are taken in reverse postorder. An operation is looked up by its operator and its operands' numbers; a load
//! also by the version of the memory that it reads, so that a store in between gives it a different number. What
//! comes round a loop has not been numbered yet, and is taken to be new.
//!
//! ```text
//!              a is #1, b is #2
//! x = a * b    #1 * #2 is new, so x is #3
//! c = a        c is #1
//! y = b * c    #1 * #2 is in the table, so y is #3
//! ```

mod steps;

use do10_ir::{BlockId, Cfg, Edge, EntityRef, Expr, Instr, Operand, Phi, PrimaryMap, Routine, StmtId, VarId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::algebra;
use super::{Aliases, Def, Facts, Hssa, Version};
pub use steps::Numbered;

/// Clearing a table costs as much as its capacity, so the table of joins keeps no more spare room than this.
const SPARE_ROOM: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueNumber(u32);
cranelift_entity::entity_impl!(ValueNumber, "#");

#[derive(Debug)]
pub struct ValueNumbers {
    of_version: Vec<Option<ValueNumber>>,
    /// For each number, the constant or address that it is known to be.
    fixed: PrimaryMap<ValueNumber, Option<Operand>>,
    /// One version of the pool holds a value for each of its variables.
    in_pool: FxHashMap<(Version, VarId), ValueNumber>,
}

impl ValueNumbers {
    pub const VIEW: &str = "numbers";

    pub fn new(routine: &Routine, facts: Facts) -> ValueNumbers {
        let mut numbering = Numbering::new(routine, facts);
        let cfg = numbering.cfg;
        numbering.number_entry();
        for &block in cfg.reverse_postorder() {
            numbering.number_joins(block);
            for &id in cfg.stmts(block) {
                numbering.number_stmt(id);
            }
        }
        numbering.numbers
    }

    pub fn count(&self) -> usize {
        self.fixed.len()
    }

    pub fn of(&self, version: Version) -> ValueNumber {
        self.get(version).expect("a definition is numbered before the uses that it dominates")
    }

    /// The constant or address that a number stands for, if it is one.
    pub fn fixed(&self, number: ValueNumber) -> Option<Operand> {
        self.fixed[number]
    }

    /// An expression of a statement, with symbols for its operands. Equal keys have equal values.
    pub(crate) fn key(&self, aliases: &Aliases, hssa: &Hssa, id: StmtId, expr: Expr) -> Expr {
        algebra::canonical(expr.map(|operand| self.symbol(aliases, hssa, id, operand)))
    }

    /// What stands for an operand in a key: its constant or address if that is known, and otherwise its value number,
    /// dressed as a variable so that keys can be folded and simplified like any expression.
    fn symbol(&self, aliases: &Aliases, hssa: &Hssa, id: StmtId, operand: Operand) -> Operand {
        let Operand::Var(var) = operand else { return operand };
        let version = hssa.read(id, aliases.place(var));
        let number = if aliases.is_pooled(var) { self.in_pool[&(version, var)] } else { self.of(version) };
        self.fixed(number).unwrap_or(Operand::Var(VarId::new(number.index())))
    }

    fn get(&self, version: Version) -> Option<ValueNumber> {
        self.of_version[version.index()]
    }

    fn set(&mut self, version: Version, number: ValueNumber) {
        self.of_version[version.index()] = Some(number);
    }

    fn fresh(&mut self) -> ValueNumber {
        self.fixed.push(None)
    }
}

/// The tables that are needed only while numbers are being given out.
struct Numbering<'a> {
    routine: &'a Routine,
    cfg: &'a Cfg,
    aliases: &'a Aliases,
    hssa: &'a Hssa,
    numbers: ValueNumbers,
    operations: FxHashMap<Operation, ValueNumber>,
    /// The merges and phis of the block in hand, by their arguments.
    joins: FxHashMap<Arguments, ValueNumber>,
}

#[derive(PartialEq, Eq, Hash)]
struct Operation {
    key: Expr,
    /// For a load, the number of the memory that it reads.
    memory: Option<ValueNumber>,
}

/// The numbers that come into a merge or a phi, leaving out any edge that only brings back its own value.
type Arguments = SmallVec<[ValueNumber; 4]>;

/// A merge or phi whose arguments all have numbers.
enum Join {
    /// It chooses between equals.
    Meaningless,
    /// It is redundant if another in its block makes the same choice.
    Choice,
    /// Some edge brings back its own value, so its arguments do not say what it chooses.
    Cyclic,
}

impl Join {
    fn of(arguments: &[impl PartialEq], edges: usize) -> Join {
        if arguments.iter().all(|argument| *argument == arguments[0]) {
            Join::Meaningless
        } else if arguments.len() == edges {
            Join::Choice
        } else {
            Join::Cyclic
        }
    }
}

impl<'a> Numbering<'a> {
    fn new(routine: &'a Routine, facts: Facts<'a>) -> Numbering<'a> {
        let hssa = facts.hssa(routine);
        let count = hssa.count();
        Numbering {
            routine,
            cfg: facts.cfg(routine),
            aliases: facts.aliases(routine),
            hssa,
            numbers: ValueNumbers {
                of_version: vec![None; count],
                fixed: PrimaryMap::with_capacity(count),
                in_pool: FxHashMap::default(),
            },
            operations: FxHashMap::with_capacity_and_hasher(routine.len(), Default::default()),
            joins: FxHashMap::default(),
        }
    }

    /// Nothing is known of the values on entry, so each has a number of its own.
    fn number_entry(&mut self) {
        let hssa = self.hssa;
        for version in hssa.versions().take_while(|&version| hssa.def(version) == Def::Entry) {
            let number = self.numbers.fresh();
            self.numbers.set(version, number);
        }
    }

    fn number_stmt(&mut self, id: StmtId) {
        // Whatever it writes is new until shown otherwise. A phi has its number already.
        for version in self.hssa.writes(id) {
            if self.numbers.get(version).is_none() {
                let number = self.numbers.fresh();
                self.numbers.set(version, number);
            }
        }
        if self.aliases.pool().is_some() {
            self.number_pooled_operands(id);
        }
        match self.routine[id].instr {
            Instr::Assign { dest, .. } if self.aliases.is_pooled(dest) => {}
            Instr::Assign { dest, value } => self.number_assignment(id, dest, value),
            Instr::Store { base, offset, value } => self.number_store(id, base, offset, value),
            _ => {}
        }
    }

    fn number_pooled_operands(&mut self, id: StmtId) {
        let ValueNumbers { in_pool, fixed, .. } = &mut self.numbers;
        self.routine[id].instr.each_use(|var| {
            if self.aliases.is_pooled(var) {
                let version = self.hssa.read(id, self.aliases.place(var));
                in_pool.entry((version, var)).or_insert_with(|| fixed.push(None));
            }
        });
    }

    /// A copy has its source's number. Any other operation has the number that it had last time, or keeps its new one.
    fn number_assignment(&mut self, id: StmtId, dest: VarId, value: Expr) {
        let version = self.hssa.defined_by(id);
        let key = self.numbers.key(self.aliases, self.hssa, id, value);
        let number = match simplified(self.routine, key, dest, value) {
            Expr::Copy(symbol) => self.number_of_symbol(symbol),
            key => {
                let memory = value.base().map(|base| self.numbers.of(self.hssa.read(id, self.aliases.home(base))));
                *self.operations.entry(Operation { key, memory }).or_insert(self.numbers.of(version))
            }
        };
        self.numbers.set(version, number);
    }

    /// A load from the same address, before anything else is stored, gives the value back.
    fn number_store(&mut self, id: StmtId, base: Operand, offset: Option<Operand>, value: Operand) {
        let (aliases, hssa) = (self.aliases, self.hssa);
        let key = self.numbers.key(aliases, hssa, id, Expr::load(base, offset));
        let written = hssa.writes(id).find(|&version| hssa.place(version) == aliases.home(base));
        let memory = written.map(|version| self.numbers.of(version));
        let stored = self.number_of_symbol(self.numbers.symbol(aliases, hssa, id, value));
        self.operations.insert(Operation { key, memory }, stored);
    }

    /// A constant or address gets its number when it is first met.
    fn number_of_symbol(&mut self, symbol: Operand) -> ValueNumber {
        if let Operand::Var(number) = symbol {
            return ValueNumber::new(number.index());
        }
        let operation = Operation { key: Expr::Copy(symbol), memory: None };
        *self.operations.entry(operation).or_insert_with(|| self.numbers.fixed.push(Some(symbol)))
    }

    /// A block's merges and phis act at once, so all their arguments are read before any of them is numbered.
    fn number_joins(&mut self, block: BlockId) {
        let (routine, cfg, hssa) = (self.routine, self.cfg, self.hssa);
        if hssa.merges(block).is_empty() && cfg.phis(routine, block).next().is_none() {
            return;
        }
        let edges: SmallVec<[Edge; 4]> = cfg.edges_into(block).filter(|edge| cfg.is_reachable(edge.from)).collect();
        let mut joins = SmallVec::<[_; 8]>::new();
        for &merge in hssa.merges(block) {
            joins.push((merge, self.merge_arguments(merge, &edges)));
        }
        for (id, phi) in cfg.phis(routine, block) {
            joins.push((hssa.defined_by(id), self.phi_arguments(id, phi, &edges)));
        }

        self.joins.clear();
        self.joins.shrink_to(joins.len() + SPARE_ROOM);
        for (version, arguments) in joins {
            let number = self.number_of_join(arguments, edges.len());
            self.numbers.set(version, number);
        }
    }

    fn number_of_join(&mut self, arguments: Option<Arguments>, edges: usize) -> ValueNumber {
        let Some(arguments) = arguments else { return self.numbers.fresh() };
        match Join::of(&arguments, edges) {
            Join::Meaningless => arguments[0],
            Join::Choice => *self.joins.entry(arguments).or_insert_with(|| self.numbers.fresh()),
            Join::Cyclic => self.numbers.fresh(),
        }
    }

    /// `None` if an argument comes round a loop, and so has no number yet.
    fn merge_arguments(&self, merge: Version, edges: &[Edge]) -> Option<Arguments> {
        let versions = edges.iter().map(|edge| self.hssa.merge_args(merge)[edge.nth as usize]);
        versions.filter(|&version| version != merge).map(|version| self.numbers.get(version)).collect()
    }

    /// Likewise for a phi, whose arguments may also be constants.
    fn phi_arguments(&mut self, id: StmtId, phi: &Phi, edges: &[Edge]) -> Option<Arguments> {
        let mut arguments = Arguments::new();
        for &edge in edges {
            let nth = phi.arg_index(edge);
            let operand = phi.args[nth].1;
            match self.hssa.phi_arg(id, nth, operand) {
                Some(version) if version == self.hssa.defined_by(id) => {}
                Some(version) => arguments.push(self.numbers.get(version)?),
                None => arguments.push(self.number_of_symbol(operand)),
            }
        }
        Some(arguments)
    }
}

/// Folding and identities work on the key of `dest = value`, so `a - c` is 0 whenever `a` and `c` have one number.
fn simplified(routine: &Routine, key: Expr, dest: VarId, value: Expr) -> Expr {
    if let Some(constant) = algebra::fold(key) {
        return Expr::Copy(constant.into());
    }
    let operand_type = value.operands().next().map_or(routine[dest].ty, |first| first.ty(routine));
    algebra::identity(key, operand_type).unwrap_or(key)
}
