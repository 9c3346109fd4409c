//! The prose as it was understood: headings, then a paragraph a line. A file that is not plain text
//! has no bytes to point to, so its passages point into this, where it keeps the writer's own spelling.

use super::{Manuscript, Sentence};
use std::fmt::{Display, Formatter, Result};

impl Manuscript {
    /// For each sentence, what is printed before it, and then the sentence.
    fn printed(&self) -> impl Iterator<Item = (String, &str)> {
        let previous = [None].into_iter().chain(self.sentences.iter().map(Some));
        self.sentences.iter().zip(previous).map(|(sentence, previous): (&Sentence, Option<&Sentence>)| {
            let (heading, source) = (&self.chapters[sentence.chapter], &self.sources[sentence.source]);
            let mut before = match previous {
                None => format!("# {heading}\n\n"),
                Some(last) if last.chapter != sentence.chapter => format!("\n\n# {heading}\n\n"),
                Some(last) if last.section != sentence.section => "\n\n* * *\n\n".into(),
                Some(last) if last.paragraph != sentence.paragraph => "\n\n".into(),
                Some(_) => " ".into(),
            };
            if !source.is_converted {
                return (before, sentence.text.as_str());
            }
            // In a screenplay, the speaker.
            if before != " " {
                before += source.text[..sentence.span.start].rsplit('\n').next().unwrap_or_default().trim_start();
            }
            (before, &source.text[sentence.span.clone()])
        })
    }

    pub(super) fn place_in_print(&mut self) {
        let (mut line, mut end) = (1, 0);
        let place = |(before, sentence): (String, &str)| {
            let place = (line + before.matches('\n').count(), end + before.len());
            (line, end) = (place.0 + sentence.matches('\n').count(), place.1 + sentence.len());
            place
        };
        let places: Vec<(usize, usize)> = self.printed().map(place).collect();
        for (sentence, place) in self.sentences.iter_mut().zip(places) {
            sentence.printed = self.sources[sentence.source].is_converted.then_some(place);
        }
    }
}

impl Display for Manuscript {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        self.printed().try_for_each(|(before, sentence)| write!(out, "{before}{sentence}"))?;
        writeln!(out)
    }
}
