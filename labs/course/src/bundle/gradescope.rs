//! What Gradescope wants at the root of an autograder.

use do10_labs::lab::tasks::Toolchain;
use itertools::Itertools;

/// What is installed for a course that names no languages.
pub(crate) const USUAL: [Toolchain; 5] =
    [Toolchain::Python, Toolchain::Rust, Toolchain::C, Toolchain::Cpp, Toolchain::Java];

pub(crate) fn files(languages: &[Toolchain]) -> Vec<(String, Vec<u8>)> {
    let setup = match languages {
        [] => "#!/bin/bash\n# There is no code to run.\n".into(),
        _ => include_str!("setup.sh").replace("PACKAGES", &languages.iter().flat_map(packages).unique().join(" ")),
    };
    vec![("setup.sh".into(), setup.into()), ("run_autograder".into(), include_bytes!("run_autograder").into())]
}

/// Ubuntu's.
fn packages(language: &Toolchain) -> &'static [&'static str] {
    match language {
        Toolchain::Python => &["python3"],
        Toolchain::Rust => &["rustc", "gcc", "libc6-dev"],
        Toolchain::C => &["gcc", "libc6-dev", "make"],
        Toolchain::Cpp => &["g++", "make"],
        Toolchain::Java => &["default-jdk-headless"],
    }
}
