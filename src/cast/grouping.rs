//! Which forms are one person's: "Mrs Garrod", "Winifred" and "Winifred Garrod", but not Colin Garrod.

use super::{Character, Name, Who};
use crate::english::kin::Relation;
use crate::english::names::{self, Sex};
use std::cmp::Reverse;
use std::collections::HashMap;

pub(super) fn group(names: &[Name]) -> (Vec<Character>, HashMap<String, Who>) {
    // The fuller a form, the surer it is to be one person, so shorter ones are fitted to those.
    let mut order: Vec<&Name> = names.iter().filter(|name| !name.uses.is_empty()).collect();
    order.sort_by_key(|name| {
        (Reverse(name.parts.len().min(2)), name.titles.is_empty(), is_pet_form(name), Reverse(name.written.len()))
    });
    let sex_by_first_name = pronouns_by_first_name(&order);

    let mut characters: Vec<Character> = Vec::new();
    let mut by_key = HashMap::new();
    let mut by_word: HashMap<&str, Vec<Who>> = HashMap::new();
    for name in order {
        let guessed = || by_pronouns(*sex_by_first_name.get(name.parts.first()?)?).filter(|_| name.parts.len() > 1);
        let sex = name.sex().or_else(guessed);
        let words = || name.titles.iter().filter(|_| name.parts.is_empty()).chain(&name.parts).map(String::as_str);
        let related = words().flat_map(|word| names::formal_names(word).iter().copied().chain([word]));
        let mut candidates: Vec<Who> = related.filter_map(|word| by_word.get(word)).flatten().copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        let who = best_fit(name, sex, &candidates, &characters)
            .or_else(|| shortened(name, &characters))
            .or_else(|| same_parent(name, &characters))
            .unwrap_or_else(|| {
                characters.push(Character { name: name.written.clone(), ..Character::default() });
                characters.len() - 1
            });
        characters[who].sex = characters[who].sex.or(sex);
        characters[who].forms.push(name.clone());
        by_key.insert(name.key(), who);
        let formal = name.parts.first().map_or(&[][..], |first| names::formal_names(first));
        for word in name.titles.iter().chain(&name.parts).map(String::as_str).chain(formal.iter().copied()) {
            by_word.entry(word).or_default().push(who);
        }
    }
    for character in &mut characters {
        let votes = [0, 1].map(|side| character.forms.iter().map(|form| form.pronouns[side]).sum());
        character.sex = character.sex.or(by_pronouns(votes));
        let fullest = character.forms.iter().max_by_key(|form| {
            (form.parts.len().min(2), form.parts.len() > 1 && form.titles.is_empty(), form.uses.len())
        });
        character.name = fullest.map(Name::shortest).unwrap_or_default();
    }
    // A reader may write "Boateng" where the story has only "Sergeant Boateng".
    for (word, bearers) in by_word.into_iter().filter(|(word, _)| !names::is_title(word)) {
        if bearers.iter().all(|who| *who == bearers[0]) {
            by_key.entry(word.to_owned()).or_insert(bearers[0]);
        }
    }
    (characters, by_key)
}

fn is_pet_form(name: &Name) -> bool {
    name.parts.first().is_some_and(|first| !names::formal_names(first).is_empty())
}

fn by_pronouns([she, he]: [usize; 2]) -> Option<Sex> {
    (she > he * 2).then_some(Sex::Female).or((he > she * 2).then_some(Sex::Male))
}

fn pronouns_by_first_name<'a>(names: &[&'a Name]) -> HashMap<&'a String, [usize; 2]> {
    let mut votes: HashMap<&String, [usize; 2]> = HashMap::new();
    for name in names {
        if let Some(first) = name.parts.first() {
            let total = votes.entry(first).or_default();
            *total = [total[0] + name.pronouns[0], total[1] + name.pronouns[1]];
        }
    }
    votes
}

fn same_given_name(one: &str, other: &str) -> bool {
    one == other || names::formal_names(one).contains(&other) || names::formal_names(other).contains(&one)
}

/// Mrs Bennet is not Miss Bennet, nor Aunt Hale either of them.
fn titles_clash(one: &Name, other: &Name) -> bool {
    let standing = |name: &Name| {
        name.titles
            .iter()
            .find(|title| ["mrs", "miss", "lady", "mr", "sir", "master", "lord"].contains(&title.as_str()))
            .cloned()
    };
    standing(one).zip(standing(other)).is_some_and(|(one, other)| one != other)
}

