//! The roster, by every way of naming a student.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Student;
use crate::table::squashed;

/// It gives students by their places in the roster.
pub(crate) struct Directory {
    ids: Index,
    aliases: Index,
    names: Index,
}

type Index = FxHashMap<String, Vec<usize>>;

impl Directory {
    pub(crate) fn new(students: &[Student]) -> Directory {
        Directory {
            ids: index(students, |student| vec![student.id.clone(), student.folder()]),
            aliases: index(students, aliases),
            names: index(students, names),
        }
    }

    /// The students who have this id or, failing that, this alias. So one's alias never takes another's id.
    pub(crate) fn with_id(&self, id: &str) -> Vec<usize> {
        let id = id.trim().to_lowercase();
        self.ids.get(&id).or(self.aliases.get(&id)).cloned().unwrap_or_default()
    }

    pub(crate) fn with_name(&self, name: &str) -> Vec<usize> {
        self.names.get(&squashed(name)).cloned().unwrap_or_default()
    }
}

fn index(students: &[Student], keys: fn(&Student) -> Vec<String>) -> Index {
    let mut index = Index::default();
    for (place, student) in students.iter().enumerate() {
        for key in keys(student).iter().filter(|key| !key.is_empty()).map(|key| key.to_lowercase()).unique() {
            index.entry(key).or_default().push(place);
        }
    }
    index
}

/// Each also without the `#` that Brightspace puts before it, and without an address's domain.
fn aliases(student: &Student) -> Vec<String> {
    let mut aliases = Vec::new();
    for alias in student.aliases.iter().chain([&student.id]) {
        let bare = alias.trim_start_matches('#');
        aliases.extend([alias, bare, bare.split('@').next().unwrap_or(bare)].map(String::from));
    }
    aliases
}

/// A name may be written with any of its words first.
fn names(student: &Student) -> Vec<String> {
    let words = student.name.split([' ', ',']).map(squashed).collect_vec();
    (0..words.len()).map(|first| words[first..].concat() + &words[..first].concat()).collect()
}
