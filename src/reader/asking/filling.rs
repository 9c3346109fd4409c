//! Fills a call's arguments from one sentence, by extractive questions.

use super::individuals::Individuals;
use crate::Result;
use crate::english::kin::Relation;
use crate::english::{numbers, phrases, word_set, words};
use crate::models::extraction::Extractor;
use crate::schema::questions::Template;
use crate::schema::{Argument, Call, Kind};
use std::ops::Range;

/// In log-odds against there being no answer. One of a call's answers must be sure, unless a cue vouches for the call, and none hopeless.
const SURE: f32 = 2.5;
const HOPELESS: f32 = -2.0;
const MOST_INDIVIDUALS: usize = 5;

pub(super) struct Filled {
    pub values: Vec<String>,
    /// Of its surest answer.
    pub odds: f32,
}

pub(super) fn is_person(argument: &Argument) -> bool {
    matches!(&argument.kind, Kind::Concepts(concepts) if concepts.iter().any(|concept| concept == "character"))
}

fn is_time(argument: &Argument) -> bool {
    phrases!("year|date|period|time|when|day|month").is_match(&argument.name)
}

/// An answer with the small words that belong to it: the "up" of "broken up", and the "in" of a time if the call's sentence has none.
fn whole(call: &Call, argument: &Argument, text: &str, span: Range<usize>) -> Option<String> {
    let particle = phrases!(r"^ (up|down|off|out)(?:[,.;]| in | at | by | for )").captures(&text[span.end..]);
    let answer =
        format!("{}{}", &text[span.clone()], particle.map_or_else(String::new, |found| format!(" {}", &found[1])));
    let before = call.says.split(&format!("{{{}}}", argument.name)).next().unwrap_or_default();
    if !is_time(argument) || !before.ends_with("} ") {
        return Some(answer);
    }
    let when = word_set!("in during after before until since from between throughout as when while on at for");
    let [own, earlier] = [words::split(&answer).into_iter().next(), words::split(&text[..span.start]).pop()]
        .map(|word| word.filter(|word| when.contains(&word.lower[..])));
    match (own, earlier) {
        (Some(own), _) => Some(own.lower.clone() + &answer[own.end()..]),
        (_, Some(earlier)) => Some(format!("{} {answer}", earlier.lower)),
        _ => Some(answer.clone()).filter(|answer| answer.contains(' ')),
    }
}

/// An answer as a value of the argument's type, if it can be one.
fn typed(argument: &Argument, answer: &str, individuals: &Individuals) -> Option<String> {
    let is_year = phrases!(r"\d{4}").is_match(answer);
    match &argument.kind {
        Kind::Integer => numbers::all(answer).first().map(|number| number.value.to_string()),
        Kind::OneOf(options) => options.iter().find(|option| words::share_a_word(option, answer)).cloned(),
        _ if is_person(argument) || argument.name == "name" => {
            individuals.names.iter().rfind(|name| answer.contains(*name) || name.contains(answer)).cloned()
        }
        _ if argument.name == "year" && numbers::all(answer).iter().all(|number| number.value < 2) && !is_year => None,
        _ if Relation::named(answer).is_some() != (argument.name == "relation") => None,
        _ => Some(answer.strip_prefix("to ").unwrap_or(answer).to_owned())
            .filter(|_| is_time(argument) || !is_year || argument.name == "value"),
    }
}

pub(super) fn with_values(call: &Call, template: &str, values: &[String]) -> String {
    let named = call.arguments.iter().zip(values).map(|(argument, value)| (&argument.name[..], &value[..]));
    words::capitalised(&words::fill(template, &named.collect::<Vec<_>>()))
}

