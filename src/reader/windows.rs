//! Cuts prose into windows. Where they end depends on the sentences themselves and not on their
//! position, so that an edit leaves most windows, and their cached replies, as they were.

use crate::hash;

const FEWEST: usize = 12;
const MOST: usize = 22;
const CONTEXT: usize = 4;
/// With its context and a last long sentence, a window leaves the model room to write.
const MOST_BYTES: usize = 2200;
const CONTEXT_BYTES: usize = 600;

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

pub(super) fn cut<'a>(sentences: &'a [&'a str]) -> Vec<Window<'a>> {
    let mut windows = Vec::new();
    let (mut start, mut bytes) = (0, 0);
    for (index, sentence) in sentences.iter().enumerate() {
        bytes += sentence.len();
        let count = index + 1 - start;
        let is_landmark = || hash::sha256(sentence.as_bytes()).starts_with(['0', '1', '2']);
        if index + 1 == sentences.len() || count == MOST || bytes > MOST_BYTES || (count >= FEWEST && is_landmark()) {
            let fits = |context: &usize| {
                sentences[start - context..start].iter().map(|earlier| earlier.len()).sum::<usize>() <= CONTEXT_BYTES
            };
            let context = (1..=CONTEXT.min(start)).rfind(fits).unwrap_or(0);
            windows.push(Window { sentences: &sentences[start - context..=index], context });
            (start, bytes) = (index + 1, 0);
        }
    }
    windows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sentence_is_read_once_and_an_insertion_moves_few_windows() {
        let owned: Vec<String> = (0..1000).map(|number| format!("Sentence {number}.")).collect();
        let story: Vec<&str> = owned.iter().map(String::as_str).collect();
        let before = cut(&story);
        assert_eq!(
            before.iter().flat_map(|window| &window.sentences[window.context..]).copied().collect::<Vec<_>>(),
            story
        );
        let longer = [&["A new opening."], &story[..]].concat();
        let moved =
            cut(&longer).iter().filter(|window| !before.iter().any(|old| old.sentences == window.sentences)).count();
        assert!(moved <= 8 && before.len() > 50, "{moved}");
    }
}
