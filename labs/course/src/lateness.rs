//! How late work was, and what that costs.

use do10_render::counted;
use jiff::civil::{self, DateTime};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::download::Receipt;
use super::time::Time;

const MINUTES_IN_A_DAY: u64 = 24 * 60;

/// `[late]` in `course.toml`.
#[derive(Clone, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct Late {
    percent_per_day: f64,
    most_percent: f64,
    grace_minutes: u32,
    time_zone: Option<String>,
}

/// The course's rule, with one assignment's deadline.
pub(crate) struct Policy {
    late: Late,
    /// On the class's clocks.
    deadline: Option<DateTime>,
    zone: Option<TimeZone>,
}

impl Policy {
    /// A deadline with no time of day is at the day's end.
    pub(crate) fn new(late: &Late, deadline: Option<&str>) -> Result<Policy, String> {
        if ![late.percent_per_day, late.most_percent].iter().all(|percent| (0.0..=100.0).contains(percent)) {
            return Err("in [late], `percent-per-day` and `most-percent` run from 0 to 100".into());
        }
        let named = |name: &str| {
            TimeZone::get(name).map_err(|_| format!("in [late], `{name}` is not a time zone, as \"Europe/Paris\" is"))
        };
        let mut policy =
            Policy { late: late.clone(), deadline: None, zone: late.time_zone.as_deref().map(named).transpose()? };
        let Some(text) = deadline else { return Ok(policy) };

        let unreadable = |_| format!("the deadline `{text}` is not a time, as 2027-02-01T23:59:00 is");
        let pieces = Pieces::parse(text).map_err(unreadable)?;
        let written = pieces.date().to_datetime(pieces.time().unwrap_or(civil::time(23, 59, 0, 0)));
        policy.deadline = Some(match pieces.to_numeric_offset() {
            Some(offset) => {
                let zone = policy.zone.get_or_insert(TimeZone::fixed(offset));
                zone.to_datetime(offset.to_timestamp(written).map_err(unreadable)?)
            }
            None => written,
        });
        Ok(policy)
    }

    pub(crate) fn has_deadline(&self) -> bool {
        self.deadline.is_some()
    }

    /// Whether this time cannot be compared with the deadline until the course names its zone.
    pub(crate) fn needs_zone(&self, time: Time) -> bool {
        self.has_deadline() && self.local(time).is_none()
    }

    /// Each day begun counts. `None` if nothing says whether it was late.
    pub(crate) fn days_late(&self, receipt: &Receipt) -> Option<u32> {
        let (Some(deadline), Some(time)) = (self.deadline, receipt.time.and_then(|time| self.local(time))) else {
            return receipt.is_late.map(u32::from);
        };
        let minutes = time.duration_since(deadline).as_mins() - i64::from(self.late.grace_minutes);
        u32::try_from(u64::try_from(minutes).unwrap_or(0).div_ceil(MINUTES_IN_A_DAY)).ok()
    }

    /// The percentage of the score that is taken off.
    pub(crate) fn penalty(&self, days: u32) -> f64 {
        (f64::from(days) * self.late.percent_per_day).min(self.late.most_percent)
    }

    /// `2 days late, so 20% is taken off`
    pub(crate) fn explain(&self, days: u32) -> String {
        let late = format!("{} late", counted(days as usize, "day"));
        match do10_labs::lab::rounded(self.penalty(days)) {
            0.0 => late,
            percent => format!("{late}, so {percent}% is taken off"),
        }
    }

    pub(crate) fn shown(&self, time: Time) -> String {
        match (self.local(time), time) {
            (None, Time::Universal(instant)) => instant.strftime("%Y-%m-%d %H:%M UTC").to_string(),
            (local, _) => local.unwrap_or_default().strftime("%Y-%m-%d %H:%M").to_string(),
        }
    }

    fn local(&self, time: Time) -> Option<DateTime> {
        match time {
            Time::Local(clock) => Some(clock),
            Time::Universal(instant) => Some(self.zone.as_ref()?.to_datetime(instant)),
        }
    }
}

impl Default for Late {
    fn default() -> Late {
        Late { percent_per_day: 0.0, most_percent: 100.0, grace_minutes: 0, time_zone: None }
    }
}
