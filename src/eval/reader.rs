//! The reader's calls against labelled ones. A call is right when its name matches and each
//! argument but the topic shares a word with the label's. Standing is not compared.

use super::statistics::{bootstrap, share};
use super::{Outcome, Trial, malformed, read};
use crate::Result;
use crate::english::words;
use crate::reader::{grounding, labels};
use crate::sandbox::{self, Update};
use serde_json::{Map, json};
use std::collections::BTreeMap;

/// The probability, times the sentence's support, at which a call counts as made.
const THRESHOLD: f32 = 0.3;

/// Right, written, labelled.
type Counts = [usize; 3];

fn agree(written: &Update, label: &Update) -> bool {
    let has_topic = ["look", "fact", "change"].contains(&label.call.as_str());
    let alike = |(one, other): (&String, &String)| one.eq_ignore_ascii_case(other) || words::share_a_word(one, other);
    written.call == label.call
        && written
            .values
            .iter()
            .zip(&label.values)
            .enumerate()
            .all(|(index, pair)| (has_topic && index == 1) || alike(pair))
}

fn sum(counts: impl IntoIterator<Item = Counts>) -> Counts {
    counts.into_iter().fold([0; 3], |total, more| [0, 1, 2].map(|at| total[at] + more[at]))
}

pub(super) fn run(trial: &Trial) -> Result<Outcome> {
    let mut passages = Vec::new();
    for path in trial.files(".txt")? {
        passages.extend(labels::parse(&path.to_string_lossy(), &read(&path)?, trial.books)?);
    }
    let passages = trial.sample(passages)?;
    let sentences: Vec<&labels::Labelled> = passages.iter().flatten().collect();
    let texts: Vec<Vec<&str>> =
        passages.iter().map(|passage| passage.iter().map(|sentence| sentence.text.as_str()).collect()).collect();
    let (checker, schema) = (trial.checker, &trial.checker.schema);
    checker.read(checker.reader(), &texts)?;
    let mut replies = Vec::new();
    trial.each(&texts, |passage| {
        let first = replies.len();
        replies.extend(checker.read(checker.reader(), std::slice::from_ref(passage))?);
        Ok(json!({ "sentences": passage, "programs": replies[first..].iter().map(crate::reader::program).collect::<Vec<_>>() }))
    })?;
    let written = sandbox::run(schema, replies.iter().map(crate::reader::program).collect())?;
    let labelled = sandbox::run(schema, sentences.iter().map(|sentence| sentence.calls.join("\n")).collect())?;

    let (mut lines, mut failed, mut by_sentence) = (Vec::new(), 0, Vec::new());
    let mut by_call: BTreeMap<String, Counts> = BTreeMap::new();
    // The calls other than `here`, each with its probability and whether it is right.
    let mut ranked: Vec<(f32, bool)> = Vec::new();
    for (((sentence, reply), written), labelled) in sentences.iter().zip(&replies).zip(written).zip(labelled) {
        let mut unmatched =
            labelled.map_err(|cause| malformed(trial.data, format!("under \"{}\", {cause}", sentence.text)))?;
        failed += usize::from(reply.is_err() || written.is_err());
        let mut counts: Vec<(String, Counts)> = unmatched.iter().map(|label| (label.call.clone(), [0, 0, 1])).collect();
        let grounded = |(line, mut update): (&crate::reader::Line, Update)| {
            (line.probability() * grounding::support(&mut update, &sentence.text), update, line.code.clone())
        };
        let mut calls: Vec<_> =
            crate::reader::lines(reply).iter().zip(written.unwrap_or_default()).map(grounded).collect();
        calls.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (probability, update, _) in &calls {
            let is_right =
                unmatched.iter().position(|label| agree(update, label)).map(|at| unmatched.remove(at)).is_some();
            ranked.extend((update.call != "here").then_some((*probability, is_right)));
            counts.extend((*probability >= THRESHOLD).then(|| (update.call.clone(), [usize::from(is_right), 1, 0])));
        }
        by_sentence.push(sum(counts.iter().filter(|(call, _)| call != "here").map(|(_, counts)| *counts)));
        for (call, counts) in counts {
            by_call.entry(call).and_modify(|total| *total = sum([*total, counts])).or_insert(counts);
        }
        let made: Vec<&String> =
            calls.iter().filter(|(probability, ..)| *probability >= THRESHOLD).map(|(.., code)| code).collect();
        lines.push(json!({ "sentence": sentence.text, "prediction": made, "labels": sentence.calls }));
    }

    let f1 = |sentences: &[Counts]| {
        let [right, written, labelled] = sum(sentences.iter().copied());
        share(2 * right, written + labelled)
    };
    let rates = |[right, written, labelled]: Counts| json!({ "precision": share(right, written), "recall": share(right, labelled), "labelled": labelled });
    let [right, written, labelled] = sum(by_sentence.iter().copied());
    let at_threshold = |least: f32| {
        let made = || ranked.iter().filter(|(probability, _)| *probability >= least);
        (least.to_string(), rates([made().filter(|(_, is_right)| *is_right).count(), made().count(), labelled]))
    };
    let outcome = Outcome {
        n: labelled,
        score: f1(&by_sentence),
        interval: bootstrap(&by_sentence, f1),
        failed,
        predictions: lines,
        ..Outcome::default()
    };
    Ok(outcome
        .with("precision", share(right, written))
        .with("recall", share(right, labelled))
        .with("by_threshold", [0.1, 0.2, 0.3, 0.4, 0.5].map(at_threshold).into_iter().collect::<Map<_, _>>())
        .with("by_call", by_call.into_iter().map(|(call, counts)| (call, rates(counts))).collect::<Map<_, _>>()))
}
