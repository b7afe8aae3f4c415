//! Whose a file or folder is, from what the learning system or the instructor called it.

use itertools::Itertools;

use super::gradescope::Submitter;
use super::labels::{Label, readings};
use crate::roster::headings::FIRST_NAMES;
use crate::roster::{Directory, is_test_name};
use crate::table::squashed;
use crate::{Roster, Student, System};

/// An id shorter than this is not looked for inside a longer name, where `lab-1` would pass for student 1.
const SHORTEST_INSIDE: usize = 3;
/// Words that may stand beside an id, and say nothing of whose the work is.
#[rustfmt::skip]
const FILLERS: [&str; 16] = [
    "lab", "hw", "homework", "assignment", "exercise", "answers", "solution", "submission", "resubmission", "final",
    "late", "copy", "new", "fixed", "work", "student",
];

/// Students are given by their places in the roster. Its bystanders come after them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Owner {
    Student(usize),
    Team(Vec<usize>),
    /// One member of a team that the roster does not have, and the team's name.
    Member(usize, String),
    /// It may be from one of these.
    Unsure(Vec<usize>),
    TestStudent,
    Nobody,
}

pub(crate) struct Owners<'a> {
    roster: &'a Roster,
    people: Vec<Student>,
    directory: Directory,
}

impl<'a> Owners<'a> {
    pub(super) fn new(roster: &'a Roster) -> Owners<'a> {
        let people = [&roster.students[..], &roster.bystanders].concat();
        Owners { roster, directory: Directory::new(&people), people }
    }

    /// With what the system says, if one made the name.
    pub(crate) fn of_name(&self, name: &str) -> (Owner, Option<Label>) {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let by_id = one_of(self.directory.with_id(name)).or(|| one_of(self.directory.with_id(stem)));
        if by_id != Owner::Nobody {
            return (by_id, None);
        }
        let labelled = readings(name).into_iter().map(|label| (self.of_label(&label), Some(label)));
        let doubt = |owner: &Owner| (*owner == Owner::Nobody, matches!(owner, Owner::Unsure(_)));
        labelled
            .min_by_key(|(owner, _)| doubt(owner))
            .unwrap_or_else(|| (self.named(name).or(|| self.named(stem)).or(|| self.inside(stem)), None))
    }

    /// A name is not enough, since students can change their own on Gradescope.
    pub(crate) fn of_submitter(&self, submitter: &Submitter) -> Owner {
        let found = [&submitter.id, &submitter.email].map(|id| self.directory.with_id(id)).concat();
        let login = submitter.email.split('@').next().unwrap_or_default();
        let by_login = || self.directory.with_id(login).into_iter().filter(|&place| !self.people[place].has_address());
        one_of(found.into_iter().unique().collect()).or(|| one_of(by_login().collect()))
    }

    fn of_label(&self, label: &Label) -> Owner {
        match label.system {
            System::Canvas => self.on_canvas(&label.who, &label.number),
            System::Moodle => self.on_moodle(&label.who, &label.number),
            System::Blackboard => self.on_blackboard(&label.who).map_or(Owner::Nobody, |(_, owner)| owner),
            System::Brightspace => self.on_brightspace(&label.who),
            System::Gradescope => Owner::Nobody,
        }
    }

    /// A team's file has the team's name, and the id of one member.
    fn on_canvas(&self, who: &str, number: &str) -> Owner {
        let (by_id, by_name) = (self.directory.with_id(number), self.directory.with_name(who));
        let both = by_id.iter().copied().filter(|student| by_name.contains(student)).collect_vec();
        let team = self.roster.teams.named(who);
        match (&by_id[..], team) {
            _ if !both.is_empty() => one_of(both),
            (_, Some(team)) if by_id.iter().all(|student| team.contains(student)) => Owner::Team(team.into()),
            _ if is_test_name(who) => Owner::TestStudent,
            ([], _) if self.roster.system == Some(System::Canvas) && !by_name.is_empty() => Owner::Unsure(by_name),
            ([], _) => one_of(by_name),
            (&[student], _) if self.people[student].name.is_empty() => Owner::Student(student),
            (&[student], None) if by_name.is_empty() && self.roster.system == Some(System::Canvas) => {
                Owner::Member(student, who.into())
            }
            // A roster from elsewhere lacks Canvas's ids, and one of its own may be the same number.
            _ => Owner::Unsure([by_id, by_name].concat()),
        }
    }

    /// The number is a participant's or a group's, and changes with each assignment, so it only tells namesakes apart.
    fn on_moodle(&self, who: &str, number: &str) -> Owner {
        let has_number = |&student: &usize| self.roster.participant(student) == Some(number);
        match self.named(who) {
            Owner::Unsure(namesakes) => {
                namesakes.iter().copied().find(has_number).map_or(Owner::Unsure(namesakes), Owner::Student)
            }
            // Anonymous marking has the word `Participant` for a name.
            Owner::Nobody => one_of(self.participant(&squashed(&format!("{who}{number}")))).or(|| {
                // Before Moodle 4.1, each member has a folder `Team A-Ada Lovelace`. A hyphen may also be part of a name.
                let is_team = |name: &str| name.contains(|c: char| c == ' ' || c.is_ascii_digit());
                let cuts = who.match_indices('-').map(|(at, _)| (&who[..at], &who[at + 1..]));
                let members = cuts.map(|(team, name)| self.in_team(team, name)).filter(|owner| match owner {
                    Owner::Member(student, team) => is_team(team) || has_number(student),
                    owner => *owner != Owner::Nobody,
                });
                members.into_iter().next().map_or(Owner::Nobody, |owner| self.alone_in_group(owner, number))
            }),
            owner => owner,
        }
    }

    /// The worksheet shows a team's submission on every member's row. If it does not, the group is only a tutorial.
    fn alone_in_group(&self, owner: Owner, number: &str) -> Owner {
        let Owner::Team(members) = &owner else { return owner };
        let has_submitted = |&member: &usize| self.roster.shows_submission(member);
        let sender = members.iter().copied().find(|&member| self.roster.participant(member) == Some(number));
        sender
            .filter(|sender| has_submitted(sender) && !members.iter().all(has_submitted))
            .map_or(owner, Owner::Student)
    }

    fn participant(&self, identifier: &str) -> Vec<usize> {
        let rows = self.roster.table.rows.iter();
        rows.positions(|row| squashed(row.cell(self.roster.participants)) == identifier).collect()
    }

    /// The assignment's title, and the owner of the username that follows it. Either may hold underscores.
    pub(crate) fn on_blackboard<'w>(&self, who: &'w str) -> Option<(&'w str, Owner)> {
        let owner = |user: &str| one_of(self.directory.with_id(user)).or(|| self.team(user));
        let mut cuts = who.match_indices('_').map(|(at, _)| (&who[..at], owner(&who[at + 1..])));
        cuts.find(|(_, owner)| *owner != Owner::Nobody)
    }

