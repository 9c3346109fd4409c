use super::{Candidate, Case, Check};
use crate::Result;
use crate::english::{phrases, words};
use crate::models::mujoco::Mujoco;
use crate::physics::{Problem, claims};
use crate::reason::Language;

pub(super) const CHECK: Check = Check {
    name: "physically-impossible",
    kind: "physics",
    summary: "This could not happen so",
    explanation: "A fall, a throw, a slide or a collision comes out otherwise than a simulation of it. It runs only with --physics.\n\n\
        \"The flowerpot took ten seconds to fall from the first-floor window.\"\n\n\
        Ignore it when time only seems to slow, or the world has other laws.",
    find,
};

const BELIEF: f32 = 0.75;

fn find(case: &Case) -> Result<Vec<Candidate>> {
    if !case.checker.options.physics {
        return Ok(Vec::new());
    }
    let story = case.story;
    let moves = phrases!(
        r"f[ae]ll\w*|drop\w*|plung\w+|tumbl\w+|toppl\w+|plummet\w*|thr[eo]w\w*|hurl\w*|flung|slid\w*|skid\w*|collid\w+|let go"
    );
    let measures = phrases!(r"seconds?|minutes?|(an|per) hour|mph|km/h|m/s|heavier|lighter|met(re|er)s|feet|yards");
    let seems = phrases!(r"seem\w*|felt like|as if|dream\w*");
    // A figure may come a sentence before the movement, or one after.
    let scene = |at: usize| {
        let is_part = |other: &usize| {
            *other == at
                || (story.sentence(*other).section == story.sentence(at).section
                    && measures.is_match(story.text(*other)))
        };
        let sentences: Vec<usize> = (at.saturating_sub(1)..story.len().min(at + 2)).filter(is_part).collect();
        let text = sentences.iter().map(|&one| story.text(one)).collect::<Vec<_>>().join(" ");
        let is_claim = measures.is_match(&text) && !seems.is_match(&text) && !words::is_supposed(&text);
        (is_claim && story.timeline.standing(at).is_none()).then_some((sentences, text))
    };
    let scenes: Vec<(Vec<usize>, String)> =
        (story.first..story.len()).filter(|&at| moves.is_match(story.text(at))).filter_map(scene).collect();
    let language = Language::named(case.checker, "physics")?;
    language.read_ahead(&scenes.iter().map(|(_, text)| vec![&text[..]]).collect::<Vec<_>>())?;
    let mut candidates = Vec::new();
    for (sentences, text) in scenes {
        let calls = language.calls(&text)?.unwrap_or_else(|cause| {
            let _ = story.missed[sentences[0]].set(cause);
            Vec::new()
        });
        let Ok(problem) = Problem::in_text(&calls, &text) else { continue };
        let Some(claims::Refuted { claim, verdict }) =
            claims::refute(&problem, Mujoco::load(&case.checker.judge.models)?)
        else {
            continue;
        };
        let stated = calls.iter().filter(|call| !["scene", "body"].contains(&&call.name[..]));
        candidates.push(Candidate {
            entity: problem.bodies[0].clone(),
            sentences,
            message: format!("The story has it that {claim}, but a simulation says otherwise. {}", verdict.hint),
            proof: stated.filter_map(|call| call.says(&language.schema)).chain(verdict.proof()).collect(),
            confidence: BELIEF,
            needs_no_look: true,
            scene: Some(verdict.scene),
            ..Candidate::default()
        });
    }
    Ok(candidates)
}
