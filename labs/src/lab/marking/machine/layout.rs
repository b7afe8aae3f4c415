//! Laying out a frame. Any order of its contents is right, if it wastes no room.

use std::ops::Range;

use do10_ir::machine::{Op, Reg, RegSet};
use do10_ir::{Span, StmtId};
use do10_passes::analysis::machine::{Content, Frame};
use itertools::Itertools;

use crate::lab::marking::puzzle::pairs::{Lexicon, Pairs};
use crate::lab::marking::puzzle::{Puzzle, Verdict};
use crate::lab::marking::{Feedback, Misconception, Subject};

const FORMAT: &str = "Give the `size`, and a line such as `s1 = 24` for each variable and each saved register, with the \
                      offset from `sp` of its first byte.";
const SIZE: &str = "size";
const REGISTER_BYTES: i64 = 8;

/// Something that needs a place in the frame.
#[derive(Clone)]
struct Item {
    name: String,
    bytes: i64,
    alignment: i64,
    /// A clause on why it is there.
    why: String,
    /// Where do10 puts it.
    offset: i64,
}

struct Layout<'a> {
    subject: &'a Subject,
    items: Vec<Item>,
    /// How many bytes at the bottom are for the arguments of calls.
    outgoing: i64,
    size: i64,
}

pub(crate) fn puzzle(subject: &Subject) -> Puzzle<'_> {
    let layout = Layout::of(subject);
    let variables = layout.items.iter().filter(|item| Reg::named(&item.name).is_none()).map(|item| &item.name).sorted();
    let without_ra = layout.items.iter().filter(|item| item.name != "ra").cloned().collect_vec();
    let mut mistakes = Vec::new();
    if without_ra.len() < layout.items.len() {
        mistakes.push((Misconception::ReturnAddressUnsaved, written(&without_ra, layout.size)));
    }
    mistakes.extend(layout.with_scratch_saved().map(|lines| (Misconception::ScratchSaved, lines)));
    Puzzle {
        id: "",
        is_worth_asking: !layout.items.is_empty(),
        detail: "A register or a `double precision` takes 8 bytes and an `integer` 4, each at a multiple of its size. \
                 The frame's size is a multiple of 16, and there is no frame pointer."
            .into(),
        format: FORMAT,
        blank: [SIZE].into_iter().chain(variables.map(String::as_str)).map(|name| format!("{name} = ")).collect(),
        key: written(&layout.items, layout.size),
        mistakes,
        working: layout.working(),
        marking: format!(
            "These may lie in any order, if each is aligned, none overlaps another{} and the size is {}. One slip costs \
             half of the marks, and two cost all. A frame over 16 bytes too large earns nothing.",
            if layout.outgoing > 0 { format!(" or the lowest {} bytes,", layout.outgoing) } else { ",".into() },
            layout.size
        ),
        judge: Box::new(move |lines| layout.judge(Pairs::read(lines, &layout, FORMAT))),
    }
}

/// From the top down, as a frame is drawn.
fn written(items: &[Item], size: i64) -> Vec<String> {
    let rows = items.iter().sorted_by_key(|item| -item.offset).map(|item| format!("{} = {}", item.name, item.offset));
    [format!("{SIZE} = {size}")].into_iter().chain(rows).collect()
}

fn rounded_up(bytes: i64) -> i64 {
    bytes + (-bytes).rem_euclid(Frame::ALIGNMENT)
}

impl Item {
    fn register(name: &str, why: String, offset: i64) -> Item {
        Item { name: name.into(), bytes: REGISTER_BYTES, alignment: REGISTER_BYTES, why, offset }
    }

    fn bytes(&self) -> Range<i64> {
        self.offset..self.offset + self.bytes
    }

    /// "`k` (bytes 8 to 11)"
    fn placed(&self) -> String {
        format!("`{}` (bytes {} to {})", self.name, self.offset, self.offset + self.bytes - 1)
    }
}

