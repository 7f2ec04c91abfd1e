use std::fmt;
use std::ops::{Add, AddAssign, Sub};
use std::str::FromStr;

/// A moment or a duration, in microseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub u64);

/// The step by which a simulation advances.
pub const TICK: Time = Time::millis(10);

const UNITS: [(&[&str], Time); 5] = [
    (&["h", "hr", "hour", "hours"], Time::secs(3600)),
    (&["m", "min", "minute", "minutes"], Time::secs(60)),
    (&["s", "sec", "second", "seconds"], Time::secs(1)),
    (&["ms"], Time::millis(1)),
    // The micro sign and the Greek mu look alike, and keyboards give either.
    (&["us", "\u{b5}s", "\u{3bc}s"], Time(1)),
];

impl Time {
    pub const ZERO: Time = Time(0);
    /// Later than any run, and small enough to be added to.
    pub const NEVER: Time = Time(1 << 60);
    pub const LONGEST: Time = Time::secs(24 * 3600);

    pub const fn millis(count: u64) -> Time {
        Time(count * 1_000)
    }

    pub const fn secs(count: u64) -> Time {
        Time(count * 1_000_000)
    }

    pub fn as_millis(self) -> f64 {
        self.0 as f64 / 1e3
    }

    /// As in a sentence: `2 s`.
    pub(crate) fn spaced(self) -> String {
        let mut text = String::new();
        for letter in self.to_string().chars() {
            if text.chars().last().is_some_and(|last| last.is_alphabetic() != letter.is_alphabetic()) {
                text.push(' ');
            }
            text.push(letter);
        }
        text
    }

    pub fn as_secs(self) -> f64 {
        self.0 as f64 / 1e6
    }

    pub fn is_never(self) -> bool {
        self >= Time::NEVER
    }
}

impl Add for Time {
    type Output = Time;

    fn add(self, other: Time) -> Time {
        Time(self.0 + other.0)
    }
}

/// A running total has no limit, so this stops at the largest.
impl AddAssign for Time {
    fn add_assign(&mut self, other: Time) {
        self.0 = self.0.saturating_add(other.0);
    }
}

impl Sub for Time {
    type Output = Time;

    fn sub(self, other: Time) -> Time {
        Time(self.0 - other.0)
    }
}

/// Writes the text that parses back to the same time.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            _ if self.is_never() => write!(f, "never"),
            1..1_000 => write!(f, "{}us", self.0),
            1_000..1_000_000 => write!(f, "{}ms", self.as_millis()),
            _ => write!(f, "{}s", self.as_secs()),
        }
    }
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Time, String> {
        let lower = text.trim().to_lowercase();
        if lower == "never" {
            return Ok(Time::NEVER);
        }
        let number = lower.trim_end_matches(char::is_alphabetic);
        let unit = &lower[number.len()..];
        let Some(count) =
            number.trim().replace('_', "").parse::<f64>().ok().filter(|count| count.is_finite())
        else {
            return Err(format!("`{text}` is not a duration: write one such as 150us, 2ms, 1.5s or 10m"));
        };
        if unit.is_empty() {
            return Err(format!("`{text}` needs a unit, such as {number}s or {number}ms"));
        }
        let Some((_, one)) = UNITS.iter().find(|(names, _)| names.contains(&unit)) else {
            return Err(format!("`{unit}` is not a unit of time: use us, ms, s, m or h"));
        };
        match count * one.0 as f64 {
            ..0.0 => Err(format!("`{text}` is negative")),
            micros if micros > 0.0 && micros < 0.5 => Err(format!("`{text}` is under the clock's 1us step")),
            micros if micros > Time::LONGEST.0 as f64 => Err(format!("`{text}` is over the limit of 24h")),
            micros => Ok(Time((micros + 0.5) as u64)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_people_type_them() {
        let cases =
            [("150us", 150), ("150µs", 150), ("1.5MS", 1_500), (" 10 s", 10_000_000), ("1e3ms", 1_000_000)];
        for (text, micros) in cases {
            assert_eq!(text.parse(), Ok(Time(micros)), "{text}");
        }
    }

    #[test]
    fn a_bad_duration_is_refused_with_its_cause() {
        let cases = [
            ("10", "needs a unit"),
            ("1,5s", "not a duration"),
            ("nan s", "not a duration"),
            ("3 weeks", "not a unit"),
            ("-1s", "negative"),
            ("0.1us", "1us step"),
            ("25h", "limit"),
        ];
        for (text, cause) in cases {
            assert!(text.parse::<Time>().unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn shown_durations_parse_back() {
        for time in [Time::ZERO, Time(7), Time(1_001), Time(1_234_567), Time::LONGEST, Time::NEVER] {
            assert_eq!(time.to_string().parse(), Ok(time));
        }
    }
}
