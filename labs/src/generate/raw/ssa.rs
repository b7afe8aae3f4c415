//! Puts a raw routine in SSA form without the `ssa` pass, which is among what it tests.
//!
//! Every block that is jumped to gets a phi for every variable, so there is no need for dominators. Copies are often
//! folded away as the names are given out, which leaves phis that swap values or outlive their successors.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::graph::Graph;
use crate::generate::dice::Dice;

/// The name that each variable goes by at some point.
type Current = BTreeMap<String, String>;

/// Gives the new names.
pub(crate) fn rename(dice: &mut Dice, graph: &Graph, blocks: &mut [Vec<String>], vars: &[String]) -> Vec<String> {
    let mut versions = Vec::new();
    let mut new_version = |var: &str| {
        versions.push(format!("{var}_{}", versions.len() + 1));
        versions[versions.len() - 1].clone()
    };
    let mut current: Current = vars.iter().map(|var| (var.clone(), var.clone())).collect();
    let (mut at_top, mut at_bottom) = (Vec::new(), Vec::new());
    for (block, statements) in blocks.iter_mut().enumerate() {
        if graph.is_target(block) {
            current = vars.iter().map(|var| (var.clone(), new_version(var))).collect();
        }
        at_top.push(current.clone());
        for statement in std::mem::take(statements) {
            match statement.split_once(" = ") {
                None => statements.push(renamed(&statement, &current)),
                Some((dest, source)) if current.contains_key(source) && dice.chance(60) => {
                    current.insert(dest.to_owned(), current[source].clone());
                }
                Some((dest, value)) => {
                    let version = new_version(dest);
                    statements.push(format!("{version} = {}", renamed(value, &current)));
                    current.insert(dest.to_owned(), version);
                }
            }
        }
        at_bottom.push(current.clone());
    }
    for (block, statements) in blocks.iter_mut().enumerate().filter(|&(block, _)| graph.is_target(block)) {
        let arguments = |var: &String| graph.predecessors(block).iter().map(|&from| &at_bottom[from][var]).join(", ");
        statements.splice(..0, vars.iter().map(|var| format!("{} = phi({})", at_top[block][var], arguments(var))));
    }
    versions
}

fn renamed(text: &str, current: &Current) -> String {
    let runs = text.chars().chunk_by(char::is_ascii_alphanumeric);
    let words = runs.into_iter().map(|(_, run)| String::from_iter(run));
    words.map(|word| current.get(&word).cloned().unwrap_or(word)).collect()
}
