//! The class list, as a spreadsheet or a learning system exports it.

mod directory;
pub(super) mod headings;
mod student;
mod system;
mod teams;

use itertools::Itertools;

pub(crate) use directory::Directory;
pub use student::Student;
pub use system::System;
pub(super) use system::is_test_name;
pub(crate) use teams::Teams;

use super::table::{Row, Table, squashed};

#[derive(Clone)]
pub struct Roster {
    pub students: Vec<Student>,
    /// The heading of the column that gave the ids.
    pub id_column: String,
    /// How many rows were left out for their role.
    pub staff: usize,
    pub system: Option<System>,
    pub(super) teams: Teams,
    /// Staff and test students, who may hand in work that is not to be graded.
    pub(super) bystanders: Vec<Student>,
    /// The export, with a row for each student, in their order.
    pub(super) table: Table,
    /// The row in which Canvas gives each column's points.
    pub(super) points_possible: Option<Row>,
    /// In Moodle's grading worksheet, the column of participants.
    pub(super) participants: Option<usize>,
}

/// Headings that the instructor has named, for columns that do10 would not find.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    pub id: Option<String>,
    pub name: Option<String>,
    pub first_name: Option<String>,
    pub last_name: Option<String>,
    pub email: Option<String>,
    pub team: Option<String>,
}

/// Where the columns are.
struct Layout {
    /// Every column that tells students apart, best first.
    ids: Vec<usize>,
    name: Option<usize>,
    first_name: Option<usize>,
    last_name: Option<usize>,
    team: Option<usize>,
}

impl Roster {
    pub fn parse(bytes: &[u8], columns: impl Into<Columns>) -> Result<Roster, String> {
        let columns = columns.into();
        let named = [&columns.id, &columns.email].into_iter().flatten().map(String::as_str).next();
        let keys = named.map_or(headings::ids(), |heading| vec![heading]);
        let table = Table::parse(bytes, &keys, &headings::all())?.ok_or_else(|| match named {
            Some(heading) => format!("no column is headed `{heading}`"),
            None => "no column is headed `id`, `Student ID`, `Username` or the like; add headings, or name one with --id-column".into(),
        })?;
        Roster::from_table(table, &columns)
    }

    /// Whether it has email addresses, by which Gradescope knows students.
    pub fn has_addresses(&self) -> bool {
        self.students.iter().any(Student::has_address)
    }

    /// Whether it has names, by which most systems name submissions.
    pub fn has_names(&self) -> bool {
        self.students.iter().any(|student| !student.name.is_empty())
    }

    /// The number by which Moodle knows a student in one assignment, if the roster is its worksheet.
    pub(super) fn participant(&self, student: usize) -> Option<&str> {
        let identifier = self.table.rows.get(student)?.cell(self.participants?);
        identifier.split(|c: char| !c.is_ascii_digit()).rfind(|digits| !digits.is_empty())
    }

    /// Whether the roster is Moodle's worksheet, and says that this student has handed something in.
    pub(super) fn shows_submission(&self, student: usize) -> bool {
        let (table, Some(row), Some(_)) = (&self.table, self.table.rows.get(student), self.participants) else {
            return false;
        };
        let has_time = row.cell(system::submitted(table)).contains(|c: char| c.is_numeric());
        has_time || ["Submitted", "Draft"].iter().any(|word| row.cell(table.column(&["Status"])).starts_with(word))
    }

