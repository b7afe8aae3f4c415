//! Chooses among the other passes, by the model in `cost`.
//!
//! 1. **Order.** A loop that goes down columns is moved inside those that go across them.
//! 2. **Tiles.** If some access must still go across columns, the nest is tiled, so that its lines are used again in
//!    time.
//! 3. **Registers.** Outer loops are jammed where their trips share loads, and the shared elements go into scalars.

use do10_ir::nests::{Loop, Nest};
use itertools::Itertools;

use super::cost::{Traffic, has_recurrence, likely_trips, lines, misses, streams, traffic, will_be_written_out};
use super::editor::{Editor, Outcome, Why, why};
use super::legality::{child, child_count, has_loop, only_loop};
use super::{distribute, interchange, jam, reverse, scalars, tile};
use crate::analysis::nests::{Access, Accesses, Path, loop_at, node_at};
use crate::pass::{Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "nests",
    title: "Loop nests",
    idea: "Loops are reordered, tiled and jammed where a count of cache lines and of loads says that it pays.",
    relies_on: &["deps"],
    needs: Needs::Nests,
    on_loop: improve,
    ..Pass::PLAIN
};

/// A change must bring a cost down to this share of what it was.
const WORTHWHILE: f64 = 0.85;
/// A shorter loop is not worth moving inside, tiling or jamming.
const FEWEST_TRIPS: f64 = 8.0;
const TILE: i64 = 64;
/// Jamming stops short of these, so that the registers suffice.
const MOST_STATEMENTS: usize = 16;
const MOST_IN_REGISTERS: usize = 16;

/// A run of statements with one parent. It counts those on either side of it, so it stays right when a step turns one
/// of its own statements into several.
#[derive(Clone, Copy)]
struct Stretch<'p> {
    parent: &'p [usize],
    before: usize,
    after: usize,
}

impl<'p> Stretch<'p> {
    /// The statement at the path, and later whatever has taken its place.
    fn at(nest: &Nest, path: &'p [usize]) -> Stretch<'p> {
        let (parent, before) = (&path[..path.len() - 1], path[path.len() - 1]);
        Stretch { parent, before, after: child_count(nest, parent) - before - 1 }
    }

    /// All the statements directly within the one at the path.
    fn inside(path: &'p [usize]) -> Stretch<'p> {
        Stretch { parent: path, before: 0, after: 0 }
    }
}

fn improve(editor: &mut Editor, path: &[usize], _: i64) -> Outcome {
    if !has_loop(loop_at(editor, path)) {
        editor.decline(
            PASS.name,
            path,
            why("single", "The loop holds no other, so there is no order to choose.".into()),
        );
        return Ok(());
    }
    editor.note(PASS.name, path, survey(editor, path));
    let whole = Stretch::at(editor, path);
    let before = editor.body.clone();
    for phase in [order, tiles, registers] {
        each_loop(editor, whole, phase);
    }
    if editor.body == before {
        editor.decline(
            PASS.name,
            path,
            why(
                "no-gain",
                "Nothing that was tried is both right and worth its while, so the nest is left alone.".into(),
            ),
        );
    }
    Ok(())
}

/// Runs a phase on the outermost loops of a stretch. The last comes first, so that the others stay where they are
/// whatever becomes of it.
fn each_loop(editor: &mut Editor, stretch: Stretch, phase: fn(&mut Editor, &[usize])) {
    let end = child_count(editor, stretch.parent) - stretch.after;
    for nth in (stretch.before..end).rev() {
        let path = child(stretch.parent, nth);
        if node_at(editor, &path).as_loop().is_some() {
            phase(editor, &path);
        } else {
            each_loop(editor, Stretch::inside(&path), phase);
        }
    }
}

/// What each loop round the deepest statements would cost as the innermost.
fn survey(nest: &Nest, path: &[usize]) -> Why {
    let accesses = Accesses::of(nest, path);
    let streams = streams(&accesses);
    let Some(deepest) = streams.iter().rev().max_by_key(|it| it.loops.len()) else {
        return why("lines", "The nest names no element of an array.".into());
    };
    let beside = streams.iter().filter(|it| std::ptr::eq(innermost(it), innermost(deepest))).collect_vec();
    let mut costs = Vec::new();
    for candidate in &deepest.loops[accesses.depth..] {
        let cost: f64 = beside.iter().map(|access| lines(nest, access, candidate)).sum();
        costs.push(format!("{cost} with `{}` innermost", candidate.index));
    }
    let (line, costs) = (deepest.line, costs.join(", "));
    why("lines", format!("Each trip round line {line} needs about this many new cache lines of 64 bytes: {costs}."))
}

fn innermost<'n>(access: &Access<'n>) -> &'n Loop {
    access.loops[access.loops.len() - 1]
}

