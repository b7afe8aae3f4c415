//! What has happened in a lab's folder: the mistakes that were named, and when all was right. It outlasts the sheet.

use std::fs;
use std::path::Path;

use do10_course::output::write_over;
use do10_labs::lab::progress::Attempt;
use serde_json::{Value, json};

const FILE: &str = ".mistakes.json";
const VERSION: u64 = 1;

/// Adds what is stored to an attempt. Mistakes that this do10 does not know are passed over.
pub(crate) fn read(dir: &Path, attempt: &mut Attempt) {
    let stored = stored(dir);
    attempt.right_at = stored["right_at"].as_u64();
    for name in stored["mistakes"].as_array().into_iter().flatten() {
        if let Ok(mistake) = serde_json::from_value(name.clone()) {
            let named_at = stored["named_at"][name.as_str().unwrap_or_default()].as_u64();
            attempt.mistakes.push((mistake, named_at.unwrap_or(0)));
        }
    }
}

/// It is only for advice, so a folder that cannot be written to is marked all the same.
pub(crate) fn add(dir: &Path, attempt: &Attempt) {
    let stored = stored(dir);
    let mut names = stored["mistakes"].as_array().cloned().unwrap_or_default();
    let mut named_at = stored["named_at"].as_object().cloned().unwrap_or_default();
    let mut is_new = attempt.right_at != stored["right_at"].as_u64();
    for &(mistake, time) in &attempt.mistakes {
        if !names.contains(&mistake.name().into()) {
            names.push(mistake.name().into());
            named_at.insert(mistake.name().into(), time.into());
            is_new = true;
        }
    }
    if is_new && stored["version"].as_u64().is_none_or(|version| version <= VERSION) {
        let all = json!({ "version": VERSION, "mistakes": names, "named_at": named_at, "right_at": attempt.right_at });
        _ = write_over(&dir.join(FILE), format!("{all:#}\n").as_bytes());
    }
}

fn stored(dir: &Path) -> Value {
    fs::read(dir.join(FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}
