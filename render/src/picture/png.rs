//! PNG, painted with tiny-skia.

use tiny_skia::{FillRule, Paint, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};

use super::TooLarge;
use super::geometry::{Point, Segment};
use super::ink::{Ink, Theme};
use super::paragraph::Span;
use super::primitive::{DASHES, Path, Primitive, text_start};

/// Pixels to the point: sharp on a dense screen, unless that would take too much memory.
const SCALES: [f32; 2] = [2.0, 1.0];
const MOST_PIXELS: f32 = 50e6;

struct Canvas {
    pixmap: Pixmap,
    transform: Transform,
}

pub(crate) fn png(size: Point, primitives: &[Primitive]) -> Result<Vec<u8>, TooLarge> {
    let scale =
        SCALES.into_iter().find(|scale| size.x * size.y * scale * scale <= MOST_PIXELS).ok_or(TooLarge::Pixels)?;
    let pixmap = Pixmap::new((size.x * scale).ceil() as u32, (size.y * scale).ceil() as u32).ok_or(TooLarge::Pixels)?;
    let mut canvas = Canvas { pixmap, transform: Transform::from_scale(scale, scale) };
    for primitive in primitives {
        for path in &primitive.paths() {
            canvas.draw(path);
        }
        if let Primitive::Text { at, align, spans } = primitive {
            let mut start = text_start(*at, *align, spans);
            for span in spans {
                start = canvas.write(start, span);
            }
        }
    }
    Ok(canvas.pixmap.encode_png().expect("any pixmap can be encoded"))
}

impl Canvas {
    fn draw(&mut self, path: &Path) {
        let mut builder = PathBuilder::new();
        for segment in &path.segments {
            match *segment {
                Segment::Move(to) => builder.move_to(to.x, to.y),
                Segment::Line(to) => builder.line_to(to.x, to.y),
                Segment::Curve([a, b, to]) => builder.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y),
                Segment::Close => builder.close(),
            }
        }
        let Some(outline) = builder.finish() else { return };
        if let Some(ink) = path.fill {
            self.pixmap.fill_path(&outline, &paint(ink), FillRule::Winding, self.transform, None);
        }
        if let Some(pen) = path.pen {
            let dash = StrokeDash::new(DASHES.into(), 0.0).filter(|_| pen.dashed);
            let stroke = Stroke { width: pen.width, dash, ..Stroke::default() };
            self.pixmap.stroke_path(&outline, &paint(pen.ink), &stroke, self.transform, None);
        }
    }

    /// Returns where the next span starts.
    fn write(&mut self, mut at: Point, span: &Span) -> Point {
        for c in span.text.chars() {
            let (font, glyph) = span.font.glyph_or_stand_in(c);
            let mut outline = Glyph(PathBuilder::new());
            font.face().outline_glyph(glyph, &mut outline);
            if let Some(outline) = outline.0.finish() {
                let scale = span.size / f32::from(font.face().units_per_em());
                let transform = self.transform.pre_translate(at.x, at.y).pre_scale(scale, -scale);
                self.pixmap.fill_path(&outline, &paint(span.ink), FillRule::Winding, transform, None);
            }
            at.x += span.font.advance(c) * span.size;
        }
        at
    }
}

fn paint(ink: Ink) -> Paint<'static> {
    let [red, green, blue] = ink.rgb(Theme::Light);
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, u8::MAX);
    paint
}

struct Glyph(PathBuilder);

impl ttf_parser::OutlineBuilder for Glyph {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
