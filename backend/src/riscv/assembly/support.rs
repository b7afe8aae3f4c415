//! The small routines that compiled code calls for input and output, so that it need not itself fill in gfortran's
//! control blocks. A file ends with those that it uses.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use do10_ir::Routine;

use super::{data, start};

/// Paragraphs, each of which defines the first name of do10's own that it mentions.
const SUPPORT: &str = include_str!("support.s");

/// For each type: its name here, how it is stored and loaded, gfortran's name for its kind, and its size.
const TYPES: [(&str, &str, &str, &str, u8); 5] = [
    ("integer", "sw a0", "lw a0", "integer", 4),
    ("integer8", "sd a0", "ld a0", "integer", 8),
    ("real", "fsw fa0", "flw fa0", "real", 4),
    ("double", "fsd fa0", "fld fa0", "real", 8),
    ("logical", "sw a0", "lw a0", "logical", 4),
];

pub(super) fn write(text: &mut String, entry: Option<&Routine>, called: &BTreeSet<&'static str>) {
    if entry.is_none() && !called.iter().any(|name| name.starts_with("do10.")) {
        return;
    }
    let mut finish: Vec<String> = Vec::new();
    for (prefix, finisher) in [("do10.print_", "call do10.print_end"), ("do10.show_", "call do10.show_finish")] {
        if called.iter().any(|name| name.starts_with(prefix)) {
            finish.push(finisher.into());
        }
    }

    text.push_str("\n# The rest is the same for every program: starting, stopping, input and output.\n    .text\n");
    let mut wanted: Vec<String> = called.iter().map(|&name| name.into()).collect();
    if let Some(entry) = entry {
        let main = paragraph("main", &start::main(entry, &finish));
        _ = write!(text, "\n    .globl main\n{main}");
        for label in start::results(entry) {
            data::reserve(text, label, 8);
        }
        wanted.extend(names_in(&main).map(String::from));
    }
    let mut paragraphs: Vec<String> = paragraphs().collect();
    paragraphs.push(paragraph("do10.stop", &[finish, vec!["li a0, 0".into(), "call exit".into()]].concat()));
    while let Some(name) = wanted.pop() {
        if let Some(nth) = paragraphs.iter().position(|it| names_in(it).next() == Some(&name)) {
            let paragraph = paragraphs.remove(nth);
            wanted.extend(names_in(&paragraph).map(String::from));
            _ = write!(text, "\n{paragraph}");
        }
    }
}

/// The parts of a text that are paragraphs of the support, word for word.
pub fn support_in(text: &str) -> Vec<Range<usize>> {
    let found = |paragraph: String| text.find(&format!("\n{paragraph}")).map(|start| start..start + paragraph.len());
    paragraphs().filter_map(found).collect()
}

/// Those that are the same in every file.
fn paragraphs() -> impl Iterator<Item = String> {
    SUPPORT.split("\n\n").map(|it| it.trim_end().to_owned() + "\n").chain(TYPES.into_iter().flat_map(transfers))
}

fn names_in(paragraph: &str) -> impl Iterator<Item = &str> {
    paragraph.split(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c)).filter(|word| word.starts_with("do10."))
}

/// The routines that print and read one type. gfortran's library wants the item in memory.
fn transfers((name, store, load, kind, bytes): (&str, &str, &str, &str, u8)) -> [String; 3] {
    let arguments = |block| [format!("lla a0, do10.{block}"), "lla a1, do10.item".into(), format!("li a2, {bytes}")];
    let mut print = vec![format!("{store}, do10.item, t6")];
    print.extend(arguments("output"));
    print.push(format!("tail _gfortran_transfer_{kind}_write"));

    // The library leaves the item as it is if the input leaves its value out.
    let plain = [
        "li a0, 0".into(),
        format!("fmv.{}.x fa0, a0", if bytes == 4 { "w" } else { "d" }),
        format!("j do10.read_{name}_or"),
    ];
    let mut read = vec![format!("{store}, do10.item, t6")];
    read.extend(["addi sp, sp, -16".into(), "sd ra, 8(sp)".into(), "call do10.read_start".into()]);
    read.extend(arguments("input"));
    read.extend([format!("call _gfortran_transfer_{kind}"), "lla t0, do10.item".into(), format!("{load}, 0(t0)")]);
    read.extend(["ld ra, 8(sp)".into(), "addi sp, sp, 16".into(), "ret".into()]);
    [
        paragraph(&format!("do10.print_{name}"), &print),
        paragraph(&format!("do10.read_{name}"), &plain),
        paragraph(&format!("do10.read_{name}_or"), &read),
    ]
}

fn paragraph(label: &str, lines: &[String]) -> String {
    let mut text = format!("{label}:\n");
    for line in lines {
        _ = match line.split_once(' ') {
            Some((op, operands)) => writeln!(text, "    {op:<7} {operands}"),
            None if line.ends_with(':') => writeln!(text, "{line}"),
            None => writeln!(text, "    {line}"),
        };
    }
    text
}
