//! A student's code as files.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use do10_labs::lab::tasks::{COMMANDS, SAMPLE, Starter, Task};
use do10_lang::Source;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

/// Where `do10 lab check` saves a program that the code gets wrong.
pub(crate) const FAILING: &str = "failing.jsonl";
const MOST_FILES: usize = 500;
/// What tools leave beside the source.
const BY_PRODUCTS: [&str; 7] =
    ["__MACOSX", "Thumbs.db", "desktop.ini", "__pycache__", "node_modules", "target", "venv"];

/// The contents of a `code` folder, by relative paths with `/` between their parts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Files(BTreeMap<String, Vec<u8>>);

impl Files {
    pub(crate) const MOST_BYTES: u64 = 5 << 20;
    /// A folder with one of these holds a student's code.
    pub(crate) const ENTRY_POINTS: [&str; 5] =
        [Starter::PYTHON.file, Starter::RUST.file, Starter::JAVA.file, Starter::CPP.file, COMMANDS];

    /// Reads a folder. A link is left out, so it cannot bring in what lies elsewhere.
    pub fn read(folder: &Path) -> io::Result<Files> {
        let mut files = Files::default();
        let walk = WalkDir::new(folder).min_depth(1).into_iter();
        for entry in walk.filter_entry(|entry| !is_junk(&entry.file_name().to_string_lossy())) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let name = entry.path().iter().tail(entry.depth()).map(|part| part.display()).join("/");
                files.add(&name, fs::File::open(entry.path())?)?;
            }
        }
        Ok(files)
    }

    /// Adds a file, unless it is hidden, is a by-product, or would lie outside the folder.
    pub(crate) fn add(&mut self, name: &str, content: impl Read) -> io::Result<()> {
        if name.split('/').any(|part| part.is_empty() || is_junk(part)) || name.contains(['\\', ':', '\0']) {
            return Ok(());
        }
        let room = Files::MOST_BYTES - self.0.values().map(|bytes| bytes.len() as u64).sum::<u64>();
        let mut bytes = Vec::new();
        content.take(room + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > room || self.0.len() == MOST_FILES {
            let megabytes = Files::MOST_BYTES >> 20;
            return Err(io::Error::other(format!("the code is more than {megabytes} MB or {MOST_FILES} files")));
        }
        self.0.insert(name.into(), bytes);
        Ok(())
    }

    /// Whether the starter's file is there as it was handed out, but for its layout.
    pub(super) fn is_untouched(&self, starter: &Starter, task: Task) -> bool {
        self.text(starter.file).is_some_and(|text| text.split_whitespace().eq((starter.text)(task).split_whitespace()))
    }

    /// So that a build of `*.cpp` does not meet the starter's `main`.
    pub(super) fn without_untouched(&self, task: Task) -> Files {
        let mut files = self.clone();
        for starter in Starter::ALL.into_iter().filter(|starter| self.is_untouched(starter, task)) {
            files.0.remove(starter.file);
        }
        files
    }

    pub(super) fn text(&self, name: &str) -> Option<String> {
        Some(Source::decode(name, self.0.get(name)?).map(|source| source.text).unwrap_or_default())
    }

    pub(super) fn write(&self, folder: &Path) -> io::Result<()> {
        let plumbing = Starter::ALL.into_iter().map(|Starter { plumbing: (name, text), .. }| (*name, text.as_bytes()));
        for (name, bytes) in plumbing.chain(self.0.iter().map(|(name, bytes)| (name.as_str(), &bytes[..]))) {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, bytes)?;
        }
        Ok(())
    }
}

/// Whether a file or folder of this name is hidden, a by-product, or a program that do10 gave to try the code on.
pub(crate) fn is_junk(name: &str) -> bool {
    // A learning system may add to the name, and so does moving an edited one aside.
    let is_like = |own: &str| own.split_once('.').is_some_and(|(stem, end)| name.contains(stem) && name.ends_with(end));
    name.starts_with('.') || BY_PRODUCTS.contains(&name) || is_like(SAMPLE) || is_like(FAILING)
}
