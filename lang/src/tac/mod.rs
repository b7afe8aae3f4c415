//! Three-address code, as do10 prints it and as people type it.
//!
//! | Phase | What it does |
//! |---|---|
//! | `parse` | Reads each line into `syntax`, and a table by way of `tuples` |
//! | `outline` | Sorts the lines into routines, and lays out their `areas` |
//! | `blocks` | Finds the blocks that the author named; `figure` joins them as its arrows say |
//! | `names` | Makes each routine's variables, from the `usage` of its names |
//! | `params` | Moves the operands of `param` statements to their calls |
//! | `infer` | Finds the types that were not declared; `reuse` splits a temporary that needs two |
//! | `lower` | Writes the statements, with their `numbering` and the predecessors of their `phis` |

mod areas;
mod blocks;
mod dialects;
mod expression;
mod figure;
mod infer;
mod lower;
mod mistakes;
mod names;
mod numbering;
mod outline;
mod params;
mod parse;
mod phis;
mod reuse;
mod syntax;
mod tuples;
mod usage;

use do10_ir::{Span, verify};

use crate::{Diagnostic, Options, Reading, Source};

/// The newest version of the listing format. A listing that states none is in version 1.
const VERSION: u32 = 1;

type Outcome<T> = Result<T, Diagnostic>;

pub(crate) fn read(source: &Source, options: &Options) -> Result<Reading, Vec<Diagnostic>> {
    let mut warnings = Vec::new();
    let items = parse::parse(&source.text, &mut warnings)?;
    let (mut program, mut units) = outline::outline(items, options.borrow)?;
    blocks::find(&mut program, &mut units, options, &mut warnings)?;
    names::resolve(&mut program, &mut units, options.borrow, &mut warnings)?;
    each(&mut units, |unit| params::gather(unit, &mut program.routines[unit.id]).map_err(|error| vec![error]))?;
    let torn = infer::infer(&mut program, &units);
    if !torn.is_empty() {
        for unit in &mut units {
            if let Some(torn) = torn.get(&unit.id) {
                reuse::split(unit, &mut program.routines[unit.id], torn);
            }
        }
        infer::infer(&mut program, &units);
    }
    each(&mut units, |unit| lower::lower(&mut program, unit, options.strict, &mut warnings))?;
    // A borrowed routine may no longer agree with one that the text replaced.
    if options.borrow.is_some() {
        verify(&program).map_err(|broken| vec![Diagnostic::error(Span::default(), broken.to_string())])?;
    }
    Ok(Reading { program, warnings })
}

/// Takes a step for every item, and gathers all their errors.
fn each<T>(
    items: impl IntoIterator<Item = T>,
    step: impl FnMut(T) -> Result<(), Vec<Diagnostic>>,
) -> Result<(), Vec<Diagnostic>> {
    let errors = items.into_iter().map(step).filter_map(Result::err).flatten();
    let errors: Vec<_> = errors.take(crate::limits::MESSAGES + 1).collect();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// Like [`each`], for a step that stops at its first error.
fn each_one<T>(
    items: impl IntoIterator<Item = T>,
    mut step: impl FnMut(T) -> Outcome<()>,
) -> Result<(), Vec<Diagnostic>> {
    each(items, |item| step(item).map_err(|error| vec![error]))
}
