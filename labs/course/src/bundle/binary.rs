//! The do10 that a bundle carries.
//!
//! A service's C library may be older than the one that do10 was linked against. So a do10 that is not static travels
//! with its own loader and libraries, and needs nothing of the service but its kernel and a shell.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use elf::ElfBytes;
use elf::abi::{EM_X86_64, PT_INTERP};
use elf::endian::LittleEndian;

use crate::files::failed;
use crate::{Error, Result};

/// What the service's script runs: the program itself, or a script that starts it.
pub(crate) const COMMAND: &str = "do10";
const ADVICE: &str = "name one with --binary, such as that of the release for Linux";

/// The files of this do10, or of the one that is named.
pub(crate) fn files(named: Option<&Path>) -> Result<Vec<(String, Vec<u8>)>> {
    let path = match named {
        Some(path) => path.canonicalize().map_err(failed("read", path))?,
        None => std::env::current_exe().map_err(|error| Error(error.to_string()))?,
    };
    let which = named.map_or("this do10".into(), |path| path.display().to_string());
    let unfit = |why: &str| Error(format!("a bundle needs a do10 for x86-64 Linux, and {which} {why}; {ADVICE}"));

    let program = read(&path)?;
    let elf = ElfBytes::<LittleEndian>::minimal_parse(&program).ok().filter(|elf| elf.ehdr.e_machine == EM_X86_64);
    let elf = elf.ok_or_else(|| unfit("is not for that system"))?;
    if named.is_some() && !program.windows(super::MANIFEST.len()).any(|bytes| bytes == super::MANIFEST.as_bytes()) {
        return Err(unfit("is some other program"));
    }
    let Some(loader) = loader(&elf) else {
        return Ok(vec![(COMMAND.into(), program)]);
    };
    let libraries = libraries(&loader, &path).ok_or_else(|| unfit("needs libraries that this machine lacks"))?;

    let mut files = vec![(COMMAND.into(), include_bytes!("do10.sh").into()), ("lib/loader".into(), read(&loader)?)];
    for (name, path) in libraries {
        files.push((format!("lib/{name}"), read(&path)?));
    }
    files.push(("lib/do10".into(), program));
    Ok(files)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(failed("read", path))
}

/// A static program names none.
fn loader(elf: &ElfBytes<LittleEndian>) -> Option<PathBuf> {
    let segment = elf.segments()?.iter().find(|segment| segment.p_type == PT_INTERP)?;
    Some(String::from_utf8_lossy(elf.segment_data(&segment).ok()?).trim_end_matches('\0').into())
}

/// The name that each library is asked for by, and where it is. The loader lists them as `name => path (address)`.
fn libraries(loader: &Path, program: &Path) -> Option<Vec<(String, PathBuf)>> {
    let listing = Command::new(loader).arg("--list").arg(program).env_remove("LD_PRELOAD").output().ok()?;
    if !listing.status.success() {
        return None;
    }
    let mut libraries = Vec::new();
    for line in String::from_utf8_lossy(&listing.stdout).lines() {
        // The kernel's own library has no file, and only the loader is asked for by its path.
        if let Some((name, place)) = line.trim().split_once(" => ").filter(|(name, _)| !name.contains('/')) {
            libraries.push((name.to_owned(), place.rsplit_once(" (")?.0.into()));
        }
    }
    Some(libraries)
}
