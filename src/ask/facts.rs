//! Answers from the facts: the state of the world, and the family tree that the solver derives.

use super::{Found, Question};
use crate::Result;
use crate::cast::Who;
use crate::checks::kinship;
use crate::definitions::Definitions;
use crate::english::kin::Relation;
use crate::english::{phrases, words};
use crate::logic::Term;
use crate::story::Story;
use crate::world::state::{self, Entry, State};
use crate::world::{Standing, Subject};

/// An answer and its sentences.
type Cited = Option<(String, Vec<usize>)>;

pub(super) fn answer(
    question: &Question,
    story: &Story,
    end: usize,
    definitions: &Definitions,
) -> Result<Option<Found>> {
    let asked = Asked { story, end, state: state::at(story, end) };
    let found = match question {
        Question::Where(who) => asked.place(who),
        Question::WhoHas(thing) => {
            words::head(thing).and_then(|head| asked.detail(&Subject::Thing(head), "held by")).map(cited)
        }
        Question::WhoKnows(what) => asked.knowers(what),
        Question::Related(one, other) => {
            let pair = asked.person(one).zip(asked.person(other));
            let tie = asked.ties(definitions)?.into_iter().find(|tie| Some((tie.who, tie.of)) == pair);
            tie.map(|tie| (tie.relation.word().to_owned(), tie.sentences))
        }
        Question::Relative(of, relation) => {
            let fits = |tie: &Tie| {
                Some(tie.of) == asked.person(of)
                    && tie.relation.tie == relation.tie
                    && crate::english::names::may_agree(tie.relation.sex, relation.sex)
            };
            asked
                .ties(definitions)?
                .into_iter()
                .find(fits)
                .map(|tie| (story.cast.name(tie.who).to_owned(), tie.sentences))
        }
        Question::Like(question) => asked.description(question),
    };
    Ok(found.map(|(answer, sentences)| Found { answer, sentences }))
}

fn cited(entry: &Entry) -> (String, Vec<usize>) {
    (entry.value.clone(), vec![entry.fact.sentence])
}

struct Asked<'a> {
    story: &'a Story,
    end: usize,
    state: State<'a>,
}

struct Tie {
    who: Who,
    relation: Relation,
    of: Who,
    sentences: Vec<usize>,
    confidence: f32,
}

