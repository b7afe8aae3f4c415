//! The number printed before a statement.

use std::fmt;
use std::str::FromStr;

/// `4`, or `2a` for the first statement put in after 2. No number is given out twice in a routine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Number {
    pub line: u32,
    /// 0 for none, 1 for `a`, 27 for `aa`.
    pub letters: u32,
}

impl From<u32> for Number {
    fn from(line: u32) -> Number {
        Number { line, letters: 0 }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.letters == 0 && f.width().is_none_or(|_| f.align().is_some()) {
            return self.line.fmt(f);
        }
        let mut letters = String::new();
        let mut rest = self.letters;
        while rest > 0 {
            letters.insert(0, char::from(b'a' + ((rest - 1) % 26) as u8));
            rest = (rest - 1) / 26;
        }
        f.pad(&smol_str::format_smolstr!("{}{letters}", self.line))
    }
}

impl FromStr for Number {
    type Err = String;

    fn from_str(text: &str) -> Result<Number, String> {
        // These limits leave room to number what passes insert.
        let digits = text.trim_end_matches(|c: char| c.is_ascii_lowercase());
        let suffix = &text[digits.len()..];
        match digits.parse() {
            Ok(line) if line < 1_000_000_000 && suffix.len() <= 6 => {
                Ok(Number { line, letters: suffix.bytes().fold(0, |n, letter| n * 26 + u32::from(letter - b'a') + 1) })
            }
            _ => Err(format!("`{text}` is not a statement number such as 4 or 2a")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_count_like_spreadsheet_columns() {
        for (letters, text) in [(0, "2"), (1, "2a"), (26, "2z"), (27, "2aa"), (703, "2aaa")] {
            assert_eq!(Number { line: 2, letters }.to_string(), text);
            assert_eq!(text.parse(), Ok(Number { line: 2, letters }));
        }
        assert!("a2".parse::<Number>().is_err());
    }
}
