//! The reader for calls that no model was trained on. After the SENIF paper.
//!
//! For each individual of a sentence, a call's other arguments are filled one by one, by extractive questions.
//! A call is kept only if the sentence entails what it says.

mod filling;
pub(crate) mod individuals;
pub(crate) mod templates;

use super::{Line, Reader, Reading, Reply, Window};
use crate::definitions::Definitions;
use crate::english::words;
use crate::models::Models;
use crate::models::entailment::{self, Entailment};
use crate::models::extraction::{self, Extractor};
use crate::models::prompter::Prompter;
use crate::schema::forms::quoted;
use crate::schema::questions::Template;
use crate::schema::{Argument, Call, Kind, Schema};
use crate::store::Cache;
use crate::workers::Done;
use crate::{Error, Result, hash};
use filling::{Filled, is_person, with_values};
use individuals::Individuals;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

/// Raise it when a change here makes cached replies stale.
const DECODING: u32 = 12;
/// The least chance of entailment.
const ENTAILED: f32 = 0.98;
/// The same where one of the call's cues is in the sentence.
const ENTAILED_AFTER_A_CUE: f32 = 0.5;
/// The same, that a call tells what its `about` says. It parts an office from a trade.
const TO_THE_POINT: f32 = 0.25;

pub(crate) struct Asking {
    schema: Schema,
    templates: OnceCell<Vec<Vec<Template>>>,
    pub extraction: extraction::Manifest,
    entailment: entailment::Manifest,
    prompter: Arc<Prompter>,
    definitions: Definitions,
    models: Models,
}

impl Asking {
    /// It reads the calls that are not `fiction`'s.
    pub fn new(schema: &Schema, definitions: &Definitions, prompter: &Arc<Prompter>, models: &Models) -> Result<Self> {
        if schema.has_actions() {
            return Err(Error::Input(format!(
                "The question reader fills fields, and \"{}\" has actions.",
                schema.name
            )));
        }
        Ok(Self {
            schema: schema.clone(),
            templates: OnceCell::new(),
            extraction: extraction::Manifest::load(definitions)?,
            entailment: entailment::Manifest::of_the_question_reader(definitions)?,
            prompter: prompter.clone(),
            definitions: definitions.clone(),
            models: models.clone(),
        })
    }

    fn calls(&self) -> Vec<&Call> {
        self.schema.calls.iter().filter(|call| call.is_own).collect()
    }

    /// Of the last of `sentences`.
    fn reading(&self, sentences: &[&str], extractor: &mut Extractor, judge: &mut Entailment) -> Result<Reading> {
        let stems = words::stems(sentences[sentences.len() - 1]);
        let (mut known, mut filled) = (BTreeMap::new(), Vec::new());
        for (call, templates) in self.calls().into_iter().zip(self.templates.get().into_iter().flatten()) {
            if call.cues.is_empty() || call.cues.iter().any(|cue| stems.contains(cue)) {
                let subject = &call.arguments[0];
                let thing = match &subject.kind {
                    _ if is_person(subject) => None,
                    Kind::Concepts(concepts) => concepts.first().map(String::as_str),
                    _ => Some("thing"),
                };
                let individuals = match known.entry(thing) {
                    Entry::Vacant(slot) => slot.insert(Individuals::of(sentences, thing, extractor)?),
                    Entry::Occupied(slot) => slot.into_mut(),
                };
                let all = filling::all(call, templates, individuals, extractor)?;
                filled.extend(all.into_iter().map(|found| (call, thing, found)));
            }
        }
        // Some words are seldom the value of two facts, so the surest answer that is entailed takes them.
        filled.sort_by(|a, b| b.2.odds.total_cmp(&a.2.odds));
        let (mut lines, mut taken) = (Vec::new(), Vec::<Vec<String>>::new());
        for (call, thing, Filled { values, .. }) in filled {
            let individuals = &known[&thing];
            let is_taken = |surer: &[String]| {
                values[1..].iter().all(|value| surer.iter().any(|one| one.contains(value) || value.contains(one)))
            };
            let is_mirrored = |surer: &Vec<String>| values.iter().all(|value| surer.contains(value));
            if values.len() > 1 && (taken.iter().any(|surer| is_taken(&surer[1..]) || is_mirrored(surer))) {
                continue;
            }
            let sureness = entailment(judge, &individuals.text, call, &values)?;
            let literal = |(argument, value): (&Argument, &String)| match argument.kind {
                Kind::Integer => Some(value.clone()),
                _ => individuals.restore(value, is_person(argument)).map(|value| quoted(&value)),
            };
            let least = if call.cues.is_empty() { ENTAILED } else { ENTAILED_AFTER_A_CUE };
            let literals = call.arguments.iter().zip(&values).map(literal).collect::<Option<Vec<_>>>();
            if let Some(literals) = literals.filter(|all| sureness >= least && !all[1..].contains(&all[0]))
                && is_to_the_point(judge, call, &values)?
            {
                let standing = call.standings.iter().find(|one| *one == "world").unwrap_or(&call.standings[0]);
                let code = format!("{standing}.{}({})", call.name, literals.join(", "));
                lines.push(Line { code, called_for: sureness, parts: Vec::new() });
                taken.push(values);
            }
        }
        Ok(Reading { lines, ..Reading::default() })
    }
}

