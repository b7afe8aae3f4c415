//! Whose a file or folder is, from the name that a learning system or the instructor gave it.
//!
//! Where a name ends in the student's own file name, that part is never used: the student chose it.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Student;
use super::roster::squashed;

/// An id shorter than this is not looked for inside a longer name, where `lab-1` would pass for student 1.
const SHORTEST_INSIDE: usize = 3;

/// What a name says.
#[derive(Debug, Default, PartialEq)]
pub struct Named {
    /// The students that it fits, by their places in the roster.
    pub students: Vec<usize>,
    /// If a learning system made the name, what the student called the file. It is empty for a folder.
    pub original: Option<String>,
}

/// The roster, by every way of naming a student.
pub struct Directory {
    ids: FxHashMap<String, Vec<usize>>,
    aliases: FxHashMap<String, Vec<usize>>,
    names: FxHashMap<String, Vec<usize>>,
}

impl Directory {
    pub fn new(students: &[Student]) -> Directory {
        let index = |keys: fn(&Student) -> Vec<String>| {
            let mut index: FxHashMap<String, Vec<usize>> = FxHashMap::default();
            for (place, student) in students.iter().enumerate() {
                let keys = keys(student).into_iter().filter(|key| !key.is_empty()).map(|key| key.to_lowercase());
                keys.unique().for_each(|key| index.entry(key).or_default().push(place));
            }
            index
        };
        // Ids come first, so that one student's alias never takes another's id.
        let aliases = |student: &Student| {
            let before_at =
                student.aliases.iter().chain([&student.id]).filter_map(|alias| Some(alias.split_once('@')?.0.into()));
            student.aliases.iter().cloned().chain(before_at).collect()
        };
        // A name may be written with any of its words first.
        let names = |student: &Student| {
            let words = student.name.split([' ', ',']).map(squashed).collect_vec();
            (0..words.len()).map(|first| words[first..].concat() + &words[..first].concat()).collect()
        };
        Directory {
            ids: index(|student| vec![student.id.clone(), student.folder()]),
            aliases: index(aliases),
            names: index(names),
        }
    }

    /// The students who have this id or, failing that, this alias.
    pub fn with_id(&self, id: &str) -> Vec<usize> {
        let id = id.trim().to_lowercase();
        self.ids.get(&id).or(self.aliases.get(&id)).cloned().unwrap_or_default()
    }

    fn with_name(&self, name: &str) -> Vec<usize> {
        self.names.get(&squashed(name)).cloned().unwrap_or_default()
    }

    pub fn read(&self, name: &str) -> Named {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        if let Some(students) =
            [name, stem].map(|id| self.with_id(id)).into_iter().find(|students| !students.is_empty())
        {
            return Named { students, original: None };
        }
        let fields = name.split('_').collect_vec();
        if let ["assignment", _, "export" | "export.zip"] = fields[..] {
            return Named::default();
        }
        // The form whose mark comes first is the system's, and any later one is part of the student's file name.
        let made = (1..fields.len()).find_map(|at| {
            let (before, after) = (&fields[..at], &fields[at + 1..]);
            self.canvas(before, fields[at], after)
                .or_else(|| self.moodle(before, fields[at], after))
                .or_else(|| self.blackboard(before, fields[at], after))
        });
        match made {
            Some((students, original)) => Named { students, original: Some(original.join("_")) },
            None => Named { students: either(self.with_name(stem), || self.inside(name)), original: None },
        }
    }

