//! Which parts of a lab a hand-in may hold, going by its files' names. This is known even of work that has no mark.

use serde::{Deserialize, Serialize};

use crate::submission::RECEIPT;
use crate::tree::{self, Item};

#[rustfmt::skip]
const DOCUMENTS: [&str; 14] =
    ["txt", "md", "pdf", "doc", "docx", "odt", "rtf", "pages", "tex", "html", "jpg", "jpeg", "png", "heic"];

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Parts {
    pub paper: bool,
    pub code: bool,
}

impl Parts {
    pub(crate) fn of(items: &[Item]) -> Parts {
        let mut parts = Parts::default();
        for file in tree::files(items).iter().filter(|file| ![RECEIPT, "README.md"].contains(&file.name())) {
            let ending = file.ending();
            // An archive is left among the files only if it could not be opened.
            let is_closed = file.fault().is_some() || ending == "zip" || file.is_other_archive();
            let is_document = DOCUMENTS.contains(&ending.as_str());
            parts.paper |= is_closed || is_document;
            parts.code |= is_closed || !is_document;
        }
        parts
    }
}
