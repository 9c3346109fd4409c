//! Has the language model write a call's questions, until they meet the constraints.

use crate::definitions::Definitions;
use crate::english::words;
use crate::models::prompter::{Manner, Prompter};
use crate::models::writer::Written;
use crate::schema::Call;
use crate::schema::questions::Template;
use crate::store::Cache;
use crate::{Error, Result};
use std::collections::BTreeSet;

const TRIES: usize = 20;
const WARMER: f64 = 0.1;
/// They stand for the arguments, whose own names may be confusing words.
const LETTERS: [&str; 6] = ["A", "B", "C", "D", "E", "F"];
const OPENING: &str = "Question:";

/// For each call: its own if it has them, and `None` if every try failed.
pub(crate) fn write(
    calls: &[&Call],
    prompter: &Prompter,
    definitions: &Definitions,
    cache: &Cache,
) -> Result<Vec<Option<Vec<Template>>>> {
    let prompt = definitions.text("prompts/questions.txt")?;
    let message = |call: &Call, step: usize| {
        let name = in_order(call)[step];
        let blank = format!("[{}]", if words::is_function_word(name) { "name" } else { name });
        let lettered: Vec<(&str, String)> =
            known(call, step).zip(LETTERS).map(|(name, letter)| (name, format!("{{{letter}}}"))).collect();
        let lettered: Vec<(&str, &str)> = lettered.iter().map(|(name, letter)| (*name, &letter[..])).collect();
        words::fill(&prompt, &[("STATEMENT", &words::fill(&statement(call, step, &blank), &lettered))])
    };
    let own = |call: &&Call| (call.questions.len() == call.asked().len()).then(|| call.questions.clone());
    let mut written: Vec<Option<Vec<Template>>> = calls.iter().map(own).collect();
    for attempt in 0..TRIES {
        let wanted: Vec<usize> = (0..calls.len()).filter(|&at| written[at].is_none()).collect();
        let steps = |&at: &usize| (0..calls[at].asked().len()).map(|step| message(calls[at], step)).collect::<Vec<_>>();
        let manner = Manner {
            opening: OPENING,
            most_tokens: 24,
            temperature: attempt as f64 * WARMER,
            last_line: Some(OPENING),
        };
        let replies = prompter.replies(&wanted.iter().flat_map(steps).collect::<Vec<_>>(), manner, cache)?;
        let replies = replies.into_iter().collect::<std::result::Result<Vec<_>, _>>();
        let mut replies = replies
            .map_err(|cause| Error::Model(format!("Could not have the questions written: {cause}.")))?
            .into_iter();
        for at in wanted {
            let line = |((step, name), reply): ((usize, &str), Written)| {
                let named: Vec<(&str, String)> =
                    LETTERS.into_iter().zip(known(calls[at], step).map(|name| format!("{{{name}}}"))).collect();
                let named: Vec<(&str, &str)> = named.iter().map(|(letter, name)| (*letter, &name[..])).collect();
                format!("{name}: {}", words::fill(reply.text.trim_start_matches(OPENING).trim(), &named))
            };
            let lines: Vec<String> = in_order(calls[at]).into_iter().enumerate().zip(&mut replies).map(line).collect();
            // A question that forgets whom it is about would give everyone the same answer.
            let subject =
                if calls[at].has_subject() { format!("{{{}}}", calls[at].arguments[0].name) } else { String::new() };
            let is_sound =
                lines.iter().all(|line| line.contains(&subject) && line.ends_with('?') && !line.contains(['[', '\n']));
            // Nor can one question fill two arguments.
            let texts: BTreeSet<_> =
                lines.iter().filter_map(|line| line.split_once(':')).map(|(_, text)| text).collect();
            written[at] = Template::all(calls[at], &lines.iter().map(String::as_str).collect::<Vec<_>>())
                .ok()
                .filter(|_| is_sound && texts.len() == lines.len());
        }
    }
    Ok(written)
}

/// The call's sentence with a blank for one argument. It hides the later ones, which keeps the model from using them.
fn statement(call: &Call, step: usize, blank: &str) -> String {
    let order = in_order(call);
    words::fill(
        &call.says,
        &order[step + 1..].iter().map(|name| (*name, "something")).chain([(order[step], blank)]).collect::<Vec<_>>(),
    )
}

fn known(call: &Call, step: usize) -> impl Iterator<Item = &str> {
    call.has_subject().then(|| &call.arguments[0].name[..]).into_iter().chain(in_order(call).into_iter().take(step))
}

/// The arguments to be filled, as the call's sentence has them.
fn in_order(call: &Call) -> Vec<&str> {
    let mut names: Vec<&str> = call.asked().iter().map(|argument| &argument.name[..]).collect();
    names.sort_by_key(|name| call.says.find(&format!("{{{name}}}")));
    names
}