impl Layout<'_> {
    fn of(subject: &Subject) -> Layout<'_> {
        let frame = Frame::new(subject.routine());
        let mut layout = Layout { subject, items: Vec::new(), outgoing: 0, size: frame.bytes };
        for slot in frame.slots.iter().rev() {
            match slot.content {
                Content::Outgoing => layout.outgoing = slot.bytes,
                Content::Saved(reg) => {
                    let why = layout.why_saved(reg);
                    layout.items.push(Item::register(reg.name().unwrap_or_default(), why, slot.offset));
                }
                Content::Temporary(var) | Content::Scalar(var) | Content::Array(var) => layout.items.push(Item {
                    name: subject.name(var),
                    bytes: slot.bytes,
                    alignment: subject.routine()[var].ty.size() as i64,
                    why: format!("it is a variable of {} bytes, which the body finds from `sp`", slot.bytes),
                    offset: slot.offset,
                }),
                Content::Padding | Content::Incoming => {}
            }
        }
        layout
    }

    /// The first instruction that changes a register, as it is written.
    fn changer(&self, reg: Reg) -> Option<&str> {
        let changes = |&id: &StmtId| {
            self.subject
                .instr(id)
                .machine()
                .is_some_and(|it| it.dest() == Some(reg) || reg == Reg::RA && it.op == Op::Call)
        };
        let Span { start, end } = self.subject.routine()[self.subject.stmts().find(changes)?].span;
        self.subject.text.get(start as usize..end as usize)
    }

    fn why_saved(&self, reg: Reg) -> String {
        let need = if reg == Reg::RA { "`ret` needs its old value" } else { "the caller counts on its old value" };
        format!("`{}` changes it, and {need}", self.changer(reg).unwrap_or_default())
    }

    fn why_not_saved(&self, reg: Reg) -> &'static str {
        match reg {
            Reg::SP => "adding the size back restores it",
            _ if reg == Reg::RA || RegSet::CALLEE_SAVED.contains(reg) => "the body never changes it",
            _ => "the caller does not count on it",
        }
    }

    fn is_scratch(&self, reg: Reg) -> bool {
        reg != Reg::RA && RegSet::CALLER_SAVED.contains(reg) && self.changer(reg).is_some()
    }

    /// The answer of someone who saves every register that the body assigns.
    fn with_scratch_saved(&self) -> Option<Vec<String>> {
        let (mut items, mut size) = (self.items.clone(), self.size);
        for name in RegSet::CALLER_SAVED.iter().filter(|&reg| self.is_scratch(reg)).filter_map(Reg::name) {
            items.push(Item::register(name, String::new(), size));
            size += REGISTER_BYTES;
        }
        (size > self.size).then(|| written(&items, rounded_up(size)))
    }

    fn working(&self) -> Vec<String> {
        let parts = self.items.iter().map(|item| format!("{} for `{}`", item.bytes, item.name));
        let parts = parts.chain((self.outgoing > 0).then(|| format!("{} for arguments at the bottom", self.outgoing)));
        let total = self.outgoing + self.items.iter().map(|item| item.bytes).sum::<i64>();
        let sum = format!("The frame holds {total} bytes, so its size is {}: {}.", self.size, parts.format(", "));
        let saved = self.items.iter().filter(|item| Reg::named(&item.name).is_some());
        [sum].into_iter().chain(saved.map(|item| format!("`{}` is saved: {}.", item.name, item.why))).collect()
    }

    fn judge(&self, pairs: Pairs) -> Verdict {
        let number = |name: &str| pairs.value(name).and_then(|value| value.parse::<i64>().ok());
        let (mut slips, mut named, mut placed) = (Vec::new(), Vec::new(), Vec::new());
        for item in &self.items {
            match (number(&item.name), pairs.hedge(&item.name)) {
                (Some(offset), _) => placed.push(Item { offset, ..item.clone() }),
                (None, Some(hedge)) => slips.push(hedge),
                (None, None) => {
                    slips.push(Feedback::new(None, format!("`{}` needs a place: {}.", item.name, item.why)))
                }
            }
        }
        let saves = |name: &str| pairs.line(name).is_some();
        if !saves("ra") && self.changer(Reg::RA).is_some() && placed.len() + 1 == self.items.len() {
            named.push(Feedback::naming(None, Misconception::ReturnAddressUnsaved));
        }
        let is_needed = |name: &str| self.items.iter().any(|item| item.name == name);
        for (name, reg) in
            pairs.names().filter(|name| !is_needed(name)).filter_map(|name| Some((name, Reg::named(name)?)))
        {
            slips.push(Feedback::new(
                pairs.line(name),
                format!("`{name}` need not be saved: {}.", self.why_not_saved(reg)),
            ));
            placed.extend(number(name).map(|offset| Item::register(name, String::new(), offset)));
            if self.is_scratch(reg) && named.iter().all(|it| it.misconception != Some(Misconception::ScratchSaved)) {
                named.push(Feedback::naming(pairs.line(name), Misconception::ScratchSaved));
            }
        }
        for (nth, item) in placed.iter().enumerate() {
            let fault = self.misplacement(item, &placed[..nth]);
            slips.extend(fault.map(|words| Feedback::new(pairs.line(&item.name), words)));
        }
        // A register that is saved for nothing is charged once, so the size may have room for it.
        let enough = self.size.max(rounded_up(self.outgoing + placed.iter().map(|item| item.bytes).sum::<i64>()));
        let wrong_size =
            || Self::wrong_size(number(SIZE), enough, &placed).map(|words| Feedback::new(pairs.line(SIZE), words));
        slips.extend(pairs.hedge(SIZE).or_else(wrong_size));
        let verdict = Verdict::of_slips(slips, named, pairs.notes.clone());
        // With room to spare anything fits, whatever size is claimed. One stray offset is only a slip.
        let most = enough + Frame::ALIGNMENT;
        let is_roomy = number(SIZE) > Some(most) || placed.iter().filter(|item| item.bytes().end > most).count() > 1;
        if is_roomy { Verdict { share: 0.0, ..verdict } } else { verdict }
    }

    fn misplacement(&self, item: &Item, others: &[Item]) -> Option<String> {
        let overlaps = |other: &&Item| item.offset < other.bytes().end && other.offset < item.bytes().end;
        let Item { name, offset, alignment, .. } = item;
        if *offset < 0 {
            Some(format!("`{name}` is at {offset}, below the frame. Offsets count up from `sp` once it has moved."))
        } else if *offset < self.outgoing {
            Some(format!(
                "`{name}` is at {offset}, but the body stores arguments in the lowest {} bytes.",
                self.outgoing
            ))
        } else if offset % alignment != 0 {
            Some(format!("`{name}` is at {offset}, which is no multiple of {alignment}."))
        } else {
            others.iter().find(overlaps).map(|other| format!("{} overlaps {}.", item.placed(), other.placed()))
        }
    }

    fn wrong_size(size: Option<i64>, enough: i64, placed: &[Item]) -> Option<String> {
        let Some(size) = size else { return Some(format!("The `{SIZE}` is not given.")) };
        if let Some(highest) = placed.iter().max_by_key(|item| item.bytes().end).filter(|item| item.bytes().end > size)
        {
            Some(format!("{} does not fit in a frame of {size} bytes.", highest.placed()))
        } else if size % Frame::ALIGNMENT != 0 {
            Some(format!("The size, {size}, is no multiple of {}, so `sp` would not be one either.", Frame::ALIGNMENT))
        } else {
            (size > enough).then(|| format!("A frame of {size} bytes is larger than its contents need."))
        }
    }
}

