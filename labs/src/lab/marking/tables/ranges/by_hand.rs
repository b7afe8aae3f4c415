//! Ranges as a student works them out, rightly or by a mistaken rule.
//!
//! On paper ∞ is no number, and nothing wraps round. Where that, or the order of the visits, would change an answer,
//! the lab does not ask for it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use do10_ir::dataflow::{Analysis, Direction, Method, Order, Solution, Solver, Widening};
use do10_ir::{BinaryOp, BlockId, Edge, EdgeKind, Expr, Instr, Operand, StmtId, Type, VarId};
use do10_passes::analysis::{Domain, Range};

use crate::lab::marking::{Misconception, Subject};

/// A bound past this stands for ∞. Nobody is asked to work with such numbers.
const LARGEST: i64 = 100_000;
/// The ends of an INTEGER serve as ∞, since no product of two of them wraps.
const INFINITE: Range = Range { low: i32::MIN as i64, high: i32::MAX as i64 };
/// A mistaken rule may never settle.
const MOST_ROUNDS: usize = 40;

/// `None` is ⊤. A variable that a table lacks may be anything.
pub(super) type Table = Option<BTreeMap<VarId, Range>>;

#[derive(Clone)]
pub(super) struct ByHand<'a> {
    pub subject: &'a Subject,
    pub widening: Widening,
    pub mistake: Option<Misconception>,
    /// It widens at a header even those variables that the loop does not assign, as some books do.
    pub widens_all: bool,
    /// What the student says that some assignments give, which is believed.
    pub believed: BTreeMap<StmtId, Range>,
}

impl<'a> ByHand<'a> {
    pub(super) fn new(subject: &'a Subject, widening: Widening) -> ByHand<'a> {
        ByHand { subject, widening, mistake: None, widens_all: false, believed: BTreeMap::new() }
    }

    /// By rounds from the top, which is how the lab tells it.
    pub(super) fn solve(&self) -> Option<Solution<Table>> {
        Solver { most_rounds: MOST_ROUNDS, ..Solver::default() }.solve(self.subject.cfg(), self).ok()
    }

    /// That way, and two others that a student might take.
    pub(crate) fn solve_every_way(&self) -> [Option<Solution<Table>>; 3] {
        let others = [(Method::Worklist, Order::Listing), (Method::Rounds, Order::ReverseListing)];
        let [by_worklist, from_the_end] = others.map(|(method, order)| {
            Solver { method, order: Some(order), most_rounds: MOST_ROUNDS }.solve(self.subject.cfg(), self).ok()
        });
        [self.solve(), by_worklist, from_the_end]
    }

    /// The table just before a statement.
    pub(crate) fn before(&self, solution: &Solution<Table>, id: StmtId) -> Table {
        let block = self.subject.cfg().block_of(id);
        let mut table = solution.entry(block).clone();
        for &earlier in self.subject.cfg().stmts(block).iter().take_while(|&&earlier| earlier != id) {
            self.run(earlier, &mut table);
        }
        table
    }

    pub(crate) fn evaluate(&self, expr: Expr, table: &Table) -> Option<Range> {
        let range = |operand| operand_range(operand, table);
        let result = match expr {
            Expr::Binary(BinaryOp::Sub, a, b) if self.mistake == Some(Misconception::EndsPaired) => {
                let (a, b) = (range(a)?, range(b)?);
                Range::exactly(a.low - b.low).hull(Range::exactly(a.high - b.high))
            }
            // The handout has no rule for a square.
            Expr::Binary(BinaryOp::Mul, a, b) => Range::binary(BinaryOp::Mul, range(a)?, range(b)?)?,
            _ => {
                table.as_ref()?;
                Range::of_expr(self.subject.routine(), expr, |var| range(var.into()).unwrap_or(INFINITE))
            }
        };
        Some(on_paper(result))
    }

    fn run(&self, id: StmtId, table: &mut Table) {
        let instr = self.subject.instr(id);
        let value = self.believed.get(&id).copied().or_else(|| self.evaluate(instr.value()?, table));
        if let (Some(dest), Some(ranges)) = (instr.dest(), table) {
            ranges.insert(dest, value.unwrap_or(INFINITE));
        }
    }

    /// What is left of a table where `left op right` is true.
    fn assuming(&self, op: BinaryOp, left: Operand, right: Operand, table: &Table) -> Table {
        let mut ranges = table.clone()?;
        for (op, side, other) in [(op, left, right), (op.mirrored()?, right, left)] {
            let allowed = operand_range(side, table)?.satisfying(op, operand_range(other, table)?)?;
            ranges.extend(side.var().map(|var| (var, on_paper(allowed))));
        }
        Some(ranges)
    }

    /// Applies widening or narrowing to the variables that the loop at a header assigns.
    fn at_header(&self, header: BlockId, last: &Table, table: &mut Table, operator: impl Fn(Range, Range) -> Range) {
        let (Some(ranges), Some(_)) = (table, last) else { return };
        let assigned = assigned_in_loop(self.subject, header);
        for (&var, range) in ranges {
            if self.widens_all || assigned.as_ref().is_none_or(|assigned| assigned.contains(&var)) {
                *range = operator(*range, operand_range(var.into(), last).unwrap_or(INFINITE));
            }
        }
    }
}

/// `None` if the block heads no natural loop.
pub(crate) fn assigned_in_loop(s: &Subject, header: BlockId) -> Option<Vec<VarId>> {
    let loops = s.facts().loops(s.routine());
    let stmts = loops.blocks(loops.headed_by(header)?).iter().flat_map(|&block| s.cfg().stmts(block));
    Some(stmts.filter_map(|&id| s.instr(id).dest()).collect())
}

/// `None` where the table is ⊤.
pub(crate) fn operand_range(operand: Operand, table: &Table) -> Option<Range> {
    let ranges = table.as_ref()?;
    let known = operand.int().map(Range::exactly).or_else(|| ranges.get(&operand.var()?).copied());
    Some(known.map_or(INFINITE, on_paper))
}

pub(crate) fn on_paper(range: Range) -> Range {
    Range {
        low: if range.low < -LARGEST { INFINITE.low } else { range.low.min(LARGEST) },
        high: if range.high > LARGEST { INFINITE.high } else { range.high.max(-LARGEST) },
    }
}

impl Analysis for ByHand<'_> {
    type Fact = Table;

