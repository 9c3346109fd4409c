//! Physical questions in the manner of UTOPIA (Liu et al., 2022), rebuilt from the paper's description, or read from a file.

use super::puzzles::by_group;
use super::{Method, Outcome, Trial};
use crate::english::words;
use crate::models::mujoco::Mujoco;
use crate::physics::{self, Problem, Property, Query, THE_SAME, Verdict};
use crate::reason::{Call, Language};
use crate::{Error, Result, manuscript};
use serde::Deserialize;
use serde_json::{Value, json};
use std::cmp::Ordering;
use std::collections::HashMap;

const EACH: usize = 100;
/// A given amount is matched within this share.
const NEAR: f64 = 0.03;

/// The scene, what differs, what is the same, and what is asked in each of the 39 sub-tasks.
const TASKS: [(&str, &str, &[&str], &[&str]); 18] = [
    ("motion", "mass", &["force", "time"], &["acceleration", "final speed"]),
    ("motion", "force", &["mass", "time"], &["acceleration", "distance"]),
    ("motion", "acceleration", &["mass"], &["force"]),
    ("motion", "acceleration", &["force"], &["mass"]),
    ("friction", "mass", &["speed", "friction"], &["time", "distance"]),
    ("friction", "speed", &["mass", "friction"], &["time", "distance"]),
    ("friction", "friction", &["mass", "speed"], &["time", "distance"]),
    ("free fall", "mass", &["height"], &["time", "final speed", "energy"]),
    ("free fall", "height", &["mass"], &["time", "final speed", "energy"]),
    ("projection", "mass", &["height", "speed"], &["time", "energy"]),
    ("projection", "speed", &["height", "mass"], &["time", "distance"]),
    ("projection", "height", &["speed", "mass"], &["time", "distance"]),
    ("collision", "mass", &["speed", "elastic"], &["speed change", "force"]),
    ("collision", "speed", &["mass", "elastic"], &["final speed", "speed change"]),
    ("collision", "mass", &["speed", "sticking"], &["final speed", "momentum"]),
    ("incline", "mass", &["height", "angle", "friction"], &["time", "final speed", "energy"]),
    ("incline", "height", &["mass", "angle", "friction"], &["time", "final speed", "acceleration"]),
    ("incline", "friction", &["mass", "height", "angle"], &["time", "final speed", "acceleration"]),
];
const NAMES: [[&str; 2]; 7] = [
    ["X", "Y"],
    ["A", "B"],
    ["object M", "object N"],
    ["block P", "block Q"],
    ["the red box", "the blue box"],
    ["the green puck", "the white puck"],
    ["the yellow cube", "the black cube"],
];

#[derive(Deserialize)]
struct Item {
    #[serde(rename = "scene")]
    group: String,
    question: String,
    /// An amount in SI units, or words. Of a generated item, the engine gives it.
    answer: Value,
    #[serde(skip)]
    calls: Vec<Call>,
}

fn generated(seed: u64) -> Vec<Item> {
    let wordings: HashMap<String, HashMap<String, Vec<String>>> =
        toml::from_str(include_str!("physics.toml")).expect("the built-in wordings are TOML");
    let (mut random, mut items) = (fastrand::Rng::with_seed(seed), Vec::new());
    for (scene, differs, same, asked) in TASKS {
        for asked in asked.iter().flat_map(|asked| [asked; EACH]) {
            let (names, more) = (NAMES[random.usize(..NAMES.len())], random.usize(..2));
            let order = if random.bool() { "greater" } else { "smaller" };
            let mut say = |table: &str, key: &str, first: usize| {
                let all = &wordings[table][key];
                words::capitalised(&words::fill(
                    &all[random.usize(..all.len())],
                    &[("a", names[first]), ("b", names[1 - first])],
                ))
            };
            let table = |key: &str| if wordings["impact"].contains_key(key) { "impact" } else { "same" };
            let mut facts: Vec<String> = same.iter().map(|key| say(table(key), key, 0)).collect();
            facts.push(say("more", differs, more));
            let (opening, question) = (say("opens", scene, 0), say(order, &format!("{scene}: {asked}"), 0));
            random.shuffle(&mut facts);
            let [a, b] = names.map(|name| name.trim_start_matches("the "));
            let same: String = same.iter().map(|key| format!("{} {key}; ", table(key))).collect();
            let calls = format!(
                "scene {scene}; body {a}; body {b}; {same} more {differs}| {}; which {asked}| {order}",
                [a, b][more]
            );
            items.push(Item {
                group: format!("{scene}: {asked} by {differs}"),
                question: format!("{opening} {} {question}", facts.join(" ")),
                answer: Value::Null,
                calls: Call::parse_all(&calls),
            });
        }
    }
    items
}

/// Whether two answers name the same body, with or without its noun.
fn agrees(prediction: &str, label: &str) -> bool {
    let all = |text: &str| {
        words::split(text).into_iter().map(|word| word.lower).filter(|word| word != "the").collect::<Vec<_>>()
    };
    let (one, other) = (all(prediction), all(label));
    !one.is_empty() && (one.iter().all(|word| other.contains(word)) || other.iter().all(|word| one.contains(word)))
}