    /// `Ada Lee`, or `Team A - Ada Lee`. The numbers are Brightspace's own, and in no export.
    fn on_brightspace(&self, who: &str) -> Owner {
        let (team, name) = who.rsplit_once(" - ").unwrap_or(("", who));
        match self.named(who) {
            Owner::Unsure(namesakes) => self.in_order(who, namesakes),
            Owner::Nobody if !team.is_empty() => match self.in_team(team, name) {
                Owner::Unsure(namesakes) => match self.in_order(name, namesakes) {
                    Owner::Student(student) => Owner::Member(student, team.into()),
                    owner => owner,
                },
                owner => owner,
            },
            owner => owner,
        }
    }

    /// Tells Li Wei from Wei Li, if the roster says which name is the first.
    fn in_order(&self, who: &str, namesakes: Vec<usize>) -> Owner {
        let first_then_last = |name: &str| match name.split_once(',') {
            Some((last, first)) => squashed(first) + &squashed(last),
            None => squashed(name),
        };
        let has_parts = self.roster.table.column(FIRST_NAMES).is_some();
        let is_known = namesakes.iter().all(|&student| has_parts || self.people[student].name.contains(','));
        let fits = |&student: &usize| first_then_last(&self.people[student].name) == first_then_last(who);
        match namesakes.iter().copied().filter(fits).exactly_one() {
            Ok(student) if is_known => Owner::Student(student),
            _ => Owner::Unsure(namesakes.clone()),
        }
    }

