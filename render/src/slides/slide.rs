//! One slide, and the parts that every slide has.

use crate::Text;
use crate::picture::geometry::{Point, Rect, point, rect};
use crate::picture::ink::Ink;
use crate::picture::item::{Item, Shape};
use crate::picture::paragraph::{Align, Paragraph, Span};

const MARGIN: f32 = 44.0;
pub(crate) const COVER_SIZE: f32 = 48.0;
pub(crate) const SUBTITLE_SIZE: f32 = 24.0;
pub(crate) const TITLE_SIZE: f32 = 28.0;
pub(crate) const LEAD_SIZE: f32 = 18.0;
pub(crate) const FOOTER_SIZE: f32 = 12.0;
/// Where the title ends and where the footer starts.
const BODY_TOP: f32 = 68.0;
const BODY_BOTTOM: f32 = 506.0;
const HEIGHT: f32 = 540.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Aspect {
    /// 16:9
    #[default]
    Wide,
    /// 4:3
    Standard,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Slide {
    pub is_cover: bool,
    pub title: Shape,
    /// The sentence under the title.
    pub lead: Option<Shape>,
    pub body: Vec<Item>,
    pub notes: Vec<Text>,
    /// Names the routine whose statements it shows.
    pub scope: String,
}

impl Aspect {
    pub(super) fn size(self) -> Point {
        point(if self == Aspect::Wide { 960.0 } else { 720.0 }, HEIGHT)
    }

    /// All that lies between the title and the footer.
    pub(super) fn body(self) -> Rect {
        rect(MARGIN, BODY_TOP, self.size().x - 2.0 * MARGIN, BODY_BOTTOM - BODY_TOP)
    }

    pub(super) fn within_margins(self) -> Rect {
        rect(MARGIN, 0.0, self.body().width, HEIGHT)
    }

    /// Where a key to the marks ends, in the footer.
    pub(super) fn legend_corner(self) -> Point {
        point(self.body().right() - 40.0, BODY_BOTTOM + 9.0)
    }

    /// The deck's title and the slide's number.
    pub(super) fn footer(self, title: &str, number: usize) -> [Shape; 2] {
        let words = |text: &str| Paragraph::from(Span::prose(text, FOOTER_SIZE, Ink::Muted));
        let (y, width) = (BODY_BOTTOM + 9.0, self.body().width * 0.4);
        [
            Shape::text(point(MARGIN, y), width, vec![words(title).shortened(width, 1)]),
            Shape::text(
                point(self.body().right() - 40.0, y),
                40.0,
                vec![words(&number.to_string()).aligned(Align::Right)],
            ),
        ]
    }
}

impl Slide {
    pub(crate) fn cover(aspect: Aspect, title: &str, subtitle: &Text) -> Slide {
        let (x, width) = (2.0 * MARGIN, aspect.size().x - 3.5 * MARGIN);
        let title =
            largest(&[COVER_SIZE, 40.0, 32.0], width, 2, |size| Span::prose(title, size, Ink::Text).bold().into());
        let title =
            Shape { rect: rect(x, 160.0, width, 120.0), middle: true, paragraphs: vec![title], ..Shape::default() };
        let subtitle = Paragraph::styled(subtitle, SUBTITLE_SIZE, Ink::Muted).shortened(width, 3);
        let lead = Some(Shape::text(point(x, 236.0 + title.text_height() / 2.0), width, vec![subtitle]));
        Slide { is_cover: true, title, lead, body: Vec::new(), notes: Vec::new(), scope: String::new() }
    }

    /// A slide with nothing yet in its body.
    pub(super) fn new(aspect: Aspect, title: &Text, lead: &Text) -> Slide {
        let width = aspect.body().width;
        let title = largest(&[TITLE_SIZE, 24.0, 20.0], width, 1, |size| {
            let mut title = Paragraph::styled(title, size, Ink::Text);
            for span in &mut title.spans {
                span.font.bold = span.ink == Ink::Text;
            }
            title
        });
        let title =
            Shape { rect: rect(MARGIN, 24.0, width, 42.0), middle: true, paragraphs: vec![title], ..Shape::default() };
        let lead = (!lead.is_empty()).then(|| {
            let lead = Paragraph::styled(lead, LEAD_SIZE, Ink::Muted).shortened(width, 4);
            Shape::text(point(MARGIN, BODY_TOP), width, vec![lead])
        });
        Slide { is_cover: false, title, lead, body: Vec::new(), notes: Vec::new(), scope: String::new() }
    }

    /// The room for the body.
    pub(crate) fn area(&self, aspect: Aspect) -> Rect {
        aspect.body().less_top(self.lead.as_ref().map_or(0.0, |lead| lead.rect.height) + 16.0)
    }

    pub(crate) fn heading(&self) -> String {
        self.title.paragraphs[0].text()
    }

    /// The bar at the left edge, which is a slide's only ornament.
    pub(crate) fn ornament(&self) -> Shape {
        let bar = if self.is_cover { rect(0.0, 0.0, 0.7 * MARGIN, HEIGHT) } else { rect(0.0, 30.0, 12.0, 30.0) };
        Shape::filled(bar, Ink::Accent)
    }
}

/// A paragraph in the largest of some sizes at which it takes at most `lines`, or else cut short.
fn largest(sizes: &[f32], width: f32, lines: usize, set: impl Fn(f32) -> Paragraph) -> Paragraph {
    let fitting = sizes.iter().map(|&size| set(size)).find(|paragraph| paragraph.lines(width).len() <= lines);
    fitting.unwrap_or_else(|| set(sizes[sizes.len() - 1]).shortened(width, lines))
}
