use super::{Candidate, Case, Check, noticed};
use crate::Result;
use crate::cast::{Kind, Who};
use crate::english::{names, phrases, word_set, words};
use crate::logic::Program;
use crate::story::Story;
use crate::world::{Fact, Standing};
use std::collections::BTreeMap;

pub(super) const CHECK: Check = Check {
    name: "acts-after-death",
    kind: "life",
    summary: "Someone seems to be both dead and alive",
    explanation: "Someone who has died acts or speaks in a later, waking scene.\n\n\
        \"They buried Tobias in March.\" ... \"In June, Tobias mended the gate.\"\n\n\
        Dreams, memories and quotations do not count. Ignore it for a ghost, a false report of a death, or a flashback that \
        the prose does not mark.",
    find,
};

fn find(case: &Case) -> Result<Vec<Candidate>> {
    let story = case.story;
    let mut events: Vec<Fact> = Vec::new();
    let mut deaths: BTreeMap<Who, &Fact> = BTreeMap::new();
    for death in story.calls(&["dead"]).filter(|fact| fact.standing != Standing::Unreal) {
        if let Some(who) = death.who() {
            deaths.entry(who).or_insert(death);
            events.push(Fact { confidence: death.confidence * is_a_death(case, who, death)?, ..death.clone() });
        }
    }
    for sentence in (0..story.len()).filter(|&sentence| story.timeline.standing(sentence).is_none()) {
        for who in story.cast.mentions[sentence]
            .iter()
            .filter_map(|mention| mention.who)
            .chain(story.facts_of(sentence).iter().filter_map(Fact::who))
            .collect::<std::collections::BTreeSet<_>>()
        {
            if let Some((death, confidence)) = deaths.get(&who).zip(acts(story, who, sentence)) {
                events.push(noticed(death, sentence, "here", format!("{} acts in the scene.", death.name), confidence));
            }
        }
    }
    events.sort_by_key(|fact| (fact.sentence, fact.call == "dead"));

    let mut program = Program::default();
    let mut acts_of: BTreeMap<Option<Who>, Vec<usize>> = BTreeMap::new();
    for (time, fact) in events.iter().enumerate() {
        program.event(fact.who().unwrap_or_default(), time, fact.confidence);
        program.fact(if fact.call == "dead" { "dies" } else { "acts" }, &[time]);
        acts_of.entry(fact.who()).or_default().extend((fact.call == "here").then_some(fact.sentence));
    }
    let mut candidates = Vec::new();
    for conflict in program.conflicts("life", &case.checker.definitions)? {
        let (death, act) = (&events[conflict.events[0]], &events[conflict.events[1]]);
        let mut candidate = Candidate::new(
            &death.name,
            &[death, act],
            format!("{} acts after dying.", death.name),
            "the dead do not act",
        );
        let nearby = (act.sentence.saturating_sub(2).max(death.sentence + 1)..story.len().min(act.sentence + 2))
            .map(|sentence| story.text(sentence));
        let is_recalled = phrases!(
            "remember\\w*|recall\\w*|memor(y|ies)|dream\\w*|ghost\\w*|spirit|imagin\\w+|photograph|recording|recorded|tape|used to|years (ago|before|earlier)|alive"
        );
        candidate.excuse(nearby.into_iter().any(|text| is_recalled.is_match(text)), 0.35);
        // Someone who goes on acting was not dead, or the story has gone back.
        let acts = &acts_of[&death.who()];
        let afterwards = acts.len() - acts.partition_point(|&sentence| sentence <= death.sentence);
        let is_denied = (death.sentence..act.sentence).take(40).any(|sentence| {
            phrases!("(not|n't|never) (really )?(dead|die)|being dead|still alive|survived|faked|back to life|resurrect\\w*|reviv\\w+|from the dead")
                .is_match(story.text(sentence))
        });
        candidate.excuse(is_denied, 0.3);
        candidate.doubt(afterwards > 3, (3.0 / afterwards as f32).sqrt() * 0.7);
        candidate.doubt(death.standing == Standing::Said, 0.85);
        candidates.push(candidate);
    }
    Ok(candidates)
}

fn speaks_of_death(text: &str) -> bool {
    phrases!("died|dies|dead|death|buried|killed|drowned|grave|funeral|cemetery|late|murdered|widow\\w*|passed away|breathed (his|her) last|pyre|corpse|coffin").is_match(text)
}

/// "Dead tired", "nearly drowned" and "would die of shame" are no deaths.
fn is_a_death(case: &Case, who: Who, death: &Fact) -> Result<f32> {
    let text = case.story.naming(who, death.sentence);
    if phrases!("(nearly|almost|half|all but|not|never)[ -](been )?(died|dead|drowned|killed)|(thought|feared|believed|presumed|left for) .{0,20}dead").is_match(&text) {
        return Ok(0.001);
    }
    let has_word = speaks_of_death(&text);
    let entailed =
        case.checker.judge.verdict(&text, &format!("{} has died.", words::capitalised(&death.name)))?.entailment;
    Ok(if has_word { entailed.max(0.15) } else { entailed * entailed })
}

