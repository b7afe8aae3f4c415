//! Who works with whom, from a column of the roster or from a list of its own.

use std::collections::BTreeMap;

use super::headings::{self, GROUPS, TEAMS};
use super::{Directory, Student};
use crate::table::{Table, squashed};

#[derive(Clone, Default)]
pub(crate) struct Teams {
    /// Places in the roster, by the team's squashed name.
    members: BTreeMap<String, Vec<usize>>,
    /// False for groups, which may be tutorials in which each hands in alone.
    pub work_together: bool,
}

impl Teams {
    /// From each student's cell.
    pub(super) fn new<'a>(cells: impl Iterator<Item = (usize, &'a str)>, work_together: bool) -> Teams {
        let mut teams = Teams { members: BTreeMap::new(), work_together };
        for (student, cell) in cells {
            // Moodle lists all of a student's groups in one cell.
            let names = if work_together { vec![cell] } else { cell.split(',').chain([cell]).collect() };
            for name in names.into_iter().map(squashed).filter(|name| !NO_TEAM.contains(&name.as_str())) {
                let members = teams.members.entry(name).or_default();
                if !members.contains(&student) {
                    members.push(student);
                }
            }
        }
        teams
    }

    /// From a file with an id and a team on each row, such as Canvas exports for a set of groups.
    pub(crate) fn parse(bytes: &[u8], students: &[Student]) -> Result<Teams, String> {
        let names = [TEAMS, GROUPS].concat();
        let table = Table::parse(bytes, &names, &headings::all())?.ok_or("no column is headed `team`")?;
        let (team, ids) = (table.column(&names), table.columns(&headings::ids()));
        let (directory, mut cells) = (Directory::new(students), Vec::new());
        for row in table.rows.iter().filter(|row| !row.cell(team).is_empty()) {
            table.check_width(row)?;
            match ids.iter().map(|&column| directory.with_id(row.cell(column))).find(|found| found.len() == 1) {
                Some(found) => cells.push((found[0], row.cell(team))),
                None => return Err(format!("line {} has no id or address that the roster has", row.line)),
            }
        }
        Ok(Teams::new(cells.into_iter(), true))
    }

    /// `Team 3` also finds the team that the roster calls `3`.
    pub(crate) fn named(&self, name: &str) -> Option<&[usize]> {
        let name = squashed(name);
        let bare = name.strip_prefix("team").or(name.strip_prefix("group")).unwrap_or(&name);
        self.members.get(&name).or(self.members.get(bare)).map(Vec::as_slice)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &[usize]> {
        self.members.values().map(Vec::as_slice)
    }
}

/// What people and systems write for a student who is in none.
const NO_TEAM: [&str; 11] =
    ["", "na", "none", "null", "tbd", "solo", "individual", "noteam", "nogroup", "nogroups", "defaultgroup"];
