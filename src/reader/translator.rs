//! The reader that was trained on the `logic` and `physics` schemas. It reads one sentence at a time.

use super::{Line, Reader, Reading, Reply, Window, masks};
use crate::Result;
use crate::definitions::Definitions;
use crate::english::kin::is_relative;
use crate::english::{phrases, words};
use crate::models::adapter::Adapter;
use crate::models::llama::LanguageModel;
use crate::models::writer::{Next, Sampling, Writer, Written};
use crate::models::{Models, gguf};
use crate::schema::Schema;
use crate::schema::grammar::Grammar;
use crate::workers::Done;

/// What each prompt opens with, in the order of the manifest's `calls`. Keep in step with training/train_translator.py.
const TASKS: [&str; 2] = ["logic", "physics"];
const CONTEXT: usize = 2;
const MOST_TOKENS: usize = 140;
const END: &str = "##";

pub(crate) struct Translator {
    pub adapter: Adapter,
    task: &'static str,
    grammar: Grammar,
    models: Models,
}

impl Translator {
    /// `None` if the adapter was not trained on this schema's calls.
    pub fn new(schema: &Schema, definitions: &Definitions, models: &Models) -> Result<Option<Self>> {
        let (adapter, hash) = (Adapter::load("translator", definitions)?, schema.calls_hash());
        let task = TASKS.into_iter().zip(&adapter.calls).find(|(_, calls)| **calls == hash).map(|(task, _)| task);
        Ok(task.map(|task| Self { adapter, task, grammar: Grammar::of(schema), models: models.clone() }))
    }

    fn rule(&self, written: &[u8]) -> Next {
        let mut lines = written.split_inclusive(|&byte| byte == b'\n');
        match lines.find(|line| self.grammar.part(line).is_none()) {
            None => Next::Go,
            Some(line) if line == END.as_bytes() => Next::Stop,
            Some(_) => Next::Refuse,
        }
    }

    fn reply(&self, written: Written) -> Reply {
        if written.is_cut {
            return Err("it states more than the reader can write".into());
        }
        let line = |code: String| Line { code, called_for: 1.0, parts: Vec::new() };
        let lines = written.text.split_inclusive('\n').filter_map(|line| self.grammar.python(line.as_bytes()));
        Ok(Reading { lines: lines.map(line).collect(), ..Reading::default() })
    }
}

/// Whether a sentence may lean on the one before it for whom it is about.
fn leans_on(before: &str, sentence: &str) -> bool {
    let has_pronoun = |text: &str| phrases!("he|him|his|she|her|they|their").is_match(text);
    let is_open_tie = |text: &str| {
        let all = words::split(text);
        all.iter().any(is_relative) && (has_pronoun(text) || all.iter().filter(|word| word.may_be_a_name()).count() < 2)
    };
    let is_lone_letter = matches!(&masks::names_in(sentence)[..], [only] if only.len() == 1);
    has_pronoun(sentence) || is_open_tie(sentence) || is_open_tie(before) || is_lone_letter
}

impl Reader for Translator {
    fn identity(&self) -> String {
        format!("{} {}", self.adapter.name(), self.task)
    }

    fn windows<'a>(&self, sentences: &'a [&'a str]) -> Vec<Window<'a>> {
        let window = |at: usize| {
            let context = if at > 0 && leans_on(sentences[at - 1], sentences[at]) { at.min(CONTEXT) } else { 0 };
            Window { sentences: &sentences[at - context..=at], context }
        };
        (0..sentences.len()).map(window).collect()
    }

    fn masks_names(&self) -> bool {
        self.task == TASKS[0]
    }

    fn read(&self, windows: &[&Window], answer: Done<Vec<Reply>>) -> Result<()> {
        let model =
            LanguageModel::load(&gguf::file(&self.adapter.base, Some(&self.adapter), &self.models)?, &self.models)?;
        let prompt = |window: &&Window| {
            let marked = |(at, text)| format!("{} {text}", if at < window.context { "#" } else { END });
            let lines = [self.task.to_owned()].into_iter().chain(window.sentences.iter().enumerate().map(marked));
            [model.start()].into_iter().chain(lines.flat_map(|line| model.line(&line))).collect()
        };
        let (prompts, rule) = (windows.iter().map(prompt).collect::<Vec<_>>(), |written: &[u8]| self.rule(written));
        Writer::new(&model)?.write_all(&prompts, (MOST_TOKENS, Sampling::GREEDY), &rule, &mut |index, written| {
            answer(index, vec![written.map_err(|cause| cause.to_string()).and_then(|written| self.reply(written))])
        })
    }
}
