//! When work was handed in, as learning systems write it.

use std::borrow::Cow;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::DateTime;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

/// Blackboard's, Brightspace's and Moodle's. None has the day and the month both as numbers before the year.
const FORMATS: [&str; 12] = [
    "%Y-%m-%d-%H-%M-%S",
    "%Y-%m-%d %H:%M",
    "%b %d %Y %I:%M %p",
    "%B %d %Y %I:%M %p",
    "%d %b %Y %I:%M %p",
    "%d %B %Y %I:%M %p",
    "%b %d %Y %H:%M",
    "%B %d %Y %H:%M",
    "%d %b %Y %H:%M",
    "%d %B %Y %H:%M",
    "%A %d %B %Y %I:%M %p",
    "%A %d %B %Y %H:%M",
];

/// Only times of one sort can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Time {
    /// As the class's clocks showed it.
    Local(DateTime),
    Universal(Timestamp),
}

impl Time {
    pub(crate) fn parse(text: &str) -> Option<Time> {
        // A file's name cannot hold the colon of `9:26`.
        static CLOCK: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r" (\d{1,2})_?(\d\d)( [AaPp][Mm])?$").expect("the pattern is sound"));
        let words = text.replace([',', '.'], "").split_whitespace().collect::<Vec<_>>().join(" ");
        let text: Cow<str> = CLOCK.replace(&words, " $1:$2$3");
        FORMATS.iter().find_map(|format| DateTime::strptime(format, &*text).ok()).map(Time::Local)
    }

    /// Gradescope's `2027-02-01 17:34:00.861687000 Z`.
    pub(crate) fn parse_universal(text: &str) -> Option<Time> {
        let text = text.replacen(' ', "T", 1).replace(' ', "");
        text.parse().or_else(|_| format!("{text}Z").parse()).ok().map(Time::Universal)
    }

    pub(crate) fn is_before(self, other: Time) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other) && self < other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_systems_times_are_read() {
        let evening = Time::Local(jiff::civil::datetime(2027, 2, 1, 21, 26, 0, 0));
        for text in [
            "2027-02-01-21-26-00",
            "Feb 1, 2027 926 PM",
            "February 1, 2027 9_26\u{202f}PM",
            "01 February, 2027 2126",
            "Monday, 1 February 2027, 9:26 PM",
        ] {
            assert_eq!(Time::parse(text), Some(evening), "{text}");
        }
        assert!(Time::parse("Feb 1, 2027 1202 AM") < Time::parse("Feb 1, 2027 102 AM"));
        assert_eq!([Time::parse("01-02-2027 2126"), Time::parse("-")], [None, None]);
        let pacific = Time::parse_universal("2027-02-01 09:34:00.000000000 -08:00");
        assert!(pacific.is_some() && pacific == Time::parse_universal("2027-02-01 17:34:00 Z"));
    }
}
