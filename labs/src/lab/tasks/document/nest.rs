//! A loop nest in a program's JSON: its loops, its accesses and perhaps its direction vectors.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use serde::Serialize;

use crate::lab::marking::nests::{Nest, Subscript};
use crate::lab::tasks::nests::{name, signs};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct NestDocument {
    loops: Vec<Loop>,
    accesses: Vec<Access>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    vectors: Vec<String>,
    #[serde(skip)]
    fortran: String,
}

#[derive(Clone, Debug, Serialize)]
struct Loop {
    index: String,
    first: i64,
    last: i64,
}

#[derive(Clone, Debug, Serialize)]
struct Access {
    name: String,
    statement: usize,
    kind: &'static str,
    array: String,
    subscripts: Vec<Subscript>,
}

impl NestDocument {
    /// `None` unless the bounds are constants.
    pub(super) fn of(nest: &Nest, with_vectors: bool) -> Option<NestDocument> {
        let loops =
            nest.indices().zip(nest.ranges()?).map(|(index, [first, last])| Loop { index: index.into(), first, last });
        let accesses = nest.accesses.iter().enumerate().map(|(nth, it)| Access {
            name: name(nth),
            statement: it.statement + 1,
            kind: if it.writes { "write" } else { "read" },
            array: it.array.clone(),
            subscripts: it.subscripts.clone(),
        });
        let vectors =
            nest.dependences.iter().filter(|_| with_vectors).map(|it| signs(&it.directions)).unique().collect();
        let loops = loops.collect_vec();
        Some(NestDocument { fortran: outline(nest, &loops), loops, accesses: accesses.collect(), vectors })
    }
}

/// The loops, and a line for each statement with the names of its accesses.
fn outline(nest: &Nest, loops: &[Loop]) -> String {
    let mut text = String::new();
    for (depth, Loop { index, first, last }) in loops.iter().enumerate() {
        text += &format!("{}do {index} = {first}, {last}\n", "  ".repeat(depth + 1));
    }
    for (nth, access) in nest.accesses.iter().enumerate() {
        let (margin, verb) = ("  ".repeat(loops.len() + 1), if access.writes { "assigns" } else { "reads" });
        text += &format!("{margin}{}: S{} {verb} {}\n", name(nth), access.statement + 1, access.text);
    }
    text
}

impl Display for NestDocument {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.fortran)?;
        if self.vectors.is_empty() { Ok(()) } else { writeln!(f, "  vectors: {}", self.vectors.join(", ")) }
    }
}
