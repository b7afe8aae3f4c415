//! Tells the cache's counter of the arrays that a run makes, uses and frees.

use super::State;
use crate::VarId;
use crate::run::memory::{Address, Object, Owner, Role};

impl State<'_> {
    /// `var` belongs to the routine of the operation `op`.
    #[cold]
    pub(crate) fn place_array(&mut self, op: usize, var: VarId, address: Address) {
        self.place(Owner { routine: self.code.origins[op].routine, var }, address);
    }

    /// What a routine allocates for its caller goes by the name of the caller's variable, which is at `holder`.
    #[cold]
    pub(crate) fn place_argument(&mut self, op: usize, var: VarId, holder: Address, address: Address) {
        let owner = match self.memory.find(holder, 0) {
            Ok((&Object { role: Role::Variable(owner), .. }, _)) => owner,
            _ => Owner { routine: self.code.origins[op].routine, var },
        };
        self.place(owner, address);
    }

    fn place(&mut self, owner: Owner, address: Address) {
        if let Some(counter) = &mut self.counter
            && let Ok((object, _)) = self.memory.find(address, 0)
        {
            counter.place(owner, object);
        }
    }

    #[cold]
    pub(crate) fn forget_array(&mut self, address: Address) {
        if let Some(counter) = &mut self.counter {
            counter.forget(self.memory.resolve(address, 0).0);
        }
    }

    /// Those of the call that is about to return.
    #[cold]
    pub(crate) fn forget_local_arrays(&mut self) {
        let Some(call) = self.activations.last() else { return };
        // The last room to be given back is the first to be taken, so the next call gets them in the same order.
        for nth in (call.owned..self.owned.len()).rev() {
            self.forget_array(self.owned[nth]);
        }
    }

    /// An access that is about to fail is not counted.
    #[cold]
    pub(crate) fn count_access(&mut self, address: Address, distance: i64, size: u64) {
        if let Some(counter) = &mut self.counter
            && let Ok((object, offset)) = self.memory.check(address, distance, size)
        {
            counter.access(object, offset, size);
        }
    }
}
