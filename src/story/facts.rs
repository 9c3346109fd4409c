//! A reader's calls to facts: each is run, held against its sentence, and given to the right people.

use crate::Result;
use crate::cast::{Cast, Kind as MentionKind, Mention, Told, Who};
use crate::english::kin::Relation;
use crate::english::{names, numbers, phrases, words};
use crate::manuscript::{Manuscript, Sentence};
use crate::reader::{Reply, grounding};
use crate::sandbox::{self, Update};
use crate::schema::{Kind, Schema};
use crate::world::fields::Change;
use crate::world::{Fact, Standing, Subject};

/// A call that ran and that its sentence supports.
struct Call {
    sentence: usize,
    update: Update,
    confidence: f32,
    /// That the standing is right.
    standing: f32,
}

pub(super) fn of(
    manuscript: &Manuscript,
    replies: &mut [Reply],
    schema: &Schema,
    told: &Told,
) -> Result<(Cast, Vec<Fact>, Vec<Change>)> {
    let calls = run(manuscript, replies, schema)?;
    let people: Vec<&str> =
        calls.iter().filter(|call| call.confidence >= 0.3).flat_map(|call| people(call, schema)).collect();
    let mut cast = Cast::as_told(manuscript, &people, told);
    let (own, calls): (Vec<Call>, Vec<Call>) = calls.into_iter().partition(|call| is_own(&call.update, schema));
    learn_descriptions(&calls, &mut cast);
    let change = |Call { sentence, update, .. }: &Call| {
        let at = (*sentence, &manuscript.sentences[*sentence]);
        Some(super::changes::of(update, schema.call(&update.call)?, at, &mut cast, schema))
    };
    let changes = own.iter().filter(|call| call.update.standing != "unreal").filter_map(change).collect();
    let mut facts: Vec<Fact> =
        calls.iter().filter_map(|call| fact(call, &manuscript.sentences[call.sentence], &mut cast, schema)).collect();
    discount_rivals(&mut facts);
    Ok((cast, facts, changes))
}

fn is_own(update: &Update, schema: &Schema) -> bool {
    schema.call(&update.call).is_some_and(|call| call.is_own)
}

/// Runs each reply in the sandbox. One that fails there becomes a failed reply.
fn run(manuscript: &Manuscript, replies: &mut [Reply], schema: &Schema) -> Result<Vec<Call>> {
    let outcomes = sandbox::run(schema, replies.iter().map(crate::reader::program).collect())?;
    let mut calls = Vec::new();
    for (sentence, (reply, outcome)) in replies.iter_mut().zip(outcomes).enumerate() {
        let updates = outcome.unwrap_or_else(|cause| {
            *reply = Err(cause);
            Vec::new()
        });
        // An action may make more updates than there are lines.
        for (line, mut update) in crate::reader::lines(reply).iter().cycle().zip(updates) {
            let text = &manuscript.sentences[sentence].text;
            let confidence =
                line.probability() * if is_own(&update, schema) { 1.0 } else { grounding::support(&mut update, text) };
            if confidence > 0.02 {
                calls.push(Call { sentence, update, confidence, standing: line.parts.first().copied().unwrap_or(1.0) });
            }
        }
    }
    Ok(calls)
}

pub(super) fn allows(kind: &Kind, concept: &str) -> bool {
    matches!(kind, Kind::Concepts(concepts) if concepts.iter().any(|known| known == concept))
}

/// The arguments of a call that can only be people.
fn people<'a>(call: &'a Call, schema: &'a Schema) -> impl Iterator<Item = &'a str> {
    let Update { call: name, values, .. } = &call.update;
    let is_bodily = ["look", "fact"].contains(&name.as_str())
        && !is_own(&call.update, schema)
        && !phrases!("colou?r|material|size|rooms|count").is_match(&values[1]);
    let arguments = schema.call(name).into_iter().flat_map(|call| &call.arguments).zip(values);
    arguments
        .filter(move |(argument, _)| {
            allows(&argument.kind, "character")
                && (is_bodily || argument.kind == Kind::Concepts(vec!["character".into()]))
        })
        .map(|(_, value)| value.as_str())
}

/// Once Colin is called the landlord, "the landlord" is Colin.
fn learn_descriptions(calls: &[Call], cast: &mut Cast) {
    for call in calls.iter().filter(|call| call.confidence >= 0.5 && call.update.standing != "unreal") {
        let Some(who) = cast.named(&call.update.values[0]) else { continue };
        match (call.update.call.as_str(), &call.update.values[1..]) {
            ("job", [role]) => cast.describe(who, None, role),
            ("kin", [relation, of]) if Relation::named(relation).is_some_and(Relation::is_sole) => {
                if let Some(of) = cast.named(of) {
                    cast.describe(who, Some(of), relation);
                }
            }
            _ => {}
        }
    }
}

