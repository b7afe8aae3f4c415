//! A listing, perhaps with its blocks' names to the left and remarks to the right.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::pour::pour;
use super::{GAP, SIZES, columns_in, fits};
use crate::picture::Picture;
use crate::picture::geometry::{Rect, longest, point};
use crate::picture::ink::Ink;
use crate::picture::item::{Grid, GridRow, Pen};
use crate::picture::node::Gutter;
use crate::picture::paragraph::{Paragraph, SMALLEST, Span};
use crate::{Graph, Line, NodeShape, Spot, Text};

const INSET: f32 = 8.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Listing {
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    /// The name of the block that starts here.
    pub block: String,
    pub line: Line,
    pub remark: Text,
    /// It is the point of the slide.
    pub stressed: bool,
    /// It is the source of the statements below it.
    pub is_comment: bool,
    /// A rule is drawn above it.
    pub opens: bool,
    /// The index of its block, if that is known.
    pub node: Option<usize>,
    /// An algorithm is here.
    pub is_lit: bool,
}

impl Entry {
    fn background(&self) -> Ink {
        match self {
            Entry { is_lit: true, .. } => Ink::Changed,
            Entry { stressed: true, .. } => Ink::Added,
            _ => Ink::Panel,
        }
    }
}

impl Listing {
    pub(crate) fn of(lines: impl IntoIterator<Item = Line>) -> Listing {
        Listing { entries: lines.into_iter().map(|line| Entry { line, ..Entry::default() }).collect() }
    }

    /// A flow graph's statements, block by block.
    pub(crate) fn of_blocks(graph: &Graph) -> Listing {
        let mut entries = Vec::new();
        for (index, node) in graph.nodes.iter().enumerate().filter(|(_, node)| node.shape == NodeShape::Box) {
            for (n, line) in node.lines.iter().cloned().pad_using(1, |_| Line::default()).enumerate() {
                let block = if n == 0 { node.title.clone() } else { String::new() };
                entries.push(Entry { node: Some(index), block, line, opens: n == 0, ..Entry::default() });
            }
        }
        Listing { entries }
    }

    /// An edge is shown by the block that it leads to.
    pub(crate) fn light(&mut self, places: &[Spot]) {
        for entry in &mut self.entries {
            entry.is_lit = places.iter().any(|&place| match place {
                Spot::Block(block) | Spot::Edge(_, block) => entry.node == Some(block),
                Spot::Stmt(id) => entry.line.stmt == Some(id),
                Spot::Nowhere => false,
            });
        }
    }

    /// One picture for each slide, as wide as the area: as few as can be, in the largest type that takes no more.
    pub(crate) fn pages(&self, area: Rect) -> Vec<Picture> {
        let (whole, half) = (area.width, (area.width - GAP) / 2.0);
        let single = [28.0, 24.0, 20.0, 18.0].map(|size| (size, whole));
        let smaller = SIZES.into_iter().flat_map(|size| [(size, whole), (size, half)]);
        let natural = single.into_iter().chain(smaller).map(|(size, width)| (self.broken(size, f32::INFINITY), width));
        let broken = [16.0, SMALLEST].into_iter().map(|size| (self.broken(size, whole), whole));
        // Narrow columns are worth a few broken lines.
        let narrow =
            [half, (area.width - 2.0 * GAP) / 3.0].into_iter().map(|width| (self.broken(SMALLEST, width), width));
        let narrow = narrow.filter(|(grid, _)| grid.rows.len() <= self.entries.len() * 9 / 8 && grid.widths.len() == 1);
        let mut best: Option<Vec<Picture>> = None;
        for (grid, width) in natural.chain(broken).chain(narrow) {
            let Some(grid) = self.widened(grid, width) else { continue };
            let pages = pour(&grid, 0, area);
            if pages.len() == 1 {
                return pages;
            }
            if best.as_ref().is_none_or(|best| pages.len() < best.len()) {
                best = Some(pages);
            }
        }
        best.expect("a broken listing fits its width")
    }

