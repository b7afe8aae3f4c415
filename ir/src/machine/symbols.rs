//! What the assembler and the linker call routines, areas and variables. Routines and COMMON are as gfortran has them.

use std::fmt::Write;

use super::Reg;
use crate::{Area, AreaKind, Routine, RoutineKind};

/// The main program or fragment. `main` calls it.
pub const MAIN: &str = "MAIN__";

/// The C library's routines that compiled code may call. Those for reals are also called with an `f` at the end.
#[rustfmt::skip]
const LIBRARY: [&str; 41] = [
    "exp", "log", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "pow", "fmod",
    "asinh", "acosh", "atanh", "erf", "erfc", "tgamma", "lgamma", "hypot", "nextafter", "scalb", "logb",
    "j0", "j1", "y0", "y1", "realloc", "memcpy",
    "trunc", "round", "calloc", "free", "memset", "exit", "printf", "strtod", "strtol",
];

pub fn routine(routine: &Routine) -> String {
    match routine.kind {
        RoutineKind::Fragment | RoutineKind::Main => MAIN.into(),
        RoutineKind::Subprogram | RoutineKind::External => plain(&routine.name) + "_",
    }
}

pub fn area(area: &Area) -> String {
    match area.kind {
        AreaKind::Common if area.name.is_empty() => "__BLNK__".into(),
        AreaKind::Common => plain(&area.name) + "_",
        AreaKind::Saved => plain(&area.name) + ".saved",
    }
}

/// A variable goes by its own name, with `.var` if that could be taken for something else.
pub fn variable(name: &str) -> String {
    let is_library = |name: &str| LIBRARY.contains(&name);
    let is_taken = Reg::named(&name.to_lowercase()).is_some()
        || name == "main"
        || name.starts_with('_')
        || name.ends_with('_')
        || is_library(name)
        || name.strip_suffix('f').is_some_and(is_library);
    plain(name) + if is_taken { ".var" } else { "" }
}

/// The constant that says how many bytes lie between one offset and the next, in an array that 3AC does not declare.
pub fn unit(array: &str) -> String {
    variable(array) + ".unit"
}

/// Any other character becomes its code between two `$`s, so no name can be more than a name.
fn plain(name: &str) -> String {
    let mut plain = String::new();
    for c in name.chars() {
        if c.is_ascii_alphabetic() || c == '_' || c.is_ascii_digit() && !plain.is_empty() {
            plain.push(c);
        } else {
            _ = write!(plain, "{}${:x}$", if plain.is_empty() { "_" } else { "" }, u32::from(c));
        }
    }
    plain
}
