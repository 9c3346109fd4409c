//! Has a model write each sentence's Python. A reader sees only a window of prose, and knows
//! nothing of the cast, so its replies can be cached.

pub(crate) mod asking;
mod branches;
mod choice;
pub(crate) mod grounding;
pub(crate) mod hooks;
pub(crate) mod labels;
mod masks;
pub(crate) mod prompted;
mod question;
mod trained;
mod translator;
mod windows;

use crate::progress::Progress;
use crate::store::Cache;
use crate::workers::Done;
use crate::{Result, hash};
pub(crate) use choice::Chosen;
pub use choice::ReaderKind;
use masks::Masked;
pub(crate) use question::Quoted;
use serde::{Deserialize, Serialize};
pub(crate) use windows::Window;

/// One line of Python, and how sure the model was of it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Line {
    pub code: String,
    /// That there is anything to record here at all.
    pub called_for: f32,
    /// Of the standing, the call's name, and then each argument.
    pub parts: Vec<f32>,
}

/// What was made of one sentence.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Reading {
    pub lines: Vec<Line>,
    pub hooks: Vec<hooks::Hook>,
    /// The function whose body the lines are, in the `specific` style.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
}

/// A sentence's reading, or why it has none.
pub(crate) type Reply = std::result::Result<Reading, String>;

pub(crate) trait Reader {
    /// All that a reply depends on, besides its window.
    fn identity(&self) -> String;

    fn windows<'a>(&self, sentences: &'a [&'a str]) -> Vec<Window<'a>> {
        windows::cut(sentences)
    }

    /// Whether a sentence that stands alone is read with letters for its names, and so once for each wording.
    fn masks_names(&self) -> bool {
        false
    }

    /// Called before `read`, and only if there is something to read.
    fn get_ready(&self, _cache: &Cache) -> Result<()> {
        Ok(())
    }

    /// Calls `answer` as each window is done, with its index and a reply for each of its sentences.
    fn read(&self, windows: &[&Window], answer: Done<Vec<Reply>>) -> Result<()>;

    /// What `sentences` say to a question, and the words that show it.
    fn answer(&self, _sentences: &[&str], _question: &str) -> Result<Option<Quoted>> {
        Ok(None)
    }
}

impl Line {
    /// That the call is right, whatever its standing. The wording of a value has many right forms,
    /// among which the model's belief is split, so it counts for less than who the call is about.
    pub fn probability(&self) -> f32 {
        let rest: f32 = self.parts.iter().skip(3).product();
        self.called_for * self.parts.iter().take(3).skip(1).product::<f32>() * rest.sqrt()
    }
}

/// The lines of a reply; none if it failed.
pub(crate) fn lines(reply: &Reply) -> &[Line] {
    reply.as_ref().map_or(&[], |reading| &reading.lines)
}

pub(crate) fn program(reply: &Reply) -> String {
    program_with(reply, |_| String::new())
}

/// With a remark after each line.
pub(crate) fn program_with(reply: &Reply, remark: impl Fn(&Line) -> String) -> String {
    let code =
        |indent: &str| lines(reply).iter().map(|line| format!("{indent}{}{}\n", line.code, remark(line))).collect();
    match reply {
        Ok(Reading { function: Some(name), lines, .. }) => {
            format!("def {name}():\n{}{name}()\n", if lines.is_empty() { "    pass\n".into() } else { code("    ") })
        }
        _ => code(""),
    }
}

/// A reply for each sentence of each passage. No window spans two passages.
pub(crate) fn read(
    reader: &dyn Reader,
    passages: &[Vec<&str>],
    cache: &Cache,
    progress: &Progress,
) -> Result<Vec<Reply>> {
    let windows: Vec<Window> = passages.iter().flat_map(|sentences| reader.windows(sentences)).collect();
    read_windows(reader, &windows, cache, progress)
}

/// A reply for each sentence of each window, but for its context.
pub(crate) fn read_windows(
    reader: &dyn Reader,
    windows: &[Window],
    cache: &Cache,
    progress: &Progress,
) -> Result<Vec<Reply>> {
    let masked = |window: &Window| match window.sentences {
        [alone] if reader.masks_names() => Some(Masked::of(alone)),
        _ => None,
    };
    let masks: Vec<Option<Masked>> = windows.iter().map(masked).collect();
    let texts: Vec<_> = masks.iter().map(|mask| mask.as_ref().map(|mask| [mask.text.as_str()])).collect();
    let windows: Vec<Window> = std::iter::zip(windows, &texts)
        .map(|(window, text)| text.as_ref().map_or(*window, |text| Window { sentences: text, context: 0 }))
        .collect();
    let identity = reader.identity();
    let key = |window: &Window| {
        hash::of_parts([&identity, &window.context.to_string()].map(String::as_str).iter().chain(window.sentences))
    };
    let keys: Vec<String> = windows.iter().map(key).collect();
    let replies = cache.remember_all(
        &keys,
        progress,
        "Reading",
        |replies: &Vec<Reply>| replies.iter().all(Reply::is_ok),
        |missing, done| {
            reader.get_ready(cache)?;
            progress.timed("reader model", || {
                reader.read(&missing.iter().map(|&index| &windows[index]).collect::<Vec<_>>(), done)
            })
        },
    )?;
    let mut all = Vec::new();
    for ((window, mask), answer) in windows.iter().zip(&masks).zip(replies) {
        let mut answer = answer.unwrap_or_default();
        answer.resize(window.sentences.len() - window.context, Err("the reader gave no reply".into()));
        for (line, mask) in answer.iter_mut().flatten().flat_map(|one| &mut one.lines).zip(mask.iter().cycle()) {
            line.code = mask.restore(&line.code);
        }
        all.extend(answer);
    }
    Ok(all)
}
