use super::{Candidate, Case, Check};
use crate::Result;
use crate::english::{calendar, numbers, phrases};
use crate::logic::Program;
use crate::world::{Fact, Standing};

pub(super) const CHECK: Check = Check {
    name: "age-disagrees",
    kind: "age",
    summary: "The ages seem to disagree",
    explanation: "An age does not fit an earlier age, a year of birth, or the years that have passed.\n\n\
        \"Odile was sixteen.\" ... \"Ten years went by.\" ... \"a woman of thirty-four\"\n\n\
        A year or two either way is allowed. Ignore it when someone lies about their age, or when years pass that the \
        story does not count.",
    find,
};

/// A year that is named holds for about this many sentences on either side.
const REACH_OF_A_YEAR: usize = 120;

fn find(case: &Case) -> Result<Vec<Candidate>> {
    let story = case.story;
    let counts = |fact: &&Fact| match fact.call.as_str() {
        "born" => fact.standing != Standing::Unreal && calendar::year(&fact.value).is_some(),
        "time" => fact.is_present() && calendar::year(&fact.value).is_some(),
        _ => fact.is_present(),
    };
    let events: Vec<&Fact> = story.calls(&["age", "born", "time"]).filter(counts).collect();
    let years: Vec<usize> = (0..events.len()).filter(|&time| events[time].call == "time").collect();
    let moment = |fact: &Fact| story.timeline.moments[fact.sentence];

    let mut program = Program::default();
    for (time, fact) in events.iter().enumerate() {
        let (Some(who), at) = (fact.who(), time as i32) else { continue };
        program.event(who, time, fact.confidence);
        program.fact("elapsed", &[moment(fact).days / 365, at]);
        program.fact("era", &[moment(fact).long_gaps, at]);
        match fact.value.parse() {
            Ok(age) if fact.call == "age" => program.fact("aged", &[age, at]),
            _ => program.fact("born", &[calendar::year(&fact.value).unwrap_or_default(), at]),
        }
        let next = years.partition_point(|&other| other < time);
        let distance = |other: &&usize| events[**other].sentence.abs_diff(fact.sentence);
        let nearest = years[next.saturating_sub(1)..]
            .iter()
            .take(2)
            .min_by_key(distance)
            .filter(|other| distance(other) <= REACH_OF_A_YEAR);
        if let Some(&source) = nearest.filter(|&&other| moment(events[other]).long_gaps == moment(fact).long_gaps) {
            let since = (moment(fact).days - moment(events[source]).days) / 365;
            program
                .fact("year", &[calendar::year(&events[source].value).unwrap_or_default() + since, source as i32, at]);
        }
    }

    let mut candidates = Vec::new();
    for conflict in program.conflicts("age", &case.checker.definitions)? {
        let facts: Vec<&Fact> = conflict.events.iter().map(|&time| events[time]).collect();
        let (first, second, name) = (facts[0], facts[1], &facts[0].name);
        let passed = (moment(second).days - moment(first).days) / 365;
        let (message, rule) = match conflict.rule.as_str() {
            "born_twice" => (
                format!("{name} is born in {}, and later in {}.", first.value, second.value),
                "a year of birth does not change",
            ),
            "wrong_age_for_birth" => (
                format!("{name} was born in {}, so cannot be {} in {}.", first.value, second.value, facts[2].value),
                "an age is the years since birth",
            ),
            _ if passed > 0 => (
                format!("{name} is {}, and {passed} years later is {}.", first.value, second.value),
                "age keeps pace with the years",
            ),
            _ => (format!("{name} is {}, and later {}.", first.value, second.value), "age keeps pace with the years"),
        };
        let mut candidate = Candidate::new(name, &facts, message, rule);
        for age in facts.iter().filter(|fact| fact.call == "age") {
            // "When she was nine", "he looked forty".
            let is_not_now = phrases!(
                r"when (he|she|I|you|\w+) (was|were)|since|until|by the time|look(ed|s)|seem(ed|s)|might|would|ago|at the age of"
            );
            candidate.doubt(is_not_now.is_match(story.clause(age)), 0.55);
            // "In her third year" may be at a school, in a post or in exile.
            let stated = numbers::all(story.text(age.sentence));
            let is_ordinal = stated.iter().any(|number| number.is_ordinal && number.value.to_string() == age.value);
            candidate.excuse(is_ordinal && !phrases!("age|birthday").is_match(story.text(age.sentence)), 0.3);
        }
        // "At nine he took up the cello" places an event in a life, and moves the story there.
        let is_milestone = |fact: &Fact| {
            numbers::all(story.text(fact.sentence)).iter().any(|number| {
                let before = story.text(fact.sentence)[..number.range.start].to_lowercase();
                number.value.to_string() == fact.value
                    && ["at ", "by ", "turned "].iter().any(|word| before.ends_with(word))
            })
        };
        candidate.doubt(
            conflict.rule == "ages_too_fast" && passed == 0 && is_milestone(second),
            if is_milestone(first) { 0.3 } else { 0.7 },
        );
        // Unless the story counts them, years may pass between chapters.
        let gaps = moment(second).gaps - moment(first).gaps;
        candidate.doubt(conflict.rule == "ages_too_fast" && passed == 0, 0.93_f32.powi(gaps));
        candidates.push(candidate);
    }
    Ok(candidates)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::testing::{passes, trips};

    #[test]
    fn age_keeps_pace_with_the_years() {
        trips(
            &CHECK,
            r#"Odile was sixteen. | world.age("Odile", 16)
               Ten years went by.
               Odile was thirty-four. | world.age("Odile", 34)"#,
        );
        passes(
            r#"Odile was sixteen. | world.age("Odile", 16)
               Ten years went by.
               Odile was twenty-six. | world.age("Odile", 26)"#,
        );
        passes(
            r#"Odile was sixteen. | world.age("Odile", 16)
               Over the years she forgot him.
               Odile was forty. | world.age("Odile", 40)"#,
        );
        passes(
            r#"Odile was sixteen. | world.age("Odile", 16)
               At nine she had broken her arm. | past.age("Odile", 9)"#,
        );
        passes(
            r#"Odile was twenty-one. | world.age("Odile", 21)
               She was in her third year. | world.age("Odile", 3)"#,
        );
    }

    #[test]
    fn age_follows_from_the_year_of_birth() {
        trips(
            &CHECK,
            r#"Ruth was born in 1950. | world.born("Ruth", "1950")
               It was 1990. | world.time("1990")
               Ruth was fifty-two. | world.age("Ruth", 52)"#,
        );
        passes(
            r#"Ruth was born in 1950. | world.born("Ruth", "1950")
               It was 1990. | world.time("1990")
               Ruth was thirty-nine. | world.age("Ruth", 39)"#,
        );
    }
}