/// A story is told in the past, from which the judge will not conclude the present.
fn entailment(judge: &mut Entailment, sentence: &str, call: &Call, values: &[String]) -> Result<f32> {
    let mut of = |says: &str| judge.judge(sentence, &with_values(call, says, values)).map(|verdict| verdict.entailment);
    let (now, past) = (of(&call.says)?, call.says.replace(" is ", " was ").replace(" has ", " had "));
    Ok(if now < ENTAILED && past != call.says { of(&past)? } else { now })
}

/// A call whose sentence has its own name, as "her totem is the heron", cannot miss the point.
fn is_to_the_point(judge: &mut Entailment, call: &Call, values: &[String]) -> Result<bool> {
    let names_itself = words::share_a_word(&call.name.replace('_', " "), &call.says);
    let Some((first, rest)) = call.about.split_once(' ').filter(|_| !names_itself) else { return Ok(true) };
    let point = format!("This tells {} {}.", first.to_lowercase(), rest.trim_end_matches('.'));
    Ok(judge.judge(&with_values(call, &call.says, values), &point)?.entailment >= TO_THE_POINT)
}

impl Reader for Asking {
    fn identity(&self) -> String {
        let models = [self.extraction.folder_name(), self.entailment.hash(), self.prompter.name.clone()];
        hash::of_parts(models.into_iter().chain([format!("{:?} {DECODING}", self.calls())]))
    }

    fn get_ready(&self, cache: &Cache) -> Result<()> {
        if self.templates.get().is_none() {
            let written = templates::write(&self.calls(), &self.prompter, &self.definitions, cache)?;
            let unwritten = |call: &Call| {
                Error::Definition(format!("No questions could be written for `{}`; give it `questions`.", call.name))
            };
            let all =
                self.calls().into_iter().zip(written).map(|(call, templates)| templates.ok_or_else(|| unwritten(call)));
            let _ = self.templates.set(all.collect::<Result<_>>()?);
        }
        Ok(())
    }

    fn read(&self, windows: &[&Window], answer: Done<Vec<Reply>>) -> Result<()> {
        let mut extractor = Extractor::load(&self.extraction, &self.models)?;
        let mut judge = Entailment::load(&self.entailment, &self.models)?;
        for (index, window) in windows.iter().enumerate() {
            let reply = |at: usize| {
                self.reading(&window.sentences[..=at], &mut extractor, &mut judge).map_err(|cause| cause.to_string())
            };
            answer(index, (window.context..window.sentences.len()).map(reply).collect())?;
        }
        Ok(())
    }
}
