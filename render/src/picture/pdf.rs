//! PDF, with the fonts embedded and text that can be selected and searched.

use std::collections::BTreeMap;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use itertools::Itertools;
use pdf_writer::types::{AnnotationFlags, AnnotationType, CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str, TextStr};

use super::font::Font;
use super::geometry::{Point, Segment};
use super::ink::{Ink, Theme};
use super::paragraph::Span;
use super::primitive::{DASHES, Path, Primitive, text_start};

const FONT_NAMES: [&str; 4] = ["Arimo", "Arimo-Bold", "DejaVuSansMono", "DejaVuSansMono-Bold"];
const IDENTITY: SystemInfo = SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };
/// Viewers refuse a page that is longer than this.
const LONGEST_SIDE: f32 = 14_400.0;

#[derive(Default)]
pub(crate) struct Page {
    pub primitives: Vec<Primitive>,
    /// Its entry in the outline, if it has one.
    pub bookmark: Option<String>,
    pub notes: String,
    /// Points to a unit, where the page must have a true size.
    pub zoom: Option<f32>,
}

struct Writer {
    pdf: Pdf,
    next: Ref,
    theme: Theme,
    /// For each font in use, its characters. One's code in the file is its place here, plus one.
    alphabets: BTreeMap<usize, (Font, Vec<char>)>,
}

pub(crate) fn pdf(title: &str, size: Point, pages: &[Page], theme: Theme) -> Vec<u8> {
    let mut writer = Writer { pdf: Pdf::new(), next: Ref::new(1), theme, alphabets: BTreeMap::new() };
    let [catalog, tree, info] = writer.refs();
    let ids: Vec<Ref> = pages.iter().map(|page| writer.page(page, size, tree)).collect();
    let alphabets = std::mem::take(&mut writer.alphabets);
    let fonts: Vec<_> = alphabets.iter().map(|(&n, (font, chars))| (name(n), writer.font(*font, chars))).collect();
    writer.pdf.pages(tree).kids(ids.clone()).count(ids.len() as i32).resources().fonts().pairs(fonts);

    let bookmarks = pages.iter().zip(ids).filter_map(|(page, id)| Some((page.bookmark.as_deref()?, id)));
    let outline = writer.outline(&bookmarks.collect_vec());
    writer.pdf.catalog(catalog).pages(tree).outlines(outline).lang(TextStr("en"));
    writer.pdf.document_info(info).title(TextStr(title)).creator(TextStr("do10"));
    writer.pdf.finish()
}

fn name(font: usize) -> Name<'static> {
    Name(FONT_NAMES[font].as_bytes())
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory cannot fail")
}

impl Writer {
    fn refs<const N: usize>(&mut self) -> [Ref; N] {
        [(); N].map(|()| self.next.bump())
    }

    fn page(&mut self, page: &Page, size: Point, tree: Ref) -> Ref {
        let scale = page.zoom.unwrap_or((LONGEST_SIDE / size.x.max(size.y)).min(1.0));
        let mut content = Content::new();
        content.transform([scale, 0.0, 0.0, -scale, 0.0, size.y * scale]);
        for primitive in &page.primitives {
            for path in &primitive.paths() {
                self.draw(&mut content, path);
            }
            if let Primitive::Text { at, align, spans } = primitive {
                let start = text_start(*at, *align, spans);
                content.begin_text().set_text_matrix([1.0, 0.0, 0.0, -1.0, start.x, start.y]);
                for span in spans {
                    self.write(&mut content, span);
                }
                content.end_text();
            }
        }

        let [id, contents, notes] = self.refs();
        self.pdf.stream(contents, &deflated(&content.finish())).filter(Filter::FlateDecode);
        let mut object = self.pdf.page(id);
        object.parent(tree).media_box(Rect::new(0.0, 0.0, size.x * scale, size.y * scale)).contents(contents);
        if !page.notes.is_empty() {
            object.annotations([notes]);
            object.finish();
            let mut annotation = self.pdf.annotation(notes);
            annotation.subtype(AnnotationType::Text).rect(Rect::new(0.0, 0.0, 20.0, 20.0));
            annotation.flags(AnnotationFlags::HIDDEN).contents(TextStr(&page.notes));
        }
        id
    }

    fn colour(&self, ink: Ink) -> [f32; 3] {
        ink.rgb(self.theme).map(|channel| f32::from(channel) / 255.0)
    }

