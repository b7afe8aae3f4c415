//! The class list, as a spreadsheet or a learning system exports it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Headings of columns that identify a student, best first, in the form that [`squashed`] gives.
const IDS: [&str; 20] = [
    "id",
    "studentid",
    "sid",
    "idnumber",
    "studentnumber",
    "studentno",
    "matriculationnumber",
    "orgdefinedid",
    "sisuserid",
    "userid",
    "username",
    "netid",
    "sisloginid",
    "login",
    "githubusername",
    "uid",
    "uin",
    "email",
    "emailaddress",
    "identifier",
];
const NAMES: [&str; 4] = ["name", "fullname", "studentname", "student"];
const FIRST_NAMES: [&str; 4] = ["firstname", "givenname", "forename", "first"];
const LAST_NAMES: [&str; 4] = ["lastname", "surname", "familyname", "last"];
const STAFF: [&str; 7] =
    ["instructor", "ta", "reader", "teacher", "noneditingteacher", "teachingassistant", "observer"];
/// Rows that Canvas adds to every class.
const NOT_STUDENTS: [&str; 2] = ["pointspossible", "studenttest"];
/// How many rows may stand above the headings.
const MOST_TITLES: usize = 20;
const LONGEST_FOLDER: usize = 200;

pub struct Roster {
    pub students: Vec<Student>,
    /// The heading of the column that gave the ids.
    pub id_column: String,
    /// How many rows were left out for their role.
    pub staff: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Student {
    pub id: String,
    pub name: String,
    /// The student's other ids and addresses, by which a learning system may name a submission.
    pub aliases: Vec<String>,
}

/// A row's line and its cells.
type Row = (u64, Vec<String>);

impl Roster {
    pub fn parse(bytes: &[u8], id_column: Option<&str>) -> Result<Roster, String> {
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err("this is a workbook; save it as CSV in UTF-8".into());
        }
        let text = do10_lang::Source::decode("", bytes).map_err(|error| error.message)?.text;
        if let Some(line) = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(format!("line {} is not in UTF-8; save the file as \"CSV UTF-8\"", line + 1));
        }
        // Such a quote would swallow every student below it.
        let toggles = text.lines().positions(|line| line.matches('"').count() % 2 == 1).collect_vec();
        if let Some(line) = toggles.last().filter(|_| toggles.len() % 2 == 1) {
            return Err(format!("line {} opens a quote that is never closed", line + 1));
        }
        let wanted = id_column.map_or(IDS.map(String::from).to_vec(), |heading| vec![squashed(heading)]);
        let has_ids = |(_, cells): &Row| cells.iter().any(|cell| wanted.contains(&squashed(cell)));
        // The right separator is the one that cuts the row of headings into the most cells.
        let tables = [b'|', b'\t', b';', b','].map(|separator| rows(&text, separator));
        let found = tables.iter().flat_map(|rows| (0..rows.len().min(MOST_TITLES)).rev().map(move |top| &rows[top..]));
        let known = |(_, cells): &Row| cells.iter().map(|cell| squashed(cell)).filter(|cell| is_known(cell)).count();
        let Some(table) = found.filter(|rows| has_ids(&rows[0])).max_by_key(|rows| (known(&rows[0]), rows[0].1.len()))
        else {
            return Err(match id_column {
                Some(heading) => format!("no column is headed `{heading}`"),
                None => "no column is headed `id`, `Student ID`, `Username` or the like; add headings, or name one with --id-column".into(),
            });
        };
        Roster::from_table(&table[0].1, &table[1..], &wanted)
    }

    /// Whether it has email addresses, by which Gradescope knows students.
    pub fn has_addresses(&self) -> bool {
        self.students.iter().any(Student::has_address)
    }

    fn from_table(headings: &[String], rows: &[Row], wanted: &[String]) -> Result<Roster, String> {
        let column = |name: &str| headings.iter().position(|heading| squashed(heading) == name);
        let cell = |cells: &[String], at: Option<usize>| at.and_then(|at| cells.get(at)).cloned().unwrap_or_default();
        let [whole, first, last] = [NAMES, FIRST_NAMES, LAST_NAMES].map(|names| names.into_iter().find_map(column));
        let name = |cells: &[String]| match cell(cells, whole) {
            name if name.is_empty() => format!("{} {}", cell(cells, first), cell(cells, last)).trim().to_owned(),
            name => name,
        };
        let ids = wanted.iter().map(String::as_str).chain(IDS).filter_map(column).unique().collect_vec();

        let is_someone = |(_, cells): &&Row| {
            let is_blank =
                ids.iter().map(|&at| cell(cells, Some(at))).chain([name(cells)]).all(|text| squashed(&text).is_empty());
            !is_blank && !NOT_STUDENTS.contains(&squashed(&name(cells)).as_str()) && cells != headings
        };
        let is_staff = |(_, cells): &&Row| STAFF.contains(&squashed(&cell(cells, column("role"))).as_str());
        let (staff, rows): (Vec<&Row>, Vec<&Row>) = rows.iter().filter(is_someone).partition(is_staff);
        // A column that this class does not use is often exported all the same.
        let is_used = |&at: &usize| rows.iter().any(|(_, cells)| !cell(cells, Some(at)).is_empty());
        let Some(id_at) = wanted.iter().filter_map(|name| column(name)).find(is_used) else {
            return Err("it lists no students".into());
        };

        let mut students: Vec<(u64, Student)> = Vec::new();
        for (line, cells) in rows {
            let id = cell(cells, Some(id_at));
            let aliases = ids.iter().map(|&at| cell(cells, Some(at))).filter(|alias| !alias.is_empty() && *alias != id);
            let student = Student { aliases: aliases.unique().collect(), name: name(cells), id };
            if cells.iter().skip(headings.len()).any(|cell| !cell.is_empty()) {
                return Err(format!(
                    "line {line} has more cells than there are headings; put quotes round a name with a comma"
                ));
            }
            student.check(&headings[id_at]).map_err(|why| format!("line {line} {why}"))?;
            students.push((*line, student));
        }
        // Someone in two sections is listed twice. Letter case does not tell folders apart everywhere.
        let students =
            students.into_iter().unique_by(|(_, student)| (student.id.clone(), student.name.clone())).collect_vec();
        if let Some((line, twin)) = students.iter().duplicates_by(|(_, student)| student.id.to_lowercase()).next() {
            return Err(format!("line {line} has the id `{}`, and so has someone above it", twin.id));
        }
        let students = students.into_iter().map(|(_, student)| student).collect();
        Ok(Roster { students, id_column: headings[id_at].clone(), staff: staff.len() })
    }
}

