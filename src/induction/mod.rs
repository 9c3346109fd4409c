//! Learns a schema from a text: its entities, then their concepts, then the operators on them. After SENIF.
//!
//! A language model proposes operators from a sample of sentences. One is kept only if it is met more than once.

mod file;
mod rules;

use crate::english::kin::Relation;
use crate::english::{numbers, phrases, word_set, words};
use crate::models::prompter::Manner;
use crate::reader::asking::individuals::names_in;
use crate::reader::asking::templates;
use crate::schema::{Changes, Schema};
use crate::{Checker, Error, Manuscript, Result};
use std::collections::{BTreeMap, BTreeSet};

/// The sample, which bounds the time whatever the length of the text.
const SENTENCES: usize = 90;
const MOST_WORDS: usize = 45;
const FEWEST_USES: usize = 2;
const MOST_OPERATORS: usize = 10;
const PERSON: &str = "character";

pub(crate) struct Induced {
    pub toml: String,
    pub operators: Vec<String>,
}

/// An attribute that some sentence gives to an entity.
struct Mention {
    sentence: usize,
    concept: String,
    noun: String,
    value: String,
}

struct Operator {
    noun: String,
    concept: String,
    /// Its own noun, and those of its synonyms.
    nouns: BTreeSet<String>,
    mentions: Vec<Mention>,
    changes: Changes,
    /// The sentence that says how it may change.
    rule: Option<usize>,
    questions: Vec<String>,
}

/// `None` if there is nothing to induce. With `extends`, the result adds to `fiction`.
pub(crate) fn induce(checker: &Checker, text: &Manuscript, extends: bool) -> Result<Option<Induced>> {
    let texts = text.texts();
    let fiction = Schema::load("fiction", &checker.definitions)?;
    let mut mentions = proposed(checker, &texts)?;
    mentions.extend(plainly_stated(&texts));
    let coined = coined(checker, &texts)?;
    // The model takes a coined word for a value, or gives it a commoner name.
    let is_coined = |word: &str| coined.iter().any(|one| words::share_a_word(&one.noun, word));
    let has_coined = |mention: &Mention| coined.iter().any(|one| one.sentence == mention.sentence);
    mentions.retain(|one| {
        !is_coined(&one.value) && (words::share_a_word(&one.noun, texts[one.sentence]) || !has_coined(one))
    });
    mentions.extend(coined);
    mentions.retain(|mention| !is_known(&mention.noun, &fiction));
    let mut operators = grouped(mentions);
    for operator in &mut operators {
        (operator.changes, operator.rule) = rules::judge(operator, &texts);
    }
    // A rule in so many words is a second witness.
    operators.retain(|one| {
        one.mentions.iter().map(|mention| mention.sentence).chain(one.rule).collect::<BTreeSet<_>>().len()
            >= FEWEST_USES
    });
    operators.sort_by_key(|operator| (operator.rule.is_none(), std::cmp::Reverse(operator.mentions.len())));
    operators.truncate(MOST_OPERATORS);
    if operators.is_empty() {
        return Ok(None);
    }
    let draft = Schema::from_text("The induced schema", &file::write(&operators, &texts, false))?;
    let calls: Vec<_> = draft.calls.iter().collect();
    let written = templates::write(&calls, &checker.prompter, &checker.definitions, &checker.judge.cache)?;
    for ((operator, call), templates) in operators.iter_mut().zip(calls).zip(written) {
        operator.questions = templates.iter().flatten().map(|template| template.line(call)).collect();
        // The model may shorten a coined word, or ask for the argument by its name.
        let is_astray = |question: &&mut String| !question.contains(&operator.noun) || question.contains(" value");
        for question in operator.questions.iter_mut().filter(is_astray) {
            *question = format!("value: What is {{who}}'s {}?", operator.noun);
        }
    }
    operators.retain(|operator| !operator.questions.is_empty());
    let names = operators.iter().map(|operator| operator.noun.clone()).collect();
    Ok((!operators.is_empty()).then(|| Induced { toml: file::write(&operators, &texts, extends), operators: names }))
}

