//! What one line of a list means, where that takes working out, or depends on the other lines.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::formula::Reader;
use super::reading::Reading;
use super::vocabulary::Shape;
use super::{Set, Vocabulary};

/// Reads each line. A group may be built from others by their names: `L2 = {B2, B3} ∪ L1`.
pub(super) fn read(vocabulary: &Vocabulary, lines: &[&str]) -> Vec<Reading> {
    let mut readings = lines.iter().map(|line| vocabulary.read(line)).collect_vec();
    if !matches!(vocabulary.shape, Shape::Set | Shape::Groups(None)) {
        return readings;
    }
    // The second round serves a group that is built from one below it.
    let mut named = BTreeMap::new();
    for _ in 0..2 {
        for (line, reading) in lines.iter().zip(&mut readings) {
            if let Some(worked) = worked_out(vocabulary, line, &named) {
                *reading = worked;
            }
            let groups = reading.groups.iter().filter_map(|(name, set)| Some((name.clone()?, set.clone())));
            named.extend(groups.filter(|(name, _)| !vocabulary.knows(name)));
        }
    }
    readings
}

/// `None` if the line is no formula.
fn worked_out(vocabulary: &Vocabulary, line: &str, named: &BTreeMap<String, Set>) -> Option<Reading> {
    let place = |name: &str| named.keys().position(|other| other == name.trim());
    let (name, text) = line.split_once(['=', ':']).map_or((None, line), |(name, text)| (Some(name.trim()), text));
    // In `x = y = z`, the first is a member and no name.
    if name.is_some_and(|name| name.contains('{') || vocabulary.noun != "block" && vocabulary.knows(name)) {
        return None;
    }
    let formula = Reader { vocabulary: &vocabulary.flat(), cell: &place }.read(text)?;
    let mut reading = Reading::default();
    match formula.value(&|nth| named.values().nth(nth).cloned().unwrap_or_default()) {
        Err(fault) => reading.faults.push(fault),
        Ok(set) if !vocabulary.takes_lines() || set.is_empty() => reading.set = set,
        Ok(set) => {
            reading.set.insert(vocabulary.group(&set));
            reading.groups.push((name.map(String::from), set));
        }
    }
    Some(reading)
}

/// Makes one group of those that overlap. Each group comes with its line.
pub(crate) fn merged(vocabulary: &Vocabulary, groups: &BTreeMap<String, usize>) -> BTreeMap<String, usize> {
    let mut merged: Vec<(Set, usize)> = Vec::new();
    for (group, &line) in groups {
        let (mut members, mut first) = (vocabulary.read_members(group).set, line);
        for (other, line) in merged.extract_if(.., |(other, _)| !other.is_disjoint(&members)).collect_vec() {
            members.extend(other);
            first = first.min(line);
        }
        merged.push((members, first));
    }
    merged.into_iter().map(|(members, line)| (vocabulary.group(&members), line)).collect()
}