impl Student {
    fn check(&self, heading: &str) -> Result<(), String> {
        let Student { id, name, .. } = self;
        let is_rounded = id
            .to_lowercase()
            .split_once("e+")
            .is_some_and(|(digits, _)| digits.replace(',', ".").parse::<f64>().is_ok());
        if id.is_empty() {
            Err(format!("has no `{heading}` for {name}; fill it in, or use another column"))
        } else if is_rounded {
            Err(format!(
                "has the id `{id}`, which a spreadsheet has rounded; export it again, with that column as text"
            ))
        } else if self.folder().len() > LONGEST_FOLDER || name.len() > 2 * LONGEST_FOLDER {
            Err("has an id or a name that is far too long".into())
        } else {
            Ok(())
        }
    }

    pub(super) fn has_address(&self) -> bool {
        self.aliases.iter().chain([&self.id]).any(|alias| alias.contains('@'))
    }

    /// The id as a file's name on any system: what is not safe is written as `%2F`, so different ids never meet.
    pub(super) fn folder(&self) -> String {
        let stem = self.id.split('.').next().unwrap_or_default().to_lowercase();
        let is_device = match stem.strip_suffix(|c: char| c.is_ascii_digit()) {
            Some(port) => ["com", "lpt"].contains(&port),
            None => ["con", "prn", "aux", "nul"].contains(&stem.as_str()),
        };
        let spelt = self.id.char_indices().map(|(at, c)| {
            let is_inside = at > 0 && at + 1 < self.id.len();
            let is_safe = c.is_alphanumeric() || c == '_' || is_inside && "-.@+ ".contains(c);
            if is_safe && !(is_device && at == 0) {
                c.into()
            } else {
                c.to_string().bytes().map(|b| format!("%{b:02X}")).join("")
            }
        });
        spelt.collect()
    }
}

fn rows(text: &str, separator: u8) -> Vec<Row> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| {
        (record.position().map_or(0, csv::Position::line), record.iter().map(tidied).collect())
    };
    reader.records().flatten().map(row).collect()
}

/// Without stray spaces, and without the `="007"` or `'007` by which a spreadsheet keeps a number as text.
fn tidied(cell: &str) -> String {
    let visible = cell.replace(['\u{feff}', '\u{200b}', '\u{200e}', '\u{200f}'], "");
    let cell = visible.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).join(" ");
    let quoted = cell.strip_prefix('=').unwrap_or(&cell).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let marked = cell.strip_prefix('\'').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    quoted.filter(|inside| !inside.contains('"')).or(marked).unwrap_or(&cell).to_owned()
}

fn is_known(heading: &str) -> bool {
    [&IDS[..], &NAMES, &FIRST_NAMES, &LAST_NAMES].concat().contains(&heading)
}

/// Only the letters and digits, in lower case.
pub fn squashed(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
