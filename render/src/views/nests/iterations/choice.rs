//! Chooses what a picture shows of a loop: the values of its bounds, a plane, and as much of that as is legible.

use std::collections::BTreeSet;

use do10_ir::nests::{Expr, Nest};
use do10_passes::analysis::nests::Kind;
use itertools::Itertools;

use super::bodies::{Body, bodies};
use super::inputs::{Inputs, inputs};
use super::run::Outcome;
use super::trips::{Plane, Trips};
use crate::Text;
use crate::nests::numbered;
use crate::space::{Space, Spaces};

/// The values that are tried for a bound such as `n`.
const SIZES: std::ops::RangeInclusive<i64> = 5..=24;
/// No larger one is tried once a loop makes this many trips.
const ENOUGH_TRIPS: usize = 600;
const MOST_ROWS: usize = 8;
const MOST_COLUMNS: usize = 16;
const MOST_ARROWS_FOR_A_DOT: usize = 3;

/// A caption, and the nest at some point in the pipeline.
pub(super) type Version<'a> = (&'a str, &'a Nest);

/// A body of one of those, under its caption.
type Side<'n> = (String, Body<'n>);

/// The spaces of each innermost loop of the source, or a sentence on why it has none.
pub(crate) fn spaces(source: &Nest, versions: &[Version]) -> Vec<Result<Spaces, Text>> {
    let of_body = |body: Body| {
        of_body(&body, versions)
            .map_err(|why| Text::markup(&format!("The loop on line {} is not drawn, because {why}.", body.line())))
    };
    bodies(source).into_iter().map(of_body).collect()
}

fn of_body(source: &Body, versions: &[Version]) -> Outcome<Spaces> {
    let mut remarks = Vec::new();
    let sides = versions.iter().flat_map(|&version| sides(source, version, &mut remarks)).collect_vec();
    let run_all = |shrinks_constants| -> Outcome<_> {
        let (inputs, original) = small_run(source, wanted_extent(source, &sides), shrinks_constants)?;
        Ok((original, sides.iter().map(|(_, body)| Trips::of(body, source, &inputs)).collect_vec()))
    };
    let (mut original, mut runs) = run_all(true)?;
    // A pass may have relied on the value of a constant, which must then keep it.
    if runs.iter().flatten().any(|it| it.are_traced && it.all.len() != original.all.len()) {
        (original, runs) = run_all(false)?;
    }
    let (mut captions, mut all) = (Vec::new(), Vec::new());
    for ((caption, _), run) in sides.iter().zip(runs) {
        match run {
            Ok(trips) => {
                captions.push(caption.clone());
                all.push(trips);
            }
            Err(why) => remarks.push(format!("{caption}: nothing is drawn, because {why}.")),
        }
    }

    let plane = original.planes().into_iter().max_by_key(|plane| merit(plane, &all)).ok_or("it has no loop")?;
    let mut drawn = Vec::new();
    for (caption, trips) in captions.into_iter().zip(&all) {
        drawn.push(Space { caption, ..legible(trips, &plane, &mut remarks) });
    }
    drawn.retain(|space| !space.dots.is_empty());
    if drawn.is_empty() {
        return Err("no trips of it are left to draw".into());
    }
    if let [before, after] = &drawn[..]
        && (&before.axes, &before.dots, &before.arrows) == (&after.axes, &after.dots, &after.arrows)
    {
        drawn = vec![Space { caption: String::new(), ..before.clone() }];
        remarks.push("The passes make no difference to this picture.".into());
    }
    let remarks = [setting(&original, &plane), omissions(source, &all, &drawn), remarks].concat();
    let code = numbered(&source.nest.body[source.tops()[0]].lines());
    Ok(Spaces { line: source.line(), code, sides: drawn, remarks: Text::markup(&remarks.iter().unique().join(" ")) })
}

