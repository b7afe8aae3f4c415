//! Draws an activation record: its slots one under another, with an address at the foot of each.

use super::geometry::{longest, point, rect};
use super::ink::Ink;
use super::item::{Item, Pen, Shape};
use super::paragraph::{Align, Paragraph, Span};
use crate::{Graph, Node};

pub(crate) fn slots(graph: &Graph, size: f32) -> Vec<Item> {
    let ink = |node: &Node| if node.faint { Ink::Muted } else { Ink::Text };
    let name = |node: &Node| Paragraph::from(Span::code(&node.title, size, ink(node))).aligned(Align::Centre);
    let width = longest(graph.nodes.iter().map(|node| name(node).width())) + 2.0 * size;
    let height = (size * 1.7).round();

    let mut items = Vec::new();
    for (nth, node) in graph.nodes.iter().enumerate() {
        let top = nth as f32 * height;
        let fill = node.tint.map_or(Ink::Paper, |tint| Ink::TINTS[tint]);
        let slot = Shape::filled(rect(0.0, top, width, height), fill);
        let outline = Some(Pen { dashed: node.faint, ..Pen::new(Ink::Muted, 1.0) });
        items.push(Shape { outline, inset: point(2.0, 0.0), middle: true, paragraphs: vec![name(node)], ..slot });
        // An address names a slot's lowest byte, and so its lower edge.
        for address in node.above.iter().map(|address| Span::code(&format!("{address} →"), size, Ink::Accent)) {
            items.push(Shape::label(-address.width() - 6.0, top + height, address));
        }
        for remark in &node.below {
            items.push(Shape::label(width + 8.0, top + height / 2.0, Span::prose(remark, size, Ink::Muted)));
        }
    }
    items.into_iter().map(Item::from).collect()
}
