use super::things::{self, Article};
use super::{Candidate, Case, Check, attributes, noticed};
use crate::Result;
use crate::english::{numbers, phrases, word_set, words};
use crate::schema::Changes;
use crate::story::Story;
use crate::world::Fact;
use std::collections::HashMap;

pub(super) const CHECK: Check = Check {
    name: "fact-changes",
    kind: "fact",
    summary: "These passages seem to disagree",
    explanation: "Something stated about a person or a thing is later otherwise: where they come from, what they can do, how many \
        there are.\n\n\
        \"Inga had never learned to swim.\" ... \"Inga dived in and swam after it.\"\n\n\
        A lesson, a move or a wedding on the page excuses a change. Ignore it when the first statement was a lie or modesty.",
    find,
};

fn find(case: &Case) -> Result<Vec<Candidate>> {
    let story = case.story;
    let stated: Vec<&Fact> = story.calls(&["fact"]).collect();
    let mut candidates = attributes::conflicts(case, &stated, |earlier, later| {
        weigh(earlier, later) * if is_no_total(story, earlier, later) { 0.2 } else { 1.0 }
    })?;
    for denial in stated.iter().filter(|fact| fact.is_present() && words::is_negated(&fact.value)) {
        candidates.extend(does_it_after_all(case, denial)?);
    }
    candidates.extend(counts(story));
    candidates.extend(super::fields::conflicts(case)?);
    Ok(candidates)
}

/// One may speak two languages, or fear two things; so most topics conflict only by a denial or a count.
fn weigh(earlier: &Fact, later: &Fact) -> f32 {
    let both = |test: &dyn Fn(&str) -> bool| test(&earlier.value) && test(&later.value);
    let has_name = |value: &str| words::split(value).iter().any(words::Word::is_capitalised);
    match earlier.attribute.name.as_str() {
        _ if words::is_negated(&earlier.value) != words::is_negated(&later.value) => 0.95,
        _ if both(&|value| !numbers::all(value).is_empty()) => 0.9,
        "origin" if both(&has_name) => 0.9,
        "home" if both(&has_name) => 0.7,
        name if earlier.attribute.changes == Changes::Never && name != "origin" => 1.0,
        "marital state" | "diet" => 0.6,
        "language" | "fear" | "allergy" => 0.0,
        _ => 0.35,
    }
}

/// Of two counts, one may be hearsay, and the smaller only those present: "she came with two sons".
fn is_no_total(story: &Story, earlier: &Fact, later: &Fact) -> bool {
    let count =
        |fact: &Fact| numbers::all(&fact.value).first().filter(|number| !number.is_ordinal).map(|number| number.value);
    let Some((first, second)) = count(earlier).zip(count(later)) else { return false };
    let smaller = story.text(if first < second { earlier } else { later }.sentence);
    let at = numbers::all(smaller).into_iter().find(|number| number.value == first.min(second));
    let is_part = at.is_some_and(|at| phrases!("(and|with|by)$").is_match(smaller[..at.range.start].trim_end()));
    let is_hearsay = phrases!(r"hear(d|ing),? that|rumou?r\w*").is_match(story.text(earlier.sentence));
    is_hearsay || (is_part && !phrases!("had|has|have").is_match(smaller))
}

/// Once someone cannot drive, look again at the later sentences in which they are the one who drives.
fn does_it_after_all(case: &Case, denial: &Fact) -> Result<Vec<Candidate>> {
    let story = case.story;
    let Some(who) = denial.who() else { return Ok(Vec::new()) };
    let mut candidates = Vec::new();
    for verb in words::stems(&denial.attribute.name)
        .iter()
        .filter(|verb| words::stems(story.text(denial.sentence)).contains(verb))
    {
        for &sentence in story.uses(verb, denial.sentence + 1..story.len()).iter().take(40) {
            let (text, at) = (story.text(sentence), words::find(story.text(sentence), verb).unwrap_or(0));
            let doer =
                story.cast.mentions[sentence].iter().rfind(|mention| mention.end <= at && !mention.is_possessive);
            let is_done =
                !words::is_negated(&text[..at]) && !words::is_supposed(&text[..at]) && !text[..at].ends_with("to ");
            if doer.is_none_or(|doer| doer.who != Some(who) || doer.in_speech)
                || !is_done
                || story.timeline.standing(sentence).is_some()
            {
                continue;
            }
            let learns = ["learn", "lesson", "teach"]
                .iter()
                .any(|cause| !story.uses(cause, denial.sentence + 1..sentence + 1).is_empty());
            let done =
                noticed(denial, sentence, "fact", format!("{} does: {}.", denial.name, denial.attribute.name), 0.6);
            let message = format!("{} does what was ruled out: \"{}\".", denial.name, denial.value);
            let mut candidate =
                Candidate::new(&denial.name, &[denial, &done], message, "nothing between them makes it possible");
            if case.has_hope(&candidate) {
                candidate.confidence *=
                    case.checker.judge.verdict(&story.naming(who, sentence), &denial.says)?.contradiction;
            }
            candidate.excuse(learns, 0.3);
            candidates.push(candidate);
        }
    }
    Ok(candidates)
}

