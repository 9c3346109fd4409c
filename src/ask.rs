//! Questions answered from the world, with the sentences behind the answer.

use crate::cast::Who;
use crate::checks::kinship;
use crate::definitions::Definitions;
use crate::english::kin::Relation;
use crate::english::{phrases, words};
use crate::logic::Term;
use crate::story::Story;
use crate::world::state::{self, Entry, State};
use crate::world::{Standing, Subject};
use crate::{Coverage, Error, Passage, Result, manuscript};
use regex::Regex;
use serde::Serialize;

/// The reply to a question. Its `Display` is the terminal form.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// Of the JSON format.
    pub version: u32,
    /// A few words, or `None` when the story does not say.
    pub answer: Option<String>,
    /// The sentences that say so.
    pub evidence: Vec<Passage>,
    /// How much of the story so far was read.
    pub coverage: Coverage,
}

pub(crate) enum Question {
    Where(String),
    WhoHas(String),
    WhoKnows(String),
    Related(String, String),
    /// "Who is Ada's brother?"
    Relative(String, Relation),
    /// The whole question, which names someone and perhaps an attribute.
    Like(String),
}

type Found = Option<(String, Vec<usize>)>;

impl Question {
    pub fn parse(question: &str) -> Result<Self> {
        let plain = manuscript::as_prose(question);
        let plain = plain.trim_end_matches(['?', '.', ' ']);
        let parts = |pattern: &str| {
            let found = Regex::new(&format!("(?i)^{pattern}(?: now| at the end.*)?$"))
                .expect("the patterns below are valid")
                .captures(plain)?;
            Some([1, 2].map(|group| found.get(group).map_or("", |part| part.as_str()).to_owned()))
        };
        let related = || {
            parts("how (?:is|was) (.+) related to (.+?)")
                .or_else(|| parts("how (?:are|were) (.+) and (.+) related"))
                .or_else(|| parts("what (?:relation )?(?:is|was) (.+) to (.+?)"))
        };
        let relative = || {
            parts("who (?:is|was) (.+)'s (.+?)")
                .and_then(|[of, relation]| Some(Self::Relative(of, Relation::named(&relation)?)))
        };
        parts("where(?:'s| is| are| was| were) (.+?)")
            .map(|[who, _]| Self::Where(who))
            .or_else(|| parts("who (?:has|had|holds|owns|keeps|carries|is holding|is carrying|ends up with)(?: got)? (.+?)").map(|[thing, _]| Self::WhoHas(thing)))
            .or_else(|| parts("who (?:knows|knew)(?: about| that| of)? (.+?)").map(|[what, _]| Self::WhoKnows(what)))
            .or_else(|| related().map(|[one, other]| Self::Related(one, other)))
            .or_else(relative)
            .or_else(|| parts("(?:what|which|how old|how tall|describe|where does|where did) (.+)").map(|_| Self::Like(plain.to_owned())))
            .ok_or_else(|| Error::Input("Ask where someone is, who has a thing, who knows a thing, how two people are related, or what someone is like.".into()))
    }

    pub fn answer(&self, story: &Story, end: usize, definitions: &Definitions) -> Result<Answer> {
        let asked = Asked { story, end, state: state::at(story, end) };
        let found = match self {
            Self::Where(who) => asked.place(who),
            Self::WhoHas(thing) => {
                words::head(thing).and_then(|head| asked.detail(&Subject::Thing(head), "held by")).map(cited)
            }
            Self::WhoKnows(what) => asked.knowers(what),
            Self::Related(one, other) => {
                let pair = asked.person(one).zip(asked.person(other));
                let tie = asked.ties(definitions)?.into_iter().find(|tie| Some((tie.who, tie.of)) == pair);
                tie.map(|tie| (tie.relation.word().to_owned(), tie.sentences))
            }
            Self::Relative(of, relation) => {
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
            Self::Like(question) => asked.description(question),
        };
        let (answer, mut sentences) = found.map_or((None, Vec::new()), |(answer, sentences)| (Some(answer), sentences));
        sentences.sort_unstable();
        sentences.dedup();
        let evidence = sentences.into_iter().map(|sentence| story.manuscript.passage(sentence)).collect();
        Ok(Answer { version: 1, answer, evidence, coverage: Coverage::of(story, end) })
    }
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
    fn place(&self, written: &str) -> Found {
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
    fn knowers(&self, what: &str) -> Found {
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

    fn description(&self, question: &str) -> Found {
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

#[cfg(test)]
mod tests {
    use super::Question;
    use crate::checks::testing;

    #[test]
    fn answers_come_from_the_story_so_far_or_not_at_all() {
        let checker = testing::checker();
        let story = testing::story(
            &checker,
            r#"Ada came to the mill with the key. | world.at("Ada", "mill") | world.has("Ada", "key")
               Ada had green eyes. | world.look("Ada", "eyes", "green")
               Tom was Ada's brother. | world.kin("Tom", "brother", "Ada")
               Ada was Lucy's mother. | world.kin("Ada", "mother", "Lucy")
               Ada gave Tom the key. | world.give("Ada", "key", "Tom")
               Lucy learned of the fire. | world.learn("Lucy", "the fire")"#,
        );
        let ask = |question: &str, end: usize| {
            let answer = Question::parse(question).unwrap().answer(&story, end, &checker.definitions).unwrap();
            (answer.answer.unwrap_or_default(), answer.evidence.len())
        };
        for (question, end, answer, passages) in [
            ("Who has the key?", 4, "Ada", 1),
            ("Who has the key?", 6, "Tom", 1),
            ("Where is Ada?", 6, "mill", 1),
            ("What colour are Ada’s eyes?", 6, "green", 1),
            ("How is Tom related to Lucy?", 6, "uncle", 2),
            ("Who knows about the fire?", 6, "Lucy", 1),
            ("Who knows about the fire?", 5, "", 0),
            ("What colour is Tom's hair?", 6, "", 0),
        ] {
            assert_eq!(ask(question, end), (answer.to_owned(), passages), "{question}");
        }
    }
}