/// What `fiction` tracks already, and what is no attribute.
fn is_known(noun: &str, fiction: &Schema) -> bool {
    fiction.call_of(noun).is_some_and(|call| call.name != "fact")
        || Relation::named(noun).is_some()
        || word_set!("name age verb object subject part location place position action state time attribute value none hand hands face voice head feeling emotion").contains(noun)
}

/// Sentences that are about someone, the likeliest first to give them a recurring attribute.
fn sample(texts: &[&str]) -> Vec<usize> {
    let owned = |text: &str| {
        let all = words::split(text);
        let is_owner =
            |word: &words::Word| word.is_possessive || ["his", "her", "my", "whose", "its"].contains(&&word.lower[..]);
        all.windows(2)
            .filter(|pair| is_owner(&pair[0]))
            .map(|pair| words::stem(&pair[1].lower))
            .collect::<BTreeSet<_>>()
    };
    let mut owners: BTreeMap<String, usize> = BTreeMap::new();
    texts.iter().flat_map(|text| owned(text)).for_each(|noun| *owners.entry(noun).or_default() += 1);
    let ruled: BTreeSet<String> =
        texts.iter().filter(|text| rules::stated(text).is_some()).flat_map(|text| owned(text)).collect();
    let is_fit = |at: &usize| {
        texts[*at].split(' ').count() <= MOST_WORDS
            && (!names_in(texts[*at], &[]).is_empty() || phrases!("he|she|his|her|my|its").is_match(texts[*at]))
    };
    let mut fit: Vec<usize> = (0..texts.len()).filter(is_fit).collect();
    fastrand::Rng::with_seed(0).shuffle(&mut fit);
    fit.sort_by_cached_key(|&at| {
        let nouns = owned(texts[at]);
        let signs = [
            nouns.iter().any(|noun| ruled.contains(noun)),
            nouns.iter().any(|noun| owners[noun] > 1),
            phrases!("was|is").is_match(texts[at]),
        ];
        signs.iter().filter(|sign| !**sign).count()
    });
    fit.truncate(SENTENCES);
    fit
}

fn proposed(checker: &Checker, texts: &[&str]) -> Result<Vec<Mention>> {
    let (prompt, sample) = (checker.definitions.text("prompts/induce.txt")?, sample(texts));
    let messages: Vec<String> = sample.iter().map(|&at| words::fill(&prompt, &[("sentence", texts[at])])).collect();
    let manner = Manner { opening: "Facts:", most_tokens: 40, temperature: 0.0, last_line: Some("Facts:") };
    let mut mentions = Vec::new();
    for (sentence, reply) in
        sample.into_iter().zip(checker.prompter.replies(&messages, manner, &checker.judge.cache)?)
    {
        let reply = reply.map_err(|cause| Error::Model(format!("Could not read the sample: {cause}.")))?.text;
        let mention = |fact: &str| {
            let [entity, attribute, value] = fact.split('|').map(str::trim).collect::<Vec<_>>()[..] else {
                return None;
            };
            let plain = |text: &str| {
                words::split(text)
                    .pop()
                    .map(|word| word.lower)
                    .filter(|word| word.chars().all(|c| c.is_ascii_lowercase() || c == '-'))
            };
            let (concept, noun) = (plain(entity.split_once('(')?.1)?, plain(attribute)?);
            let is_copied = words::share_a_word(value, texts[sentence]) && !words::is_function_word(&noun);
            let concept = if concept == "person" || crate::english::names::person_noun(&concept).is_some() {
                PERSON.into()
            } else {
                concept
            };
            is_copied.then(|| Mention { sentence, concept, noun, value: value.to_lowercase() })
        };
        mentions.extend(
            reply.trim_start_matches("Facts:").lines().take(1).flat_map(|line| line.split(';')).filter_map(mention),
        );
    }
    Ok(mentions)
}