/// The one character whom a form fits best, if there is just one.
fn best_fit(name: &Name, sex: Option<Sex>, candidates: &[Who], characters: &[Character]) -> Option<Who> {
    let fit = |who: Who| {
        let Character { forms, sex: theirs, .. } = &characters[who];
        // A bare surname may be a man's given name, or the other way about.
        let is_surname = name.titles.is_empty()
            && name.parts.len() == 1
            && forms.iter().any(|form| form.parts.last() == name.parts.last());
        let clashes =
            (!names::may_agree(sex, *theirs) && !is_surname) || forms.iter().any(|form| titles_clash(name, form));
        forms.iter().map(|form| closeness(name, form, *theirs)).max().filter(|&closeness| closeness > 0 && !clashes)
    };
    let fits: Vec<(u8, Who)> = candidates.iter().filter_map(|&who| Some((fit(who)?, who))).collect();
    let best = fits.iter().map(|(closeness, _)| *closeness).max()?;
    let mut tied: Vec<Who> = fits.into_iter().filter(|(closeness, _)| *closeness == best).map(|(_, who)| who).collect();
    // In a family, "Mrs" and the bare surname cannot be told to mean the one woman whose given name we know.
    let is_married = name.titles.iter().any(|title| title == "mrs") && name.parts.len() == 1;
    let has_daughters = candidates
        .iter()
        .any(|&who| characters[who].forms.iter().any(|form| form.titles.iter().any(|title| title == "miss")));
    tied.retain(|_| !(is_married && has_daughters && best < 4));
    // A full name that is misspelt once must not make the given name nobody's.
    let first_use = |who: &Who| characters[*who].forms[0].uses[0];
    tied.sort_by_key(first_use);
    let is_misspelling = |who: &Who| {
        strsim::levenshtein(&characters[*who].name, &characters[tied[0]].name) <= 2
            && characters[*who].forms[0].uses.len() == 1
    };
    Some(*tied.first()?).filter(|_| tied[1..].iter().all(is_misspelling))
}

/// 0 if the two are different people's.
fn closeness(name: &Name, fuller: &Name, sex: Option<Sex>) -> u8 {
    let shares_title = name.titles.iter().any(|title| fuller.titles.contains(title));
    let takes_given_name = name.titles.iter().all(|title| !["mr", "mrs", "ms", "dr"].contains(&title.as_str()));
    match (&name.parts[..], &fuller.parts[..]) {
        ([], _) => u8::from(shares_title && name.titles.iter().all(|title| Relation::named(title).is_none())),
        ([first, .., last], [their_first, .., their_last]) => {
            u8::from(same_given_name(first, their_first) && last == their_last)
        }
        ([only], [.., last]) if only == last && shares_title => 4,
        ([only], [first, _, ..]) if only == first && takes_given_name => 4,
        ([only], [.., last]) if only == last => {
            2 + u8::from(sex == Some(Sex::Male) || (sex.is_some() && sex == name.sex() && !name.titles.is_empty()))
        }
        ([only], [first, ..]) if takes_given_name && (fuller.parts.len() > 1 || fuller.titles.is_empty()) => {
            u8::from(same_given_name(only, first))
        }
        _ => 0,
    }
}

/// "Mum", "Mummy" and "Mother".
fn same_parent(name: &Name, characters: &[Character]) -> Option<Who> {
    let relation = Relation::named(&name.written).filter(|relation| relation.is_sole())?;
    characters.iter().position(|character| Relation::named(&character.name) == Some(relation))
}

/// "Rosa" for Rosalind, or "Nando" for Fernando: the start or end of one given name, never used beside it.
fn shortened(name: &Name, characters: &[Character]) -> Option<Who> {
    let ([short], []) = (&name.parts[..], &name.titles[..]) else { return None };
    let is_known = names::sex_of_given_name(short).is_some() || Relation::named(short).is_some();
    let is_cut_from = |form: &Name| {
        let apart = !name.uses.iter().any(|sentence| form.uses.binary_search(sentence).is_ok());
        form.parts
            .first()
            .is_some_and(|first| first.len() >= short.len() + 2 && (first.starts_with(short) || first.ends_with(short)))
            && apart
    };
    let mut longer = (0..characters.len()).filter(|&who| characters[who].forms.iter().any(is_cut_from));
    (short.len() >= 3 && !is_known).then(|| longer.next().filter(|_| longer.next().is_none()))?
}
