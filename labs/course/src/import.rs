//! `import.csv`: the scores, laid out for the learning system that the roster came from.

use csv::QuoteStyle;
use do10_labs::lab::rounded;
use itertools::Itertools;

use super::roster::headings::{EMAILS, FIRST_NAMES, GRADES, ID_NUMBERS, LAST_NAMES, MAXIMUM_GRADES};
use super::table::{Row, as_text, number, squashed, written};
use super::{Assignment, Grade, Roster, System};

/// What follows an item's name in Brightspace's heading for it.
const POINTS_GRADE: &str = " Points Grade";

pub(crate) struct Import {
    roster: Roster,
    /// The system's name for the assignment.
    item: String,
    /// Its column in the roster, if it was in the gradebook when that was exported.
    column: Option<usize>,
}

impl Import {
    pub(crate) fn new(roster: Roster, assignment: &Assignment) -> Import {
        let headings = &roster.table.headings.cells;
        let names = match &assignment.gradebook_column {
            Some(name) => vec![name.clone()],
            // The first names a new item. Some systems refuse the punctuation of a title.
            None if assignment.is_lab() => {
                vec![format!("Lab {}", assignment.name), format!("Lab {}", assignment.lab.number), assignment.title()]
            }
            None => vec![assignment.stem(), assignment.title()],
        };
        let is_it = |heading: &String| {
            names.iter().any(|name| name == heading || squashed(name) == squashed(item_name(heading)))
        };
        let column = headings.iter().positions(is_it).exactly_one().ok().filter(|_| roster.system.is_some());
        let column = roster.participants.and(roster.table.column(GRADES)).or(column);
        Import { item: column.map_or(&names[0], |column| &headings[column]).clone(), column, roster }
    }

    /// What the system's own item is out of, if the roster says. Scores are scaled to that.
    pub(crate) fn maximum(&self) -> Option<f64> {
        let (table, column) = (&self.roster.table, self.column?);
        let after = |mark: &str| self.item.split_once(mark)?.1.split([' ', '>', ']']).next();
        let written = match self.roster.system? {
            System::Canvas => self.roster.points_possible.as_ref()?.cell(column),
            System::Moodle => table.rows.first()?.cell(table.column(MAXIMUM_GRADES)),
            System::Blackboard => after("[Total Pts: ")?,
            System::Brightspace => after("MaxPoints:")?,
            System::Gradescope => return None,
        };
        number(written).filter(|&maximum| maximum > 0.0)
    }

    /// The grade that the system had for a student when the roster was exported, unless that is none or 0.
    fn shown(&self, student: usize) -> Option<&str> {
        let cell = self.roster.table.rows.get(student)?.cell(self.column?);
        (!["", "-"].contains(&cell) && number(cell) != Some(0.0)).then_some(cell)
    }

    /// What the roster says against a zero for handing nothing in.
    pub(crate) fn against_zero(&self, student: usize) -> Option<String> {
        match self.shown(student) {
            Some(cell) => Some(format!("the roster has `{cell}` under `{}`, which import.csv leaves alone", self.item)),
            None => self.roster.shows_submission(student).then(|| "the roster says that they submitted".into()),
        }
    }

    /// A warning, if importing would lower a grade that the roster shows, or take back Canvas's excuse.
    pub(crate) fn lowered(&self, grades: &[Grade], max_score: f64) -> Option<String> {
        let mut losers = Vec::new();
        for (student, grade) in grades.iter().enumerate() {
            let Some((shown, score)) = self.shown(student).zip(self.scaled(grade, max_score)) else { continue };
            if shown.eq_ignore_ascii_case("EX") || number(shown).is_some_and(|shown| score < shown - 0.01) {
                losers.push(format!("{} from {shown} to {score}", grade.student.id));
            }
        }
        (!losers.is_empty()).then(|| format!("import.csv changes grades that the roster shows: {}", losers.join(", ")))
    }

    fn scaled(&self, grade: &Grade, max_score: f64) -> Option<f64> {
        grade.score().map(|score| rounded(score * self.maximum().unwrap_or(max_score) / max_score))
    }

