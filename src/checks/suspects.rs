//! The pairs of sentences whose hooks catch best: what no rule saw, but a second look may.

use crate::reader::hooks::{self, Hook};
use crate::story::Story;
use std::collections::HashMap;

/// Each sentence is held against this many before it and as many of a premise, and beyond those against the last few that
/// share one of its hooks' tokens. So the work grows in step with the story.
const NEAR: usize = 150;
const SHARING: usize = 12;
/// The second look is slow. It gets this many pairs, and one more for every few sentences.
const PAIRS: usize = 20;
const SENTENCES_A_PAIR: usize = 6;
const PAIRS_A_SENTENCE: usize = 4;
/// In log-odds.
const LEAST: f32 = -7.0;

/// In log-odds; `None` if either sentence has no hooks.
pub(super) fn catch(story: &Story, [earlier, later]: [usize; 2]) -> Option<f32> {
    Some(hooks::catch(hooks_of(story, earlier), hooks_of(story, later))).filter(|odds| *odds > f32::NEG_INFINITY)
}

fn hooks_of(story: &Story, sentence: usize) -> &[Hook] {
    story.replies[sentence].as_ref().map_or(&[], |reading| &reading.hooks)
}

pub(super) fn pairs(story: &Story) -> Vec<[usize; 2]> {
    let mut by_token: HashMap<usize, Vec<usize>> = HashMap::new();
    let mut ranked: Vec<(f32, [usize; 2])> = Vec::new();
    for later in 0..story.len() {
        let (near, tokens) = (later.saturating_sub(NEAR), hooks_of(story, later).iter().map(|hook| hook.token));
        let sharing = tokens.clone().filter_map(|token| by_token.get(&token));
        let far = sharing.flat_map(|all| all[..all.partition_point(|&at| at < near)].iter().rev().take(SHARING));
        let mut others: Vec<usize> =
            far.copied().chain(0..story.premise.min(near).min(NEAR)).chain(near..later).collect();
        others.sort_unstable();
        others.dedup();
        let scored = others.into_iter().filter_map(|earlier| Some((catch(story, [earlier, later])?, [earlier, later])));
        ranked.extend(scored.filter(|(odds, _)| *odds >= LEAST && later >= story.premise));
        tokens.for_each(|token| by_token.entry(token).or_default().push(later));
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut uses = vec![0; story.len()];
    let has_room = |pair: &[usize; 2]| {
        let has_room = pair.iter().all(|&sentence| uses[sentence] < PAIRS_A_SENTENCE);
        pair.iter().for_each(|&sentence| uses[sentence] += usize::from(has_room));
        has_room
    };
    ranked.into_iter().map(|(_, pair)| pair).filter(has_room).take(PAIRS + story.len() / SENTENCES_A_PAIR).collect()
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
        let pairs = super::pairs(&story);
        assert!(pairs[0] == [3, 590] && pairs.len() < 200, "{pairs:?}");
    }
}
