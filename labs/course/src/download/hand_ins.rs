//! Puts uploads together: a team's into one, and attempts into their order.

use std::collections::BTreeMap;

use do10_labs::lab::SHEET;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::labels::Label;
use super::{Download, Parts, Stray, Suspects, Upload, digest};
use crate::parallel::in_parallel;
use crate::roster::headings::SUBMITTED;
use crate::submission::RECEIPT;
use crate::time::Time;
use crate::tree::Item;
use crate::{Roster, System};

/// All the work of one student or team, which gets one mark.
pub(crate) struct HandIn {
    pub members: Vec<usize>,
    pub items: Vec<Item>,
    /// Why it may not all be theirs.
    pub disputed: Option<String>,
    /// It has the name of a team whose other members are not known.
    pub lacks_members: bool,
    receipt: Receipt,
    /// Each upload's attempt, and when it came.
    times: Vec<(usize, Time)>,
}

/// What the learning system says of a hand-in.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Receipt {
    /// Of the latest attempt that anything was marked from.
    pub time: Option<Time>,
    /// Of the latest attempt of all.
    pub latest: Option<Time>,
    /// Canvas says whether it was late, and not when it came.
    pub is_late: Option<bool>,
    /// The ids of the team that the system named.
    pub team: Vec<String>,
    /// What the feedback is to be called in an archive for the system.
    pub feedback_name: Option<String>,
    /// One for each upload.
    pub digests: Vec<u32>,
    pub may_hold: Parts,
}

/// When what one student hands in is their team's.
pub(crate) struct Teamwork {
    /// What `course.toml` says of the roster's teams.
    pub setting: Option<bool>,
    /// The teams that a system named at an earlier grading.
    pub earlier: Vec<Vec<usize>>,
}

pub(crate) fn gather(uploads: Vec<Upload>, mut strays: Vec<Stray>, roster: &Roster, teamwork: &Teamwork) -> Download {
    let has_other_participants = uploads.iter().any(|upload| is_participant(upload, roster) == Some(false));
    let leaders = leaders(&uploads, roster, teamwork);
    let mut piles: BTreeMap<usize, Vec<Upload>> = BTreeMap::new();
    for upload in uploads {
        piles.entry(leaders[upload.members[0]]).or_default().push(upload);
    }
    if teamwork.setting.is_none() && !roster.teams.work_together {
        strays.extend(possible_teams(&piles, &leaders, roster));
    }
    for upload in piles.values().flatten().filter(|upload| upload.lacks_members()) {
        let why = "has neither its student's name nor a known team's; if it is a team's, list the teams in teams.csv";
        strays.push(Stray::new(&upload.item, why, Suspects::AllWithNoWork));
    }

    let hand_in = |(leader, uploads): &(usize, Vec<Upload>)| {
        HandIn::new(leaders.iter().positions(|other| other == leader).collect(), uploads, roster)
    };
    let hand_ins = in_parallel(&piles.into_iter().collect_vec(), hand_in);
    Download { hand_ins, strays, has_other_participants }
}

/// For each student, the first of those with whom they share a mark.
fn leaders(uploads: &[Upload], roster: &Roster, teamwork: &Teamwork) -> Vec<usize> {
    let mut teams = uploads.iter().map(|upload| upload.members.clone()).collect_vec();
    let unlisted = uploads.iter().filter_map(|upload| Some((upload.unlisted_team.as_ref()?, upload.members[0])));
    teams.extend(unlisted.into_group_map().into_values());
    if teamwork.setting.unwrap_or(roster.teams.work_together) {
        teams.extend(roster.teams.all().map(<[usize]>::to_vec));
    }
    if teamwork.setting != Some(false) {
        // A team's resubmission may come by hand, under one member's id.
        let by_hand =
            uploads.iter().filter(|upload| upload.label.is_none()).map(|upload| upload.members[0]).collect_vec();
        teams.extend(teamwork.earlier.iter().filter(|team| team.iter().any(|one| by_hand.contains(one))).cloned());
    }

    let mut leaders = (0..roster.students.len()).collect_vec();
    for team in teams.iter().filter(|team| team.len() > 1) {
        let joined = team.iter().map(|&member| leaders[member]).sorted().collect_vec();
        for leader in leaders.iter_mut().filter(|leader| joined.contains(leader)) {
            *leader = joined[0];
        }
    }
    leaders
}

/// Groups are tutorials if two members of one hand in apart. If none do, and no system has said, they may be teams.
fn possible_teams(piles: &BTreeMap<usize, Vec<Upload>>, leaders: &[usize], roster: &Roster) -> Vec<Stray> {
    let mut strays = Vec::new();
    for group in roster.teams.all() {
        let handed_in = group.iter().map(|&member| leaders[member]).unique().filter_map(|leader| piles.get(&leader));
        match handed_in.collect_vec()[..] {
            [_, _, ..] => return Vec::new(),
            [pile] if pile[0].label.is_none() && group.iter().any(|&member| !piles.contains_key(&leaders[member])) => {
                let ids = group.iter().map(|&member| roster.students[member].id.clone()).collect();
                let why = "may be the work of a whole group; in course.toml, set this lab's `teams` to true or false";
                strays.push(Stray::new(&pile[0].item, why, Suspects::TheseWithNoWork(ids)));
            }
            _ => {}
        }
    }
    strays
}

/// Whether an upload to Moodle has the number that the roster gives its student, if it gives any.
fn is_participant(upload: &Upload, roster: &Roster) -> Option<bool> {
    let label = upload.label.as_ref().filter(|label| label.system == System::Moodle)?;
    roster.participant(upload.members[0]).filter(|_| roster.teams.named(&label.who).is_none())?;
    Some(participant(upload, roster).is_some())
}

