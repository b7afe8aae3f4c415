//! Folders and zip archives as one flat list of files, which are read only when they are wanted.
//!
//! Nothing is unpacked under a name that an archive chose, and no link is followed.

use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

use crate::code;

/// Of an archive that lies inside another, and so is held in memory.
const LARGEST_INNER_ZIP: u64 = 64 << 20;
const DEEPEST: usize = 32;

#[derive(Clone)]
pub struct Item {
    pub path: Vec<String>,
    content: Content,
}

trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

#[derive(Clone)]
enum Content {
    OnDisk(PathBuf),
    Zipped(Arc<Mutex<ZipArchive<Box<dyn Seekable>>>>, usize),
    Unreadable(String),
    /// An empty folder, which still shows that someone handed something in.
    Nothing,
}

const LINK: &str = "it is a link, and links are not followed";

/// The files of a folder or an archive, in order of their paths. `skipped` holds canonical paths.
pub fn list(root: &Path, skipped: &[PathBuf]) -> io::Result<Vec<Item>> {
    let root = root.canonicalize()?;
    if root.is_file() {
        return Item { path: Vec::new(), content: Content::OnDisk(root) }.unzip();
    }
    fs::read_dir(&root)?;
    let below = |path: &Path, depth| path.iter().tail(depth).map(|name| name.display().to_string()).collect_vec();
    let is_wanted = |entry: &DirEntry| {
        !is_junk(&below(entry.path(), entry.depth())) && skipped.iter().all(|path| path != entry.path())
    };
    let item = |found: walkdir::Result<DirEntry>| {
        let entry = match found {
            Ok(entry) => entry,
            Err(error) => {
                let content = Content::Unreadable(error.io_error()?.to_string());
                return Some(Item { path: below(error.path()?, error.depth()), content });
            }
        };
        let content = match entry.file_type() {
            kind if kind.is_dir() => fs::read_dir(entry.path()).ok()?.next().is_none().then_some(Content::Nothing)?,
            kind if kind.is_file() => Content::OnDisk(entry.path().into()),
            kind if kind.is_symlink() => Content::Unreadable(LINK.into()),
            _ => Content::Unreadable("it is not an ordinary file".into()),
        };
        Some(Item { path: below(entry.path(), entry.depth()), content })
    };
    let items = WalkDir::new(&root).min_depth(1).into_iter().filter_entry(is_wanted).filter_map(item);
    Ok(items.sorted_by(|a, b| a.path.cmp(&b.path)).collect())
}

pub fn is_zip(name: &str) -> bool {
    name.to_lowercase().ends_with(".zip")
}

fn is_junk(path: &[String]) -> bool {
    path.len() > DEEPEST || path.iter().any(|name| code::is_junk(name))
}

impl Item {
    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub fn folder(&self) -> &[String] {
        &self.path[..self.path.len().saturating_sub(1)]
    }

    pub fn shown(&self) -> String {
        self.path.join("/")
    }

    pub fn is_zip(&self) -> bool {
        is_zip(self.name()) && !self.is_empty_folder()
    }

    pub fn is_empty_folder(&self) -> bool {
        matches!(self.content, Content::Nothing)
    }

    /// Why it cannot be read, if that is known without trying.
    pub fn fault(&self) -> Option<&str> {
        if let Content::Unreadable(why) = &self.content { Some(why) } else { None }
    }

    /// All its bytes, unless there are more than `most`. An archive's word for its sizes is not taken.
    pub fn read(&self, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match &self.content {
            Content::OnDisk(path) => File::open(path)?.take(most + 1).read_to_end(&mut bytes)?,
            Content::Zipped(archive, index) => {
                let mut archive = archive.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
                archive.by_index(*index)?.take(most + 1).read_to_end(&mut bytes)?
            }
            Content::Unreadable(why) => return Err(io::Error::other(why.clone())),
            Content::Nothing => 0,
        };
        if bytes.len() as u64 > most {
            Err(io::Error::other(format!("it is larger than {} MB", most >> 20)))
        } else {
            Ok(bytes)
        }
    }

    /// The files of this archive, as if it were a folder.
    pub fn unzip(&self) -> io::Result<Vec<Item>> {
        let reader: Box<dyn Seekable> = match &self.content {
            Content::OnDisk(path) => Box::new(BufReader::new(File::open(path)?)),
            _ => Box::new(Cursor::new(self.read(LARGEST_INNER_ZIP)?)),
        };
        let archive = ZipArchive::new(reader)?;
        let (metadata, archive) = (archive.metadata(), Arc::new(Mutex::new(archive)));
        let mut items = Vec::new();
        for index in 0..metadata.len() {
            let entry = metadata.entry(index)?;
            let inner: Vec<String> =
                entry.name()?.split(['/', '\\']).filter(|name| !["", "."].contains(name)).map(String::from).collect();
            let content = if entry.is_symlink() {
                Content::Unreadable(LINK.into())
            } else {
                Content::Zipped(archive.clone(), index)
            };
            if !entry.is_dir() && !inner.is_empty() && !is_junk(&inner) {
                items.push(Item { path: [&self.path[..], &inner].concat(), content });
            }
        }
        items.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(items)
    }
}
