//! Finds the names of people in the prose, each form apart.

use crate::english::kin::Relation;
use crate::english::names::{self, Sex};
use crate::english::words::{self, Word};
use crate::english::{calendar, numbers, word_set};
use crate::manuscript::Manuscript;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// One form of a name: "Mrs. Aldous" has the title `mrs` and the part `aldous`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Name {
    pub written: String,
    pub titles: Vec<String>,
    pub parts: Vec<String>,
    /// The sentences that use it.
    pub uses: Vec<usize>,
    /// How often "she", and how often "he", comes next.
    pub(super) pronouns: [usize; 2],
}

pub(super) struct Found {
    pub names: Vec<Name>,
    /// For each sentence, where each name stands, and which it is.
    pub places: Vec<Vec<(Range<usize>, usize)>>,
}

impl Name {
    pub fn parse(written: &str) -> Option<Self> {
        let mut name = Self { written: written.to_owned(), ..Self::default() };
        for word in words::split(written) {
            match word.lower.as_str() {
                "the" | "old" | "young" | "little" | "poor" | "dear" if name.parts.is_empty() => {}
                "mister" => name.titles.push("mr".into()),
                "doctor" if name.parts.is_empty() => name.titles.push("dr".into()),
                title if name.parts.is_empty() && names::is_title(title) => name.titles.push(word.lower),
                _ => name.parts.push(word.lower),
            }
        }
        Some(name).filter(|name| name.titles.len() + name.parts.len() > 0)
    }

    /// A full name needs no title.
    pub(super) fn shortest(&self) -> String {
        let first =
            words::split(&self.written).into_iter().find(|word| self.parts.len() > 1 && word.lower == self.parts[0]);
        self.written[first.map_or(0, |word| word.start)..].to_owned()
    }

    pub(super) fn key(&self) -> String {
        [&self.titles[..], &self.parts[..]].concat().join(" ")
    }

    /// As far as the name alone tells.
    pub(super) fn sex(&self) -> Option<Sex> {
        let by_title = self.titles.iter().find_map(|title| names::sex_of_title(title));
        let first = self.parts.first().filter(|_| self.titles.is_empty() || self.parts.len() > 1);
        let by_noun = || Relation::named(first?).and_then(|relation| relation.sex).or(names::person_noun(first?)?);
        by_title.or_else(|| names::sex_of_given_name(first?)).or_else(by_noun)
    }
}

/// How a story writes each word where a capital is not forced on it.
#[derive(Default)]
struct Habits {
    capitalised: HashSet<String>,
    lower_case: HashSet<String>,
    /// Words of the names that a reader took for people.
    suggested: HashSet<String>,
}

fn opens_sentence(text: &str, word: &Word) -> bool {
    let before = text[..word.start].trim_end();
    let after_title = before
        .strip_suffix('.')
        .and_then(|rest| rest.rsplit([' ', '"']).next())
        .is_some_and(|title| names::is_abbreviated_title(&title.to_lowercase()));
    before.is_empty()
        || (before.ends_with(['"', '\'', '.', '!', '?', ':', '—', '('])
            && !after_title
            && !text[..word.start].ends_with("\" "))
}

impl Habits {
    fn is_name_word(&self, text: &str, words: &[Word], at: usize) -> bool {
        let word = &words[at];
        if !word.is_capitalised() || words::is_function_word(&word.lower) || numbers::whole(&word.lower).is_some() {
            return false;
        }
        if calendar::is_calendar_word(&word.lower)
            || word_set!("god heaven heavens christ chapter sir ma'am").contains(word.lower.as_str())
        {
            let before_a_name =
                words.get(at + 1).is_some_and(|next| next.is_capitalised() && next.start == word.end() + 1);
            return self.suggested.contains(&word.lower) || (word.lower == "sir" && before_a_name);
        }
        let is_shouted = word.text.len() > 1 && word.text != word.lower && word.text == word.text.to_uppercase();
        if !opens_sentence(text, word) && !is_shouted {
            return true;
        }
        let never_plain = !self.lower_case.contains(&word.lower);
        let next = words.get(at + 1).filter(|next| next.start <= word.end() + 2);
        let leads = |next: &Word| {
            words::is_speech_verb(&next.lower)
                || (next.is_capitalised() && self.suggested.contains(&next.lower) && next.start == word.end() + 1)
        };
        names::is_title(&word.lower)
            || self.suggested.contains(&word.lower)
            || (self.capitalised.contains(&word.lower)
                && (never_plain || names::sex_of_given_name(&word.lower).is_some()))
            || (never_plain
                && (names::sex_of_given_name(&word.lower).is_some()
                    || (next.is_some_and(leads) && !word.lower.ends_with("ly") && !word.lower.ends_with("ing"))))
    }

