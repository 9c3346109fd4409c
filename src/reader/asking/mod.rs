//! The reader for calls that no model was trained on. After the SENIF paper.
//!
//! For each individual of a sentence, a call's other arguments are filled one by one, by extractive questions.
//! The extractive model always answers, so a call is kept only if the sentence entails what it says.

pub(crate) mod individuals;
pub(crate) mod templates;

use super::{Line, Reader, Reading, Reply, Window};
use crate::definitions::Definitions;
use crate::english::kin::Relation;
use crate::english::{numbers, phrases, words};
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
use individuals::Individuals;
use std::cell::OnceCell;
use std::sync::Arc;

/// Raise it when a change here makes cached replies stale.
const DECODING: u32 = 3;
/// The extractive model's logit, under which an answer is not worth checking; then the chance of entailment.
const LEAST_LOGIT: f32 = 7.0;
const ENTAILED: f32 = 0.95;
const MOST_INDIVIDUALS: usize = 5;

pub(crate) struct Asking {
    schema: Schema,
    templates: OnceCell<Vec<Vec<Template>>>,
    pub extraction: extraction::Manifest,
    entailment: entailment::Manifest,
    prompter: Arc<Prompter>,
    definitions: Definitions,
    models: Models,
}

struct Tools {
    extractor: Extractor,
    entailment: Entailment,
}

fn is_person(argument: &Argument) -> bool {
    matches!(&argument.kind, Kind::Concepts(concepts) if concepts.iter().any(|concept| concept == "character"))
}

/// An answer as a value of the argument's type, if it can be one.
fn typed(argument: &Argument, answer: &str, individuals: &Individuals) -> Option<String> {
    let is_time = phrases!("year|date|period|time|when|day|month").is_match(&argument.name);
    let is_year = phrases!(r"\d{4}").is_match(answer);
    match &argument.kind {
        Kind::Integer => numbers::all(answer).first().map(|number| number.value.to_string()),
        Kind::OneOf(options) => options.iter().find(|option| words::share_a_word(option, answer)).cloned(),
        _ if is_person(argument) => {
            individuals.names.iter().rfind(|name| answer.contains(*name) || name.contains(answer)).cloned()
        }
        _ if Relation::named(answer).is_some() != (argument.name == "relation") => None,
        _ => Some(answer.strip_prefix("to ").unwrap_or(answer).to_owned())
            .filter(|_| is_time || !is_year || argument.name == "value"),
    }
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
            entailment: entailment::Manifest::load(definitions)?,
            prompter: prompter.clone(),
            definitions: definitions.clone(),
            models: models.clone(),
        })
    }

    fn calls(&self) -> Vec<&Call> {
        self.schema.calls.iter().filter(|call| call.is_own).collect()
    }

    /// Of the last of `sentences`.
    fn reading(&self, sentences: &[&str], tools: &mut Tools) -> Result<Reading> {
        let stems = words::stems(sentences[sentences.len() - 1]);
        let [of_people, of_things] = [false, true].map(|is_of_things| Individuals::of(sentences, is_of_things));
        let mut filled = Vec::new();
        for (call, templates) in self.calls().into_iter().zip(self.templates.get().into_iter().flatten()) {
            if call.cues.is_empty() || call.cues.iter().any(|cue| stems.contains(cue)) {
                let individuals = if is_person(&call.arguments[0]) { &of_people } else { &of_things };
                let subjects = if call.has_subject() { individuals.subjects.clone() } else { vec![String::new()] };
                for subject in subjects.into_iter().take(MOST_INDIVIDUALS) {
                    filled.extend(
                        tools.fill(call, templates, subject, individuals)?.map(|found| (call, individuals, found)),
                    );
                }
            }
        }
        // Some words are seldom the value of two facts, so the surest answer that is entailed takes them.
        filled.sort_by(|a, b| b.2.1.total_cmp(&a.2.1));
        let (mut lines, mut taken) = (Vec::new(), Vec::<Vec<String>>::new());
        for (call, individuals, (values, _)) in filled {
            let is_taken = |surer: &[String]| {
                values[1..].iter().all(|value| surer.iter().any(|one| one.contains(value) || value.contains(one)))
            };
            let is_mirrored = |surer: &Vec<String>| values.iter().all(|value| surer.contains(value));
            if values.len() > 1 && (taken.iter().any(|surer| is_taken(&surer[1..]) || is_mirrored(surer))) {
                continue;
            }
            let sureness =
                tools.entailment.judge(&individuals.text, &with_values(call, &call.says, &values))?.entailment;
            let literal = |(argument, value): (&Argument, &String)| match argument.kind {
                Kind::Integer => Some(value.clone()),
                _ => individuals.restore(value, is_person(argument)).map(|value| quoted(&value)),
            };
            let literals = call.arguments.iter().zip(&values).map(literal).collect::<Option<Vec<_>>>();
            if let Some(literals) = literals.filter(|_| sureness >= ENTAILED) {
                let standing = call.standings.iter().find(|one| *one == "world").unwrap_or(&call.standings[0]);
                let code = format!("{standing}.{}({})", call.name, literals.join(", "));
                lines.push(Line { code, called_for: sureness, parts: Vec::new() });
                taken.push(values);
            }
        }
        Ok(Reading { lines, ..Reading::default() })
    }
}

fn with_values(call: &Call, template: &str, values: &[String]) -> String {
    let named = call.arguments.iter().zip(values).map(|(argument, value)| (&argument.name[..], &value[..]));
    words::capitalised(&words::fill(template, &named.collect::<Vec<_>>()))
}

impl Tools {
    /// The call's values for one subject, and the logit of the least sure.
    fn fill(
        &mut self,
        call: &Call,
        templates: &[Template],
        subject: String,
        of: &Individuals,
    ) -> Result<Option<(Vec<String>, f32)>> {
        let mut values = vec![String::new(); call.arguments.len()];
        values[0] = subject;
        let mut least = f32::INFINITY;
        for Template { argument, text } in templates {
            let answer = self.extractor.answer(&with_values(call, text, &values), &of.text)?;
            let Some((span, logit)) = answer.filter(|(_, logit)| *logit >= LEAST_LOGIT) else { return Ok(None) };
            let is_new = |value: &String| {
                !values.iter().any(|known| !known.is_empty() && (known.contains(value) || value.contains(known)))
                    && words::stems(value).iter().any(|stem| !words::stems(&call.says).contains(stem))
            };
            let Some(value) = typed(&call.arguments[*argument], &of.text[span], of).filter(is_new) else {
                return Ok(None);
            };
            (values[*argument], least) = (value, least.min(logit));
        }
        Ok(Some((values, least)))
    }
}

impl Reader for Asking {
    fn identity(&self) -> String {
        let models = [self.extraction.source.hash(), self.entailment.hash(), self.prompter.name.clone()];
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
        let extractor = Extractor::load(&self.extraction, &self.models)?;
        let mut tools = Tools { extractor, entailment: Entailment::load(&self.entailment, &self.models)? };
        for (index, window) in windows.iter().enumerate() {
            let reply =
                |at: usize| self.reading(&window.sentences[..=at], &mut tools).map_err(|cause| cause.to_string());
            answer(index, (window.context..window.sentences.len()).map(reply).collect())?;
        }
        Ok(())
    }
}