    /// A score that is in doubt is empty. An empty cell may erase a grade, so one who has a grade then gets no row.
    pub(crate) fn csv(&self, grades: &[Grade], max_score: f64) -> Vec<u8> {
        let maximum = self.maximum().unwrap_or(max_score);
        let score = |grade: &Grade| self.scaled(grade, max_score).map(|score| score.to_string());
        let scores = grades.iter().map(|grade| score(grade).unwrap_or_default()).collect_vec();
        let mut rows = match self.roster.system {
            Some(System::Canvas) => self.for_canvas(scores, maximum),
            Some(System::Moodle) if self.roster.participants.is_some() && self.column.is_some() => {
                self.worksheet(scores)
            }
            Some(System::Moodle) => {
                let ids = [FIRST_NAMES, LAST_NAMES, ID_NUMBERS, EMAILS, &[self.roster.id_column.as_str()]];
                self.copied(&ids, &self.item, scores)
            }
            Some(System::Blackboard) => {
                self.copied(&[&["Last Name"], &["First Name"], &["Username"], &["Student ID"]], &self.item, scores)
            }
            Some(System::Brightspace) => self.for_brightspace(scores),
            Some(System::Gradescope) | None => {
                let row = |(grade, score): (&Grade, String)| {
                    vec![as_text(&grade.student.id), as_text(&grade.student.name), score]
                };
                let headings = [&self.roster.id_column, "name", &self.item].map(as_text).into();
                [headings].into_iter().chain(grades.iter().zip(scores).map(row)).collect()
            }
        };
        // Every layout ends with a row for each student.
        let students = rows.split_off(rows.len().saturating_sub(grades.len()));
        for (student, (row, grade)) in students.into_iter().zip(grades).enumerate() {
            if grade.score().is_some() || self.shown(student).is_none() {
                rows.push(row);
            }
        }
        let is_blackboard = self.roster.system == Some(System::Blackboard);
        written(&rows, if is_blackboard { QuoteStyle::Always } else { QuoteStyle::Necessary })
    }

    /// Canvas takes these columns only in this order, and the two from the SIS only together.
    fn for_canvas(&self, scores: Vec<String>, maximum: f64) -> Vec<Vec<String>> {
        let (table, students) = (&self.roster.table, &self.roster.students);
        let has = |heading: &&str| table.column(&[heading]).is_some();
        let mut headings =
            if table.headings.cell(0) == "LastName" { vec!["LastName", "FirstName"] } else { vec!["Student"] };
        headings.extend(["ID", "SIS User ID", "SIS Login ID"]);
        headings.extend(["Integration ID", "Root Account"].into_iter().filter(has));
        headings.push("Section");

        let mut points = vec![String::new(); headings.len()];
        points[0] = "    Points Possible".into();
        points.push(maximum.to_string());
        let mut rows = vec![headings.iter().copied().chain([self.item.as_str()]).map(as_text).collect(), points];
        for ((row, student), score) in table.rows.iter().zip(students).zip(scores) {
            // The export of a set of groups has other headings.
            let cell = |&heading: &&str| match heading {
                "Student" => &student.name,
                "ID" => row.cell(table.column(&["ID", "canvas_user_id"])),
                _ => row.cell(table.column(&[heading])),
            };
            rows.push(headings.iter().map(cell).map(as_text).chain([score]).collect());
        }
        rows
    }

    /// Moodle wants its worksheet back as it was, in the site's language, with the grades filled in.
    fn worksheet(&self, scores: Vec<String>) -> Vec<Vec<String>> {
        let table = &self.roster.table;
        let as_written = |row: &Row, score: Option<String>| {
            let cell = |column: usize| match &score {
                Some(score) if Some(column) == self.column => score.clone(),
                _ => as_text(row.as_written.get(column).map_or("", String::as_str)),
            };
            (0..table.headings.cells.len()).map(cell).collect()
        };
        let rows = table.rows.iter().zip(scores).map(|(row, score)| as_written(row, Some(score)));
        [as_written(&table.headings, None)].into_iter().chain(rows).collect()
    }

    fn for_brightspace(&self, scores: Vec<String>) -> Vec<Vec<String>> {
        let heading =
            if self.item.contains(POINTS_GRADE) { self.item.clone() } else { format!("{}{POINTS_GRADE}", self.item) };
        let mut rows = self.copied(&[&["OrgDefinedId"], &["Username"]], &heading, scores);
        for (number, row) in rows.iter_mut().enumerate() {
            row.push(if number == 0 { "End-of-Line Indicator" } else { "#" }.into());
        }
        rows
    }

    /// Those of these columns that the roster has, and then the scores.
    fn copied(&self, columns: &[&[&str]], heading: &str, scores: Vec<String>) -> Vec<Vec<String>> {
        let table = &self.roster.table;
        let columns = columns.iter().filter_map(|names| table.column(names)).unique().collect_vec();
        let copy = |(row, last): (&Row, String)| {
            columns.iter().map(|&column| as_text(row.cell(column))).chain([last]).collect()
        };
        [(&table.headings, as_text(heading))].into_iter().chain(table.rows.iter().zip(scores)).map(copy).collect()
    }
}

/// `Lab 5` from `Lab 5 (123)`, `Lab 5 [Total Pts: 20 Score] |123` or `Lab 5 Points Grade <Numeric MaxPoints:20>`,
/// and from Moodle's `Assignment: Lab 5 (Real)`.
fn item_name(heading: &str) -> &str {
    if let Some(name) = heading.strip_suffix(" (Real)") {
        return name.strip_prefix("Assignment: ").unwrap_or(name);
    }
    let numbered = heading.rsplit_once(" (").filter(|(_, id)| id.trim_end_matches(')').parse::<u64>().is_ok());
    let cut = numbered.or(heading.split_once(" [Total Pts")).or(heading.split_once(POINTS_GRADE));
    cut.map_or(heading, |(name, _)| name)
}
