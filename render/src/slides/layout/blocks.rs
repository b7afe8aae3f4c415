//! An instructor's own paragraphs, lists, code and tables.

use itertools::Itertools;

use super::listing::Listing;
use super::pour::pour;
use super::table::words_grid;
use crate::Line;
use crate::picture::Picture;
use crate::picture::geometry::{Rect, point};
use crate::picture::ink::Ink;
use crate::picture::item::{Item, Shape};
use crate::picture::paragraph::{Paragraph, code_size};
use crate::slides::outline::Block;

/// How far each level of a list is indented.
const INDENT: f32 = 26.0;

/// As many slides as the blocks take in type of this size. Nothing if one is too long to be set whole.
pub(crate) fn pages(blocks: &[Block], size: f32, area: Rect) -> Option<Vec<Picture>> {
    let (mut pages, mut page, mut y): (Vec<Picture>, Vec<Item>, f32) = (Vec::new(), Vec::new(), 0.0);
    for block in blocks {
        let is_inner = matches!(block, Block::Point { depth: 1.., .. });
        let gap = (size * if is_inner { 0.3 } else { 0.7 }).round();
        for piece in pieces(block, size, area)? {
            let height = piece.iter().map(|item| item.bounds().bottom()).fold(0.0, f32::max);
            if !page.is_empty() && y + gap + height > area.height {
                pages.push(Picture::around(std::mem::take(&mut page)));
            }
            y = if page.is_empty() { 0.0 } else { y + gap };
            for mut item in piece {
                item.shift(point(0.0, y));
                add(&mut page, item, gap);
            }
            y += height;
        }
    }
    pages.push(Picture::around(page));
    Some(pages)
}

/// Paragraphs that line up go in one box, which is easier to edit.
fn add(page: &mut Vec<Item>, item: Item, gap: f32) {
    match (page.last_mut(), item) {
        (Some(Item::Shape(above)), Item::Shape(shape)) if above.rect.x == shape.rect.x => {
            above.paragraphs.extend(shape.paragraphs.into_iter().map(|words| Paragraph { space_above: gap, ..words }));
            above.rect = above.rect.union(shape.rect);
        }
        (_, item) => page.push(item),
    }
}

/// Code and tables can go on in the next slide.
fn pieces(block: &Block, size: f32, area: Rect) -> Option<Vec<Vec<Item>>> {
    let words = |x: f32, words: Paragraph| {
        let shape = Shape::text(point(x, 0.0), area.width - x, vec![words]);
        (shape.rect.height <= area.height).then(|| vec![vec![shape.into()]])
    };
    let items = |pictures: Vec<Picture>| pictures.into_iter().map(|picture| picture.items).collect_vec();
    match block {
        Block::Paragraph(text) => words(0.0, Paragraph::styled(text, size, Ink::Text)),
        Block::Point { depth, number, text } => {
            let size = if *depth > 0 { size - 2.0 } else { size };
            words(
                INDENT * *depth as f32,
                Paragraph { bullet: true, number: *number, ..Paragraph::styled(text, size, Ink::Text) },
            )
        }
        Block::Code(lines) if lines.is_empty() => Some(Vec::new()),
        Block::Code(lines) => {
            let listing = Listing::of(lines.iter().map(Line::plain));
            Some(items(listing.whole(code_size(size), area).map_or_else(|| listing.pages(area), |whole| vec![whole])))
        }
        Block::Table(rows) => Some(items(pour(&words_grid(rows, size.min(20.0), area.width)?, 1, area))),
    }
}
