//! Which bytes of the areas are accounted for, where variables may overlay one another.

use std::collections::BTreeMap;

use crate::{AreaId, Storage};

/// The end of each stretch, by its start. No two stretches touch.
#[derive(Debug, Default)]
pub struct Covered(BTreeMap<(AreaId, u64), u64>);

impl Covered {
    /// Says whether any of these bytes is new. Storage outside the areas is shared with nothing, and so always is.
    pub fn add(&mut self, storage: Storage, bytes: u64) -> bool {
        let Storage::Area { area, offset: mut start } = storage else { return true };
        let (mut end, mut is_new) = (start + bytes, true);
        while let Some((&(_, from), &to)) = self.0.range((area, 0)..=(area, end)).next_back()
            && to >= start
        {
            is_new &= !(from <= start && end <= to);
            self.0.remove(&(area, from));
            (start, end) = (start.min(from), end.max(to));
        }
        self.0.insert((area, start), end);
        is_new
    }
}
