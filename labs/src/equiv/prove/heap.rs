//! `alloc`, `free` and `length`, for a run on symbols.

use do10_ir::{BinaryOp, Dialect, Type};

use super::Unproved;
use super::execute::{Executor, State, Symbol, Symbolic};
use super::memory::{Contents, Extent, Object};
use super::terms::{BOOL, FALSE, Term, int};

/// More cells than this would pass the limit on memory.
const MOST_CELLS: i64 = 1 << 27;

impl Executor<'_> {
    pub(super) fn alloc(&mut self, state: &mut State, pointer: Type, cells: Term) -> Symbolic<Symbol> {
        let ty = pointer.pointee().filter(|ty| !ty.is_address()).ok_or(Unproved::Unmodelled("addresses in memory"))?;
        // Without its sign, a negative count is too large as well.
        let fails = self.terms.node(BOOL, format!("(bvugt {cells} {})", int(MOST_CELLS)));
        self.fail_if(state, fails);
        if self.program.dialect == Dialect::Bril {
            let is_empty = self.terms.compute(BinaryOp::Eq, cells, int(0));
            self.fail_if(state, is_empty);
        }
        Ok(self.allocate(state, Object { ty, extent: Extent::Allocated(cells), slot: None, place: None }))
    }

    pub(crate) fn free(&mut self, state: &mut State, address: &Symbol) {
        let mut is_allowed = FALSE;
        for (index, contents, is_it) in self.targets(state, address) {
            if self.is_allocated(index) {
                is_allowed = self.terms.ite(is_it, contents.exists, is_allowed);
                state.memory[index] =
                    Some(Contents { exists: self.terms.ite(is_it, FALSE, contents.exists), ..contents });
            }
        }
        let is_start = self.terms.compute(BinaryOp::Eq, address.term, int(0));
        let is_allowed = self.terms.and(is_allowed, is_start);
        let fails = self.terms.not(is_allowed);
        self.fail_if(state, fails);
    }

    pub(super) fn length(&mut self, state: &State, address: &Symbol) -> Symbolic<Term> {
        let (mut length, mut exists) = (int(0), FALSE);
        for (index, contents, is_it) in self.targets(state, address) {
            let Object { extent, ty, .. } = self.objects[index];
            let cells = match extent {
                Extent::Scalar => int(1),
                Extent::Allocated(cells) => cells,
                Extent::Array(Some(bytes)) => self.terms.compute(BinaryOp::Shr, bytes, int(ty.size().ilog2().into())),
                Extent::Array(None) | Extent::Cells => {
                    return Err(Unproved::Unmodelled("the length of an array with no end"));
                }
            };
            (length, exists) = (self.terms.ite(is_it, cells, length), self.terms.ite(is_it, contents.exists, exists));
        }
        let fails = self.terms.not(exists);
        self.fail_if(state, fails);
        Ok(length)
    }

    /// Ends the variables of a call, which are among the objects from `first` on.
    pub(crate) fn release(&self, state: &mut State, first: usize) {
        for index in (first..state.memory.len()).filter(|&index| !self.is_allocated(index)) {
            state.memory[index] = None;
        }
    }

    /// Bril's rule for the end of a run.
    pub(crate) fn require_all_freed(&mut self, state: &State) {
        if self.program.dialect != Dialect::Bril {
            return;
        }
        for (index, contents) in state.memory.iter().enumerate() {
            if let Some(contents) = contents.filter(|_| self.is_allocated(index)) {
                self.fail_if(state, contents.exists);
            }
        }
    }

    fn is_allocated(&self, index: usize) -> bool {
        matches!(self.objects[index].extent, Extent::Allocated(_))
    }
}
