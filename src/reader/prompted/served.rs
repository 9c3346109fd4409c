//! Prompts a server, a window to a request. Nothing holds its model to the schema, so a sentence
//! that it skips or answers wrongly fails.

use super::{Prompt, Prompted, votes};
use crate::Result;
use crate::models::endpoint::{Endpoint, Outcome};
use crate::reader::{Reply, Window};
use regex::Regex;
use std::sync::LazyLock;

const TOKENS_A_SENTENCE: usize = 120;
const SPARE_TOKENS: usize = 200;

/// A window whose reply is cut off or too long is halved, so that a failure costs as few sentences as can be.
pub(super) fn read(reader: &Prompted, endpoint: &Endpoint, model: &str, window: &Window) -> Result<Vec<Reply>> {
    let (prompt, (before, wanted)) = (&reader.prompt, window.sentences.split_at(window.context));
    let mut turns = vec![("system", prompt.system())];
    for story in &prompt.examples {
        let texts: Vec<&str> = story.iter().map(|sentence| sentence.text.as_str()).collect();
        let code =
            (1..).zip(story).map(|(number, one)| prompt.heading(&one.text, Some(number)) + &prompt.body(&one.calls));
        turns.extend([("user", numbered(&[], &texts)), ("assistant", code.collect::<String>().trim().to_owned())]);
    }
    let asked = numbered(before, wanted);
    let turns: Vec<(&str, &str)> =
        turns.iter().map(|(role, text)| (*role, text.as_str())).chain([("user", &*asked)]).collect();

    let mut by_sentence: Vec<Vec<Outcome<Vec<String>>>> = vec![Vec::new(); wanted.len()];
    for sample in 0..reader.settings.samples {
        let sampling = reader.settings.sampling.of(&asked, sample);
        let reply = endpoint.chat(model, &turns, SPARE_TOKENS + TOKENS_A_SENTENCE * wanted.len(), sampling)?;
        let whole = reply
            .and_then(|reply| if reply.is_cut { Err("the model's reply was cut off".into()) } else { Ok(reply.text) });
        let codes = match whole {
            Ok(text) => by_heading(&text, wanted.len()),
            Err(cause) if wanted.len() == 1 => vec![Err(cause)],
            Err(_) => {
                let mut replies = Vec::new();
                for half in window.halves() {
                    replies.extend(read(reader, endpoint, model, &half)?);
                }
                return Ok(replies);
            }
        };
        by_sentence.iter_mut().zip(codes).for_each(|(samples, code)| samples.push(code));
    }
    let reply = |(samples, sentence): (_, &&str)| votes::count(samples, Prompt::function(prompt, sentence));
    Ok(by_sentence.into_iter().zip(wanted).map(reply).collect())
}

fn numbered(before: &[&str], sentences: &[&str]) -> String {
    let lead_in =
        (!before.is_empty()).then(|| format!("The story so far, which needs no code: {}\n\n", before.join(" ")));
    lead_in.into_iter().chain((1..).zip(sentences).map(|(number, text)| format!("{number}. {text}\n"))).collect()
}

/// Each sentence's statements. The sandbox decides later whether they may run.
fn by_heading(reply: &str, count: usize) -> Vec<Outcome<Vec<String>>> {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(?:#+ *|def s)([0-9]{1,6})").unwrap());
    // Talk may stand around a fenced block, and a reasoning model thinks aloud first.
    let reply = reply.rsplit("</think>").next().unwrap_or(reply);
    let fenced: Vec<&str> = reply.split("```").skip(1).step_by(2).flat_map(|block| block.lines().skip(1)).collect();
    let rows = if fenced.is_empty() { reply.lines().collect() } else { fenced };
    let mut codes: Vec<Option<Vec<String>>> = vec![None; count];
    let mut current = (count == 1).then_some(0);
    for row in rows.into_iter().map(str::trim).filter(|row| !row.is_empty()) {
        let heading = HEADING.captures(row);
        if let Some(heading) = &heading {
            current = heading[1].parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        }
        if let Some(code) = current.and_then(|index| codes.get_mut(index)) {
            let is_code = heading.is_none() && row != "pass" && !row.starts_with('#') && !row.starts_with("def ");
            code.get_or_insert_default().extend(is_code.then(|| row.to_owned()));
        }
    }
    codes.into_iter().map(|code| code.ok_or_else(|| "the model's reply left it out".into())).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_sentence_that_the_reply_leaves_out_fails_and_one_without_code_does_not() {
        let reply = "Here you are:\n```python\n## 1. Ann died.\nworld.dead('Ann')\n\ndef s3_it_rained():\n    pass\n## 9\nx\n```\nDone!";
        let codes: Vec<_> = super::by_heading(reply, 3).into_iter().map(Result::ok).collect();
        assert_eq!(codes, [Some(vec!["world.dead('Ann')".to_owned()]), None, Some(vec![])]);
        assert!(super::by_heading("", 1)[0].is_err());
    }
}