    /// `lovelaceada_LATE_1234_56789_answers.txt`
    fn canvas<'a>(&self, before: &[&str], file: &str, after: &'a [&'a str]) -> Option<(Vec<usize>, &'a [&'a str])> {
        let ([name, id] | [name, "LATE" | "late", id]) = before else { return None };
        let is_blackboard = after.first() == Some(&"attempt");
        if !is_number(id) || !is_number(file) || after.is_empty() || is_blackboard || squashed(name) != *name {
            return None;
        }
        // A roster from elsewhere lacks Canvas's ids, and one of its own may be the same number.
        let (by_id, by_name) = (self.with_id(id), self.with_name(name));
        let both = by_id.iter().copied().filter(|student| by_name.contains(student)).collect();
        Some((either(both, || [by_id, by_name].concat()), after))
    }

    /// `Ada Lovelace_1234_assignsubmission_file_answers.txt`, or a folder that stops before the file's name.
    fn moodle<'a>(&self, before: &[&str], mark: &str, after: &'a [&'a str]) -> Option<(Vec<usize>, &'a [&'a str])> {
        let (participant, name) = before.split_last().filter(|_| mark == "assignsubmission")?;
        let students = either(self.with_id(&format!("Participant {participant}")), || self.with_name(&name.concat()));
        Some((students, after.get(1..).unwrap_or_default()))
    }

    /// `Lab 5_alovelace_attempt_2027-02-01-09-30-00_answers.txt`
    fn blackboard<'a>(&self, before: &[&str], mark: &str, after: &'a [&'a str]) -> Option<(Vec<usize>, &'a [&'a str])> {
        let (_, original) = after.split_first().filter(|(date, _)| mark == "attempt" && date.starts_with("20"))?;
        let mut endings = (1..before.len()).map(|from| self.with_id(&before[from..].join("_")));
        Some((endings.find(|students| !students.is_empty()).unwrap_or_default(), original))
    }

    /// The ids that stand between marks of punctuation in a name such as `lab05-ada (1).zip`, less those inside others.
    fn inside(&self, name: &str) -> Vec<usize> {
        let marks = name.char_indices().filter(|(_, c)| !c.is_alphanumeric()).take(40).collect_vec();
        let starts = [0].into_iter().chain(marks.iter().map(|(at, c)| at + c.len_utf8()));
        let spans = starts.cartesian_product(marks.iter().map(|(at, _)| *at).chain([name.len()]).collect_vec());
        let found = spans
            .filter(|(start, end)| start + SHORTEST_INSIDE <= *end && !self.with_id(&name[*start..*end]).is_empty())
            .collect_vec();
        let is_widest = |span: &&(usize, usize)| {
            !found.iter().any(|other| other != *span && other.0 <= span.0 && span.1 <= other.1)
        };
        found.iter().filter(is_widest).flat_map(|&(start, end)| self.with_id(&name[start..end])).unique().collect()
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn either(first: Vec<usize>, second: impl FnOnce() -> Vec<usize>) -> Vec<usize> {
    if first.is_empty() { second() } else { first }
}

/// The ids and addresses behind each folder of a Gradescope export, from its `submission_metadata.yml`.
pub fn gradescope_submitters(yaml: &str) -> FxHashMap<String, Vec<String>> {
    let (mut submitters, mut folder, mut is_listing) = (FxHashMap::<String, Vec<String>>::default(), "", false);
    for line in yaml.lines() {
        if !line.starts_with(' ') {
            folder = line.trim_end_matches(':');
        } else if line.starts_with("  :") {
            is_listing = line.trim_end() == "  :submitters:";
        } else if let Some((":sid" | ":email", value)) =
            line.trim_start_matches([' ', '-']).split_once(": ").filter(|_| is_listing)
        {
            submitters.entry(folder.into()).or_default().push(value.trim_matches(['\'', '"', ' ']).into());
        }
    }
    submitters
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::course::Roster;

    #[test]
    fn each_system_is_understood_and_a_students_own_file_name_is_not_believed() {
        let roster = "id,name,username,identifier\n1234,\"Lovelace, Ada\",ada,\n007,Grace Hopper,ada_g,\n\
                      5,Jo Li,jli,Participant 88\n6,Jo Li,jli2,\n";
        let directory = Directory::new(&Roster::parse(roster.as_bytes(), None).unwrap().students);
        for (name, students, original) in [
            ("007", &[1][..], None),
            ("7", &[], None),
            ("ADA.zip", &[0], None),
            ("Hopper, Grace.zip", &[1], None),
            ("lab05-ada_g (1).zip", &[1], None),
            ("ada and jli.zip", &[0, 2], None),
            ("lab-5", &[], None),
            ("assignment_1234_export", &[], None),
            ("lovelaceada_1234_999_answers.txt", &[0], Some("answers.txt")),
            ("hoppergrace_LATE_42_999_ada.zip", &[1], Some("ada.zip")),
            ("hoppergrace_1234_999_a.zip", &[0, 1], Some("a.zip")),
            ("lijo_6_999_x_ada_attempt_2027_a.zip", &[3], Some("x_ada_attempt_2027_a.zip")),
            ("stranger_9_999_ada.zip", &[], Some("ada.zip")),
            ("Ada Lovelace_77_assignsubmission_file_", &[0], Some("")),
            ("Jo Li_88_assignsubmission_file", &[2], Some("")),
            ("Jo Li_89_assignsubmission_file_jli.zip", &[2, 3], Some("jli.zip")),
            ("lab_5_1234_attempt_2027-02-01-09-30-00_jli.zip", &[0], Some("jli.zip")),
            ("Lab 5_ada_g_attempt_2027-02-01-09-30-00.txt", &[1], Some("")),
        ] {
            assert_eq!(
                directory.read(name),
                Named { students: students.into(), original: original.map(String::from) },
                "{name}"
            );
        }
    }
}
