//! A checked story as a page, as Word comments, as a style sheet and as SARIF.

pub(crate) mod comments;
mod family_tree;
pub(crate) mod page;
mod plot;
pub(crate) mod sarif;
pub(crate) mod style_sheet;
mod terms;
mod word;

#[cfg(test)]
mod tests;

use crate::story::Story;
use crate::world::Standing;
use std::ops::Range;

/// For the address of a character's page, which must stay the same when the cast changes.
fn anchor(name: &str) -> String {
    crate::hash::sha256(name.as_bytes())[..8].to_owned()
}

/// Such as "Chapter 2, scene 3", with each scene's sentences. A premise has none.
fn scenes(story: &Story) -> Vec<(String, Range<usize>)> {
    let all: Vec<Range<usize>> = story.manuscript.scenes().filter(|scene| scene.start >= story.premise).collect();
    let chapter = |scene: &Range<usize>| story.sentence(scene.start).chapter;
    let mut named = Vec::new();
    for scenes in all.chunk_by(|a, b| chapter(a) == chapter(b)) {
        for (number, scene) in (1..).zip(scenes) {
            let title = &story.manuscript.chapters[chapter(scene)];
            named.push((
                if scenes.len() > 1 { format!("{title}, scene {number}") } else { title.clone() },
                scene.clone(),
            ));
        }
    }
    named
}

/// The words with which a scene tells the time.
fn times(story: &Story, scene: Range<usize>) -> String {
    let facts = scene.flat_map(|sentence| story.facts_of(sentence));
    let told = facts.filter(|fact| {
        ["time", "later"].contains(&fact.call.as_str()) && fact.standing == Standing::Narrated && fact.confidence >= 0.3
    });
    let mut words: Vec<&str> = told.map(|fact| fact.value.as_str()).collect();
    words.dedup();
    words.join("; ")
}
