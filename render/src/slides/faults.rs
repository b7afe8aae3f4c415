//! A check of a finished deck's layout, which the tests run.

use itertools::Itertools;

use super::Deck;
use crate::picture::geometry::Rect;
use crate::picture::item::Item;
use crate::picture::paragraph::SMALLEST;
use crate::picture::primitive::{Primitive, text_bounds};

impl Deck {
    /// Each place where the layout breaks its promises: that nothing leaves a slide's margins or its own shape, that
    /// no text covers other text, and that no code is under 14 points. There should be none.
    pub fn faults(&self) -> Vec<String> {
        const SLACK: f32 = 0.5;
        let holds = |outer: Rect, inner: Rect| {
            let both = outer.union(inner);
            both.width <= outer.width + SLACK && both.height <= outer.height + SLACK
        };
        let mut faults = Vec::new();
        for (n, slide) in self.slides.iter().enumerate() {
            let mut fault = |what: String| faults.push(format!("slide {} ({}): {what}", n + 1, slide.heading()));
            for item in self.items(n) {
                if !holds(self.aspect.within_margins(), item.bounds()) {
                    fault(format!("{:?} leaves the margins", item.bounds()));
                }
                if matches!(&item, Item::Shape(shape) if shape.text_height() > shape.rect.height + SLACK) {
                    fault(format!("text overflows {:?}", item.bounds()));
                }
            }
            let mut lines = Vec::new();
            for primitive in self.primitives(n) {
                let Primitive::Text { at, align, spans } = primitive else { continue };
                let text: String = spans.iter().map(|span| span.text.as_str()).collect();
                if spans.iter().any(|span| span.font.code && span.size < SMALLEST) {
                    fault(format!("`{text}` is too small"));
                }
                lines.push((text_bounds(at, align, &spans, 0.7 * spans[0].size), text));
            }
            for ((_, a), (_, b)) in lines.iter().tuple_combinations().filter(|(a, b)| a.0.overlaps(b.0)) {
                fault(format!("`{a}` and `{b}` overlap"));
            }
        }
        faults
    }
}