    /// The grid with its columns widened to fill the width, unless it is too wide already.
    fn widened(&self, mut grid: Grid, width: f32) -> Option<Grid> {
        let spare = width - 0.01 - grid.widths.iter().sum::<f32>();
        let has_names = self.entries.iter().any(|entry| !entry.block.is_empty());
        let code_column = if has_names { 1 } else { 0 };
        let last_column = grid.widths.len() - 1;
        // Remarks stand a little apart from the code.
        let apart = (spare / 2.0).clamp(0.0, 2.0 * GAP);
        grid.widths[code_column] += apart;
        grid.widths[last_column] += spare - apart;
        (spare > -0.1).then_some(grid)
    }

    /// In one column with no line broken, if it fits.
    pub(crate) fn whole(&self, size: f32, area: Rect) -> Option<Picture> {
        if self.entries.len() as f32 * size > area.height {
            return None;
        }
        Some(Picture::around(vec![self.broken(size, f32::INFINITY).into()])).filter(|picture| fits(picture, area))
    }

    /// In as many columns as it needs, with no line broken, if they fit.
    pub(crate) fn on_one_slide(&self, size: f32, area: Rect) -> Option<Picture> {
        const NARROWEST_COLUMN: f32 = 12.0;
        if self.entries.len() as f32 * size > area.height * area.width / (NARROWEST_COLUMN * size) {
            return None;
        }
        let page = pour(&self.broken(size, f32::INFINITY), 0, area).into_iter().exactly_one().ok();
        page.filter(|picture| fits(picture, area))
    }

    /// With its code broken, and its remarks wrapped or cut, to fit the width.
    fn broken(&self, size: f32, width: f32) -> Grid {
        let gutter = Gutter::of_lines(self.entries.iter().map(|entry| &entry.line));
        let name = |name: &str| Paragraph::from(Span::code(name, size, Ink::Accent).bold());
        let remark = |entry: &Entry| {
            Paragraph::styled(&entry.remark, size, if entry.stressed { Ink::Text } else { Ink::Accent })
        };
        let padded = |width: f32| if width > 0.0 { width.ceil() + 2.0 * INSET + 1.0 } else { 0.0 };
        let names = padded(longest(self.entries.iter().map(|entry| name(&entry.block).width())));
        let remarks = padded(longest(self.entries.iter().map(|entry| remark(entry).width())));

        let room = width - names - remarks.min(width * 0.3) - 2.0 * INSET - 2.0;
        let longest_line = self.entries.iter().map(|entry| entry.line.code.width()).max().unwrap_or(0);
        let columns = columns_in(room, size).saturating_sub(gutter.columns()).clamp(8, longest_line.max(8));
        let code = |entry: &Entry| {
            if entry.is_comment {
                Gutter::default().statement(&entry.line, size, Ink::Accent, columns + gutter.columns())
            } else {
                gutter.statement(&entry.line, size, Ink::Text, columns)
            }
        };
        let code = self.entries.iter().map(code).collect_vec();
        let code_width = padded(longest(code.iter().flatten().map(Paragraph::width)).max(1.0));
        let remark_width = remarks.min(width - names - code_width);
        let widths = [names, code_width, remark_width];

        let mut rows: Vec<GridRow> = Vec::new();
        for (entry, pieces) in self.entries.iter().zip(code) {
            if entry.opens
                && let Some(above) = rows.last_mut()
            {
                above.rule = Some(Pen::new(Ink::Rule, 1.5));
            }
            for (n, mut code) in pieces.into_iter().enumerate() {
                for span in &mut code.spans {
                    span.font.bold |= entry.stressed;
                }
                let band = code.band.or(Some(entry.background()));
                // The name and the remark stand beside a statement's first piece.
                let cells = match n {
                    0 => [name(&entry.block), code, remark(entry).shortened(remark_width - 2.0 * INSET, 1)],
                    _ => [name(""), code, name("")],
                };
                let cells = cells
                    .into_iter()
                    .zip(widths)
                    .filter(|&(_, width)| width > 0.0)
                    .map(|(cell, _)| Paragraph { band, ..cell });
                rows.push(GridRow { cells: cells.collect(), rule: None });
            }
        }
        let widths = widths.into_iter().filter(|&width| width > 0.0).collect();
        Grid { widths, inset: point(INSET, if size > 24.0 { 7.0 } else { 1.0 }), rows, ..Grid::default() }
    }
}
