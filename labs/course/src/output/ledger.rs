//! The hidden list of what do10 wrote in a folder, with checksums that show whether each file has been edited since.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Draft, Error, Result};

const FILE: &str = ".do10-files.json";
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ledger {
    version: u32,
    files: BTreeMap<String, u32>,
    /// The checksums of files that a run was about to replace when it was cut short.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    replaced: Vec<u32>,
}

impl Ledger {
    /// One that is lost or damaged knows nothing, so every file is taken for someone's own.
    pub(super) fn read(dir: &Path) -> Result<Ledger> {
        let path = dir.join(FILE);
        let ledger: Ledger = serde_json::from_slice(&fs::read(&path).unwrap_or_default()).unwrap_or_default();
        if ledger.version > VERSION {
            return Err(Error(format!("{} is from a newer do10; name another folder", path.display())));
        }
        Ok(ledger)
    }

    /// `replaced` holds the checksums of do10's own files that are still to be replaced.
    pub(super) fn write(&self, draft: &Draft, replaced: &[u32]) -> Result<()> {
        let ledger = Ledger { version: VERSION, files: self.files.clone(), replaced: replaced.into() };
        draft.write_now(FILE, format!("{:#}\n", json!(ledger)).as_bytes())
    }

    /// Those of the folder's own files. The list may have come from anywhere, so no path in it is followed.
    pub(crate) fn names(&self) -> Vec<String> {
        self.files.keys().filter(|name| !name.contains(['/', '\\', ':'])).cloned().collect()
    }

    pub(crate) fn knows(&self, name: &str, content: &[u8]) -> bool {
        let sum = checksum(content);
        self.files.get(name).is_some_and(|&known| known == sum || self.replaced.contains(&sum))
    }

    pub(super) fn record(&mut self, name: &str, content: &[u8]) {
        self.files.insert(name.into(), checksum(content));
    }

    pub(crate) fn forget(&mut self, name: &str) {
        self.files.remove(name);
    }
}

pub fn checksum(content: impl AsRef<[u8]>) -> u32 {
    crc32fast::hash(content.as_ref())
}
