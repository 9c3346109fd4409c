use super::{Candidate, Case, Check};
use crate::Result;
use crate::cast::Who;
use crate::english::kin::Relation;
use crate::english::{phrases, words};
use crate::story::Story;
use crate::world::{Fact, Standing};

pub(super) const CHECK: Check = Check {
    name: "contradicts-premise",
    kind: "premise",
    summary: "The story seems to depart from the premise",
    explanation: "The story contradicts the premise that was given with --premise.\n\n\
        Premise: \"Noor is an only child.\" Story: \"A letter came from her brother.\"\n\n\
        Every other check also reads the premise as the story's first page. Ignore it when the story is meant to overturn \
        its premise.",
    find,
};

/// How many of the story's sentences are held against each statement of the premise.
const MOST_SENTENCES: usize = 4;

/// The other checks compare like with like. This asks outright whether a sentence about someone
/// denies what the premise says of them.
fn find(case: &Case) -> Result<Vec<Candidate>> {
    let story = case.story;
    let is_lasting = |fact: &&Fact| {
        ["look", "age", "job", "kin", "fact", "dead"].contains(&fact.call.as_str()) && fact.standing != Standing::Unreal
    };
    let mut candidates = Vec::new();
    for stated in story
        .facts
        .iter()
        .take_while(|fact| fact.sentence < story.premise)
        .filter(is_lasting)
        .filter(|fact| fact.confidence >= 0.1)
    {
        let Some(who) = stated.who() else { continue };
        let mut related: Vec<(f32, usize)> = (story.first..story.len())
            .filter(|sentence| !story.corrected.contains(sentence))
            .filter_map(|sentence| Some((relevance(story, who, stated, sentence)?, sentence)))
            .collect();
        related.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (relevance, sentence) in related.into_iter().take(MOST_SENTENCES) {
            let text = story.naming(who, sentence);
            let mut sureness = case.checker.judge.verdict(&text, &stated.says)?.contradiction;
            if sureness >= case.checker.judge.manifest.threshold {
                sureness =
                    sureness.min(case.checker.judge.verdict(&text, &story.naming(who, stated.sentence))?.contradiction);
            }
            candidates.push(Candidate {
                entity: stated.name.clone(),
                sentences: vec![stated.sentence, sentence],
                message: format!(
                    "The story contradicts the {}: \"{}\"",
                    if stated.sentence < story.pins { "story bible" } else { "premise" },
                    stated.says
                ),
                proof: vec![stated.says.clone(), format!("the passage contradicts it ({sureness:.2})")],
                confidence: relevance * sureness.powi(3),
                ..Candidate::default()
            });
        }
    }
    // The reader has no call for being alive.
    for sentence in (0..story.premise).filter(|&sentence| phrases!("alive|still living").is_match(story.text(sentence)))
    {
        let is_of_them = |death: &&Fact| {
            death.who().is_some_and(|who| story.cast.mentions_of(who, sentence).any(|mention| !mention.is_possessive))
        };
        for death in story
            .calls(&["dead"])
            .filter(is_of_them)
            .filter(|death| phrases!("had (died|been)|ago|before|late|grave").is_match(story.text(death.sentence)))
        {
            let alive = super::noticed(death, sentence, "fact", format!("{} is alive.", death.name), 0.8);
            let message = format!("{} is alive in the premise, and already dead in the story.", death.name);
            candidates.push(Candidate::new(&death.name, &[&alive, death], message, "no one is both"));
        }
    }
    candidates.retain(|candidate| candidate.confidence > 0.05);
    Ok(candidates)
}

/// The entailment model takes unrelated sentences for contradictions, so it is believed only as far
/// as a sentence is on the same matter.
fn relevance(story: &Story, who: Who, stated: &Fact, sentence: usize) -> Option<f32> {
    let recorded = || story.facts_of(sentence).iter().filter(|fact| fact.who() == Some(who) || fact.other == Some(who));
    let is_about = story.cast.mentions_of(who, sentence).next().is_some() || recorded().next().is_some();
    if !is_about || story.timeline.standing(sentence).is_some() {
        return None;
    }
    // A home is both a flat and a town, and the story may repeat either.
    let repeats =
        |fact: &Fact| fact.attribute.name == "home" && words::share_a_word(&fact.value, story.text(stated.sentence));
    if stated.attribute.name == "home" && recorded().any(repeats) {
        return None;
    }
    let same_matter = recorded().any(|fact| {
        fact.confidence >= 0.1
            && fact.call == stated.call
            && fact.attribute.name == stated.attribute.name
            && fact.standing != Standing::Unreal
    });
    let same_words = words::share_a_word(&stated.value, story.text(sentence))
        || words::stems(story.text(sentence)).iter().any(|stem| stated.attribute.is_about(stem));
    let lasting = recorded().any(|fact| {
        ["look", "job", "kin", "fact", "age", "dead"].contains(&fact.call.as_str())
            && fact.confidence >= 0.2
            && (fact.call != "kin" || Relation::named(&fact.value).is_some())
    });
    let relevance = match (same_matter, same_words, lasting) {
        (true, ..) => 0.9,
        (_, true, _) => 0.75,
        (_, _, true) => 0.36,
        _ => 0.28,
    };
    Some(relevance)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::testing::{passes, trips};

    #[test]
    fn a_conflict_with_the_premise_is_named_so() {
        trips(
            &CHECK,
            r#"Noor is a baker. | world.job("Noor", "baker")
               ===
               Noor worked as a pilot. | world.job("Noor", "pilot")"#,
        );
        passes(
            r#"Noor is a baker. | world.job("Noor", "baker")
               ===
               Noor opened the shop at six."#,
        );
    }
}