    fn in_team(&self, team: &str, name: &str) -> Owner {
        self.team(team).or(|| match self.named(name) {
            Owner::Student(student) => Owner::Member(student, team.into()),
            owner => owner,
        })
    }

    /// A student's whole name, a team's, or an id and then the name that goes with it.
    fn named(&self, who: &str) -> Owner {
        let with_id_first = || {
            let (id, name) = who.split_once(' ').unwrap_or((who, ""));
            let by_name = self.directory.with_name(name);
            one_of(self.directory.with_id(id).into_iter().filter(|student| by_name.contains(student)).collect())
        };
        one_of(self.directory.with_name(who)).or(|| self.team(who)).or(with_id_first)
    }

    fn team(&self, name: &str) -> Owner {
        self.roster.teams.named(name).map_or(Owner::Nobody, |members| Owner::Team(members.into()))
    }

    /// An id in a name such as `lab05-ada (1)`. Every other word must be the student's own name, or mean nothing.
    fn inside(&self, name: &str) -> Owner {
        let marks = name.char_indices().filter(|(_, c)| !c.is_alphanumeric()).take(40).collect_vec();
        let starts = [0].into_iter().chain(marks.iter().map(|(at, c)| at + c.len_utf8()));
        let ends = marks.iter().map(|(at, _)| *at).chain([name.len()]);
        let mut found = Vec::new();
        for (start, end) in starts.cartesian_product(ends).filter(|(start, end)| start + SHORTEST_INSIDE <= *end) {
            let rest = format!("{} {}", &name[..start], &name[end..]);
            let fits = |&student: &usize| words(&rest).iter().all(|word| self.may_go_with(word, student));
            found.extend(self.directory.with_id(&name[start..end]).into_iter().filter(fits));
        }
        one_of(found.into_iter().unique().collect())
    }

    fn may_go_with(&self, word: &str, student: usize) -> bool {
        let is_own = self.directory.with_name(word).contains(&student)
            || self.directory.with_id(word).contains(&student)
            || words(&self.people[student].name).iter().any(|own| own == word);
        let digits = word.chars().filter(char::is_ascii_digit).count();
        // `5` or `cs426`, but not a number that may be the id of someone who is not on the roster.
        let is_count = if digits == word.len() { digits < SHORTEST_INSIDE } else { (1..=4).contains(&digits) };
        let is_labs = do10_labs::lab::LABS.iter().any(|lab| lab.name == word);
        let is_someones = word.len() >= SHORTEST_INSIDE && !self.directory.with_id(word).is_empty();
        is_own || !is_someones && (is_count || is_labs || FILLERS.contains(&word))
    }
}

impl Owner {
    fn or(self, otherwise: impl FnOnce() -> Owner) -> Owner {
        if self == Owner::Nobody { otherwise() } else { self }
    }
}

fn one_of(students: Vec<usize>) -> Owner {
    match students[..] {
        [] => Owner::Nobody,
        [student] => Owner::Student(student),
        _ => Owner::Unsure(students),
    }
}

