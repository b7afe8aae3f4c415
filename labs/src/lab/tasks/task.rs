//! What a lab's file must say of its code task.

use super::POINTS;
use super::aims::Aim;
use super::facts::Table;
use super::groups::Group;
use super::programs::Programs;
use crate::lab::marking::Subject;

/// The code task of a lab.
#[derive(Clone, Copy)]
pub struct Task {
    pub lab: u8,
    pub(super) brief: &'static Brief,
}

pub(crate) struct Brief {
    pub title: &'static str,
    pub given: Given,
    pub programs: Programs,
    /// In the order that they are tried. A random one comes first, since passing a limit costs what follows.
    pub groups: &'static [Group],
    /// They are worth the same.
    pub parts: &'static [Part],
}

/// How a program is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Given {
    Trees,
    Statements,
    Blocks,
    Ssa,
    /// The loops and accesses of a nest.
    Nest,
    /// The same, with its direction vectors.
    NestAndVectors,
    /// Several routines, with no jumps.
    Routines,
}

pub struct Part {
    /// The key of its answer, and the function of the starters that gives it.
    pub name: &'static str,
    pub asks: &'static str,
    /// The algorithm, in enough detail to write it from.
    pub(crate) how: &'static str,
    /// For a hint: how the code might be laid out.
    pub plan: &'static str,
    pub(crate) kind: Kind,
}

pub(crate) enum Kind {
    /// With a hint for a set that is too small, and another for one that is not.
    Table {
        rows: Rows,
        key: fn(&Subject) -> Table,
        lacks: &'static str,
        extra: &'static str,
    },
    /// A table with many right answers.
    Judged {
        rows: Rows,
        /// Whether a program leaves anything to decide.
        is_demanding: fn(&Subject) -> bool,
        judge: fn(&Subject, &Table) -> Result<(), Fault>,
        /// For a hint: a sentence, with a listing on the lines after it.
        model: fn(&Subject) -> String,
    },
    /// Any program that does the same.
    Translation,
    Cheaper(Aim),
    /// A program that does the same, in some particular form.
    Reshaped {
        is_demanding: fn(&Subject) -> bool,
        /// Given the original and the answer.
        shortfall: fn(&Subject, &Subject) -> Option<Shortfall>,
        model: fn(&Subject) -> String,
    },
    /// A program that does the same, in as few executed statements as can be.
    Fastest,
}

/// The kind of a fault in a rewritten program, and its explanation.
pub(crate) type Shortfall = (&'static str, String);

/// What a table maps from and to.
#[derive(Clone, Copy)]
pub(crate) enum Rows {
    LineToLines,
    LineToNumber,
    NameToLines,
    NameToNames,
    NameToNumber,
}

/// What is wrong with an answer.
#[derive(Clone, Debug)]
pub struct Fault {
    /// Completes "`live_out` …", alike for every fault of the kind.
    pub kind: &'static str,
    pub paragraphs: Vec<String>,
}

impl Brief {
    /// A build that leaves the tasks out then has nothing that refers to them.
    pub(crate) const fn if_wanted(self) -> Option<Brief> {
        if cfg!(feature = "code-tasks") { Some(self) } else { None }
    }
}

impl Task {
    pub(crate) fn new(lab: u8, brief: &'static Brief) -> Task {
        Task { lab, brief }
    }

    pub fn parts(self) -> &'static [Part] {
        self.brief.parts
    }

    pub fn groups(self) -> &'static [Group] {
        self.brief.groups
    }

    pub(super) fn is_contest(self) -> bool {
        self.parts().iter().any(|part| matches!(part.kind, Kind::Fastest))
    }

    /// Its worth in a folder or a course that gives none. Those of release 0.1 give none, and have no code contest.
    pub fn unstated_points(self) -> f64 {
        if self.is_contest() { 0.0 } else { POINTS }
    }
}

impl Fault {
    pub fn new(kind: &'static str, words: impl Into<String>) -> Fault {
        Fault { kind, paragraphs: vec![words.into()] }
    }
}