pub(super) fn run(trial: &Trial) -> Result<Outcome> {
    if trial.method.is_some() && !trial.has_no_data() {
        return Err(Error::Input("A --method runs on the generated questions; leave out --data.".into()));
    }
    let mut items = trial.sample(if trial.has_no_data() { generated(trial.seed) } else { trial.json_lines(Ok)? })?;
    let (language, engine) = (Language::of(trial.checker)?, Mujoco::load(&trial.checker.judge.models)?);
    for item in &mut items {
        item.question = manuscript::as_prose(&item.question);
        if !item.calls.is_empty() {
            let truth = Problem::of(&item.calls).and_then(|problem| physics::answer(&problem, engine));
            item.answer =
                truth.map_err(|cause| Error::Engine(format!("{} has no answer: {cause}.", item.group)))?.answer.into();
        }
    }
    if matches!(trial.method, None | Some(Method::Hints | Method::Mismatched | Method::Wrong)) {
        language.read_ahead(&items.iter().map(|item| vec![&item.question[..]]).collect::<Vec<_>>())?;
    }
    let problem =
        |item: &Item| Ok(language.calls(&item.question)?.and_then(|calls| Problem::in_text(&calls, &item.question)));
    let line = |item: &Item, prediction: Option<&str>, amount: Option<f64>, workings: Value| {
        let right = match (&item.answer, item.answer.as_f64()) {
            (_, Some(label)) => amount.is_some_and(|amount| (amount - label).abs() <= NEAR * label.abs()),
            (label, None) => {
                prediction.zip(label.as_str()).is_some_and(|(prediction, label)| agrees(prediction, label))
            }
        };
        json!({ "group": item.group, "question": item.question, "prediction": prediction, "label": item.answer, "right": right, "workings": workings })
    };
    let Some(method) = trial.method else {
        let lines = trial.each(&items, |item| {
            let verdict = problem(item)?.and_then(|problem| physics::answer(&problem, engine));
            let workings =
                json!({ "calls": language.calls(&item.question)?, "proof": verdict.as_ref().map(Verdict::proof) });
            let verdict = verdict.ok();
            Ok(line(
                item,
                verdict.as_ref().map(|one| &one.answer[..]),
                verdict.as_ref().and_then(|one| one.amount),
                workings,
            ))
        })?;
        return Ok(by_group(lines));
    };
    let examples = trial.checker.definitions.text("prompts/physics-examples.txt")?;
    let message = |item: &Item| {
        let hint = match method {
            Method::Hints | Method::Mismatched | Method::Wrong => {
                problem(item)?.ok().and_then(|one| hint(&one, method, engine))
            }
            _ => None,
        };
        let [a, b] = [1, 2].map(|at| &item.calls[at].values[0]);
        let (examples, hint) = (if method == Method::Examples { &examples } else { "" }, hint.unwrap_or_default());
        Ok(format!("{examples}Question: {}\n{hint}Answer with \"{a}\", \"{b}\" or \"the same\".", item.question))
    };
    let in_steps = method == Method::Steps;
    trial.answers(&items.iter().map(message).collect::<Result<Vec<_>>>()?, in_steps, 14)?;
    let lines = trial.each(&items, |item| {
        let reply = trial.answers(&[message(item)?], in_steps, 14)?.remove(0);
        let choice =
            reply.as_deref().ok().and_then(|reply| chosen(reply, [1, 2].map(|at| &item.calls[at].values[0][..])));
        Ok(line(item, choice, None, json!({ "prompt": message(item)?, "reply": reply })))
    })?;
    Ok(by_group(lines))
}

/// From the product's own reading of the question.
fn hint(problem: &Problem, method: Method, engine: &Mujoco) -> Option<String> {
    let asked = problem.query?.property();
    let about = |property| {
        physics::answer(&Problem { query: Some(Query::Compare(property, 0)), ..problem.clone() }, engine).ok()
    };
    let others = [Property::Momentum, Property::Energy, Property::Acceleration, Property::Force, Property::Mass];
    let sentence = match method {
        Method::Mismatched => others.into_iter().filter(|other| *other != asked).find_map(about)?.hint,
        Method::Wrong => {
            let order = if about(asked)?.answer == "greater" { Ordering::Less } else { Ordering::Greater };
            physics::comparison(&problem.bodies, asked, order)
        }
        _ => about(asked)?.hint,
    };
    Some(format!("Hint from a simulation: {sentence}\n"))
}

/// The body that a reply names first, by the word that tells it from the other.
fn chosen<'a>(reply: &str, names: [&'a str; 2]) -> Option<&'a str> {
    if crate::english::phrases!("same|both|neither|equal(ly)?").is_match(reply) {
        return Some(THE_SAME);
    }
    let has = |name: &str, word: &words::Word| {
        name.split(' ').any(|own| own == word.text || (own.len() > 1 && own == word.lower))
    };
    let named = |word: &words::Word| {
        names.into_iter().find(|name| has(name, word)).filter(|_| !names.iter().all(|name| has(name, word)))
    };
    words::split(reply).iter().find_map(named)
}

#[cfg(test)]
mod tests {
    #[test]
    fn there_are_39_sub_tasks_of_100_and_a_seed_fixes_them() {
        let [one, same, other] =
            [1, 1, 2].map(|seed| super::generated(seed).into_iter().map(|item| item.question).collect::<Vec<_>>());
        assert!(one.len() == 3900 && one == same && one != other);
    }
}
