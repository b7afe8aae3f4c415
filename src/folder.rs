//! A folder of generated files, which a later run replaces without touching anyone's own.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use do10_render::files::File;
use serde_json::{Value, json};

use crate::console::message;
use crate::disk::{is_same, read_if_there};
use crate::failure::{Failure, Outcome};

/// Names each file that do10 wrote, with a checksum that shows whether it has been edited since.
const MANIFEST: &str = ".do10-files.json";

/// Writes the files, and removes those of an earlier run. It changes nothing if that would lose someone's work.
pub fn replace(dir: &Path, files: &[File], input: &Path) -> Outcome {
    fs::create_dir_all(dir).map_err(Failure::file("make the folder", dir))?;
    let earlier = manifest(dir)?;
    let wanted: BTreeMap<&str, u32> = files.iter().map(|file| (&*file.name, checksum(&file.text))).collect();

    let (mut stale, mut kept) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(dir).map_err(Failure::file("read", dir))? {
        let entry = entry.map_err(Failure::file("read", dir))?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let (was, will_be) = (earlier[&name].as_u64(), wanted.get(&*name).copied());
        if was.is_none() && will_be.is_none() {
            continue;
        }
        let is =
            entry.file_type().is_ok_and(|kind| kind.is_file()).then(|| fs::read(&path).ok().map(checksum)).flatten();
        let is_input = is_same(&path, input);
        if is.is_some() && (is == will_be || is.map(u64::from) == was && !is_input) {
            stale.push(path);
            continue;
        }
        let whose = match was {
            _ if is_input => "is the program being read",
            Some(_) => "has changed since do10 wrote it",
            None => "was not written by do10",
        };
        if will_be.is_some() {
            return Err(Failure::Refused(format!("{} {whose}; move it, or name another folder", path.display())));
        }
        kept.push(format!("{} {whose}", path.display()));
    }

    for path in stale {
        fs::remove_file(&path).map_err(Failure::file("remove", &path))?;
    }
    let listed = File { name: MANIFEST.into(), text: format!("{:#}\n", json!({ "version": 1, "files": wanted })) };
    for file in [&listed].into_iter().chain(files) {
        let path = dir.join(&file.name);
        fs::write(&path, &file.text).map_err(Failure::file("write", &path))?;
    }
    kept.sort();
    kept.iter().for_each(|file| message(format_args!("note: {file}, so it stays, though it is no part of this run")));
    Ok(())
}

/// The checksum of each file of the last run.
fn manifest(dir: &Path) -> Outcome<Value> {
    let path = dir.join(MANIFEST);
    let Some(bytes) = read_if_there(&path)? else { return Ok(Value::Null) };
    match serde_json::from_slice::<Value>(&bytes) {
        Ok(manifest) if manifest["version"] == 1 => Ok(manifest["files"].clone()),
        _ => Err(Failure::Refused(format!("{} is damaged or from a newer do10; name another folder", path.display()))),
    }
}

fn checksum(content: impl AsRef<[u8]>) -> u32 {
    crc32fast::hash(content.as_ref())
}
