use super::things::{self, Article};
use super::{Candidate, Case, Check, noticed};
use crate::Result;
use crate::english::{phrases, words};
use crate::logic::Program;
use crate::story::Story;
use crate::world::{Fact, Standing, Subject};
use std::collections::BTreeMap;

pub(super) const CHECK: Check = Check {
    name: "uses-what-is-gone",
    kind: "possession",
    summary: "A thing seems to be where it cannot be",
    explanation: "Someone uses a thing that they lost, sold, destroyed or gave away.\n\n\
        \"Her lantern sank in the millpond.\" ... \"She lit her lantern.\"\n\n\
        Finding it, buying it back or getting another excuses it. Ignore it when the thing came back off the page, or \
        there are two.",
    find,
};

/// How many later mentions of a thing are looked at again.
const MOST_MENTIONS: usize = 30;

fn find(case: &Case) -> Result<Vec<Candidate>> {
    let story = case.story;
    let mut by_thing: BTreeMap<String, Vec<Fact>> = BTreeMap::new();
    // A loss lasts, whenever it came about.
    for fact in story
        .calls(&["has", "get", "lose", "give"])
        .filter(|fact| fact.is_present() || (fact.standing == Standing::Past && fact.call == "get"))
    {
        if let Some(head) = words::head(&fact.value) {
            by_thing.entry(head).or_default().push(fact.clone());
        }
    }
    let mut program = Program::default();
    let mut events: Vec<(&str, &Fact)> = Vec::new();
    for (head, facts) in &mut by_thing {
        // Of a sentence's readings, one that brings the thing to its loser must be the surer to count.
        let is_undone = phrases!(
            "(sent|brought|gave|gives|got|handed|hands) (it|them) (straight |right )?back|pick(ed|s) (it|them) up|caught it"
        );
        let partings: Vec<Fact> = facts.iter().filter(|fact| fact.call == "lose").cloned().collect();
        let undoes = |fact: &Fact, loss: &Fact| {
            fact.sentence == loss.sentence
                && fact.confidence < loss.confidence
                && (fact.call == "get" || fact.other == loss.who())
        };
        facts.retain(|fact| !partings.iter().any(|loss| loss.who().is_some() && undoes(fact, loss)));
        facts.retain(|fact| {
            !["lose", "give"].contains(&fact.call.as_str()) || !is_undone.is_match(story.text(fact.sentence))
        });
        look_again(story, head, facts);
        facts.sort_by_key(|fact| fact.sentence);
        let thing = program.id(head);
        for fact in facts.iter() {
            let time = events.len();
            events.push((head, fact));
            program.event(thing, time, fact.confidence);
            let is_destroyed =
                phrases!("burn\\w*|flames|chopp\\w+|firewood|crush\\w*|wreck\\w*|snapped|smash\\w*|shatter\\w*|tore|torn|ashes|sank|sink\\w*|melt\\w*|destroy\\w*|pieces")
                    .is_match(story.text(fact.sentence));
            match (fact.call.as_str(), fact.who()) {
                ("back", _) => program.fact("recovered", &[time]),
                ("lose", _) if is_destroyed => program.fact("destroyed", &[time]),
                ("lose", Some(who)) => program.fact("loses", &[who, time]),
                ("give", Some(who)) => program.fact("gives", &[who, time]),
                ("get", Some(who)) if is_acquired(story, fact) => program.fact("gets", &[who, time]),
                _ => {}
            }
            if let Some(to) = fact.other {
                program.fact("gets", &[to, time]);
            }
            if let Some(who) = fact.who().filter(|_| {
                fact.standing == Standing::Narrated
                    && (fact.call == "has" || (fact.call == "get" && !is_acquired(story, fact)))
            }) {
                program.fact("uses", &[who, time]);
            }
        }
    }

    let mut candidates = Vec::new();
    for conflict in program.conflicts("possession", &case.checker.definitions)? {
        let ((head, parting), (_, used)) = (events[conflict.events[0]], events[conflict.events[1]]);
        let thing = things::called(&parting.value);
        let how = if parting.call == "give" { "given away" } else { "gone" };
        let message = format!("{} has {thing}, by then {how}.", used.name);
        let mut candidate =
            Candidate::new(&used.name, &[parting, used], message, "nothing between them brings it back");
        candidate.confidence *=
            things::same(story, head, (parting.sentence, &parting.value), (used.sentence, &used.value));
        // What is handed to a companion is often handed back unremarked.
        candidate.doubt(parting.call == "give", 0.85);
        candidate.doubt(
            phrases!("lend|lent|showed|shows|offer\\w*|nearly|almost").is_match(story.text(parting.sentence)),
            0.4,
        );
        // The rest of the same action: "She dropped the ring. She watched the ring sink."
        candidate.doubt(
            used.sentence == parting.sentence + 1
                && story.sentence(used.sentence).paragraph == story.sentence(parting.sentence).paragraph
                && story.timeline.jumps[used.sentence].is_none()
                && !phrases!("then|later|afterwards?|next").is_match(story.text(used.sentence)),
            0.7,
        );
        if candidate.confidence > 0.15 && parting.sentence != used.sentence && case.has_hope(&candidate) {
            candidate.confidence *= really_parts(case, parting)? * really_uses(case, head, used)?;
            candidates.push(candidate);
        }
    }
    Ok(candidates)
}