/// Whether some access within the loop needs a line for each trip of its innermost loop, and would not for this loop.
fn would_help(nest: &Nest, path: &[usize]) -> bool {
    let it = loop_at(nest, path);
    let gains = |access: &Access| lines(nest, access, innermost(access)) == 1.0 && lines(nest, access, it) <= 0.5;
    Accesses::of(nest, path).all.iter().any(gains)
}

/// Phase 1: moves the loop inwards if that saves cache lines, and otherwise tries the loops within it.
fn order(editor: &mut Editor, path: &[usize]) {
    if would_help(editor, path) {
        let place = Stretch::at(editor, path);
        match sink_if_long(editor, path) {
            Ok(()) => {
                // Other loops now stand in its place. Each round lowers the cost, so the rounds end.
                each_loop(editor, place, order);
                return;
            }
            Err(refusal) => editor.decline(PASS.name, path, refusal),
        }
    }
    each_loop(editor, Stretch::inside(path), order);
}

fn sink_if_long(editor: &mut Editor, path: &[usize]) -> Outcome {
    let it = loop_at(editor, path);
    if likely_trips(it) >= FEWEST_TRIPS {
        return sink(editor, path);
    }
    let text = format!("The `{}` loop makes under {FEWEST_TRIPS} trips, too few to be worth moving inwards.", it.index);
    Err(why("short", text))
}

/// Moves a loop inwards for as far as that pays.
fn sink(editor: &mut Editor, path: &[usize]) -> Outcome {
    distribute::each_perfect(editor, path, |editor, piece| editor.attempt(|editor| sink_perfect(editor, piece)))
}

/// Likewise for a loop whose body is one loop. If this fails, the caller takes its steps back.
fn sink_perfect(editor: &mut Editor, path: &[usize]) -> Outcome {
    let misses_before = misses(editor, path);
    let index = loop_at(editor, path).index.clone();
    swap_with_inner(editor, path)?;
    // One level may pay even if the loop can go no further.
    _ = sink(editor, &child(path, 0));
    if misses(editor, path) < misses_before * WORTHWHILE {
        return Ok(());
    }
    let text = format!("Moving the `{index}` loop inwards, as far as it may go, would save too few cache lines.");
    Err(why("no-gain", text))
}

/// An interchange, with the inner loop reversed first if need be. That turns the direction (<, >) into (<, <).
fn swap_with_inner(editor: &mut Editor, path: &[usize]) -> Outcome {
    let Err(refusal) = interchange::swap(editor, path) else { return Ok(()) };
    let reversed = editor.attempt(|editor| {
        reverse::reverse(editor, &child(path, 0))?;
        interchange::swap(editor, path)
    });
    reversed.map_err(|_| refusal)
}

/// Phase 2: tiles each innermost pair of long loops in which an access still goes across columns.
fn tiles(editor: &mut Editor, path: &[usize]) {
    let it = loop_at(editor, path);
    if !is_long_pair(it) || !would_help(editor, path) {
        each_loop(editor, Stretch::inside(path), tiles);
        return;
    }
    let text =
        format!("An access still goes across columns. Within a tile, the `{}` loop can use its lines again.", it.index);
    let tiled = editor.attempt(|editor| {
        editor.note(PASS.name, path, why("across", text));
        tile::tile(editor, path, TILE)
    });
    if let Err(refusal) = tiled {
        editor.decline(PASS.name, path, refusal);
    }
}

