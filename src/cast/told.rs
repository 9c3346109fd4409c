//! What the writer says of the cast, which overrules what was worked out.

use super::{Cast, Character, Name, Who};
use std::collections::HashSet;
use std::ops::Range;

#[derive(Default)]
pub(crate) struct Told {
    pub groups: Vec<Group>,
    /// Sentences, and the name of their "I".
    pub narrators: Vec<(Range<usize>, String)>,
    /// Capitalised words that are not people, in lower case.
    pub no_one: Vec<String>,
}

/// One person's names, the chief one first, and some that are another's.
pub(crate) struct Group {
    pub names: Vec<String>,
    pub not: Vec<String>,
}

fn keys<'a>(names: impl IntoIterator<Item = &'a String>) -> HashSet<String> {
    names.into_iter().filter_map(|name| Some(Name::parse(name)?.key())).collect()
}

/// A form that the writer does not mention follows those that it was grouped with.
pub(super) fn regroup(cast: &mut Cast, groups: &[Group]) {
    let (claimed, found) = (keys(groups.iter().flat_map(|group| &group.names)), cast.characters.len());
    for group in groups {
        let (own, not) = (keys(&group.names), keys(&group.not));
        let (new, chief) = (cast.characters.len(), Name::parse(&group.names[0]).map(|name| name.key()));
        let mut character = Character { name: group.names[0].clone(), ..Character::default() };
        let mut is_split = false;
        for (who, old) in cast.characters[..found].iter_mut().enumerate() {
            let has = |test: &dyn Fn(&String) -> bool| old.forms.iter().any(|form| test(&form.key()));
            if !has(&|key| own.contains(key)) {
                continue;
            }
            // One that the writer takes only a lesser name from is someone else still.
            let is_whole = has(&|key| Some(key) == chief.as_ref())
                || Name::parse(&old.name).is_some_and(|name| own.contains(&name.key()));
            let follows = |key: &String| is_whole && !claimed.contains(key) && !not.contains(key);
            character.forms.extend(old.forms.extract_if(.., |form| own.contains(&form.key()) || follows(&form.key())));
            is_split |= !is_whole;
            character.sex = character.sex.or(old.sex.filter(|_| is_whole));
            old.name = old.forms.iter().max_by_key(|form| form.parts.len()).map(Name::shortest).unwrap_or_default();
            if old.forms.is_empty() {
                cast.by_name.values_mut().filter(|known| **known == who).for_each(|known| *known = new);
            }
        }
        if is_split || !not.is_empty() {
            character.sex = group.names.iter().find_map(|name| Name::parse(name)?.sex()).or(character.sex);
        }
        cast.by_name.extend(character.forms.iter().map(Name::key).chain(own).map(|key| (key, new)));
        cast.characters.push(character);
    }
}

impl Cast {
    /// By any name, or by a description such as "the narrator".
    pub fn called(&self, name: &str) -> Option<Who> {
        self.characters.iter().position(|character| character.name == name).or_else(|| self.named(name))
    }

    pub fn called_or_new(&mut self, name: &str) -> Who {
        self.called(name).unwrap_or_else(|| {
            self.by_name.extend(Name::parse(name).map(|name| (name.key(), self.characters.len())));
            self.add(name.into(), Name::parse(name).and_then(|name| name.sex()))
        })
    }
}