/// "Her seal was a fox", which the model may pass over or misname. The whole text is searched, since that costs nothing.
fn plainly_stated(texts: &[&str]) -> Vec<Mention> {
    let form = phrases!(r"(?:his|her|my|\w+'s) (?:own )?([a-z-]+)(?: was| is| had been|,) (?:the|an?) ([\w-]+)");
    let of = |(sentence, text): (usize, &&str)| {
        let mention = |found: regex::Captures| Mention {
            sentence,
            concept: PERSON.into(),
            noun: found[1].to_lowercase(),
            value: found[2].to_lowercase(),
        };
        form.captures_iter(text).map(mention).collect::<Vec<_>>()
    };
    texts.iter().enumerate().flat_map(of).collect()
}

/// "Her birthstar was red": an uncommon noun that recurs, and of which someone's is once stated outright.
fn coined(checker: &Checker, texts: &[&str]) -> Result<Vec<Mention>> {
    let form = phrases!(r"(?:his|her|my|\w+'s) (?:own )?([a-z-]{5,}) (?:was|is|had been) (?:(?:the|an?|to) )?([\w-]+)");
    let mut stated: BTreeMap<String, (usize, String)> = BTreeMap::new();
    for (at, found) in
        texts.iter().enumerate().flat_map(|(at, text)| form.captures_iter(text).map(move |one| (at, one)))
    {
        stated.entry(found[1].to_lowercase()).or_insert((at, found[2].to_lowercase()));
    }
    let mut uses: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (at, word) in
        texts.iter().enumerate().flat_map(|(at, text)| words::split(text).into_iter().map(move |one| (at, one)))
    {
        if stated.contains_key(&word.lower) {
            uses.entry(word.lower).or_default().push(at);
        }
    }
    let mut mentions = Vec::new();
    for (noun, sentences) in uses {
        if sentences.len() >= FEWEST_USES && !checker.judge.is_common(noun.strip_suffix('s').unwrap_or(&noun))? {
            let (first, value) = &stated[&noun];
            let mention =
                |sentence| Mention { sentence, concept: PERSON.into(), noun: noun.clone(), value: value.clone() };
            mentions.extend([*first].into_iter().chain(sentences.into_iter().filter(|at| at != first)).map(mention));
        }
    }
    Ok(mentions)
}

impl Operator {
    fn is_a_count(&self) -> bool {
        self.mentions.iter().filter(|mention| !numbers::all(&mention.value).is_empty()).count() * 2
            > self.mentions.len()
    }
}

/// Nouns are synonyms if they have one stem, or if most of the rarer one's values are the other's too.
fn grouped(mentions: Vec<Mention>) -> Vec<Operator> {
    let mut by_stem: BTreeMap<String, Vec<Mention>> = BTreeMap::new();
    mentions.into_iter().for_each(|mention| by_stem.entry(words::stem(&mention.noun)).or_default().push(mention));
    let mut groups: Vec<Vec<Mention>> = by_stem.into_values().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let mut merged: Vec<Vec<Mention>> = Vec::new();
    for group in groups {
        let shared =
            |other: &[Mention]| group.iter().filter(|one| other.iter().any(|two| two.value == one.value)).count();
        match merged.iter_mut().find(|other| shared(other) * 2 > group.len()) {
            Some(other) => other.extend(group),
            None => merged.push(group),
        }
    }
    let operator = |mentions: Vec<Mention>| {
        let uses = |concept: &&String| mentions.iter().filter(|mention| mention.concept == **concept).count();
        let concept = mentions.iter().map(|mention| &mention.concept).max_by_key(uses).cloned().unwrap_or_default();
        let (noun, nouns) = (mentions[0].noun.clone(), mentions.iter().map(|mention| mention.noun.clone()).collect());
        Operator { noun, concept, nouns, mentions, changes: Changes::Freely, rule: None, questions: Vec::new() }
    };
    merged.into_iter().map(operator).collect()
}
