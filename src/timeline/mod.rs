//! When each sentence happens. Scenes follow text order, except dreams and memories, which stand
//! outside it and end at a scene break at the latest, and scenes of another strand. Knows nothing of checks.

mod strands;

use crate::english::calendar::{self, Calendar, Jump};
use crate::english::phrases;
use crate::manuscript::{Manuscript, Sentence};
use crate::world::{Fact, Standing};

/// A dream or memory whose end goes unremarked lasts this many paragraphs, or one if its start was in doubt.
const LONGEST_ASIDE: usize = 3;

/// Running totals from the start of the story, so that two moments are compared by subtraction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moment {
    /// Days that the story says have passed, give or take `slack`.
    pub days: i32,
    pub slack: i32,
    /// Jumps of a length that is not stated, and scene breaks with no word of time.
    pub gaps: i32,
    /// Mentions of years going by that could not be counted.
    pub long_gaps: i32,
    /// Jumps of any kind longer than minutes.
    pub jumps: i32,
    /// Times that the narration names another weekday than the last.
    pub new_weekdays: i32,
    aside: Option<Standing>,
}

/// What the writer says of a scene.
pub(crate) struct Note {
    pub scene: std::ops::Range<usize>,
    /// May be empty.
    pub date: String,
    pub is_flashback: bool,
}

pub(crate) struct Timeline {
    pub calendar: Calendar,
    pub moments: Vec<Moment>,
    /// The jump that each sentence states.
    pub jumps: Vec<Option<Jump>>,
    strands: Vec<usize>,
    premise: usize,
}

impl Timeline {
    pub fn of(manuscript: &Manuscript, facts: &[Fact], premise: usize, notes: &[Note], calendar: Calendar) -> Self {
        let dates = strands::dates(notes, &calendar);
        let sentences = &manuscript.sentences;
        let mut timeline = Self {
            moments: vec![Moment::default(); sentences.len()],
            jumps: vec![None; sentences.len()],
            strands: strands::of(manuscript, premise, &dates, calendar.days_a_year()),
            calendar,
            premise,
        };
        timeline.mark_asides(sentences, facts);
        for note in notes.iter().filter(|note| note.is_flashback) {
            timeline.moments[note.scene.clone()].iter_mut().for_each(|moment| moment.aside = Some(Standing::Past));
        }
        let mut spans: Vec<Option<&Fact>> = vec![None; sentences.len()];
        for fact in facts
            .iter()
            .filter(|fact| fact.call == "later" && fact.standing == Standing::Narrated && fact.confidence >= 0.15)
        {
            spans[fact.sentence] =
                spans[fact.sentence].filter(|other| other.confidence > fact.confidence).or(Some(fact));
        }
        for (index, sentence) in
            sentences.iter().enumerate().filter(|(index, _)| timeline.moments[*index].aside.is_none())
        {
            timeline.jumps[index] = stated_jump(sentence).or(spans[index].and_then(jump_of));
        }

        let (mut now, mut weekday) = (Moment::default(), None);
        // The last scene with a whole date: its day, and the moment then.
        let mut dated: Option<(i32, Moment)> = None;
        for (index, sentence) in sentences.iter().enumerate() {
            let is_break = index > 0 && index != premise && sentences[index - 1].section != sentence.section;
            let is_timed = timeline.jumps[index..].iter().take(3).any(Option::is_some);
            let jump = timeline.jumps[index].or((is_break && !is_timed).then_some(Jump::Unknown));
            match jump {
                Some(Jump::Days(days, slack)) => {
                    (now.days, now.slack) = (now.days.saturating_add(days), now.slack.saturating_add(slack))
                }
                Some(Jump::Unknown) => now.gaps += 1,
                _ => {}
            }
            let day =
                dates.get(&index).and_then(|date| date.year.zip(date.days)).filter(|(_, (first, last))| first == last);
            if let Some(day) = day.map(|(year, (day, _))| year * timeline.calendar.days_a_year() + day) {
                if let Some((then, moment)) = dated.filter(|(then, _)| day >= *then) {
                    now = Moment { days: moment.days + day - then, slack: moment.slack, gaps: moment.gaps, ..now };
                }
                dated = Some((day, now));
            }
            // Any time may pass between two books.
            now.long_gaps += i32::from(index > premise && manuscript.joins.contains(&index));
            let is_counted = matches!(jump, Some(Jump::Days(..)));
            let years_pass = phrases!(
                r"years? (later|after|on|passed|went|had passed|rolled|slipped)|(after|over|through) (the |many |some )?years|gr[eo]wn? (up|old)|decades?"
            );
            now.long_gaps += i32::from(!is_counted && years_pass.is_match(&sentence.text));
            // The days of another strand are not this one's.
            now.long_gaps += i32::from(index > 0 && timeline.strands[index - 1] != timeline.strands[index]);
            let named = timeline.calendar.weekday(&sentence.text).filter(|_| sentence.speech.is_empty());
            let is_new_day = named.is_some() && std::mem::replace(&mut weekday, named) != named;
            now.new_weekdays += i32::from(is_new_day);
            now.jumps += i32::from(is_break || is_new_day || jump.is_some_and(|jump| jump != Jump::Minutes));
            timeline.moments[index] = Moment { aside: timeline.moments[index].aside, ..now };
        }
        timeline
    }

