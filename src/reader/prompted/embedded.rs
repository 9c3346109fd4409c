//! Prompts an embedded model. It is given a sentence at a time, after the code already settled for
//! those before, and can write only statements of the schema.

use super::{Prompted, Reach, votes};
use crate::workers::Done;
use crate::Result;
use crate::models::llama::LanguageModel;
use crate::models::writer::{LANES, Next, ROOM, Request, Writer};
use crate::reader::{Reply, Window, lines};
use crate::schema::forms::Fit;

const MOST_LINES: usize = 8;
const MOST_TOKENS: usize = 320;
/// A longer story is shown from its last half on.
const MOST_BYTES: usize = 6000;
/// To guess how many windows fit in the model's room at once.
const BYTES_A_TOKEN: usize = 4;
const CODE_TOKENS: usize = 30;

struct Job<'a> {
    index: usize,
    window: &'a Window<'a>,
    /// Each sentence so far, with its code.
    shown: Vec<String>,
    replies: Vec<Reply>,
}

impl Job<'_> {
    fn sentence(&self) -> Option<&str> {
        self.window.sentences.get(self.window.context + self.replies.len()).copied()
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
        let headings = window.sentences.iter().map(|sentence| prompt.heading(sentence, None).len() / BYTES_A_TOKEN);
        let scale = if prompt.function("").is_some() { 2 } else { 1 };
        headings.map(|tokens| scale * tokens + CODE_TOKENS).sum::<usize>().min(MOST_BYTES / 2) + samples * CODE_TOKENS
    };
    let mut slots: Vec<Option<Job>> = (0..LANES / samples).map(|_| None).collect();
    let mut waiting = windows.iter().enumerate().peekable();
    loop {
        for slot in 0..slots.len() {
            let taken: usize = slots.iter().flatten().map(|job| size(job.window)).sum();
            let fits = |(_, window): &(usize, &&Window)| taken == 0 || opening.len() + taken + size(window) <= ROOM;
            if slots[slot].is_none() && let Some((index, window)) = waiting.next_if(fits) {
                let lead_in = window.sentences[..window.context].iter().map(|text| format!("\n# {text}")).collect();
                slots[slot] = Some(Job { index, window, shown: vec![lead_in], replies: Vec::new() });
            }
        }
        let mut requests = Vec::new();
        for (slot, job) in slots.iter().enumerate().filter_map(|(slot, job)| Some((slot, job.as_ref()?))) {
            let sentence = job.window.sentences[job.window.context + job.replies.len()];
            let text = job.shown.concat() + &prompt.heading(sentence, None);
            let tokens = [&opening[..], &model.tokens(text.as_bytes())].concat();
            let source = (reader.reach == Reach::Sentence).then_some(sentence);
            requests.extend((0..samples).map(|sample| Request {
                lane: slot * samples + sample,
                prompt: tokens.clone(),
                most_tokens: MOST_TOKENS,
                sampling: reader.settings.sampling.of(sentence, sample),
                rule: Box::new(move |written| statements(reader, written, source).0),
            }));
        }
        if requests.is_empty() {
            return Ok(());
        }
        let mut written = writer.write(&requests).into_iter();
        for slot in &mut slots {
            let Some(job) = slot else { continue };
            let sample = |written: Result<crate::models::writer::Written>| match written {
                Ok(written) if written.is_cut => Err("the model's code was cut off".to_owned()),
                Ok(written) => Ok(statements(reader, format!("{}\n\n", written.text).as_bytes(), None).1),
                Err(cause) => Err(cause.to_string()),
            };
            let sentence = job.sentence().unwrap_or_default();
            let reply = votes::count(written.by_ref().take(samples).map(sample).collect(), prompt.function(sentence));
            let code: Vec<String> = lines(&reply).iter().map(|line| line.code.clone()).collect();
            job.shown.push(prompt.heading(sentence, None) + &prompt.body(&code));
            if job.shown.iter().map(String::len).sum::<usize>() > MOST_BYTES {
                job.shown.drain(..job.shown.len() / 2);
            }
            job.replies.push(reply);
            if let Some(job) = slot.take_if(|job| job.sentence().is_none()) {
                answer(job.index, job.replies)?;
            }
        }
    }
}

/// Whether the text after a heading may go on, and its whole statements. Each has its line break
/// before it, and a line that opens as no statement does ends the sentence.
fn statements(reader: &Prompted, written: &[u8], source: Option<&str>) -> (Next, Vec<String>) {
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
            // A small model that repeats itself has no more to say.
            (Fit::Whole, line) if whole.contains(&line) => return (Next::Stop, whole),
            (Fit::Whole, line) => whole.push(line),
            _ => return (Next::Refuse, whole),
        }
    }
    (Next::Go, whole)
}
