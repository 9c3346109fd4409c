//! A call counts only as far as its own sentence supports it.

use crate::english::kin::Relation;
use crate::english::{numbers, phrases, words};
use crate::sandbox::Update;

/// How well `sentence` bears out the values of a call, from 0 to 1. A number that the model
/// misread ("five-and-twenty" as 52) is put right.
pub(crate) fn support(update: &mut Update, sentence: &str) -> f32 {
    let stems = words::stems(sentence);
    let share = |value: &str| {
        let wanted = words::stems(value);
        let found = wanted
            .iter()
            .filter(|stem| stems.iter().any(|whole| whole == *stem || (stem.len() >= 3 && whole.starts_with(*stem))))
            .count();
        if wanted.is_empty() { 1.0 } else { found as f32 / wanted.len() as f32 }
    };
    let Some(last) = update.values.last() else { return 1.0 };
    match (update.call.as_str(), &update.values[..]) {
        ("age", _) => {
            let stated: Vec<String> = numbers::all(sentence)
                .iter()
                .filter(|number| number.value < 130)
                .map(|number| number.value.to_string())
                .collect();
            match &stated[..] {
                _ if stated.contains(last) => 1.0,
                [only] => {
                    update.values[1] = only.clone();
                    0.8
                }
                _ => 0.0,
            }
        }
        ("kin", [_, relation, _]) => {
            let names_a_tie = words::split(sentence).iter().any(|word| Relation::named(&word.lower).is_some());
            let is_implied = names_a_tie || phrases!("marri\\w+|wed\\w*").is_match(sentence);
            share(relation).max(if is_implied { 0.4 } else { 0.0 })
        }
        // The reader repeats itself when it has begun a call and has no value for it.
        ("look" | "fact", [who, topic, value])
            if value == who || (value == topic && update.call == "look") || words::head(who) == words::head(value) =>
        {
            0.0
        }
        ("here", _) => share(last).ceil(),
        // A thing may be "it" here, and named in the sentence before.
        ("has" | "get" | "lose" | "give", [_, thing, ..]) if share(thing) > 0.0 => 1.0,
        ("has" | "get" | "lose" | "give", _) if phrases!("it|them|one|that|this").is_match(sentence) => 0.7,
        ("has" | "get" | "lose" | "give", _) => 0.0,
        ("dead" | "scene", _) => 1.0,
        ("leave", _) if last == "away" => 1.0,
        ("learn" | "change" | "fact", _) => share(last).sqrt().max(0.3),
        _ => share(last).powi(2),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grounded(call: &str, values: &[&str], sentence: &str) -> (f32, String) {
        let mut update = Update {
            standing: "world".into(),
            call: call.into(),
            values: values.iter().map(|&value| value.into()).collect(),
        };
        (support(&mut update, sentence), update.values.pop().unwrap())
    }

    #[test]
    fn an_invented_value_has_no_support_and_a_misread_number_is_mended() {
        assert_eq!(grounded("look", &["Ann", "eyes", "green"], "Her green eyes narrowed.").0, 1.0);
        assert_eq!(grounded("look", &["Ann", "eyes", "blue"], "Her green eyes narrowed.").0, 0.0);
        assert_eq!(grounded("age", &["Tom", "52"], "He was five-and-twenty.").1, "25");
        assert_eq!(grounded("age", &["Tom", "52"], "He was old.").0, 0.0);
    }
}
