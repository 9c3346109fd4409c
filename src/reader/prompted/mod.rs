//! The reader for any schema and any model: it is shown the stubs and a few examples, and goes on
//! in the same way.

mod embedded;
mod prompt;
mod served;
mod votes;

use super::{Quoted, Reader, Reply, Window, windows};
use crate::definitions::Definitions;
use crate::english::words::fill;
use crate::models::prompter::Prompter;
use crate::models::writer::{LANES, Sampling};
use crate::schema::Schema;
use crate::schema::forms::{Forms, Style};
use crate::workers::Done;
use crate::{Error, Options, Result, hash};
use prompt::Prompt;
use serde::Serialize;
use std::sync::Arc;

/// Raise it when a change to decoding makes cached replies stale.
const DECODING: u32 = 2;
const LONGEST_ANSWER: usize = 48;

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Settings {
    pub style: Style,
    /// Example stories in the prompt.
    pub shots: usize,
    pub samples: usize,
    #[serde(flatten)]
    pub sampling: Sampling,
}

pub(crate) struct Prompted {
    pub settings: Settings,
    pub prompt: Prompt,
    prompter: Arc<Prompter>,
    forms: Forms,
    reach: Reach,
    /// In a world with no events, a statement that was made once says nothing new.
    is_timeless: bool,
    question: String,
}

/// How much must be seen to write a sentence's code.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Reach {
    Sentence,
    Window,
    /// Without the schema's actions, the model must work out their effects from all its earlier code.
    Story,
}

impl Prompted {
    pub fn new(schema: &Schema, definitions: &Definitions, options: &Options, prompter: Arc<Prompter>) -> Result<Self> {
        let paper = match (options.paper, schema.paper) {
            (true, None) => {
                return Err(Error::Input(format!("The schema \"{}\" has no [paper] settings.", schema.name)));
            }
            (wanted, paper) => paper.filter(|_| wanted),
        };
        let samples = options.samples.or(paper.map(|paper| paper.samples)).unwrap_or(1);
        let usual = paper.map_or(if samples > 1 { 0.7 } else { 0.0 }, |paper| paper.temperature);
        let sampling =
            Sampling { temperature: options.temperature.unwrap_or(usual), top_p: options.top_p, seed: options.seed };
        if !(1..=LANES).contains(&samples) {
            return Err(Error::Input(format!("The number of samples must be between 1 and {LANES}.")));
        }
        let style = options.style.unwrap_or(Style::Abstract);
        let prompt = Prompt::new(schema, definitions, style, options.shots.or(paper.map(|paper| paper.shots)))?;
        let reach = match style {
            Style::Comment | Style::Specific if schema.has_actions() => Reach::Story,
            _ if schema.needs_context => Reach::Window,
            _ => Reach::Sentence,
        };
        Ok(Self {
            settings: Settings { style, shots: prompt.shots(), samples, sampling },
            prompt,
            prompter,
            forms: Forms::of(schema, style),
            reach,
            is_timeless: schema.calls.iter().all(|call| call.is_own && call.changes != crate::schema::Changes::Freely),
            question: definitions.text("prompts/answer.txt")?,
        })
    }
}

impl Reader for Prompted {
    fn identity(&self) -> String {
        let settings = format!("{:?} {:?} {DECODING}", self.settings, self.reach);
        hash::of_parts([&self.prompter.name, &settings, &self.prompt.opening(), &self.prompt.system(), &self.question])
    }

    fn windows<'a>(&self, sentences: &'a [&'a str]) -> Vec<Window<'a>> {
        match self.reach {
            Reach::Sentence => sentences.chunks(1).map(|sentences| Window { sentences, context: 0 }).collect(),
            Reach::Window => windows::cut(sentences),
            Reach::Story => vec![Window { sentences, context: 0 }],
        }
    }

    fn read(&self, windows: &[&Window], answer: Done<Vec<Reply>>) -> Result<()> {
        match self.prompter.server() {
            Some((endpoint, model)) => {
                endpoint.each(windows, |window| served::read(self, endpoint, model, window), answer)
            }
            None => embedded::read(self, &self.prompter.load()?, windows, answer),
        }
    }

    fn answer(&self, sentences: &[&str], question: &str) -> Result<Option<Quoted>> {
        let message = fill(&self.question, &[("passage", &sentences.join(" ")), ("question", question)]);
        let mut reply = Ok(String::new());
        self.prompter.reply(&[&message], "", LONGEST_ANSWER, &mut |_, written| {
            reply = written.map(|one| one.text);
            Ok(())
        })?;
        let reply = reply.map_err(|cause| Error::Model(format!("Could not put the question: {cause}.")))?;
        let plain = |part: &str| part.trim().trim_matches(['"', '.']).to_owned();
        // A prompted model gives no measure of its doubt, so it may fill a gap but not overrule a fact.
        let quoted =
            |(words, answer)| Quoted { words: plain(words), answer: plain(answer), is_told: 1.0, probability: 0.5 };
        Ok(reply.lines().find_map(|line| line.split_once('|')).map(quoted))
    }
}
