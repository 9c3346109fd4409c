//! The report as one page that needs no network and runs no script. The template escapes every value.

use super::{family_tree, plot};
use crate::project::bible::entries;
use crate::story::Story;
use crate::world::{Fact, Standing};
use crate::{Answer, Error, Finding, Report, Result, checks};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ops::Range;

/// Sentences shown on each side of a passage.
const CONTEXT: usize = 2;
const LEAST_CONFIDENCE: f32 = 0.3;
const SURE: f64 = 0.8;

pub(crate) fn write(story: &Story, report: &Report) -> Result<String> {
    render(None, &context(story, report))
}

pub(crate) fn of_answer(question: &str, answer: &Answer) -> Result<String> {
    let charts = answer.scene.as_ref().map(plot::charts).unwrap_or_default();
    let context = json!({ "question": question, "words": answer.in_words(), "answer": answer, "charts": charts });
    render(Some(include_str!("answer.html")), &context)
}

/// `extension` is a template that fills the page's blocks.
pub(crate) fn render(extension: Option<&'static str>, context: &Value) -> Result<String> {
    let mut templates = minijinja::Environment::new();
    templates.set_trim_blocks(true);
    // Values are escaped in templates whose names end so.
    let page = [
        ("page.html", include_str!("page.html")),
        ("page.css", include_str!("page.css")),
        ("plot.html", include_str!("plot.html")),
        ("whole.html", extension.unwrap_or(r#"{% extends "page.html" %}"#)),
    ]
    .into_iter()
    .try_for_each(|(name, text)| templates.add_template(name, text))
    .and_then(|()| templates.get_template("whole.html")?.render(context));
    page.map_err(|cause| Error::Engine(format!("The page could not be made: {cause}.")))
}

pub(crate) fn context(story: &Story, report: &Report) -> Value {
    let kind_of = |finding: &Finding| {
        checks::ALL.iter().find(|check| check.name == finding.check).map_or("fact", |check| check.kind)
    };
    let finding = |finding: &Finding| {
        let passages: Vec<Value> = finding.sentences.iter().map(|&sentence| in_context(story, sentence)).collect();
        let charts = finding.scene.as_ref().map(plot::charts).unwrap_or_default();
        json!({ "is": finding, "charts": charts, "kind": kind_of(finding), "is_sure": finding.confidence >= SURE, "passages": passages })
    };
    let mut kinds: BTreeMap<&str, usize> = BTreeMap::new();
    report.findings.iter().for_each(|finding| *kinds.entry(kind_of(finding)).or_default() += 1);
    let character = |entry: entries::Entry| {
        let fact = |(attribute, value, fact): &(String, String, &Fact)| json!({ "attribute": attribute, "value": value, "at": story.manuscript.passage(fact.sentence) });
        let findings: Vec<&Finding> = report.findings.iter().filter(|finding| finding.entity == entry.name).collect();
        json!({ "anchor": super::anchor(entry.name), "name": entry.name, "aliases": entry.aliases, "facts": entry.facts.iter().map(fact).collect::<Value>(), "findings": findings })
    };
    json!({
        "title": story.manuscript.title,
        "report": report,
        "findings": report.findings.iter().map(finding).collect::<Value>(),
        "kinds": kinds,
        "characters": entries::of(story, &report.cited()).into_iter().map(character).collect::<Value>(),
        "scenes": super::scenes(story).into_iter().map(|(name, sentences)| scene(story, name, sentences)).collect::<Value>(),
        "families": family_tree::of(story),
    })
}

fn in_context(story: &Story, sentence: usize) -> Value {
    let is_near =
        |other: &usize| story.sentence(*other).section == story.sentence(sentence).section && sentence >= story.pins;
    let quotes = |range: Range<usize>| {
        range.filter(is_near).map(|other| story.manuscript.quote(other)).collect::<Vec<_>>().join(" ")
    };
    let (before, after) = (
        quotes(sentence.saturating_sub(CONTEXT)..sentence),
        quotes(sentence + 1..story.len().min(sentence + 1 + CONTEXT)),
    );
    // The bible's own line is only a value.
    let before = if sentence < story.pins { story.text(sentence).to_owned() } else { before };
    json!({ "at": story.manuscript.passage(sentence), "before": before, "after": after, "has_lines": story.sentence(sentence).is_in_plain_text() })
}

/// Who is where in a scene, and who holds what by its end.
fn scene(story: &Story, name: String, sentences: Range<usize>) -> Value {
    let (mut places, mut holders): (BTreeMap<&str, Vec<&str>>, BTreeMap<&str, &str>) = Default::default();
    let facts = sentences.clone().flat_map(|sentence| story.facts_of(sentence));
    for fact in facts.filter(|fact| {
        fact.standing == Standing::Narrated && fact.confidence >= LEAST_CONFIDENCE && fact.who().is_some()
    }) {
        match fact.call.as_str() {
            "here" => _ = places.entry(&fact.name).or_default(),
            "at" | "leave" => places.entry(&fact.name).or_default().push(&fact.value),
            "has" | "get" => _ = holders.insert(&fact.value, &fact.name),
            "give" => {
                holders.insert(&fact.value, fact.other.map_or("someone else", |other| story.cast.name(other)));
            }
            "lose" => _ = holders.insert(&fact.value, "gone"),
            _ => {}
        }
    }
    places.values_mut().for_each(Vec::dedup);
    json!({ "name": name, "when": super::times(story, sentences), "places": places, "holders": holders })
}
