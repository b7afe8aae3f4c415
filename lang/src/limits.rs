//! How much a reader accepts. Each is far above what a course brings.

use do10_ir::{Program, Span};

use crate::Diagnostic;

/// Bytes in a file.
pub const FILE_BYTES: usize = 32 << 20;
/// Three-address statements in one routine.
pub(crate) const STATEMENTS: usize = 2_000_000;
/// Levels of brackets, of operators or of blocks. Readers recurse this deep, so it must fit a browser's stack.
pub const NESTING: usize = 100;
/// Locals in a method of stack code, and values on its stack.
pub(crate) const JVM_SLOTS: usize = 1_000;
/// Instructions in a file of assembly.
pub(crate) const INSTRUCTIONS: usize = 4_000_000;
/// Bytes of data in a file of assembly.
pub(crate) const DATA_BYTES: u64 = 1 << 30;
/// Of those, the bytes that are given a value, and not just set aside.
pub(crate) const GIVEN_BYTES: u64 = 64 << 20;
/// Sections and `.comm` objects. With the gaps between them they must lie within the 2 GiB that `%hi` reaches.
pub(crate) const SECTIONS: usize = 50_000;
/// Bytes in an analysis.
pub(crate) const ANALYSIS_BYTES: usize = 32_000;
/// In one of its rules, the depth of the brackets together with the number of `if`s and `not`s.
pub(crate) const ANALYSIS_NESTING: usize = 50;
/// Letters in its `name`, and in its `about`.
pub(crate) const ANALYSIS_WORDS: usize = 300;
/// Forms before one arrow.
pub(crate) const RULE_FORMS: usize = 20;
/// Values in its lattice.
pub(crate) const LATTICE_VALUES: usize = 32;
/// Letters in the name of one.
pub(crate) const VALUE_LETTERS: usize = 24;
/// Messages about one file. A reader may give up once it has more.
pub const MESSAGES: usize = 20;

/// The refusal for `what` ("brackets", "blocks") nested past [`NESTING`].
pub(crate) fn too_deep(span: Span, what: &str) -> Diagnostic {
    Diagnostic::error(span, format!("{what} are nested too deeply: the limit is {NESTING} levels"))
        .label("this passes the limit")
}

pub(crate) fn check_file(bytes: usize) -> Result<(), Diagnostic> {
    if bytes <= FILE_BYTES {
        return Ok(());
    }
    Err(Diagnostic::error(Span::default(), format!("the file is too large: the limit is {} MB", FILE_BYTES >> 20)))
}

pub(crate) fn check_program(program: &Program) -> Result<(), Diagnostic> {
    let Some(routine) = program.routines.values().find(|routine| routine.len_with_hidden() > STATEMENTS) else {
        return Ok(());
    };
    let message = format!("`{}` is too large: the limit is {STATEMENTS} three-address statements", routine.name);
    Err(Diagnostic::error(Span::default(), message).help("split it into several routines"))
}