    /// Runs of name words, as ranges of `words`.
    fn runs(&self, text: &str, words: &[Word]) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for at in (0..words.len()).filter(|&at| self.is_name_word(text, words, at)) {
            let continues = |last: &Word| {
                let gap = &text[last.end()..words[at].start];
                let is_short = names::is_abbreviated_title(&last.lower) || last.text.chars().count() == 1;
                let starts_another = names::is_title(&words[at].lower)
                    && !names::is_title(&last.lower)
                    && names::sex_of_title(&words[at].lower).is_some();
                !starts_another
                    && (gap == " "
                        || (gap == ". " && is_short)
                        || (gap.starts_with(' ') && names::is_particle(gap.trim())))
            };
            match runs.last_mut() {
                Some(run) if continues(&words[run.end - 1]) => run.end = at + 1,
                _ => runs.push(at..at + 1),
            }
        }
        runs
    }
}

pub(super) fn find(manuscript: &Manuscript, people: &[&str]) -> Found {
    let mut habits = Habits::default();
    for sentence in &manuscript.sentences {
        for word in words::split(&sentence.text) {
            if !word.is_capitalised() {
                habits.lower_case.insert(word.lower);
            } else if !opens_sentence(&sentence.text, &word) {
                habits.capitalised.insert(word.lower);
            }
        }
    }
    let suggested = people
        .iter()
        .map(|person| words::split(person))
        .filter(|words| words.iter().all(|word| word.is_capitalised() || names::is_particle(&word.lower)));
    habits.suggested = suggested.flatten().map(|word| word.lower).collect();

    // A heading that comes round again, and is a name in the prose, is that of a narrator.
    let comes_again = manuscript
        .chapters
        .iter()
        .enumerate()
        .filter(|(at, title)| manuscript.chapters[at + 1..].iter().take(8).any(|later| later == *title));
    let narrators: Vec<String> =
        comes_again.map(|(_, title)| title.to_lowercase()).filter(|title| habits.capitalised.contains(title)).collect();
    habits.suggested.extend(narrators);

    let (mut names, mut places): (Vec<Name>, Vec<Vec<_>>) = Default::default();
    let mut by_key: HashMap<String, usize> = HashMap::new();
    let mut speaks: HashSet<usize> = HashSet::new();
    let mut as_places: HashMap<usize, usize> = HashMap::new();
    for (index, sentence) in manuscript.sentences.iter().enumerate() {
        let words = words::split(&sentence.text);
        places.push(Vec::new());
        for run in habits.runs(&sentence.text, &words) {
            let range = words[run.start].start..words[run.end - 1].end();
            let Some(name) = Name::parse(&sentence.text[range.clone()]) else { continue };
            let id = *by_key.entry(name.key()).or_insert(names.len());
            if id == names.len() {
                names.push(name);
            } else if names[id].written == names[id].written.to_uppercase()
                || name.written.len() < names[id].written.len()
            {
                names[id].written = name.written;
            }
            names[id].uses.push(index);
            let beside = [words[..run.start].iter().rfind(|word| word.lower != "the"), words.get(run.end)];
            let is_tag = |word: &Word| words::is_speech_verb(&word.lower) && word.start <= range.end + 1;
            if !sentence.speech.is_empty()
                && !sentence.is_speech_at(range.start)
                && beside.into_iter().flatten().any(is_tag)
            {
                speaks.insert(id);
            }
            // "Her brother Pip", "his wife, Carla".
            let before = beside[0].filter(|word| [" ", " the "].contains(&&sentence.text[word.end()..range.start]));
            if let Some(relation) = before.and_then(|word| Relation::named(&word.lower)) {
                speaks.insert(id);
                relation.sex.inspect(|sex| names[id].pronouns[usize::from(*sex == Sex::Male)] += 3);
            }
            let is_somewhere = words[..run.start]
                .last()
                .is_some_and(|word| word_set!("in at the from into near").contains(word.lower.as_str()));
            *as_places.entry(id).or_default() += usize::from(is_somewhere);
            places[index].push((range, id));
        }
    }
    // A name that is often followed by "he" or "she", and seldom follows "in" or "the", is a person's.
    let mut trial = names.clone();
    count_pronouns(manuscript, &places, &mut trial);
    let is_followed = |id: usize, name: &Name| {
        name.pronouns[0].max(name.pronouns[1]) >= 2 + name.uses.len() / 12 && as_places[&id] * 5 <= name.uses.len()
    };
    speaks.extend((0..trial.len()).filter(|&id| is_followed(id, &trial[id])));
    let is_person = which_are_people(&names, &speaks, &habits.suggested);
    places.iter_mut().for_each(|found| found.retain(|(_, id)| is_person[*id]));
    count_pronouns(manuscript, &places, &mut names);
    for (name, _) in names.iter_mut().zip(is_person).filter(|(_, is_person)| !is_person) {
        name.uses.clear();
    }
    Found { names, places }
}

