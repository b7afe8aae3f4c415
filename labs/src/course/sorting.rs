//! Sorts what was handed in by student.

use itertools::Itertools;

use super::Student;
use super::names::{Directory, Named, gradescope_submitters};
use super::submission::Share;
use super::tree::Item;
use crate::lab::SHEET;

const GRADESCOPE_INDEX: &str = "submission_metadata.yml";
const LARGEST_INDEX: u64 = 256 << 20;
/// How many folders and archives may lie round the students' own.
const MOST_WRAPPERS: usize = 4;

/// Everything that was handed in.
pub struct Sorted {
    /// For each student of the roster.
    pub shares: Vec<Share>,
    /// What is nobody's, and why.
    pub unmatched: Vec<String>,
}

impl Sorted {
    pub fn new(items: Vec<Item>, students: &[Student]) -> Sorted {
        let mut sorted = Sorted { shares: vec![Share::default(); students.len()], unmatched: Vec::new() };
        sorted.sort(items, 0, &Directory::new(students), students);
        sorted
    }

    /// The outermost names that fit anyone decide. All that lies beneath them was named by a student.
    fn sort(&mut self, items: Vec<Item>, depth: usize, directory: &Directory, students: &[Student]) {
        let (index, items): (Vec<Item>, Vec<Item>) =
            items.into_iter().partition(|item| item.path[depth..] == [GRADESCOPE_INDEX]);
        let index = index.first().and_then(|item| item.read(LARGEST_INDEX).ok()).unwrap_or_default();
        let submitters = gradescope_submitters(&String::from_utf8_lossy(&index));

        let entries = items.chunk_by(|a, b| a.path[depth] == b.path[depth]).map(|items| {
            let name = &items[0].path[depth];
            let named = match submitters.get(name) {
                Some(ids) => Named {
                    students: ids.iter().flat_map(|id| directory.with_id(id)).unique().collect(),
                    original: Some(String::new()),
                },
                None => directory.read(name),
            };
            (items, named)
        });
        let entries = entries.collect_vec();
        let is_wrapping = depth < MOST_WRAPPERS && entries.iter().all(|(_, named)| *named == Named::default());

        for (items, Named { students: owners, original }) in entries {
            let (first, shown) = (&items[0], items[0].path[..=depth].join("/"));
            let (is_file, is_team) = (first.path.len() == depth + 1, submitters.contains_key(&first.path[depth]));
            let holds_a_lab = items.iter().any(|item| item.path[depth + 1..] == [SHEET]);
            match owners[..] {
                [] if is_wrapping && !is_file && !holds_a_lab => {
                    self.sort(items.to_vec(), depth + 1, directory, students)
                }
                [] if is_wrapping && is_file && first.is_zip() => match first.unzip() {
                    Ok(inside) => self.sort(inside, depth + 1, directory, students),
                    Err(error) => self.unmatched.push(format!("{shown} cannot be opened: {error}")),
                },
                [] => self.unmatched.push(format!("{shown} fits no one on the roster")),
                [_, _, ..] if !is_team => {
                    let ids = owners.iter().map(|&owner| &students[owner].id).join(" or ");
                    let why = format!("{shown} may be from {ids}; rename it to the right id");
                    owners.iter().for_each(|&owner| self.shares[owner].disputed = Some(why.clone()));
                    self.unmatched.push(why);
                }
                _ => {
                    let items = items.iter().map(|item| as_uploaded(item, depth, original.as_deref())).collect_vec();
                    owners.iter().for_each(|&owner| self.shares[owner].items.extend(items.iter().cloned()));
                }
            }
        }
    }
}

/// Gives a lone file the name that its student did. A text file that is named after its student is their sheet.
fn as_uploaded(item: &Item, depth: usize, original: Option<&str>) -> Item {
    let mut item = item.clone();
    match original {
        _ if item.path.len() > depth + 1 || item.is_empty_folder() => {}
        Some("") => {}
        Some(original) => item.path[depth] = original.into(),
        None if item.name().to_lowercase().ends_with(".txt") => item.path.push(SHEET.into()),
        None => {}
    }
    item
}
