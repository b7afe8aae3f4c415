//! A line in the characters that the grammar knows, and the way back to the line as it was typed.

use std::borrow::Cow;

use crate::tac::mistakes;

pub(crate) struct Plain<'a> {
    pub text: Cow<'a, str>,
    /// For each byte of the text, and its end, the offset in the typed line. It is empty if nothing was replaced.
    origins: Vec<usize>,
}

impl<'a> Plain<'a> {
    /// Quoted text and comments stay as they are.
    pub(super) fn new(typed: &'a str) -> Plain<'a> {
        let is_plain = |byte: u8| matches!(byte, b' '..=b'~');
        if typed.bytes().all(is_plain) {
            return Plain { text: typed.into(), origins: Vec::new() };
        }
        let (mut text, mut origins) = (String::new(), Vec::new());
        let mut code = mistakes::code(typed).peekable();
        for (at, c) in typed.char_indices() {
            let is_code = code.next_if(|place| place.0 == at).is_some();
            text.push(if is_code { plain(c, &text) } else { c });
            origins.resize(text.len(), at);
        }
        origins.push(typed.len());
        Plain { text: text.into(), origins }
    }

    pub(crate) fn origin(&self, offset: usize) -> usize {
        if self.origins.is_empty() { offset } else { self.origins[offset.min(self.origins.len() - 1)] }
    }
}

/// A space for any blank, and ASCII for the full-width forms that East Asian keyboards give.
fn plain(c: char, before: &str) -> char {
    match c {
        '\u{200b}' | '\u{feff}' | '\u{1a}' => ' ',
        _ if c.is_whitespace() => ' ',
        '！'..='～' => char::from_u32(u32::from(c) - u32::from('！') + u32::from('!')).unwrap_or(c),
        '、' if before.trim_start().bytes().all(|byte| byte.is_ascii_digit()) => '.',
        '、' => ',',
        '。' => '.',
        '【' => '[',
        '】' => ']',
        _ => c,
    }
}
