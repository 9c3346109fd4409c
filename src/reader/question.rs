//! Has the trained reader answer a question on some sentences: it quotes a few words, then answers.

use crate::Result;
use crate::models::lane::ROOM;
use crate::models::llama::{Step, Token};
use crate::models::tree::Tree;
use serde::{Deserialize, Serialize};

const LONGEST_REPLY: usize = 48;

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Quoted {
    /// Said to be copied from one of the sentences. The caller must check that.
    pub words: String,
    pub answer: String,
    /// That the sentences answer the question at all.
    pub is_told: f32,
    /// Of the answer, given the words.
    pub probability: f32,
}

pub(super) fn answer(mut model: Tree, sentences: &[&str], question: &str) -> Result<Option<Quoted>> {
    let mut pending = vec![model.start()];
    for line in sentences.iter().map(|text| format!("## {text}")).chain([format!("? {question}")]) {
        pending.extend(model.line(&line)?);
    }
    if pending.len() + LONGEST_REPLY > ROOM {
        return Ok(None);
    }
    let untold = model.tokens("-")?[0];
    let (mut written, mut length, mut is_told, mut probability) = (Vec::new(), 0, 1.0, 1.0);
    for _ in 0..LONGEST_REPLY {
        let mut chances = model.feed(&Step::run(&pending, length, 0))?[pending.len() - 1].probabilities();
        if written.is_empty() {
            is_told -= std::mem::take(&mut chances[untold]);
        }
        let best: Token = (0..chances.len()).max_by(|&a, &b| chances[a].total_cmp(&chances[b])).unwrap_or(untold);
        probability *= if written.contains(&b'|') { chances[best] } else { 1.0 };
        written.extend(&model.pieces[best]);
        if let Some(line) = written.strip_suffix(b"\n") {
            let quoted = |(words, answer): (&str, &str)| Quoted {
                words: words.trim().into(),
                answer: answer.trim().into(),
                is_told,
                probability,
            };
            return Ok(String::from_utf8_lossy(line).split_once('|').map(quoted));
        }
        (length, pending) = (length + pending.len(), vec![best]);
    }
    Ok(None)
}
