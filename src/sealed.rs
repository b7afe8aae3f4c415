//! Replacing a file that its owner may have edited, such as a deck.
//!
//! What do10 writes ends in a comment with a checksum of the rest. A file without a true one is someone's work.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::disk::first_free;

/// How a format carries a comment at its end.
#[derive(Clone, Copy)]
pub enum Seal {
    /// A last line, between these marks.
    Line(&'static str, &'static str),
    ZipComment,
}

impl Seal {
    fn of(self, content: &[u8]) -> Vec<u8> {
        let stamp = format!("do10 {:08x}", crc32fast::hash(content));
        match self {
            Seal::Line(opening, closing) => format!("\n{opening}{stamp}{closing}\n").into(),
            Seal::ZipComment => [&(stamp.len() as u16).to_le_bytes(), stamp.as_bytes()].concat(),
        }
    }

    fn is_on(self, file: &[u8]) -> bool {
        let (content, seal) = file.split_at(file.len().saturating_sub(self.of(&[]).len()));
        seal == self.of(content)
    }
}

/// Writes the file whole or not at all. An edited one is first moved aside, to the name that this returns.
pub fn replace(path: &Path, mut content: Vec<u8>, seal: Seal) -> io::Result<Option<PathBuf>> {
    if let Seal::ZipComment = seal {
        // An archive ends in the length of its comment, which the seal gives again.
        content.truncate(content.len() - 2);
    }
    content.extend(seal.of(&content));

    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let earlier = fs::metadata(&path).ok();
    if earlier.as_ref().is_some_and(|file| file.permissions().readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let folder = path.parent().unwrap_or(&path);
    fs::metadata(folder)?;
    let scratch = tempfile::tempdir_in(folder).map_err(|error| error.kind())?;
    let draft = scratch.path().join("draft");
    fs::write(&draft, content)?;

    let mut kept = None;
    if let Some(earlier) = earlier {
        fs::set_permissions(&draft, earlier.permissions())?;
        let old = fs::read(&path)?;
        if !old.is_empty() && !seal.is_on(&old) {
            let ending = path.extension().unwrap_or_default().to_string_lossy();
            let name = first_free(|n| path.with_extension(format!("edited-{n}.{ending}")));
            fs::rename(&path, &name)?;
            kept = name.file_name().map(PathBuf::from);
        }
    }
    fs::rename(draft, path).map(|()| kept)
}
