//! Where a run starts: at the main program, or at the routine that `--routine` names.

use do10_ir::Program;
use do10_ir::run::Calls;
use do10_runner::{Run, Start, Unrunnable};

use crate::failure::{Failure, Outcome};
use crate::input::Loaded;

#[derive(Clone, Copy)]
pub(crate) struct Launch {
    pub is_of_routine: bool,
    pub calls: Calls,
}

impl Launch {
    /// `program` is the one that was loaded, or what passes have made of it.
    pub(crate) fn start(self, program: Program, loaded: &Loaded) -> Outcome<Run> {
        self.start_like(program, loaded, None)
    }

    /// The same, with the declarations that another program lends.
    pub(crate) fn start_like(self, program: Program, loaded: &Loaded, like: Option<&Program>) -> Outcome<Run> {
        let Loaded { source, language, routines, .. } = loaded;
        let name = routines.first().map_or("NAME".into(), |&routine| program[routine].name.clone());
        let start = self.is_of_routine.then(|| Start { routine: routines[0], calls: self.calls, like });
        Run::new(program, *language, start).map_err(|why| {
            Failure::Refused(match why {
                Unrunnable::NoStart => {
                    format!("{} has no main program; name a routine, as in --routine {name}", source.name)
                }
                Unrunnable::Argument => format!("`{name}` takes an argument that --set cannot give"),
            })
        })
    }
}
