//! How a command fails, and the exit status that says so.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::ExitCode;

use do10_lang::{Diagnostic, Source};

use crate::console::{diagnose, message};

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub(crate) enum Failure {
    /// The command worked, and has said that the answer is no: status 1.
    Negative,
    /// The program that was run has stopped with this status.
    Stopped(u8),
    /// Bad input or usage: status 2.
    Refused(String),
    /// Bad input that has been reported already.
    Reported,
    /// Standard output could not be written.
    Output(io::Error),
}

impl Failure {
    pub(crate) fn refused(message: impl Display) -> Failure {
        Failure::Refused(message.to_string())
    }

    /// For `map_err`: "cannot read a.f90: …".
    pub(crate) fn file(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Failure {
        move |error| Failure::Refused(format!("cannot {verb} {}: {error}", path.display()))
    }

    /// Reports errors in a program.
    pub(crate) fn reported(source: &Source, errors: &[Diagnostic]) -> Failure {
        diagnose(source, errors);
        Failure::Reported
    }

    /// Refuses a name that is not among those known, and offers the nearest or a list.
    pub(crate) fn unknown(kind: &str, name: &str, known: &[&str]) -> Failure {
        Failure::Refused(do10_lang::no_such(kind, name, known))
    }

    pub(crate) fn report(self) -> ExitCode {
        match self {
            // The reader, such as `head`, has had all that it wants.
            Failure::Output(error) if error.kind() == ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
            Failure::Negative => return ExitCode::FAILURE,
            Failure::Stopped(status) => return ExitCode::from(status),
            Failure::Output(error) => message(format_args!("error: cannot write the output: {error}")),
            Failure::Refused(text) => message(format_args!("error: {text}")),
            Failure::Reported => {}
        }
        ExitCode::from(2)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Output(error)
    }
}
