//! The conversions of `printf`.

use super::{Core, Stop, unsupported};

/// The greatest width or precision, and the most that one call may write.
const WIDEST: usize = 32_767;
const LONGEST: usize = 1 << 26;

/// What stands between `%` and a conversion's letter.
#[derive(Default)]
struct Conversion {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    /// Of an integer.
    bits: u32,
}

/// The rest of a format, and the number of the next argument.
struct Cursor<'f> {
    rest: &'f [u8],
    argument: usize,
}

/// The text that the format in argument `nth` makes of the arguments after it.
pub(super) fn formatted(core: &mut Core, nth: usize) -> Result<Vec<u8>, Stop> {
    let address = core.variadic(nth)?;
    let format = core.c_string(address)?;
    let mut cursor = Cursor { rest: &format, argument: nth + 1 };
    let mut text = Vec::new();
    while let Some(&byte) = cursor.rest.split_off_first() {
        if byte != b'%' || cursor.eat(b"%").is_some() {
            text.push(byte);
            continue;
        }
        let conversion = cursor.conversion(core)?;
        let letter = cursor.rest.split_off_first().copied().unwrap_or(b' ');
        text.extend(match letter {
            b'c' => conversion.padded("", &[cursor.next_argument(core)? as u8], false),
            b's' => {
                let address = cursor.next_argument(core)?;
                conversion.padded("", &core.memory.string(address, conversion.precision.unwrap_or(usize::MAX))?, false)
            }
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'p' => conversion.integer(letter, cursor.next_argument(core)?),
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' => {
                conversion.real(letter, f64::from_bits(cursor.next_argument(core)? as u64))
            }
            _ => return unsupported(format_args!("`%{}` in `printf`", letter.escape_ascii())),
        });
        if text.len() > LONGEST {
            return unsupported(format_args!("more than {} MB from one `printf`", LONGEST >> 20));
        }
    }
    Ok(text)
}

impl Cursor<'_> {
    fn eat(&mut self, wanted: &[u8]) -> Option<u8> {
        self.rest.first().filter(|byte| wanted.contains(byte))?;
        self.rest.split_off_first().copied()
    }

    fn next_argument(&mut self, core: &mut Core) -> Result<i64, Stop> {
        self.argument += 1;
        core.variadic(self.argument - 1)
    }

    fn conversion(&mut self, core: &mut Core) -> Result<Conversion, Stop> {
        let mut conversion = Conversion { bits: 32, ..Conversion::default() };
        while let Some(flag) = self.eat(b"-+ #0") {
            conversion.flags.push(flag);
        }
        let width = self.number(core)?;
        if width < 0 {
            conversion.flags.push(b'-');
        }
        conversion.width = width.unsigned_abs() as usize;
        if self.eat(b".").is_some() {
            conversion.precision = usize::try_from(self.number(core)?).ok();
        }
        while let Some(size) = self.eat(b"hlzjt") {
            conversion.bits = if size == b'h' { (conversion.bits / 2).max(8) } else { 64 };
        }
        if conversion.width.max(conversion.precision.unwrap_or(0)) > WIDEST {
            return unsupported(format_args!("a width or precision above {WIDEST}"));
        }
        Ok(conversion)
    }

    /// Digits, or `*` for the next argument.
    fn number(&mut self, core: &mut Core) -> Result<i32, Stop> {
        if self.eat(b"*").is_some() {
            return Ok(self.next_argument(core)? as i32);
        }
        let mut number = 0i32;
        while let Some(digit) = self.eat(b"0123456789") {
            number = number.saturating_mul(10).saturating_add((digit - b'0').into());
        }
        Ok(number)
    }
}

impl Conversion {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match is_negative {
            true => "-",
            false if self.has(b'+') => "+",
            false if self.has(b' ') => " ",
            false => "",
        }
    }

    fn integer(&self, letter: u8, bits: i64) -> Vec<u8> {
        let unused = if letter == b'p' { 0 } else { 64 - self.bits };
        let (signed, unsigned) = (bits << unused >> unused, (bits as u64) << unused >> unused);
        let marked = |mark| if self.has(b'#') && unsigned != 0 { mark } else { "" };
        let (prefix, digits) = match letter {
            b'u' => ("", unsigned.to_string()),
            b'o' => (marked("0"), format!("{unsigned:o}")),
            b'x' => (marked("0x"), format!("{unsigned:x}")),
            b'X' => (marked("0X"), format!("{unsigned:X}")),
            b'p' => ("0x", format!("{unsigned:x}")),
            _ => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
        };
        let least = self.precision.unwrap_or(1);
        self.padded(prefix, format!("{:0>least$}", digits.trim_start_matches('0')).as_bytes(), self.precision.is_none())
    }

    fn real(&self, letter: u8, x: f64) -> Vec<u8> {
        let (size, precision) = (x.abs(), self.precision.unwrap_or(6));
        let mut text = match letter.to_ascii_lowercase() {
            _ if x.is_nan() => "nan".into(),
            _ if x.is_infinite() => "inf".into(),
            b'f' => format!("{size:.precision$}"),
            b'e' => {
                let (digits, exponent) = scientific(size, precision);
                format!("{digits}e{exponent:+03}")
            }
            _ => self.general(size, precision.max(1)),
        };
        if letter.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        self.padded(self.sign(x.is_sign_negative()), text.as_bytes(), x.is_finite())
    }

    /// `%g` is `%f` unless the exponent is far from zero, and drops the zeros at the end.
    fn general(&self, size: f64, significant: usize) -> String {
        let trimmed = |digits: String| {
            if digits.contains('.') && !self.has(b'#') {
                digits.trim_end_matches('0').trim_end_matches('.').to_owned()
            } else {
                digits
            }
        };
        let (digits, exponent) = scientific(size, significant - 1);
        match usize::try_from(significant as i32 - 1 - exponent) {
            Ok(decimals) if exponent >= -4 => trimmed(format!("{size:.decimals$}")),
            _ => format!("{}e{exponent:+03}", trimmed(digits)),
        }
    }

    fn padded(&self, prefix: &str, body: &[u8], may_take_zeros: bool) -> Vec<u8> {
        let (prefix, missing) = (prefix.as_bytes(), self.width.saturating_sub(prefix.len() + body.len()));
        if self.has(b'-') {
            [prefix, body, &b" ".repeat(missing)].concat()
        } else if self.has(b'0') && may_take_zeros {
            [prefix, &b"0".repeat(missing), body].concat()
        } else {
            [&b" ".repeat(missing), prefix, body].concat()
        }
    }
}

fn scientific(size: f64, decimals: usize) -> (String, i32) {
    let text = format!("{size:.decimals$e}");
    let (digits, exponent) = text.split_once('e').expect("a finite number has an exponent");
    (digits.into(), exponent.parse().expect("an exponent is an integer"))
}
