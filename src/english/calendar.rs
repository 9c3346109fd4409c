//! Dates and stretches of time, as a story words them.

use super::{numbers, phrases, words};
use serde::Deserialize;
use std::sync::LazyLock;

pub(crate) const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const MONTH_DAYS: [i32; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const MOST_NAMES: usize = 100;
const MOST_DAYS: i32 = 1000;
static USUAL: LazyLock<Calendar> = LazyLock::new(Calendar::default);

/// Ours without leap years, or a writer's own.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Calendar {
    #[serde(default)]
    pub weekdays: Vec<String>,
    #[serde(default)]
    months: Vec<Month>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Month {
    name: String,
    days: i32,
}

/// As much of a date as is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Date {
    pub year: Option<i32>,
    /// The first and last day of the year that it may be.
    pub days: Option<(i32, i32)>,
}

impl Default for Calendar {
    fn default() -> Self {
        let months = MONTHS.iter().zip(MONTH_DAYS).map(|(&name, days)| Month { name: name.into(), days }).collect();
        Self { weekdays: WEEKDAYS.map(String::from).into(), months }
    }
}

impl Calendar {
    pub fn problem(&self) -> Option<&'static str> {
        if self.weekdays.len().max(self.months.len()) > MOST_NAMES {
            Some("a calendar has at most 100 weekdays and 100 months")
        } else if self.months.iter().any(|month| !(1..=MOST_DAYS).contains(&month.days)) {
            Some("a month has from 1 to 1000 days")
        } else {
            self.names().any(|name| words::split(name).is_empty()).then_some("each weekday and month needs a name")
        }
    }

    /// With our weekdays or months where it has none of its own.
    pub fn completed(self) -> Self {
        Self {
            weekdays: if self.weekdays.is_empty() { USUAL.weekdays.clone() } else { self.weekdays },
            months: if self.months.is_empty() { USUAL.months.clone() } else { self.months },
        }
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.weekdays.iter().chain(self.months.iter().map(|month| &month.name))
    }

    /// In lower case.
    pub fn invented_words(&self) -> Vec<String> {
        self.names().map(|name| name.to_lowercase()).filter(|name| !is_calendar_word(name)).collect()
    }

    pub fn days_a_year(&self) -> i32 {
        self.months.iter().map(|month| month.days).sum()
    }

    /// From 0.
    pub fn weekday(&self, text: &str) -> Option<i32> {
        first_named(text, self.weekdays.iter(), false).map(|day| day as i32)
    }

    /// The first and last day of the year, from 0, that a month or a date may mean.
    pub fn days_of_year(&self, text: &str) -> Option<(i32, i32)> {
        let month = first_named(text, self.months.iter().map(|month| &month.name), true)?;
        let (first, length) =
            (self.months[..month].iter().map(|month| month.days).sum::<i32>(), self.months[month].days);
        let is_clock = phrases!("o'clock|past|week|[ap]\\.?m").is_match(text) || text.contains(':');
        let is_day = |number: &numbers::Number| {
            (1..=length.max(31)).contains(&number.value) && (number.is_ordinal || number.range.len() <= 2)
        };
        let day = numbers::all(text).into_iter().find(|number| is_day(number) && !is_clock);
        Some(day.map_or((first, first + length - 1), |day| (first + day.value - 1, first + day.value - 1)))
    }

    /// A date as a writer types it: "4 May 1962", "1962-05-04", "May" or "Tuesday".
    pub fn date(&self, text: &str) -> Option<Date> {
        let text = self.spelt_out(text)?;
        let (days, numbers) = (self.days_of_year(&text), numbers::all(&text));
        let has_day = days.is_some_and(|(first, last)| first == last);
        let year =
            year(&text).or(numbers.get(usize::from(has_day)).map(|number| number.value)).filter(|year| *year < 10_000);
        let is_known = days.is_some() || self.weekday(&text).is_some() || (year.is_some() && numbers.len() == 1);
        is_known.then_some(Date { year, days })
    }

    /// With the month's name for its number, and capitals. `None` for a month that there is not.
    pub fn spelt_out(&self, text: &str) -> Option<String> {
        let Some(parts) = phrases!("^([0-9]{3,4})-([0-9]{2})-([0-9]{2})").captures(text) else {
            return Some(text.split(' ').map(words::capitalised).collect::<Vec<_>>().join(" "));
        };
        let month = self.months.get(parts[2].parse::<usize>().ok()?.checked_sub(1)?)?;
        Some(format!("{} {} {}", parts[3].trim_start_matches('0'), words::capitalised(&month.name), &parts[1]))
    }
}

/// Which of `names` the text has first. An invented one may be an ordinary word, and needs its capital.
fn first_named<'a>(text: &str, names: impl Iterator<Item = &'a String> + Clone, needs_capital: bool) -> Option<usize> {
    words::split(text).iter().find_map(|word| {
        let is_there = |name: &String| {
            let rest = text[word.start..].get(..name.len()).filter(|_| name.len() >= word.text.len());
            rest.is_some_and(|rest| rest.eq_ignore_ascii_case(name))
                && !text[word.start + name.len()..].starts_with(char::is_alphanumeric)
        };
        let may_be = word.is_capitalised() || (!needs_capital && is_calendar_word(&word.lower));
        names.clone().position(is_there).filter(|_| may_be)
    })
}

pub(crate) fn is_calendar_word(lower: &str) -> bool {
    WEEKDAYS.contains(&lower) || MONTHS.contains(&lower) || ["christmas", "easter", "michaelmas"].contains(&lower)
}

/// Monday is 0.
pub(crate) fn weekday(text: &str) -> Option<i32> {
    USUAL.weekday(text)
}

pub(crate) fn days_of_year(text: &str) -> Option<(i32, i32)> {
    USUAL.days_of_year(text)
}

pub(crate) fn year(text: &str) -> Option<i32> {
    numbers::all(text)
        .into_iter()
        .find(|number| number.range.len() == 4 && number.value >= 1000)
        .map(|number| number.value)
}

/// How far story time jumps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Jump {
    Minutes,
    /// Later in the same day.
    Hours,
    /// So many days, give or take the second number.
    Days(i32, i32),
    Unknown,
}

pub(crate) fn jump(span: &str) -> Jump {
    let count = numbers::all(span).into_iter().find(|number| !number.is_ordinal).map(|number| number.value.min(10_000));
    let units = [
        ("year", 365, 183),
        ("winter", 365, 183),
        ("summer", 365, 183),
        ("month", 30, 15),
        ("fortnight", 14, 2),
        ("week", 7, 2),
        ("day", 1, 0),
        ("night", 1, 0),
    ];
    if phrases!("(next|following) (morning|day|afternoon|evening|night)|in the morning|by morning|morning after|day after|morrow|tomorrow").is_match(span) {
        return Jump::Days(1, 0);
    }
    if phrases!("minutes?|moments?|seconds?|(quarter of an|half an) hour").is_match(span) {
        return Jump::Minutes;
    }
    if phrases!("(that|same|this) (morning|afternoon|evening|night|day)|hours?").is_match(span) {
        return Jump::Hours;
    }
    for word in words::split(span) {
        if let Some((unit, days, slack)) =
            units.iter().find(|(unit, ..)| word.lower.strip_suffix('s').unwrap_or(&word.lower) == *unit)
        {
            let is_one = word.lower == *unit && !phrases!("next|following|half|that|the").is_match(span);
            return count.or(is_one.then_some(1)).map_or(Jump::Unknown, |count| Jump::Days(count * days, *slack));
        }
    }
    Jump::Unknown
}
