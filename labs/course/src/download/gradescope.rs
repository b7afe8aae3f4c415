//! The index of a Gradescope export, which says whose each folder is.

use std::io::{BufRead, BufReader, Read};

use rustc_hash::FxHashMap;

use crate::time::Time;

pub(crate) const INDEX: &str = "submission_metadata.yml";
const LARGEST_INDEX: u64 = 2 << 30;

#[derive(Default)]
pub(crate) struct Submission {
    pub submitters: Vec<Submitter>,
    pub time: Option<Time>,
}

#[derive(Default)]
pub(crate) struct Submitter {
    pub name: String,
    pub id: String,
    pub email: String,
}

/// By folder. The file also holds the output of every attempt, so it is skimmed a line at a time and never loaded.
pub(super) fn read(index: impl Read) -> FxHashMap<String, Submission> {
    let (mut submissions, mut is_listing) = (Vec::<(String, Submission)>::new(), false);
    for line in BufReader::new(index.take(LARGEST_INDEX)).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_end();
        if let Some(folder) = line.strip_suffix(':').filter(|_| !line.starts_with(' ')) {
            submissions.push((unquoted(folder), Submission::default()));
        }
        let Some((_, submission)) = submissions.last_mut() else { continue };
        if let Some(time) = line.strip_prefix("  :created_at:") {
            submission.time = Time::parse_universal(&unquoted(time));
        }
        if line.starts_with("  :") || !line.starts_with(' ') {
            is_listing = line == "  :submitters:";
        } else if is_listing {
            submission.add(line.trim_start());
        }
    }
    submissions.into_iter().collect()
}

impl Submission {
    /// Takes a line of the list of submitters, in which a dash starts the next.
    fn add(&mut self, line: &str) {
        if line.starts_with('-') {
            self.submitters.push(Submitter::default());
        }
        match (self.submitters.last_mut(), line.trim_start_matches([' ', '-']).split_once(": ")) {
            (Some(submitter), Some((":name", value))) => submitter.name = unquoted(value),
            (Some(submitter), Some((":sid", value))) => submitter.id = unquoted(value),
            (Some(submitter), Some((":email", value))) => submitter.email = unquoted(value),
            _ => {}
        }
    }
}

fn unquoted(value: &str) -> String {
    value.trim_matches(['\'', '"', ' ']).into()
}
