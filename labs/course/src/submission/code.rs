//! The programs in a submission, with the files that go with each.

use do10_labs::lab::tasks::Task;
use itertools::Itertools;

use super::{Refusal, Submission, is_below, is_copy_of, read};
use crate::Status;
use crate::code::{Files, unrunnable};
use crate::tree::Item;

/// Each is built and run.
const MOST_PROGRAMS: usize = 4;
const MOST_SEARCHED: usize = 24;
#[rustfmt::skip]
const SOURCES: [&str; 20] = [
    "py", "rs", "c", "h", "cc", "cpp", "hpp", "java", "kt", "scala", "hs", "ml", "go", "js", "ts", "rb", "rkt", "cs",
    "sh", "ipynb",
];

/// Code that the student has begun.
pub(crate) struct Program {
    /// Its entry point.
    pub file: Item,
    pub is_main: bool,
    pub files: Files,
    /// Why some of its source is not among the files.
    pub fault: Option<String>,
    /// Of the source that the student wrote, without comments or layout.
    pub fingerprint: Option<String>,
}

impl Submission {
    /// Those of the latest attempt that has any code.
    pub(crate) fn programs(&self, task: Task) -> Result<Vec<Program>, Refusal> {
        let mut entries = self.files.iter().filter(|file| entry_point(file).is_some()).collect_vec();
        let latest = entries.iter().map(|file| file.attempt).max();
        entries.retain(|file| Some(file.attempt) == latest);
        let starters = task.starters();

        let mut programs: Vec<Program> = Vec::new();
        // The entry points of one folder, under their own names, are one program.
        let is_exact = |file: &Item| Files::ENTRY_POINTS.contains(&file.name());
        let distinct = entries.iter().unique_by(|file| if is_exact(file) { file.folder() } else { &file.path[..] });
        for (searched, &entry) in distinct.enumerate() {
            let mut program = self.program(entry, &starters);
            program.is_main = !is_below(entry, &entries);
            let is_begun = unrunnable(task, &program.files).is_none_or(|verdict| verdict.started);
            if (is_begun || program.fault.is_some()) && programs.iter().all(|other| other.files != program.files) {
                programs.push(program);
            }
            if programs.len() > MOST_PROGRAMS || searched == MOST_SEARCHED {
                return Err((Status::Ambiguous, "there are many versions of the code; keep one".into()));
            }
        }
        Ok(programs)
    }

    fn program(&self, entry: &Item, starters: &[(String, String)]) -> Program {
        let (root, own_name) = (entry.folder(), entry_point(entry).unwrap_or_default());
        let below = self.files.iter().filter(|file| file.folder().starts_with(root));
        let name = |file: &Item| {
            let path = file.path[root.len()..].join("/");
            match path.strip_suffix(".txt") {
                _ if file.path == entry.path => own_name.into(),
                Some(source) if is_source(file) => source.into(),
                _ => path,
            }
        };
        // Files that were uploaded one by one lie among others, which must not crowd them out.
        let in_order = below.sorted_by_key(|file| (file.path != entry.path, !is_code(file), file.path.len()));

        let (mut files, mut fault, mut sources) = (Files::default(), None, Vec::new());
        for file in in_order.unique_by(|file| name(file)) {
            let added =
                read(file, Files::MOST_BYTES).and_then(|bytes| files.add(&name(file), &bytes[..]).map(|()| bytes));
            match added {
                Ok(bytes) if is_source(file) => sources.extend(own_source(&name(file), &bytes, starters)),
                Ok(_) => {}
                Err(why) => {
                    fault = is_code(file).then(|| format!("{} was left out: {why}", file.shown()));
                    break;
                }
            }
        }
        sources.sort();
        let fingerprint = (!sources.is_empty()).then(|| {
            hmac_sha256::Hash::hash(sources.concat().as_bytes())[..12].iter().map(|byte| format!("{byte:02x}")).join("")
        });
        Program { file: entry.clone(), is_main: true, files, fault, fingerprint }
    }
}

/// A file's source without comments or layout, unless it is the plumbing or a starter as it was handed out.
fn own_source(name: &str, bytes: &[u8], starters: &[(String, String)]) -> Option<String> {
    let bare = |text: &str| -> String {
        let code = text.lines().flat_map(|line| line.split("//").next()?.split('#').next());
        code.flat_map(str::split_whitespace).collect()
    };
    let source = bare(&String::from_utf8_lossy(bytes));
    match starters.iter().find(|(starter, _)| base(starter) == name) {
        Some((_, starter)) if !Files::ENTRY_POINTS.contains(&name) || bare(starter) == source => None,
        _ => Some(source).filter(|source| !source.is_empty()),
    }
}

/// The entry point that this is a copy of.
fn entry_point(file: &Item) -> Option<&'static str> {
    Files::ENTRY_POINTS.into_iter().find(|name| is_copy_of(file.name(), &name.to_lowercase()))
}

fn base(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn is_code(file: &Item) -> bool {
    is_source(file) || entry_point(file).is_some()
}

/// An editor or a mail system may have added `.txt` to its name.
pub(crate) fn is_source(file: &Item) -> bool {
    let name = file.name().to_lowercase();
    name.strip_suffix(".txt").unwrap_or(&name).rsplit_once('.').is_some_and(|(_, ending)| SOURCES.contains(&ending))
}
