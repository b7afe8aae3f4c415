//! Puts a figure's blocks in the order of its listing, and takes out the nodes that are only Entry and Exit.

use do10_ir::Number;
use smol_str::SmolStr;

use super::{Block, EXIT, is_exit};
use crate::Diagnostic;
use crate::tac::Outcome;
use crate::tac::syntax::{Key, Mark};

const ENTRY: &str = "Entry";

/// Says whether the figure has the edge from Entry to Exit.
pub(super) fn order(blocks: &mut Vec<Block>) -> Outcome<bool> {
    take_exit(blocks)?;
    let (first, has_shortcut) = take_entry(blocks);
    // Every flow graph has nodes of these two names, so a block with work to do cannot keep one.
    for reserved in [ENTRY, EXIT] {
        if let Some(nth) = blocks.iter().position(|block| block.name == reserved) {
            let lower = SmolStr::from(reserved.to_lowercase());
            blocks[nth].name = lower.clone();
            rename(blocks, |name| name == reserved, &lower);
        }
    }
    let has_exit_block = |name: &str| blocks.iter().any(|block| block.name == name);
    let others: Vec<SmolStr> =
        ["exit", "EXIT"].into_iter().filter(|name| has_exit_block(name)).map(Into::into).collect();
    rename(blocks, |name| is_exit(name) && !others.iter().any(|other| other == name), &EXIT.into());

    let first = first.unwrap_or(0);
    if first < blocks.len() {
        blocks[..=first].rotate_right(1);
        sort_series(&mut blocks[1..]);
    }
    Ok(has_shortcut)
}

fn take_exit(blocks: &mut Vec<Block>) -> Outcome<()> {
    let is_bare = |block: &Block| is_exit(&block.name) && block.statements.is_empty();
    if let Some(exit) =
        blocks.iter().find(|block| is_bare(block) && block.name != "exit" && !block.successors.is_empty())
    {
        return Err(Diagnostic::error(exit.arrow, format!("no arrow can leave `{}`", exit.name)));
    }
    blocks.retain(|block| !is_bare(block) || !block.successors.is_empty());
    Ok(())
}

/// An Entry that only points to one block is no block itself. Gives the first block, and whether Entry leads to Exit too.
fn take_entry(blocks: &mut Vec<Block>) -> (Option<usize>, bool) {
    let position = |blocks: &[Block], name: &str| blocks.iter().position(|block| block.name == name);
    let in_any_case = || blocks.iter().position(|block| block.name.eq_ignore_ascii_case(ENTRY));
    let Some(nth) = position(blocks, ENTRY).or_else(in_any_case) else { return (None, false) };
    let entry = &blocks[nth];
    let is_target = blocks.iter().flat_map(Block::mentions).any(|mark| mark.label() == Some(&entry.name));
    let (inner, outer): (Vec<_>, Vec<_>) =
        entry.successors.iter().filter_map(Mark::label).partition(|name| position(blocks, name).is_some());
    let first = match inner[..] {
        _ if is_target || !entry.statements.is_empty() => return (Some(nth), false),
        [only] => Some(only.clone()),
        // `Entry:` alone stands above the first block.
        [] if outer.is_empty() => entry.below.as_ref().and_then(Mark::label).cloned(),
        [] if blocks.len() == 1 => None,
        _ => return (Some(nth), false),
    };
    let has_shortcut = first.is_some() && !outer.is_empty();
    blocks.remove(nth);
    (first.and_then(|name| position(blocks, &name)), has_shortcut)
}

/// Has every arrow, jump and phi that names one of some blocks name another.
fn rename(blocks: &mut [Block], is_old: impl Fn(&str) -> bool, new: &SmolStr) {
    for block in blocks {
        let mut marks: Vec<&mut Mark> = block.successors.iter_mut().chain(&mut block.below).collect();
        for statement in &mut block.statements {
            marks.extend(statement.mentions_mut());
        }
        for mark in marks.into_iter().filter(|mark| mark.label().is_some_and(|name| is_old(name))) {
            mark.key = Key::Label(new.clone());
        }
    }
}

/// Blocks such as B2, B3, … or B, C, … go in that order, however the arrows were listed, unless labels say otherwise.
fn sort_series(blocks: &mut [Block]) {
    let place = |block: &Block| {
        let (stem, number) = block.name.split_at(block.name.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        match block.name.as_bytes() {
            &[letter] if letter.is_ascii_alphabetic() => Some((SmolStr::default(), Number::from(u32::from(letter)))),
            _ => Some((SmolStr::from(stem), number.parse::<Number>().ok()?)),
        }
    };
    let labelled = blocks.iter().filter(|block| block.has_label).map(place);
    if blocks.iter().all(|block| place(block).is_some()) && labelled.is_sorted() {
        blocks.sort_by_cached_key(place);
    }
}
