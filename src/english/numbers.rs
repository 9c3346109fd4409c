//! Numbers in figures and in words: 42, forty-two, five-and-twenty, the ninth.

use super::words;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Number {
    pub value: i32,
    pub is_ordinal: bool,
    pub range: Range<usize>,
}

const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

fn cardinal(word: &str) -> Option<i32> {
    let place = |list: &str| list.split(' ').position(|known| known == word).map(|at| at as i32);
    let large = [("dozen", 12), ("hundred", 100), ("thousand", 1000)].into_iter().find(|(known, _)| *known == word);
    place(SMALL).or_else(|| place(TENS).map(|at| at * 10 + 20)).or(large.map(|(_, value)| value))
}

/// The value of one word, and whether it is an ordinal.
fn single(word: &str) -> Option<(i32, bool)> {
    let digits = word.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    if let Ok(value) = digits.parse::<u16>() {
        return ["", "st", "nd", "rd", "th"].contains(&&word[digits.len()..]).then_some((value.into(), digits != word));
    }
    let irregular =
        [("first", 1), ("second", 2), ("third", 3), ("fifth", 5), ("eighth", 8), ("ninth", 9), ("twelfth", 12)];
    let ordinal = || {
        let regular = word
            .strip_suffix("ieth")
            .map(|stem| format!("{stem}y"))
            .or_else(|| word.strip_suffix("th").map(str::to_owned));
        irregular.iter().find(|(known, _)| *known == word).map(|(_, value)| *value).or_else(|| cardinal(&regular?))
    };
    cardinal(word).map(|value| (value, false)).or_else(|| ordinal().map(|value| (value, true)))
}

/// `next` joined on to a number so far, if English joins them.
fn joined(so_far: i32, next: i32, after_and: bool) -> Option<i32> {
    let room = |size: i32| so_far > 0 && so_far % size == 0 && next < size;
    match next {
        100 if so_far % 1000 < 20 && so_far < 100_000 => Some(so_far - so_far % 1000 + so_far % 1000 * 100),
        1000 if so_far < 1000 => Some(so_far * 1000),
        20..=90 if after_and && so_far < 10 && next % 10 == 0 => Some(so_far + next),
        _ => (room(1000) || room(100) || (room(10) && so_far > 10 && !after_and)).then_some(so_far + next),
    }
}

pub(crate) fn all(text: &str) -> Vec<Number> {
    let spaced = text.replace('-', " ");
    let mut numbers: Vec<Number> = Vec::new();
    for word in words::split(&spaced) {
        let Some((value, is_ordinal)) = single(&word.lower) else { continue };
        let in_words = !word.lower.starts_with(|c: char| c.is_ascii_digit());
        if let Some(last) = numbers.last_mut().filter(|last| !last.is_ordinal && in_words)
            && let gap @ (" " | " and ") = &spaced[last.range.end..word.start]
            && let Some(value) = joined(last.value, value, gap == " and ")
        {
            *last = Number { value, is_ordinal, range: last.range.start..word.end() };
        } else {
            numbers.push(Number { value, is_ordinal, range: word.start..word.end() });
        }
    }
    numbers
}

/// The number that is the whole of `text`.
pub(crate) fn whole(text: &str) -> Option<i32> {
    all(text).first().filter(|number| number.range == (0..text.len())).map(|number| number.value)
}

/// A Roman numeral under 90, in lower case.
pub(crate) fn roman(word: &str) -> Option<i32> {
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    const DECADES: [&str; 9] = ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx"];
    (1..90).find(|&value| word.strip_prefix(DECADES[value as usize / 10]) == Some(UNITS[value as usize % 10]))
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_read_however_they_are_spelt() {
        let values = |text| super::all(text).into_iter().map(|number| number.value).collect::<Vec<_>>();
        assert_eq!(values("five-and-twenty, Forty-Two and a hundred and ten"), [25, 42, 110]);
        assert_eq!(values("the twenty-first, the 3rd, her thirtieth; two thousand three hundred"), [21, 3, 30, 2300]);
        assert_eq!(values("six and seven, ten two-pound notes in 1978"), [6, 7, 10, 2, 1978]);
    }
}