    /// The standing of whatever is told inside a dream or a memory.
    pub fn standing(&self, sentence: usize) -> Option<Standing> {
        self.moments[sentence].aside
    }

    /// Whether the story's time can be taken to run from one sentence to the other.
    pub fn are_in_order(&self, earlier: usize, later: usize) -> bool {
        earlier < self.premise || self.strands[earlier] == self.strands[later]
    }

    fn mark_asides(&mut self, sentences: &[Sentence], facts: &[Fact]) {
        // The reader suspects a dream wherever someone sleeps.
        let counts =
            |fact: &&Fact| fact.call == "scene" && fact.confidence >= if fact.value == "dream" { 0.3 } else { 0.15 };
        let mut scenes = facts.iter().filter(counts).peekable();
        // Its standing, its section, and the paragraph before which it ends.
        let mut open: Option<(Standing, usize, usize)> = None;
        for (index, sentence) in sentences.iter().enumerate() {
            open = open.filter(|(_, section, end)| *section == sentence.section && sentence.paragraph < *end);
            let begins = |standing, is_sure: bool| {
                Some((standing, sentence.section, sentence.paragraph + if is_sure { LONGEST_ASIDE } else { 1 }))
            };
            let narrates = |pattern: &regex::Regex| {
                pattern.find_iter(&sentence.text).any(|found| !sentence.is_speech_at(found.start()))
            };
            let before = open;
            if narrates(phrases!(r"dream(ed|t|s) (that|he|she|I|they)|in (his|her|my|the|a) dream")) {
                open = begins(Standing::Unreal, false);
            } else if narrates(phrases!(
                r"(is|was|am) back in [0-9]{4}|it (is|was) [0-9]{4} again|(thought|thinks?|(mind|thoughts) \w+) back to|remember(ed|s)? (how|when)"
            )) {
                open = begins(Standing::Past, false);
            }
            let mut wakes = narrates(phrases!(r"(he|she|I) (woke|wakes|awoke)"));
            let mut is_marked = false;
            while let Some(scene) = scenes.next_if(|scene| scene.sentence == index) {
                match scene.value.as_str() {
                    "dream" => open = begins(Standing::Unreal, scene.confidence >= 0.4),
                    "memory" => open = open.or(begins(Standing::Past, scene.confidence >= 0.4)),
                    // The reader may take the present tense of a memory for the present.
                    _ if open != before => {}
                    _ => (wakes, is_marked) = (true, true),
                }
            }
            // A dream is often known for one only on waking.
            let dreamt =
                || (0..index).rev().take_while(|&earlier| sentences[earlier].paragraph == sentence.paragraph).take(12);
            let was_dream = || {
                sentences[index..].iter().take(3).any(|near| phrases!("dream\\w*|nightmare").is_match(&near.text))
                    || dreamt()
                        .last()
                        .is_some_and(|first| phrases!("night|a?sleep|slept").is_match(&sentences[first].text))
            };
            if wakes && open.take().is_none() && (is_marked || was_dream()) && narrates(phrases!("woke|wakes|awoke")) {
                dreamt().for_each(|earlier| self.moments[earlier].aside = Some(Standing::Unreal));
            }
            self.moments[index].aside = open.map(|(standing, ..)| standing);
        }
    }
}

/// The reader also writes `later` for a date, and for a stretch of time that is only talked of.
fn jump_of(fact: &Fact) -> Option<Jump> {
    let is_date = calendar::days_of_year(&fact.value).is_some() && fact.confidence < 0.4;
    let jump = calendar::jump(&fact.value);
    (!is_date).then_some(if matches!(jump, Jump::Days(2.., _)) && fact.confidence < 0.35 {
        Jump::Unknown
    } else {
        jump
    })
}

/// The few set phrases for a jump need no model.
fn stated_jump(sentence: &Sentence) -> Option<Jump> {
    let set_phrases = phrases!(
        r"(next|following) (morning|day|afternoon|evening|night|week|month|year|spring|summer|autumn|winter|\w+(day|ary|ber)|march|april|may|june|july|august)|",
        r"(quarter of )?([\w-]+ ){1,2}(minute|hour|day|week|fortnight|month|year)s? (later|afterwards?|went by|passed|had passed)"
    );
    let found = set_phrases.find_iter(&sentence.text).find(|found| !sentence.is_speech_at(found.start()))?;
    let before = crate::english::words::clause_before(&sentence.text, found.start());
    Some(calendar::jump(found.as_str()))
        .filter(|_| !crate::english::words::is_supposed(before) && !phrases!("until|till|for|had").is_match(before))
}
