//! The course's secret, from which every variant is drawn.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::files::{failed, read_source};
use super::{Error, Result};
use crate::output;

pub(crate) const FILE: &str = "secret";
/// What the file's one line starts with, and so the version of its format.
const PREFIX: &str = "do10-secret-1:";
const BYTES: usize = 32;

/// Its hexadecimal digits.
pub(crate) struct Secret(String);

impl Secret {
    /// Writes a new one that only its owner can read, and that git ignores. One that is there already stands.
    pub(crate) fn create(dir: &Path) -> Result<()> {
        let (path, ignore) = (dir.join(FILE), dir.join(".gitignore"));
        let lines =
            format!("\n# Whoever has this can work out every student's variant. Back it up elsewhere.\n/{FILE}\n");
        if !ignore.exists() {
            output::write_over(&ignore, lines.trim_start().as_bytes())?;
        }
        let ignored = fs::read(&ignore).map_err(failed("read", &ignore))?;
        if !String::from_utf8_lossy(&ignored).contains(lines.trim()) {
            output::write_over(&ignore, &[&ignored, lines.as_bytes()].concat())?;
        }
        if fs::metadata(&path).is_ok_and(|there| there.len() > 0) {
            return Secret::read(dir).map(drop);
        }

        let mut bytes = [0; BYTES];
        getrandom::fill(&mut bytes).map_err(failed("make", &path))?;
        let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        // A temporary file is private from the start.
        let mut file = tempfile::NamedTempFile::new_in(dir).map_err(failed("write", &path))?;
        writeln!(file, "{PREFIX}{digits}").map_err(failed("write", &path))?;
        file.persist(&path).map(drop).map_err(failed("write", &path))
    }

    pub(crate) fn read(dir: &Path) -> Result<Secret> {
        let path = dir.join(FILE);
        if fs::metadata(&path).is_err() {
            return Err(Error(format!(
                "{} is missing; git does not keep it, so copy it from where the course was made",
                path.display()
            )));
        }
        // Copying a file often loosens its mode. Where modes cannot be set there is no more to be done.
        #[cfg(unix)]
        let _ = fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o600));
        match read_source(&path)?.text.trim().strip_prefix(PREFIX) {
            Some(digits) if digits.len() == 2 * BYTES && digits.bytes().all(|b| b.is_ascii_hexdigit()) => {
                Ok(Secret(digits.into()))
            }
            _ => Err(Error(format!("{} is damaged, or from a newer do10", path.display()))),
        }
    }

    /// The first eight bytes of HMAC-SHA-256 over the words, a line each. This rule must never change.
    pub(crate) fn seed(&self, words: &[&str]) -> u64 {
        let [a, b, c, d, e, f, g, h, ..] = hmac_sha256::HMAC::mac(words.join("\n"), &self.0);
        u64::from_be_bytes([a, b, c, d, e, f, g, h])
    }
}
