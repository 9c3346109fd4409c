//! Whether a manuscript is one that can be checked: in English, and with a cast that can be followed.

use super::{Manuscript, Sentence};
use crate::english::{word_set, words};
use crate::{Error, Result};
use std::collections::HashSet;

/// Different capitalised words. The longest novels have about four thousand.
const MOST_NAMES: usize = 20_000;
/// In English prose about a third of the words are telling ones. In letters, how much text shows that they are missing.
const LEAST_SHARE: f32 = 0.05;
const ENOUGH_OF_A_STORY: usize = 30;
const ENOUGH_OF_A_PARAGRAPH: usize = 90;
const ENOUGH_ALONE: usize = 200;

/// A word that is common in English and no other language.
fn is_telling(word: &str) -> bool {
    let is_shared = word_set!(
        "a an at as in is no me he her so on was also am i do to of we my here over her all be by for had will not"
    )
    .contains(word);
    let is_inflected =
        word.len() > 4 && word.is_ascii() && ["ed", "ing", "ly"].iter().any(|ending| word.ends_with(ending));
    (words::is_function_word(word) && !is_shared)
        || is_inflected
        || word_set!("said went came took got gave saw made knew left eyes").contains(word)
}

fn is_foreign(sentences: &[Sentence], enough: usize) -> bool {
    let all: Vec<words::Word> = sentences.iter().flat_map(|sentence| words::split(&sentence.text)).collect();
    let count = |test: &dyn Fn(&str) -> bool| all.iter().filter(|word| test(&word.lower)).count();
    let others = word_set!(
        "der das und ist sie ein eine nicht hatte le la les et des une est elle avait il el los las y que una con por della di che \
         het een van zij och og hun han ikke jest się nie uma não"
    );
    let (bytes, english) = (all.iter().map(|word| word.text.len()).sum::<usize>(), count(&words::is_function_word));
    // A few words of English may have no telling one, so a short text must also show signs of its own.
    let has_signs =
        count(&|word| others.contains(word) || !word.is_ascii()) > english.max(all.len() / 8) || bytes >= ENOUGH_ALONE;
    bytes >= enough
        && has_signs
        && (count(&is_telling) as f32) < LEAST_SHARE * all.len() as f32
        && english * 5 < all.len()
}

impl Manuscript {
    /// For each sentence, whether it is in some other language.
    pub(crate) fn foreign(&self) -> Vec<bool> {
        let is_all = is_foreign(&self.sentences, ENOUGH_OF_A_STORY);
        let paragraphs = self.sentences.chunk_by(|a, b| a.paragraph == b.paragraph);
        paragraphs.flat_map(|one| vec![is_all || is_foreign(one, ENOUGH_OF_A_PARAGRAPH); one.len()]).collect()
    }

    pub(crate) fn check_cast(&self) -> Result<()> {
        let mut names = HashSet::new();
        for word in self.sentences.iter().flat_map(|sentence| sentence.text.split(|c: char| !c.is_alphabetic())) {
            if word.starts_with(char::is_uppercase) && names.insert(word) && names.len() > MOST_NAMES {
                return Err(Error::Input(format!("{} is past the limit of {MOST_NAMES} different names.", self.title)));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::Manuscript;

    #[test]
    fn another_language_is_told_from_terse_english() {
        let foreign = |text: &str| Manuscript::from_text("story.txt", text).unwrap().foreign();
        let french = "Marthe avait les yeux gris, comme son père, et personne au village ne se souvenait de l'avoir jamais vue sourire avant ce matin.";
        assert_eq!(
            foreign(&format!("She shut the door behind her and sat down with them.\n\n{french}")),
            [false, true]
        );
        assert_eq!(foreign("Marta hatte graue Augen. Sie ging in den Garten."), [true; 2]);
        assert_eq!(foreign("玛尔塔有一双灰色的眼睛，像她的父亲。"), [true]);
        assert_eq!(foreign("Zoë had red hair. Sam speaks French. Ada owns goats."), [false; 3]);
    }
}
