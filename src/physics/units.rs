//! Amounts as people write them, in SI units.

use super::Property::{self, *};
use crate::english::{numbers, phrases};
use regex::Regex;
use std::sync::LazyLock;

const FOOT: f64 = 0.3048;
const POUND: f64 = 0.453_592_37;
const STOREY: f64 = 3.0;
pub(super) const EARTH: f64 = 9.81;

/// The number that `text` opens with, and the words after it.
fn split(text: &str) -> Option<(f64, String)> {
    static FIGURES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\D*?([-−–]?)((?:\d[\d,]*)?\.?\d+(?:e-?\d+)?)(?:st|nd|rd|th)?(?:/(\d+))?").unwrap()
    });
    let text = text.trim().to_lowercase();
    let sign = if phrases!("minus|negative").is_match(&text) { -1.0 } else { 1.0 };
    let in_words = numbers::all(&text).into_iter().find(|number| {
        // "A second" is not the number two.
        !text[number.range.clone()].ends_with("second") || phrases!("floor|store?y").is_match(&text)
    });
    let figures = FIGURES.captures(&text).filter(|found| {
        let start = found.get(2).map_or(0, |figures| figures.start());
        in_words.as_ref().is_none_or(|number| start <= number.range.start)
    });
    if let Some(found) = figures {
        let over = found.get(3).map_or(Some(1.0), |under| under.as_str().parse().ok())?;
        let value =
            found[2].replace(',', "").parse::<f64>().ok()? / over * if found[1].is_empty() { sign } else { -1.0 };
        return Some((value, text[found[0].len()..].to_owned()));
    }
    let parts = [
        ("half", 0.5),
        ("quarter", 0.25),
        ("third", 1.0 / 3.0),
        ("tenth", 0.1),
        ("twice", 2.0),
        ("double", 2.0),
        ("triple", 3.0),
    ];
    let part = parts.iter().find(|(word, _)| text.contains(word) && !phrases!("floor|store?y").is_match(&text));
    let whole =
        in_words.as_ref().filter(|number| part.is_none() || !number.is_ordinal).map(|number| f64::from(number.value));
    let value = match (whole, part) {
        (Some(whole), Some((_, part))) if text.contains(" and a ") => whole + part,
        (None, Some((_, part))) if text.contains(" and a ") => 1.0 + part,
        (whole, Some((_, part))) => whole.unwrap_or(1.0) * part,
        (Some(whole), None) => whole,
        (None, None) if phrases!("couple").is_match(&text) => 2.0,
        (None, None) => {
            Some(1.0).filter(|_| phrases!("an?|single").is_match(&text) && !phrases!("few").is_match(&text))?
        }
    };
    let rest = &text[in_words.filter(|_| whole.is_some()).map_or(0, |number| number.range.end)..];
    Some((sign * value, rest.to_owned()))
}

pub(super) fn number(text: &str) -> Option<f64> {
    split(text).map(|(value, _)| value)
}

fn first(words: &str, units: &[(&Regex, f64)]) -> Option<f64> {
    units.iter().find(|(unit, _)| unit.is_match(words)).map(|(_, size)| *size)
}

fn length(words: &str) -> Option<f64> {
    let units = [
        (phrases!("m|met(re|er)s?"), 1.0),
        (phrases!("km|kilomet(re|er)s?"), 1000.0),
        (phrases!("cm|centimet(re|er)s?"), 0.01),
        (phrases!("mm|millimet(re|er)s?"), 0.001),
        (phrases!("ft|foot|feet"), FOOT),
        (phrases!("in|inch(es)?"), FOOT / 12.0),
        (phrases!("yd|yards?"), 3.0 * FOOT),
        (phrases!("fathoms?"), 6.0 * FOOT),
        (phrases!("mi|miles?"), 5280.0 * FOOT),
        (phrases!("floors?|storeys?|stor(y|ies)"), STOREY),
    ];
    first(words, &units)
}

fn time(words: &str) -> Option<f64> {
    let units = [
        (phrases!("s2?|secs?|seconds?"), 1.0),
        (phrases!("ms|milliseconds?"), 0.001),
        (phrases!("mins?|minutes?"), 60.0),
        (phrases!("h|hr|hours?"), 3600.0),
    ];
    first(words, &units)
}

