//! Dates and stretches of time, as a story words them.

use super::{numbers, phrases, words};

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
const MONTH_STARTS: [i32; 13] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];

pub(crate) fn is_calendar_word(lower: &str) -> bool {
    WEEKDAYS.contains(&lower) || MONTHS.contains(&lower) || ["christmas", "easter", "michaelmas"].contains(&lower)
}

/// Monday is 0.
pub(crate) fn weekday(text: &str) -> Option<i32> {
    words::split(text).iter().find_map(|word| WEEKDAYS.iter().position(|day| *day == word.lower)).map(|day| day as i32)
}

/// The first and last day of the year, from 0, that a month or a date may mean.
pub(crate) fn days_of_year(text: &str) -> Option<(i32, i32)> {
    let month = words::split(text)
        .iter()
        .filter(|word| word.is_capitalised())
        .find_map(|word| MONTHS.iter().position(|month| *month == word.lower))?;
    let is_clock = phrases!("o'clock|past|week|[ap]\\.?m").is_match(text) || text.contains(':');
    let day = numbers::all(text)
        .into_iter()
        .find(|number| (1..=31).contains(&number.value) && !is_clock && (number.is_ordinal || number.range.len() <= 2));
    let first = MONTH_STARTS[month];
    Some(day.map_or((first, MONTH_STARTS[month + 1] - 1), |day| (first + day.value - 1, first + day.value - 1)))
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
