//! Spells a real under the F, E, ES, EN, D and G descriptors.

use super::{Descriptor, Kind};

/// A real to write, with the modes that the format has set so far.
#[derive(Clone, Copy)]
pub(crate) struct Real {
    pub value: f64,
    pub single: bool,
    pub scale: i32,
    pub plus: bool,
}

impl Real {
    /// As `print *` writes it, without the separating blank.
    pub(crate) fn listed(self) -> String {
        let (width, digits, exponent) = if self.single { (16, 9, 2) } else { (25, 17, 3) };
        let general = Descriptor { kind: Kind::G, width, digits: Some(digits), exponent_digits: Some(exponent) };
        match self.value.is_finite() && self.decimals(digits).is_none() {
            true => self.edited(Descriptor { kind: Kind::ES, digits: Some(digits - 1), ..general }),
            false => self.edited(general),
        }
        .expect("the scale factor is zero")
    }

    pub(crate) fn edited(self, descriptor: Descriptor) -> Result<String, String> {
        let Descriptor { kind, width, digits, exponent_digits } = descriptor;
        let digits = digits.unwrap_or(if self.single { 9 } else { 17 });
        if !self.value.is_finite() {
            return Ok(self.not_finite(width));
        } else if kind == Kind::F {
            return Ok(self.fitted(self.fixed(digits), width, width > 0));
        } else if kind == Kind::G
            && let Some(decimals) = self.decimals(digits)
        {
            // Blanks stand where the exponent would.
            let blanks = exponent_digits.map_or(4, |digits| digits + 2).min(width.saturating_sub(1));
            let field = self.fitted(Real { scale: 0, ..self }.fixed(decimals), width - blanks, true);
            return Ok(if field.starts_with('*') { "*".repeat(width) } else { field + &" ".repeat(blanks) });
        }
        Ok(match self.exponential(descriptor, digits)? {
            Some(text) => self.fitted(text, width, true),
            None => "*".repeat(width),
        })
    }

    /// How many decimals G gives it, if G writes it without an exponent. The thresholds are worked out in the
    /// value's own precision, because that decides the cases that lie on them.
    fn decimals(self, digits: usize) -> Option<usize> {
        let rounded = |x: f64| if self.single { f64::from(x as f32) } else { x };
        let powers = || std::iter::successors(Some(1.0), |power| Some(rounded(power * 10.0)));
        let size = self.value.abs();
        if size == 0.0 || digits == 0 {
            return digits.checked_sub(1);
        }
        let top = powers().nth(digits)?;
        let almost_one = rounded(1.0 - rounded(0.5 / top));
        if size < rounded(0.1 * almost_one) || rounded(top - size) <= 0.5 {
            return None;
        }
        Some(digits - powers().take(digits).take_while(|power| size >= rounded(power * almost_one)).count())
    }

    /// The magnitude in F form, with no zero before the point.
    fn fixed(self, decimals: usize) -> String {
        let size = self.value.abs();
        let digits = match decimals as i32 + self.scale {
            places @ 0.. => format!("{size:.*}", places as usize).replace('.', ""),
            places => without_last_digits(size, places.unsigned_abs() as usize),
        };
        let digits = format!("{:0>decimals$}", digits.trim_start_matches('0'));
        let (whole, fraction) = digits.split_at(digits.len() - decimals);
        if digits.is_empty() { "0.".into() } else { format!("{whole}.{fraction}") }
    }

    /// The magnitude with an exponent, or `None` if the exponent does not fit.
    fn exponential(self, descriptor: Descriptor, decimals: usize) -> Result<Option<String>, String> {
        let (scale, decimals) = match descriptor.kind {
            Kind::ES => (1, decimals),
            Kind::EN => (self.engineering_digits(decimals) as i32, decimals + self.engineering_digits(decimals) - 1),
            _ => (self.scale, decimals),
        };
        if scale <= -(decimals as i32) || scale > decimals as i32 + 1 {
            return Err(format!("the scale factor {scale}P leaves no digits for a field with {decimals} decimals"));
        }
        let (before, zeros) = (scale.max(0) as usize, (-scale).max(0) as usize);
        let significant = if scale > 0 { decimals + 1 } else { decimals - zeros };
        let text = format!("{:.*e}", significant - 1, self.value.abs());
        let (digits, exponent) = text.split_once('e').expect("it is finite");
        let digits = "0".repeat(zeros) + &digits.replace('.', "");
        let exponent = if self.value == 0.0 { 0 } else { exponent.parse::<i32>().expect("an exponent") + 1 - scale };

        let letter = if descriptor.kind == Kind::D { "D" } else { "E" };
        let needed = exponent.unsigned_abs().to_string().len();
        let (letter, places) = match descriptor.exponent_digits {
            None if descriptor.width == 0 => (letter, needed),
            None if needed > 2 => ("", 3),
            places => (letter, places.unwrap_or(2)),
        };
        let (whole, fraction) = digits.split_at(before);
        Ok((needed <= places).then(|| format!("{whole}.{fraction}{letter}{exponent:+0width$}", width = places + 1)))
    }

    /// How many digits come before the point if the exponent is a multiple of three. Rounding may add one.
    fn engineering_digits(self, decimals: usize) -> usize {
        let before = |text: String| {
            text.split_once('e').and_then(|it| it.1.parse::<i32>().ok()).unwrap_or(0).rem_euclid(3) as usize + 1
        };
        before(format!("{:.*e}", decimals + before(format!("{:e}", self.value)) - 1, self.value))
    }

    /// Adds the sign, and a zero before the point if there is room for one.
    fn fitted(self, magnitude: String, width: usize, wants_zero: bool) -> String {
        let sign = self.sign();
        let room = width == 0 || sign.len() + magnitude.len() < width;
        let zero = if wants_zero && room && magnitude.starts_with('.') { "0" } else { "" };
        right_aligned(format!("{sign}{zero}{magnitude}"), width)
    }

    fn not_finite(self, width: usize) -> String {
        let sign = self.sign();
        let text = match width {
            _ if self.value.is_nan() => "NaN".into(),
            _ if width >= sign.len() + 8 => format!("{sign}Infinity"),
            _ => format!("{sign}Inf"),
        };
        right_aligned(text, width)
    }

    fn sign(self) -> &'static str {
        match (self.value.is_sign_negative(), self.plus) {
            (true, _) => "-",
            (false, true) => "+",
            (false, false) => "",
        }
    }
}

/// A number in its field, or asterisks if it does not fit.
pub(crate) fn right_aligned(text: String, width: usize) -> String {
    if width > 0 && text.len() > width { "*".repeat(width) } else { format!("{text:>width$}") }
}

/// Divides by a power of ten exactly, and rounds to the nearest integer, or on a tie to the even one.
fn without_last_digits(size: f64, dropped: usize) -> String {
    let mut digits = format!("0{:01$.0}", size.trunc(), dropped + 1).into_bytes();
    let kept = digits.len() - dropped;
    let is_tie = digits[kept] == b'5' && digits[kept + 1..].iter().all(|&digit| digit == b'0') && size.fract() == 0.0;
    if digits[kept] >= b'5' && !(is_tie && digits[kept - 1] % 2 == 0) {
        let last = digits[..kept].iter().rposition(|&digit| digit != b'9').expect("it starts with 0");
        digits[last] += 1;
        digits[last + 1..].fill(b'0');
    }
    String::from_utf8_lossy(&digits[..kept]).into_owned()
}
