//! What a run with a cache counted, and the table that shows it.

use std::fmt::{self, Display};
use std::iter::Sum;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CacheCounts {
    /// Each array that was accessed, by name, in the order in which they were first laid out.
    pub arrays: Vec<(String, Tally)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Loads and stores.
    pub accesses: u64,
    pub misses: u64,
}

impl CacheCounts {
    /// Zeros, if no array of this name was accessed.
    pub fn of(&self, name: &str) -> Tally {
        self.arrays.iter().filter(|(array, _)| array == name).map(|&(_, tally)| tally).sum()
    }

    pub fn total(&self) -> Tally {
        self.arrays.iter().map(|&(_, tally)| tally).sum()
    }
}

impl Tally {
    /// The share of accesses that missed, such as `12.5%`, or a dash if there were none.
    pub fn rate(self) -> String {
        if self.accesses == 0 {
            return "-".into();
        }
        // In tenths of one per cent, to the nearest.
        let (misses, accesses) = (u128::from(self.misses), u128::from(self.accesses));
        let tenths = (1000 * misses + accesses / 2) / accesses;
        format!("{}.{}%", tenths / 10, tenths % 10)
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Tally>>(tallies: I) -> Tally {
        let mut sum = Tally::default();
        for tally in tallies {
            sum.accesses += tally.accesses;
            sum.misses += tally.misses;
        }
        sum
    }
}

/// A row for each array, and then the total. The last line has no line end.
impl Display for CacheCounts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let total = ("total".to_string(), self.total());
        let rows = || self.arrays.iter().chain([&total]);
        let names = rows().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let digits = total.1.accesses.to_string().len().max("accesses".len());
        write!(f, "{:names$}  {:>digits$}  {:>digits$}  miss rate", "array", "accesses", "misses")?;
        for (name, tally) in rows() {
            write!(f, "\n{name:names$}  {:digits$}  {:digits$}  {:>9}", tally.accesses, tally.misses, tally.rate())?;
        }
        Ok(())
    }
}