/// The reader also writes `get` for taking a thing out of a pocket.
fn is_acquired(story: &Story, fact: &Fact) -> bool {
    let head = words::head(&fact.value).unwrap_or_default();
    let is_own = things::introduced(story, &head, fact.sentence)
        .is_some_and(|(article, _)| article == Article::Owned(fact.who()));
    let text = story.text(fact.sentence);
    let is_only_handled =
        phrases!("(from|out of) (his|her|my) \\w+|unfold\\w*|open\\w*|read|dr[ae]ws?|rais\\w+|wore|turn\\w*")
            .is_match(text);
    phrases!("found|finds|back|bought|buys|recover\\w*|stole|won|borrow\\w*").is_match(text)
        || !(is_own || is_only_handled)
}

/// Once a thing is gone, reads its later mentions for a use or a return that the reader passed over.
fn look_again(story: &Story, head: &str, facts: &mut Vec<Fact>) {
    let Some(parting) = facts.iter().find(|fact| fact.call == "lose" || fact.call == "give").cloned() else { return };
    let mentions = story.uses(head, parting.sentence + 1..story.len()).iter().take(MOST_MENTIONS);
    let returns = phrases!(
        "(got|get|gets|bought|buys|brought|brings|gave|gives|given|handed|hands|took|takes|won|wins|passed|pushed|slid|sent|put|had|has) [^,.]{0,30}back|",
        "found|finds|recover\\w*|return(ed|s)|redeem\\w*|retriev\\w*|fish(ed|es)|mend\\w*|repair\\w*|replac\\w*|reforg\\w*|pick(ed|s) ((it|them) up|up the)|turned up|bought|borrow\\w*"
    );
    for mention in mentions.copied().chain([parting.sentence]) {
        // "It" may mean the thing for a few sentences.
        for sentence in (mention..story.len().min(mention + 5)).filter(|&sentence| sentence > parting.sentence) {
            let text = story.text(sentence);
            let comes_back = returns.find(text).is_some_and(|found| {
                let before = words::clause_before(text, found.start());
                let object = &text[found.start()..];
                let is_about_it = words::find(object, head).is_some()
                    || words::find(before, head).is_some()
                    || phrases!("it|them|another|one").is_match(object)
                    || phrases!("it").is_match(before);
                is_about_it && !words::is_negated(before) && !words::is_supposed(before)
            });
            if comes_back && !facts.iter().any(|fact| fact.call == "back" && fact.sentence == sentence) {
                facts.insert(
                    0,
                    Fact { subject: Subject::Story, ..noticed(&parting, sentence, "back", String::new(), 0.5) },
                );
            }
        }
        let user = match things::introduced(story, head, mention) {
            Some((Article::Owned(Some(owner)), _))
                if story.cast.subject(mention).is_none_or(|subject| subject.who == Some(owner)) =>
            {
                Some(owner)
            }
            _ => story.cast.subject(mention).and_then(|subject| subject.who),
        };
        let is_narrated = words::find(story.text(mention), head)
            .is_some_and(|at| !story.sentence(mention).is_speech_at(at))
            && story.timeline.standing(mention).is_none();
        let is_known = facts.iter().any(|fact| {
            fact.sentence == mention && fact.confidence > 0.2 && (fact.call != "has" || fact.who() == user)
        });
        if let Some(who) = user.filter(|_| is_narrated && !is_known) {
            let name = story.cast.name(who);
            let fact =
                noticed(&parting, mention, "has", format!("{name} has {}.", things::called(&parting.value)), 0.2);
            facts.push(Fact { subject: Subject::Character(who), name: name.to_owned(), ..fact });
        }
    }
}

