//! Colours, by what they mean. They are blues and oranges, which colour-blind viewers can tell apart.

use crate::Mark;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ink {
    Text,
    Paper,
    Muted,
    Panel,
    Accent,
    /// Back edges, and what else must stand out from the accent.
    Warm,
    Added,
    Removed,
    Changed,
    Moved,
    Rule,
}

impl Ink {
    pub(crate) const ALL: [Ink; 11] = {
        use Ink::*;
        [Text, Paper, Muted, Panel, Accent, Warm, Added, Removed, Changed, Moved, Rule]
    };

    /// The colours that tell tiles or registers apart.
    pub(crate) const TINTS: [Ink; 5] = [Ink::Added, Ink::Removed, Ink::Changed, Ink::Moved, Ink::Rule];

    /// The band behind a marked statement.
    pub(crate) fn behind(mark: Mark) -> Option<Ink> {
        match mark {
            Mark::Same => None,
            Mark::Added => Some(Ink::Added),
            Mark::Removed => Some(Ink::Removed),
            Mark::Changed => Some(Ink::Changed),
            Mark::Moved => Some(Ink::Moved),
        }
    }

    pub(crate) fn rgb(self, theme: Theme) -> [u8; 3] {
        let (light, dark): (u32, u32) = match self {
            Ink::Text => (0x1b2230, 0xeef1f6),
            Ink::Paper => (0xffffff, 0x14181f),
            Ink::Muted => (0x555f70, 0xb0b9c8),
            Ink::Panel => (0xf3f5f8, 0x1f2530),
            Ink::Accent => (0x0b62a8, 0x74bdf5),
            Ink::Warm => (0xb84a00, 0xffa861),
            Ink::Added => (0xc6e4f8, 0x17446a),
            Ink::Removed => (0xf9cfb2, 0x633018),
            Ink::Changed => (0xfcf3b4, 0x4d4614),
            Ink::Moved => (0xe3d9ec, 0x443860),
            Ink::Rule => (0xcbd2dc, 0x414b5c),
        };
        let [_, rgb @ ..] = if theme == Theme::Light { light } else { dark }.to_be_bytes();
        rgb
    }

    /// Six hexadecimal digits.
    pub(crate) fn hex(self, theme: Theme) -> String {
        let [red, green, blue] = self.rgb(theme);
        format!("{red:02X}{green:02X}{blue:02X}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The contrast ratio of WCAG 2, which depends only on lightness and so holds in greyscale too.
    fn contrast(a: Ink, b: Ink, theme: Theme) -> f64 {
        let linear = |c: u8| ((f64::from(c) / 255.0 + 0.055) / 1.055).powf(2.4);
        let [a, b] = [a, b].map(|ink| ink.rgb(theme).map(linear)).map(|[r, g, b]| 0.2126 * r + 0.7152 * g + 0.0722 * b);
        (a.max(b) + 0.05) / (a.min(b) + 0.05)
    }

    #[test]
    fn text_is_legible_on_every_background() {
        for theme in [Theme::Light, Theme::Dark] {
            for back in [Ink::Paper, Ink::Panel] {
                for ink in [Ink::Text, Ink::Muted, Ink::Accent, Ink::Warm] {
                    assert!(contrast(ink, back, theme) >= 4.5, "{ink:?} on {back:?}, {theme:?}");
                }
            }
            for band in Mark::CHANGES.into_iter().filter_map(Ink::behind).chain(Ink::TINTS) {
                assert!(contrast(Ink::Text, band, theme) >= 7.0, "{band:?}, {theme:?}");
            }
        }
    }
}
