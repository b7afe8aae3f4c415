//! Sets listings, tables, graphs and reasons so that they fit a slide.
//!
//! Each part tries large type first. What does not fit at 14 points is folded, or goes on in the next column or slide.

pub(super) mod blocks;
pub(super) mod change;
pub(super) mod chart;
mod comparison;
pub(super) mod exhibit;
mod fold;
pub(super) mod fortran;
pub(super) mod graph;
pub(super) mod listing;
pub(super) mod panel;
mod pour;
pub(super) mod reasons;
mod state;
pub(super) mod table;

use crate::picture::Picture;
use crate::picture::font::CODE_WIDTH;
use crate::picture::geometry::{Rect, point};
use crate::picture::item::Item;
use crate::picture::paragraph::SMALLEST;

/// The sizes of code on a slide that has more than code, largest first.
pub(crate) const SIZES: [f32; 4] = [20.0, 18.0, 16.0, SMALLEST];
/// Between things that stand side by side.
pub(crate) const GAP: f32 = 28.0;

pub(crate) fn fits(picture: &Picture, area: Rect) -> bool {
    picture.size.x <= area.width + 0.01 && picture.size.y <= area.height + 0.01
}

/// The first of the arrangements whose smallest type, which comes with each, is largest.
pub(crate) fn most_legible<T>(arrangements: impl Iterator<Item = (f32, T)>) -> Option<T> {
    arrangements.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, arrangement)| arrangement)
}

/// How many characters of code a width holds.
fn columns_in(width: f32, size: f32) -> usize {
    (width / (size * CODE_WIDTH)) as usize
}

/// The picture at the top left of the area.
pub(crate) fn place(picture: Picture, area: Rect) -> Vec<Item> {
    picture.at(point(area.x, area.y))
}

/// The pictures in a row at the top of the area, with the spare width shared out around them.
pub(crate) fn spread(pictures: Vec<Picture>, area: Rect) -> Vec<Item> {
    let taken = pictures.iter().map(|picture| picture.size.x + GAP).sum::<f32>() - GAP;
    let spare = (area.width - taken) / (pictures.len() + 1) as f32;
    let mut x = area.x + spare;
    let placed = pictures.into_iter().flat_map(|picture| {
        let corner = point(x, area.y);
        x += picture.size.x + GAP + spare;
        picture.at(corner)
    });
    placed.collect()
}
