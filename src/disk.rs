//! Files, as the commands read and write them.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use do10_course::output::{self, Seal};

use crate::console::message;
use crate::failure::{Failure, Outcome};

pub(crate) fn read_if_there(path: &Path) -> Outcome<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(Failure::file("read", path)),
    }
}

/// Whether both lead to one file or folder that exists.
pub(crate) fn is_same(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

/// Writes a command's output, and tells if someone's file was in the way.
pub(crate) fn write_file(path: &Path, content: &[u8], seal: Option<Seal>) -> Outcome {
    if let Some(kept) = output::write_file(path, content, seal)? {
        message(format_args!("note: {kept}"));
    }
    Ok(())
}

/// Likewise for a set of files. Those of an earlier run that are `outdated` go.
pub(crate) fn write_folder(
    dir: &Path,
    files: &[(String, impl AsRef<[u8]>)],
    outdated: impl Fn(&str) -> bool,
) -> Outcome {
    for kept in output::write_folder(dir, files, outdated)? {
        message(format_args!("note: {kept}"));
    }
    Ok(())
}

impl From<output::Error> for Failure {
    fn from(error: output::Error) -> Failure {
        Failure::refused(error)
    }
}
