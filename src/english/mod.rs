//! What the program knows of English without a model: closed classes of words, and word lists.

pub(crate) mod calendar;
pub(crate) mod colours;
pub(crate) mod kin;
pub(crate) mod names;
pub(crate) mod numbers;
pub(crate) mod words;

/// A pattern of whole words, in any letter case, compiled once.
macro_rules! phrases {
    ($($part:literal),+ $(,)?) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new(concat!(r"(?i)(?-u:\b)(?:", $($part),+, r")(?-u:\b)")).unwrap());
        &*PATTERN
    }};
}

/// A set of words, from a list separated by spaces.
macro_rules! word_set {
    ($list:expr) => {{
        static SET: std::sync::LazyLock<std::collections::HashSet<&str>> =
            std::sync::LazyLock::new(|| $list.split_whitespace().collect());
        &*SET
    }};
}

pub(crate) use {phrases, word_set};
