use super::{Candidate, Case, Check, attributes};
use crate::Result;
use crate::cast::{Kind, Name, Who};
use crate::english::names::{self, Sex};
use crate::english::{phrases, words};
use crate::story::Story;
use crate::world::Fact;
use std::collections::BTreeMap;

pub(super) const CHECK: Check = Check {
    name: "identity-drifts",
    kind: "identity",
    summary: "A name or a role seems to change",
    explanation: "Someone's name, pronoun or trade drifts.\n\n\
        \"Mr Harwood took off his hat.\" ... \"Mr Harwell put it on again.\"\n\n\
        A name counts when a spelling that is hardly used comes close to one that is, and the two never stand together. \
        Ignore it when they are two people, when a character gets the name wrong, or when someone has two jobs.",
    find,
};

fn find(case: &Case) -> Result<Vec<Candidate>> {
    let jobs: Vec<&Fact> = case.story.calls(&["job"]).collect();
    let mut candidates = attributes::conflicts(case, &jobs, |earlier, later| weigh_jobs(case.story, earlier, later))?;
    candidates.extend(names(case.story));
    candidates.extend(pronouns(case.story));
    Ok(candidates)
}

/// A rank or a role goes with any trade: a captain may be a surgeon, and a host a lawyer.
fn weigh_jobs(story: &Story, earlier: &Fact, later: &Fact) -> f32 {
    let is_role = |fact: &Fact| {
        words::split(&fact.value).iter().any(|word| names::is_title(&word.lower) && word.lower != "doctor" && word.lower != "nurse")
            || phrases!("owner|host\\w*|master|mistress|servant|leader|head|boss|partner|assistant|friend|guest|member|student|manager").is_match(&fact.value)
    };
    let has_both = [earlier, later]
        .iter()
        .any(|fact| phrases!("also|as well|second job|by night|evenings|weekends").is_match(story.text(fact.sentence)));
    if is_role(earlier) || is_role(later) || has_both { 0.35 } else { 0.8 }
}

fn names(story: &Story) -> Vec<Candidate> {
    // Names that drift keep their first letter, or the other half of a full name.
    let mut alike: BTreeMap<String, Vec<(Who, &Name)>> = BTreeMap::new();
    for (who, character) in story.cast.characters.iter().enumerate() {
        for form in &character.forms {
            let keys = form
                .parts
                .last()
                .map(|last| last.chars().take(2).collect())
                .into_iter()
                .chain(form.parts.first().filter(|_| form.parts.len() > 1).cloned());
            keys.for_each(|key| alike.entry(key).or_default().push((who, form)));
        }
    }
    let uses = |who: Who| story.cast.characters[who].forms.iter().map(|form| form.uses.len()).sum::<usize>();
    let mut candidates = Vec::new();
    for group in alike.values() {
        for (stray, slip) in group.iter().filter(|(who, _)| uses(*who) <= 2) {
            for (who, usual) in group.iter().filter(|(who, usual)| who != stray && usual.uses[0] < slip.uses[0]) {
                let Some(closeness) = closeness(usual, slip) else { continue };
                let (at, earlier) =
                    (slip.uses[0], usual.uses[usual.uses.partition_point(|&sentence| sentence < slip.uses[0]) - 1]);
                let is_spoken = story.cast.mentions_of(*stray, at).all(|mention| mention.in_speech);
                let mut candidate = Candidate {
                    entity: story.cast.name(*who).to_owned(),
                    sentences: vec![earlier, at],
                    message: format!("\"{}\" becomes \"{}\".", usual.written, slip.written),
                    proof: vec![format!("\"{}\" is hardly used, and is close to \"{}\"", slip.written, usual.written)],
                    confidence: closeness,
                    ..Candidate::default()
                };
                candidate.doubt(
                    slip.uses.iter().any(|&sentence| {
                        story.cast.mentions_of(*who, sentence).any(|mention| mention.kind == Kind::Name)
                    }),
                    0.1,
                );
                candidate
                    .doubt(!names::may_agree(story.cast.characters[*who].sex, story.cast.characters[*stray].sex), 0.3);
                candidate.doubt(is_spoken, 0.7);
                candidate.doubt(at - earlier > 300, 0.6);
                candidates.push(candidate);
            }
        }
    }
    candidates
}

