//! An algorithm's worklists and stacks, each as a row of boxes.

use crate::picture::Picture;
use crate::picture::geometry::{point, rect};
use crate::picture::ink::Ink;
use crate::picture::item::{Item, Pen, Shape};
use crate::picture::paragraph::{Align, Paragraph, Span, code_size};
use crate::{Cell, Text};

const INSET: f32 = 5.0;
const BETWEEN: f32 = 4.0;

pub(crate) fn boxes(state: &[(&str, Cell)], size: f32, width: f32) -> Picture {
    let height = (size * 1.22).round() + 4.0;
    let (mut items, mut y): (Vec<Item>, f32) = (Vec::new(), 0.0);
    for (name, held) in state {
        let name = Shape::label(
            0.0,
            y + height / 2.0,
            Span::prose(&Text::from(*name).capitalised().to_string(), size, Ink::Accent).bold(),
        );
        let start = name.rect.right() + 2.0 * BETWEEN;
        items.push(name.into());
        let members = match held {
            Cell::List(members) | Cell::Set(members) => members.iter().map(ToString::to_string).collect(),
            other => Vec::from_iter(Some(other.text().to_string()).filter(|text| !text.is_empty())),
        };
        if members.is_empty() {
            items.push(Shape::label(start, y + height / 2.0, Span::prose("empty", size, Ink::Muted)).into());
        }
        let mut x = start;
        for member in members {
            let words = Paragraph::from(Span::code(&member, code_size(size), Ink::Text)).aligned(Align::Centre);
            let words = words.shortened(width - start - 2.0 * INSET - 2.0, 1);
            let wide = words.width() + 2.0 * INSET + 2.0;
            if x + wide > width {
                (x, y) = (start, y + height + BETWEEN);
            }
            let (outline, inset) = (Some(Pen::new(Ink::Rule, 1.0)), point(INSET, 0.0));
            let shape = Shape::filled(rect(x, y, wide, height), Ink::Panel);
            items.push(Shape { outline, inset, middle: true, paragraphs: vec![words], ..shape }.into());
            x += wide + BETWEEN;
        }
        y += height + BETWEEN;
    }
    Picture::around(items)
}
