//! Files that are written in a hidden folder, and take their places only when all of them are whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Result, failed};

const PREFIX: &str = ".do10-draft-";

/// Dropping it throws away whatever is not yet in place.
pub(crate) struct Draft {
    dir: PathBuf,
    scratch: TempDir,
    /// Each file as it was written, and where it is to go.
    files: Vec<(PathBuf, PathBuf)>,
    /// While this is open, another do10 waits to write in the folder.
    _lock: Option<File>,
}

impl Draft {
    pub(crate) fn new(dir: &Path) -> Result<Draft> {
        // The folder of a bare name is empty.
        let here = dir.join(".");
        // Not every system can lock a folder. Where this one can, any other draft was left by a run that was cut short.
        let lock = File::open(&here).ok().filter(|folder| folder.lock().is_ok());
        if lock.is_some() {
            for entry in fs::read_dir(&here).into_iter().flatten().flatten() {
                if entry.file_name().to_string_lossy().starts_with(PREFIX) {
                    let _ = fs::remove_dir_all(entry.path());
                }
            }
        }
        let scratch = TempDir::with_prefix_in(PREFIX, &here).map_err(|error| io::Error::from(error.kind()));
        let shown = if dir == Path::new("") { &here } else { dir };
        Ok(Draft {
            dir: dir.into(),
            scratch: scratch.map_err(failed("write in", shown))?,
            files: Vec::new(),
            _lock: lock,
        })
    }

    pub(crate) fn dir(&self) -> &Path {
        &self.dir
    }

    /// `name` may have folders in it, with `/` between them.
    pub(crate) fn add(&mut self, name: &str, content: &[u8]) -> Result<()> {
        let (draft, path) = (self.scratch.path().join(self.files.len().to_string()), self.dir.join(name));
        write_like(&draft, content, &path).map_err(failed("write", &path))?;
        self.files.push((draft, path));
        Ok(())
    }

    /// Puts the files in their places, in the order in which they were added, over whatever is there.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.put_in_place()
    }

    pub(super) fn put_in_place(&mut self) -> Result<()> {
        for (draft, path) in self.files.drain(..) {
            let folder = path.parent().unwrap_or(&self.dir);
            fs::create_dir_all(folder).and_then(|()| fs::rename(draft, &path)).map_err(failed("write", &path))?;
        }
        Ok(())
    }

    /// Writes one file at once, ahead of the others.
    pub(super) fn write_now(&self, name: &str, content: &[u8]) -> Result<()> {
        let (draft, path) = (self.scratch.path().join("now"), self.dir.join(name));
        write_like(&draft, content, &path).and_then(|()| fs::rename(&draft, &path)).map_err(failed("write", &path))
    }
}

/// Writes a draft with the permissions of the file that it is to replace, if that may be replaced.
fn write_like(draft: &Path, content: &[u8], replaced: &Path) -> io::Result<()> {
    match fs::metadata(replaced) {
        Ok(old) if old.is_dir() => Err(ErrorKind::IsADirectory.into()),
        Ok(old) if old.permissions().readonly() => Err(ErrorKind::PermissionDenied.into()),
        Ok(old) => fs::write(draft, content).and_then(|()| fs::set_permissions(draft, old.permissions())),
        Err(_) => fs::write(draft, content),
    }
}
