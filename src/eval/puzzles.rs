//! What the benchmarks of reasoning share: a story and a question go to the translator and the solver, or to a model outright.

use super::statistics::share;
use super::{Method, Outcome, Trial};
use crate::english::words;
use crate::logic::Atom;
use crate::reason::Language;
use crate::{Manuscript, Result};
use serde_json::{Map, Value, json};
use std::time::Instant;

#[derive(Default)]
pub(super) struct Puzzle {
    pub group: String,
    pub story: String,
    pub question: String,
    pub label: String,
    /// What the data gives as facts and not as sentences, and the same for a model to read.
    pub given: Vec<Atom>,
    pub setting: String,
    /// Whatever else the benchmark needs to spell or judge an answer.
    pub note: String,
}

pub(super) struct Manner {
    /// The solver's answer, as the data set would write it.
    pub spell: fn(&Puzzle, &[String]) -> String,
    pub is_right: fn(&Puzzle, &str) -> bool,
    /// How a model is told to answer, and the parts of its answer.
    pub form: &'static str,
    pub parts: fn(&str) -> Vec<String>,
    pub most_tokens: usize,
}

impl Manner {
    pub const USUAL: Self = Self {
        spell: |_, parts| parts.join(","),
        is_right: |puzzle, prediction| prediction.eq_ignore_ascii_case(&puzzle.label),
        form: "Answer in one word.",
        parts: last_words,
        most_tokens: 14,
    };
}

/// The last word that counts of each item of a reply's first sentence, or its yes or no.
fn last_words(reply: &str) -> Vec<String> {
    let sentence =
        reply.trim_start().split(['.', '\n']).next().unwrap_or_default().to_lowercase().replace(" and ", ",");
    let is_verdict = |word: &String| ["yes", "no", "maybe", "none", "nothing"].contains(&&word[..]);
    let all = |text: &str| words::split(text).into_iter().map(|word| word.lower).collect::<Vec<_>>();
    let last = |item: &str| all(item).into_iter().rfind(|word| !words::is_function_word(word));
    all(&sentence)
        .into_iter()
        .find(is_verdict)
        .map_or_else(|| sentence.split(',').filter_map(last).collect(), |one| vec![one])
}

pub(super) fn run(trial: &Trial, puzzles: Vec<Puzzle>, manner: &Manner) -> Result<Outcome> {
    let puzzles = trial.sample(puzzles)?;
    let line = |puzzle: &Puzzle, parts: &[String], has_failed: bool, workings: Value| {
        let prediction = (!parts.is_empty()).then(|| (manner.spell)(puzzle, parts));
        let right = !has_failed && prediction.as_ref().is_some_and(|prediction| (manner.is_right)(puzzle, prediction));
        json!({ "group": puzzle.group, "question": puzzle.question, "prediction": prediction, "label": puzzle.label,
                "right": right, "failed": has_failed, "workings": workings })
    };
    let (lines, began) = match trial.method {
        None => solved(trial, &puzzles, line)?,
        Some(method) => (asked(trial, &puzzles, manner, method == Method::Steps, line)?, Instant::now()),
    };
    let milliseconds = (began.elapsed().as_secs_f64() * 1e4 / lines.len() as f64).round() / 10.0;
    let is_contradicted =
        |line: &&Value| line["right"] == false && line["failed"] == false && !line["prediction"].is_null();
    let audit: Map<String, Value> = (1..)
        .zip(puzzles.iter().zip(&lines))
        .filter(|(_, (_, line))| trial.audits && is_contradicted(line))
        .map(|(number, (puzzle, line))| {
            let item = json!({ "story": puzzle.story.replace("\n\n", " "), "question": puzzle.question, "label": puzzle.label,
                               "solver": line["prediction"], "proof": line["workings"]["proof"] });
            (format!("item {number:05}"), item)
        })
        .collect();
    let mut outcome = by_group(lines);
    if trial.method.is_none() {
        outcome = outcome.with("milliseconds_an_item_once_translated", milliseconds);
    }
    Ok(if trial.audits { outcome.with("audit", audit) } else { outcome })
}

/// Of lines with a `group`, and whether each is `right` or has `failed`.
pub(super) fn by_group(lines: Vec<Value>) -> Outcome {
    let count = |lines: &[Value], key: &str| lines.iter().filter(|line| line[key] == true).count();
    let group = |lines: &[Value]| {
        let score = json!({ "n": lines.len(), "score": share(count(lines, "right"), lines.len()) });
        (lines[0]["group"].as_str().unwrap_or_default().to_owned(), score)
    };
    let groups: Map<String, Value> = lines.chunk_by(|a, b| a["group"] == b["group"]).map(group).collect();
    let (right, failed) = (count(&lines, "right"), count(&lines, "failed"));
    Outcome { failed, ..Outcome::of_share(right, lines.len(), lines) }.with("groups", groups)
}

/// With the moment at which all was translated.
fn solved(
    trial: &Trial,
    puzzles: &[Puzzle],
    line: impl Fn(&Puzzle, &[String], bool, Value) -> Value,
) -> Result<(Vec<Value>, Instant)> {
    let language = Language::of(trial.checker)?;
    let prose = |text: &String| Manuscript::from_text("story.txt", text).unwrap_or_default();
    let all: Vec<Manuscript> = puzzles.iter().flat_map(|puzzle| [&puzzle.story, &puzzle.question]).map(prose).collect();
    language.read_ahead(&all.iter().map(Manuscript::texts).collect::<Vec<_>>())?;
    let began = Instant::now();
    let lines = trial.each(puzzles, |puzzle| {
        let story = prose(&puzzle.story);
        let (told, question) = (language.translate(&story.texts(), |_| true)?, language.question(&puzzle.question)?);
        let has_failed = question.is_err() || told.iter().any(|(_, calls)| calls.is_err());
        let question = question.unwrap_or_default();
        let derived = language.answer(&told, &question, &puzzle.given)?;
        let calls: Vec<_> = story.texts().into_iter().zip(told.iter().map(|(_, calls)| calls)).collect();
        Ok(line(
            puzzle,
            &derived.answer,
            has_failed,
            json!({ "story": calls, "question": question, "proof": derived.proof }),
        ))
    })?;
    Ok((lines, began))
}

fn asked(
    trial: &Trial,
    puzzles: &[Puzzle],
    manner: &Manner,
    in_steps: bool,
    line: impl Fn(&Puzzle, &[String], bool, Value) -> Value,
) -> Result<Vec<Value>> {
    let message = |puzzle: &Puzzle| {
        format!("{}{}\n{}\n{}", puzzle.setting, puzzle.story.replace("\n\n", " "), puzzle.question, manner.form)
    };
    let messages: Vec<String> = puzzles.iter().map(message).collect();
    trial.answers(&messages, in_steps, manner.most_tokens)?;
    trial.each(puzzles, |puzzle| {
        let reply = trial.answers(&[message(puzzle)], in_steps, manner.most_tokens)?.remove(0);
        let parts = reply.as_deref().map(manner.parts).unwrap_or_default();
        Ok(line(puzzle, &parts, reply.is_err(), json!({ "prompt": message(puzzle), "reply": reply })))
    })
}
