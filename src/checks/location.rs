use super::places::{clock, is_far, is_fetched, is_within_hours, says_it_lasts, says_same_time, town, whereabouts};
use super::{Candidate, Case, Check, things};
use crate::Result;
use crate::cast::{Kind, Mention};
use crate::english::calendar::Jump;
use crate::english::{phrases, words};
use crate::logic::Program;
use crate::story::Story;
use crate::world::{Fact, Standing, Subject};
use std::collections::BTreeSet;

pub(super) const CHECK: Check = Check {
    name: "two-places-at-once",
    kind: "location",
    summary: "The places seem to disagree",
    explanation: "Someone is in two places at the same time, or a thing is fetched from where it was not put.\n\n\
        \"Pavel spent the whole night in the cells.\" ... \"Meanwhile, at the dance, Pavel was waltzing.\"\n\n\
        People move about unremarked, so it counts only when the story says that the times are the same, that a stay or an \
        absence lasts, or that there was no time to travel. Ignore it when one place is inside the other.",
    find,
};

/// How far from a word of time a place is looked for, in sentences.
const REACH: usize = 10;

/// The reader guesses freely at places, even for people who are not in the sentence.
fn counts(story: &Story, fact: &Fact) -> bool {
    let text = story.text(fact.sentence);
    let at = words::head(&fact.value).and_then(|head| words::find(text, &head)).unwrap_or(text.len());
    let is_theirs = |who| {
        let mut people =
            story.cast.mentions[fact.sentence].iter().filter(|mention| !mention.in_speech && !mention.is_possessive);
        let is_placed = |mention: &Mention| {
            mention.end < at && phrases!(r"^(was|is|were|stood|sat) \w+").is_match(text[mention.end..].trim_start())
        };
        let is_anothers = phrases!(r"^(his|her|my|our|their|the) [\w-]+ (was|is|were)")
            .is_match(words::clause_before(text, at).trim_start());
        match people.clone().rfind(|mention| is_placed(mention)) {
            Some(placed) if placed.kind != Kind::Pronoun => placed.who == Some(who),
            _ if is_anothers => false,
            _ if people.clone().next().is_none() => fact.confidence >= 0.25,
            _ => people.any(|mention| mention.who == Some(who)),
        }
    };
    fact.standing == Standing::Narrated && fact.confidence >= 0.1 && fact.who().is_none_or(is_theirs)
}

fn find(case: &Case) -> Result<Vec<Candidate>> {
    let story = case.story;
    let mut events: Vec<Fact> =
        story.calls(&["at", "leave", "here"]).filter(|fact| counts(story, fact)).cloned().collect();
    look_again(story, &mut events);
    events.sort_by(|a, b| a.sentence.cmp(&b.sentence).then(b.confidence.total_cmp(&a.confidence)));
    // One event for a subject in a sentence: a place says more than mere presence.
    let placed: BTreeSet<(usize, Subject)> =
        events.iter().filter(|fact| fact.call != "here").map(|fact| (fact.sentence, fact.subject.clone())).collect();
    let mut seen = BTreeSet::new();
    events.retain(|fact| {
        let key = (fact.sentence, fact.subject.clone());
        !(fact.call == "here" && placed.contains(&key)) && seen.insert(key)
    });

    let mut program = Program::default();
    let mut last_times: std::collections::HashMap<usize, (usize, Vec<String>)> = Default::default();
    for (time, fact) in events.iter().enumerate() {
        let (text, moment) = (story.text(fact.sentence), story.timeline.moments[fact.sentence]);
        let subject = program.id(&format!("{:?}", fact.subject));
        let place = program.id(&town(story, fact).or_else(|| words::head(&fact.value)).unwrap_or_default());
        program.event(subject, time, fact.confidence);
        program.fact("day", &[moment.days + moment.gaps + moment.new_weekdays, time as i32]);
        program.fact("hour", &[moment.jumps, time as i32]);
        match fact.call.as_str() {
            "at" => program.fact("at", &[place, time]),
            "leave" => program.fact("leaves", &[place, time]),
            _ => {}
        }
        if is_far(story, fact) {
            program.fact("far", &[place]);
        }
        let clock = clock(story, fact.sentence);
        let same_clock = !clock.is_empty()
            && last_times
                .insert(subject, (fact.sentence, clock.clone()))
                .is_some_and(|(at, last)| last == clock && fact.sentence - at <= REACH);
        let comes_back = phrases!("(c[ao]me|g[eo]t|w[ae]s|is|went|rode|drove|flew|turned)s? back|return(ed|s)|released?|escap\\w+|slipp(ed|ing) out|sneak\\w*").find(text);
        let is_thing = matches!(fact.subject, Subject::Thing(_));
        let is_taken = is_thing && is_fetched(text, &fact.value);
        for (name, applies) in [
            ("present", !is_thing && fact.call != "leave"),
            ("stays", !is_thing && says_it_lasts(text)),
            ("simultaneous", !is_thing && (says_same_time(text) || same_clock)),
            (
                "returns",
                fact.call != "leave"
                    && comes_back.is_some_and(|found| !words::is_negated(words::clause_before(text, found.start()))),
            ),
            ("taken", is_taken),
            ("put", is_thing && !is_taken),
        ] {
            if applies {
                program.fact(name, &[time]);
            }
        }
    }

    let mut candidates = Vec::new();
    for conflict in program.conflicts("location", &case.checker.definitions)? {
        let (earlier, later) = (&events[conflict.events[0]], &events[conflict.events[1]]);
        candidates.extend(second_look(case, &conflict.rule, earlier, later)?);
    }
    Ok(candidates)
}

