//! `overrides.csv`: what the instructor has decided, which outlasts regrading.

use super::roster::{Directory, headings};
use super::table::{Row, Table, number, squashed};
use super::{Assignment, Roster};

pub(crate) const FILE: &str = "overrides.csv";
pub(crate) const HEADINGS: [&str; 6] = ["lab", "id", "question", "score", "days-late", "comment"];
/// What the file of answers to mark has besides.
pub(crate) const TO_READ: [&str; 2] = ["out-of", "answer"];

pub(crate) struct Override {
    /// By their places in the roster.
    pub students: Vec<usize>,
    pub change: Change,
    /// The student sees it.
    pub comment: String,
}

pub(crate) enum Change {
    /// The final score, from which no penalty is taken.
    Score(f64),
    Question(String, f64),
    DaysLate(u32),
    CommentOnly,
}

/// Reads the rows of one assignment.
pub(crate) struct Reader<'a> {
    pub assignment: &'a Assignment,
    /// Whether the course has an assignment of this name, and what it calls it.
    pub known: &'a dyn Fn(&str) -> Option<String>,
    pub roster: &'a Roster,
    /// Each question's id and points.
    pub questions: &'a [(String, f64)],
    /// The ids of those that a person marks.
    pub written: &'a [&'a str],
}

impl Reader<'_> {
    pub(crate) fn parse(&self, bytes: &[u8]) -> Result<Vec<Override>, String> {
        if bytes.trim_ascii().is_empty() {
            return Ok(Vec::new());
        }
        let headless = || format!("its first line must have the headings {}", HEADINGS.join(","));
        let table = Table::parse(bytes, &HEADINGS[..1], &HEADINGS)?.ok_or_else(headless)?;
        let columns = HEADINGS.map(|heading| table.column(&[heading]));
        let is_other = |&column: &usize| {
            !columns.contains(&Some(column)) && table.rows.iter().any(|row| !row.cell(column).is_empty())
        };
        // Passing over a column would lose a decision, unless it only says who the student is or what they wrote.
        let names = [table.columns(headings::NAMES), table.columns(&TO_READ)].concat();
        if let Some(other) = (0..table.headings.cells.len()).filter(is_other).find(|column| !names.contains(column)) {
            return Err(format!(
                "there is no column `{}`; there are {}",
                table.headings.cell(other),
                HEADINGS.join(", ")
            ));
        }
        let (directory, mut overrides) = (Directory::new(&self.roster.students), Vec::<Override>::new());
        for row in &table.rows {
            table.check_width(row)?;
            for new in self.row(row, columns, &directory).map_err(|why| format!("line {} {why}", row.line))? {
                if overrides.iter().any(|old| old.clashes_with(&new)) {
                    return Err(format!("line {} overrides what a line above it does; keep one", row.line));
                }
                overrides.push(new);
            }
        }
        Ok(overrides)
    }

    fn row(&self, row: &Row, columns: [Option<usize>; 6], directory: &Directory) -> Result<Vec<Override>, String> {
        let [lab, id, question, score, days_late, comment] = columns.map(|column| row.cell(column));
        let name = (self.known)(&lab.to_lowercase().replace(' ', ""));
        if name.ok_or(format!("has the lab `{lab}`, which the course does not set"))? != self.assignment.name {
            return Ok(Vec::new());
        }
        let students = match (directory.with_id(id), self.roster.teams.named(id)) {
            (students, _) if students.len() == 1 => students,
            (students, Some(team)) if students.is_empty() => team.into(),
            _ => return Err(format!("has the id `{id}`, which is not that of one student or team of the roster")),
        };
        // A question that a person marks needs no excuse for its score, and may not have one yet.
        let is_written = self.written.iter().any(|written| squashed(written) == squashed(question));
        if is_written && score.is_empty() && days_late.is_empty() {
            return Ok(Vec::new());
        } else if comment.is_empty() && !(is_written && days_late.is_empty()) {
            return Err("has no comment; say why, for the student and for the record".into());
        }

        let mut changes = Vec::new();
        if !score.is_empty() || !question.is_empty() {
            changes.push(self.score(question, score)?);
        }
        if !days_late.is_empty() {
            let days = number(days_late).filter(|days| days.fract() == 0.0 && *days >= 0.0);
            changes.push(Change::DaysLate(days.ok_or(format!("has `{days_late}` for whole days late"))? as u32));
        }
        if changes.is_empty() {
            changes.push(Change::CommentOnly);
        }
        Ok(changes
            .into_iter()
            .map(|change| Override { students: students.clone(), change, comment: comment.into() })
            .collect())
    }

    fn score(&self, question: &str, written: &str) -> Result<Change, String> {
        let within = |most: f64| {
            // `+2` could be read as two points or as two more.
            let score =
                number(written).filter(|score| !written.starts_with('+') && (0.0..=most + 1e-6).contains(score));
            score.ok_or(format!("has the score `{written}`, which is not a number from 0 to {most}"))
        };
        if question.is_empty() {
            return within(do10_labs::lab::rounded(self.questions.iter().map(|(_, points)| points).sum()))
                .map(Change::Score);
        }
        let Some((id, points)) = self.questions.iter().find(|(id, _)| squashed(id) == squashed(question)) else {
            let ids: Vec<&str> = self.questions.iter().map(|(id, _)| id.as_str()).collect();
            return Err(format!("has the question `{question}`; there are {}", ids.join(", ")));
        };
        Ok(Change::Question(id.clone(), within(*points)?))
    }
}

impl Override {
    fn clashes_with(&self, other: &Override) -> bool {
        let is_same_thing = match (&self.change, &other.change) {
            (Change::Score(_), Change::Score(_)) | (Change::DaysLate(_), Change::DaysLate(_)) => true,
            (Change::Question(a, _), Change::Question(b, _)) => a == b,
            _ => false,
        };
        is_same_thing && self.students.iter().any(|student| other.students.contains(student))
    }
}