    fn draw(&self, content: &mut Content, path: &Path) {
        if let Some([red, green, blue]) = path.fill.map(|ink| self.colour(ink)) {
            content.set_fill_rgb(red, green, blue);
        }
        if let Some(pen) = path.pen {
            let [red, green, blue] = self.colour(pen.ink);
            content.set_stroke_rgb(red, green, blue).set_line_width(pen.width);
            content.set_dash_pattern(DASHES.into_iter().filter(|_| pen.dashed), 0.0);
        }
        for segment in &path.segments {
            match *segment {
                Segment::Move(to) => content.move_to(to.x, to.y),
                Segment::Line(to) => content.line_to(to.x, to.y),
                Segment::Curve([a, b, to]) => content.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y),
                Segment::Close => content.close_path(),
            };
        }
        match (path.fill, path.pen) {
            (Some(_), Some(_)) => content.fill_nonzero_and_stroke(),
            (Some(_), None) => content.fill_nonzero(),
            (None, _) => content.stroke(),
        };
    }

    fn write(&mut self, content: &mut Content, span: &Span) {
        let [red, green, blue] = self.colour(span.ink);
        content.set_fill_rgb(red, green, blue);
        for (font, chars) in &span.text.chars().chunk_by(|&c| span.font.glyph_or_stand_in(c).0) {
            let (_, alphabet) = self.alphabets.entry(font.index()).or_insert((font, Vec::new()));
            let code = |c| {
                let place = alphabet.iter().position(|&known| known == c).unwrap_or_else(|| {
                    alphabet.push(c);
                    alphabet.len() - 1
                });
                (place as u16).saturating_add(1).to_be_bytes()
            };
            content.set_font(name(font.index()), span.size).show(Str(&chars.flat_map(code).collect_vec()));
        }
    }

    /// Each character has a code of its own, so even one that is drawn as a stand-in can be copied out.
    fn font(&mut self, font: Font, chars: &[char]) -> Ref {
        let [id, descendant, descriptor, file, glyphs, unicode] = self.refs();
        let (name, face) = (name(font.index()), font.face());
        let encoding = Name(b"Identity-H");
        self.pdf
            .type0_font(id)
            .base_font(name)
            .encoding_predefined(encoding)
            .descendant_font(descendant)
            .to_unicode(unicode);

        let mut cid = self.pdf.cid_font(descendant);
        cid.subtype(CidFontType::Type2).base_font(name).system_info(IDENTITY).font_descriptor(descriptor);
        cid.cid_to_gid_map_stream(glyphs).widths().consecutive(1, chars.iter().map(|&c| font.advance(c) * 1000.0));
        cid.finish();

        let units = |length: i16| f32::from(length) * 1000.0 / f32::from(face.units_per_em());
        let bounds = face.global_bounding_box();
        self.pdf
            .font_descriptor(descriptor)
            .name(name)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(units(bounds.x_min), units(bounds.y_min), units(bounds.x_max), units(bounds.y_max)))
            .italic_angle(0.0)
            .ascent(units(face.ascender()))
            .descent(units(face.descender()))
            .cap_height(700.0)
            .stem_v(80.0)
            .font_file2(file);
        let length = font.file().len() as i32;
        self.pdf.stream(file, &deflated(font.file())).filter(Filter::FlateDecode).pair(Name(b"Length1"), length);

        let ids = [0].into_iter().chain(chars.iter().map(|&c| font.glyph_or_stand_in(c).1.0));
        self.pdf.stream(glyphs, &ids.flat_map(u16::to_be_bytes).collect_vec());
        let mut map = UnicodeCmap::new(Name(b"do10"), IDENTITY);
        for (code, &c) in (1..=u16::MAX).zip(chars) {
            map.pair(code, c);
        }
        self.pdf.cmap(unicode, &map.finish());
        id
    }

    fn outline(&mut self, bookmarks: &[(&str, Ref)]) -> Ref {
        let root = self.next.bump();
        let ids: Vec<Ref> = bookmarks.iter().map(|_| self.next.bump()).collect();
        let mut outline = self.pdf.outline(root);
        if let (Some(&first), Some(&last)) = (ids.first(), ids.last()) {
            outline.first(first).last(last).count(ids.len() as i32);
        }
        outline.finish();
        for (n, &(title, page)) in bookmarks.iter().enumerate() {
            let mut item = self.pdf.outline_item(ids[n]);
            item.title(TextStr(title)).parent(root).dest().page(page).fit();
            if n > 0 {
                item.prev(ids[n - 1]);
            }
            if let Some(&next) = ids.get(n + 1) {
                item.next(next);
            }
        }
        root
    }
}
