//! A block of 3AC in which each statement stands for one instruction, with the latency that it has on RISC-V.

use do10_ir::machine::{Instruction, Op, Reg, Region};
use do10_ir::text::Speller;
use do10_ir::trace::Trace;
use do10_ir::{BinaryOp, Cfg, Expr, Instr, Operand, Program, Routine, StmtId, Type};
use do10_passes::analysis::machine::{DependenceKind, Dependences, ListSchedule};
use itertools::Itertools;

const FEWEST_STATEMENTS: usize = 3;
/// Whatever a pointer leads to is taken to be one cell.
const BEHIND_POINTERS: Region = Region::Data(u32::MAX);
const CELL_BYTES: i64 = 8;

/// Two statements, by their places in the block.
pub(crate) type Pair = (usize, usize);

pub(crate) struct Block<'a> {
    routine: &'a Routine,
    pub graph: Dependences,
}

impl<'a> Block<'a> {
    /// `None` unless every statement is an instruction.
    pub(crate) fn of(routine: &'a Routine) -> Option<Block<'a>> {
        let code = routine.stmts().map(|id| instruction(routine, id)).collect::<Option<_>>()?;
        Some(Block { routine, graph: Dependences::through_data(routine.stmts().collect(), code, false) })
    }

    /// A program that is nothing but the longest run of instructions in this one, with no pointers among them.
    pub(crate) fn longest_in(program: &Program) -> Option<String> {
        let id = program.entry()?;
        let (routine, cfg, speller) = (&program[id], Cfg::new(&program[id]), Speller::new(program, id));
        let is_unfit = |&stmt: &StmtId| instruction(routine, stmt).is_none_or(|it| it.region == BEHIND_POINTERS);
        let run = cfg.blocks().flat_map(|block| cfg.stmts(block).split(is_unfit)).max_by_key(|run| run.len())?;
        (run.len() >= FEWEST_STATEMENTS).then(|| run.iter().map(|&stmt| format!("{}\n", speller.stmt(stmt))).collect())
    }

    pub(crate) fn len(&self) -> usize {
        self.graph.stmts.len()
    }

    pub(crate) fn list_schedule(&self) -> ListSchedule {
        ListSchedule::new(&self.graph, &Trace::off())
    }

    pub(crate) fn cycles_as_written(&self) -> u32 {
        self.graph.cycles(&(0..self.len()).collect_vec())
    }

    /// The cycles that list scheduling takes.
    pub(crate) fn target(&self) -> u32 {
        self.graph.cycles(&self.list_schedule().order)
    }

    pub(crate) fn edges(&self) -> Vec<Pair> {
        self.graph.edges.iter().map(|edge| (edge.from, edge.to)).sorted().dedup().collect()
    }

    pub(crate) fn kind(&self, pair: Pair) -> Option<DependenceKind> {
        self.graph.edges.iter().filter(|edge| (edge.from, edge.to) == pair).map(|edge| edge.kind).min()
    }

    /// The edges that some textbooks draw and others do not: they carry no value, and other edges imply them.
    pub(crate) fn optional_edges(&self) -> Vec<Pair> {
        let edges = self.edges();
        // Every edge leads down the block, so going up it meets each statement after all that it leads to.
        let mut reached: Vec<Vec<usize>> = vec![Vec::new(); self.len()];
        for &(from, to) in edges.iter().rev() {
            reached[from] = reached[from].iter().chain(&reached[to]).copied().chain([to]).unique().collect();
        }
        let is_implied =
            |(from, to): Pair| edges.iter().any(|&(first, next)| first == from && reached[next].contains(&to));
        let is_optional = |&pair: &Pair| match self.kind(pair) {
            Some(kind) => kind != DependenceKind::Flow && is_implied(pair),
            None => self.shared_register(pair).is_some(),
        };
        (0..self.len()).tuple_combinations().filter(is_optional).collect()
    }

    /// A register that one of the two assigns, and the other reads or assigns.
    fn shared_register(&self, (from, to): Pair) -> Option<Reg> {
        let shared = |a: &Instruction, b: &Instruction| a.dest().filter(|&reg| b.rd == reg || b.uses().contains(&reg));
        shared(&self.graph.code[from], &self.graph.code[to]).or(shared(&self.graph.code[to], &self.graph.code[from]))
    }

    /// A clause on why one statement must come before another, or need not.
    pub(crate) fn why(&self, (from, to): Pair, cite: &dyn Fn(StmtId) -> String) -> String {
        let [first, second] = [from, to].map(|nth| cite(self.graph.stmts[nth]));
        let [earlier, later] = [from, to].map(|nth| &self.graph.code[nth]);
        let name = |reg: Reg| reg.var().map_or("", |var| &self.routine[var].name);
        let is_access = |it: &Instruction| it.width().is_some();
        match (self.kind((from, to)), self.shared_register((from, to))) {
            _ if to <= from => "every edge leads down the block, from the statement that must come first".into(),
            (Some(DependenceKind::Flow), _) => {
                format!("{second} reads the `{}` that {first} assigns", name(earlier.rd))
            }
            (Some(DependenceKind::Anti), _) => {
                format!("{second} overwrites the `{}` that {first} reads", name(later.rd))
            }
            (Some(DependenceKind::Output), _) => format!("{first} and {second} both assign `{}`", name(later.rd)),
            (Some(_), _) => format!("{first} and {second} may touch the same cell, and at least one of them stores"),
            (None, Some(reg)) => {
                format!("{first} and {second} both name `{}`, which is assigned between them", name(reg))
            }
            (None, None) => {
                let memory = match (is_access(earlier) && is_access(later), earlier.is_load() && later.is_load()) {
                    (true, true) => ", and two loads may go in either order",
                    (true, false) => ", and they touch different cells",
                    (false, _) => "",
                };
                format!("neither {first} nor {second} assigns a register that the other names{memory}")
            }
        }
    }
}

/// Only its registers, its cell and its latency matter here, so a constant operand is left out.
fn instruction(routine: &Routine, id: StmtId) -> Option<Instruction> {
    let register = |operand: Operand| match operand {
        _ if !matches!(operand.ty(routine), Type::Integer | Type::Integer8) => None,
        _ => Some(operand.var().map_or(Reg::ZERO, Reg::from)),
    };
    let cell = |op: Op, base: Operand, offset: Option<Operand>| match (base, offset) {
        (Operand::Var(pointer), None) => {
            Some(Instruction::immediate(op, Reg::ZERO, pointer.into(), 0).within(BEHIND_POINTERS))
        }
        (Operand::Addr(array), Some(offset)) => {
            let bytes = CELL_BYTES * i64::from(i32::try_from(offset.int().unwrap_or(0)).ok()?);
            Some(Instruction::immediate(op, Reg::ZERO, register(offset)?, bytes).within(Region::Data(array.as_u32())))
        }
        _ => None,
    };
    match routine[id].instr {
        _ if routine.is_hidden(id) => None,
        Instr::Store { base, offset, value } => {
            Some(Instruction { rs2: register(value)?, ..cell(Op::Sd, base, offset)? })
        }
        Instr::Assign { dest, value } => {
            let work = match value {
                Expr::Copy(a) => Instruction::binary(Op::Add, Reg::ZERO, register(a)?, Reg::ZERO),
                Expr::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) => {
                    Instruction::binary(Op::Add, Reg::ZERO, register(a)?, register(b)?)
                }
                Expr::Binary(BinaryOp::Mul, a, b) => {
                    Instruction::binary(Op::Mul, Reg::ZERO, register(a)?, register(b)?)
                }
                Expr::Deref(base) => cell(Op::Ld, base, None)?,
                Expr::Index(base, offset) => cell(Op::Ld, base, Some(offset))?,
                _ => return None,
            };
            Some(Instruction { rd: register(dest.into())?, ..work })
        }
        _ => None,
    }
}
