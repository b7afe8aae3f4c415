//! Steensgaard's sets, and the pointers for which they are larger than Andersen's.

use std::collections::BTreeMap;

use do10_ir::{Expr, Instr, Operand, VarId};
use do10_passes::analysis::{Object, PointsTo, Precision};
use itertools::Itertools;

use crate::lab::marking::Misconception::{CopyOneWay, TargetsNotJoined};
use crate::lab::marking::grid::{Column, Grid, Vocabulary};
use crate::lab::marking::{Set, Subject};

pub(crate) const CLASSES: &str = "steensgaard";
pub(crate) const LOST: &str = "lost";

pub(crate) fn grid(s: &Subject) -> Grid<'_> {
    let mut grid = Grid::default();
    let variables = s.routine().vars().keys().sorted_by_key(|&var| s.name(var)).collect_vec();
    let pointers = variables.iter().copied().filter(|&var| s.routine()[var].ty.is_address()).collect_vec();
    let unified = PointsTo::at(&s.program, Precision::Steensgaard);
    let Some(keys) = pointers.iter().map(|&pointer| class(s, &unified, pointer)).collect::<Option<Vec<_>>>() else {
        return grid;
    };
    // Textbooks differ on whether to join with a pointer that points to nothing.
    if s.program.routines.len() > 1 || pointers.iter().any(|&pointer| s.targets(pointer).is_empty()) {
        return grid;
    }
    let names = |variables: &[VarId]| Vocabulary::variables(variables.iter().map(|&var| s.name(var)));

    let column = Column::new(CLASSES, "pts", names(&variables));
    for (&pointer, key) in pointers.iter().zip(&keys) {
        grid.add(&column, s.name(pointer), key.clone(), move |target, belongs| why(s, pointer, target, belongs));
    }
    grid.mistake(CopyOneWay, pointers.iter().map(|&pointer| s.targets(pointer)).enumerate());
    let shallow = without_joining_targets(s, &pointers);
    grid.mistake(TargetsNotJoined, pointers.iter().map(|&pointer| shallow[&s.name(pointer)].clone()).enumerate());

    let lost = pointers.iter().zip(&keys).filter(|&(&pointer, key)| s.targets(pointer) != *key);
    let why = move |name: &str, is_lost| {
        let finer = s.routine().lookup(name).map(|pointer| s.targets(pointer)).unwrap_or_default();
        format!(
            "Andersen gives `{name}` {} `{{{}}}`",
            if is_lost { "only" } else { "the same set," },
            finer.iter().join(", ")
        )
    };
    grid.add(&Column::new(LOST, "lost", names(&pointers)), "", lost.map(|(&it, _)| s.name(it)).collect(), why);
    grid
}

/// `None` if it has anything but variables.
fn class(s: &Subject, unified: &PointsTo, pointer: VarId) -> Option<Set> {
    let name = |index| {
        if let Object::Local(id, var) = unified.object(index) { (id == s.id).then(|| s.name(var)) } else { None }
    };
    unified.targets(s.id, pointer.into()).iter().map(name).collect()
}

fn why(s: &Subject, pointer: VarId, target: &str, belongs: bool) -> String {
    let (name, own) = (s.name(pointer), s.targets(pointer));
    let first = own.first().expect("each pointer has a target");
    match belongs {
        true if own.contains(target) => format!("the address of `{target}` can flow to `{name}`"),
        true => format!("`{name}` may point to `{first}`, and `{target}` ends in one class with that"),
        false => {
            format!("`{name}` points to the class of `{first}`, and nothing joins that with the class of `{target}`")
        }
    }
}

/// The sets of someone who joins classes, but does not go on to join what they point to.
fn without_joining_targets(s: &Subject, pointers: &[VarId]) -> BTreeMap<String, Set> {
    let mut sets: BTreeMap<String, Set> =
        pointers.iter().map(|&pointer| (s.name(pointer), s.targets(pointer))).collect();
    loop {
        let before = sets.clone();
        for id in s.stmts() {
            // The pointers on the two sides, which must have one set.
            let behind = |pointer: VarId| before.get(&s.name(pointer)).cloned().unwrap_or_default();
            let (mut sides, named) = match *s.instr(id) {
                Instr::Assign { dest, value: Expr::Copy(Operand::Var(source)) } => (Set::from([s.name(source)]), dest),
                Instr::Assign { dest, value: Expr::Deref(Operand::Var(pointer)) } => (behind(pointer), dest),
                Instr::Store { base: Operand::Var(pointer), value: Operand::Var(source), .. } => {
                    (behind(pointer), source)
                }
                _ => continue,
            };
            sides.insert(s.name(named));
            let joined: Set = sides.iter().filter_map(|side| before.get(side)).flatten().cloned().collect();
            for set in sets.values_mut().filter(|set| !set.is_disjoint(&joined)) {
                set.extend(joined.clone());
            }
        }
        // Sets that meet are one class.
        for class in before.values() {
            for set in sets.values_mut().filter(|set| !set.is_disjoint(class)) {
                set.extend(class.clone());
            }
        }
        if sets == before {
            return sets;
        }
    }
}