fn words(text: &str) -> Vec<String> {
    text.split([' ', '-', '_', '.', ',', '(', ')']).map(squashed).filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::Owner::*;
    use super::*;

    #[test]
    fn each_system_is_understood_and_a_students_own_file_name_is_not_believed() {
        let roster = "id,name,username,identifier,grade,group\n1234,\"Lovelace, Ada\",ada,Participant 12,,Team A\n\
                      007,Grace Hopper,ada_g,,,\"Tutorial 1, Team A\"\n5,Jo Li,jli,Participant 88,,\n6,Jo Li,jli2,,,\n\
                      1002,Zoë Lee,lee,,,\n";
        let roster = Roster::parse(roster.as_bytes(), None).unwrap();
        for (name, owner, original) in [
            ("007", Student(1), None),
            ("7", Nobody, None),
            ("ADA.zip", Student(0), None),
            ("Hopper, Grace.zip", Student(1), None),
            ("Zoe\u{308} Lee", Student(4), None),
            ("lab05-ada_g (1).zip", Student(1), None),
            ("1234_Ada_Lovelace_final", Student(0), None),
            ("team-a.zip", Team(vec![0, 1]), None),
            ("ada and jli.zip", Nobody, None),
            ("Bruce Lee", Nobody, None),
            ("handed in at 1002 PM", Nobody, None),
            ("lab-5", Nobody, None),
            ("assignment_1234_export", Nobody, None),
            ("lovelaceada_1234_999_answers-2.txt", Student(0), Some("answers.txt")),
            ("lovelaceada_1234_text.html", Student(0), Some("")),
            ("hoppergrace_LATE_42_999_ada.zip", Student(1), Some("ada.zip")),
            ("hoppergrace_1234_999_a.zip", Unsure(vec![0, 1]), Some("a.zip")),
            ("stranger_1234_999_a.zip", Unsure(vec![0]), Some("a.zip")),
            ("teama_1234_999_a.zip", Team(vec![0, 1]), Some("a.zip")),
            ("lijo_6_9_x_ada_attempt_2027-02-01-09-30-00", Student(3), Some("x_ada_attempt_2027-02-01-09-30-00")),
            ("stranger_9_999_ada.zip", Nobody, Some("ada.zip")),
            ("studenttest_9_999_a.zip", TestStudent, Some("a.zip")),
            ("Ada Lovelace_88_assignsubmission_file_", Student(0), Some("")),
            ("Jo Li_88_assignsubmission_file", Student(2), Some("")),
            ("Jo Li_89_assignsubmission_file_jli.zip", Unsure(vec![2, 3]), Some("jli.zip")),
            ("Participant_88_assignsubmission_file", Student(2), Some("")),
            ("Team A_88_assignsubmission_file", Team(vec![0, 1]), Some("")),
            ("Team B_88_assignsubmission_file", Nobody, Some("")),
            ("Team B-Zoë Lee_3_assignsubmission_file_", Member(4, "Team B".into()), Some("")),
            ("Anne-Zoë Lee_3_assignsubmission_file_", Nobody, Some("")),
            ("lab_5_1234_attempt_2027-02-01-09-30-00_jli.zip", Student(0), Some("jli.zip")),
            ("Lab 5_ada_g_attempt_2027-02-01-09-30-00.txt", Student(1), Some("")),
            ("Lab 5_Team A_attempt_2027-02-01-09-30-00_a.zip", Team(vec![0, 1]), Some("a.zip")),
            ("1234-9876 - Grace Hopper - Feb 1, 2027 1002 PM", Student(1), Some("")),
            ("1234-9876 - Ada Lee - Feb 1, 2027 1002 PM - lee.txt", Nobody, Some("lee.txt")),
            ("1-2 - jli2 Jo Li - 1 februari 2027 2126 - a - b.zip", Student(3), Some("a - b.zip")),
            ("1-2 - Grace Hopper - 2027-02-01 2126", Student(1), Some("")),
            ("1-2 - Team A - Grace Hopper - Feb 1, 2027 926 AM", Team(vec![0, 1]), Some("")),
        ] {
            let (found, label) = Owners::new(&roster).of_name(name);
            assert_eq!((found, label.as_ref().map(|label| &*label.original)), (owner, original), "{name}");
        }
    }
}
