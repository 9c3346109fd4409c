//! A call counts only as far as its own sentence supports it.

use crate::english::kin::Relation;
use crate::english::{calendar, numbers, phrases, words};
use crate::sandbox::Update;

/// How well `sentence` bears out the values of a call, from 0 to 1. A number that the model
/// misread ("five-and-twenty" as 52) is put right.
pub(crate) fn support(update: &mut Update, sentence: &str) -> f32 {
    mend_birthplace(update, sentence);
    let is_doubtful = [is_denied, is_misplaced, is_no_origin].iter().any(|test| test(update, sentence));
    copied(update, sentence) * if is_doubtful { 0.05 } else { 1.0 }
}

/// The reader files a birthplace under `born`, `home` or `origin` as it pleases.
fn mend_birthplace(update: &mut Update, sentence: &str) {
    let is_filed_elsewhere = update.call == "born"
        || (update.call == "fact" && update.values[1] == "home" && !phrases!("liv(ed?|es|ing)").is_match(sentence));
    let place = update.values[update.values.len() - 1].clone();
    let is_a_place = place.starts_with(char::is_uppercase)
        && numbers::all(&place).is_empty()
        && calendar::days_of_year(&place).is_none();
    if is_filed_elsewhere && is_a_place && phrases!("born").is_match(sentence) {
        update.call = "fact".into();
        update.values.splice(1.., ["origin".into(), place]);
    }
}

/// "I have never been treasurer" is no job, and "without a coat" no coat.
fn is_denied(update: &Update, sentence: &str) -> bool {
    let asserted = match (update.call.as_str(), &update.values[..]) {
        ("job" | "has" | "get" | "at", [_, value]) | ("kin", [_, value, _]) | ("look", [_, _, value]) => value,
        _ => return false,
    };
    let at = words::stems(asserted).first().and_then(|stem| words::find(sentence, stem));
    let just_before = |at| words::clause_before(sentence, at).rsplit(' ').take(5).collect::<Vec<_>>().join(" ");
    !words::is_negated(asserted) && at.is_some_and(|at| words::is_negated(&just_before(at)))
}

/// A year is not one of birth unless that is said, and "she spoke with the Dane" does not make her one.
fn is_no_origin(update: &Update, sentence: &str) -> bool {
    match (update.call.as_str(), &update.values[..]) {
        ("born", _) => {
            !phrases!(r"born|birth\w*|b\. \d+|into the world|baptised|christened|\d{4} ?[-–] ?\d+").is_match(sentence)
        }
        ("fact", [who, topic, value]) if topic == "origin" && phrases!(r"^\w+(ese|ard|ish|ch|an)$").is_match(value) => {
            let before = sentence.find(value).map_or("", |at| sentence[..at].trim_end());
            let is_another = phrases!(r"(with|to|of|for|by|and|in)( (the|an?|some))?( old| young)?$").is_match(before);
            (is_another || (who == "I" && phrases!("the$").is_match(before)))
                && !phrases!(r"born|native|from|grew up|raised").is_match(before)
        }
        _ => false,
    }
}

/// A colour or a material in the sentence may be something else's: a watch with a leather strap is not of leather.
fn is_misplaced(update: &Update, sentence: &str) -> bool {
    let ("look", [who, feature, value]) = (update.call.as_str(), &update.values[..]) else { return false };
    match feature.as_str() {
        "hair" => !phrases!(r"hair|\w+-(haired|headed)|bald\w*|blonde?|brunette|redhead|head|curls?|braids?|plaits?|locks|ponytail|mane|mop|bun").is_match(sentence),
        "eyes" => !phrases!("eyes?|eyed|gaze|stare|iris\\w*").is_match(sentence),
        "colour" | "material" if phrases!("^(little|small|tiny|big|large|great|huge|old|new)$").is_match(value) => true,
        "colour" | "material" => {
            let find = |phrase: &str| words::find(sentence, &words::head(phrase)?);
            let Some(at) = find(value) else { return false };
            let is_before_it = find(who).is_some_and(|thing| thing >= at && sentence[at..thing].split(' ').count() <= 4);
            let is_said_of_it = phrases!(r"(was|is|were|are|been|painted|made of)( an?)?( [\w-]+){0,2}$").is_match(sentence[..at].trim_end());
            !is_before_it && !is_said_of_it
        }
        _ => false,
    }
}

/// "Eighteen years on the island" and "the third year of the war" count something other than a life.
fn is_a_stretch(sentence: &str, number: &numbers::Number) -> bool {
    let (before, after) = (sentence[..number.range.start].trim_end(), sentence[number.range.end..].trim_start());
    let is_of_a_life = phrases!(r"^(years?|winters|summers) (old(er)?|young(er)?|of (\w+ )?(age|life))")
        .is_match(after)
        || phrases!("(aged?|of|at|his|her|my|your|was|is|am|only|barely|just)$").is_match(before)
            && !phrases!("^years? (of|since|ago|before|after|later)").is_match(after);
    phrases!("^(years?|months?|weeks?|days?)").is_match(after) && !is_of_a_life
}

fn copied(update: &mut Update, sentence: &str) -> f32 {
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
                .filter(|number| number.value < 130 && !is_a_stretch(sentence, number))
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
        // Rowing is not swimming.
        ("fact", [_, topic, value])
            if ["swim", "ride", "read", "sing", "smoke"].contains(&topic.as_str())
                && share(topic) == 0.0
                && !words::is_negated(value) =>
        {
            0.03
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
            undoes: false,
        };
        (support(&mut update, sentence), update.values.pop().unwrap())
    }

    #[test]
    fn an_invented_value_has_no_support_and_a_misread_number_is_mended() {
        assert_eq!(grounded("look", &["Ann", "eyes", "green"], "Her green eyes narrowed.").0, 1.0);
        assert_eq!(grounded("look", &["Ann", "eyes", "blue"], "Her green eyes narrowed.").0, 0.0);
        assert_eq!(grounded("age", &["Tom", "52"], "He was five-and-twenty.").1, "25");
        assert_eq!(grounded("age", &["Tom", "52"], "He was old.").0, 0.0);
        for (sentence, support) in [
            ("He had lived there nine years.", 0.0),
            ("It was the ninth year of his exile.", 0.0),
            ("He was a boy of nine years.", 1.0),
            ("Tom, nine years old, ran in.", 1.0),
        ] {
            assert_eq!(grounded("age", &["Tom", "9"], sentence).0, support, "{sentence}");
        }
        assert!(
            grounded("look", &["watch", "material", "leather"], "The watch hung from an old leather strap.").0 < 0.1
        );
        assert!(grounded("born", &["Tom", "1902"], "He left in 1902.").0 < 0.1);
        let origin = |sentence| grounded("fact", &["Tom", "origin", "Italian"], sentence).0;
        assert!(origin("Tom dined with the Italian.") < 0.1 && origin("Tom was an Italian.") == 1.0);
        assert!(grounded("job", &["Tom", "sailor"], "He had never been a sailor.").0 < 0.1);
    }
}
