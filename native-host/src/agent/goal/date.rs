//! Dates and times as people write them.

use regex::Regex;
use std::sync::LazyLock;

const MONTHS: [&str; 12] = [
    "january январ",
    "february феврал",
    "march март",
    "april апрел",
    "may май мая",
    "june июн",
    "july июл",
    "august август",
    "september сентябр",
    "october октябр",
    "november ноябр",
    "december декабр",
];

/// A date with its month in words, or a time with "am" or "pm", at the start of a text.
pub static SPELLED: LazyLock<Regex> = LazyLock::new(|| {
    let month = format!("(?:{})[а-я]?", MONTHS.join("|").replace(' ', "|"));
    let day = "[0-9]{1,2}(?:st|nd|rd|th)?";
    let time = "[0-9]{1,2}(?::[0-9]{2})? ?[ap]m";
    let pattern =
        format!(r"(?i)^(?:(?:{month} {day}|{day} (?:of )?{month}),? [0-9]{{4}}|{time})\b");
    Regex::new(&pattern).expect("the pattern is valid")
});

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Date {
    pub year: u32,
    pub month: u32,
    pub day: u32,
}

impl Date {
    /// With slashes the month comes first, unless it cannot; with dots the day does.
    pub fn parse(text: &str) -> Option<Self> {
        let (year, month, day) = match (month_in(text), &numbers(text)[..]) {
            (Some(month), &[day, year]) => (year, month, day),
            _ if text.contains(|c: char| c.is_alphabetic() || c == ' ') => return None,
            (_, &[year @ 1000..3000, month, day]) => (year, month, day),
            (_, &[month @ 1..=12, day, year]) if !text.contains('.') => (year, month, day),
            (_, &[day, month, year]) => (year, month, day),
            _ => return None,
        };
        let valid = (1000..3000).contains(&year) && (1..=12).contains(&month);
        (valid && (1..=31).contains(&day)).then_some(Self { year, month, day })
    }

    pub fn iso(self) -> String {
        format!("{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

/// The year and month that a calendar's caption names.
pub fn caption(text: &str) -> Option<(u32, u32)> {
    let &[year @ 1000..3000] = &numbers(text)[..] else { return None };
    Some((year, month_in(text)?))
}

/// A time of day as `HH:MM`.
pub fn time(text: &str) -> Option<String> {
    let lower = text.to_lowercase();
    let half = ["am", "pm"].iter().position(|half| lower.ends_with(half));
    let (hour, minute) = match (&numbers(text)[..], half) {
        (&[hour], Some(_)) => (hour, 0),
        (&[hour, minute], _) if text.contains(':') => (hour, minute),
        _ => return None,
    };
    let hour = half.map_or(hour, |half| hour % 12 + 12 * half as u32);
    (hour < 24 && minute < 60).then(|| format!("{hour:02}:{minute:02}"))
}

fn month_in(text: &str) -> Option<u32> {
    let words = crate::rank::words::split(text);
    let is = |name: &str, word: &str| match name.is_ascii() {
        true => word == name || word == &name[..3],
        false => word.starts_with(name),
    };
    let named = |line: &&str| line.split(' ').any(|name| words.iter().any(|word| is(name, word)));
    MONTHS.iter().position(named).map(|at| at as u32 + 1)
}

fn numbers(text: &str) -> Vec<u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_and_times_read_as_people_write_them() {
        for text in ["03/05/2024", "5.3.2024", "2024-03-05", "March 5th, 2024", "5 марта 2024"]
        {
            assert_eq!(Date::parse(text).map(Date::iso).as_deref(), Some("2024-03-05"), "{text}");
        }
        assert_eq!(Date::parse("555-123-4567"), None);
        assert_eq!([time("12:05 AM"), time("7pm")], [Some("00:05".into()), Some("19:00".into())]);
    }
}
