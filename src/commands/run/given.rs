//! What a run starts with: `--set`, and the arguments after `--`.

use do10_ir::run::{Datum, given_value};
use do10_ir::{Routine, VarId, Variable};
use do10_runner::Run;
use do10_runner::given::{self, BadSetting};

use crate::console::message;
use crate::failure::{Failure, Outcome};

/// The values of the arguments and of `--set`, with a note on any that are missing or idle.
pub(crate) fn given(run: &Run, arguments: &[String], settings: &[String]) -> Outcome<Vec<Datum>> {
    let given = values(run, arguments, settings)?;
    note_gaps(run, &given, |_| true);
    Ok(given)
}

/// The same without the notes.
pub(crate) fn values(run: &Run, arguments: &[String], settings: &[String]) -> Outcome<Vec<Datum>> {
    let (entry, mut given) = (run.entry(), Vec::new());
    if arguments.len() != entry.params.len() && (settings.is_empty() || !arguments.is_empty()) {
        return Err(Failure::Refused(match &entry.params[..] {
            [] => "this program takes no arguments after --; a fragment's inputs are given with --set".into(),
            params => format!("`{}` takes {} after --, but got {}", entry.name, names(entry, params), arguments.len()),
        }));
    }
    for (&param, word) in entry.params.iter().zip(arguments) {
        given.push(Datum::scalar(param, given_value(&entry[param], word).map_err(Failure::Refused)?));
    }
    for setting in settings {
        given.extend(given::setting(entry, setting).map_err(|why| refusal(setting, why))?);
    }
    Ok(given)
}

/// Of the inputs that are missing, it names those that `matters` picks.
pub(crate) fn note_gaps(run: &Run, given: &[Datum], matters: impl Fn(&Variable) -> bool) {
    let entry = run.entry();
    let mut unset = given::unset(run.program(), entry, given);
    unset.retain(|&var| matters(&entry[var]));
    match unset.len() {
        0 => {}
        1 => message(format_args!("note: the input {} is zero, since no --set gives it", names(entry, &unset))),
        _ => message(format_args!("note: the inputs {} are zero, since no --set gives them", names(entry, &unset))),
    }
    for Datum { var, .. } in given.iter().filter(|datum| given::is_idle(entry, datum.var)) {
        message(format_args!("note: {} is not an input, so setting it has no effect", entry[*var].name));
    }
}

fn names(entry: &Routine, vars: &[VarId]) -> String {
    vars.iter().map(|&var| entry[var].name.as_str()).collect::<Vec<_>>().join(", ")
}

fn refusal(setting: &str, why: BadSetting) -> Failure {
    Failure::Refused(match why {
        BadSetting::MainProgram => "--set is for a fragment's inputs; a main program READs from standard input".into(),
        BadSetting::NoSuchInput(message) => message,
        BadSetting::Malformed(problem) => format!("--set {}: {problem}", setting.escape_debug()),
    })
}
