//! What a check found, and how much of the story it read. These types are the JSON.

pub(crate) mod since;
mod terminal;

use crate::checks::Candidate;
use crate::project::dismissals::{self, Dismissal};
use crate::reason::Statements;
use crate::story::Story;
use crate::{Manuscript, Passage, hash};
use serde::Serialize;
use since::Since;

/// The result of checking a story. Its `Display` is the terminal report.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Of the JSON format.
    pub version: u32,
    /// From 0 to 1, how likely the story is to hold a contradiction. Counts candidates too weak to report.
    pub score: f64,
    /// The most confident first.
    pub findings: Vec<Finding>,
    /// How many more the writer has dismissed.
    pub dismissed: usize,
    /// If the story was compared with an older version, `findings` holds only the new ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Since>,
    /// No findings means a clean story only if nothing failed to be read.
    pub coverage: Coverage,
    /// What is needed to repeat the result.
    pub run: Run,
}

/// One slip.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Stays the same through edits elsewhere in the story.
    pub id: String,
    /// The check that found it, such as `acts-after-death`.
    pub check: String,
    /// Who or what it is about.
    pub entity: String,
    /// From 0 to 1.
    pub confidence: f64,
    /// The slip, in a sentence.
    pub message: String,
    /// The passages in conflict, in text order.
    pub evidence: Vec<Passage>,
    /// The facts that were read from them, and the rule that they break.
    pub proof: Vec<String>,
    #[serde(skip)]
    pub(crate) sentences: Vec<usize>,
    #[serde(skip)]
    pub(crate) dismissal: Dismissal,
    #[serde(skip)]
    pub(crate) scene: Option<crate::physics::Scene>,
}

/// How many sentences were read.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// All of them, those of a premise and of earlier books included.
    pub sentences: usize,
    /// Those whose code was written and ran.
    pub read: usize,
    /// Those passed over on purpose.
    pub skipped: usize,
    /// Those that could not be read.
    pub failed: usize,
    /// Each that failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<Unread>,
}

/// A sentence that could not be read.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Unread {
    /// The sentence.
    pub passage: Passage,
    /// Why not.
    pub reason: String,
}

/// The program, models and settings behind a report.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// This crate's version.
    pub storyworld: String,
    /// The kind of reader: `trained`, `prompted`, `questions` or `trained and questions`.
    pub reader: String,
    /// Its model, with the revision and a hash that covers the adapter.
    pub model: String,
    /// A prompted reader's style and sampling.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) prompting: Option<crate::reader::prompted::Settings>,
    /// The entailment model, with its revision.
    pub entailment: String,
    /// The model of the second look, with the revision and a hash that covers the adapter.
    pub second_look: String,
    /// The schema's name and hash.
    pub schema: String,
    /// A hash of the logic modules.
    pub rules: String,
    /// The threshold for findings.
    pub min_confidence: f64,
}

pub(crate) fn rounded(confidence: f32) -> f64 {
    (f64::from(confidence) * 1000.0).round() / 1000.0
}

impl Finding {
    pub(crate) fn of(story: &Story, candidate: &Candidate) -> Self {
        let texts = |sentences: &[usize]| sentences.iter().map(|&sentence| story.text(sentence)).collect::<Vec<_>>();
        let id = hash::of_parts(texts(&candidate.sentences).into_iter().chain([candidate.check]))[..8].to_owned();
        let dismissal = Dismissal {
            id: id.clone(),
            message: candidate.message.clone(),
            quotes: texts(&candidate.sentences).into_iter().map(String::from).collect(),
            also: candidate.shadows.iter().map(|sentences| dismissals::mark(texts(sentences))).collect(),
        };
        Self {
            id,
            dismissal,
            scene: candidate.scene.clone(),
            sentences: candidate.sentences.clone(),
            check: candidate.check.to_owned(),
            entity: candidate.entity.clone(),
            confidence: rounded(candidate.confidence),
            message: candidate.message.clone(),
            evidence: candidate.sentences.iter().map(|&sentence| story.manuscript.passage(sentence)).collect(),
            proof: candidate.proof.clone(),
        }
    }

    /// On one line, safe for a terminal.
    pub(crate) fn in_brief(&self) -> String {
        let places: Vec<String> =
            self.evidence.iter().map(|passage| format!("{}, line {}", passage.chapter, passage.line)).collect();
        format!("{} ({})", self.message, places.join("; ")).replace(char::is_control, " ")
    }
}

impl Report {
    /// The sentences that the findings quote.
    pub(crate) fn cited(&self) -> std::collections::HashSet<usize> {
        self.findings.iter().flat_map(|finding| finding.sentences.iter().copied()).collect()
    }

    /// `candidates` come the most confident first.
    pub(crate) fn new(story: &Story, candidates: &[Candidate], run: Run) -> Self {
        Self {
            version: 1,
            score: candidates.first().map_or(0.0, |surest| rounded(surest.confidence)),
            findings: candidates
                .iter()
                .filter(|candidate| rounded(candidate.confidence) >= run.min_confidence)
                .map(|candidate| Finding::of(story, candidate))
                .collect(),
            dismissed: 0,
            since: None,
            coverage: Coverage::of(story, story.len()),
            run,
        }
    }
}

impl Coverage {
    /// Of the first `end` sentences, of which only those `told` were read.
    pub(crate) fn of_some(manuscript: &Manuscript, end: usize, told: &[(usize, Statements)]) -> Self {
        let failure = |(index, calls): &(usize, Statements)| {
            Some(Unread { passage: manuscript.passage(*index), reason: calls.as_ref().err()?.clone() })
        };
        let unread: Vec<Unread> = told.iter().filter_map(failure).collect();
        Self {
            sentences: end,
            read: told.len() - unread.len(),
            skipped: end - told.len(),
            failed: unread.len(),
            unread,
        }
    }

    /// Of the first `end` sentences.
    pub(crate) fn of(story: &Story, end: usize) -> Self {
        let failure = |(index, reply): (usize, &crate::reader::Reply)| {
            let reason = reply.as_ref().err().cloned().or_else(|| story.missed[index].get().cloned())?;
            Some(Unread { passage: story.manuscript.passage(index), reason })
        };
        let unread: Vec<Unread> = story.replies[..end].iter().enumerate().filter_map(failure).collect();
        let sentences = end - story.pins;
        Self { sentences, read: sentences - unread.len(), skipped: 0, failed: unread.len(), unread }
    }
}

#[cfg(test)]
mod tests {
    use crate::checks::testing::report;

    const SLIP: &str = "Tobias died in March. | world.dead('Tobias')\nTobias mended the gate. | world.here('Tobias')";

    #[test]
    fn a_bad_reply_costs_its_own_sentence_and_is_shown() {
        let report = report(&format!("It rained. | import os\n{SLIP}"));
        assert_eq!((report.coverage.read, report.coverage.failed, report.findings.len()), (2, 1, 1));
        assert!(report.to_string().contains("1 of 3 sentences could not be read"));
    }

    #[test]
    fn an_id_survives_an_edit_elsewhere() {
        assert_eq!(report(SLIP).findings[0].id, report(&format!("It rained.\n{SLIP}")).findings[0].id);
    }
}
