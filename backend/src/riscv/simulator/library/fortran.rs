//! libgfortran: READ and WRITE on the standard units, and STOP.
//!
//! A statement is a call that opens it, one for each item, and one that closes it. Each is given the same block.

use do10_ir::run::Cause;
use do10_ir::run::format::{Field, Format};
use do10_ir::{Type, Value};

use super::{Core, Played, Stop, exit, printf, real, unsupported};

/// Offsets in the block, libgfortran's `st_parameter_dt`, and the bits of its flags.
const UNIT: i64 = 4;
const STATUS: i64 = 40;
const FORMAT: i64 = 80;
const FORMAT_LENGTH: i64 = 88;
const ADVANCE: i64 = 104;
const HAS_STATUS: i64 = 1 << 5;
const IS_LISTED: i64 = 1 << 7;
const HAS_FORMAT: i64 = 1 << 12;
const HAS_ADVANCE: i64 = 1 << 13;

/// Offsets in the descriptor of an array. Each dimension has a stride and two bounds.
const ELEMENT_SIZE: i64 = 16;
const RANK: i64 = 28;
const ELEMENT_TYPE: i64 = 29;
const DIMENSIONS: i64 = 40;

/// The blocks of the statements that are open.
#[derive(Default)]
pub(super) struct Statements {
    reading: Option<i64>,
    writing: Option<i64>,
}

#[derive(Clone, Copy)]
enum Item {
    Integer,
    Logical,
    Real,
    Character,
}

pub(super) fn routine(name: &str) -> Option<fn(&mut Core) -> Played> {
    Some(match name.strip_prefix("_gfortran_")? {
        "st_write" => begin_write,
        "st_write_done" => end_write,
        "st_read" => begin_read,
        "st_read_done" => end_read,
        "transfer_integer" | "transfer_integer_write" => |core| scalar(core, Item::Integer),
        "transfer_logical" | "transfer_logical_write" => |core| scalar(core, Item::Logical),
        "transfer_real" | "transfer_real_write" => |core| scalar(core, Item::Real),
        "transfer_character" | "transfer_character_write" => |core| scalar(core, Item::Character),
        "transfer_array" | "transfer_array_write" => array,
        "stop_string" => |core| stop_with_text(core, "STOP", 0),
        "error_stop_string" => |core| stop_with_text(core, "ERROR STOP", 1),
        "stop_numeric" => |core| stop_with_code(core, "STOP"),
        "error_stop_numeric" => |core| stop_with_code(core, "ERROR STOP"),
        "runtime_error" => |core| runtime_error(core, 0),
        "runtime_error_at" | "os_error_at" => |core| runtime_error(core, 1),
        // They matter only to intrinsics and to messages that the simulator does not have.
        "set_args" | "set_options" => |_| Ok(None),
        _ => return None,
    })
}

/// The block and its flags, if it asks for this unit and has no other flags than these.
fn block(core: &mut Core, verb: &str, unit: i32, known: i64) -> Result<(i64, i64), Stop> {
    let [block] = core.arguments()?;
    let (flags, asked) = (core.memory.load(block, 4)?, core.memory.load(block + UNIT, 4)? as i32);
    if flags & !known != 0 || flags & (IS_LISTED | HAS_FORMAT) == 0 {
        return unsupported(format_args!("this kind of {verb} (its flags are {flags:#x})"));
    }
    if asked != unit {
        return unsupported(format_args!("a {verb} on unit {asked}, but only on unit {unit}"));
    }
    Ok((block, flags))
}

fn format_of(core: &mut Core, block: i64) -> Result<String, Stop> {
    let (text, length) = (core.memory.load(block + FORMAT, 8)?, core.memory.load(block + FORMAT_LENGTH, 8)?);
    Ok(String::from_utf8_lossy(core.memory.bytes(text, length as u64)?).into())
}

fn begin_write(core: &mut Core) -> Played {
    let (block, flags) = block(core, "WRITE", 6, IS_LISTED | HAS_FORMAT | HAS_ADVANCE)?;
    if core.library.statements.writing.replace(block).is_some() {
        return Err(Cause::Format.trap("this WRITE starts while another is in progress").into());
    }
    let mut format = None;
    if flags & HAS_FORMAT != 0 {
        let parsed = Format::parse(&format_of(core, block)?);
        format = Some(parsed.map_err(|error| Cause::Format.trap(error.to_string()))?);
    }
    let mut advances = true;
    if flags & HAS_ADVANCE != 0 {
        let answer = core.memory.load(block + ADVANCE, 8)?;
        advances = core.memory.bytes(answer, 1)?.eq_ignore_ascii_case(b"y");
    }
    core.streams.begin(format.as_ref(), advances);
    Ok(None)
}

fn end_write(core: &mut Core) -> Played {
    let [block] = core.arguments()?;
    core.library.statements.writing.take_if(|open| *open == block).ok_or_else(not_open)?;
    core.streams.finish()?;
    Ok(None)
}

fn begin_read(core: &mut Core) -> Played {
    let (block, flags) = block(core, "READ", 5, IS_LISTED | HAS_FORMAT | HAS_STATUS)?;
    if flags & HAS_FORMAT != 0 && !format_of(core, block)?.eq_ignore_ascii_case("(a)") {
        return unsupported("a READ with any format but (a)");
    }
    if flags & HAS_STATUS != 0 {
        core.streams.input()?.attempt();
    }
    core.library.statements.reading = Some(block);
    Ok(None)
}

