//! The lines that say what sort of analysis it is.

use do10_ir::dataflow::spec::Members;
use do10_ir::dataflow::{Direction, Meet};
use itertools::Itertools;

use super::entries::{Entries, Keyword, Piece};
use super::{Read, VERSION};
use crate::limits;

pub(crate) fn check_version(entries: &Entries) -> Read<()> {
    let Some(version) = entries.heading(Keyword::Version) else { return Ok(()) };
    match version.text.trim_end_matches(".0").parse::<u32>() {
        Ok(1..=VERSION) => Ok(()),
        Ok(later) if later > VERSION => Err(version
            .error(format!("this is in version {later} of the notation, and this do10 reads version {VERSION}"))
            .help("use a newer do10")),
        _ => Err(version.error("this is not a version of the notation").help(format!("write `version {VERSION}`"))),
    }
}

/// A name or a sentence, on one line and without any quotes round it.
pub(crate) fn prose(piece: Piece) -> Read<String> {
    if piece.text.chars().count() > limits::ANALYSIS_WORDS {
        return Err(piece.error(format!("this is too long: the limit is {} letters", limits::ANALYSIS_WORDS)));
    }
    let quoted = piece.text.strip_prefix(['"', '“']).and_then(|rest| rest.strip_suffix(['"', '”']));
    let words = quoted.unwrap_or(piece.text).split(|c: char| c.is_whitespace() || c.is_control());
    Ok(words.filter(|word| !word.is_empty()).join(" "))
}

/// What the sets hold, or `None` for a map.
pub(crate) fn members(entries: &Entries) -> Read<Option<Members>> {
    let domain = entries.required(Keyword::Domain, "set of variables")?;
    let words = words(domain);
    let mut words = words.iter().map(|word| word.trim_end_matches('s')).filter(|word| !["a", "of"].contains(word));
    match words.by_ref().skip_while(|word| ["set", "powerset"].contains(word)).collect_vec()[..] {
        ["variable" | "var"] => Ok(Some(Members::Variables)),
        ["expression" | "expr"] => Ok(Some(Members::Expressions)),
        ["definition" | "def"] => Ok(Some(Members::Definitions)),
        ["map"] | ["map", "variable" | "var", ..] | ["map", "from", "variable" | "var", ..] => Ok(None),
        _ => Err(domain
            .error("this is not a domain")
            .help("write `set of variables`, `set of expressions`, `set of definitions` or `map of variables`")),
    }
}

pub(crate) fn direction(piece: Piece) -> Read<Direction> {
    match words(piece).concat().as_str() {
        "forward" | "forwards" => Ok(Direction::Forward),
        "backward" | "backwards" => Ok(Direction::Backward),
        _ => Err(piece.error("this is not a direction").help("write `forward` or `backward`")),
    }
}

pub(crate) fn meet_of_sets(piece: Piece) -> Read<Meet> {
    match words(piece).concat().as_str() {
        "union" | "∪" | "⋃" | "+" | "u" | "|" | "\\cup" | "may" => Ok(Meet::Union),
        "intersection" | "intersect" | "∩" | "⋂" | "&" | "\\cap" | "must" => Ok(Meet::Intersection),
        _ => Err(piece.error("this is not a meet of sets").help("write `union` or `intersection`")),
    }
}

/// The order decides the meet of a map, so its line can only agree.
pub(crate) fn check_meet_of_map(piece: Piece) -> Read<()> {
    match words(piece).concat().as_str() {
        "glb" | "greatestlowerbound" | "meet" | "∧" | "⊓" | "/\\" | "^" => Ok(()),
        _ => Err(piece
            .error("the meet of a map is the greatest lower bound in its order")
            .help("write `meet glb`, or leave the line out. If your book joins upwards, turn its lattice upside down")),
    }
}

fn words(piece: Piece) -> Vec<String> {
    let words = piece.text.trim_end_matches(['.', ';']).split(|c: char| c.is_whitespace() || "()".contains(c));
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
