//! Physical questions, which go to the simulator.

use super::{Answer, Found};
use crate::english::{phrases, words};
use crate::models::mujoco::Mujoco;
use crate::physics::{self, Problem};
use crate::reason::Language;
use crate::{Checker, Coverage, Manuscript, Result};

/// The scene may be in the story: in all of a short one, or else about the sentence most like the question.
const SCENE_SENTENCES: usize = 8;

/// The answer to a question that holds its own scene.
pub(crate) fn simulated(checker: &Checker, question: &str) -> Result<Answer> {
    let (question, nothing) = (super::as_asked(question)?, Manuscript::default());
    Ok(of_scene(checker, &question, &nothing, 0, Vec::new())?.0)
}

/// `None` if the question has no physical word. With it, whether there was a scene at all.
pub(super) fn answer(
    checker: &Checker,
    story: &Manuscript,
    end: usize,
    question: &str,
) -> Result<Option<(Answer, bool)>> {
    let is_physical = phrases!(
        r"accelerat\w+|decelerat\w+|velocity|speeds?|faster|slower|kinetic|momentum|friction\w*|forces?|mass(es)?|gravity|",
        r"collid\w+|collision|incline\w*|ramps?|how (far|fast|high)|farther|",
        r"(lands?|stops?|hits?|reach(es)?)( \w+){0,3} (first|sooner|later|last)|how long( \w+){1,8} (fall|land|stop|reach|hit|slide|take)",
    );
    if !is_physical.is_match(question) {
        return Ok(None);
    }
    let texts = &story.texts()[..end];
    let stems = words::stems(question);
    let likeness = |at: &usize| stems.iter().filter(|stem| words::find(texts[*at], stem).is_some()).count();
    let nearest = (0..end).max_by_key(likeness).unwrap_or(0);
    let scene: Vec<usize> =
        if end <= SCENE_SENTENCES { 0..end } else { nearest.saturating_sub(1)..end.min(nearest + 2) }.collect();
    // Several sentences, or figures, may be the whole problem.
    if question.trim_end_matches(['?', '.']).contains([';', ',', '.'])
        || question.contains(|c: char| c.is_ascii_digit())
    {
        let own = of_scene(checker, question, story, end, Vec::new())?;
        if own.0.answer.is_some() || question.contains(". ") {
            return Ok(Some(own));
        }
    }
    of_scene(checker, question, story, end, scene).map(Some)
}

fn of_scene(
    checker: &Checker,
    question: &str,
    story: &Manuscript,
    end: usize,
    sentences: Vec<usize>,
) -> Result<(Answer, bool)> {
    let text: Vec<&str> = sentences.iter().map(|&at| &story.sentences[at].text[..]).chain([question]).collect();
    let calls = Language::named(checker, "physics")?.calls(&text.join(" "))?;
    let is_a_scene = calls.as_ref().is_ok_and(|calls| {
        ["body", "which compare whether what"]
            .iter()
            .all(|names| calls.iter().any(|call| names.split(' ').any(|name| name == call.name)))
    });
    let verdict = match calls.and_then(|calls| Problem::in_text(&calls, &text.join(" "))) {
        Ok(problem) => physics::answer(&problem, Mujoco::load(&checker.judge.models)?),
        Err(reason) => Err(reason),
    };
    let read: Vec<_> = sentences.iter().map(|&at| (at, Ok(Vec::new()))).collect();
    let found = verdict.as_ref().ok().map(|verdict| Found { answer: verdict.answer.clone(), sentences });
    let answer = Answer::new("simulator", found, story, Coverage::of_some(story, end, &read));
    let answer = match verdict {
        Ok(verdict) => Answer { proof: verdict.proof(), scene: Some(verdict.scene), ..answer },
        Err(reason) => Answer { reason: Some(reason), ..answer },
    };
    Ok((answer, is_a_scene))
}

/// Whether it has a word that a question about a story would hardly have.
pub(super) fn is_surely_physical(question: &str) -> bool {
    phrases!(r"accelerat\w+|velocity|kinetic|momentum|friction\w*|gravity|newtons?|kg").is_match(question)
}