fn end_read(core: &mut Core) -> Played {
    let [block] = core.arguments()?;
    core.library.statements.reading.take_if(|open| *open == block).ok_or_else(not_open)?;
    core.streams.input()?.end_line()?;
    if core.memory.load(block, 4)? & HAS_STATUS != 0 {
        let (address, status) = (core.memory.load(block + STATUS, 8)?, core.streams.input()?.status());
        core.memory.store(address, 4, status)?;
    }
    Ok(None)
}

fn not_open() -> Stop {
    Cause::Format.trap("`a0` is not the block of a READ or WRITE that is in progress").into()
}

fn scalar(core: &mut Core, item: Item) -> Played {
    let [block, address, size] = core.arguments()?;
    transfer(core, block, item, address, size)?;
    Ok(None)
}

/// Transfers the elements in order, the first subscript changing fastest.
fn array(core: &mut Core) -> Played {
    let [block, descriptor] = core.arguments()?;
    let mut field = |offset: i64, width| core.memory.load(descriptor.wrapping_add(offset), width);
    let (first, size) = (field(0, 8)?, field(ELEMENT_SIZE, 8)?);
    let item = match field(ELEMENT_TYPE, 1)? {
        1 => Item::Integer,
        2 => Item::Logical,
        3 => Item::Real,
        6 => Item::Character,
        _ => return unsupported("arrays of this type"),
    };
    let (mut dimensions, mut count) = (Vec::new(), 1i64);
    for at in (0..field(RANK, 1)?).map(|nth| DIMENSIONS + 24 * nth) {
        let (stride, lower, upper) = (field(at, 8)?, field(at + 8, 8)?, field(at + 16, 8)?);
        let extent = upper.saturating_sub(lower).saturating_add(1).max(0);
        dimensions.push((stride.wrapping_mul(size), extent));
        count = count.saturating_mul(extent);
    }
    if count > core.limits.memory.into() {
        return Err(Cause::Address.trap("this array's descriptor gives it more elements than memory has bytes").into());
    }
    for mut nth in 0..count {
        let mut address = first;
        for &(stride, extent) in &dimensions {
            address = address.wrapping_add(stride.wrapping_mul(nth % extent));
            nth /= extent;
        }
        transfer(core, block, item, address, size)?;
    }
    Ok(None)
}

fn transfer(core: &mut Core, block: i64, item: Item, address: i64, size: i64) -> Result<(), Stop> {
    let ty = match (item, size) {
        (Item::Character, _) => Type::Char,
        (Item::Integer, 4) => Type::Integer,
        (Item::Integer, 8) => Type::Integer8,
        (Item::Logical, 1 | 2 | 4 | 8) => Type::Logical,
        (Item::Real, 4) => Type::Real,
        (Item::Real, 8) => Type::Double,
        _ => return unsupported(format_args!("an item of kind {size}")),
    };
    match core.library.statements {
        Statements { reading: Some(open), .. } if open == block => read(core, block, ty, address, size),
        Statements { writing: Some(open), .. } if open == block => write(core, ty, address, size),
        _ => Err(not_open()),
    }
}

/// An item whose value the input leaves out stays as it is.
fn read(core: &mut Core, block: i64, ty: Type, address: i64, size: i64) -> Result<(), Stop> {
    let (is_listed, input) = (core.memory.load(block, 4)? & IS_LISTED != 0, core.streams.input()?);
    if ty != Type::Char {
        let Some(value) = input.value(ty)? else { return Ok(()) };
        return Ok(core.memory.store(address, size as u8, value.bits() as i64)?);
    }
    if let Some(text) = if is_listed { input.word()? } else { input.text(size as u64)? } {
        let mut letters = text.into_iter();
        core.memory.bytes_mut(address, size as u64)?.fill_with(|| letters.next().unwrap_or(b' '));
    }
    Ok(())
}

fn write(core: &mut Core, ty: Type, address: i64, size: i64) -> Result<(), Stop> {
    if ty == Type::Char {
        return Ok(core.streams.item(Field::Text(core.memory.bytes(address, size as u64)?))?);
    }
    let bits = core.memory.load(address, size as u8)?;
    let value = match ty {
        Type::Integer => Value::Int((bits as i32).into()),
        Type::Integer8 => Value::Int(bits),
        Type::Logical => Value::Logical(bits != 0),
        _ => real(bits, ty),
    };
    Ok(core.streams.item(Field::Value(value, ty))?)
}

fn stop_with_text(core: &mut Core, keyword: &str, status: i64) -> Played {
    if core.arguments()? != [0] {
        let [text, length] = core.arguments()?;
        let text = core.memory.bytes(text, length as u64)?;
        core.library.complain(&[keyword.as_bytes(), b" ", text, b"\n"].concat());
    }
    exit(status)
}

fn stop_with_code(core: &mut Core, keyword: &str) -> Played {
    let [code] = core.arguments()?;
    core.library.complain(format!("{keyword} {code}\n").as_bytes());
    exit(code)
}

/// A check that gfortran compiled has failed. Argument `nth` is the format of its message.
fn runtime_error(core: &mut Core, nth: usize) -> Played {
    let message = printf::formatted(core, nth)?;
    Err(Cause::Undefined.trap(String::from_utf8_lossy(&message)).into())
}
