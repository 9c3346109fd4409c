//! Plants slips in a copy of the writer's own text, held in memory, and counts those that are caught.

use crate::english::names::Sex;
use crate::english::words;
use crate::story::Story;
use crate::{Checker, Coverage, Error, Manuscript, Result};
use serde::Serialize;
use std::fmt::{Display, Formatter};

const SENTENCES_A_SLIP: usize = 15;
const CHIEF_CHARACTERS: usize = 3;

#[derive(Serialize)]
pub(crate) struct Selftest {
    version: u32,
    planted: usize,
    caught: usize,
    slips: Vec<Slip>,
    /// Findings that quote no planted sentence.
    other_findings: usize,
    pub coverage: Coverage,
}

#[derive(Serialize)]
struct Slip {
    kind: &'static str,
    sentences: [String; 2],
    chapters: [String; 2],
    caught: bool,
}

pub(crate) fn run(checker: &Checker, manuscript: &Manuscript, seed: u64) -> Result<Selftest> {
    let (story, mut random) = (checker.understand(manuscript, None)?, fastrand::Rng::with_seed(seed));
    let people = chief_characters(&story);
    // A slip is a paragraph of its own, after one of the waking story.
    let is_an_end =
        |&at: &usize| at + 1 == story.len() || story.sentence(at + 1).paragraph != story.sentence(at).paragraph;
    let ends: Vec<usize> =
        (story.first..story.len()).filter(|at| is_an_end(at) && story.timeline.standing(*at).is_none()).collect();
    let mut kinds: Vec<Vec<&'static str>> =
        include_str!("slips.txt").lines().map(|line| line.split(" | ").collect()).collect();
    kinds.retain(|kind| !people.is_empty() || !kind[1].contains('{'));
    random.shuffle(&mut kinds);
    kinds.truncate(manuscript.sentences.len().div_ceil(SENTENCES_A_SLIP));
    if ends.len() < 2 {
        return Err(Error::Input("The story is too short to plant errors in; it needs two paragraphs.".into()));
    }

    let (mut slips, mut added) = (Vec::new(), Vec::new());
    for kind in kinds {
        let (name, his) = random.choice(&people).copied().unwrap_or_default();
        let sentences = [1, 2].map(|side| words::fill(kind[side], &[("name", name), ("his", his)]));
        let places = [random.usize(..ends.len() / 2), random.usize(ends.len() / 2..ends.len())].map(|at| ends[at]);
        added.extend(places.iter().map(|place| place - story.first).zip(sentences.clone()));
        slips.push(Slip {
            kind: kind[0],
            sentences,
            chapters: places.map(|place| story.manuscript.passage(place).chapter),
            caught: false,
        });
    }
    let report = checker.check(&manuscript.with_paragraphs(&added)?, None)?;
    let quotes =
        |finding: &crate::Finding, sentence: &String| finding.evidence.iter().any(|passage| passage.quote == *sentence);
    for slip in &mut slips {
        slip.caught =
            report.findings.iter().any(|finding| slip.sentences.iter().all(|sentence| quotes(finding, sentence)));
    }
    let other_findings =
        report.findings.iter().filter(|finding| !added.iter().any(|(_, sentence)| quotes(finding, sentence))).count();
    let caught = slips.iter().filter(|slip| slip.caught).count();
    Ok(Selftest { version: 1, planted: slips.len(), caught, slips, other_findings, coverage: report.coverage })
}

/// Their names, and "his" or "her".
fn chief_characters(story: &Story) -> Vec<(&str, &str)> {
    let mut all: Vec<_> =
        story.cast.characters.iter().filter(|one| one.sex.is_some() && !one.forms.is_empty()).collect();
    all.sort_by_key(|one| std::cmp::Reverse(one.forms.iter().map(|form| form.uses.len()).sum::<usize>()));
    let commonest =
        all.into_iter().filter_map(|one| Some((one.forms.iter().max_by_key(|form| form.uses.len())?, one.sex)));
    commonest
        .take(CHIEF_CHARACTERS)
        .map(|(form, sex)| (form.written.as_str(), if sex == Some(Sex::Female) { "her" } else { "his" }))
        .collect()
}

impl Display for Selftest {
    fn fmt(&self, out: &mut Formatter) -> std::fmt::Result {
        for Slip { kind, sentences, chapters, caught } in &self.slips {
            writeln!(out, "{} ({kind})", if *caught { "Caught" } else { "Missed" })?;
            sentences
                .iter()
                .zip(chapters)
                .try_for_each(|(sentence, chapter)| writeln!(out, "   {chapter}: {sentence}"))?;
        }
        writeln!(
            out,
            "\nIt caught {} of the {} errors planted in a copy of your story. Your file was not changed.",
            self.caught, self.planted
        )?;
        writeln!(out, "These are plainly told; it catches fewer of those told sideways.")?;
        if self.coverage.failed > 0 {
            writeln!(out, "Sentences that could not be read: {}.", self.coverage.failed)?;
        }
        Ok(())
    }
}
