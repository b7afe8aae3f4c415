//! The way from a source to its loop nests, and from changed nests back to Fortran and to 3AC.

mod free_form;
mod rewrite;
mod text;

use do10_ir::nests::{self, Nest, Nests};
use do10_ir::{Program, RoutineId, Span, Storage, interface};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use text::Text;

use super::check::stray_index;
use super::{Form, check, parse};
use crate::{Diagnostic, Options, Source};

/// So many loops in a row are kept together, for the sake of `fuse`.
const MOST_IN_A_ROW: usize = 16;

#[derive(Debug)]
pub(crate) struct Origin {
    source: Source,
    form: Form,
    live: Option<Vec<String>>,
    found: std::sync::OnceLock<Found>,
}

#[derive(Debug, Default)]
pub(crate) struct Found {
    pub nests: Nests,
    pub layouts: FxHashMap<RoutineId, Layout>,
    /// The nests whose first DO has a label, which stays where it is.
    labelled: FxHashSet<u32>,
    /// A fragment's inputs and results, which no change to its loops may change.
    interface: [Vec<smol_str::SmolStr>; 2],
}

/// Where a routine's new variables can be declared.
#[derive(Debug)]
pub(crate) struct Layout {
    pub first: Span,
    pub last_declaration: Option<Span>,
}

impl Found {
    /// A loop that directly `follows` another joins its nest, unless one of them reads the other's DO variables.
    pub(crate) fn add(&mut self, mut nest: Nest, follows: bool, is_labelled: bool, text: &Text) {
        if let Some(last) = self.nests.nests.last_mut().filter(|last| follows && last.body.len() < MOST_IN_A_ROW)
            && stray_index(&[&last.body[..], &nest.body].concat()).is_none()
        {
            let above = text.comment_after(last.span).into_iter().chain(text.comments(last.span, nest.span));
            nest.body[0].comments.splice(..0, above);
            last.span.end = nest.span.end;
            last.body.append(&mut nest.body);
            return last.variables.append(&mut nest.variables);
        }
        if is_labelled {
            self.labelled.insert(nest.span.start);
        }
        self.nests.nests.push(nest);
    }
}

impl Origin {
    pub(super) fn new(source: &Source, form: Form, options: &Options) -> Origin {
        Origin { source: source.clone(), form, live: options.live.clone(), found: Default::default() }
    }

    /// The source is read again, so that only those who want nests pay for them.
    fn found(&self) -> &Found {
        self.found.get_or_init(|| self.search().expect("it has been read once"))
    }

    fn search(&self) -> Result<Found, Vec<Diagnostic>> {
        let (options, text) =
            (Options { live: self.live.clone(), ..Options::default() }, Text::new(&self.source, self.form));
        let mut found = Found::default();
        let checked = check::check(parse::parse(&self.source, self.form, None)?, &options, Some((&text, &mut found)))?;
        let mut program = super::lower_all(checked, &self.source).program;
        crate::results::apply(&mut program, &options)?;
        crate::results::drop_preset_inputs(&mut program);
        for nests in found.nests.nests.chunk_by_mut(|one, next| one.routine == next.routine) {
            let routine = &program[nests[0].routine];
            let live = interface::live_after(routine, &nests.iter().map(|nest| nest.span).collect::<Vec<_>>());
            for (nest, live) in nests.iter_mut().zip(live) {
                for (name, variable) in &mut nest.variables {
                    let var = routine.lookup(name).expect("it is one of the routine's");
                    variable.is_live |= routine[var].storage != Storage::Local || live.contains(&var);
                }
            }
        }
        if let Some(entry) = program.entry().map(|id| &program[id]) {
            found.interface =
                [&entry.inputs, &entry.results].map(|vars| vars.iter().map(|&var| entry[var].name.clone()).collect());
        }
        Ok(found)
    }
}

impl nests::Origin for Origin {
    fn nests(&self) -> Nests {
        self.found().nests.clone()
    }

    fn fortran(&self, nests: &[Nest]) -> Result<String, String> {
        let (source, _) = rewrite::rewritten(&Text::new(&self.source, self.form), self.found(), nests);
        free_form::converted(&source, self.form)
    }

    fn lowered(&self, nests: &[Nest]) -> Result<Program, String> {
        let found = self.found();
        let (source, places) = rewrite::rewritten(&Text::new(&self.source, self.form), found, nests);
        let checked = super::analyse(&source, &Options::default(), self.form);
        let mut program =
            super::lower_all(checked.map_err(|mut errors| errors.swap_remove(0).message)?, &source).program;
        crate::limits::check_program(&program).map_err(|error| error.message)?;
        for routine in program.routines.values_mut() {
            routine.move_spans(|span| places.original(span));
        }
        if let Some(entry) = program.entry().map(|id| &mut program.routines[id]) {
            [entry.inputs, entry.results] =
                found.interface.each_ref().map(|names| names.iter().filter_map(|name| entry.lookup(name)).collect());
        }
        Ok(program)
    }
}