/// The member who has the upload's number. In `Team A-Ada Lovelace_42` that is Ada's, and not the team's.
fn participant(upload: &Upload, roster: &Roster) -> Option<usize> {
    let number = upload.label.as_ref()?.number.as_str();
    upload.members.iter().copied().find(|&member| roster.participant(member) == Some(number))
}

impl HandIn {
    fn new(members: Vec<usize>, uploads: &[Upload], roster: &Roster) -> HandIn {
        let times = uploads.iter().filter_map(|upload| upload.time(roster)).sorted().dedup().collect_vec();
        let attempt = |upload: &Upload| match upload.time(roster) {
            Some(time) => times.partition_point(|&other| other <= time),
            None if uploads.iter().any(|other| other.replaces(upload)) => 0,
            // Otherwise what has no time is taken together with the latest.
            None => times.len().max(1),
        };
        let items = uploads.iter().map(|upload| upload.as_uploaded(attempt(upload))).collect_vec();

        let labelled = || uploads.iter().filter_map(|upload| Some((upload, upload.label.as_ref()?)));
        // Canvas gives feedback the name of the file that it answers, so a text file is the best to answer.
        let fitness = |(upload, _): &(&Upload, &Label)| {
            (attempt(upload), upload.item.ending() == "txt", upload.item.ending() == "zip")
        };
        let is_named_team = labelled().any(|(upload, _)| upload.members.len() > 1 || upload.unlisted_team.is_some());
        let team = members.iter().filter(|_| is_named_team).map(|&member| roster.students[member].id.clone());
        let receipt = Receipt {
            time: None,
            latest: times.last().copied(),
            is_late: labelled()
                .filter(|(_, label)| label.system == System::Canvas)
                .map(|(_, label)| label.is_late)
                .max(),
            team: team.collect(),
            feedback_name: labelled()
                .max_by_key(fitness)
                .and_then(|(upload, label)| label.feedback_name(upload.item.name())),
            digests: uploads.iter().map(|upload| digest(&upload.item)).collect(),
            may_hold: Parts::of(&items),
        };
        let disputed = if members.len() == 1 { namesakes(uploads) } else { None };
        let times = uploads.iter().filter_map(|upload| Some((attempt(upload), upload.time(roster)?))).collect();
        HandIn { members, items, disputed, lacks_members: uploads.iter().any(Upload::lacks_members), receipt, times }
    }

    /// Dated by the latest attempt that was marked or, if none was, by the latest that has a file of the student's.
    pub(crate) fn receipt_at(&self, marked: Option<usize>) -> Receipt {
        let with_files = self.items.iter().filter(|item| item.name() != RECEIPT).map(|item| item.attempt);
        let last = marked.or(with_files.max()).unwrap_or(usize::MAX);
        let time = self.times.iter().filter(|(attempt, _)| *attempt <= last).map(|(_, time)| *time).max();
        Receipt { time, ..self.receipt.clone() }
    }
}

/// Two of a system's users may have one name, though the roster has only one of them.
fn namesakes(uploads: &[Upload]) -> Option<String> {
    let numbered = uploads.iter().filter_map(|upload| Some((upload, upload.label.as_ref()?)));
    let mut senders = numbered.filter(|(_, label)| !label.number.is_empty()).unique_by(|(_, label)| &label.number);
    let [(first, _), (second, _)] = [senders.next()?, senders.next()?];
    Some(format!("{} and {} are from different people; remove one", first.item.shown(), second.item.shown()))
}

impl Receipt {
    pub(crate) fn is_before(&self, other: &Receipt) -> bool {
        // Marks that an earlier release stored have only the one time.
        self.latest.zip(other.latest.or(other.time)).is_some_and(|(own, others)| own.is_before(others))
    }

    /// A file that the instructor has mended or renamed no longer says when it came, or where its feedback goes.
    pub(crate) fn complete_from(&mut self, earlier: &Receipt) {
        if self.time.is_none() && self.is_late.is_none() {
            (self.time, self.latest, self.is_late) = (earlier.time, earlier.latest, earlier.is_late);
        }
        if self.feedback_name.is_none() {
            self.feedback_name.clone_from(&earlier.feedback_name);
        }
        if self.team.is_empty() {
            self.team.clone_from(&earlier.team);
        }
    }
}

impl Upload {
    /// Moodle has the time only in the assignment's worksheet.
    fn time(&self, roster: &Roster) -> Option<Time> {
        if is_participant(self, roster) == Some(true) {
            return Time::parse(roster.table.rows[participant(self, roster)?].cell(roster.table.column(SUBMITTED)));
        }
        self.label.as_ref()?.time
    }

    /// Old Moodle has a folder for each member of a team. The other systems name only the one who handed in.
    fn lacks_members(&self) -> bool {
        self.unlisted_team.is_some() && self.label.as_ref().is_some_and(|label| label.system != System::Moodle)
    }

    /// Whether Canvas had this as a later version of the same file.
    fn replaces(&self, other: &Upload) -> bool {
        let (Some(new), Some(old)) = (&self.label, &other.label) else { return false };
        new.serial > old.serial && new.original == old.original
    }

    /// Gives a lone file the name that its student did. A text file that is named after its student is their sheet.
    fn as_uploaded(&self, attempt: usize) -> Item {
        let mut item = self.item.clone();
        item.attempt = attempt;
        match &self.label {
            _ if item.is_folder() => item,
            Some(label) if !label.original.is_empty() => item.renamed(vec![label.original.clone()]),
            Some(label) if label.system == System::Blackboard => item.renamed(vec![RECEIPT.into()]),
            None if item.ending() == "txt" => {
                item.path.push(SHEET.into());
                item
            }
            _ => item,
        }
    }
}
