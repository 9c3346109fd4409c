//! Cuts prose into windows. Where they end depends on the sentences themselves and not on their
//! position, so that an edit leaves most windows, and their cached replies, as they were.

use crate::hash;

/// Lengths are in bytes, of which a sentence counts for at least this many. So a window has 8 to 24 sentences, or fewer long ones.
const LEAST_A_SENTENCE: usize = 125;
const SHORTEST: usize = 1000;
const LONGEST: usize = 3000;
/// A window ends after each sentence whose hash is the lowest within this distance on both sides.
const REACH: usize = 1500;
const CONTEXT: usize = 4;
const CONTEXT_BYTES: usize = 480;

#[derive(Clone, Copy)]
pub(crate) struct Window<'a> {
    pub sentences: &'a [&'a str],
    /// This many come first only to show who is meant, and get no reply.
    pub context: usize,
}

impl Window<'_> {
    /// Of a window with at least two sentences to read.
    pub fn halves(&self) -> [Self; 2] {
        let middle = (self.context + self.sentences.len()) / 2;
        [
            Self { sentences: &self.sentences[..middle], context: self.context },
            Self { sentences: &self.sentences[middle - 1..], context: 1 },
        ]
    }
}

/// How many sentences lie before the end of each window.
fn ends(sentences: &[&str]) -> Vec<usize> {
    let (mut hashes, mut places, count) = (vec![String::new()], vec![0], sentences.len());
    for sentence in sentences {
        hashes.push(hash::sha256(sentence.as_bytes()));
        places.push(places[places.len() - 1] + sentence.len().max(LEAST_A_SENTENCE));
    }
    let apart = |one: usize, other: usize| places[one].abs_diff(places[other]);
    let is_landmark = |&end: &usize| {
        let is_near = |&other: &usize| apart(end, other) < REACH;
        let mut near = (1..end).rev().take_while(is_near).chain((end + 1..count).take_while(is_near));
        apart(0, end).min(apart(end, count)) >= REACH && near.all(|other| hashes[end] < hashes[other])
    };
    let (mut ends, mut start) = (Vec::new(), 0);
    for landmark in (1..=count).filter(|end| *end == count || is_landmark(end)) {
        while start < landmark {
            let fits = |&end: &usize| apart(start, end).min(apart(end, landmark)) >= SHORTEST;
            let between = (start + 1..landmark).take_while(|&end| apart(start, end) <= LONGEST).filter(fits);
            start = match apart(start, landmark) <= LONGEST {
                true => landmark,
                false => between.min_by_key(|&end| &hashes[end]).unwrap_or(start + 1),
            };
            ends.push(start);
        }
    }
    ends
}

pub(super) fn cut<'a>(sentences: &'a [&'a str]) -> Vec<Window<'a>> {
    let mut start = 0;
    let window = |end: usize| {
        let start = std::mem::replace(&mut start, end);
        let fits = |context: &usize| {
            sentences[start - context..start].iter().map(|earlier| earlier.len()).sum::<usize>() <= CONTEXT_BYTES
        };
        let context = (1..=CONTEXT.min(start)).rfind(fits).unwrap_or(0);
        Window { sentences: &sentences[start - context..end], context }
    };
    ends(sentences).into_iter().map(window).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sentence_is_read_once_and_an_insertion_moves_few_windows() {
        for length in [10, 400] {
            let owned: Vec<String> = (0..500).map(|number| format!("Sentence {number:length$}.")).collect();
            let story: Vec<&str> = owned.iter().map(String::as_str).collect();
            let before = cut(&story);
            let read = before.iter().flat_map(|window| &window.sentences[window.context..]);
            assert!(read.eq(&story) && before.len() > 20);
            for at in (0..500).step_by(25) {
                let longer = [&story[..at], &["Something new."], &story[at..]].concat();
                let is_new = |window: &&Window| !before.iter().any(|old| old.sentences == window.sentences);
                assert!(cut(&longer).iter().filter(is_new).count() <= 5, "{length} {at}");
            }
        }
    }
}
