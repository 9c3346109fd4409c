//! Shared by the checks on looks, jobs and other facts: one attribute, two values, no cause.

use super::{Candidate, Case, things};
use crate::Result;
use crate::english::{colours, numbers, phrases, words};
use crate::logic::Program;
use crate::schema::Changes;
use crate::story::Story;
use crate::world::{Fact, Standing, Subject};
use std::collections::{HashMap, HashSet};

/// Past this many different values of one attribute, more are descriptions and not facts.
const MOST_VALUES: usize = 24;
/// In sentences.
const LONG_STRETCH: usize = 200;

/// `facts` are in text order. `weigh` says how far a difference in their attribute is a slip at all.
pub(super) fn conflicts(case: &Case, facts: &[&Fact], weigh: impl Fn(&Fact, &Fact) -> f32) -> Result<Vec<Candidate>> {
    let counts = |fact: &&Fact| match fact.attribute.changes {
        Changes::Never => fact.standing != Standing::Unreal,
        Changes::WithCause => fact.is_present(),
        Changes::Forwards | Changes::Freely => false,
    };
    // The reader often hedges between a look and a change of it.
    let is_hedge = |change: &Fact| {
        let is_rival = |fact: &Fact| {
            fact.call != "change"
                && fact.attribute.name == change.attribute.name
                && fact.confidence * 2.5 > change.confidence
        };
        case.story.facts_of(change.sentence).iter().any(is_rival)
    };
    let changes = case.story.calls(&["change"]).filter(|fact| fact.standing != Standing::Unreal && !is_hedge(fact));
    let mut events: Vec<&Fact> = changes.chain(facts.iter().copied().filter(counts)).collect();
    events.sort_by_key(|fact| fact.sentence);

    let mut program = Program::default();
    let mut values: HashMap<usize, HashSet<usize>> = HashMap::new();
    let fixed: HashSet<&str> = facts
        .iter()
        .filter(|fact| fact.attribute.changes == Changes::Never)
        .map(|fact| fact.attribute.name.as_str())
        .collect();
    for (time, fact) in events.iter().enumerate() {
        let subject = program.id(&format!("{:?} {}", fact.subject, words::stems(&fact.attribute.name).join(" ")));
        let value = program.id(&fact.value.to_lowercase());
        let known = values.entry(subject).or_default();
        if fact.call == "change" && !fixed.contains(fact.attribute.name.as_str()) {
            program.fact("changes", &[time]);
        } else if fact.call != "change" && (known.len() < MOST_VALUES || known.contains(&value)) {
            known.insert(value);
            program.fact("states", &[value, time]);
        }
        program.event(subject, time, fact.confidence);
    }

    let mut candidates = Vec::new();
    for conflict in program.conflicts("attributes", &case.checker.definitions)? {
        let (earlier, later) = (events[conflict.events[0]], events[conflict.events[1]]);
        let attribute = &earlier.attribute;
        let rule = if attribute.changes == Changes::Never {
            "that does not change"
        } else {
            "that changes only with a cause, and none is given"
        };
        let message =
            format!("{}'s {}: first \"{}\", later \"{}\".", owner(earlier), attribute.name, earlier.value, later.value);
        let mut candidate = Candidate::new(&earlier.name, &[earlier, later], message, rule);
        candidate.confidence *= weigh(earlier, later) * second_look(case.story, earlier, later);
        if candidate.confidence > 0.1 && earlier.sentence != later.sentence && case.has_hope(&candidate) {
            let sureness = exclude(case, earlier, later)?;
            candidate.confidence *= sureness;
            candidate.proof.push(format!("\"{}\" contradicts \"{}\" ({sureness:.2})", earlier.value, later.value));
            candidates.extend((sureness > 0.0).then_some(candidate));
        }
    }
    Ok(candidates)
}

fn owner(fact: &Fact) -> String {
    match fact.subject {
        Subject::Thing(_) => things::called(&fact.name),
        _ => fact.name.clone(),
    }
}