fn fact(call: &Call, sentence: &Sentence, cast: &mut Cast, schema: &Schema) -> Option<Fact> {
    let declared = schema.call(&call.update.call)?;
    let is_person = |index: usize| allows(&declared.arguments[index].kind, "character");
    let mut values = call.update.values.clone();
    let plain: Vec<usize> = (0..values.len()).filter(|&index| !is_person(index)).collect();
    let value = plain.last().map_or_else(String::new, |&index| values[index].clone());
    let topic = if plain.len() > 1 { &values[plain[0]] } else { &declared.name };
    let attribute = schema.attribute(declared, topic);
    let at = spot(sentence, if value.is_empty() { &values[0] } else { &value }, call.update.standing == "said");

    let (mut subject, mut other, mut confidence) = (Subject::Story, None, call.confidence);
    if declared.name == "kin" && Relation::named(&value).is_some() {
        confidence *= settle_tie(&mut values, call.sentence, sentence, cast);
    }
    for index in (0..values.len()).filter(|&index| is_person(index)) {
        if allows(&declared.arguments[index].kind, "thing") && !names_a_person(&values[index], cast) {
            subject = Subject::Thing(words::head(&values[index])?);
            continue;
        }
        // Only the subject stands near the value: "her brother Pip" is about Pip, whatever "her" is.
        let near =
            if index == 0 && declared.name != "kin" { at } else { spot(sentence, "", sentence.is_speech_at(at)) };
        match cast.resolve(&values[index], call.sentence, sentence, near) {
            Some((who, mut sureness)) => {
                if ["has", "here", "at"].contains(&declared.name.as_str()) && is_only_an_owner(cast, who, call.sentence)
                {
                    sureness *= 0.1;
                }
                values[index] = cast.name(who).to_owned();
                if index == 0 {
                    subject = Subject::Character(who)
                } else {
                    other = Some(who)
                }
                confidence *= if index == 0 { sureness } else { sureness.sqrt() };
            }
            None if index == 0 && !["lose", "give", "get"].contains(&declared.name.as_str()) => return None,
            None => {}
        }
    }

    // The manuscript knows better than the reader what is in quotation marks.
    let standing = match call.update.standing.as_str() {
        "past" => Standing::Past,
        "unreal" => Standing::Unreal,
        _ if declared.standings.len() == 1 => Standing::Narrated,
        _ if sentence.is_speech_at(at) => Standing::Said,
        "said" => Standing::Said,
        _ => Standing::Narrated,
    };
    if other.is_some_and(|other| subject == Subject::Character(other)) {
        return None;
    }
    let says = attribute.sentence(declared, &values);
    let confidence = confidence * call.standing.sqrt();
    Some(Fact {
        sentence: call.sentence,
        standing,
        call: declared.name.clone(),
        subject,
        name: values[0].clone(),
        arguments: values,
        attribute,
        value,
        other,
        says,
        confidence,
    })
}

/// In "Dad's knife", Dad need not be there, nor have it.
fn is_only_an_owner(cast: &Cast, who: Who, sentence: usize) -> bool {
    cast.mentions_of(who, sentence).all(|mention| mention.is_possessive)
        && cast.mentions_of(who, sentence).any(|mention| mention.kind == MentionKind::Name)
}

/// Puts the people of `kin(who, relation, of)` right where the wording settles them, and says how far to trust the call.
fn settle_tie(values: &mut [String], index: usize, sentence: &Sentence, cast: &Cast) -> f32 {
    let Some(at) = words::head(&values[1]).and_then(|head| words::find(&sentence.text, &head)) else { return 1.0 };
    let [relative, owner] = cast.tie(index, sentence, at);
    let written = |mention: &Mention| sentence.text[mention.start..mention.end].to_owned();
    if let Some(relative) = relative.filter(|relative| owner.is_some() && relative.kind == MentionKind::Name) {
        if cast.named(&values[2]) == relative.who {
            values.swap(0, 2);
        }
        values[0] = written(relative);
    }
    match owner {
        // "Her husband's nephew"
        Some(owner) if owner.kind == MentionKind::Noun => return 0.1,
        Some(owner) if owner.kind != MentionKind::Pronoun => values[2] = written(owner),
        _ => {}
    }
    // "Her husband" alone names no one, and the reader then guesses.
    if owner.is_some() && relative.is_none() { 0.2 } else { 1.0 }
}

/// Of two readings of one sentence that differ only in the person, at most one is right.
fn discount_rivals(facts: &mut [Fact]) {
    for sentence in facts.chunk_by_mut(|a, b| a.sentence == b.sentence) {
        for at in 0..sentence.len() {
            let fact = &sentence[at];
            let is_rival =
                |other: &&Fact| other.call == fact.call && other.value == fact.value && other.subject != fact.subject;
            let best = sentence.iter().filter(is_rival).map(|other| other.confidence).fold(fact.confidence, f32::max);
            if !["here", "at", "leave", "dead"].contains(&fact.call.as_str()) {
                sentence[at].confidence *= (sentence[at].confidence / best).powi(2);
            }
        }
    }
}

/// The byte of a sentence that a value was copied from, or else the start of its speech or narration.
pub(super) fn spot(sentence: &Sentence, value: &str, prefer_speech: bool) -> usize {
    let stems = words::stems(value);
    let number = numbers::all(&sentence.text).into_iter().find(|number| number.value.to_string() == value);
    let by_stem = || stems.iter().find_map(|stem| words::find(&sentence.text, stem));
    let by_standing = || {
        words::split(&sentence.text)
            .iter()
            .map(|word| word.start)
            .find(|&at| sentence.is_speech_at(at) == prefer_speech)
    };
    number.map(|number| number.range.start).or_else(by_stem).or_else(by_standing).unwrap_or(0)
}

pub(super) fn names_a_person(written: &str, cast: &Cast) -> bool {
    let is_word_for_one = |word: &str| {
        ["i", "you", "narrator"].contains(&word)
            || names::sex_of_pronoun(word).is_some()
            || names::person_noun(word).is_some()
    };
    (cast.named(written).is_some() && words::split(written).iter().any(words::Word::is_capitalised))
        || words::split(written).last().is_some_and(|last| is_word_for_one(&last.lower))
}
