//! What to ask of a path before writing to it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Outcome};

pub fn read_if_there(path: &Path) -> Outcome<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(Failure::file("read", path)),
    }
}

/// Whether both lead to one file or folder that exists.
pub fn is_same(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

/// The first of these paths, counting from 1, at which there is nothing.
pub fn first_free(path: impl Fn(u32) -> PathBuf) -> PathBuf {
    (1..).map(path).find(|path| !is_taken(path)).expect("numbers never run out")
}

/// Even by a link to nothing.
pub fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