/// Over a long stretch some word for a cause is sure to occur, so there it counts only near whom the fact is about.
pub(super) fn names_a_cause(story: &Story, fact: &Fact, between: std::ops::Range<usize>) -> bool {
    let is_theirs = |&at: &usize| {
        let mut near = story.cast.mentions[at.saturating_sub(1)..=at].iter().flatten();
        between.len() <= LONG_STRETCH || fact.who().is_none() || near.any(|mention| mention.who == fact.who())
    };
    fact.attribute.causes.iter().any(|cause| story.uses(cause, between.clone()).iter().any(is_theirs))
}

fn second_look(story: &Story, earlier: &Fact, later: &Fact) -> f32 {
    let mut sureness = match &earlier.subject {
        Subject::Thing(head) => {
            // That they look different is the very question, and no sign that there are two.
            let [first, second] = [earlier, later].map(|fact| fact.name.replace(&fact.value, ""));
            things::same(story, head, (earlier.sentence, &first), (later.sentence, &second))
        }
        _ => 1.0,
    };
    if earlier.attribute.changes == Changes::WithCause {
        // The cause may be told just after its effect.
        let between = earlier.sentence..later.sentence + 3;
        let has_cause = names_a_cause(story, earlier, between);
        let (then, now) = (story.timeline.moments[earlier.sentence], story.timeline.moments[later.sentence]);
        let says_so =
            phrases!("now|no longer|any ?more|once|used to|formerly|turn(ed|ing)|gone|become|became|grown|newly")
                .is_match(story.clause(later));
        for (applies, factor) in
            [(has_cause, 0.15), (now.days - then.days > 300 || now.long_gaps > then.long_gaps, 0.4), (says_so, 0.65)]
        {
            sureness *= if applies { factor } else { 1.0 };
        }
    }
    sureness
}

/// How surely two values cannot both hold. Sides, colours and counts are closed classes, on which
/// the entailment model takes any two different words for a contradiction, "silver" and "grey" too.
fn exclude(case: &Case, earlier: &Fact, later: &Fact) -> Result<f32> {
    let side =
        |fact: &Fact| phrases!("left|right").find_iter(&fact.value).last().map(|found| found.as_str().to_lowercase());
    let count = |fact: &Fact| numbers::all(&fact.value).first().map(|number| number.value);
    let (first, second) = (colours::families(&earlier.value), colours::families(&later.value));
    if let Some((one, other)) = side(earlier).zip(side(later)) {
        let part = |fact: &Fact| {
            words::stems(&fact.value).into_iter().rev().take_while(|stem| stem != "left" && stem != "right").last()
        };
        return Ok(if one == other {
            0.0
        } else if part(earlier) == part(later) {
            0.97
        } else {
            0.5
        });
    }
    if !first.is_empty() && !second.is_empty() {
        return Ok(if first.iter().any(|one| second.iter().any(|other| colours::are_near(one, other))) {
            0.0
        } else {
            0.98
        });
    }
    if count(earlier).is_some() && count(earlier) == count(later) {
        return Ok(0.0);
    }
    let is_denial = |fact: &Fact| {
        words::is_negated(&fact.value)
            || phrases!("bald|clean-shaven|unmarried|single|only child").is_match(&fact.value)
    };
    let (denies, agrees) = (is_denial(earlier) != is_denial(later), words::share_a_word(&earlier.value, &later.value));
    let is_count = count(earlier).zip(count(later)).is_some();
    if agrees && !denies && !is_count {
        return Ok(0.0);
    }
    // A colour and a texture are two sides of one thing.
    let kinds_differ = first.is_empty() != second.is_empty() && !denies && earlier.attribute.name != "material";
    Ok(case.checker.judge.exclude(&earlier.says, &later.says)? * if kinds_differ { 0.4 } else { 0.95 })
}