/// Whether a pronoun, on a later occasion, has no one else to mean.
fn can_only_be(story: &Story, who: Who, sentence: usize) -> bool {
    let sex = story
        .cast
        .subject(sentence)
        .filter(|subject| subject.kind == Kind::Pronoun && subject.who == Some(who))
        .and_then(|subject| subject.sex);
    let mut lately = story.cast.mentions[sentence.saturating_sub(20)..=sentence].iter().flatten();
    let is_later = story.timeline.jumps[sentence].is_some()
        || phrases!("^(on|later|then|that|next|in|at|by|after\\w*)").is_match(story.text(sentence));
    sex.is_some()
        && is_later
        && lately.all(|other| other.who == Some(who) || other.kind == Kind::First || !names::may_agree(other.sex, sex))
}

/// How surely the narration shows `who` doing something now.
fn acts(story: &Story, who: Who, sentence: usize) -> Option<f32> {
    let text = story.text(sentence);
    let surest = |call: &str| {
        let recorded = story.facts_of(sentence).iter().filter(|fact| fact.who() == Some(who) && fact.call == call);
        recorded.map(|fact| fact.confidence).reduce(f32::max)
    };
    let here = surest("here");
    if surest("dead").is_some() && (surest("dead") > here || speaks_of_death(text)) {
        return None;
    }
    // "Her father" has no name to be known by, so it takes the reader's word.
    let is_described = story.cast.characters[who].forms.is_empty();
    let mention = story.cast.mentions[sentence]
        .iter()
        .filter(|mention| !mention.in_speech && !mention.is_possessive)
        .find(|mention| match mention.kind {
        Kind::Name => mention.who == Some(who),
        Kind::Pronoun => mention.who == Some(who) && can_only_be(story, who, sentence),
        Kind::Noun => is_described && mention.who == Some(who),
        Kind::First => false,
    })?;
    // Having just read of a death, the reader is slow to say that the dead are here.
    let after = words::split(&text[mention.end..]);
    let verb = after.first().filter(|verb| verb.start == 1).map(|verb| verb.lower.as_str());
    let is_state = |verb: &str| {
        word_set!("had would used lay lies died hung fell loved liked hated knew always never once left owned taught believed built founded lived wrote").contains(verb)
    };
    let before = words::clause_before(text, mention.start);
    let is_subject = !words::split(before).last().is_some_and(|word| {
        word_set!("of for to with about like as than that which if without from by on at").contains(word.lower.as_str())
    });
    let is_under_way = matches!(verb, Some("was" | "is"))
        && after
            .get(1)
            .is_some_and(|next| next.lower.ends_with("ing") || ["at", "in", "waiting"].contains(&next.lower.as_str()));
    let looks_active = is_subject
        && verb.is_some_and(|verb| is_under_way || (!words::is_function_word(verb) && !is_state(verb)))
        && !words::is_supposed(before);
    let is_past = verb.is_some_and(is_state)
        || phrases!("had|as (he|she) (always|used)").is_match(before)
        || phrases!("as (he|she) had|always").is_match(text);
    match (here, looks_active) {
        (Some(here), true) => Some(here.max(0.5)),
        (Some(here), false) => Some(here * 0.4),
        (None, true) => Some(0.25),
        (None, false) => None,
    }
    .map(|confidence| if is_past { confidence * 0.03 } else { confidence })
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::testing::{passes, trips};

    #[test]
    fn the_dead_do_not_act() {
        trips(&CHECK, "Tobias died in March. | world.dead('Tobias')\nThe next day he mended the gate.");
        trips(
            &CHECK,
            r#"Tobias died in March. | world.dead("Tobias")
               Tobias mended the gate. | world.here("Tobias")"#,
        );
        trips(
            &CHECK,
            r#"Tobias died in March. | world.dead("Tobias")
               Tobias mended the gate."#,
        );
    }

    #[test]
    fn a_scene_from_an_earlier_time_is_not_after_the_death() {
        passes(
            r#"Tobias died in March. | world.dead("Tobias")
               ~ ~ ~
               Two years earlier, the orchard was in flower.
               ~ ~ ~
               Tobias mended the gate. | world.here("Tobias")"#,
        );
    }

    #[test]
    fn they_may_be_dreamt_recalled_or_only_nearly_dead() {
        passes(
            r#"Tobias died in March. | world.dead("Tobias")
               That night Ann fell asleep. | world.scene("dream")
               Tobias mended the gate. | world.here("Tobias")"#,
        );
        passes(
            r#"Tobias died in March. | world.dead("Tobias")
               Tobias had mended the gate."#,
        );
        passes(
            r#"Tobias died in March. | world.dead("Tobias")
               Ann thought of Tobias daily."#,
        );
        passes(
            r#"Tobias nearly drowned. | world.dead("Tobias")
               Tobias mended the gate. | world.here("Tobias")"#,
        );
    }
}
