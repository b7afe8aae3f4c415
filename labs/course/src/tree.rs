//! Folders and zip archives as one tree, which is read only as far as it is wanted and an allowance lasts.
//!
//! Nothing is unpacked under a name that an archive chose, and no link is followed.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::Archive;
use crate::code::is_junk;

const DEEPEST: usize = 48;
/// Characters of a path that a message shows.
const LONGEST_SHOWN: usize = 160;
const LINK: &str = "it is a link, and links are not followed";

#[derive(Clone)]
pub(crate) struct Item {
    pub path: Vec<String>,
    /// Which of its student's attempts it belongs to. A later one has a higher number.
    pub attempt: usize,
    content: Content,
}

#[derive(Clone)]
enum Content {
    File(PathBuf),
    /// With the paths below it that are to be passed over.
    Folder(PathBuf, Arc<[PathBuf]>),
    Zipped(Arc<Archive>, usize),
    /// These entries, whose names share so many bytes.
    ZippedFolder(Arc<Archive>, Range<usize>, usize),
    Unreadable(String),
}

/// How much more may be opened.
pub(crate) struct Allowance {
    /// Bytes of memory, for lists of files.
    memory: usize,
    /// Bytes of disk, for archives that lie inside others.
    disk: u64,
    archives: usize,
}

impl Allowance {
    pub(crate) const STUDENT: Allowance = Allowance { memory: 8 << 20, disk: 128 << 20, archives: 16 };
    pub(crate) const CLASS: Allowance = Allowance { memory: 192 << 20, disk: 2 << 30, archives: 64 };

    fn spend(&mut self, bytes: usize) -> io::Result<()> {
        self.memory = self.memory.checked_sub(bytes).ok_or_else(|| io::Error::other("it holds too many files"))?;
        Ok(())
    }
}

/// A folder or a file on disk. `skipped` holds canonical paths.
pub(crate) fn root(path: &Path, skipped: &[PathBuf]) -> io::Result<Item> {
    let path = path.canonicalize()?;
    let content = if path.is_dir() { Content::Folder(path, skipped.into()) } else { Content::File(path) };
    Ok(Item { path: Vec::new(), attempt: 0, content })
}

/// Every file in these items or below them, with archives opened. What cannot be opened is one that cannot be read.
pub(crate) fn files(items: &[Item]) -> Vec<Item> {
    let (mut allowance, mut files) = (Allowance::STUDENT, Vec::new());
    // The nearest come first, so that a vast folder uses the allowance up only after the work has been found.
    let mut waiting: VecDeque<Item> = items.iter().cloned().collect();
    while let Some(item) = waiting.pop_front() {
        if !item.can_be_opened() {
            files.push(item);
            continue;
        }
        match item.open(&mut allowance) {
            Ok(inside) => waiting.extend(inside),
            Err(why) => files.push(Item { content: Content::Unreadable(why.to_string()), ..item }),
        }
    }
    files
}

impl Item {
    pub(crate) fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    /// In lower case, without its dot.
    pub(crate) fn ending(&self) -> String {
        self.name().rsplit_once('.').map_or(String::new(), |(_, ending)| ending.to_lowercase())
    }

    pub(crate) fn folder(&self) -> &[String] {
        &self.path[..self.path.len().saturating_sub(1)]
    }

    pub(crate) fn shown(&self) -> String {
        let path = self.path.join("/");
        match path.char_indices().nth(LONGEST_SHOWN) {
            Some((end, _)) => format!("{}…", &path[..end]),
            None => path,
        }
    }

    /// Whether it is an archive of a kind that do10 does not open.
    pub(crate) fn is_other_archive(&self) -> bool {
        ["tar", "gz", "tgz", "bz2", "xz", "zst", "7z", "rar"].contains(&self.ending().as_str())
    }

    pub(crate) fn is_folder(&self) -> bool {
        matches!(self.content, Content::Folder(..) | Content::ZippedFolder(..))
    }

    pub(crate) fn can_be_opened(&self) -> bool {
        self.is_folder() || self.ending() == "zip" && self.fault().is_none()
    }

    /// Why it cannot be read, if that is known without trying.
    pub(crate) fn fault(&self) -> Option<&str> {
        if let Content::Unreadable(why) = &self.content { Some(why) } else { None }
    }

