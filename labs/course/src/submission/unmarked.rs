//! The files that nothing accounts for. A part that seems unanswered may be answered in one of them.

use do10_labs::lab::Problem;
use itertools::Itertools;

use super::handout::Handout;
use super::{RECEIPT, Submission, code, listed, sheet};
use crate::tree::Item;

/// What a learning system adds, and what says how to build a program. Hidden files never come this far.
const LITTER: [&str; 6] = [RECEIPT, "metadata.yml", "Makefile", "CMakeLists.txt", "Cargo.toml", "Cargo.lock"];
const BUILT: [&str; 8] = ["pyc", "o", "obj", "class", "exe", "pdb", "rlib", "rmeta"];
/// How an executable starts, on Linux and on macOS.
const EXECUTABLES: [&[u8]; 2] = [b"\x7fELF", b"\xcf\xfa\xed\xfe"];

/// What marking has looked at.
#[derive(Default)]
pub(crate) struct Seen {
    /// The sheet that counts, and those that answer no question besides.
    pub sheets: Vec<String>,
    /// The attempt that they are of. It replaces the sheets of earlier ones.
    pub attempt: usize,
    pub has_code: bool,
}

impl Submission {
    /// The files that were not marked, and are neither the handout's own nor litter.
    pub(crate) fn unmarked(&self, problems: &[&Problem], seen: &Seen) -> Option<String> {
        let ids = sheet::ids(problems.first()?);
        let is_marked = |file: &Item| match sheet::read_sheet(file, &ids) {
            Ok(text) => file.attempt < seen.attempt || seen.sheets.contains(&text),
            // A notebook is never run, and may hold anything.
            Err(_) => seen.has_code && code::is_code(file) && file.ending() != "ipynb",
        };
        // Making the handout again takes time, and a lone sheet needs none.
        let mut handout = None;
        let others = self.files.iter().filter(|file| !is_litter(file) && !is_marked(file));
        let others = others.filter(|file| !handout.get_or_insert_with(|| Handout::of(problems)).has(file));
        listed(others.unique_by(|file| &file.path))
    }
}

fn is_litter(file: &Item) -> bool {
    LITTER.iter().any(|name| name.eq_ignore_ascii_case(file.name()))
        || BUILT.contains(&file.ending().as_str())
        || file.start(4).is_ok_and(|start| EXECUTABLES.contains(&&start[..]))
}
