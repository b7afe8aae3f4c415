//! A set-associative cache that evicts the line that was least recently used.
//!
//! A store brings its line in just as a load does (write-allocate), so the two need not be told apart.

use super::CacheShape;

pub(crate) struct Lines {
    shape: CacheShape,
    /// The numbers of the lines that each set holds, with the most recently used last.
    sets: Vec<Vec<u64>>,
}

impl Lines {
    /// It starts empty.
    pub(crate) fn new(shape: CacheShape) -> Lines {
        Lines { shape, sets: vec![Vec::new(); shape.sets() as usize] }
    }

    /// Uses so many bytes at an address, and says whether they were all in the cache.
    pub(crate) fn access(&mut self, address: u64, size: u64) -> bool {
        // An element of eight bytes may lie across two lines.
        let first = address / self.shape.line();
        let last = address.saturating_add(size - 1) / self.shape.line();
        let mut is_hit = true;
        for line in first..=last {
            is_hit &= self.use_line(line);
        }
        is_hit
    }

    fn use_line(&mut self, line: u64) -> bool {
        let index = line % self.sets.len() as u64;
        let set = &mut self.sets[index as usize];
        let found = set.iter().rposition(|&held| held == line);
        if let Some(position) = found {
            set.remove(position);
        } else if set.len() as u64 == self.shape.ways() {
            set.remove(0);
        }
        set.push(line);
        found.is_some()
    }
}