/// The bodies of a version that hold the statements of the source's. There are several once it is distributed.
fn sides<'n>(source: &Body, (caption, nest): Version<'n>, remarks: &mut Vec<String>) -> Vec<Side<'n>> {
    let own = bodies(nest).into_iter().filter(|body| body.shares_statements_with(source)).collect_vec();
    let count = own.len();
    if count == 0 {
        remarks.push(format!("{caption}: its statements are in no innermost loop."));
    }
    if count > 1 {
        remarks.push("Each part is numbered by itself, and has no arrows to the others.".into());
    }
    let caption = |body: &Body| match count {
        1 => caption.into(),
        _ => format!("{caption}: line {}", body.first_line()),
    };
    own.into_iter().map(|body| (caption(&body), body)).collect()
}

/// How many values each DO variable should take: enough for two tiles, or for a jammed trip and one left over.
fn wanted_extent(source: &Body, sides: &[Side]) -> usize {
    let stride = |step: &Expr| step.integer().map_or(1, |step| step.unsigned_abs().max(1) as usize);
    let shortest = source.loops().iter().map(|it| stride(&it.step)).min().unwrap_or(1);
    let mut wanted = if source.loops().len() == 1 { 6 } else { 4 };
    for (_, body) in sides {
        for it in body.loops() {
            let needed = match source.loops().iter().find(|old| old.index == it.index) {
                Some(old) => stride(&it.step) / stride(&old.step) + 1,
                None if stride(&it.step) / shortest < MOST_ROWS => 2 * stride(&it.step) / shortest,
                None => 0,
            };
            wanted = wanted.max(needed);
        }
    }
    wanted.min(MOST_ROWS)
}

/// The source's trips with the smallest bounds that come nearest to the extent.
fn small_run(source: &Body, extent: usize, shrinks_constants: bool) -> Outcome<(Inputs, Trips)> {
    let mut best: Option<(usize, Inputs, Trips)> = None;
    for size in SIZES {
        let inputs = inputs(source.nest, size, shrinks_constants);
        let trips = match Trips::of(source, source, &inputs) {
            Ok(trips) => trips,
            Err(_) if best.is_some() => break,
            Err(why) => return Err(why),
        };
        let lack: usize = (0..trips.indices.len()).map(|depth| extent.saturating_sub(trips.extent(depth))).sum();
        let is_last = lack == 0 || trips.used.is_empty() || trips.all.len() >= ENOUGH_TRIPS;
        if best.as_ref().is_none_or(|(least, ..)| lack < *least) {
            best = Some((lack, inputs, trips));
        }
        if is_last {
            break;
        }
    }
    let best = best.filter(|(_, _, trips)| !trips.all.is_empty());
    best.map(|(_, inputs, trips)| (inputs, trips)).ok_or_else(|| "it makes no trips when its bounds are small".into())
}

/// A plane should hold as many trips on each side, show what the passes did, and have values pass along it.
fn merit(plane: &Plane, all: &[Trips]) -> [bool; 4] {
    let spaces = all.iter().map(|trips| trips.cut(plane, |_| true)).collect_vec();
    [
        spaces.iter().map(|space| space.dots.len()).all_equal(),
        !spaces.iter().map(|space| space.dots.iter().map(|dot| &dot.at).collect_vec()).all_equal(),
        !spaces.iter().map(|space| &space.dots).all_equal(),
        spaces.iter().flat_map(|space| &space.arrows).any(|arrow| arrow.kind == Kind::Flow),
    ]
}