impl Asked<'_> {
    fn detail(&self, subject: &Subject, attribute: &str) -> Option<&Entry<'_>> {
        self.state.get(subject)?.get(attribute)
    }

    fn person(&self, written: &str) -> Option<Who> {
        let cast = &self.story.cast;
        let described = || {
            let whose = written
                .split_once("'s ")
                .and_then(|(owner, noun)| Some(format!("{}'s {noun}", cast.name(cast.named(owner)?))));
            cast.characters
                .iter()
                .position(|character| character.name.eq_ignore_ascii_case(whose.as_deref().unwrap_or(written)))
        };
        cast.named(written).or_else(described)
    }

    /// The story seldom says that each person in a scene is in its place, so someone who is seen
    /// after a scene's place is given is there.
    fn place(&self, written: &str) -> Cited {
        let Some(who) = self.person(written) else {
            let thing = self.state.get(&Subject::Thing(words::head(written)?))?;
            let entry = ["held by", "place"]
                .iter()
                .filter_map(|attribute| thing.get(*attribute))
                .max_by_key(|entry| entry.fact.sentence)?;
            let (value, sentences) = cited(entry);
            return Some((if entry.fact.call == "at" { value } else { format!("with {value}") }, sentences));
        };
        let own = self.detail(&Subject::Character(who), "place");
        let story = self.story;
        let seen = (0..self.end).rfind(|&sentence| {
            story.cast.subject(sentence).is_some_and(|subject| subject.who == Some(who))
                && story.timeline.standing(sentence).is_none()
        });
        let scene = seen.and_then(|seen| {
            let is_setting = |fact: &&crate::world::Fact| {
                let in_scene =
                    fact.sentence <= seen && story.sentence(fact.sentence).section == story.sentence(seen).section;
                fact.call == "at"
                    && fact.who().is_some()
                    && fact.standing == Standing::Narrated
                    && fact.confidence >= state::LEAST_CONFIDENCE
                    && in_scene
            };
            let setting = story.facts.iter().rfind(is_setting).filter(|fact| {
                own.is_none_or(|own| story.sentence(own.fact.sentence).section < story.sentence(fact.sentence).section)
            })?;
            Some((setting.value.clone(), vec![setting.sentence, seen]))
        });
        scene.or(own.map(cited))
    }

    /// Those who learn it on the page, or say it.
    fn knowers(&self, what: &str) -> Cited {
        let story = self.story;
        let wanted: Vec<String> = words::stems(what);
        let covers = |text: &str| {
            let stems = words::stems(text);
            !wanted.is_empty() && wanted.iter().filter(|stem| stems.contains(stem)).count() * 2 > wanted.len()
        };
        let learnt =
            story.calls(&["learn"]).filter(|fact| fact.sentence < self.end && fact.is_present() && covers(&fact.value));
        let spoken = (0..self.end).filter(|&sentence| {
            story.cast.speakers[sentence].is_some()
                && covers(story.text(sentence))
                && !story.text(sentence).contains('?')
        });
        let told = spoken.flat_map(|sentence| {
            [story.cast.speakers[sentence], story.cast.hearers[sentence]].map(|who| (who, sentence))
        });
        let (mut names, mut sentences) = (Vec::new(), Vec::new());
        for (who, sentence) in learnt.map(|fact| (fact.who(), fact.sentence)).chain(told) {
            if let Some(name) = who.map(|who| story.cast.name(who)).filter(|name| !names.contains(name)) {
                names.push(name);
                sentences.push(sentence);
            }
        }
        (!names.is_empty()).then(|| (names.join(", "), sentences))
    }

    /// The surest first.
    fn ties(&self, definitions: &Definitions) -> Result<Vec<Tie>> {
        let (program, events) = kinship::family(self.story, self.end);
        let tie = |terms: &[Term]| {
            let [Term::Word(tie), Term::Number(who), Term::Number(of), Term::Number(first), Term::Number(second)] =
                terms
            else {
                return None;
            };
            let (who, facts) = (*who as usize, [events[*first as usize], events[*second as usize]]);
            let stated = Relation::named(&facts[0].value)
                .filter(|_| first == second && facts[0].who() == Some(who))
                .and_then(|relation| relation.sex);
            let relation = Relation {
                tie: Relation::ties().find(|known| known == tie)?,
                sex: stated.or(self.story.cast.characters[who].sex),
            };
            let confidence = facts[0].confidence * if first == second { 1.0 } else { facts[1].confidence * 0.5 };
            Some(Tie { who, relation, of: *of as usize, sentences: facts.map(|fact| fact.sentence).into(), confidence })
        };
        let mut ties: Vec<Tie> = program
            .solve(&["family"], definitions)?
            .iter()
            .filter(|atom| atom.name == "related")
            .filter_map(|atom| tie(&atom.terms))
            .collect();
        ties.retain(|tie| tie.confidence >= 0.05);
        ties.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        Ok(ties)
    }

    fn description(&self, question: &str) -> Cited {
        let asked = words::split(question);
        let named = asked
            .iter()
            .rev()
            .filter(|word| word.is_capitalised())
            .find_map(|word| self.story.cast.named(word.text))
            .map(Subject::Character);
        let thing = || {
            asked
                .iter()
                .rev()
                .map(|word| Subject::Thing(words::stem(&word.lower)))
                .find(|thing| self.state.contains_key(thing))
        };
        let known = self.state.get(&named.or_else(thing)?)?;
        let implied = [
            ("age", phrases!("old")),
            ("job", phrases!("do|living|trade|profession|occupation|work")),
            ("height", phrases!("tall")),
            ("origin", phrases!("from")),
            ("home", phrases!("live")),
        ];
        let is_asked = |attribute: &str| {
            words::share_a_word(attribute, question)
                || implied.iter().any(|(name, cue)| *name == attribute && cue.is_match(question))
        };
        let describes =
            |entry: &Entry| ["look", "change", "age", "job", "fact", "born"].contains(&entry.fact.call.as_str());
        let details = || known.iter().filter(|(_, entry)| describes(entry));
        // "What colour is her hair?" is about hair, not colour.
        if let Some((_, entry)) =
            details().filter(|(attribute, _)| is_asked(attribute)).min_by_key(|(attribute, _)| *attribute == "colour")
        {
            return Some(cited(entry));
        }
        let is_general = phrases!("describe|like").is_match(question) && !asked.iter().any(|word| word.is_possessive);
        let all: Vec<String> = details().map(|(attribute, entry)| format!("{attribute}: {}", entry.value)).collect();
        (is_general && !all.is_empty())
            .then(|| (all.join("; "), details().map(|(_, entry)| entry.fact.sentence).collect()))
    }
}