fn second_look(case: &Case, rule: &str, earlier: &Fact, later: &Fact) -> Result<Option<Candidate>> {
    let story = case.story;
    let (name, from, to) = (&earlier.name, &earlier.value, &later.value);
    let (first, second) = (story.text(earlier.sentence), story.text(later.sentence));
    let between = earlier.sentence + 1..later.sentence + 1;
    let in_minutes = between.clone().take(REACH).any(|sentence| story.timeline.jumps[sentence] == Some(Jump::Minutes))
        && between.len() <= REACH;
    let (message, reason, weight) = match (rule, &earlier.subject) {
        ("not_where_left", Subject::Thing(head)) => {
            let is_untouched = story
                .uses(head, earlier.sentence + 1..later.sentence)
                .iter()
                .all(|&sentence| story.facts_of(sentence).is_empty());
            let is_left = phrases!("lock\\w*|hid\\w*|laid|lays?|put|puts|slid\\w*|left|bur(y|ied)|stow\\w*|shut|hung")
                .is_match(first);
            let is_on_person =
                phrases!("pocket|hand|bag|belt|coat|sleeve|apron|purse").is_match(&format!("{from} {to}"));
            let same = things::same(story, head, (earlier.sentence, name), (later.sentence, &later.name));
            let weight = [(is_untouched, 0.6), (is_left, 0.5), (!is_on_person, 0.6)]
                .iter()
                .fold(0.9 * same, |weight, (holds, factor)| if *holds { weight } else { weight * factor });
            (
                format!("Left in one place ({from}), fetched from another ({to}): {}.", things::called(name)),
                "nothing between them moves it",
                weight,
            )
        }
        ("at_the_same_time", _) => {
            // "Meanwhile" looks back only to what was just told.
            let weight = if between.len() <= REACH { 0.95 } else { 0.4 };
            let arrives =
                phrases!("entered|came in\\w*|arrived|appeared|reached").is_match(second) && !is_far(story, later);
            (
                format!("{name} is in two places at the same time: {from}, and {to}."),
                "the story says that the times are the same",
                if arrives { 0.4 } else { weight },
            )
        }
        ("said_to_stay", _) => {
            let moves_on = |text: &str| {
                let found = phrases!(
                    "then|after|afterwards?|later|at last|finally|dawn|daybreak|when|went|left|walked|came|drove"
                )
                .find(text);
                found.is_some_and(|found| !words::is_negated(words::clause_before(text, found.start())))
            };
            let is_after = !phrases!("same").is_match(second)
                && between.clone().take(REACH * 3).any(|sentence| moves_on(story.text(sentence)));
            let is_whole = !phrases!("until|till|hours").is_match(first) || is_far(story, later);
            let weight = if between.len() <= REACH
                && ((is_whole && !is_after) || is_within_hours(story, earlier.sentence, later.sentence))
            {
                0.85
            } else {
                0.35
            };
            (
                format!("{name} is said to stay in one place ({from}), yet is in another ({to})."),
                "the stay is not over",
                weight,
            )
        }
        ("no_time_to_travel", _) => (
            format!("{name} is in {from}, and straight afterwards in {to}."),
            "there is no time to travel",
            if in_minutes { 0.85 } else { 0.2 },
        ),
        ("arrives_too_soon", _) => {
            let is_a_journey = phrases!("train|ship|boat|flight|plane|sail\\w*|flew|voyage").is_match(first);
            (
                format!("{name} sets off for {from}, and is there within minutes."),
                "there is no time to travel",
                if in_minutes && is_a_journey { 0.7 } else { 0.0 },
            )
        }
        _ => {
            // If the story goes along with the traveller, of course they are in it.
            let stays_behind = between
                .clone()
                .take(2)
                .all(|sentence| story.cast.mentions_of(earlier.who().unwrap_or_default(), sentence).next().is_none());
            let on_the_way =
                between.clone().take(REACH * 4).any(|sentence| words::share_a_word(from, story.text(sentence)));
            let is_long = says_it_lasts(first) || (is_far(story, earlier) && in_minutes);
            let is_at_home = says_it_lasts(first) && phrases!("home|our").is_match(second);
            let is_elsewhere = says_same_time(second) && is_far(story, earlier) && is_far(story, later);
            let weight = if (is_elsewhere || (is_long && (stays_behind || in_minutes || is_at_home)))
                && !on_the_way
                && between.len() <= REACH * 4
            {
                0.8
            } else {
                0.2
            };
            (format!("{name} has left ({from}), yet is in the scene."), "nothing between them brings them back", weight)
        }
    };
    let mut candidate = Candidate::new(name, &[earlier, later], message, reason);
    candidate.confidence *= weight;
    if !["still_away", "arrives_too_soon"].contains(&rule) {
        candidate.doubt(
            words::share_a_word(from, to) || words::head(from).is_some_and(|head| words::find(second, &head).is_some()),
            0.3,
        );
        if candidate.confidence > 0.3 && case.has_hope(&candidate) {
            let verdict = case.checker.judge.verdict(
                &format!("{} is in the {from}.", words::capitalised(name)),
                &format!("{} is in the {to}.", words::capitalised(name)),
            )?;
            // A kitchen may be in a house, and any room in the town that was named.
            let may_be_inside = is_far(story, earlier) && !is_far(story, later);
            let apart = if is_far(story, later) { 1.0 } else { 0.6 + 0.4 * verdict.contradiction };
            candidate.confidence *= apart * (1.0 - 0.6 * verdict.entailment) * if may_be_inside { 0.7 } else { 1.0 };
        }
    }
    Ok(Some(candidate).filter(|candidate| candidate.confidence > 0.1))
}

