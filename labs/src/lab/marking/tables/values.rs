//! Which assignments give the same value: the question `same-value`.

use std::hash::Hash;
use std::rc::Rc;

use do10_ir::{Instr, StmtId};
use do10_passes::analysis::{ValueNumber, ValueNumbers};
use itertools::Itertools;

use crate::lab::marking::grid::{Column, Grid, Vocabulary};
use crate::lab::marking::subject::mirrored;
use crate::lab::marking::{Misconception, Set, Subject};

pub(crate) const SAME_VALUE: &str = "same-value";

/// Assignments go by their lines or, in SSA form, by the names that they assign.
pub(crate) fn grid(subject: &Subject, by_name: bool) -> Grid<'_> {
    let name = move |id: StmtId| {
        subject.instr(id).dest().filter(|_| by_name).map_or(subject.line(id), |var| subject.name(var))
    };
    let number = numbers(subject);
    let inputs = subject.routine().inputs.iter().map(|&var| subject.name(var));
    // An input that is also a result is assigned once more at the end, but its name is still an input's.
    let is_read = |&id: &StmtId| {
        let assigns_input = subject.instr(id).dest().is_some_and(|var| subject.routine().inputs.contains(&var));
        by_name && (assigns_input || matches!(subject.instr(id), Instr::Input { .. }))
    };
    let assignments = subject.stmts().filter(|&id| subject.instr(id).dest().is_some());
    let (reads, assignments): (Vec<_>, Vec<_>) = assignments.partition(is_read);
    let members = if by_name {
        Vocabulary::variables(assignments.iter().map(|&id| name(id)))
    } else {
        let grouped = groups(&assignments, &number).concat();
        Vocabulary::lines(subject, &[]).also(|line| name_for(subject, line, &grouped).into_iter().collect())
    };
    let vocabulary = Rc::new(members.ignoring(inputs.chain(reads.into_iter().map(name))).groups(None).merging());
    let spelt = |groups: Vec<Vec<StmtId>>| -> Set {
        groups.into_iter().map(|group| vocabulary.group(&group.into_iter().map(name).collect())).collect()
    };

    let spelling = |id| subject.computed(id).map(|value| subject.expr(value)).ok_or(id);
    let mut without_stores = subject.program.clone();
    for id in subject.stmts().filter(|&id| matches!(subject.instr(id), Instr::Store { .. })) {
        *without_stores.routines[subject.id].instr_mut(id) = Instr::Nop;
    }
    let without_stores = Subject::of(without_stores);
    let first_alike = |id| {
        let is_alike = |&&other: &&StmtId| {
            number(other) == number(id)
                || spelling(other) == spelling(id) && subject.computed(id).is_some_and(|value| value.base().is_none())
        };
        assignments.iter().find(is_alike).map(|&first| number(first))
    };
    let mistakes = [
        (Misconception::SameSpelling, spelt(groups(&assignments, first_alike))),
        (Misconception::SpellingOnly, spelt(groups(&assignments, |id| (number(id), spelling(id))))),
        (Misconception::LoadAcrossStore, spelt(groups(&assignments, numbers(&without_stores)))),
    ];

    let mut grid = Grid::default();
    let key = spelt(groups(&assignments, &number));
    let alone = spelt(assignments.iter().map(|&id| vec![id]).collect());
    let why = move |group: &str, belongs: bool| {
        let named = |word: &str| assignments.iter().copied().find(|&id| name(id) == word);
        let group = group.trim_matches(['{', '}']).split(", ").filter_map(named).collect_vec();
        let left_out = assignments
            .iter()
            .find(|id| !group.contains(id) && group.iter().any(|&member| number(member) == number(**id)));
        match (group.iter().tuple_windows().find(|&(&a, &b)| number(a) != number(b)), left_out) {
            _ if belongs => {
                format!("{} come to the same value", group.iter().map(|&id| subject.cite(id)).join(" and "))
            }
            (Some((&a, &b)), _) => format!("{} and {} {}", subject.cite(a), subject.cite(b), difference(subject, a, b)),
            (None, Some(&other)) => format!("{} has that value too", subject.cite(other)),
            (None, None) => "only assignments to variables belong in a group".into(),
        }
    };
    let cell = grid.add(&Column::new(SAME_VALUE, "groups", vocabulary.clone()), "", key, why);
    grid.allow(cell, alone);
    for (misconception, groups) in mistakes {
        grid.mistake(misconception, [(cell, groups)]);
    }
    grid
}

/// The variable that may stand for a line. One with several values stands for the line that is in a group.
fn name_for(subject: &Subject, line: &str, grouped: &[StmtId]) -> Option<String> {
    let id = subject.at_line(line)?;
    let var = subject.instr(id).dest()?;
    let has_no_better =
        !subject.routine().inputs.contains(&var) && subject.assignments(var).all(|other| !grouped.contains(&other));
    (grouped.contains(&id) || has_no_better).then(|| subject.name(var))
}

fn numbers(subject: &Subject) -> impl Fn(StmtId) -> ValueNumber {
    let (numbers, hssa) =
        (ValueNumbers::new(subject.routine(), subject.facts()), subject.facts().hssa(subject.routine()));
    move |id| numbers.of(hssa.defined_by(id))
}

/// The statements that share a key with another.
fn groups<K: Eq + Hash>(stmts: &[StmtId], key: impl Fn(StmtId) -> K) -> Vec<Vec<StmtId>> {
    stmts.iter().copied().into_group_map_by(|&id| key(id)).into_values().filter(|group| group.len() > 1).collect()
}

fn difference(subject: &Subject, a: StmtId, b: StmtId) -> String {
    let between = subject.stmts().skip_while(|&id| id != a).take_while(|&id| id != b);
    let same = subject.computed(a).filter(|&value| [Some(value), Some(mirrored(value))].contains(&subject.computed(b)));
    let spoiler = same.and_then(|value| {
        between.into_iter().find(|&id| match subject.instr(id) {
            Instr::Store { .. } | Instr::Call(_) => value.base().is_some(),
            instr => instr.dest().is_some_and(|dest| value.vars().contains(&dest)),
        })
    });
    spoiler.map_or("may have different values".into(), |id| format!("may differ, because of {}", subject.cite(id)))
}
