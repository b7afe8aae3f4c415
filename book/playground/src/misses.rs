//! A run's cache misses, as the page takes them.

use do10_ir::run::cache::{CacheCounts, CacheShape, Tally};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Misses {
    /// The cache, in words.
    cache: String,
    arrays: Vec<Row>,
    total: Row,
}

#[derive(Serialize)]
struct Row {
    name: String,
    accesses: u64,
    misses: u64,
    rate: String,
}

impl Misses {
    pub(crate) fn new(shape: CacheShape, counts: &CacheCounts) -> Misses {
        let arrays = counts.arrays.iter().map(|(name, tally)| Row::new(name, *tally)).collect();
        Misses { cache: shape.to_string(), arrays, total: Row::new("total", counts.total()) }
    }
}

impl Row {
    fn new(name: &str, tally: Tally) -> Row {
        Row { name: name.into(), accesses: tally.accesses, misses: tally.misses, rate: tally.rate() }
    }
}