    fn from_table(table: Table, columns: &Columns) -> Result<Roster, String> {
        let (layout, system) = (Layout::new(&table, columns)?, System::of(&table));
        let (role, is_canvas) = (table.column(&["Role"]), system == Some(System::Canvas));
        let (mut rows, mut others, mut staff, mut points_possible) = (Vec::new(), Vec::new(), 0, None);
        for row in &table.rows {
            let name = layout.name(row);
            let has_no_id = layout.ids.iter().all(|&column| squashed(row.cell(column)).is_empty());
            if squashed(&name) == "pointspossible" {
                points_possible = Some(row.clone());
            } else if headings::STAFF.contains(&squashed(row.cell(role)).as_str()) {
                staff += 1;
                others.push(row);
            } else if squashed(&name) == "studenttest" || is_canvas && system::is_test_student(&table, row, &name) {
                others.push(row);
            } else if !has_no_id || !squashed(&name).is_empty() {
                rows.push(row);
            }
        }

        // A column that this class does not use is often exported all the same.
        let is_used = |&column: &usize| rows.iter().any(|row| !row.cell(column).trim_matches('#').is_empty());
        let choices = if columns.id.is_some() { &layout.ids[..1] } else { &layout.ids };
        let id = choices.iter().copied().find(is_used).ok_or("it lists no students")?;
        let id_column = table.headings.cell(id).to_owned();
        for row in &rows {
            table.check_width(row)?;
            layout.student(row, id).check(&id_column).map_err(|why| format!("line {} {why}", row.line))?;
        }
        // Someone in two sections is listed twice. Letter case does not tell folders apart everywhere.
        let rows = rows.into_iter().unique_by(|row| (row.cell(id), layout.name(row))).collect_vec();
        if let Some(twin) = rows.iter().duplicates_by(|row| row.cell(id).to_lowercase()).next() {
            return Err(format!("line {} has the id `{}`, and so has someone above it", twin.line, twin.cell(id)));
        }

        let team = layout.team.or(table.column(headings::GROUPS));
        Ok(Roster {
            students: rows.iter().map(|row| layout.student(row, id)).collect(),
            id_column,
            staff,
            system,
            teams: Teams::new(rows.iter().map(|row| row.cell(team)).enumerate(), layout.team.is_some()),
            bystanders: others.iter().map(|row| layout.student(row, id)).collect(),
            points_possible,
            participants: system::participants(&table),
            table: Table { headings: table.headings.clone(), rows: rows.into_iter().cloned().collect() },
        })
    }
}

impl Layout {
    fn new(table: &Table, columns: &Columns) -> Result<Layout, String> {
        let find = |named: &Option<String>, usual: &[&str]| match named {
            Some(heading) => table.column(&[heading]).map(Some).ok_or(format!("no column is headed `{heading}`")),
            None => Ok(table.column(usual)),
        };
        let mut usual = table.columns(&headings::ids());
        usual.extend(find(&columns.email, &[])?);
        // A participant's number changes with each assignment, so any other id is better.
        let participants = system::participants(table);
        usual.sort_by_key(|&column| Some(column) == participants);

        let has_parts_named = columns.first_name.is_some() && columns.last_name.is_some();
        Ok(Layout {
            ids: find(&columns.id, &[])?.into_iter().chain(usual).unique().collect(),
            name: find(&columns.name, if has_parts_named { &[] } else { headings::NAMES })?,
            first_name: find(&columns.first_name, headings::FIRST_NAMES)?,
            last_name: find(&columns.last_name, headings::LAST_NAMES)?,
            team: find(&columns.team, headings::TEAMS)?,
        })
    }

    fn name(&self, row: &Row) -> String {
        let [whole, first, last] = [self.name, self.first_name, self.last_name].map(|column| row.cell(column));
        let parts = match whole {
            "" => [first, last],
            // Beside `Vorname`, the column `Name` has only the surname.
            _ if self.last_name.is_none() && !whole.contains(first) => [first, whole],
            _ => [whole, ""],
        };
        parts.join(" ").trim().into()
    }

    fn student(&self, row: &Row, id: usize) -> Student {
        let id = row.cell(id);
        let aliases = self.ids.iter().map(|&column| row.cell(column)).filter(|alias| !["", "#", id].contains(alias));
        Student { id: id.into(), name: self.name(row), aliases: aliases.unique().map(String::from).collect() }
    }
}

impl Columns {
    /// Those that are named, each with its key in `course.toml`.
    pub(super) fn named(&self) -> Vec<(&'static str, &str)> {
        let Columns { id, name, first_name, last_name, email, team } = self;
        let keys = ["id", "name", "first-name", "last-name", "email", "team"];
        let headings = keys.into_iter().zip([id, name, first_name, last_name, email, team]);
        headings.filter_map(|(key, heading)| Some((key, heading.as_deref()?))).collect()
    }
}

/// Only the column of ids.
impl From<Option<&str>> for Columns {
    fn from(id: Option<&str>) -> Columns {
        Columns { id: id.map(String::from), ..Columns::default() }
    }
}
