//! Reads the table that a student's code gives, and compares it with the key.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::Value;

use super::facts::{Table, table};
use super::task::{Fault, Rows};

/// A number and its digits are the same member, and a lone member is a set of one.
pub(crate) fn read_table(answer: &Value) -> Result<Table, Fault> {
    let unreadable = |words| Fault::new("gives a table that cannot be read", words);
    let member = |value: &Value| match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err(unreadable(format!("`{:.80}` is neither a string nor a number.", value.to_string()))),
    };
    let rows =
        answer.as_object().ok_or_else(|| unreadable("A table is a JSON object, with a key for each row.".into()))?;
    let set = |value: &Value| match value {
        Value::Array(members) => members.iter().map(member).collect(),
        Value::Null => Ok(Vec::new()),
        lone => member(lone).map(|member| vec![member]),
    };
    Ok(table(rows.iter().map(|(row, value)| Ok((row, set(value)?))).collect::<Result<Vec<_>, Fault>>()?))
}

pub(crate) fn compare(key: &Table, given: &Table, rows: Rows, lacks: &str, extra: &str) -> Result<(), Fault> {
    let none = BTreeSet::new();
    let unspaced = |set: &BTreeSet<String>| set.iter().map(|member| member.replace(' ', "")).collect::<BTreeSet<_>>();
    for row in key.keys().chain(given.keys()).sorted_by_key(|row| (row.len(), *row)) {
        let [right, theirs] = [key, given].map(|table| table.get(row).unwrap_or(&none));
        let (kind, hint) = match [right, theirs].map(unspaced) {
            [right, theirs] if right == theirs => continue,
            [right, theirs] if theirs.is_subset(&right) => ("leaves something out", lacks),
            [_, theirs] if has_numbers(rows) && theirs.len() == 1 && !right.is_empty() => {
                ("gives a wrong number", extra)
            }
            _ => ("includes something that does not belong", extra),
        };
        let words =
            format!("For {row:.80} it gives {}, and the answer is {}. {hint}", shown(theirs, rows), shown(right, rows));
        return Err(Fault::new(kind, words));
    }
    Ok(())
}

/// A line for each row.
pub(super) fn listing(table: &Table, rows: Rows) -> String {
    let sorted = table.iter().sorted_by_key(|(row, _)| (row.len(), *row));
    sorted.map(|(row, set)| format!("{row}: {}\n", shown(set, rows))).collect()
}

fn has_numbers(rows: Rows) -> bool {
    matches!(rows, Rows::LineToNumber | Rows::NameToNumber)
}

fn shown(set: &BTreeSet<String>, rows: Rows) -> String {
    let members = set.iter().sorted_by_key(|member| (member.len(), *member)).join(", ");
    match set.len() {
        0 if has_numbers(rows) => "nothing".into(),
        1 if has_numbers(rows) => format!("{members:.300}"),
        _ => format!("{{{members:.300}}}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_not_shown_as_a_set() {
        let fault = compare(&table([(1, [3])]), &table([(1, [1])]), Rows::LineToNumber, "", "").unwrap_err();
        assert_eq!(fault.kind, "gives a wrong number");
        assert!(fault.paragraphs[0].contains("it gives 1, and the answer is 3."));
    }
}
