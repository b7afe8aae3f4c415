//! A few bulleted sentences that say why.

use do10_ir::StmtId;

use crate::Text;
use crate::picture::geometry::{Rect, point};
use crate::picture::ink::Ink;
use crate::picture::item::Shape;
use crate::picture::paragraph::{Paragraph, Span};

/// Their sizes of type, from the best.
const SIZES: [f32; 2] = [18.0, 16.0];

#[derive(Clone, Debug)]
pub(crate) struct Reason {
    /// What was done, which is set in bold.
    pub deed: Text,
    pub rest: Text,
    /// The statements that it explains or cites, which must be in sight.
    pub stmts: Vec<StmtId>,
    /// It tells of something that was not done.
    pub aside: bool,
    /// It says why, and not only what.
    pub is_explained: bool,
}

/// All the reasons in the area, if they fit.
pub(crate) fn reasons(reasons: &[Reason], area: Rect) -> Option<Shape> {
    SIZES.into_iter().map(|size| set(reasons, size, area)).find(|shape| shape.rect.height <= area.height + 0.01)
}

/// The least height that they need at this width.
pub(crate) fn height(reasons: &[Reason], area: Rect) -> f32 {
    set(reasons, SIZES[SIZES.len() - 1], area).rect.height
}

/// One reason, cut short if it must be.
pub(crate) fn shortened(reason: &Reason, area: Rect) -> Shape {
    let whole = bullet(reason, SIZES[SIZES.len() - 1]);
    let lines = (area.height / whole.leading) as usize;
    Shape::text(point(area.x, area.y), area.width, vec![whole.shortened(area.width, lines.max(1))])
}

fn set(reasons: &[Reason], size: f32, area: Rect) -> Shape {
    let mut paragraphs: Vec<Paragraph> = reasons.iter().map(|reason| bullet(reason, size)).collect();
    for paragraph in paragraphs.iter_mut().skip(1) {
        paragraph.space_above = (size * 0.6).round();
    }
    Shape::text(point(area.x, area.y), area.width, paragraphs)
}

fn bullet(reason: &Reason, size: f32) -> Paragraph {
    let ink = if reason.aside { Ink::Muted } else { Ink::Text };
    let [deed, rest] = [&reason.deed, &reason.rest].map(|text| Paragraph::styled(text, size, ink).spans);
    let spans = deed.into_iter().map(Span::bold).chain(rest);
    Paragraph { bullet: true, stmts: reason.stmts.clone(), ..Paragraph::new(size, spans) }
}
