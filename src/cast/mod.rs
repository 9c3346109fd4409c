//! Who is who: names and their forms, pronouns, speakers and narrators. Knows nothing of checks.
//! When unsure whether two names are one person, it keeps them apart.

mod forms;
mod grouping;
mod mentions;
mod narrators;
mod resolve;
mod speakers;
mod told;

use crate::english::names::{Sex, may_agree};
use crate::manuscript::Manuscript;
pub(crate) use forms::Name;
use std::collections::HashMap;
pub(crate) use told::{Group, Told};

pub(crate) type Who = usize;

#[derive(Clone, Debug, Default)]
pub(crate) struct Character {
    /// The fullest form of the name, or a description.
    pub name: String,
    /// Every spelling in the story.
    pub forms: Vec<Name>,
    pub sex: Option<Sex>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Name,
    /// He or she.
    Pronoun,
    /// I, me or my.
    First,
    /// "The landlord", "her father".
    Noun,
}

#[derive(Clone, Debug)]
pub(crate) struct Mention {
    /// Bytes of the sentence's text.
    pub start: usize,
    pub end: usize,
    pub kind: Kind,
    pub who: Option<Who>,
    pub sex: Option<Sex>,
    pub is_possessive: bool,
    pub in_speech: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Cast {
    pub characters: Vec<Character>,
    /// Each of these has an entry for every sentence.
    pub mentions: Vec<Vec<Mention>>,
    pub speakers: Vec<Option<Who>>,
    pub hearers: Vec<Option<Who>>,
    narrators: Vec<Who>,
    by_name: HashMap<String, Who>,
    /// People without a name, by whose they are ("my father") and the noun.
    by_description: HashMap<(Option<Who>, String), Who>,
}

impl Cast {
    /// `people` are words that a reader took for people; they settle names that the text leaves in doubt.
    pub fn of(manuscript: &Manuscript, people: &[&str]) -> Self {
        Self::as_told(manuscript, people, &Told::default())
    }

    pub fn as_told(manuscript: &Manuscript, people: &[&str], told: &Told) -> Self {
        let listed = told.groups.iter().flat_map(|group| &group.names).map(String::as_str);
        let mut found = forms::find(manuscript, &people.iter().copied().chain(listed).collect::<Vec<_>>());
        let is_no_one = |name: &Name| told.no_one.contains(&name.key());
        found.places.iter_mut().for_each(|places| places.retain(|(_, name)| !is_no_one(&found.names[*name])));
        found.names.iter_mut().filter(|name| is_no_one(name)).for_each(|name| name.uses.clear());
        let mut cast = Self::default();
        (cast.characters, cast.by_name) = grouping::group(&found.names);
        told::regroup(&mut cast, &told.groups);
        cast.mentions = mentions::find(manuscript, &found, &cast);
        narrators::by_heading(manuscript, &mut cast);
        for (scene, name) in &told.narrators {
            let who = cast.called_or_new(name);
            cast.narrators[scene.clone()].fill(who);
        }
        speakers::follow(manuscript, &mut cast);
        narrators::by_address(manuscript, &mut cast);
        cast
    }

    pub fn named(&self, written: &str) -> Option<Who> {
        let name = Name::parse(written)?;
        let by_parts = || {
            let who = *self.by_name.get(name.parts.first()?)?;
            let fits = name.parts.iter().all(|part| self.by_name.get(part) == Some(&who));
            Some(who).filter(|_| fits && may_agree(name.sex(), self.characters[who].sex))
        };
        self.by_name.get(&name.key()).copied().or_else(by_parts)
    }

    pub fn name(&self, who: Who) -> &str {
        &self.characters[who].name
    }

    /// The first person in a sentence's narration who is not there only as an owner.
    pub fn subject(&self, sentence: usize) -> Option<&Mention> {
        self.mentions[sentence].iter().find(|mention| !mention.in_speech && !mention.is_possessive)
    }

    pub fn mentions_of(&self, who: Who, sentence: usize) -> impl Iterator<Item = &Mention> {
        self.mentions[sentence].iter().filter(move |mention| mention.who == Some(who))
    }

    fn add(&mut self, name: String, sex: Option<Sex>) -> Who {
        self.characters.push(Character { name, forms: Vec::new(), sex });
        self.characters.len() - 1
    }
}

#[cfg(test)]
mod tests;
