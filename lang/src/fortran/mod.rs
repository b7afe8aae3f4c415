//! Fortran, in fixed and free form.
//!
//! | Phase | Takes | Gives |
//! |---|---|---|
//! | `lines` | source text | logical lines, without comments, blanks or continuations |
//! | `parse` | a logical line | a statement of `syntax` |
//! | `check` | the statements | a `typed` tree for each routine, with names resolved and conversions explicit |
//! | `lower` | a typed tree | three-address code |

mod check;
mod lines;
mod lower;
mod nests;
mod parse;
mod scalarised;
mod syntax;
mod typed;
mod views;
mod walk;

use do10_ir::Span;

use crate::{Diagnostic, Language, Options, Reading, Source};

pub use views::{syntax_tree, tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Fixed,
    Free,
}

impl Form {
    fn of(language: Language) -> Option<Form> {
        match language {
            Language::FixedForm => Some(Form::Fixed),
            Language::FreeForm => Some(Form::Free),
            _ => None,
        }
    }
}

type Result<T, E = Diagnostic> = std::result::Result<T, E>;

pub(crate) fn read(source: &Source, options: &Options, form: Form) -> Result<Reading, Vec<Diagnostic>> {
    let mut reading = lower_all(analyse(source, options, form)?, source);
    // Borrowed declarations are not in the source, so it could not be read again.
    if options.borrow.is_none() {
        reading.program.origin = Some(std::sync::Arc::new(nests::Origin::new(source, form, options)));
    }
    Ok(reading)
}

fn lower_all(checked: check::Checked, source: &Source) -> Reading {
    let check::Checked { mut program, bodies, candidates, warnings } = checked;
    for body in bodies {
        program.routines[body.routine].scalarised = scalarised::statements(&program, &body, &source.text);
        lower::lower(&mut program.routines[body.routine], &body, &candidates);
    }
    Reading { program, warnings }
}

fn analyse(source: &Source, options: &Options, form: Form) -> Result<check::Checked, Vec<Diagnostic>> {
    let parsed = parse::parse(source, form, None)?;
    check::check(parsed, options, None)
}

/// The refusal for real Fortran that do10 leaves out. `what` is a plural, such as "pointers".
fn outside(span: Span, what: &str) -> Diagnostic {
    Diagnostic::error(span, format!("{what}{OUTSIDE}")).label("not supported")
}

/// Whether a variable is the front end's own, such as `i.1` or `a.size1`. No name in Fortran has a point.
fn is_generated(name: &str) -> bool {
    name.contains('.')
}

fn is_refusal(message: &Diagnostic) -> bool {
    message.message.ends_with(OUTSIDE)
}

const OUTSIDE: &str = " are outside do10's subset of Fortran";
