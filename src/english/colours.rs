//! Colour words, in families that a reader takes for one colour.

use super::words;

/// The basic word of each family that `text` names.
pub(crate) fn families(text: &str) -> Vec<&'static str> {
    let family = |part: &str| {
        include_str!("lists/colours.txt")
            .lines()
            .find(|line| line.split(' ').any(|word| word == part))?
            .split(' ')
            .next()
    };
    words::split(text).iter().flat_map(|word| word.lower.split('-')).filter_map(family).collect()
}

/// Whether one thing might fairly be called both.
pub(crate) fn are_near(one: &str, other: &str) -> bool {
    const NEAR: [[&str; 2]; 5] =
        [["grey", "white"], ["red", "orange"], ["red", "pink"], ["orange", "yellow"], ["blue", "purple"]];
    one == other || NEAR.iter().any(|pair| pair.contains(&one) && pair.contains(&other))
}