fn really_parts(case: &Case, parting: &Fact) -> Result<f32> {
    let text = parting
        .who()
        .map_or_else(|| case.story.text(parting.sentence).to_owned(), |who| case.story.naming(who, parting.sentence));
    let kept = case.checker.judge.verdict(
        &text,
        &format!("{} still has {}.", words::capitalised(&parting.name), things::called(&parting.value)),
    )?;
    Ok(1.0 - 0.25 * kept.entailment)
}

/// To miss a thing, or to reach for it in vain, is not to use it.
fn really_uses(case: &Case, head: &str, used: &Fact) -> Result<f32> {
    let text = case.story.text(used.sentence);
    let before = words::find(text, head).map_or(text, |at| words::clause_before(text, at));
    let is_absent = phrases!(
        "miss\\w*|thought|think\\w*|remember\\w*|regret\\w*|lost|sold|without|where|instead|(reach|felt|feel|look|search|grop)\\w* for|about|mourn\\w*|long\\w* for"
    );
    if is_absent.is_match(before)
        || words::is_negated(before)
        || words::is_supposed(before)
        || phrases!("had been|used to|was gone|no longer").is_match(text)
    {
        return Ok(0.25);
    }
    let named = used.who().map_or_else(|| text.to_owned(), |who| case.story.naming(who, used.sentence));
    Ok(used.confidence.max(0.4 + 0.6 * case.checker.judge.verdict(&named, &used.says)?.entailment))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::testing::{passes, trips};

    #[test]
    fn what_is_gone_is_not_used() {
        trips(
            &CHECK,
            r#"Ada lost her lantern in the millpond. | world.lose("Ada", "lantern")
               Night fell.
               Ada lit her lantern. | world.has("Ada", "lantern")"#,
        );
        trips(
            &CHECK,
            r#"Ada lost her lantern in the millpond. | world.lose("Ada", "lantern")
               Night fell.
               Ada lit her lantern."#,
        );
    }

    #[test]
    fn it_may_come_back_be_replaced_be_missed_or_be_handed_on() {
        passes(
            r#"Ada lost her lantern in the millpond. | world.lose("Ada", "lantern")
               A boy fished it out.
               Ada lit her lantern. | world.has("Ada", "lantern")"#,
        );
        passes(
            r#"Ada lost her lantern in the millpond. | world.lose("Ada", "lantern")
               Night fell.
               Ada lit a new lantern. | world.has("Ada", "lantern")"#,
        );
        passes(
            r#"Ada lost her lantern in the millpond. | world.lose("Ada", "lantern")
               Night fell.
               Ada missed her lantern. | world.has("Ada", "lantern")"#,
        );
        passes(
            r#"Ada gave Tom the key. | world.give("Ada", "key", "Tom")
               Night fell.
               Tom turned the key. | world.has("Tom", "key")"#,
        );
    }
}
