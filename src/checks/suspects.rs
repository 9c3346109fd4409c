//! The pairs of sentences whose hooks catch best: what no rule saw, but a second look may.

use crate::cast::Who;
use crate::reader::hooks::{self, Hook};
use crate::story::Story;
use std::collections::{BTreeSet, HashMap};

/// Each sentence is held against this many before it and as many of a premise. Beyond those, it is held
/// against the first few and the last few under each of its keys. So the work grows in step with the story.
const NEAR: usize = 150;
const FIRST_SHARING: usize = 3;
const SHARING: usize = 8;
const PEOPLE_A_SENTENCE: usize = 4;
/// The second look is slow. It gets this many pairs, and one more for every few sentences.
const PAIRS: usize = 20;
const SENTENCES_A_PAIR: usize = 6;
const PAIRS_A_SENTENCE: usize = 4;
/// In log-odds.
const LEAST: f32 = -7.0;

/// In log-odds; `None` if either sentence has no hooks.
pub(super) fn catch(story: &Story, [earlier, later]: [usize; 2]) -> Option<f32> {
    hooks::catch(hooks_of(story, earlier), hooks_of(story, later), f32::MIN)
}

fn hooks_of(story: &Story, sentence: usize) -> &[Hook] {
    // The writer has said what a corrected sentence means, whatever it looks like.
    story.replies[sentence]
        .as_ref()
        .ok()
        .filter(|_| !story.corrected.contains(&sentence))
        .map_or(&[], |reading| &reading.hooks)
}

/// A hook's token, alone or with someone whom its sentence is about.
type Key = (usize, Option<Who>);

fn keys(story: &Story, sentence: usize) -> BTreeSet<Key> {
    let people = story.cast.mentions[sentence].iter().map(|mention| mention.who).take(PEOPLE_A_SENTENCE).chain([None]);
    people.flat_map(|who| hooks_of(story, sentence).iter().map(move |hook| (hook.token, who))).collect()
}

/// The best first, and none that catches less than `least`.
pub(super) fn pairs(story: &Story, least: Option<f32>) -> Vec<[usize; 2]> {
    let mut index: HashMap<Key, Vec<usize>> = HashMap::new();
    let mut ranked: Vec<(f32, [usize; 2])> = Vec::new();
    for later in 0..story.len() {
        let (near, keys) = (later.saturating_sub(NEAR), keys(story, later));
        let sharing =
            keys.iter().filter_map(|key| index.get(key)).map(|all| &all[..all.partition_point(|&at| at < near)]);
        let far = sharing.flat_map(|all| all.iter().take(FIRST_SHARING).chain(all.iter().rev().take(SHARING)));
        let mut others: Vec<usize> = far
            .copied()
            .chain(0..story.premise.min(near).min(NEAR))
            .chain(near..later)
            .filter(|_| later >= story.first)
            .collect();
        others.sort_unstable();
        others.dedup();
        let odds = |earlier| hooks::catch(hooks_of(story, earlier), hooks_of(story, later), least.unwrap_or(LEAST));
        ranked.extend(others.into_iter().filter_map(|earlier| Some((odds(earlier)?, [earlier, later]))));
        keys.into_iter().for_each(|key| index.entry(key).or_default().push(later));
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut uses = vec![0; story.len()];
    let has_room = |pair: &[usize; 2]| {
        let has_room = pair.iter().all(|&sentence| uses[sentence] < PAIRS_A_SENTENCE);
        pair.iter().for_each(|&sentence| uses[sentence] += usize::from(has_room));
        has_room
    };
    ranked
        .into_iter()
        .map(|(_, pair)| pair)
        .filter(has_room)
        .take(PAIRS + (story.len() - story.first) / SENTENCES_A_PAIR)
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::checks::testing;
    use crate::reader::hooks::Hook;

    #[test]
    fn a_shared_hook_is_found_at_any_distance_and_the_pairs_are_few() {
        let mut story = testing::story(&testing::checker(), &"It rained.\n".repeat(600));
        for (sentence, reply) in story.replies.iter_mut().enumerate() {
            let hook = if [3, 590].contains(&sentence) { Hook::bare(7, 0.0) } else { Hook::bare(1, -2.0) };
            reply.as_mut().unwrap().hooks.push(hook);
        }
        let pairs = super::pairs(&story, None);
        assert!(pairs[0] == [3, 590] && pairs.len() < 200, "{pairs:?}");
    }
}
