//! Has the language model write a call's questions, until they meet the constraints.

use crate::definitions::Definitions;
use crate::english::words;
use crate::models::prompter::{Manner, Prompter};
use crate::schema::Call;
use crate::schema::questions::Template;
use crate::store::Cache;
use crate::{Error, Result};

const TRIES: usize = 20;
const WARMER: f64 = 0.1;

/// For each call: its own if it has them, and `None` if every try failed.
pub(crate) fn write(
    calls: &[&Call],
    prompter: &Prompter,
    definitions: &Definitions,
    cache: &Cache,
) -> Result<Vec<Option<Vec<Template>>>> {
    let prompt = definitions.text("prompts/questions.txt")?;
    let message = |call: &Call| {
        let known = if call.has_subject() { format!("{{{}}}", call.arguments[0].name) } else { "nothing".into() };
        let wanted: Vec<&str> = call.asked().iter().map(|argument| &argument.name[..]).collect();
        words::fill(&prompt, &[("OPERATOR", &call.says), ("KNOWN", &known), ("WANTED", &wanted.join(", "))])
    };
    let own = |call: &&Call| (call.questions.len() == call.asked().len()).then(|| call.questions.clone());
    let mut written: Vec<Option<Vec<Template>>> = calls.iter().map(own).collect();
    for attempt in 0..TRIES {
        let wanted: Vec<usize> = (0..calls.len()).filter(|&at| written[at].is_none()).collect();
        let messages: Vec<String> = wanted.iter().map(|&at| message(calls[at])).collect();
        let manner = Manner {
            most_tokens: 70,
            temperature: attempt as f64 * WARMER,
            last_line: Some("End"),
            ..Manner::default()
        };
        for (at, reply) in wanted.into_iter().zip(prompter.replies(&messages, manner, cache)?) {
            let reply =
                reply.map_err(|cause| Error::Model(format!("Could not have the questions written: {cause}.")))?;
            let lines: Vec<&str> = reply.text.lines().map(str::trim).filter(|line| line.ends_with('?')).collect();
            // A question that forgets whom it is about would give everyone the same answer.
            let subject = format!("{{{}}}", calls[at].arguments[0].name);
            let keeps_subject = !calls[at].has_subject() || lines.iter().all(|line| line.contains(&subject));
            written[at] = Template::all(calls[at], &lines).ok().filter(|_| keeps_subject);
        }
    }
    Ok(written)
}