fn speed(words: &str) -> Option<f64> {
    let named = [
        (phrases!("mph"), 5280.0 * FOOT / 3600.0),
        (phrases!("kph|kmh"), 1.0 / 3.6),
        (phrases!("knots?|kt"), 1852.0 / 3600.0),
    ];
    first(words, &named).or_else(|| Some(length(words)? / time(words)?))
}

fn mass(words: &str) -> Option<f64> {
    let units = [
        (phrases!("kg|kilos?|kilograms?"), 1.0),
        (phrases!("g|grams?|grammes?"), 0.001),
        (phrases!("t|tons?|tonnes?"), 1000.0),
        (phrases!("lb[sf]?|pounds?"), POUND),
        (phrases!("oz|ounces?"), POUND / 16.0),
        (phrases!("stone"), 14.0 * POUND),
    ];
    first(words, &units)
}

fn force(words: &str) -> Option<f64> {
    first(words, &[(phrases!("n|newtons?"), 1.0), (phrases!("kn|kilonewtons?"), 1000.0)])
}

pub(super) fn value(text: &str, property: Property) -> Option<f64> {
    let worlds = [
        (phrases!("moon|lunar"), 1.62),
        (phrases!("mars"), 3.71),
        (phrases!("jupiter"), 24.79),
        (phrases!("earth"), EARTH),
    ];
    if let Some(gravity) = first(text, &worlds).filter(|_| property == Gravity) {
        return Some(gravity);
    }
    let (number, words) = split(text)?;
    // Such an amount is more than its first number.
    let has_more = numbers::all(&words).iter().any(|more| !more.is_ordinal && words[..more.range.start].ends_with(' '));
    if has_more || phrases!("million|billion|point|fraction|split|several").is_match(text) {
        return None;
    }
    let unit = match property {
        _ if number == 0.0 => Some(1.0),
        // A weight stands for its mass on Earth, and the other way about.
        Mass => mass(&words).or_else(|| Some(force(&words)? / EARTH)),
        Force => force(&words).or_else(|| Some(mass(&words)? * EARTH)),
        Speed | FinalSpeed | SpeedChange | Acceleration | Gravity => speed(&words),
        Height | Distance | Peak => length(&words),
        Time => time(&words),
        Angle if phrases!("rad|radians?").is_match(&words) => Some(1f64.to_degrees()),
        Friction | Angle => Some(1.0),
        Energy | EnergyLost => first(&words, &[(phrases!("j|joules?"), 1.0), (phrases!("kj|kilojoules?"), 1000.0)]),
        Momentum => force(&words).or_else(|| Some(mass(&words)? * speed(&words)?)),
    };
    Some(number * unit?)
}

/// To three figures.
pub(super) fn written(value: f64, property: Property) -> String {
    let unit = match property {
        Mass => " kg",
        Force => " N",
        Acceleration | Gravity => " m/s²",
        Speed | FinalSpeed | SpeedChange => " m/s",
        Height | Distance | Peak => " m",
        Time => " s",
        Friction => "",
        Angle => " degrees",
        Energy | EnergyLost => " J",
        Momentum => " kg m/s",
    };
    format!("{}{unit}", format!("{value:.2e}").parse::<f64>().unwrap_or(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_read_in_figures_and_in_words() {
        for (text, property, amount) in [
            ("1,200 kg", Mass, "1200 kg"),
            ("ninety-pound", Mass, "40.8 kg"),
            ("-2kg", Mass, "-2 kg"),
            ("36 km/h", Speed, "10 m/s"),
            ("fifteen metres per second", Speed, "15 m/s"),
            ("1.2 m/s²", Acceleration, "1.2 m/s²"),
            ("half a second", Time, "0.5 s"),
            ("a second", Time, "1 s"),
            ("two and a half minutes", Time, "150 s"),
            ("second-floor", Height, "6 m"),
            ("the Moon", Gravity, "1.62 m/s²"),
        ] {
            assert_eq!(written(value(text, property).unwrap(), property), amount, "{text}");
        }
        assert_eq!(
            [
                value("12", Height),
                value("a few feet", Height),
                value("3 kg", Time),
                value("2 minutes 30 seconds", Time)
            ],
            [None; 4]
        );
    }
}
