//! Writes the statements that work a polynomial out, each as far outside the loops as it can go.
//!
//! What a loop leaves alone is computed in its preheader. What grows by the same amount on each trip gets a variable of
//! its own, which starts in the preheader and steps at the bottom. Only the rest is computed on the spot.

use do10_ir::arith::gcd;
use do10_ir::{
    BinaryOp, BlockId, Expr, Instr, Operand, Phi, Position, Routine, SecondaryMap, StepEditor, StmtId, VarId,
};
use rustc_hash::FxHashMap;

use super::{EdgeSplitter, computed};
use crate::analysis::{Atom, LoopId, Loops, Parts, Polynomial, Polynomials, Term};

/// Each variable that steps holds a register for the whole loop.
pub(crate) const MOST_STEPPING: usize = 14;
/// In a deeper nest, values are taken out of only so many loops.
const MOST_LEVELS: usize = 8;

/// A value, as an operand and a constant that is still to be added.
pub(crate) type Near = (Operand, i64);

/// Where a value is wanted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Site {
    /// Statements of a block must ask in their order.
    Above(StmtId),
    Preheader(LoopId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    Block(BlockId),
    Preheader(LoopId),
}

pub(crate) struct Evaluator<'a> {
    pub(crate) polynomials: &'a Polynomials<'a>,
    loops: &'a Loops,
    pub(crate) splitter: EdgeSplitter<'a>,
    known: FxHashMap<(Scope, Polynomial), Near>,
    /// For each loop, the variables that step, by their start less its constant, and their step.
    stepping: SecondaryMap<LoopId, FxHashMap<(Polynomial, Polynomial), Near>>,
    /// Some value would have stepped, but for [`MOST_STEPPING`].
    pub(crate) has_met_limit: bool,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(polynomials: &'a Polynomials<'a>, loops: &'a Loops, splitter: EdgeSplitter<'a>) -> Evaluator<'a> {
        let (known, stepping) = Default::default();
        Evaluator { polynomials, loops, splitter, known, stepping, has_met_limit: false }
    }

    pub(crate) fn exactly(&mut self, step: &mut StepEditor, value: &Polynomial, site: Site) -> Operand {
        let near = self.near(step, value, site, MOST_LEVELS);
        self.settled(step, near, site)
    }

    pub(crate) fn nearly(&mut self, step: &mut StepEditor, value: &Polynomial, site: Site) -> Near {
        self.near(step, value, site, MOST_LEVELS)
    }

    fn settled(&mut self, step: &mut StepEditor, (operand, constant): Near, site: Site) -> Operand {
        self.computed(step, site, sum(operand, constant.into()))
    }

    fn near(&mut self, step: &mut StepEditor, value: &Polynomial, site: Site, levels: usize) -> Near {
        let (scope, around) = match site {
            Site::Above(id) => {
                let block = self.splitter.cfg().block_of(id);
                (Scope::Block(block), self.loops.innermost(block))
            }
            Site::Preheader(loop_id) => (Scope::Preheader(loop_id), self.loops[loop_id].parent),
        };
        let key = (scope, Polynomial { constant: 0, ..value.clone() });
        let (operand, constant) = match (self.known.get(&key), &value.terms[..]) {
            (Some(&known), _) => known,
            (_, []) => (0.into(), 0),
            (_, [(atoms, 1)]) if atoms.len() == 1 && !self.is_stepping_address(step, atoms[0], around) => {
                (atoms[0].operand(), 0)
            }
            _ => {
                let has_preheader = |&loop_id: &LoopId| levels > 0 && self.loops[loop_id].entries.len() == 1;
                let near = match around.filter(has_preheader) {
                    Some(loop_id) => self.within_loop(step, &key.1, site, loop_id, levels - 1),
                    None => (self.on_the_spot(step, None, &value.terms, site), 0),
                };
                *self.known.entry(key).or_insert(near)
            }
        };
        (operand, constant.wrapping_add(value.constant))
    }

    /// Such an address may share a variable with others that are a constant away.
    fn is_stepping_address(&self, routine: &Routine, atom: Atom, around: Option<LoopId>) -> bool {
        atom.operand().ty(routine).is_address()
            && around.is_some_and(|it| self.polynomials.recurrence(atom, it).is_some())
    }

    fn within_loop(
        &mut self,
        step: &mut StepEditor,
        value: &Polynomial,
        site: Site,
        loop_id: LoopId,
        levels: usize,
    ) -> Near {
        let Parts { fixed, mut linear, start, stride, mut rest } = self.polynomials.split(value, loop_id);
        let stepping =
            if linear.is_empty() { None } else { self.stepping(step, loop_id, &start.plus(&fixed), &stride, levels) };
        let (base, constant) = match stepping {
            Some(near) => near,
            // With no variable to step, all that varies is worked out on the spot.
            None => {
                rest.append(&mut linear);
                self.near(step, &fixed, Site::Preheader(loop_id), levels)
            }
        };
        (self.on_the_spot(step, Some(base), &rest, site), constant)
    }

    /// A variable that starts at `start` and gains `stride` on each trip.
    fn stepping(
        &mut self,
        step: &mut StepEditor,
        loop_id: LoopId,
        start: &Polynomial,
        stride: &Polynomial,
        levels: usize,
    ) -> Option<Near> {
        let key = (Polynomial { constant: 0, ..start.clone() }, stride.clone());
        if !self.stepping[loop_id].contains_key(&key) {
            let is_full = self.stepping[loop_id].len() == MOST_STEPPING;
            self.has_met_limit |= is_full;
            if is_full || !start.is_small() || !stride.is_small() {
                return None;
            }
            let site = Site::Preheader(loop_id);
            let (first, constant) = self.near(step, &key.0, site, levels);
            let stride = self.near(step, stride, site, levels);
            let stride = self.settled(step, stride, site);
            let [var, _] = self.recurrence(step, loop_id, first, stride, None);
            self.stepping[loop_id].insert(key.clone(), (var, constant));
        }
        let (operand, constant) = self.stepping[loop_id][&key];
        Some((operand, constant.wrapping_add(start.constant)))
    }

    /// A phi and its next value, which is worked out at the bottom of the loop unless a place is given.
    pub(crate) fn recurrence(
        &mut self,
        step: &mut StepEditor,
        loop_id: LoopId,
        first: Operand,
        stride: Operand,
        at: Option<Position>,
    ) -> [Operand; 2] {
        let back = self.loops[loop_id].back_edges[0];
        let last = self.splitter.cfg().last(back.from).expect("a block has a statement");
        let is_jump = step[last].instr.is_jump();
        let at = at.unwrap_or(if is_jump { Position::Before(last) } else { Position::After(last) });
        let [now, next] = [(); 2].map(|()| step.temporary(first.ty(step)));
        step.insert(at, Instr::assign(next, sum(now.into(), stride)));
        self.add_phi(step, loop_id, now, [first, next.into()]);
        [now.into(), next.into()]
    }

    /// Adds a phi to the header of a loop that has a recurrence, with its values on the way in and on the way round.
    pub(crate) fn add_phi(&self, step: &mut StepEditor, loop_id: LoopId, dest: VarId, [first, next]: [Operand; 2]) {
        // A new preheader changes the ways into the header, and the phis that are there have been told.
        let (model, from_back) = self.polynomials.any_recurrence(loop_id).expect("the loop has a recurrence");
        let Instr::Phi(phi) = &step[model].instr else { unreachable!("a recurrence is a phi") };
        let args =
            phi.args.iter().enumerate().map(|(nth, &(way, _))| (way, if nth == from_back { next } else { first }));
        let phi = Phi { dest, args: args.collect() };
        step.insert(Position::Before(model), Instr::Phi(phi));
    }

    /// `base + terms`, with one multiplication for their common factor.
    fn on_the_spot(&mut self, step: &mut StepEditor, base: Option<Operand>, terms: &[Term], site: Site) -> Operand {
        let is_address = |term: &&Term| term.0[0].operand().ty(step).is_address();
        let (addresses, mut integers): (Vec<&Term>, Vec<&Term>) = terms.iter().partition(is_address);
        let factor = integers.iter().fold(0, |factor, term| gcd(factor, term.1.unsigned_abs())).max(1) as i64;
        integers.sort_by_key(|term| term.1 < 0);

        let mut sum = Operand::from(0);
        for (atoms, coefficient) in integers {
            let coefficient = coefficient.wrapping_div(factor);
            let mut product = Operand::from(coefficient.wrapping_abs());
            for atom in atoms {
                product = self.combined(step, site, BinaryOp::Mul, atom.operand(), product);
            }
            sum = self.combined(step, site, if coefficient < 0 { BinaryOp::Sub } else { BinaryOp::Add }, sum, product);
        }
        let mut total = self.combined(step, site, BinaryOp::Mul, sum, factor.into());
        for part in base.into_iter().chain(addresses.iter().map(|term| term.0[0].operand())) {
            total = self.combined(step, site, BinaryOp::Add, part, total);
        }
        total
    }

    pub(crate) fn combined(
        &mut self,
        step: &mut StepEditor,
        site: Site,
        op: BinaryOp,
        a: Operand,
        b: Operand,
    ) -> Operand {
        self.computed(step, site, Expr::Binary(op, a, b))
    }

    pub(crate) fn computed(&mut self, step: &mut StepEditor, site: Site, expr: Expr) -> Operand {
        // A preheader is made only when there is something to put in it.
        crate::analysis::algebra::known(step, expr).unwrap_or_else(|| {
            let at = match site {
                Site::Above(id) => Position::Before(id),
                Site::Preheader(loop_id) => self.splitter.on(step, &self.loops[loop_id].entries),
            };
            computed(step, at, expr)
        })
    }
}

/// `a - 1` and not `a + -1`, as the program itself would have it.
fn sum(a: Operand, b: Operand) -> Expr {
    match b.int().filter(|&n| n < 0).and_then(i64::checked_neg) {
        Some(magnitude) => Expr::Binary(BinaryOp::Sub, a, magnitude.into()),
        None => Expr::Binary(BinaryOp::Add, a, b),
    }
}
