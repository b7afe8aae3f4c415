//! How much a run is using, of the machine and of its folder.

#[cfg(unix)]
use std::fs;
use std::io::ErrorKind;
#[cfg(target_os = "linux")]
use std::os::unix::fs::DirEntryExt;
use std::path::Path;
use std::time::Duration;

use walkdir::WalkDir;

use super::group::Group;

const MOST_FILES: usize = 5_000;
const MOST_BYTES: u64 = 256 << 20;

/// For all its processes together. Only Linux tells.
#[derive(Default)]
pub(crate) struct Usage {
    pub time: Duration,
    pub bytes: u64,
    pub threads: usize,
}

/// Measures one run.
pub(crate) struct Meter {
    /// The processes that were there before it, which need no second look. A number that is used again has a new inode.
    #[cfg(target_os = "linux")]
    strangers: rustc_hash::FxHashSet<u64>,
}

#[cfg(target_os = "linux")]
impl Meter {
    pub(crate) fn new() -> Meter {
        Meter { strangers: entries(Path::new("/proc")).map(|entry| entry.ino()).collect() }
    }

    pub(crate) fn read(&self, group: &Group) -> Usage {
        use rustix::param::{clock_ticks_per_second, page_size};

        let mut usage = Usage::default();
        for process in entries(Path::new("/proc")).filter(|entry| !self.strangers.contains(&entry.ino())) {
            // Field 5 is its group, and 14 to 17 are its own times and its ended children's.
            let stat = fields(&process.path());
            if stat.get(4) != Some(&group.id().unsigned_abs().into()) {
                continue;
            }
            let ticks: u64 = stat.iter().skip(13).take(4).sum();
            usage.time += Duration::from_millis(ticks * 1000 / clock_ticks_per_second());
            // Field 24 is its resident pages, which the first thread no longer reports once it has ended.
            let threads: Vec<_> = entries(&process.path().join("task")).collect();
            let pages = threads.last().and_then(|thread| fields(&thread.path()).get(23).copied());
            usage.bytes += pages.max(stat.get(23).copied()).unwrap_or(0) * page_size() as u64;
            usage.threads += threads.len();
            if usage.threads > super::MOST_THREADS {
                break;
            }
        }
        usage
    }
}

#[cfg(not(target_os = "linux"))]
impl Meter {
    pub(crate) fn new() -> Meter {
        Meter {}
    }

    pub(crate) fn read(&self, _: &Group) -> Usage {
        Usage::default()
    }
}

#[cfg(unix)]
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// The fields of a `stat` file, with zero for what is no number. The second is a name, which may hold any bytes.
#[cfg(target_os = "linux")]
fn fields(process: &Path) -> Vec<u64> {
    let stat = fs::read(process.join("stat")).unwrap_or_default();
    let after_name = String::from_utf8_lossy(stat.rsplit(|&byte| byte == b')').next().unwrap_or_default()).into_owned();
    [0, 0].into_iter().chain(after_name.split_whitespace().map(|field| field.parse().unwrap_or(0))).collect()
}

/// Whether a folder is within its limits. What cannot be measured is not.
pub(crate) fn is_modest(folder: &Path) -> bool {
    let mut bytes = 0;
    WalkDir::new(folder).into_iter().enumerate().all(|(files, entry)| match entry.and_then(|entry| entry.metadata()) {
        Ok(metadata) => {
            bytes += metadata.len();
            files <= MOST_FILES && bytes <= MOST_BYTES
        }
        Err(error) => error.io_error().is_some_and(|error| error.kind() == ErrorKind::NotFound),
    })
}

/// Lets the owner read, run and remove all that is in a folder, since a confined program cannot change a file's mode.
#[cfg(unix)]
pub(crate) fn unlock(folder: &Path) {
    use std::os::unix::fs::PermissionsExt;

    let mut paths = vec![folder.to_owned()];
    while let Some(path) = paths.pop() {
        let _ = fs::set_permissions(&path, fs::Permissions::from_mode(0o700));
        paths.extend(
            entries(&path)
                .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()))
                .map(|entry| entry.path()),
        );
    }
}

#[cfg(not(unix))]
pub(crate) fn unlock(_: &Path) {}
