//! What a revision did: the findings that it brought in or fixed, and the facts that it changed.

use crate::project::bible::entries;
use crate::project::dismissals::Dismissals;
use crate::story::Story;
use crate::{Difference, Finding, Report};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// A revision against the version before it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Since {
    /// The old version's findings that are gone. They quote the old version.
    pub fixed: Vec<Finding>,
    /// Lasting facts about characters that came, went or changed.
    pub facts: Vec<Difference>,
    /// How many findings both versions have.
    pub unchanged: usize,
}

impl Report {
    /// Keeps only the findings that `old` did not have.
    pub(crate) fn since(&mut self, story: &Story, (old_story, old): (Story, Self)) {
        let is_among = |others: &[Finding]| {
            let others: Dismissals = others.iter().map(|finding| &finding.dismissal).collect();
            move |finding: &Finding| {
                let quotes: Vec<&str> = finding.dismissal.quotes.iter().map(String::as_str).collect();
                others.covers(&quotes, Some(&finding.message))
            }
        };
        let (is_old, is_still_there, all) = (is_among(&old.findings), is_among(&self.findings), self.findings.len());
        let fixed = old.findings.iter().filter(|finding| !is_still_there(finding)).cloned().collect();
        self.findings.retain(|finding| !is_old(finding));
        self.since =
            Some(Since { fixed, facts: changed_facts(&old_story, story), unchanged: all - self.findings.len() });
    }
}

/// The values of an attribute in one version, and whether the other version lacks a sentence of theirs.
type Told = (BTreeSet<String>, bool);

/// A fact counts only if its sentence came or went, since the same sentence may be read otherwise among new neighbours.
fn changed_facts(old: &Story, new: &Story) -> Vec<Difference> {
    let mut values: BTreeMap<(String, String), [Told; 2]> = BTreeMap::new();
    for (side, (story, other)) in [(old, new), (new, old)].into_iter().enumerate() {
        let kept: HashSet<&str> = other.manuscript.texts().into_iter().collect();
        for entry in entries::of(story, &HashSet::new()) {
            let name = new.cast.called(entry.name).map_or(entry.name, |who| new.cast.name(who));
            for (attribute, value, fact) in entry.facts {
                let (told, is_touched) = &mut values.entry((name.to_owned(), attribute)).or_default()[side];
                told.insert(value);
                *is_touched |= !kept.contains(story.text(fact.sentence));
            }
        }
    }
    let listed = |told: BTreeSet<String>| (!told.is_empty()).then(|| Vec::from_iter(told).join(", "));
    let changed = values.into_iter().filter(|(_, [before, after])| before.0 != after.0 && (before.1 || after.1));
    changed
        .map(|((name, attribute), [before, after])| Difference {
            name,
            attribute,
            from: listed(before.0),
            to: listed(after.0),
        })
        .collect()
}
