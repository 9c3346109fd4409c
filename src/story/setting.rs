//! Two sentences as the second look sees them: each marked, after a little of what comes before it
//! and a note of who is meant, and between them what bears on both. Its training uses this too.

use super::Story;
use crate::cast::Kind;
use crate::english::calendar::Jump;
use crate::english::names::Sex;
use crate::english::words;
use std::collections::{BTreeMap, BTreeSet};

const LEAD_IN_WORDS: usize = 8;
const BETWEEN_WORDS: usize = 32;
const SENTENCE_WORDS: usize = 130;
/// A word used more often than this between two sentences says little about them.
const COMMON: usize = 6;

impl Story {
    pub fn setting(&self, earlier: usize, later: usize) -> [String; 2] {
        let mut first = self.marked(earlier, 0);
        for sentence in self.bearing_on(earlier, later) {
            first += &format!(" ... {}", self.around_shared_word(sentence, earlier, later));
        }
        [first, self.marked(later, earlier + 1)]
    }

    /// The lead-in goes back no further than the sentence `floor`.
    fn marked(&self, index: usize, floor: usize) -> String {
        let section = self.sentence(index).section;
        let in_scene = (floor..index).rev().take_while(|&before| self.sentence(before).section == section);
        let mut lead: Vec<&str> =
            in_scene.flat_map(|before| self.text(before).rsplit(' ')).take(LEAD_IN_WORDS).collect();
        if index > 0 && self.sentence(index - 1).section != section {
            lead.push("* * *");
        }
        lead.reverse();
        let sentence: Vec<&str> = self.text(index).split(' ').take(SENTENCE_WORDS).collect();
        format!("{} {}<< {} >>", lead.join(" "), self.who_is_meant(index), sentence.join(" ")).trim_start().to_owned()
    }

    fn who_is_meant(&self, index: usize) -> String {
        let speaker = self.cast.speakers[index].map(|who| format!("{} speaks", self.cast.name(who)));
        let mut notes: Vec<String> = speaker.into_iter().collect();
        for mention in &self.cast.mentions[index] {
            let Some(name) = mention.who.map(|who| self.cast.name(who)) else { continue };
            let written = match mention.kind {
                Kind::Pronoun if mention.sex == Some(Sex::Female) => "she",
                Kind::Pronoun => "he",
                Kind::First if mention.in_speech || name == "the narrator" => continue,
                Kind::First => "I",
                Kind::Name | Kind::Noun => &self.text(index)[mention.start..mention.end],
            };
            let note = format!("{written} is {name}");
            if !words::share_a_word(written, name) && written != name && !notes.contains(&note) && notes.len() < 3 {
                notes.push(note);
            }
        }
        if notes.is_empty() { String::new() } else { format!("({}) ", notes.join("; ")) }
    }

    /// At most two sentences, in order: those that share most with the pair, or tell of years passing.
    fn bearing_on(&self, earlier: usize, later: usize) -> Vec<usize> {
        let before = later.saturating_sub(1);
        let leads_in = self.sentence(before).section == self.sentence(later).section
            && self.text(before).split(' ').count() <= LEAD_IN_WORDS;
        let between = earlier + 1..if leads_in { before } else { later }.max(earlier + 1);
        let [first, second] = [earlier, later].map(|at| BTreeSet::from_iter(words::stems(self.text(at))));
        let mut scores: BTreeMap<usize, f32> = BTreeMap::new();
        for stem in first.union(&second) {
            let uses = self.uses(stem, between.clone());
            let weight = if first.contains(stem) && second.contains(stem) { 2.0 } else { 0.6 };
            for &sentence in uses.iter().filter(|_| uses.len() <= COMMON) {
                *scores.entry(sentence).or_default() += weight / (uses.len() as f32).sqrt();
            }
        }
        let moments = &self.timeline.moments;
        let tells_of_years = |&at: &usize| {
            moments[at].long_gaps > moments[at - 1].long_gaps
                || matches!(self.timeline.jumps[at], Some(Jump::Days(60.., _)))
        };
        if let Some(sentence) = between.clone().rfind(tells_of_years) {
            *scores.entry(sentence).or_default() += 1.5;
        }
        let mut ranked: Vec<(usize, f32)> = scores.into_iter().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        let enough = |((_, score), least): &((usize, f32), f32)| score >= least;
        let mut chosen: Vec<usize> = ranked.into_iter().zip([0.6, 1.2]).filter(enough).map(|((at, _), _)| at).collect();
        chosen.sort_unstable();
        chosen
    }

    fn around_shared_word(&self, index: usize, earlier: usize, later: usize) -> String {
        let all: Vec<&str> = self.text(index).split(' ').collect();
        let shares = |word: &str, other: usize| words::share_a_word(word, self.text(other));
        let in_both = all.iter().position(|word| shares(word, earlier) && shares(word, later));
        let middle = in_both.or_else(|| all.iter().position(|word| shares(word, earlier))).unwrap_or(0);
        let start = middle.saturating_sub(BETWEEN_WORDS / 2).min(all.len().saturating_sub(BETWEEN_WORDS));
        all[start..all.len().min(start + BETWEEN_WORDS)].join(" ")
    }
}

#[cfg(test)]
mod tests {
    use crate::checks::testing;

    #[test]
    fn a_pair_is_shown_with_who_is_meant_and_the_cause_between() {
        let filler =
            "The rain went on, and the gutters ran, and nobody at all came down the long lane from the village.\n";
        let text = format!(
            "Lena sat down.\nShe had red hair.\nThe dye ruined her hair.\n{filler}{filler}Her black hair shone."
        );
        let story = testing::story(&testing::checker(), &text);
        let [first, second] = story.setting(1, 5);
        assert_eq!(first, "Lena sat down. (she is Lena) << She had red hair. >> ... The dye ruined her hair.");
        assert!(second.ends_with("(she is Lena) << Her black hair shone. >>"), "{second}");
    }
}