impl Lexicon for Layout<'_> {
    fn name(&self, word: &str) -> Option<String> {
        let word = word.trim_start_matches('$').to_lowercase();
        match Reg::named(&word) {
            Some(reg) => reg.name().map(String::from),
            None if [SIZE, "total", "framesize", "frame_size"].contains(&word.as_str()) => Some(SIZE.into()),
            None => self.items.iter().any(|item| item.name == word).then_some(word),
        }
    }

    /// `24`, `0x18`, or all of its bytes as `24-31` or `24..31`.
    fn value(&self, word: &str) -> Option<String> {
        let number = |text: &str| match text.strip_prefix("0x") {
            Some(digits) => i32::from_str_radix(digits, 16).ok(),
            None => text.parse().ok(),
        };
        let run = || {
            let (first, last) = word.split_once("..").or(word.split_once('-'))?;
            number(first).filter(|&first| Some(first) < number(last))
        };
        number(word).or_else(run).map(|offset| offset.to_string())
    }

    fn is_filler(&self, word: &str) -> bool {
        ["offset", "frame", "byte", "bytes", "saved", "save", "the", "sd", "fsd", "integer", "double"].contains(&word)
    }

    fn reword(&self, text: &str) -> String {
        let text = text.to_lowercase().replace(" to ", "..");
        // The prologue's own first instruction gives the size.
        if let Some(bytes) = text.replace(' ', "").strip_prefix("addisp,sp,-") {
            return format!("{SIZE} = {bytes}");
        }
        let text = text.replace("(sp)", " ").replace("sp +", " ").replace("sp+", " ");
        // Of `ra = 48 - 8 = 40`, the middle is working. An array may be written with its length, as it is declared.
        let sides = text.split('=').collect_vec();
        let is_working = |side: &&str| !side.contains(char::is_alphabetic);
        let text = match sides[..] {
            [name, ref middle @ .., value] if middle.iter().all(is_working) => format!("{name} = {value}"),
            _ => text.clone(),
        };
        let is_length = |piece: &str| piece.split_once(')').is_some_and(|(inside, _)| inside.parse::<u32>().is_ok());
        let pieces = text
            .split('(')
            .map(|piece| if is_length(piece) { piece.trim_start_matches(char::is_numeric) } else { piece });
        pieces.collect_vec().join("(")
    }
}