/// "The station's two tanks", and then "all five tanks".
fn counts(story: &Story) -> Vec<Candidate> {
    let mut last: HashMap<String, (usize, i32, String)> = HashMap::new();
    let mut candidates = Vec::new();
    for sentence in (0..story.len()).filter(|&sentence| story.timeline.standing(sentence).is_none()) {
        let text = story.text(sentence);
        for number in numbers::all(text).into_iter().filter(|number| !number.is_ordinal && number.value > 1) {
            let after = words::split(&text[number.range.end..]);
            let mut phrase = after.iter().take(2).take_while(|word| !words::is_function_word(&word.lower));
            let Some(noun) = phrase.find(|word| word.lower.ends_with('s') || word.lower == "children") else {
                continue;
            };
            let is_measure = word_set!("years months weeks days nights hours minutes seconds times miles feet inches yards pounds dollars steps words girls boys ladies friends others").contains(noun.lower.as_str());
            let before = words::split(&text[..number.range.start]);
            let is_whole = before.last().is_some_and(|word| {
                word.is_possessive
                    || ["all", "the", "his", "her", "my", "our", "their", "its"].contains(&word.lower.as_str())
            });
            if is_measure || !is_whole || !text[number.range.end..].starts_with(' ') {
                continue;
            }
            let wording = text[number.range.start..number.range.end + noun.end()].to_owned();
            let head = words::stem(&noun.lower);
            let Some((earlier, count, said)) = last.insert(head.clone(), (sentence, number.value, wording.clone()))
            else {
                continue;
            };
            let owner = |sentence| {
                things::introduced(story, &head, sentence)
                    .map(|(article, _)| article)
                    .filter(|article| matches!(article, Article::Owned(_)))
            };
            if count != number.value && sentence - earlier < 200 {
                let is_marked =
                    words::stems(&said).iter().filter(|stem| words::stems(&wording).contains(stem)).count() > 1;
                let is_same_owner = owner(earlier).is_some() && owner(earlier) == owner(sentence);
                let is_part = phrases!("other|remaining|left|more|first|last").is_match(text)
                    || phrases!("hear\\w*|rumou?r\\w*|report\\w*|thought|expect\\w*").is_match(story.text(earlier));
                candidates.push(Candidate {
                    entity: noun.text.to_owned(),
                    sentences: vec![earlier, sentence],
                    message: format!("The count changes: first \"{said}\", later \"{wording}\"."),
                    proof: vec![format!("{count} is not {}", number.value)],
                    confidence: if is_marked || is_same_owner { 0.7 } else { 0.4 } * if is_part { 0.5 } else { 1.0 },
                    ..Candidate::default()
                });
            }
        }
    }
    candidates
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::testing::{passes, trips};

    #[test]
    fn what_cannot_be_done_is_not_done_without_a_lesson() {
        trips(
            &CHECK,
            r#"Inga had never learned to swim. | world.fact("Inga", "swim", "never learned to swim")
               Inga dived in and swam to the boat."#,
        );
        passes(
            r#"Inga had never learned to swim. | world.fact("Inga", "swim", "never learned to swim")
               That summer she took lessons.
               Inga dived in and swam to the boat."#,
        );
        passes(
            r#"Inga had never learned to swim. | world.fact("Inga", "swim", "never learned to swim")
               Inga wished she could swim."#,
        );
    }

    #[test]
    fn those_who_come_along_are_not_all_there_are() {
        passes(
            r#"Ida had five sons. | world.fact("Ida", "children", "five sons")
               Ida came to church with two sons. | world.fact("Ida", "children", "two sons")"#,
        );
    }

    #[test]
    fn a_count_holds_and_languages_add_up() {
        trips(
            &CHECK,
            r#"The mill's two water wheels stood still.
               All five water wheels were turning."#,
        );
        passes(
            r#"Anna spoke French. | world.fact("Anna", "language", "French")
               Anna spoke German. | world.fact("Anna", "language", "German")"#,
        );
    }
}
