//! The book's files that the command has in it, each with its text.

use std::path::Path;

pub(crate) type Files = &'static [(&'static str, &'static str)];

pub(crate) const EXAMPLES: Files = include!(concat!(env!("OUT_DIR"), "/examples.rs"));
/// The small programs that the chapters and lectures work on.
pub(crate) const CHAPTER_EXAMPLES: Files = include!(concat!(env!("OUT_DIR"), "/examples-chapters.rs"));
/// Analyses in do10's own notation.
pub(crate) const ANALYSES: Files = include!(concat!(env!("OUT_DIR"), "/examples-analyses.rs"));
pub(crate) const CHAPTER_ANALYSES: Files = include!(concat!(env!("OUT_DIR"), "/examples-analyses-chapters.rs"));
pub(crate) const LECTURES: Files = include!(concat!(env!("OUT_DIR"), "/lectures.rs"));

pub(crate) fn programs() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    EXAMPLES.iter().chain(CHAPTER_EXAMPLES).copied()
}

pub(crate) fn analyses() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    ANALYSES.iter().chain(CHAPTER_ANALYSES).copied()
}

/// A file's name without its ending.
pub(crate) fn stem(file: &str) -> &str {
    Path::new(file).file_stem().and_then(|stem| stem.to_str()).unwrap_or(file)
}
