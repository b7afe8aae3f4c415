//! The chart of each array's cache misses, before the passes and after.

use std::cmp::Reverse;

use do10_ir::run::cache::{CacheCounts, CacheShape, Tally};
use itertools::Itertools;

use super::{Head, Story};
use crate::Text;
use crate::slides::Unfit;
use crate::slides::layout::chart::{Measure, bars};

/// A slide holds this many pairs of bars.
const MOST_PAIRS: usize = 6;

/// Two runs with one cache and the same inputs.
#[derive(Clone, Debug)]
pub struct Misses {
    pub shape: CacheShape,
    /// The inputs as they were written, such as `n=64`.
    pub inputs: Vec<String>,
    pub before: CacheCounts,
    pub after: CacheCounts,
}

/// An array's name, and its counts before and after.
type Row = (String, [Tally; 2]);

impl Story<'_> {
    pub(super) fn misses(&mut self) -> Result<(), Unfit> {
        let Some(misses) = &self.options.misses else { return Ok(()) };
        self.is_of_whole_run = true;
        self.words_alone()?;
        let (lead, notes) = (misses.lead().into(), misses.notes().into_iter().map(Text::from).collect());
        let head = self.opening(Head { lead, notes, ..Head::new("Cache misses", "") });
        let measures = few_enough(misses.rows()).into_iter().map(measure).collect_vec();
        self.add(&head, bars(&measures, self.area(&head)));
        Ok(())
    }
}

impl Misses {
    /// All that its slide and the notes say.
    pub fn words(&self) -> String {
        format!("{}\n{}", self.lead(), self.notes().join("\n"))
    }

    fn lead(&self) -> String {
        let (before, after) = (self.before.total().misses, self.after.total().misses);
        let noun = if before == 1 { "miss" } else { "misses" };
        let verb = if before == after { "stayed" } else { "became" };
        // An array's elements would crowd the chart out, so they are left to the notes.
        let scalars = self.inputs.iter().filter(|input| !input.contains([',', '(', '['])).join(", ");
        let inputs = if scalars.is_empty() { scalars } else { format!(", with {scalars}") };
        format!("{before} {noun} {verb} {after}{inputs}. The cache: {}.", self.shape)
    }

    fn notes(&self) -> Vec<String> {
        let spelt = |tally: Tally| format!("{} of {} accesses missed", tally.misses, tally.accesses);
        let mut notes = Vec::new();
        for (name, [before, after]) in self.rows() {
            notes.push(format!("{name}: {} before, and {} after.", spelt(before), spelt(after)));
        }
        if !self.inputs.is_empty() {
            notes.push(format!("The inputs are {}. Any other is zero.", self.inputs.join("; ")));
        }
        notes.push("The cache starts empty and evicts the least recently used line. Scalars are in registers.".into());
        notes
    }

    /// A pass may add an array or remove one, so the names are those of either run.
    fn rows(&self) -> Vec<Row> {
        let names = self.before.arrays.iter().chain(&self.after.arrays).map(|(name, _)| name).unique();
        names.map(|name| (name.clone(), [self.before.of(name), self.after.of(name)])).collect()
    }
}

/// If there are too many, those with the fewest misses share the last pair of bars.
fn few_enough(mut rows: Vec<Row>) -> Vec<Row> {
    if rows.len() > MOST_PAIRS {
        rows.sort_by_key(|(_, [before, after])| Reverse(before.misses.max(after.misses)));
        let others = rows.split_off(MOST_PAIRS - 1);
        let sums = [0, 1].map(|run| others.iter().map(|(_, tallies)| tallies[run]).sum());
        rows.push((format!("{} others", others.len()), sums));
    }
    rows
}

fn measure((name, [before, after]): Row) -> Measure {
    let detail = match (before.accesses, after.accesses) {
        (0, _) => format!("new; {} miss", after.rate()),
        (_, 0) => format!("{} miss, then unused", before.rate()),
        _ => format!("{} miss, then {}", before.rate(), after.rate()),
    };
    let counts = [before, after].map(|tally| usize::try_from(tally.misses).unwrap_or(usize::MAX));
    Measure { name, detail, counts }
}
