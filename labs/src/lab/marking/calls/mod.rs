//! Tables about several routines at once, and about Steensgaard's classes, for lab 24.
//!
//! Each is empty for a program on which textbooks would disagree, so that it is not asked.

pub(crate) mod classes;
pub(crate) mod contexts;
pub(crate) mod effects;
pub(crate) mod graph;

use do10_ir::{RoutineId, Span, StmtId};

use super::Subject;

/// A statement of any routine, as the student sees it.
fn source(s: &Subject, routine: RoutineId, stmt: StmtId) -> &str {
    let Span { start, end } = s.program[routine][stmt].span;
    s.text.get(start as usize..end as usize).unwrap_or_default()
}

/// Whether a name is one of the words of some text, in any letter case.
fn mentions(text: &str, name: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word.eq_ignore_ascii_case(name))
}