    pub(crate) fn reader(&self) -> io::Result<Box<dyn Read + '_>> {
        match &self.content {
            Content::File(path) => Ok(Box::new(File::open(path)?)),
            Content::Zipped(archive, index) => archive.reader(*index),
            Content::Unreadable(why) => Err(io::Error::other(why.clone())),
            Content::Folder(..) | Content::ZippedFolder(..) => Err(io::ErrorKind::IsADirectory.into()),
        }
    }

    pub(crate) fn renamed(self, path: Vec<String>) -> Item {
        Item { path, ..self }
    }

    /// Its first bytes, up to `most`.
    pub(crate) fn start(&self, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader()?.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// What lies directly in a folder or an archive, in order of name.
    pub(crate) fn open(&self, allowance: &mut Allowance) -> io::Result<Vec<Item>> {
        if self.path.len() >= DEEPEST {
            return Err(io::Error::other("its folders go too deep"));
        }
        let mut inside = match &self.content {
            Content::Folder(path, skipped) => self.on_disk(path, skipped, allowance)?,
            Content::ZippedFolder(archive, entries, shared) => {
                self.zipped(archive, entries.clone(), *shared, allowance)?
            }
            _ => {
                let archive = Arc::new(Archive::new(self.as_file(allowance)?, |bytes| allowance.spend(bytes))?);
                self.zipped(&archive, 0..archive.entries.len(), 0, allowance)?
            }
        };
        inside.sort_by(|a, b| a.name().cmp(b.name()));
        Ok(inside)
    }

    fn on_disk(&self, folder: &Path, skipped: &Arc<[PathBuf]>, allowance: &mut Allowance) -> io::Result<Vec<Item>> {
        let mut inside = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (name, path) = (entry.file_name().display().to_string(), entry.path());
            let content = match entry.file_type()? {
                _ if is_junk(&name) || skipped.contains(&path) => continue,
                kind if kind.is_dir() => Content::Folder(path, skipped.clone()),
                kind if kind.is_file() => Content::File(path),
                kind if kind.is_symlink() => Content::Unreadable(LINK.into()),
                _ => Content::Unreadable("it is not an ordinary file".into()),
            };
            inside.push(self.child(&name, content, allowance)?);
        }
        Ok(inside)
    }

    fn zipped(
        &self,
        archive: &Arc<Archive>,
        entries: Range<usize>,
        shared: usize,
        allowance: &mut Allowance,
    ) -> io::Result<Vec<Item>> {
        let (mut inside, mut next) = (Vec::new(), entries.start);
        while next < entries.end {
            let (first, entry) = (next, &archive.entries[next]);
            next += 1;
            let (name, content) = match entry.name[shared..].split_once('/') {
                Some((name, _)) => {
                    let folder = &entry.name[..shared + name.len() + 1];
                    next += archive.entries[next..entries.end].partition_point(|other| other.name.starts_with(folder));
                    (name, Content::ZippedFolder(archive.clone(), first..next, folder.len()))
                }
                // The folder's own entry.
                None if entry.name.len() == shared => continue,
                None if entry.is_link => (&entry.name[shared..], Content::Unreadable(LINK.into())),
                None => (&entry.name[shared..], Content::Zipped(archive.clone(), first)),
            };
            inside.push(self.child(name, content, allowance)?);
        }
        Ok(inside)
    }

    fn child(&self, name: &str, content: Content, allowance: &mut Allowance) -> io::Result<Item> {
        let path = [&self.path[..], &[name.into()]].concat();
        allowance.spend(size_of::<Item>() + path.iter().map(|part| size_of::<String>() + part.len()).sum::<usize>())?;
        Ok(Item { path, attempt: self.attempt, content })
    }

    /// An archive inside another is copied out, to a file that has no name and goes when it is closed.
    fn as_file(&self, allowance: &mut Allowance) -> io::Result<File> {
        let too_many = || io::Error::other("there are too many archives");
        allowance.archives = allowance.archives.checked_sub(1).ok_or_else(too_many)?;
        if let Content::File(path) = &self.content {
            return File::open(path);
        }
        let mut file = tempfile::tempfile()?;
        allowance.disk -= io::copy(&mut self.reader()?.take(allowance.disk), &mut file)?;
        if allowance.disk == 0 { Err(io::Error::other("it is too large")) } else { Ok(file) }
    }
}
