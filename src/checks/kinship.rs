use super::{Candidate, Case, Check};
use crate::Result;
use crate::english::kin::Relation;
use crate::english::{names, phrases};
use crate::logic::Program;
use crate::story::Story;
use crate::world::{Fact, Standing};

pub(super) const CHECK: Check = Check {
    name: "kinship-changes",
    kind: "kinship",
    summary: "The family ties seem to disagree",
    explanation: "Two people are related in two ways, outright or through a third; or an only child has a brother.\n\n\
        \"Her brother Ned came in.\" ... \"Ned is my cousin,\" she said.\n\n\
        Ignore it when the word is a courtesy, a lie, or a secret that the story reveals.",
    find,
};

/// The family as the solver takes it, and the fact behind each event.
pub(crate) fn family(story: &Story, end: usize) -> (Program, Vec<&Fact>) {
    let events: Vec<&Fact> =
        story.calls(&["kin", "fact"]).filter(|fact| fact.standing != Standing::Unreal && fact.sentence < end).collect();
    let mut program = Program::default();
    let mut surest = std::collections::BTreeMap::new();
    for (time, fact) in events.iter().enumerate() {
        let Some(who) = fact.who() else { continue };
        if let Some((relation, of)) = Relation::named(&fact.value).zip(fact.other).filter(|(_, of)| *of != who) {
            let best = surest.entry((relation.tie, who, of)).or_insert(time);
            if names::may_agree(relation.sex, story.cast.characters[who].sex)
                && fact.confidence > events[*best].confidence
            {
                *best = time;
            }
        } else if phrases!("only child|no (brothers?|sisters?|siblings?)( n?or \\w+)").is_match(&fact.value)
            && !story.text(fact.sentence).contains("'s only child")
        {
            program.fact("no_sibling", &[who, time]);
        } else if phrases!("(no|never had( any)?) children|childless").is_match(&fact.value) {
            program.fact("no_child", &[who, time]);
        } else if phrases!("never( been)? married").is_match(&fact.value) {
            program.fact("no_spouse", &[who, time]);
        }
    }
    // A tie that is stated many times needs only its surest statement.
    for ((tie, who, of), time) in surest {
        program.fact(tie, &[who, of, time]);
    }
    (program, events)
}

fn find(case: &Case) -> Result<Vec<Candidate>> {
    let story = case.story;
    let (program, events) = family(story, story.len());
    let mut candidates = Vec::new();
    for conflict in program.conflicts("family", &case.checker.definitions)? {
        let mut times = conflict.events;
        times.sort_unstable();
        times.dedup();
        let facts: Vec<&Fact> = times.iter().map(|&time| events[time]).collect();
        let (last, earlier) = (facts[facts.len() - 1], &facts[..facts.len() - 1]);
        let said = |fact: &&Fact| fact.says.trim_end_matches('.').to_owned();
        let message =
            format!("{}; but later, {}", earlier.iter().map(said).collect::<Vec<_>>().join(", and "), last.says);
        let mut candidate = Candidate::new(&last.name, &facts, message, "two people are related in one way");
        for fact in facts.iter().filter(|fact| fact.call == "kin") {
            let sex = fact.who().and_then(|who| story.cast.characters[who].sex);
            candidate
                .doubt(!names::may_agree(Relation::named(&fact.value).and_then(|relation| relation.sex), sex), 0.3);
            // A likeness is no tie.
            candidate.doubt(
                phrases!(
                    r"((like|as) an?|like (his|her|my|your|their)) (\w+ )?(son|daughter|brother|sister|father|mother)"
                )
                .is_match(story.text(fact.sentence)),
                0.3,
            );
        }
        // The reader's usual slip is to turn a tie round, which is no slip of the writer's.
        let is_turned = matches!(facts[..], [one, other] if one.who() == other.other && Relation::named(&one.value).map(|r| r.tie) == Relation::named(&other.value).map(|r| r.tie));
        candidate.doubt(is_turned, 0.3);
        // Those who have no child or spouse may come to have one.
        let [then, now] = [facts[0], last].map(|fact| story.timeline.moments[fact.sentence]);
        let has_wed = ["wed", "marri", "birth", "babi", "adopt"]
            .iter()
            .any(|stem| !story.uses(stem, facts[0].sentence + 1..last.sentence + 1).is_empty());
        candidate.doubt(
            facts[0].call == "fact" && (has_wed || now.days - then.days > 200 || now.long_gaps > then.long_gaps),
            0.2,
        );
        candidate.doubt(facts.len() > 2, 0.8);
        candidate.doubt(last.sentence - facts[0].sentence > 300, 0.7);
        candidates.push(candidate);
    }
    Ok(candidates)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::testing::{passes, trips};

    #[test]
    fn two_people_are_related_in_one_way() {
        trips(
            &CHECK,
            r#"Ned was Clara's brother. | world.kin("Ned", "brother", "Clara")
               Ned was Clara's cousin. | world.kin("Ned", "cousin", "Clara")"#,
        );
        passes(
            r#"Ned was Clara's brother. | world.kin("Ned", "brother", "Clara")
               Clara was Ned's sister. | world.kin("Clara", "sister", "Ned")"#,
        );
    }

    #[test]
    fn ties_are_followed_through_a_third_person() {
        trips(
            &CHECK,
            r#"Ned was Clara's brother. | world.kin("Ned", "brother", "Clara")
               Clara was Tom's mother. | world.kin("Clara", "mother", "Tom")
               Ned was Tom's grandfather. | world.kin("Ned", "grandfather", "Tom")"#,
        );
        passes(
            r#"Ned was Clara's brother. | world.kin("Ned", "brother", "Clara")
               Clara was Tom's mother. | world.kin("Clara", "mother", "Tom")
               Ned was Tom's uncle. | world.kin("Ned", "uncle", "Tom")"#,
        );
    }
}
