//! How every command writes its files.
//!
//! Nobody's work is lost. do10 knows its own output by a checksum, which is in the file itself (`seal`) or in a list
//! beside it (`ledger`). It replaces that, and moves anything else aside.
//!
//! Nothing is left half written. Files are made elsewhere first (`draft`), so after a full disk or an interruption a
//! command can be run again.

mod draft;
mod ledger;
mod seal;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub(crate) use draft::Draft;
use ledger::Ledger;
pub use ledger::checksum;
pub use seal::Seal;

/// Why a file was not written, as a sentence.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub type Result<T> = std::result::Result<T, Error>;

/// A file that was someone's work, and what became of it.
#[derive(Debug, thiserror::Error)]
pub enum Kept {
    #[error("{} may hold your own work; it is now {}", .0.display(), .1.display())]
    Aside(PathBuf, PathBuf),
    #[error("{} has changed since do10 wrote it, so it stays, though it is no part of this run", .0.display())]
    InPlace(PathBuf),
}

/// Writes one file. `seal` is how its format carries a comment, if it can.
pub fn write_file(path: &Path, content: &[u8], seal: Option<Seal>) -> Result<Option<Kept>> {
    // A pipe or a terminal holds nothing to lose, and cannot be replaced.
    if path.metadata().is_ok_and(|there| !there.is_file() && !there.is_dir()) {
        return fs::write(path, content).map(|()| None).map_err(failed("write", path));
    }
    let (dir, name) = folder_and_name(path)?;
    let Some(seal) = seal else { return Ok(replace(Draft::new(&dir)?, &[(name, content)], |_| false)?.pop()) };

    let mut draft = Draft::new(&dir)?;
    draft.add(&name, &seal.put_on(content))?;
    let kept = make_room(&dir.join(name), |old| old == content || seal.is_on(old))?;
    draft.finish()?;
    Ok(kept)
}

/// Writes a set of files, and removes what an earlier run wrote that is now `outdated`, so that the two never mix.
pub fn write_folder(
    dir: &Path,
    files: &[(String, impl AsRef<[u8]>)],
    outdated: impl Fn(&str) -> bool,
) -> Result<Vec<Kept>> {
    make_folder(dir)?;
    replace(Draft::new(dir)?, files, outdated)
}

/// Writes files for someone to work on. These are never replaced: if a different one is there, nothing is written.
pub fn write_starters(dir: &Path, files: &[(String, impl AsRef<[u8]>)]) -> Result<()> {
    make_folder(dir)?;
    let mut draft = Draft::new(dir)?;
    for (name, content) in files {
        let path = dir.join(name);
        if fs::read(&path).is_ok_and(|there| there == content.as_ref()) {
            continue;
        } else if is_taken(&path) && !is_start_of(&path, content.as_ref()) {
            return Err(Error(format!("{} is already there; move it, or name another folder", path.display())));
        }
        draft.add(name, content.as_ref())?;
    }
    draft.finish()
}

/// Writes a file whole or not at all, over whatever is there.
pub fn write_over(path: &Path, content: &[u8]) -> Result<()> {
    let (dir, name) = folder_and_name(path)?;
    let mut draft = Draft::new(&dir)?;
    draft.add(&name, content)?;
    draft.finish()
}

pub fn make_folder(dir: &Path) -> Result<()> {
    fs::create_dir_all(dir).map_err(failed("make the folder", dir))
}

/// Whether the file holds this content, or as much of it as a full disk had room for.
pub fn is_start_of(path: &Path, content: &[u8]) -> bool {
    fs::read(path).is_ok_and(|there| content.starts_with(&there))
}

/// The first of these paths, counting from 1, at which there is nothing.
pub fn first_free(path: impl Fn(u32) -> PathBuf) -> PathBuf {
    (1..).map(path).find(|path| !is_taken(path)).expect("numbers never run out")
}

/// Even by a link to nothing.
pub(crate) fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Writes files that the ledger is to know.
fn replace(
    mut draft: Draft,
    files: &[(String, impl AsRef<[u8]>)],
    outdated: impl Fn(&str) -> bool,
) -> Result<Vec<Kept>> {
    let dir = draft.dir().to_owned();
    let mut ledger = Ledger::read(&dir)?;
    for (name, content) in files {
        draft.add(name, content.as_ref())?;
    }

    let mut kept = Vec::new();
    for name in ledger.names() {
        let path = dir.join(&name);
        if !outdated(&name) || files.iter().any(|(wanted, _)| *wanted == name) {
            continue;
        }
        match fs::read(&path) {
            Ok(old) if ledger.knows(&name, &old) => fs::remove_file(&path).map_err(failed("remove", &path))?,
            Ok(_) => kept.push(Kept::InPlace(path)),
            Err(_) => {}
        }
        ledger.forget(&name);
    }

    // Until every file is in place, the ledger knows each by its old content and by its new.
    let mut old_files = Vec::new();
    for (name, content) in files {
        old_files.extend(fs::read(dir.join(name)).ok().filter(|old| ledger.knows(name, old)).map(checksum));
        ledger.record(name, content.as_ref());
    }
    ledger.write(&draft, &old_files)?;
    for (name, _) in files {
        let is_ours = |old: &[u8]| ledger.knows(name, old) || old_files.contains(&checksum(old));
        kept.extend(make_room(&dir.join(name), is_ours)?);
    }
    draft.put_in_place()?;
    ledger.write(&draft, &[])?;
    Ok(kept)
}

/// Moves someone's file aside, to a name such as `paper.edited-1.tex`.
fn make_room(path: &Path, is_ours: impl Fn(&[u8]) -> bool) -> Result<Option<Kept>> {
    if !is_taken(path) || path.is_file() && fs::read(path).is_ok_and(|old| old.is_empty() || is_ours(&old)) {
        return Ok(None);
    }
    let ending = path.extension().map(|ending| format!(".{}", ending.display())).unwrap_or_default();
    let aside = first_free(|n| path.with_extension(format!("edited-{n}{ending}")));
    fs::rename(path, &aside).map_err(failed("move", path))?;
    Ok(Some(Kept::Aside(path.into(), aside.file_name().unwrap_or_default().into())))
}

/// Where a file really is, if its name is a link.
fn folder_and_name(path: &Path) -> Result<(PathBuf, String)> {
    let real = if path.is_symlink() { path.canonicalize().unwrap_or_else(|_| path.into()) } else { path.into() };
    let (Some(dir), Some(name)) = (real.parent(), real.file_name().and_then(|name| name.to_str())) else {
        return Err(failed("write", path)(ErrorKind::InvalidFilename.into()));
    };
    fs::metadata(dir.join(".")).map_err(failed("write", path))?;
    Ok((dir.into(), name.into()))
}

/// For `map_err`: "cannot write deck.pdf: …".
fn failed(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error(format!("cannot {verb} {}: {error}", path.display()))
}