/// Towns, ships and inns have names too.
fn which_are_people(names: &[Name], speaks: &HashSet<usize>, suggested: &HashSet<String>) -> Vec<bool> {
    let is_place = |name: &Name| {
        let kinds = word_set!(
            "house hall street road lane avenue park river county church inn hotel station school college bay lake island city square farm abbey valley"
        );
        name.titles.is_empty()
            && name.parts.len() > 1
            && name.parts.last().is_some_and(|last| kinds.contains(last.as_str()))
    };
    let shown = |(id, name): (usize, &Name)| {
        let is_given = |part: &String| names::sex_of_given_name(part).is_some() || Relation::named(part).is_some();
        let is_family = name.parts.is_empty()
            && name.titles.iter().any(|title| Relation::named(title).is_some_and(Relation::is_sole));
        let is_suggested = name.titles.iter().chain(&name.parts).all(|word| suggested.contains(word));
        speaks.contains(&id)
            || is_suggested
            || is_family
            || (!is_place(name) && name.parts.first().is_some_and(|first| !name.titles.is_empty() || is_given(first)))
    };
    let shown: Vec<bool> = names.iter().enumerate().map(shown).collect();
    let known: HashSet<&String> = names
        .iter()
        .zip(&shown)
        .filter(|(_, shown)| **shown)
        .flat_map(|(name, _)| name.titles.iter().chain(&name.parts))
        .collect();
    let by_part = |name: &Name| match &name.parts[..] {
        [] => name.titles.iter().all(|title| known.contains(title) && names::sex_of_title(title).is_none()),
        [only] => known.contains(only),
        [first, last] => !is_place(name) && (known.contains(first) || known.contains(last)),
        _ => false,
    };
    names.iter().zip(shown.iter()).map(|(name, shown)| *shown || by_part(name)).collect()
}

/// The next "he", "she" or "his" in the narration usually means the one person named before it.
fn count_pronouns(manuscript: &Manuscript, places: &[Vec<(Range<usize>, usize)>], names: &mut [Name]) {
    let mut last: Option<(usize, usize)> = None;
    for (index, sentence) in manuscript.sentences.iter().enumerate() {
        let mut named_here = 0;
        for word in words::split(&sentence.text).iter().filter(|word| !sentence.is_speech_at(word.start)) {
            if let Some((_, id)) = places[index].iter().find(|(range, _)| range.start == word.start) {
                named_here += 1;
                last = (named_here == 1).then_some((*id, index));
            } else if let Some(sex) = names::sex_of_pronoun(&word.lower).filter(|_| word.lower != "him")
                && let Some((id, _)) = last
                    .take()
                    .filter(|(_, at)| index - at <= 1 && manuscript.sentences[*at].paragraph == sentence.paragraph)
            {
                names[id].pronouns[usize::from(sex == Sex::Male)] += 1;
            }
        }
    }
}
