use super::{Candidate, Case, Check, noticed};
use crate::Result;
use crate::cast::Who;
use crate::english::{phrases, words};
use crate::story::Story;
use crate::world::Standing;
use std::collections::BTreeMap;

pub(super) const CHECK: Check = Check {
    name: "knows-too-soon",
    kind: "knowledge",
    summary: "Someone seems to know too much or too little",
    explanation: "Someone speaks or thinks of a thing before the page on which they first learn of it.\n\n\
        \"Let us try the Marigold,\" said Holt. ... \"It was the first Holt had heard of the Marigold.\"\n\n\
        It counts only where the story says that the news is new. Ignore it when the character was pretending not to know.",
    find,
};

/// A word that more sentences than this use says nothing of what was known.
const COMMON: usize = 6;

fn find(case: &Case) -> Result<Vec<Candidate>> {
    let story = case.story;
    let is_news = phrases!(
        "first (time )?[^,.]{0,30}(heard|known|learn\\w*)|(never|not) (once |before |even )?(heard|known|suspected|guessed|dream\\w+|crossed|occurred)|",
        "no (idea|notion|inkling|suspicion)|(least|faintest|slightest) (idea|notion|inkling|suspicion)|was news to|until (now|then|that moment)"
    );
    let mut candidates = Vec::new();
    for learnt in
        story.calls(&["learn"]).filter(|fact| fact.is_present() && is_news.is_match(story.text(fact.sentence)))
    {
        let Some(who) = learnt.who() else { continue };
        let mut shared: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for stem in words::stems(&learnt.value).into_iter().filter(|stem| story.cast.named(stem) != Some(who)) {
            let earlier = story.uses(&stem, story.premise..learnt.sentence);
            // The news itself is in the sentences just before.
            let before_the_news =
                earlier.iter().filter(|&&sentence| sentence + 6 < learnt.sentence && earlier.len() <= COMMON);
            for &sentence in before_the_news.filter(|&&sentence| is_theirs(story, who, sentence, &stem)) {
                shared.entry(sentence).or_default().push(stem.clone());
            }
        }
        for (sentence, stems) in shared {
            let known = noticed(learnt, sentence, "know", format!("{} speaks or thinks of it.", learnt.name), 0.8);
            let message = format!("{} knows of \"{}\" before learning of it.", learnt.name, learnt.value);
            let mut candidate =
                Candidate::new(&learnt.name, &[&known, learnt], message, "nothing is known before it is learnt");
            let is_named = words::split(&learnt.value).iter().any(|word| {
                word.is_capitalised()
                    && stems.contains(&words::stem(&word.lower))
                    && story.cast.named(word.text).is_none()
            });
            let share = stems.len() as f32 / words::stems(&learnt.value).len() as f32;
            candidate.confidence *= if is_named { 0.9 } else { 0.45 + 0.45 * share };
            candidate.doubt(story.text(sentence).contains('?'), 0.7);
            candidates.push(candidate);
        }
    }
    Ok(candidates)
}

/// Whether a word is spoken by `who`, or narrated as their thought.
fn is_theirs(story: &Story, who: Who, sentence: usize, stem: &str) -> bool {
    if story.timeline.standing(sentence) == Some(Standing::Unreal) {
        return false;
    }
    if words::find(story.text(sentence), stem).is_some_and(|at| story.sentence(sentence).is_speech_at(at)) {
        return story.cast.speakers[sentence] == Some(who);
    }
    let thinks = phrases!(
        "th(ought|inks?)|wonder\\w*|kn[eo]ws?|worr\\w+|fret\\w*|remember\\w*|asked|plan\\w*|decid\\w+|suppos\\w+"
    );
    story.cast.subject(sentence).is_some_and(|subject| subject.who == Some(who))
        && thinks.is_match(story.text(sentence))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::testing::{passes, trips};

    #[test]
    fn nothing_is_spoken_of_before_it_is_learnt() {
        trips(
            &CHECK,
            r#""Let us row out to the Marigold," said Holt.
               The cart went by.
               The bus went by.
               The dog went by.
               The tram went by.
               The boat went by.
               The train went by.
               The van went by.
               It was the first Holt had heard of the Marigold. | world.learn("Holt", "the Marigold")"#,
        );
        passes(
            r#""Let us row out to the Marigold," said Susan.
               The cart went by.
               The bus went by.
               The dog went by.
               The tram went by.
               The boat went by.
               The train went by.
               The van went by.
               It was the first Holt had heard of the Marigold. | world.learn("Holt", "the Marigold")"#,
        );
    }
}
