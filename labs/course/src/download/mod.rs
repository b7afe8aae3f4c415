//! A class's work, as a learning system hands it over, sorted into what each student or team handed in.
//!
//! The outermost name that fits anyone says whose it is. All that lies beneath that was named by a student.

mod gradescope;
mod hand_ins;
mod labels;
mod owners;
mod parts;

use std::path::{Path, PathBuf};

use do10_labs::lab::{PROBLEM, SHEET};
use itertools::Itertools;
use labels::Label;
use owners::{Owner, Owners};
use parts::Parts;
use serde::{Deserialize, Serialize};

use super::files::failed;
use super::tree::{self, Allowance, Item};
use super::{Result, Roster, System};

pub(crate) use hand_ins::{HandIn, Receipt, Teamwork};
pub(crate) use labels::moodle_folder;

/// The archive of a class's handouts, which is nobody's work if it comes back.
pub(crate) const HANDOUTS: &str = "handouts.zip";
/// How many folders and archives may lie round the students' own.
const MOST_WRAPPERS: usize = 4;

#[derive(Default)]
pub(crate) struct Download {
    pub hand_ins: Vec<HandIn>,
    pub strays: Vec<Stray>,
    /// Whether its participants' numbers show the roster to be the worksheet of another assignment.
    pub has_other_participants: bool,
}

/// Work whose owner is not certain. Until a person has placed it, those whose it may be get no score.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Stray {
    pub why: String,
    pub suspects: Suspects,
    /// By which it is known again under another name.
    pub digest: u32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Suspects {
    AllWithNoWork,
    /// By id.
    TheseWithNoWork(Vec<String>),
    These(Vec<String>),
}

/// One file or folder that has been traced to a student or a team.
struct Upload {
    item: Item,
    members: Vec<usize>,
    /// The name of its team, if the roster does not have that.
    unlisted_team: Option<String>,
    label: Option<Label>,
}

struct Sorter<'a> {
    roster: &'a Roster,
    owners: Owners<'a>,
    allowance: Allowance,
    uploads: Vec<Upload>,
    strays: Vec<Stray>,
}

impl Download {
    /// `skipped` holds the canonical paths of what is not to be taken for anyone's work.
    pub(crate) fn read(path: &Path, skipped: &[PathBuf], roster: &Roster, teamwork: &Teamwork) -> Result<Download> {
        let root = tree::root(path, skipped).map_err(failed("read", path))?;
        let (owners, allowance) = (Owners::new(roster), Allowance::CLASS);
        let mut sorter = Sorter { roster, owners, allowance, uploads: Vec::new(), strays: Vec::new() };
        let inside = root.open(&mut sorter.allowance);

        // One student's work may be given by itself.
        let name = path.file_name().unwrap_or_default().display().to_string();
        let (owner, label) = sorter.owners.of_name(&name);
        let is_named = |item: &Item| {
            item.name() == gradescope::INDEX || !matches!(sorter.owners.of_name(item.name()), (Owner::Nobody, None))
        };
        let is_one_lab =
            |inside: &Vec<Item>| (!root.is_folder() || holds_a_lab(inside)) && !inside.iter().any(is_named);
        if owner != Owner::Nobody && inside.as_ref().map_or(true, is_one_lab) {
            sorter.place(root.renamed(vec![name]), owner, label);
        } else {
            sorter.sort(inside.map_err(failed("read", path))?);
        }
        Ok(hand_ins::gather(sorter.uploads, sorter.strays, roster, teamwork))
    }
}

