//! How much a reader accepts. Each is far above what a course brings.

use do10_ir::{Program, Span};

use crate::Diagnostic;

/// Bytes in a file.
pub const FILE_BYTES: usize = 32 << 20;
/// Three-address statements in one routine.
pub const STATEMENTS: usize = 2_000_000;
/// Levels of brackets, of operators or of blocks. Readers recurse this deep, so it must fit a browser's stack.
pub const NESTING: usize = 100;
/// Locals in a method of stack code, and values on its stack.
pub const JVM_SLOTS: usize = 1_000;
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
    let Some(routine) = program.routines.values().find(|routine| routine.len() > STATEMENTS) else { return Ok(()) };
    let message = format!("`{}` is too large: the limit is {STATEMENTS} three-address statements", routine.name);
    Err(Diagnostic::error(Span::default(), message).help("split it into several routines"))
}