/// Near a word that ties two times together, reads again for where people are.
fn look_again(story: &Story, events: &mut Vec<Fact>) {
    // "Meanwhile, back at the camp, Ivo ..." puts what Ivo did just before somewhere else.
    let elsewhere = |fact: &Fact| {
        let (who, head, text) = (fact.who()?, words::head(&fact.value)?, story.text(fact.sentence));
        let leads = fact.call == "at"
            && says_same_time(text)
            && words::find(text, &head)? < story.cast.mentions_of(who, fact.sentence).next()?.start;
        let before = fact
            .sentence
            .checked_sub(1)
            .filter(|&before| leads && story.cast.subject(before).is_some_and(|subject| subject.who == Some(who)))?;
        let is_unplaced = words::find(story.text(before), &head).is_none()
            && !story.facts_of(before).iter().any(|fact| fact.call == "at" && counts(story, fact));
        is_unplaced.then(|| Fact {
            value: "the scene".into(),
            ..super::noticed(fact, before, "at", format!("{} is in the scene.", fact.name), 0.5)
        })
    };
    events.extend(events.iter().filter_map(elsewhere).collect::<Vec<_>>());

    let mut near = BTreeSet::new();
    for sentence in 0..story.len() {
        let text = story.text(sentence);
        if says_same_time(text)
            || story.timeline.jumps[sentence] == Some(Jump::Minutes)
            || !clock(story, sentence).is_empty()
        {
            near.extend(sentence.saturating_sub(4)..=sentence);
        }
        if says_it_lasts(text) {
            near.extend(sentence..story.len().min(sentence + 4));
        }
    }
    for sentence in near.into_iter().filter(|&sentence| story.timeline.standing(sentence).is_none()) {
        let Some((who, place)) = whereabouts(story, sentence) else { continue };
        let is_known = story.facts_of(sentence).iter().any(|fact| {
            fact.who() == Some(who) && ["at", "leave"].contains(&fact.call.as_str()) && counts(story, fact)
        });
        if let Some(like) = story.facts.first().filter(|_| !is_known) {
            let name = story.cast.name(who).to_owned();
            let fact = super::noticed(like, sentence, "at", format!("{name} is at: {place}."), 0.45);
            events.extend(
                Some(Fact { subject: Subject::Character(who), name, value: place, ..fact })
                    .filter(|fact| counts(story, fact)),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::testing::{passes, trips};

    #[test]
    fn no_one_is_in_two_places_at_the_same_time() {
        trips(
            &CHECK,
            r#"Pavel sat in the cells. | world.at("Pavel", "cells")
               At the same moment Pavel was dancing in the square. | world.at("Pavel", "square")"#,
        );
        passes(
            r#"Pavel sat in the cells. | world.at("Pavel", "cells")
               Pavel danced in the square. | world.at("Pavel", "square")"#,
        );
    }

    #[test]
    fn a_thing_stays_where_it_was_put() {
        trips(
            &CHECK,
            r#"Ada locked the deed in the safe. | world.at("deed", "safe")
               Ada took the deed from under the mattress. | world.at("deed", "mattress")"#,
        );
        passes(
            r#"Ada locked the deed in the safe. | world.at("deed", "safe")
               Ada took the deed from the safe. | world.at("deed", "safe")"#,
        );
    }
}
