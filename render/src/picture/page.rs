//! A picture inside a web page, which draws only as much of it as is in view.

use do10_ir::StmtId;

use super::Picture;
use super::geometry::{Rect, longest};
use super::ink::Theme;
use super::primitive::{Primitive, text_bounds};
use super::svg::Svg;

/// A shape, a line or a line of text.
pub struct Piece {
    /// Left, top, right and bottom.
    pub bounds: [f32; 4],
    /// If there are any, it is an unpainted rectangle over them, whose `data-stmts` names them for the page to style.
    pub stmts: Vec<StmtId>,
    pub markup: String,
}

impl Picture {
    /// An empty `svg` element, and the pieces that go in it, in order.
    pub fn pieces(&self, theme: Theme) -> (String, Vec<Piece>) {
        let (size, primitives) = self.on_paper();
        let frame = Svg { size, primitives: &[], theme, hotspots: true };
        let piece = |primitive: &Primitive| {
            let area = bounds(primitive);
            Piece {
                bounds: [area.x, area.y, area.right(), area.bottom()],
                stmts: if let Primitive::Hotspot { stmts, .. } = primitive { stmts.clone() } else { Vec::new() },
                markup: std::fmt::from_fn(|f| frame.write_primitive(f, primitive)).to_string(),
            }
        };
        (frame.to_string(), primitives.iter().map(piece).collect())
    }
}

fn bounds(primitive: &Primitive) -> Rect {
    match primitive {
        Primitive::Rect { rect, .. } | Primitive::Hotspot { rect, .. } => *rect,
        Primitive::Line(line) => line.bounds(),
        Primitive::Text { at, align, spans } => {
            text_bounds(*at, *align, spans, longest(spans.iter().map(|span| span.size)))
        }
    }
}
