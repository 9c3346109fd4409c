//! Coreference in LitBank (Bamman et al., 2020): is each "he" or "she" that means someone with a
//! name given to that character? The cast works without the reader's hints.

use super::{Outcome, Trial, malformed, read};
use crate::cast::{Cast, Kind};
use crate::english::{names, words};
use crate::{Manuscript, Result};
use serde_json::json;
use std::collections::HashMap;

/// The files hold tokens with spaces between, a sentence a line, and no paragraphs.
fn untokenised(tokens: &str) -> String {
    let mut text = tokens.split_whitespace().collect::<Vec<_>>().join(" ");
    for closing in [",", ".", ";", ":", "!", "?", ")", "”", "’", "'s", "n't", "n’t"] {
        text = text.replace(&format!(" {closing}"), closing);
    }
    text = ["“", "‘", "("].iter().fold(text, |text, opening| text.replace(&format!("{opening} "), opening));
    let pieces = text.split('"').enumerate().map(|(index, piece)| if index % 2 == 1 { piece.trim() } else { piece });
    pieces.collect::<Vec<_>>().join("\"").replace("” “", "”\n\n“").replace("\" \"", "\"\n\n\"")
}

pub(super) fn run(trial: &Trial) -> Result<Outcome> {
    let mut items = Vec::new();
    for path in trial.files(".ann")? {
        let annotations = read(&path)?;
        let rows: Vec<Vec<&str>> = annotations.lines().map(|line| line.split('\t').collect()).collect();
        let entity_of: HashMap<&str, &str> = rows
            .iter()
            .filter_map(|row| if let ["COREF", mention, entity] = row[..] { Some((mention, entity)) } else { None })
            .collect();
        if entity_of.is_empty() {
            continue;
        }
        let (mut entity_at, mut names_of) = (HashMap::new(), HashMap::<&str, Vec<&str>>::new());
        for row in &rows {
            if let ["MENTION", id, line, token, _, _, text, "PER", kind] = row[..]
                && let Some(&entity) = entity_of.get(id)
            {
                let place = line
                    .parse::<usize>()
                    .ok()
                    .zip(token.parse::<usize>().ok())
                    .ok_or_else(|| malformed(&path, format!("{id} has no position")))?;
                match kind {
                    "PROP" => names_of.entry(entity).or_default().push(text),
                    "PRON" => drop(entity_at.insert(place, entity)),
                    _ => {}
                }
            }
        }

        let tokens = read(&path.with_extension("txt"))?;
        let story = Manuscript::from_text("opening.txt", &untokenised(&tokens))?;
        let cast = Cast::of(&story, &[]);
        // The nth pronoun of the tokens is the nth of the prose, less any in a heading.
        let all_words = story
            .sentences
            .iter()
            .enumerate()
            .flat_map(|(index, sentence)| words::split(&sentence.text).into_iter().map(move |word| (index, word)));
        let mut ours = all_words.filter(|(_, word)| names::sex_of_pronoun(&word.lower).is_some()).peekable();
        for (line, sentence) in tokens.lines().enumerate() {
            for (token, word) in sentence.split(' ').enumerate() {
                let Some((index, found)) =
                    ours.next_if(|(_, found)| words::split(word).first().is_some_and(|word| word.text == found.text))
                else {
                    continue;
                };
                let Some((entity, names)) =
                    entity_at.get(&(line, token)).and_then(|entity| Some((entity, names_of.get(entity)?)))
                else {
                    continue;
                };
                let who = cast.mentions[index]
                    .iter()
                    .find(|mention| mention.kind == Kind::Pronoun && mention.start == found.start)
                    .and_then(|mention| mention.who);
                let is_right = who.is_some() && names.iter().any(|name| cast.named(name) == who);
                items.push((is_right, json!({ "file": path.file_name().map(|name| name.to_string_lossy()), "line": line, "token": token, "prediction": who.map(|who| cast.name(who)), "label": entity })));
            }
        }
    }
    let items = trial.sample(items)?;
    let lines = trial.each(&items, |(_, line)| Ok(line.clone()))?;
    Ok(Outcome::of_share(items.iter().filter(|(is_right, _)| *is_right).count(), items.len(), lines))
}
