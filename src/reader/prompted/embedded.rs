//! Prompts an embedded model. It is given a sentence at a time, after the code already settled for
//! those before, and can write only statements of the schema.

use super::{Prompt, Prompted, Reach, votes};
use crate::Result;
use crate::english::words;
use crate::models::endpoint::Outcome;
use crate::models::llama::LanguageModel;
use crate::models::writer::{LANES, Next, ROOM, Request, Writer};
use crate::reader::{Reply, Window, lines};
use crate::schema::forms::Fit;
use crate::workers::Done;
use std::collections::BTreeMap;

const MOST_LINES: usize = 8;
const MOST_TOKENS: usize = 320;
/// A longer story is shown from its last half on.
const MOST_BYTES: usize = 6000;
/// To guess how many windows fit in the model's room at once.
const CODE_TOKENS: usize = 14;

struct Job<'a> {
    index: usize,
    window: &'a Window<'a>,
    /// Each sentence so far, with its code.
    shown: Vec<String>,
    replies: Vec<Reply>,
    /// Of the present sentence, by lane.
    samples: BTreeMap<usize, Outcome<Vec<String>>>,
}

/// What a sentence's statements are held against.
#[derive(Clone)]
struct Setting<'a> {
    reader: &'a Prompted,
    sentence: &'a str,
    /// Statements that there is no need to make again.
    known: Vec<String>,
}

impl<'a> Job<'a> {
    /// `None` after the last sentence.
    fn setting(&self, reader: &'a Prompted) -> Option<Setting<'a>> {
        let known = self.replies.iter().filter(|_| reader.is_timeless).flat_map(lines).map(|line| line.code.clone());
        Some(Setting {
            reader,
            sentence: self.window.sentences.get(self.window.context + self.replies.len())?,
            known: known.collect(),
        })
    }

    fn add(&mut self, prompt: &Prompt, sentence: &str) {
        let reply = votes::count(std::mem::take(&mut self.samples).into_values().collect(), prompt.function(sentence));
        let code: Vec<String> = lines(&reply).iter().map(|line| line.code.clone()).collect();
        self.shown.push(prompt.heading(sentence, None) + &prompt.body(&code));
        if self.shown.iter().map(String::len).sum::<usize>() > MOST_BYTES {
            self.shown.drain(..self.shown.len() / 2);
        }
        self.replies.push(reply);
    }
}

pub(super) fn read(
    reader: &Prompted,
    model: &LanguageModel,
    windows: &[&Window],
    answer: Done<Vec<Reply>>,
) -> Result<()> {
    let (prompt, samples) = (&reader.prompt, reader.settings.samples);
    let (mut writer, opening) = (Writer::new(model)?, model.opening(&prompt.opening()));
    let size = |window: &Window| {
        let headings: String = window.sentences.iter().map(|sentence| prompt.heading(sentence, None)).collect();
        let code = if reader.reach == Reach::Story { 2 * CODE_TOKENS } else { CODE_TOKENS };
        (model.tokens(headings.as_bytes()).len() + code * window.sentences.len()).min(MOST_BYTES / 2)
            + samples * 2 * CODE_TOKENS
    };
    let mut slots: Vec<Option<(Job, usize)>> = (0..LANES / samples).map(|_| None).collect();
    let mut waiting = windows.iter().map(|window| (window, size(window))).enumerate().peekable();
    let mut ready = Vec::new();
    loop {
        for slot in 0..slots.len() {
            let taken: usize = slots.iter().flatten().map(|(_, size)| size).sum();
            let fits = |(_, (_, size)): &(usize, (_, usize))| taken == 0 || opening.len() + taken + size <= ROOM;
            if slots[slot].is_none()
                && let Some((index, (window, size))) = waiting.next_if(fits)
            {
                let shown = vec![window.sentences[..window.context].iter().map(|text| format!("\n# {text}")).collect()];
                slots[slot] = Some((Job { index, window, shown, replies: Vec::new(), samples: BTreeMap::new() }, size));
                ready.push(slot);
            }
        }
        for slot in ready.drain(..) {
            let Some((job, setting)) = slots[slot].as_ref().and_then(|(job, _)| Some((job, job.setting(reader)?)))
            else {
                continue;
            };
            let text = job.shown.concat() + &prompt.heading(setting.sentence, None);
            let tokens = [&opening[..], &model.tokens(text.as_bytes())].concat();
            for (sample, setting) in vec![setting; samples].into_iter().enumerate() {
                writer.start(Request {
                    lane: slot * samples + sample,
                    prompt: tokens.clone(),
                    most_tokens: MOST_TOKENS,
                    sampling: reader.settings.sampling.of(setting.sentence, sample),
                    rule: Box::new(move |written| statements(&setting, written).0),
                });
            }
        }
        let finished = writer.finished();
        if finished.is_empty() {
            return Ok(());
        }
        for (lane, written) in finished {
            let slot = lane / samples;
            let Some((job, _)) = &mut slots[slot] else { continue };
            let Some(setting) = job.setting(reader) else { continue };
            let sample = match written {
                Ok(written) if written.is_cut => Err("the model's code was cut off".to_owned()),
                Ok(written) => Ok(statements(&setting, format!("{}\n\n", written.text).as_bytes()).1),
                Err(cause) => Err(cause.to_string()),
            };
            job.samples.insert(lane, sample);
            if job.samples.len() == samples {
                job.add(prompt, setting.sentence);
                ready.push(slot);
            }
            if let Some((job, _)) = slots[slot].take_if(|(job, _)| job.setting(reader).is_none()) {
                ready.pop();
                (slot * samples..(slot + 1) * samples).try_for_each(|lane| writer.cut_back(lane, opening.len()))?;
                answer(job.index, job.replies)?;
            }
        }
    }
}

/// Whether the text after a heading may go on, and its whole statements. Each has its line break
/// before it, and a line that opens as no statement does ends the sentence.
fn statements(Setting { reader, sentence, known }: &Setting, written: &[u8]) -> (Next, Vec<String>) {
    let source = (reader.reach == Reach::Sentence).then_some(*sentence);
    let is_invented =
        |line: &str| reader.forms.free_text(line).is_some_and(|value| !words::share_a_word(value, sentence));
    let mut whole: Vec<String> = Vec::new();
    let Some(written) = written.strip_prefix(b"\n") else { return (Next::Refuse, whole) };
    let (indent, mut rows) = (reader.prompt.indent().as_bytes(), written.split(|&byte| byte == b'\n').peekable());
    while let Some(row) = rows.next() {
        let is_last = rows.peek().is_none();
        let code = row.strip_prefix(indent).unwrap_or_default();
        if is_last && indent.starts_with(row) {
            break;
        }
        if code.is_empty() || reader.forms.fit(&code[..1], source) == Fit::No || whole.len() == MOST_LINES {
            return (Next::Stop, whole);
        }
        match (reader.forms.fit(code, source), String::from_utf8_lossy(code).into_owned()) {
            (Fit::Begun | Fit::Whole, _) if is_last => {}
            // A small model that repeats itself or invents has no more to say, and would go on so if it saw the line.
            (Fit::Whole, line) if whole.contains(&line) || known.contains(&line) || is_invented(&line) => {
                return (Next::Stop, whole);
            }
            (Fit::Whole, line) => whole.push(line),
            _ => return (Next::Refuse, whole),
        }
    }
    (Next::Go, whole)
}