/// `None` unless the two differ in one part only, and that by little.
fn closeness(usual: &Name, slip: &Name) -> Option<f32> {
    let (one, other) = (usual.parts.last()?, slip.parts.last()?);
    let is_plural =
        |one: &str, other: &str| one.strip_prefix(other).is_some_and(|ending| ["s", "es"].contains(&ending));
    let is_full = usual.parts.len() > 1 && slip.parts.len() > 1;
    if one == other || is_plural(one, other) || is_plural(other, one) || (is_full && usual.parts[0] != slip.parts[0]) {
        return None;
    }
    let length = one.chars().count().min(other.chars().count());
    let shared_start = one.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    let edits = strsim::damerau_levenshtein(one, other);
    let is_vouched = is_full || (!usual.titles.is_empty() && usual.titles == slip.titles);
    let both_common = names::sex_of_given_name(one).is_some() && names::sex_of_given_name(other).is_some();
    match edits {
        1 if is_vouched || length >= 5 => Some(if both_common && !is_vouched { 0.6 } else { 0.88 }),
        2 if length >= 6 && (shared_start >= 3 || is_vouched) => Some(if both_common { 0.45 } else { 0.78 }),
        3 | 4 if length >= 6 && shared_start >= 3 && is_vouched => Some(if shared_start > 3 { 0.72 } else { 0.55 }),
        _ if is_full && shared_start > 0 => Some(0.45),
        _ => None,
    }
}

/// "Sam blamed herself", where Sam has been "he".
fn pronouns(story: &Story) -> Vec<Candidate> {
    let mut last: BTreeMap<Who, (usize, Sex)> = BTreeMap::new();
    let mut candidates = Vec::new();
    for sentence in 0..story.len() {
        let narrated: Vec<_> = story.cast.mentions[sentence].iter().filter(|mention| !mention.in_speech).collect();
        let [name, pronoun, rest @ ..] = &narrated[..] else { continue };
        let (Kind::Name, Some(who), Kind::Pronoun, Some(sex)) = (name.kind, name.who, pronoun.kind, pronoun.sex) else {
            continue;
        };
        let text = story.text(sentence);
        let is_reflexive = text[pronoun.start..pronoun.end].ends_with("self");
        let own_body = phrases!(
            "(shook|shakes|nodded|nods) (his|her) head|(shrugged|shrugs) (his|her) shoulders|(cleared|clears) (his|her) throat|(folded|crossed) (his|her) arms|(held|caught) (his|her) breath"
        );
        let is_bound = is_reflexive || own_body.find_iter(text).any(|found| found.range().contains(&pronoun.start));
        let is_alone = name.start == 0 && !name.is_possessive && rest.iter().all(|mention| mention.sex == Some(sex));
        if !is_alone || !(is_bound || pronoun.is_possessive) {
            continue;
        }
        match last.get(&who) {
            Some(&(earlier, known)) if known != sex && is_bound && text[..pronoun.start].split(' ').count() <= 6 => {
                let (entity, word) =
                    (story.cast.name(who).to_owned(), |sex| if sex == Sex::Female { "she" } else { "he" });
                let message = format!("{entity} is \"{}\", and later \"{}\".", word(known), word(sex));
                let proof = vec![format!("the pronoun can only mean {entity}")];
                candidates.push(Candidate {
                    entity,
                    sentences: vec![earlier, sentence],
                    message,
                    proof,
                    confidence: 0.75,
                    ..Candidate::default()
                });
            }
            _ if is_bound || pronoun.who == Some(who) => drop(last.insert(who, (sentence, sex))),
            _ => {}
        }
    }
    candidates
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::testing::{passes, trips};

    #[test]
    fn a_name_drifts_unless_both_stand_together() {
        trips(
            &CHECK,
            r#"Mr Harwood took off his hat.
               Mr Harwood sat down.
               Mr Harwell put it on again."#,
        );
        passes(
            r#"Mr Harwood took off his hat.
               Mr Harwell bowed to Mr Harwood."#,
        );
    }

    #[test]
    fn a_pronoun_drifts() {
        trips(
            &CHECK,
            r#"Sam shook his head. | world.here("Sam")
               Sam blamed herself."#,
        );
        passes(
            r#"Sam shook his head. | world.here("Sam")
               Sam took her hand."#,
        );
    }

    #[test]
    fn a_trade_changes_only_with_a_cause() {
        trips(
            &CHECK,
            r#"Owen was a dentist. | world.job("Owen", "dentist")
               Owen was a plumber. | world.job("Owen", "plumber")"#,
        );
        passes(
            r#"Owen was a dentist. | world.job("Owen", "dentist")
               He retrained.
               Owen was a plumber. | world.job("Owen", "plumber")"#,
        );
    }
}
