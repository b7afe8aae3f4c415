//! What was saved, as pairs of bars.

use crate::picture::geometry::{Rect, point, rect};
use crate::picture::ink::Ink;
use crate::picture::item::{Item, Shape};
use crate::picture::paragraph::{Paragraph, Span};

/// A count before and after.
pub(crate) struct Measure {
    pub name: String,
    /// What was counted, in smaller type.
    pub detail: String,
    pub counts: [usize; 2],
}

/// All bars have one scale. Each is named, so its colour carries nothing.
pub(crate) fn bars(measures: &[Measure], area: Rect) -> Vec<Item> {
    const LABELS: f32 = 64.0;
    const DIGIT: f32 = 12.0;
    let largest = measures.iter().flat_map(|measure| measure.counts).max().unwrap_or(0);
    let values = 8.0 + DIGIT * largest.to_string().len().max(4) as f32;
    let pitch = (area.height / measures.len() as f32).min(130.0);
    let thickness = (pitch * 0.3).floor().max(20.0);
    let names = (area.width * 0.3).max(210.0);
    let start = area.x + names + LABELS;
    let unit = (area.right() - values - start) / largest.max(1) as f32;

    let mut items = Vec::new();
    for (n, measure) in measures.iter().enumerate() {
        let top = area.y + pitch * n as f32 + (pitch - 2.0 * thickness - 4.0) / 2.0;
        let words =
            [Span::prose(&measure.name, 20.0, Ink::Text).bold(), Span::prose(&measure.detail, 16.0, Ink::Muted)];
        let paragraphs = words.map(|span| Paragraph::from(span).shortened(names - 8.0, 1)).into();
        items.push(Shape {
            rect: rect(area.x, top, names - 8.0, 2.0 * thickness + 4.0),
            middle: true,
            paragraphs,
            ..Shape::default()
        });
        let [before, after] = measure.counts;
        let pair = [("before", before, Ink::Rule, Ink::Muted), ("after", after, Ink::Accent, Ink::Text)];
        for (row, (label, count, ink, count_ink)) in pair.into_iter().enumerate() {
            let bar = rect(start, top + row as f32 * (thickness + 4.0), (unit * count as f32).max(1.5), thickness);
            let middle = point(bar.right(), bar.centre().y);
            let value = Span::prose(&count.to_string(), 20.0, count_ink).bold();
            items.push(Shape::label(start - LABELS, middle.y, Span::prose(label, 16.0, Ink::Muted)));
            items.extend([Shape::filled(bar, ink), Shape::label(middle.x + 8.0, middle.y, value)]);
        }
    }
    items.into_iter().map(Item::from).collect()
}
