//! Which learning system a class list came from.

use serde::{Deserialize, Serialize};

use super::headings::{
    EMAILS, FIRST_NAMES, GRADES, ID_NUMBERS, LAST_NAMES, MAXIMUM_GRADES, PARTICIPANT_WORDS, PARTICIPANTS, SUBMITTED,
};
use crate::table::{Row, Table, squashed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum System {
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
    Gradescope,
}

impl System {
    /// Each system's export has headings that the others' lack.
    pub(super) fn of(table: &Table) -> Option<System> {
        let has = |names: &[&str]| table.column(names).is_some();
        let starts = |names: &[&str]| table.columns(names).into_iter().eq(0..names.len());
        let is_canvas = starts(&["Student", "ID"]) || starts(&["LastName", "FirstName", "ID"]);
        if is_canvas && has(&["Section", "SIS User ID", "SIS Login ID"]) || has(&["canvas_user_id"]) {
            Some(System::Canvas)
        } else if has(&["OrgDefinedId", "End-of-Line Indicator"]) {
            Some(System::Brightspace)
        } else if has(&["Username"]) && has(&["Last Access", "Availability"])
            || starts(&["Last Name", "First Name", "Username"])
        {
            Some(System::Blackboard)
        } else if has(&["SID"]) && has(&["Role"]) {
            Some(System::Gradescope)
        } else if participants(table).is_some()
            || has(FIRST_NAMES) && has(LAST_NAMES) && (has(ID_NUMBERS) || has(&EMAILS[1..]) && !has(&["id"]))
        {
            Some(System::Moodle)
        } else {
            None
        }
    }
}

/// In Moodle's grading worksheet, the column in which each row has a word and a number, as `Participant 42`.
pub(crate) fn participants(table: &Table) -> Option<usize> {
    let column = table.column(PARTICIPANTS)?;
    let has_grades = table.column(GRADES).is_some() && table.column(MAXIMUM_GRADES).is_some();
    let is_participant = |row: &Row| PARTICIPANT_WORDS.iter().any(|word| row.cell(column).starts_with(word));
    let has_words = table.rows.iter().all(|row| row.cell(column).starts_with(char::is_alphabetic));
    (has_grades && has_words || table.rows.iter().any(is_participant)).then_some(column)
}

/// In Moodle's grading worksheet, the column of when work came. In another language it is the first of two headings
/// that differ only in brackets, as `Last modified (submission)` and `Last modified (grade)` do.
pub(crate) fn submitted(table: &Table) -> Option<usize> {
    let headings = table.headings.cells.iter();
    let stems: Vec<_> = headings.map(|heading| heading.split_once(['(', '（']).map(|(stem, _)| stem)).collect();
    let has_twin = |&column: &usize| stems[column].is_some() && stems[column + 1..].contains(&stems[column]);
    table.column(SUBMITTED).or_else(|| (0..stems.len()).find(has_twin))
}

/// Whether a row is the student whom Canvas makes for an instructor to try the course as.
pub(crate) fn is_test_student(table: &Table, row: &Row, name: &str) -> bool {
    // Its name is in the course's language, but it alone has a long hexadecimal login.
    let login = table.column(&["SIS Login ID"]);
    let has_made_up_login =
        |row: &&Row| row.cell(login).len() == 40 && row.cell(login).bytes().all(|byte| byte.is_ascii_hexdigit());
    is_test_name(name) || has_made_up_login(&row) && table.rows.iter().filter(has_made_up_login).count() == 1
}

pub(crate) fn is_test_name(name: &str) -> bool {
    ["studenttest", "teststudent"].contains(&squashed(name).as_str())
}