/// The corner of a plane that a picture can hold, with its shortest arrows.
fn legible(trips: &Trips, plane: &Plane, remarks: &mut Vec<String>) -> Space {
    let whole = trips.cut(plane, |_| true);
    // The greatest value that is kept on each axis. Columns are counted only in the rows that are kept.
    let mut limits: Vec<i64> = Vec::new();
    let is_within = |at: &[i64], limits: &[i64]| at.iter().zip(limits).all(|(value, limit)| value <= limit);
    for (axis, most) in [MOST_ROWS, MOST_COLUMNS][2 - plane.axes.len()..].iter().enumerate() {
        let kept = whole.dots.iter().filter(|dot| is_within(&dot.at, &limits));
        let values: BTreeSet<i64> = kept.map(|dot| dot.at[axis]).collect();
        let most = if whole.dots.len() > MOST_ROWS * MOST_COLUMNS { MOST_ROWS } else { *most };
        limits.push(values.into_iter().take(most).max().unwrap_or(0));
    }
    let mut space = trips.cut(plane, |at| is_within(at, &limits));
    if space.dots.len() < whole.dots.len() {
        let (kept, all) = (space.dots.len(), whole.dots.len());
        remarks.push(format!("Only a corner is shown, {kept} of {all} trips, which are numbered among themselves."));
    }

    let length = |space: &Space, arrow| space.distance(arrow).iter().map(|by| by.abs()).sum::<i64>();
    let lengths = space.drawn_arrows().into_iter().map(|arrow| length(&space, arrow)).sorted().collect_vec();
    if let Some(&too_long) = lengths.get(MOST_ARROWS_FOR_A_DOT * space.dots.len()) {
        let longest = lengths.iter().copied().rfind(|&length| length < too_long).unwrap_or(too_long);
        let kept = space.arrows.iter().filter(|arrow| length(&space, arrow) <= longest).cloned().collect_vec();
        if kept.len() < space.arrows.len() {
            remarks.push("There are too many arrows, so the longest are left out.".into());
        }
        space.arrows = kept;
    }
    space
}

/// The values that were chosen.
fn setting(original: &Trips, plane: &Plane) -> Vec<String> {
    let given = |(input, value): (&Expr, &i64)| match input {
        Expr::Constant(name, real) => format!("`{name} = {value}` in place of {real}"),
        _ => format!("`{input} = {value}`"),
    };
    let mut sentences = Vec::new();
    if !original.used.is_empty() {
        sentences.push(format!("With {}.", original.used.iter().map(given).join(", ")));
    }
    if !plane.held.is_empty() {
        let held = plane.held.iter().map(|&(depth, value)| format!("{} = {value}", original.indices[depth])).join(", ");
        sentences.push(format!("This is the slice at `{held}`, without the dependences that leave it."));
    }
    sentences
}

/// What else a reader might take the picture to say.
fn omissions(source: &Body, all: &[Trips], drawn: &[Space]) -> Vec<String> {
    let mut sentences = Vec::new();
    match &source.other_lines()[..] {
        [] => {}
        [line] => sentences.push(format!("Line {line} is outside the innermost loop, and has no dots.")),
        lines => {
            let lines = Text::short_list(lines.iter().map(|line| Text::from(line.to_string())));
            sentences.push(format!("Lines {lines} are outside the innermost loop, and have no dots."));
        }
    }
    if all.iter().any(|trips| trips.has_guessed) {
        sentences.push("All that is in an IF on data is taken to run.".into());
    }
    if let Some(trips) = all.iter().find(|trips| !trips.ignored.is_empty()) {
        let names = trips.ignored.iter().take(3).map(|name| format!("`{name}`")).join(", ");
        sentences.push(format!("Scalars that each trip assigns first, such as {names}, have no arrows."));
    }
    if all.iter().any(|trips| !trips.are_traced) {
        sentences.push("Where loops are unrolled, a dot is one trip of the new loops.".into());
    }
    let places = |trips: &Trips| trips.all.iter().map(|trip| trip.at.clone()).collect::<BTreeSet<_>>();
    if !all.iter().filter(|trips| trips.are_traced).map(places).all_equal() {
        sentences.push("Each side's dots stand at the values that its own DO variables take.".into());
    }
    let has_two_kinds = |space: &Space| {
        space.arrows.iter().map(|it| (it.from, it.to, it.kind.name())).unique().count() > space.drawn_arrows().len()
    };
    if drawn.iter().any(has_two_kinds) {
        sentences.push("Two dots get one arrow: flow if there is any, or else anti.".into());
    }
    if drawn.iter().any(|space| space.is_tiled && space.dots.iter().all(|dot| dot.group == Some(0))) {
        sentences.push("All this lies in one tile; `tile:3` would show several.".into());
    }
    if drawn.iter().all(|space| space.arrows.is_empty()) {
        sentences.push("No two of these trips have a dependence to draw.".into());
    }
    sentences
}
