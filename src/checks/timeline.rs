use super::{Candidate, Case, Check};
use crate::Result;
use crate::english::calendar::Jump;
use crate::english::{phrases, word_set, words};
use crate::logic::Program;
use crate::story::Story;
use crate::world::{Fact, Standing};

pub(super) const CHECK: Check = Check {
    name: "dates-disagree",
    kind: "timeline",
    summary: "The times seem to disagree",
    explanation: "A weekday, date or month does not follow from the one before and the time that has passed.\n\n\
        \"It rained all Monday.\" ... \"The next morning, Thursday, was fine.\"\n\n\
        Where a scene break gives no word of time, any amount may have passed and nothing is reported. Ignore it when the \
        story has skipped days without saying so.",
    find,
};

const WEEKDAYS: usize = 0;
const DATES: usize = 1;

fn find(case: &Case) -> Result<Vec<Candidate>> {
    let story = case.story;
    let (spoken, calendar) = (named_days(story), &story.timeline.calendar);
    let mut events: Vec<&Fact> = story.calls(&["time"]).filter(|fact| is_today(story, fact)).chain(&spoken).collect();
    events.sort_by_key(|fact| fact.sentence);
    let mut program = Program::default();
    program.fact("week", &[calendar.weekdays.len()]);
    program.fact("year", &[calendar.days_a_year()]);
    let mut last_sentence = [None; 2];
    for (index, fact) in events.iter().enumerate() {
        let moment = story.timeline.moments[fact.sentence];
        let is_tomorrow = phrases!("to-?morrow (is|was|will be|would be)").is_match(story.text(fact.sentence));
        // One fact may be an event on both lines.
        for line in [WEEKDAYS, DATES] {
            let time = index * 2 + line;
            let at = time as i32;
            match (calendar.weekday(&fact.value), calendar.days_of_year(&fact.value)) {
                _ if last_sentence[line] == Some(fact.sentence) => continue,
                (Some(day), _) if line == WEEKDAYS => program.fact("weekday", &[day, at]),
                (_, Some((first, last))) if line == DATES => program.fact("date", &[first, last, at]),
                _ => continue,
            }
            last_sentence[line] = Some(fact.sentence);
            program.event(line, time, fact.confidence);
            program.fact("elapsed", &[moment.days + i32::from(is_tomorrow), moment.slack, at]);
            program.fact("era", &[moment.gaps + moment.long_gaps, at]);
        }
    }

    let mut candidates = Vec::new();
    for conflict in program.conflicts("calendar", &case.checker.definitions)? {
        let (earlier, later) = (events[conflict.events[0] / 2], events[conflict.events[1] / 2]);
        let days = story.timeline.moments[later.sentence].days - story.timeline.moments[earlier.sentence].days;
        let passed = match days {
            0 => "with no day said to pass".into(),
            1 => "one day later".into(),
            _ => format!("{days} days later"),
        };
        let message = format!("First \"{}\"; then, {passed}, \"{}\".", earlier.value, later.value);
        let mut candidate =
            Candidate::new("the calendar", &[earlier, later], message, "the calendar does not allow it");
        // Time slips by unremarked, so the count is sure only when the later date leans on it.
        let is_counted = (later.sentence.saturating_sub(12)..=later.sentence)
            .any(|sentence| matches!(story.timeline.jumps[sentence], Some(Jump::Days(..))));
        let is_same_day =
            phrases!("(that|same) (day|morning|afternoon|evening|night)").is_match(story.text(later.sentence));
        candidate.doubt(!is_counted && !is_same_day, if days == 0 { 0.35 } else { 0.6 });
        // "In August they moved" is itself a jump.
        let is_own_jump = phrases!("(^|that was |and |then )(in|by|on)").is_match(story.text(later.sentence))
            && story.timeline.jumps[later.sentence].is_none();
        candidate.doubt(is_own_jump && !is_same_day, 0.4);
        candidate.excuse(conflict.events[1] % 2 == DATES && !is_same_day && is_a_new_entry(story, earlier, later), 0.4);
        candidate.doubt(later.sentence - earlier.sentence > 120, 0.55);
        // The second look knows neither an invented calendar nor a date that is only in the bible.
        let is_unseen = |fact: &Fact| {
            !story.text(fact.sentence).contains(&fact.value) && fact.confidence == 1.0
                || calendar.invented_words().iter().any(|word| fact.value.to_lowercase().contains(word))
        };
        candidate.needs_no_look = is_unseen(earlier) || is_unseen(later);
        candidates.push(candidate);
    }
    Ok(candidates)
}

/// As in a journal, a day of the month that heads its clause moves the story on. It cannot take it back a few days.
fn is_a_new_entry(story: &Story, earlier: &Fact, later: &Fact) -> bool {
    let [from, to] = [earlier, later].map(|fact| story.timeline.calendar.days_of_year(&fact.value).unwrap_or_default());
    let text = story.text(later.sentence);
    let before = text.find(&later.value).map_or(text, |at| words::clause_before(text, at));
    let joins = word_set!("and but then on the which was");
    to.0 == to.1
        && !(from.0 - 30..from.0).contains(&to.0)
        && story.timeline.jumps[later.sentence].is_none()
        && words::split(before).iter().all(|word| joins.contains(&word.lower[..]))
}

/// "Tomorrow is Friday", where the reader recorded only "tomorrow".
fn named_days(story: &Story) -> Vec<Fact> {
    let named = |fact: &Fact| {
        let day =
            phrases!("(to-?day|to-?morrow)( is| was|'s| will be) \\w+day").find(story.text(fact.sentence))?.as_str();
        Some(Fact { value: day.to_owned(), ..super::noticed(fact, fact.sentence, "time", format!("{day}."), 0.6) })
    };
    story.calls(&["time"]).filter_map(named).collect()
}

/// "Since Saturday" and "by June" are not the scene's own date.
fn is_today(story: &Story, fact: &Fact) -> bool {
    let text = story.text(fact.sentence);
    let before = text.find(&fact.value).map_or(text, |at| words::clause_before(text, at));
    let says_today = phrases!("(to-?day|to-?morrow|it) is|it's").is_match(before);
    let is_other_day = phrases!("since|until|till|last|every|due|would|will|had|previous|coming").is_match(before);
    (fact.standing == Standing::Narrated || (fact.standing == Standing::Said && says_today))
        && !is_other_day
        && fact.confidence >= 0.1
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::testing::{passes, trips};

    #[test]
    fn weekdays_follow_one_another() {
        trips(
            &CHECK,
            r#"It rained all Monday. | world.time("Monday")
               The next morning, Thursday, was fine. | world.time("Thursday")"#,
        );
        passes(
            r#"It rained all Monday. | world.time("Monday")
               The next morning, Tuesday, was fine. | world.time("Tuesday")"#,
        );
        passes(
            r#"It rained all Monday. | world.time("Monday")
               Thursday was fine. | world.time("Thursday")"#,
        );
    }

    #[test]
    fn a_journal_may_skip_days() {
        passes(
            r#"May 2: I dug the well. | world.time("May 2")
               The next day it filled.
               June 10: The well is dry. | world.time("June 10")"#,
        );
    }

    #[test]
    fn months_take_time() {
        trips(
            &CHECK,
            r#"It was a January morning. | world.time("January")
               Two days later the August sun beat down. | world.time("August")"#,
        );
        passes(
            r#"It was a January morning. | world.time("January")
               Seven months later the August sun beat down. | world.time("August")"#,
        );
        passes(
            r#"It was late in December. | world.time("December")
               Two weeks later it was January. | world.time("January")"#,
        );
    }
}
