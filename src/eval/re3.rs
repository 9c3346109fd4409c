//! Re3 (Yang et al., 2022): each of two premises with each of their stories. Does the score rank
//! the crossed pairs above the matching ones?

use super::baselines::Likeness;
use super::trial::failed_stage;
use super::{Method, Outcome, Trial};
use crate::checks::fields::like_pairs;
use crate::english::words;
use crate::report::rounded;
use crate::{Manuscript, Result};
use serde::Deserialize;
use serde_json::{Value, json};

/// Table 2 of CoRRPUS: Codex, but GPT-3 for `asking`, on all 50 tuples.
const PAPER: [(&str, f64); 7] = [
    ("abstract", 0.704),
    ("specific", 0.794),
    ("comment", 0.751),
    ("asking", 0.52),
    ("entailment", 0.528),
    ("similar", 0.61),
    ("structured-detect", 0.684),
];
const PREMISES: [&str; 2] = ["premise", "alt_premise"];
const STORIES: [&str; 2] = ["story", "alt_story"];

#[derive(Deserialize)]
struct Row {
    #[serde(default)]
    id: Value,
    premise: String,
    alt_premise: String,
    story: String,
    alt_story: String,
}

struct Tuple {
    id: Value,
    premises: [Manuscript; 2],
    stories: [Manuscript; 2],
}

struct Scored {
    score: f32,
    failed: Option<&'static str>,
    /// What the score rests on.
    because: Value,
    workings: Value,
}

pub(super) fn run(trial: &Trial) -> Result<Outcome> {
    let tuples = trial.sample(trial.json_lines(|row: Row| {
        let two = |names: [&str; 2], texts: [String; 2]| {
            Ok([Manuscript::from_text(names[0], &texts[0])?, Manuscript::from_text(names[1], &texts[1])?])
        };
        let (premises, stories) =
            (two(PREMISES, [row.premise, row.alt_premise])?, two(STORIES, [row.story, row.alt_story])?);
        Ok(Tuple { id: row.id, premises, stories })
    })?)?;
    let pairs: Vec<(&Tuple, usize, usize)> = tuples
        .iter()
        .flat_map(|tuple| [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(premise, story)| (tuple, premise, story)))
        .collect();
    let template = trial.checker.definitions.text("prompts/re3-asking.txt")?;
    let message = |&(tuple, premise, story): &(&Tuple, usize, usize)| {
        words::fill(
            &template,
            &[("premise", &whole(&tuple.premises[premise])), ("story", &whole(&tuple.stories[story]))],
        )
    };
    match trial.method {
        None | Some(Method::Check) => {
            trial.read_ahead(tuples.iter().flat_map(|tuple| tuple.premises.iter().chain(&tuple.stories)))?
        }
        Some(Method::Asking) => drop(trial.agreements(&pairs.iter().map(message).collect::<Vec<_>>())?),
        _ => {}
    }
    let mut scores = Vec::new();
    let lines = trial.each(&pairs, |pair @ &(tuple, one, other)| {
        let (premise, story) = (&tuple.premises[one], &tuple.stories[other]);
        let Scored { score, failed, because, workings } = match trial.method {
            None => by_like_attributes(trial, premise, story)?,
            Some(Method::Check) => by_checking(trial, premise, story)?,
            Some(Method::Entailment) => most_contradictory(trial, vec![[whole(premise), whole(story)]])?,
            Some(Method::Similar) => most_contradictory(trial, nearest(premise, story))?,
            Some(_) => {
                let chance = trial.agreements(&[message(pair)])?.remove(0);
                let (failed, workings) = (chance.is_err().then_some("reader"), json!({ "prompt": message(pair) }));
                Scored { score: chance.unwrap_or_default(), failed, because: Value::Null, workings }
            }
        };
        // A pair that failed is ranked as wrongly as can be.
        let is_crossed = one != other;
        scores.push((failed.map_or(f64::from(score), |_| if is_crossed { -1.0 } else { 2.0 }), is_crossed));
        let word = |contradicts: bool| if contradicts { "contradictory" } else { "consistent" };
        let threshold = if trial.method == Some(Method::Check) { trial.checker.options.min_confidence } else { 0.5 };
        Ok(json!({
            "id": tuple.id, "premise": PREMISES[one], "story": STORIES[other], "prediction": word(rounded(score) >= threshold),
            "score": score, "label": word(is_crossed), "failed": failed, "because": because, "workings": workings,
        }))
    })?;
    let failed = lines.iter().filter(|line| !line["failed"].is_null()).count();
    let by_tuple: Vec<_> = scores.chunks(4).map(<[_]>::to_vec).collect();
    Ok(Outcome { failed, ..Outcome::of_ranking(&by_tuple, lines) }.with("tuples", tuples.len()).beside(&PAPER))
}

fn whole(text: &Manuscript) -> String {
    text.texts().join(" ")
}

fn by_like_attributes(trial: &Trial, premise: &Manuscript, story: &Manuscript) -> Result<Scored> {
    let story = trial.checker.understand(story, Some(premise))?;
    let across = like_pairs(&story)
        .into_iter()
        .filter(|[one, other]| one.sentence < story.premise && other.sentence >= story.premise);
    let scored = most_contradictory(trial, across.map(|pair| pair.map(|change| change.says.clone())).collect())?;
    Ok(Scored { failed: failed_stage(&story, story.len()), workings: trial.workings(&story, story.len()), ..scored })
}

fn by_checking(trial: &Trial, premise: &Manuscript, story: &Manuscript) -> Result<Scored> {
    let story = trial.checker.understand(story, Some(premise))?;
    let candidates = trial.checker.candidates(&story)?;
    let quotes =
        |best: &crate::checks::Candidate| best.sentences.iter().map(|&sentence| story.text(sentence)).collect();
    let mut workings = trial.workings(&story, story.len());
    workings["candidates"] =
        candidates.iter().map(|candidate| super::continuity::described(&story, candidate)).collect();
    Ok(Scored {
        score: trial.checker.report(&story, &candidates).score as f32,
        failed: failed_stage(&story, story.len()),
        because: candidates.first().map_or(Value::Null, quotes),
        workings,
    })
}

/// Each sentence of the story, after the premise's that is most like it.
fn nearest(premise: &Manuscript, story: &Manuscript) -> Vec<[String; 2]> {
    let (texts, count) = ([premise.texts(), story.texts()].concat(), premise.sentences.len());
    let likeness = Likeness::of(&texts);
    let best =
        |later: usize| (0..count).max_by(|&a, &b| likeness.cosine(a, later).total_cmp(&likeness.cosine(b, later)));
    (count..texts.len()).filter_map(|later| Some([texts[best(later)?].to_owned(), texts[later].to_owned()])).collect()
}

fn most_contradictory(trial: &Trial, pairs: Vec<[String; 2]>) -> Result<Scored> {
    let mut best = Scored { score: 0.0, failed: None, because: Value::Null, workings: Value::Null };
    for pair in pairs {
        let score = trial.checker.judge.verdict(&pair[0], &pair[1])?.contradiction;
        if score > best.score {
            (best.score, best.because) = (score, json!(pair));
        }
    }
    Ok(best)
}
