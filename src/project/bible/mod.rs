//! The story bible: what was understood of a story, in a file that the writer corrects.
//!
//! An entry that the program wrote has a `read` key, which holds what the model read. So an entry
//! that differs from its `read`, or has none, is the writer's.

mod edits;
pub(crate) mod entries;
#[cfg(test)]
mod tests;
mod writing;

use crate::definitions::{mistake, parse_toml};
use crate::english::calendar::Calendar;
use crate::english::words;
use crate::{Manuscript, Result, manuscript};
pub(crate) use edits::Edit;
use serde::Deserialize;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use toml::Spanned;
pub(crate) use writing::write;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Bible {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default, rename = "character")]
    pub characters: Vec<Character>,
    #[serde(default, rename = "scene")]
    pub scenes: Vec<Scene>,
    calendar: Option<Spanned<Calendar>>,
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Character {
    pub name: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    /// The name and then the aliases.
    #[serde(default)]
    pub read: Vec<String>,
    #[serde(default, rename = "fact")]
    pub facts: Vec<Fact>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Fact {
    pub attribute: String,
    pub value: Spanned<Plain>,
    #[serde(default)]
    pub pinned: bool,
    #[serde(default, rename = "chapter")]
    _chapter: String,
    #[serde(default)]
    pub quote: String,
    /// The character, the attribute and the value.
    pub read: Option<[String; 3]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scene {
    pub chapter: String,
    /// Within its chapter, from 1.
    number: Option<usize>,
    #[serde(default)]
    opens: String,
    #[serde(default)]
    pub narrator: String,
    pub date: Option<Spanned<Plain>>,
    #[serde(default)]
    pub flashback: bool,
}

/// Text, or a number or a date that was typed without quotation marks.
pub(crate) struct Plain(pub String);

impl<'de> Deserialize<'de> for Plain {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        match toml::Value::deserialize(from)? {
            toml::Value::String(text) => Ok(Self(text.trim().to_owned())),
            toml::Value::Integer(number) => Ok(Self(number.to_string())),
            toml::Value::Datetime(date) => Ok(Self(date.to_string())),
            _ => Err(serde::de::Error::custom("this must be text in quotation marks")),
        }
    }
}

impl Bible {
    /// An empty one if there is no such file.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let found = path.zip(path.map(super::read).transpose()?.flatten());
        found.map_or_else(|| Ok(Self::default()), |(path, text)| Self::parse(&path.to_string_lossy(), text))
    }

    pub fn parse(name: &str, text: String) -> Result<Self> {
        let bible = Self { name: name.into(), ..parse_toml(name, &text)? };
        if let Some(calendar) = &bible.calendar
            && let Some(problem) = calendar.get_ref().problem()
        {
            return Err(mistake(name, &text, calendar.span().start, problem));
        }
        let calendar = bible.calendar();
        let is_unknown =
            |date: &&Spanned<Plain>| !date.get_ref().0.is_empty() && calendar.date(&date.get_ref().0).is_none();
        match bible.scenes.iter().filter_map(|scene| scene.date.as_ref()).find(is_unknown) {
            Some(date) => Err(mistake(
                name,
                &text,
                date.span().start,
                "a date needs a year, a month's name or a weekday, as in \"4 May 1962\"",
            )),
            None => Ok(Self { text, ..bible }),
        }
    }

    pub fn calendar(&self) -> Calendar {
        self.calendar.as_ref().map(|calendar| calendar.get_ref().clone().completed()).unwrap_or_default()
    }
}

impl Character {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name].into_iter().chain(&self.aliases)
    }

    pub fn is_the_writers(&self) -> bool {
        self.read.first() != Some(&self.name) || self.names().collect::<BTreeSet<_>>() != self.read.iter().collect()
    }
}

impl Fact {
    pub fn value(&self) -> &str {
        &self.value.get_ref().0
    }

    /// Whether the writer has changed it, or moved it from another character.
    pub fn is_corrected(&self, of: &Character) -> bool {
        self.read.as_ref().is_some_and(|[who, attribute, value]| {
            *attribute != self.attribute || value != self.value() || !of.names().any(|name| name == who)
        })
    }

    fn is_the_writers(&self, of: &Character) -> bool {
        self.pinned || self.read.is_none() || self.is_corrected(of)
    }
}

impl Scene {
    pub fn date(&self) -> &str {
        self.date.as_ref().map_or("", |date| &date.get_ref().0)
    }

    pub fn is_the_writers(&self) -> bool {
        self.flashback || !self.narrator.trim().is_empty() || !self.date().is_empty()
    }

    /// Its sentences now: the scene that has its opening, or one that opens much like it, or else the one in its place.
    pub fn find(&self, story: &Manuscript) -> Option<Range<usize>> {
        let (opening, scenes) = (manuscript::as_prose(&self.opens), story.scenes().collect::<Vec<_>>());
        let is_in_chapter = |scene: &&Range<usize>| {
            let chapter = &story.chapters[story.sentences[scene.start].chapter];
            // In a series it is named with its book.
            chapter.eq_ignore_ascii_case(&self.chapter) || chapter.ends_with(&format!(", {}", self.chapter))
        };
        let nearest_first = || scenes.iter().filter(is_in_chapter).chain(&scenes);
        let has_it =
            |scene: &&Range<usize>| story.sentences[(*scene).clone()].iter().any(|sentence| sentence.text == opening);
        let wanted = words::stems(&opening);
        let is_like_it = |scene: &&Range<usize>| {
            let stems = words::stems(&story.sentences[scene.start].text);
            wanted.iter().filter(|stem| stems.contains(stem)).count() * 3 > wanted.len().max(3) * 2
        };
        let in_its_place = || scenes.iter().filter(is_in_chapter).nth(self.number.unwrap_or(1).saturating_sub(1));
        nearest_first().find(has_it).or_else(|| nearest_first().find(is_like_it)).or_else(in_its_place).cloned()
    }
}
