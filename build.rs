//! Builds the book's examples and lectures into the command, and links it to start quickly.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // Relocating the command would take a tenth of the time that a short program needs.
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    for folder in ["examples", "examples/analyses", "examples/analyses/chapters", "examples/chapters", "lectures"] {
        println!("cargo::rerun-if-changed=book/{folder}");
        let mut names = Vec::new();
        for entry in fs::read_dir(Path::new("book").join(folder))? {
            let entry = entry?;
            if entry.file_type()?.is_file() {
                names.extend(entry.file_name().into_string());
            }
        }
        names.sort();
        let entry = |name| {
            format!(r#"({name:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/book/{folder}/", {name:?}))),"#)
        };
        let entries: String = names.iter().filter(|name| !name.starts_with('.')).map(entry).collect();
        let list = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join(folder.replace('/', "-") + ".rs");
        fs::write(list, format!("&[{entries}]"))?;
    }
    Ok(())
}
