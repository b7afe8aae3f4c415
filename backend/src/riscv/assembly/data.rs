//! The data: variables that have labels of their own, COMMON and SAVE, and constants.

use std::fmt::Write;

use do10_ir::machine::{Extent, Symbol, extent, symbols};
use do10_ir::{Area, AreaKind, Initial, Program, Routine, Storage, Type, Value};
use itertools::Itertools;

use super::Used;

pub(super) fn write(text: &mut String, program: &Program, entry: Option<&Routine>, used: &mut Used) {
    // Whoever runs a fragment may look for any of its inputs and results, even one that the passes have made needless.
    if let Some(entry) = entry {
        let interface = entry.inputs.iter().chain(&entry.results).filter(|&&var| entry[var].storage == Storage::Local);
        used.statics.get_mut().extend(interface);
    }
    for variable in used.statics.get_mut().iter().filter_map(|&var| Some(&entry?[var])) {
        let (name, Extent { bytes, below }) = (symbols::variable(&variable.name), extent(variable));
        if below == 0 {
            reserve(text, &name, bytes);
        } else {
            reserve(text, &format!("{name}.cells"), bytes);
            _ = writeln!(text, "    .set    {name}, {name}.cells + {below}");
        }
    }
    for (array, unit) in entry.iter().flat_map(|entry| entry.cell_units.iter().map(|it| (&entry[it.0], it.1))) {
        _ = writeln!(text, "    .set    {}, {unit}", symbols::unit(&array.name));
    }
    for area in program.areas.values() {
        write_area(text, area);
    }
    let constants = used.constants.get_mut();
    if !constants.is_empty() {
        text.push_str("\n    .section .rodata\n    .balign 8\n");
    }
    // The widest come first, so that each is aligned.
    let width = |symbol: &Symbol| if let Symbol::Real(value) = symbol { value.ty().size() } else { 1 };
    for (nth, constant) in constants.iter().enumerate().sorted_by_key(|(_, it)| std::cmp::Reverse(width(it))) {
        _ = writeln!(text, ".LC{nth}:");
        match constant {
            Symbol::Real(value) => write_values(text, value.ty(), *value, 1),
            Symbol::Text(string) => _ = writeln!(text, "    .string \"{}\"", escaped(string)),
            _ => unreachable!("only reals and texts are constants"),
        }
    }
}

/// Zeroed bytes that no other file can name.
pub(super) fn reserve(text: &mut String, name: &str, bytes: u64) {
    _ = writeln!(text, "\n    .local  {name}\n    .comm   {name}, {}, 8", bytes.max(1));
}

fn write_area(text: &mut String, area: &Area) {
    let name = symbols::area(area);
    match (area.kind, area.initial.is_empty()) {
        (AreaKind::Saved, true) => return reserve(text, &name, area.bytes),
        (AreaKind::Common, true) => {
            _ = writeln!(text, "\n    .comm   {name}, {}, 16", area.bytes.max(1));
            return;
        }
        (AreaKind::Saved, false) => _ = writeln!(text, "\n    .data\n    .balign 8\n{name}:"),
        (AreaKind::Common, false) => _ = writeln!(text, "\n    .data\n    .balign 16\n    .globl  {name}\n{name}:"),
    }
    let mut end = 0;
    for Initial { offset, ty, value, count } in without_overlaps(&area.initial) {
        skip(text, offset - end);
        write_values(text, ty, value, count);
        end = offset + count * ty.size();
    }
    skip(text, area.bytes.saturating_sub(end));
}

fn write_values(text: &mut String, ty: Type, value: Value, count: u64) {
    const PER_LINE: u64 = 8;
    if value.bits() == 0 {
        return skip(text, count * ty.size());
    }
    let (number, comment) = if ty.is_real() {
        (format!("{:#x}", value.bits()), format!("    # {value}"))
    } else {
        ((value.bits() as i64).to_string(), String::new())
    };
    for done in (0..count).step_by(PER_LINE as usize) {
        let numbers = std::iter::repeat_n(&number, PER_LINE.min(count - done) as usize);
        _ = writeln!(text, "    {} {}{comment}", directive(ty.size()), numbers.format(", "));
    }
}

/// In the order of their offsets. Where two cover the same bytes the later wins, word by word.
fn without_overlaps(initial: &[Initial]) -> Vec<Initial> {
    let sorted = initial.iter().copied().sorted_by_key(|it| it.offset).collect_vec();
    if sorted.iter().tuple_windows().all(|(a, b)| a.end() <= b.offset) {
        return sorted;
    }
    let mut words = std::collections::BTreeMap::new();
    for it in initial {
        for (nth, offset) in (it.offset..it.end()).step_by(4).enumerate() {
            words.insert(offset, (it.value.bits() >> (nth as u64 * 32 % (it.ty.size() * 8))) as i32);
        }
    }
    let word =
        |(offset, bits): (u64, i32)| Initial { offset, ty: Type::Integer, value: Value::Int(bits.into()), count: 1 };
    words.into_iter().map(word).collect()
}

fn skip(text: &mut String, bytes: u64) {
    if bytes > 0 {
        _ = writeln!(text, "    .zero   {bytes}");
    }
}

fn directive(bytes: u64) -> &'static str {
    if bytes == 4 { ".word  " } else { ".dword " }
}

/// A user's text stays text, whatever is in it.
fn escaped(string: &str) -> String {
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) && !b"\"\\".contains(&byte);
    string
        .bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("\\{byte:03o}") })
        .collect()
}
