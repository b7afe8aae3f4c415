//! Tiling, or blocking (Wolf and Lam, 1991).
//!
//! Each loop of a nest is cut into strips, and the loops over the strips go outside. That is right if the loops could
//! be put in any order: no dependence among them has a `>`.

use do10_ir::nests::{Expr, Kind, Linear, Loop, Nest, Node};

use super::distribute;
use super::editor::{Editor, Outcome, replace, why, with_body};
use super::legality::{listed, movable_ends, obstacle, own_scalars, perfect_nest, provisos, steady_bounds};
use crate::Options;
use crate::analysis::nests::{Accesses, Direction, Ends, Names, loop_at, node_at, spelt};
use crate::pass::{Needs, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "tile",
    title: "Tiling",
    idea: "A nest works through its trips a tile at a time, so that what a tile touches stays in the cache.",
    relies_on: &["deps"],
    options: Options::Number { least: 2, most: 4096, default: 32 },
    needs: Needs::Nests,
    on_loop: |editor, path, size| distribute::each_perfect(editor, path, |editor, path| tile(editor, path, size)),
    ..Pass::PLAIN
};

/// Tiles as many loops as it can, from the one at the path inwards.
pub(super) fn tile(editor: &mut Editor, path: &[usize], size: i64) -> Outcome {
    editor.change(PASS.name, path, |nest, changed| {
        let mut band = perfect_nest(loop_at(nest, path));
        let (accesses, mut stopped_by) = (Accesses::of(nest, path), String::new());
        while let Err(refusal) = check(nest, path, &accesses, &band) {
            stopped_by =
                format!(" The `{}` loop is left whole. {}", band.pop().expect("it has two").index, refusal.text);
            if band.len() < 2 {
                return Err(refusal);
            }
        }

        let (mut tiles, mut points) = (Vec::<Loop>::new(), Vec::new());
        for it in &band {
            let twice = if it.index.len() == 1 { it.index.repeat(2) } else { format!("{}_tile", it.index) };
            let index = changed.declare_like(&it.index, &[&twice, &format!("{}_tile", it.index)], None);
            let [over_tiles, within] = cut(it, index, size, &band, &tiles);
            tiles.push(over_tiles);
            points.push(within);
        }
        let nodes: Vec<&Node> =
            std::iter::successors(Some(node_at(nest, path)), |node| node.children().next()).take(band.len()).collect();
        let mut body = band[band.len() - 1].body.clone();
        let new_loops = [tiles, points].concat();
        for (nth, it) in new_loops.into_iter().enumerate().rev() {
            let node = nodes[nth % band.len()];
            let comments = if nth > band.len() { node.comments.clone() } else { Vec::new() };
            body = vec![Node { comments, ..node.with(Kind::Loop(Loop { body, ..it })) }];
        }
        replace(changed, path, body);
        let indices = listed(band.iter().map(|it| &it.index));
        let end = provisos(&accesses, &ignored_in(nest, path, &band));
        let text = format!("Tiled {indices} by {size}: no dependence has `>` for any of them{end}{stopped_by}");
        Ok(why("permutable", text))
    })
}

/// Whether a band of loops may be tiled.
fn check(nest: &Nest, path: &[usize], accesses: &Accesses, band: &[&Loop]) -> Outcome {
    steady_bounds(accesses, band)?;
    for (nth, it) in band.iter().enumerate() {
        movable_ends(it, &band[..nth])?;
    }
    let ignored = ignored_in(nest, path, band);
    let Some((dependence, directions)) =
        obstacle(accesses, &ignored, |_, it| it[..band.len()].contains(&Direction::Earlier))
    else {
        return Ok(());
    };
    let (vector, name) = (spelt(&directions), dependence.source.name);
    Err(why(
        "crossing",
        format!("Tiling needs loops with no `>`, but there is {vector} on `{name}`. That is {}.", dependence.named()),
    ))
}

fn ignored_in(nest: &Nest, path: &[usize], band: &[&Loop]) -> Names {
    own_scalars(nest, &[path, &vec![0; band.len() - 1]].concat(), band.iter().all(|it| !is_triangular(it, band)))
}

fn is_triangular(it: &Loop, band: &[&Loop]) -> bool {
    band.iter().any(|outer| it.first.mentions(&outer.index) || it.last.mentions(&outer.index))
}

/// The loop over the strips, and the loop within one. `outer` has the first of those for each loop above.
fn cut(it: &Loop, index: smol_str::SmolStr, size: i64, band: &[&Loop], outer: &[Loop]) -> [Loop; 2] {
    let ends = Ends::of(it).expect("its step is a constant");
    // The strips cover all that the bounds can be anywhere in the tile so far.
    let widest = |bound: &Linear, sign: i64| {
        band.iter().zip(outer).fold(bound.clone(), |bound, (above, strips)| {
            let [low, high] = strip(&strips.index, above.step.integer().unwrap_or(1), size);
            bound.at(&above.index, if bound.coefficient(&above.index) * sign > 0 { &high } else { &low })
        })
    };
    let mut over_tiles = Loop { index, step: Expr::Integer(ends.step * size), ..with_body(it, Vec::new()) };
    let ([low, high], mut within) = (strip(&over_tiles.index, ends.step, size), with_body(it, Vec::new()));
    let mut point = Ends {
        lows: [vec![low], ends.lows.clone()].concat(),
        highs: [vec![high], ends.highs.clone()].concat(),
        ..ends
    };
    if is_triangular(it, band) {
        let (lows, highs) =
            (ends.lows.iter().map(|it| widest(it, -1)).collect(), ends.highs.iter().map(|it| widest(it, 1)).collect());
        Ends { lows, highs, ..ends }.apply_to(&mut over_tiles);
    } else {
        // A strip then never starts before the loop does.
        let starts = if ends.step > 0 { &mut point.lows } else { &mut point.highs };
        starts.truncate(1);
    }
    point.apply_to(&mut within);
    [over_tiles, within]
}

/// The least and the greatest index of the strip that starts at `start`.
fn strip(start: &str, step: i64, size: i64) -> [Linear; 2] {
    let (near, far) = (Linear::name(start), Linear::name(start) + step * (size - 1));
    if step > 0 { [near, far] } else { [far, near] }
}