    fn direction(&self) -> Direction {
        Direction::Forward
    }

    fn boundary(&self) -> Table {
        Some(self.subject.routine().vars().keys().map(|var| (var, INFINITE)).collect())
    }

    fn initial(&self) -> Table {
        None
    }

    fn meet(&self, table: &mut Table, other: &Table) {
        match (table.as_mut(), other) {
            (Some(ranges), Some(others)) => ranges.iter_mut().for_each(|(var, range)| *range = range.hull(others[var])),
            (None, _) => table.clone_from(other),
            (_, None) => {}
        }
    }

    fn transfer(&self, block: BlockId, table: &mut Table) {
        for &id in self.subject.cfg().stmts(block) {
            self.run(id, table);
        }
    }

    fn transfer_edge<'f>(&self, edge: Edge, table: &'f Table) -> Cow<'f, Table> {
        let last = self.subject.cfg().last(edge.from).map(|id| self.subject.instr(id));
        match (edge.kind, last.and_then(Instr::tested)) {
            (EdgeKind::When(outcome), Some(Expr::Binary(op, left, right)))
                if left.ty(self.subject.routine()).is_integer() && self.mistake != Some(Misconception::TestIgnored) =>
            {
                let op = if outcome { op } else { op.opposite(Type::Integer).unwrap_or(op) };
                Cow::Owned(self.assuming(op, left, right, table))
            }
            _ => Cow::Borrowed(table),
        }
    }

    fn widening(&self) -> Widening {
        if self.mistake == Some(Misconception::NotNarrowed) { Widening::Only } else { self.widening }
    }

    fn widen(&self, header: BlockId, last: &Table, table: &mut Table) {
        self.at_header(header, last, table, |range, last| match self.mistake {
            Some(Misconception::BothEndsWidened) if !range.is_within(last) => INFINITE,
            _ => range.widened(last, Type::Integer),
        });
    }

    fn narrow(&self, header: BlockId, last: &Table, table: &mut Table) {
        self.at_header(header, last, table, |range, last| range.narrowed(last, Type::Integer));
    }
}
