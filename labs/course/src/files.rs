//! Reading a course's files, and making archives.

use std::fmt::Display;
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use do10_labs::lab::versioned;
use do10_lang::Source;
use serde::de::DeserializeOwned;
use zip::write::SimpleFileOptions;

use super::{Error, Result};
use crate::output;

/// For `map_err`: "cannot read roster.csv: …".
pub(crate) fn failed<E: Display>(verb: &str, path: &Path) -> impl FnOnce(E) -> Error {
    move |error| Error(format!("cannot {verb} {}: {error}", path.display()))
}

pub(crate) fn read_source(path: &Path) -> Result<Source> {
    let bytes = fs::read(path).map_err(failed("read", path))?;
    Source::decode(path.display().to_string(), &bytes).map_err(|error| failed("read", path)(error.message))
}

/// Reads a document whose `version` is no later than `newest`.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<T> {
    versioned::read(&fs::read(path).map_err(failed("read", path))?, newest).map_err(failed("use", path))
}

impl From<output::Error> for Error {
    fn from(error: output::Error) -> Error {
        Error(error.to_string())
    }
}

/// An archive in which programs and scripts can be run.
pub(crate) fn zipped(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let write = || -> zip::result::ZipResult<_> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in files {
            let mode = if bytes.starts_with(b"#!") || bytes.starts_with(b"\x7fELF") { 0o755 } else { 0o644 };
            // A program is large, and the usual level takes many times as long over it.
            let options = SimpleFileOptions::DEFAULT.compression_level(bytes.starts_with(b"\x7fELF").then_some(1));
            zip.start_file(name, options.system(zip::System::Unix).unix_permissions(mode))?;
            zip.write_all(bytes)?;
        }
        zip.finish()
    };
    write().expect("writing to memory cannot fail").into_inner()
}