impl Sorter<'_> {
    /// Takes all that lies in one folder.
    fn sort(&mut self, mut items: Vec<Item>) {
        let index = items.iter().find(|item| item.name() == gradescope::INDEX).and_then(|item| item.reader().ok());
        let index = index.map(gradescope::read).unwrap_or_default();
        items.retain(|item| ![gradescope::INDEX, HANDOUTS].contains(&item.name()));
        let (indexed, items): (Vec<Item>, Vec<Item>) =
            items.into_iter().partition(|item| index.contains_key(item.name()));
        let has_index = !indexed.is_empty();
        for item in indexed {
            let submission = &index[item.name()];
            self.place_indexed(item, submission);
        }

        let mut named = items.into_iter().map(|item| (self.owner(&item), item)).collect_vec();
        self.disown_longer_usernames(&mut named);
        let systems = named.iter().filter_map(|((_, label), _)| Some(label.as_ref()?.system)).unique().collect_vec();
        let is_anyone_named =
            has_index || !systems.is_empty() || named.iter().any(|((owner, _), _)| *owner != Owner::Nobody);
        for ((owner, label), item) in named {
            if item.name() == "index.html" && systems.contains(&System::Brightspace) {
                continue;
            }
            let is_unnamed = owner == Owner::Nobody && label.is_none();
            match is_unnamed.then(|| self.unwrapped(&item, is_anyone_named)).flatten() {
                Some(inside) => self.sort(inside),
                None => self.place(item, owner, label),
            }
        }
    }

    /// A folder with a group's name is no team's work if it holds a folder for each member.
    fn owner(&self, item: &Item) -> (Owner, Option<Label>) {
        let (owner, label) = self.owners.of_name(item.name());
        if matches!(owner, Owner::Team(_)) && label.is_none() && item.can_be_opened() {
            let inside = item.open(&mut { Allowance::STUDENT }).unwrap_or_default();
            let is_members = |item: &Item| matches!(self.owners.of_name(item.name()).0, Owner::Student(_));
            if !holds_a_lab(&inside) && inside.iter().any(is_members) {
                return (Owner::Nobody, None);
            }
        }
        (owner, label)
    }

    /// Among Blackboard's files for `Lab 5`, one from `Lab 5_van_ada` is not from `ada`, but from a stranger `van_ada`.
    fn disown_longer_usernames(&self, named: &mut [((Owner, Option<Label>), Item)]) {
        let title = |label: &Option<Label>| {
            let label = label.as_ref().filter(|label| label.system == System::Blackboard)?;
            Some(format!("{}_", self.owners.on_blackboard(&label.who)?.0))
        };
        let titles = named.iter().filter_map(|((_, label), _)| title(label)).unique().collect_vec();
        for ((owner, label), _) in named {
            if title(label).is_some_and(|own| titles.iter().any(|other| *other != own && own.starts_with(other))) {
                *owner = Owner::Nobody;
            }
        }
    }

    /// What is inside, if this holds the work of several. Beside students' own, only a system's download can.
    fn unwrapped(&mut self, item: &Item, is_among_students: bool) -> Option<Vec<Item>> {
        if item.path.len() > MOST_WRAPPERS || !item.can_be_opened() {
            return None;
        }
        let inside = item.open(&mut self.allowance).ok()?;
        let is_download = |item: &Item| item.name() == gradescope::INDEX || !labels::readings(item.name()).is_empty();
        (!holds_a_lab(&inside) && (!is_among_students || inside.iter().any(is_download))).then_some(inside)
    }

    fn place(&mut self, item: Item, owner: Owner, label: Option<Label>) {
        let (mut members, unlisted_team) = match owner {
            Owner::Student(student) => (vec![student], None),
            Owner::Team(members) => (members, None),
            Owner::Member(student, team) => (vec![student], Some(team)),
            Owner::Unsure(students) => return self.dispute(&item, &students),
            Owner::TestStudent => return,
            Owner::Nobody => return self.stray(&item, "fits no one on the roster", Suspects::AllWithNoWork),
        };
        members.retain(|&member| member < self.roster.students.len());
        if !members.is_empty() {
            self.uploads.push(Upload { item, members, unlisted_team, label });
        }
    }

    fn place_indexed(&mut self, item: Item, submission: &gradescope::Submission) {
        let mut members = Vec::new();
        for submitter in &submission.submitters {
            match self.owners.of_submitter(submitter) {
                Owner::Student(student) => members.push(student),
                Owner::Unsure(students) => self.dispute(&item, &students),
                _ => {
                    let why = format!("is from {} ({}), who is not on the roster", submitter.name, submitter.email);
                    self.stray(&item, &why, Suspects::AllWithNoWork);
                }
            }
        }
        let owner = if submission.submitters.is_empty() { Owner::Nobody } else { Owner::Team(members) };
        self.place(item, owner, Some(Label::of_gradescope(submission.time)));
    }

    fn dispute(&mut self, item: &Item, students: &[usize]) {
        let ids =
            students.iter().filter_map(|&student| Some(self.roster.students.get(student)?.id.clone())).collect_vec();
        if let [only] = &ids[..] {
            let why = format!("may be from {only}, or from someone else; rename it to the right id");
            self.stray(item, &why, Suspects::AllWithNoWork);
            self.stray(item, &why, Suspects::These(ids));
        } else if !ids.is_empty() {
            let why = format!("may be from {}; rename it to the right id", ids.join(" or "));
            self.stray(item, &why, Suspects::These(ids));
        }
    }

    fn stray(&mut self, item: &Item, why: &str, suspects: Suspects) {
        self.strays.push(Stray::new(item, why, suspects));
    }
}

impl Stray {
    fn new(item: &Item, why: &str, suspects: Suspects) -> Stray {
        Stray { why: format!("{} {why}", item.shown()), suspects, digest: digest(item) }
    }

    pub(crate) fn may_be_from(&self, id: &str, has_work: bool) -> bool {
        match &self.suspects {
            Suspects::AllWithNoWork => !has_work,
            Suspects::TheseWithNoWork(ids) => !has_work && ids.iter().any(|suspect| suspect == id),
            Suspects::These(ids) => ids.iter().any(|suspect| suspect == id),
        }
    }
}

fn holds_a_lab(inside: &[Item]) -> bool {
    inside.iter().any(|item| [SHEET, PROBLEM].contains(&item.name()))
}

/// A checksum of the start of its first files, which does not depend on what it is called.
fn digest(item: &Item) -> u32 {
    let files = tree::files(std::slice::from_ref(item));
    let sums = files.iter().take(30).map(|file| crc32fast::hash(&file.start(16 << 10).unwrap_or_default()));
    sums.fold(0, u32::wrapping_add)
}