/// Whether the loop holds nothing but an innermost loop, and each is longer than a tile.
fn is_long_pair(outer: &Loop) -> bool {
    let Some(inner) = only_loop(outer) else { return false };
    let is_long = |it: &Loop| likely_trips(it) > TILE as f64;
    is_long(outer) && is_long(inner) && !has_loop(inner)
}

/// Phase 3: unrolls and jams the loop if that pays, and keeps the elements that the copies share in scalars.
fn registers(editor: &mut Editor, path: &[usize]) {
    if !has_loop(loop_at(editor, path)) {
        return;
    }
    let inside = Stretch::inside(path);
    let Some(Jam { copies, gain }) = best_jam(editor, path) else {
        each_loop(editor, inside, registers);
        return;
    };
    let jammed = editor.attempt(|editor| {
        editor.note(PASS.name, path, gain);
        jam::jam(editor, path, copies)
    });
    // The inner loops have their turn first, so that the scalars serve their copies too.
    each_loop(editor, inside, registers);
    match jammed {
        Ok(()) => each_loop(editor, inside, replace_scalars),
        Err(refusal) => editor.decline(PASS.name, path, refusal),
    }
}

fn replace_scalars(editor: &mut Editor, path: &[usize]) {
    if has_loop(loop_at(editor, path)) {
        each_loop(editor, Stretch::inside(path), replace_scalars);
    } else {
        _ = scalars::replace_elements(editor, path);
    }
}

/// How many copies of a loop to jam, and what that gains in the innermost loop that runs most.
struct Jam {
    copies: i64,
    gain: Why,
}

fn best_jam(nest: &Nest, path: &[usize]) -> Option<Jam> {
    let outer = loop_at(nest, path);
    let inner_path = busiest_loop(nest, path)?;
    let inner = loop_at(nest, &inner_path);
    let accesses = Accesses::of(nest, &inner_path);
    // Writing a loop out shares more loads than jamming does, and once jammed it would be too long for that.
    if will_be_written_out(inner, &accesses) {
        return None;
    }

    let index = &outer.index;
    let trips = likely_trips(outer);
    let is_directly_inside = inner_path.len() == path.len() + 1;
    let before = traffic(&accesses, outer, 1).loads_and_stores;
    // A short loop is jammed whole or not at all.
    let choices = if trips < FEWEST_TRIPS { vec![trips as i64] } else { vec![4, 2] };
    for copies in choices.into_iter().filter(|&copies| copies > 1) {
        let Traffic { loads_and_stores: after, in_registers } = traffic(&accesses, outer, copies);
        if inner.body.len() * copies as usize > MOST_STATEMENTS || in_registers > MOST_IN_REGISTERS {
            continue;
        }
        if after < before * WORTHWHILE {
            let text = format!(
                "With {copies} trips of `{index}` side by side, each needs {} loads and stores in the innermost loop, \
                 not {before}.",
                (after * 100.0).round() / 100.0
            );
            return Some(Jam { copies, gain: why("traffic", text) });
        }
        if is_directly_inside && has_recurrence(&accesses) {
            let text = format!(
                "Each trip of the innermost loop waits for an earlier one. With {copies} trips of `{index}` side by \
                 side, the processor has other work meanwhile."
            );
            return Some(Jam { copies, gain: why("recurrence", text) });
        }
    }
    None
}

/// The deepest loop within this one, if that is at most two further in and holds only assignments.
fn busiest_loop(nest: &Nest, path: &[usize]) -> Option<Path> {
    let accesses = Accesses::of(nest, path);
    let deepest = accesses.all.iter().filter(|it| !it.is_guarded).max_by_key(|it| it.loops.len())?;
    let inner = &deepest.path[..deepest.path.len() - 1];
    let is_plain = loop_at(nest, inner).body.iter().all(|node| node.children().next().is_none());
    if !is_plain {
        return None;
    }
    let levels_in = inner.len() - path.len();
    (1..=2).contains(&levels_in).then(|| inner.into())
}
