//! The built-in fonts, which all text is measured with.

#[cfg(feature = "binary-formats")]
use std::sync::LazyLock;

#[cfg(feature = "binary-formats")]
use ttf_parser::Face;
use unicode_width::UnicodeWidthChar;

/// The width of a character of code, in ems. No common monospaced font is wider.
pub(crate) const CODE_WIDTH: f32 = 1233.0 / 2048.0;

/// The characters of regular and of bold prose, in order, with their widths in ems.
static WIDTHS: [&[(char, f32)]; 2] = include!(concat!(env!("OUT_DIR"), "/widths.rs"));

#[cfg(feature = "binary-formats")]
const FILES: [&[u8]; 4] = [
    include_bytes!("../../assets/fonts/Arimo-Regular.ttf"),
    include_bytes!("../../assets/fonts/Arimo-Bold.ttf"),
    include_bytes!("../../assets/fonts/DejaVuSansMono.ttf"),
    include_bytes!("../../assets/fonts/DejaVuSansMono-Bold.ttf"),
];

#[cfg(feature = "binary-formats")]
static FACES: LazyLock<[Face; 4]> =
    LazyLock::new(|| FILES.map(|file| Face::parse(file, 0).expect("the built-in fonts are valid")));

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Font {
    pub code: bool,
    pub bold: bool,
}

impl Font {
    /// The width of a character in ems.
    pub(crate) fn advance(self, c: char) -> f32 {
        let widths = if self.code { &[] } else { WIDTHS[usize::from(self.bold)] };
        // They start with all of printable ASCII, which needs no search.
        let place = match c {
            ' '..='~' => Some(c as usize - ' ' as usize),
            _ => widths.binary_search_by_key(&c, |&(c, _)| c).ok(),
        };
        let listed = place.and_then(|place| widths.get(place));
        listed.map_or_else(|| CODE_WIDTH * c.width().unwrap_or(1).max(1) as f32, |&(_, width)| width)
    }
}

#[cfg(feature = "binary-formats")]
impl Font {
    pub(crate) fn face(self) -> &'static Face<'static> {
        &FACES[self.index()]
    }

    pub(crate) fn index(self) -> usize {
        2 * usize::from(self.code) + usize::from(self.bold)
    }

    pub(crate) fn file(self) -> &'static [u8] {
        FILES[self.index()]
    }

    /// The font and glyph that draw a character. Prose borrows symbols from the code font.
    pub(crate) fn glyph(self, c: char) -> Option<(Font, ttf_parser::GlyphId)> {
        [self, Font { code: true, ..self }].into_iter().find_map(|font| Some((font, font.face().glyph_index(c)?)))
    }

    /// As [`Font::glyph`], with a visible stand-in for a character that no font has.
    pub(crate) fn glyph_or_stand_in(self, c: char) -> (Font, ttf_parser::GlyphId) {
        self.glyph(c).or_else(|| self.glyph(char::REPLACEMENT_CHARACTER)).expect("the code font has a stand-in")
    }
}
