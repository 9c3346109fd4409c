//! Who "I" is. A story may have one narrator, named only when spoken to, or several in turn.

use super::{Cast, Kind, Who, speakers};
use crate::english::kin::Relation;
use crate::english::{names, words};
use crate::manuscript::Manuscript;

const UNNAMED: &str = "the narrator";

/// A chapter told in the first person under a character's name is that character's.
pub(super) fn by_heading(manuscript: &Manuscript, cast: &mut Cast) {
    let unnamed = cast.add(UNNAMED.into(), None);
    let mut start = 0;
    for sentences in manuscript.sentences.chunk_by(|a, b| a.chapter == b.chapter) {
        let narrated =
            || cast.mentions[start..start + sentences.len()].iter().flatten().filter(|mention| !mention.in_speech);
        let heading = words::split(&manuscript.chapters[sentences[0].chapter]);
        let teller = heading.iter().filter(|_| heading.len() <= 4).find_map(|word| cast.named(word.text));
        let teller = teller.filter(|&who| {
            narrated().any(|mention| mention.kind == Kind::First) && !narrated().any(|mention| mention.who == Some(who))
        });
        start += sentences.len();
        cast.narrators.resize(start, teller.unwrap_or(unnamed));
    }
}

/// The unnamed narrator is whoever is called by name beside their speech, and never named by the narration.
pub(super) fn by_address(manuscript: &Manuscript, cast: &mut Cast) {
    let Some(narrator) = cast.characters.iter().position(|character| character.name == UNNAMED) else { return };
    // For each character: called so in the narrator's company, and shown to be someone else.
    let mut votes = vec![(0_usize, 0_usize); cast.characters.len()];
    for (index, mentions) in cast.mentions.iter().enumerate() {
        for who in mentions
            .iter()
            .filter(|mention| mention.kind == Kind::Name && !mention.in_speech)
            .filter_map(|mention| mention.who)
        {
            votes[who].1 += 1;
        }
        let near = &cast.mentions[index.saturating_sub(3)..cast.mentions.len().min(index + 4)];
        let in_company = near.iter().flatten().any(|mention| !mention.in_speech && mention.who == Some(narrator));
        match speakers::addressed(manuscript, cast, index..index + 1) {
            Some(who) if cast.speakers[index] == Some(narrator) => votes[who].1 += 1,
            Some(who) if in_company => votes[who].0 += 1,
            _ => {}
        }
    }
    let mut own: Vec<Who> = (0..votes.len())
        .filter(|&who| votes[who].0 > votes[who].1 * 3 && Relation::named(cast.name(who)).is_none())
        .collect();
    own.sort_by_key(|&who| std::cmp::Reverse(votes[who].0));
    let most = own.first().map_or(0, |&who| votes[who].0);
    for who in own.into_iter().filter(|&who| votes[who].0 * 5 >= most) {
        if names::may_agree(cast.characters[who].sex, cast.characters[narrator].sex) {
            merge(cast, who, narrator);
        }
    }
}

fn merge(cast: &mut Cast, from: Who, into: Who) {
    let merged = std::mem::take(&mut cast.characters[from]);
    let character = &mut cast.characters[into];
    if character.forms.is_empty() {
        character.name = merged.name;
    }
    character.sex = character.sex.or(merged.sex);
    character.forms.extend(merged.forms);
    let optional = cast
        .mentions
        .iter_mut()
        .flatten()
        .map(|mention| &mut mention.who)
        .chain(&mut cast.speakers)
        .chain(&mut cast.hearers);
    for who in
        optional.flatten().chain(cast.by_name.values_mut()).chain(&mut cast.narrators).filter(|who| **who == from)
    {
        *who = into;
    }
}