/// What the sentence may state with this call.
pub(super) fn all(call: &Call, templates: &[Template], of: &Individuals, model: &mut Extractor) -> Result<Vec<Filled>> {
    let subjects = if call.has_subject() { &of.subjects[..] } else { &[String::new()] };
    let is_a_tie = matches!(&call.arguments[..], [one, tie, other] if is_person(one) && tie.name == "relation" && is_person(other));
    let mut filled = Vec::new();
    for subject in subjects.iter().take(MOST_INDIVIDUALS) {
        if is_a_tie {
            filled.extend(relatives(call, subject, of, model)?);
        } else {
            filled.extend(one_by_one(call, templates, subject, of, model)?);
        }
    }
    filled.retain(|found| found.odds >= SURE || !call.cues.is_empty());
    Ok(filled)
}

/// No question draws out a word like "aunt", but there are few enough to try each.
fn relatives(call: &Call, person: &str, of: &Individuals, model: &mut Extractor) -> Result<Vec<Filled>> {
    let mut filled = Vec::new();
    for word in words::split(&of.text).into_iter().filter(|word| Relation::or_in_law(&word.lower).is_some()) {
        let Some((span, odds)) = model.answer(&format!("Who is {person}'s {}?", word.lower), &of.text)? else {
            continue;
        };
        let relative = typed(&call.arguments[0], &of.text[span], of).filter(|relative| relative != person);
        filled.extend(relative.map(|relative| Filled { values: vec![relative, word.lower, person.into()], odds }));
    }
    Ok(filled)
}

fn one_by_one(
    call: &Call,
    templates: &[Template],
    subject: &str,
    of: &Individuals,
    model: &mut Extractor,
) -> Result<Option<Filled>> {
    let mut filled = Filled { values: vec![String::new(); call.arguments.len()], odds: f32::MIN };
    filled.values[0] = subject.into();
    for Template { argument, text } in templates {
        let answer = model.answer(&with_values(call, text, &filled.values), &of.text)?;
        let Some((span, odds)) = answer.filter(|(_, odds)| *odds >= HOPELESS) else {
            return Ok(None);
        };
        let answer = whole(call, &call.arguments[*argument], &of.text, span);
        let Some(mut value) = answer.and_then(|answer| typed(&call.arguments[*argument], &answer, of)) else {
            return Ok(None);
        };
        // In "Ann had a fox for her seal", the stand-in for "her" is no seal.
        if !call.cues.is_empty() && !is_person(&call.arguments[*argument]) && of.is_stand_in(&value) {
            return Ok(None);
        }
        // A question that is asked before the rest is known may draw out two arguments at once.
        for known in filled.values.iter_mut().skip(usize::from(call.has_subject())).filter(|known| !known.is_empty()) {
            if known.contains(&value) {
                *known = without(call, known, &value);
            } else if value.contains(&known[..]) {
                value = without(call, &value, known);
            }
        }
        if !subject.is_empty() && value.starts_with(&format!("{subject} ")) {
            value = without(call, &value, subject);
        }
        if !subject.is_empty() && (subject.contains(&value) || value.contains(subject)) {
            return Ok(None);
        }
        (filled.values[*argument], filled.odds) = (value, filled.odds.max(odds));
    }
    let own = words::stems(&call.says);
    let says_more = |value: &String| words::stems(value).iter().any(|stem| !own.contains(stem));
    Ok(templates.iter().all(|template| says_more(&filled.values[template.argument])).then_some(filled))
}

/// Of "a law degree at Bern" without "Bern", and where the call says "degree" itself: "law".
fn without(call: &Call, whole: &str, part: &str) -> String {
    let own = words::stems(&call.says);
    let counts = |word: &words::Word| {
        !words::is_function_word(&word.lower)
            && !own.contains(&words::stem(&word.lower))
            && !["called", "named"].contains(&&word.lower[..])
    };
    let trimmed = |side: &str| {
        let all: Vec<words::Word> = words::split(side).into_iter().filter(counts).collect();
        Some(side[all.first()?.start..all.last()?.end()].to_owned())
    };
    whole.split(part).find_map(trimmed).unwrap_or_default()
}
