//! The size of a cache, and how it is divided.

use std::fmt::{self, Display};
use std::str::FromStr;

/// The smallest element takes this many bytes.
const SHORTEST_LINE: u64 = 4;
const LARGEST_SIZE: u64 = 1 << 30;
const MOST_LINES: u64 = 1 << 20;

/// A cache that could be built. It is written `SIZE,LINE,WAYS`, as in `32k,64,8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheShape {
    size: u64,
    line: u64,
    ways: u64,
}

impl CacheShape {
    /// A cache of `size` bytes, in lines of `line` bytes, with `ways` lines to a set; or why there is no such cache.
    pub fn new(size: u64, line: u64, ways: u64) -> Result<CacheShape, String> {
        if line < SHORTEST_LINE || !line.is_power_of_two() {
            return Err(format!("a line's size must be a power of two, {SHORTEST_LINE} or more, and {line} is not"));
        }
        if ways == 0 {
            return Err("a cache has at least one way; 1 makes it direct-mapped".into());
        }
        if size < line {
            return Err(format!("a cache of {size} bytes has no room for a line of {line}; the size comes first"));
        }
        if !size.is_multiple_of(line) {
            return Err(format!("{size} bytes are not a whole number of lines of {line}"));
        }
        let lines = size / line;
        if ways > lines {
            return Err(format!("{ways} ways are more than the cache's lines, of which it has {lines}"));
        }
        if !lines.is_multiple_of(ways) {
            return Err(format!("its {lines} lines cannot be shared out in sets of {ways}"));
        }
        if size > LARGEST_SIZE || lines > MOST_LINES {
            return Err(format!("a cache may have at most {} MB, in {MOST_LINES} lines", LARGEST_SIZE >> 20));
        }
        Ok(CacheShape { size, line, ways })
    }

    /// In bytes.
    pub fn size(self) -> u64 {
        self.size
    }

    /// In bytes.
    pub fn line(self) -> u64 {
        self.line
    }

    pub fn ways(self) -> u64 {
        self.ways
    }

    pub fn sets(self) -> u64 {
        self.size / self.line / self.ways
    }
}

impl FromStr for CacheShape {
    type Err = String;

    fn from_str(text: &str) -> Result<CacheShape, String> {
        let parts: Vec<&str> = text.split(',').map(str::trim).collect();
        let [size, line, ways] = parts[..] else {
            return Err("expected SIZE,LINE,WAYS, such as 32k,64,8".into());
        };
        let ways = ways.parse().map_err(|_| format!("`{ways}` is not a number of ways, such as 1 or 8"))?;
        CacheShape::new(bytes(size)?, bytes(line)?, ways)
    }
}

/// `64`, `32k` or `1m`.
fn bytes(text: &str) -> Result<u64, String> {
    let (digits, unit) = match (text.strip_suffix(['k', 'K']), text.strip_suffix(['m', 'M'])) {
        (Some(digits), _) => (digits, 1 << 10),
        (_, Some(digits)) => (digits, 1 << 20),
        _ => (text, 1),
    };
    let bytes = digits.parse::<u64>().ok().and_then(|count| count.checked_mul(unit));
    bytes.ok_or_else(|| format!("`{text}` is not a number of bytes, such as 64, 32k or 1m"))
}

/// `1024 bytes, 32-byte lines, 2-way`
impl Display for CacheShape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} bytes, {}-byte lines, ", self.size, self.line)?;
        match (self.ways, self.sets()) {
            (1, _) => write!(f, "direct-mapped"),
            (_, 1) => write!(f, "fully associative"),
            (ways, _) => write!(f, "{ways}-way"),
        }
    }
}
